//! Reasoning traces from every origin, read in one way, with what has been made of them.

pub mod browse;
pub mod compare;
pub mod import;
pub mod judge;
pub mod retry;
pub mod review;
pub mod score;
pub mod view;

use moot_core::codebook::{Variable, same_name};
use moot_core::digest;
use moot_core::evidence::Evidence;
use moot_core::jury::{Ballot, prompt};
use moot_core::traces::defects::{Defect, Impact};
use moot_core::traces::{Ratings, Reasoning};
use moot_core::value::Value;

use crate::person::Person;
use crate::record::Lens;
use crate::store::{Item, Judge, Key, Pending, Store, TraceOrigin, TraceRow, Utterance, Verdict};
use crate::study::Study;
use crate::thinkaloud::recording::Takes;
use crate::{Error, Result};

pub(crate) struct Library<'a> {
    pub study: &'a Study,
    pub store: &'a Store,
    pub lens: Lens,
    pub judges: Vec<Judge>,
}

pub(crate) struct Trace {
    /// With a spoken trace's task and answer filled in. Its steps have moved to `reasoning`.
    pub row: TraceRow,
    pub item: Item,
    pub reasoning: Reasoning,
    /// The hash of `reasoning`.
    pub content: String,
    /// By the variable's position in the codebook.
    pub labels: Vec<(usize, Ballot)>,
    pub takes: Takes,
}

/// One rater's ratings of one trace.
pub(crate) struct Review {
    pub rater: String,
    pub current: Ratings,
    /// As they stood before the rater saw what others made of it.
    pub blind: Ratings,
}

impl<'a> Library<'a> {
    pub fn new(study: &'a Study) -> Result<Self> {
        let store = &study.store;
        Ok(Self { study, store, lens: Lens::new(store, study.codebook()?)?, judges: store.judges()? })
    }

    pub fn trace(&self, key: Key) -> Result<Trace> {
        let gone =
            || Error::new("that trace is not in the study", "Its recording may have been erased. Choose another.");
        let mut row = self.store.trace(key)?.ok_or_else(gone)?;
        let (item, variables) = (self.store.item(row.item)?, &self.lens.codebook.variables);
        let (mut takes, mut labels) = (Takes(vec![]), vec![]);
        match row.origin {
            TraceOrigin::Spoken => {
                let person = Person::new(&row.coder, self.store, &self.lens);
                takes = Takes::read(&person, item.key)?;
                labels.extend((0..).zip(person.ballots(item.key)?).filter_map(|(at, ballot)| Some((at, ballot?))));
                row.steps =
                    takes.0.iter().flat_map(|(_, utterances)| utterances).map(Utterance::as_corrected).collect();
                row.task = Some(prompt::task(&self.lens.codebook, &Vec::from_iter(variables)));
                row.answer = spell_labels(labels.iter().map(|(at, ballot)| (&variables[*at], &ballot.value)));
            }
            TraceOrigin::Model => {
                for mut vote in self.store.judgements(item.key)?.into_iter().filter(|one| one.answer == row.vote) {
                    labels.extend(self.lens.admitted(&mut vote).zip(vote.outcome.ok()));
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
        Ok(Trace { content: digest::of(&reasoning), row, item, reasoning, labels, takes })
    }

    /// The current verdicts, in the order of `judges`.
    pub fn verdicts(&self, trace: &Trace) -> Result<Vec<(&Judge, Verdict)>> {
        let of = |judge| Ok(self.store.verdict(trace.row.key, &trace.content, judge)?.map(|verdict| (judge, verdict)));
        self.judges.iter().map(of).filter_map(Result::transpose).collect()
    }

    pub fn reviews(&self, trace: &Trace) -> Result<Vec<Review>> {
        reviews(self.store, trace.row.key, trace.reasoning.steps.len(), None)
    }

    /// All traces, in the order of their ids' hashes. Benchmarks list their faulty traces first, so the first
    /// of a file would be no fair draw; and a higher limit keeps those already drawn. Retries come last.
    pub fn draw(&self) -> Result<Vec<Key>> {
        let mut all = self.store.trace_ids()?;
        if all.is_empty() {
            let hint = "Import some with `moot import traces FILE`, think aloud, or run the jury with `--reasoning`.";
            return Err(Error::new("the study has no traces", hint));
        }
        all.sort_by_cached_key(|(_, id, is_retry)| (*is_retry, digest::of(id)));
        Ok(all.into_iter().map(|(key, ..)| key).collect())
    }
}

/// The jury's defects: those of the mode that was run last and has a verdict on this trace.
pub(crate) fn jury_defects<'v>(verdicts: &'v [(&Judge, Verdict)]) -> Option<&'v [Defect]> {
    let mut of_modes = verdicts.iter().filter(|(judge, _)| judge.is_mode);
    of_modes.find_map(|(_, verdict)| Some(&verdict.outcome.as_ref().ok()?.defects[..]))
}

pub(crate) fn is_flagged(defects: &[Defect]) -> bool {
    defects.iter().any(|defect| defect.impact > Impact::Neutral)
}

pub(crate) fn reviews(store: &Store, trace: Key, steps: usize, import: Option<Pending>) -> Result<Vec<Review>> {
    let mut reviews: Vec<Review> = vec![];
    for rated in store.ratings(trace, import)? {
        let at = reviews.iter().position(|review| same_name(&review.rater, &rated.rater)).unwrap_or_else(|| {
            reviews.push(Review { rater: rated.rater, current: vec![None; steps], blind: vec![None; steps] });
            reviews.len() - 1
        });
        for step in rated.steps.filter(|step| *step <= steps) {
            reviews[at].current[step - 1] = rated.rating;
            if rated.blind {
                reviews[at].blind[step - 1] = rated.rating;
            }
        }
    }
    reviews.retain(|review| review.current.iter().chain(&review.blind).any(Option::is_some));
    Ok(reviews)
}

/// Labels as a trace's final answer: "topic: parks; urgent: false".
pub(crate) fn spell_labels<'v>(labels: impl Iterator<Item = (&'v Variable, &'v Value)>) -> Option<String> {
    let parts: Vec<String> = labels.map(|(variable, value)| format!("{}: {value}", variable.id)).collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// The labels in such an answer. A lone value is one for the first variable that has it as a category.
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
