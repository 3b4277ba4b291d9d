use moot_engine::codebook::{self, LabelsHold};
use moot_engine::{Context, Result};

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Codebook {
    /// People's labels of an edited variable still hold, and count as current
    Keep { variable: String },
    /// People's labels of an edited variable no longer hold; they are kept, as outdated
    Outdate { variable: String },
}

impl Codebook {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        let holds = matches!(self, Self::Keep { .. });
        let (Self::Keep { variable } | Self::Outdate { variable }) = self;
        codebook::rule_on_labels(context, LabelsHold { variable: variable.clone(), holds })?;
        console.result(&serde_json::json!({ "variable": variable, "holds": holds }), |_| {
            format!(
                "People's earlier labels of \"{variable}\" {}.",
                if holds { "count as current" } else { "are outdated" }
            )
        })
    }
}
