//! The texts to be labelled, with their ids and metadata.

use std::ops::RangeInclusive;

use moot_base::Result;
use moot_core::keys::{ImportKey, ItemKey};
use rusqlite::Row;

use super::columns::{Json, json};
use super::{PendingImport, Store};

pub type Metadata = serde_json::Map<String, serde_json::Value>;

#[derive(Debug, Clone)]
pub struct Item {
    pub key: ItemKey,
    pub id: String,
    pub text: String,
    pub metadata: Metadata,
    pub import: ImportKey,
    pub in_sample: bool,
}

/// An item whose id an import has met again.
pub struct ExistingItem {
    pub key: ItemKey,
    pub is_problem: bool,
    pub text: String,
    pub metadata: Metadata,
    pub file: String,
    pub row: u64,
    pub same_import: bool,
}

const SELECT: &str = "SELECT key, id, text, metadata, import, key IN (SELECT item FROM sample)";

fn read(row: &Row) -> rusqlite::Result<Item> {
    let (key, id, text, Json(metadata), import, in_sample) = row.try_into()?;
    Ok(Item { key, id, text, metadata, import, in_sample })
}

impl Store {
    /// Adds an item, or gives the one that already has its id.
    pub fn add_item(
        &self,
        import: PendingImport,
        row: u64,
        id: &str,
        text: &str,
        metadata: &Metadata,
    ) -> Result<Option<ExistingItem>> {
        let insert = |namesakes: u64| {
            let sql = "INSERT OR IGNORE INTO item_rows (id, namesakes, import, row, metadata, text) VALUES (?, ?, ?, ?, ?, ?)";
            self.count_changed(sql, (id, namesakes, import.0, row, Json(metadata), text))
        };
        if insert(0)? == 1 {
            return Ok(None);
        }
        let existing = self.item_for_import(import, id)?;
        if existing.is_none() {
            insert(self.scalar("SELECT max(namesakes) + 1 FROM item_rows WHERE id = ?", [id])?)?;
        }
        Ok(existing)
    }

    /// Gives the item or the problem with this id, even if the import under way brought it.
    pub fn item_for_import(&self, _: PendingImport, id: &str) -> Result<Option<ExistingItem>> {
        let sql = "SELECT i.key, i.key IN (SELECT item FROM problems), text, metadata, file, row, pending
            FROM item_rows i JOIN imports ON imports.key = import WHERE id = ? AND i.key NOT IN (SELECT item FROM removed_items)";
        self.first(sql, [id], |row| {
            let (key, is_problem, text, Json(metadata), file, row, same_import) = row.try_into()?;
            Ok(ExistingItem { key, is_problem, text, metadata, file, row, same_import })
        })
    }

    pub fn item(&self, key: ItemKey) -> Result<Item> {
        self.one(&format!("{SELECT} FROM item_rows WHERE key = ?"), [key], read)
    }

    pub fn item_id(&self, key: ItemKey) -> Result<String> {
        self.scalar("SELECT id FROM item_rows WHERE key = ?", [key])
    }

    pub fn item_key(&self, id: &str) -> Result<Option<ItemKey>> {
        self.first("SELECT key FROM items WHERE id = ?", [id], |row| row.get(0))
    }

    pub fn is_item(&self, key: ItemKey) -> Result<bool> {
        self.scalar("SELECT EXISTS (SELECT 1 FROM items WHERE key = ?)", [key])
    }

    pub fn first_items(&self, limit: usize) -> Result<Vec<Item>> {
        self.all(&format!("{SELECT} FROM items ORDER BY key LIMIT ?"), [limit], read)
    }

    pub fn last_item_key(&self) -> Result<ItemKey> {
        self.scalar("SELECT coalesce(max(key), 0) FROM item_rows", ())
    }

    /// Gives up to `limit` of these items, in order, that have `search` as their id or in their text.
    pub fn search_items(
        &self,
        search: &str,
        keys: RangeInclusive<ItemKey>,
        sample_only: bool,
        limit: usize,
    ) -> Result<Vec<ItemKey>> {
        let among =
            if sample_only { "IN (SELECT item FROM sample WHERE item BETWEEN ?1 AND ?2)" } else { "BETWEEN ?1 AND ?2" };
        let matches = "(holds_words(text, ?3) OR key = (SELECT key FROM items WHERE id = ?3))";
        let found = if search.is_empty() { "?3 = ''" } else { matches };
        let sql = format!("SELECT key FROM items WHERE key {among} AND {found} ORDER BY key LIMIT ?4");
        self.column(&sql, (keys.start(), keys.end(), search, limit))
    }

    /// Visits each item. Parsing the metadata takes much of the time, so it is left empty unless asked for.
    pub fn each_item(&self, with_metadata: bool, mut visit: impl FnMut(Item) -> Result<()>) -> Result<()> {
        let select = if with_metadata { SELECT.into() } else { SELECT.replace("metadata", "'{}'") };
        self.each(&format!("{select} FROM items ORDER BY key"), (), |row| visit(read(row)?))
    }

    /// Visits each item's key, id, import and, if asked for, metadata: all that a draw needs.
    pub fn each_item_id(
        &self,
        with_metadata: bool,
        mut visit: impl FnMut(ItemKey, &str, ImportKey, Option<Metadata>),
    ) -> Result<()> {
        self.each("SELECT key, id, import, iif(?, metadata, NULL) FROM items", [with_metadata], |row| {
            let id = row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?;
            visit(row.get(0)?, id, row.get(2)?, json(row, 3)?);
            Ok(())
        })
    }
}
