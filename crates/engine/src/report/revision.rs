//! The jury's results before a variable was last edited, beside its results now.

use moot_core::codebook::{Codebook, Variable};
use moot_core::jury::FINAL;
use moot_core::stats::score::{Score, Scorer, credit};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::headline::Paired;
use super::panel::Panel;
use super::reference;
use crate::Result;
use crate::store::{Key, Manifest, Scope, Store};

#[derive(Debug, Serialize, TS)]
pub struct Revision {
    pub edits: Vec<Edit>,
    /// Whether other members sat then, so that the wording is not the only difference.
    pub other_jury: bool,
    /// Sample items that were decided under both wordings.
    pub items: usize,
    pub changed: usize,
    pub before: Score,
    pub after: Score,
    pub paired: Paired,
    /// Whose labels both are scored against, where those too were made under the earlier wording.
    pub outdated_reference: Option<String>,
    #[serde(skip)]
    pub changed_items: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct Edit {
    pub part: String,
    pub before: String,
    pub after: String,
}

/// `runs` are the latest first, each with its jury's hash.
pub(super) fn of(panel: &Panel, store: &Store, runs: &[(String, Manifest)]) -> Result<Option<Revision>> {
    let Panel { lens, variable, position, .. } = *panel;
    let earlier = runs.iter().find_map(|(basis, Manifest { codebook, .. })| {
        let old = codebook.variables.iter().find(|old| old.id == variable.id && old.kind == variable.kind)?;
        Some((basis, codebook, old, codebook.meaning(old))).filter(|(.., meaning)| *meaning != lens.meanings[position])
    });
    let Some((basis, codebook, old, meaning)) = earlier else { return Ok(None) };

    let sample = &panel.rows[..panel.drawn];
    let outdated = |row: &'_ super::rows::Row, coder: Key| {
        row.record
            .outdated()
            .find(|(at, said)| (*at, said.coder) == (position, coder))
            .and_then(|(_, said)| said.value().cloned())
    };
    let stand_in = match Vec::from_iter(
        reference::outsiders(lens).filter(|coder| sample.iter().any(|row| outdated(row, coder.key).is_some())),
    )[..]
    {
        [only] if panel.truths.iter().all(Vec::is_empty) => Some(only),
        _ => None,
    };

    let ([mut before, mut after], mut credits) = ([(); 2].map(|()| Scorer::new(variable)), vec![]);
    let (mut items, mut changed_items) = (0, vec![]);
    for (index, new) in
        panel.column(FINAL).into_iter().flat_map(|jury| jury.answers()).take_while(|(index, _)| *index < panel.drawn)
    {
        let row = &sample[index];
        let Some(decision) = store.decision(Scope { basis, variable: &variable.id, meaning: &meaning }, row.key)?
        else {
            continue;
        };
        let then = decision.value.as_ref().filter(|value| variable.allows(value));
        items += 1;
        changed_items.extend(
            (then.map(|value| variable.comparable(value)) != new.map(|value| variable.comparable(value)))
                .then_some(row.key),
        );
        let stood_in =
            stand_in.map(|coder| Vec::from_iter(outdated(row, coder.key).filter(|label| variable.allows(label))));
        let truth: Vec<Value> = stood_in.unwrap_or_else(|| panel.truths[index].clone());
        if !truth.is_empty() {
            before.add_split(&truth, then, row.weight);
            after.add_split(&truth, new, row.weight);
            credits.push((row.key, credit(variable, &truth, new), credit(variable, &truth, then)));
        }
    }
    Ok(Some(Revision {
        edits: edits([(codebook, old), (&lens.codebook, variable)]),
        other_jury: basis != lens.basis(),
        items,
        changed: changed_items.len(),
        before: before.score(),
        after: after.score(),
        paired: Paired::of(credits.into_iter()),
        outdated_reference: stand_in.map(|coder| coder.name.clone()),
        changed_items,
    }))
}

fn edits(versions: [(&Codebook, &Variable); 2]) -> Vec<Edit> {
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
        general.into_iter().chain(categories).collect::<indexmap::IndexMap<String, String>>()
    });
    let parts: indexmap::IndexSet<_> = after.keys().chain(before.keys()).collect();
    let edit = |part: &String| Edit {
        part: part.clone(),
        before: before.get(part).cloned().unwrap_or_default(),
        after: after.get(part).cloned().unwrap_or_default(),
    };
    parts.into_iter().map(edit).filter(|edit| edit.before != edit.after).collect()
}
