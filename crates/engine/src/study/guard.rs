//! Protects an open study from programs that copy or replace its files, as sync clients do.

mod links;
mod overwrite;
mod presence;
mod upkeep;
mod watched;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use moot_base::{AtPath, Error, Result, files, locked};

use super::database_files::{DatabaseFiles, FileState};
use super::store::{Clock, FileCheck, Store};
use presence::Presence;
use upkeep::Upkeep;
use watched::WatchedFiles;

/// This process's guards, by the full path of the database. Each has its own lock, since opening a study can take long.
static GUARDS: Mutex<BTreeMap<PathBuf, Arc<Mutex<Weak<Guard>>>>> = Mutex::new(BTreeMap::new());

/// It lasts for as long as any of this process's connections to the study.
struct Guard {
    watched: Arc<WatchedFiles>,
    upkeep: Option<Upkeep>,
}

/// Opens a study's database. Gives `None` if there is none.
pub(super) fn open_store(database: &Path, clock: Clock) -> Result<Option<Store>> {
    let given = DatabaseFiles::at(database);
    if !database.is_file() && !links::exist(&given) {
        return Ok(None);
    }
    // A backup or an archive that is being built must get no snapshots or lock files.
    if files::is_draft(&given.dir) {
        return Store::open(database, clock).map(Some);
    }
    let dir = dunce::canonicalize(Path::new(".").join(&given.dir)).at_path(&given.dir)?;
    let database = dir.join(database.file_name().unwrap_or_default());
    let Some(guard) = Guard::shared(&database, clock)? else { return Ok(None) };
    guard.check()?;
    Ok(Some(Store::open(&database, clock)?.guarded_by(guard)))
}

/// Does `work` while no process has the study open, and none can open it.
pub(super) fn while_closed<T>(database: &DatabaseFiles, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let presence = Presence::new(&database.dir)?;
    // A short command may be just ending.
    for _ in 0..40 {
        let turn = presence.take_turn()?;
        if presence.is_alone() {
            links::discard_stale(database)?;
            return work();
        }
        drop(turn);
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    Err(Error::new("the study is open", "Quit every Moot that has it open, and try again."))
}

impl Guard {
    fn shared(database: &Path, clock: Clock) -> Result<Option<Arc<Self>>> {
        let slot = locked(&GUARDS).entry(database.into()).or_default().clone();
        let mut slot = locked(&slot);
        if let Some(guard) = slot.upgrade().filter(|guard| guard.watched.is_in_its_folder()) {
            return Ok(Some(guard));
        }
        let guard = Self::start(DatabaseFiles::at(database), clock)?.map(Arc::new);
        *slot = guard.as_ref().map_or_default(Arc::downgrade);
        Ok(guard)
    }

    fn start(files: DatabaseFiles, clock: Clock) -> Result<Option<Self>> {
        // Where no lock can be had, there are no links either. SQLite says so if the folder cannot be used at all.
        let presence = Presence::new(&files.dir).ok();
        let turn = presence.as_ref().and_then(|presence| presence.take_turn().ok());
        let presence = presence.filter(|_| turn.is_some());
        let is_first = presence.as_ref().is_some_and(Presence::is_alone);
        if is_first {
            links::discard_stale(&files)?;
            overwrite::forget(&files);
        } else if presence.is_some() {
            overwrite::check_mark(&files)?;
            links::put_back(&files, clock)?;
        }
        match FileState::of(&files.database) {
            None => return Ok(None),
            // SQLite would take it for a new database, and the study for one that never held anything.
            Some(database) if database.bytes == 0 => return Err(Error::damaged_study()),
            Some(_) => {}
        }
        // While this connection is open, SQLite keeps the same log and index, so the links to them stay valid.
        let store = Store::open(&files.database, clock)?;
        presence.as_ref().map(Presence::enter).transpose()?;
        if is_first {
            links::make(&files);
        }
        let watched = Arc::new(WatchedFiles::new(files, presence, clock));
        drop(turn);
        Ok(Some(Self { upkeep: Some(Upkeep::start(store, watched.clone())?), watched }))
    }
}

impl FileCheck for Guard {
    fn check(&self) -> Result<()> {
        self.watched.check()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let store = self.upkeep.take().and_then(Upkeep::finish);
        self.watched.close(store);
    }
}
