//! A person's own labels: reading them, giving them and taking them back.

use std::collections::HashSet;

use moot_base::{Error, Result};
use moot_core::jury::{Ballot, SOURCES, supervision::ReviewTask};
use moot_core::keys::{CoderKey, ItemKey, TakeKey};
use moot_core::{codebook::same_name, value::Value};

use crate::study::current::review_queue::{SupervisorQueue, SupervisorRequest};
use crate::study::store::{CoderKind, Failure, FailureKind, Judgement, Ruling, Store};
use crate::study::{ItemRecord, StudySnapshot};

pub struct Person<'a> {
    pub name: &'a str,
    pub store: &'a Store,
    pub snapshot: &'a StudySnapshot,
    /// While they supervise, their labels are rulings on these requests.
    pub review_queue: Option<&'a SupervisorQueue>,
}

/// A label to store. Without a ballot, it withdraws the earlier label.
pub struct NewLabel {
    pub ballot: Option<Ballot>,
    pub at: u64,
    /// The take that it was spoken in.
    pub take: Option<TakeKey>,
}

impl<'a> Person<'a> {
    pub fn new(name: &'a str, store: &'a Store, snapshot: &'a StudySnapshot) -> Self {
        Self { name, store, snapshot, review_queue: None }
    }

    pub fn is_asked(&self, item: ItemKey, position: usize) -> bool {
        self.review_queue.is_none_or(|queue| queue.get(item, position).is_some())
    }

    /// A supervisor cannot add an answer, except to correct one in an audit.
    pub fn may_give(&self, item: ItemKey, position: usize, value: &Value) -> bool {
        let is_open_to = |request: &SupervisorRequest| {
            request.task == ReviewTask::Audit || request.candidates.iter().any(|one| one.value == *value)
        };
        self.snapshot.codebook.variables[position].allows(value)
            && self.review_queue.is_none_or(|queue| queue.get(item, position).is_some_and(is_open_to))
    }

    /// Gives the variables that are asked and have no label.
    pub fn lacking(&self, item: ItemKey) -> Result<Vec<usize>> {
        let ballots = self.ballots(item)?;
        let lacks = |&position: &usize| ballots[position].is_none() && self.is_asked(item, position);
        Ok((0..ballots.len()).filter(lacks).collect())
    }

    /// Gives their coder, or `None` until they have given a label. It fails if the name is not a person's.
    pub fn coder(&self) -> Result<Option<CoderKey>> {
        let coder = self.store.coders()?.into_iter().find(|coder| same_name(&coder.name, self.name));
        let is_source = SOURCES.iter().any(|source| same_name(source, self.name));
        if is_source || self.name.is_empty() || coder.as_ref().is_some_and(|coder| coder.kind != CoderKind::Human) {
            let message = format!("\"{}\" cannot be a person's name in this study", self.name);
            return Err(Error::new(message, "Choose a name that no model and no source of the jury has."));
        }
        Ok(coder.map(|coder| coder.key))
    }

    /// Gives every label that they gave an item, for each variable as it now reads, in the order of storing.
    pub fn history(&self, item: ItemKey) -> Result<Vec<Vec<Judgement>>> {
        let (coder, mut history) = (self.coder()?, vec![vec![]; self.snapshot.current.len()]);
        if let Some(queue) = self.review_queue {
            for (&(_, position), request) in queue.0.range((item, 0)..(item, usize::MAX)) {
                let label = |Ruling { ballot, at, take, .. }| Judgement {
                    at: Some(at),
                    take,
                    ..self.snapshot.judgement(position, CoderKey::NONE, false, outcome(ballot))
                };
                history[position] = request.rulings(self.store)?.into_iter().map(label).collect();
            }
            return Ok(history);
        }
        for mut judgement in self.store.judgements(item)?.into_iter().filter(|one| Some(one.coder) == coder) {
            if let Some(position) = self.snapshot.admitted(&mut judgement) {
                history[position].push(judgement);
            }
        }
        Ok(history)
    }

    /// Gives their last judgement of each variable, which may be a withdrawal.
    pub fn last(&self, item: ItemKey) -> Result<Vec<Option<Judgement>>> {
        if self.review_queue.is_some() {
            return Ok(self.history(item)?.into_iter().map(|mut rulings| rulings.pop()).collect());
        }
        let (coder, mut record) = (self.coder()?, ItemRecord::default());
        if let Some(coder) = coder {
            self.snapshot.each_record_of(self.store, coder, &[item], |_, own| record = own)?;
        }
        Ok(self.snapshot.variables().map(|(position, _)| record.last_of(position, coder?).cloned()).collect())
    }

    /// Gives the label that they hold for each variable.
    pub fn ballots(&self, item: ItemKey) -> Result<Vec<Option<Ballot>>> {
        Ok(self.last(item)?.into_iter().map(|last| last?.outcome.ok()).collect())
    }

    /// Gives those of these items that have their label for every variable, and perhaps others.
    pub fn finished_items(&self, among: &[ItemKey]) -> Result<HashSet<ItemKey>> {
        if let Some(queue) = self.review_queue {
            let open: HashSet<ItemKey> = queue.open(self.store)?.into_iter().map(|(item, ..)| item).collect();
            return Ok(queue.0.keys().map(|&(item, _)| item).filter(|item| !open.contains(item)).collect());
        }
        self.coder()?.map_or(Ok(HashSet::new()), |coder| self.snapshot.finished_items(self.store, coder, among))
    }

    /// Stores a label, and gives the one that stood before. Call it inside a write.
    pub fn label(&self, item: ItemKey, position: usize, label: NewLabel) -> Result<Option<Ballot>> {
        let NewLabel { ballot, at, take } = label;
        let before = self.last(item)?.swap_remove(position);
        if let Some(queue) = self.review_queue {
            let ruling = Ruling { take, ..Ruling::new(self.name.into(), ballot, at) };
            queue.get(item, position).map_or(Ok(()), |request| request.add_ruling(self.store, ruling))?;
            return Ok(before.and_then(|before| before.outcome.ok()));
        }
        let coder = match self.coder()? {
            Some(coder) => coder,
            None => self.store.add_coder(self.name, CoderKind::Human, None)?.key,
        };
        let blind = self.store.first_exposure(self.name, item)?.is_none_or(|shown| shown > at);
        let supersedes = before.as_ref().map(|before| before.key);
        let judgement = self.snapshot.judgement(position, coder, blind, outcome(ballot));
        self.store.add_judgement(item, &Judgement { at: Some(at), take, supersedes, ..judgement })?;
        Ok(before.and_then(|before| before.outcome.ok()))
    }
}

pub fn outcome(ballot: Option<Ballot>) -> Result<Ballot, Failure> {
    ballot.ok_or_else(|| Failure::new(FailureKind::Withdrawn, "withdrawn"))
}
