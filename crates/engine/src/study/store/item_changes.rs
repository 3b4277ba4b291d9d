//! Removing items, setting traces' problems apart, and updating texts and metadata.

use moot_base::Result;
use moot_core::keys::{ActionKey, ImportKey, ItemKey};

use super::columns::Json;
use super::{Metadata, PendingImport, Store};

impl Store {
    pub fn set_items_removed(&self, items: &[ItemKey], by: ActionKey, removed: bool) -> Result<()> {
        match removed {
            true => self.execute("INSERT INTO removed_items SELECT value, ? FROM json_each(?)", (by, Json(items))),
            false => self.execute("DELETE FROM removed_items WHERE action = ?", [by]),
        }?;
        self.count_left_out()
    }

    /// Hides or shows all that an import brought.
    pub fn set_import_undone(&self, import: ImportKey, by: ActionKey, undone: bool) -> Result<()> {
        self.execute("UPDATE imports SET undone = ? WHERE key = ?", (undone, import))?;
        let (brought, updates): (u64, u64) =
            self.one("SELECT items, updates FROM imports WHERE key = ?", [import], |row| row.try_into())?;
        match undone {
            _ if brought == 0 => Ok(()),
            true => {
                self.execute("INSERT INTO removed_items SELECT key, ? FROM item_rows WHERE import = ?", (by, import))
            }
            false => self.execute("DELETE FROM removed_items WHERE action = ?", [by]),
        }?;
        if updates > 0 { self.swap_updates(import) } else { Ok(()) }
    }

    pub fn has_models(&self, import: PendingImport) -> Result<bool> {
        let sql = "SELECT EXISTS (
            SELECT 1 FROM use_rows u JOIN coder_rows ON key = coder WHERE u.import = ? AND kind = 'model')";
        self.scalar(sql, [import.0])
    }

    /// Marks the rows that an import of traces has added as problems.
    pub fn add_problems(&self, import: PendingImport) -> Result<()> {
        self.execute("INSERT INTO problems SELECT key FROM item_rows WHERE import = ?", [import.0])?;
        self.count_left_out()
    }

    pub fn set_problems(&self, items: &[ItemKey], are_problems: bool) -> Result<()> {
        let sql = match are_problems {
            true => "REPLACE INTO problems SELECT value FROM json_each(?)",
            false => "DELETE FROM problems WHERE item IN (SELECT value FROM json_each(?))",
        };
        self.execute(sql, [Json(items)])?;
        self.count_left_out()
    }

    /// Gives the items that are only the problems of traces, as an import before format 7 left them.
    pub fn problems_among_items(&self) -> Result<Vec<ItemKey>> {
        let sql = "SELECT items.key FROM imports CROSS JOIN items ON import = imports.key WHERE problems_as_items";
        self.column(sql, ())
    }

    /// Brings each import's count of items that are left out up to date. An undone import is not counted at all.
    fn count_left_out(&self) -> Result<()> {
        Ok(self.db.execute_batch(
            "UPDATE imports SET left_out = 0, left_out_sum = 0;
             UPDATE imports SET left_out = found.items, left_out_sum = found.keys FROM (
                 SELECT import, count(*) AS items, sum(key) AS keys FROM item_rows WHERE key IN (
                     SELECT item FROM problems UNION ALL SELECT item FROM removed_items WHERE action IN (
                         SELECT key FROM actions WHERE undone_by IS NULL))
                 GROUP BY import
             ) found WHERE imports.key = found.import",
        )?)
    }

    /// Gives the rows that are not items: those that are removed, and the problems.
    pub fn items_left_out(&self) -> Result<Vec<ItemKey>> {
        self.column("SELECT item FROM removed_items UNION ALL SELECT item FROM problems", ())
    }

    pub fn has_removed_items(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM actions WHERE undone_by IS NULL AND key IN (SELECT action FROM removed_items))";
        self.scalar(sql, ())
    }

    /// Tells whether an item with this id was removed by itself, and not by undoing its import.
    pub fn was_removed(&self, id: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM item_rows i JOIN removed_items ON item = i.key
            JOIN actions ON actions.key = action WHERE id = ? AND undone_by IS NULL)";
        self.scalar(sql, [id])
    }

    /// Gives an id that two items or two traces would share, with the import that brought the later one.
    pub fn id_used_twice(&self) -> Result<Option<(String, ImportKey)>> {
        let sql = "SELECT later.id, later.import FROM items_and_problems later
                CROSS JOIN items_and_problems first ON first.id = later.id AND first.key < later.key WHERE later.namesakes > 0
            UNION ALL SELECT id, max(import) FROM traces
                WHERE id IN (SELECT id FROM trace_rows GROUP BY id HAVING count(*) > 1) GROUP BY id HAVING count(*) > 1";
        self.first(sql, (), |row| row.try_into())
    }

    /// Keeps an item's new metadata and text for `swap_updates`. Gives false if the import has some for it already.
    pub fn stage_update(
        &self,
        import: PendingImport,
        item: ItemKey,
        metadata: &Metadata,
        text: Option<&str>,
    ) -> Result<bool> {
        let sql = "INSERT INTO item_updates VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
        Ok(self.count_changed(sql, (import.0, item, Json(metadata), text))? == 1)
    }

    pub fn apply_updates(&self, import: PendingImport) -> Result<()> {
        let sql = "UPDATE imports SET updates = (SELECT count(*) FROM item_updates WHERE import = ?1) WHERE key = ?1";
        self.execute(sql, [import.0])?;
        self.swap_updates(import.0)
    }

    /// Exchanges what the items hold with what the import keeps for them.
    fn swap_updates(&self, import: ImportKey) -> Result<()> {
        let corrected = "SELECT item FROM item_updates WHERE import = ?1 AND text NOT NULL";
        for sql in [
            format!(
                "INSERT INTO earlier_texts (item, last_judgement, last_ruling, text)
                 SELECT key, (SELECT coalesce(max(key), 0) FROM judgement_rows),
                     (SELECT coalesce(max(key), 0) FROM ruling_rows), text FROM item_rows WHERE key IN ({corrected})"
            ),
            format!("DELETE FROM embeddings WHERE item IN ({corrected})"),
            // The items' side waits under import 0, which has no updates of its own.
            "INSERT INTO item_updates SELECT 0, item, i.metadata, iif(u.text NOT NULL, i.text)
             FROM item_updates u JOIN item_rows i ON i.key = item WHERE u.import = ?1"
                .into(),
            "UPDATE item_rows SET metadata = u.metadata, text = coalesce(u.text, item_rows.text)
             FROM item_updates u WHERE u.import = ?1 AND item = item_rows.key"
                .into(),
            "DELETE FROM item_updates WHERE import = ?1".into(),
            "UPDATE item_updates SET import = ?1 WHERE import = 0".into(),
        ] {
            self.execute(&sql, [import])?;
        }
        Ok(())
    }

    pub fn earlier_texts(&self, item: ItemKey) -> Result<Vec<String>> {
        self.column("SELECT text FROM earlier_texts WHERE item = ?", [item])
    }

    /// Gives the items whose texts have ever been corrected.
    pub fn corrected_items(&self) -> Result<Vec<ItemKey>> {
        self.column("SELECT DISTINCT item FROM earlier_texts WHERE item IN (SELECT key FROM items)", ())
    }
}
