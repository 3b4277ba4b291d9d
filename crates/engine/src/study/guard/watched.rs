//! Checks that the study's folder still holds the files that this process has open.

use std::sync::Mutex;

use moot_base::{Error, Result, locked};

use super::{links, overwrite::OverwriteDetector, presence::Presence};
use crate::study::database_files::{DatabaseFiles, FileId, file_id};
use crate::study::store::{Clock, Store};

pub struct WatchedFiles {
    pub files: DatabaseFiles,
    ids: [Option<FileId>; 3],
    presence: Option<Presence>,
    overwrites: Mutex<OverwriteDetector>,
    clock: Clock,
}

impl WatchedFiles {
    pub fn new(files: DatabaseFiles, presence: Option<Presence>, clock: Clock) -> Self {
        Self { ids: files.all().map(file_id), files, presence, overwrites: Mutex::default(), clock }
    }

    pub fn is_in_its_folder(&self) -> bool {
        self.presence.as_ref().is_none_or(Presence::is_in_its_folder)
    }

    pub fn are_in_place(&self) -> bool {
        self.files.all().map(file_id) == self.ids
    }

    /// Puts the files back if they were replaced, and fails if that cannot be done.
    pub fn check(&self) -> Result<()> {
        // A sync client may replace the next file while one is being put back.
        for _ in 0..10 {
            if self.are_in_place() {
                let mut overwrites = locked(&self.overwrites);
                return overwrites.check(&self.files, || self.are_in_place());
            }
            let Some(presence) = self.presence.as_ref().filter(|presence| presence.is_in_its_folder()) else { break };
            let _turn = presence.take_turn()?;
            links::put_back(&self.files, self.clock)?;
        }
        let hint = "Nothing more can be saved. Quit every Moot that has the study open, and open it again. \
                    If labels are then missing, restore a snapshot.";
        Err(Error::new("study.sqlite was replaced or moved while the study was open", hint))
    }

    /// Closes this process's last connection. The last process removes the links.
    pub fn close(&self, store: Option<Store>) {
        let Some(presence) = self.presence.as_ref().filter(|presence| presence.is_in_its_folder()) else { return };
        let turn = presence.take_turn();
        let is_in_place = turn.is_ok() && links::put_back(&self.files, self.clock).is_ok();
        drop(store);
        presence.leave();
        if is_in_place && presence.is_alone() {
            links::remove(&self.files);
        }
    }
}
