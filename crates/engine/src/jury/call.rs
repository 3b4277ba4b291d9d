//! One call to a model: sizing its context, finding a server for it, and naming what failed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use moot_core::jury::prompt::{Message, Role};
use serde_json::Value as Json;

use super::corpus::embedder;
use super::members::{self, Live};
use crate::models::Model;
use crate::ollama::{ChatFault, ChatReply, ChatRequest, Client, Pool};
use crate::store::{Failure, FailureKind, Reply, Usage};
use crate::task::locked;
use crate::{Context, Result};

const SMALLEST_CONTEXT: usize = 2_048;
/// A machine that loses power closes no connection, and its calls would wait for hours while other servers are free.
const LOOK_FOR_LIFE: Duration = Duration::from_secs(5);

/// Each worker of a run has a clone.
#[derive(Clone)]
pub struct Caller<'a> {
    context: &'a Context<'a>,
    pub pool: Option<Arc<Pool>>,
    /// The tokens of the longest conversation to come.
    pub longest: usize,
    timings: Arc<Mutex<Timings>>,
    /// For each model digest, the server that this worker last used.
    usual: HashMap<String, usize>,
    /// What a failure calls the text that did not fit.
    pub subject: &'static str,
}

#[derive(Default)]
pub struct Timings {
    /// For each model digest that has been called.
    pub calls: HashMap<String, Calls>,
    /// Over all workers.
    pub loading_seconds: f64,
    /// Embeddings are not stored as answers, which hold every other cost.
    pub embedding: Usage,
}

/// One model's calls in this run.
#[derive(Default)]
pub struct Calls {
    /// Zero for an embedding model.
    context: usize,
    count: usize,
    /// Without the first call, which also reads the briefing.
    effort: f64,
    seconds: f64,
}

impl Calls {
    fn add(&mut self, effort: f64, seconds: f64) {
        if self.count > 0 {
            (self.effort, self.seconds) = (self.effort + effort, self.seconds + seconds);
        }
        self.count += 1;
    }
}

/// The one context size for a model in a run: changing it would reload the model.
pub fn context_for(live: &Live, longest: usize) -> usize {
    (longest + longest / 4).next_power_of_two().max(SMALLEST_CONTEXT).min(live.limit)
}

/// No tokenizer spends less than a token on a word.
pub fn cannot_fit<'t>(texts: impl IntoIterator<Item = &'t str>, context: usize) -> bool {
    texts.into_iter().flat_map(str::split_whitespace).nth(context).is_some()
}

impl<'a> Caller<'a> {
    pub fn new(context: &'a Context, pool: Option<Arc<Pool>>, longest: usize) -> Self {
        Self { context, pool, longest, timings: Arc::default(), usual: HashMap::new(), subject: "item" }
    }

    pub fn timings(&self) -> MutexGuard<'_, Timings> {
        locked(&self.timings)
    }

    /// Remembers, for the next plan, how fast the wanted models were.
    pub fn save_paces(&self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let timings = self.timings();
        let timed = timings.calls.iter().filter(|(digest, calls)| calls.count > 2 && wanted(digest));
        let paces = Vec::from_iter(timed.map(|(digest, calls)| (digest.clone(), calls.seconds / calls.effort)));
        if !paces.is_empty() {
            self.context.engine.home.change(|preferences| preferences.paces.extend(paces))?;
        }
        Ok(())
    }

    /// Whether the chat models called so far stay in their servers' memory together. None until two have answered.
    pub fn models_stay_loaded(&self) -> Option<bool> {
        let called = Vec::from_iter(
            self.timings()
                .calls
                .iter()
                .filter(|(_, calls)| calls.count > 0 && calls.context > 0)
                .map(|(digest, _)| digest.clone()),
        );
        Some(self.pool.as_ref().filter(|_| called.len() > 1)?.keeps_loaded(&called))
    }

    /// Gives a reply, a failure, or both where the reply was cut off. An error ends the run.
    pub fn call(
        &mut self,
        live: &Live,
        request: &ChatRequest,
        effort: f64,
    ) -> Result<(Option<Reply>, Option<Failure>)> {
        let (failed, subject) = (|kind, message: String| Some(Failure { kind, message }), self.subject);
        let too_long = || {
            let (limit, own) = (live.limit, live.model.context == Some(live.limit));
            let remedy = if own { "use a model with a longer context" } else { "raise jury.max_context" };
            let message = format!("the {subject} is too long for a context of {limit} tokens: split it, or {remedy}");
            Ok((None, failed(FailureKind::TooLong(limit), message)))
        };
        if cannot_fit(request.messages.iter().map(|message| &*message.content), live.limit) {
            return too_long();
        }
        let (digest, mut tried_again) = (&live.model.digest, false);
        let mut context = context_for(live, self.longest);
        context = context.max(self.timings().calls.entry(digest.clone()).or_default().context);
        loop {
            let body = |client: &Client, model: &str| client.body(request, model, context);
            let (sent, seconds, server) = self.send(digest, body, Client::chat, !tried_again)?;
            let mut timings = self.timings();
            let Timings { calls, loading_seconds, .. } = &mut *timings;
            let calls = calls.get_mut(digest).expect("entered above");
            calls.context = calls.context.max(context);
            match sent {
                Ok(reply) => {
                    *loading_seconds += reply.load_duration as f64 / 1e9;
                    let reply = timed(reply, seconds);
                    calls.add(effort, reply.usage.model_seconds);
                    return Ok((Some(reply), None));
                }
                // The context was sized from an estimate of tokens, which an unusual text can beat.
                Err(ChatFault::TooLong) if context < live.limit => {
                    context = (2 * context).min(live.limit).max(calls.context);
                    calls.context = context;
                }
                Err(ChatFault::TooLong) => return too_long(),
                Err(ChatFault::CutOff(reply)) => {
                    let message = format!("the reply was cut off after {} tokens", reply.eval_count);
                    return Ok((Some(timed(*reply, seconds)), failed(FailureKind::CutOff, message)));
                }
                Err(ChatFault::NoSuchModel) => return Err(members::missing(&live.model.name, &[])),
                // A dying server fails the call that it is in. A second try tells that from a fault of the request.
                Err(_) if !tried_again => tried_again = true,
                Err(ChatFault::Other(cause) | ChatFault::Away(cause)) => {
                    return Ok((None, failed(FailureKind::Server, format!("{server} failed: {cause}"))));
                }
            }
        }
    }

    /// Gives an embedding for each text, or what the server had against them. An error ends the run.
    pub fn embed(&mut self, model: &Model, texts: &[&str], context: usize) -> Result<Result<Vec<Vec<f32>>, ChatFault>> {
        let body = |client: &Client, name: &str| client.embed_body(texts, name, context);
        let (sent, seconds, server) = self.send(&model.digest, body, Client::embed, false)?;
        let reply = match sent {
            Err(ChatFault::NoSuchModel) => return Err(members::missing(&model.name, &[])),
            Err(ChatFault::Other(cause)) => return Ok(Err(ChatFault::Other(format!("{server} failed: {cause}")))),
            Err(fault) => return Ok(Err(fault)),
            Ok(reply) => reply,
        };
        let (mut timings, loading) = (self.timings(), reply.load_duration as f64 / 1e9);
        let model_seconds = (seconds - loading).max(0.0);
        timings.loading_seconds += loading;
        timings.embedding += Usage { calls: 1, model_seconds, ..Usage::default() };
        let effort = texts.iter().map(|text| embedder::effort(text)).sum();
        timings.calls.entry(model.digest.clone()).or_default().add(effort, model_seconds);
        Ok(Ok(reply.embeddings))
    }

    /// Starts two conversations at once, so that each takes a slot of the private server, where later turns find it.
    /// One after the other, both would go to the slot with the longer match and push each other out.
    pub fn fill_two_slots(&mut self, live: &Live, briefings: [Vec<Message>; 2]) -> Result<()> {
        let Some(client) = self.pool.as_ref().map(|pool| pool.client(0)).filter(|client| client.private) else {
            return Ok(());
        };
        let (began, context, turn) = (Instant::now(), context_for(live, self.longest), Message::new(Role::User, "."));
        // A reply that ended in the server's first pass would free its slot for the other.
        let lasting = serde_json::json!({"type": "array", "items": {"type": "integer"}, "minItems": 8});
        let bodies = briefings.map(|briefing| {
            let (messages, think) = (briefing.iter().chain([&turn]).collect(), live.think.as_ref());
            let request = ChatRequest {
                messages,
                schema: &lasting,
                sampling: &live.sampling,
                most_tokens: 8,
                think,
                probabilities: false,
            };
            client.body(&request, &live.model.name, context)
        });
        // If one fails, the debate is only slower.
        self.context.task.wait_for(move || {
            std::thread::scope(|threads| bodies.iter().for_each(|body| drop(threads.spawn(|| client.chat(body)))));
        })?;
        self.timings().loading_seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    /// Tries servers until one is there. Gives what it said, the seconds that it took, and its name.
    fn send<T: Send + 'static>(
        &mut self,
        digest: &str,
        body: impl Fn(&Client, &str) -> Json,
        post: fn(&Client, &Json) -> Result<T, ChatFault>,
        is_first_try: bool,
    ) -> Result<(Result<T, ChatFault>, f64, String)> {
        let (task, pool) = (&self.context.task, self.pool.as_ref().expect("a live member has a server"));
        loop {
            let turn = pool.take(task, digest, self.usual.get(digest).copied())?;
            self.usual.insert(digest.into(), turn.server);
            let (client, name, began) = (turn.client.clone(), turn.client.name(), Instant::now());
            let body = body(&client, pool.name_on(turn.server, digest).expect("it holds the model"));
            let mut looked = began;
            let gone = || {
                if !pool.has_several() || looked.elapsed() < LOOK_FOR_LIFE {
                    return Ok(None);
                }
                let client = turn.client.clone();
                let silence = task.wait_for(move || client.silence())?;
                looked = Instant::now();
                Ok(silence.map(|cause| Err(ChatFault::Away(cause))))
            };
            let sent = task.wait_for_unless(move || post(&client, &body), gone)?;
            match &sent {
                Err(ChatFault::Away(cause)) => {
                    if turn.client.private {
                        turn.replace_client(self.context.ollama()?);
                    }
                    turn.end(Some(cause));
                    continue;
                }
                Err(ChatFault::Other(cause)) if is_first_try => turn.end(Some(cause)),
                _ => turn.end(None),
            }
            return Ok((sent, began.elapsed().as_secs_f64(), name));
        }
    }
}

/// The time to load a model is left out: it says nothing of what the answer cost.
fn timed(reply: ChatReply, seconds: f64) -> Reply {
    let model_seconds = (seconds - reply.load_duration as f64 / 1e9).max(0.0);
    Reply {
        usage: Usage {
            calls: 1,
            input_tokens: reply.prompt_eval_count,
            output_tokens: reply.eval_count,
            model_seconds,
        },
        content: reply.message.content,
        thinking: reply.message.thinking,
        tokens: reply.logprobs.unwrap_or_default(),
    }
}
