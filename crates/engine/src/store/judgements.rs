use moot_core::jury::{Ballot, probabilities::Probabilities};
use moot_core::{evidence::Evidence, value::Value};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::columns::{Json, json};
use super::{Key, Pending, Store};
use crate::Result;

/// One coder's value for one item and variable, or why there is none.
#[derive(Debug, Clone)]
pub struct Judgement {
    /// 0 until it is stored.
    pub key: Key,
    pub variable: String,
    pub coder: Key,
    pub blind: bool,
    pub meaning: String,
    pub basis: Option<String>,
    pub outcome: Result<Ballot, Failure>,
    pub probabilities: Option<Probabilities>,
    pub answer: Option<Key>,
    pub supersedes: Option<Key>,
    /// The import that brought it and its row in that file, or zeros.
    pub source: (Key, u64),
    /// When it was made. None is the moment of storing.
    pub at: Option<u64>,
    /// The recording that it was spoken in.
    pub take: Option<Key>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The conversation does not fit in a context of this many tokens.
    TooLong(usize),
    CutOff,
    OutsideSchema,
    Server,
    /// Of a source: no member had an answer.
    NoVotes,
    /// Of a person: they took their label back.
    Withdrawn,
}

impl Failure {
    pub fn outside_schema(cause: String) -> Self {
        Self { kind: FailureKind::OutsideSchema, message: format!("the reply is outside the schema: {cause}") }
    }

    /// Whether asking again could give something else, with a context of up to `limit` tokens.
    pub fn may_pass(&self, limit: usize, retry_failed: bool) -> bool {
        match self.kind {
            // A server's own context may have been raised, which not all of them tell.
            FailureKind::TooLong(context) => context < limit || retry_failed,
            FailureKind::CutOff | FailureKind::OutsideSchema => retry_failed,
            FailureKind::Server | FailureKind::NoVotes | FailureKind::Withdrawn => true,
        }
    }
}

impl Judgement {
    pub fn new(variable: &str, meaning: &str, coder: Key, blind: bool, outcome: Result<Ballot, Failure>) -> Self {
        let (variable, meaning) = (variable.to_owned(), meaning.to_owned());
        let (basis, probabilities, answer, supersedes) = (None, None, None, None);
        Self {
            key: 0,
            variable,
            coder,
            blind,
            meaning,
            basis,
            outcome,
            probabilities,
            answer,
            supersedes,
            source: (0, 0),
            at: None,
            take: None,
        }
    }

    pub fn ballot(&self) -> Option<&Ballot> {
        self.outcome.as_ref().ok()
    }

    pub fn value(&self) -> Option<&Value> {
        self.ballot().map(|ballot| &ballot.value)
    }
}

impl Pending {
    pub fn source(self, row: u64) -> (Key, u64) {
        (self.0, row)
    }

    pub fn made(self, judgement: &Judgement) -> bool {
        judgement.source.0 == self.0
    }
}

const COLUMNS: &str = "variable, coder, blind, meaning, basis, value, evidence, failure, probabilities, answer, supersedes, import, row, \
    at, take";

fn read(row: &Row) -> rusqlite::Result<Judgement> {
    let outcome = match json(row, 7)? {
        Some(failure) => Err(failure),
        None => Ok(Ballot { value: json(row, 5)?, evidence: json(row, 6)? }),
    };
    Ok(Judgement {
        variable: row.get(0)?,
        coder: row.get(1)?,
        blind: row.get(2)?,
        meaning: row.get(3)?,
        basis: row.get(4)?,
        outcome,
        probabilities: json(row, 8)?,
        answer: row.get(9)?,
        supersedes: row.get(10)?,
        source: (row.get(11)?, row.get(12)?),
        at: row.get(13)?,
        take: row.get(14)?,
        key: row.get(15)?,
    })
}

impl Store {
    pub fn add_judgement(&self, item: Key, judgement: &Judgement) -> Result<Key> {
        let Judgement { variable, coder, blind, meaning, basis, answer, supersedes, source: (import, row), .. } =
            judgement;
        let sql = "INSERT INTO use_rows (variable, meaning, coder, import) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
        self.execute(sql, (variable, meaning, coder, import))?;

        let (value, failure) = (Json(judgement.value()), Json(judgement.outcome.as_ref().err()));
        let evidence = Json(judgement.ballot().map_or(&Evidence::Absent, |ballot| &ballot.evidence));
        let probabilities = Json(&judgement.probabilities);
        self.insert(
            &format!("INSERT INTO judgement_rows ({COLUMNS}, item) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"),
            params![
                variable,
                coder,
                blind,
                meaning,
                basis,
                value,
                evidence,
                failure,
                probabilities,
                answer,
                supersedes,
                import,
                row,
                judgement.at.unwrap_or_else(|| self.now()),
                judgement.take,
                item
            ],
        )
    }

    /// Every judgement ever made of an item, oldest first.
    pub fn judgements(&self, item: Key) -> Result<Vec<Judgement>> {
        self.all(&format!("SELECT {COLUMNS}, key FROM judgements WHERE item = ? ORDER BY key"), [item], read)
    }

    pub fn judged_items(&self) -> Result<Vec<Key>> {
        self.all("SELECT DISTINCT item FROM judgement_rows ORDER BY item", (), |row| row.get(0))
    }

    /// Visits every judgement that a coder ever made of these items, and perhaps of others, oldest first.
    pub fn each_judgement_by(&self, coder: Key, items: &[Key], mut visit: impl FnMut(Key, Judgement)) -> Result<()> {
        /// Past this many items, reading the whole table is quicker than looking each up.
        const FEW: usize = 50_000;
        let items = (items.len() <= FEW).then_some(items);
        let among = if items.is_some() { "item IN (SELECT value FROM json_each(?2))" } else { "?2 IS NULL" };
        self.each(
            &format!("SELECT {COLUMNS}, key, item FROM judgements WHERE coder = ?1 AND {among} ORDER BY key"),
            (coder, Json(items)),
            |row| {
                visit(row.get(16)?, read(row)?);
                Ok(())
            },
        )
    }

    /// One coder's judgements of an item and variable, those of the import under way among them.
    pub fn judgements_for_import(&self, _: Pending, item: Key, variable: &str, coder: Key) -> Result<Vec<Judgement>> {
        let sql = format!(
            "SELECT {COLUMNS}, key FROM judgement_rows WHERE item = ? AND variable = ? AND coder = ? ORDER BY key"
        );
        self.all(&sql, (item, variable, coder), read)
    }

    /// Takes back a row that nobody has seen yet.
    pub fn withdraw_judgement(&self, import: Pending, key: Key) -> Result<()> {
        self.execute("DELETE FROM judgement_rows WHERE key = ? AND import = ?", (key, import.0)).map(drop)
    }

    /// Each variable, meaning and coder that has a judgement.
    pub fn uses(&self) -> Result<Vec<(String, String, Key)>> {
        self.all("SELECT DISTINCT variable, meaning, coder FROM uses", (), |row| row.try_into())
    }
}
