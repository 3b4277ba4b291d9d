//! The counts of the labels that a corpus run gave the items outside the sample.

use std::collections::{BTreeMap, BinaryHeap};

use moot_base::Result;
use moot_core::{codebook::VariableType, jury::rules::Stage, keys::ItemKey, value::Value};

use super::StudySnapshot;
use crate::study::store::{CorpusLabelCounts, CorpusRun, Store};

/// The most decisions of one shortcut and variable that an audit can draw.
const MOST_AUDITED: usize = 1_000;

/// Counts a variable's current decisions outside the sample. `seed` draws those to audit.
pub fn tally(store: &Store, snapshot: &StudySnapshot, position: usize, seed: u64) -> Result<CorpusLabelCounts> {
    let (variable, mut tally) = (&snapshot.codebook.variables[position], CorpusLabelCounts::default());
    let mut lowest: BTreeMap<Stage, BinaryHeap<(u64, ItemKey)>> = BTreeMap::new();
    store.each_corpus_decision(snapshot.scope(position), false, |decision| {
        tally.items += 1;
        let Some(value) = decision.value else { return Ok(()) };
        *tally.stages.entry(decision.stage).or_default() += 1;
        for category in value.parts().iter().filter(|_| variable.kind != VariableType::Text).map(Value::to_string) {
            *tally.categories.entry(category).or_default() += 1;
        }
        if decision.stage.is_shortcut() {
            let lowest = lowest.entry(decision.stage).or_default();
            lowest.push((snapshot.ticket(snapshot.audit(seed, position), decision.id), decision.item));
            if lowest.len() > MOST_AUDITED {
                lowest.pop();
            }
        }
        Ok(())
    })?;
    let in_order = |lowest: BinaryHeap<_>| lowest.into_sorted_vec().into_iter().map(|(_, item)| item).collect();
    tally.to_audit = lowest.into_iter().map(|(stage, lowest)| (stage, in_order(lowest))).collect();
    Ok(tally)
}

/// Gives the latest corpus run that finished, with its counts as they are today. They are counted again if items have
/// come or gone since, or categories have been merged or deleted.
pub fn finished_run(
    store: &Store,
    snapshot: &StudySnapshot,
    position: usize,
) -> Result<Option<(CorpusRun, CorpusLabelCounts)>> {
    let (scope, draw) = (snapshot.scope(position), store.draw()?);
    let Some(run) = store.corpus_run(scope)?.filter(|run| run.tally.is_some()) else { return Ok(None) };
    let carried = &scope.choice.carried[&run.definition];
    let renamed = run.whole(&draw).and_then(|stored| {
        let rename = |(category, items): (&String, &usize)| Some((carried.category(category)?, *items));
        let categories: BTreeMap<_, _> = stored.categories.iter().map(rename).collect::<Option<_>>()?;
        (categories.len() == stored.categories.len()).then(|| CorpusLabelCounts { categories, ..stored.clone() })
    });
    let counts = renamed.map_or_else(|| tally(store, snapshot, position, 0), Ok)?;
    Ok((counts.items > 0).then_some((run, counts)))
}
