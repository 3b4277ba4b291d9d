use indicatif::DecimalBytes;
use moot_engine::models::{self, Model, ModelKind, add::NewModel};
use moot_engine::{Context, Result};

use crate::{console::Console, table};

#[derive(clap::Subcommand)]
pub enum Models {
    /// List the installed models, and suggest a jury for this machine
    List,
    /// Download or import a model; an interrupted download resumes
    Add {
        /// An Ollama name, a speech model such as base.en, hf:OWNER/REPO, a folder of safetensors or a GGUF file
        source: String,
        /// The name to install it under
        #[arg(long)]
        name: Option<String>,
    },
}

impl Models {
    pub fn run(self, context: &Context, console: &Console) -> Result<()> {
        match self {
            Self::List => console.result(&models::list(context, ())?, describe),
            Self::Add { source, name } => console
                .result(&models::add::run(context, NewModel { source, name })?, |model| {
                    format!("{} is installed ({}).", model.name, DecimalBytes(model.size))
                }),
        }
    }
}

fn describe(models: &models::Models) -> String {
    let row = |model: &Model| {
        let kind = match model.kind {
            ModelKind::Chat => "chat",
            ModelKind::Embedding => "embedding",
            ModelKind::Speech => "speech",
            ModelKind::Cloud => "cloud (refused)",
        };
        let context = model.context.map(|tokens| tokens.to_string()).unwrap_or_default();
        [
            model.name.clone(),
            kind.into(),
            model.family.clone(),
            model.parameters.clone(),
            context,
            DecimalBytes(model.size).to_string(),
        ]
    };
    let mut text = match models.installed.is_empty() {
        true => "No model is installed.\n".into(),
        false => table::render(
            ["Model", "Kind", "Family", "Parameters", "Context", "Size"],
            3,
            models.installed.iter().map(row),
        ),
    };
    text += &format!(
        "\nFor {} of memory, Moot suggests this jury (`moot models add NAME`):\n",
        DecimalBytes(models.memory)
    );
    for model in &models.suggested {
        let state =
            if model.installed { "installed".into() } else { format!("{} to download", DecimalBytes(model.size)) };
        text += &format!("  {} ({state}; {})\n", model.name, model.licence);
    }
    text
}
