//! Bringing items and labels into a study: all of a file or none of it.

pub mod items;
pub mod labels;
pub mod traces;

use std::collections::HashMap;
use std::path::PathBuf;

use moot_base::{Error, ProgressUnit, Result};
use moot_formats::read::{rows::TableRow, table::Table};
use serde::Serialize;
use ts_rs::TS;

use super::folder::{Study, StudyLock};
use super::history::{ActionOutcome, Change, NewAction, Reach};
use super::{context::Context, store::PendingImport};

/// The least and most rows in a chunk. Another writer waits for one chunk, from milliseconds to a tenth of a second.
const CHUNK_ROWS: (usize, usize) = (4_000, 32_000);
const CHUNK_BYTES: usize = 12_000_000;
/// With ids in random order each chunk rewrites most of their index, so chunks must grow with it.
const CHUNKS_AS_IT_GROWS: usize = 16;
const PREVIEW_ROWS: usize = 6;
const PREVIEW_CHARACTERS: usize = 300;

/// The start of a file, as an import would read it.
#[derive(Debug, Serialize, TS)]
pub struct TablePreview {
    /// A description of the format, such as "CSV, separated by semicolons".
    pub format: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl TablePreview {
    fn of(table: &mut Table) -> Result<Self> {
        let mut rows = vec![];
        while rows.len() < PREVIEW_ROWS
            && let Some(row) = table.next_row()?
        {
            let cell = |column| row.text(column).chars().take(PREVIEW_CHARACTERS).collect();
            rows.push((0..table.columns.len()).map(cell).collect());
        }
        Ok(Self { format: table.format.clone(), columns: table.columns.clone(), rows })
    }
}

/// Hands each row to `add`, then calls `finish` in the action that makes them visible.
/// After an error the study is as it was.
pub(crate) fn all_or_nothing<T>(
    context: &Context,
    (study, reach): (&Study, Reach),
    table: &mut Table,
    state: &mut T,
    add: impl Fn(&mut T, PendingImport, &[String], &TableRow) -> Result<()>,
    finish: impl FnOnce(&mut T, PendingImport, &mut NewAction) -> Result<()>,
) -> Result<ActionOutcome> {
    let _lock = study.hold(StudyLock::Import)?;
    let import = study.store.begin_import(&table.path)?;
    let read_all = || {
        let mut rows_read = 0;
        loop {
            // Reading happens outside the transaction, which leaves other writers their gaps.
            let (mut chunk, mut bytes) = (vec![], 0);
            while chunk.len() < (rows_read / CHUNKS_AS_IT_GROWS).clamp(CHUNK_ROWS.0, CHUNK_ROWS.1)
                && bytes < CHUNK_BYTES
                && let Some(row) = table.next_row()?
            {
                bytes += row.bytes();
                chunk.push(row);
            }
            if chunk.is_empty() {
                break;
            }
            rows_read += chunk.len();
            let mut add =
                |row: &TableRow| add(state, import, &table.columns, row).map_err(|it| it.at(table.place(row.number)));
            study.store.write(|| chunk.iter().try_for_each(&mut add))?;
            context.task.advance("Importing", table.bytes_read(), table.bytes, ProgressUnit::Bytes)?;
        }
        if rows_read == 0 {
            let error = Error::new("the file has no rows below its header", "Check that it is the right file.");
            return Err(error.at(table.path.display()));
        }
        end(context, (study, reach), import, |action| finish(state, import, action))
    };
    let result = read_all();
    let discarded = study.store.discard_pending_imports();
    result.map_err(|error| error.append_hint("Nothing was imported.")).and_then(|outcome| discarded.map(|()| outcome))
}

/// Makes an import visible, in one action with `last_step`.
pub(crate) fn end(
    context: &Context,
    (study, reach): (&Study, Reach),
    import: PendingImport,
    last_step: impl FnOnce(&mut NewAction) -> Result<()>,
) -> Result<ActionOutcome> {
    study.store.prepare_to_finish_import()?;
    context.act(study, reach, |action| {
        last_step(action)?;
        action.note_change(Change::Import { import: import.0, updates: study.store.finish_import(import)? });
        Ok(())
    })
}

/// Makes ids for a file that has none. A text that occurs again is another item, numbered from 2.
#[derive(Default)]
pub(crate) struct ContentIds(HashMap<u64, u32>);

impl ContentIds {
    pub fn first(text: &str) -> String {
        moot_core::digest::of(text)[..16].to_owned()
    }

    fn next(&mut self, text: &str) -> String {
        let id = Self::first(text);
        let seen = self.0.entry(u64::from_str_radix(&id, 16).expect("a digest is hexadecimal")).or_default();
        *seen += 1;
        if *seen == 1 { id } else { format!("{id}-{seen}") }
    }
}

pub fn sheets(_: &Context, path: PathBuf) -> Result<Vec<String>> {
    moot_formats::read::table::sheets(&path)
}
