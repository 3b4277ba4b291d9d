//! Exports the report as one HTML file. It is computed from the same copy of the study as an archive, so no sentence
//! in it can hold what an archive leaves out.

use std::path::PathBuf;

use moot_base::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::archive::{self, ArchiveContents, ArchivePart, Pseudonym};
use super::page;
use crate::results::report::{ReportRequest, layout::LaidOutReport};
use crate::study::{Context, folder};

#[derive(Debug, Deserialize, TS)]
pub struct HtmlExport {
    pub request: ReportRequest,
    /// Whether to give the items' own ids in place of numbers.
    #[serde(default)]
    pub ids: bool,
    /// Whether to give coders' own names in place of pseudonyms.
    #[serde(default)]
    pub names: bool,
    pub path: PathBuf,
    pub overwrite: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct HtmlExported {
    /// The real names behind the pseudonyms. They are for the owner alone, and the file does not hold them.
    pub pseudonyms: Vec<Pseudonym>,
    pub notes: Vec<String>,
    /// The report with the study's own ids and names.
    #[serde(skip)]
    pub original: LaidOutReport,
}

pub fn export(
    context: &Context,
    HtmlExport { request, ids, names, path, overwrite }: HtmlExport,
) -> Result<HtmlExported> {
    let with = ids.then_some(ArchivePart::Ids).into_iter().chain(names.then_some(ArchivePart::Names)).collect();
    let mut contents = ArchiveContents { with, columns: Vec::from_iter(request.by.clone()), report: request };
    folder::create_file(&path, overwrite, |out| {
        let draft = tempfile::tempdir()?;
        let copy = archive::copy_study(context, &mut contents, draft.path())?;
        out.write_all(page::render(&copy.recomputed)?.as_bytes())?;
        let notes = Vec::from_iter((!ids).then(|| archive::NUMBERED.into()));
        Ok(HtmlExported { pseudonyms: copy.anonymiser.names.pseudonyms(), notes, original: copy.original })
    })
}
