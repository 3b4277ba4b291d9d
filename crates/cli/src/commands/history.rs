//! `moot history` lists the study's actions, and `moot undo` takes one back.

use jiff::{Timestamp, tz::TimeZone};
use moot_base::Result;
use moot_engine::study::repairs::{self, ActionLine, HistoryQuery, UndoRequest, Undone};
use moot_engine::study::{Context, history::ActionOutcome};

use crate::act::{self, Acted, Asking};
use crate::console::Console;

#[derive(clap::Args)]
pub struct History {
    /// List only the latest N
    #[arg(long, value_name = "N")]
    last: Option<usize>,
}

impl History {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let actions = repairs::history(context, HistoryQuery { before: None, limit: self.last.unwrap_or(usize::MAX) })?;
        console.result(&actions, |actions| match actions.first() {
            None => "Nothing has been done in this study yet.".into(),
            Some(latest) => actions.iter().map(|action| describe(action, latest.number.to_string().len())).collect(),
        })
    }
}

fn describe(ActionLine { number, person, at, summary, sentences, undone_by, .. }: &ActionLine, width: usize) -> String {
    let time = Timestamp::from_millisecond(*at as i64).unwrap_or_default().to_zoned_datetime(TimeZone::system());
    let undone = undone_by.map(|by| format!(" (undone by {by})")).unwrap_or_default();
    let effect: String = sentences.iter().map(|sentence| format!("{:width$}  {sentence}\n", "")).collect();
    format!("{:>width$}  {}  {person}  {summary}{undone}\n{effect}", number.0, time.strftime("%F %R"))
}

#[derive(clap::Args)]
pub struct Undo {
    /// The action's number in the history [default: the latest, even if that is an undo]
    #[arg(value_name = "N")]
    number: Option<u32>,
}

impl Acted for Undone {
    fn outcome(&self) -> &ActionOutcome {
        &self.outcome
    }

    fn warnings(&self) -> Vec<String> {
        let effect = if self.later.is_empty() { self.outcome.warnings() } else { self.outcome.sentences.clone() };
        let first = (!effect.is_empty() || !self.later.is_empty()).then(|| format!("{}.", self.outcome.summary));
        first.into_iter().chain(effect).chain(later_work(self)).collect()
    }
}

fn later_work(Undone { later, .. }: &Undone) -> Option<String> {
    (!later.is_empty()).then(|| format!("Later work rests on it, and is taken back too: {}.", later.join("; ")))
}

impl Undo {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let number = self.number.map(|number| i64::from(number).into());
        let undo = |context: &Context, with_later| repairs::undo(context, UndoRequest { number, with_later });
        let mut undone = act::confirmed(context, console, Asking::IfAnythingLeaves, undo)?;
        undone.outcome.sentences.extend(later_work(&undone));
        if let Some(action) = undone.outcome.action {
            console.note(format!("This is action {action}, so `moot undo {action}` takes it back."));
        }
        act::report(context, console, &undone, act::summary)
    }
}
