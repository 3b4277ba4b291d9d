//! A category's share of the corpus, corrected for the labeller's errors (PPI++: Angelopoulos, Duchi and Zrnic, 2023).

use serde::Serialize;
use ts_rs::TS;

use super::proportion::{agresti_coull, effective_size};
use super::{Interval, Undefined};

/// A sample may by luck hold none of the labeller's errors, so the interval allows for this many more of each kind.
const UNSEEN_ERRORS: f64 = 0.5;

/// One item of the sample: whether it is in the category, as 0 or 1, or as a fraction where people split.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Observed {
    pub truth: f64,
    pub predicted: f64,
    /// One over the item's chance of being drawn.
    pub weight: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Share {
    pub estimate: f64,
    pub interval: Interval,
    /// From the reference labels alone.
    pub sample_estimate: f64,
    pub sample_interval: Interval,
    /// How far the labeller is relied on, from 0 to 1.
    pub lambda: f64,
}

/// The labeller put `others_predicted` of the `others` items outside the sample in the category.
pub fn corrected(sample: &[Observed], others: usize, others_predicted: usize) -> Result<Share, Undefined> {
    if sample.is_empty() {
        return Err(Undefined::NoReference);
    }
    let truth = weighted_mean(sample, |item| item.truth).clamp(0.0, 1.0);
    let size = effective_size(sample.iter().map(|item| item.weight));
    let sample_interval = agresti_coull(truth, size);
    if others == 0 {
        return Ok(Share {
            estimate: truth,
            interval: sample_interval,
            sample_estimate: truth,
            sample_interval,
            lambda: 0.0,
        });
    }

    let (n, others, others_predicted) = (sample.len() as f64, others as f64, others_predicted as f64);
    let predicted = weighted_mean(sample, |item| item.predicted);
    let all_predicted = others_predicted + sample.iter().map(|item| item.predicted).sum::<f64>();
    let all_squared = others_predicted + sample.iter().map(|item| item.predicted.powi(2)).sum::<f64>();
    let pooled_variance = (all_squared - all_predicted.powi(2) / (n + others)) / (n + others - 1.0);
    let covariance = weighted_mean(sample, |item| (item.truth - truth) * (item.predicted - predicted));
    let lambda =
        if pooled_variance > 0.0 { (covariance / ((1.0 + n / others) * pooled_variance)).clamp(0.0, 1.0) } else { 0.0 };
    // With equal weights this is the others' own share. Otherwise it puts back what the draw took unevenly from them.
    let elsewhere = (all_predicted - n * predicted) / others;
    let estimate = (truth + lambda * (elsewhere - predicted)).clamp(0.0, 1.0);

    let weight = UNSEEN_ERRORS * sample.iter().map(|item| item.weight).sum::<f64>() / size;
    let unseen = [(0.0, 1.0), (1.0, 0.0)].map(|(truth, predicted)| Observed { truth, predicted, weight });
    let wary = [sample, &unseen].concat();
    let residual = variance(&wary, |item| item.truth - lambda * item.predicted);
    let remaining = (residual + lambda * lambda * pooled_variance * n / others) / variance(&wary, |item| item.truth);
    let interval = agresti_coull(estimate, size / remaining);
    Ok(Share { estimate, interval, sample_estimate: truth, sample_interval, lambda })
}

fn weighted_mean(sample: &[Observed], of: impl Fn(&Observed) -> f64) -> f64 {
    sample.iter().map(|item| item.weight * of(item)).sum::<f64>() / sample.iter().map(|item| item.weight).sum::<f64>()
}

fn variance(sample: &[Observed], of: impl Fn(&Observed) -> f64) -> f64 {
    let mean = weighted_mean(sample, &of);
    weighted_mean(sample, |item| (of(item) - mean).powi(2))
}
