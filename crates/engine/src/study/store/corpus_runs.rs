//! How a corpus run labelled the items outside the sample.

use std::collections::BTreeMap;

use moot_base::Result;
use moot_core::jury::apprentice::{ApprenticeRefusal, Threshold};
use moot_core::keys::{BatchKey, DefinitionKey, ItemKey};
use moot_core::{jury::rules::Stage, value::Value};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::columns::{EnumName, Json, json};
use super::decisions::{OF_JURY, RULED_VALUE, is_current};
use super::{DecisionRow, DecisionScope, Metadata, SampleDraw, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CorpusStrategy {
    /// The apprentice takes what it is sure of, and the rest goes as in `early`.
    Apprentice,
    /// Asking stops once a majority agrees.
    Early,
    /// The complete protocol on every item.
    Full,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CorpusRun {
    pub way: CorpusStrategy,
    /// The setup hash of the sample's draw, which changes with its settings and with the items.
    pub draw: String,
    #[serde(rename = "schooling")]
    pub training: Option<ApprenticeTraining>,
    /// It is `None` until the run has been through every item.
    pub tally: Option<CorpusLabelCounts>,
    #[serde(skip)]
    pub batch: BatchKey,
    /// The definition that the tally's categories are spelt under.
    #[serde(skip)]
    pub definition: DefinitionKey,
}

impl CorpusRun {
    /// Gives its tally, if it has labelled every item outside this sample.
    pub fn whole(&self, draw: &SampleDraw) -> Option<&CorpusLabelCounts> {
        self.tally.as_ref().filter(|_| self.draw == draw.setup_hash)
    }
}

/// What the apprentice learned a variable from, and what came of it.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct ApprenticeTraining {
    pub model: String,
    pub digest: String,
    /// Whether it learned from the reference's labels rather than the jury's.
    pub from_reference: bool,
    pub items: usize,
    pub tolerance: f64,
    /// One of these two is null.
    pub threshold: Option<Threshold>,
    pub refusal: Option<ApprenticeRefusal>,
}

/// The counts of decisions on the items outside the sample.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CorpusLabelCounts {
    pub items: usize,
    /// The number of labels from each stage. Items without a label are under no stage.
    pub stages: BTreeMap<Stage, usize>,
    pub categories: BTreeMap<String, usize>,
    /// For each shortcut, its first items in the random order of the audit.
    pub to_audit: BTreeMap<Stage, Vec<ItemKey>>,
}

impl CorpusLabelCounts {
    pub fn unlabelled(&self) -> usize {
        self.items - self.stages.values().sum::<usize>()
    }
}

/// A decision outside the sample, with what is known of its item.
pub struct CorpusDecision<'a> {
    pub item: ItemKey,
    pub id: &'a str,
    pub value: Option<Value>,
    pub stage: Stage,
    pub metadata: Option<Metadata>,
}

const OUTSIDE: &str = "item NOT IN (SELECT item FROM sample)";
/// Gives the query for the items outside the sample that have no majority and meet a condition.
fn to_review(condition: &str) -> String {
    format!(
        "SELECT item FROM decision_rows d INDEXED BY decisions_to_review
         WHERE request NOT NULL AND {OF_JURY} AND {OUTSIDE} AND {condition} AND {}",
        is_current()
    )
}

fn replayed(setup_hash: &str) -> String {
    format!("{setup_hash} replayed")
}

impl Store {
    /// Gives the corpus runs that still hold, the latest first.
    pub fn corpus_runs(&self, scope: DecisionScope) -> Result<Vec<CorpusRun>> {
        let sql = "SELECT pipeline, batch, definition FROM corpus_runs WHERE basis = ?1 AND variable = ?2
            AND decision_rank(?3, batch, definition) NOT NULL ORDER BY batch DESC, definition DESC";
        self.all(sql, scope.params(), |row| {
            Ok(CorpusRun { batch: row.get(1)?, definition: row.get(2)?, ..json(row, 0)? })
        })
    }

    /// Gives the latest corpus run that finished, or else the latest.
    pub fn corpus_run(&self, scope: DecisionScope) -> Result<Option<CorpusRun>> {
        Ok(self.corpus_runs(scope)?.into_iter().min_by_key(|run| run.tally.is_none()))
    }

    pub fn save_corpus_run(&self, scope: DecisionScope, run: &CorpusRun) -> Result<()> {
        let sql = "REPLACE INTO corpus_runs VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (scope.setup_hash, scope.variable, run.batch, run.definition, Json(run)))
    }

    /// Gives the decision that a corpus run's strategy makes on a sample item, out of fold.
    pub fn replay(&self, scope: DecisionScope, run: BatchKey, item: ItemKey) -> Result<Option<DecisionRow>> {
        let scope = DecisionScope { setup_hash: &replayed(scope.setup_hash), ..scope };
        Ok(self.decision_from(scope, item, |batch| batch == run)?.map(|(_, decision)| decision))
    }

    pub fn save_replays(&self, scope: DecisionScope, replays: impl IntoIterator<Item = DecisionRow>) -> Result<()> {
        let scope = DecisionScope { setup_hash: &replayed(scope.setup_hash), ..scope };
        replays.into_iter().try_for_each(|replay| self.put_decision(scope, &replay))
    }

    /// Gives the items outside the sample, in the order of their import.
    pub fn items_outside_sample(&self) -> Result<Vec<ItemKey>> {
        self.column("SELECT key FROM items WHERE key NOT IN (SELECT item FROM sample) ORDER BY key", ())
    }

    /// Gives up to `count` items outside the sample, evenly spaced.
    pub fn probe_outside_sample(&self, count: usize) -> Result<Vec<ItemKey>> {
        let last = self.last_item_key()?;
        let sql = "SELECT key FROM items WHERE key > ? AND key <= ? AND key NOT IN (SELECT item FROM sample) LIMIT 1";
        let edge = |part: usize| last.0 * part as i64 / count as i64;
        let first_in = |part: usize| self.first(sql, [edge(part), edge(part + 1)], |row| row.get(0));
        (0..count).map(first_in).filter_map(Result::transpose).collect()
    }

    pub fn each_corpus_decision(
        &self,
        scope: DecisionScope,
        with_metadata: bool,
        mut visit: impl FnMut(CorpusDecision) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT item, id, value_now(?3, definition, value), stage, iif(?4, metadata, NULL)
             FROM decision_rows d CROSS JOIN item_rows ON key = item WHERE {OF_JURY} AND {OUTSIDE} AND {}",
            is_current()
        );
        self.each(&sql, scope.and(with_metadata), |row| {
            let (id, EnumName(stage)) = (row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?, row.get(3)?);
            visit(CorpusDecision { item: row.get(0)?, id, value: json(row, 2)?, stage, metadata: json(row, 4)? })
        })
    }

    /// Gives the items outside the sample that have no majority: all, or the one that is named.
    pub fn corpus_to_review(&self, scope: DecisionScope, only: Option<ItemKey>) -> Result<Vec<ItemKey>> {
        let sql = to_review("item BETWEEN ?4 AND ?5");
        let (setup, variable, choice) = scope.params();
        self.column(&sql, (setup, variable, choice, only.unwrap_or_default(), only.unwrap_or(ItemKey::MAX)))
    }

    /// Gives at most `limit` items outside the sample that have no majority, those with no ruling first.
    pub fn next_corpus_to_review(&self, scope: DecisionScope, limit: usize) -> Result<Vec<ItemKey>> {
        let [open, ruled] = ["IS NULL", "NOT NULL"].map(|test| to_review(&format!("{RULED_VALUE} {test}")));
        let sql = format!("{open} UNION ALL {ruled} LIMIT {limit}");
        self.column(&sql, scope.params())
    }

    /// Counts the items outside the sample that have no majority and no ruling.
    pub fn corpus_unruled(&self, scope: DecisionScope) -> Result<usize> {
        self.scalar(&format!("SELECT count(*) FROM ({})", to_review(&format!("{RULED_VALUE} IS NULL"))), scope.params())
    }
}
