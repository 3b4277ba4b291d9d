//! CSV and TSV, as spreadsheets and survey tools save them.

use std::io::{self, BufRead, Read};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator};
use moot_core::codebook::same_name;

use super::quoting::{self, Fault};
use super::table::{Opened, Row, Rows, not_utf8, row_too_long};
use crate::error::AtPath;
use crate::export::formula;
use crate::{Error, Result};

const DELIMITERS: [(u8, &str); 4] = [(b',', "commas"), (b'\t', "tabs"), (b';', "semicolons"), (b'|', "bars")];
const ROWS_SAMPLED: usize = 200;
const MOST_TITLE_ROWS: usize = 20;

#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    terminator: u8,
    quoting: bool,
}

struct Records<R> {
    reader: csv::Reader<io::Chain<R, io::Cursor<[u8; 1]>>>,
    record: ByteRecord,
    dialect: Dialect,
    /// The row last read, and the line breaks met inside cells up to it.
    number: u64,
    inner_breaks: u64,
    header: Vec<String>,
}

pub fn open(
    start: &[u8],
    text: impl Fn() -> io::Result<Box<dyn BufRead>>,
    expected: &[&str],
    path: &Path,
) -> Result<Opened> {
    // Excel for the Mac ends rows with a lone CR.
    let first_break = start.iter().position(|byte| b"\r\n".contains(byte)).map(|at| &start[at..]);
    let lone_cr = first_break
        .is_some_and(|rest| rest.starts_with(b"\r") && !rest.starts_with(b"\r\n") && !rest.starts_with(b"\r\r\n"));
    let terminator = if lone_cr { b'\r' } else { b'\n' };
    let candidates = DELIMITERS.map(|(delimiter, name)| {
        let dialect = Dialect { delimiter, terminator, quoting: true };
        (Layout::of(start, dialect, expected), dialect, name)
    });
    let (layout, mut dialect, name) =
        candidates.into_iter().rev().max_by_key(|(layout, ..)| layout.fit).expect("not empty");

    let at_row = |(number, error): (u64, Error)| error.at(format!("{}, row {number}", path.display()));
    match text().and_then(|text| quoting::first_fault(text, dialect.delimiter, terminator)).at_path(path)? {
        Some((row, Fault::RowTooLong)) => return Err(at_row((row, row_too_long()))),
        // Plain TSV has no quoting, so a text there may start with a quotation.
        Some(_) if dialect.delimiter == b'\t' && layout.width > 1 => dialect.quoting = false,
        Some((row, Fault::Unclosed)) => {
            let hint =
                "Put the whole cell in quotes and double each quote inside it, or save the file from a spreadsheet.";
            return Err(at_row((
                row,
                Error::new("a cell opens with a quote that does not close at the cell's end", hint),
            )));
        }
        None => {}
    }

    let mut records = Records::new(text().at_path(path)?, dialect);
    for _ in 0..=layout.titles {
        records.header = records.read().map_err(at_row)?.unwrap_or_default();
    }
    let columns = name_columns(&records.header).map_err(|error| at_row((records.number, error)))?;
    let mut format = if columns.len() > 1 { format!("A table separated by {name}") } else { "A single column".into() };
    if layout.titles > 0 {
        format += &format!(", with its header in row {}", records.number);
    }
    Ok(Opened { format, columns, rows: Box::new(records) })
}

fn name_columns(header: &[String]) -> Result<Vec<String>> {
    let mut columns = indexmap::IndexSet::new();
    for (index, name) in header.iter().map(|name| name.trim()).enumerate() {
        if !columns.insert(if name.is_empty() { format!("column {}", index + 1) } else { name.to_owned() }) {
            let hint = "The first row must name the columns, each differently.";
            return Err(Error::new(format!("two columns are named \"{}\"", moot_core::problem::excerpt(name)), hint));
        }
    }
    Ok(columns.into_iter().collect())
}

/// How the start of a file looks when split by one delimiter.
struct Layout {
    /// The rows above the header that are not blank.
    titles: usize,
    width: usize,
    /// Higher is better: expected names in the header, having columns at all, and rows as wide as the header.
    fit: (usize, bool, usize),
}

impl Layout {
    fn of(start: &[u8], dialect: Dialect, expected: &[&str]) -> Self {
        let start = String::from_utf8_lossy(start);
        let mut records = Records::new(start.as_bytes(), dialect);
        let rows: Vec<Vec<String>> = std::iter::from_fn(|| records.read().ok()?).take(ROWS_SAMPLED).collect();
        let filled = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
        let names =
            |row: &[String]| row.iter().filter(|cell| expected.iter().any(|name| same_name(name, cell))).count();

        // A title fills fewer cells than the header below it.
        let under_titles = |at: &usize| rows[..*at].iter().all(|title| filled(title) < filled(&rows[*at]).max(2));
        let places = (0..rows.len().min(MOST_TITLE_ROWS)).filter(under_titles);
        let named = places.clone().rev().max_by_key(|&at| names(&rows[at])).filter(|&at| names(&rows[at]) > 0);
        let titles = named.or_else(|| places.clone().find(|&at| filled(&rows[at]) > 1)).unwrap_or(0);

        let Some((header, body)) = rows[titles..].split_first() else {
            return Self { titles, width: 0, fit: (0, false, 0) };
        };
        let even = 100 * (1 + body.iter().filter(|row| row.len() == header.len()).count()) / (1 + body.len());
        Self { titles, width: header.len(), fit: (names(header), header.len() > 1 && even >= 60, even) }
    }
}

impl<R: Read> Records<R> {
    fn new(text: R, dialect: Dialect) -> Self {
        // With one terminator, and one after the last row, the reader's line count gives each row's number.
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(dialect.delimiter)
            .quoting(dialect.quoting)
            .terminator(Terminator::Any(dialect.terminator))
            .from_reader(text.chain(io::Cursor::new([dialect.terminator])));
        Self { reader, record: ByteRecord::new(), dialect, number: 0, inner_breaks: 0, header: vec![] }
    }

    /// The cells of the next row that is not blank.
    fn read(&mut self) -> Result<Option<Vec<String>>, (u64, Error)> {
        while self
            .reader
            .read_byte_record(&mut self.record)
            .map_err(|error| (self.number + 1, io::Error::from(error).into()))?
        {
            self.inner_breaks += self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
            self.number = match self.dialect.terminator {
                b'\n' => (self.reader.position().line() - 1).saturating_sub(self.inner_breaks),
                _ => self.number + 1,
            };
            let cells =
                self.record.iter().map(|cell| std::str::from_utf8(cell).map(|cell| formula::unguard(cell).to_owned()));
            let mut cells = cells.collect::<Result<Vec<_>, _>>().map_err(|_| (self.number, not_utf8()))?;
            if let Some(last) = cells.last_mut() {
                last.truncate(last.trim_end_matches('\r').len());
            }
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(Some(cells));
            }
        }
        Ok(None)
    }
}

impl<R: Read> Rows for Records<R> {
    fn unit(&self) -> &'static str {
        "row"
    }

    fn next(&mut self, _: &mut Vec<String>) -> Result<Option<Row>, (u64, Error)> {
        while let Some(mut cells) = self.read()? {
            // Files that were joined end to end repeat their header.
            if cells == self.header && cells.len() > 1 {
                continue;
            }
            let named = self.header.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1);
            let overflows = cells.iter().skip(self.header.len()).any(|cell| !cell.trim().is_empty());
            if overflows || cells.len() < named {
                let message = format!("the header has {} cells, and this row has {}", self.header.len(), cells.len());
                let hint = match overflows {
                    true => "A text that holds the separator must be in quotes.",
                    false => "Add the missing cells, even if empty. A text with a line break must be in quotes.",
                };
                return Err((self.number, Error::new(message, hint)));
            }
            cells.truncate(self.header.len());
            return Ok(Some(Row { number: self.number, cells: cells.into_iter().map(Into::into).collect() }));
        }
        Ok(None)
    }
}
