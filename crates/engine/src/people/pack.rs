//! Packs are files that carry items to a coder, and the coder's labels back.

mod file;
mod items;
mod labels;
mod merge;

use std::path::PathBuf;

use moot_base::{Error, Note, Remedy, Result, files};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use file::PackKind;

use super::context::PeopleContext;
use crate::study::folder::{self, create_file};
use file::Pack;

#[derive(Debug, Deserialize, TS)]
pub struct PackExport {
    /// For a pack of labels, null is the coder whom the pack of items was for.
    pub coder: Option<String>,
    pub path: PathBuf,
    pub overwrite: bool,
}

/// What a pack holds. After an import, the counts are of what was new.
#[derive(Debug, Serialize, TS)]
pub struct PackSummary {
    pub cargo: PackKind,
    pub coder: String,
    pub items: u64,
    pub labels: u64,
    pub transcripts: u64,
    pub notes: Vec<Note>,
}

impl PackSummary {
    fn new(kind: PackKind, coder: &str) -> Self {
        Self { cargo: kind, coder: coder.into(), items: 0, labels: 0, transcripts: 0, notes: vec![] }
    }
}

/// Writes a pack of labels if the study was opened from a pack, and otherwise a pack of items.
pub fn export(context: &PeopleContext, PackExport { coder, path, overwrite }: PackExport) -> Result<PackSummary> {
    let study = context.open_study()?;
    match (study.store.identity()?.coder, coder) {
        (Some(own), coder) => create_file(&path, overwrite, |out| labels::write(context, &study, coder, &own, out)),
        (None, Some(coder)) => create_file(&path, overwrite, |out| items::write(context, &study, &coder, out)),
        (None, None) => Err(Error::new("a pack is for one coder", "Name them.").with(Remedy::NameCoder)),
    }
}

#[derive(Debug, Serialize, TS)]
pub struct PackInfo {
    pub cargo: PackKind,
    pub coder: String,
    /// The name of the study.
    pub name: String,
}

/// Checks a pack, and says what it is.
pub fn inspect(_: &PeopleContext, path: PathBuf) -> Result<PackInfo> {
    let file::PackHeader { cargo, coder, name, .. } = Pack::open(&files::expand(&path))?.header;
    Ok(PackInfo { cargo, coder, name })
}

/// Imports a pack. Items create or extend the coder's study in the context's folder, and labels are merged.
pub fn import(context: &PeopleContext, path: PathBuf) -> Result<PackSummary> {
    let path = files::expand(&path);
    let pack = Pack::open(&path)?;
    let imported = match pack.header.cargo {
        PackKind::Items => items::read(context, pack),
        PackKind::Labels if !folder::exists(&files::expand(&context.study)) => Err(Error::new(
            "this pack holds labels, and there is no study here",
            "Import it into the study that its items came from.",
        )),
        PackKind::Labels => merge::read(context, &context.open_study()?, pack),
    };
    imported.map_err(|error| error.append_hint("Nothing was changed.").at(path.display()))
}

fn of_another_study(name: &str) -> Error {
    let message = format!("the pack belongs to another study, \"{}\"", moot_core::problem::excerpt(name));
    Error::new(message, "Import it there, or open a pack of items in an empty folder.")
}
