//! A variable's figures in plain sentences.

use moot_core::jury::{FINAL, rules::Stage};

use super::{CoderScore, VariableReport};
use crate::store::CoderKind;

fn percent(share: f64) -> String {
    // Halves go up, as in the window; `{:.0}` would round them to even.
    format!("{}%", (100.0 * share).round())
}

fn items_have(count: usize) -> String {
    if count == 1 { "1 item has".into() } else { format!("{count} items have") }
}

pub fn sentences(report: &VariableReport, reference_kind: Option<CoderKind>) -> Vec<String> {
    let mut said = vec![];
    let jury = report.coders.iter().find(|coder| coder.coder == FINAL);
    let scored = jury.and_then(|jury| Some((jury, jury.score.accuracy?, jury.score.accuracy_interval?)));
    if let (Some(reference), Some((jury, accuracy, interval))) = (&report.reference, scored) {
        let (low, high, n) = (percent(interval.low), percent(interval.high), jury.score.n);
        said.push(format!(
            "The jury agrees with {reference} {} of the time, over {n} items (95% interval {low} to {high}).",
            percent(accuracy)
        ));

        let floor = report.commonest.as_ref().and_then(|commonest| commonest.score.accuracy).unwrap_or(0.0);
        let members = report
            .coders
            .iter()
            .filter(|coder| coder.member)
            .filter_map(|coder: &CoderScore| Some((coder, coder.score.accuracy?)));
        if accuracy <= floor {
            said.push(format!(
                "That is no better than always giving the commonest answer ({}), so do not use these labels.",
                percent(floor)
            ));
        } else if interval.low <= floor {
            said.push(format!(
                "The sample is too small to show that this beats always giving the commonest answer ({}).",
                percent(floor)
            ));
        }
        if let Some((best, best_accuracy)) =
            members.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, best)| *best > accuracy.max(floor) + 0.005)
        {
            said.push(format!("One member, {}, scores higher alone: {}.", best.coder, percent(best_accuracy)));
        }
        if jury.circular {
            said.push(format!(
                "The comparison is circular: {reference} is of a member's family, and shares its mistakes."
            ));
        } else if reference_kind == Some(CoderKind::Model) {
            said.push("The reference is model-labelled, so this is agreement with a model and not with people.".into());
        }
    } else if report.decided == 0 {
        said.push("The jury has not labelled this variable yet.".into());
    } else {
        said.push(match &report.reference {
            Some(reference) => {
                format!("The jury cannot be scored: {reference} has no current label on the items that it decided.")
            }
            None => format!(
                "The jury labelled {} items. They cannot be scored: {}.",
                report.decided - report.unlabelled,
                report.reference_reason
            ),
        });
    }
    if let Some(split) = report.stages.iter().find(|share| share.stage == Stage::NoMajority && share.items > 0) {
        said.push(format!("{} no majority, and there the first member's answer stands.", items_have(split.items)));
    }
    if report.unlabelled > 0 {
        said.push(format!("{} no label, since no member had a vote.", items_have(report.unlabelled)));
    }
    if report.outdated > 0 {
        said.push(format!("Labels made under an earlier wording are left out ({}).", report.outdated));
    }
    said
}
