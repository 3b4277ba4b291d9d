//! The entries of the study's history.

use moot_base::Result;
use moot_core::keys::{ActionKey, BatchKey, JudgementKey, RulingKey};
use serde::{Serialize, de::DeserializeOwned};

use super::Store;
use super::columns::Json;

/// An action with its changes and its effect, whose types the history gives.
#[derive(Debug, Clone)]
pub struct ActionRow<Changes, Effect> {
    pub key: ActionKey,
    pub person: String,
    pub at: u64,
    pub summary: String,
    pub changes: Changes,
    pub effect: Effect,
    pub undone_by: Option<ActionKey>,
    /// The action that last did or undid it, which is at first itself.
    pub since: ActionKey,
    pub last_keys: LastKeys,
}

/// The highest keys when an action ended. Any higher one is later work.
#[derive(Debug, Clone, Copy)]
pub struct LastKeys {
    pub judgement: JudgementKey,
    pub ruling: RulingKey,
    pub batch: BatchKey,
}

impl Store {
    pub fn begin_action(&self, person: &str) -> Result<ActionKey> {
        let sql = "INSERT INTO actions (key, since, person, at, summary, changes, effect)
            SELECT next, next, ?, ?, '', '[]', '{\"leaving\":[],\"coming\":[]}'
            FROM (SELECT coalesce(max(key), 0) + 1 AS next FROM actions)";
        self.insert(sql, (self.key_of_name(person)?, self.now()))
    }

    pub fn end_action(
        &self,
        key: ActionKey,
        summary: &str,
        changes: &impl Serialize,
        effect: &impl Serialize,
    ) -> Result<()> {
        let sql = "UPDATE actions SET summary = ?, changes = ?, effect = ? WHERE key = ?";
        self.execute(sql, (summary, Json(changes), Json(effect), key))?;
        self.extend_action(key)
    }

    /// Counts all that is stored so far as no later than an action, for one whose work goes on after it is recorded.
    pub fn extend_action(&self, key: ActionKey) -> Result<()> {
        let sql = "UPDATE actions SET last_judgement = (SELECT coalesce(max(key), 0) FROM judgement_rows),
            last_ruling = (SELECT coalesce(max(key), 0) FROM ruling_rows), last_batch = (SELECT max(key) FROM batches)
            WHERE key = ?";
        self.execute(sql, [key])
    }

    pub fn set_undone(&self, key: ActionKey, undone: bool, by: ActionKey) -> Result<()> {
        self.execute("UPDATE actions SET undone_by = iif(?, ?2), since = ?2 WHERE key = ?", (undone, by, key))
    }

    pub fn set_summary(&self, key: ActionKey, summary: &str) -> Result<()> {
        self.execute("UPDATE actions SET summary = ? WHERE key = ?", (summary, key))
    }

    /// Gives the latest action's key, which changes whenever a name, an item or the codebook does.
    pub fn last_action(&self) -> Result<ActionKey> {
        self.scalar("SELECT coalesce(max(key), 0) FROM actions", ())
    }

    /// Gives up to `limit` actions that came before this one, the latest first.
    pub fn actions<C: DeserializeOwned, E: DeserializeOwned>(
        &self,
        before: ActionKey,
        limit: usize,
    ) -> Result<Vec<ActionRow<C, E>>> {
        let sql = "SELECT a.key, now.name, at, summary, changes, effect, undone_by, since, last_judgement, last_ruling,
                last_batch
            FROM actions a CROSS JOIN coder_rows own ON own.key = person CROSS JOIN coder_rows now ON now.key = own.stands_for
            WHERE a.key < ? ORDER BY a.key DESC LIMIT ?";
        self.all(sql, (before, limit.min(i64::MAX as usize)), |row| {
            let (key, person, at, summary, Json(changes), Json(effect), undone_by, since, judgement, ruling, batch) =
                row.try_into()?;
            let last_keys = LastKeys { judgement, ruling, batch };
            Ok(ActionRow { key, person, at, summary, changes, effect, undone_by, since, last_keys })
        })
    }
}
