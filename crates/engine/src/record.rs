//! Which of an item's judgements are current. Every reader of judgements asks here.

use std::collections::{BTreeMap, HashMap};

use moot_core::codebook::{Codebook, Variable, same_name};
use moot_core::value::Value;

use crate::Result;
use crate::store::{Coder, CoderKind, FailureKind, Judgement, Key, Scope, Store};

/// The derived coder that holds the outcomes of huddles.
pub const ADJUDICATED: &str = "adjudicated";

/// The study as it now stands: its codebook, its coders and its jury.
#[derive(Clone)]
pub struct Lens {
    pub codebook: Codebook,
    pub meanings: Vec<String>,
    pub coders: BTreeMap<Key, Coder>,
    pub jury: Option<Jury>,
    positions: HashMap<String, usize>,
    /// For each variable, the earlier meanings under which people's labels were said to hold, with their renames.
    carried: Vec<HashMap<String, BTreeMap<String, String>>>,
    /// In an archive that hides its items' ids, the tickets that stand in for theirs.
    kept_tickets: HashMap<String, u64>,
}

/// What an item's id draws a ticket for, once the sample is drawn.
#[derive(Clone, Copy)]
pub enum Lot<'a> {
    Fold,
    Audit { seed: u64, variable: &'a str },
}

impl Lot<'_> {
    pub fn name(self, id: &str) -> String {
        match self {
            Self::Fold => format!("fold {id}"),
            Self::Audit { variable, .. } => format!("audit {variable} {id}"),
        }
    }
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

impl Coder {
    pub(crate) fn is_adjudicator(&self) -> bool {
        self.kind == CoderKind::Derived && self.name.starts_with(ADJUDICATED)
    }
}

impl Lens {
    pub fn new(store: &Store, codebook: Codebook) -> Result<Self> {
        let meanings: Vec<String> = codebook.variables.iter().map(|variable| codebook.meaning(variable)).collect();
        let positions: HashMap<_, _> = codebook.variables.iter().map(|variable| variable.id.clone()).zip(0..).collect();
        let mut carried = vec![HashMap::new(); meanings.len()];
        for carryover in store.carryovers()?.into_iter().filter(|carryover| carryover.holds) {
            if let Some(&position) = positions.get(&carryover.variable).filter(|&&at| meanings[at] == carryover.meaning)
            {
                carried[position].insert(carryover.made, carryover.renames);
            }
        }
        let coders = store.coders()?.into_iter().map(|coder| (coder.key, coder)).collect();
        let mut lens =
            Self { codebook, meanings, coders, jury: None, positions, carried, kept_tickets: store.kept_tickets()? };
        lens.jury = store.deciding_run()?.map(|run| Jury {
            members: run.members.iter().filter_map(|member| Some(lens.coder(&member.name)?.key)).collect(),
            basis: run.basis,
        });
        Ok(lens)
    }

    pub fn ticket(&self, lot: Lot, id: &str) -> u64 {
        let (name, seed) = (lot.name(id), if let Lot::Audit { seed, .. } = lot { seed } else { 0 });
        self.kept_tickets.get(&name).copied().unwrap_or_else(|| moot_core::sample::ticket(seed, &name))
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

    pub fn adjudicator(&self) -> Option<Key> {
        self.coders.values().find(|coder| coder.is_adjudicator()).map(|coder| coder.key)
    }

    pub fn adjudicated<'r>(&self, record: &'r Record, variable: usize) -> Option<&'r Value> {
        record.blind_value(variable, self.adjudicator()?)
    }

    pub fn members(&self) -> &[Key] {
        self.jury.as_ref().map_or(&[], |jury| &jury.members)
    }

    /// The hash of the jury, or nothing before one has run.
    pub fn basis(&self) -> &str {
        self.jury.as_ref().map_or("", |jury| &jury.basis)
    }

    /// Where the jury's decisions on a variable are kept.
    pub fn scope(&self, variable: usize) -> Scope<'_> {
        Scope {
            basis: self.basis(),
            variable: &self.codebook.variables[variable].id,
            meaning: &self.meanings[variable],
        }
    }

    /// Whether a judgement counts for the variable as it now reads. A carried one is given today's category values.
    pub fn admit(&self, variable: usize, judgement: &mut Judgement) -> bool {
        if judgement.meaning == self.meanings[variable] {
            return true;
        }
        let by_person = self
            .coders
            .get(&judgement.coder)
            .is_some_and(|coder| coder.kind == CoderKind::Human || coder.is_adjudicator());
        let Some(renames) = self.carried[variable].get(&judgement.meaning).filter(|_| by_person) else { return false };
        // A withdrawal is carried with the label that it took back.
        let Ok(ballot) = &mut judgement.outcome else { return true };
        ballot.value = ballot.value.renamed(renames);
        self.codebook.variables[variable].allows(&ballot.value)
    }

    /// The position of the variable that a judgement counts for, as `admit` decides.
    pub fn admitted(&self, judgement: &mut Judgement) -> Option<usize> {
        self.positions.get(&judgement.variable).copied().filter(|&position| self.admit(position, judgement))
    }

    /// Whether a judgement is a member's deliberation or a source's outcome, which hold for one jury only.
    pub fn is_of_a_jury(&self, judgement: &Judgement) -> bool {
        judgement.basis.is_some() && (!judgement.blind || self.coders[&judgement.coder].kind == CoderKind::Derived)
    }

    pub fn record(&self, store: &Store, item: Key) -> Result<Record> {
        let mut record = Record::default();
        for mut judgement in store.judgements(item)? {
            let (Some(&variable), Some(coder)) =
                (self.positions.get(&judgement.variable), self.coders.get(&judgement.coder))
            else {
                continue;
            };
            if !self.admit(variable, &mut judgement) {
                if judgement.blind && coder.kind != CoderKind::Derived {
                    record.outdated.insert((variable, coder.key), judgement);
                }
                continue;
            }
            if self.is_of_a_jury(&judgement) && judgement.basis.as_ref() != self.jury.as_ref().map(|jury| &jury.basis) {
                continue;
            }
            if judgement.blind && self.members().contains(&coder.key) {
                // The deliberation and the outcome rested on votes that no longer stand.
                let of_variable = (variable, Key::MIN, false)..=(variable, Key::MAX, true);
                record.current.extract_if(of_variable, |_, earlier| self.is_of_a_jury(earlier)).for_each(drop);
            }
            record.current.insert((variable, coder.key, judgement.blind), judgement);
        }
        let stands =
            |last: &Judgement| !last.outcome.as_ref().is_err_and(|failure| failure.kind == FailureKind::Withdrawn);
        record
            .outdated
            .retain(|&(variable, coder), last| stands(last) && !record.current.contains_key(&(variable, coder, true)));
        record.current.retain(|_, last| stands(last));
        Ok(record)
    }
}

impl Record {
    pub fn get(&self, variable: usize, coder: Key, blind: bool) -> Option<&Judgement> {
        self.current.get(&(variable, coder, blind))
    }

    /// What a coder holds now, blind or not.
    pub fn latest(&self, variable: usize, coder: Key) -> Option<&Judgement> {
        self.get(variable, coder, false).or(self.get(variable, coder, true))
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
