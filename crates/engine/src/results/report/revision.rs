//! The jury's results before a variable was last edited, beside its results now.

use indexmap::{IndexMap, IndexSet};
use moot_base::Result;
use moot_core::codebook::{Codebook, Variable};
use moot_core::jury::FINAL;
use moot_core::keys::{CoderKey, DefinitionKey, ItemKey};
use moot_core::lineage::Holds;
use moot_core::stats::score::{Score, Scorer, credit};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::{matrix::LabelMatrix, scores::McNemarTest};
use crate::labels::{judged_items::JudgedItem, reference};
use crate::study::StudySnapshot;
use crate::study::store::{Coder, DecisionChoice, DecisionScope, RunManifest, Store};

#[derive(Debug, Serialize, TS)]
pub struct RevisionReport {
    pub edits: Vec<WordingChange>,
    /// Whether the jury had other members then, so that the wording is not the only difference.
    pub other_jury: bool,
    /// The number of sample items that were decided under both wordings.
    pub items: usize,
    pub changed: usize,
    pub before: Score,
    pub after: Score,
    pub paired: McNemarTest,
    /// The coder whose labels both are scored against, where those too were made under the earlier wording.
    pub outdated_reference: Option<String>,
    #[serde(skip)]
    pub changed_items: Vec<ItemKey>,
}

#[derive(Debug, Serialize, TS)]
pub struct WordingChange {
    pub part: String,
    pub before: String,
    pub after: String,
}

/// Gives each of a variable's definitions, with whether it reads as today's does but for names and spelling.
pub(super) fn wordings(snapshot: &StudySnapshot, position: usize) -> Vec<(DefinitionKey, bool)> {
    let current = &snapshot.current[position];
    let is_same = |key| current.carried.get(&key).is_some_and(|carried| carried.holds >= Holds::Everything);
    snapshot.lineage.of(current.key).into_iter().map(|(key, _)| (key, is_same(key))).collect()
}

/// `runs` holds each run with its jury's setup hash, with the latest first.
pub(super) fn of(
    matrix: &LabelMatrix,
    store: &Store,
    runs: &[(String, RunManifest)],
) -> Result<Option<RevisionReport>> {
    let LabelMatrix { snapshot, variable, position, .. } = *matrix;
    let (current, wordings) = (&snapshot.current[position], wordings(snapshot, position));
    let earlier = runs.iter().find_map(|(setup_hash, RunManifest { codebook, .. })| {
        codebook.variables.iter().filter(|old| old.kind == variable.kind).find_map(|old| {
            let definitions =
                || wordings.iter().map(|(key, is_same)| (*key, &snapshot.lineage.definitions[key], is_same));
            let hash = definitions()
                .any(|(_, it, is_same)| it.id == old.id && !is_same)
                .then(|| codebook.definition_hash(old))?;
            let (made, ..) = definitions().find(|(_, it, is_same)| it.id == old.id && it.hash == hash && !**is_same)?;
            Some((setup_hash, codebook, old, made))
        })
    });
    let Some((setup_hash, codebook, old, made)) = earlier else { return Ok(None) };
    let choice =
        DecisionChoice { carried: snapshot.lineage.carried_to(made), ..DecisionChoice::clone(&current.choice) };
    let scope = DecisionScope { setup_hash, variable: current.key, definition: made, choice: &choice };
    let carried = current.carried.get(&made);
    let sample = &matrix.rows[..matrix.drawn];
    let outdated = |row: &'_ JudgedItem, coder: CoderKey| {
        let (_, label) = row.record.outdated().find(|(at, label)| (*at, label.coder) == (position, coder))?;
        label.value().cloned()
    };
    let has_outdated = |coder: &&Coder| sample.iter().any(|row| outdated(row, coder.key).is_some());
    let stand_in = match Vec::from_iter(reference::eligible_coders(snapshot).filter(has_outdated))[..] {
        [only] if matrix.truths.iter().all(Vec::is_empty) => Some(only),
        _ => None,
    };

    let ([mut before, mut after], mut credits) = ([(); 2].map(|()| Scorer::new(variable)), vec![]);
    let (mut items, mut changed_items) = (0, vec![]);
    let answers = matrix.column(FINAL).into_iter().flat_map(|jury| jury.answers());
    for (index, new) in answers.take_while(|(index, _)| *index < matrix.drawn) {
        let row = &sample[index];
        let Some(decision) = store.decision(scope, row.key)? else { continue };
        if row.record.current().any(|(at, label)| at == position && label.is_stale && snapshot.is_of_a_jury(label)) {
            continue;
        }
        let then = decision.value.and_then(|value| carried.map_or(Some(value.clone()), |carried| carried.value(value)));
        let then = then.as_ref().filter(|value| variable.allows(value));
        items += 1;
        if then.map(|value| variable.comparable(value)) != new.map(|value| variable.comparable(value)) {
            changed_items.push(row.key);
        }
        let stood_in =
            stand_in.map(|coder| Vec::from_iter(outdated(row, coder.key).filter(|label| variable.allows(label))));
        let truth: Vec<Value> = stood_in.unwrap_or_else(|| matrix.truths[index].clone());
        if !truth.is_empty() {
            before.add_split(&truth, then, row.weight);
            after.add_split(&truth, new, row.weight);
            credits.push((row.key, credit(variable, &truth, new), credit(variable, &truth, then)));
        }
    }
    // Votes that stand from before the edit have not been asked for again, so there is nothing to compare yet.
    if items == 0 && carried.is_some_and(|carried| carried.holds == Holds::Labels) {
        return Ok(None);
    }
    Ok(Some(RevisionReport {
        edits: edits([(codebook, old), (&snapshot.codebook, variable)]),
        other_jury: setup_hash != snapshot.setup_hash(),
        items,
        changed: changed_items.len(),
        before: before.score(),
        after: after.score(),
        paired: McNemarTest::of(credits.into_iter()),
        outdated_reference: stand_in.map(|coder| coder.name.clone()),
        changed_items,
    }))
}

fn edits(versions: [(&Codebook, &Variable); 2]) -> Vec<WordingChange> {
    let [before, after] = versions.map(|(codebook, variable)| {
        let categories = variable.categories.iter().map(|category| {
            let examples = category.examples.iter().map(|example| format!(" Example: {example}"));
            let wording = format!("{}{}", category.definition.trim(), examples.collect::<String>());
            (category.value.clone(), if wording.is_empty() { "(no definition)".into() } else { wording })
        });
        let general = [
            ("Instructions".into(), codebook.instructions.trim().into()),
            ("Question".into(), variable.question.trim().into()),
        ];
        general.into_iter().chain(categories).collect::<IndexMap<String, String>>()
    });
    let parts: IndexSet<_> = after.keys().chain(before.keys()).collect();
    let edit = |part: &String| WordingChange {
        part: part.clone(),
        before: before.get(part).cloned().unwrap_or_default(),
        after: after.get(part).cloned().unwrap_or_default(),
    };
    parts.into_iter().map(edit).filter(|edit| edit.before != edit.after).collect()
}
