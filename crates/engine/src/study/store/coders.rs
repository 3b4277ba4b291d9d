//! The people, models and derived sources that have judged items, and everyone else who is known by name.

use std::collections::HashMap;

use moot_base::Result;
use moot_core::keys::{ActionKey, CoderKey, ImportKey};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{PendingImport, Store, columns::EnumName};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Coder {
    #[serde(skip)]
    pub key: CoderKey,
    pub name: String,
    #[serde(skip)]
    pub first_name: String,
    pub kind: CoderKind,
    pub origin: CoderOrigin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CoderKind {
    Human,
    Model,
    /// A source of the jury: computed from other coders, so never independent of them.
    Derived,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CoderOrigin {
    Imported,
    /// It made its judgements in Moot.
    Moot,
}

/// The condition that a row of `coder_rows` holds its name, which no other such row can have.
const HOLDS_NAME: &str = "merged_by IS NULL AND removed_by IS NULL";

impl Store {
    pub fn coders(&self) -> Result<Vec<Coder>> {
        self.all("SELECT key, name, first_name, kind, origin FROM coders ORDER BY key", (), |row| {
            let (key, name, first_name, EnumName(kind), EnumName(origin)) = row.try_into()?;
            Ok(Coder { key, name, first_name, kind, origin })
        })
    }

    /// Enrols a coder, who may be known by name already.
    pub fn add_coder(&self, name: &str, kind: CoderKind, import: Option<PendingImport>) -> Result<Coder> {
        let origin = if import.is_some() { CoderOrigin::Imported } else { CoderOrigin::Moot };
        let (key, import) = (self.key_of_name(name)?, import.map_or(ImportKey::NONE, |import| import.0));
        let sql = "UPDATE coder_rows SET name = ?, kind = ?, origin = ?, import = ? WHERE key = ? RETURNING first_name";
        let first_name = self.scalar(sql, (name, EnumName(kind), EnumName(origin), import, key))?;
        Ok(Coder { key, name: name.to_owned(), first_name, kind, origin })
    }

    pub fn find_name(&self, name: &str) -> Result<Option<CoderKey>> {
        self.first(&format!("SELECT key FROM coder_rows WHERE name = ? AND {HOLDS_NAME}"), [name], |row| row.get(0))
    }

    /// Gives the key of whoever has this name, and makes one if nobody does.
    pub(super) fn key_of_name(&self, name: &str) -> Result<CoderKey> {
        let sql = "INSERT INTO coder_rows (key, stands_for, name, first_name)
            SELECT next, next, ?1, ?1 FROM (SELECT coalesce(max(key), 0) + 1 AS next FROM coder_rows)";
        self.find_name(name)?.map_or_else(|| self.insert(sql, [name]), Ok)
    }

    /// Gives today's name of whoever has this one, or else had it before a rename or a merge.
    pub fn name_now(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT n.name FROM (
                SELECT key, 2 AS rank FROM coders WHERE name = ?1
                UNION ALL SELECT key, 1 FROM coder_rows WHERE name = ?1 AND merged_by NOT NULL
                UNION ALL SELECT coder, 0 FROM other_names WHERE name = ?1
            ) found JOIN names n USING (key) ORDER BY rank DESC LIMIT 1";
        self.first(sql, [name], |row| row.get(0))
    }

    /// Gives the name that each key now goes by, even if it is removed.
    pub fn all_names(&self) -> Result<HashMap<CoderKey, String>> {
        let sql = "SELECT own.key, now.name FROM coder_rows own JOIN coder_rows now ON now.key = own.stands_for";
        Ok(self.all(sql, (), |row| row.try_into())?.into_iter().collect())
    }

    pub fn name_of(&self, coder: CoderKey) -> Result<String> {
        let sql = "SELECT name FROM coder_rows WHERE key = (SELECT stands_for FROM coder_rows WHERE key = ?)";
        self.scalar(sql, [coder])
    }

    /// Gives each key that is not removed, with the coder whom it stands for and the merge that made it so.
    pub fn merges(&self) -> Result<Vec<(CoderKey, CoderKey, Option<ActionKey>)>> {
        self.all("SELECT key, coder, merged_by FROM names", (), |row| row.try_into())
    }

    /// Gives each person who is not enrolled as a coder but has other work here, with the kind of work.
    pub fn other_workers(&self) -> Result<Vec<(CoderKey, String, String)>> {
        let sql = "SELECT key, name, group_concat(work, ', ') FROM (
                SELECT supervisor AS name, 'rulings' AS work FROM rulings UNION SELECT rater, 'step ratings' FROM ratings
                UNION SELECT coder, 'traces' FROM traces UNION SELECT person, 'recordings' FROM takes
                UNION SELECT person, 'time at the desk' FROM visits UNION SELECT person, 'marks on traces' FROM trace_marks
                UNION SELECT name, 'rooms' FROM visitor_rows JOIN names ON names.key = person
                UNION SELECT name, 'rooms' FROM room_events e JOIN names ON names.key = event ->> 'by' WHERE e.key = room
            ) JOIN coder_rows USING (name)
            WHERE merged_by IS NULL AND removed_by IS NULL AND key NOT IN (SELECT key FROM coders) GROUP BY key";
        self.all(sql, (), |row| row.try_into())
    }

    /// Keeps a name for `swap_name` to give the coder.
    pub fn stage_name(&self, action: ActionKey, coder: CoderKey, name: &str) -> Result<()> {
        self.execute("INSERT INTO other_names VALUES (?, ?, ?)", (action, coder, name))
    }

    pub fn staged_name(&self, action: ActionKey, coder: CoderKey) -> Result<String> {
        self.scalar("SELECT name FROM other_names WHERE action = ? AND coder = ?", (action, coder))
    }

    pub fn swap_name(&self, action: ActionKey, coder: CoderKey) -> Result<()> {
        let name = self.staged_name(action, coder)?;
        let sql = "UPDATE other_names SET name = (SELECT name FROM coder_rows WHERE key = ?2) WHERE action = ?1 AND coder = ?2";
        self.execute(sql, (action, coder))?;
        self.execute("UPDATE coder_rows SET name = ? WHERE key = ?", (name, coder))
    }

    /// Gives the name in a coder's own row, which a merge leaves as it was.
    pub fn own_name(&self, coder: CoderKey) -> Result<String> {
        self.scalar("SELECT name FROM coder_rows WHERE key = ?", [coder])
    }

    pub fn set_kind(&self, coder: CoderKey, kind: CoderKind) -> Result<()> {
        self.execute("UPDATE coder_rows SET kind = ? WHERE key = ?", (EnumName(kind), coder))
    }

    pub fn set_removed(&self, coder: CoderKey, by: Option<ActionKey>) -> Result<()> {
        self.execute("UPDATE coder_rows SET removed_by = ? WHERE key = ?", (by, coder))
    }

    /// Gives a coder's key and the keys of those who were merged into them.
    pub fn keys_of(&self, coder: CoderKey) -> Result<Vec<CoderKey>> {
        self.column("SELECT key FROM coder_rows WHERE stands_for = ? ORDER BY key != stands_for", [coder])
    }

    /// Makes these keys stand for a coder. The first is the one that is merged, or that stands for itself again.
    pub fn set_merged(&self, keys: &[CoderKey], into: CoderKey, by: Option<ActionKey>) -> Result<()> {
        keys.iter()
            .try_for_each(|key| self.execute("UPDATE coder_rows SET stands_for = ? WHERE key = ?", (into, key)))?;
        self.execute("UPDATE coder_rows SET merged_by = ? WHERE key = ?", (by, keys[0]))
    }

    pub fn note_pack_for(&self, name: &str) -> Result<()> {
        self.execute("UPDATE coder_rows SET packed = ? WHERE key = ?", (self.now(), self.key_of_name(name)?))
    }

    /// Gives the time at which the latest pack of items was made for a coder.
    pub fn last_pack_for(&self, coder: CoderKey) -> Result<Option<u64>> {
        self.scalar("SELECT max(packed) FROM coder_rows WHERE stands_for = ?", [coder])
    }

    /// Finds an earlier coder who gave the very labels that a coder has in an import, going by its first rows.
    pub fn twin_of(&self, import: PendingImport, coder: CoderKey, rows: usize) -> Result<Option<(String, usize)>> {
        let sql = "WITH own AS (SELECT item, definition, value FROM judgement_rows
                WHERE key > (SELECT coalesce(max(last_judgement), 0) FROM actions) AND import = ?1 AND coder = ?2 LIMIT ?3)
            SELECT (SELECT name FROM coder_rows WHERE key = j.coder), count(*) FROM own
            CROSS JOIN judgements j USING (item, definition, value)
            WHERE j.coder != ?2 GROUP BY j.coder HAVING count(*) >= (SELECT count(*) FROM own)";
        self.first(sql, (import.0, coder, rows), |row| row.try_into())
    }
}
