use std::io::IsTerminal;
use std::path::PathBuf;

use clap::ValueEnum;
use moot_engine::export::{self, Contents};
use moot_engine::{Context, Error, Result};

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
            What::Items => Contents::Items,
            What::Labels => Contents::Labels,
            What::Decisions => Contents::Decisions,
            What::Thinkaloud => Contents::Thinkaloud,
            What::Predictions => Contents::Predictions,
            What::Traces => Contents::Traces,
            What::Comparisons => Contents::Comparisons,
            What::Rooms => Contents::Rooms,
            What::Codebook => Contents::Codebook,
            What::Notes => Contents::Notes,
            What::Archive => {
                return self.archive.run(self.output, self.format.is_some() || self.coder.is_some(), context, console);
            }
        };
        self.archive.expect_none()?;
        let ending = self
            .output
            .as_ref()
            .and_then(|path| path.extension())
            .map(|ending| ending.to_string_lossy().to_lowercase());
        let format = match (self.format, ending.as_deref()) {
            (Some(Format::Prm), _) => export::Format::Prm,
            (Some(Format::ExcelCsv), _) => export::Format::ExcelCsv,
            (Some(Format::Jsonl), _) | (None, Some("jsonl" | "ndjson")) => export::Format::Jsonl,
            (Some(Format::Xlsx), _) | (None, Some("xlsx")) => export::Format::Xlsx,
            (Some(Format::Parquet), _) | (None, Some("parquet")) => export::Format::Parquet,
            (Some(Format::Qdc), _) | (None, Some("qdc")) => export::Format::Qdc,
            (None, Some(other @ ("xls" | "ods" | "tsv" | "json" | "qdpx"))) => {
                return Err(Error::new(
                    format!("Moot does not write .{other} files"),
                    "End the name in .csv, .jsonl, .xlsx or .parquet, or for a codebook in .qdc.",
                ));
            }
            (None, None) if console.is_json() && self.output.is_none() => export::Format::Jsonl,
            _ => export::Format::Csv,
        };
        let Some(path) = self.output else {
            if matches!(format, export::Format::Xlsx | export::Format::Parquet) && std::io::stdout().is_terminal() {
                return Err(Error::new("a terminal cannot show this format", "Name a file for it (`-o FILE`)."));
            }
            return export::write(context, contents, format, self.coder.as_deref(), &mut std::io::stdout().lock())
                .map(|done| console.notes(&done.notes));
        };
        let done = export::to_file(
            context,
            export::Export { contents, format, path: path.clone(), overwrite: true, coder: self.coder },
        )?;
        console.notes(&done.notes);
        console.result(&done, |done| {
            let what = if contents == Contents::Codebook { "the codebook".into() } else { count(done.rows, "row") };
            format!("Wrote {what} to {}.", path.display())
        })
    }
}
