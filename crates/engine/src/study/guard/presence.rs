//! The file locks by which processes know whether another has the study open.

use std::fs::File;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Result, files};

use crate::study::database_files::{FileId, file_id, unsynced};

pub struct Presence {
    dir: PathBuf,
    /// Each process that has the study open holds a shared lock on this.
    lock: File,
    lock_id: Option<FileId>,
}

impl Presence {
    pub fn new(dir: &Path) -> Result<Self> {
        let path = unsynced(dir, "open");
        Ok(Self { dir: dir.into(), lock: files::open(&path)?, lock_id: file_id(&path) })
    }

    /// Waits for the lock that is held to open the study, to close it, or to put its files back.
    pub fn take_turn(&self) -> Result<File> {
        let turn = files::open(&unsynced(&self.dir, "turn"))?;
        turn.lock().at_path(&self.dir).map(|()| turn)
    }

    pub fn enter(&self) -> Result<()> {
        self.lock.lock_shared().at_path(&self.dir)
    }

    pub fn leave(&self) {
        _ = self.lock.unlock();
    }

    /// Says whether nobody has the study open. The caller must hold the turn, and must not have entered.
    pub fn is_alone(&self) -> bool {
        self.lock.try_lock().is_ok() && self.lock.unlock().is_ok()
    }

    /// This is false once the folder has been moved or deleted.
    pub fn is_in_its_folder(&self) -> bool {
        file_id(&unsynced(&self.dir, "open")) == self.lock_id
    }
}
