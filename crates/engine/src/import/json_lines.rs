//! JSON Lines: one object on each line, whose keys are the columns.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value as Json, value::RawValue};

use super::table::{LONGEST_ROW, Opened, Row, Rows, not_utf8, row_too_long};
use crate::{Error, Result};

/// Keys that the first lines lack can still be chosen as columns if they turn up within this many.
const LINES_READ_AHEAD: usize = 1_000;
const BYTES_READ_AHEAD: usize = 16_000_000;
const MOST_KEYS: usize = 2_000;

struct Lines {
    text: Box<dyn BufRead>,
    number: u64,
    bytes: usize,
    ahead: VecDeque<Row>,
}

pub fn open(text: Box<dyn BufRead>, path: &Path) -> Result<Opened> {
    let (mut lines, mut columns) = (Lines { text, number: 0, bytes: 0, ahead: VecDeque::new() }, vec![]);
    let at_line = |error: Error, number| error.at(format!("{}, line {number}", path.display()));
    while lines.ahead.len() < LINES_READ_AHEAD
        && lines.bytes < BYTES_READ_AHEAD
        && let Some(row) = lines.read(&mut columns).map_err(|error| at_line(error, lines.number))?
    {
        lines.ahead.push_back(row);
    }
    Ok(Opened { format: "JSON Lines".into(), columns, rows: Box::new(lines) })
}

impl Lines {
    fn read(&mut self, columns: &mut Vec<String>) -> Result<Option<Row>> {
        let mut line = vec![];
        while line.trim_ascii().is_empty() {
            line.clear();
            self.number += 1;
            match self.text.by_ref().take(LONGEST_ROW as u64).read_until(b'\n', &mut line)? {
                0 => return Ok(None),
                LONGEST_ROW => return Err(row_too_long()),
                bytes => self.bytes += bytes,
            }
        }
        let line = std::str::from_utf8(&line).map_err(|_| not_utf8())?;
        let object: IndexMap<String, &RawValue> = serde_json::from_str(line).map_err(not_an_object)?;
        let mut cells = vec![Json::Null; columns.len()];
        for (key, written) in object {
            let column = columns.iter().position(|column| *column == key).unwrap_or_else(|| {
                columns.push(key);
                cells.push(Json::Null);
                cells.len() - 1
            });
            if columns.len() > MOST_KEYS {
                return Err(Error::new(
                    format!("the lines have over {MOST_KEYS} different keys"),
                    "Keep only the keys you need.",
                ));
            }
            cells[column] = match serde_json::from_str(written.get()).map_err(not_an_object)? {
                // A number that would not come back as written, such as a 25-digit id, stays text.
                Json::Number(number) if number.to_string() != written.get() => written.get().into(),
                cell => cell,
            };
        }
        Ok(Some(Row { number: self.number, cells }))
    }
}

fn not_an_object(error: serde_json::Error) -> Error {
    let cause = error.to_string();
    let message = format!("this is not one JSON object ({})", cause.split(" at line ").next().unwrap_or_default());
    Error::new(message, "Each line must be whole, like {\"id\": \"1\", \"text\": \"…\"}.")
}

impl Rows for Lines {
    fn unit(&self) -> &'static str {
        "line"
    }

    fn next(&mut self, columns: &mut Vec<String>) -> Result<Option<Row>, (u64, Error)> {
        match self.ahead.pop_front() {
            Some(row) => Ok(Some(row)),
            None => self.read(columns).map_err(|error| (self.number, error)),
        }
    }
}
