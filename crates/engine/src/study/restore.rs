//! What a user does with snapshots: lists them, restores one, hears of files that were set aside, and erases them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Error, Note, Remedy, Result, files};
use serde::Serialize;
use ts_rs::TS;

use super::database_files::{DatabaseFiles, unsynced};
use super::folder::{DATABASE, Study};
use super::snapshots::{Kind, SnapshotFile, Snapshots};
use super::{audio_location::AUDIO, context::Context, guard, store::Store};

#[derive(Debug, Serialize, TS)]
pub struct SnapshotLine {
    /// The newest is 1.
    pub number: usize,
    /// Milliseconds since 1970.
    pub made: u64,
    pub seconds_ago: u64,
    pub bytes: u64,
    pub file: PathBuf,
}

#[derive(Debug, Serialize, TS)]
pub struct Restored {
    pub snapshot: SnapshotLine,
    pub items: u64,
    /// Where the database that was replaced now is.
    pub replaced: Option<PathBuf>,
    /// The number of recordings that the snapshot does not know, which were moved beside that database.
    pub recordings_set_aside: usize,
}

pub fn list(context: &Context, (): ()) -> Result<Vec<SnapshotLine>> {
    let line = |(number, file): (usize, SnapshotFile)| SnapshotLine {
        number,
        made: file.made,
        seconds_ago: file.age().as_secs(),
        bytes: file.path.metadata().map_or(0, |found| found.len()),
        file: file.path,
    };
    Ok((1..).zip(Snapshots::of(&files::expand(&context.study)).restorable()).map(line).collect())
}

/// Replaces the database with the snapshot of this number.
pub fn run(context: &Context, number: usize) -> Result<Restored> {
    let dir = files::expand(&context.study);
    let (own, snapshots) = (DatabaseFiles::at(&dir.join(DATABASE)), Snapshots::of(&dir));
    let all = list(context, ())?;
    let missing = match all.len() {
        0 => Error::new(format!("there are no snapshots in {}", dir.display()), "Check the folder, or use a backup."),
        last => Error::new(format!("there is no snapshot {number}"), format!("Choose one from 1 to {last}.")),
    };
    let snapshot = all.into_iter().find(|line| line.number == number).ok_or(missing)?;
    guard::while_closed(&own, || {
        let (_no_snapshot, draft) = (snapshots.hold()?, unsynced(&snapshots.folder, "restoring"));
        let (items, known) = copy_and_read(context, &snapshot, &draft).inspect_err(|_| _ = fs::remove_file(&draft))?;

        let aside = DatabaseFiles::at(&snapshots.new_path(Kind::BeforeRestore)?);
        let replaced = own.database.exists().then(|| aside.database.clone());
        for (from, to) in own.all().into_iter().zip(aside.all()).filter(|(from, _)| from.exists()) {
            fs::rename(from, to).at_path(from)?;
        }
        let recordings_set_aside = move_unknown(&dir.join(AUDIO), &known, &aside.database.with_extension(AUDIO))?;
        fs::rename(&draft, &own.database).at_path(&own.database)?;
        Ok(Restored { snapshot, items, replaced, recordings_set_aside })
    })
}

/// Gives the number of items in the copy, and the file names of its recordings.
fn copy_and_read(context: &Context, snapshot: &SnapshotLine, draft: &Path) -> Result<(u64, HashSet<PathBuf>)> {
    fs::copy(&snapshot.file, draft)
        .and_then(|_| fs::File::options().write(true).open(draft)?.sync_all())
        .at_path(draft)?;
    let read = || {
        let store = Store::open(draft, context.clock)?;
        store.check_pages()?;
        Ok((store.item_count()?, store.take_keys()?.iter().map(|take| format!("{take}.wav").into()).collect()))
    };
    let outcome = if snapshot.bytes == 0 { Err(Error::damaged_study()) } else { read() };
    let damaged =
        || Error::new(format!("snapshot {} is damaged", snapshot.number), "Choose another. Nothing was changed.");
    outcome.map_err(|error| if error.is_damaged_study() { damaged() } else { error })
}

/// Moves away the recordings that are not known, since new ones would take their names.
fn move_unknown(audio: &Path, known: &HashSet<PathBuf>, to: &Path) -> Result<usize> {
    let names = fs::read_dir(audio).into_iter().flatten().flatten().map(|entry| PathBuf::from(entry.file_name()));
    let is_unknown = |name: &PathBuf| name.extension().is_some_and(|ending| ending == "wav") && !known.contains(name);
    let unknown: Vec<_> = names.filter(is_unknown).collect();
    for name in &unknown {
        files::create_dir(to)?;
        fs::rename(audio.join(name), to.join(name)).at_path(&audio.join(name))?;
    }
    Ok(unknown.len())
}

/// Offers a snapshot if the error says that the study is damaged, which any read may find.
pub fn offer_if_damaged(study: &Path, error: Error) -> Error {
    if error.is_damaged_study() { Snapshots::of(&files::expand(study)).offer(error) } else { error }
}

impl Study {
    /// Deletes everything under `snapshots/`. Call it after an erasure is committed: it waits for a snapshot that was
    /// begun earlier, and a later one holds nothing erased.
    pub(crate) fn delete_snapshots(&self) -> Result<()> {
        let snapshots = Snapshots::of(&self.dir);
        let (_no_snapshot, folder) = (snapshots.hold()?, &snapshots.folder);
        if folder.exists() { fs::remove_dir_all(folder).at_path(folder) } else { Ok(()) }
    }

    /// Tells the owner of each file under `snapshots/` that may hold work which the study lacks.
    pub(crate) fn set_aside_notes(&self) -> Vec<Note> {
        let snapshots = Snapshots::of(&self.dir);
        let names = |kind| snapshots.list(&[kind]).into_iter().filter_map(|it| Some(it.path.file_name()?.to_owned()));
        let others = names(Kind::OtherVersion).map(|name| {
            Note::from(format!(
                "Two versions of this study met, as happens when two computers work in one synced folder. The other is \
                 kept as snapshots/{}, and may hold labels that this one lacks. Move or delete it to end this note.",
                name.display()
            ))
        });
        let kept = names(Kind::Kept).map(|name| {
            let text = format!(
                "Another program replaced study.sqlite while the study was open. If labels are missing, restore the \
                 snapshot snapshots/{}. Move or delete it to end this note.",
                name.display()
            );
            Note::new(text, Remedy::RestoreSnapshot)
        });
        others.chain(kept).collect()
    }
}
