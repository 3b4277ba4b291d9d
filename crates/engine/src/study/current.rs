//! Which of a study's judgements are current. Every reader of judgements asks here.

pub mod corpus;
pub mod jury;
pub mod notes;
pub mod ratings;
mod record;
pub mod review_queue;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use moot_base::{Code, Error, Result};
use moot_core::codebook::{Codebook, Variable, same_name};
use moot_core::keys::{CoderKey, DefinitionKey, ItemKey, VariableKey};
use moot_core::lineage::{Carried, Holds, Lineage};
use moot_core::{jury::Ballot, value::Value};

pub use jury::CurrentJury;
pub use record::ItemRecord;

use super::folder::Study;
use super::store::{Coder, CoderKind, DecisionChoice, DecisionScope, Failure, Judgement, Store, StudyFile};

/// The derived coder that holds the outcomes of huddles.
pub const ADJUDICATED: &str = "adjudicated";

/// The study's codebook, coders and jury, as they were when it was read.
#[derive(Clone)]
pub struct StudySnapshot {
    pub codebook: Codebook,
    pub coders: BTreeMap<CoderKey, Coder>,
    pub jury: Option<CurrentJury>,
    /// A jury that has run since, and whose decisions do not stand yet.
    pub waiting_jury: Option<CurrentJury>,
    pub lineage: Arc<Lineage>,
    /// What is known of each of the codebook's variables, by position.
    pub current: Vec<CurrentVariable>,
    positions: HashMap<VariableKey, usize>,
    /// Whether a run is reading, which must see its own unfinished work.
    is_for_run: bool,
    /// In an archive that hides its items' ids, the tickets that stand in for theirs.
    kept_tickets: HashMap<String, u64>,
}

#[derive(Clone)]
pub struct CurrentVariable {
    pub key: VariableKey,
    pub first_id: String,
    pub definition: DefinitionKey,
    /// The way to this definition from each one for which the owner has said what holds.
    pub carried: Arc<HashMap<DefinitionKey, Carried>>,
    pub choice: Arc<DecisionChoice>,
}

/// Keeps the random draws for folds and audits independent.
#[derive(Clone, Copy)]
pub enum DrawPurpose<'a> {
    Fold,
    Audit { seed: u64, variable: &'a str },
}

impl DrawPurpose<'_> {
    pub fn name(self, id: &str) -> String {
        match self {
            Self::Fold => format!("fold {id}"),
            Self::Audit { variable, .. } => format!("audit {variable} {id}"),
        }
    }
}

impl Coder {
    pub(crate) fn is_adjudicator(&self) -> bool {
        self.kind == CoderKind::Derived && self.name.starts_with(ADJUDICATED)
    }

    pub(crate) fn speaks_for_people(&self) -> bool {
        self.kind == CoderKind::Human || self.is_adjudicator()
    }
}

impl Study {
    /// Reads the study as it now stands. It fails if the codebook's file has a mistake.
    pub fn snapshot(&self) -> Result<StudySnapshot> {
        if !self.is_recorded(StudyFile::Codebook)? {
            self.codebook()?;
        }
        StudySnapshot::read(&self.store)
    }
}

impl StudySnapshot {
    /// Reads the study under the codebook that the store has recorded.
    pub fn read(store: &Store) -> Result<Self> {
        let Some((version, _)) = store.file_version(StudyFile::Codebook)? else {
            return Self::under(store, Codebook::default(), vec![], store.lineage()?);
        };
        Self::under(store, store.parsed_version(version)?, store.version_definitions(version)?, store.lineage()?)
    }

    /// Reads the study under a codebook, or a part of one, that it had at a time. A room keeps its wording this way.
    pub fn as_worded(store: &Store, codebook: Codebook, time: u64) -> Result<Self> {
        let lineage = store.lineage()?;
        let find = |variable: &Variable| {
            let found = lineage.find(&variable.id, Some(&codebook.definition_hash(variable)), time);
            let message = format!("the study has no record of this wording of \"{}\"", variable.id);
            found.ok_or_else(|| Error::new(message, "Close this, and open it again."))
        };
        let definitions = codebook.variables.iter().map(find).collect::<Result<_>>()?;
        Self::under(store, codebook, definitions, lineage)
    }

    /// `definitions` holds the definition of each of the codebook's variables.
    pub fn under(store: &Store, codebook: Codebook, definitions: Vec<DefinitionKey>, lineage: Lineage) -> Result<Self> {
        let (batches, mut first_ids) = (store.jury_batches()?, store.first_ids()?);
        let (hidden, unfinished) = (HashSet::from_iter(store.hidden_batches()?), jury::unfinished(&batches));
        let current = Vec::from_iter(definitions.into_iter().map(|definition| {
            let (key, carried) = (lineage.definitions[&definition].variable, lineage.carried_to(definition));
            let of_juries = carried.clone().into_iter().filter(|(_, way)| way.holds >= Holds::Labels).collect();
            let choice = DecisionChoice { carried: of_juries, hidden: hidden.clone(), unfinished: unfinished.clone() };
            let first_id = first_ids.remove(&key).unwrap_or_default();
            CurrentVariable { key, first_id, definition, carried: carried.into(), choice: choice.into() }
        }));
        let mut snapshot = Self {
            codebook,
            coders: store.coders()?.into_iter().map(|coder| (coder.key, coder)).collect(),
            jury: None,
            waiting_jury: None,
            lineage: lineage.into(),
            positions: current.iter().map(|variable| variable.key).zip(0..).collect(),
            current,
            is_for_run: false,
            kept_tickets: store.kept_tickets()?,
        };
        (snapshot.jury, snapshot.waiting_jury) = jury::standing(store, &snapshot, &batches)?;
        Ok(snapshot)
    }

    /// Makes this the view of a jury that is running, to which the latest of everything is current.
    pub fn seat(&mut self, jury: CurrentJury) {
        (self.jury, self.is_for_run) = (Some(jury), true);
        self.current.iter_mut().for_each(|variable| Arc::make_mut(&mut variable.choice).unfinished.clear());
    }

    pub fn ticket(&self, purpose: DrawPurpose, id: &str) -> u64 {
        let (name, seed) = (purpose.name(id), if let DrawPurpose::Audit { seed, .. } = purpose { seed } else { 0 });
        self.kept_tickets.get(&name).copied().unwrap_or_else(|| moot_core::sample::ticket(seed, &name))
    }

    pub fn audit(&self, seed: u64, variable: usize) -> DrawPurpose<'_> {
        DrawPurpose::Audit { seed, variable: &self.current[variable].first_id }
    }

    pub fn variables(&self) -> impl Iterator<Item = (usize, &Variable)> {
        self.codebook.variables.iter().enumerate()
    }

    /// Gives the position of the variable that a user names.
    pub fn position(&self, id: &str) -> Result<usize> {
        let found = self.codebook.variable(id)?;
        Ok(self.codebook.variables.element_offset(found).expect("it is one of them"))
    }

    pub fn position_of_key(&self, variable: VariableKey) -> Option<usize> {
        self.positions.get(&variable).copied()
    }

    /// Gives the position of the variable that a definition belongs to, if the codebook still has it.
    pub fn position_of(&self, definition: DefinitionKey) -> Option<usize> {
        self.position_of_key(self.lineage.definitions.get(&definition)?.variable)
    }

    pub fn coder(&self, name: &str) -> Option<&Coder> {
        self.coders.values().find(|coder| same_name(&coder.name, name))
    }

    /// Joins the parts of a list that was split at commas, where they make a coder's name, such as "North, A".
    pub fn rejoined(&self, parts: &[String]) -> Vec<String> {
        let is_made_of = |name: &str, parts: &[String]| {
            let own = Vec::from_iter(name.split(','));
            own.len() > 1 && own.len() <= parts.len() && own.iter().zip(parts).all(|(own, part)| same_name(own, part))
        };
        let (mut names, mut rest) = (vec![], parts);
        while let Some(first) = rest.first() {
            let whole = self.coders.values().map(|coder| &coder.name).find(|name| is_made_of(name, rest));
            rest = &rest[whole.map_or(1, |name| name.split(',').count())..];
            names.push(whole.unwrap_or(first).clone());
        }
        names
    }

    pub fn adjudicator(&self) -> Option<CoderKey> {
        self.coders.values().find(|coder| coder.is_adjudicator()).map(|coder| coder.key)
    }

    pub fn adjudicated<'r>(&self, record: &'r ItemRecord, variable: usize) -> Option<&'r Value> {
        record.blind_value(variable, self.adjudicator()?)
    }

    pub fn members(&self) -> &[CoderKey] {
        self.jury.as_ref().map_or(&[], |jury| &jury.members)
    }

    pub fn names_of(&self, jury: &CurrentJury) -> Vec<String> {
        jury.members.iter().map(|member| self.coders[member].name.clone()).collect()
    }

    /// Gives the jury's setup hash, which is empty before a jury has run.
    pub fn setup_hash(&self) -> &str {
        self.jury.as_ref().map_or("", |jury| &jury.setup_hash)
    }

    /// Gives the scope under which the jury's decisions on a variable are stored.
    pub fn scope(&self, variable: usize) -> DecisionScope<'_> {
        let CurrentVariable { key, definition, choice, .. } = &self.current[variable];
        DecisionScope { setup_hash: self.setup_hash(), variable: *key, definition: *definition, choice }
    }

    /// Makes a judgement of a variable under its current definition.
    pub fn judgement(&self, at: usize, coder: CoderKey, blind: bool, outcome: Result<Ballot, Failure>) -> Judgement {
        Judgement::new(self.current[at].definition, coder, blind, outcome)
    }

    /// Gives the way by which a coder's answers under a definition count today, if they do.
    pub fn carried(&self, variable: usize, definition: DefinitionKey, coder: CoderKey) -> Option<&Carried> {
        let carried = self.current[variable].carried.get(&definition)?;
        let is_by_person = || self.coders.get(&coder).is_some_and(Coder::speaks_for_people);
        (carried.holds >= Holds::Labels || carried.holds == Holds::People && is_by_person()).then_some(carried)
    }

    /// Tells whether a judgement counts for the variable as it now reads, and if so gives it today's values.
    pub fn admit(&self, variable: usize, judgement: &mut Judgement) -> bool {
        let Some(carried) = self.carried(variable, judgement.definition, judgement.coder) else { return false };
        if judgement.is_stale || carried.holds < Holds::Everything {
            judgement.is_stale = !self.coders.get(&judgement.coder).is_some_and(Coder::speaks_for_people);
        }
        // A withdrawal is carried with the label that it took back.
        let Some(ballot) = judgement.outcome.as_mut().ok().filter(|_| !carried.is_same_definition()) else {
            return true;
        };
        let Some(now) = carried.value(ballot.value.clone()) else { return false };
        judgement.given = Some(std::mem::replace(&mut ballot.value, now));
        if let Some(chances) = &mut judgement.probabilities {
            for (category, chance) in std::mem::take(chances) {
                let Some(category) = carried.category(&category) else { continue };
                chances.entry(category).and_modify(|sum| *sum = (*sum + chance).min(1.0)).or_insert(chance);
            }
        }
        true
    }

    /// Gives the position of the variable that a judgement counts for, as `admit` decides.
    pub fn admitted(&self, judgement: &mut Judgement) -> Option<usize> {
        self.position_of(judgement.definition).filter(|&position| self.admit(position, judgement))
    }

    /// Tells whether a judgement is a member's deliberation or a source's outcome, which hold for one jury only.
    pub fn is_of_a_jury(&self, judgement: &Judgement) -> bool {
        judgement.setup_hash.is_some() && (!judgement.blind || self.is_derived(judgement.coder))
    }

    fn is_derived(&self, coder: CoderKey) -> bool {
        self.coders.get(&coder).is_some_and(|coder| coder.kind == CoderKind::Derived)
    }

    /// Gives those of these items on which a person holds a label for every variable, and perhaps others.
    pub fn finished_items(&self, store: &Store, coder: CoderKey, items: &[ItemKey]) -> Result<HashSet<ItemKey>> {
        let mut finished = HashSet::new();
        self.each_record_of(store, coder, items, |item, record| {
            finished.extend(self.variables().all(|(at, _)| record.held(at, coder).is_some()).then_some(item));
        })?;
        Ok(finished)
    }
}

/// Stops a coder who still has sample items to label from seeing others' labels unawares.
pub(crate) fn guard_blindness(store: &Store, snapshot: &StudySnapshot, person: &str) -> Result<()> {
    let Some(coder) = snapshot.coder(person).filter(|coder| coder.kind == CoderKind::Human) else { return Ok(()) };
    if snapshot.current.is_empty() {
        return Ok(());
    }
    let unseen = store.unseen_sample_items(person)?;
    let finished = snapshot.finished_items(store, coder.key, &unseen)?;
    match unseen.iter().filter(|item| !finished.contains(item)).count() {
        0 => Ok(()),
        items => Err(Error::new(
            format!("you still have {items} sample items to label"),
            "Once you have seen another coder's label for an item, your own no longer counts as blind.",
        )
        .with_code(Code::NeedsConsent)),
    }
}
