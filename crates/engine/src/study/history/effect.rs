//! What an action takes out of the results and brings into them, and how that is said.

use moot_core::problem::count;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Effect {
    pub leaving: Vec<EffectCount>,
    pub coming: Vec<EffectCount>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct EffectCount {
    pub what: Counted,
    /// The variable's id, for what belongs to one.
    pub variable: Option<String>,
    pub count: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Counted {
    Items,
    /// Items with labels or votes that stay in the study, and so leave only the figures on the sample.
    LabelledSampleItems,
    Traces,
    RatedTraces,
    Recordings,
    /// Labels that people gave or that were imported.
    Labels,
    /// Categories that are taken off labels which stay.
    Ticks,
    /// The blind votes of models that Moot ran.
    Votes,
    Rulings,
    Audits,
    SampleDecisions,
    CorpusLabels,
}

impl EffectCount {
    fn words(&self) -> String {
        let (noun, rest) = match self.what {
            Counted::Items => ("item", ""),
            Counted::LabelledSampleItems => ("labelled item", " from the sample, though not from the study"),
            Counted::Traces => ("trace", ""),
            Counted::RatedTraces => ("review", " of traces"),
            Counted::Recordings => ("recording", ""),
            Counted::Labels => ("label", ""),
            Counted::Ticks => ("tick", ""),
            Counted::Votes => ("vote", ""),
            Counted::Rulings => ("ruling", ""),
            Counted::Audits => ("audit", ""),
            Counted::SampleDecisions => ("sample decision", ""),
            Counted::CorpusLabels => ("corpus label", ""),
        };
        count(self.count, noun) + rest
    }
}

/// Writes counts as in `5 items; 13 rulings and 1,000 corpus labels of "topic"`.
pub fn describe(counts: &[EffectCount]) -> String {
    let groups = counts.chunk_by(|a, b| a.variable == b.variable).map(|group| {
        let mut words = Vec::from_iter(group.iter().map(EffectCount::words));
        let last = words.pop().unwrap_or_default();
        let listed = if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) };
        group[0].variable.as_ref().map_or(listed.clone(), |id| format!("{listed} of \"{id}\""))
    });
    Vec::from_iter(groups).join("; ")
}

impl Effect {
    pub fn sentences(&self) -> Vec<String> {
        let parts = [("Out of the results", &self.leaving), ("Into the results", &self.coming)];
        let parts = parts.into_iter().filter(|(_, counts)| !counts.is_empty());
        parts.map(|(way, counts)| format!("{way}: {}.", describe(counts))).collect()
    }
}

#[test]
fn counts_read_as_one_phrase() {
    let one = |what, variable: Option<&str>, count| EffectCount { what, variable: variable.map(Into::into), count };
    let topic = Some("topic");
    let counts =
        [one(Counted::Items, None, 1), one(Counted::Rulings, topic, 13), one(Counted::CorpusLabels, topic, 1000)];
    assert_eq!(describe(&counts), "1 item; 13 rulings and 1,000 corpus labels of \"topic\"");
}
