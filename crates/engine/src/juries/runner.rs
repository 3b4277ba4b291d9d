//! The parts that every run shares: its record, the cache of answers, its progress, and stopping on repeated failures.

pub mod call;
pub mod identity;
pub mod model;
mod progress;
pub mod spending;
mod workers;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use moot_base::{Code, Error, Result, locked};
use moot_core::keys::{AnswerKey, CoderKey, ItemKey, RunKey, TraceKey};
use moot_core::{digest, jury::reply::StopSequence};
use moot_models::servers::{ChatRequest, ServerPool};
use serde_json::Value as Json;

pub use progress::RunProgress;

use crate::study::Context;
use crate::study::store::{Conversation, Failure, FailureKind, NewAnswer, RunManifest, RunPurpose, StoredReply};
use crate::study::store::{RunStatus, Store, Usage};
use call::ModelCaller;
use model::SeatedModel;
use progress::OpenCalls;

const FAILURES_IN_A_ROW: usize = 5;

pub struct Runner<'a> {
    context: &'a Context<'a>,
    pub store: &'a Store,
    pub key: RunKey,
    pub caller: ModelCaller<'a>,
    began: Instant,
    shared: Arc<SharedRunState>,
}

/// The state that a run's workers share.
#[derive(Default)]
struct SharedRunState {
    streaks: Mutex<HashMap<String, usize>>,
    steps: AtomicUsize,
    workers: AtomicUsize,
    waits: OpenCalls,
    halted: AtomicBool,
    /// Workers queue here to write, because SQLite would have them poll for their turn, which wastes most of the time.
    writing: Mutex<()>,
}

/// One call to make, unless its answer is stored.
pub struct ModelQuery<'a> {
    pub seated: &'a SeatedModel,
    pub conversation: &'a Conversation,
    /// Null asks for free text.
    pub schema: Json,
    /// The most tokens in the reply, not counting any thinking.
    pub most_tokens: usize,
    pub probabilities: bool,
    pub endings: Vec<StopSequence>,
    /// The id of the item or the trace.
    pub about: &'a str,
    pub coder: CoderKey,
    pub item: Option<ItemKey>,
    pub trace: Option<TraceKey>,
}

impl<'a> ModelQuery<'a> {
    pub fn new(
        seated: &'a SeatedModel,
        conversation: &'a Conversation,
        schema: Json,
        most_tokens: usize,
        about: &'a str,
    ) -> Self {
        let (probabilities, endings, coder, item, trace) = Default::default();
        Self { seated, conversation, schema, most_tokens, probabilities, endings, about, coder, item, trace }
    }
}

/// The result of a call, before it is parsed and stored.
pub struct RawAnswer {
    request: String,
    stored: Option<AnswerKey>,
    /// A reply that was cut off comes with a failure.
    reply: Option<StoredReply>,
    failure: Option<Failure>,
}

impl RawAnswer {
    pub fn reply(&self) -> Result<&StoredReply, Failure> {
        self.failure.clone().map_or_else(|| Ok(self.reply.as_ref().expect("a call gives a reply or a failure")), Err)
    }
}

/// An answer that has been read and stored.
pub struct ParsedAnswer<T> {
    pub outcome: Result<T, Failure>,
    pub answer: Option<AnswerKey>,
    /// The cost of the call that first gave this answer.
    pub usage: Usage,
}

impl<'a> Runner<'a> {
    /// Records the start of a run. `longest` is the number of tokens in the longest conversation to come.
    pub fn begin(
        context: &'a Context,
        store: &'a Store,
        (purpose, setup_hash): (RunPurpose, &str),
        manifest: &RunManifest,
        pool: Option<Arc<ServerPool>>,
        longest: usize,
    ) -> Result<Self> {
        let (key, caller) = (store.begin_run(purpose, setup_hash, manifest)?, ModelCaller::new(context, pool, longest));
        Ok(Self { context, store, key, caller, began: Instant::now(), shared: Arc::default() })
    }

    /// Begins another part of the run, with its own rate and time left.
    pub fn start_over(&mut self, longest: usize) {
        (self.began, self.caller.longest) = (Instant::now(), longest);
        self.caller.timings().loading_seconds = 0.0;
        self.shared.steps.store(0, Ordering::Relaxed);
    }

    /// Records how the run ended. Gives whether it finished rather than paused, and what it cost.
    pub fn end(&self, ended: Result<()>) -> Result<(bool, Usage)> {
        let status = match &ended {
            Ok(()) => RunStatus::Finished,
            Err(error) if error.code == Code::Stopped => RunStatus::Paused,
            Err(_) => RunStatus::Failed,
        };
        let error = ended.err().filter(|_| status == RunStatus::Failed);
        let recorded = self.store.end_run(self.key, status, error.as_ref().map(|error| error.message.as_str()));
        error.map_or(recorded, Err)?;
        self.caller.save_speeds()?;
        let usage = self.store.usage_of_run(self.key)?;
        tracing::info!(run = self.key.0, ?status, usage.calls, usage.model_seconds, "run ended");
        Ok((status == RunStatus::Finished, usage))
    }

    /// Does all of `work` or none of it.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _turn = locked(&self.shared.writing);
        self.store.write(work)
    }

    /// Counts one of the parts that an item's work is made of, for the progress. Fails if the run is to stop.
    pub fn step(&self) -> Result<()> {
        self.shared.steps.fetch_add(1, Ordering::Relaxed);
        self.context.task.check()
    }

    pub fn steps(&self) -> f64 {
        self.shared.steps.load(Ordering::Relaxed) as f64
    }

    pub fn ask(&mut self, query: &ModelQuery) -> Result<RawAnswer> {
        if self.shared.halted.load(Ordering::Relaxed) {
            return Err(Error::new("stopped", "Another part of the run has failed.").with_code(Code::Stopped));
        }
        let ModelQuery { seated, conversation, probabilities, about, .. } = *query;
        let chat = seated.request(conversation.messages().collect(), &query.schema, query.most_tokens);
        let chat = ChatRequest { probabilities, endings: &query.endings, ..chat };
        // The context's size is left out of the key: with truncation off, it cannot change an answer.
        let request = digest::of(&(&seated.identity, &chat));
        if let Some((key, reply)) = self.store.answer_to(&request)? {
            return Ok(RawAnswer { request, stored: Some(key), reply: Some(reply), failure: None });
        }
        self.caller.subject = if query.trace.is_some() { "trace" } else { "item" };
        let what = format!("{} on {} {about}", seated.model.name, self.caller.subject);
        let (reply, failure) = self.shared.waits.during(what, || self.caller.call(self.store, seated, &chat))?;
        Ok(RawAnswer { request, stored: None, reply, failure })
    }

    /// Stores an answer. Call it inside the write that stores what the answer holds. Only a usable answer is reused.
    pub fn save(&self, query: &ModelQuery, answered: &RawAnswer, usable: bool) -> Result<Option<AnswerKey>> {
        let Some(reply) = answered.reply.as_ref().filter(|_| answered.stored.is_none()) else {
            return Ok(answered.stored);
        };
        let ModelQuery { coder, item, trace, conversation, ref schema, .. } = *query;
        let answer = NewAnswer {
            request: &answered.request,
            usable,
            run: self.key,
            coder,
            item,
            trace,
            conversation,
            schema,
            reply,
        };
        self.store.add_answer(&answer).map(Some)
    }

    /// Asks, parses and stores. An error from `read` says how the reply is outside the schema.
    pub fn ask_parsed<T>(
        &mut self,
        query: &ModelQuery,
        read: impl FnOnce(&StoredReply) -> Result<T, String>,
    ) -> Result<ParsedAnswer<T>> {
        let answered = self.ask(query)?;
        let outcome = answered.reply().and_then(|reply| read(reply).map_err(Failure::outside_schema));
        let answer = self.write(|| self.save(query, &answered, outcome.is_ok()))?;
        Ok(ParsedAnswer { outcome, answer, usage: answered.reply.map(|reply| reply.usage).unwrap_or_default() })
    }

    /// Counts a success or a failure, and ends the run once `who` has failed too often in a row.
    pub fn track(&self, who: &str, place: &str, failure: Option<&Failure>) -> Result<()> {
        let mut streaks = locked(&self.shared.streaks);
        let streak = streaks.entry(who.into()).or_default();
        match failure {
            None => *streak = 0,
            // The item caused this failure, so it says nothing about the next item.
            Some(Failure { kind: FailureKind::TooLong(_), .. }) => {}
            Some(_) if *streak + 1 < FAILURES_IN_A_ROW => *streak += 1,
            Some(Failure { message, .. }) => {
                let hint = "Mend that or replace this member, then run again. Every answer so far is kept.";
                let message = format!("{who} failed {FAILURES_IN_A_ROW} times in a row, last on {place}: {message}");
                return Err(Error::new(message, hint));
            }
        }
        Ok(())
    }
}
