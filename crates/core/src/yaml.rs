//! The YAML files that people edit, read with errors that they can act on.

use serde::{Serialize, de::DeserializeOwned};
use serde_saphyr::{Error, RenderOptions, SnippetMode, UserMessageFormatter};

use crate::problem::{Problem, listing, nearest};

pub fn parse<T: DeserializeOwned>(source: &str) -> Result<T, Problem> {
    // The default budget of nodes is below what a codebook within Moot's limits may hold.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_nodes: 4_000_000, max_events: 8_000_000 },
    };
    serde_saphyr::from_str_with_options(source, options).map_err(|error| Problem {
        line: error.location().map(|location| location.line()),
        ..explain(error.without_snippet())
    })
}

pub fn render(content: &impl Serialize) -> String {
    serde_saphyr::to_string(content).expect("settings and codebooks are plain maps and lists")
}

fn explain(error: &Error) -> Problem {
    match error {
        Error::SerdeUnknownField { field, expected, .. } => Problem::new(
            format!("unknown key \"{field}\""),
            format!(
                "Did you mean \"{}\"? The keys here are {}.",
                nearest(field, expected.iter().copied()).unwrap_or_default(),
                listing(expected.iter().copied())
            ),
        ),
        Error::SerdeMissingField { field, .. } => {
            Problem::new(format!("\"{field}\" is missing"), format!("Add a line \"{field}: …\" to this entry."))
        }
        _ => {
            let mut options = RenderOptions::new(&UserMessageFormatter);
            options.snippets = SnippetMode::Off;
            let rendered = error.render_with_options(options);
            let cause = rendered.rsplit_once(" at line ").map_or(&*rendered, |(cause, _)| cause);
            Problem::new(
                cause,
                "Check the spelling and indentation there, and put quotes around text that holds a colon.",
            )
        }
    }
}
