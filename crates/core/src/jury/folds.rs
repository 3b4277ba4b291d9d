//! Cross-validation, with folds drawn from tickets.

use std::collections::BTreeSet;

const OUTER: u64 = 10;
const INNER: u64 = 3;

/// The fold in which a case gets its own label.
pub fn outer(ticket: u64) -> u64 {
    ticket % OUTER
}

/// The fold in which a case judges the rules. It is independent of the outer fold.
pub fn inner(ticket: u64) -> u64 {
    ticket / OUTER % INNER
}

/// A ticket that falls in the same folds and sorts by `rank`, and tells nothing else of the one that it stands for.
pub fn stand_in_ticket(ticket: u64, rank: usize) -> u64 {
    rank as u64 * OUTER * INNER + ticket % (OUTER * INNER)
}

/// For each example, in order, what a model learned from the other folds says of it.
pub fn held_out<'a, Example, Model, Said>(
    examples: &[&'a Example],
    fold_of: impl Fn(&Example) -> u64,
    learn: impl Fn(&[&'a Example]) -> Model,
    ask: impl Fn(&Model, &Example) -> Said,
) -> Vec<Said> {
    let mut said: Vec<Option<Said>> = examples.iter().map(|_| None).collect();
    for fold in examples.iter().map(|example| fold_of(example)).collect::<BTreeSet<_>>() {
        let others: Vec<&Example> = examples.iter().copied().filter(|example| fold_of(example) != fold).collect();
        let model = learn(&others);
        for (example, said) in examples.iter().zip(&mut said).filter(|(example, _)| fold_of(example) == fold) {
            *said = Some(ask(&model, example));
        }
    }
    said.into_iter().flatten().collect()
}
