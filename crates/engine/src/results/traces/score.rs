//! Scores each juror, mode and rater against people's step ratings, beside what it cost.

use std::collections::BTreeMap;

use moot_base::{Error, ProgressUnit, Result};
use moot_core::codebook::same_name;
use moot_core::jury::seats::full_name;
use moot_core::keys::TraceKey;
use moot_core::problem::{excerpt, listing};
use moot_core::settings::Price;
use moot_core::traces::defects::{self, DroppedDefects, Impact};
use moot_core::traces::score::{self, ScoredTrace, StepScores};
use moot_core::traces::{Rating, Ratings};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::juries::traces::retry::{self, RetryAccuracy};
use crate::labels::traces::TraceLoader;
use crate::study::{Context, current::ratings::TraceReview, store::Usage};

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ScoreRequest {
    /// Null scores everyone.
    pub coder: Option<String>,
    /// Null is "gold", or else whoever has rated the most traces.
    pub reference: Option<String>,
    /// The least impact that makes a step wrong.
    pub threshold: Impact,
    /// Whether every step after the first wrong one is wrong too.
    pub carry_forward: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct TraceScores {
    /// Null where nobody has rated a step.
    pub reference: Option<String>,
    /// Everyone who could be the reference.
    pub raters: Vec<String>,
    pub threshold: Impact,
    pub carry_forward: bool,
    /// The scores of the modes, then the jurors, then the raters.
    pub coders: Vec<CoderScores>,
    pub retries: Vec<RetryAccuracy>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ScoredKind {
    Mode,
    Juror,
    Rater,
}

#[derive(Debug, Serialize, TS)]
pub struct CoderScores {
    pub coder: String,
    pub kind: ScoredKind,
    /// The number of traces that both it and the reference have been through. The other figures are over these.
    pub traces: usize,
    /// The number of verdicts that failed, which count as wrong.
    pub unusable: usize,
    /// The keys of the traces on which it differs from the reference.
    pub missed: Vec<TraceKey>,
    pub debated: usize,
    pub dropped: DroppedDefects,
    pub scores: StepScores,
    /// What it used. A mode's usage includes that of its jurors.
    pub usage: Usage,
    /// The cost in US dollars, where every model that it used has a price.
    pub cost: Option<f64>,
}

#[derive(Default)]
struct ScoreInputs {
    cases: Vec<ScoredTrace>,
    missed: Vec<TraceKey>,
    debated: usize,
    dropped: DroppedDefects,
    usage: BTreeMap<String, Usage>,
}

pub fn run(context: &Context, request: ScoreRequest) -> Result<TraceScores> {
    let ScoreRequest { coder, reference, threshold, carry_forward } = request;
    let study = context.open_study()?;
    let (loader, prices) = (TraceLoader::new(&study)?, study.settings()?.traces.prices);
    let raters = study.store.raters()?;
    let named = |name: &str| raters.iter().find(|rater| same_name(rater, name));
    let reference = match &reference {
        Some(name) => Some(named(name).ok_or_else(|| unknown(name, "rated a step", raters.iter()))?),
        // Nobody is the default reference for their own score.
        None => {
            let mut others = named("gold").into_iter().chain(&raters);
            others.find(|rater| coder.as_ref().is_none_or(|coder| !same_name(coder, rater))).or(raters.first())
        }
    };
    let kind = |is_mode| if is_mode { ScoredKind::Mode } else { ScoredKind::Juror };
    let judges = loader.judges.iter().map(|judge| (&judge.name, kind(judge.is_mode)));
    let mut everyone: Vec<_> = judges.chain(raters.iter().map(|rater| (rater, ScoredKind::Rater))).collect();
    match &coder {
        Some(coder) if !everyone.iter().any(|(name, _)| same_name(name, coder)) => {
            return Err(unknown(coder, "judged or rated a trace", everyone.iter().map(|(name, _)| *name)));
        }
        Some(coder) => everyone.retain(|(name, _)| same_name(name, coder)),
        None => everyone.retain(|(name, kind)| *kind != ScoredKind::Rater || Some(*name) != reference),
    }

    let mut gathered: Vec<ScoreInputs> = everyone.iter().map(|_| ScoreInputs::default()).collect();
    let keys = reference.map(|name| study.store.rated_traces(name)).transpose()?.unwrap_or_default();
    let mut not_blind = 0;
    for (done, &key) in keys.iter().enumerate() {
        context.task.advance("Scoring", done as u64, keys.len() as u64, ProgressUnit::Items)?;
        let trace = loader.trace(key)?;
        let (reviews, verdicts) = (loader.reviews(&trace)?, loader.verdicts(&trace)?);
        let by = |name: &str| reviews.iter().find(|review| same_name(&review.rater, name));
        let Some(truth) = reference.and_then(|name| by(name)) else { continue };
        let rated = first_impressions(truth);
        not_blind += usize::from(rated != truth.blind);
        for ((name, kind), gathered) in everyone.iter().zip(&mut gathered) {
            let flagged = if *kind == ScoredKind::Rater {
                let Some(own) = by(name).map(first_impressions).filter(|own| score::is_finished(own)) else { continue };
                Some(own.into_iter().map(|rating| rating == Some(Rating::Wrong)).collect())
            } else {
                let Some((_, verdict)) = verdicts.iter().find(|(judge, _)| judge.name == **name) else { continue };
                gathered.debated += usize::from(verdict.debate.as_ref().is_some_and(|debate| debate.was_held()));
                for (model, usage) in &verdict.usage {
                    *gathered.usage.entry(model.clone()).or_default() += *usage;
                }
                verdict.outcome.as_ref().ok().map(|findings| {
                    gathered.dropped += findings.dropped;
                    let impacts = defects::impacts(&findings.defects, rated.len());
                    impacts.into_iter().map(|worst| worst >= Some(threshold)).collect()
                })
            };
            let case = ScoredTrace { reference: rated.clone(), flagged };
            gathered.missed.extend(score::is_missed(&case, carry_forward).then_some(key));
            gathered.cases.push(case);
        }
    }

    let scored =
        everyone.into_iter().zip(gathered).filter(|(_, gathered)| coder.is_some() || !gathered.cases.is_empty());
    let coders: Vec<CoderScores> = scored
        .map(|((name, kind), ScoreInputs { cases, missed, debated, dropped, usage })| CoderScores {
            coder: name.clone(),
            kind,
            traces: cases.len(),
            unusable: cases.iter().filter(|case| case.flagged.is_none()).count(),
            scores: score::score(&cases, carry_forward),
            cost: cost(&usage, &prices),
            usage: usage.into_values().sum(),
            missed,
            debated,
            dropped,
        })
        .collect();
    let mut notes = Vec::from_iter(loader.earlier_jury_note()?);
    if coders.iter().any(|one| one.traces != coders[0].traces) {
        notes.push("The coders have not all been through the same traces, so compare them with care.".into());
    }
    if let Some(reference) = reference.filter(|_| not_blind > 0) {
        let note =
            format!("{reference} rated steps of {not_blind} of these traces after seeing what others made of them.");
        notes.push(note);
    }
    let retries = retry::accuracies(&study.store)?;
    Ok(TraceScores { reference: reference.cloned(), threshold, carry_forward, coders, retries, notes, raters })
}

/// Lists everyone who has rated a step, with the busiest first.
pub fn raters(context: &Context, (): ()) -> Result<Vec<String>> {
    context.open_study()?.store.raters()
}

/// Gives each step's blind rating, and a later one only where there was none.
fn first_impressions(review: &TraceReview) -> Ratings {
    review.blind.iter().zip(&review.current).map(|(blind, current)| blind.or(*current)).collect()
}

fn cost(usage: &BTreeMap<String, Usage>, prices: &BTreeMap<String, Price>) -> Option<f64> {
    let of = |(model, usage): (&String, &Usage)| {
        let (_, price) = prices.iter().find(|(priced, _)| full_name(priced) == full_name(model))?;
        Some(price.of(usage.input_tokens, usage.output_tokens))
    };
    usage.iter().map(of).sum::<Option<f64>>().filter(|_| !usage.is_empty())
}

fn unknown<'a>(name: &str, done: &str, known: impl Iterator<Item = &'a String>) -> Error {
    let hint = match listing(known.map(String::as_str)) {
        known if known.is_empty() => "Import traces with step labels, or review some on the Traces screen.".into(),
        known => format!("Those who have are: {known}."),
    };
    Error::new(format!("nobody named \"{}\" has {done}", excerpt(name)), hint)
}
