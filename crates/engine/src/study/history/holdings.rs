//! What the results hold at one moment, and the difference between two such moments.

mod labels;

use std::collections::{BTreeMap, HashMap, HashSet};

use moot_base::Result;
use moot_core::jury::supervision::ReviewTask;
use moot_core::keys::{BatchKey, CoderKey, ItemKey, RulingKey, VariableKey};

use super::effect::{Counted, Effect, EffectCount};
use crate::study::current::{StudySnapshot, review_queue::SupervisorRequest};
use crate::study::store::{LastKeys, Store};
use labels::LabelFilter;

/// Labels are too many to hold, so only what decides whether each counts is kept.
pub(super) struct Holdings {
    labels: LabelFilter,
    items: u64,
    sample: HashSet<ItemKey>,
    /// These lists, like those of the decisions and rulings, are sorted.
    keys: [(Counted, Vec<i64>); 3],
    decisions: HashMap<VariableKey, Vec<(ItemKey, BatchKey)>>,
    rulings: Vec<(RulingKey, VariableKey, Counted)>,
}

impl Holdings {
    pub fn rulings(&self) -> usize {
        self.rulings.len()
    }

    pub fn read(store: &Store) -> Result<Self> {
        let (snapshot, mut decisions, mut rulings) = (StudySnapshot::read(store)?, HashMap::new(), vec![]);
        for (position, variable) in snapshot.current.iter().enumerate() {
            decisions.insert(variable.key, store.decision_batches(snapshot.scope(position))?);
            for item in store.ruled_items(variable.key, None)? {
                let Some(request) = SupervisorRequest::on(store, &snapshot, item, position)? else { continue };
                let what = if request.task == ReviewTask::Audit { Counted::Audits } else { Counted::Rulings };
                let last = request.rulings(store)?.pop().filter(|ruling| ruling.ballot.is_some());
                rulings.extend(last.map(|ruling| (ruling.key, variable.key, what)));
            }
        }
        rulings.sort();
        let traces = store.trace_ids()?.into_iter().map(|(key, ..)| key.0).collect();
        Ok(Self {
            labels: LabelFilter::read(store, snapshot)?,
            items: store.item_count()?,
            sample: store.sample()?.into_iter().map(|(item, _)| item).collect(),
            keys: [
                (Counted::Traces, traces),
                (Counted::RatedTraces, store.rated_pairs()?),
                (Counted::Recordings, store.shown_takes()?),
            ],
            decisions,
            rulings,
        })
    }
}

/// Gives each coder's number of current labels or votes.
pub(crate) fn label_counts(store: &Store, snapshot: StudySnapshot) -> Result<HashMap<CoderKey, u64>> {
    labels::counts(store, &LabelFilter::read(store, snapshot)?)
}

/// Counts by the variable's position, which is `None` for what belongs to none.
#[derive(Default)]
struct Counts(BTreeMap<(Option<usize>, Counted), u64>);

impl Counts {
    fn add(&mut self, position: Option<usize>, what: Counted, count: u64) {
        *self.0.entry((position, what)).or_default() += count;
    }

    fn named(self, snapshot: &StudySnapshot) -> Vec<EffectCount> {
        let id = |position: usize| snapshot.codebook.variables[position].id.clone();
        let counts = self.0.into_iter().filter(|(_, count)| *count > 0);
        counts.map(|((position, what), count)| EffectCount { what, variable: position.map(id), count }).collect()
    }
}

fn missing<'a, T: Ord>(these: &'a [T], from: &'a [T]) -> impl Iterator<Item = &'a T> {
    these.iter().filter(move |one| from.binary_search(one).is_err())
}

/// Gives the effect of going from one state to the other, and the part of what leaves that was made after `since`.
pub(super) fn compare(
    store: &Store,
    before: &Holdings,
    after: &Holdings,
    since: Option<LastKeys>,
) -> Result<(Effect, Effect)> {
    let labels = labels::compare(store, [&before.labels, &after.labels])?;
    let ([mut leaving, mut coming], mut later) = ([Counts::default(), Counts::default()], Counts::default());
    let sides = [(before, after, &mut leaving, since), (after, before, &mut coming, None)];
    for (side, (own, other, counts, since)) in sides.into_iter().enumerate() {
        let snapshot = &own.labels.snapshot;
        counts.add(None, Counted::Items, own.items.saturating_sub(other.items));
        for ((what, keys), (_, others)) in own.keys.iter().zip(&other.keys) {
            counts.add(None, *what, missing(keys, others).count() as u64);
        }
        let mut add = |position, what, is_later: &dyn Fn(LastKeys) -> bool| {
            counts.add(position, what, 1);
            if since.is_some_and(is_later) {
                later.add(position, what, 1);
            }
        };
        for label in &labels.only[side] {
            add(Some(label.position()), label.what, &|since| label.key > since.judgement);
        }
        for &(key, variable, what) in missing(&own.rulings, &other.rulings) {
            add(snapshot.position_of_key(variable), what, &|since| key > since.ruling);
        }
        let is_same_jury = snapshot.setup_hash() == other.labels.snapshot.setup_hash();
        for (variable, decisions) in &own.decisions {
            let others = other.decisions.get(variable).filter(|_| is_same_jury).map_or(&[][..], Vec::as_slice);
            for (item, batch) in missing(decisions, others) {
                let what = if own.sample.contains(item) { Counted::SampleDecisions } else { Counted::CorpusLabels };
                add(snapshot.position_of_key(*variable), what, &|since| *batch > since.batch);
            }
        }
    }
    labels.lost_ticks.into_iter().for_each(|(position, ticks)| leaving.add(Some(position), Counted::Ticks, ticks));
    for &item in before.sample.difference(&after.sample).filter(|item| after.labels.has_item(**item)) {
        let is_labelled = after.labels.snapshot.record(store, item)?.current().next().is_some();
        leaving.add(None, Counted::LabelledSampleItems, is_labelled.into());
    }
    let [then, now] = [before, after].map(|holdings| &holdings.labels.snapshot);
    let later = Effect { leaving: later.named(then), coming: vec![] };
    Ok((Effect { leaving: leaving.named(then), coming: coming.named(now) }, later))
}
