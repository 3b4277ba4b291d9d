//! Imports traces. Each problem is stored once, however many traces are about it, and is no item of the codebook.

use std::collections::BTreeSet;

use moot_base::{Error, Remedy, Result};
use moot_core::keys::{ItemKey, TraceKey};
use moot_core::traces::record::{self, RaterLabels, RecordFields, TraceRecord};
use moot_core::traces::{JudgingMode, Ratings};
use moot_core::{codebook::same_name, digest, limits, problem::count, problem::excerpt};
use moot_formats::read::rows::{TableFile, TableRow, too_many_items};
use moot_formats::read::table::Table;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ContentIds, all_or_nothing, labels::RepeatPolicy};
use crate::study::folder::file_name;
use crate::study::history::{ActionOutcome, Reach};
use crate::study::store::{ExistingItem, Metadata, PendingImport, RatedSteps, Store, TraceRow};
use crate::study::{Context, current::ratings};

const USUAL_RATER: &str = "gold";
const UNNAMED_AUTHOR: &str = "imported";

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct TracesImport {
    pub file: TableFile,
    /// The rater whose step labels the file holds. Null means "gold".
    pub coder: Option<String>,
    /// Which labels stand where that rater has labelled a trace differently before. Null makes that an error.
    pub repeats: Option<RepeatPolicy>,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct TracesImported {
    pub added: u64,
    /// The number of traces that the study already had.
    pub unchanged: u64,
    pub steps: u64,
    /// The number of traces that were given step labels.
    pub labelled: u64,
    pub coders: BTreeSet<String>,
    /// The number of problems that were new. They are kept apart from the items.
    pub items: u64,
    pub notes: Vec<String>,
    pub outcome: ActionOutcome,
}

pub fn run(context: &Context, request: TracesImport) -> Result<TracesImported> {
    let study = context.open_study()?;
    let store = &study.store;
    let rater = request.coder.as_deref().map_or(USUAL_RATER, str::trim);
    if rater.is_empty() || JudgingMode::EACH.iter().any(|mode| same_name(mode.name(), rater)) {
        let message = format!("\"{rater}\" cannot be a coder's name");
        return Err(Error::new(message, "Choose one that no mode of the jury has."));
    }
    let mut table = Table::open(&request.file, &["problem", "question", "steps", "trace"])?;
    let items_before = store.item_count()?;
    let (repeats, result) = (request.repeats, TracesImported::default());
    let mut importer = TraceImporter { store, rater, repeats, items_before, unlabelled: 0, other_answers: 0, result };
    let (file, act) = (file_name(&table.path), (&study, Reach::AddsOrRenames));
    importer.result.outcome =
        all_or_nothing(context, act, &mut table, &mut importer, TraceImporter::add_row, |importer, import, action| {
            action.summary = format!("Imported {} from {file}", count(importer.result.added, "trace"));
            store.describe_items(import, importer.result.items, &[])?;
            store.add_problems(import)
        })?;

    let TraceImporter { mut result, unlabelled, other_answers, .. } = importer;
    if request.coder.is_some() && unlabelled > 0 {
        result.notes.push(format!("{unlabelled} of the traces have no step labels, so {rater} has none for them."));
    }
    if other_answers > 0 {
        result.notes.push(format!("Traces that were there already keep the answers that they had. Records that differ in them: {other_answers}."));
    }
    Ok(result)
}

struct TraceImporter<'a> {
    store: &'a Store,
    rater: &'a str,
    repeats: Option<RepeatPolicy>,
    items_before: u64,
    unlabelled: u64,
    other_answers: u64,
    result: TracesImported,
}

impl TraceImporter<'_> {
    fn add_row(&mut self, import: PendingImport, columns: &[String], row: &TableRow) -> Result<()> {
        let field = |name: &str| {
            let mut named = columns.iter().zip(&row.cells).filter(|(column, _)| column.eq_ignore_ascii_case(name));
            named.find_map(|(_, cell)| (!cell.is_null()).then_some(cell))
        };
        let mut record = record::read(&RecordFields(&field))?;
        let (item, task) = self.item(import, row.number, &record)?;
        let content_id = || {
            digest::of(&(&record.item, &record.problem, &record.coder, &record.steps, &record.answer))[..16].to_owned()
        };
        let (id, steps) = (record.id.clone().unwrap_or_else(content_id), record.steps.len());
        let ratings = std::mem::take(&mut record.ratings);
        let trace = match self.store.trace_for_import(import, &id)? {
            // A spoken trace keeps no steps of its own to compare.
            Some((first, _)) if first.item == item && (first.steps == record.steps || first.steps.is_empty()) => {
                self.result.unchanged += 1;
                let given = [(&record.answer, &first.answer), (&record.correct_answer, &first.correct_answer)];
                self.other_answers +=
                    u64::from(!first.steps.is_empty() && given.iter().any(|(new, old)| new.is_some() && new != old));
                first.key
            }
            Some((first, file)) => {
                let place = match file {
                    Some(_) if first.source.0 == import.source(0).0 => format!("in record {}", first.source.1),
                    Some(file) => format!("in record {} of {file}, imported earlier", first.source.1),
                    None => "that was made in this study".into(),
                };
                let message = format!("the id \"{}\" belongs to another trace {place}", excerpt(&id));
                return Err(Error::new(message, "Give each trace its own id, or none."));
            }
            None => {
                (self.result.added, self.result.steps) = (self.result.added + 1, self.result.steps + steps as u64);
                let TraceRecord { coder, steps, answer, correct_answer, is_correct, .. } = record;
                let (coder, source) = (coder.unwrap_or_else(|| UNNAMED_AUTHOR.into()), import.source(row.number));
                let row = TraceRow { id, item, coder, source, task, steps, ..TraceRow::default() };
                self.store.add_trace(&TraceRow { answer, correct_answer, is_correct, ..row })?
            }
        };
        self.unlabelled += u64::from(ratings.is_empty());
        let mut labelled = false;
        for RaterLabels { rater, current, blind } in ratings {
            labelled |= self.rate(import, trace, rater.as_deref().unwrap_or(self.rater), &current, blind.as_ref())?;
        }
        self.result.labelled += u64::from(labelled);
        Ok(())
    }

    /// Gives the item that a record is about, and what was asked about it if its text is not the whole problem.
    fn item(&mut self, import: PendingImport, row: u64, record: &TraceRecord) -> Result<(ItemKey, Option<String>)> {
        let named =
            record.item.clone().or_else(|| record.problem.as_deref().map(ContentIds::first)).unwrap_or_default();
        if let Some(ExistingItem { key, text, .. }) = self.store.item_for_import(import, &named)? {
            let other_problem = record.problem.clone().filter(|problem| problem != text.trim());
            return Ok((key, record.task.clone().or(other_problem)));
        }
        let Some(problem) = &record.problem else {
            let hint = "Import the items first, or give the text in \"problem\".";
            return Err(Error::new(format!("the study has no item \"{}\"", excerpt(&named)), hint));
        };
        if problem.len() > limits::ITEM_BYTES {
            let message = format!("the problem has {} bytes, and the limit is 1 MB an item", problem.len());
            return Err(Error::new(message, "Shorten it."));
        }
        if self.items_before + self.result.items == limits::ITEMS {
            return Err(too_many_items());
        }
        self.store.add_item(import, row, &named, problem, &Metadata::new())?;
        self.result.items += 1;
        self.item(import, row, record)
    }

    /// Stores a rater's step ratings, and tells whether anything changed.
    fn rate(
        &mut self,
        import: PendingImport,
        trace: TraceKey,
        rater: &str,
        ratings: &Ratings,
        blind: Option<&Ratings>,
    ) -> Result<bool> {
        let reviews = ratings::reviews(self.store, trace, ratings.len(), Some(import))?;
        match (reviews.iter().find(|review| same_name(&review.rater, rater)), self.repeats) {
            (None, _) if ratings.iter().all(Option::is_none) => return Ok(false),
            (Some(earlier), repeats) if earlier.current == *ratings || repeats == Some(RepeatPolicy::First) => {
                return Ok(false);
            }
            (Some(_), None) => {
                let hint = "Import these under another name, or let them replace the old.";
                let message = format!("{} already has other step labels for this trace", excerpt(rater));
                return Err(Error::new(message, hint).with(Remedy::ChooseRepeats));
            }
            _ => {}
        }
        let later = blind.filter(|blind| *blind != ratings).map(|_| (ratings, false));
        for (ratings, blind) in [(blind.unwrap_or(ratings), true)].into_iter().chain(later) {
            let mut first = 1;
            for run in ratings.chunk_by(|a, b| a == b) {
                let rated =
                    RatedSteps { rater: rater.into(), steps: first..=first + run.len() - 1, rating: run[0], blind };
                self.store.add_rating(trace, &rated, Some(import))?;
                first += run.len();
            }
        }
        self.result.coders.insert(rater.into());
        Ok(true)
    }
}
