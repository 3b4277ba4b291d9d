//! The calls about one trace: a juror's reading, the moderator's consolidation, and the debate.

use std::sync::Arc;

use moot_base::Result;
use moot_core::keys::TraceKey;
use moot_core::message::{Message, MessageRole};
use moot_core::traces::debate::{self, Debate, DebateTurn, OpeningVerdict};
use moot_core::traces::defects::{self, Defect, Findings};
use moot_core::traces::{JudgingMode, pooling, prompt};
use serde_json::Value as Json;

use super::jury::{self, Juror, TraceJury};
use crate::juries::runner::{ModelQuery, ParsedAnswer, Runner};
use crate::labels::traces::{Trace, TraceLoader};
use crate::study::Study;
use crate::study::store::{Conversation, Failure, TraceJudge, Verdict};

pub const NO_JUROR: &str = "no juror has a verdict";

struct TraceCalls<'a, 'r> {
    jury: &'a TraceJury,
    runner: &'a mut Runner<'r>,
}

/// A model in a debate, with its conversation so far. A turn only adds to that, so the server has the rest cached.
struct Debater<'a> {
    juror: &'a Juror,
    /// The index among the debating jurors, or `None` for the moderator.
    seat: Option<usize>,
    conversation: Conversation,
}

fn verdict_of(outcome: Result<Findings, Failure>) -> Verdict {
    Verdict { outcome, inputs: None, setbacks: vec![], debate: None, usage: Default::default(), answer: None }
}

impl Verdict {
    fn add_usage<T>(&mut self, juror: &Juror, parsed: &ParsedAnswer<T>) {
        *self.usage.entry(juror.seated.model.name.clone()).or_default() += parsed.usage;
    }
}

/// Keeps each role's conversation cached where one model both moderates and judges.
pub fn cache_both_roles(jury: &TraceJury, runner: &mut Runner) -> Result<()> {
    if jury.debates() && jury.moderator_is_a_juror() {
        runner.caller.fill_two_slots(&jury.moderator.seated, [prompt::briefing(), prompt::moderator_briefing()])?;
    }
    Ok(())
}

/// Asks for every verdict that is missing on these traces: first each juror's, and then each mode's.
pub fn all(jury: &TraceJury, study: &Study, runner: &mut Runner, traces: &[TraceKey]) -> Result<()> {
    let (loader, store, mut calls) = (TraceLoader::new(study)?, &study.store, TraceCalls { jury, runner });
    for (juror, &key) in jury.jurors.iter().flat_map(|juror| traces.iter().map(move |key| (juror, key))) {
        let trace = loader.trace(key)?;
        if jury.opening(store, &trace, juror)?.is_none() {
            let verdict = calls.list_defects(&trace, juror, &jury.conversation(&trace))?;
            calls.save(&trace, &juror.judge, &verdict)?;
        }
        calls.runner.step()?;
    }
    for &key in traces {
        let trace = loader.trace(key)?;
        let stored = jury.jurors.iter().map(|juror| store.verdict(key, &trace.content, &juror.judge));
        // A transcript that was corrected meanwhile is left to the next run.
        let Some(openings) = stored.collect::<Result<Option<Vec<Verdict>>>>()? else { continue };
        for (mode, judge) in jury.owed(store, &trace, &openings)? {
            let verdict = calls.conclude(&trace, *mode, &openings)?;
            calls.save(&trace, judge, &verdict)?;
        }
        let failure = store.verdict(key, &trace.content, jury.asked())?.and_then(|verdict| verdict.outcome.err());
        calls.runner.track("the jury", &format!("trace {}", trace.row.id), failure.as_ref())?;
        calls.runner.step()?;
    }
    Ok(())
}

impl TraceCalls<'_, '_> {
    fn save(&self, trace: &Trace, judge: &TraceJudge, verdict: &Verdict) -> Result<()> {
        self.runner.write(|| self.runner.store.put_verdict(trace.row.key, trace.hashes(), judge, verdict))
    }

    fn list_defects(&mut self, trace: &Trace, juror: &Juror, conversation: &Conversation) -> Result<Verdict> {
        let steps = trace.reasoning.steps.len();
        let (schema, budget) = (defects::schema(steps), defects::budget(steps));
        let query = ModelQuery::new(&juror.seated, conversation, schema, budget, &trace.row.id);
        let query = ModelQuery { trace: Some(trace.row.key), ..query };
        let parsed = self.runner.ask_parsed(&query, |reply| defects::read(&reply.content, &trace.reasoning))?;
        let mut verdict = Verdict { answer: parsed.answer, ..verdict_of(parsed.outcome.clone()) };
        verdict.add_usage(juror, &parsed);
        Ok(verdict)
    }

    /// Combines the jurors' verdicts in one mode. A juror that failed takes no part.
    fn conclude(&mut self, trace: &Trace, mode: JudgingMode, openings: &[Verdict]) -> Result<Verdict> {
        let lists: Vec<&[Defect]> =
            openings.iter().filter_map(|one| Some(&one.outcome.as_ref().ok()?.defects[..])).collect();
        let found = |defects| verdict_of(Ok(Findings { defects, ..Findings::default() }));
        let mut verdict = match (&openings[0].outcome, mode) {
            (Err(Failure { kind, message }), _) if lists.is_empty() => {
                verdict_of(Err(Failure::new(*kind, format!("{NO_JUROR}: {message}"))))
            }
            _ if lists.iter().all(|list| list.is_empty()) => found(vec![]),
            (_, JudgingMode::Consolidate) => {
                let conversation = self.jury.briefed(prompt::consolidation(&trace.reasoning, &lists));
                self.list_defects(trace, &self.jury.moderator, &conversation)?
            }
            (_, JudgingMode::Deliberate) => self.deliberate(trace, openings)?,
            _ => found(pooling::majority(&lists)),
        };
        for (model, usage) in openings.iter().flat_map(|opening| &opening.usage) {
            *verdict.usage.entry(model.clone()).or_default() += *usage;
        }
        Ok(Verdict { inputs: Some(jury::inputs(openings)), ..verdict })
    }

    fn deliberate(&mut self, trace: &Trace, openings: &[Verdict]) -> Result<Verdict> {
        let jury = self.jury;
        let mut debate = Debate { moderator: jury.moderator.judge.name.clone(), openings: vec![], turns: vec![] };
        let mut jurors = vec![];
        for (juror, opening) in jury.jurors.iter().zip(openings) {
            let (Ok(findings), Some(answer)) = (&opening.outcome, opening.answer) else { continue };
            let (mut conversation, reply) = self.runner.store.conversation(answer)?;
            conversation.turns.push(Message::new(MessageRole::Assistant, &reply));
            jurors.push(Debater { juror, seat: Some(jurors.len()), conversation });
            debate.openings.push(OpeningVerdict { juror: juror.judge.name.clone(), defects: findings.defects.clone() });
        }
        let conversation = Conversation { briefing: Arc::new(prompt::moderator_briefing()), turns: vec![] };
        let mut moderator = Debater { juror: &jury.moderator, seat: None, conversation };
        let mut verdict = verdict_of(Ok(Findings::default()));

        for _ in 0..jury.settings.traces.rounds.get() {
            if debate.disputed().is_empty() {
                break;
            }
            let asked = (prompt::to_moderator(&debate, false), debate.direction_schema(), debate::budget(4));
            let read = |reply: &str| debate.read_direction(reply);
            let direction = self.take_turn(trace, &mut verdict, &mut moderator, asked, read)?;
            let (steps, speakers) = match &direction {
                DebateTurn::Direction { steps, speakers, .. } => (steps.clone(), speakers.clone()),
                _ => debate.everyone(),
            };
            debate.turns.push(direction);
            if speakers.is_empty() {
                break;
            }
            for speaker in speakers {
                // A step that an earlier speaker has just conceded needs no more words.
                let open: Vec<usize> = debate.disputed().into_iter().filter(|step| steps.contains(step)).collect();
                if !open.is_empty() {
                    let message = prompt::to_juror(&debate, speaker, &open);
                    let asked = (message, debate::findings_schema(&open), debate::budget(open.len()));
                    let read = |reply: &str| debate.read_speech(reply, speaker, &open);
                    let speech = self.take_turn(trace, &mut verdict, &mut jurors[speaker], asked, read)?;
                    debate.turns.push(speech);
                }
            }
        }
        let open = debate.disputed();
        if !open.is_empty() {
            let message = prompt::to_moderator(&debate, true);
            let asked = (message, debate::findings_schema(&open), debate::budget(open.len()));
            let ruling = self.take_turn(trace, &mut verdict, &mut moderator, asked, |it| debate.read_ruling(it))?;
            debate.turns.push(ruling);
        }
        let outcome = Ok(Findings { defects: debate.verdict(), ..Findings::default() });
        Ok(Verdict { outcome, debate: Some(debate), ..verdict })
    }

    /// A turn that fails leaves the speaker's conversation as it was.
    fn take_turn(
        &mut self,
        trace: &Trace,
        verdict: &mut Verdict,
        speaker: &mut Debater,
        (message, schema, most_tokens): (Message, Json, usize),
        read: impl FnOnce(&str) -> Result<DebateTurn, String>,
    ) -> Result<DebateTurn> {
        speaker.conversation.turns.push(message);
        let query = ModelQuery::new(&speaker.juror.seated, &speaker.conversation, schema, most_tokens, &trace.row.id);
        let query = ModelQuery { trace: Some(trace.row.key), ..query };
        let parsed = self.runner.ask_parsed(&query, |reply| Ok((read(&reply.content)?, reply.content.clone())))?;
        verdict.add_usage(speaker.juror, &parsed);
        Ok(match parsed.outcome {
            Ok((turn, reply)) => {
                speaker.conversation.turns.push(Message::new(MessageRole::Assistant, &reply));
                turn
            }
            Err(failure) => {
                speaker.conversation.turns.pop();
                verdict.setbacks.push(failure.clone());
                DebateTurn::Failure { juror: speaker.seat, cause: failure.message }
            }
        })
    }
}
