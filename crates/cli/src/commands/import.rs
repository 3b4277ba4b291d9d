//! `moot import` brings items, labels, recordings, traces or a codebook into the study.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use moot_base::Result;
use moot_core::problem::listing;
use moot_engine::people::thinkaloud::import as audio;
use moot_engine::study::import::labels::{self, LabelColumnNames, LabelsImport};
use moot_engine::study::import::{items, items::ItemsImport, traces, traces::TracesImport};
use moot_engine::study::{Context, codebook::exchange, store::CoderKind};
use moot_formats::read::rows::TableFile;

use crate::act::{self, Asking};
use crate::console::{Console, count, grouped};

#[derive(Subcommand)]
pub enum Import {
    /// Import texts from a table, a folder or another tool's export; columns other than the id and the text are kept as metadata
    Items(Items),
    /// Import labels from a long table (item, coder, variable, value) or a wide one (a column for each variable),
    /// or from an export of Label Studio, doccano or Potato
    Labels(Labels),
    /// Import think-aloud recordings, each named after its item's id, and transcribe them
    Audio(Audio),
    /// Import reasoning traces and their step labels, such as ProcessBench's
    Traces(Traces),
    /// Add the variables and categories of a codebook file that the study lacks
    Codebook(Codebook),
}

#[derive(Args)]
pub struct Traces {
    #[command(flatten)]
    file: File,
    /// Whose step labels the file holds [default: gold]
    #[arg(long, value_name = "NAME")]
    coder: Option<String>,
    /// Which stand where that coder has labelled a trace differently before
    #[arg(long)]
    repeats: Option<Repeats>,
}

#[derive(Args)]
pub struct Audio {
    /// WAV, FLAC, MP3 or M4A files, or folders of them
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Who is speaking
    #[arg(long, value_name = "NAME")]
    coder: String,
}

#[derive(Args)]
pub struct Codebook {
    /// A REFI-QDA .qdc file, a table with a row for each category, or another study's codebook.yaml
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Take the file's codebook in place of the study's
    #[arg(long)]
    replace: bool,
}

#[derive(Args)]
struct File {
    /// A CSV, TSV, xlsx, Parquet, JSON or JSON Lines file, or a folder of text files
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Reading {
    /// The file's encoding, such as windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// A workbook's sheet [default: the one whose header fits]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

#[derive(Args)]
pub struct Items {
    #[command(flatten)]
    file: File,
    /// The column of ids [default: id, or else ids come from the texts]
    #[arg(long, value_name = "COL")]
    id: Option<String>,
    /// The column of texts; several are joined [default: text]
    #[arg(long, value_name = "COL")]
    text: Vec<String>,
    /// Make an item of each paragraph
    #[arg(long, value_name = "UNIT", value_parser = ["paragraphs"])]
    split: Option<String>,
    /// Pass over rows with no text
    #[arg(long)]
    skip_empty: bool,
    /// Give the items that the study has this file's metadata and corrected texts; it then needs only their ids
    #[arg(long)]
    update: bool,
}

#[derive(Args)]
pub struct Labels {
    #[command(flatten)]
    file: File,
    /// What a new coder is
    #[arg(long)]
    kind: Option<Kind>,
    /// Whose labels they are, where no column says
    #[arg(long, value_name = "NAME")]
    coder: Option<String>,
    /// Which stands where a coder has two different labels for one item
    #[arg(long)]
    repeats: Option<Repeats>,
    /// The column of item ids [default: item or id]
    #[arg(long, visible_alias = "id", value_name = "COL")]
    item: Option<String>,
    /// The column of coders [default: coder or annotator]
    #[arg(long, value_name = "COL")]
    coder_column: Option<String>,
    /// In a long table, the column of variables [default: variable]
    #[arg(long, value_name = "COL")]
    variable: Option<String>,
    /// In a long table, the column of labels [default: value or label]
    #[arg(long, value_name = "COL")]
    value: Option<String>,
    /// The column of quotations [default: evidence, or VARIABLE_evidence]
    #[arg(long, value_name = "COL")]
    evidence: Option<String>,
    /// In a wide table, a variable's column [default: the variable's id]
    #[arg(long, value_name = "VARIABLE=COL", value_parser = super::pair)]
    map: Vec<(String, String)>,
    /// Add the variables and categories that the file uses and the codebook lacks
    #[arg(long)]
    extend_codebook: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    #[value(alias = "person")]
    Human,
    Model,
}

impl From<Kind> for CoderKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Human => Self::Human,
            Kind::Model => Self::Model,
        }
    }
}

act::acted!(items::ItemsImported, labels::LabelsImported, traces::TracesImported, exchange::CodebookImported);

fn asking(may_remove: bool) -> Asking {
    if may_remove { Asking::IfAnythingLeaves } else { Asking::Never }
}

#[derive(Clone, Copy, ValueEnum)]
enum Repeats {
    First,
    Last,
}

impl From<Repeats> for labels::RepeatPolicy {
    fn from(repeats: Repeats) -> Self {
        match repeats {
            Repeats::First => Self::First,
            Repeats::Last => Self::Last,
        }
    }
}

impl Traces {
    fn run(self, context: &Context, console: &Console) -> Result<()> {
        let request = TracesImport { file: self.file.into(), coder: self.coder, repeats: self.repeats.map(Into::into) };
        let done = traces::run(context, request)?;
        console.notes(&done.notes);
        act::report(context, console, &done, |done| {
            let left = in_brackets(&[(done.unchanged, "already there")]);
            let (traces, steps) = (count(done.added, "trace"), count(done.steps, "step"));
            let mut text = format!("Imported {traces}{left}, with {steps}.");
            if done.labelled > 0 {
                let coders = Vec::from_iter(done.coders.iter().map(String::as_str)).join(", ");
                text += &format!(" Step labels for {} are stored under {coders}.", count(done.labelled, "trace"));
            }
            text
        })
    }
}

impl Reading {
    pub fn of(self, path: PathBuf) -> TableFile {
        TableFile { encoding: self.encoding, sheet: self.sheet, ..TableFile::at(path) }
    }
}

impl From<File> for TableFile {
    fn from(File { file, reading }: File) -> Self {
        reading.of(file)
    }
}

impl Codebook {
    fn run(self, context: &Context, console: &Console) -> Result<()> {
        let file = self.reading.of(self.file);
        let done = act::confirmed(context, console, asking(self.replace), |context, _| {
            exchange::import(context, file.clone(), self.replace)
        })?;
        console.notes(&done.notes);
        act::report(context, console, &done, |done| {
            let ids = listing(done.codebook.variables.iter().map(|variable| variable.id.as_str()));
            format!("The codebook has {}: {ids}.", count(done.codebook.variables.len(), "variable"))
        })
    }
}

impl Import {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        match self {
            Self::Items(command) => command.run(context, console),
            Self::Labels(command) => command.run(context, console),
            Self::Traces(command) => command.run(context, console),
            Self::Codebook(command) => command.run(context, console),
            Self::Audio(command) => command.run(context, console),
        }
    }
}

impl Items {
    fn run(self, context: &Context, console: &Console) -> Result<()> {
        let Self { file, id, text, split, skip_empty, update } = self;
        let request =
            ItemsImport { file: file.into(), id, text, split_paragraphs: split.is_some(), skip_empty, update };
        let result =
            act::confirmed(context, console, asking(update), |context, _| items::run(context, request.clone()))?;
        console.notes(&result.notes);
        act::report(context, console, &result, |result| {
            let left = in_brackets(&[(result.unchanged, "already there"), (result.skipped_empty, "empty and skipped")]);
            let (added, all, sample) = (count(result.added, "item"), grouped(result.items), grouped(result.sample));
            let done = if update { result.outcome.summary.clone() } else { format!("Imported {added}") };
            format!("{done}{left}. The study has {all}, with {sample} in the sample.")
        })
    }
}

impl Labels {
    fn run(self, context: &Context, console: &Console) -> Result<()> {
        let Self { file, coder, item, coder_column, variable, value, evidence, extend_codebook, .. } = self;
        let kind = self.kind.map(CoderKind::from);
        let variables = self.map.into_iter().collect();
        let columns = LabelColumnNames { item, coder: coder_column, variable, value, evidence, variables };
        let repeats = self.repeats.map(Into::into);
        let request = LabelsImport { file: file.into(), kind, coder, columns, repeats, extend_codebook };
        let asking = asking(repeats == Some(labels::RepeatPolicy::Last));
        let result = act::confirmed(context, console, asking, |context, _| labels::run(context, request.clone()))?;
        console.notes(&result.notes);
        act::report(context, console, &result, |result| {
            let left = in_brackets(&[(result.unchanged, "already there or repeated")]);
            format!("Imported {} by {}{left}.", count(result.added, "label"), count(result.coders.len(), "coder"))
        })
    }
}

impl Audio {
    fn run(self, context: &Context, console: &Console) -> Result<()> {
        let result = audio::run(context, audio::AudioImport { files: self.files, coder: self.coder })?;
        console.notes(&result.notes);
        console.result(&result, |result| {
            let left = in_brackets(&[(result.unchanged as u64, "already there")]);
            format!("Imported {}{left}, with a spoken label in {}.", count(result.added, "recording"), result.labelled)
        })
    }
}

fn in_brackets(counts: &[(u64, &str)]) -> String {
    counts.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!(" ({number} {what})")).collect()
}
