//! Krippendorff's distances between classes, summed without a table of every pair.

/// Each class that occurs, with its weight.
pub type Tally = [(usize, f64)];

pub enum Distance {
    Unequal,
    /// The squared difference between the classes' positions.
    Squared(Vec<f64>),
    /// The squared ratio of their difference to their sum.
    Relative(Vec<f64>),
}

impl Distance {
    /// Two ranks are as far apart as there are labels between them.
    pub fn ordinal(weights: &[f64]) -> Self {
        let middle = |below: &mut f64, weight: &f64| {
            *below += weight;
            Some(*below - weight / 2.0)
        };
        Self::Squared(weights.iter().scan(0.0, middle).collect())
    }

    /// Calls `each` with every class of `tally`, its weight, and its summed distance to the whole tally.
    pub fn to_all(&self, tally: &Tally, mut each: impl FnMut(usize, f64, f64)) {
        let sum = |term: &dyn Fn(usize) -> f64| tally.iter().map(|&(class, weight)| weight * term(class)).sum::<f64>();
        let total: f64 = tally.iter().map(|(_, weight)| weight).sum();
        match self {
            Self::Unequal => tally.iter().for_each(|&(class, weight)| each(class, weight, total - weight)),
            Self::Squared(position) => {
                // Measured from one of them, equal positions are exactly 0 apart.
                let offset = |class: usize| position[class] - position[tally[0].0];
                let centre = sum(&offset) / total;
                let spread = sum(&|class| (offset(class) - centre).powi(2));
                for &(class, weight) in tally {
                    each(class, weight, total * (offset(class) - centre).powi(2) + spread);
                }
            }
            Self::Relative(position) => {
                for &(class, weight) in tally {
                    each(class, weight, sum(&|other| relative(position[class], position[other])));
                }
            }
        }
    }
}

fn relative(a: f64, b: f64) -> f64 {
    if a == b { 0.0 } else { ((a - b) / (a + b)).powi(2) }
}
