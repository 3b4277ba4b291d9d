//! Putting one question to one member, and storing the answer with the judgements that it holds.

use std::time::Instant;

use moot_core::digest;
use moot_core::jury::probabilities::Token;
use moot_core::jury::reply::{self, Answer, Exhibit};

use super::call::Caller;
use super::members::{Live, Member};
use super::plan::Effort;
use super::sitting::{Question, Sitting};
use crate::ollama::ChatRequest;
use crate::record::Record;
use crate::store::{Failure, FailureKind, Judgement, Key, NewAnswer, Usage};
use crate::{Context, Result};

pub struct Asker<'a> {
    sitting: &'a Sitting,
    run: Key,
    pub caller: Caller<'a>,
}

impl<'a> Asker<'a> {
    pub fn new(context: &'a Context, sitting: &'a Sitting, run: Key, longest: usize) -> Self {
        Self { sitting, run, caller: Caller::new(context, sitting.client.clone(), longest) }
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
            let (reply, failure) =
                self.caller.call(exhibit.text, live, &request, Effort::of(sitting, question).units())?;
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
}
