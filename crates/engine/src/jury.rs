//! Running the codebook jury: who sits, what is still to be asked, asking it, and storing what comes back.

mod ask;
pub(crate) mod call;
pub(crate) mod members;
pub mod plan;
pub mod run;
pub(crate) mod runner;
mod sitting;

use moot_core::settings::EvidenceForm;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct JuryRequest {
    /// Null, here and below, takes what `study.yaml` says. A run saves what it is given.
    pub members: Option<Vec<String>>,
    pub evidence: Option<EvidenceForm>,
    /// Whether members reason before they vote.
    #[ts(optional)]
    pub reasoning: Option<bool>,
    /// Asks again where a reply was cut off or outside the schema.
    pub retry_failed: bool,
}
