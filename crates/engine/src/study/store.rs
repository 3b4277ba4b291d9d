//! The study's database, `study.sqlite`. All SQL is in this module.

mod actions;
mod answers;
mod batches;
mod builds;
mod coders;
mod columns;
mod copies;
mod corpus_runs;
mod decisions;
mod definitions;
mod desk;
mod embeddings;
mod erasure;
mod file_versions;
mod functions;
mod guarded;
mod health;
mod imports;
mod item_changes;
mod items;
mod judgements;
mod people;
mod reviews;
mod rooms;
mod rulings;
mod runs;
mod sample;
mod takes;
mod team;
mod traces;
mod verdicts;

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use moot_base::{Error, Result};
use moot_core::keys::BatchKey;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row, config::DbConfig};
use rusqlite_migration::{M, Migrations};

pub use actions::{ActionRow, LastKeys};
pub use answers::{Conversation, NewAnswer, StoredReply, Usage};
pub use batches::JuryBatch;
pub use builds::ModelBuild;
pub use coders::{Coder, CoderKind, CoderOrigin};
pub use columns::{EnumName, Json};
pub use corpus_runs::{ApprenticeTraining, CorpusLabelCounts, CorpusRun, CorpusStrategy};
pub use decisions::{DecisionChoice, DecisionFilter, DecisionRow, DecisionScope};
pub use desk::{ItemMarks, Pile};
pub use file_versions::StudyFile;
pub use guarded::FileCheck;
pub use imports::PendingImport;
pub use items::{ExistingItem, Item, Metadata};
pub use judgements::{Failure, FailureKind, Judgement, JudgementOutline};
pub use reviews::{MarkKind, NewMark, RatedSteps, TraceMark};
pub use rooms::RoomRequest;
pub use rulings::Ruling;
pub use runs::{MemberRecord, Run, RunManifest, RunPurpose, RunStatus};
pub use sample::{SampleDraw, Stratum};
pub use takes::{SpokenChoice, StoredUtterance, Take};
pub use team::{Assignment, StudyIdentity};
pub use traces::{TraceOrigin, TraceRow};
pub use verdicts::{TraceJudge, Verdict};

/// The format version is the number of these that have been applied. A released one never changes.
const MIGRATIONS: &[M] = &[
    M::up(include_str!("store/migrations/1.sql")),
    M::up(include_str!("store/migrations/2.sql")),
    M::up(include_str!("store/migrations/3.sql")),
    M::up(include_str!("store/migrations/4.sql")),
    M::up(include_str!("store/migrations/5.sql")),
    M::up(include_str!("store/migrations/6.sql")),
    M::up(include_str!("store/migrations/7.sql")),
];

type SqlResult<T> = rusqlite::Result<T>;

/// Gives the milliseconds since 1970.
pub type Clock = fn() -> u64;

pub struct Store {
    db: Connection,
    clock: Clock,
    /// The batch that new rows belong to.
    batch: Cell<BatchKey>,
    /// It comes after `db`, so that the connection closes first.
    guard: Option<Arc<dyn FileCheck>>,
}

impl Store {
    pub fn open(path: &Path, clock: Clock) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut db = Connection::open_with_flags(path, flags)?;
        // SQLite's own handler backs off for so long that it misses the gaps which an import leaves for other writers.
        db.busy_handler(Some(|tries| {
            std::thread::sleep(Duration::from_millis(1));
            tries < 30_000
        }))?;
        let version: usize = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if version > MIGRATIONS.len() {
            let message =
                format!("this study has format version {version}, and this Moot reads up to {}", MIGRATIONS.len());
            return Err(Error::new(message, "Open it with a newer Moot. Nothing in it was changed."));
        }
        functions::define(&db)?;
        if version < MIGRATIONS.len() {
            // Tables are built anew, so keys point at nothing for a moment.
            db.pragma_update(None, "foreign_keys", false)?;
            db.pragma_update(None, "journal_mode", "wal")?;
            let migrations = Migrations::from_slice(MIGRATIONS);
            // The first try fails if another program was upgrading it too, and the second then finds nothing to do.
            migrations.to_latest(&mut db).or_else(|_| migrations.to_latest(&mut db))?;
            if version > 0 {
                // The old tables have left half of the file empty, which does no harm if there is no room to mend it.
                _ = db.execute_batch("VACUUM");
            }
        }
        db.pragma_update(None, "foreign_keys", true)?;
        db.pragma_update(None, "synchronous", "full")?;
        db.pragma_update(None, "journal_size_limit", 16_000_000)?;
        db.pragma_update(None, "cache_size", -64_000)?;
        db.set_prepared_statement_cache_capacity(128);
        // Otherwise SQLite plans a cached statement again for each value bound to it.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        Ok(Self { db, clock, batch: Cell::default(), guard: None })
    }

    /// Sets the connection up for one of several workers: a commit does not wait for the disk, or all would wait for
    /// each other. A kill still loses nothing, and a power cut only the last answers, which are asked for again.
    pub fn tune_for_workers(&self, workers: usize) -> Result<()> {
        if workers > 1 {
            let sql = "PRAGMA synchronous = normal; PRAGMA cache_size = -1000; PRAGMA wal_autocheckpoint = 10000";
            self.db.execute_batch(sql)?;
        }
        Ok(())
    }

    /// Shrinks the page cache, which only costs in a scan that reads each page once.
    pub fn prepare_to_scan(&self) -> Result<()> {
        Ok(self.db.pragma_update(None, "cache_size", 16)?)
    }

    /// Does all of `work` or none of it. Inside another write, it is part of that one.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_in_transaction() {
            return work();
        }
        self.begin()?;
        self.end(work())
    }

    pub fn is_in_transaction(&self) -> bool {
        !self.db.is_autocommit()
    }

    /// Ends a write that `begin` began, and keeps none of it.
    pub fn roll_back(&self) -> Result<()> {
        Ok(self.db.execute_batch("ROLLBACK")?)
    }

    /// Lets `work` delete many rows, without a search of every table that could refer to each.
    fn without_foreign_keys<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.pragma_update(None, "foreign_keys", false)?;
        let done = work();
        self.db.pragma_update(None, "foreign_keys", true)?;
        done
    }

    /// Shows `work` one state of the study, whatever is written meanwhile.
    pub fn read_consistently<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.execute_batch("BEGIN")?;
        self.end(work())
    }

    /// Begins a write that `end` finishes. It is for work that changes the store's owner too, which `write` forbids.
    pub fn begin(&self) -> Result<()> {
        self.check_files()?;
        Ok(self.db.execute_batch("BEGIN IMMEDIATE")?)
    }

    pub fn end<T>(&self, result: Result<T>) -> Result<T> {
        let result = result.and_then(|done| Ok(self.db.execute_batch("COMMIT").map(|()| done)?));
        // After some errors SQLite has rolled back by itself.
        result.inspect_err(|_| _ = self.db.execute_batch("ROLLBACK")).and_then(|done| self.check_files().map(|()| done))
    }

    pub fn now(&self) -> u64 {
        (self.clock)()
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        self.count_changed(sql, params).map(drop)
    }

    /// Executes a statement, and gives the number of rows that it changed.
    fn count_changed(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.checked(|| Ok(self.db.prepare_cached(sql)?.execute(params)?))
    }

    fn insert<K: From<i64>>(&self, sql: &str, params: impl Params) -> Result<K> {
        self.checked(|| Ok(self.db.prepare_cached(sql)?.insert(params)?.into()))
    }

    fn scalar<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.one(sql, params, |row| row.get(0))
    }

    /// Reads a row that must exist.
    fn one<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> SqlResult<T>) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read)?)
    }

    fn first<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> SqlResult<T>) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> SqlResult<T>) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    /// Reads the first column of every row.
    fn column<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.get(0))
    }

    /// Streams the rows, for results that may not fit in memory.
    fn each(&self, sql: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }
}
