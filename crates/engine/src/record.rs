//! Which of an item's judgements are current. Every reader of judgements asks here.

use std::collections::{BTreeMap, HashMap, HashSet};

use moot_core::codebook::{Codebook, Variable, same_name};
use moot_core::problem::{excerpt, listing};
use moot_core::value::Value;

use crate::store::{Coder, CoderKind, Judgement, Key, Scope, Store};
use crate::{Error, Result};

/// The study as it now stands: its codebook, its coders and its jury.
pub struct Lens {
    pub codebook: Codebook,
    pub meanings: Vec<String>,
    pub coders: BTreeMap<Key, Coder>,
    pub jury: Option<Jury>,
    positions: HashMap<String, usize>,
    /// For each variable, the earlier meanings under which people's labels were said to hold.
    carried: Vec<HashSet<String>>,
}

#[derive(Debug, Clone)]
pub struct Jury {
    pub basis: String,
    pub members: Vec<Key>,
}

/// An item's judgements, by the variable's position in the codebook, the coder and whether they are blind.
#[derive(Default)]
pub struct Record {
    current: BTreeMap<(usize, Key, bool), Judgement>,
    /// For a variable and coder, the latest blind judgement under an earlier meaning.
    outdated: BTreeMap<(usize, Key), Judgement>,
}

impl Lens {
    pub fn new(store: &Store, codebook: Codebook) -> Result<Self> {
        let meanings: Vec<String> = codebook.variables.iter().map(|variable| codebook.meaning(variable)).collect();
        let positions: HashMap<_, _> = codebook.variables.iter().map(|variable| variable.id.clone()).zip(0..).collect();
        let mut carried = vec![HashSet::new(); meanings.len()];
        for carryover in store.carryovers()?.into_iter().filter(|carryover| carryover.holds) {
            if let Some(&position) = positions.get(&carryover.variable).filter(|&&at| meanings[at] == carryover.meaning)
            {
                carried[position].insert(carryover.made);
            }
        }
        let coders = store.coders()?.into_iter().map(|coder| (coder.key, coder)).collect();
        let mut lens = Self { codebook, meanings, coders, jury: None, positions, carried };
        lens.jury = store.deciding_run()?.map(|run| Jury {
            members: run.members.iter().filter_map(|member| Some(lens.coder(&member.name)?.key)).collect(),
            basis: run.basis,
        });
        Ok(lens)
    }

    pub fn variables(&self) -> impl Iterator<Item = (usize, &Variable)> {
        self.codebook.variables.iter().enumerate()
    }

    /// The position of the variable that a user names.
    pub fn position(&self, id: &str) -> Result<usize> {
        Ok(self.positions[&self.codebook.variable(id)?.id])
    }

    pub fn coder(&self, name: &str) -> Option<&Coder> {
        self.coders.values().find(|coder| same_name(&coder.name, name))
    }

    pub fn known_coder(&self, name: &str) -> Result<&Coder> {
        self.coder(name).ok_or_else(|| {
            let hint = match listing(self.coders.values().map(|coder| coder.name.as_str())) {
                none if none.is_empty() => "Import that coder's labels first.".into(),
                names => format!("The coders are {names}."),
            };
            Error::new(format!("the study has no coder \"{}\"", excerpt(name)), hint)
        })
    }

    pub fn members(&self) -> &[Key] {
        self.jury.as_ref().map_or(&[], |jury| &jury.members)
    }

    /// Where the jury's decisions on a variable are kept.
    pub fn scope(&self, variable: usize) -> Scope<'_> {
        let basis = self.jury.as_ref().map_or("", |jury| &jury.basis);
        Scope { basis, variable: &self.codebook.variables[variable].id, meaning: &self.meanings[variable] }
    }

    /// Whether what a coder judged under `meaning` counts for the variable as it now reads.
    pub fn holds(&self, variable: usize, coder: Key, meaning: &str) -> bool {
        let is_person = || self.coders.get(&coder).is_some_and(|coder| coder.kind == CoderKind::Human);
        self.meanings[variable] == meaning || (self.carried[variable].contains(meaning) && is_person())
    }

    pub fn counts(&self, variable: usize, judgement: &Judgement) -> bool {
        let allowed = judgement.value().is_none_or(|value| self.codebook.variables[variable].allows(value));
        allowed && self.holds(variable, judgement.coder, &judgement.meaning)
    }

    pub fn record(&self, store: &Store, item: Key) -> Result<Record> {
        let mut record = Record::default();
        for judgement in store.judgements(item)? {
            let (Some(&variable), Some(coder)) =
                (self.positions.get(&judgement.variable), self.coders.get(&judgement.coder))
            else {
                continue;
            };
            if !self.counts(variable, &judgement) {
                if judgement.blind && coder.kind != CoderKind::Derived {
                    record.outdated.insert((variable, coder.key), judgement);
                }
                continue;
            }
            let of_a_jury = |judgement: &Judgement| {
                judgement.basis.is_some() && (!judgement.blind || coder.kind == CoderKind::Derived)
            };
            if of_a_jury(&judgement) && judgement.basis.as_ref() != self.jury.as_ref().map(|jury| &jury.basis) {
                continue;
            }
            if judgement.blind && self.members().contains(&coder.key) {
                // What members said in deliberation answered votes that no longer stand.
                for &member in self.members() {
                    if record.get(variable, member, false).is_some_and(of_a_jury) {
                        record.current.remove(&(variable, member, false));
                    }
                }
            }
            record.current.insert((variable, coder.key, judgement.blind), judgement);
        }
        record.outdated.retain(|&(variable, coder), _| !record.current.contains_key(&(variable, coder, true)));
        Ok(record)
    }
}

impl Record {
    pub fn get(&self, variable: usize, coder: Key, blind: bool) -> Option<&Judgement> {
        self.current.get(&(variable, coder, blind))
    }

    pub fn blind_value(&self, variable: usize, coder: Key) -> Option<&Value> {
        self.get(variable, coder, true)?.value()
    }

    pub fn current(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        self.current.iter().map(|(&(variable, ..), judgement)| (variable, judgement))
    }

    pub fn outdated(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        self.outdated.iter().map(|(&(variable, _), judgement)| (variable, judgement))
    }
}
