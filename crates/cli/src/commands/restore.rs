//! `moot restore` lists a study's snapshots, or goes back to one.

use moot_base::Result;
use moot_engine::study::Context;
use moot_engine::study::restore::{self, Restored, SnapshotLine};

use crate::console::{Console, count, duration};
use crate::table;

#[derive(clap::Args)]
pub struct Restore {
    /// The snapshot's number; 1 is the newest
    #[arg(value_name = "N", default_value_t = 1)]
    number: usize,
    /// List the snapshots, and change nothing
    #[arg(long, conflicts_with = "number")]
    list: bool,
}

impl Restore {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        match self.list {
            true => console.result(&restore::list(context, ())?, |lines| listing(lines)),
            false => console.result(&restore::run(context, self.number)?, outcome),
        }
    }
}

fn age(line: &SnapshotLine) -> String {
    format!("{} ago", duration(line.seconds_ago as f64))
}

fn listing(lines: &[SnapshotLine]) -> String {
    if lines.is_empty() {
        return "There are no snapshots.".into();
    }
    let rows = lines.iter().map(|line| [line.number.to_string(), age(line), line.file.display().to_string()]);
    table::render(["N", "Made", "File"], 3, rows)
}

fn outcome(Restored { snapshot, items, replaced, recordings_set_aside }: &Restored) -> String {
    let mut text = format!("Restored the snapshot from {}, with {}.", age(snapshot), count(*items, "item"));
    if let Some(replaced) = replaced {
        text += &format!("\nThe file that it replaced is now {}.", replaced.display());
    }
    if *recordings_set_aside > 0 {
        text +=
            &format!("\nMoved {} that it does not know into snapshots/.", count(*recordings_set_aside, "recording"));
    }
    text
}
