//! Removing items, and taking the problems of traces out of them.

use std::collections::BTreeSet;

use moot_base::{Error, Note, Remedy, Result};
use moot_core::codebook::same_name;
use moot_core::keys::ItemKey;
use moot_core::problem::{count, excerpt};
use moot_formats::read::rows::cell_text;
use serde::Deserialize;
use ts_rs::TS;

use crate::study::history::{ActionOutcome, Change, Reach};
use crate::study::store::Store;
use crate::study::{Context, StudyLock, StudySnapshot, sample};

/// The items that have one of these ids, and those that have one of these values in a column.
#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ItemChoice {
    /// The id of a text that was split stands for all of its paragraphs.
    pub ids: Vec<String>,
    /// Pairs of a column and a value.
    pub having: Vec<(String, String)>,
}

impl ItemChoice {
    /// Gives the chosen rows for which `is_wanted` holds. It fails if an id or a value has none.
    pub(super) fn find(&self, store: &Store, is_wanted: impl Fn(ItemKey) -> Result<bool>) -> Result<Vec<ItemKey>> {
        let mut chosen = BTreeSet::new();
        let mut add = |found: Vec<ItemKey>, what: String| {
            let wanted = found.into_iter().filter_map(|key| is_wanted(key).map(|is| is.then_some(key)).transpose());
            let wanted = wanted.collect::<Result<Vec<_>>>()?;
            chosen.extend(&wanted);
            let error =
                || Error::new(format!("this study has no item {what}"), "Check the spelling. Nothing was changed.");
            wanted.first().map(drop).ok_or_else(error)
        };
        for id in &self.ids {
            add(store.items_ever_named(id.trim())?, format!("\"{}\"", excerpt(id)))?;
        }
        for (column, value) in &self.having {
            let (column, mut found) = (sample::column_named(store, column, "Name another.")?, vec![]);
            store.each_metadata_ever(|key, metadata| {
                found.extend(
                    metadata.get(&column).is_some_and(|cell| same_name(&cell_text(cell), value)).then_some(key),
                );
            })?;
            add(found, format!("whose {column} is \"{}\"", excerpt(value)))?;
        }
        match chosen.is_empty() {
            true => Err(Error::new("no item is chosen", "Give their ids, or a column and a value.")),
            false => Ok(chosen.into_iter().collect()),
        }
    }
}

pub fn remove(context: &Context, choice: ItemChoice) -> Result<ActionOutcome> {
    let study = context.open_study()?;
    let _no_import = study.hold(StudyLock::Import)?;
    context.act(&study, Reach::MayRemove, |action| {
        let items = choice.find(&study.store, |key| study.store.is_item(key))?;
        action.summary = format!("Removed {}", count(items.len(), "item"));
        action.apply(Change::ItemRemoval { items })
    })
}

/// Takes the problems of traces out of the items. Their traces stay.
pub fn set_problems_apart(context: &Context, (): ()) -> Result<ActionOutcome> {
    let study = context.open_study()?;
    context.act(&study, Reach::MayRemove, |action| {
        let items = study.store.problems_among_items()?;
        if items.is_empty() {
            return Ok(());
        }
        action.summary = format!("Took {} of traces out of the items", count(items.len(), "problem"));
        action.apply(Change::Problems { items, are_problems: true })
    })
}

/// Counts the problems of traces that a study with a codebook has among its items.
pub(crate) fn stray_problems(store: &Store, snapshot: &StudySnapshot) -> Result<usize> {
    Ok(if snapshot.current.is_empty() { 0 } else { store.problems_among_items()?.len() })
}

pub(crate) fn stray_problems_note(problems: usize) -> Option<Note> {
    let text = format!("The problems of traces are among the items ({problems}), and so in the sample and the shares.");
    (problems > 0).then(|| Note::new(text, Remedy::SetProblemsApart))
}
