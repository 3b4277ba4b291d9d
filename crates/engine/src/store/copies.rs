//! Copying the database: whole for a backup, or in part for an archive.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use moot_core::value::Value;
use rusqlite::Connection;
use rusqlite::functions::{Context as Call, FunctionFlags};
use rusqlite::types::ToSql;

use super::columns::{Json, json};
use super::{Key, Store};
use crate::archive::veil::Veil;
use crate::{Error, Result, files};

impl Store {
    /// Writes the database as it is at one moment, without holding up its writers.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        // SQLite keeps the permissions of an empty file.
        files::create(path)?;
        self.db.execute("VACUUM INTO ?", [as_text(path)?])?;
        Ok(Connection::open(path)?.pragma_update(None, "journal_mode", "wal")?)
    }

    pub fn take_keys(&self) -> Result<Vec<Key>> {
        self.all("SELECT key FROM takes ORDER BY key", (), |row| row.get(0))
    }

    /// A `snapshot` during which `fill_archive` can write to the empty study at `path`.
    pub fn snapshot_for_archive<T>(&self, path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.execute("ATTACH ? AS archive", [as_text(path)?])?;
        // The first read is what fixes the moment.
        let done = self.snapshot(|| self.item_count().and_then(|_| work()));
        self.db.execute_batch("DETACH archive")?;
        done
    }

    pub fn fill_archive(&self, veil: &Arc<Veil>, mut go_on: impl FnMut() -> Result<()>) -> Result<()> {
        fn read<T: serde::de::DeserializeOwned>(call: &Call, at: usize) -> rusqlite::Result<T> {
            call.get(at).map(|Json(value)| value)
        }
        self.define(veil, "asked", |veil, call| Ok(veil.shows(call.get::<super::columns::Word<_>>(0)?.0)))?;
        self.define(veil, "veil_id", |veil, call| Ok(veil.id(call.get(0)?, call.get(1)?)))?;
        self.define(veil, "veil_name", |veil, call| Ok(veil.name(&call.get::<String>(0)?)))?;
        self.define(veil, "veil_model", |_, call| {
            Ok(crate::archive::veil::without_folder(&call.get::<String>(0)?).to_owned())
        })?;
        self.define(veil, "veil_time", |veil, call| Ok(veil.time(call.get(0)?)))?;
        self.define(veil, "veil_text", |_, call| {
            Ok(crate::archive::veil::only_evidence(&call.get::<String>(0)?, &read::<Vec<_>>(call, 1)?))
        })?;
        self.define(veil, "veil_columns", |veil, call| Ok(Json(veil.columns(read(call, 0)?))))?;
        self.define(veil, "veil_metadata", |veil, call| Ok(Json(veil.metadata(read(call, 0)?))))?;
        self.define(veil, "veil_strata", |veil, call| Ok(Json(veil.strata(read(call, 0)?))))?;
        self.define(veil, "veil_manifest", |veil, call| Ok(Json(veil.manifest(read(call, 0)?))))?;
        self.define(veil, "veil_evidence", |veil, call| Ok(Json(veil.evidence(read(call, 0)?))))?;
        self.define(veil, "veil_failure", |veil, call| {
            Ok(Json(read::<Option<_>>(call, 0)?.map(|failure| veil.failure(failure))))
        })?;
        self.define(veil, "veil_value", |veil, call| {
            let variable: String = call.get(0)?;
            Ok(Json(read::<Option<_>>(call, 1)?.map(|value| veil.value(&variable, value))))
        })?;
        self.define(veil, "veil_renames", |veil, call| {
            Ok(Json(veil.renames(&call.get::<String>(0)?, read(call, 1)?)))
        })?;
        include_str!("archive.sql").split_inclusive(";\n").try_for_each(|statement| {
            go_on()?;
            Ok(self.db.execute_batch(statement)?)
        })
    }

    fn define<T: ToSql + 'static>(
        &self,
        veil: &Arc<Veil>,
        name: &str,
        function: fn(&Veil, &Call) -> rusqlite::Result<T>,
    ) -> Result<()> {
        let veil = veil.clone();
        Ok(self.db.create_scalar_function(name, -1, FunctionFlags::SQLITE_UTF8, move |call| function(&veil, call))?)
    }

    /// Every value that a variable has ever been given.
    pub fn values_given(&self, variable: &str) -> Result<Vec<Value>> {
        let sql = "SELECT DISTINCT value FROM judgements WHERE variable = ? AND value NOT NULL";
        self.all(sql, [variable], |row| json(row, 0))
    }

    /// Each moment at which someone first opened an item, in order.
    pub fn opening_times(&self) -> Result<Vec<u64>> {
        self.all("SELECT DISTINCT at FROM exposures WHERE opened ORDER BY at", (), |row| row.get(0))
    }

    /// Only an archive has this table: the lots that its items drew under the ids that it does not show.
    pub fn keep_tickets(&self, tickets: impl IntoIterator<Item = (String, u64)>) -> Result<()> {
        self.db.execute_batch("CREATE TABLE tickets (name TEXT PRIMARY KEY, ticket INTEGER NOT NULL) STRICT")?;
        tickets.into_iter().try_for_each(|row| self.execute("INSERT INTO tickets VALUES (?, ?)", row).map(drop))
    }

    pub fn kept_tickets(&self) -> Result<HashMap<String, u64>> {
        if !self.scalar("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'tickets')", ())? {
            return Ok(HashMap::new());
        }
        Ok(self.all("SELECT name, ticket FROM tickets", (), |row| row.try_into())?.into_iter().collect())
    }

    /// The different starts of the conversations with models.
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
    path.to_str()
        .ok_or_else(|| Error::new(format!("{} is not a name in Unicode", path.display()), "Choose another folder."))
}
