//! A person's own labels: reading them, giving them and taking them back.

use std::collections::HashSet;

use moot_core::codebook::same_name;
use moot_core::jury::{Ballot, SOURCES, supervision::Task};
use moot_core::value::Value;

use crate::record::Lens;
use crate::store::{CoderKind, Failure, FailureKind, Judgement, Key, Ruling, Store};
use crate::supervisor::{Docket, Request};
use crate::{Error, Result};

pub struct Person<'a> {
    pub name: &'a str,
    pub store: &'a Store,
    pub lens: &'a Lens,
    /// While they supervise, their labels are rulings on these requests.
    pub docket: Option<&'a Docket>,
}

/// A label, or with no ballot its withdrawal.
pub struct Label {
    pub ballot: Option<Ballot>,
    pub at: u64,
    /// The take that it was spoken in.
    pub take: Option<Key>,
}

impl<'a> Person<'a> {
    pub fn new(name: &'a str, store: &'a Store, lens: &'a Lens) -> Self {
        Self { name, store, lens, docket: None }
    }

    pub fn is_asked(&self, item: Key, position: usize) -> bool {
        self.docket.is_none_or(|docket| docket.get(item, position).is_some())
    }

    /// A supervisor cannot add an answer, except to correct one in an audit.
    pub fn may_give(&self, item: Key, position: usize, value: &Value) -> bool {
        let is_open_to =
            |request: &Request| request.task == Task::Audit || request.candidates.iter().any(|one| one.value == *value);
        self.lens.codebook.variables[position].allows(value)
            && self.docket.is_none_or(|docket| docket.get(item, position).is_some_and(is_open_to))
    }

    /// The variables that are asked and have no label.
    pub fn lacking(&self, item: Key) -> Result<Vec<usize>> {
        let ballots = self.ballots(item)?;
        Ok((0..ballots.len())
            .filter(|&position| ballots[position].is_none() && self.is_asked(item, position))
            .collect())
    }

    /// None until they have given a label. It fails where the name is not a person's.
    pub fn coder(&self) -> Result<Option<Key>> {
        let coder = self.store.coders()?.into_iter().find(|coder| same_name(&coder.name, self.name));
        let is_source = SOURCES.iter().any(|source| same_name(source, self.name));
        if is_source || self.name.is_empty() || coder.as_ref().is_some_and(|coder| coder.kind != CoderKind::Human) {
            let message = format!("\"{}\" cannot be a person's name in this study", self.name);
            return Err(Error::new(message, "Choose a name that no model and no source of the jury has."));
        }
        Ok(coder.map(|coder| coder.key))
    }

    /// For each variable as it now reads, every label that they gave an item, in the order of storing.
    pub fn history(&self, item: Key) -> Result<Vec<Vec<Judgement>>> {
        let (coder, mut history) = (self.coder()?, vec![vec![]; self.lens.meanings.len()]);
        if let Some(docket) = self.docket {
            for (&(_, position), request) in docket.0.range((item, 0)..(item + 1, 0)) {
                let id = &self.lens.codebook.variables[position].id;
                let label = |Ruling { ballot, at, take, .. }| Judgement {
                    at: Some(at),
                    take,
                    ..Judgement::new(id, "", 0, false, outcome(ballot))
                };
                history[position] = self.store.rulings(&request.id)?.into_iter().map(label).collect();
            }
            return Ok(history);
        }
        for mut judgement in self.store.judgements(item)?.into_iter().filter(|one| Some(one.coder) == coder) {
            if let Some(position) = self.lens.admitted(&mut judgement) {
                history[position].push(judgement);
            }
        }
        Ok(history)
    }

    /// For each variable, the label that stands.
    pub fn ballots(&self, item: Key) -> Result<Vec<Option<Ballot>>> {
        Ok(self.history(item)?.iter().map(|labels| labels.last()?.ballot().cloned()).collect())
    }

    /// The items that have their label for every variable: at least those `among` these.
    pub fn finished_items(&self, among: &[Key]) -> Result<HashSet<Key>> {
        if let Some(docket) = self.docket {
            let open: HashSet<Key> = docket.open(self.store)?.into_iter().map(|(item, ..)| item).collect();
            return Ok(docket.0.keys().map(|&(item, _)| item).filter(|item| !open.contains(item)).collect());
        }
        let Some(coder) = self.coder()? else { return Ok(HashSet::new()) };
        let mut standing = HashSet::new();
        self.store.each_judgement_by(coder, among, |item, mut judgement| {
            let Some(position) = self.lens.admitted(&mut judgement) else { return };
            _ = if judgement.outcome.is_ok() {
                standing.insert((item, position))
            } else {
                standing.remove(&(item, position))
            };
        })?;
        let is_finished =
            |item: &Key| (0..self.lens.meanings.len()).all(|position| standing.contains(&(*item, position)));
        Ok(standing.iter().map(|&(item, _)| item).filter(is_finished).collect())
    }

    /// To be called inside a write. Gives the label that stood before.
    pub fn label(&self, item: Key, position: usize, Label { ballot, at, take }: Label) -> Result<Option<Ballot>> {
        let before = self.history(item)?.swap_remove(position).pop();
        if let Some(docket) = self.docket {
            let ruling = Ruling { supervisor: self.name.into(), family: None, ballot, answer: None, take, at };
            docket.get(item, position).map_or(Ok(()), |request| self.store.add_ruling(&request.id, &ruling))?;
            return Ok(before.and_then(|before| before.outcome.ok()));
        }
        let coder = match self.coder()? {
            Some(coder) => coder,
            None => self.store.add_coder(self.name, CoderKind::Human, None)?.key,
        };
        let blind = self.store.first_exposure(self.name, item)?.is_none_or(|shown| shown > at);
        let (variable, meaning) = (&self.lens.codebook.variables[position].id, &self.lens.meanings[position]);
        let supersedes = before.as_ref().map(|before| before.key);
        let judgement = Judgement {
            at: Some(at),
            take,
            supersedes,
            ..Judgement::new(variable, meaning, coder, blind, outcome(ballot))
        };
        self.store.add_judgement(item, &judgement)?;
        Ok(before.and_then(|before| before.outcome.ok()))
    }
}

pub fn outcome(ballot: Option<Ballot>) -> Result<Ballot, Failure> {
    ballot.ok_or_else(|| Failure { kind: FailureKind::Withdrawn, message: "withdrawn".into() })
}
