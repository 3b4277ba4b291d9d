//! `moot jury` plans or runs the jury.

mod forecast;

use clap::{Args, Subcommand, ValueEnum};
use moot_base::{Code, Error, Result};
use moot_core::settings::EvidenceForm;
use moot_engine::juries::codebook::decide::RunSummary;
use moot_engine::juries::codebook::plan::{JuryPlan, MemberPlan};
use moot_engine::juries::codebook::{JuryRequest, corpus, plan, run};
use moot_engine::study::{Context, repairs, store::CorpusStrategy};

use crate::console::{Console, count, duration, grouped};
use crate::table::{self, row};

#[derive(Subcommand)]
pub enum Jury {
    /// Give the calls, tokens and time that a run would take, and the time and errors of each way to label the corpus
    Plan(Options),
    /// Ask for every vote and deliberation that the sample lacks, or with --corpus label every item; Ctrl-C pauses
    Run(Options),
    /// Let the jury that ran last take the place of an earlier one that labelled the corpus
    Adopt,
}

#[derive(Args)]
pub struct Options {
    /// The members, of whom the first presides; a run saves them in study.yaml
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    members: Option<Vec<String>>,
    /// Whether members pick a numbered sentence or copy a quotation; a run saves it in study.yaml
    #[arg(long)]
    evidence: Option<Evidence>,
    /// Have members reason before they vote, which gives a trace of each; a run saves it in study.yaml
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    reasoning: Option<bool>,
    /// After the sample, label every other item, sparing the calls that would not change the answer
    #[arg(long)]
    corpus: bool,
    /// Put every item through the complete protocol
    #[arg(long, requires = "corpus", conflicts_with_all = ["apprentice", "no_apprentice", "tolerance"])]
    full: bool,
    /// The embedding model that the apprentice learns on; a run saves it in study.yaml [default: the largest installed]
    #[arg(long, value_name = "MODEL", requires = "corpus")]
    apprentice: Option<String>,
    /// Have the jury label every item, stopping early where a majority agrees
    #[arg(long, requires = "corpus", conflicts_with_all = ["apprentice", "tolerance"])]
    no_apprentice: bool,
    /// The share of errors allowed among the apprentice's labels; a run saves it in study.yaml [default: the jury's own]
    #[arg(long, value_name = "SHARE", requires = "corpus")]
    tolerance: Option<f64>,
    /// Ask again where a reply was cut off or outside the schema
    #[arg(long)]
    retry_failed: bool,
    /// Ask again for the votes that an earlier Moot got under another wording of its prompt
    #[arg(long)]
    ask_again: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Evidence {
    Sentence,
    Quote,
}

impl From<Options> for JuryRequest {
    fn from(options: Options) -> Self {
        let Options { members, reasoning, apprentice, tolerance, retry_failed, ask_again, .. } = options;
        let strategy = if options.no_apprentice { CorpusStrategy::Early } else { CorpusStrategy::Apprentice };
        let corpus = options.corpus.then_some(if options.full { CorpusStrategy::Full } else { strategy });
        let evidence = options.evidence.map(|evidence| match evidence {
            Evidence::Sentence => EvidenceForm::Sentence,
            Evidence::Quote => EvidenceForm::Quote,
        });
        let members = members.map(|members| members.iter().map(|name| name.trim().into()).collect());
        Self { members, evidence, reasoning, corpus, apprentice, tolerance, retry_failed, ask_again }
    }
}

#[derive(serde::Serialize)]
struct FullPlan {
    #[serde(flatten)]
    sample: JuryPlan,
    corpus: Option<corpus::forecast::Forecast>,
}

impl Jury {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        match self {
            Self::Plan(options) => {
                let request = JuryRequest::from(options);
                let sample = plan::run(context, request.clone())?;
                console.notes(&sample.notes);
                let forecast = || corpus::forecast::run(context, request.clone());
                let corpus = match request.corpus {
                    Some(_) => forecast()?,
                    None if sample.items_to_ask > 0 => None,
                    // The user did not ask for a forecast, so its failure must not fail the plan.
                    None => forecast().inspect_err(|error| console.note(error.to_string())).unwrap_or_default(),
                };
                console.result(&FullPlan { sample, corpus }, |FullPlan { sample, corpus }| {
                    describe_plan(sample) + &corpus.as_ref().map(forecast::describe).unwrap_or_default()
                })
            }
            Self::Adopt => crate::act::run(context, console, |context| repairs::adopt_jury(context, ())),
            Self::Run(options) => {
                let summary = run::run(context, options.into())?;
                console.result(&summary, describe_run)?;
                console.notes(&summary.failures);
                check_finished(summary.finished)
            }
        }
    }
}

pub fn check_finished(finished: bool) -> Result<()> {
    let paused = Error::new("the run is paused", "Every answer is kept, and running again asks only for the rest.");
    if finished { Ok(()) } else { Err(paused.with_code(Code::Stopped)) }
}

fn describe_plan(plan: &JuryPlan) -> String {
    let items = count(plan.items, "sample item");
    if plan.calls == 0 {
        return format!("Nothing needs asking: a run on the {items} would make no model call.");
    }
    let row = |member: &MemberPlan| match member.imported {
        true => row![member.name, "imported", "", ""],
        false => row![member.name, member.votes, member.deliberations, duration(member.seconds)],
    };
    format!(
        "{} of {items} need asking about.\n\n{}\nAbout {}, {} tokens read and {} written, in about {}.",
        grouped(plan.items_to_ask),
        table::render(["Member", "Votes", "Deliberations", "Time"], 1, plan.members.iter().map(row)),
        count(plan.calls, "call"),
        grouped(plan.input_tokens),
        grouped(plan.output_tokens),
        duration(plan.seconds)
    )
}

fn describe_run(summary: &RunSummary) -> String {
    let stages = summary.stages.iter().map(|(stage, items)| format!("{} {}", grouped(*items), stage.words()));
    let stages = Vec::from_iter(stages);
    let (decided, items) = (grouped(summary.decided), count(summary.items, "item"));
    let (time, calls) = (duration(summary.seconds), count(summary.usage.calls, "model call"));
    let mut text = format!("Decided {decided} of {items} in {time}, with {calls}.\n");
    if summary.embedded > 0 {
        text += &format!("Embedded {}.\n", count(summary.embedded, "item"));
    }
    if !stages.is_empty() {
        text += &format!("Decisions: {}.\n", stages.join(", "));
    }
    if summary.unlabelled > 0 {
        text += &format!("{} without a label, since no member had a vote.\n", count(summary.unlabelled, "decision"));
    }
    if summary.failed_votes > 0 {
        let votes = count(summary.failed_votes, "vote");
        text += &format!("{votes} failed. `moot report` lists the causes, and `--retry-failed` asks again.\n");
    }
    text
}
