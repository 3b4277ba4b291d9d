//! One call to a model on the server: sizing its context, waiting for a server that has gone, and naming what failed.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use moot_core::jury::prompt::{Message, Role};
use serde_json::Value as Json;

use super::members::{self, Live};
use crate::ollama::{ChatFault, ChatReply, ChatRequest, Client};
use crate::store::{Failure, FailureKind, Reply, Usage};
use crate::{Context, Error, Result};

const SMALLEST_CONTEXT: usize = 2_048;
/// How long a run waits for a server that has gone, before it stops.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub struct Caller<'a> {
    context: &'a Context<'a>,
    client: Option<Client>,
    /// For each model digest that has been called.
    pub calls: HashMap<String, Calls>,
    longest: usize,
    /// What a failure calls the text that did not fit.
    pub subject: &'static str,
    pub loading_seconds: f64,
}

/// One model's calls in this run.
#[derive(Default)]
pub struct Calls {
    context: usize,
    pub count: usize,
    /// Without the first call, which also reads the briefing.
    pub effort: f64,
    pub seconds: f64,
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
    /// `longest` is the tokens of the longest conversation to come.
    pub fn new(context: &'a Context, client: Option<Client>, longest: usize) -> Self {
        Self { context, client, calls: HashMap::new(), longest, subject: "item", loading_seconds: 0.0 }
    }

    /// Whether every model called so far is still in the server's memory.
    pub fn models_stay_loaded(&self) -> bool {
        let loaded = self.client.as_ref().and_then(|client| client.loaded().ok()).unwrap_or_default();
        self.calls.keys().all(|digest| loaded.iter().any(|model| model.digest == *digest))
    }

    /// Gives a reply, a failure, or both where the reply was cut off. An error ends the run.
    pub fn call(
        &mut self,
        live: &Live,
        request: &ChatRequest,
        effort: f64,
    ) -> Result<(Option<Reply>, Option<Failure>)> {
        let failed = |kind, message: String| Some(Failure { kind, message });
        let subject = self.subject;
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
        let first_context = context_for(live, self.longest);
        loop {
            let context = self
                .calls
                .entry(digest.clone())
                .or_insert(Calls { context: first_context, ..Calls::default() })
                .context;
            let began = Instant::now();
            let sent = self.send(request.body(&live.model.name, context))?;
            let calls = self.calls.get_mut(digest).expect("entered above");
            match sent {
                Ok(reply) => {
                    let loading = reply.load_duration as f64 / 1e9;
                    self.loading_seconds += loading;
                    if calls.count > 0 {
                        calls.effort += effort;
                        calls.seconds += (began.elapsed().as_secs_f64() - loading).max(0.0);
                    }
                    calls.count += 1;
                    return Ok((Some(timed(reply, began)), None));
                }
                // The context was sized from an estimate of tokens, which an unusual text can beat.
                Err(ChatFault::TooLong) if context < live.limit => calls.context = (2 * context).min(live.limit),
                Err(ChatFault::TooLong) => return too_long(),
                Err(ChatFault::CutOff(reply)) => {
                    let message = format!("the reply was cut off after {} tokens", reply.eval_count);
                    return Ok((Some(timed(*reply, began)), failed(FailureKind::CutOff, message)));
                }
                Err(ChatFault::NoSuchModel) => return Err(members::missing(&live.model.name, &[])),
                // A dying server fails the call that it is in. A second try tells that from a fault of the request.
                Err(_) if !tried_again => {
                    tried_again = true;
                    self.context.task.sleep(RETRY_PAUSE)?;
                }
                Err(ChatFault::Other(cause) | ChatFault::Away(cause)) => {
                    return Ok((None, failed(FailureKind::Server, format!("Ollama failed: {cause}"))));
                }
            }
        }
    }

    /// Starts two conversations at once, so that each takes a slot of the private server, where later turns find it.
    /// One after the other, both would go to the slot with the longer match and push each other out.
    pub fn fill_two_slots(&mut self, live: &Live, briefings: [Vec<Message>; 2]) -> Result<()> {
        let Some(client) = self.client.clone().filter(|client| client.private) else { return Ok(()) };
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
            request.body(&live.model.name, context)
        });
        // If one fails, the debate is only slower.
        self.context.task.wait_for(move || {
            std::thread::scope(|threads| bodies.iter().for_each(|body| drop(threads.spawn(|| client.chat(body)))));
        })?;
        self.loading_seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    /// Sends a request, and waits a while for a server that has gone.
    fn send(&mut self, body: Json) -> Result<Result<ChatReply, ChatFault>> {
        let (task, mut gone_since) = (&self.context.task, None);
        loop {
            let client = self.client.clone().expect("a live member has a server");
            let (address, private, body) = (client.address.to_string(), client.private, body.clone());
            let cause = match task.wait_for(move || client.chat(&body))? {
                Err(ChatFault::Away(cause)) => cause,
                result => return Ok(result),
            };
            if gone_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                let hint =
                    "Start it again and repeat the run. Every answer so far is kept, and only the rest is asked.";
                return Err(Error::new(format!("Ollama at {address} stopped answering ({cause})"), hint));
            }
            task.update(|progress| progress.detail = "Ollama is not answering; waiting for it".into());
            task.sleep(RETRY_PAUSE)?;
            if private {
                self.client = Some(self.context.ollama()?);
            }
        }
    }
}

/// The time to load a model is left out: it says nothing of what the answer cost.
fn timed(reply: ChatReply, began: Instant) -> Reply {
    let model_seconds = (began.elapsed().as_secs_f64() - reply.load_duration as f64 / 1e9).max(0.0);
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
