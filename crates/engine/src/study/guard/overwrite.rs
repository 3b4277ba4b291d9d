//! Notices that another program has written into the database file itself, which no link can undo.
//!
//! SQLite writes to the log first. So while the log stays empty and untouched, any change to the database is foreign.

use std::fs;
use std::time::Duration;

use moot_base::{Error, Result, files};

use crate::study::database_files::{DatabaseFiles, FileState, unsynced};
use crate::study::snapshots::Snapshots;

/// Some sync clients round a file's time down.
const ROUNDING: Duration = Duration::from_secs(2);
/// A file of this name tells every process that has the study open.
const MARK: &str = "overwritten";

/// The database and its empty log, as they were last seen.
#[derive(Default)]
pub struct OverwriteDetector(Option<(FileState, FileState)>);

impl OverwriteDetector {
    /// `is_ours` says whether the name still belongs to our file, since one that replaces it has another time too.
    pub fn check(&mut self, files: &DatabaseFiles, is_ours: impl Fn() -> bool) -> Result<()> {
        check_mark(files)?;
        let log = FileState::of(&files.log).filter(|log| log.bytes == 0 && cfg!(unix));
        let now = FileState::of(&files.database).zip(log).filter(|_| FileState::of(&files.log) == log);
        if !is_ours() {
            return Ok(());
        }
        if let (Some((before, log_before)), Some((database, log))) = (self.0, now)
            && log == log_before
            && database != before
            && (database.modified > log.modified || database.modified + ROUNDING < before.modified)
        {
            files::open(&unsynced(&files.dir, MARK))?;
            _ = Snapshots::of(&files.dir).keep_newest();
            return check_mark(files);
        }
        self.0 = now;
        Ok(())
    }
}

pub fn check_mark(files: &DatabaseFiles) -> Result<()> {
    if !unsynced(&files.dir, MARK).exists() {
        return Ok(());
    }
    let hint = "Nothing more can be saved. Quit every Moot that has the study open, and open it again. \
                If labels are then missing, restore a snapshot.";
    Err(Error::new("another program wrote over study.sqlite while the study was open", hint))
}

pub fn forget(files: &DatabaseFiles) {
    _ = fs::remove_file(unsynced(&files.dir, MARK));
}
