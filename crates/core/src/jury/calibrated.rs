//! The source `jury-calibrated`: learns from reference labels how to pool a jury's votes.

use super::probabilities::Probabilities;
use crate::{codebook::Variable, value::Value};

pub const FEWEST_CASES: usize = 50;
const FOLDS: u64 = 10;

#[derive(Clone, Copy)]
pub struct Vote<'a> {
    pub value: &'a Value,
    pub probabilities: Option<&'a Probabilities>,
}

/// An item that has both votes and a reference label.
pub struct Case<'a> {
    /// A hash of the item's id. It decides the fold, so that row order changes nothing.
    pub ticket: u64,
    /// One for each member; `None` is a failed or missing vote. At least one is `Some`.
    pub votes: Vec<Option<Vote<'a>>>,
    /// One label, or several where people split.
    pub truth: &'a [Value],
    /// One over the chance of being drawn.
    pub weight: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pooled {
    pub value: Value,
    /// The chance that `value` is right.
    pub probability: f64,
    pub probabilities: Option<Probabilities>,
}

pub struct Calibration {
    /// One for each case, in order. None depends on that case's own truth.
    pub out_of_fold: Vec<Pooled>,
    variable: Variable,
    accuracies: Vec<f64>,
}

impl Calibration {
    /// `None` with fewer than [`FEWEST_CASES`].
    pub fn fit(variable: &Variable, cases: &[Case]) -> Option<Self> {
        if cases.len() < FEWEST_CASES {
            return None;
        }
        let without = |fold: u64| {
            let mut counts = vec![(1.0, 2.0); cases[0].votes.len()];
            for case in cases.iter().filter(|case| case.ticket % FOLDS != fold) {
                for (vote, (right, cast)) in case.votes.iter().zip(&mut counts) {
                    for (vote, truth) in vote.iter().flat_map(|vote| case.truth.iter().map(move |truth| (vote, truth)))
                    {
                        let weight = case.weight / case.truth.len() as f64;
                        *right += if variable.same(vote.value, truth) { weight } else { 0.0 };
                        *cast += weight;
                    }
                }
            }
            let accuracies = counts.into_iter().map(|(right, cast)| right / cast).collect();
            Self { out_of_fold: vec![], variable: variable.clone(), accuracies }
        };
        let folds: Vec<Self> = (0..FOLDS).map(without).collect();
        let pooled = cases.iter().map(|case| folds[(case.ticket % FOLDS) as usize].pool(&case.votes));
        Some(Self { out_of_fold: pooled.collect::<Option<_>>()?, ..without(FOLDS) })
    }

    /// Pools the votes on an item outside the reference. `None` with no vote.
    pub fn pool(&self, votes: &[Option<Vote>]) -> Option<Pooled> {
        let cast = || votes.iter().zip(&self.accuracies).filter_map(|(vote, &accuracy)| Some(((*vote)?, accuracy)));
        let support = |value: &Value| -> f64 {
            cast().filter(|(vote, _)| self.variable.same(vote.value, value)).map(|(_, accuracy)| accuracy).sum()
        };
        let value = cast().map(|(vote, _)| vote.value).max_by(|a, b| support(a).total_cmp(&support(b)))?;
        Some(Pooled { value: value.clone(), probability: support(value) / cast().count() as f64, probabilities: None })
    }

    /// The rule in a few words, to follow "pools the votes by".
    pub fn describe(&self, _members: &[&str]) -> String {
        "weighing each member by how often it is right".into()
    }
}
