//! Builds the supervisor's prompt, and reads a model's ruling.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use ts_rs::TS;

use super::reply::{self, PromptItem};
use super::{Ballot, prompt};
use crate::codebook::{Codebook, Variable};
use crate::evidence::Span;
use crate::message::{Message, MessageRole};
use crate::problem::excerpt;
use crate::schema::{closed_object, unfenced};
use crate::settings::EvidenceForm;
use crate::templates::message;
use crate::value::Value;

const LONGEST_JUSTIFICATION: usize = 300;
/// Enough tokens for a justification in any script, and for the rest of the reply.
pub const MOST_TOKENS: usize = 3 * LONGEST_JUSTIFICATION;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReviewTask {
    /// Pick one of the members' answers where they have no majority.
    Decide,
    /// Check an answer on which they all agreed.
    Audit,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Candidate {
    pub value: Value,
    pub evidence: Vec<Span>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Remarks {
    pub justification: String,
    /// Whether the chosen answer is only the least bad one.
    pub none_adequate: bool,
}

/// Gives the first half of a request's id. Studies store it, so it must never change.
pub fn request_subject(item: &str, variable: &str) -> String {
    crate::digest::of(&(item, variable))[..12].to_owned()
}

/// Gives the distinct answers, in an order that tells nothing of who gave them or how many did.
pub fn candidates(variable: &Variable, ballots: &[&Ballot]) -> Vec<Candidate> {
    let mut sorted = ballots.to_vec();
    sorted.sort_by_key(|ballot| (variable.rank(&ballot.value), variable.comparable(&ballot.value), &ballot.value));
    let candidate = |same: &[&Ballot]| {
        let mut evidence: Vec<Span> = same.iter().filter_map(|ballot| ballot.evidence.span()).collect();
        evidence.sort_by_key(|span| (span.start, span.end));
        evidence.dedup();
        Candidate { value: same[0].value.clone(), evidence }
    };
    sorted.chunk_by(|a, b| variable.same(&a.value, &b.value)).map(candidate).collect()
}

/// A review request in the form that a model is given.
pub struct SupervisorPrompt<'a> {
    pub variable: &'a Variable,
    task: ReviewTask,
    candidates: &'a [Candidate],
    item: PromptItem<'a>,
}

impl<'a> SupervisorPrompt<'a> {
    pub fn new(variable: &'a Variable, task: ReviewTask, candidates: &'a [Candidate], text: &'a str) -> Self {
        Self { variable, task, candidates, item: PromptItem::new(text, EvidenceForm::Sentence) }
    }

    /// Builds the instructions, which do not depend on the item, and the request.
    pub fn messages(&self, codebook: &Codebook) -> [Message; 2] {
        let Self { variable, task, item, .. } = self;
        let candidates = self.candidates.iter().map(|Candidate { value, evidence }| {
            json!({"value": json!(value.to_string()).to_string(), "evidence": Vec::from_iter(evidence.iter().map(|span| span.of(item.text)))})
        });
        let passages: Vec<_> = item.passages.iter().map(|passage| prompt::unnumbered(passage.text)).collect();
        let instructions =
            json!({"instructions": codebook.instructions.trim(), "variable": prompt::describe(variable), "task": task});
        let request = json!({"passages": passages, "question": variable.question.trim(), "task": task, "candidates": Vec::from_iter(candidates)});
        [message(MessageRole::System, "supervisor", &instructions), message(MessageRole::User, "request", &request)]
    }

    pub fn schema(&self) -> Json {
        let mut properties = json!({"justification": {"type": "string", "maxLength": LONGEST_JUSTIFICATION}});
        properties["evidence"] = json!({"type": "integer", "enum": Vec::from_iter(0..=self.item.passages.len())});
        match self.task {
            ReviewTask::Decide => {
                // Asked for a candidate's number, a small model gives the first.
                let names = Vec::from_iter(self.candidates.iter().map(|candidate| candidate.value.to_string()));
                properties["choice"] = json!({"type": "string", "enum": names});
                properties["none_adequate"] = json!({"type": "boolean"});
            }
            ReviewTask::Audit => properties["value"] = reply::value_schema(self.variable),
        }
        let fields = properties.as_object().expect("it is an object");
        closed_object(fields.iter().map(|(name, schema)| (&**name, schema.clone())))
    }

    /// Reads a ruling, or says how the reply is outside the schema.
    pub fn read(&self, reply: &str) -> Result<(Ballot, Remarks), String> {
        let unusable = || format!("it is not a ruling: {}", excerpt(reply));
        let fields: Json = serde_json::from_str(unfenced(reply)).map_err(|_| unusable())?;
        let value = match self.task {
            ReviewTask::Decide => {
                let choice = fields["choice"].as_str().map_or_else(|| fields["choice"].to_string(), String::from);
                let mut values = self.candidates.iter().map(|candidate| &candidate.value);
                values.find(|value| value.to_string() == choice).cloned()
            }
            ReviewTask::Audit => reply::read_value(self.variable, &fields["value"].to_string()),
        };
        let value = value.ok_or_else(unusable)?;
        let ballot = Ballot { value, evidence: self.item.read_evidence(&fields["evidence"])? };
        let justification = fields["justification"].as_str().unwrap_or_default().trim().to_owned();
        Ok((ballot, Remarks { justification, none_adequate: fields["none_adequate"] == true }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::evidence::Evidence;

    const TEXT: &str = "The bus was late [2]. Fix it.";

    fn ballot(value: &str, end: usize) -> Ballot {
        Ballot { value: Value::One(value.into()), evidence: Evidence::Passage(Span { start: 0, end }) }
    }

    fn topic() -> Variable {
        let choice = Variable::of_labels(&["roads", "bins", "parks"]);
        Variable { id: "topic".into(), question: "What about?".into(), ..choice }
    }

    #[test]
    fn the_prompts_name_no_member() {
        let (topic, ballots) = (topic(), [ballot("bins", 7), ballot("roads", 3), ballot("roads", 16)]);
        let found = candidates(&topic, &ballots.each_ref());
        let shown = [(ReviewTask::Decide, &found[..]), (ReviewTask::Audit, &found[..1])].map(|(task, candidates)| {
            let messages = SupervisorPrompt::new(&topic, task, candidates, TEXT).messages(&Codebook::default());
            messages.map(|message| message.content).join("\n---\n")
        });
        insta::assert_snapshot!(shown.join("\n===\n"));
    }

    #[test]
    fn a_ruling_cannot_add_an_answer_or_a_sentence() {
        let (topic, ballots) = (topic(), [ballot("bins", 7), ballot("roads", 3)]);
        let found = candidates(&topic, &ballots.each_ref());
        let prompt = SupervisorPrompt::new(&topic, ReviewTask::Decide, &found, TEXT);
        let reply = r#"{"justification": "Buses.", "evidence": 2, "choice": "bins", "none_adequate": true}"#;
        let (chosen, remarks) = prompt.read(reply).unwrap();
        assert_eq!((chosen.value.to_string(), chosen.evidence.words(TEXT)), ("bins".into(), Some("Fix it.")));
        assert!(remarks.none_adequate);
        let unknown = [r#"{"choice": "parks", "evidence": 0}"#, r#"{"choice": "bins", "evidence": 9}"#];
        let malformed = [r#"{"choice": 1, "evidence": 0}"#, "[1]"];
        for reply in unknown.into_iter().chain(malformed) {
            assert!(prompt.read(reply).is_err(), "{reply}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn candidates_do_not_depend_on_the_members_order(mut ballots in prop::collection::vec(("roads|bins|parks", 1..5usize), 1..7)) {
            let of = |ballots: &[(String, usize)]| {
                let ballots: Vec<_> = ballots.iter().map(|(value, end)| ballot(value, *end)).collect();
                candidates(&topic(), &ballots.iter().collect::<Vec<_>>())
            };
            let first = of(&ballots);
            ballots.reverse();
            ballots.push(ballots[0].clone());
            prop_assert_eq!(of(&ballots), first);
        }
    }
}
