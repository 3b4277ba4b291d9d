//! Finds the labels and votes that are current in one state of a study and not in another, in one pass over the rows.

use std::collections::{BTreeMap, HashMap, HashSet};

use moot_base::Result;
use moot_core::keys::{ActionKey, BatchKey, CoderKey, ImportKey, ItemKey, JudgementKey};
use moot_core::lineage::Carried;
use moot_core::value::Value;

use crate::study::current::StudySnapshot;
use crate::study::history::effect::Counted;
use crate::study::store::{CoderKind, JudgementOutline, Store};

/// All that decides whether a stored row counts.
pub struct LabelFilter {
    pub snapshot: StudySnapshot,
    hidden_imports: HashSet<ImportKey>,
    hidden_batches: HashSet<BatchKey>,
    merges: HashMap<CoderKey, (CoderKey, Option<ActionKey>)>,
    /// Whether each key is that of no item.
    is_left_out: Vec<bool>,
}

/// A row that counts unless a later one has its item and its slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelRow {
    item: u32,
    slot: Slot,
    /// Rows of merged coders come first.
    merge: u32,
    pub key: JudgementKey,
    pub what: Counted,
    /// The number of categories in its value. It is `None` for a row with no value.
    parts: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    position: u16,
    coder: u32,
    blind: bool,
}

impl LabelRow {
    pub fn position(&self) -> usize {
        self.slot.position.into()
    }
}

/// How one state reads the rows that share a definition, a coder, an import and a batch.
struct Reading<'a> {
    slot: Slot,
    merge: u32,
    what: Counted,
    carried: &'a Carried,
    parts: HashMap<String, Option<u16>>,
}

impl Reading<'_> {
    fn row(&mut self, row: &JudgementOutline) -> LabelRow {
        let parts = row.value.and_then(|json| match self.parts.get(json) {
            _ if self.carried.is_same_definition() && !json.starts_with('[') => Some(1),
            Some(parts) => *parts,
            None => {
                let now = serde_json::from_str::<Value>(json).ok().and_then(|value| self.carried.value(value));
                *self.parts.entry(json.into()).or_insert(now.map(|value| value.parts().len() as u16))
            }
        });
        LabelRow { item: row.item.0 as u32, slot: self.slot, merge: self.merge, key: row.key, what: self.what, parts }
    }
}

impl LabelFilter {
    pub fn read(store: &Store, snapshot: StudySnapshot) -> Result<Self> {
        let mut is_left_out = vec![false; store.last_item_key()?.0 as usize + 1];
        store.items_left_out()?.into_iter().for_each(|item| is_left_out[item.0 as usize] = true);
        Ok(Self {
            snapshot,
            hidden_imports: store.hidden_imports()?.into_iter().collect(),
            hidden_batches: store.hidden_batches()?.into_iter().collect(),
            merges: store.merges()?.into_iter().map(|(key, coder, merge)| (key, (coder, merge))).collect(),
            is_left_out,
        })
    }

    pub fn has_item(&self, item: ItemKey) -> bool {
        self.is_left_out.get(item.0 as usize) == Some(&false)
    }

    fn reading(&self, row: &JudgementOutline) -> Option<Reading<'_>> {
        let is_shown = !self.hidden_imports.contains(&row.import) && !self.hidden_batches.contains(&row.batch);
        let &(coder, merge) = self.merges.get(&row.coder).filter(|_| is_shown)?;
        let (position, kind) = (self.snapshot.position_of(row.definition)?, self.snapshot.coders.get(&coder)?.kind);
        // A jury's deliberations and outcomes are counted as its decisions.
        let what = match row.is_of_a_run {
            true => (row.blind && kind == CoderKind::Model).then_some(Counted::Votes)?,
            false => Counted::Labels,
        };
        Some(Reading {
            slot: Slot { position: position as u16, coder: coder.0 as u32, blind: row.blind },
            merge: merge.map_or(u32::MAX, |action| action.0 as u32),
            what,
            carried: self.snapshot.carried(position, row.definition, coder)?,
            parts: HashMap::new(),
        })
    }
}

/// Gives the rows that count in each state, and for each item whether the states read any of its rows differently.
fn read<const N: usize>(store: &Store, states: [&LabelFilter; N]) -> Result<([Vec<LabelRow>; N], Vec<bool>)> {
    let (mut found, mut readings) = ([const { Vec::new() }; N], BTreeMap::new());
    let mut differs = vec![false; store.last_item_key()?.0 as usize + 1];
    store.each_outline(|row| {
        let kind = (row.coder, row.definition, row.import, row.batch, row.blind, row.is_of_a_run);
        let readings = readings.entry(kind).or_insert_with(|| states.map(|state| state.reading(&row)));
        let rows: [_; N] = std::array::from_fn(|at| {
            readings[at].as_mut().filter(|_| states[at].has_item(row.item)).map(|reading| reading.row(&row))
        });
        differs[row.item.0 as usize] |= rows.iter().any(|other| *other != rows[0]);
        found.iter_mut().zip(rows).for_each(|(found, row)| found.extend(row));
    })?;
    Ok((found, differs))
}

/// Keeps the last row of each item and slot, if it has a value.
fn current(mut rows: Vec<LabelRow>) -> Vec<LabelRow> {
    rows.sort_unstable_by(|a, b| b.cmp(a));
    rows.dedup_by_key(|row| (row.item, row.slot));
    rows.retain(|row| row.parts.is_some());
    rows
}

pub fn counts(store: &Store, filter: &LabelFilter) -> Result<HashMap<CoderKey, u64>> {
    let (([rows], _), mut counts) = (read(store, [filter])?, HashMap::new());
    current(rows).into_iter().for_each(|row| *counts.entry(CoderKey(row.slot.coder.into())).or_default() += 1);
    Ok(counts)
}

pub struct LabelDifference {
    /// For each state, the labels that only it has.
    pub only: [Vec<LabelRow>; 2],
    /// For each variable's position in the first state, the ticks that labels lose while they stay.
    pub lost_ticks: BTreeMap<usize, u64>,
}

pub fn compare(store: &Store, states: [&LabelFilter; 2]) -> Result<LabelDifference> {
    let (rows, differs) = read(store, states)?;
    let [mut before, mut after] = rows.map(|mut rows| {
        rows.retain(|row| differs[row.item as usize]);
        current(rows)
    });
    let keys = before.iter().chain(&after).map(|row| row.key.0 as usize + 1).max().unwrap_or(0);
    let [parts_before, parts_after] = [&before, &after].map(|rows| {
        let mut parts = vec![None; keys];
        rows.iter().for_each(|row| parts[row.key.0 as usize] = row.parts);
        parts
    });
    let mut lost_ticks = BTreeMap::new();
    for row in before.iter().filter(|row| row.what == Counted::Labels) {
        if let Some((then, now)) = row.parts.zip(parts_after[row.key.0 as usize]).filter(|(then, now)| then > now) {
            *lost_ticks.entry(row.position()).or_default() += u64::from(then - now);
        }
    }
    before.retain(|row| parts_after[row.key.0 as usize].is_none());
    after.retain(|row| parts_before[row.key.0 as usize].is_none());
    Ok(LabelDifference { only: [before, after], lost_ticks })
}
