//! What jurors and modes found in each trace.

use std::collections::BTreeMap;

use moot_base::Result;
use moot_core::keys::{AnswerKey, TraceKey};
use moot_core::traces::{debate::Debate, defects::Findings};
use serde::{Deserialize, Serialize};

use super::columns::{Json, json};
use super::{Failure, Store, Usage};

/// A juror or a mode.
#[derive(Debug, Clone, PartialEq)]
pub struct TraceJudge {
    pub name: String,
    /// A hash of all that its verdicts depend on besides the trace.
    pub setup_hash: String,
    pub is_mode: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Result<Findings, Failure>,
    /// For a mode, the hash of the jurors' verdicts that it rests on.
    pub inputs: Option<String>,
    /// Turns that failed in a debate which went on.
    pub setbacks: Vec<Failure>,
    pub debate: Option<Debate>,
    /// The cost for each model. A mode's cost includes that of its jurors.
    pub usage: BTreeMap<String, Usage>,
    /// The raw answer, where one call gave it.
    pub answer: Option<AnswerKey>,
}

impl Store {
    /// Makes these the judges whose verdicts count. The last of them is shown first.
    pub fn seat_judges<'a>(&self, judges: impl IntoIterator<Item = &'a TraceJudge>) -> Result<()> {
        judges.into_iter().try_for_each(|TraceJudge { name, setup_hash, is_mode }| {
            self.execute("REPLACE INTO judges (name, basis, is_mode) VALUES (?, ?, ?)", (name, setup_hash, is_mode))
        })
    }

    /// Gives the judges, with modes before jurors and the last seated first.
    pub fn judges(&self) -> Result<Vec<TraceJudge>> {
        let sql = "SELECT name, basis, is_mode FROM judges ORDER BY is_mode DESC, key DESC";
        self.all(sql, (), |row| Ok(TraceJudge { name: row.get(0)?, setup_hash: row.get(1)?, is_mode: row.get(2)? }))
    }

    /// Stores a verdict with the hash of the whole trace, and that of its steps.
    pub fn put_verdict(
        &self,
        trace: TraceKey,
        [content, steps]: [&str; 2],
        judge: &TraceJudge,
        verdict: &Verdict,
    ) -> Result<()> {
        let sql =
            "REPLACE INTO verdicts (trace, judge, basis, content, verdict, at, steps) VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, (trace, &judge.name, &judge.setup_hash, content, Json(verdict), self.now(), steps))
    }

    /// Gives a judge's verdict, or `None` if the trace has changed since, as a corrected transcript has.
    pub fn verdict(&self, trace: TraceKey, content: &str, judge: &TraceJudge) -> Result<Option<Verdict>> {
        let sql = "SELECT verdict FROM verdicts WHERE trace = ? AND judge = ? AND basis = ? AND content = ?";
        self.first(sql, (trace, &judge.name, &judge.setup_hash, content), |row| json(row, 0))
    }

    /// Gives a judge's latest verdict on these steps, however the judge was set up and the problem was worded then.
    pub fn latest_verdict(
        &self,
        trace: TraceKey,
        [content, steps]: [&str; 2],
        judge: &TraceJudge,
    ) -> Result<Option<Verdict>> {
        let sql = "SELECT verdict FROM verdicts WHERE trace = ? AND judge = ? AND (content = ? OR steps = ?)
            ORDER BY rowid DESC LIMIT 1";
        self.first(sql, (trace, &judge.name, content, steps), |row| json(row, 0))
    }
}
