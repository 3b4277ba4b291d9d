//! Reasoning traces, and the new attempts at their problems.

use moot_base::Result;
use moot_core::keys::{AnswerKey, ImportKey, ItemKey, TakeKey, TraceKey};
use moot_core::traces::Feedback;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::columns::{EnumName, Json, json};
use super::{PendingImport, Store};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TraceOrigin {
    #[default]
    Imported,
    /// A member reasoned before its vote.
    Model,
    /// A person thought aloud.
    Spoken,
    /// A model solved a flagged problem again.
    Retry,
}

#[derive(Debug, Clone, Default)]
pub struct TraceRow {
    /// It is 0 until the trace is stored.
    pub key: TraceKey,
    pub id: String,
    pub item: ItemKey,
    pub coder: String,
    pub origin: TraceOrigin,
    /// The import that brought it and its row in that file, or zeros.
    pub source: (ImportKey, u64),
    pub vote: Option<AnswerKey>,
    pub retry_of: Option<TraceKey>,
    pub feedback: Option<Feedback>,
    pub is_correct: Option<bool>,
    pub correct_answer: Option<String>,
    pub answer: Option<String>,
    pub task: Option<String>,
    pub steps: Vec<String>,
}

const COLUMNS: &str =
    "id, item, coder, origin, import, row, vote, retry_of, feedback, is_correct, correct_answer, answer, task, steps";

fn read(row: &Row) -> rusqlite::Result<TraceRow> {
    Ok(TraceRow {
        id: row.get(0)?,
        item: row.get(1)?,
        coder: row.get(2)?,
        origin: row.get::<_, EnumName<_>>(3)?.0,
        source: (row.get(4)?, row.get(5)?),
        vote: row.get(6)?,
        retry_of: row.get(7)?,
        feedback: row.get::<_, Option<EnumName<_>>>(8)?.map(|name| name.0),
        is_correct: row.get(9)?,
        correct_answer: row.get(10)?,
        answer: row.get(11)?,
        task: row.get(12)?,
        steps: json(row, 13)?,
        key: row.get(14)?,
    })
}

impl Store {
    pub fn add_trace(&self, trace: &TraceRow) -> Result<TraceKey> {
        let TraceRow { id, item, coder, vote, retry_of, answer, task, .. } = trace;
        // A spoken trace is shown for as long as any of its takes is.
        let batch = if trace.origin == TraceOrigin::Model { self.batch() } else { Default::default() };
        let coder = self.key_of_name(coder)?;
        let (correct, truth, (import, row)) = (trace.is_correct, &trace.correct_answer, trace.source);
        let (origin, feedback, steps) = (EnumName(trace.origin), EnumName(trace.feedback), Json(&trace.steps));
        self.insert(
            &format!("INSERT INTO trace_rows ({COLUMNS}, batch) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"),
            (
                id, item, coder, origin, import, row, vote, retry_of, feedback, correct, truth, answer, task, steps,
                batch,
            ),
        )
    }

    /// Adds a trace that was made in Moot, and numbers its id if that is taken.
    pub fn add_own_trace(&self, trace: TraceRow) -> Result<TraceKey> {
        let (mut id, mut number) = (trace.id.clone(), 1);
        while self.scalar("SELECT EXISTS (SELECT 1 FROM kept_traces WHERE id = ?)", [&id])? {
            number += 1;
            id = format!("{}/{number}", trace.id);
        }
        self.add_trace(&TraceRow { id, ..trace })
    }

    /// Adds the trace of a person's words on an item, unless it exists or they spoke as the supervisor.
    pub(super) fn add_spoken_trace(&self, take: TakeKey) -> Result<()> {
        let sql = "SELECT id, item, person FROM takes JOIN item_rows ON item_rows.key = item WHERE takes.key = ? AND NOT review
            AND NOT EXISTS (SELECT 1 FROM traces t WHERE t.item = takes.item AND origin = 'spoken' AND t.coder = person)";
        let found: Option<(String, _, String)> = self.first(sql, [take], |row| row.try_into())?;
        let Some((id, item, coder)) = found else { return Ok(()) };
        let id = format!("{id}/{coder}");
        self.add_own_trace(TraceRow { id, item, coder, origin: TraceOrigin::Spoken, ..TraceRow::default() }).map(drop)
    }

    pub fn trace(&self, key: TraceKey) -> Result<Option<TraceRow>> {
        self.first(&format!("SELECT {COLUMNS}, key FROM traces WHERE key = ?"), [key], read)
    }

    pub fn trace_key(&self, id: &str) -> Result<Option<TraceKey>> {
        self.first("SELECT key FROM traces WHERE id = ?", [id], |row| row.get(0))
    }

    pub fn trace_id(&self, key: TraceKey) -> Result<String> {
        self.scalar("SELECT id FROM trace_rows WHERE key = ?", [key])
    }

    /// Gives the trace with this id, even if the import under way brought it, and the file that it came from.
    pub fn trace_for_import(&self, _: PendingImport, id: &str) -> Result<Option<(TraceRow, Option<String>)>> {
        let file = "(SELECT file FROM imports WHERE imports.key = import)";
        let sql = format!("SELECT {COLUMNS}, key, {file} FROM kept_traces WHERE id = ?");
        self.first(&sql, [id], |row| Ok((read(row)?, row.get(15)?)))
    }

    pub fn trace_count(&self) -> Result<u64> {
        self.scalar("SELECT count(*) FROM traces", ())
    }

    /// Gives each trace's key and id, and whether it is a retry.
    pub fn trace_ids(&self) -> Result<Vec<(TraceKey, String, bool)>> {
        self.all("SELECT key, id, retry_of IS NOT NULL FROM traces ORDER BY key", (), |row| row.try_into())
    }

    /// Gives up to `limit` keys after `after`. A search looks in the id, the coder, the item's text and written steps.
    pub fn trace_keys(&self, search: &str, judged_only: bool, after: TraceKey, limit: usize) -> Result<Vec<TraceKey>> {
        let sql = "SELECT key FROM traces t WHERE key > ?1 AND (NOT ?2 OR EXISTS (SELECT 1 FROM verdicts WHERE trace = t.key))
            AND (?3 = '' OR holds_words(id, ?3) OR holds_words(coder, ?3) OR holds_words((SELECT text FROM item_rows WHERE key = item), ?3)
                OR EXISTS (SELECT 1 FROM json_each(steps) WHERE holds_words(value, ?3)))
            ORDER BY key LIMIT ?4";
        self.column(sql, (after, judged_only, search.to_lowercase(), limit))
    }

    pub fn traces_of(&self, item: ItemKey) -> Result<Vec<TraceKey>> {
        self.column("SELECT key FROM traces WHERE item = ? ORDER BY origin != 'spoken', key", [item])
    }

    pub fn items_with_traces(&self, search: &str, after: ItemKey, limit: usize) -> Result<Vec<ItemKey>> {
        let sql = "SELECT DISTINCT item FROM traces WHERE item > ?1
            AND (?2 = '' OR (SELECT holds_words(id, ?2) OR holds_words(text, ?2) FROM item_rows WHERE key = item))
            ORDER BY item LIMIT ?3";
        self.column(sql, (after, search.to_lowercase(), limit))
    }

    /// Gives the new attempts at one trace's problem, or at every problem.
    pub fn retries(&self, of: Option<TraceKey>) -> Result<Vec<TraceRow>> {
        let sql = format!("SELECT {COLUMNS}, key FROM traces WHERE retry_of BETWEEN ? AND ? ORDER BY retry_of, key");
        self.all(&sql, (of.unwrap_or_default(), of.unwrap_or(TraceKey::MAX)), read)
    }

    pub fn add_failed_retry(&self, trace: TraceKey, model: &str, feedback: Feedback) -> Result<()> {
        self.execute("REPLACE INTO failed_retries VALUES (?, ?, ?)", (trace, model, EnumName(feedback)))
    }

    /// Gives the retries that failed, including those that have since succeeded.
    pub fn failed_retries(&self) -> Result<Vec<(TraceKey, String, Feedback)>> {
        self.all(
            "SELECT trace, model, feedback FROM failed_retries WHERE trace IN (SELECT key FROM traces)",
            (),
            |row| {
                let (trace, model, EnumName(feedback)) = row.try_into()?;
                Ok((trace, model, feedback))
            },
        )
    }

    pub fn has_trace_of_vote(&self, item: ItemKey, coder: &str, vote: Option<AnswerKey>) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM traces WHERE item = ? AND coder = ? AND vote = ?)";
        self.scalar(sql, (item, coder, vote))
    }

    /// Gives the correct answer to a problem, from a file or else from a trace that is known to be right.
    pub fn correct_answer(&self, item: ItemKey, task: Option<&str>) -> Result<Option<String>> {
        let sql = "SELECT coalesce(correct_answer, answer) FROM traces WHERE item = ? AND task IS ? AND origin = 'imported'
            AND (correct_answer IS NOT NULL OR is_correct AND answer IS NOT NULL) ORDER BY correct_answer IS NULL, key LIMIT 1";
        self.first(sql, (item, task), |row| row.get(0))
    }
}
