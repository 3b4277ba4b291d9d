//! A file of any supported format, read as named columns and a stream of rows.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use moot_core::codebook::same_name;
use moot_core::limits;
use moot_core::problem::{excerpt, listing, nearest};
use serde::Deserialize;
use serde_json::Value as Json;
use ts_rs::TS;

use super::json_records::{self, Layout};
use super::text::{TextFile, guess_note};
use super::tools::Origin;
use super::{delimited, folder, parquet, workbook};
use crate::error::AtPath;
use crate::{Context, Error, Result, files};

/// No row may be longer than this. It leaves room for the longest item with every character escaped.
pub(super) const LONGEST_ROW: usize = 16_000_000;
const BYTES_SAMPLED: usize = 1 << 17;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct TableFile {
    /// A file, or a folder of text files.
    pub path: PathBuf,
    /// Such as `windows-1252`. Without it, the encoding is detected.
    pub encoding: Option<String>,
    /// A workbook's sheet. Without it, the one whose header fits best.
    #[ts(optional = nullable)]
    pub sheet: Option<String>,
    /// Looks only at the start of a folder. A path that is still being typed may be a whole disk.
    #[serde(skip)]
    pub is_previewed: bool,
}

pub(crate) struct Table {
    pub path: PathBuf,
    pub format: String,
    /// In JSON and in a workbook, a later row may add to these.
    pub columns: Vec<String>,
    pub bytes: u64,
    /// Set where the file is another annotation tool's export.
    pub(super) origin: Option<Origin>,
    notes: Vec<String>,
    read: Rc<Cell<u64>>,
    rows: Box<dyn Rows>,
    peeked: Option<Result<Option<Row>, (u64, Error)>>,
}

pub(crate) struct Row {
    /// As a spreadsheet or an editor would number it.
    pub number: u64,
    pub cells: Vec<Json>,
}

pub(super) trait Rows {
    /// Where a row is in the file, such as "line 3".
    fn place(&self, number: u64) -> String;
    /// The next row that is not blank. An error comes with its row's number.
    fn next(&mut self, columns: &mut Vec<String>) -> Result<Option<Row>, (u64, Error)>;
    /// From 0 to 1, where the bytes that were read do not tell.
    fn share_read(&self) -> Option<f64> {
        None
    }
    /// What the user should know of the rows so far.
    fn notes(&self) -> Vec<String> {
        vec![]
    }
}

pub(super) struct Opened {
    pub format: String,
    pub columns: Vec<String>,
    pub notes: Vec<String>,
    pub rows: Box<dyn Rows>,
}

enum Container {
    Folder,
    Zip,
    Parquet,
    /// Excel's format before 2007, which also wraps a workbook that has a password.
    Compound,
    Text,
}

impl Container {
    fn of(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder);
        }
        let mut start = vec![];
        File::open(path).and_then(|file| file.take(5).read_to_end(&mut start)).at_path(path)?;
        Ok(match start[..] {
            [b'P', b'K', 3, 4, _] => Self::Zip,
            [b'P', b'A', b'R', b'1', 0..=0x1f] => Self::Parquet,
            [0xd0, 0xcf, 0x11, 0xe0, _] => Self::Compound,
            _ => Self::Text,
        })
    }
}

/// The sheets to choose from, or none if the file is no workbook.
pub fn sheets(_: &Context, path: PathBuf) -> Result<Vec<String>> {
    let path = files::expand(&path);
    if let Container::Zip = Container::of(&path)? { workbook::sheets(&path) } else { Ok(vec![]) }
}

impl TableFile {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

impl Table {
    /// `expected` are column names that help to tell the header from a title above it, and one sheet from another.
    pub fn open(file: &TableFile, expected: &[&str]) -> Result<Self> {
        let path = files::expand(&file.path);
        let opened = match Container::of(&path)? {
            Container::Text => return Self::of_text(TextFile::open(&path, file.encoding.as_deref())?, expected),
            Container::Folder => folder::open(&path, file),
            Container::Zip => workbook::open(&path, file.sheet.as_deref(), expected),
            Container::Parquet => parquet::open(&path),
            Container::Compound => Err(Error::new(
                "the file is in an old Office format, or has a password",
                "Save it as .xlsx or CSV, without a password.",
            )),
        };
        Self::new(&path, opened.map_err(|error| error.at(path.display()))?)
    }

    pub(super) fn new(path: &Path, Opened { format, columns, notes, rows }: Opened) -> Result<Self> {
        let bytes = path.metadata().at_path(path)?.len();
        Ok(Self {
            path: path.into(),
            format,
            columns,
            bytes,
            origin: None,
            notes,
            read: Rc::default(),
            rows,
            peeked: None,
        })
    }

    fn of_text(text: TextFile, expected: &[&str]) -> Result<Self> {
        let (path, start) = (&text.path, text.start(BYTES_SAMPLED)?);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let json = |layout| json_records::open(text.reader()?, layout, expected, path);
        let is_list = extension.starts_with("json")
            || start.iter().filter(|byte| !byte.is_ascii_whitespace()).nth(1) == Some(&b'{');
        let mut opened = match start.trim_ascii_start().first() {
            None => Err(Error::new("the file is empty", "Check that it is the right file.").at(path.display())),
            _ if start.starts_with(b"%PDF")
                || start.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) =>
            {
                let hint = "Save it as xlsx, CSV, JSON or Parquet. For UTF-16 with no byte-order mark, name the encoding (`--encoding utf-16le`).";
                Err(Error::new("the file is not a table that Moot reads", hint).at(path.display()))
            }
            Some(b'[') if is_list => json(Layout::List),
            _ if extension == "json" => json(Layout::Objects),
            Some(b'{') if extension != "csv" && extension != "tsv" => json(Layout::Lines),
            _ if matches!(&*extension, "jsonl" | "ndjson") => json(Layout::Lines),
            _ => delimited::open(&start, &text, expected),
        }?;
        if let Some(encoding) = text.guess() {
            opened.format += &format!(", read as {encoding}");
            opened.notes.push(guess_note(encoding));
        }
        Ok(Self { read: text.read.clone(), ..Self::new(path, opened)? })
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        self.next_unplaced().map_err(|(number, error)| error.at(self.place(number)))
    }

    pub(super) fn next_unplaced(&mut self) -> Result<Option<Row>, (u64, Error)> {
        self.peeked.take().unwrap_or_else(|| self.rows.next(&mut self.columns))
    }

    /// The next row, which is left unread, as is its error.
    pub(super) fn peek(&mut self) -> Option<&Row> {
        let next = self.next_unplaced();
        self.peeked.insert(next).as_ref().ok()?.as_ref()
    }

    pub fn place(&self, number: u64) -> String {
        format!("{}, {}", self.path.display(), self.place_within(number))
    }

    pub(super) fn place_within(&self, number: u64) -> String {
        self.rows.place(number)
    }

    /// What was guessed or left out in reading the file.
    pub fn notes(&self) -> Vec<String> {
        [self.notes.clone(), self.rows.notes()].concat()
    }

    pub fn bytes_read(&self) -> u64 {
        self.rows.share_read().map_or(self.read.get(), |share| (share.min(1.0) * self.bytes as f64) as u64)
    }

    /// The column with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|column| column == name);
        exact.or_else(|| self.columns.iter().position(|column| same_name(column, name)))
    }

    pub(super) fn text_column(&self) -> Option<usize> {
        self.find("text").or_else(|| self.find(self.origin.as_ref()?.text.as_ref()?))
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

    pub(super) fn texts(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell_text(cell).into_owned()).collect()
    }

    /// About what the row would take as CSV.
    pub(super) fn bytes(&self) -> usize {
        fn of(cell: &Json) -> usize {
            1 + match cell {
                Json::String(text) => text.len(),
                Json::Array(list) => list.iter().map(of).sum(),
                Json::Object(fields) => fields.values().map(of).sum(),
                _ => 0,
            }
        }
        self.cells.iter().map(of).sum()
    }

    /// An id, unless a spreadsheet has rounded it, which could make two records one.
    pub(super) fn id(&self, column: Option<usize>) -> Result<Option<String>> {
        let Some(id) = self.filled(column) else { return Ok(None) };
        let is_float = column.is_some_and(|at| self.cells[at].is_f64());
        let is_long = |least| id.parse::<f64>().is_ok_and(|number| number.abs() >= least);
        // Excel's CSV writes a number of 12 digits or more as 1.23457E+11.
        if is_float && is_long(limits::EXACT_BELOW) || id.contains("E+") && is_long(1e11) {
            let hint = "Take the ids from their source again, into a column that is formatted as text.";
            return Err(Error::new(format!("the id {id} was stored as a number, and has lost its last digits"), hint));
        }
        Ok(Some(id))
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

pub(crate) fn too_deep() -> Error {
    let message = format!("it nests more than {} levels deep, which is the limit", limits::NESTING);
    Error::new(message, "Flatten it, or leave out the nested part.")
}

pub(super) fn row_too_long() -> Error {
    Error::new("the row is over 16 MB long, and an item may have 1 MB of text", "Split the text into smaller items.")
}
