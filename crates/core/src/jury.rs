//! The codebook jury: who sits on it, what it is asked, how its replies are read, and how they decide.

pub mod calibrated;
mod examples;
pub mod probabilities;
pub mod prompt;
pub mod reply;
pub mod rules;
pub mod seats;

use crate::{evidence::Evidence, value::Value};

/// The derived coder that holds the vote's outcome.
pub const FIRST_ROUND: &str = "jury-r1";
/// The derived coder that holds the outcome after deliberation.
pub const FINAL: &str = "jury";
/// Names that no other coder may take.
pub const SOURCES: [&str; 4] = [FIRST_ROUND, FINAL, "jury-supervisor", "jury-calibrated"];

/// One member's answer to one variable.
#[derive(Debug, Clone, PartialEq)]
pub struct Ballot {
    pub value: Value,
    pub evidence: Evidence,
}
