//! Importing the texts to be labelled.

use indexmap::IndexSet;
use moot_base::{Error, Note, Remedy, Result};
use moot_core::{codebook::same_name, keys::ItemKey, limits, problem::count, problem::excerpt};
use moot_formats::read::rows::{TableFile, TableRow, cell_text, too_many_items};
use moot_formats::read::table::Table;
use moot_formats::read::tools::{self, ImportTarget};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ContentIds, TablePreview, all_or_nothing};
use crate::study::folder::file_name;
use crate::study::history::{ActionOutcome, Change, NewAction, Reach};
use crate::study::store::{ExistingItem, Item, Metadata, PendingImport, Store};
use crate::study::{context::Context, sample};

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct ItemsImport {
    pub file: TableFile,
    /// The id column. Null finds a column named id, and "" takes ids from the content.
    pub id: Option<String>,
    /// The text columns, which are joined by a blank line. An empty list finds a column named text.
    pub text: Vec<String>,
    pub split_paragraphs: bool,
    /// Passes over rows with no text, which are otherwise an error.
    pub skip_empty: bool,
    /// Gives the items that the study has the file's texts and metadata. The file then needs no column of texts.
    #[serde(default)]
    pub update: bool,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct ItemsImported {
    pub added: u64,
    /// The number of items that the study already had.
    pub unchanged: u64,
    /// The number of items that were given other metadata or another text, and of those the ones given another text.
    pub updated: u64,
    pub corrected: u64,
    pub skipped_empty: u64,
    pub items: u64,
    pub sample: usize,
    pub notes: Vec<Note>,
    pub outcome: ActionOutcome,
}

#[derive(Debug, Serialize, TS)]
pub struct ItemsPreview {
    pub table: TablePreview,
    pub id: Option<String>,
    pub text: Vec<String>,
}

fn open(request: &ItemsImport) -> Result<Table> {
    let chosen = request.id.iter().chain(&request.text).map(String::as_str).filter(|name| !name.is_empty());
    tools::open(&request.file, &chosen.chain(["id", "text"]).collect::<Vec<_>>(), ImportTarget::Items)
}

fn text_columns(table: &Table, request: &ItemsImport) -> Result<Vec<usize>> {
    let chosen = request.text.iter().filter_map(|name| table.choose(Some(name), &[]).transpose());
    let mut columns = chosen.collect::<Result<Vec<_>>>()?;
    if columns.is_empty() && request.update && table.choose(request.id.as_deref(), &["id"])?.is_some() {
        // A guess at the column of texts could replace every text with something else.
        columns.extend(table.find("text"));
    } else if columns.is_empty() {
        let missing = || table.lacks("a column named text", "Say which column holds the texts.");
        columns.push(table.text_column().ok_or_else(|| missing().with(Remedy::ChooseColumn("text".into())))?);
    }
    Ok(columns)
}

pub fn preview(_: &Context, mut request: ItemsImport) -> Result<ItemsPreview> {
    request.file.is_preview = true;
    let mut table = open(&request)?;
    let (id, text) = (table.name(table.choose(request.id.as_deref(), &["id"])?), text_columns(&table, &request));
    let table = TablePreview::of(&mut table)?;
    // With no column named text, the one with the most text is suggested.
    let wordiest = (0..table.columns.len())
        .max_by_key(|&at| table.rows.iter().filter_map(|row| row.get(at)).map(String::len).sum::<usize>());
    let text = text.unwrap_or_else(|_| wordiest.into_iter().collect());
    Ok(ItemsPreview { id, text: text.into_iter().map(|at| table.columns[at].clone()).collect(), table })
}

pub fn run(context: &Context, request: ItemsImport) -> Result<ItemsImported> {
    let study = context.open_study()?;
    let (settings, mut table) = (study.settings()?, open(&request)?);
    let mut importer = ItemImporter {
        store: &study.store,
        id: table.choose(request.id.as_deref(), &["id"])?,
        text: text_columns(&table, &request)?,
        request: &request,
        content_ids: ContentIds::default(),
        metadata_columns: IndexSet::new(),
        known_columns: if request.update { study.store.metadata_columns()? } else { vec![] },
        other_metadata: 0,
        problems: vec![],
        result: ItemsImported { items: study.store.item_count()?, ..ItemsImported::default() },
    };
    let (reach, name) = (if request.update { Reach::MayRemove } else { Reach::AddsOrRenames }, file_name(&table.path));
    importer.result.outcome = all_or_nothing(
        context,
        (&study, reach),
        &mut table,
        &mut importer,
        ItemImporter::add_row,
        |importer, import, action| importer.finish(import, action, &name),
    )?;

    let ItemImporter { mut result, other_metadata, id, .. } = importer;
    result.notes = table.notes();
    let text_column = table.name(table.text_column());
    if let Some(name) =
        text_column.filter(|name| request.text.is_empty() && !request.update && !same_name(name, "text"))
    {
        result.notes.push(format!("The texts were taken from \"{}\".", excerpt(&name)).into());
    }
    if id.is_none() && request.id.is_none() {
        result.notes.push("The file has no column named id, so ids come from the texts.".into());
    }
    if other_metadata > 0 {
        let text = format!(
            "Items that were there already keep the metadata that they had. Rows that differ in it: {other_metadata}."
        );
        result.notes.push(Note::new(text, Remedy::UpdateItems));
    }
    if result.corrected > 0 {
        let note = "The labels of corrected texts stay, and their evidence follows its words. Votes on them stand until a run asks again.";
        result.notes.push(note.into());
    }
    if context.is_preview {
        return Ok(result);
    }
    match sample::refresh(&study.store, &settings.sample) {
        Ok(draw) => {
            result.sample = draw.size();
            if let Some(late) = draw.strata.last().filter(|last| last.late_import.is_some() && result.added > 0) {
                result.notes.push(Note::from(format!(
                    "Labelling had begun, so the new items are drawn at the rate of the first ones: {} of {}. \
                     A smaller sample size lowers that rate.",
                    late.drawn, late.items
                )));
            }
        }
        Err(error) => result.notes.push(format!("No sample could be drawn: {error}. {}", error.hint).into()),
    }
    Ok(result)
}

struct ItemImporter<'a> {
    store: &'a Store,
    request: &'a ItemsImport,
    id: Option<usize>,
    text: Vec<usize>,
    content_ids: ContentIds,
    metadata_columns: IndexSet<String>,
    /// For an update, the columns that the study has.
    known_columns: Vec<String>,
    other_metadata: u64,
    /// The problems of traces that the file has as items, which they then become.
    problems: Vec<ItemKey>,
    result: ItemsImported,
}

impl ItemImporter<'_> {
    fn finish(&mut self, import: PendingImport, action: &mut NewAction, file: &str) -> Result<()> {
        let (columns, items) =
            (Vec::from_iter(self.metadata_columns.iter().cloned()), std::mem::take(&mut self.problems));
        let ItemsImported { added, updated, corrected, .. } = self.result;
        self.store.describe_items(import, added - items.len() as u64, &columns)?;
        self.store.apply_updates(import)?;
        action.summary = match (added, self.request.update) {
            (_, false) => format!("Imported {} from {file}", count(added, "item")),
            (0, true) => format!("Updated {} from {file}", count(updated, "item")),
            (_, true) => format!("Updated {} and added {added} from {file}", count(updated, "item")),
        };
        if corrected > 0 {
            action.summary += &format!(", correcting {}", count(corrected, "text"));
        }
        if items.is_empty() { Ok(()) } else { action.apply(Change::Problems { items, are_problems: false }) }
    }

    fn add_row(&mut self, import: PendingImport, columns: &[String], row: &TableRow) -> Result<()> {
        let is_nested = |at: usize| row.cells.get(at).is_some_and(|cell| cell.is_object() || cell.is_array());
        if let Some(&nested) = self.text.iter().find(|&&at| is_nested(at)) {
            let message = format!("\"{}\" holds a list or an object, not a text", columns[nested]);
            return Err(Error::new(message, "Make it one string."));
        }
        let parts: Vec<_> = self.text.iter().map(|&at| row.text(at)).filter(|part| !part.trim().is_empty()).collect();
        let text = parts.join("\n\n");
        if text.is_empty() && self.request.update && self.id.is_some() {
            // The row keeps the text that its item has.
        } else if text.is_empty() && !self.request.skip_empty {
            let hint = "Fill it in, remove the row, or choose to skip empty texts.";
            return Err(Error::new("the text is empty", hint).with(Remedy::SkipEmpty));
        } else if text.is_empty() {
            self.result.skipped_empty += 1;
            return Ok(());
        }

        let mut metadata: Metadata = (columns.iter().zip(&row.cells).enumerate())
            .filter(|(at, _)| Some(*at) != self.id && !self.text.contains(at))
            .filter(|(_, (_, cell))| self.request.update || !cell_text(cell).is_empty())
            .map(|(_, (name, cell))| (self.spelling(name).clone(), cell.clone()))
            .collect();
        let id = match self.id {
            Some(_) => row.id(self.id)?.ok_or_else(|| Error::new("the id is empty", "Give every row an id."))?,
            None if self.request.update => self.content_ids.next(&text),
            None => self.content_id(&text, &metadata)?,
        };
        if text.is_empty() {
            return self.update_metadata(import, &id, &metadata);
        }
        if !self.request.split_paragraphs {
            return self.add_item(import, row.number, &id, &text, &metadata);
        }
        metadata.insert("split_from".into(), id.clone().into());
        for (paragraph, number) in paragraphs(&text).zip(1..) {
            self.add_item(import, row.number, &format!("{id}#{number}"), paragraph, &metadata)?;
        }
        Ok(())
    }

    /// The same short answer from another respondent, in another file, is another item.
    fn content_id(&mut self, text: &str, metadata: &Metadata) -> Result<String> {
        loop {
            let id = self.content_ids.next(text);
            let first_part = if self.request.split_paragraphs { &format!("{id}#1") } else { &id };
            let stored = self.store.item_key(first_part)?.map(|key| self.store.item(key)).transpose()?;
            let conflicts = |stored: Item| {
                metadata.iter().any(|(column, cell)| {
                    stored.metadata.get(column).is_some_and(|old| cell_text(old) != cell_text(cell))
                })
            };
            if !stored.is_some_and(conflicts) {
                return Ok(id);
            }
        }
    }

    fn add_item(&mut self, import: PendingImport, row: u64, id: &str, text: &str, metadata: &Metadata) -> Result<()> {
        if text.len() > limits::ITEM_BYTES {
            let message = format!("the text has {} bytes, and the limit is 1 MB an item", text.len());
            let hint = "Split it into paragraphs or into several rows.";
            return Err(Error::new(message, hint).with(Remedy::SplitParagraphs));
        }
        let filled = self.request.update.then(|| merged(Metadata::new(), metadata));
        let Some(first) = self.store.add_item(import, row, id, text, filled.as_ref().unwrap_or(metadata))? else {
            return self.count_added(filled.as_ref().unwrap_or(metadata));
        };
        if first.is_problem && first.text.trim() == text.trim() {
            if self.store.stage_update(import, first.key, &merged(Metadata::new(), metadata), None)? {
                self.problems.push(first.key);
                self.count_added(metadata)?;
            }
        } else if self.request.update && !first.same_import && !first.is_problem {
            self.update(import, id, &first, metadata, Some(text))?;
        } else if first.text == text {
            self.result.unchanged += 1;
            self.other_metadata += u64::from(differs(&first.metadata, metadata));
        } else if first.same_import || first.is_problem {
            let file =
                if first.is_problem { format!(" of {}, as a trace's problem", first.file) } else { String::new() };
            let message = format!("the id \"{}\" has another text in row {}{file}", excerpt(id), first.row);
            return Err(Error::new(message, "Give each text its own id."));
        } else {
            let (id, row, file) = (excerpt(id), first.row, first.file);
            let message = format!("the id \"{id}\" has another text in row {row} of {file}, imported earlier");
            return Err(Error::new(message, "Give each text its own id, or if this corrects it, update the items.")
                .with(Remedy::UpdateItems));
        }
        Ok(())
    }

    /// Gives the study's spelling of a column that an update has in another letter case.
    fn spelling<'n>(&'n self, column: &'n String) -> &'n String {
        self.known_columns.iter().find(|known| same_name(known, column)).unwrap_or(column)
    }

    fn count_added(&mut self, metadata: &Metadata) -> Result<()> {
        if self.result.items == limits::ITEMS {
            return Err(too_many_items());
        }
        (self.result.added, self.result.items) = (self.result.added + 1, self.result.items + 1);
        self.note_columns(metadata);
        Ok(())
    }

    fn note_columns(&mut self, metadata: &Metadata) {
        for column in metadata.keys() {
            if !self.metadata_columns.contains(column) {
                self.metadata_columns.insert(column.clone());
            }
        }
    }

    /// Gives new metadata to the item with this id, or to each paragraph of the text that had it.
    fn update_metadata(&mut self, import: PendingImport, id: &str, metadata: &Metadata) -> Result<()> {
        let mut found = false;
        for key in self.store.items_ever_named(id)? {
            let item = self.store.item_for_import(import, &self.store.item_id(key)?)?;
            if let Some(item) = item.filter(|item| item.key == key && !item.is_problem) {
                found = true;
                self.update(import, id, &item, metadata, None)?;
            }
        }
        let message = format!("the study has no item \"{}\", and this row has no text for a new one", excerpt(id));
        let error = Error::new(message, "Check that the ids are spelt alike: 007 is not 7.");
        if found || self.store.was_removed(id)? { Ok(()) } else { Err(error) }
    }

    fn update(
        &mut self,
        import: PendingImport,
        id: &str,
        old: &ExistingItem,
        metadata: &Metadata,
        text: Option<&str>,
    ) -> Result<()> {
        let text = text.filter(|text| *text != old.text);
        if text.is_none() && !differs(&old.metadata, metadata) {
            self.result.unchanged += 1;
            return Ok(());
        }
        let metadata = merged(old.metadata.clone(), metadata);
        if !self.store.stage_update(import, old.key, &metadata, text)? {
            return Err(Error::new(
                format!("the id \"{}\" is in the file twice", excerpt(id)),
                "Keep one of its rows.",
            ));
        }
        self.note_columns(&metadata);
        self.result.updated += 1;
        self.result.corrected += u64::from(text.is_some());
        Ok(())
    }
}

fn differs(old: &Metadata, new: &Metadata) -> bool {
    new.iter().any(|(column, cell)| old.get(column).map(cell_text).unwrap_or_default() != cell_text(cell))
}

/// Puts new cells in place of the old ones of their columns. An empty cell clears its column.
fn merged(mut old: Metadata, new: &Metadata) -> Metadata {
    old.extend(new.clone());
    old.retain(|_, cell| !cell_text(cell).is_empty());
    old
}

/// Gives the parts of a text between its blank lines.
fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let (mut parts, mut start, mut end) = (vec![], 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if line.trim().is_empty() || end == text.len() {
            parts.push(text[start..end].trim());
            start = end;
        }
    }
    parts.into_iter().filter(|part| !part.is_empty())
}
