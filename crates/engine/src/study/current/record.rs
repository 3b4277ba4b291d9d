//! One item's current judgements.

use std::collections::{BTreeMap, HashMap};

use moot_base::Result;
use moot_core::jury::{Ballot, FINAL};
use moot_core::keys::{CoderKey, ItemKey, JudgementKey};
use moot_core::value::Value;

use super::StudySnapshot;
use crate::study::store::{Judgement, Store};

/// An item's judgements, by the variable's position in the codebook, the coder and whether they are blind.
#[derive(Default)]
pub struct ItemRecord {
    /// The last judgement that counts, which may be a withdrawal.
    last: BTreeMap<(usize, CoderKey, bool), Judgement>,
    /// For a variable and coder, the latest blind judgement that an edit has set aside.
    outdated: BTreeMap<(usize, CoderKey), Judgement>,
}

/// The outcome that stands for an item and a variable, until a run that finishes gives another.
struct StandingOutcome {
    key: JudgementKey,
    is_finished: bool,
    /// Whether a member has been asked again since.
    is_reopened: bool,
}

impl StudySnapshot {
    /// Reads which of an item's judgements are current.
    pub fn record(&self, store: &Store, item: ItemKey) -> Result<ItemRecord> {
        let mut judgements = store.judgements(item)?;
        // Callers look each coder up in this snapshot, and another process may have added one since.
        judgements.retain(|judgement| self.coders.contains_key(&judgement.coder));
        Ok(self.record_of(judgements))
    }

    /// Visits the record of each of these items that a coder has judged, with that coder's judgements alone.
    /// Where the items are very many, it visits the coder's other items too.
    pub fn each_record_of(
        &self,
        store: &Store,
        coder: CoderKey,
        items: &[ItemKey],
        mut visit: impl FnMut(ItemKey, ItemRecord),
    ) -> Result<()> {
        store.each_item_judged_by(coder, items, |item, judgements| visit(item, self.record_of(judgements)))
    }

    fn is_finished(&self, variable: usize, judgement: &Judgement) -> bool {
        !self.current[variable].choice.unfinished.contains(&judgement.batch)
    }

    fn standing_outcomes(&self, judgements: &[Judgement]) -> HashMap<usize, StandingOutcome> {
        let mut outcomes = HashMap::<_, StandingOutcome>::new();
        let of_jury = |it: &&Judgement| !self.is_for_run && it.setup_hash.as_deref() == Some(self.setup_hash());
        let is_outcome = |it: &&Judgement| self.is_derived(it.coder) && self.coders[&it.coder].name == FINAL;
        for outcome in judgements.iter().filter(of_jury).filter(is_outcome) {
            let holds = |at: &usize| self.carried(*at, outcome.definition, outcome.coder).is_some();
            let Some(variable) = self.position_of(outcome.definition).filter(holds) else { continue };
            let is_finished = self.is_finished(variable, outcome);
            if is_finished || outcomes.get(&variable).is_none_or(|earlier| !earlier.is_finished) {
                outcomes.insert(variable, StandingOutcome { key: outcome.key, is_finished, is_reopened: false });
            }
        }
        outcomes
    }

    /// Builds a record from one item's judgements, which must be in order, oldest first.
    fn record_of(&self, judgements: Vec<Judgement>) -> ItemRecord {
        let (mut record, mut outcomes) = (ItemRecord::default(), self.standing_outcomes(&judgements));
        for mut judgement in judgements {
            let Some(variable) = self.position_of(judgement.definition) else { continue };
            let (coder, is_of_a_jury) = (judgement.coder, self.is_of_a_jury(&judgement));
            if is_of_a_jury && judgement.setup_hash.as_deref() != Some(self.setup_hash()) {
                continue;
            }
            let is_vote = judgement.blind && self.members().contains(&coder);
            let holds = self.carried(variable, judgement.definition, coder).is_some();
            let outcome = outcomes.get_mut(&variable).filter(|outcome| holds && judgement.key > outcome.key);
            let follows_outcome = outcome.is_some();
            if let Some(outcome) = outcome.filter(|_| judgement.setup_hash.is_some() && (is_vote || is_of_a_jury)) {
                outcome.is_reopened |= is_vote;
                // A member's first vote replaces nothing, so it need not wait for the run to end.
                let is_first = is_vote && record.blind_value(variable, coder).is_none();
                if !is_first && (outcome.is_reopened || outcome.is_finished && !self.is_finished(variable, &judgement))
                {
                    continue;
                }
            }
            if holds && is_vote && !follows_outcome {
                // The deliberation and the outcome rested on votes that no longer stand.
                let of_variable = (variable, CoderKey::MIN, false)..=(variable, CoderKey::MAX, true);
                record.last.extract_if(of_variable, |_, earlier| self.is_of_a_jury(earlier)).for_each(drop);
            }
            if self.admit(variable, &mut judgement) {
                record.last.insert((variable, coder, judgement.blind), judgement);
                continue;
            }
            if holds {
                // Its category is gone, which does not bring back the label that it replaced.
                record.last.remove(&(variable, coder, judgement.blind));
            }
            if judgement.blind && !self.is_derived(coder) {
                record.outdated.insert((variable, coder), judgement);
            }
        }
        record
            .outdated
            .retain(|&(at, coder), old| !old.is_withdrawal() && !record.last.contains_key(&(at, coder, true)));
        record
    }
}

impl ItemRecord {
    /// Gives a coder's blind judgement, or the one made after seeing others, unless it was withdrawn.
    pub fn get(&self, variable: usize, coder: CoderKey, blind: bool) -> Option<&Judgement> {
        self.last.get(&(variable, coder, blind)).filter(|last| !last.is_withdrawal())
    }

    /// Gives a coder's last judgement, blind or not, even if it is a withdrawal.
    pub fn last_of(&self, variable: usize, coder: CoderKey) -> Option<&Judgement> {
        let [blind, later] = [true, false].map(|blind| self.last.get(&(variable, coder, blind)));
        // A file may list a blind label after the one that replaced it.
        let is_newer = |blind: &&Judgement| later.is_none_or(|later| blind.key > later.key && !blind.is_imported());
        blind.filter(is_newer).or(later)
    }

    /// Gives the label that a coder holds now, blind or not.
    pub fn held(&self, variable: usize, coder: CoderKey) -> Option<&Ballot> {
        self.last_of(variable, coder)?.ballot()
    }

    pub fn blind_value(&self, variable: usize, coder: CoderKey) -> Option<&Value> {
        self.get(variable, coder, true)?.value()
    }

    pub fn current(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        let standing = self.last.iter().filter(|(_, last)| !last.is_withdrawal());
        standing.map(|(&(variable, ..), judgement)| (variable, judgement))
    }

    pub fn outdated(&self) -> impl Iterator<Item = (usize, &Judgement)> {
        self.outdated.iter().map(|(&(variable, _), judgement)| (variable, judgement))
    }
}
