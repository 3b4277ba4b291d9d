//! Pages of items and decisions for the window.

pub mod item;

use moot_core::codebook::VariableType;
use moot_core::jury::rules::Stage;
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::import::cell_text;
use crate::record::Lens;
use crate::report::reference;
use crate::store::{CoderKind, DecisionFilter, DecisionRow, ItemFilter, Key, Store};
use crate::{Code, Context, Error, Result, sample};

const PAGE: usize = 50;
const EXCERPT_CHARACTERS: usize = 600;

#[derive(Debug, Serialize, TS)]
pub struct Page<T> {
    pub rows: Vec<T>,
    /// What to pass as `after` for the next page, if there may be one.
    pub next: Option<Key>,
    /// How many rows all pages hold, where that is quick to know.
    pub total: Option<u64>,
}

#[derive(Debug, Deserialize, TS)]
pub struct ItemQuery {
    pub search: String,
    pub sample_only: bool,
    pub after: Key,
}

#[derive(Debug, Serialize, TS)]
pub struct ItemLine {
    pub key: Key,
    pub id: String,
    pub excerpt: String,
    pub in_sample: bool,
    pub metadata: Vec<(String, String)>,
}

pub fn items(context: &Context, ItemQuery { search, sample_only, after }: ItemQuery) -> Result<Page<ItemLine>> {
    let study = context.open_study()?;
    if after == 0 {
        sample::refresh(&study.store, &study.settings()?.sample)?;
    }
    let items = study.store.items(&ItemFilter { search: search.trim(), sample_only, after }, PAGE)?;
    let next = items.get(PAGE - 1).map(|last| last.key);
    let rows = items.into_iter().map(|item| ItemLine {
        metadata: item.metadata.iter().map(|(name, cell)| (name.clone(), excerpt(&cell_text(cell)))).collect(),
        excerpt: excerpt(&item.text),
        key: item.key,
        id: item.id,
        in_sample: item.in_sample,
    });
    Ok(Page { rows: rows.collect(), next, total: None })
}

pub(crate) fn excerpt(text: &str) -> String {
    text.char_indices().nth(EXCERPT_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

#[derive(Debug, Deserialize, TS)]
pub struct DecisionQuery {
    pub variable: String,
    pub stage: Option<Stage>,
    /// The jury's value, or one category of its list.
    pub value: Option<Value>,
    pub reference_value: Option<Value>,
    pub only: Option<Only>,
    pub search: String,
    /// The person has agreed to see labels of items that they have yet to label.
    pub reveal: bool,
    pub after: Key,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Only {
    Flipped,
    Failed,
    /// The jury differs from the reference.
    Differs,
}

#[derive(Debug, Serialize, TS)]
pub struct DecisionLine {
    pub item: Key,
    pub id: String,
    pub excerpt: String,
    pub value: Option<Value>,
    pub stage: Stage,
    pub flipped: bool,
    pub failed_votes: usize,
    pub reference: Option<Value>,
    pub differs: bool,
}

pub fn decisions(context: &Context, query: DecisionQuery) -> Result<Page<DecisionLine>> {
    let study = context.open_study()?;
    let (store, lens, person) =
        (&study.store, Lens::new(&study.store, study.codebook()?)?, context.engine.home.person()?);
    if !query.reveal {
        guard_blindness(store, &lens, &person)?;
    }
    let position = lens.position(&query.variable)?;
    let (variable, scope) = (&lens.codebook.variables[position], lens.scope(position));
    let reference = reference::coder(store, &lens, position, study.settings()?.reference.as_deref())?;
    let differs = |truth: &Value, decision: &DecisionRow| {
        decision.value.as_ref().is_none_or(|value| !variable.same(truth, value))
    };

    let mut among = (query.reference_value.is_some() || query.only == Some(Only::Differs)).then(Vec::new);
    if let Some((among, reference)) = among.as_mut().zip(reference) {
        for one in reference::sampled(store, &lens)? {
            if let Some((truth, decision)) =
                one.record.blind_value(position, reference.key).zip(store.decision(scope, one.item)?)
                && query.reference_value.as_ref().is_none_or(|wanted| wanted == truth)
                && (query.only != Some(Only::Differs) || differs(truth, &decision))
            {
                among.push(one.item);
            }
        }
    }
    let filter = DecisionFilter {
        stage: query.stage,
        value: query.value.as_ref().filter(|_| variable.kind != VariableType::Text),
        flipped: query.only == Some(Only::Flipped),
        failed: query.only == Some(Only::Failed),
        search: query.search.trim(),
        among: among.as_deref(),
    };
    let (total, decisions) = store.decisions(scope, &filter, query.after, PAGE)?;
    store.record_exposure(&person, &decisions.iter().map(|decision| decision.item).collect::<Vec<_>>(), false)?;

    let next = decisions.get(PAGE - 1).map(|last| last.item);
    let line = |decision: DecisionRow| {
        let (item, record) = (store.item(decision.item)?, lens.record(store, decision.item)?);
        let truth = reference.and_then(|reference| record.blind_value(position, reference.key));
        let differs = truth.is_some_and(|truth| differs(truth, &decision));
        let DecisionRow { value, stage, flipped, failed_votes, .. } = decision;
        let (excerpt, reference) = (excerpt(&item.text), truth.cloned());
        Ok(DecisionLine {
            item: item.key,
            id: item.id,
            excerpt,
            value,
            stage,
            flipped,
            failed_votes,
            reference,
            differs,
        })
    };
    Ok(Page { rows: decisions.into_iter().map(line).collect::<Result<_>>()?, next, total: Some(total) })
}

/// Stops a coder who still has sample items to label from seeing others' labels unawares.
pub(crate) fn guard_blindness(store: &Store, lens: &Lens, person: &str) -> Result<()> {
    let Some(coder) = lens.coder(person).filter(|coder| coder.kind == CoderKind::Human) else { return Ok(()) };
    match store.unseen_sample_items(person, coder.key)? {
        0 => Ok(()),
        items => Err(Error::new(
            format!("you still have {items} sample items to label"),
            "Once you have seen another coder's label for an item, your own no longer counts as blind.",
        )
        .with_code(Code::NeedsConsent)),
    }
}
