//! Runs an action of the history from the terminal: it says the effect, asks where it should, and then acts.

use std::io::{self, IsTerminal};

use moot_base::{Code, Error, Remedy, Result};
use moot_engine::study::{Context, history::ActionOutcome};
use serde::Serialize;

use crate::console::Console;

/// A reply that has the outcome of an action in it.
pub trait Acted: Serialize {
    fn outcome(&self) -> &ActionOutcome;

    /// Gives the sentences that a person should read before they agree.
    fn warnings(&self) -> Vec<String> {
        let outcome = self.outcome();
        if outcome.effect.leaving.is_empty() { vec![] } else { outcome.sentences.clone() }
    }
}

impl Acted for ActionOutcome {
    fn outcome(&self) -> &ActionOutcome {
        self
    }
}

/// Implements `Acted` for replies whose field `outcome` is all that they have to say.
macro_rules! acted {
    ($($reply:ty),*) => {$(
        impl $crate::act::Acted for $reply {
            fn outcome(&self) -> &moot_engine::study::history::ActionOutcome {
                &self.outcome
            }
        }
    )*};
}
pub(crate) use acted;

/// When an action needs the person's word before it goes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Asking {
    Never,
    /// In a terminal, if it takes something out of the results.
    IfAnythingLeaves,
    /// Always, since it cannot be undone.
    Always,
}

/// Does an action. `work` is told whether the person has agreed, and is tried first if they have to be asked.
pub fn confirmed<T: Acted>(
    context: &Context,
    console: &Console,
    asking: Asking,
    work: impl Fn(&Context, bool) -> Result<T>,
) -> Result<T> {
    let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
    if context.is_preview || console.has_consent() || asking == Asking::Never || !can_ask && asking != Asking::Always {
        return work(context, console.has_consent());
    }
    let tried = work(&Context { is_preview: true, ..context.clone() }, false)?;
    let mut warnings = tried.warnings();
    if asking == Asking::Always {
        warnings.push("This cannot be undone.".into());
    }
    let said = warnings.join("\n");
    match can_ask {
        _ if warnings.is_empty() => work(context, false),
        true if console.confirm(&format!("{said}\nGo on?"))? => work(context, true),
        true => Err(Error::new("you chose not to go on", "Nothing was changed.")),
        false => Err(Error::new("nothing was erased, since that needs your word", said)
            .with(Remedy::Confirm)
            .with_code(Code::NeedsConsent)),
    }
}

/// Prints what an action did, or would do. `done` words it for one that was kept.
pub fn report<T: Acted>(
    context: &Context,
    console: &Console,
    reply: &T,
    done: impl FnOnce(&T) -> String,
) -> Result<()> {
    let outcome = reply.outcome();
    console.notes(&outcome.notes);
    console.result(reply, |reply| {
        let mut lines = vec![if context.is_preview { format!("Dry run: {}", summary(reply)) } else { done(reply) }];
        lines.extend(outcome.sentences.iter().cloned());
        lines.extend(context.is_preview.then(|| "Nothing was changed.".into()));
        lines.join("\n")
    })
}

pub fn summary(reply: &impl Acted) -> String {
    match &reply.outcome().summary {
        none if none.is_empty() => "There is nothing to change.".into(),
        summary => format!("{summary}."),
    }
}

/// Asks if need be, acts, and prints the action's own summary.
pub fn run<T: Acted>(context: &Context, console: &Console, work: impl Fn(&Context) -> Result<T>) -> Result<()> {
    let reply = confirmed(context, console, Asking::IfAnythingLeaves, |context, _| work(context))?;
    report(context, console, &reply, summary)
}
