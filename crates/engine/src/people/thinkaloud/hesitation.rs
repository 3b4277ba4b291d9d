//! Ranks items by how much their coders hesitated, and compares that with how much others disagree.

use std::collections::BTreeMap;

use moot_base::Result;
use moot_core::codebook::same_name;
use moot_core::hesitation::{self, HesitationSignals};
use moot_core::keys::ItemKey;
use serde::Serialize;
use ts_rs::TS;

use crate::labels::{person::Person, preview::excerpt, takes::Takes};
use crate::study::Context;
use crate::study::store::{CoderKind, Item};

/// With fewer compared items than this, thirds of them say nothing.
const FEWEST_COMPARED: usize = 9;

#[derive(Debug, Serialize, TS)]
pub struct HesitationReport {
    pub summary: String,
    /// The items, with the most hesitant first.
    pub items: Vec<HesitantItem>,
    /// The mean disagreement in the least, the middling and the most hesitant third.
    pub thirds: Option<[f64; 3]>,
}

#[derive(Debug, Serialize, TS)]
pub struct HesitantItem {
    pub key: ItemKey,
    pub item: String,
    pub excerpt: String,
    pub coder: String,
    /// A score from 0 to 1, relative to this coder's other items.
    pub hesitation: f64,
    /// The share of other coders' blind labels that differ from this coder's.
    pub disagreement: Option<f64>,
    /// Which third of the items with a `disagreement` it is in, from the least hesitant.
    pub third: Option<usize>,
    pub signals: HesitationSignals,
}

/// Gives the report, or None where nobody has thought aloud.
pub fn run(context: &Context, (): ()) -> Result<Option<HesitationReport>> {
    let study = context.open_study()?;
    let (store, recorded) = (&study.store, study.store.recorded()?);
    if recorded.is_empty() {
        return Ok(None);
    }
    let (snapshot, settings) = (&study.snapshot()?, study.thinkaloud()?);
    let mut by_coder: BTreeMap<String, Vec<HesitantItem>> = BTreeMap::new();
    for (coder, key) in recorded {
        let person = Person::new(&coder, store, snapshot);
        let signals = Takes::read(&person, key)?.signals(&person, key, &settings)?;
        // An item that was only passed over says nothing of doubt.
        if signals.words > 0 || signals.seconds_to_confirmation.is_some() {
            let (Item { id: item, text, .. }, disagreement) = (store.item(key)?, disagreement(&person, key)?);
            let excerpt = excerpt(&text);
            let row = HesitantItem { key, item, excerpt, coder, hesitation: 0.0, disagreement, third: None, signals };
            by_coder.entry(row.coder.to_lowercase()).or_default().push(row);
        }
    }
    let mut items = vec![];
    for own in by_coder.into_values() {
        let scores = hesitation::scores(&own.iter().map(|row| &row.signals).collect::<Vec<_>>());
        items.extend(own.into_iter().zip(scores).map(|(row, hesitation)| HesitantItem { hesitation, ..row }));
    }
    items.sort_by(|a, b| b.hesitation.total_cmp(&a.hesitation));

    // To learn that others differ from one's own label is to be shown something of theirs.
    let reader = context.home.person()?;
    let shown = items.iter().filter(|row| row.disagreement.is_some() && same_name(&row.coder, &reader));
    store.record_exposure(&reader, &shown.map(|row| row.key).collect::<Vec<_>>(), false)?;

    let compared = items.iter().filter(|row| row.disagreement.is_some()).count();
    for (rank, row) in items.iter_mut().rev().filter(|row| row.disagreement.is_some()).enumerate() {
        row.third = Some(3 * rank / compared);
    }
    let third = |at: usize| {
        let part = Vec::from_iter(items.iter().filter(|row| row.third == Some(at)).filter_map(|row| row.disagreement));
        part.iter().sum::<f64>() / part.len() as f64
    };
    let thirds = (compared >= FEWEST_COMPARED).then(|| [0, 1, 2].map(third));
    let summary = match thirds {
        Some([least, _, most]) => format!(
            "Other coders differ on {:.0}% of labels in the most hesitant third of {compared} recorded items, and on {:.0}% in the least hesitant.",
            100.0 * most,
            100.0 * least
        ),
        None => format!(
            "Hesitation is set against disagreement once {FEWEST_COMPARED} recorded items also have another coder's label."
        ),
    };
    Ok((!items.is_empty()).then_some(HesitationReport { summary, items, thirds }))
}

fn disagreement(person: &Person, item: ItemKey) -> Result<Option<f64>> {
    let Some(own) = person.coder()? else { return Ok(None) };
    let (snapshot, record) = (person.snapshot, person.snapshot.record(person.store, item)?);
    let others = record.current().filter(|(_, other)| {
        other.blind && other.coder != own && snapshot.coders[&other.coder].kind != CoderKind::Derived
    });
    let variables = &snapshot.codebook.variables;
    let same = others.filter_map(|(at, other)| Some(variables[at].same(record.blind_value(at, own)?, other.value()?)));
    let (compared, differing) = same.fold((0, 0), |(all, differing), same| (all + 1, differing + u32::from(!same)));
    Ok((compared > 0).then(|| f64::from(differing) / f64::from(compared)))
}
