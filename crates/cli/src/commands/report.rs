use moot_core::stats::score::Score;
use moot_engine::report::{self, CoderScore, ReportRequest, VariableReport};
use moot_engine::thinkaloud::hesitation::{self, HesitantItem, Hesitation};
use moot_engine::{Context, Result};

use crate::console::{Console, count};
use crate::table;

#[derive(clap::Args, Default)]
pub struct Report {
    /// The coder to score the others against
    #[arg(long, value_name = "CODER")]
    reference: Option<String>,
}

#[derive(serde::Serialize)]
struct Whole {
    #[serde(flatten)]
    report: report::Report,
    hesitation: Option<Hesitation>,
}

impl Report {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let report = report::run(context, ReportRequest { reference: self.reference })?;
        console.notes(&report.notes);
        let hesitation = hesitation::run(context, ())?;
        console.result(&Whole { report, hesitation }, |Whole { report, hesitation }| {
            let head =
                format!("{}: a sample of {} from {}\n", report.study, report.sample, count(report.items, "item"));
            head + &report
                .variables
                .iter()
                .map(describe)
                .chain(hesitation.iter().map(describe_hesitation))
                .collect::<String>()
        })
    }
}

fn describe(variable: &VariableReport) -> String {
    let mut text = format!("\n{}: {}\n", variable.id, variable.question);
    text.extend(variable.summary.iter().map(|sentence| format!("  {sentence}\n")));
    let name = |coder: &CoderScore| format!("{}{}", coder.coder, if coder.circular { " (circular)" } else { "" });
    if let Some(reference) = &variable.reference {
        let usual = variable
            .commonest
            .iter()
            .map(|usual| row(format!("always {}", usual.value).replace(" |", " none"), &usual.score));
        let rows = variable.coders.iter().map(|coder| row(name(coder), &coder.score)).chain(usual);
        text += &format!(
            "\n{}\n",
            table::render(["Coder", "Items", "Accuracy", "95% interval", "Kappa", "Failed"], 1, rows)
        );
        text += &format!("  Reference: {reference}, since {}.\n", variable.reference_reason);
        for coder in &variable.coders {
            text.extend(coder.score.undefined.iter().map(|why| format!("  No kappa for {}: {why}.\n", coder.coder)));
        }
    } else if !variable.coders.is_empty() {
        let rows = variable.coders.iter().map(|coder| [name(coder), coder.labelled.to_string()]);
        text += &format!("\n{}\n", table::render(["Coder", "Items"], 1, rows));
    }
    let stages = variable.stages.iter().filter(|share| share.items > 0).map(|share| {
        let right = share
            .accuracy
            .map(|accuracy| format!(" ({:.0}% of {} right)", 100.0 * accuracy, share.scored))
            .unwrap_or_default();
        format!("{} {}{right}", share.items, share.stage.words())
    });
    if variable.decided > 0 {
        text += &format!(
            "  Stages: {}. Deliberation changed {}.\n",
            stages.collect::<Vec<_>>().join(", "),
            count(variable.flipped, "outcome")
        );
    }
    if variable.reference.is_none() && variable.reference_candidates.len() > 1 {
        text += "  Choose the reference with `--reference CODER`.\n";
    }
    for failure in &variable.failures {
        text += &format!("  {} failed on {}: {}\n", failure.coder, count(failure.items, "item"), failure.cause);
    }
    text
}

fn row(name: String, score: &Score) -> [String; 6] {
    let shown = |figure: Option<String>| figure.unwrap_or_else(|| "-".into());
    [
        name,
        score.n.to_string(),
        shown(score.accuracy.map(|accuracy| format!("{:.1}%", 100.0 * accuracy))),
        shown(
            score
                .accuracy_interval
                .map(|interval| format!("{:.0}-{:.0}%", 100.0 * interval.low, 100.0 * interval.high)),
        ),
        // Adding zero turns a rounded -0.00 into 0.00.
        shown(score.kappa.map(|kappa| format!("{:.2}", (kappa * 100.0).round() / 100.0 + 0.0))),
        score.failed.to_string(),
    ]
}

fn describe_hesitation(Hesitation { summary, items, .. }: &Hesitation) -> String {
    let rows = items.iter().take(10).map(|HesitantItem { item, coder, hesitation, disagreement, signals, .. }| {
        [
            item.clone(),
            coder.clone(),
            format!("{hesitation:.2}"),
            signals.fillers.to_string(),
            signals.hedges.to_string(),
            signals.silent_segments.to_string(),
            signals.changes_of_mind.to_string(),
            disagreement.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share)),
        ]
    });
    let columns = ["Item", "Coder", "Hesitation", "Fillers", "Hedges", "Silences", "Changes", "Others differ"];
    format!("\nThe most hesitant items\n  {summary}\n\n{}\n", table::render(columns, 2, rows))
}
