//! How the jury reached its decisions: stages, failures, changes of mind and the audit.

use std::collections::{BTreeMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use moot_base::Result;
use moot_core::codebook::VariableType;
use moot_core::conformity::Conformity;
use moot_core::jury::rules::{self, Stage};
use moot_core::jury::supervision::ReviewTask;
use moot_core::keys::{CoderKey, ItemKey};
use moot_core::stats::{Figure, proportion::wilson};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::matrix::{CoderColumn, LabelMatrix};
use crate::study::store::{DecisionRow, Store};

#[derive(Debug, Serialize, TS)]
pub struct ProcessReport {
    pub decided: usize,
    /// The number of decisions for which no member had a vote. No stage counts them.
    pub unlabelled: usize,
    pub stages: Vec<StageShare>,
    pub flipped: usize,
    /// How often the jury gave each category.
    pub values: Vec<ValueCount>,
    pub supervisor: SupervisorWork,
    pub audit: Audit,
    pub conformity: Vec<CoderConformity>,
    pub failures: Vec<FailureCount>,
    pub outdated: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct StageShare {
    pub stage: Stage,
    pub items: usize,
    /// The number of these items that have a reference label.
    pub scored: usize,
    pub accuracy: Option<f64>,
    #[serde(skip)]
    pub keys: Vec<ItemKey>,
}

#[derive(Debug, Serialize, TS)]
pub struct ValueCount {
    pub value: Value,
    pub items: usize,
    #[serde(skip)]
    pub keys: Vec<ItemKey>,
}

/// The supervisor's work on the decisions with no majority.
#[derive(Debug, Serialize, TS)]
pub struct SupervisorWork {
    pub ruled: usize,
    pub open: usize,
    pub none_adequate: usize,
    /// The names of those who ruled or audited.
    pub supervisors: Vec<String>,
    #[serde(skip)]
    pub inadequate: Vec<ItemKey>,
}

#[derive(Debug, Serialize, TS)]
pub struct Audit {
    /// The number of decisions drawn for the audit.
    pub drawn: usize,
    pub reviewed: usize,
    pub errors: usize,
    /// The share of errors, with Wilson's interval.
    pub error_rate: Figure,
    #[serde(skip)]
    pub wrong: Vec<ItemKey>,
}

#[derive(Debug, Serialize, TS)]
pub struct CoderConformity {
    pub coder: String,
    #[serde(flatten)]
    pub counts: Conformity,
    #[serde(skip)]
    pub changed_items: Vec<ItemKey>,
}

#[derive(Debug, Serialize, TS)]
pub struct FailureCount {
    pub coder: String,
    /// The message of the first such failure.
    pub cause: String,
    pub items: usize,
}

impl Audit {
    fn new(stage: Stage, drawn: usize, reviewed: usize, wrong: Vec<ItemKey>) -> Self {
        let value = (reviewed > 0).then(|| wrong.len() as f64 / reviewed as f64);
        let undefined = value.is_none().then(|| {
            format!("no {} decision has been reviewed", if stage.is_shortcut() { "such" } else { "unanimous" })
        });
        let error_rate = Figure { value, interval: value.map(|share| wilson(share, reviewed as f64)), undefined };
        Self { drawn, reviewed, errors: wrong.len(), error_rate, wrong }
    }

    /// Gives the audit of the decisions that were reached at this stage.
    pub(super) fn of(LabelMatrix { sources, position, variable, .. }: &LabelMatrix, stage: Stage) -> Self {
        let drawn =
            || sources.review_queue.0.iter().filter(|((_, at), request)| at == position && request.stage == stage);
        let reviewed = || drawn().filter_map(|(place, request)| Some((place.0, request, sources.rulings.get(place)?)));
        let overturned =
            reviewed().filter(|(_, request, ruled)| !variable.same(&ruled.ballot.value, &request.candidates[0].value));
        Self::new(stage, drawn().count(), reviewed().count(), overturned.map(|(item, ..)| item).collect())
    }

    pub(super) fn sum<'a>(audits: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let total = |count: fn(&Self) -> usize| audits.clone().map(count).sum();
        let wrong = audits.clone().flat_map(|audit| audit.wrong.clone()).collect();
        Self::new(Stage::Unanimous, total(|audit| audit.drawn), total(|audit| audit.reviewed), wrong)
    }
}

pub(super) fn of(matrix: &LabelMatrix, store: &Store) -> Result<ProcessReport> {
    let LabelMatrix { snapshot, sources, position, variable, .. } = *matrix;
    let sample = &matrix.rows[..matrix.drawn];
    let mut decisions = vec![];
    for (row, item) in sample.iter().enumerate() {
        decisions.extend(store.decision(snapshot.scope(position), item.key)?.map(|decision| (row, decision)));
    }
    let count = |wanted: fn(&DecisionRow) -> bool| decisions.iter().filter(|(_, decision)| wanted(decision)).count();

    let stage_share = |stage| {
        let own = || decisions.iter().filter(move |(_, decision)| decision.stage == stage && decision.value.is_some());
        let score = matrix.scorer(own().map(|(row, decision)| (*row, decision.value.as_ref()))).quick_score();
        let keys = Vec::from_iter(own().map(|(_, decision)| decision.item));
        StageShare { stage, items: keys.len(), scored: score.n, accuracy: score.accuracy, keys }
    };
    let mut values: BTreeMap<Value, Vec<ItemKey>> = BTreeMap::new();
    if variable.kind != VariableType::Text {
        for (_, decision) in &decisions {
            let parts = decision.value.iter().flat_map(Value::parts);
            parts.for_each(|value| values.entry(value).or_default().push(decision.item));
        }
    }

    let asked = |task| {
        sources.review_queue.0.iter().filter(|((_, at), request)| *at == position && request.task == task).count()
    };
    let rulings = |task| sources.rulings_on(position, task);
    let inadequate: Vec<ItemKey> =
        rulings(ReviewTask::Decide).filter(|(_, ruled)| ruled.remarks.none_adequate).map(|(item, _)| item).collect();
    let all_rulings = rulings(ReviewTask::Decide).chain(rulings(ReviewTask::Audit));
    let supervisors: IndexSet<_> = all_rulings.map(|(_, ruled)| ruled.supervisor.clone()).collect();
    let ruled = rulings(ReviewTask::Decide).count();

    let revealed = HashSet::from_iter(store.revealed_votes(snapshot.current[position].key)?);
    let conformity = matrix.independent().map(|column| conformity(matrix, column, &revealed));
    let stages = Stage::ALL.map(stage_share).into_iter();
    Ok(ProcessReport {
        decided: decisions.len(),
        unlabelled: count(|decision| decision.value.is_none()),
        // An item that was drawn after a corpus run keeps its shortcut until the next run.
        stages: stages.filter(|share| share.items > 0 || !share.stage.is_shortcut()).collect(),
        flipped: count(|decision| decision.flipped),
        values: values.into_iter().map(|(value, keys)| ValueCount { value, items: keys.len(), keys }).collect(),
        supervisor: SupervisorWork {
            ruled,
            open: asked(ReviewTask::Decide) - ruled,
            none_adequate: inadequate.len(),
            supervisors: supervisors.into_iter().collect(),
            inadequate,
        },
        audit: Audit::of(matrix, Stage::Unanimous),
        conformity: conformity.filter(|one| one.counts.reconsidered > 0).collect(),
        failures: failures(matrix),
        outdated: sample.iter().flat_map(|row| row.record.outdated()).filter(|(at, _)| *at == position).count(),
    })
}

/// Counts a coder's changes of mind. A member saw only the other members, while a person may have seen anyone.
/// A person who kept their vote after a reveal counts too.
fn conformity(matrix: &LabelMatrix, column: &CoderColumn, revealed: &HashSet<(CoderKey, ItemKey)>) -> CoderConformity {
    let (mut counts, mut changed_items) = (Conformity::default(), vec![]);
    for (index, _) in column.answers() {
        let row = &matrix.rows[index];
        let judged = |blind| row.record.get(matrix.position, column.key?, blind);
        let kept = || judged(true).filter(|vote| revealed.contains(&(vote.coder, row.key)));
        let Some((vote, again)) = judged(true).and_then(|vote| vote.ballot()).zip(judged(false).or_else(kept)) else {
            continue;
        };
        let Some(ballot) = again.ballot() else { continue };
        let counted = !matrix.snapshot.is_of_a_jury(again) || rules::replaces(matrix.variable, vote, ballot);
        let seen = matrix.independent().filter(|other| other.key != column.key && (other.member || !column.member));
        let others: Vec<&Value> = seen.filter_map(|other| other.value(index)).collect();
        let truth = if matrix.is_reference(column) { vec![] } else { matrix.reference.truth(&row.record) };
        let after = if counted { &ballot.value } else { &vote.value };
        if counts.add(matrix.variable, [&vote.value, after], &others, &truth) {
            changed_items.push(row.key);
        }
    }
    CoderConformity { coder: column.name.into(), counts, changed_items }
}

fn failures(matrix: &LabelMatrix) -> Vec<FailureCount> {
    let mut counts = IndexMap::new();
    for (&member, blind) in matrix.snapshot.members().iter().flat_map(|member| [(member, true), (member, false)]) {
        let judged =
            matrix.rows[..matrix.drawn].iter().filter_map(|row| row.record.get(matrix.position, member, blind));
        for failure in judged.filter_map(|judged| judged.outcome.as_ref().err()) {
            let cause = if blind { failure.message.clone() } else { format!("in deliberation, {}", failure.message) };
            let first = FailureCount { coder: matrix.snapshot.coders[&member].name.clone(), cause, items: 0 };
            counts.entry((member, blind, failure.kind)).or_insert(first).items += 1;
        }
    }
    counts.into_values().collect()
}
