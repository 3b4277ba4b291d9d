//! `moot export archive` writes an archive of the study for a journal.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use moot_base::{Error, Result};
use moot_engine::publish::archive::{self, ArchiveContents, ArchiveExport, ArchivePart, Archived};
use moot_engine::{results::report::ReportRequest, study::Context};

use super::report::who_is_who;
use crate::console::{Console, count};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Options for an archive")]
pub struct ArchiveOptions {
    /// What to put in that would stay out, separated by commas
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    with: Vec<With>,
    /// A metadata column to keep; may be repeated
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    #[command(flatten)]
    report: super::report::ReportOptions,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum With {
    Texts,
    Ids,
    Evidence,
    FreeText,
    Answers,
    Transcripts,
    Names,
}

impl ArchiveOptions {
    /// Refuses these options for any other export, which would not leave out what they seem to promise.
    pub fn expect_none(&self) -> Result<()> {
        let hint = "They go with `moot export archive`. Other exports leave nothing out.";
        match *self == Self::default() {
            true => Ok(()),
            false => Err(Error::new("only an archive takes --with, --column, --reference, --epsilon and --by", hint)),
        }
    }

    pub fn run(self, output: Option<PathBuf>, as_table: bool, context: &Context, console: &Console) -> Result<()> {
        let hint = "Give `-o NAME.zip` for a zip file, or `-o NAME` for a folder.";
        if as_table {
            return Err(Error::new("an archive takes neither --format nor --coder", hint));
        }
        let part = |with| match with {
            With::Texts => ArchivePart::Texts,
            With::Ids => ArchivePart::Ids,
            With::Evidence => ArchivePart::Evidence,
            With::FreeText => ArchivePart::FreeText,
            With::Answers => ArchivePart::Answers,
            With::Transcripts => ArchivePart::Transcripts,
            With::Names => ArchivePart::Names,
        };
        let report = ReportRequest::from(self.report);
        let columns = self.column.into_iter().chain(report.by.clone()).collect();
        let contents = ArchiveContents { with: self.with.into_iter().map(part).collect(), columns, report };
        let Some(path) = output else {
            if io::stdout().is_terminal() || console.is_json() {
                return Err(Error::new("an archive cannot be printed", hint));
            }
            let done = archive::write_zip(context, contents, &mut io::stdout().lock());
            return done.map(|done| {
                console.notes(&done.notes);
                console.note(format!("Wrote the archive.{}", who_is_who("archive", &done.pseudonyms)));
            });
        };
        let done = archive::export(context, ArchiveExport { contents, path: path.clone(), overwrite: true })?;
        console.notes(&done.notes);
        console.result(&done, |Archived { items, pseudonyms, .. }| {
            let key = who_is_who("archive", pseudonyms);
            let items = count(*items, "item");
            format!("Wrote an archive of {items} to {}. Its report has the study's figures.{key}", path.display())
        })
    }
}
