//! Turning each row of a labels file into judgements.

use std::collections::{BTreeSet, HashMap, HashSet};

use moot_base::{Error, Note, Remedy, Result};
use moot_core::codebook::{VariableType, same_name};
use moot_core::evidence::{Evidence, Span};
use moot_core::jury::{Ballot, SOURCES, probabilities::Probabilities};
use moot_core::problem::{excerpt, listing};
use moot_core::value::{parse_flag, without_point};
use moot_core::{keys::CoderKey, keys::ItemKey, text::normalise};
use moot_formats::read::{rows::TableRow, table::Table};

use super::columns::{LabelColumn, LabelColumns};
use super::{LabelsImport, LabelsImported, RepeatPolicy};
use crate::study::current::{ADJUDICATED, StudySnapshot};
use crate::study::import::ContentIds;
use crate::study::store::{Coder, CoderKind, CoderOrigin, Judgement, PendingImport, Store};

/// A new coder who has at least this many labels, all the same as another's, is probably that coder.
const FEWEST_FOR_A_TWIN: usize = 10;
const COMPARED_LABELS: usize = 200;
const COMPARED_CODERS: usize = 10;

pub struct LabelImporter<'a> {
    store: &'a Store,
    snapshot: &'a StudySnapshot,
    request: &'a LabelsImport,
    columns: &'a LabelColumns,
    /// The study's coders, by their normalised names.
    coders: HashMap<String, Coder>,
    content_ids: ContentIds,
    passed_over: BTreeSet<String>,
    stray_quotes: u64,
    /// For each drawn item, whether the file labels it.
    sample: HashMap<ItemKey, bool>,
    outside_sample: u64,
    on_removed_items: u64,
    /// Each coder who had labels before, with the position of each variable that they had them on.
    earlier: HashSet<(CoderKey, usize)>,
    twins: Vec<Note>,
    pub result: LabelsImported,
}

impl<'a> LabelImporter<'a> {
    pub fn new(
        store: &'a Store,
        snapshot: &'a StudySnapshot,
        request: &'a LabelsImport,
        columns: &'a LabelColumns,
    ) -> Result<Self> {
        Ok(Self {
            store,
            snapshot,
            request,
            columns,
            coders: snapshot.coders.values().map(|coder| (normalise(&coder.name), coder.clone())).collect(),
            content_ids: ContentIds::default(),
            passed_over: BTreeSet::new(),
            stray_quotes: 0,
            sample: store.sample()?.into_iter().map(|(item, _)| (item, false)).collect(),
            outside_sample: 0,
            on_removed_items: 0,
            earlier: store
                .uses()?
                .into_iter()
                .filter_map(|(used, coder)| Some((coder, snapshot.position_of(used)?)))
                .collect(),
            twins: vec![],
            result: LabelsImported::default(),
        })
    }

    /// Notes each new coder whose labels are those of a coder that the study has.
    pub fn find_twins(&mut self, import: PendingImport) -> Result<()> {
        let new = Vec::from_iter(self.coders.values().filter(|coder| !self.snapshot.coders.contains_key(&coder.key)));
        for coder in new.iter().filter(|_| new.len() <= COMPARED_CODERS && !self.earlier.is_empty()) {
            if let Some((twin, FEWEST_FOR_A_TWIN..)) = self.store.twin_of(import, coder.key, COMPARED_LABELS)? {
                let name = &coder.name;
                let text = format!(
                    "{name} has the very labels that {twin} has. If they are one coder, merge them: as two they \
                     raise the agreement."
                );
                self.twins.push(Note::new(text, Remedy::MergeCoders(twin, name.clone())));
            }
        }
        Ok(())
    }

    /// Gives the notes on the import. `reopened` is the number of decisions whose votes it changed.
    pub fn notes(&self, table: &Table, reopened: usize) -> Vec<Note> {
        let Self { columns, stray_quotes, .. } = self;
        let has_column = |position| columns.labels.iter().any(|label| label.variable.is_none_or(|own| own == position));
        let columnless = self.snapshot.variables().filter(|(at, _)| !has_column(*at));
        let columnless = listing(columnless.map(|(_, variable)| &*variable.id));
        let unclaimed = listing(columns.unclaimed(table).into_iter().map(|at| table.columns[at].as_str()));
        let passed_over = listing(self.passed_over.iter().map(String::as_str));
        let (covered, sample) = (self.sample.values().filter(|&&labelled| labelled).count(), self.sample.len());
        let named_coder = self.request.coder.as_ref().is_some_and(|name| !name.is_empty());
        let mut notes = self.twins.clone();
        if self.on_removed_items > 0 {
            notes.push(format!("Rows on items that were removed are passed over: {}.", self.on_removed_items).into());
        }
        if !columnless.is_empty() {
            notes.push(format!("No column was taken as labels for: {columnless}.").into());
        }
        if !unclaimed.is_empty() {
            let text = format!(
                "The codebook has no variable for {unclaimed}, so those labels were left out. \
                 To keep them, import again and extend the codebook."
            );
            notes.push(Note::new(text, Remedy::ExtendCodebook));
        }
        if named_coder && columns.coder.is_some() {
            notes.push("The file names its coders, so those names were used.".into());
        }
        if !passed_over.is_empty() {
            notes.push(format!("The rows of {passed_over} were passed over: a run makes those labels.").into());
        }
        if *stray_quotes > 0 {
            notes.push(
                format!("Quotations that are not in their item's text are kept and marked: {stray_quotes}.").into(),
            );
        }
        if reopened > 0 {
            notes.push(
                format!("Members' votes changed, so run the jury again. Decisions that stand until then: {reopened}.")
                    .into(),
            );
        }
        if self.outside_sample > 0 && covered < sample {
            notes.push(Note::from(format!(
                "Scores use only the random sample, and the file labels {covered} of its {sample} items. \
                 Its other labels are kept. To use more of them, enlarge the sample."
            )));
        }
        notes
    }

    pub fn add_row(&mut self, import: PendingImport, _: &[String], row: &TableRow) -> Result<()> {
        let id = self.item_id(row)?;
        let labels: Vec<_> =
            self.columns.labels.iter().filter_map(|column| Some((column, row.filled(Some(column.value))?))).collect();
        if labels.is_empty() {
            return Ok(());
        }
        let Some(coder) = self.coder(import, row)? else { return Ok(()) };
        let id = id.ok_or_else(|| Error::new("the item's id is empty", "Give every row the id of its item."))?;
        let mut item = self.store.item_key(&id)?;
        if let (None, Some(whole)) = (item, without_point(&id)) {
            item = self.store.item_key(whole)?;
        }
        if item.is_none() && self.store.was_removed(&id)? {
            self.on_removed_items += 1;
            return Ok(());
        }
        let item = item.ok_or_else(|| {
            let hint = "Import the items first, and check that the ids are spelt alike: 007 is not 7.";
            Error::new(format!("the study has no item \"{}\"", excerpt(&id)), hint)
        })?;
        match self.sample.get_mut(&item) {
            Some(labelled) => *labelled = true,
            None => self.outside_sample += 1,
        }
        labels.into_iter().try_for_each(|(column, cell)| self.add_label(import, row, item, &coder, column, &cell))
    }

    fn item_id(&mut self, row: &TableRow) -> Result<Option<String>> {
        let LabelColumns { item, text, coder, variable, .. } = *self.columns;
        match text.filter(|_| item.is_none()).map(|text| row.text(text)) {
            Some(text) if coder.is_none() && variable.is_none() => Ok(Some(self.content_ids.next(&text))),
            Some(text) => Ok(Some(ContentIds::first(&text))),
            None => row.id(item),
        }
    }

    /// Gives the row's coder, or `None` for one whose labels only a run can make.
    fn coder(&mut self, import: PendingImport, row: &TableRow) -> Result<Option<Coder>> {
        let given = || self.request.coder.as_deref().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned);
        let name = row.filled(self.columns.coder).or_else(given);
        let name = name.ok_or_else(|| Error::new("the coder is empty", "Name the coder in every row."))?;
        let known = self.coders.get(&normalise(&name));
        let runs_here = known.is_some_and(|coder| coder.origin == CoderOrigin::Moot && coder.kind != CoderKind::Human);
        if runs_here || SOURCES.iter().any(|source| same_name(source, &name)) {
            if self.columns.coder.is_none() {
                let message = format!("\"{name}\" is the name of the jury or of a member");
                return Err(Error::new(message, "Choose another name."));
            }
            self.passed_over.insert(name);
            return Ok(None);
        }
        let stated = match row.filled(self.columns.kind).as_deref() {
            Some("human") => Some(CoderKind::Human),
            Some("model") => Some(CoderKind::Model),
            Some("derived") if name.starts_with(ADJUDICATED) => Some(CoderKind::Derived),
            _ => self.request.kind.filter(|&kind| kind != CoderKind::Derived),
        };
        let coder = match (known, stated) {
            (Some(coder), Some(kind)) if kind != coder.kind => {
                let is = if coder.kind == CoderKind::Human { "a person" } else { "a model" };
                return Err(Error::new(format!("\"{name}\" is {is} in this study"), "Use that kind, or another name."));
            }
            (Some(coder), _) => coder.clone(),
            (None, Some(kind)) => {
                let coder = self.store.add_coder(&name, kind, Some(import))?;
                self.coders.entry(normalise(&name)).or_insert(coder).clone()
            }
            (None, None) => {
                let message = format!("\"{}\" is a new coder", excerpt(&name));
                return Err(Error::new(message, "Say whether it is a person or a model.").with(Remedy::ChooseCoderKind));
            }
        };
        self.result.coders.insert(coder.name.clone());
        Ok(Some(coder))
    }

    fn add_label(
        &mut self,
        import: PendingImport,
        row: &TableRow,
        item: ItemKey,
        coder: &Coder,
        column: &LabelColumn,
        cell: &str,
    ) -> Result<()> {
        let named = || self.snapshot.position(&row.filled(self.columns.variable).unwrap_or_default());
        let position = column.variable.map_or_else(named, Ok)?;
        let variable = &self.snapshot.codebook.variables[position];
        if variable.kind != VariableType::Multiple && row.cells[column.value].as_array().is_some_and(Vec::is_empty) {
            return Ok(());
        }
        let value = variable.parse(cell).map_err(Error::from).map_err(|error| match variable.kind {
            VariableType::Single | VariableType::Ordinal if cell.contains('|') => {
                error.append_hint("For several, its type must be multiple.")
            }
            VariableType::Single | VariableType::Multiple => {
                error.append_hint("Or let the import extend the codebook.").with(Remedy::ExtendCodebook)
            }
            _ => error,
        })?;
        let blind = row.filled(self.columns.blind).map_or(Some(true), |cell| parse_flag(&cell));
        let blind =
            blind.ok_or_else(|| Error::new("\"blind\" is neither true nor false", "Write one of them, or nothing."))?;

        let mut own = vec![];
        if self.earlier.contains(&(coder.key, position)) {
            own = self.store.judgements(item)?;
            own.retain(|old| old.coder == coder.key && self.snapshot.position_of(old.definition) == Some(position));
        }
        own.extend(
            self.store.imported_judgements(import, (item, self.snapshot.current[position].definition, coder.key))?,
        );
        // A model's label under an earlier wording gives way to a new one.
        own.retain_mut(|old| old.blind == blind && self.snapshot.admit(position, old) && !old.is_stale);
        let mut earlier = own.pop();
        // A repeat within the file replaces its own pending row, so that importing the file again changes nothing.
        let last_stands = self.request.repeats == Some(RepeatPolicy::Last);
        if let Some(repeated) = earlier.take_if(|old| last_stands && import.made(old)) {
            self.store.withdraw_judgement(import, repeated.key)?;
            (self.result.added, self.result.unchanged) = (self.result.added - 1, self.result.unchanged + 1);
            earlier = own.pop();
        }
        if let Some((earlier, old)) = earlier.as_ref().and_then(|earlier| Some((earlier, earlier.value()?))) {
            if variable.same(old, &value) || self.request.repeats == Some(RepeatPolicy::First) {
                self.result.unchanged += 1;
                return Ok(());
            }
            if self.request.repeats.is_none() {
                let place = if import.made(earlier) { format!("row {}", earlier.source.1) } else { "the study".into() };
                let (old, new) = (excerpt(&old.to_string()), excerpt(&value.to_string()));
                let message = format!("{} labels this item \"{new}\" here, but \"{old}\" in {place}", coder.name);
                return Err(Error::new(message, "Keep one of them, or say which stands.").with(Remedy::ChooseRepeats));
            }
        }
        let evidence = match column.evidence.map(|at| row.filled(Some(at))) {
            None => Evidence::NotAsked,
            Some(None) if self.columns.evidence_in_text.is_some_and(|at| row.text(at).is_empty()) => Evidence::NotAsked,
            Some(None) => Evidence::Absent,
            Some(Some(quote)) => {
                // The same words may occur twice, and Moot's own export says which is meant.
                let text = self.store.item(item)?.text;
                let whole = row.text(column.evidence.unwrap_or_default());
                let start = row.filled(self.columns.evidence_start).and_then(|start| start.parse::<u32>().ok());
                let span = start.map(|at| Span { start: at as usize, end: at as usize + whole.chars().count() });
                let span = span.filter(|span| span.of(&text) == whole);
                span.map_or_else(|| Evidence::quoted(&quote, &text), Evidence::Passage)
            }
        };
        self.stray_quotes += u64::from(matches!(evidence, Evidence::NotInText { .. }));
        self.result.added += 1;
        let stated = row.filled(self.columns.probabilities).and_then(|cell| serde_json::from_str(&cell).ok());
        let judgement = Judgement {
            supersedes: earlier.map(|earlier| earlier.key),
            source: import.source(row.number),
            probabilities: stated.filter(|all: &Probabilities| all.values().all(|it| (0.0..=1.0).contains(it))),
            ..self.snapshot.judgement(position, coder.key, blind, Ok(Ballot { value, evidence }))
        };
        self.store.add_judgement(item, &judgement).map(drop)
    }
}
