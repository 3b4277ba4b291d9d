//! What the supervisor is asked: to decide where the jury could not, and to audit where it agreed.

use std::collections::BTreeMap;

use moot_base::Result;
use moot_core::codebook::VariableType;
use moot_core::digest;
use moot_core::jury::rules::{self, Stage};
use moot_core::jury::supervision::{self, Candidate, Remarks, ReviewTask};
use moot_core::jury::{Ballot, FINAL};
use moot_core::keys::{AnswerKey, CoderKey, DefinitionKey, ItemKey};
use moot_core::value::Value;

use super::{CurrentVariable, ItemRecord, StudySnapshot};
use crate::study::folder::Study;
use crate::study::store::{Judgement, Ruling, Store};

/// One decision for a supervisor to look at.
#[derive(Clone)]
pub(crate) struct SupervisorRequest {
    /// A hash of the item and the variable, and one of what is asked. A ruling holds while the id is the same.
    pub id: String,
    pub task: ReviewTask,
    /// How the decision was reached.
    pub stage: Stage,
    pub candidates: Vec<Candidate>,
    /// The value behind each number in a file of requests. After a merge, two numbers may have one value.
    pub choices: Vec<Value>,
    pub item: ItemKey,
    /// The definition that the answers were given under.
    pub made: DefinitionKey,
    variable: CurrentVariable,
}

/// All that a supervisor is asked under today's jury, by item and by the variable's position.
#[derive(Default)]
pub(crate) struct SupervisorQueue(pub BTreeMap<(ItemKey, usize), SupervisorRequest>);

/// A ruling that stands.
#[derive(Debug, Clone)]
pub(crate) struct CurrentRuling {
    pub supervisor: String,
    pub family: Option<String>,
    pub ballot: Ballot,
    pub remarks: Remarks,
    pub answer: Option<AnswerKey>,
}

/// Which of the decisions with no majority outside the sample a queue holds. There may be very many.
#[derive(Clone, Copy)]
pub(crate) enum CorpusRequests {
    Nothing,
    Item(ItemKey),
    /// The next `BATCH` decisions for each variable.
    Batch,
    All,
}

/// This is more than a person reviews in one session, and few enough for the desk to open at once.
const BATCH: usize = 500;

impl SupervisorQueue {
    pub fn new(study: &Study, snapshot: &StudySnapshot) -> Result<Self> {
        Self::with(study, snapshot, CorpusRequests::All)
    }

    /// Builds the queue. It ignores mistakes in the supervisor's settings, which the supervisor's commands report.
    pub fn with(study: &Study, snapshot: &StudySnapshot, outside: CorpusRequests) -> Result<Self> {
        let (store, seed) = (&study.store, study.settings()?.sample.seed);
        let audit = study.supervision().unwrap_or_default().audit;
        let mut wanted = vec![];
        let mut to_audit: BTreeMap<Stage, Vec<(u64, ItemKey, usize)>> = BTreeMap::new();
        for (position, _) in snapshot.variables() {
            let scope = snapshot.scope(position);
            let mut undecided =
                Vec::from_iter(store.sample_items_at(scope, Stage::NoMajority)?.into_iter().map(|(item, _)| item));
            match outside {
                CorpusRequests::Nothing => {}
                CorpusRequests::Item(item) => undecided.extend(store.corpus_to_review(scope, Some(item))?),
                CorpusRequests::Batch => undecided.extend(store.next_corpus_to_review(scope, BATCH)?),
                CorpusRequests::All => undecided.extend(store.corpus_to_review(scope, None)?),
            }
            wanted.extend(undecided.into_iter().map(|item| (item, position)));

            for (item, id) in store.sample_items_at(scope, Stage::Unanimous)? {
                let ticket = snapshot.ticket(snapshot.audit(seed, position), &id);
                to_audit.entry(Stage::Unanimous).or_default().push((ticket, item, position));
            }
            let tally = store.corpus_run(scope)?.and_then(|run| run.tally).unwrap_or_default();
            for (stage, drawn) in tally.to_audit {
                // The tickets are spaced evenly, so that each variable gets its share of the audit.
                let spacing = u64::MAX / (tally.stages[&stage] as u64 + 1);
                let tickets = drawn.into_iter().zip(1..).map(|(item, rank)| (rank * spacing, item, position));
                to_audit.entry(stage).or_default().extend(tickets);
            }
        }
        for (stage, mut tickets) in to_audit {
            tickets.sort_unstable();
            for (_, item, position) in tickets.into_iter().take(audit) {
                // An item that has since been drawn into the sample has been decided again.
                let stands = store.decision(snapshot.scope(position), item)?.is_some_and(|row| row.stage == stage);
                wanted.extend((stands && store.is_item(item)?).then_some((item, position)));
            }
        }

        let mut requests = BTreeMap::new();
        for (item, position) in wanted {
            requests.extend(SupervisorRequest::on(store, snapshot, item, position)?.map(|it| ((item, position), it)));
        }
        // An audit that has been done stays, though the draw has moved on with other variables or more items.
        for (position, variable) in snapshot.current.iter().enumerate() {
            for item in store.ruled_items(variable.key, Some(snapshot.setup_hash()))? {
                if !requests.contains_key(&(item, position))
                    && let Some(request) = SupervisorRequest::on(store, snapshot, item, position)?
                    && request.task == ReviewTask::Audit
                    && request.ruled(store)?.is_some()
                {
                    requests.insert((item, position), request);
                }
            }
        }
        Ok(Self(requests))
    }

    /// Counts the requests that have no ruling, without reading those outside the sample.
    pub fn count_open(study: &Study, snapshot: &StudySnapshot) -> Result<usize> {
        let outside = snapshot.variables().map(|(position, _)| study.store.corpus_unruled(snapshot.scope(position)));
        let in_sample = Self::with(study, snapshot, CorpusRequests::Nothing)?.open(&study.store)?.len();
        Ok(in_sample + outside.sum::<Result<usize>>()?)
    }

    /// Counts the requests with no ruling that a batch leaves for later.
    pub fn count_beyond_batch(store: &Store, snapshot: &StudySnapshot) -> Result<usize> {
        let beyond = |(position, _)| Ok(store.corpus_unruled(snapshot.scope(position))?.saturating_sub(BATCH));
        snapshot.variables().map(beyond).sum()
    }

    pub fn get(&self, item: ItemKey, position: usize) -> Option<&SupervisorRequest> {
        self.0.get(&(item, position))
    }

    /// Gives the items to decide, then those to audit in a random order, so that any part of those is a fair sample.
    pub fn items(&self) -> Vec<ItemKey> {
        let mut audits = Vec::from_iter(self.0.iter().filter(|(_, request)| request.task == ReviewTask::Audit));
        audits.sort_by_key(|(_, request)| &request.id);
        let to_decide = self.0.iter().filter(|(_, request)| request.task == ReviewTask::Decide);
        to_decide.chain(audits).map(|(&(item, _), _)| item).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Gives the requests that have no ruling.
    pub fn open(&self, store: &Store) -> Result<Vec<(ItemKey, usize, &SupervisorRequest)>> {
        let unruled = self.0.iter().map(|(&(item, position), request)| {
            Ok(request.ruled(store)?.is_none().then_some((item, position, request)))
        });
        unruled.filter_map(Result::transpose).collect()
    }
}

/// Gives each member's judgement that stands once deliberation is over.
fn standing_answers<'a>(snapshot: &StudySnapshot, record: &'a ItemRecord, position: usize) -> Vec<&'a Judgement> {
    let standing = |&member: &CoderKey| {
        let vote = record.get(position, member, true)?;
        let (variable, first) = (&snapshot.codebook.variables[position], vote.ballot()?);
        let replaces = |again: &&Judgement| again.ballot().is_some_and(|again| rules::replaces(variable, first, again));
        Some(
            record
                .get(position, member, false)
                .filter(|again| snapshot.is_of_a_jury(again))
                .filter(replaces)
                .unwrap_or(vote),
        )
    };
    snapshot.members().iter().filter_map(standing).collect()
}

impl SupervisorRequest {
    /// Gives what would be asked about an item's current decision, if it has one of a kind that is ever reviewed.
    pub fn on(store: &Store, snapshot: &StudySnapshot, item: ItemKey, position: usize) -> Result<Option<Self>> {
        let decision = store.decision(snapshot.scope(position), item)?;
        let Some(decision) = decision.filter(|it| it.value.is_some() && it.stage != Stage::Deliberation) else {
            return Ok(None);
        };
        let (id, record) = (store.item_id(item)?, snapshot.record(store, item)?);
        let request = Self::new(snapshot, (item, &id), &record, position, decision.stage);
        // The stored id outlasts a vote that has since been replaced, or whose category is gone.
        Ok(request
            .map(|request| Self { id: decision.request.filter(|id| !id.is_empty()).unwrap_or(request.id), ..request }))
    }

    /// Gives `None` where no member has an answer. The id and the choices' order rest on the values as they were given,
    /// so that a rename changes neither.
    pub fn new(
        snapshot: &StudySnapshot,
        (item, item_id): (ItemKey, &str),
        record: &ItemRecord,
        position: usize,
        stage: Stage,
    ) -> Option<Self> {
        let (variable, current) = (&snapshot.codebook.variables[position], &snapshot.current[position]);
        let task = if stage == Stage::NoMajority { ReviewTask::Decide } else { ReviewTask::Audit };
        let mut answers = standing_answers(snapshot, record, position);
        if task == ReviewTask::Audit || answers.is_empty() {
            // Other votes may be stored from a run with another strategy.
            let outcome = record.get(position, snapshot.coder(FINAL)?.key, true)?;
            let agrees =
                |answer: &&Judgement| answer.value().zip(outcome.value()).is_some_and(|(a, b)| variable.same(a, b));
            answers.retain(|answer| stage != Stage::Apprentice && agrees(answer));
            answers.push(outcome);
        }
        let ballots = Vec::from_iter(answers.iter().filter_map(|answer| answer.ballot()));
        if task == ReviewTask::Audit && variable.kind != VariableType::Text {
            // Only the outcome names the request, since a later run may add votes that agree with it.
            answers.drain(..answers.len() - 1);
        }
        let made = answers.iter().map(|answer| answer.definition).max()?;
        let (definition, merged) = (&snapshot.lineage.definitions[&made], supervision::candidates(variable, &ballots));
        let given = answers.iter().filter_map(|it| Some((it.given.as_ref().or(it.value())?, it.value()?)));
        let mut given = Vec::from_iter(given);
        let rank = |value: &Value| {
            definition.categories.iter().position(|(own, _)| matches!(value, Value::One(one) if one == own))
        };
        given.sort_by_key(|&(value, _)| (rank(value), variable.comparable(value), value));
        given.dedup_by(|a, b| task == ReviewTask::Audit || variable.same(a.0, b.0));
        let hash = digest::of(&(task, &definition.hash, Vec::from_iter(given.iter().map(|(value, _)| value))));
        let id = format!("{}-{}", supervision::request_subject(item_id, &current.first_id), &hash[..8]);
        let place = |candidate: &Candidate| given.iter().position(|(_, now)| variable.same(now, &candidate.value));
        let choices = Vec::from_iter(given.iter().map(|(_, now)| (*now).clone()));
        let mut candidates = merged;
        candidates.sort_by_key(place);
        (!candidates.is_empty()).then(|| Self {
            id,
            task,
            stage,
            candidates,
            choices,
            item,
            made,
            variable: current.clone(),
        })
    }

    /// Gives the rulings on this request in today's values, oldest first. One whose category is gone has no ballot.
    pub fn rulings(&self, store: &Store) -> Result<Vec<Ruling>> {
        let carry = |ruling: Ruling| {
            let carried = self.variable.choice.carried.get(&ruling.definition.unwrap_or(self.made));
            let ballot = ruling.ballot.and_then(|it| Some(Ballot { value: carried?.value(it.value)?, ..it }));
            Ruling { ballot, ..ruling }
        };
        Ok(store.rulings(self.item, &self.id)?.into_iter().map(carry).collect())
    }

    pub fn ruled(&self, store: &Store) -> Result<Option<CurrentRuling>> {
        let last = self.rulings(store)?.pop();
        let Some(Ruling { supervisor, family, ballot: Some(ballot), answer, .. }) = last else { return Ok(None) };
        Ok(Some(CurrentRuling { remarks: store.remarks(&self.id, &supervisor)?, supervisor, family, ballot, answer }))
    }

    /// Stores a ruling on this request, with its remarks. Call it inside a write.
    pub fn rule(&self, store: &Store, ruling: CurrentRuling) -> Result<()> {
        let CurrentRuling { supervisor, family, ballot, remarks, answer } = ruling;
        store.save_remarks(&self.id, &supervisor, &remarks)?;
        self.add_ruling(store, Ruling { family, answer, ..Ruling::new(supervisor, Some(ballot), store.now()) })
    }

    pub fn add_ruling(&self, store: &Store, ruling: Ruling) -> Result<()> {
        let ruling = Ruling { definition: Some(self.variable.definition), ..ruling };
        store.add_ruling((self.item, self.variable.key), &self.id, &ruling)
    }
}

/// Stores the request's id with each sample decision that has no majority, which a study before format 5 lacks.
pub fn name_requests(store: &Store, snapshot: &StudySnapshot) -> Result<()> {
    for (position, _) in snapshot.variables() {
        for (item, _) in store.sample_items_at(snapshot.scope(position), Stage::NoMajority)? {
            if let Some(request) = SupervisorRequest::on(store, snapshot, item, position)? {
                store.name_request(snapshot.scope(position), item, &request.id)?;
            }
        }
    }
    Ok(())
}
