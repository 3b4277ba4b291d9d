//! The folder `snapshots/`: automatic copies of the database, and files that were set aside.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use moot_base::{AtPath, Error, Remedy, Result, files};

use super::database_files::{DatabaseFiles, FileState, unsynced};
use super::store::Store;

const HOUR: u64 = 3_600_000;
const DAY: u64 = 24 * HOUR;

/// What a file in the folder is. It is named after its kind and its time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// One of the three snapshots that newer ones replace.
    Automatic,
    /// The last snapshot before the database was lost to another file.
    Kept,
    /// A database that took the place of ours, and may hold other work.
    OtherVersion,
    /// What a restore replaced.
    BeforeRestore,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Automatic => "snapshot-",
            Self::Kept => "kept-",
            Self::OtherVersion => "other-version-",
            Self::BeforeRestore => "before-restore-",
        }
    }
}

pub(super) struct SnapshotFile {
    pub path: PathBuf,
    /// Milliseconds since 1970, by the system's clock.
    pub made: u64,
}

impl SnapshotFile {
    pub fn age(&self) -> Duration {
        Duration::from_millis(now().saturating_sub(self.made))
    }
}

pub(super) struct Snapshots {
    pub folder: PathBuf,
    lock: PathBuf,
}

impl Snapshots {
    pub fn of(study: &Path) -> Self {
        Self { folder: study.join("snapshots"), lock: unsynced(study, "snapshots") }
    }

    /// Lists the files of these kinds, newest first.
    pub fn list(&self, kinds: &[Kind]) -> Vec<SnapshotFile> {
        let read = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let time = kinds.iter().find_map(|kind| name.strip_prefix(kind.prefix()))?;
            Some(SnapshotFile { made: time.strip_suffix(".sqlite")?.parse().ok()?, path: entry.path() })
        };
        let mut found: Vec<_> = fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(read).collect();
        found.sort_by_key(|file| std::cmp::Reverse(file.made));
        found
    }

    pub fn restorable(&self) -> Vec<SnapshotFile> {
        self.list(&[Kind::Automatic, Kind::Kept])
    }

    pub fn newest(&self) -> Option<SnapshotFile> {
        self.list(&[Kind::Automatic]).into_iter().next()
    }

    /// Gives a free path that sorts as the newest of its kind, even if the clock has gone back.
    pub fn new_path(&self, kind: Kind) -> Result<PathBuf> {
        files::create_dir(&self.folder)?;
        let after_others = self.list(&[kind]).first().map_or(0, |newest| newest.made.saturating_add(1));
        Ok(self.path(kind, now().max(after_others)))
    }

    fn path(&self, kind: Kind, made: u64) -> PathBuf {
        self.folder.join(format!("{}{made}.sqlite", kind.prefix()))
    }

    /// Waits until no snapshot is being written, and lets none be written until the lock is dropped.
    pub fn hold(&self) -> Result<File> {
        let lock = files::open(&self.lock)?;
        lock.lock().at_path(&self.lock).map(|()| lock)
    }

    /// Writes a snapshot, unless another is being written.
    pub fn take(&self, store: &Store, database: &DatabaseFiles, kind: Kind) -> Result<()> {
        let lock = files::open(&self.lock)?;
        if lock.try_lock().is_err() {
            return Ok(());
        }
        let (state, path, draft) = (database.state(), self.new_path(kind)?, unsynced(&self.folder, "draft"));
        store.copy_to(&draft).inspect_err(|_| _ = fs::remove_file(&draft))?;
        let copy = File::options().write(true).open(&draft).at_path(&draft)?;
        // A snapshot bears the time of the last change that it holds, which is how the next change is noticed.
        _ = state.map(|state| copy.set_modified(state.modified));
        copy.sync_all().and_then(|()| fs::rename(&draft, &path)).at_path(&path)?;

        let mut all = self.list(&[Kind::Automatic]);
        while let Some(spare) = spare(&Vec::from_iter(all.iter().map(|file| file.made))) {
            fs::remove_file(all.remove(spare).path).at_path(&self.folder)?;
        }
        Ok(())
    }

    pub fn is_current(&self, study: FileState) -> bool {
        self.newest().and_then(|newest| FileState::of(&newest.path)).is_some_and(|it| it.modified == study.modified)
    }

    /// Saves the newest snapshot from being replaced.
    pub fn keep_newest(&self) -> Result<()> {
        let Some(newest) = self.newest() else { return Ok(()) };
        fs::rename(&newest.path, self.path(Kind::Kept, newest.made)).at_path(&newest.path)
    }

    /// Adds the offer of a snapshot to an error, if there is one to offer.
    pub fn offer(&self, error: Error) -> Error {
        if self.restorable().is_empty() {
            return error;
        }
        let hint = "Restore one of the snapshots that Moot has kept of this study. Nothing is deleted by that.".into();
        Error { hint, ..error }.with(Remedy::RestoreSnapshot)
    }
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// Chooses a snapshot to delete, from their times with the newest first. The second of the three that stay is replaced
/// once an hour, and the third once a day.
fn spare(made: &[u64]) -> Option<usize> {
    let &[_, previous, hourly, daily, ..] = made else { return None };
    Some(match (previous - hourly >= HOUR, hourly - daily >= DAY) {
        (false, _) => 1,
        (true, false) => 2,
        (true, true) => 3,
    })
}

#[test]
fn three_snapshots_stay_and_reach_back_an_hour_and_a_day() {
    let (mut made, mut longest) = (vec![], [0; 3]);
    for now in (0..5 * DAY).step_by(60_000) {
        made.insert(0, now);
        spare(&made).map(|spare| made.remove(spare));
        assert!(made.len() <= 3 && made[0] == now);
        made.iter().zip(&mut longest).for_each(|(made, longest)| *longest = (now - made).max(*longest));
    }
    assert_eq!(longest.map(|age| age / HOUR), [0, 1, 25]);
}
