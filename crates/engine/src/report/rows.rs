//! The items that a report reads.

use std::collections::HashSet;

use crate::Result;
use crate::record::{Lens, Record};
use crate::store::{CoderKind, Key, Origin, Store};

/// Of the labelled items outside the sample, a report reads this many at most, evenly spaced.
pub const MOST_OTHERS: usize = 20_000;

/// An item with its judgements.
pub struct Row {
    pub key: Key,
    pub id: String,
    /// How many of the corpus's items it stands for: one over its chance of being drawn.
    pub weight: f64,
    pub drawn: bool,
    pub record: Record,
}

fn load(store: &Store, lens: &Lens, key: Key, weight: f64, drawn: bool) -> Result<Row> {
    Ok(Row { key, id: store.item_id(key)?, weight, drawn, record: lens.record(store, key)? })
}

pub fn sample(store: &Store, lens: &Lens) -> Result<Vec<Row>> {
    store.sample()?.into_iter().map(|(key, chance)| load(store, lens, key, 1.0 / chance, true)).collect()
}

/// Labelled items outside the sample, unless one person's labels are all that could be there.
pub fn others(store: &Store, lens: &Lens, sample: &[Row]) -> Result<Vec<Row>> {
    let people = lens.coders.values().filter(|coder| coder.kind == CoderKind::Human).count();
    if people < 2
        && !lens.coders.values().any(|coder| (coder.kind, coder.origin) == (CoderKind::Model, Origin::Imported))
    {
        return Ok(vec![]);
    }
    let drawn: HashSet<Key> = sample.iter().map(|row| row.key).collect();
    let keys: Vec<Key> = store.judged_items()?.into_iter().filter(|key| !drawn.contains(key)).collect();
    let taken = keys.len().min(MOST_OTHERS);
    // The jitter keeps a file whose rows repeat in a pattern from lining up with the spacing.
    let pick = |index: usize| {
        let (from, to) = (index * keys.len() / taken, (index + 1) * keys.len() / taken);
        keys[from + moot_core::sample::ticket(0, &index.to_string()) as usize % (to - from)]
    };
    (0..taken).map(|index| load(store, lens, pick(index), keys.len() as f64 / taken as f64, false)).collect()
}
