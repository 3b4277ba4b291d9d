//! `moot report` prints the study's report, and can also write it as HTML.

use std::path::PathBuf;

use moot_base::Result;
use moot_engine::people::thinkaloud::hesitation::{self, HesitantItem, HesitationReport};
use moot_engine::publish::{archive::Pseudonym, html};
use moot_engine::results::report::layout::{CellStyle, ReportCell, ReportSection, ReportTable, VariablePage};
use moot_engine::results::report::{self, ReportRequest, layout};
use moot_engine::study::Context;

use crate::console::{Console, count};
use crate::table::{self, row};

#[derive(clap::Args, Default, PartialEq)]
pub struct ReportOptions {
    /// The coder to score the others against, or `majority` for all people together
    #[arg(long, value_name = "CODER")]
    reference: Option<String>,
    /// How much worse than a person a model may be and still replace them; 0.1 suits crowds [default: 0.2]
    #[arg(long, value_name = "E")]
    epsilon: Option<f64>,
    /// Give the corpus shares for each value of this column of the items too, such as a year
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
}

impl From<ReportOptions> for ReportRequest {
    fn from(ReportOptions { reference, epsilon, by }: ReportOptions) -> Self {
        Self { reference, epsilon, by, brief: false }
    }
}

#[derive(clap::Args, Default)]
pub struct Report {
    #[command(flatten)]
    options: ReportOptions,
    /// Also write the report, with its charts, as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// What to put in the HTML file that would stay out, separated by commas
    #[arg(long, value_name = "PARTS", value_delimiter = ',', requires = "html")]
    with: Vec<With>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum With {
    Ids,
    Names,
}

#[derive(serde::Serialize)]
struct FullReport<'a> {
    #[serde(flatten)]
    report: &'a report::Report,
    hesitation: Option<HesitationReport>,
}

impl Report {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let request = self.options.into();
        let layout::LaidOutReport { report, pages } = &match self.html {
            None => layout::run(context, request)?,
            Some(path) => {
                let [ids, names] = [With::Ids, With::Names].map(|part| self.with.contains(&part));
                let wrote = format!("Wrote {}.", path.display());
                let done = html::export(context, html::HtmlExport { request, ids, names, path, overwrite: true })?;
                console.note(wrote + &who_is_who("file", &done.pseudonyms));
                console.notes(&done.notes);
                done.original
            }
        };
        console.notes(&report.notes);
        if report.variables.iter().any(|variable| variable.development_items > 0) {
            console.note("To draw a fresh sample, change sample.seed in study.yaml.");
        }
        let mut headlines = report.variables.iter().map(|variable| &variable.headline);
        if headlines.any(|headline| headline.reference.is_none() && !headline.reference_candidates.is_empty()) {
            console.note("Choose the reference with `--reference CODER`.");
        }
        console.result(&FullReport { report, hesitation: hesitation::run(context, ())? }, |full| {
            let items = count(report.items, "item");
            let head = format!("{}: a sample of {} from {items}\n", report.study, report.sample);
            head + &pages.iter().map(page).chain(full.hesitation.iter().map(describe_hesitation)).collect::<String>()
        })
    }
}

/// Gives the lines that tell the owner the name behind each pseudonym, each after a line break.
pub fn who_is_who(published: &str, pseudonyms: &[Pseudonym]) -> String {
    let key: String = pseudonyms.iter().map(|one| format!("\n  {}  {}", one.pseudonym, one.name)).collect();
    if key.is_empty() { key } else { format!("\nThe {published} does not say who is who:{key}") }
}

fn page(VariablePage { id, question, summary, sections, .. }: &VariablePage) -> String {
    let summary: String = summary.iter().map(|sentence| table::paragraph(sentence)).collect();
    format!("\n== {id}: {question}\n{summary}{}", sections.iter().map(section).collect::<String>())
}

fn section(ReportSection { title, findings, tables, explanation, .. }: &ReportSection) -> String {
    let tables = tables.iter().filter(|table| !table.title.starts_with("The errors of")).map(draw);
    let findings = findings.iter().map(|finding| table::paragraph(finding));
    let explanation = tables.clone().next().map(|_| format!("\n{}", table::paragraph(explanation)));
    format!("\n{title}\n{}", findings.chain(tables).chain(explanation).collect::<String>())
}

fn draw(ReportTable { title, columns, rows }: &ReportTable) -> String {
    // The terminal leaves out the plots, whose figures are in the columns beside them.
    let kept = Vec::from_iter((0..columns.len()).filter(|&at| !columns[at].starts_with("0|")));
    let text = |ReportCell { text, note, .. }: &ReportCell| {
        if note.is_empty() { text.clone() } else { format!("{text} ({note})") }
    };
    let lines = rows.iter().map(|row| kept.iter().filter_map(|&at| row.get(at)).map(text).collect());
    let header = kept.iter().map(|&at| columns[at].clone()).collect();
    let is_words = |cell: &&ReportCell| matches!(cell.look, CellStyle::Words | CellStyle::Strong);
    let left = rows.first().map_or(1, |row| kept.iter().filter_map(|&at| row.get(at)).take_while(is_words).count());
    let title = if title.is_empty() { String::new() } else { format!("  {title}\n") };
    format!("\n{title}{}", table::render_rows(header, left, lines))
}

fn describe_hesitation(HesitationReport { summary, items, .. }: &HesitationReport) -> String {
    let rows = items.iter().take(10).map(|HesitantItem { item, coder, hesitation, disagreement, signals, .. }| {
        let hesitation = format!("{hesitation:.2}");
        let differ = disagreement.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share));
        let (silences, changes) = (signals.silent_segments, signals.changes_of_mind);
        row![item, coder, hesitation, signals.fillers, signals.hedges, silences, changes, differ]
    });
    let columns = ["Item", "Coder", "Hesitation", "Fillers", "Hedges", "Silences", "Changes", "Others differ"];
    format!("\nThe most hesitant items\n  {summary}\n\n{}\n", table::render(columns, 2, rows))
}
