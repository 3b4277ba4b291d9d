//! Keeps a spreadsheet from running a cell as a formula, in a way that can be undone.

use std::borrow::Cow;

pub fn guard(cell: &str) -> Cow<'_, str> {
    if is_risky(cell) && !is_number(cell) { format!("'{cell}").into() } else { cell.into() }
}

pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_risky(rest)).unwrap_or(cell)
}

/// Says whether a cell could run as a formula. Leading apostrophes are skipped, so that a text which already looks
/// guarded is guarded again and comes back whole.
pub fn is_risky(cell: &str) -> bool {
    let bare = cell.trim_start_matches('\'');
    // Earlier versions guarded a number with a plus sign, and their files must still be read.
    let is_negative_number = || bare.starts_with('-') && is_number(bare);
    (bare.starts_with(['\t', '\r']) || bare.trim_start().starts_with(['=', '+', '-', '@'])) && !is_negative_number()
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok_and(f64::is_finite)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn formulas_are_guarded_and_numbers_are_not() {
        let guarded = ["=1+1", "@user hi", "-2+3", "-2.5", "+1", "+1+1", "'tis"].map(guard);
        assert_eq!(guarded, ["'=1+1", "'@user hi", "'-2+3", "-2.5", "+1", "'+1+1", "'tis"]);
        assert_eq!(unguard("'+1"), "+1");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn guarding_is_undone_exactly(cell in "['=+@\t 1a-]{0,5}") {
            let guarded = guard(&cell);
            prop_assert!(!guarded.starts_with(['=', '+', '@', '\t']) || guarded.parse::<u32>().is_ok());
            prop_assert_eq!(unguard(&guarded), cell.as_str());
        }
    }
}
