//! One jury at work on one study: what is still to be asked about an item, and what its answers decide.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use moot_base::{Error, Note, Remedy, Result};
use moot_core::jury::prompt::{self, Dispute};
use moot_core::jury::reply::{PromptItem, ReplyShape};
use moot_core::jury::{Ballot, rules};
use moot_core::keys::{AnswerKey, CoderKey, DefinitionKey, ItemKey};
use moot_core::message::{Message, MessageRole};
use moot_core::{codebook::Variable, digest, problem::listing, settings::Settings};
use moot_models::servers::ServerPool;

use super::members::{self, Member};
use super::{JuryRequest, embedder::Embedder};
use crate::juries::runner::model::SeatedModel;
use crate::study::store::{Conversation, CorpusStrategy, Judgement, RunPurpose};
use crate::study::{Context, ItemRecord, Study, StudySnapshot, current::CurrentJury, sample};

pub struct CodebookJury {
    pub study: Study,
    pub settings: Settings,
    pub snapshot: StudySnapshot,
    pub members: Vec<Member>,
    /// It is set only where the corpus is to be labelled with an apprentice.
    pub embedder: Option<Embedder>,
    pub pool: Option<Arc<ServerPool>>,
    /// The items of the sample.
    pub items: Vec<ItemKey>,
    /// The definitions under which the members had judgements when the run began.
    uses: Vec<(DefinitionKey, CoderKey)>,
    retry_failed: bool,
    ask_again: bool,
    briefings: RefCell<HashMap<Vec<usize>, Arc<Vec<Message>>>>,
}

/// A request to a member for a vote or a deliberation.
pub struct MemberQuestion {
    /// The variables' positions in the codebook.
    pub variables: Vec<usize>,
    pub conversation: Conversation,
    /// True for a vote, and false for a deliberation.
    pub blind: bool,
    pub shape: ReplyShape,
}

impl AsRef<Study> for CodebookJury {
    fn as_ref(&self) -> &Study {
        &self.study
    }
}

impl CodebookJury {
    pub fn open(context: &Context, study: Study, request: JuryRequest) -> Result<Self> {
        let (mut settings, snapshot) = (study.settings()?, study.snapshot()?);
        settings.jury.members = request.members.map_or(settings.jury.members, |members| snapshot.rejoined(&members));
        settings.jury.evidence = request.evidence.unwrap_or(settings.jury.evidence);
        settings.jury.reasoning = request.reasoning.unwrap_or(settings.jury.reasoning);
        settings.jury.apprentice = request.apprentice.or(settings.jury.apprentice);
        settings.jury.tolerance = request.tolerance.or(settings.jury.tolerance);
        if let Some(tolerance) = settings.jury.tolerance.filter(|tolerance| !(0.0..1.0).contains(tolerance)) {
            let message = format!("a tolerance of {tolerance} is not between 0 and 1");
            return Err(Error::new(message, "Give it as a share: 0.05 is 5%.").with(Remedy::SetTolerance));
        }
        if snapshot.codebook.variables.is_empty() {
            return Err(Error::new("the codebook has no variables", "Add one first.").with(Remedy::EditCodebook));
        }
        if sample::refresh(&study.store, &settings.sample)?.size() == 0 {
            return Err(Error::new("the study has no items", "Import them first.").with(Remedy::ImportItems));
        }
        let (members, mut pool) = members::seat(context, &study.store, &snapshot, &settings)?;
        let embedder = match &settings.jury.apprentice {
            _ if request.corpus != Some(CorpusStrategy::Apprentice) => None,
            Some(name) => {
                let connected = pool.map_or_else(|| ServerPool::connect(context, &settings).map(Arc::new), Ok)?;
                pool = Some(connected.clone());
                Some(Embedder::named(context, &study.store, &connected, name)?)
            }
            None => pool.as_ref().map(|pool| Embedder::largest(context, &study.store, pool)).transpose()?.flatten(),
        };
        settings.jury.apprentice = settings.jury.apprentice.or(embedder.as_ref().map(|it| it.model.name.clone()));
        let mut jury = Self {
            items: study.store.sample()?.into_iter().map(|(item, _)| item).collect(),
            uses: study
                .store
                .uses()?
                .into_iter()
                .filter(|(_, coder)| members.iter().any(|it| it.coder == *coder))
                .collect(),
            retry_failed: request.retry_failed || study.store.last_run_failed(RunPurpose::Labels)?,
            ask_again: request.ask_again,
            briefings: RefCell::default(),
            study,
            settings,
            snapshot,
            members,
            embedder,
            pool,
        };
        jury.make_current();
        Ok(jury)
    }

    /// Gives the same jury on another connection to the study, for a worker.
    pub fn fork(&self, study: Study) -> Self {
        Self {
            study,
            settings: self.settings.clone(),
            snapshot: self.snapshot.clone(),
            members: self.members.clone(),
            embedder: self.embedder.clone(),
            pool: None,
            items: vec![],
            uses: self.uses.clone(),
            retry_failed: self.retry_failed,
            ask_again: self.ask_again,
            briefings: RefCell::default(),
        }
    }

    pub fn digests(&self) -> Vec<&str> {
        self.seated().map(|(_, seated)| &*seated.model.digest).collect()
    }

    /// Makes this the snapshot's jury. Its hash leaves out later versions of the prompt, so that its decisions stay.
    pub fn make_current(&mut self) {
        let name = |member: &Member| {
            self.snapshot.coders.get(&member.coder).map_or(&member.name, |it| &it.first_name).to_lowercase()
        };
        let seats = self.members.iter().map(|member| (name(member), member.first_setup_hash()));
        let setup_hash = digest::of(&Vec::from_iter(seats));
        let members = self.members.iter().map(|member| member.coder).collect();
        self.snapshot.seat(CurrentJury { setup_hash, members, batch: Default::default(), is_finished: false });
    }

    /// Tells whether a member can vote on a variable: it is asked, or it has imported labels that hold.
    fn can_vote(&self, member: &Member, position: usize) -> bool {
        let holds = |&(used, coder): &(DefinitionKey, CoderKey)| {
            coder == member.coder && self.snapshot.carried(position, used, coder).is_some()
        };
        member.seated.is_some() || self.uses.iter().any(holds)
    }

    pub fn has_voter(&self, position: usize) -> bool {
        self.members.iter().any(|member| self.can_vote(member, position))
    }

    /// Names the variables on which an imported member has no current label at all.
    pub fn notes_on_imported_members(&self) -> Vec<Note> {
        let note = |member: &Member| {
            let lacking = self.snapshot.variables().filter(|(at, _)| !self.can_vote(member, *at));
            let (name, lacking) = (&member.name, listing(lacking.map(|(_, variable)| &*variable.id)));
            let note = format!("{name} abstains on {lacking}: import its labels for the codebook as it now reads.");
            (!lacking.is_empty()).then_some(note)
        };
        self.members.iter().filter_map(note).map(Note::from).collect()
    }

    /// Gives the members that are asked, which leaves out the imported ones.
    pub fn seated(&self) -> impl DoubleEndedIterator<Item = (&Member, &SeatedModel)> {
        self.members.iter().filter_map(|member| Some((member, member.seated.as_ref()?)))
    }

    pub fn variables(&self, positions: &[usize]) -> Vec<&Variable> {
        positions.iter().map(|&position| &self.snapshot.codebook.variables[position]).collect()
    }

    /// Gives a member's vote under its current setup. A vote under an earlier prompt counts until it is asked again.
    pub fn vote<'r>(&self, record: &'r ItemRecord, variable: usize, member: &Member) -> Option<&'r Judgement> {
        record.get(variable, member.coder, true).filter(|vote| match (&member.seated, &vote.setup_hash) {
            (Some(_), _) if vote.is_stale => false,
            (Some(seated), Some(setup_hash)) => {
                setup_hash == seated.setup_hash() || (!self.ask_again && seated.setup_hashes.contains(setup_hash))
            }
            (seated, setup_hash) => seated.is_none() && setup_hash.is_none(),
        })
    }

    pub fn votes<'r>(&self, record: &'r ItemRecord, variable: usize) -> Vec<Option<&'r Ballot>> {
        self.members.iter().map(|member| self.vote(record, variable, member)?.ballot()).collect()
    }

    pub fn decide(&self, record: &ItemRecord, variable: usize) -> rules::Decision {
        let reconsidered =
            |member: &Member| member.seated.as_ref().and(record.get(variable, member.coder, false))?.ballot();
        let reconsidered: Vec<_> = self.members.iter().map(reconsidered).collect();
        rules::decide(&self.snapshot.codebook.variables[variable], &self.votes(record, variable), &reconsidered)
    }

    /// Tells whether asking again could give something other than `judgement`.
    fn is_open(&self, judgement: Option<&Judgement>, seated: &SeatedModel) -> bool {
        judgement.is_none_or(|judgement| {
            judgement.outcome.as_ref().is_err_and(|it| it.may_pass(seated.limit, self.retry_failed))
        })
    }

    /// Gives the variables on which a member still owes a vote.
    pub fn owed_votes(&self, record: &ItemRecord, member: &Member) -> Vec<usize> {
        let Some(seated) = &member.seated else { return vec![] };
        let positions = 0..self.snapshot.current.len();
        positions.filter(|&position| self.is_open(self.vote(record, position, member), seated)).collect()
    }

    pub fn vote_question(&self, record: &ItemRecord, item: &PromptItem, member: &Member) -> Option<MemberQuestion> {
        let positions = self.owed_votes(record, member);
        if positions.is_empty() {
            return None;
        }
        let conversation = self.opening(item, &positions);
        let shape = ReplyShape::for_variables(positions.len());
        Some(MemberQuestion { variables: positions, conversation, blind: true, shape })
    }

    fn opening(&self, item: &PromptItem, positions: &[usize]) -> Conversation {
        let variables = self.variables(positions);
        let brief = || Arc::new(prompt::briefing(&self.snapshot.codebook, &variables, item.form));
        let briefing = self.briefings.borrow_mut().entry(positions.into()).or_insert_with(brief).clone();
        Conversation { briefing, turns: vec![prompt::item(item, &variables)] }
    }

    /// Gives the deliberations that a member still owes, one for each conversation in which it cast disputed votes.
    pub fn deliberation_questions(
        &self,
        record: &ItemRecord,
        prompt_item: &PromptItem,
        member: &Member,
        seated: &SeatedModel,
    ) -> Result<Vec<MemberQuestion>> {
        let seat = self.members.iter().position(|other| other.coder == member.coder).expect("it is a member");
        let mut by_answer: BTreeMap<AnswerKey, (Vec<usize>, Vec<Dispute>)> = BTreeMap::new();
        for (position, variable) in self.snapshot.variables() {
            let mut votes = self.votes(record, position);
            if rules::is_disputed(variable, &votes)
                && self.is_open(record.get(position, member.coder, false), seated)
                && let Some(own) = votes.remove(seat)
                && let Some(answer) = self.vote(record, position, member).and_then(|vote| vote.answer)
            {
                let (positions, disputes) = by_answer.entry(answer).or_default();
                positions.push(position);
                disputes.push(Dispute { variable, own, others: votes.into_iter().flatten().collect() });
            }
        }
        let question = |(answer, (variables, disputes)): (AnswerKey, (Vec<usize>, Vec<Dispute>))| {
            let is_respelt = |&at: &usize| self.vote(record, at, member).is_some_and(|vote| vote.given.is_some());
            // The stored conversation would name the categories as they were before a rename.
            let (mut conversation, reply) = if variables.iter().any(is_respelt) {
                let own = Vec::from_iter(disputes.iter().map(|dispute| (dispute.variable, dispute.own)));
                (self.opening(prompt_item, &variables), prompt::reply(prompt_item, &own).content)
            } else {
                self.study.store.conversation(answer)?
            };
            conversation.turns.push(Message::new(MessageRole::Assistant, &reply));
            conversation.turns.push(prompt::deliberation(prompt_item, &disputes));
            Ok(MemberQuestion { shape: ReplyShape::of(&reply), variables, conversation, blind: false })
        };
        by_answer.into_iter().map(question).collect()
    }
}
