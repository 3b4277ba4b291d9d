//! How far an item goes through the protocol. This depends on nothing but the item's embedding and its votes, so that
//! the same rule can be replayed on the sample.

use std::collections::HashMap;

use moot_base::Result;
use moot_core::jury::apprentice::{Apprentice, Prediction};
use moot_core::jury::rules::{self, Decision, Stage};
use moot_core::{evidence::Evidence, jury::Ballot, keys::ItemKey};

use super::jury::CodebookJury;
use crate::study::{ItemRecord, store::DecisionRow};

/// The ways in which an item may skip part of the protocol. The default is the complete protocol.
#[derive(Default)]
pub struct Shortcuts {
    pub stops_early: bool,
    /// The apprentice of each variable. It is empty if none was trained.
    pub apprentices: Vec<Option<TrainedApprentice>>,
}

pub struct TrainedApprentice {
    pub apprentice: Apprentice,
    pub from_reference: bool,
    /// The index of each item among the training examples.
    pub examples: HashMap<ItemKey, usize>,
}

pub struct ItemRoute {
    /// The apprentice's label for each variable that it takes.
    guesses: Vec<Option<Prediction>>,
    /// The number of members that are asked, counted from the first seat.
    pub asked: usize,
    pub deliberates: bool,
}

impl Shortcuts {
    pub fn has_apprentice(&self) -> bool {
        self.apprentices.iter().any(Option::is_some)
    }

    pub fn route(&self, jury: &CodebookJury, item: ItemKey, record: &ItemRecord) -> Result<ItemRoute> {
        let embedder = jury.embedder.as_ref().filter(|_| self.has_apprentice());
        let embedding = embedder.map(|it| jury.study.store.embedding(&it.identity, item)).transpose()?.flatten();
        let trained = |position: usize| self.apprentices.get(position)?.as_ref();
        let guess = |position| {
            let TrainedApprentice { apprentice, examples, .. } = trained(position)?;
            let held_out = examples.get(&item).map(|&at| apprentice.held_out[at].clone());
            held_out.unwrap_or_else(|| apprentice.take(embedding.as_ref()?))
        };
        let mut guesses = Vec::from_iter(jury.snapshot.variables().map(|(position, _)| guess(position)));
        if guesses.iter().all(Option::is_some) {
            return Ok(ItemRoute { guesses, asked: 0, deliberates: false });
        }
        // Members answer every variable at once. With the jury's own answer at hand, an imitation of it is no use.
        for (position, guess) in guesses.iter_mut().enumerate() {
            guess.take_if(|_| trained(position).is_some_and(|trained| !trained.from_reference));
        }

        let open = jury.snapshot.variables().filter(|(position, _)| guesses[*position].is_none());
        let open = Vec::from_iter(open.map(|(position, variable)| (variable, jury.votes(record, position))));
        let members = jury.members.len();
        let is_enough = |&asked: &usize| {
            self.stops_early
                && jury.members[asked..].iter().any(|member| member.seated.is_some())
                && open
                    .iter()
                    .all(|(variable, votes)| rules::early_outcome(variable, &votes[..asked], members).is_some())
        };
        let asked = (1..members).find(is_enough).unwrap_or(members);
        let deliberates = asked == members && open.iter().any(|(variable, votes)| rules::is_disputed(variable, votes));
        Ok(ItemRoute { guesses, asked, deliberates })
    }
}

impl ItemRoute {
    /// Gives the decision on a variable that follows from the stored answers.
    pub fn decide(
        &self,
        jury: &CodebookJury,
        item: ItemKey,
        record: &ItemRecord,
        position: usize,
    ) -> (Decision, DecisionRow) {
        let (variable, members) = (&jury.snapshot.codebook.variables[position], jury.members.len());
        let guess = self.guesses[position].as_ref();
        let decision = match guess {
            Some(Prediction { value, .. }) => {
                let outcome = Some(Ballot { value: value.clone(), evidence: Evidence::NotAsked });
                Decision { stage: Stage::Apprentice, first_round: None, outcome, flipped: false }
            }
            None if self.asked < members => {
                let outcome = rules::early_outcome(variable, &jury.votes(record, position)[..self.asked], members);
                Decision { stage: Stage::Early, first_round: outcome.clone(), outcome, flipped: false }
            }
            None => jury.decide(record, position),
        };
        let votes = jury.members[..self.asked].iter().filter_map(|member| jury.vote(record, position, member));
        let row = DecisionRow {
            item,
            value: decision.outcome.as_ref().map(|ballot| ballot.value.clone()),
            stage: decision.stage,
            flipped: decision.flipped,
            failed_votes: votes.filter(|vote| vote.outcome.is_err()).count(),
            confidence: guess.map(|guess| guess.confidence),
            request: None,
            is_stale: false,
        };
        (decision, row)
    }
}
