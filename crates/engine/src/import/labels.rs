//! Importing labels that people or models made elsewhere, from a long or a wide table.

pub(crate) mod columns;
mod importer;
mod lacking;

use std::collections::{BTreeMap, BTreeSet};

use moot_core::codebook::Codebook;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::table::{Table, TableFile};
use super::tools::{self, Wanted};
use super::{Preview, all_or_nothing};
use crate::record::Lens;
use crate::store::CoderKind;
use crate::{Context, Error, Result};
use columns::Columns;
use importer::Importer;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct LabelsImport {
    pub file: TableFile,
    /// Needed for a new coder.
    pub kind: Option<CoderKind>,
    /// Whose labels they are, where no column says.
    pub coder: Option<String>,
    pub columns: LabelColumns,
    pub repeats: Option<Repeats>,
    /// Adds the variables and categories that the file uses and the codebook lacks.
    #[serde(default)]
    pub extend_codebook: bool,
}

/// Column names. Null finds the usual name, and "" means that there is no such column.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct LabelColumns {
    pub item: Option<String>,
    pub coder: Option<String>,
    /// With `value`, for a long table.
    pub variable: Option<String>,
    pub value: Option<String>,
    pub evidence: Option<String>,
    /// For a wide table, each variable's column.
    pub variables: BTreeMap<String, String>,
}

/// Which stands where one coder has two different labels for an item.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Repeats {
    First,
    Last,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct LabelsImported {
    pub added: u64,
    /// Labels that the study already had, or that gave way to a repeat.
    pub unchanged: u64,
    pub coders: BTreeSet<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct LabelsPreview {
    pub table: Preview,
    pub columns: LabelColumns,
    /// What extending the codebook would add, going by the start of the file.
    pub lacking: Vec<String>,
    /// Whose labels they seem to be, where no column says.
    pub coder: Option<String>,
}

const ROWS_PREVIEWED: u64 = 20_000;

fn open(codebook: &Codebook, request: &LabelsImport) -> Result<Table> {
    tools::open(&request.file, &columns::expected(codebook, &request.columns), Wanted::Labels)
}

fn usual_coder(table: &Table) -> Option<String> {
    table.origin.as_ref()?.coder.clone()
}

pub fn preview(context: &Context, mut request: LabelsImport) -> Result<LabelsPreview> {
    request.file.is_previewed = true;
    let own = context.open_study()?.codebook()?;
    let (extended, lacking) = lacking::extend(context, &own, &mut open(&own, &request)?, &request, ROWS_PREVIEWED)?;
    let codebook = if request.extend_codebook || own.variables.is_empty() { extended } else { own };
    let mut table = open(&codebook, &request)?;
    let columns = Columns::find(&table, &codebook, &request)?.named(&table, &codebook);
    Ok(LabelsPreview { columns, lacking, coder: usual_coder(&table), table: Preview::of(&mut table)? })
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
        let hint = "Say which column holds the labels (`--value COLUMN`), or write the codebook first.";
        return Err(Error::new("the codebook has no variables for labels to belong to", hint));
    }
    let lens = Lens::new(&study.store, codebook)?;
    let columns = Columns::find(&table, &lens.codebook, &request)?;
    let mut notes = vec![];
    if table.origin.is_some() {
        // A tool marks what its models said, and the rest is people's.
        request.kind.get_or_insert(CoderKind::Human);
        if columns.coder.is_none() && request.coder.as_ref().is_none_or(|name| name.trim().is_empty()) {
            request.coder = usual_coder(&table);
            notes.extend(request.coder.as_ref().map(|name| {
                format!(
                    "The file names no coder, so its labels are those of \"{name}\", after its path (`--coder NAME`)."
                )
            }));
        }
    }
    columns.check(&table, &lens.codebook, &request)?;
    let mut importer = Importer::new(&study.store, &lens, &request, &columns)?;
    let (mut reopened, mut exposed) = (0, vec![]);
    all_or_nothing(context, &study, &mut table, &mut importer, Importer::add_row, |_, import| {
        reopened = study.store.reopen_decisions(import, lens.basis(), lens.members())?;
        exposed = study.store.exposed_in(import)?;
        if added.is_empty() { Ok(()) } else { crate::codebook::replace(context, &study, &own, &lens.codebook) }
    })?;
    notes.extend(table.notes().into_iter().chain(importer.notes(&table, reopened)));
    if !added.is_empty() {
        notes
            .push(format!("Added to the codebook: {}. Write their questions and definitions there.", added.join("; ")));
        notes.extend(crate::codebook::questions(&study)?);
    }
    notes.extend(exposed.iter().map(|(person, items)| {
        format!(
            "{person} has been shown others' labels for {items} of these items. They count as blind, which is right \
             only if they were made before that."
        )
    }));
    Ok(LabelsImported { notes, ..importer.result })
}
