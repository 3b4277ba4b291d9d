//! Exports what a study holds as tables.

/// Makes an array of JSON cells from values of any serialisable types.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { [$(serde_json::json!($cell)),*] };
}

mod judgements;
mod people;
mod rooms;
mod traces;

use std::cell::RefCell;
use std::io::Write;
use std::path::PathBuf;

use moot_base::{Error, Note, ProgressUnit, Remedy, Result};
use moot_core::codebook::{Variable, same_name};
use moot_core::problem::{count, listing};
use moot_formats::codebook;
use moot_formats::write::table::{ExportFormat, TableWriter};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use ts_rs::TS;

use crate::labels::traces::TraceLoader;
use crate::people::thinkaloud::transcriber::Transcriber;
use crate::study::sample::{self, InclusionChances};
use crate::study::{Context, Study, folder::create_file, store::Item};
use crate::study::{current::notes, history::carryover};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportContents {
    Items,
    Labels,
    Decisions,
    Thinkaloud,
    Notes,
    Predictions,
    Traces,
    /// The links, divergences, notes and flags between traces.
    Comparisons,
    Rooms,
    Codebook,
}

#[derive(Debug, Deserialize, TS)]
pub struct ExportRequest {
    pub contents: ExportContents,
    /// Without one, the ending of the path decides.
    #[ts(optional)]
    pub format: Option<ExportFormat>,
    pub path: PathBuf,
    pub overwrite: bool,
    /// For `prm`, the one rater whose ratings are wanted.
    #[ts(optional)]
    pub coder: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct Exported {
    pub rows: u64,
    pub notes: Vec<Note>,
}

pub fn to_file(context: &Context, request: ExportRequest) -> Result<Exported> {
    let ExportRequest { contents, format, path, overwrite, coder } = request;
    let format = ExportFormat::of_file(&path, format)?;
    create_file(&path, overwrite, |out| write(context, contents, format, coder.as_deref(), out))
}

pub fn write(
    context: &Context,
    contents: ExportContents,
    format: ExportFormat,
    coder: Option<&str>,
    out: &mut dyn Write,
) -> Result<Exported> {
    let is_prm = format == ExportFormat::Prm;
    if is_prm && contents != ExportContents::Traces || !is_prm && coder.is_some() {
        let message = "only traces have the format prm, and only that takes a coder";
        return Err(Error::new(message, "Choose the three together.").with(Remedy::ExportRewards));
    }
    let study = context.open_study()?;
    let reads_metadata = !matches!(contents, ExportContents::Labels | ExportContents::Notes);
    let exporter = Exporter { reads_metadata, context, study: &study, format, guarded_columns: RefCell::default() };
    let mut exported = write_contents(&exporter, contents, coder, out)?;
    exported.notes.extend(guard_note(&exporter.guarded_columns.take()));
    Ok(exported)
}

fn guard_note(columns: &[String]) -> Option<Note> {
    if columns.is_empty() {
        return None;
    }
    let has_texts = columns.iter().any(|name| name == "text");
    let offsets = if has_texts { " Evidence offsets count from the character after it." } else { "" };
    let note = format!(
        "Some cells of {} could run as formulas in a spreadsheet, so they start with an added apostrophe.{offsets} \
         For exact cells, export as .xlsx, .parquet or .jsonl.",
        listing(columns.iter().map(String::as_str))
    );
    Some(note.into())
}

fn write_contents(
    exporter: &Exporter,
    contents: ExportContents,
    coder: Option<&str>,
    out: &mut dyn Write,
) -> Result<Exported> {
    let &Exporter { context, study, format, .. } = exporter;
    let without_notes = |rows| Exported { rows, notes: vec![] };
    match contents {
        ExportContents::Items => return exporter.items(out).map(without_notes),
        ExportContents::Codebook => return exporter.codebook(out).map(without_notes),
        ExportContents::Rooms => return exporter.rooms(out).map(without_notes),
        _ => {}
    }
    if contents != ExportContents::Decisions
        && let Ok(Some(transcriber)) = Transcriber::if_behind(context, study)
    {
        transcriber.catch_up(&context.task, drop)?.problems.into_iter().for_each(|problem| context.task.note(problem));
    }
    // Where no sample can be drawn, the last one serves.
    _ = sample::refresh(&study.store, &study.settings()?.sample);
    study.store.read_consistently(|| {
        if format == ExportFormat::Prm {
            return exporter.rewards(out, coder);
        }
        let snapshot = study.snapshot()?;
        let mut outdated = 0;
        let rows = match contents {
            ExportContents::Labels => exporter.labels(&snapshot, out, &mut outdated)?,
            ExportContents::Thinkaloud => exporter.thinkaloud(&snapshot, out)?,
            ExportContents::Predictions => exporter.predictions(&snapshot, out)?,
            ExportContents::Traces => exporter.traces(out)?,
            ExportContents::Comparisons => exporter.comparisons(out)?,
            ExportContents::Notes => exporter.notes(out)?,
            _ => exporter.decisions(&snapshot, out)?,
        };
        let mut notes = Vec::from_iter(study.backlog_note()?);
        if outdated > 0 {
            let note = format!("{outdated} labels made under an earlier wording of their variable are left out.");
            notes.push(note.into());
        }
        if contents == ExportContents::Traces {
            notes.extend(TraceLoader::new(study)?.earlier_jury_note()?.map(Note::from));
        }
        if matches!(contents, ExportContents::Labels | ExportContents::Decisions | ExportContents::Predictions) {
            notes.extend(carryover::questions(&study.store, &snapshot)?);
            notes.extend(notes::on_results(&study.store, &snapshot)?);
        }
        if contents == ExportContents::Decisions {
            let sample = study.store.draw()?.size();
            for (position, Variable { id, .. }) in snapshot.variables() {
                let decided = study.store.decided_sample_items(snapshot.scope(position))?;
                let note =
                    format!("\"{id}\" is decided on {decided} of {sample} sample items. Run the jury for the rest.");
                notes.extend((decided < sample).then(|| Note::new(note, Remedy::RunJury)));
                let unlabelled = study.store.unlabelled(snapshot.scope(position))?;
                let items = count(unlabelled, "item");
                let note =
                    format!("\"{id}\" has no value on {items}, where every vote failed. Retry the failed votes.");
                notes.extend((unlabelled > 0).then(|| Note::new(note, Remedy::RetryFailed)));
            }
        }
        Ok(Exported { rows, notes })
    })
}

struct Exporter<'a> {
    reads_metadata: bool,
    context: &'a Context<'a>,
    study: &'a Study,
    format: ExportFormat,
    guarded_columns: RefCell<Vec<String>>,
}

impl Exporter<'_> {
    fn table<'o>(
        &self,
        out: &'o mut dyn Write,
        columns: impl IntoIterator<Item: Into<String>>,
    ) -> Result<TableWriter<'o>> {
        TableWriter::new(out, self.format, columns.into_iter().map(Into::into).collect())
    }

    fn finish(&self, sheet: TableWriter) -> Result<u64> {
        self.guarded_columns.replace(sheet.guarded_columns());
        sheet.finish()
    }

    fn each_item<'n>(
        &self,
        out: &mut dyn Write,
        columns: impl IntoIterator<Item = &'n str>,
        mut add_rows: impl FnMut(&mut TableWriter, Item) -> Result<()>,
    ) -> Result<u64> {
        let mut sheet = self.table(out, columns)?;
        let (mut done, total) = (0, self.study.store.item_count()?);
        self.study.store.each_item(self.reads_metadata, |item| {
            if done % 1024 == 0 {
                self.context.task.advance("Exporting", done, total, ProgressUnit::Items)?;
            }
            done += 1;
            add_rows(&mut sheet, item)
        })?;
        self.finish(sheet)
    }

    fn codebook(&self, out: &mut dyn Write) -> Result<u64> {
        let codebook = self.study.codebook()?;
        let rows = codebook::sheet::rows(&codebook);
        if self.format == ExportFormat::Qdc {
            return codebook::qdc::write(&codebook, out).map(|()| rows.len() as u64);
        }
        let mut sheet = self.table(out, codebook::sheet::COLUMNS.map(|names| names[0]))?;
        rows.iter().try_for_each(|row| sheet.add(row))?;
        self.finish(sheet)
    }

    fn items(&self, out: &mut dyn Write) -> Result<u64> {
        const OWN: [&str; 4] = ["id", "text", "in_sample", "sample_chance"];
        let (store, settings) = (&self.study.store, self.study.settings()?.sample);
        sample::refresh(store, &settings)?;
        let (chances, metadata) = (InclusionChances::new(store, &settings)?, store.metadata_columns()?);
        let unclashed = |name: &String| {
            let mut free = name.clone();
            while OWN.iter().any(|own| same_name(own, &free)) || free != *name && metadata.contains(&free) {
                free = format!("imported_{free}");
            }
            free
        };
        let names: Vec<String> = metadata.iter().map(unclashed).collect();
        self.each_item(out, OWN.into_iter().chain(names.iter().map(String::as_str)), |sheet, mut item| {
            let chance = chances.of(&item);
            let mut cells = vec![item.id.into(), item.text.into(), item.in_sample.into(), json!(chance)];
            cells.extend(metadata.iter().map(|name| item.metadata.get_mut(name).map_or(Json::Null, Json::take)));
            sheet.add(&cells)
        })
    }
}
