//! Notices that the codebook or the settings were edited by hand, and records each such edit as an action.

use moot_base::{Note, Remedy, Result, files::read_optional};
use moot_core::codebook::Codebook;
use moot_core::keys::RoomEventKey;
use moot_core::rooms::events::EventKind;
use moot_core::settings::Settings;

use super::codebook::{EditKind, learn_wordings};
use super::{Author, NewAction, Reach, effect::describe, files};
use crate::study::current::{StudySnapshot, review_queue};
use crate::study::folder::Study;
use crate::study::store::StudyFile;

/// Gives a note on each edit that takes something out of the results. A file with a mistake is left for whatever
/// reads it to report.
pub(crate) fn record(study: &Study, person: impl Fn() -> Result<String>) -> Result<Vec<Note>> {
    files::write_pending(study)?;
    let mut notes = vec![];
    for file in files::FILES {
        let is_readable =
            || if file == StudyFile::Codebook { study.codebook().is_ok() } else { study.settings().is_ok() };
        if study.is_recorded(file)? || !is_readable() {
            continue;
        }
        if study.store.file_version(file)?.is_none() {
            study.store.write(|| record_first(study, file))?;
            continue;
        }
        let author = Author { person: person()?, is_preview: false };
        let ((), outcome) = super::record(study, &author, Reach::MayRemove, |action| add_version(action, file))?;
        if !outcome.effect.leaving.is_empty() {
            let (name, leaving) = (file.name(), describe(&outcome.effect.leaving));
            notes.push(Note::new(format!("{name} was edited by hand. Out of the results: {leaving}."), Remedy::Undo));
        }
    }
    Ok(notes)
}

fn add_version(action: &mut NewAction, file: StudyFile) -> Result<()> {
    let (study, text) = (action.study, read_optional(&action.study.path_of(file))?);
    // Another program may have recorded it, or begun an action of its own, while this one waited to write.
    if files::current(study, file).is_ok() {
        return Ok(());
    }
    match (file, Settings::from_yaml(&text), Codebook::from_yaml(&text)) {
        (StudyFile::Settings, Ok(settings), _) => {
            let keys = action.add_settings(&text, &settings)?;
            action.describe_settings(&keys, &settings)?;
        }
        (StudyFile::Codebook, _, Ok(codebook)) => action.add_codebook(&text, &codebook, &EditKind::Unknown)?,
        _ => return Ok(()),
    }
    action.summary += ", by hand";
    study.store.set_on_disk(file)
}

/// Records the version that a file has when the study is new, or is first opened in this format. It is no action.
fn record_first(study: &Study, file: StudyFile) -> Result<()> {
    let store = &study.store;
    if store.file_version(file)?.is_some() {
        return Ok(());
    }
    let (key, summary, notes, changes, before, effect) = Default::default();
    add_version(&mut NewAction { study, key, summary, notes, changes, before, effect }, file)?;
    if file == StudyFile::Settings {
        return Ok(());
    }
    // An earlier format kept only the hashes of earlier wordings, but runs and rooms have them whole.
    let mut codebooks = Vec::from_iter(store.deciding_manifests()?.into_iter().map(|(_, run)| run.codebook));
    store.each_room_event(RoomEventKey::NONE, |_, _, event| {
        if let EventKind::Opened(setup) = event.what {
            codebooks.push(setup.codebook);
        }
    })?;
    codebooks.dedup();
    codebooks.iter().try_for_each(|codebook| learn_wordings(store, codebook))?;
    review_queue::name_requests(store, &StudySnapshot::read(store)?)
}
