//! Choosing the coder that the others are scored against.

use std::cmp::Reverse;

use moot_core::problem::{excerpt, listing};

use crate::record::{Lens, Record};
use crate::store::{Coder, CoderKind, Key, Origin, Store};
use crate::{Error, Result};

/// With fewer sample items than this, a person is the reference only if named or alone.
pub const ENOUGH_ITEMS: usize = 50;

/// A drawn item with its judgements.
pub struct Sampled {
    pub item: Key,
    /// How many of the corpus's items it stands for.
    pub weight: f64,
    pub record: Record,
}

pub fn sampled(store: &Store, lens: &Lens) -> Result<Vec<Sampled>> {
    let load =
        |(item, chance): (Key, f64)| Ok(Sampled { item, weight: 1.0 / chance, record: lens.record(store, item)? });
    store.sample()?.into_iter().map(load).collect()
}

pub struct Reference<'a> {
    pub coder: Option<&'a Coder>,
    pub reason: String,
    /// The coders that could be named instead.
    pub candidates: Vec<&'a Coder>,
}

pub fn choose<'a>(lens: &'a Lens, sample: &[Sampled], variable: usize, named: Option<&str>) -> Result<Reference<'a>> {
    let labelled =
        |coder: &Coder| sample.iter().filter(|one| one.record.blind_value(variable, coder.key).is_some()).count();
    let mut counted: Vec<_> =
        outsiders(lens).map(|coder| (coder, labelled(coder))).filter(|(_, items)| *items > 0).collect();
    counted.sort_by_key(|&(_, items)| Reverse(items));
    let people: Vec<_> =
        counted.iter().filter(|(coder, items)| coder.kind == CoderKind::Human && *items >= ENOUGH_ITEMS).collect();

    // A few labels from the desk do not unseat an imported reference.
    let imported: Vec<_> = counted.iter().filter(|(coder, _)| coder.origin == Origin::Imported).collect();

    let (coder, reason) = match (named, &people[..], &counted[..]) {
        (Some(name), ..) => (Some(named_coder(lens, name)?), "it was named".into()),
        (_, [(person, items)], _) => (Some(*person), format!("this person labelled {items} items of the sample")),
        (_, [(person, _), ..], _) => {
            (Some(*person), format!("of {} people, this one labelled the most items of the sample", people.len()))
        }
        _ if imported.len() == 1 => {
            (Some(imported[0].0), "it is the only imported coder that is not on the jury".into())
        }
        (_, _, [(only, _)]) => (Some(*only), "it is the only coder that is not on the jury".into()),
        (_, _, []) => (None, "no coder outside the jury has current labels on the sample".into()),
        _ => (
            None,
            format!("a reference must be chosen from {}", listing(counted.iter().map(|(coder, _)| &*coder.name))),
        ),
    };
    Ok(Reference { coder, reason, candidates: counted.into_iter().map(|(coder, _)| coder).collect() })
}

/// The coder that `choose` gives, found without reading the sample where there is no choice to make.
pub fn coder<'a>(store: &Store, lens: &'a Lens, variable: usize, named: Option<&str>) -> Result<Option<&'a Coder>> {
    match named {
        Some(name) => named_coder(lens, name).map(Some),
        None if outsiders(lens).count() <= 1 => Ok(outsiders(lens).next()),
        None => Ok(choose(lens, &sampled(store, lens)?, variable, None)?.coder),
    }
}

fn outsiders(lens: &Lens) -> impl Iterator<Item = &Coder> {
    let could_serve = |coder: &&Coder| coder.kind == CoderKind::Human || coder.origin == Origin::Imported;
    lens.coders.values().filter(could_serve).filter(|coder| !lens.members().contains(&coder.key))
}

fn named_coder<'a>(lens: &'a Lens, name: &str) -> Result<&'a Coder> {
    let independent = |coder: &&Coder| coder.kind != CoderKind::Derived;
    lens.coder(name).filter(independent).ok_or_else(|| {
        let hint = match listing(lens.coders.values().filter(independent).map(|coder| &*coder.name)) {
            none if none.is_empty() => "Import that coder's labels first.".into(),
            names => format!("It can be any of {names}."),
        };
        Error::new(format!("the study has no coder \"{}\" that could be the reference", excerpt(name)), hint)
    })
}
