//! How the jury and each coder did on the sample.

pub(crate) mod reference;
mod summary;

use std::collections::BTreeMap;

use moot_core::codebook::{Variable, VariableType};
use moot_core::jury::{FINAL, rules::Stage};
use moot_core::settings::Settings;
use moot_core::stats::score::{Score, Scorer, commonest};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codebook::{EditedVariable, edited_variables};
use crate::jury::members::stated_family;
use crate::record::Lens;
use crate::store::{Coder, CoderKind, DecisionRow, MemberRecord, Store, Usage};
use crate::{Context, Result, sample};
use reference::Sampled;

#[derive(Debug, Default, Deserialize, TS)]
pub struct ReportRequest {
    /// Null takes the one in `study.yaml`, or else chooses.
    pub reference: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct Report {
    pub study: String,
    pub items: u64,
    pub sample: usize,
    pub members: Vec<MemberRecord>,
    /// Of all the study's runs together.
    pub usage: Usage,
    pub variables: Vec<VariableReport>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct VariableReport {
    pub id: String,
    pub question: String,
    pub summary: Vec<String>,
    pub reference: Option<String>,
    /// Why that coder is the reference, or why none is.
    pub reference_reason: String,
    pub reference_candidates: Vec<String>,
    /// The jury's sources, its members in order, then the other coders.
    pub coders: Vec<CoderScore>,
    pub commonest: Option<Commonest>,
    pub decided: usize,
    /// Those of them for which no member had a vote. No stage counts them.
    pub unlabelled: usize,
    pub stages: Vec<StageShare>,
    pub flipped: usize,
    /// How often the jury gave each category.
    pub values: Vec<ValueCount>,
    /// The reference against the jury, for a variable with one category an item.
    pub confusions: Vec<ConfusionCell>,
    pub failures: Vec<FailureCount>,
    pub outdated: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct CoderScore {
    pub coder: String,
    pub kind: CoderKind,
    pub member: bool,
    /// Whether it shares a model family with the reference.
    pub circular: bool,
    /// Sample items that it labelled, with a reference label or without.
    pub labelled: usize,
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Debug, Serialize, TS)]
pub struct Commonest {
    pub value: Value,
    #[serde(flatten)]
    pub score: Score,
}

#[derive(Debug, Serialize, TS)]
pub struct StageShare {
    pub stage: Stage,
    pub items: usize,
    /// Those of them that have a reference label.
    pub scored: usize,
    pub accuracy: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
pub struct ValueCount {
    pub value: Value,
    pub items: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct ConfusionCell {
    pub reference: Value,
    pub jury: Value,
    pub items: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct FailureCount {
    pub coder: String,
    /// That of the first such failure.
    pub cause: String,
    pub items: usize,
}

pub fn run(context: &Context, request: ReportRequest) -> Result<Report> {
    let study = context.open_study()?;
    let (store, mut settings) = (&study.store, study.settings()?);
    settings.reference = request.reference.or(settings.reference);
    sample::refresh(store, &settings.sample)?;
    store.snapshot(|| {
        let lens = Lens::new(store, study.codebook()?)?;
        let sample = reference::sampled(store, &lens)?;
        let members = store.deciding_run()?.map(|run| run.members).unwrap_or_default();
        let reporter = Reporter { store, lens: &lens, sample: &sample, settings: &settings, members: &members };
        Ok(Report {
            study: lens.codebook.name.clone(),
            items: store.item_count()?,
            sample: sample.len(),
            usage: store.usage(None)?,
            variables: lens
                .variables()
                .map(|(position, variable)| reporter.variable(position, variable))
                .collect::<Result<_>>()?,
            notes: edited_variables(store, &lens)?.iter().filter_map(EditedVariable::question).collect(),
            members,
        })
    })
}

struct Reporter<'a> {
    store: &'a Store,
    lens: &'a Lens,
    sample: &'a [Sampled],
    settings: &'a Settings,
    members: &'a [MemberRecord],
}

impl Reporter<'_> {
    fn variable(&self, position: usize, variable: &Variable) -> Result<VariableReport> {
        let reference = reference::choose(self.lens, self.sample, position, self.settings.reference.as_deref())?;
        let truths: Vec<Option<&Value>> =
            self.sample.iter().map(|one| one.record.blind_value(position, reference.coder?.key)).collect();
        let decisions: Vec<Option<DecisionRow>> = self
            .sample
            .iter()
            .map(|one| self.store.decision(self.lens.scope(position), one.item))
            .collect::<Result<_>>()?;
        let decided = || decisions.iter().flatten();

        // `answer` gives None to leave an item out, and Some(None) for a failed vote.
        let score = |answer: &dyn Fn(usize) -> Option<Option<Value>>| {
            let mut scorer = Scorer::new(variable);
            for (index, truth) in truths.iter().enumerate() {
                if let Some((truth, answer)) = truth.zip(answer(index)) {
                    scorer.add(truth, answer.as_ref(), self.sample[index].weight);
                }
            }
            scorer.score()
        };
        let coder_score = |coder: &Coder| {
            let judgement = |index: usize| self.sample[index].record.get(position, coder.key, true);
            (0..self.sample.len()).any(|index| judgement(index).is_some()).then(|| CoderScore {
                coder: coder.name.clone(),
                kind: coder.kind,
                member: self.lens.members().contains(&coder.key),
                circular: reference.coder.is_some_and(|reference| self.is_circular(coder, reference)),
                labelled: (0..self.sample.len()).filter_map(|index| judgement(index)?.value()).count(),
                score: score(&|index| Some(judgement(index)?.value().cloned())),
            })
        };
        let stage_share = |stage| {
            let labelled = |decision: &&DecisionRow| decision.stage == stage && decision.value.is_some();
            let score = score(&|index| Some(decisions[index].as_ref().filter(labelled)?.value.clone()));
            StageShare { stage, items: decided().filter(labelled).count(), scored: score.n, accuracy: score.accuracy }
        };
        let weighted: Vec<_> =
            truths.iter().zip(self.sample).filter_map(|(truth, one)| Some(((*truth)?, one.weight))).collect();
        let usual = commonest(variable, &weighted).filter(|_| !weighted.is_empty());
        let pairs = truths
            .iter()
            .zip(&decisions)
            .filter_map(|(truth, decision)| Some(((*truth)?, decision.as_ref()?.value.as_ref()?)));
        let one_category = !matches!(variable.kind, VariableType::Multiple | VariableType::Text);
        let given =
            decided().filter_map(|decision| decision.value.as_ref()).filter(|_| variable.kind != VariableType::Text);

        let mut report = VariableReport {
            id: variable.id.clone(),
            question: variable.question.clone(),
            summary: vec![],
            reference: reference.coder.map(|coder| coder.name.clone()),
            reference_candidates: reference.candidates.iter().map(|coder| coder.name.clone()).collect(),
            coders: self
                .coders_in_order()
                .filter(|coder| Some(*coder) != reference.coder)
                .filter_map(coder_score)
                .collect(),
            commonest: usual.map(|value| Commonest { score: score(&|_| Some(Some(value.clone()))), value }),
            decided: decided().count(),
            unlabelled: decided().filter(|decision| decision.value.is_none()).count(),
            stages: Stage::ALL.map(stage_share).into(),
            flipped: decided().filter(|decision| decision.flipped).count(),
            values: counted(given.flat_map(Value::parts)).map(|(value, items)| ValueCount { value, items }).collect(),
            confusions: counted(pairs.filter(|_| one_category))
                .map(|((reference, jury), items)| ConfusionCell {
                    reference: reference.clone(),
                    jury: jury.clone(),
                    items,
                })
                .collect(),
            failures: self.failures(position),
            outdated: self
                .sample
                .iter()
                .flat_map(|one| one.record.outdated())
                .filter(|(at, _)| *at == position)
                .count(),
            reference_reason: reference.reason.clone(),
        };
        report.summary = summary::sentences(&report, reference.coder.map(|coder| coder.kind));
        Ok(report)
    }

    fn coders_in_order(&self) -> impl Iterator<Item = &Coder> {
        let mut coders: Vec<&Coder> = self.lens.coders.values().collect();
        coders.sort_by_key(|coder| {
            let seat = self.lens.members().iter().position(|&member| member == coder.key);
            (coder.name != FINAL, coder.kind != CoderKind::Derived, seat.unwrap_or(usize::MAX))
        });
        coders.into_iter()
    }

    fn is_circular(&self, coder: &Coder, reference: &Coder) -> bool {
        let family = |name: &str| {
            let seated = || self.members.iter().find(|member| member.name == name)?.family.clone();
            stated_family(self.settings, name).or_else(seated)
        };
        let related =
            |name: &str| name == reference.name || family(name).is_some_and(|own| Some(own) == family(&reference.name));
        match coder.kind {
            CoderKind::Derived => self.members.iter().any(|member| related(&member.name)),
            _ => related(&coder.name),
        }
    }

    fn failures(&self, position: usize) -> Vec<FailureCount> {
        let mut counts = indexmap::IndexMap::new();
        for &member in self.lens.members() {
            for blind in [true, false] {
                let failures = self
                    .sample
                    .iter()
                    .filter_map(|one| one.record.get(position, member, blind)?.outcome.as_ref().err());
                for failure in failures {
                    let cause =
                        if blind { failure.message.clone() } else { format!("in deliberation, {}", failure.message) };
                    let first = FailureCount { coder: self.lens.coders[&member].name.clone(), cause, items: 0 };
                    counts.entry((member, blind, failure.kind)).or_insert(first).items += 1;
                }
            }
        }
        counts.into_values().collect()
    }
}

fn counted<T: Ord>(things: impl Iterator<Item = T>) -> impl Iterator<Item = (T, usize)> {
    let mut counts = BTreeMap::new();
    things.for_each(|thing| *counts.entry(thing).or_default() += 1);
    counts.into_iter()
}
