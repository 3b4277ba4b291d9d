//! Pages of items and decisions for the window.

pub mod item;
mod scan;

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use moot_base::{Error, Result};
use moot_core::codebook::{VariableType, same_name};
use moot_core::jury::{FINAL, rules::Stage};
use moot_core::keys::ItemKey;
use moot_core::stats::score::credit;
use moot_core::value::Value;
use moot_formats::read::rows::cell_text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::labels::judged_items::{self, JudgedItem};
use crate::labels::{preview::excerpt, reference::Reference};

use crate::study::store::{DecisionFilter, Item, Store};
use crate::study::{Context, current::guard_blindness, sample};

pub(crate) const PAGE: usize = 50;
/// With more decisions than this, a list does not count those that match.
const MOST_COUNTED: usize = 20_000;
const LONGEST_SEARCH: usize = 1_000;

#[derive(Debug, Serialize, TS)]
pub struct Page<T, K> {
    pub rows: Vec<T>,
    /// What to pass as `after` for the next page, if there may be one.
    pub next: Option<K>,
    /// How many rows all pages hold, where that is quick to know.
    pub total: Option<u64>,
}

#[derive(Debug, Deserialize, TS)]
pub struct ItemQuery {
    pub search: String,
    pub sample_only: bool,
    pub after: ItemKey,
}

#[derive(Debug, Serialize, TS)]
pub struct ItemLine {
    pub key: ItemKey,
    pub id: String,
    pub excerpt: String,
    pub in_sample: bool,
    pub metadata: Vec<(String, String)>,
}

pub fn items(context: &Context, query: ItemQuery) -> Result<Page<ItemLine, ItemKey>> {
    let ItemQuery { search, sample_only, after } = query;
    let study = context.open_study()?;
    if after == ItemKey::NONE {
        sample::refresh(&study.store, &study.settings()?.sample)?;
    }
    let search = checked(&search)?;
    let find = |store: &Store, keys| store.search_items(search, keys, sample_only, PAGE);
    let keys = scan::first(context, &study.store, (after, PAGE), find)?;
    let items = keys.into_iter().map(|key| study.store.item(key)).collect::<Result<Vec<_>>>()?;
    let next = items.get(PAGE - 1).map(|last| last.key);
    // A column named after a variable holds someone's answers, which a person may be about to give blind.
    let variables = study.codebook().map(|codebook| codebook.variables).unwrap_or_default();
    let gives_away = |item: &Item, column: &str| item.in_sample && variables.iter().any(|it| same_name(&it.id, column));
    let rows = items.into_iter().map(|item| ItemLine {
        metadata: (item.metadata.iter().filter(|(name, _)| !gives_away(&item, name)))
            .map(|(name, cell)| (name.clone(), excerpt(&cell_text(cell))))
            .collect(),
        excerpt: excerpt(&item.text),
        key: item.key,
        id: item.id,
        in_sample: item.in_sample,
    });
    Ok(Page { rows: rows.collect(), next, total: None })
}

fn checked(search: &str) -> Result<&str> {
    let too_long =
        || Error::new(format!("a search has at most {LONGEST_SEARCH} characters"), "Search for a part of it.");
    Some(search.trim()).filter(|search| search.chars().count() <= LONGEST_SEARCH).ok_or_else(too_long)
}

#[derive(Debug, Deserialize, TS)]
pub struct DecisionQuery {
    pub variable: String,
    pub stage: Option<Stage>,
    /// The jury's value, or one category of its list.
    pub value: Option<Value>,
    /// The items behind a figure of the report. They are listed whether or not the jury decided them.
    pub among: Option<Vec<ItemKey>>,
    pub only: Option<DecisionKind>,
    pub search: String,
    /// Whether the person agrees to see labels of items that they have yet to label.
    pub reveal: bool,
    pub after: ItemKey,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DecisionKind {
    Flipped,
    Failed,
    /// The jury differs from the reference.
    Differs,
}

#[derive(Debug, Serialize, TS)]
pub struct DecisionLine {
    pub item: ItemKey,
    pub id: String,
    pub excerpt: String,
    /// The jury's value, or the supervisor's once one has ruled.
    pub value: Option<Value>,
    pub stage: Option<Stage>,
    pub flipped: bool,
    pub failed_votes: usize,
    pub differs: bool,
    /// Whether it was given under earlier wording.
    pub is_stale: bool,
}

pub fn decisions(context: &Context, query: DecisionQuery) -> Result<Page<DecisionLine, ItemKey>> {
    let study = context.open_study()?;
    let (store, snapshot, person) = (&study.store, study.snapshot()?, context.home.person()?);
    if !query.reveal {
        guard_blindness(store, &snapshot, &person)?;
    }
    let position = snapshot.position(&query.variable)?;
    let (variable, scope) = (&snapshot.codebook.variables[position], snapshot.scope(position));
    let reference = Reference::find(store, &snapshot, position, study.settings()?.reference.as_deref())?;
    let differs = |truth: &[Value], value: Option<&Value>| !truth.is_empty() && credit(variable, truth, value) < 1.0;

    let mut among = query.among;
    if query.only == Some(DecisionKind::Differs) {
        let (mut differing, wanted) = (vec![], among.map(HashSet::<ItemKey>::from_iter));
        let is_wanted = |row: &JudgedItem| wanted.as_ref().is_none_or(|wanted| wanted.contains(&row.key));
        for row in judged_items::sample(store, &snapshot)?.into_iter().filter(is_wanted) {
            let decision = store.ruled_decision(scope, row.key)?;
            if decision.is_some_and(|decision| differs(&reference.truth(&row.record), decision.value.as_ref())) {
                differing.push(row.key);
            }
        }
        among = Some(differing);
    }
    let filter = DecisionFilter {
        stage: query.stage,
        value: query.value.as_ref().filter(|_| variable.kind != VariableType::Text),
        flipped: query.only == Some(DecisionKind::Flipped),
        failed: query.only == Some(DecisionKind::Failed),
        search: checked(&query.search)?,
        among: among.as_deref(),
    };
    let page_of = |all: Vec<ItemKey>| {
        (Some(all.len() as u64), Vec::from_iter(all.into_iter().filter(|&item| item > query.after).take(PAGE)))
    };
    let (total, items) = match filter {
        DecisionFilter { among: Some(all), stage: None, value: None, flipped: false, failed: false, search: "" } => {
            page_of(BTreeSet::from_iter(all).into_iter().copied().collect())
        }
        _ if store.has_more_decisions_than(scope, MOST_COUNTED)? => {
            let find = |store: &Store, keys: RangeInclusive<ItemKey>| {
                // Reading the texts in a row is several times as fast as looking each up.
                let is_absent =
                    !filter.search.is_empty() && store.search_items(filter.search, keys.clone(), false, 1)?.is_empty();
                if is_absent { Ok(vec![]) } else { store.decided_items(scope, &filter, keys, PAGE) }
            };
            (None, scan::first(context, store, (query.after, PAGE), find)?)
        }
        _ => page_of(store.decided_items(scope, &filter, ItemKey::NONE..=ItemKey::MAX, usize::MAX)?),
    };
    store.record_exposure(&person, &items, false)?;

    let line = |&key: &ItemKey| {
        let (item, record, decision) =
            (store.item(key)?, snapshot.record(store, key)?, store.ruled_decision(scope, key)?);
        let truth = reference.truth(&record);
        Ok(DecisionLine {
            item: key,
            id: item.id,
            excerpt: excerpt(&item.text),
            differs: decision.as_ref().is_some_and(|decision| differs(&truth, decision.value.as_ref())),
            stage: decision.as_ref().map(|decision| decision.stage),
            flipped: decision.as_ref().is_some_and(|decision| decision.flipped),
            failed_votes: decision.as_ref().map_or(0, |decision| decision.failed_votes),
            is_stale: snapshot
                .coder(FINAL)
                .and_then(|jury| record.get(position, jury.key, true))
                .is_some_and(|it| it.is_stale),
            value: decision.and_then(|decision| decision.value),
        })
    };
    Ok(Page { rows: items.iter().map(line).collect::<Result<_>>()?, next: items.get(PAGE - 1).copied(), total })
}
