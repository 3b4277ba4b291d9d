//! How the jury reached its decisions: stages, failures, changes of mind and the audit.

use std::collections::BTreeMap;

use moot_core::codebook::VariableType;
use moot_core::conformity::Conformity;
use moot_core::jury::rules::{self, Stage};
use moot_core::jury::supervision::Task;
use moot_core::stats::{Figure, proportion::wilson};
use moot_core::value::Value;
use serde::Serialize;
use std::collections::HashSet;
use ts_rs::TS;

use super::panel::{Column, Panel};
use crate::Result;
use crate::store::{DecisionRow, Key, Store};

#[derive(Debug, Serialize, TS)]
pub struct Process {
    pub decided: usize,
    /// Those of them for which no member had a vote. No stage counts them.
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
    /// Those of them that have a reference label.
    pub scored: usize,
    pub accuracy: Option<f64>,
    #[serde(skip)]
    pub keys: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct ValueCount {
    pub value: Value,
    pub items: usize,
}

/// On the decisions with no majority.
#[derive(Debug, Serialize, TS)]
pub struct SupervisorWork {
    pub ruled: usize,
    pub open: usize,
    pub none_adequate: usize,
    /// Those who ruled or audited.
    pub supervisors: Vec<String>,
    #[serde(skip)]
    pub inadequate: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct Audit {
    /// Decisions drawn for it.
    pub drawn: usize,
    pub reviewed: usize,
    pub errors: usize,
    /// With Wilson's interval.
    pub error_rate: Figure,
    #[serde(skip)]
    pub wrong: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct CoderConformity {
    pub coder: String,
    #[serde(flatten)]
    pub counts: Conformity,
    #[serde(skip)]
    pub changed_items: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct FailureCount {
    pub coder: String,
    /// That of the first such failure.
    pub cause: String,
    pub items: usize,
}

impl Audit {
    fn new(stage: Stage, drawn: usize, reviewed: usize, wrong: Vec<Key>) -> Self {
        let value = (reviewed > 0).then(|| wrong.len() as f64 / reviewed as f64);
        let undefined = value.is_none().then(|| {
            format!("no {} decision has been reviewed", if stage.is_shortcut() { "such" } else { "unanimous" })
        });
        let error_rate = Figure { value, interval: value.map(|share| wilson(share, reviewed as f64)), undefined };
        Self { drawn, reviewed, errors: wrong.len(), error_rate, wrong }
    }

    /// Of the decisions that were reached at this stage.
    pub(super) fn of(Panel { sources, position, variable, .. }: &Panel, stage: Stage) -> Self {
        let drawn = || sources.docket.0.iter().filter(|((_, at), request)| at == position && request.stage == stage);
        let reviewed = || drawn().filter_map(|(place, request)| Some((place.0, request, sources.rulings.get(place)?)));
        let overturned =
            reviewed().filter(|(_, request, ruled)| !variable.same(&ruled.ballot.value, &request.candidates[0].value));
        Self::new(stage, drawn().count(), reviewed().count(), overturned.map(|(item, ..)| item).collect())
    }

    pub(super) fn sum<'a>(audits: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let total = |count: fn(&Self) -> usize| audits.clone().map(count).sum();
        Self::new(
            Stage::Unanimous,
            total(|audit| audit.drawn),
            total(|audit| audit.reviewed),
            audits.clone().flat_map(|audit| audit.wrong.clone()).collect(),
        )
    }
}

pub(super) fn of(panel: &Panel, store: &Store) -> Result<Process> {
    let Panel { lens, sources, position, variable, .. } = *panel;
    let sample = &panel.rows[..panel.drawn];
    let found = sample
        .iter()
        .enumerate()
        .map(|(row, item)| Ok(store.decision(lens.scope(position), item.key)?.map(|decision| (row, decision))));
    let decisions: Vec<(usize, DecisionRow)> = found.filter_map(Result::transpose).collect::<Result<_>>()?;
    let count = |wanted: fn(&DecisionRow) -> bool| decisions.iter().filter(|(_, decision)| wanted(decision)).count();

    let stage_share = |stage| {
        let own = || decisions.iter().filter(move |(_, decision)| decision.stage == stage && decision.value.is_some());
        let score = panel.scorer(own().map(|(row, decision)| (*row, decision.value.as_ref()))).quick_score();
        StageShare {
            stage,
            items: own().count(),
            scored: score.n,
            accuracy: score.accuracy,
            keys: own().map(|(_, decision)| decision.item).collect(),
        }
    };
    let mut values: BTreeMap<Value, usize> = BTreeMap::new();
    let given = decisions
        .iter()
        .filter_map(|(_, decision)| decision.value.as_ref())
        .filter(|_| variable.kind != VariableType::Text);
    given.flat_map(Value::parts).for_each(|value| *values.entry(value).or_default() += 1);

    let asked =
        |task| sources.docket.0.iter().filter(|((_, at), request)| *at == position && request.task == task).count();
    let rulings = |task| sources.rulings_on(position, task);
    let inadequate: Vec<Key> =
        rulings(Task::Decide).filter(|(_, ruled)| ruled.remarks.none_adequate).map(|(item, _)| item).collect();
    let supervisors: indexmap::IndexSet<_> =
        rulings(Task::Decide).chain(rulings(Task::Audit)).map(|(_, ruled)| ruled.supervisor.clone()).collect();
    let ruled = rulings(Task::Decide).count();

    let revealed = HashSet::from_iter(store.revealed_votes(&panel.variable.id)?);
    Ok(Process {
        decided: decisions.len(),
        unlabelled: count(|decision| decision.value.is_none()),
        // An item that was drawn after a corpus run keeps its shortcut until the next run.
        stages: Stage::ALL
            .map(stage_share)
            .into_iter()
            .filter(|share| share.items > 0 || !share.stage.is_shortcut())
            .collect(),
        flipped: count(|decision| decision.flipped),
        values: values.into_iter().map(|(value, items)| ValueCount { value, items }).collect(),
        supervisor: SupervisorWork {
            ruled,
            open: asked(Task::Decide) - ruled,
            none_adequate: inadequate.len(),
            supervisors: supervisors.into_iter().collect(),
            inadequate,
        },
        audit: Audit::of(panel, Stage::Unanimous),
        conformity: panel
            .independent()
            .map(|column| conformity(panel, column, &revealed))
            .filter(|one| one.counts.reconsidered > 0)
            .collect(),
        failures: failures(panel),
        outdated: sample.iter().flat_map(|row| row.record.outdated()).filter(|(at, _)| *at == position).count(),
    })
}

/// A member saw the other members. A person may have seen anyone, and one who kept their vote after a reveal counts too.
fn conformity(panel: &Panel, column: &Column, revealed: &HashSet<(Key, Key)>) -> CoderConformity {
    let (mut counts, mut changed_items) = (Conformity::default(), vec![]);
    for (index, _) in column.answers() {
        let row = &panel.rows[index];
        let said = |blind| row.record.get(panel.position, column.key?, blind);
        let kept = || said(true).filter(|vote| revealed.contains(&(vote.coder, row.key)));
        let Some((vote, again)) = said(true).and_then(|vote| vote.ballot()).zip(said(false).or_else(kept)) else {
            continue;
        };
        let Some(ballot) = again.ballot() else { continue };
        let counted = !panel.lens.is_of_a_jury(again) || rules::replaces(panel.variable, vote, ballot);
        let seen = panel.independent().filter(|other| other.key != column.key && (other.member || !column.member));
        let others: Vec<&Value> = seen.filter_map(|other| other.value(index)).collect();
        let truth = if panel.is_reference(column) { vec![] } else { panel.reference.truth(&row.record) };
        if counts.add(panel.variable, [&vote.value, if counted { &ballot.value } else { &vote.value }], &others, &truth)
        {
            changed_items.push(row.key);
        }
    }
    CoderConformity { coder: column.name.into(), counts, changed_items }
}

fn failures(panel: &Panel) -> Vec<FailureCount> {
    let mut counts = indexmap::IndexMap::new();
    for (&member, blind) in panel.lens.members().iter().flat_map(|member| [(member, true), (member, false)]) {
        let said = panel.rows[..panel.drawn].iter().filter_map(|row| row.record.get(panel.position, member, blind));
        for failure in said.filter_map(|said| said.outcome.as_ref().err()) {
            let cause = if blind { failure.message.clone() } else { format!("in deliberation, {}", failure.message) };
            let first = FailureCount { coder: panel.lens.coders[&member].name.clone(), cause, items: 0 };
            counts.entry((member, blind, failure.kind)).or_insert(first).items += 1;
        }
    }
    counts.into_values().collect()
}
