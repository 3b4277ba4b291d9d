//! What coders and the study are called in what is published.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use indexmap::IndexMap;
use moot_base::locked;
use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub struct Pseudonym {
    pub name: String,
    pub pseudonym: String,
}

#[derive(Default)]
pub struct Pseudonyms(Mutex<AssignedNames>);

#[derive(Default)]
struct AssignedNames {
    /// Each coder's name in the archive, keyed by their real name in lower case.
    aliases: IndexMap<String, String>,
    taken: HashSet<String>,
    pseudonyms: Vec<Pseudonym>,
    /// The number of pseudonyms that start with each word.
    counts: HashMap<&'static str, usize>,
}

impl AssignedNames {
    fn give(&mut self, name: &str, mut proposals: impl Iterator<Item = String>) -> String {
        let alias = proposals.find(|alias| self.taken.insert(alias.to_lowercase())).expect("they never run out");
        self.aliases.insert(lookup(name), alias.clone());
        alias
    }
}

impl Pseudonyms {
    pub fn known(&self, name: &str) -> Option<String> {
        locked(&self.0).aliases.get(&lookup(name)).cloned()
    }

    /// Gives a name that may be shown, such as a model's, without any folder and made unique.
    pub fn public(&self, name: &str) -> String {
        let bare = without_folder(name);
        let proposals = [bare.to_owned()].into_iter().chain((2..).map(|number| format!("{bare} ({number})")));
        self.known(name).unwrap_or_else(|| locked(&self.0).give(name, proposals))
    }

    /// Gives a pseudonym of a word and a number, unless the name is already known as public.
    pub fn private(&self, name: &str, word: &'static str) -> String {
        self.known(name).unwrap_or_else(|| {
            let mut given = locked(&self.0);
            let first = *given.counts.entry(word).and_modify(|count| *count += 1).or_insert(1);
            let proposals = (first..).map(|number| format!("{word}-{number}"));
            let pseudonym = given.give(name, proposals);
            given.pseudonyms.push(Pseudonym { name: name.into(), pseudonym: pseudonym.clone() });
            pseudonym
        })
    }

    pub fn pseudonyms(&self) -> Vec<Pseudonym> {
        std::mem::take(&mut locked(&self.0).pseudonyms)
    }
}

fn lookup(name: &str) -> String {
    name.trim().to_lowercase()
}

/// A study that was given no name has that of its folder, which is published only with the other names.
pub fn study_name(name: &str, dir: &Path, shows_names: bool) -> String {
    let paths = [std::path::absolute(dir), dir.canonicalize()].into_iter().flatten();
    let folders = Vec::from_iter(paths.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())));
    let is_own = !name.is_empty() && (shows_names || folders.iter().all(|folder| lookup(folder) != lookup(name)));
    match folders.first() {
        _ if is_own => name.into(),
        Some(folder) if shows_names => folder.clone(),
        _ => "Untitled study".into(),
    }
}

/// llama.cpp and whisper may call a model by its path, which tells whose machine it was on.
pub fn without_folder(model: &str) -> &str {
    let is_path =
        model.starts_with(['/', '~', '.']) || model.contains('\\') || model.contains(":/") || model.contains(".gguf");
    if is_path { model.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(model) } else { model }
}

#[test]
fn each_coder_keeps_one_name_of_their_own() {
    let names = Pseudonyms::default();
    let models = ["person-1", "hf.co/lab/model:q4", "/home/a/m.gguf", r"C:\b\m.gguf"].map(|model| names.public(model));
    assert_eq!(models, ["person-1", "hf.co/lab/model:q4", "m.gguf", "m.gguf (2)"]);
    let people = ["Érin", "second", "érin", "/home/a/m.gguf"].map(|name| names.private(name, "person"));
    assert_eq!(people, ["person-2", "person-3", "person-2", "m.gguf"]);
}
