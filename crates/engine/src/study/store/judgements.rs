//! Every coder's judgements, and the failures that stand in for missing ones.

use std::sync::LazyLock;

use moot_base::{Remedy, Result};
use moot_core::jury::{Ballot, probabilities::Probabilities};
use moot_core::keys::{
    ActionKey, AnswerKey, BatchKey, CoderKey, DefinitionKey, ImportKey, ItemKey, JudgementKey, TakeKey,
};
use moot_core::{evidence::Evidence, value::Value};
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::columns::{Json, json};
use super::{PendingImport, Store};

/// One coder's value for one item and variable, or why there is none.
#[derive(Debug, Clone)]
pub struct Judgement {
    /// It is `NONE` until the judgement is stored.
    pub key: JudgementKey,
    /// The wording that it was made under.
    pub definition: DefinitionKey,
    pub coder: CoderKey,
    /// The merge that made it this coder's, if it was another's.
    pub merged_by: Option<ActionKey>,
    pub blind: bool,
    pub batch: BatchKey,
    /// The value as it was given, where the ballot now holds it in a later spelling.
    pub given: Option<Value>,
    /// Whether it was made under an earlier wording of the variable or of the item's text.
    pub is_stale: bool,
    pub setup_hash: Option<String>,
    pub outcome: Result<Ballot, Failure>,
    pub probabilities: Option<Probabilities>,
    pub answer: Option<AnswerKey>,
    pub supersedes: Option<JudgementKey>,
    /// The import that brought it and its row in that file, or zeros.
    pub source: (ImportKey, u64),
    /// The time at which it was made. `None` means the moment of storing.
    pub at: Option<u64>,
    /// The recording that it was spoken in.
    pub take: Option<TakeKey>,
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
    /// A source of the jury has no label, since no member had an answer.
    NoVotes,
    /// A person took their label back.
    Withdrawn,
}

impl FailureKind {
    pub fn remedy(self, settings: &moot_core::settings::Settings) -> Option<Remedy> {
        (self == Self::TooLong(settings.jury.max_context as usize)).then_some(Remedy::RaiseContext)
    }
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn outside_schema(cause: String) -> Self {
        Self::new(FailureKind::OutsideSchema, format!("the reply is outside the schema: {cause}"))
    }

    /// Tells whether asking again could give something else, with a context of up to `limit` tokens.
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
    pub fn new(definition: DefinitionKey, coder: CoderKey, blind: bool, outcome: Result<Ballot, Failure>) -> Self {
        Self {
            key: JudgementKey::NONE,
            definition,
            coder,
            merged_by: None,
            blind,
            batch: BatchKey::NONE,
            given: None,
            is_stale: false,
            setup_hash: None,
            outcome,
            probabilities: None,
            answer: None,
            supersedes: None,
            source: Default::default(),
            at: None,
            take: None,
        }
    }

    pub fn is_withdrawal(&self) -> bool {
        self.outcome.as_ref().is_err_and(|failure| failure.kind == FailureKind::Withdrawn)
    }

    pub fn is_imported(&self) -> bool {
        self.source.0 != ImportKey::NONE
    }

    pub fn ballot(&self) -> Option<&Ballot> {
        self.outcome.as_ref().ok()
    }

    pub fn value(&self) -> Option<&Value> {
        self.ballot().map(|ballot| &ballot.value)
    }
}

impl PendingImport {
    pub fn source(self, row: u64) -> (ImportKey, u64) {
        (self.0, row)
    }

    pub fn made(self, judgement: &Judgement) -> bool {
        judgement.source.0 == self.0
    }
}

/// As much of a row as it takes to tell whether it is current.
pub struct JudgementOutline<'a> {
    pub key: JudgementKey,
    pub item: ItemKey,
    pub definition: DefinitionKey,
    pub coder: CoderKey,
    pub blind: bool,
    pub import: ImportKey,
    pub batch: BatchKey,
    pub is_of_a_run: bool,
    /// The value as JSON.
    pub value: Option<&'a str>,
}

const COLUMNS: &str =
    "key, definition, coder, blind, basis, value, evidence, failure, probabilities, answer, supersedes,
    import, row, at, take, batch";
/// What the view adds: the merge, and for a corrected item its text then and now.
const OF_VIEW: &str =
    "merged_by, earlier_text, iif(earlier_text NOT NULL, (SELECT text FROM item_rows WHERE key = item))";

fn read(row: &Row) -> rusqlite::Result<Judgement> {
    let texts = row.get::<_, Option<String>>(17)?.zip(row.get::<_, Option<String>>(18)?);
    let corrected = texts.filter(|(then, now)| then != now);
    let outcome = match (json(row, 7)?, json::<Evidence>(row, 6)?, &corrected) {
        (Some(failure), ..) => Err(failure),
        (None, evidence, None) => Ok(Ballot { value: json(row, 5)?, evidence }),
        (None, evidence, Some((then, now))) => Ok(Ballot { value: json(row, 5)?, evidence: evidence.moved(then, now) }),
    };
    Ok(Judgement {
        key: row.get(0)?,
        setup_hash: row.get(4)?,
        probabilities: json(row, 8)?,
        answer: row.get(9)?,
        supersedes: row.get(10)?,
        source: (row.get(11)?, row.get(12)?),
        at: row.get(13)?,
        take: row.get(14)?,
        batch: row.get(15)?,
        merged_by: row.get(16)?,
        is_stale: corrected.is_some(),
        ..Judgement::new(row.get(1)?, row.get(2)?, row.get(3)?, outcome)
    })
}

/// Puts the judgements of merged coders first, so that those of the coder whom they were merged into stand.
fn in_order(mut judgements: Vec<Judgement>) -> Vec<Judgement> {
    judgements.sort_by_key(|judgement| judgement.merged_by.unwrap_or(ActionKey::MAX));
    judgements
}

impl Store {
    pub fn add_judgement(&self, item: ItemKey, judgement: &Judgement) -> Result<JudgementKey> {
        let Judgement { definition, coder, blind, setup_hash, answer, supersedes, take, .. } = judgement;
        let (import, row) = judgement.source;
        let batch = self.batch_of_take(*take)?;
        self.execute("INSERT OR IGNORE INTO use_rows VALUES (?, ?, ?, ?)", (definition, coder, import, batch))?;
        let (value, failure) = (Json(judgement.value()), Json(judgement.outcome.as_ref().err()));
        let evidence = Json(judgement.ballot().map_or(&Evidence::Absent, |ballot| &ballot.evidence));
        let (chances, at) = (Json(&judgement.probabilities), judgement.at.unwrap_or_else(|| self.now()));
        self.insert(
            "INSERT INTO judgement_rows (item, definition, coder, blind, basis, value, evidence, failure, probabilities,
                 answer, supersedes, import, row, at, take, batch) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
            (
                item, definition, coder, blind, setup_hash, value, evidence, failure, chances, answer, supersedes, import,
                row, at, take, batch,
            ),
        )
    }

    /// Gives every judgement ever made of an item, oldest first.
    pub fn judgements(&self, item: ItemKey) -> Result<Vec<Judgement>> {
        static SQL: LazyLock<String> =
            LazyLock::new(|| format!("SELECT {COLUMNS}, {OF_VIEW} FROM judgements WHERE item = ? ORDER BY key"));
        self.all(&SQL, [item], read).map(in_order)
    }

    pub fn judged_items(&self) -> Result<Vec<ItemKey>> {
        let sql = "SELECT DISTINCT item FROM judgement_rows
            WHERE (?1 = '[]' OR import NOT IN (SELECT value FROM json_each(?1)))
                AND item NOT IN (SELECT item FROM removed_items) AND item NOT IN (SELECT item FROM problems) ORDER BY item";
        self.column(sql, [Json(self.hidden_imports()?)])
    }

    /// Visits every row in the order of storing, hidden ones included.
    pub fn each_outline(&self, mut visit: impl FnMut(JudgementOutline)) -> Result<()> {
        let sql =
            "SELECT key, item, definition, coder, blind, import, batch, basis NOT NULL, value FROM judgement_rows";
        self.each(sql, (), |row| {
            let (key, item, definition, coder, blind, import, batch, is_of_a_run) = row.try_into()?;
            let value = row.get_ref(8)?.as_str_or_null().map_err(rusqlite::Error::from)?;
            visit(JudgementOutline { key, item, definition, coder, blind, import, batch, is_of_a_run, value });
            Ok(())
        })
    }

    /// Visits each of these items, and perhaps others, with every judgement that a coder made of it, oldest first.
    pub fn each_item_judged_by(
        &self,
        coder: CoderKey,
        items: &[ItemKey],
        mut visit: impl FnMut(ItemKey, Vec<Judgement>),
    ) -> Result<()> {
        /// Past this many items, reading the whole table is quicker than looking each up.
        const FEW: usize = 50_000;
        let items = (items.len() <= FEW).then_some(items);
        let among = if items.is_some() { "item IN (SELECT value FROM json_each(?2))" } else { "?2 IS NULL" };
        let sql = format!(
            "SELECT {COLUMNS}, {OF_VIEW}, item FROM judgements WHERE coder = ?1 AND {among} ORDER BY item, key"
        );
        let mut group: Option<(ItemKey, Vec<Judgement>)> = None;
        self.each(&sql, (coder, Json(items)), |row| {
            let item = row.get(19)?;
            group.take_if(|group| group.0 != item).into_iter().for_each(|(item, all)| visit(item, in_order(all)));
            group.get_or_insert((item, vec![])).1.push(read(row)?);
            Ok(())
        })?;
        group.into_iter().for_each(|(item, all)| visit(item, in_order(all)));
        Ok(())
    }

    /// Gives the judgements that an import under way has made of an item under one definition for one coder.
    pub fn imported_judgements(
        &self,
        import: PendingImport,
        (item, definition, coder): (ItemKey, DefinitionKey, CoderKey),
    ) -> Result<Vec<Judgement>> {
        static SQL: LazyLock<String> = LazyLock::new(|| {
            format!(
                "SELECT {COLUMNS}, NULL, NULL, NULL FROM judgement_rows
                 WHERE item = ? AND definition = ? AND coder = ? AND import = ? ORDER BY key"
            )
        });
        self.all(&SQL, (item, definition, coder, import.0), read)
    }

    /// Takes back a row that nobody has seen yet.
    pub fn withdraw_judgement(&self, import: PendingImport, key: JudgementKey) -> Result<()> {
        self.execute("DELETE FROM judgement_rows WHERE key = ? AND import = ?", (key, import.0))
    }

    /// Gives each definition and coder that has a judgement.
    pub fn uses(&self) -> Result<Vec<(DefinitionKey, CoderKey)>> {
        self.all("SELECT DISTINCT definition, coder FROM uses", (), |row| row.try_into())
    }
}
