//! Erases recordings, items or a coder for good, which is the one exception to keeping everything.

use std::collections::HashSet;

use moot_base::{Error, Result};
use moot_core::codebook::same_name;
use moot_core::keys::{ActionKey, CoderKey, ImportKey, ItemKey, TakeKey};
use moot_core::problem::{count, excerpt};
use moot_core::rooms::erasure::{without_coder, without_items};
use moot_core::{settings::Settings, yaml};
use regex::RegexSetBuilder;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::coders::{follow_in_settings, rename_in, unknown};
use super::items::ItemChoice;
use crate::study::history::{Action, ActionOutcome, Change, NewAction, Reach};
use crate::study::store::{Store, StudyFile};
use crate::study::{Context, StudyLock, audio};

/// Shorter examples turn up in texts by chance.
const QUOTATION: usize = 25;

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "erase", rename_all = "snake_case")]
pub enum Erasure {
    /// A coder's recordings of one item, or with null of all. Their labels stay.
    Recordings {
        coder: String,
        item: Option<String>,
    },
    Items(ItemChoice),
    /// All that a coder made, and their name.
    Coder {
        coder: String,
    },
}

#[derive(Debug, Serialize, TS)]
pub struct Erased {
    /// The number of items that were erased, or whose recordings were.
    pub items: usize,
    #[serde(flatten)]
    pub outcome: ActionOutcome,
}

pub fn run(context: &Context, erasure: Erasure) -> Result<Erased> {
    let (study, is_preview) = (context.open_study()?, context.is_preview);
    let (store, import_lock) = (&study.store, study.hold(StudyLock::Import));
    // A run or an import that is under way would store again what is erased.
    let _run_lock = match erasure {
        Erasure::Recordings { .. } => None,
        _ => Some(import_lock.as_ref().map_err(Error::clone).and_then(|_| study.hold(StudyLock::Run))?),
    };
    let mut is_stored = false;
    let erased = store.erasing(is_preview, || {
        let ((items, names), outcome) = context.record(&study, Reach::MayRemove, |action| {
            let mut eraser = Eraser { action, store, is_preview };
            match &erasure {
                Erasure::Recordings { coder, item } => {
                    eraser.recordings(coder, item.as_deref()).map(|items| (items, vec![]))
                }
                Erasure::Items(choice) => eraser.items(choice).map(|items| (items, vec![])),
                Erasure::Coder { coder } => eraser.coder(coder).map(|names| (0, names)),
            }
        })?;
        is_stored = !is_preview;
        if is_stored && !names.is_empty() {
            store.write(|| forget_in_settings(store, &names))?;
        }
        Ok(Erased { items, outcome })
    });
    if is_stored {
        import_lock.iter().try_for_each(|_| study.clear_audio_drafts())?;
        study.delete_snapshots()?;
    }
    erased
}

struct Eraser<'a, 'b> {
    action: &'a mut NewAction<'b>,
    store: &'a Store,
    is_preview: bool,
}

impl Eraser<'_, '_> {
    fn keys_of(&self, name: &str) -> Result<Vec<CoderKey>> {
        let keys = self.store.coders_ever_named(name)?;
        if keys.is_empty() { Err(unknown(self.store, name)?) } else { Ok(keys) }
    }

    /// The sound goes first: after a crash, the rows still say what is left to erase.
    fn takes(&self, takes: &[(TakeKey, ItemKey)]) -> Result<()> {
        let keys = Vec::from_iter(takes.iter().map(|(take, _)| *take));
        keys.iter()
            .filter(|_| !self.is_preview)
            .try_for_each(|&take| audio::remove(&self.action.study.audio_path(take)))?;
        self.store.erase_takes(&keys)
    }

    fn recordings(&mut self, coder: &str, item: Option<&str>) -> Result<usize> {
        let unknown = |id: &str| Error::new(format!("this study has no item \"{}\"", excerpt(id)), "Check its id.");
        let items = item.map(|id| {
            Some(self.store.items_ever_named(id)?).filter(|keys| !keys.is_empty()).ok_or_else(|| unknown(id))
        });
        let takes = self.store.takes_ever(Some(&self.keys_of(coder)?), items.transpose()?.as_deref())?;
        let items = HashSet::<_>::from_iter(takes.iter().map(|(_, item)| item)).len();
        if items > 0 {
            self.action.summary = format!("Erased a coder's recordings of {}", count(items, "item"));
            self.action.note_change(Change::Erasure { coders: vec![] });
        }
        self.takes(&takes).map(|()| items)
    }

    fn items(&mut self, choice: &ItemChoice) -> Result<usize> {
        let (store, items) = (self.store, choice.find(self.store, |_| Ok(true))?);
        self.action.summary = format!("Erased {}", count(items.len(), "item"));
        self.action.note_change(Change::Erasure { coders: vec![] });
        store.set_items_removed(&items, self.action.key, true)?;
        self.action.measure(None)?;
        let codebook = self.action.codebook()?;
        let examples = codebook.variables.iter().flat_map(|it| &it.categories).flat_map(|it| &it.examples);
        let examples =
            Vec::from_iter(examples.map(|example| example.trim()).filter(|example| example.len() >= QUOTATION));
        let (mut words, mut is_quoted) = (Vec::from_iter(choice.having.iter().map(|(_, value)| value.clone())), false);
        for &key in &items {
            let item = store.item(key)?;
            is_quoted |= examples.iter().any(|example| item.text.contains(example));
            words.push(item.id);
        }
        if is_quoted {
            let note = "An example in the codebook quotes an erased text. It stays there, in the codebook's earlier \
                versions and in what models were told.";
            self.action.notes.push(note.into());
        }
        if !self.is_preview {
            self.takes(&store.takes_ever(None, Some(&items))?)?;
            store.rewrite_rooms(|events| without_items(events, |item| items.binary_search(&item).is_ok()))?;
            // A bare number in a summary is a count.
            words.retain(|word| word.contains(char::is_alphabetic));
            forget_in_history(store, &words, &store.erase_items(&items)?)?;
        }
        Ok(items.len())
    }

    /// Gives every name that the coder has had.
    fn coder(&mut self, name: &str) -> Result<Vec<String>> {
        let (store, coders) = (self.store, self.keys_of(name)?);
        if moot_core::jury::SOURCES.iter().any(|source| same_name(source, name)) {
            return Err(Error::new(
                format!("\"{name}\" is the jury's outcome, and no coder"),
                "Name a person or a model.",
            ));
        }
        let names = store.names_ever(&coders)?;
        self.action.summary = "Erased a coder and all of their work".into();
        self.action.note_change(Change::Erasure { coders: coders.clone() });
        coders.iter().try_for_each(|&coder| store.set_removed(coder, Some(self.action.key)))?;
        follow_in_settings(self.action, name, None)?;
        self.action.measure(None)?;
        if !self.is_preview {
            self.takes(&store.takes_ever(Some(&coders), None)?)?;
            store.rewrite_rooms(|events| {
                coders.iter().fold(events, |events, key| without_coder(events, &key.to_string()))
            })?;
            forget_in_history(store, &names, &store.erase_coders(&coders)?)?;
        }
        Ok(names)
    }
}

/// Takes the details out of each summary that has one of these words or is about one of these imports, and out of
/// those that repeat it. A file is often named after the person whose words it holds.
fn forget_in_history(store: &Store, words: &[String], imports: &[ImportKey]) -> Result<()> {
    let actions: Vec<Action> = store.actions(ActionKey::MAX, usize::MAX)?;
    let all = String::from_iter(actions.iter().map(|action| action.summary.to_lowercase()));
    let present = words.iter().filter(|word| !word.is_empty() && all.contains(&word.to_lowercase()));
    let patterns = present.map(|word| format!(r"(^|\PL){}($|\PL)", regex::escape(word)));
    let words = RegexSetBuilder::new(patterns).case_insensitive(true).size_limit(usize::MAX).build();
    let (words, mut forgotten) = (words.expect("escaped words make valid patterns"), HashSet::new());
    for Action { key, summary, changes, .. } in actions.into_iter().rev() {
        let is_about = |change: &Change| match change {
            Change::Import { import, .. } => imports.contains(import),
            Change::Undo { actions } => actions.iter().any(|(undone, _)| forgotten.contains(undone)),
            _ => false,
        };
        let is_erasure = changes.iter().any(|change| matches!(change, Change::Erasure { .. }));
        if !is_erasure && (words.is_match(&summary) || changes.iter().any(is_about)) {
            // An import keeps its count, as in "Imported 8 items", so that it can still be told from others.
            let is_import = changes.iter().any(|change| matches!(change, Change::Import { .. }));
            let kept = Vec::from_iter(summary.split(' ').take(if is_import { 3 } else { 1 })).join(" ");
            store.set_summary(key, &format!("{kept} (the details were erased)"))?;
            for change in &changes {
                if let Change::Import { import, .. } = change {
                    store.forget_file_name(*import)?;
                }
            }
            forgotten.insert(key);
        }
    }
    imports.iter().try_for_each(|&import| store.forget_file_name(import))
}

/// Takes names out of the settings' earlier versions, and out of the runs' records of them.
fn forget_in_settings(store: &Store, names: &[String]) -> Result<()> {
    let forget = |settings: &mut Settings| names.iter().for_each(|name| rename_in(settings, name, None));
    let current = store.file_version(StudyFile::Settings)?.map(|(version, _)| version);
    for version in store.versions_of(StudyFile::Settings)?.into_iter().filter(|version| Some(*version) != current) {
        let mut settings = store.parsed_version(version)?;
        forget(&mut settings);
        store.overwrite_version(version, &yaml::render(&settings), &settings)?;
    }
    store.rewrite_manifests(forget)
}
