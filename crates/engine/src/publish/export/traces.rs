//! Exports traces with their verdicts and ratings, the marks between them, and step ratings as process-reward data.

use std::io::Write;

use moot_base::{Error, Note, ProgressUnit, Remedy, Result};
use moot_core::codebook::same_name;
use moot_core::keys::TraceKey;
use moot_core::problem::{count, listing};
use moot_core::traces::reward_labels;
use moot_formats::write::table::{ExportFormat, TableWriter};
use serde_json::{Map, Value as Json, json};

use super::{Exported, Exporter};
use crate::labels::traces::{Trace, TraceLoader};
use crate::people::traces::view::verdict_views;
use crate::study::store::{MarkKind, TraceMark};

const MARK: [&str; 12] = [
    "item",
    "kind",
    "trace",
    "coder",
    "step",
    "text",
    "other_trace",
    "other_coder",
    "other_step",
    "other_text",
    "note",
    "by",
];

impl Exporter<'_> {
    fn each_trace(&self, loader: &TraceLoader, mut visit: impl FnMut(Trace) -> Result<()>) -> Result<()> {
        let (mut done, mut after, total) = (0, Default::default(), loader.store.trace_count()?);
        loop {
            self.context.task.advance("Exporting", done, total, ProgressUnit::Items)?;
            let keys = loader.store.trace_keys("", false, after, 1024)?;
            let Some(&last) = keys.last() else { return Ok(()) };
            (done, after) = (done + keys.len() as u64, last);
            keys.into_iter().try_for_each(|key| visit(loader.trace(key)?))?;
        }
    }

    pub(super) fn traces(&self, out: &mut dyn Write) -> Result<u64> {
        const COLUMNS: [&str; 19] = [
            "id",
            "item",
            "coder",
            "origin",
            "problem",
            "task",
            "steps",
            "answer",
            "correct_answer",
            "is_correct",
            "retry_of",
            "feedback",
            "ratings",
            "blind_ratings",
            "defects",
            "verdicts",
            "debate",
            "wrong_reason",
            "marks",
        ];
        let loader = TraceLoader::new(self.study)?;
        let mut sheet = self.table(out, COLUMNS)?;
        self.each_trace(&loader, |trace| {
            let (reviews, key) = (loader.reviews(&trace)?, Some(trace.row.key));
            let (mut defects, mut verdicts, mut debate) = (vec![], vec![], None);
            for verdict in verdict_views(&loader, &trace)? {
                for defect in &verdict.defects {
                    let mut fields = Map::from_iter([("coder".into(), json!(verdict.judge))]);
                    fields.extend(json!(defect).as_object().cloned().unwrap_or_default());
                    defects.push(fields);
                }
                verdicts.push(json!({
                    "coder": verdict.judge, "defects": verdict.defects.len(), "dropped": verdict.dropped,
                    "failure": verdict.failure, "usage": verdict.usage,
                }));
                debate = debate.or(verdict.debate);
            }
            let mut marks = loader.store.trace_marks(trace.item.key)?;
            marks.retain(|one| one.mark.trace.is_none() || one.mark.trace == key || one.mark.other_trace == key);
            let wrong_reason = marks.iter().any(|one| one.mark.kind == MarkKind::WrongReason);
            let described =
                |mark| Ok(Map::from_iter(MARK.map(String::from).into_iter().zip(mark_cells(&loader, mark)?)));
            let marks = marks.iter().map(described).collect::<Result<Vec<_>>>()?;
            let row = &trace.row;
            let steps = self.format.nested(json!(trace.reasoning.steps));
            let retry_of = row.retry_of.map(|first| loader.store.trace_id(first)).transpose()?;
            let mut cells =
                Vec::from(cells![row.id, trace.item.id, row.coder, row.origin, trace.item.text, row.task, steps]);
            cells.extend(cells![row.answer, row.correct_answer, row.is_correct, retry_of, row.feedback]);
            cells.extend([
                Json::Object(reviews.iter().map(|review| (review.rater.clone(), json!(review.current))).collect()),
                Json::Object(reviews.iter().map(|review| (review.rater.clone(), json!(review.blind))).collect()),
            ]);
            let [defects, verdicts, marks] = cells![defects, verdicts, marks].map(|list| self.format.nested(list));
            cells.extend([defects, verdicts, json!(debate), json!(wrong_reason), marks]);
            sheet.add(&cells)
        })?;
        self.finish(sheet)
    }

    /// Writes a row for each mark.
    pub(super) fn comparisons(&self, out: &mut dyn Write) -> Result<u64> {
        let loader = TraceLoader::new(self.study)?;
        let mut sheet = self.table(out, MARK)?;
        for item in loader.store.marked_items()? {
            loader.store.trace_marks(item)?.iter().try_for_each(|mark| sheet.add(&mark_cells(&loader, mark)?))?;
        }
        self.finish(sheet)
    }

    /// Writes TRL's stepwise format, with a row for each trace and rater, or only for one rater.
    pub(super) fn rewards(&self, out: &mut dyn Write, coder: Option<&str>) -> Result<Exported> {
        let (loader, raters) = (TraceLoader::new(self.study)?, self.study.store.raters()?);
        let is_wanted = |rater: &str| coder.is_none_or(|coder| same_name(coder, rater));
        let all = listing(raters.iter().map(String::as_str));
        if let Some(coder) = coder.filter(|_| !raters.iter().any(|rater| is_wanted(rater))) {
            let message = format!("nobody named \"{coder}\" has rated a step");
            return Err(Error::new(message, format!("Those who have are: {all}.")));
        }
        let mut sheet =
            TableWriter::new(out, ExportFormat::Jsonl, ["prompt", "completions", "labels"].map(String::from).into())?;
        let mut unrated = 0;
        self.each_trace(&loader, |trace| {
            let reviews = loader.reviews(&trace)?.into_iter().filter(|review| is_wanted(&review.rater));
            let rows: Vec<_> =
                reviews.map(|review| reward_labels(&review.current)).filter(|labels| !labels.is_empty()).collect();
            unrated += usize::from(rows.is_empty());
            let (problem, steps) = (&trace.reasoning.problem, &trace.reasoning.steps);
            rows.iter().try_for_each(|labels| sheet.add(&cells![problem, steps[..labels.len()], labels]))
        })?;
        let left_out = format!("Left out, since the first step is not rated: {}.", count(unrated, "trace"));
        let mut notes = Vec::from_iter((unrated > 0).then(|| left_out.into()));
        if coder.is_none() && raters.len() > 1 {
            let note = format!("A trace has a row for each of its raters ({all}). Name one to keep only theirs.");
            notes.push(Note::new(note, Remedy::NameCoder));
        }
        Ok(Exported { rows: sheet.finish()?, notes })
    }
}

fn mark_cells(loader: &TraceLoader, TraceMark { person, mark, .. }: &TraceMark) -> Result<Vec<Json>> {
    let place = |trace: Option<TraceKey>, step: Option<usize>| -> Result<[Json; 4]> {
        let Some(trace) = trace.map(|key| loader.trace(key)).transpose()? else { return Ok(Default::default()) };
        let text = step.and_then(|step| trace.reasoning.steps.get(step - 1));
        Ok(cells![trace.row.id, trace.row.coder, step, text])
    };
    let mut cells = vec![json!(loader.store.item_id(mark.item)?), json!(mark.kind)];
    cells.extend(place(mark.trace, mark.step)?.into_iter().chain(place(mark.other_trace, mark.other_step)?));
    cells.extend([json!(mark.note), json!(person)]);
    Ok(cells)
}
