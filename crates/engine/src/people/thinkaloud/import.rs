//! Imports existing recordings into a study, either all of them or none.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Error, ProgressUnit, Remedy, Result, files};
use moot_core::keys::{ActionKey, ItemKey, TakeKey};
use moot_core::problem::{count, listing};
use moot_models::install::folder;
use moot_speech::file::AudioFile;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use super::transcriber::Transcriber;
use crate::labels::person::Person;
use crate::study::audio::create_wav;
use crate::study::history::{Change, Reach};
use crate::study::{Context, Study, StudyLock, store::Store};

#[derive(Debug, Deserialize, TS)]
pub struct AudioImport {
    /// Recordings named after their items, or folders of them.
    pub files: Vec<PathBuf>,
    pub coder: String,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct AudioImported {
    pub added: usize,
    /// The number of recordings that the study already had.
    pub unchanged: usize,
    /// The number of added recordings in which a label is confirmed.
    pub labelled: usize,
    pub notes: Vec<String>,
}

pub fn run(context: &Context, AudioImport { files, coder }: AudioImport) -> Result<AudioImported> {
    let study = context.open_study()?;
    let snapshot = study.snapshot()?;
    let person = Person::new(coder.trim(), &study.store, &snapshot);
    let prepare = || {
        person.coder()?;
        let matched = match_items(&study.store, super::files::gather(&files)?)?;
        let _lock = study.hold(StudyLock::Import)?;
        let transcriber = Transcriber::new(context, snapshot.codebook.clone())?;
        let added = add_takes(context, &study, person.name, &matched);
        study.clear_audio_drafts().and(added).map(|added| (transcriber, matched.len(), added))
    };
    let (transcriber, given, (added, action)) =
        prepare().map_err(|error| error.append_hint("Nothing was imported."))?;
    let resumes = "The recordings are in the study. Opening the desk goes on with them.";
    let resumable = |error| Error { hint: resumes.into(), ..error }.with(Remedy::Transcribe);
    let done = transcriber.catch_up(&context.task, drop).map_err(resumable)?;

    action.map(|action| study.store.extend_action(action)).transpose()?;
    let mut result =
        AudioImported { added: added.len(), unchanged: given - added.len(), labelled: 0, notes: done.problems };
    for take in added.into_iter().filter_map(|take| study.store.take(take).transpose()) {
        let take = take?;
        let ballots = person.ballots(take.item)?;
        let last_said = |id: &str| take.choices.iter().rfind(|choice| choice.variable == id)?.value.as_ref();
        let pairs = snapshot.variables().filter_map(|(at, variable)| last_said(&variable.id).zip(ballots[at].as_ref()));
        let said = Vec::from_iter(pairs);
        result.labelled += usize::from(!said.is_empty());
        for (said, stands) in said.into_iter().filter(|(said, stands)| **said != stands.value) {
            let (id, stands) = (study.store.item_id(take.item)?, &stands.value);
            let note = format!("Item {id} keeps its label \"{stands}\", though its recording confirms \"{said}\".");
            result.notes.push(note);
        }
    }
    Ok(result)
}

fn match_items(store: &Store, files: Vec<PathBuf>) -> Result<Vec<(PathBuf, ItemKey)>> {
    let (mut matched, mut strays) = (vec![], vec![]);
    for file in files {
        file.metadata().at_path(&file)?;
        // An id may itself be a file's name.
        let names = [file.file_stem(), file.file_name()].map(Option::unwrap_or_default);
        match names.iter().find_map(|name| store.item_key(&name.to_string_lossy()).transpose()).transpose()? {
            Some(item) => matched.push((file, item)),
            None => strays.push(file.file_name().unwrap_or_default().display().to_string()),
        }
    }
    if strays.is_empty() {
        return Ok(matched);
    }
    let hint = match store.first_items(1)?.pop() {
        Some(first) => format!("Name each file after its item's id, such as {}.wav.", first.id),
        None => "Import the items first.".into(),
    };
    Err(Error::new(format!("no item has the name of {}", listing(strays.iter().map(String::as_str))), hint))
}

/// Copies the recordings that are new as WAV, and makes them takes in one write.
fn add_takes(
    context: &Context,
    study: &Study,
    name: &str,
    matched: &[(PathBuf, ItemKey)],
) -> Result<(Vec<TakeKey>, Option<ActionKey>)> {
    let (store, mut drafts, mut seen) = (&study.store, vec![], HashSet::new());
    let drafts_folder = study.audio_drafts()?;
    files::create_dir(&drafts_folder)?;
    for (done, (file, item)) in (0..).zip(matched) {
        let hash = folder::hash(Sha256::new(), file, &Default::default())?;
        let known = store.takes(name, *item)?.iter().any(|take| take.source.as_ref() == Some(&hash));
        if !known && seen.insert((*item, hash.clone())) {
            let draft = drafts_folder.join(done.to_string());
            let report = || context.task.advance("Reading recordings", done, matched.len() as u64, ProgressUnit::Items);
            copy(file, &draft, report)?;
            drafts.push((draft, *item, hash));
        }
    }
    let recorded = context.record(study, Reach::AddsOrRenames, |action| {
        action.summary = format!("Imported {} by {name}", count(drafts.len(), "recording"));
        action.note_change(Change::Batch { batch: store.begin_batch(None, false)? });
        let add = |(draft, item, hash): &(PathBuf, ItemKey, String)| {
            let take = store.add_take(name, *item, (context.clock)(), Some(hash), false)?;
            fs::rename(draft, study.new_audio_path(take)?).at_path(draft).map(|()| take)
        };
        drafts.iter().map(add).collect()
    });
    recorded.map(|(takes, outcome)| (takes, outcome.action))
}

fn copy(from: &Path, to: &Path, report: impl Fn() -> Result<()>) -> Result<()> {
    let unreadable = |error| Error::from(error).at(from.display());
    let mut wav = create_wav(to)?;
    for sound in AudioFile::open(from).map_err(unreadable)? {
        report()?;
        wav.write(&sound.map_err(unreadable)?)?;
    }
    Ok(wav.finish().map(drop)?)
}
