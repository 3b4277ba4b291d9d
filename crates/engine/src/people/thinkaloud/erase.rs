//! Erases recordings, which is the one exception to keeping everything.

use indexmap::IndexSet;
use moot_base::{Error, Result};
use moot_core::codebook::same_name;
use moot_core::problem::{excerpt, listing};
use serde::Deserialize;
use ts_rs::TS;

use super::import;
use crate::study::{Context, StudyLock, audio};

#[derive(Debug, Deserialize, TS)]
pub struct Erasure {
    pub coder: String,
    /// An item's id. None erases all of the coder's recordings.
    pub item: Option<String>,
}

/// Gives the number of items whose recordings are gone. Their labels stay.
pub fn run(context: &Context, Erasure { coder, item }: Erasure) -> Result<usize> {
    let study = context.open_study()?;
    let (store, mut recorded) = (&study.store, study.store.recorded()?);
    let mut people: IndexSet<String> = store.coders()?.into_iter().map(|coder| coder.name).collect();
    people.extend(recorded.iter().map(|(person, _)| person.clone()).chain([context.home.person()?]));
    if !people.iter().any(|person| same_name(person, &coder)) {
        let hint = format!("The coders are {}.", listing(people.iter().map(String::as_str)));
        return Err(Error::new(format!("this study has no coder \"{}\"", excerpt(&coder)), hint));
    }
    let unknown = |id: &str| Error::new(format!("this study has no item \"{}\"", excerpt(id)), "Check its id.");
    let item = item.map(|id| store.item_key(&id)?.ok_or_else(|| unknown(&id))).transpose()?;
    recorded.retain(|(person, key)| same_name(person, &coder) && item.is_none_or(|item| item == *key));

    let mut keys = vec![];
    for (person, item) in &recorded {
        keys.extend(store.takes(person, *item)?.iter().map(|take| take.key));
    }
    // The sound goes first: after a crash, the rows still say what is left to erase.
    keys.iter().try_for_each(|&take| audio::remove(&study.audio_path(take)))?;
    if let Ok(_no_import) = study.hold(StudyLock::Import) {
        import::clear_drafts(&study)?;
    }
    let erased = store.erase_takes(&keys);
    study.delete_snapshots().and(erased)?;
    Ok(recorded.len())
}
