//! Writes a table row by row, in any export format.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use moot_base::{Error, Result};
use serde::{Deserialize, Serializer};
use serde_json::Value as Json;
use ts_rs::TS;

use super::{parquet, workbook};
use crate::{formula, read::rows::cell_text};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Csv,
    /// CSV with a byte-order mark, without which Excel misreads accents.
    ExcelCsv,
    Jsonl,
    Xlsx,
    Parquet,
    /// The REFI-QDA format, which is only for the codebook.
    Qdc,
    /// Process-reward data as JSON Lines, which is only for traces.
    Prm,
}

impl ExportFormat {
    /// Gives the format of a file. Without a chosen one, the ending decides, and a name that has none gets CSV.
    pub fn of_file(path: &Path, chosen: Option<Self>) -> Result<Self> {
        let Some(ending) = path.extension().map(|ending| ending.to_string_lossy().to_lowercase()) else {
            return Ok(chosen.unwrap_or(Self::Csv));
        };
        let fitting: &[Self] = match &*ending {
            "csv" => &[Self::Csv, Self::ExcelCsv],
            "jsonl" | "ndjson" => &[Self::Jsonl, Self::Prm],
            "xlsx" => &[Self::Xlsx],
            "parquet" => &[Self::Parquet],
            "qdc" => &[Self::Qdc],
            _ => &[],
        };
        match (chosen, fitting) {
            (None, []) => {
                let hint = "End the name in .csv, .jsonl, .xlsx or .parquet, or for a codebook in .qdc.";
                Err(Error::new(format!("Moot does not write .{ending} files"), hint))
            }
            (None, [usual, ..]) => Ok(*usual),
            (Some(chosen), _) if fitting.is_empty() || fitting.contains(&chosen) => Ok(chosen),
            (Some(_), _) => Err(Error::new(
                format!(".{ending} is the ending of another format"),
                "Change the ending or the format.",
            )),
        }
    }

    /// Prepares a list for a cell. Outside JSON Lines it becomes JSON text, so that it is not joined with `|`.
    pub fn nested(self, list: Json) -> Json {
        if self == Self::Jsonl { list } else { list.to_string().into() }
    }
}

pub struct TableWriter<'a> {
    columns: Vec<String>,
    writer: FormatWriter<'a>,
    rows: u64,
    /// The positions of the columns in which a cell was kept from running as a formula.
    guarded: BTreeSet<usize>,
}

enum FormatWriter<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    Jsonl(BufWriter<&'a mut dyn Write>),
    Xlsx(Box<workbook::WorkbookWriter>, &'a mut dyn Write),
    Parquet(parquet::ParquetWriter, &'a mut dyn Write),
}

impl<'a> TableWriter<'a> {
    pub fn new(out: &'a mut dyn Write, format: ExportFormat, columns: Vec<String>) -> Result<Self> {
        if format == ExportFormat::ExcelCsv {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let mut guarded = BTreeSet::new();
        let writer = match format {
            ExportFormat::Jsonl | ExportFormat::Prm => FormatWriter::Jsonl(BufWriter::new(out)),
            ExportFormat::Xlsx => FormatWriter::Xlsx(workbook::WorkbookWriter::new(&columns)?.into(), out),
            ExportFormat::Parquet => FormatWriter::Parquet(parquet::ParquetWriter::new(columns.len())?, out),
            ExportFormat::Qdc => {
                let hint = "Export the codebook, or choose another format.";
                return Err(Error::new("only the codebook has the format qdc", hint));
            }
            ExportFormat::Csv | ExportFormat::ExcelCsv => {
                let mut csv = csv::Writer::from_writer(out);
                write_cells(&mut csv, columns.iter(), &mut guarded)?;
                FormatWriter::Csv(csv.into())
            }
        };
        Ok(Self { columns, writer, rows: 0, guarded })
    }

    pub fn add(&mut self, cells: &[Json]) -> Result<()> {
        self.rows += 1;
        match &mut self.writer {
            FormatWriter::Csv(csv) => write_cells(csv, cells.iter().map(cell_text), &mut self.guarded),
            FormatWriter::Xlsx(workbook, _) => workbook.add(&self.columns, cells),
            FormatWriter::Parquet(parquet, _) => parquet.add(cells),
            FormatWriter::Jsonl(out) => {
                let mut json = serde_json::Serializer::new(&mut *out);
                json.collect_map(self.columns.iter().zip(cells)).map_err(io::Error::from)?;
                Ok(out.write_all(b"\n")?)
            }
        }
    }

    /// Gives the columns in which a cell has been written with an apostrophe before it.
    pub fn guarded_columns(&self) -> Vec<String> {
        self.guarded.iter().map(|&at| self.columns[at].clone()).collect()
    }

    /// Gives the number of rows.
    pub fn finish(self) -> Result<u64> {
        match self.writer {
            FormatWriter::Csv(mut csv) => csv.flush()?,
            FormatWriter::Jsonl(mut out) => out.flush()?,
            FormatWriter::Xlsx(workbook, out) => workbook.finish(out)?,
            FormatWriter::Parquet(parquet, out) => parquet.finish(&self.columns, out)?,
        }
        Ok(self.rows)
    }
}

fn write_cells(
    csv: &mut csv::Writer<&mut dyn Write>,
    cells: impl Iterator<Item: AsRef<str>>,
    guarded: &mut BTreeSet<usize>,
) -> Result<()> {
    let written = cells.enumerate().try_for_each(|(at, cell)| {
        let field = formula::guard(cell.as_ref());
        guarded.extend((field.len() > cell.as_ref().len()).then_some(at));
        csv.write_field(field.as_bytes())
    });
    written.and_then(|()| csv.write_record(None::<&[u8]>)).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => io::Error::other(format!("{other:?}")).into(),
    })
}
