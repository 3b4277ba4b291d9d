//! `moot codebook` renames categories, and records whether labels still hold after a variable was edited.

use std::collections::BTreeMap;

use moot_base::Result;
use moot_engine::study::codebook::{self, CarryoverAnswered, CodebookRename};
use moot_engine::study::{Context, history::carryover::CarryoverAnswer};

use crate::act::{self, Asking};
use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Codebook {
    /// Rename categories, all at once, and keep every label, vote and ruling; two values to one is a merge
    Rename {
        variable: String,
        #[arg(value_name = "OLD=NEW", value_parser = super::pair, required_unless_present = "id")]
        values: Vec<(String, String)>,
        /// A new id for the variable itself
        #[arg(long, value_name = "NEW")]
        id: Option<String>,
    },
    /// People's labels of an edited variable still hold; votes and rulings stand until a run asks again
    Keep {
        variable: String,
        /// A category whose value was changed
        #[arg(long, value_name = "OLD=NEW", value_parser = super::pair)]
        rename: Vec<(String, String)>,
        /// Only the spelling changed, so votes and rulings hold for good
        #[arg(long)]
        votes: bool,
    },
    /// The earlier labels of an edited variable no longer hold; they are kept, as outdated
    Outdate { variable: String },
}

act::acted!(CarryoverAnswered);

impl Codebook {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let answer = match self {
            Self::Rename { variable, values, id } => {
                let rename = CodebookRename { variable, id, values };
                return act::run(context, console, |context| codebook::rename(context, rename.clone()));
            }
            Self::Keep { variable, rename, votes } => {
                CarryoverAnswer { variable, holds: true, votes, renames: BTreeMap::from_iter(rename) }
            }
            Self::Outdate { variable } => {
                CarryoverAnswer { variable, holds: false, votes: false, renames: BTreeMap::new() }
            }
        };
        let work = |context: &Context, _| codebook::rule_on_labels(context, answer.clone());
        let answered = act::confirmed(context, console, Asking::IfAnythingLeaves, work)?;
        let state = match (answer.holds, answered.lost_values.is_empty()) {
            (true, true) => "count as current",
            (true, false) => "count as current, but for those whose category is gone",
            (false, _) => "are outdated",
        };
        act::report(context, console, &answered, |_| {
            format!("People's earlier labels of \"{}\" {state}.", answer.variable)
        })
    }
}
