//! Imports, whose rows stay hidden until they are whole.

use std::path::Path;

use moot_base::Result;
use moot_core::keys::ImportKey;

use super::Store;
use super::columns::{Json, json};

/// An import under way. Only the holder of the study's import lock has one.
#[derive(Debug, Clone, Copy)]
pub struct PendingImport(pub ImportKey);

impl Store {
    pub fn begin_import(&self, file: &Path) -> Result<PendingImport> {
        self.discard_pending_imports()?;
        // Only the write that ends the import has to reach the disk before it returns; it takes the others along.
        self.db.execute_batch("PRAGMA synchronous = normal; PRAGMA wal_autocheckpoint = 50000")?;
        // Each key that an import stores has just been looked up, so checking it again would only take time.
        self.db.pragma_update(None, "foreign_keys", false)?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let sql = "INSERT INTO imports (file, late, at) VALUES (?, EXISTS (SELECT 1 FROM uses), ?)";
        self.insert(sql, (name, self.now())).map(PendingImport)
    }

    pub fn describe_items(&self, import: PendingImport, items: u64, columns: &[String]) -> Result<()> {
        self.execute("UPDATE imports SET items = ?, columns = ? WHERE key = ?", (items, Json(columns), import.0))
    }

    /// Prepares for the write that ends an import, which has to reach the disk.
    pub fn prepare_to_finish_import(&self) -> Result<()> {
        Ok(self.db.execute_batch("PRAGMA synchronous = full; PRAGMA foreign_keys = true")?)
    }

    /// Makes an import visible, and tells whether it updates items. Call it inside a write.
    pub fn finish_import(&self, import: PendingImport) -> Result<bool> {
        self.scalar("UPDATE imports SET pending = 0 WHERE key = ? RETURNING updates > 0", [import.0])
    }

    /// Gives the imports that are pending or undone.
    pub fn hidden_imports(&self) -> Result<Vec<ImportKey>> {
        self.column("SELECT key FROM imports WHERE pending OR undone", ())
    }

    /// Removes what a refused or killed import left.
    pub fn discard_pending_imports(&self) -> Result<()> {
        let pending = self.column::<ImportKey>("SELECT key FROM imports WHERE pending", ())?;
        pending.into_iter().try_for_each(|import| self.without_foreign_keys(|| self.discard(import)))
    }

    fn discard(&self, import: ImportKey) -> Result<()> {
        for table in ["judgement_rows", "rating_rows", "trace_rows", "item_updates", "item_rows"] {
            // Its rows are the newest, so going backwards finds a chunk without reading the whole table.
            let chunk = format!("SELECT rowid FROM {table} WHERE import = ? ORDER BY rowid DESC LIMIT 5000");
            let delete = format!("DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))");
            while self.count_changed(&delete, [Json(self.column::<i64>(&chunk, [import])?)])? == 5000 {}
        }
        self.write(|| {
            self.execute("DELETE FROM use_rows WHERE import = ?", [import])?;
            self.discard_coders(import)?;
            self.execute("DELETE FROM imports WHERE key = ?", [import])
        })
    }

    /// Takes back the enrolments of an import, and deletes each name that no row refers to.
    fn discard_coders(&self, import: ImportKey) -> Result<()> {
        let sql = "SELECT format('SELECT %s FROM %s WHERE %s NOT NULL', f.\"from\", t.name, f.\"from\")
            FROM sqlite_schema t, pragma_foreign_key_list(t.name) f
            WHERE f.\"table\" = 'coder_rows' AND t.name NOT IN ('coder_rows', 'judgement_rows', 'answers')";
        let mut referred = self.column::<String>(sql, ())?;
        referred.push("SELECT event ->> 'by' FROM room_events".into());
        // A coder whose earlier import is undone stays enrolled by that one, in case it is brought back.
        let sql = "UPDATE coder_rows SET import = coalesce(earlier, 0), kind = iif(earlier, kind), origin = iif(earlier, origin)
            FROM (SELECT key AS own, (SELECT max(import) FROM use_rows WHERE coder = key) AS earlier FROM coder_rows
                WHERE import = ?) WHERE key = own";
        self.execute(sql, [import])?;
        let unused = referred.iter().map(|query| format!(" AND key NOT IN ({query})"));
        let sql = "DELETE FROM coder_rows WHERE kind IS NULL AND merged_by IS NULL AND removed_by IS NULL
            AND NOT EXISTS (SELECT 1 FROM names WHERE coder = coder_rows.key AND merged_by)";
        self.execute(&format!("{sql}{}", String::from_iter(unused)), ())
    }

    pub fn item_count(&self) -> Result<u64> {
        self.scalar("SELECT coalesce(sum(items - left_out), 0) FROM shown_imports", ())
    }

    /// Gives the imports that brought items, and whether each came after labelling had begun.
    pub fn item_imports(&self) -> Result<Vec<(ImportKey, bool)>> {
        let sql = "SELECT key, late AND row_number() OVER (ORDER BY key) > 1 FROM shown_imports WHERE items > left_out ORDER BY key";
        self.all(sql, (), |row| row.try_into())
    }

    /// Gives, for each import with items that were removed or updated, numbers that change when those do.
    pub fn item_revisions(&self, with_updates: bool) -> Result<Vec<(ImportKey, i64)>> {
        let sql = "SELECT key, left_out_sum FROM shown_imports WHERE left_out BETWEEN 1 AND items - 1 OR updates AND ?";
        self.all(sql, [with_updates], |row| row.try_into())
    }

    pub fn metadata_columns(&self) -> Result<Vec<String>> {
        let lists =
            self.all("SELECT columns FROM shown_imports ORDER BY key", (), |row| json::<Vec<String>>(row, 0))?;
        Ok(lists.into_iter().flatten().collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }
}
