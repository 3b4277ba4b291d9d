//! `moot status` says where the study stands, and what to do next.

use moot_base::Result;
use moot_core::problem::listing;
use moot_engine::commands::overview::{self, Overview};
use moot_engine::study::Context;

use crate::console::{Console, count, grouped};

pub fn run(context: &Context, console: &Console) -> Result<()> {
    let overview = overview::run(context, ())?;
    console.notes(&overview.edited.iter().filter_map(|edited| edited.question()).collect::<Vec<_>>());
    console.notes(&overview.notes);
    console.result(&overview, describe)
}

fn describe(study: &Overview) -> String {
    let listed = |names: Vec<&str>| if names.is_empty() { "none".into() } else { listing(names) };
    let variables = listed(study.codebook.variables.iter().map(|variable| variable.id.as_str()).collect());
    let coders = listed(study.coders.iter().map(|coder| coder.name.as_str()).collect());
    let members = listed(study.settings.jury.members.iter().map(String::as_str).collect());
    let decided = study.decided.iter().copied().min().unwrap_or(0);
    let no_variables = study.codebook.variables.is_empty();
    let next = match &study.sample_problem {
        Some(problem) => format!("{problem}. {}", problem.hint),
        None if (no_variables || study.items == 0) && study.traces > 0 => {
            "moot traces judge, or moot traces score".into()
        }
        None if study.items == 0 => "moot import items FILE".into(),
        None if no_variables => "write the variables in codebook.yaml".into(),
        None if study.running => "wait for the run that is under way".into(),
        None if study.settings.jury.members.is_empty() => "moot jury run --members A,B,C".into(),
        None if study.edited.iter().any(|edited| edited.holds.is_none()) => {
            "moot codebook keep VARIABLE, or moot codebook outdate VARIABLE".into()
        }
        None if study.waiting_jury.as_ref() == Some(&study.settings.jury.members) && study.corpus_labelled => {
            "moot jury run --corpus, or moot jury adopt".into()
        }
        None if decided < study.sample || study.jury != study.settings.jury.members || study.has_stale_decisions => {
            "moot jury run".into()
        }
        None if study.to_review > 0 => {
            format!("moot report, or moot supervisor export FILE ({} to review)", study.to_review)
        }
        None => "moot report, or moot export decisions".into(),
    };
    let corpus = match study.items > study.sample as u64 && decided == study.sample && decided > 0 {
        true if study.corpus_labelled => " of the sample, and all others".into(),
        true if study.corpus_unlabelled > 0 => format!(
            " of the sample; {} of the others failed, which `moot jury run --corpus --retry-failed` asks again",
            count(study.corpus_unlabelled, "decision")
        ),
        true => " of the sample; `moot jury plan` compares the ways to label the others".into(),
        false => String::new(),
    };
    format!(
        "{}\n  Items      {}, with {} in the sample\n  Variables  {variables}\n  Coders     {coders}\n  Jury       {members}\n  \
         Decided    {}{corpus}\n  Traces     {}\nNext: {next}",
        study.name,
        grouped(study.items),
        grouped(study.sample),
        count(decided, "item"),
        study.traces
    )
}
