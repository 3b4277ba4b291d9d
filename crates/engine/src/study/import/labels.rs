//! Importing labels that people or models made elsewhere, from a long or a wide table.

pub(crate) mod columns;
mod importer;
mod lacking;

use std::collections::{BTreeMap, BTreeSet};

use moot_base::{Error, Note, Remedy, Result};
use moot_core::codebook::Codebook;
use moot_core::problem::{count, listing};
use moot_formats::read::tools::{self, ImportTarget};
use moot_formats::read::{rows::TableFile, table::Table};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{TablePreview, all_or_nothing};
use crate::study::folder::file_name;
use crate::study::history::{ActionOutcome, Change, Reach, carryover, codebook::EditKind};
use crate::study::{Context, StudySnapshot, codebook, store::CoderKind};
use columns::LabelColumns;
use importer::LabelImporter;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct LabelsImport {
    pub file: TableFile,
    /// Whether the coder is a person or a model, which is needed for a new coder.
    pub kind: Option<CoderKind>,
    /// Whose labels they are, where no column says.
    pub coder: Option<String>,
    pub columns: LabelColumnNames,
    pub repeats: Option<RepeatPolicy>,
    /// Adds the variables and categories that the file uses and the codebook lacks.
    #[serde(default)]
    pub extend_codebook: bool,
}

/// Column names. Null finds the usual name, and "" means that there is no such column.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct LabelColumnNames {
    pub item: Option<String>,
    pub coder: Option<String>,
    /// In a long table, the column that names the variable to which `value` belongs.
    pub variable: Option<String>,
    pub value: Option<String>,
    pub evidence: Option<String>,
    /// For a wide table, each variable's column.
    pub variables: BTreeMap<String, String>,
}

/// Which label stands where one coder has two different labels for an item.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RepeatPolicy {
    First,
    Last,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct LabelsImported {
    pub added: u64,
    /// The number of labels that the study already had, or that gave way to a repeat.
    pub unchanged: u64,
    pub coders: BTreeSet<String>,
    pub notes: Vec<Note>,
    pub outcome: ActionOutcome,
}

#[derive(Debug, Serialize, TS)]
pub struct LabelsPreview {
    pub table: TablePreview,
    pub columns: LabelColumnNames,
    /// What extending the codebook would add, going by the start of the file.
    pub lacking: Vec<String>,
    /// Whose labels they seem to be, where no column says.
    pub coder: Option<String>,
}

const ROWS_PREVIEWED: u64 = 20_000;

fn open(codebook: &Codebook, request: &LabelsImport) -> Result<Table> {
    tools::open(&request.file, &columns::expected(codebook, &request.columns), ImportTarget::Labels)
}

fn usual_coder(table: &Table) -> Option<String> {
    table.origin.as_ref()?.coder.clone()
}

pub fn preview(context: &Context, mut request: LabelsImport) -> Result<LabelsPreview> {
    request.file.is_preview = true;
    let own = context.open_study()?.codebook()?;
    let (extended, lacking) = lacking::extend(context, &own, &mut open(&own, &request)?, &request, ROWS_PREVIEWED)?;
    let codebook = if request.extend_codebook || own.variables.is_empty() { extended } else { own };
    let mut table = open(&codebook, &request)?;
    let columns = LabelColumns::find(&table, &codebook, &request)?.named(&table, &codebook);
    Ok(LabelsPreview { columns, lacking, coder: usual_coder(&table), table: TablePreview::of(&mut table)? })
}

pub fn run(context: &Context, mut request: LabelsImport) -> Result<LabelsImported> {
    let study = context.open_study()?;
    let own = study.codebook()?;
    let (mut table, mut codebook, mut added) = (open(&own, &request)?, own.clone(), vec![]);
    // An empty codebook has nothing to lose.
    if request.extend_codebook || own.variables.is_empty() {
        (codebook, added) = lacking::extend(context, &own, &mut table, &request, u64::MAX)?;
        codebook.check().map_err(|problem| Error::from(problem).at(table.path.display()))?;
        table = open(&codebook, &request)?;
    }
    if codebook.variables.is_empty() {
        let hint = "Say which column holds the labels, or write the codebook first.";
        return Err(Error::new("the codebook has no variables for labels to belong to", hint)
            .with(Remedy::ChooseColumn("value".into())));
    }
    let snapshot = if added.is_empty() { study.snapshot()? } else { study.prepare_extension(codebook)? };
    let columns = LabelColumns::find(&table, &snapshot.codebook, &request)?;
    let mut notes = vec![];
    if table.origin.is_some() {
        // A tool marks what its models said, and the rest is people's.
        request.kind.get_or_insert(CoderKind::Human);
        if columns.coder.is_none() && request.coder.as_ref().is_none_or(|name| name.trim().is_empty()) {
            request.coder = usual_coder(&table);
            if let Some(name) = &request.coder {
                let text = format!("The file names no coder, so its labels are those of \"{name}\", after its path.");
                notes.push(Note::new(text, Remedy::NameCoder));
            }
        }
    }
    columns.check(&table, &snapshot.codebook, &request)?;
    let mut importer = LabelImporter::new(&study.store, &snapshot, &request, &columns)?;
    let (store, file, mut reopened, mut exposed, mut questions) =
        (&study.store, file_name(&table.path), 0, vec![], vec![]);
    let reach = if request.repeats == Some(RepeatPolicy::Last) { Reach::MayRemove } else { Reach::AddsOrRenames };
    let outcome = all_or_nothing(
        context,
        (&study, reach),
        &mut table,
        &mut importer,
        LabelImporter::add_row,
        |importer, import, action| {
            for (position, _) in snapshot.variables().filter(|_| snapshot.jury.is_some()) {
                reopened += store.decisions_voted_on(snapshot.scope(position), import, snapshot.members())?;
            }
            if store.has_models(import)? {
                action.note_change(Change::Votes { after: store.last_batch()?, import: Some(import.0) });
            }
            exposed = store.exposed_in(import)?;
            importer.find_twins(import)?;
            if !added.is_empty() {
                codebook::replace(action, &own, &snapshot.codebook, &EditKind::Extension(&snapshot))?;
                questions = carryover::questions(store, &StudySnapshot::read(store)?)?;
            }
            let (labels, coders) =
                (count(importer.result.added, "label"), importer.result.coders.iter().map(String::as_str));
            action.summary = match listing(coders) {
                nobody if nobody.is_empty() => format!("Imported {labels} from {file}"),
                coders => format!("Imported {labels} by {coders} from {file}"),
            };
            action.summary += if added.is_empty() { "" } else { ", and extended the codebook" };
            Ok(())
        },
    )?;
    notes.extend(table.notes().into_iter().chain(importer.notes(&table, reopened)));
    if !added.is_empty() {
        let added = added.join("; ");
        notes.push(format!("Added to the codebook: {added}. Write their questions and definitions there.").into());
        notes.extend(questions);
    }
    notes.extend(exposed.iter().map(|(person, items)| {
        Note::from(format!(
            "{person} has been shown others' labels for {items} of these items. They count as blind, which is right \
             only if they were made before that."
        ))
    }));
    Ok(LabelsImported { notes, outcome, ..importer.result })
}
