//! What the coders' agreement says with no reference at all. The jury's sources never count here.

use std::cmp::Reverse;

use moot_core::stats::Undefined;
use moot_core::stats::agreement::{self, Agreement};
use moot_core::stats::dawid_skene::{self, CoderErrors, Latent};
use moot_core::stats::score::{Score, Scorer};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::panel::{Column, Panel};
use crate::store::{CoderKind, Key};

/// Of a crowd, only the busiest are compared pair by pair.
const MOST_PAIRED: usize = 12;
/// A label less likely than this is unsure.
pub const SURE: f64 = 0.8;

#[derive(Debug, Serialize, TS)]
pub struct Agreements {
    pub people: Agreement,
    /// The jury's members, or every model where there is no jury.
    pub members: Agreement,
    pub pairs: Vec<Pair>,
    /// The items on which the people differ, and the members.
    #[serde(skip)]
    pub disputed: [Vec<Key>; 2],
}

#[derive(Debug, Serialize, TS)]
pub struct Pair {
    pub coders: [String; 2],
    pub circular: bool,
    /// Its `accuracy` is the share of equal labels.
    #[serde(flatten)]
    pub score: Score,
    #[serde(skip)]
    pub differing: Vec<Key>,
}

/// Dawid and Skene's model of every coder's errors.
#[derive(Debug, Default, Serialize, TS)]
pub struct ErrorBars {
    pub undefined: Option<String>,
    pub items: usize,
    /// Items whose likeliest label has a probability under 0.8.
    pub unsure: usize,
    pub coders: Vec<EstimatedCoder>,
    /// Of the sample's items. `export predictions` has all.
    pub labels: Vec<LikelyLabel>,
    #[serde(skip)]
    pub unsure_items: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct EstimatedCoder {
    pub coder: String,
    #[serde(flatten)]
    pub errors: CoderErrors,
    /// Where it differs from the likeliest label.
    #[serde(skip)]
    pub differing: Vec<Key>,
}

#[derive(Debug, Serialize, TS)]
pub struct LikelyLabel {
    pub item: String,
    pub value: Value,
    pub probability: f64,
}

pub(super) fn of(panel: &Panel) -> Agreements {
    let among = |wanted: &dyn Fn(&Column) -> bool| {
        let table = panel.table(&Vec::from_iter(panel.independent().filter(|column| wanted(column))));
        let differ = |labels: &[Option<&Value>]| {
            Vec::from_iter(labels.iter().flatten()).windows(2).any(|pair| !panel.variable.same(pair[0], pair[1]))
        };
        let disputed =
            panel.rows.iter().zip(&table).filter(|(_, labels)| differ(labels)).map(|(row, _)| row.key).collect();
        (agreement::among(panel.variable, &table), disputed)
    };
    let people = among(&|column| column.kind == CoderKind::Human);
    let members =
        among(&|column| column.member || (panel.sources.voters.is_empty() && column.kind == CoderKind::Model));

    let mut busiest: Vec<(usize, &Column)> = panel.independent().enumerate().collect();
    busiest.sort_by_cached_key(|(_, column)| Reverse(column.answers().count()));
    busiest.truncate(MOST_PAIRED);
    busiest.sort_by_key(|(place, _)| *place);
    let pairs = busiest
        .iter()
        .enumerate()
        .flat_map(|(at, (_, a))| busiest[at + 1..].iter().map(move |(_, b)| pair(panel, a, b)));
    Agreements { people: people.0, members: members.0, pairs: pairs.collect(), disputed: [people.1, members.1] }
}

fn pair(panel: &Panel, a: &Column, b: &Column) -> Pair {
    let (mut scorer, mut differing) = (Scorer::new(panel.variable), vec![]);
    for (row, first, second) in a.answers().filter_map(|(row, value)| Some((row, value?, b.value(row)?))) {
        scorer.add_split(std::slice::from_ref(first), Some(second), 1.0);
        differing.extend((!panel.variable.same(first, second)).then_some(panel.rows[row].key));
    }
    Pair { coders: [a.name.into(), b.name.into()], circular: a.is_kin_of(b), score: scorer.quick_score(), differing }
}

/// The model, and the coders that are its columns.
pub(crate) fn latent<'p>(panel: &'p Panel) -> Result<(Latent, Vec<&'p Column<'p>>), Undefined> {
    let columns: Vec<&Column> = panel.independent().collect();
    dawid_skene::estimate(panel.variable, &panel.table(&columns)).map(|latent| (latent, columns))
}

pub(super) fn error_bars(panel: &Panel) -> ErrorBars {
    let (latent, columns) = match latent(panel) {
        Ok(found) => found,
        Err(undefined) => return ErrorBars { undefined: Some(undefined.reason().into()), ..ErrorBars::default() },
    };
    let likeliest: Vec<Option<(Value, f64)>> =
        panel.table(&columns).iter().map(|labels| latent.label(labels)).collect();
    let labelled = || panel.rows.iter().zip(&likeliest).filter_map(|(row, label)| Some((row, label.as_ref()?)));
    let unsure_items: Vec<Key> =
        labelled().filter(|(_, (_, probability))| *probability < SURE).map(|(row, _)| row.key).collect();
    let coders = columns.iter().enumerate().filter_map(|(at, column)| {
        let differs = |(row, value): &(usize, Option<&Value>)| {
            value.zip(likeliest[*row].as_ref()).is_some_and(|(own, (label, _))| own != label)
        };
        let differing = column.answers().filter(differs).map(|(row, _)| panel.rows[row].key).collect();
        Some(EstimatedCoder { coder: column.name.into(), errors: latent.coder(at)?, differing })
    });
    let drawn = panel.rows[..panel.drawn].iter().zip(&likeliest).filter_map(|(row, label)| {
        label.clone().map(|(value, probability)| LikelyLabel { item: row.id.clone(), value, probability })
    });
    ErrorBars {
        undefined: None,
        items: labelled().count(),
        unsure: unsure_items.len(),
        coders: coders.collect(),
        labels: drawn.collect(),
        unsure_items,
    }
}
