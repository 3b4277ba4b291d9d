//! Copying the database: whole for a backup, or in part for an archive.

use std::collections::HashMap;
use std::path::Path;

use moot_base::{Error, Result, files};
use moot_core::keys::TakeKey;
use rusqlite::functions::{Context as Call, FunctionFlags};
use rusqlite::{Connection, types::ToSql};

use super::{Store, columns::json};

impl Store {
    /// Writes the database as it is at one moment, without holding up its writers.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        // SQLite keeps the permissions of an empty file.
        files::create(path)?;
        self.db.execute("VACUUM INTO ?", [as_text(path)?])?;
        Ok(Connection::open(path)?.pragma_update(None, "journal_mode", "wal")?)
    }

    pub fn take_keys(&self) -> Result<Vec<TakeKey>> {
        self.column("SELECT key FROM take_rows ORDER BY key", ())
    }

    /// Works like `read_consistently`, while `fill_archive` can write to the empty study at `path`.
    pub fn read_for_archive<T>(&self, path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
        path.parent().inspect(|archive| files::mark_draft(archive));
        self.db.execute("ATTACH ? AS archive", [as_text(path)?])?;
        // The first read is what fixes the moment.
        let done = self.without_foreign_keys(|| self.read_consistently(|| self.item_count().and_then(|_| work())));
        self.db.execute_batch("DETACH archive")?;
        done
    }

    /// Runs `archive.sql`, whose functions must have been defined.
    pub fn fill_archive(&self, mut check_stop: impl FnMut() -> Result<()>) -> Result<()> {
        include_str!("archive.sql").split_inclusive(";\n").try_for_each(|statement| {
            check_stop()?;
            Ok(self.db.execute_batch(statement)?)
        })
    }

    pub fn define_function<T: ToSql + 'static>(
        &self,
        name: &str,
        function: impl Fn(&Call) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<()> {
        Ok(self.db.create_scalar_function(name, -1, FunctionFlags::SQLITE_UTF8, move |call| function(call))?)
    }

    /// Gives each moment at which someone first opened an item, in order.
    pub fn opening_times(&self) -> Result<Vec<u64>> {
        self.column("SELECT DISTINCT at FROM exposures WHERE opened ORDER BY at", ())
    }

    /// Stores the tickets that an archive's items drew under the ids that it hides.
    pub fn keep_tickets(&self, tickets: impl IntoIterator<Item = (String, u64)>) -> Result<()> {
        tickets.into_iter().try_for_each(|row| self.execute("INSERT INTO tickets VALUES (?, ?)", row))
    }

    pub fn kept_tickets(&self) -> Result<HashMap<String, u64>> {
        Ok(self.all("SELECT name, ticket FROM tickets", (), |row| row.try_into())?.into_iter().collect())
    }

    /// Gives the distinct opening messages of the conversations with models.
    pub fn briefings(&self) -> Result<Vec<serde_json::Value>> {
        self.all("SELECT messages FROM briefings ORDER BY rowid", (), |row| json(row, 0))
    }

    /// Visits each raw answer as an object in JSON.
    pub fn each_answer_as_json(&self, mut visit: impl FnMut(String) -> Result<()>) -> Result<()> {
        let sql = "SELECT json_object('item', (SELECT id FROM item_rows WHERE key = judged.item), 'coder', name,
                'turns', json(turns), 'thinking', thinking, 'reply', reply)
            FROM answers LEFT JOIN coder_rows ON coder_rows.key = answers.coder
            LEFT JOIN (SELECT answer, min(item) AS item FROM judgement_rows GROUP BY answer) judged ON answer = answers.key
            ORDER BY answers.key";
        self.each(sql, (), |row| visit(row.get(0)?))
    }
}

fn as_text(path: &Path) -> Result<&str> {
    let error = || Error::new(format!("{} is not a name in Unicode", path.display()), "Choose another folder.");
    path.to_str().ok_or_else(error)
}
