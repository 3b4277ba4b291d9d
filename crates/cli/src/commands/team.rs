//! `moot team` assigns items to coders, and shows their progress.

use clap::Subcommand;
use moot_base::Result;
use moot_engine::people::team::{AssignRequest, TeamCoder};
use moot_engine::people::{PeopleContext, team};

use super::rooms::alpha;
use crate::console::{Console, count};
use crate::table::{self, row};

#[derive(Subcommand)]
pub enum Team {
    /// Share items out among coders; what they have labelled or taken away in a pack stays theirs
    Assign {
        /// The whole team
        #[arg(long, value_name = "A,B,C", value_delimiter = ',', required_unless_present = "coder")]
        coders: Vec<String>,
        /// One more of the team, whose name may have a comma; may be repeated
        #[arg(long, value_name = "NAME")]
        coder: Vec<String>,
        /// How many coders label a shared item [default: 2, or 1 for a team of one]
        #[arg(long, value_name = "N")]
        overlap: Option<usize>,
        /// The percentage of items that are shared; each of the others goes to one coder
        #[arg(long, value_name = "PERCENT", default_value_t = 100)]
        shared: u8,
        /// Assign every item, and not only the sample
        #[arg(long)]
        corpus: bool,
    },
    /// Show each coder's progress, and their agreement so far
    Status,
}

impl Team {
    pub fn run(self, context: &PeopleContext, console: &Console) -> Result<()> {
        let team = match self {
            Self::Assign { coders, coder, overlap, shared, corpus } => {
                let coders = [coders, coder].concat();
                team::assign(context, AssignRequest { overlap, coders, corpus, shared })?
            }
            Self::Status => team::progress(context, ())?,
        };
        console.notes(&team.notes);
        console.result(&team, describe)
    }
}

fn describe(team: &team::Team) -> String {
    if team.coders.is_empty() {
        return "Nobody has an assignment. `moot team assign --coders A,B` shares the sample out.".into();
    }
    let row = |coder: &TeamCoder| {
        let through = [coder.joined.then_some("browser"), coder.packed.then_some("pack")].into_iter().flatten();
        row![coder.name, Vec::from_iter(through).join(", "), coder.assigned, coder.finished]
    };
    let table = table::render(["Coder", "Through", "Assigned", "Finished"], 2, team.coders.iter().map(row));
    let items = count(team.items, "item");
    let mut text = format!("{items} assigned, {} of them to several coders.\n\n{table}\n", team.shared_items);
    for (variable, agreement) in team.agreement.iter().filter(|(_, agreement)| agreement.items > 0) {
        text += &format!("Alpha for {variable} over {}: {}\n", count(agreement.items, "item"), alpha(&agreement.alpha));
    }
    text
}
