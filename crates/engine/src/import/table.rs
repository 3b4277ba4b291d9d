//! A file of any supported format, read as named columns and a stream of rows.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::rc::Rc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use moot_core::codebook::same_name;
use moot_core::problem::{excerpt, listing, nearest};
use serde::Deserialize;
use serde_json::Value as Json;
use ts_rs::TS;

use super::{
    delimited,
    json_records::{self, Layout},
};
use crate::error::AtPath;
use crate::{Error, Result, files};

/// No row may be longer than this. It leaves room for the longest item with every character escaped.
pub(super) const LONGEST_ROW: usize = 16_000_000;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct TableFile {
    pub path: PathBuf,
    /// Such as `windows-1252`. Without it the file is UTF-8, or UTF-16 with a byte-order mark.
    pub encoding: Option<String>,
}

pub(crate) struct Table {
    pub path: PathBuf,
    pub format: String,
    /// In JSON Lines, a later row may add to these.
    pub columns: Vec<String>,
    pub bytes: u64,
    read: Rc<Cell<u64>>,
    rows: Box<dyn Rows>,
}

pub(crate) struct Row {
    /// As a spreadsheet or an editor would number it.
    pub number: u64,
    pub cells: Vec<Json>,
}

pub(super) trait Rows {
    /// What the format calls a row.
    fn unit(&self) -> &'static str;
    /// The next row that is not blank. An error comes with its row's number.
    fn next(&mut self, columns: &mut Vec<String>) -> Result<Option<Row>, (u64, Error)>;
}

pub(super) struct Opened {
    pub format: String,
    pub columns: Vec<String>,
    pub rows: Box<dyn Rows>,
}

impl Table {
    /// `expected` are column names that help to tell the header from a title above it.
    pub fn open(file: &TableFile, expected: &[&str]) -> Result<Self> {
        let path = files::expand(&file.path);
        let encoding = file.encoding.as_deref().map(|label| {
            Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                Error::new(
                    format!("\"{label}\" is not an encoding"),
                    "Common ones are utf-8, windows-1252 and macintosh.",
                )
            })
        });
        let (encoding, read) = (encoding.transpose()?, Rc::new(Cell::new(0)));
        let text = || -> io::Result<Box<dyn BufRead>> {
            read.set(0);
            let bytes = Counted { file: File::open(&path)?, read: read.clone() };
            // Passing UTF-8 through lets a bad byte be an error with its row, where decoding would replace it unseen.
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder
                .encoding(encoding.filter(|&e| e != encoding_rs::UTF_8))
                .bom_override(true)
                .utf8_passthru(true)
                .strip_bom(true);
            Ok(Box::new(BufReader::with_capacity(1 << 16, decoder.build(bytes))))
        };
        let mut start = vec![];
        text().and_then(|text| text.take(1 << 17).read_to_end(&mut start)).at_path(&path)?;

        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let unsupported = "Save it as CSV, TSV, JSON or JSON Lines.";
        let json = |layout| json_records::open(text().at_path(&path)?, layout, &path);
        let is_list = extension.starts_with("json")
            || start.iter().filter(|byte| !byte.is_ascii_whitespace()).nth(1) == Some(&b'{');
        let opened = match start.trim_ascii_start().first() {
            None => Err(Error::new("the file is empty", "Check that it is the right file.").at(path.display())),
            Some(b'[') if is_list => json(Layout::List),
            Some(b'{') if extension == "json" => json(Layout::Objects),
            Some(b'{') if extension != "csv" && extension != "tsv" => json(Layout::Lines),
            _ if matches!(&*extension, "jsonl" | "ndjson") => json(Layout::Lines),
            _ if start.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) => {
                Err(Error::new("the file is not a text table", unsupported).at(path.display()))
            }
            _ => delimited::open(&start, text, expected, &path),
        };
        let Opened { format, columns, rows } = opened?;
        Ok(Self { bytes: path.metadata().at_path(&path)?.len(), path, format, columns, read, rows })
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        self.rows.next(&mut self.columns).map_err(|(number, error)| error.at(self.place(number)))
    }

    pub fn place(&self, number: u64) -> String {
        format!("{}, {} {number}", self.path.display(), self.rows.unit())
    }

    pub fn bytes_read(&self) -> u64 {
        self.read.get()
    }

    /// The column with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| same_name(column, name)))
    }

    /// The column that the user chose, which must exist; or else the first of the usual names that does.
    pub fn choose(&self, chosen: Option<&str>, usual: &[&str]) -> Result<Option<usize>> {
        match chosen {
            None => Ok(usual.iter().find_map(|name| self.find(name))),
            Some("") => Ok(None),
            Some(name) => self.find(name).map(Some).ok_or_else(|| {
                let closest = nearest(name, self.columns.iter().map(String::as_str)).unwrap_or_default();
                self.lacks(
                    &format!("a column \"{}\"", excerpt(name)),
                    &format!("Did you mean \"{}\"?", excerpt(closest)),
                )
            }),
        }
    }

    pub fn lacks(&self, what: &str, remedy: &str) -> Error {
        let columns = listing(self.columns.iter().map(String::as_str));
        Error::new(format!("{} lacks {what}", self.path.display()), format!("{remedy} Its columns are: {columns}."))
    }

    pub fn name(&self, column: Option<usize>) -> Option<String> {
        column.map(|column| self.columns[column].clone())
    }
}

impl Row {
    pub fn text(&self, column: usize) -> Cow<'_, str> {
        self.cells.get(column).map_or("".into(), cell_text)
    }

    /// The trimmed text of a cell that is there and not empty.
    pub fn filled(&self, column: Option<usize>) -> Option<String> {
        Some(self.text(column?).trim().to_owned()).filter(|text| !text.is_empty())
    }
}

/// A cell as a table would hold it.
pub(crate) fn cell_text(cell: &Json) -> Cow<'_, str> {
    match cell {
        Json::Null => "".into(),
        Json::String(text) => text.into(),
        Json::Array(list) if list.is_empty() => "|".into(),
        Json::Array(list) => list.iter().map(cell_text).collect::<Vec<_>>().join("|").into(),
        other => other.to_string().into(),
    }
}

pub(super) fn not_utf8() -> Error {
    let hint = "Save it as \"CSV UTF-8\", or name its encoding: Excel on Windows writes windows-1252 (`--encoding`).";
    Error::new("the text is not UTF-8", hint)
}

pub(super) fn row_too_long() -> Error {
    Error::new("the row is over 16 MB long, and an item may have 1 MB of text", "Split the text into smaller items.")
}

struct Counted {
    file: File,
    read: Rc<Cell<u64>>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&count| self.read.set(self.read.get() + count as u64))
    }
}
