//! Turning stored answers into decisions, and keeping count of them.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use moot_base::{Error, Note, Result};
use moot_core::jury::{Ballot, FINAL, FIRST_ROUND, rules::Stage};
use moot_core::keys::{CoderKey, ItemKey};
use moot_core::problem::count;
use serde::Serialize;
use ts_rs::TS;

use super::{ask, jury::CodebookJury, route::Shortcuts};
use crate::juries::runner::{RunProgress, Runner};
use crate::study::ItemRecord;
use crate::study::current::review_queue::SupervisorRequest;
use crate::study::store::{Failure, FailureKind, Judgement, Usage};

/// Items with nothing to ask are decided this many to a transaction.
pub const BATCH_WHEN_IDLE: usize = 500;

pub(super) struct DecisionWriter<'a> {
    pub jury: &'a CodebookJury,
    pub summary: RunSummary,
    /// For each member: whether it has cast any vote, or else why not.
    voters: HashMap<CoderKey, Result<(), String>>,
    failures: HashMap<FailureKind, Note>,
}

impl<'a> DecisionWriter<'a> {
    /// The jury's two sources, `FIRST_ROUND` and `FINAL`, must already be coders of the study.
    pub fn new(jury: &'a CodebookJury, items: usize) -> Self {
        let summary = RunSummary { items, ..RunSummary::default() };
        Self { jury, summary, voters: HashMap::new(), failures: HashMap::new() }
    }

    pub fn into_summary(mut self) -> RunSummary {
        self.summary.failures.extend(self.failures.into_values());
        self.summary.failures.sort();
        self.summary
    }

    /// Asks what is missing on these items, and decides each as its answers come in.
    pub fn ask_about(
        &mut self,
        runner: &mut Runner,
        shortcuts: &Shortcuts,
        items: &[ItemKey],
        planned_seconds: Option<f64>,
    ) -> Result<()> {
        let jury = self.jury;
        runner.spread(
            (items, &jury.digests(), 1),
            |study| jury.fork(study),
            |jury, runner, items| ask::all(jury, shortcuts, runner, items),
            |runner, finished| {
                self.decide(runner, shortcuts, finished)?;
                self.report_progress(runner, items.len(), planned_seconds)
            },
        )
    }

    /// Applies the rules to each item, and stores whatever that changes.
    pub fn decide(&mut self, runner: &Runner, shortcuts: &Shortcuts, items: &[ItemKey]) -> Result<()> {
        if !items.is_empty() {
            runner.write(|| {
                items.iter().try_for_each(|&item| self.decide_item(shortcuts, item))?;
                runner.store.count_decided(runner.key, items.len())
            })?;
        }
        self.summary.decided += items.len();
        Ok(())
    }

    fn decide_item(&mut self, shortcuts: &Shortcuts, item: ItemKey) -> Result<()> {
        let (jury, snapshot, store) = (self.jury, &self.jury.snapshot, &self.jury.study.store);
        let record = snapshot.record(store, item)?;
        let route = shortcuts.route(jury, item, &record)?;
        for (position, _) in snapshot.variables().filter(|(position, _)| jury.has_voter(*position)) {
            let ((decision, mut row), scope) = (route.decide(jury, item, &record, position), snapshot.scope(position));
            self.note_votes(item, &record, position, route.asked)?;
            match decision.outcome {
                Some(_) => *self.summary.stages.entry(decision.stage).or_default() += 1,
                None => self.summary.unlabelled += 1,
            }
            self.summary.failed_votes += row.failed_votes;

            if decision.stage == Stage::NoMajority {
                let request =
                    SupervisorRequest::new(snapshot, (item, &store.item_id(item)?), &record, position, row.stage);
                row.request = request.map(|request| request.id);
            }
            let has_changed = store.decision(scope, item)?.as_ref() != Some(&row);
            if decision.stage != Stage::Apprentice {
                self.save_outcome((item, &record, position), FIRST_ROUND, decision.first_round, false)?;
            }
            // The row and the outcome are written together, so that no edit or undo can leave one without the other.
            if self.save_outcome((item, &record, position), FINAL, decision.outcome, has_changed)? {
                store.put_decision(scope, &row)?;
            }
        }
        Ok(())
    }

    /// Stores a source's outcome if it has changed or `is_due`, and tells whether it did.
    fn save_outcome(
        &self,
        (item, record, position): (ItemKey, &ItemRecord, usize),
        source: &str,
        ballot: Option<Ballot>,
        is_due: bool,
    ) -> Result<bool> {
        let snapshot = &self.jury.snapshot;
        let source = snapshot.coder(source).expect("it has been enrolled").key;
        let outcome = ballot.ok_or_else(|| Failure::new(FailureKind::NoVotes, "no member has a vote"));
        let earlier = record.get(position, source, true);
        if !is_due && earlier.is_some_and(|earlier| earlier.outcome == outcome && !earlier.is_stale) {
            return Ok(false);
        }
        let (setup_hash, supersedes) = (Some(snapshot.setup_hash().to_owned()), earlier.map(|earlier| earlier.key));
        let judgement = Judgement { setup_hash, supersedes, ..snapshot.judgement(position, source, true, outcome) };
        self.jury.study.store.add_judgement(item, &judgement).map(|_| true)
    }

    fn note_votes(&mut self, item: ItemKey, record: &ItemRecord, position: usize, asked: usize) -> Result<()> {
        for member in &self.jury.members[..asked] {
            match self.jury.vote(record, position, member).map(|vote| &vote.outcome) {
                Some(Ok(_)) => drop(self.voters.insert(member.coder, Ok(()))),
                Some(Err(Failure { kind, message })) => {
                    self.voters.entry(member.coder).or_insert_with(|| Err(message.clone()));
                    if let Entry::Vacant(first) = self.failures.entry(*kind) {
                        let text = format!("{}, item {}: {message}", member.name, self.jury.study.store.item_id(item)?);
                        first.insert(Note { text, remedy: kind.remedy(&self.jury.settings) });
                    }
                }
                None => {}
            }
        }
        Ok(())
    }

    pub fn check_that_each_member_voted(&self) -> Result<()> {
        self.jury.members.iter().try_for_each(|member| match self.voters.get(&member.coder) {
            Some(Ok(())) => Ok(()),
            Some(Err(cause)) => Err(Error::new(
                format!("{} could not vote on any item: {cause}", member.name),
                "Mend that or replace this member, then run again.",
            )),
            None => Err(Error::new(
                format!("{} has no label on the sample under this codebook", member.name),
                "Import its labels again, or take it off the jury.",
            )),
        })
    }

    fn report_progress(&self, runner: &Runner, to_ask: usize, planned_seconds: Option<f64>) -> Result<()> {
        let RunSummary { items, decided, stages, unlabelled, failed_votes, .. } = &self.summary;
        let counts = stages.iter().map(|(stage, count)| (stage.words(), *count)).chain([("with no vote", *unlabelled)]);
        // With several variables, the decisions outnumber the items.
        let decisions = count(stages.values().sum::<usize>() + unlabelled, "decision");
        let detail = match (RunProgress::counts(counts), failed_votes) {
            (counts, _) if counts.is_empty() => counts,
            (counts, 0) => format!("{decisions}: {counts}"),
            (counts, failed) => format!("{decisions}: {counts} · {} failed", count(*failed, "vote")),
        };
        runner.report(RunProgress {
            step: "Labelling",
            done: *decided,
            total: *items,
            // A step is one member's turn to vote or to deliberate on an item that needs asking about.
            asked: runner.steps() / (2 * self.jury.seated().count()).max(1) as f64,
            to_ask,
            planned_seconds,
            detail,
        })
    }
}

#[derive(Debug, Default, Serialize, TS)]
pub struct RunSummary {
    /// It is false if the run was paused.
    pub finished: bool,
    pub items: usize,
    pub decided: usize,
    pub embedded: usize,
    /// The cost of the run, including the embedding model's calls and time.
    #[serde(flatten)]
    pub usage: Usage,
    pub seconds: f64,
    pub stages: BTreeMap<Stage, usize>,
    /// The number of decisions for which no member had a vote.
    pub unlabelled: usize,
    pub failed_votes: usize,
    /// The first failure of each kind, as "member, item: cause".
    pub failures: Vec<Note>,
}
