//! `moot coders` lists the coders, and renames, merges or removes one.

use moot_base::Result;
use moot_engine::study::Context;
use moot_engine::study::repairs::coders::{self, CoderLine, CoderRepair};
use moot_engine::study::store::{CoderKind, CoderOrigin};

use super::import::Kind;
use crate::act;
use crate::console::{Console, grouped};
use crate::table::{self, row};

#[derive(clap::Subcommand)]
pub enum Coders {
    /// List the people and models, with the number of their labels
    List,
    /// Give a coder another name; all their work stays theirs
    Rename { old: String, new: String },
    /// Say whether an imported coder is a person or a model
    Kind { name: String, kind: Kind },
    /// Make two coders one; where both labelled an item, the label of INTO stands
    Merge { from: String, into: String },
    /// Take a coder and their work out of the study; `moot undo` brings them back
    Remove { name: String },
}

impl Coders {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let repair = match self {
            Self::List => return console.result(&coders::list(context, ())?, |coders| describe(coders)),
            Self::Rename { old, new } => CoderRepair::Rename { coder: old, name: new },
            Self::Kind { name, kind } => CoderRepair::Kind { coder: name, kind: kind.into() },
            Self::Merge { from, into } => CoderRepair::Merge { coder: from, into },
            Self::Remove { name } => CoderRepair::Remove { coder: name },
        };
        act::run(context, console, |context| coders::repair(context, repair.clone()))
    }
}

fn describe(coders: &[CoderLine]) -> String {
    if coders.is_empty() {
        return "Nobody has labelled anything yet.".into();
    }
    let row = |CoderLine { name, kind, origin, labels, work, .. }: &CoderLine| {
        let kind = kind.map_or("", |kind| if kind == CoderKind::Human { "human" } else { "model" });
        let from =
            origin.map_or(&**work, |origin| if origin == CoderOrigin::Imported { "imported" } else { "in Moot" });
        row![name, kind, from, grouped(*labels)]
    };
    table::render(["Coder", "Kind", "Work", "Labels"], 3, coders.iter().map(row))
}
