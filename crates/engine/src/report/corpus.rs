//! How the items outside the sample were labelled, and how good each way is when it is replayed on the sample.

use moot_core::jury::FINAL;
use moot_core::jury::rules::Stage;
use moot_core::stats::{Figure, proportion::weighted_share, score::credit};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::panel::Panel;
use super::process::Audit;
use crate::Result;
use crate::store::{DecisionRow, Key, Schooling, Store, Tally, Way};

#[derive(Debug, Serialize, TS)]
pub struct Corpus {
    pub way: Way,
    /// Outside the sample.
    pub items: usize,
    pub unlabelled: usize,
    /// Of all stages together.
    #[serde(flatten)]
    pub replayed: Replayed,
    pub stages: Vec<CorpusStage>,
    pub apprentice: Option<Schooling>,
    /// Decisions with no majority that await a supervisor.
    pub to_review: usize,
    /// How many items have each category, uncorrected.
    pub categories: Vec<(String, usize)>,
}

#[derive(Debug, Serialize, TS)]
pub struct CorpusStage {
    pub stage: Stage,
    /// Outside the sample.
    pub items: usize,
    #[serde(flatten)]
    pub replayed: Replayed,
    /// For a shortcut.
    pub audit: Option<Audit>,
}

/// Of the sample items that would have gone this way. The apprentice's are out of fold.
#[derive(Debug, Serialize, TS)]
pub struct Replayed {
    pub sample_items: usize,
    /// Those that have a reference label.
    pub scored: usize,
    pub accuracy: Figure,
    /// That of the complete protocol on the same items.
    pub full_accuracy: Option<f64>,
    /// Those that the complete protocol labels otherwise.
    pub changed: usize,
    #[serde(skip)]
    pub changed_items: Vec<Key>,
}

/// A corpus run that has labelled every item outside today's sample.
pub(crate) struct Labelled {
    pub way: Way,
    pub schooling: Option<Schooling>,
    pub tally: Tally,
    /// For each drawn item, what the same pipeline makes of it.
    pub replays: Vec<Option<DecisionRow>>,
}

impl Labelled {
    pub fn read(panel: &Panel, store: &Store) -> Result<Option<Self>> {
        let (scope, draw) = (panel.lens.scope(panel.position), store.draw()?);
        let Some(pipeline) = store.pipeline(scope)? else { return Ok(None) };
        let Some(tally) = pipeline.whole(&draw).cloned() else { return Ok(None) };
        let replays =
            panel.rows[..panel.drawn].iter().map(|row| store.replay(scope, row.key)).collect::<Result<_>>()?;
        Ok(Some(Self { way: pipeline.way, schooling: pipeline.schooling, tally, replays }))
    }

    pub fn value(&self, row: usize) -> Option<&Value> {
        self.replays[row].as_ref()?.value.as_ref()
    }
}

pub(super) fn of(panel: &Panel, store: &Store, labelled: &Labelled) -> Result<Corpus> {
    let Labelled { way, schooling, tally, replays } = labelled;
    let stage = |stage: Stage| {
        let is_here = |row: &usize| replays[*row].as_ref().is_some_and(|it| it.stage == stage && it.value.is_some());
        CorpusStage {
            stage,
            items: tally.stages.get(&stage).copied().unwrap_or(0),
            replayed: replayed(panel, labelled, &Vec::from_iter((0..panel.drawn).filter(is_here))),
            audit: stage.is_shortcut().then(|| Audit::of(panel, stage)),
        }
    };
    let mut categories = Vec::from_iter(tally.categories.clone());
    categories.sort_by_key(|(_, items)| std::cmp::Reverse(*items));
    Ok(Corpus {
        way: *way,
        items: tally.items,
        unlabelled: tally.items - tally.stages.values().sum::<usize>(),
        replayed: replayed(panel, labelled, &Vec::from_iter(0..panel.drawn)),
        stages: Stage::ALL.map(stage).into_iter().filter(|stage| stage.items > 0).collect(),
        apprentice: schooling.clone(),
        to_review: store.outsiders_unruled(panel.lens.scope(panel.position))?,
        categories,
    })
}

fn replayed(panel: &Panel, labelled: &Labelled, rows: &[usize]) -> Replayed {
    let jury = panel.column(FINAL);
    let full = |row: usize| jury.and_then(|jury| jury.value(row));
    let known = || rows.iter().copied().filter(|&row| !panel.truths[row].is_empty());
    let right = |row: usize, value| (credit(panel.variable, &panel.truths[row], value), panel.rows[row].weight);
    let comparable = |value: Option<&Value>| value.map(|value| panel.variable.comparable(value));
    let changed = rows.iter().filter(|&&row| comparable(labelled.value(row)) != comparable(full(row)));
    let changed_items = Vec::from_iter(changed.map(|&row| panel.rows[row].key));
    Replayed {
        sample_items: rows.len(),
        scored: known().count(),
        accuracy: weighted_share(known().map(|row| right(row, labelled.value(row)))),
        full_accuracy: weighted_share(known().map(|row| right(row, full(row)))).value,
        changed: changed_items.len(),
        changed_items,
    }
}
