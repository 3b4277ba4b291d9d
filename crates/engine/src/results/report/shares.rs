//! Each category's share of the corpus, corrected for the labeller's errors.

use std::collections::HashMap;

use moot_base::{Error, Result};
use moot_core::codebook::VariableType;
use moot_core::jury::{CALIBRATED, FINAL, SUPERVISED};
use moot_core::keys::ItemKey;
use moot_core::limits;
use moot_core::stats::shares::{self, SampleObservation, Share};
use moot_core::value::Value;
use moot_formats::read::rows::cell_text;
use serde::Serialize;
use ts_rs::TS;

use super::matrix::{CoderColumn, LabelMatrix};
use super::{corpus::FinishedCorpusRun, scores::ReferenceScores};
use crate::study::store::{CoderKind, Metadata, Store};

/// A labeller with gaps may have left out items of one kind, so it must cover nearly all of what it stands for.
const NEARLY_ALL: f64 = 0.95;
const MOST: f64 = 0.5;
/// With fewer reference items, an interval would say next to nothing.
const FEWEST_IN_A_GROUP: usize = 10;

#[derive(Debug, Default, Serialize, TS)]
pub struct SharesReport {
    /// The coder whose labels of other items narrow the intervals. Null where the reference labels are all there is.
    pub labeller: Option<String>,
    pub reference_items: usize,
    /// The number of items with no reference label, or in a stratified sample of all that the labeller labelled.
    pub other_items: usize,
    pub categories: Vec<CategoryShare>,
    /// Why there are no categories.
    pub undefined: Option<String>,
    /// The column of the items' metadata whose values are the groups.
    pub by: Option<String>,
    pub groups: Vec<GroupShares>,
}

#[derive(Debug, Serialize, TS)]
pub struct GroupShares {
    /// The group's value in the column. It is empty for the items that have none.
    pub group: String,
    pub reference_items: usize,
    pub other_items: usize,
    pub categories: Vec<CategoryShare>,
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
    pub keys: Vec<ItemKey>,
}

/// Picks the model that labelled the largest unbiased part of the corpus, and gives the rows of that part.
pub(crate) fn labeller<'p>(
    matrix: &'p LabelMatrix,
    headline: &ReferenceScores,
    corpus: u64,
) -> Option<(&'p CoderColumn<'p>, Vec<usize>)> {
    let (is_stratified, outside) = (matrix.is_stratified(), corpus as f64 - matrix.drawn as f64);
    let known = |row: usize| matrix.truths.get(row).is_some_and(|truth| !truth.is_empty());
    let fair_part = |column: &'p CoderColumn<'p>| {
        let rows = || column.answers().filter(|(_, value)| value.is_some()).map(|(row, _)| row);
        let covers_sample = rows().filter(|&row| row < matrix.drawn).count() as f64 >= NEARLY_ALL * matrix.drawn as f64;
        let covers_rest = rows().filter(|&row| row >= matrix.drawn).map(|row| matrix.rows[row].weight).sum::<f64>()
            >= NEARLY_ALL * outside;
        let part: Vec<usize> = match (covers_rest, is_stratified) {
            // Where chances differ, what the draw leaves is no fair part; only the whole is.
            (true, true) => rows().collect(),
            (true, false) => rows().filter(|&row| !known(row)).collect(),
            (false, false) => rows().filter(|&row| row < matrix.drawn && !known(row)).collect(),
            (false, true) => vec![],
        };
        (covers_sample && !part.is_empty()).then_some((column, part))
    };
    let is_model = |column: &&CoderColumn| column.kind != CoderKind::Human && column.name != SUPERVISED;
    let models = matrix.columns.iter().filter(is_model).filter(|column| !matrix.is_reference(column));
    let preferred = [Some(CALIBRATED), Some(FINAL), headline.best.as_deref()];
    let rank = |name: &str| preferred.iter().position(|wanted| *wanted == Some(name)).unwrap_or(preferred.len());
    models.filter_map(fair_part).min_by_key(|(column, part)| (std::cmp::Reverse(part.len()), rank(column.name)))
}

/// A labeller's labels of the items that have no reference label, or in a stratified sample of all.
#[derive(Default)]
struct UnreferencedLabels {
    /// The number of labels that were read. They may stand for more items.
    read: usize,
    weight: f64,
    categories: HashMap<String, f64>,
}

impl UnreferencedLabels {
    fn add(&mut self, value: Option<&Value>, weight: f64) {
        (self.read, self.weight) = (self.read + 1, self.weight + weight);
        for part in value.into_iter().flat_map(Value::parts) {
            *self.categories.entry(part.to_string()).or_default() += weight;
        }
    }
}

/// The labeller's labels and the rows with a reference label, for the whole corpus or one group.
#[derive(Default)]
struct ShareInputs {
    others: UnreferencedLabels,
    known: Vec<usize>,
}

/// `by` is a column of the items' metadata.
pub(super) fn of(
    matrix: &LabelMatrix,
    headline: &ReferenceScores,
    store: &Store,
    labelled: Option<&FinishedCorpusRun>,
    by: Option<&str>,
) -> Result<Option<SharesReport>> {
    let values: Vec<Value> = match matrix.variable.kind {
        _ if headline.reference_items.used == 0 => return Ok(None),
        VariableType::Text => return Ok(None),
        VariableType::Boolean => vec![Value::Flag(true), Value::Flag(false)],
        _ => matrix.variable.categories.iter().map(|category| Value::One(category.value.clone())).collect(),
    };
    let has_reference = |row: &usize| !matrix.truths[*row].is_empty();
    // A run corrects the shares of the items that it knew, unless it knew too few of today's reference labels.
    let knows_most = |run: &&FinishedCorpusRun| {
        let known = Vec::from_iter((0..matrix.drawn).filter(has_reference));
        !run.is_redrawn || known.iter().filter(|&&row| run.covers(row)).count() as f64 >= MOST * known.len() as f64
    };
    let labelled = labelled.filter(knows_most);
    let is_covered = |row: &usize| labelled.is_none_or(|run| run.covers(*row));
    let is_known = |row: &usize| has_reference(row) && is_covered(row);
    let reference_items = (0..matrix.drawn).filter(is_known).count();
    if headline.reference_items.not_blind > 0 {
        let undefined = Some("the reference labelled some drawn items only after seeing others' labels, so the rest are no random sample".into());
        return Ok(Some(SharesReport { reference_items, undefined, ..SharesReport::default() }));
    }
    let (column, rows) = match labelled {
        Some(_) => (
            None,
            (0..matrix.drawn).filter(is_covered).filter(|row| matrix.is_stratified() || !is_known(row)).collect(),
        ),
        None => labeller(matrix, headline, store.item_count()?).map_or((None, vec![]), |(it, rows)| (Some(it), rows)),
    };
    let predicted = |row: usize| labelled.map_or_else(|| column?.value(row), |labelled| labelled.value(row));
    // A drawn item has weight 1 here. Any other item also stands for its neighbours that were not read.
    let weight = |row: usize| if row < matrix.drawn { 1.0 } else { matrix.rows[row].weight };

    let mut whole = ShareInputs { known: (0..matrix.drawn).filter(is_known).collect(), ..ShareInputs::default() };
    if let Some(FinishedCorpusRun { tally, .. }) = labelled {
        let categories = tally.categories.iter().map(|(category, &items)| (category.clone(), items as f64)).collect();
        whole.others = UnreferencedLabels { read: tally.items, weight: tally.items as f64, categories };
    }
    rows.iter().for_each(|&row| whole.others.add(predicted(row), weight(row)));

    let mut groups = ShareGroups { column: by.unwrap_or_default(), parts: HashMap::new() };
    if by.is_some() {
        let metadata = |row: usize| store.item(matrix.rows[row].key).map(|item| item.metadata);
        for &row in &whole.known {
            groups.of(&metadata(row)?)?.known.push(row);
        }
        for &row in &rows {
            groups.of(&metadata(row)?)?.others.add(predicted(row), weight(row));
        }
        if labelled.is_some() {
            store.each_corpus_decision(matrix.snapshot.scope(matrix.position), true, |one| {
                groups.of(&one.metadata.unwrap_or_default()).map(|part| part.others.add(one.value.as_ref(), 1.0))
            })?;
        }
    }

    let categories = |part: &ShareInputs, fewest| {
        values.iter().map(|value| category(matrix, part, value, &predicted, fewest)).collect()
    };
    let groups = groups.sorted().into_iter().map(|(group, part)| GroupShares {
        group,
        reference_items: part.known.len(),
        other_items: part.others.read,
        categories: categories(&part, FEWEST_IN_A_GROUP),
    });
    Ok(Some(SharesReport {
        labeller: labelled.map(|_| FINAL).or(column.map(|column| column.name)).map(String::from),
        reference_items,
        other_items: whole.others.read,
        undefined: None,
        categories: categories(&whole, 1),
        by: by.map(String::from),
        groups: groups.collect(),
    }))
}

fn category<'v>(
    matrix: &LabelMatrix,
    ShareInputs { others, known }: &ShareInputs,
    value: &Value,
    predicted: &impl Fn(usize) -> Option<&'v Value>,
    fewest: usize,
) -> CategoryShare {
    let holds = |label: &Value| {
        matches!((label, value), (Value::Many(all), Value::One(one)) if all.contains(one)) || label == value
    };
    let observed = Vec::from_iter(known.iter().map(|&row| SampleObservation {
        truth: matrix.truths[row].iter().filter(|label| holds(label)).count() as f64 / matrix.truths[row].len() as f64,
        predicted: f64::from(predicted(row).is_some_and(holds)),
        weight: matrix.rows[row].weight,
    }));
    let uncorrected =
        (others.read > 0).then(|| others.categories.get(&value.to_string()).unwrap_or(&0.0) / others.weight);
    let positives = (uncorrected.unwrap_or(0.0) * others.read as f64).round() as usize;
    let share = match known.len() < fewest {
        true => Err(format!("fewer than {fewest} of its items have a reference label")),
        false => shares::corrected(&observed, others.read, positives).map_err(|why| why.reason().into()),
    };
    let given = known.iter().filter(|&&row| matrix.truths[row].iter().any(holds));
    let keys = given.map(|&row| matrix.rows[row].key).collect();
    let undefined = share.as_ref().err().cloned();
    CategoryShare { value: value.clone(), share: share.ok(), undefined, uncorrected, keys }
}

struct ShareGroups<'a> {
    column: &'a str,
    parts: HashMap<String, ShareInputs>,
}

impl ShareGroups<'_> {
    fn of(&mut self, metadata: &Metadata) -> Result<&mut ShareInputs> {
        let group = metadata.get(self.column).map(|cell| cell_text(cell).trim().to_owned()).unwrap_or_default();
        if self.parts.len() == limits::GROUPS && !self.parts.contains_key(&group) {
            let (column, most) = (self.column, limits::GROUPS);
            let message = format!("\"{column}\" has over {most} different values, too many to give shares for");
            return Err(Error::new(message, "Choose a coarser column, such as a year in place of a date."));
        }
        Ok(self.parts.entry(group).or_default())
    }

    /// Sorts the groups: numbers by size, then words, and last the items that have no value.
    fn sorted(self) -> Vec<(String, ShareInputs)> {
        let mut parts = Vec::from_iter(self.parts);
        let number = |group: &str| group.parse().unwrap_or(f64::INFINITY);
        parts.sort_by(|(a, _), (b, _)| number(a).total_cmp(&number(b)).then((a.is_empty(), a).cmp(&(b.is_empty(), b))));
        parts
    }
}
