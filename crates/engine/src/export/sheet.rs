//! Writing rows in each export format.

use std::io::{self, BufWriter, Write};

use serde::{Deserialize, Serializer};
use serde_json::Value as Json;
use ts_rs::TS;

use super::{formula, parquet, workbook};
use crate::import::cell_text;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Csv,
    /// CSV with a byte-order mark, without which Excel misreads accents.
    ExcelCsv,
    Jsonl,
    Xlsx,
    Parquet,
    /// REFI-QDA. Only the codebook has it.
    Qdc,
    /// Process-reward data, as JSON Lines. Only traces have it.
    Prm,
}

impl Format {
    /// A list of texts or objects, which a table would otherwise join with `|`.
    pub(super) fn nested(self, list: Json) -> Json {
        if self == Self::Jsonl { list } else { list.to_string().into() }
    }
}

pub struct Sheet<'a> {
    columns: Vec<String>,
    writer: Writer<'a>,
    rows: u64,
}

enum Writer<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    Jsonl(BufWriter<&'a mut dyn Write>),
    Xlsx(Box<workbook::Writer>, &'a mut dyn Write),
    Parquet(parquet::Writer, &'a mut dyn Write),
}

impl<'a> Sheet<'a> {
    pub fn new(out: &'a mut dyn Write, format: Format, columns: Vec<String>) -> Result<Self> {
        if format == Format::ExcelCsv {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let writer = match format {
            Format::Jsonl | Format::Prm => Writer::Jsonl(BufWriter::new(out)),
            Format::Xlsx => Writer::Xlsx(workbook::Writer::new(&columns)?.into(), out),
            Format::Parquet => Writer::Parquet(parquet::Writer::new(columns.len())?, out),
            Format::Qdc => {
                let hint = "Export the codebook, or choose another format.";
                return Err(Error::new("only the codebook has the format qdc", hint));
            }
            Format::Csv | Format::ExcelCsv => {
                let mut csv = csv::Writer::from_writer(out);
                write_cells(&mut csv, columns.iter())?;
                Writer::Csv(csv.into())
            }
        };
        Ok(Self { columns, writer, rows: 0 })
    }

    pub fn add(&mut self, cells: &[Json]) -> Result<()> {
        self.rows += 1;
        match &mut self.writer {
            Writer::Csv(csv) => write_cells(csv, cells.iter().map(cell_text)),
            Writer::Xlsx(workbook, _) => workbook.add(&self.columns, cells),
            Writer::Parquet(parquet, _) => parquet.add(cells),
            Writer::Jsonl(out) => {
                serde_json::Serializer::new(&mut *out)
                    .collect_map(self.columns.iter().zip(cells))
                    .map_err(io::Error::from)?;
                Ok(out.write_all(b"\n")?)
            }
        }
    }

    /// Gives the number of rows.
    pub fn finish(self) -> Result<u64> {
        match self.writer {
            Writer::Csv(mut csv) => csv.flush()?,
            Writer::Jsonl(mut out) => out.flush()?,
            Writer::Xlsx(workbook, out) => workbook.finish(out)?,
            Writer::Parquet(parquet, out) => parquet.finish(&self.columns, out)?,
        }
        Ok(self.rows)
    }
}

fn write_cells(csv: &mut csv::Writer<&mut dyn Write>, cells: impl Iterator<Item = impl AsRef<str>>) -> Result<()> {
    let write = || {
        for cell in cells {
            csv.write_field(formula::guard(cell.as_ref()).as_bytes())?;
        }
        csv.write_record(None::<&[u8]>)
    };
    write().map_err(|error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => io::Error::other(format!("{other:?}")).into(),
    })
}
