//! What the guard of an open study needs from the database: checks around writes, checkpoints and comparisons.

use std::path::Path;
use std::sync::Arc;

use moot_base::Result;
use rusqlite::{Connection, InterruptHandle, OpenFlags, OptionalExtension, types::Value};

use super::Store;

pub trait FileCheck: Send + Sync {
    /// Fails unless the study's folder holds the files that this process has open.
    fn check(&self) -> Result<()>;
}

/// Tables that grow with people's work, each with columns that tell its rows apart.
const GROWING_TABLES: [(&str, &str); 3] =
    [("judgement_rows", "item, at"), ("utterances", "take, words"), ("item_rows", "id, text")];

impl Store {
    /// Checks the files around each write, and keeps the guard alive for as long as this connection.
    pub fn guarded_by(self, guard: Arc<dyn FileCheck>) -> Self {
        Self { guard: Some(guard), ..self }
    }

    /// Does nothing inside a transaction, whose start and end are checked.
    pub(super) fn check_files(&self) -> Result<()> {
        self.guard.as_ref().filter(|_| self.db.is_autocommit()).map_or(Ok(()), |guard| guard.check())
    }

    pub(super) fn checked<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check_files()?;
        write().and_then(|done| self.check_files().map(|()| done))
    }

    /// Makes this connection give up at once where it would wait for another.
    pub fn never_wait(&mut self) -> Result<()> {
        Ok(self.db.busy_handler(Some(|_| false))?)
    }

    pub fn interrupter(&self) -> InterruptHandle {
        self.db.get_interrupt_handle()
    }

    /// An interrupt lasts until the next statement, and would stop the checkpoint that SQLite makes on closing.
    pub fn clear_interrupt(&self) -> Result<()> {
        Ok(self.db.execute_batch("SELECT 1")?)
    }

    /// Moves the log into the database. The first step blocks no writer, and leaves little for the second, which does.
    pub fn checkpoint(&self) -> Result<()> {
        self.scalar::<bool>("PRAGMA wal_checkpoint(PASSIVE)", ())?;
        self.scalar::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", ()).map(drop)
    }

    /// Says whether this study holds the last judgement, utterance and item of the database at `path`.
    pub fn is_continuation_of(&self, path: &Path) -> Result<bool> {
        let other = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let read = |row: &rusqlite::Row| <(i64, Value, Value)>::try_from(row);
        for (table, columns) in GROWING_TABLES {
            let select = format!("SELECT key, {columns} FROM {table}");
            let last = other.query_row(&format!("{select} ORDER BY key DESC LIMIT 1"), (), read).optional()?;
            let Some(last) = last else { continue };
            if self.first(&format!("{select} WHERE key = ?"), [last.0], read)? != Some(last) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
