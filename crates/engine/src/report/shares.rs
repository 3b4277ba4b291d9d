//! Each category's share of the corpus, corrected for the labeller's errors.

use moot_core::codebook::VariableType;
use moot_core::jury::{CALIBRATED, FINAL, SUPERVISED};
use moot_core::stats::shares::{self, Observed, Share};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::headline::Headline;
use super::panel::{Column, Panel};
use crate::store::{CoderKind, Key};

/// A labeller with gaps may have left out items of one kind, so it must cover nearly all of what it stands for.
const NEARLY_ALL: f64 = 0.95;

#[derive(Debug, Serialize, TS)]
pub struct Shares {
    /// Whose labels of other items narrow the intervals. Null where the reference labels are all there is.
    pub labeller: Option<String>,
    pub reference_items: usize,
    /// Those with no reference label, or in a stratified sample all that the labeller labelled.
    pub other_items: usize,
    pub categories: Vec<CategoryShare>,
    /// Why there are no categories.
    pub undefined: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct CategoryShare {
    pub value: Value,
    /// Null where `undefined` gives a reason.
    pub share: Option<Share>,
    pub undefined: Option<String>,
    /// The share among the labeller's own labels.
    pub uncorrected: Option<f64>,
    /// The items to which the reference gives it.
    #[serde(skip)]
    pub keys: Vec<Key>,
}

/// The model that labelled the most of a fair part of the corpus, and the rows of that part with no reference label.
pub(crate) fn labeller<'p>(panel: &'p Panel, headline: &Headline, corpus: u64) -> Option<(&'p Column<'p>, Vec<usize>)> {
    let (is_stratified, outside) = (panel.is_stratified(), corpus as f64 - panel.drawn as f64);
    let known = |row: usize| panel.truths.get(row).is_some_and(|truth| !truth.is_empty());
    let fair_part = |column: &'p Column<'p>| {
        let rows = || column.answers().filter(|(_, value)| value.is_some()).map(|(row, _)| row);
        let covers_sample = rows().filter(|&row| row < panel.drawn).count() as f64 >= NEARLY_ALL * panel.drawn as f64;
        let covers_rest = rows().filter(|&row| row >= panel.drawn).map(|row| panel.rows[row].weight).sum::<f64>()
            >= NEARLY_ALL * outside;
        let part: Vec<usize> = match (covers_rest, is_stratified) {
            // Where chances differ, what the draw leaves is no fair part; only the whole is.
            (true, true) => rows().collect(),
            (true, false) => rows().filter(|&row| !known(row)).collect(),
            (false, false) => rows().filter(|&row| row < panel.drawn && !known(row)).collect(),
            (false, true) => vec![],
        };
        (covers_sample && !part.is_empty()).then_some((column, part))
    };
    let models = panel
        .columns
        .iter()
        .filter(|column| column.kind != CoderKind::Human && column.name != SUPERVISED && !panel.is_reference(column));
    let preferred = [Some(CALIBRATED), Some(FINAL), headline.best.as_deref()];
    let rank = |name: &str| preferred.iter().position(|wanted| *wanted == Some(name)).unwrap_or(preferred.len());
    models.filter_map(fair_part).min_by_key(|(column, part)| (std::cmp::Reverse(part.len()), rank(column.name)))
}

pub(super) fn of(panel: &Panel, headline: &Headline, corpus: u64) -> Option<Shares> {
    let values: Vec<Value> = match panel.variable.kind {
        _ if headline.reference_items.used == 0 => return None,
        VariableType::Text => return None,
        VariableType::Boolean => vec![Value::Flag(true), Value::Flag(false)],
        _ => panel.variable.categories.iter().map(|category| Value::One(category.value.clone())).collect(),
    };
    let (column, part) =
        labeller(panel, headline, corpus).map_or((None, vec![]), |(column, part)| (Some(column), part));
    let known = || panel.truths.iter().enumerate().filter(|(_, truth)| !truth.is_empty());
    if headline.reference_items.not_blind > 0 {
        let undefined = Some("the reference labelled some drawn items only after seeing others' labels, so the rest are no random sample".into());
        return Some(Shares {
            labeller: None,
            reference_items: known().count(),
            other_items: 0,
            categories: vec![],
            undefined,
        });
    }
    let category = |value: Value| {
        let holds = |label: &Value| {
            matches!((label, &value), (Value::Many(all), Value::One(one)) if all.contains(one)) || *label == value
        };
        let predicted = |row: usize| column.and_then(|column| column.value(row)).is_some_and(holds);
        let observed = known().map(|(row, truth)| Observed {
            truth: truth.iter().filter(|label| holds(label)).count() as f64 / truth.len() as f64,
            predicted: f64::from(predicted(row)),
            weight: panel.rows[row].weight,
        });
        // A drawn item stands for itself alone here, and another for those that were passed over beside it.
        let weight = |row: &usize| if *row < panel.drawn { 1.0 } else { panel.rows[*row].weight };
        let uncorrected = column.map(|_| {
            part.iter().filter(|&&row| predicted(row)).map(weight).sum::<f64>() / part.iter().map(weight).sum::<f64>()
                + 0.0
        });
        let positives = (uncorrected.unwrap_or(0.0) * part.len() as f64).round() as usize;
        let share = shares::corrected(&observed.collect::<Vec<_>>(), part.len(), positives);
        let keys = known().filter(|(_, truth)| truth.iter().any(holds)).map(|(row, _)| panel.rows[row].key).collect();
        CategoryShare {
            undefined: share.as_ref().err().map(|undefined| undefined.reason().into()),
            share: share.ok(),
            uncorrected,
            keys,
            value: value.clone(),
        }
    };
    let categories = values.into_iter().map(category).collect();
    Some(Shares {
        labeller: column.map(|column| column.name.into()),
        reference_items: known().count(),
        other_items: part.len(),
        undefined: None,
        categories,
    })
}
