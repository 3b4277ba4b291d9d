//! The thread that empties the log of a study at rest, and decides when to take a snapshot.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use moot_base::Result;
use rusqlite::InterruptHandle;

use super::watched::WatchedFiles;
use crate::study::database_files::FileState;
use crate::study::snapshots::{Kind, Snapshots};
use crate::study::store::Store;

const TICK: Duration = Duration::from_millis(250);
const REST: Duration = Duration::from_secs(1);
const BETWEEN_SNAPSHOTS: Duration = Duration::from_secs(60);
/// A study up to this size is copied whenever it is closed after a change.
const SMALL_BYTES: u64 = 4_000_000;
/// On average, snapshots of a larger study write no more than this.
const BYTES_PER_SECOND: u64 = 100_000;

pub struct Upkeep {
    stop: Sender<()>,
    interrupter: InterruptHandle,
    thread: JoinHandle<Worker>,
}

impl Upkeep {
    pub fn start(mut store: Store, watched: Arc<WatchedFiles>) -> Result<Self> {
        store.never_wait()?;
        store.prepare_to_scan()?;
        let ((stop, stopped), interrupter) = (mpsc::channel(), store.interrupter());
        let mut worker = Worker::new(store, watched);
        let thread = thread::Builder::new().name("upkeep".into()).spawn(move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                worker.tick();
            }
            worker
        })?;
        Ok(Self { stop, interrupter, thread })
    }

    /// Ends the thread, takes a snapshot if one is due, and gives the connection back.
    pub fn finish(self) -> Option<Store> {
        drop(self.stop);
        self.interrupter.interrupt();
        let mut worker = self.thread.join().ok()?;
        _ = worker.store.clear_interrupt();
        worker.finish();
        Some(worker.store)
    }
}

/// Its work may fail, as on a full disk. That harms no command, and it is tried again later.
struct Worker {
    store: Store,
    watched: Arc<WatchedFiles>,
    snapshots: Snapshots,
    at_opening: Option<FileState>,
    /// The log as it was last seen, and since when it has been so.
    log: (Option<FileState>, Instant),
    last_attempt: Instant,
    is_rescued: bool,
}

impl Worker {
    fn new(store: Store, watched: Arc<WatchedFiles>) -> Self {
        let (snapshots, at_opening, now) = (Snapshots::of(&watched.files.dir), watched.files.state(), Instant::now());
        Self { store, watched, snapshots, at_opening, log: (None, now), last_attempt: now, is_rescued: false }
    }

    fn tick(&mut self) {
        if !self.check() {
            return;
        }
        let log = self.watched.files.filled_log();
        if log != self.log.0 {
            self.log = (log, Instant::now());
        } else if log.is_some() && self.log.1.elapsed() >= REST {
            _ = self.store.checkpoint();
            // This notes the state at rest, from which a foreign write can be told.
            _ = self.watched.check();
        }
        if self.last_attempt.elapsed() >= BETWEEN_SNAPSHOTS && self.unsaved().is_some_and(|it| self.is_due(it)) {
            self.take_snapshot();
        }
    }

    fn finish(&mut self) {
        let Some(study) = self.check().then(|| self.unsaved()).flatten() else { return };
        // A command that only reads a large study never waits for a snapshot.
        if study.bytes <= SMALL_BYTES || Some(study) != self.at_opening && self.is_due(study) {
            self.take_snapshot();
        }
    }

    /// Where the files cannot be put back, this saves what they hold, and empties the log lest it damage the new file.
    fn check(&mut self) -> bool {
        let is_sound = self.watched.check().is_ok();
        if !is_sound && !self.is_rescued && !self.watched.are_in_place() && self.watched.is_in_its_folder() {
            _ = self.store.checkpoint();
            self.is_rescued = self.snapshots.take(&self.store, &self.watched.files, Kind::Kept).is_ok();
        }
        is_sound
    }

    /// Gives the study's state, if it has changed since the newest snapshot.
    fn unsaved(&self) -> Option<FileState> {
        self.watched.files.state().filter(|study| !self.snapshots.is_current(*study))
    }

    fn is_due(&self, study: FileState) -> bool {
        let age_of_study = || self.watched.files.database.metadata().ok()?.created().ok()?.elapsed().ok();
        let age = self.snapshots.newest().map(|newest| newest.age()).or_else(age_of_study);
        age.is_none_or(|age| age.as_secs() >= study.bytes / BYTES_PER_SECOND)
    }

    fn take_snapshot(&mut self) {
        // A checkpoint after the snapshot would look like a change.
        _ = self.store.checkpoint();
        _ = self.snapshots.take(&self.store, &self.watched.files, Kind::Automatic);
        self.last_attempt = Instant::now();
    }
}
