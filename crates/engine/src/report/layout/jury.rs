//! The sections on how the jury worked.

use moot_core::jury::rules::Stage;

use super::{Cell, SHARES, Section, count, fine_percent, percent, range, section, table};
use crate::report::process::{Audit, CoderConformity, Process};
use crate::report::{Report, VariableReport};

pub fn stages(report: &Report, variable: &VariableReport) -> Option<Section> {
    let Process { decided, stages, flipped, supervisor, .. } =
        Some(&variable.process).filter(|process| process.decided > 0)?;
    let rows = stages.iter().filter(|share| share.items > 0 || share.stage == Stage::NoMajority).map(|share| {
        let (part, title) = (share.items as f64 / *decided as f64, format!("Decided: {}", share.stage.words()));
        [
            Cell::words(share.stage.words()),
            Cell::plot(Some(part), None, None).leading_to(&title, &share.keys),
            Cell::tally(share.items).noted(percent(part)).leading_to(&title, &share.keys),
            Cell::number(share.accuracy.map(fine_percent).unwrap_or_default())
                .noted(share.accuracy.map(|_| format!("of {}", share.scored)).unwrap_or_default()),
        ]
    });
    let mut tables = vec![table(["Stage", SHARES, "Items", "Accuracy"], rows)];
    let steps = ["votes", "deliberation", "supervisor"]
        .into_iter()
        .zip(report.usage_by_step.iter().flatten())
        .filter(|(_, usage)| usage.calls > 0);
    let costs = steps.map(|(step, usage)| {
        let seconds = Cell::number(format!("{:.0}", usage.model_seconds));
        [
            Cell::words(step),
            Cell::tally(usage.calls),
            Cell::tally(usage.input_tokens),
            Cell::tally(usage.output_tokens),
            seconds,
        ]
    });
    let costs = super::Table {
        title: "Time and tokens, of all variables and runs".into(),
        ..table(["Step", "Calls", "Tokens in", "Tokens out", "Seconds"], costs)
    };
    tables.extend((!costs.rows.is_empty()).then_some(costs));

    let deliberated = report.members.iter().any(|member| member.digest.is_some());
    let mut findings =
        Vec::from_iter(deliberated.then(|| format!("Deliberation changed {}.", count(*flipped, "outcome"))));
    if supervisor.ruled + supervisor.open > 0 {
        findings.push(format!(
            "{} went to the supervisor, who has ruled on {}.",
            count(supervisor.ruled + supervisor.open, "decision"),
            supervisor.ruled
        ));
    }
    if supervisor.none_adequate > 0 {
        let cell =
            Cell::tally(supervisor.none_adequate).leading_to("No candidate was adequate", &supervisor.inadequate);
        tables.insert(1, table(["The supervisor found", "Items"], [[Cell::words("no adequate candidate"), cell]]));
    }
    Some(Section {
        findings,
        tables,
        ..section(
            "stages",
            "How it was decided",
            "Accuracy usually falls from stage to stage, which shows where a person's time is best spent.",
        )
    })
}

pub fn audit(report: &Report, variable: &VariableReport) -> Option<Section> {
    let own = Some(&variable.process.audit).filter(|_| variable.process.decided > 0 && report.audit.drawn > 0)?;
    let row = |scope: &str, Audit { drawn, reviewed, errors, error_rate, wrong }: &Audit| {
        let wrong = if scope == "this variable" { &wrong[..] } else { &[] };
        [
            Cell::words(scope),
            Cell::plot(error_rate.value, error_rate.interval, None).leading_to("Overturned in the audit", wrong),
            Cell::figure(error_rate.value, error_rate.interval, percent),
            Cell::tally(*errors).leading_to("Overturned in the audit", wrong),
            Cell::number(format!("{reviewed} of {drawn}")),
        ]
    };
    let scopes = [("this variable", own), ("all variables", &report.audit)];
    let rows: Vec<_> = scopes
        .into_iter()
        .take(report.variables.len())
        .filter(|(_, audit)| audit.reviewed > 0)
        .map(|(scope, audit)| row(scope, audit))
        .collect();
    let finding = match own.error_rate.value.zip(own.error_rate.interval) {
        Some((rate, interval)) => format!(
            "The supervisor overturned {} of the unanimous decisions checked, {} of {} (95% interval {}).",
            percent(rate),
            own.errors,
            own.reviewed,
            range(interval, percent)
        ),
        None => format!("None of this variable's unanimous decisions has been checked yet; {} drawn.", own.drawn),
    };
    let tables =
        Vec::from_iter((!rows.is_empty()).then(|| table(["Of", SHARES, "Error rate", "Errors", "Checked"], rows)));
    Some(Section {
        findings: vec![finding],
        tables,
        ..section(
            "audit",
            "Audit",
            "Similar models make similar mistakes, so a random sample of their unanimous decisions is checked.",
        )
    })
}

pub fn conformity(variable: &VariableReport) -> Option<Section> {
    let coders = Some(&variable.process.conformity).filter(|coders| !coders.is_empty())?;
    let against_reference = |count: usize| {
        Cell::number(variable.headline.reference.as_ref().map(|_| count.to_string()).unwrap_or_default())
    };
    let rows = coders.iter().map(|CoderConformity { coder, counts, changed_items }| {
        [
            Cell::words(coder),
            Cell::tally(counts.changed)
                .noted(format!("of {}", counts.reconsidered))
                .leading_to(format!("Where {coder} changed after seeing others"), changed_items),
            against_reference(counts.toward_reference),
            against_reference(counts.away_from_reference),
            Cell::tally(counts.toward_majority),
        ]
    });
    let explanation = "Seeing others helps a coder that moves to the reference more often than away from it. One that only joins the majority is conforming.";
    Some(Section {
        tables: vec![table(["Coder", "Changed", "To reference", "Away", "To majority"], rows)],
        ..section("conformity", "Conformity", explanation)
    })
}
