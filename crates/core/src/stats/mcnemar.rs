//! Whether one coder is right more often than another on the same items.

use statrs::distribution::{Binomial, DiscreteCDF};

/// McNemar's exact two-sided p, from the counts of items on which only one of the two is right.
pub fn exact(only_first: usize, only_second: usize) -> f64 {
    let tosses = Binomial::new(0.5, (only_first + only_second) as u64).expect("a half is a probability");
    (2.0 * tosses.cdf(only_first.min(only_second) as u64)).min(1.0)
}
