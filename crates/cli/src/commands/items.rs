//! `moot items` takes items out of the study.

use moot_base::Result;
use moot_engine::study::Context;
use moot_engine::study::repairs::items::{self, ItemChoice};

use crate::{act, console::Console};

#[derive(clap::Subcommand)]
pub enum Items {
    /// Take items and their labels out of the study; `moot undo` brings them back
    #[command(group = clap::ArgGroup::new("which").required(true).multiple(true))]
    Remove {
        /// The items' ids
        #[arg(value_name = "ID", group = "which")]
        ids: Vec<String>,
        /// The items that have this value in a column; may be repeated
        #[arg(long = "where", value_name = "COL=VALUE", value_parser = super::pair, group = "which")]
        having: Vec<(String, String)>,
        /// The problems of traces that an earlier Moot made items of; their traces stay
        #[arg(long, group = "which", conflicts_with_all = ["ids", "having"])]
        problems: bool,
    },
}

impl Items {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let Self::Remove { ids, having, problems } = self;
        let choice = ItemChoice { ids, having };
        act::run(context, console, |context| match problems {
            true => items::set_problems_apart(context, ()),
            false => items::remove(context, choice.clone()),
        })
    }
}
