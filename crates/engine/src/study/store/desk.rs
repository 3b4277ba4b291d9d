//! What a person leaves at the desk besides labels: time, place, flags and notes.

use moot_base::Result;
use moot_core::keys::{ItemKey, VariableKey};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Store, columns::EnumName};

/// Which items the desk goes through.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Pile {
    /// The sample in a seeded random order, so that any part of it is a fair sample too.
    Sample,
    All,
    Flagged,
    Skipped,
    /// The supervisor's requests.
    Review,
    /// The items that the host has given this person, in the order of the sample.
    Assigned,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct ItemMarks {
    pub flagged: bool,
    pub skipped: bool,
    pub note: String,
}

impl Store {
    pub fn add_visit(&self, person: &str, item: ItemKey, (began, millis): (u64, u64)) -> Result<()> {
        let sql = "INSERT INTO visit_rows (person, item, began, millis, batch) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (self.key_of_name(person)?, item, began, millis, self.batch()))
    }

    /// Gives everyone who has had an item on their desk, with the milliseconds that they spent on it.
    pub fn visitors(&self, item: ItemKey) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT person, sum(millis) FROM
            (SELECT person, millis FROM visits WHERE item = ?1 UNION ALL SELECT person, 0 FROM marks WHERE item = ?1)
            GROUP BY person";
        self.all(sql, [item], |row| row.try_into())
    }

    pub fn place(&self, person: &str) -> Result<Option<(Pile, Option<ItemKey>)>> {
        let place =
            self.first("SELECT pile, item FROM place_rows WHERE person = ?", [self.find_name(person)?], |row| {
                row.try_into()
            })?;
        Ok(place.map(|(EnumName(pile), item)| (pile, item)))
    }

    pub fn save_place(&self, person: &str, pile: Pile, item: Option<ItemKey>) -> Result<()> {
        self.execute("REPLACE INTO place_rows VALUES (?, ?, ?)", (self.key_of_name(person)?, EnumName(pile), item))
    }

    /// Gives the items of a pile, in the order of their import.
    pub fn pile(&self, person: &str, pile: Pile) -> Result<Vec<ItemKey>> {
        let sql = match pile {
            Pile::Sample => "SELECT item FROM sample WHERE ? NOT NULL ORDER BY item",
            Pile::All => "SELECT key FROM items WHERE ? NOT NULL ORDER BY key",
            Pile::Assigned => "SELECT DISTINCT item FROM assignments WHERE coder = ? ORDER BY item",
            Pile::Review => return Ok(vec![]),
            Pile::Flagged => "SELECT DISTINCT item FROM marks WHERE person = ? AND flagged ORDER BY item",
            Pile::Skipped => "SELECT DISTINCT item FROM marks WHERE person = ? AND skipped ORDER BY item",
        };
        self.column(sql, [person])
    }

    /// Gives a person's marks, together with those of anyone who was merged into them.
    pub fn marks(&self, person: &str, item: ItemKey) -> Result<ItemMarks> {
        let sql =
            "SELECT total(flagged) > 0, total(skipped) > 0, coalesce(group_concat(nullif(note, ''), char(10)), '')
            FROM marks WHERE item = ? AND person = ?";
        let (flagged, skipped, note) = self.one(sql, (item, person), |row| row.try_into())?;
        Ok(ItemMarks { flagged, skipped, note })
    }

    pub fn mark(&self, person: &str, item: ItemKey, change: impl FnOnce(&mut ItemMarks)) -> Result<()> {
        let mut marks = self.marks(person, item)?;
        change(&mut marks);
        let person = self.key_of_name(person)?;
        // The new row holds what the merged coders' rows did.
        let sql = "DELETE FROM mark_rows WHERE item = ?1 AND person IN (SELECT key FROM names WHERE coder = ?2 AND key != ?2)";
        self.execute(sql, (item, person))?;
        let sql = "REPLACE INTO mark_rows (item, person, batch, flagged, skipped, note) VALUES (?, ?, ?, ?, ?, ?)";
        self.execute(sql, (item, person, self.batch(), marks.flagged, marks.skipped, marks.note))
    }

    pub fn add_focus(&self, person: &str, item: ItemKey, variable: VariableKey) -> Result<()> {
        let sql = "INSERT INTO focus_rows (item, person, variable, at) VALUES (?, ?, ?, ?)";
        self.execute(sql, (item, self.key_of_name(person)?, variable, self.now()))
    }

    /// Gives each variable that came into focus, and when, oldest first.
    pub fn focuses(&self, person: &str, item: ItemKey) -> Result<Vec<(VariableKey, u64)>> {
        let sql = "SELECT variable, at FROM focus_rows WHERE item = ? AND person = ? ORDER BY rowid";
        self.all(sql, (item, self.find_name(person)?), |row| row.try_into())
    }
}
