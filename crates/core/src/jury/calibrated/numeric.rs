//! Arithmetic on vectors that the rules share, and a minimiser.

use std::collections::VecDeque;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Four running sums let the processor work on several products at once.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let lanes = a.iter().zip(b).fold([0.0; 4], |sum, (a, b)| std::array::from_fn(|i| sum[i] + a[i] * b[i]));
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub fn add_scaled(sum: &mut [f64], scale: f64, part: &[f64]) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += scale * part);
}

/// Scales to a sum of one, and returns the sum before.
pub fn normalise(shares: &mut [f64]) -> f64 {
    let total: f64 = shares.iter().sum();
    let scale = total.recip();
    shares.iter_mut().for_each(|share| *share *= scale);
    total
}

/// Turns log scores into chances, and returns the log of the sum that they were divided by.
pub fn softmax(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    top + normalise(scores).ln()
}

/// The place of the first greatest number.
pub fn greatest(numbers: impl IntoIterator<Item = f64>) -> usize {
    numbers.into_iter().enumerate().min_by(|(_, a), (_, b)| b.total_cmp(a)).map_or(0, |(place, _)| place)
}

const MOST_STEPS: usize = 80;
const REMEMBERED_STEPS: usize = 6;
/// A gain in log-likelihood for each case that is too small to change a label.
const NEGLIGIBLE_GAIN: f64 = 5e-5;

/// The likeliest parameters under a standard normal prior, by L-BFGS.
///
/// `loss` returns the convex negative log-likelihood of `cases` cases, and adds its gradient to its second argument.
pub fn likeliest(parameters: usize, cases: f64, mut loss: impl FnMut(&[f64], &mut [f64]) -> f64) -> Vec<f64> {
    let mut evaluate = |point: &[f64]| {
        let mut gradient = point.to_vec();
        (loss(point, &mut gradient) + dot(point, point) / 2.0, gradient)
    };
    let mut point = vec![0.0; parameters];
    let (mut height, mut gradient) = evaluate(&point);
    let mut history = VecDeque::new();
    for _ in 0..MOST_STEPS {
        let mut step = descent(&gradient, &history, (1.0 + cases).recip());
        if history.len() > 1 && -dot(&step, &gradient) < NEGLIGIBLE_GAIN * cases {
            break;
        }
        let lower = (0..20).find_map(|_| {
            let next: Vec<f64> = point.iter().zip(&step).map(|(at, step)| at + step).collect();
            let (next_height, next_gradient) = evaluate(&next);
            if next_height < height + 1e-4 * dot(&step, &gradient) {
                return Some((next, next_height, next_gradient));
            }
            step.iter_mut().for_each(|step| *step *= 0.3);
            None
        });
        let Some((next, next_height, next_gradient)) = lower else { break };
        let turn: Vec<f64> = next_gradient.iter().zip(&gradient).map(|(next, last)| next - last).collect();
        let curvature = dot(&step, &turn);
        // Only rounding can make it zero or less, and then the next step would go uphill.
        if curvature > 0.0 {
            if history.len() == REMEMBERED_STEPS {
                history.pop_front();
            }
            history.push_back(Move { step, turn, curvature });
        }
        (point, height, gradient) = (next, next_height, next_gradient);
    }
    point
}

struct Move {
    step: Vec<f64>,
    /// The change in the gradient.
    turn: Vec<f64>,
    curvature: f64,
}

/// Newton's step, with the curvature that the last moves showed.
fn descent(gradient: &[f64], history: &VecDeque<Move>, first_length: f64) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = [0.0; REMEMBERED_STEPS];
    for (past, share) in history.iter().zip(&mut shares).rev() {
        *share = dot(&past.step, &direction) / past.curvature;
        add_scaled(&mut direction, -*share, &past.turn);
    }
    let length = history.back().map_or(first_length, |last| last.curvature / dot(&last.turn, &last.turn));
    direction.iter_mut().for_each(|part| *part *= length);
    for (past, share) in history.iter().zip(shares) {
        let correction = share - dot(&past.turn, &direction) / past.curvature;
        add_scaled(&mut direction, correction, &past.step);
    }
    direction
}
