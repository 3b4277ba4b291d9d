//! Loads reasoning traces of every origin in one form, with their verdicts and reviews.

use moot_base::{Error, Remedy, Result};
use moot_core::codebook::{Variable, same_name};
use moot_core::jury::{Ballot, prompt};
use moot_core::traces::defects::{Defect, Impact};
use moot_core::{digest, evidence::Evidence, keys::TraceKey, problem::count, traces::Reasoning, value::Value};

use super::{person::Person, takes::Takes};
use crate::study::current::ratings::{TraceReview, reviews};
use crate::study::store::{Item, Store, StoredUtterance, TraceJudge, TraceOrigin, TraceRow, Verdict};
use crate::study::{Study, StudySnapshot};

pub(crate) struct TraceLoader<'a> {
    pub study: &'a Study,
    pub store: &'a Store,
    pub snapshot: StudySnapshot,
    pub judges: Vec<TraceJudge>,
}

pub(crate) struct Trace {
    /// The stored row, with a spoken trace's task and answer filled in. Its steps have moved to `reasoning`.
    pub row: TraceRow,
    pub item: Item,
    pub reasoning: Reasoning,
    /// The hash of `reasoning`.
    pub content: String,
    steps_hash: String,
    /// The labels in its answer, each with its variable's position in the codebook.
    pub labels: Vec<(usize, Ballot)>,
    pub takes: Takes,
}

impl Trace {
    pub fn hashes(&self) -> [&str; 2] {
        [&self.content, &self.steps_hash]
    }
}

impl<'a> TraceLoader<'a> {
    pub fn new(study: &'a Study) -> Result<Self> {
        let store = &study.store;
        Ok(Self { study, store, snapshot: study.snapshot()?, judges: store.judges()? })
    }

    pub fn trace(&self, key: TraceKey) -> Result<Trace> {
        let hint = "Its recording may have been erased. Choose another.";
        let mut row = self.store.trace(key)?.ok_or_else(|| Error::new("that trace is not in the study", hint))?;
        let (item, variables) = (self.store.item(row.item)?, &self.snapshot.codebook.variables);
        let (mut takes, mut labels) = (Takes(vec![]), vec![]);
        match row.origin {
            TraceOrigin::Spoken => {
                let person = Person::new(&row.coder, self.store, &self.snapshot);
                takes = Takes::read(&person, item.key)?;
                labels.extend((0..).zip(person.ballots(item.key)?).filter_map(|(at, ballot)| Some((at, ballot?))));
                row.steps = takes.0.iter().flat_map(|(_, words)| words).map(StoredUtterance::as_corrected).collect();
                row.task = Some(prompt::task(&self.snapshot.codebook, &Vec::from_iter(variables)));
                row.answer = spell_labels(labels.iter().map(|(at, ballot)| (&variables[*at], &ballot.value)));
            }
            TraceOrigin::Model => {
                for mut vote in self.store.judgements(item.key)?.into_iter().filter(|one| one.answer == row.vote) {
                    labels.extend(self.snapshot.admitted(&mut vote).zip(vote.outcome.ok()));
                }
            }
            TraceOrigin::Imported | TraceOrigin::Retry => {
                labels = row.answer.as_deref().map(|answer| read_labels(variables, answer)).unwrap_or_default();
            }
        }
        let problem = match &row.task {
            Some(task) => format!("{task}\n\nText: {}", item.text),
            None => item.text.clone(),
        };
        let reasoning = Reasoning { problem, steps: std::mem::take(&mut row.steps), answer: row.answer.clone() };
        Ok(Trace {
            content: digest::of(&reasoning),
            steps_hash: digest::of(&reasoning.steps),
            row,
            item,
            reasoning,
            labels,
            takes,
        })
    }

    /// Gives the current verdicts, in the order of `judges`. A trace that the last jury has not been through as it now
    /// reads keeps those that its steps had before.
    pub fn verdicts(&self, trace: &Trace) -> Result<Vec<(&TraceJudge, Verdict)>> {
        let (store, key, is_stale) = (self.store, trace.row.key, self.awaits_last_jury(trace)?);
        let read = |judge| match is_stale {
            true => store.latest_verdict(key, trace.hashes(), judge),
            false => store.verdict(key, &trace.content, judge),
        };
        self.judges.iter().filter_map(|judge| read(judge).map(|it| it.map(|it| (judge, it))).transpose()).collect()
    }

    fn awaits_last_jury(&self, trace: &Trace) -> Result<bool> {
        let verdict = self.judges.first().map(|mode| self.store.verdict(trace.row.key, &trace.content, mode));
        Ok(verdict.transpose()?.flatten().is_none())
    }

    pub fn earlier_jury_note(&self) -> Result<Option<String>> {
        let mut traces = 0;
        for key in self.store.trace_keys("", true, TraceKey::NONE, i64::MAX as usize)? {
            let trace = self.trace(key)?;
            traces += usize::from(self.awaits_last_jury(&trace)? && jury_defects(&self.verdicts(&trace)?).is_some());
        }
        let text = format!(
            "The verdicts on {} are those of an earlier jury or wording, and stand until the jury judges them again.",
            count(traces, "trace")
        );
        Ok((traces > 0).then_some(text))
    }

    pub fn reviews(&self, trace: &Trace) -> Result<Vec<TraceReview>> {
        reviews(self.store, trace.row.key, trace.reasoning.steps.len(), None)
    }

    /// Gives all traces in the order of their ids' hashes, with retries last, so that a higher limit keeps those
    /// already drawn. A file's own order would be no fair draw, since benchmarks list their faulty traces first.
    pub fn draw(&self) -> Result<Vec<TraceKey>> {
        let mut all = self.store.trace_ids()?;
        if all.is_empty() {
            let hint = "Import some, think aloud, or have the jury reason before it votes.";
            return Err(Error::new("the study has no traces", hint).with(Remedy::ImportTraces));
        }
        all.sort_by_cached_key(|(_, id, is_retry)| (*is_retry, digest::of(id)));
        Ok(all.into_iter().map(|(key, ..)| key).collect())
    }
}

/// Gives the jury's defects: those of the mode that was run last and has a verdict on this trace.
pub(crate) fn jury_defects<'v>(verdicts: &'v [(&TraceJudge, Verdict)]) -> Option<&'v [Defect]> {
    let mut of_modes = verdicts.iter().filter(|(judge, _)| judge.is_mode);
    of_modes.find_map(|(_, verdict)| Some(&verdict.outcome.as_ref().ok()?.defects[..]))
}

pub(crate) fn is_flagged(defects: &[Defect]) -> bool {
    defects.iter().any(|defect| defect.impact > Impact::Neutral)
}

/// Writes labels as a trace's final answer, such as "topic: parks; urgent: false".
pub(crate) fn spell_labels<'v>(labels: impl Iterator<Item = (&'v Variable, &'v Value)>) -> Option<String> {
    let parts: Vec<String> = labels.map(|(variable, value)| format!("{}: {value}", variable.id)).collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// Reads what `spell_labels` writes. A lone value belongs to the first variable that has it as a category.
fn read_labels(variables: &[Variable], answer: &str) -> Vec<(usize, Ballot)> {
    let label = |part: &str| {
        let (at, value) = match part.split_once(':') {
            Some((id, value)) => (variables.iter().position(|variable| same_name(&variable.id, id.trim()))?, value),
            None => (variables.iter().position(|variable| variable.category_named(part).is_some())?, part),
        };
        Some((at, Ballot { value: variables[at].parse(value).ok()?, evidence: Evidence::NotAsked }))
    };
    answer.split(';').filter_map(label).collect()
}
