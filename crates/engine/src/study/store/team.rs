//! Assignments, and what packs carry besides labels.

use moot_base::Result;
use moot_core::keys::{ActionKey, ItemKey, TakeKey};

use super::Store;

pub struct StudyIdentity {
    pub id: String,
    /// For a study that was opened from a pack, whose pack it was.
    pub coder: Option<String>,
    /// The time at which the latest pack of items that it has opened was made.
    pub packed: u64,
}

pub struct Assignment {
    pub coder: String,
    pub item: ItemKey,
    pub packed: bool,
}

impl Store {
    pub fn identity(&self) -> Result<StudyIdentity> {
        let (id, coder, packed) = self.one("SELECT id, coder, packed FROM identity", (), |row| row.try_into())?;
        Ok(StudyIdentity { id, coder, packed })
    }

    pub fn adopt_identity(&self, StudyIdentity { id, coder, packed }: &StudyIdentity) -> Result<()> {
        self.execute("UPDATE identity SET id = ?, coder = ?, packed = ?", (id, coder, packed))
    }

    /// Gives every assignment, ordered by coder.
    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        let sql = "SELECT coder, item, max(packed) FROM assignments GROUP BY coder, item ORDER BY coder, item";
        self.all(sql, (), |row| Ok(Assignment { coder: row.get(0)?, item: row.get(1)?, packed: row.get(2)? }))
    }

    pub fn has_assignment(&self, coder: &str) -> Result<bool> {
        self.scalar("SELECT EXISTS (SELECT 1 FROM assignments WHERE coder = ?)", [coder])
    }

    pub fn clear_assignments(&self) -> Result<()> {
        self.execute("UPDATE identity SET deals = deals + 1", ())?;
        self.execute("DELETE FROM assignment_rows", ())
    }

    /// Keeps the assignments as they are, for `swap_assignments` to bring back.
    pub fn keep_assignments(&self, action: ActionKey) -> Result<()> {
        self.execute("INSERT INTO other_assignments SELECT ?, * FROM assignment_rows", [action])
    }

    /// Exchanges the assignments with those that are kept for an action. `now` is the action that does so.
    pub fn swap_assignments(&self, action: ActionKey, now: ActionKey) -> Result<()> {
        self.keep_assignments(now)?;
        self.clear_assignments()?;
        self.execute(
            "INSERT INTO assignment_rows SELECT coder, item, packed FROM other_assignments WHERE action = ?",
            [action],
        )?;
        self.execute("DELETE FROM other_assignments WHERE action = ?", [action])?;
        self.execute("UPDATE other_assignments SET action = ? WHERE action = ?", (action, now))
    }

    /// Counts the times that items have been assigned.
    pub fn deals(&self) -> Result<u64> {
        self.scalar("SELECT deals FROM identity", ())
    }

    pub fn was_erased(&self, person: &str, item: ItemKey, began: u64) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM erased_takes JOIN names ON key = person WHERE name = ? AND item = ? AND began = ?)";
        self.scalar(sql, (person, item, began))
    }

    pub fn put_assignment(&self, coder: &str, item: ItemKey, packed: bool) -> Result<()> {
        self.execute("REPLACE INTO assignment_rows VALUES (?, ?, ?)", (self.key_of_name(coder)?, item, packed))
    }

    /// Gives the start and the length in milliseconds of each of a person's visits to an item.
    pub fn visits(&self, person: &str, item: ItemKey) -> Result<Vec<(u64, u64)>> {
        let sql = "SELECT began, millis FROM visits WHERE item = ? AND person = ? ORDER BY began";
        self.all(sql, (item, person), |row| row.try_into())
    }

    /// Notes that a pack made at this time holds a take, and says whether it is the latest that does.
    pub fn note_packed_take(&self, take: TakeKey, made: u64) -> Result<bool> {
        let sql = "UPDATE take_rows SET packed = ?2 WHERE key = ?1 AND coalesce(packed, 0) < ?2";
        Ok(self.count_changed(sql, (take, made))? == 1)
    }
}
