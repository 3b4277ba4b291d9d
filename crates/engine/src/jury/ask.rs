//! Putting one question to one member, and storing the answer with the judgements that it holds.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use moot_core::digest;
use moot_core::jury::probabilities::Token;
use moot_core::jury::reply::{self, Answer, Exhibit};
use serde_json::Value as Json;

use super::members::{self, Live, Member};
use super::plan::Effort;
use super::sitting::{Question, Sitting};
use crate::ollama::{ChatFault, ChatReply, ChatRequest, Client};
use crate::record::Record;
use crate::store::{Failure, FailureKind, Judgement, Key, NewAnswer, Usage};
use crate::{Context, Error, Result};

const SMALLEST_CONTEXT: usize = 2_048;
/// How long a run waits for a server that has gone, before it stops.
const PATIENCE: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub struct Asker<'a> {
    context: &'a Context<'a>,
    sitting: &'a Sitting,
    run: Key,
    client: Option<Client>,
    /// For each model digest that has been called.
    pub calls: HashMap<String, Calls>,
    longest: usize,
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
pub fn cannot_fit(text: &str, context: usize) -> bool {
    text.split_whitespace().nth(context).is_some()
}

impl<'a> Asker<'a> {
    pub fn new(context: &'a Context, sitting: &'a Sitting, run: Key, longest: usize) -> Self {
        Self {
            context,
            sitting,
            run,
            client: sitting.client.clone(),
            calls: HashMap::new(),
            longest,
            loading_seconds: 0.0,
        }
    }

    /// Whether every model called so far is still in the server's memory.
    pub fn models_stay_loaded(&self) -> bool {
        let loaded = self.client.as_ref().and_then(|client| client.loaded().ok()).unwrap_or_default();
        self.calls.keys().all(|digest| loaded.iter().any(|model| model.digest == *digest))
    }

    /// Gives the failure if the member answered none of the variables.
    pub fn ask(
        &mut self,
        item: Key,
        exhibit: &Exhibit,
        record: &Record,
        (member, live): (&Member, &Live),
        question: &Question,
    ) -> Result<Option<Failure>> {
        let (sitting, store) = (self.sitting, &self.sitting.study.store);
        let variables = sitting.variables(&question.variables);
        let request = ChatRequest {
            messages: question.conversation.messages().collect(),
            schema: &exhibit.schema(&variables, question.shape),
            sampling: &live.sampling,
            most_tokens: reply::budget(&variables, exhibit.form) + live.thinking_tokens,
            think: live.think.as_ref(),
            probabilities: question.blind,
        };
        // The context's size is left out of the key: with truncation off, it cannot change an answer.
        let request_key = digest::of(&(&live.model.digest, &request));
        let read = |reply: &str, tokens: &[Token]| -> Vec<Result<Answer, Failure>> {
            let outside = |cause| Failure {
                kind: FailureKind::OutsideSchema,
                message: format!("the reply is outside the schema: {cause}"),
            };
            exhibit.read(reply, tokens, &variables).into_iter().map(|answer| answer.map_err(outside)).collect()
        };

        let (mut stored, mut fresh) = (None, None);
        let answers = if let Some((key, reply, tokens)) = store.answer_to(&request_key)? {
            stored = Some(key);
            read(&reply, &tokens)
        } else {
            let began = Instant::now();
            let (reply, failure) = self.call(exhibit, live, &request, Effort::of(sitting, question))?;
            let answers = match (failure, &reply) {
                (None, Some(reply)) => read(&reply.message.content, reply.logprobs.as_deref().unwrap_or_default()),
                (failure, _) => vec![Err(failure.expect("a call gives a reply or a failure")); variables.len()],
            };
            fresh = reply.map(|reply| (reply, began.elapsed().as_secs_f64()));
            answers
        };

        store.write(|| {
            if let Some((reply, model_seconds)) = &fresh {
                stored = Some(store.add_answer(&NewAnswer {
                    request: &request_key,
                    usable: answers.iter().all(Result::is_ok),
                    run: self.run,
                    coder: member.coder,
                    usage: Usage {
                        calls: 1,
                        input_tokens: reply.prompt_eval_count,
                        output_tokens: reply.eval_count,
                        model_seconds: *model_seconds,
                    },
                    conversation: &question.conversation,
                    schema: request.schema,
                    reply: &reply.message.content,
                    tokens: reply.logprobs.as_deref().unwrap_or_default(),
                })?);
            }
            for ((&position, variable), answer) in question.variables.iter().zip(&variables).zip(&answers) {
                let outcome = answer.clone().map(|answer| answer.ballot);
                let earlier =
                    record.get(position, member.coder, question.blind).or(record.get(position, member.coder, true));
                let judgement = Judgement {
                    basis: Some(if question.blind { &live.basis } else { sitting.lens.basis() }.to_owned()),
                    probabilities: answer.as_ref().ok().and_then(|answer| answer.probabilities.clone()),
                    answer: stored,
                    supersedes: earlier.map(|earlier| earlier.key),
                    ..Judgement::new(
                        &variable.id,
                        &sitting.lens.meanings[position],
                        member.coder,
                        question.blind,
                        outcome,
                    )
                };
                store.add_judgement(item, &judgement)?;
            }
            Ok(())
        })?;
        Ok(answers.iter().all(Result::is_err).then(|| answers[0].clone().err()).flatten())
    }

    /// Gives a reply, a failure, or both where the reply was cut off. An error ends the run.
    fn call(
        &mut self,
        exhibit: &Exhibit,
        live: &Live,
        request: &ChatRequest,
        effort: Effort,
    ) -> Result<(Option<ChatReply>, Option<Failure>)> {
        let failed = |kind, message: String| Some(Failure { kind, message });
        let too_long = || {
            let (limit, own) = (live.limit, live.model.context == Some(live.limit));
            let remedy = if own { "use a model with a longer context" } else { "raise jury.max_context" };
            let message = format!("the item is too long for a context of {limit} tokens: split it, or {remedy}");
            Ok((None, failed(FailureKind::TooLong(limit), message)))
        };
        if cannot_fit(exhibit.text, live.limit) {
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
                        calls.effort += effort.units();
                        calls.seconds += (began.elapsed().as_secs_f64() - loading).max(0.0);
                    }
                    calls.count += 1;
                    return Ok((Some(reply), None));
                }
                // The context was sized from an estimate of tokens, which an unusual text can beat.
                Err(ChatFault::TooLong) if context < live.limit => calls.context = (2 * context).min(live.limit),
                Err(ChatFault::TooLong) => return too_long(),
                Err(ChatFault::CutOff(reply)) => {
                    let message = format!("the reply was cut off after {} tokens", reply.eval_count);
                    return Ok((Some(*reply), failed(FailureKind::CutOff, message)));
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
