//! A model's own attempt at a problem, as a trace.

use serde_json::{Value as Json, json};

use super::defects::with_backslashes;
use super::steps;
use crate::jury::reply::{closed_object, json_object};

const LONGEST_ANSWER: usize = 400;

/// How much a model may write.
#[derive(Clone, Copy)]
pub struct Room {
    steps: usize,
    characters_a_step: usize,
}

/// Enough to weigh a codebook's definitions.
pub const FOR_A_LABEL: Room = Room { steps: 6, characters_a_step: 300 };
pub const FOR_A_PROBLEM: Room = Room { steps: 24, characters_a_step: 600 };

#[derive(Debug, Clone, PartialEq)]
pub struct Attempt {
    /// The model's thinking where it has any, and else the steps that it wrote.
    pub steps: Vec<String>,
    pub written: Vec<String>,
    pub answer: String,
}

impl Room {
    pub fn schema(self) -> Json {
        let step = json!({"type": "string", "maxLength": self.characters_a_step});
        closed_object([
            ("steps", json!({"type": "array", "items": step, "minItems": 2, "maxItems": self.steps})),
            ("answer", json!({"type": "string", "maxLength": LONGEST_ANSWER})),
        ])
    }

    pub fn budget(self) -> usize {
        (self.steps * self.characters_a_step).min(3_600) / 3 + LONGEST_ANSWER / 2
    }
}

pub fn read(reply: &str, thinking: &str) -> Result<Attempt, String> {
    let said = json_object(reply)?;
    let text = |value: &Json| with_backslashes(value.as_str().map_or(value.to_string(), String::from).trim(), false);
    let listed = said.get("steps").and_then(Json::as_array).into_iter().flatten();
    let written: Vec<String> = listed.map(text).filter(|step| !step.is_empty()).collect();
    let steps = Some(steps::split(thinking)).filter(|thought| !thought.is_empty()).unwrap_or_else(|| written.clone());
    match said.get("answer") {
        Some(answer) if !steps.is_empty() => Ok(Attempt { steps, written, answer: text(answer) }),
        _ => Err("it has no steps or no answer".into()),
    }
}

#[test]
fn thinking_is_the_trace_where_there_is_any() {
    let reply = r#"{"steps": ["Add.", " ", "Done."], "answer": 7}"#;
    assert_eq!(read(reply, "").unwrap().steps, ["Add.", "Done."]);
    let thought = read(reply, "Hm.\n\nWait.\n\nSeven.").unwrap();
    assert_eq!((thought.steps.len(), thought.written.len(), &*thought.answer), (3, 2, "7"));
    assert!(read(r#"{"steps": [], "answer": "7"}"#, "").is_err());
}
