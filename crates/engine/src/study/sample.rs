//! Keeping the stored sample true to the settings and the items.

use std::collections::{BTreeMap, BinaryHeap};

use moot_base::{Error, Remedy, Result};
use moot_core::keys::{ImportKey, ItemKey};
use moot_core::problem::{excerpt, listing};
use moot_core::sample::{allocate, at_same_rate, ticket};
use moot_core::{codebook::same_name, digest, settings::SampleSettings};
use moot_formats::read::rows::cell_text;

use super::current::StudySnapshot;
use super::store::{Item, Metadata, SampleDraw, Store, Stratum};

/// Finds a column of the items' metadata, in any letter case.
pub fn column_named(store: &Store, wanted: &str, remedy: &str) -> Result<String> {
    let columns = store.metadata_columns()?;
    columns.iter().find(|column| same_name(column, wanted)).cloned().ok_or_else(|| {
        let known = if columns.is_empty() { "none".into() } else { listing(columns.iter().map(String::as_str)) };
        let message = format!("no item has a column \"{}\"", excerpt(wanted));
        Error::new(message, format!("{remedy} The items' columns are: {known}."))
    })
}

/// Says which stratum an item is in.
struct Stratifier {
    imports: Vec<(ImportKey, bool)>,
    column: Option<String>,
    /// These change when items are removed, or their metadata is updated.
    revisions: Vec<(ImportKey, i64)>,
}

impl Stratifier {
    fn new(store: &Store, settings: &SampleSettings) -> Result<Self> {
        let imports = store.item_imports()?;
        let wanted = settings.stratify.as_ref().filter(|_| !imports.is_empty());
        let column = wanted.map(|name| column_named(store, name, "Stratify the sample by another.")).transpose();
        Ok(Self {
            revisions: store.item_revisions(wanted.is_some())?,
            imports,
            column: column.map_err(|error| error.with(Remedy::EditSample))?,
        })
    }

    fn stratum(&self, import: ImportKey, metadata: Option<&Metadata>) -> (Option<ImportKey>, String) {
        if self.imports.binary_search(&(import, true)).is_ok() {
            return (Some(import), String::new());
        }
        let cell = self.column.as_ref().and_then(|column| metadata?.get(column));
        (None, cell.map(|cell| cell_text(cell).trim().to_owned()).unwrap_or_default())
    }
}

/// Each item's chance of being drawn, whether it was or not.
pub struct InclusionChances(Option<Stratifier>, BTreeMap<(Option<ImportKey>, String), f64>);

impl InclusionChances {
    pub fn new(store: &Store, settings: &SampleSettings) -> Result<Self> {
        let strata = store.draw()?.strata.into_iter();
        let strata = strata.map(|stratum| ((stratum.late_import, stratum.value.clone()), stratum.chance()));
        Ok(Self(Stratifier::new(store, settings).ok(), strata.collect()))
    }

    pub fn of(&self, item: &Item) -> Option<f64> {
        self.1.get(&self.0.as_ref()?.stratum(item.import, Some(&item.metadata))).copied()
    }
}

fn draw_hash(settings: &SampleSettings, stratifier: &Stratifier) -> String {
    let Stratifier { imports, revisions, .. } = stratifier;
    if revisions.is_empty() { digest::of(&(settings, imports)) } else { digest::of(&(settings, imports, revisions)) }
}

/// Makes the stored sample stand under these settings, with the corpus runs that rest on it. This is for a copy in
/// which the ids and a column's name were replaced, where a new draw would give other items.
pub(crate) fn keep_draw(store: &Store, snapshot: &StudySnapshot, settings: &SampleSettings) -> Result<()> {
    let (stored, setup_hash) = (store.draw()?, draw_hash(settings, &Stratifier::new(store, settings)?));
    for scope in snapshot.variables().map(|(position, _)| snapshot.scope(position)) {
        for mut run in store.corpus_runs(scope)? {
            run.draw = if run.draw == stored.setup_hash { setup_hash.clone() } else { String::new() };
            store.save_corpus_run(scope, &run)?;
        }
    }
    store.save_draw(&SampleDraw { setup_hash, ..stored }, &store.sample()?)
}

/// Draws the sample again if the settings or the items have changed.
pub fn refresh(store: &Store, settings: &SampleSettings) -> Result<SampleDraw> {
    let stratifier = Stratifier::new(store, settings)?;
    let (stored, setup_hash) = (store.draw()?, draw_hash(settings, &stratifier));
    if stored.setup_hash == setup_hash {
        return Ok(stored);
    }
    let size = settings.size.get() as usize;
    let mut pools: BTreeMap<_, (usize, BinaryHeap<(u64, ItemKey)>)> = BTreeMap::new();
    store.each_item_id(stratifier.column.is_some(), |key, id, import, metadata| {
        let stratum = stratifier.stratum(import, metadata.as_ref());
        let late = stratum.0.is_some();
        let (items, lowest) = pools.entry(stratum).or_default();
        *items += 1;
        lowest.push((ticket(settings.seed, id), key));
        if !late && lowest.len() > size {
            lowest.pop();
        }
    })?;

    let first = Vec::from_iter(pools.iter().filter(|((late, _), _)| late.is_none()).map(|(_, (items, _))| *items));
    if first.len() > size {
        let message =
            format!("a sample of {size} cannot hold all {} values of the column it is stratified by", first.len());
        return Err(Error::new(message, "Stratify by a column with fewer values, or enlarge the sample."));
    }
    // The first strata sort before the late ones, so the allocation runs out just where those begin.
    let mut allocation = allocate(size, &first).into_iter();
    let (mut strata, mut sample) = (vec![], vec![]);
    for ((late_import, value), (items, lowest)) in pools {
        let drawn = allocation.next().unwrap_or_else(|| at_same_rate(size, first.iter().sum(), items));
        let stratum = Stratum { late_import, value, items, drawn };
        sample.extend(lowest.into_sorted_vec().into_iter().take(drawn).map(|(_, key)| (key, stratum.chance())));
        strata.push(stratum);
    }
    let draw = SampleDraw { setup_hash, strata };
    store.save_draw(&draw, &sample)?;
    Ok(draw)
}
