//! Putting questions to members, and storing each answer with the judgements that it holds.

use moot_base::Result;
use moot_core::jury::prompt;
use moot_core::jury::reply::{self, MemberAnswer, PromptItem};
use moot_core::keys::{AnswerKey, ItemKey};
use moot_core::traces::attempt::{Attempt, TOKENS_FOR_A_LABEL};

use super::jury::{CodebookJury, MemberQuestion};
use super::{members::Member, route::Shortcuts};
use crate::juries::runner::{ModelQuery, Runner, model::SeatedModel};
use crate::labels::traces::spell_labels;
use crate::study::ItemRecord;
use crate::study::store::{Failure, Item, Judgement, TraceOrigin, TraceRow};

type Outcome = Result<MemberAnswer, Failure>;

/// One member's work on one item.
struct MemberTurn<'a> {
    jury: &'a CodebookJury,
    item: &'a Item,
    prompt_item: &'a PromptItem<'a>,
    record: &'a ItemRecord,
    member: &'a Member,
    seated: &'a SeatedModel,
}

/// Asks for every missing vote and then every missing deliberation on these items' routes, member by member.
pub fn all(jury: &CodebookJury, shortcuts: &Shortcuts, runner: &mut Runner, items: &[ItemKey]) -> Result<()> {
    let (store, voting) = (&jury.study.store, jury.seated().map(|member| (member, true)));
    // Deliberation goes in reverse order, so that the model which voted last is still loaded.
    for ((member, seated), blind) in voting.chain(jury.seated().rev().map(|member| (member, false))) {
        for &key in items {
            let (item, record) = (store.item(key)?, jury.snapshot.record(store, key)?);
            let prompt_item = PromptItem::new(&item.text, jury.settings.jury.evidence);
            let route = shortcuts.route(jury, key, &record)?;
            let questions = match blind {
                true if jury.members[..route.asked].iter().any(|asked| asked.coder == member.coder) => {
                    Vec::from_iter(jury.vote_question(&record, &prompt_item, member))
                }
                false if route.deliberates => jury.deliberation_questions(&record, &prompt_item, member, seated)?,
                _ => vec![],
            };
            let turn = MemberTurn { jury, item: &item, prompt_item: &prompt_item, record: &record, member, seated };
            for question in questions {
                let failure = turn.ask(runner, question)?;
                runner.track(&member.name, &format!("item {}", item.id), failure.as_ref())?;
            }
            runner.step()?;
        }
    }
    Ok(())
}

/// Gives the length of an item's text in bytes, if `all` would ask anything about it.
pub fn is_owed(jury: &CodebookJury, shortcuts: &Shortcuts, key: ItemKey) -> Result<Option<usize>> {
    let record = jury.snapshot.record(&jury.study.store, key)?;
    let route = shortcuts.route(jury, key, &record)?;
    let mut owed = jury.members[..route.asked].iter().any(|member| !jury.owed_votes(&record, member).is_empty());
    if !owed && !route.deliberates {
        return Ok(None);
    }
    let text = jury.study.store.item(key)?.text;
    if !owed {
        let prompt_item = PromptItem::new(&text, jury.settings.jury.evidence);
        for (member, seated) in jury.seated() {
            owed |= !jury.deliberation_questions(&record, &prompt_item, member, seated)?.is_empty();
        }
    }
    Ok(owed.then_some(text.len()))
}

impl MemberTurn<'_> {
    /// Gives the failure if the member answered none of the variables.
    fn ask(&self, runner: &mut Runner, mut question: MemberQuestion) -> Result<Option<Failure>> {
        let (store, variables) = (&self.jury.study.store, self.jury.variables(&question.variables));
        let reasons = question.blind && self.jury.settings.jury.reasoning;
        let attempt = match reasons.then(|| self.reason(runner, &question)).transpose()?.transpose() {
            Ok(attempt) => attempt,
            Err(failure) => {
                runner.write(|| self.save_judgements(&question, &vec![Err(failure.clone()); variables.len()], None))?;
                return Ok(Some(failure));
            }
        };
        if let Some(attempt) = &attempt {
            question.conversation.turns[0] = prompt::reasoned(&question.conversation.turns[0], attempt);
        }

        let schema = self.prompt_item.schema(&variables, question.shape);
        let budget = reply::budget(&variables, self.prompt_item.form);
        let own = self.record.get(question.variables[0], self.member.coder, true).and_then(Judgement::ballot);
        let query = ModelQuery {
            probabilities: question.blind,
            endings: self.prompt_item.endings(&variables, question.shape, own.filter(|_| !question.blind)),
            coder: self.member.coder,
            item: Some(self.item.key),
            ..ModelQuery::new(self.seated, &question.conversation, schema, budget, &self.item.id)
        };
        let answered = runner.ask(&query)?;
        let answers: Vec<Outcome> = match answered.reply() {
            Ok(reply) => {
                let read = self.prompt_item.read(&reply.content, &reply.tokens, &variables);
                read.into_iter().map(|answer| answer.map_err(Failure::outside_schema)).collect()
            }
            Err(failure) => vec![Err(failure); variables.len()],
        };
        runner.write(|| {
            let vote = runner.save(&query, &answered, answers.iter().all(Result::is_ok))?;
            self.save_judgements(&question, &answers, vote)?;
            let values = answers.iter().map(|answer| Some(&answer.as_ref().ok()?.ballot.value));
            let labels = variables.iter().zip(values).filter_map(|(variable, value)| Some((*variable, value?)));
            let (Some(attempt), answer @ Some(_)) = (attempt, spell_labels(labels)) else { return Ok(()) };
            // A vote that was found among the stored answers has its trace already.
            if store.has_trace_of_vote(self.item.key, &self.member.name, vote)? {
                return Ok(());
            }
            let trace = TraceRow {
                id: format!("{}/{}", self.item.id, self.member.name),
                item: self.item.key,
                coder: self.member.name.clone(),
                origin: TraceOrigin::Model,
                task: Some(prompt::task(&self.jury.snapshot.codebook, &variables)),
                steps: attempt.steps,
                vote,
                answer,
                ..TraceRow::default()
            };
            store.add_own_trace(trace).map(drop)
        })?;
        Ok(answers.iter().all(Result::is_err).then(|| answers[0].clone().err()).flatten())
    }

    fn reason(&self, runner: &mut Runner, question: &MemberQuestion) -> Result<Result<Attempt, Failure>> {
        let seated = self.seated.clone().thinking(self.jury.settings.traces.thinking_tokens);
        let mut conversation = question.conversation.clone();
        conversation.turns[0] = prompt::reasoning(&conversation.turns[0]);
        let schema = Attempt::label_schema();
        let query = ModelQuery::new(&seated, &conversation, schema, TOKENS_FOR_A_LABEL, &self.item.id);
        let query = ModelQuery { coder: self.member.coder, item: Some(self.item.key), ..query };
        Ok(runner.ask_parsed(&query, |reply| Attempt::of_label(&reply.content, &reply.thinking))?.outcome)
    }

    fn save_judgements(&self, question: &MemberQuestion, answers: &[Outcome], stored: Option<AnswerKey>) -> Result<()> {
        let (snapshot, coder, blind) = (&self.jury.snapshot, self.member.coder, question.blind);
        for (&position, answer) in question.variables.iter().zip(answers) {
            let earlier = self.record.get(position, coder, blind).or(self.record.get(position, coder, true));
            let judgement = Judgement {
                setup_hash: Some(if blind { self.seated.setup_hash() } else { snapshot.setup_hash() }.to_owned()),
                probabilities: answer.as_ref().ok().and_then(|answer| answer.probabilities.clone()),
                answer: stored,
                supersedes: earlier.map(|earlier| earlier.key),
                ..snapshot.judgement(position, coder, blind, answer.clone().map(|answer| answer.ballot))
            };
            self.jury.study.store.add_judgement(self.item.key, &judgement)?;
        }
        Ok(())
    }
}
