//! The three files of an open database, and what can be told about them without opening them.
//!
//! Nothing but SQLite may open them, since closing any descriptor of a file drops all of the process's locks on it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone)]
pub(super) struct DatabaseFiles {
    pub dir: PathBuf,
    pub database: PathBuf,
    pub log: PathBuf,
    pub log_index: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct FileState {
    pub bytes: u64,
    pub modified: SystemTime,
}

impl FileState {
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok()?;
        Some(Self { bytes: found.len(), modified: found.modified().ok()? })
    }
}

impl DatabaseFiles {
    pub fn at(database: &Path) -> Self {
        let beside = |ending| {
            let mut path = database.as_os_str().to_owned();
            path.push(ending);
            PathBuf::from(path)
        };
        let dir = database.parent().unwrap_or(Path::new(".")).into();
        Self { dir, database: database.into(), log: beside("-wal"), log_index: beside("-shm") }
    }

    pub fn all(&self) -> [&Path; 3] {
        [&self.database, &self.log, &self.log_index]
    }

    /// Gives the state of the log, unless it is empty.
    pub fn filled_log(&self) -> Option<FileState> {
        FileState::of(&self.log).filter(|log| log.bytes > 0)
    }

    /// Gives the study's approximate size, and the time of its last change.
    pub fn state(&self) -> Option<FileState> {
        let database = FileState::of(&self.database)?;
        let log = self.filled_log().unwrap_or(database);
        Some(FileState { bytes: database.bytes.max(log.bytes), modified: database.modified.max(log.modified) })
    }
}

/// Gives the path of a hidden file whose name makes sync clients pass over it.
pub(super) fn unsynced(dir: &Path, name: &str) -> PathBuf {
    dir.join(format!(".~{name}.tmp"))
}

/// The device and inode of a file.
pub(super) type FileId = (u64, u64);

#[cfg(unix)]
pub(super) fn file_id(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|found| (found.dev(), found.ino()))
}

/// Windows does not let an open file be replaced, so files need not be told apart.
#[cfg(not(unix))]
pub(super) fn file_id(_: &Path) -> Option<FileId> {
    None
}
