//! Keeps `codebook.yaml` and `study.yaml` at the versions that the store has recorded, and repeats an edit of one.

use moot_base::{Error, Result, files};
use moot_core::codebook::{Codebook, Variable};
use moot_core::keys::{DefinitionKey, FileVersionKey};
use moot_core::{settings::Settings, yaml};
use serde_json::{Value as Json, json};

use crate::study::folder::Study;
use crate::study::store::{Store, StudyFile};

pub const FILES: [StudyFile; 2] = [StudyFile::Settings, StudyFile::Codebook];

/// Writes each file whose new version has been committed. After a kill between the two, the next opening does it.
pub fn write_pending(study: &Study) -> Result<()> {
    let store = &study.store;
    let pending = |file| Ok::<_, Error>(store.file_version(file)?.filter(|(version, on_disk)| version != on_disk));
    for file in FILES {
        if pending(file)?.is_some() {
            store.write(|| {
                let Some((version, on_disk)) = pending(file)? else { return Ok(()) };
                // A file that someone has edited meanwhile is left as it is, and is recorded as their edit.
                if files::read_optional(&study.path_of(file))? == store.version_text(on_disk)? {
                    files::replace_text(&study.path_of(file), &store.version_text(version)?)?;
                }
                store.set_on_disk(file)
            })?;
        }
    }
    Ok(())
}

/// Gives a file's recorded version. It fails if the disk has another, which is then one with a mistake or a new edit.
pub fn current(study: &Study, file: StudyFile) -> Result<FileVersionKey> {
    match study.store.file_version(file)? {
        Some((version, on_disk))
            if study.store.version_text(on_disk)? == files::read_optional(&study.path_of(file))? =>
        {
            Ok(version)
        }
        _ => {
            if file == StudyFile::Codebook { study.codebook().map(drop) } else { study.settings().map(drop) }?;
            Err(Error::new(format!("{} was changed just now", file.name()), "Look at it, and try again."))
        }
    }
}

/// Makes the edit that leads from one version to the other in the file as it is now, and leaves later edits alone.
pub fn repeat_edit(study: &Study, file: StudyFile, [from, to]: [FileVersionKey; 2]) -> Result<()> {
    let (store, now) = (&study.store, current(study, file)?);
    let version = match file {
        _ if now == from => to,
        StudyFile::Settings => {
            let [now, from, to] = [now, from, to].map(|version| store.parsed_version::<Settings>(version));
            let (mut now, from, to) = (json!(now?), json!(from?), json!(to?));
            patch(&mut now, &from, &to);
            add_version(store, file, &serde_json::from_value::<Settings>(now).map_err(std::io::Error::from)?, &[])?
        }
        StudyFile::Codebook => {
            let [now, from, to] = [now, from, to].map(|version| CodebookVersion::read(store, version));
            let (codebook, definitions) = now?.patched(&from?, &to?);
            codebook.check()?;
            add_version(store, file, &codebook, &definitions)?
        }
    };
    if file == StudyFile::Codebook {
        let (codebook, definitions) = (store.parsed_version::<Codebook>(version)?, store.version_definitions(version)?);
        for (&definition, variable) in definitions.iter().zip(&codebook.variables) {
            store.set_wording(definition, &alone(&codebook, variable))?;
        }
        store.bring_forward(&definitions)?;
    }
    store.set_file_version(file, version)
}

fn add_version(
    store: &Store,
    file: StudyFile,
    parsed: &impl serde::Serialize,
    keys: &[DefinitionKey],
) -> Result<FileVersionKey> {
    let text = store.text_saying(file, parsed)?.unwrap_or_else(|| yaml::render(parsed));
    store.add_file_version(file, (&text, parsed), keys)
}

/// Gives a codebook of one of its variables.
pub fn alone(codebook: &Codebook, variable: &Variable) -> Codebook {
    Codebook { name: String::new(), instructions: codebook.instructions.clone(), variables: vec![variable.clone()] }
}

fn patch(now: &mut Json, from: &Json, to: &Json) {
    let (Json::Object(own), Json::Object(old), Json::Object(new)) = (&mut *now, from, to) else {
        return *now = to.clone();
    };
    own.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        patch(own.entry(key).or_insert(Json::Null), old.get(key).unwrap_or(&Json::Null), value);
    }
}

/// A codebook with its variables by key, each with its definition.
pub struct CodebookVersion {
    rest: Codebook,
    variables: indexmap::IndexMap<moot_core::keys::VariableKey, (Variable, DefinitionKey)>,
}

impl CodebookVersion {
    pub fn read(store: &Store, version: FileVersionKey) -> Result<Self> {
        let (mut rest, lineage) = (store.parsed_version::<Codebook>(version)?, store.lineage()?);
        let variables = std::mem::take(&mut rest.variables).into_iter().zip(store.version_definitions(version)?);
        Ok(Self { rest, variables: variables.map(|one| (lineage.definitions[&one.1].variable, one)).collect() })
    }

    fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a moot_core::keys::VariableKey> {
        let keys = self.variables.keys().chain(other.variables.keys().filter(|key| !self.variables.contains_key(*key)));
        keys.filter(|key| self.variables.get(*key) != other.variables.get(*key))
    }

    fn changes_all(&self, other: &Self) -> bool {
        let shared =
            |a: &Self, b: &Self| Vec::from_iter(a.variables.keys().filter(|it| b.variables.contains_key(*it)).copied());
        self.rest.instructions != other.rest.instructions || shared(self, other) != shared(other, self)
    }

    /// Names the parts in which two versions differ.
    pub fn parts(&self, other: &Self) -> Vec<String> {
        let name = (self.rest.name != other.rest.name).then(|| "codebook/name/".into());
        match self.changes_all(other) {
            true => vec!["codebook/".into()],
            false => self.differing(other).map(|key| format!("codebook/{key}/")).chain(name).collect(),
        }
    }

    fn patched(mut self, from: &Self, to: &Self) -> (Codebook, Vec<DefinitionKey>) {
        if from.changes_all(to) {
            (self.rest.instructions, self.variables) = (to.rest.instructions.clone(), to.variables.clone());
        }
        if from.rest.name != to.rest.name {
            self.rest.name.clone_from(&to.rest.name);
        }
        for key in to.differing(from) {
            match to.variables.get_full(key) {
                None => drop(self.variables.shift_remove(key)),
                Some((_, _, one)) if self.variables.contains_key(key) => self.variables[key] = one.clone(),
                Some((at, _, one)) => {
                    drop(self.variables.shift_insert(at.min(self.variables.len()), *key, one.clone()))
                }
            }
        }
        let (variables, definitions) = self.variables.into_values().unzip();
        (Codebook { variables, ..self.rest }, definitions)
    }
}
