//! The commands that edit the codebook, and that say what an edit means for the labels already made.

pub mod exchange;

use std::collections::{BTreeMap, BTreeSet};

use moot_base::{Error, Result};
use moot_core::codebook::{Codebook, Variable, renaming, same_name};
use moot_core::problem::listing;
use moot_formats::read::rows::cell_text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::folder::CODEBOOK;
use super::history::carryover::{CarryoverAnswer, EditedVariable, edited_variables};
use super::history::{ActionOutcome, Change, NewAction, Reach, codebook::EditKind};
use super::{context::Context, current::StudySnapshot};

#[derive(Debug, Deserialize, TS)]
pub struct CodebookEdit {
    /// The codebook that the edit began from.
    pub before: Codebook,
    pub after: Codebook,
    /// What still holds of each edited variable's labels. A question with no answer here stays open.
    #[serde(default)]
    pub answers: Vec<CarryoverAnswer>,
}

#[derive(Debug, Serialize, TS)]
pub struct CodebookSaved {
    #[serde(flatten)]
    pub outcome: ActionOutcome,
    /// The questions that are open after the edit.
    pub questions: Vec<EditedVariable>,
}

pub fn save(context: &Context, CodebookEdit { before, after, answers }: CodebookEdit) -> Result<CodebookSaved> {
    let study = context.open_study()?;
    let (mut questions, outcome) = context.record(&study, Reach::MayRemove, |action| {
        replace(action, &before, &after, &EditKind::Unknown)?;
        answers.iter().try_for_each(|answer| action.answer(answer).map(drop))?;
        edited_variables(&study.store, &StudySnapshot::read(&study.store)?)
    })?;
    questions.retain(|edited| edited.holds.is_none());
    Ok(CodebookSaved { outcome, questions })
}

pub(crate) fn replace(action: &mut NewAction, before: &Codebook, after: &Codebook, kind: &EditKind) -> Result<()> {
    after.check()?;
    if action.codebook()? != *before {
        let hint = "Note your changes, then choose Discard changes to load the file as it is now.";
        return Err(Error::new(format!("{CODEBOOK} was changed elsewhere while you were editing"), hint));
    }
    action.set_codebook(after, kind)
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct CodebookRename {
    pub variable: String,
    /// The variable's new id, if it gets one.
    pub id: Option<String>,
    /// Pairs of an old and a new value, which are applied all at once. Two values to one is a merge.
    pub values: Vec<(String, String)>,
}

/// Tells whether these renames were made in the file by hand already, and so answer the question that this raised.
fn describes_edit(edited: &EditedVariable, now: &Variable, renames: &[(String, String)]) -> bool {
    let seems = |from: &str| edited.values.iter().find(|(old, _)| same_name(old, from)).map(|(_, new)| new.as_deref());
    let fits = renames.iter().all(|(from, to)| seems(from).is_some() && now.category_named(to).is_some());
    let is_as_it_seems = edited.is_ambiguous && renames.iter().all(|(from, to)| seems(from) == Some(Some(to)));
    edited.holds.is_none()
        && fits
        && (is_as_it_seems || renames.iter().any(|(from, _)| now.category_named(from).is_none()))
}

pub fn rename(context: &Context, CodebookRename { variable, id, values }: CodebookRename) -> Result<ActionOutcome> {
    let study = context.open_study()?;
    let snapshot = study.snapshot()?;
    let position = snapshot.position(&variable)?;
    let old = &snapshot.codebook.variables[position];
    let edited = edited_variables(&study.store, &snapshot)?.into_iter().find(|it| it.variable == old.id);
    if id.is_none() && edited.is_some_and(|edited| describes_edit(&edited, old, &values)) {
        let answer = CarryoverAnswer { variable, holds: true, votes: false, renames: values.into_iter().collect() };
        return rule_on_labels(context, answer).map(|answered| answered.outcome);
    }
    let (mut new, became) = renaming::rename(old, &values)?;
    new.id = id.map_or(new.id, |id| id.trim().into());
    let is_merge = new.categories.len() < old.categories.len();
    let (verb, link) = if is_merge { ("Merged", "into") } else { ("Renamed", "to") };
    let moved = became.iter().filter(|(from, to)| from != to).map(|(from, to)| format!("\"{from}\" {link} \"{to}\""));
    let moved = Vec::from_iter(moved);
    let moved = listing(moved.iter().map(String::as_str));
    let summary = match (new.id == old.id, moved.is_empty()) {
        (true, _) => format!("{verb} {moved} in \"{}\"", old.id),
        (false, true) => format!("Renamed the variable \"{}\" to \"{}\"", old.id, new.id),
        (false, false) => format!("Renamed the variable \"{}\" to \"{}\", and in it {moved}", old.id, new.id),
    };
    let mut after = snapshot.codebook.clone();
    after.variables[position] = new;
    context.act(&study, Reach::AddsOrRenames, |action| {
        replace(action, &snapshot.codebook, &after, &EditKind::Rename(position, &became))?;
        if after != snapshot.codebook {
            action.summary = summary;
        }
        if is_merge {
            action.note_change(Change::Votes { after: study.store.last_batch()?, import: None });
            action.notes.extend(renaming::merge_notes(old, &became).map(Into::into));
        }
        Ok(())
    })
}

#[derive(Debug, Serialize, TS)]
pub struct CarryoverAnswered {
    pub variable: String,
    pub holds: bool,
    /// The earlier values that are gone, and whose labels stay out of the results.
    pub lost_values: BTreeSet<String>,
    #[serde(flatten)]
    pub outcome: ActionOutcome,
}

/// Records whether labels still hold after an edit.
pub fn rule_on_labels(context: &Context, answer: CarryoverAnswer) -> Result<CarryoverAnswered> {
    let study = context.open_study()?;
    let snapshot = study.snapshot()?;
    let id = &snapshot.codebook.variable(&answer.variable)?.id;
    let edited = edited_variables(&study.store, &snapshot)?.into_iter().find(|edited| edited.variable == *id);
    let (lost_values, mut outcome) = context.record(&study, Reach::MayRemove, |action| {
        action.summary = match (answer.holds, answer.votes) {
            (false, _) => format!("Said that the earlier labels of \"{id}\" are outdated"),
            (true, false) => format!("Said that the earlier labels of \"{id}\" still hold"),
            (true, true) => format!("Said that only the spelling of \"{id}\" changed"),
        };
        action.answer(&answer)
    })?;
    let staying = edited.map(|edited| edited.set_aside).filter(|counts| !answer.holds && !counts.is_empty());
    outcome.sentences.extend(staying.map(|counts| format!("Left out of the results: {counts}.")));
    Ok(CarryoverAnswered { variable: answer.variable, holds: answer.holds, lost_values, outcome })
}

/// Gives the ids of the variables that have labels but are no longer in the codebook.
pub(crate) fn removed_variables(store: &super::store::Store, snapshot: &StudySnapshot) -> Result<BTreeSet<String>> {
    let used = store.uses()?.into_iter().filter_map(|(used, _)| snapshot.lineage.definitions.get(&used));
    let removed = used.filter(|definition| snapshot.position_of_key(definition.variable).is_none());
    Ok(removed.map(|definition| snapshot.lineage.of(definition.variable)[0].1.id.clone()).collect())
}

/// A column of the items that looks like labels, from which the form can start a variable.
#[derive(Debug, Serialize, TS)]
pub struct LikelyLabelColumn {
    pub name: String,
    pub values: BTreeSet<String>,
}

pub fn label_columns(context: &Context, (): ()) -> Result<Vec<LikelyLabelColumn>> {
    const ITEMS_READ: usize = 2_000;
    const MOST_VALUES: usize = 30;
    let items = context.open_study()?.store.first_items(ITEMS_READ)?;
    let mut columns: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
    for (name, cell) in items.iter().flat_map(|item| &item.metadata) {
        let value = cell_text(cell).trim().to_owned();
        columns.entry(name).or_default().extend((!value.is_empty()).then_some(value));
    }
    columns.retain(|_, values| (2..=MOST_VALUES.min(items.len() / 2)).contains(&values.len()));
    Ok(columns.into_iter().map(|(name, values)| LikelyLabelColumn { name: name.clone(), values }).collect())
}
