//! Statistics. A figure that is undefined is a reason, never NaN or 0.

pub mod confusion;
pub mod proportion;
pub mod score;

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Undefined {
    NoOverlap,
    OneCategory,
}

impl Undefined {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoOverlap => "no item has a label from both",
            Self::OneCategory => "both used a single category, so chance explains all agreement",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}
