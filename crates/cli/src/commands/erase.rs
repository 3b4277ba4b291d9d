//! `moot erase` erases recordings, items or a coder for good.

use moot_base::Result;
use moot_engine::study::Context;
use moot_engine::study::repairs::erase::{self, Erased, Erasure};
use moot_engine::study::repairs::items::ItemChoice;

use crate::act::{self, Asking};
use crate::console::{Console, count};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Erase {
    /// Whose recordings or work to erase
    #[arg(long, value_name = "NAME")]
    coder: Option<String>,
    /// With --coder, their recordings of this item; without, the item itself
    #[arg(long, value_name = "ID", group = "which")]
    item: Option<String>,
    /// The coder's recordings of every item; their labels stay
    #[arg(long, group = "which", requires = "coder")]
    all: bool,
    /// All that the coder made, and their name
    #[arg(long, group = "which", requires = "coder")]
    everything: bool,
    /// These items, with all that was made from them
    #[arg(long, value_name = "ID", num_args = 1.., group = "which", conflicts_with = "coder")]
    items: Vec<String>,
    /// The items that have this value in a column, such as a participant's; may be repeated
    #[arg(long = "where", value_name = "COL=VALUE", value_parser = super::pair, group = "which", conflicts_with = "coder")]
    having: Vec<(String, String)>,
}

act::acted!(Erased);

impl Erase {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let Self { coder, item, everything, items, having, .. } = self;
        let erasure = match coder {
            Some(coder) if everything => Erasure::Coder { coder },
            Some(coder) => Erasure::Recordings { coder, item },
            None => Erasure::Items(ItemChoice { ids: items.into_iter().chain(item).collect(), having }),
        };
        let is_recordings = matches!(erasure, Erasure::Recordings { .. });
        let asking = if is_recordings { Asking::Never } else { Asking::Always };
        let erased = act::confirmed(context, console, asking, |context, _| erase::run(context, erasure.clone()))?;
        act::report(context, console, &erased, |erased| match is_recordings {
            true => format!("Erased the recordings of {}.", count(erased.items, "item")),
            false => {
                format!("{} Backups, exports and packs that were made earlier are not reached.", act::summary(erased))
            }
        })
    }
}
