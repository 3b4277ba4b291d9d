//! `moot export` writes a part of the study as a table.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ValueEnum;
use moot_base::{Error, Result};
use moot_engine::publish::export::{self, ExportContents, ExportRequest};
use moot_engine::study::Context;
use moot_formats::write::table::ExportFormat;

use crate::console::{Console, count};

#[derive(clap::Args)]
pub struct Export {
    what: What,
    /// [default: by the file's ending, or else csv; jsonl under --json]
    #[arg(long)]
    format: Option<Format>,
    /// The file to write, in place of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// With --format prm, the one rater whose step ratings are wanted
    #[arg(long, value_name = "NAME")]
    coder: Option<String>,
    #[command(flatten)]
    archive: super::archive::ArchiveOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum What {
    Items,
    Labels,
    Decisions,
    Predictions,
    Thinkaloud,
    Notes,
    Traces,
    Comparisons,
    Rooms,
    Codebook,
    Archive,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    ExcelCsv,
    Jsonl,
    Xlsx,
    Parquet,
    Qdc,
    Prm,
}

impl Export {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let contents = match self.what {
            What::Items => ExportContents::Items,
            What::Labels => ExportContents::Labels,
            What::Decisions => ExportContents::Decisions,
            What::Thinkaloud => ExportContents::Thinkaloud,
            What::Predictions => ExportContents::Predictions,
            What::Traces => ExportContents::Traces,
            What::Comparisons => ExportContents::Comparisons,
            What::Rooms => ExportContents::Rooms,
            What::Codebook => ExportContents::Codebook,
            What::Notes => ExportContents::Notes,
            What::Archive => {
                return self.archive.run(self.output, self.format.is_some() || self.coder.is_some(), context, console);
            }
        };
        self.archive.expect_none()?;
        let format = self.format.map(|format| match format {
            Format::Csv => ExportFormat::Csv,
            Format::ExcelCsv => ExportFormat::ExcelCsv,
            Format::Jsonl => ExportFormat::Jsonl,
            Format::Xlsx => ExportFormat::Xlsx,
            Format::Parquet => ExportFormat::Parquet,
            Format::Qdc => ExportFormat::Qdc,
            Format::Prm => ExportFormat::Prm,
        });
        let Some(path) = self.output else {
            let format = format.unwrap_or(if console.is_json() { ExportFormat::Jsonl } else { ExportFormat::Csv });
            if matches!(format, ExportFormat::Xlsx | ExportFormat::Parquet) && io::stdout().is_terminal() {
                return Err(Error::new("a terminal cannot show this format", "Name a file for it (`-o FILE`)."));
            }
            let done = export::write(context, contents, format, self.coder.as_deref(), &mut io::stdout().lock());
            return done.map(|done| console.notes(&done.notes));
        };
        let request = ExportRequest { contents, format, path: path.clone(), overwrite: true, coder: self.coder };
        let done = export::to_file(context, request)?;
        console.notes(&done.notes);
        let what = if contents == ExportContents::Codebook { "the codebook".into() } else { count(done.rows, "row") };
        console.result(&done, |_| format!("Wrote {what} to {}.", path.display()))
    }
}
