//! Reports how the items outside the sample were labelled, and how well each stage does when replayed on the sample.

use moot_base::Result;
use moot_core::jury::FINAL;
use moot_core::jury::rules::Stage;
use moot_core::keys::{BatchKey, ItemKey};
use moot_core::stats::{Figure, proportion::weighted_share, score::credit};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::{matrix::LabelMatrix, process::Audit};
use crate::study::current::corpus;
use crate::study::store::{ApprenticeTraining, CorpusLabelCounts, CorpusStrategy, DecisionRow, Store};

#[derive(Debug, Serialize, TS)]
pub struct CorpusReport {
    pub way: CorpusStrategy,
    /// The number of items outside the sample.
    pub items: usize,
    pub unlabelled: usize,
    /// The score of all stages together.
    #[serde(flatten)]
    pub replayed: ReplayScore,
    pub stages: Vec<CorpusStage>,
    pub apprentice: Option<ApprenticeTraining>,
    /// The number of decisions with no majority that await a supervisor.
    pub to_review: usize,
    /// How many items have each category, uncorrected.
    pub categories: Vec<(String, usize)>,
}

#[derive(Debug, Serialize, TS)]
pub struct CorpusStage {
    pub stage: Stage,
    /// The number of items outside the sample that this stage labelled.
    pub items: usize,
    #[serde(flatten)]
    pub replayed: ReplayScore,
    /// The audit of this stage, if it is a shortcut.
    pub audit: Option<Audit>,
}

/// The score on the sample items that would have been labelled at a stage. The apprentice's labels are out of fold.
#[derive(Debug, Serialize, TS)]
pub struct ReplayScore {
    pub sample_items: usize,
    /// The number of those items that have a reference label.
    pub scored: usize,
    pub accuracy: Figure,
    /// The accuracy of the complete protocol on the same items.
    pub full_accuracy: Option<f64>,
    /// The number of those items that the complete protocol labels otherwise.
    pub changed: usize,
    #[serde(skip)]
    pub changed_items: Vec<ItemKey>,
}

/// The last corpus run that finished. Items may have come since, which it has not labelled.
pub(crate) struct FinishedCorpusRun {
    pub strategy: CorpusStrategy,
    pub training: Option<ApprenticeTraining>,
    pub tally: CorpusLabelCounts,
    /// For each drawn item, what the same pipeline makes of it.
    pub replays: Vec<Option<DecisionRow>>,
    pub batch: BatchKey,
    /// Whether older items have been drawn into the sample since, and not only ones that came later.
    pub is_redrawn: bool,
}

impl FinishedCorpusRun {
    pub fn read(matrix: &LabelMatrix, store: &Store) -> Result<Option<Self>> {
        let Some((run, tally)) = corpus::finished_run(store, matrix.snapshot, matrix.position)? else {
            return Ok(None);
        };
        let (scope, sample) = (matrix.snapshot.scope(matrix.position), &matrix.rows[..matrix.drawn]);
        let replays: Vec<_> =
            sample.iter().map(|row| store.replay(scope, run.batch, row.key)).collect::<Result<_>>()?;
        let last_replayed = replays.iter().rposition(Option::is_some).unwrap_or(0);
        let is_redrawn = replays[..last_replayed].iter().any(Option::is_none) && run.whole(&store.draw()?).is_none();
        Ok(Some(Self { strategy: run.way, batch: run.batch, training: run.training, tally, replays, is_redrawn }))
    }

    /// Tells whether the run knew a drawn item.
    pub fn covers(&self, row: usize) -> bool {
        self.replays[row].is_some()
    }

    pub fn value(&self, row: usize) -> Option<&Value> {
        self.replays[row].as_ref()?.value.as_ref()
    }
}

pub(super) fn of(matrix: &LabelMatrix, store: &Store, labelled: &FinishedCorpusRun) -> Result<CorpusReport> {
    let FinishedCorpusRun { strategy, training, tally, replays, .. } = labelled;
    let stage = |stage: Stage| {
        let is_here = |row: &usize| replays[*row].as_ref().is_some_and(|it| it.stage == stage && it.value.is_some());
        CorpusStage {
            stage,
            items: tally.stages.get(&stage).copied().unwrap_or(0),
            replayed: replayed(matrix, labelled, &Vec::from_iter((0..matrix.drawn).filter(is_here))),
            audit: stage.is_shortcut().then(|| Audit::of(matrix, stage)),
        }
    };
    let mut categories = Vec::from_iter(tally.categories.clone());
    categories.sort_by_key(|(_, items)| std::cmp::Reverse(*items));
    Ok(CorpusReport {
        way: *strategy,
        items: tally.items,
        unlabelled: tally.items - tally.stages.values().sum::<usize>(),
        replayed: replayed(matrix, labelled, &Vec::from_iter((0..matrix.drawn).filter(|&row| labelled.covers(row)))),
        stages: Stage::ALL.map(stage).into_iter().filter(|stage| stage.items > 0).collect(),
        apprentice: training.clone(),
        to_review: store.corpus_unruled(matrix.snapshot.scope(matrix.position))?,
        categories,
    })
}

fn replayed(matrix: &LabelMatrix, labelled: &FinishedCorpusRun, rows: &[usize]) -> ReplayScore {
    let jury = matrix.column(FINAL);
    let full = |row: usize| jury.and_then(|jury| jury.value(row));
    let known = || rows.iter().copied().filter(|&row| !matrix.truths[row].is_empty());
    let right = |row: usize, value| (credit(matrix.variable, &matrix.truths[row], value), matrix.rows[row].weight);
    let comparable = |value: Option<&Value>| value.map(|value| matrix.variable.comparable(value));
    let changed = rows.iter().filter(|&&row| comparable(labelled.value(row)) != comparable(full(row)));
    let changed_items = Vec::from_iter(changed.map(|&row| matrix.rows[row].key));
    ReplayScore {
        sample_items: rows.len(),
        scored: known().count(),
        accuracy: weighted_share(known().map(|row| right(row, labelled.value(row)))),
        full_accuracy: weighted_share(known().map(|row| right(row, full(row)))).value,
        changed: changed_items.len(),
        changed_items,
    }
}
