//! Choosing the labels that the others are scored against.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use moot_core::codebook::{Variable, same_name};
use moot_core::problem::{excerpt, listing};
use moot_core::stats::score::consensus;
use moot_core::value::Value;

use super::rows::{self, Row};
use crate::record::{ADJUDICATED, Lens, Record};
use crate::store::{Coder, CoderKind, Key, Origin, Store};
use crate::{Error, Result};

/// With fewer sample items than this, a person is the reference only if named, or imported and alone.
pub const ENOUGH_ITEMS: usize = 50;
/// The name of a reference that several people make together.
pub const MAJORITY: &str = "majority";

pub struct Reference<'a> {
    variable: &'a Variable,
    position: usize,
    /// One coder, several people, or nobody.
    pub coders: Vec<&'a Coder>,
    /// Where several people are the reference, and a huddle has settled some of their items.
    adjudicator: Option<Key>,
    /// How many sample items those are.
    pub adjudicated: usize,
    pub reason: String,
    /// What could be named instead.
    pub candidates: Vec<String>,
}

impl<'a> Reference<'a> {
    pub fn choose(lens: &'a Lens, sample: &[Row], position: usize, named: Option<&str>) -> Result<Self> {
        let mut counts: BTreeMap<Key, usize> = BTreeMap::new();
        for (_, said) in
            sample.iter().flat_map(|row| row.record.current()).filter(|(at, said)| *at == position && said.blind)
        {
            *counts.entry(said.coder).or_default() += usize::from(said.value().is_some());
        }
        let mut counted: Vec<_> = outsiders(lens).filter_map(|coder| Some((coder, *counts.get(&coder.key)?))).collect();
        counted.sort_by_key(|&(_, items)| Reverse(items));
        let those = |wanted: &dyn Fn(&Coder, usize) -> bool| {
            Vec::from_iter(counted.iter().filter(|(coder, items)| wanted(coder, *items)).map(|(coder, _)| *coder))
        };
        let people = those(&|coder, _| coder.kind == CoderKind::Human);
        let qualified = those(&|coder, items| coder.kind == CoderKind::Human && items >= ENOUGH_ITEMS);
        let imported = those(&|coder, _| coder.origin == Origin::Imported);
        let mut candidates: Vec<String> = counted.iter().map(|(coder, _)| coder.name.clone()).collect();
        candidates.splice(..0, (people.len() > 1 && lens.coder(MAJORITY).is_none()).then(|| MAJORITY.into()));

        let adjudicator = lens.adjudicator().map(|key| &lens.coders[&key]);
        let is_adjudicator = |name: &str| adjudicator.is_some_and(|coder| same_name(&coder.name, name));
        candidates.splice(..0, adjudicator.filter(|_| people.len() > 1).map(|coder| coder.name.clone()));

        let (coders, mut reason) = match (named, &qualified[..]) {
            (Some(name), _) if same_name(name, MAJORITY) && lens.coder(name).is_none() || is_adjudicator(name) => {
                let reason = format!("it was named: the majority of {} people", people.len());
                (people, reason)
            }
            (Some(name), _) => (vec![named_coder(lens, name)?], "it was named".into()),
            (_, [person]) => {
                (vec![*person], format!("this person labelled {} items of the sample", counts[&person.key]))
            }
            (_, [_, ..]) => {
                let names = listing(qualified.iter().map(|person| &*person.name));
                (qualified, format!("several people have {ENOUGH_ITEMS} or more items of the sample: {names}"))
            }
            _ if imported.len() == 1 => (imported, "it is the only imported coder that is not on the jury".into()),
            _ if counted.is_empty() => (vec![], "no coder outside the jury has current labels on the sample".into()),
            _ => {
                let names = listing(candidates.iter().map(String::as_str));
                (
                    vec![],
                    format!(
                        "no person has labelled {ENOUGH_ITEMS} items of the sample blind, and no reference is chosen (it can be {names})"
                    ),
                )
            }
        };
        let adjudicator =
            adjudicator.filter(|_| coders.len() > 1 && named.is_none_or(is_adjudicator)).map(|coder| coder.key);
        let adjudicated = adjudicator.and_then(|key| counts.get(&key).copied()).unwrap_or(0);
        if adjudicated > 0 {
            reason += &format!(
                "; on {adjudicated} of the items, a huddle's adjudicated label stands in place of their majority"
            );
        }
        let variable = &lens.codebook.variables[position];
        Ok(Self { variable, position, coders, adjudicator, adjudicated, reason, candidates })
    }

    /// As `choose`, but without reading the sample where there is no choice to make.
    pub fn find(store: &Store, lens: &'a Lens, position: usize, named: Option<&str>) -> Result<Self> {
        let only = match Vec::from_iter(outsiders(lens))[..] {
            [only] if only.origin == Origin::Imported => Some(&*only.name),
            _ => None,
        };
        match named.or(only) {
            Some(name) if lens.coder(name).is_some_and(|coder| !coder.is_adjudicator()) => {
                Self::choose(lens, &[], position, Some(name))
            }
            _ => Self::choose(lens, &rows::sample(store, lens)?, position, named),
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self.coders[..] {
            [] => None,
            [only] => Some(&only.name),
            _ if self.adjudicated > 0 => Some(ADJUDICATED),
            _ => Some(MAJORITY),
        }
    }

    /// An item's reference label; several where people split, and none where nobody labelled it blind.
    pub fn truth(&self, record: &Record) -> Vec<Value> {
        if let Some(settled) = self.adjudicator.and_then(|coder| record.blind_value(self.position, coder)) {
            return vec![settled.clone()];
        }
        consensus(
            self.variable,
            &Vec::from_iter(self.coders.iter().filter_map(|coder| record.blind_value(self.position, coder.key))),
        )
    }
}

pub fn outsiders(lens: &Lens) -> impl Iterator<Item = &Coder> {
    let could_serve =
        |coder: &&Coder| coder.kind == CoderKind::Human || coder.origin == Origin::Imported && !coder.is_adjudicator();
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
