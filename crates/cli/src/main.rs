//! The `moot` command. Results go to stdout; progress and notes go to stderr.

mod act;
mod commands;
mod console;
mod remedy;
mod table;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};
use moot_base::Result;
use moot_engine::commands::Engine;
use moot_engine::people::access::Caller;
use moot_engine::study::restore::offer_if_damaged;

use commands::Command;
use console::Console;

/// Label text with a jury of local models.
#[derive(Parser)]
#[command(name = "moot", version)]
struct Arguments {
    /// The study's folder
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true)]
    study: PathBuf,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Say what would change, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
    /// Go on without asking
    #[arg(long, short, global = true)]
    yes: bool,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    if moot_models::servers::run_keeper_if_asked() {
        return ExitCode::SUCCESS;
    }
    let (matches, began) =
        (Arguments::command().get_matches_from(std::env::args_os().map(unlike_a_flag)), Instant::now());
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let console = Console::start(arguments.json, arguments.yes);
    let result = run(arguments, &console);
    let name = matches.subcommand_name().unwrap_or_default();
    moot_base::log::command(name, began.elapsed().as_secs_f64(), result.as_ref().err());
    console.finish(result)
}

/// Keeps a pair that starts with a negative number, such as `-1=0`, from being read as a flag. Values are trimmed.
fn unlike_a_flag(argument: OsString) -> OsString {
    let is_pair = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.contains('=');
    let rest = argument.to_str().and_then(|text| text.strip_prefix('-')).filter(is_pair);
    rest.map(|rest| format!(" -{rest}").into()).unwrap_or(argument)
}

fn run(Arguments { study, command, dry_run, .. }: Arguments, console: &Console) -> Result<()> {
    let engine = Arc::new(Engine::for_user()?);
    moot_server::install(&engine);
    let mut context = engine.context(study.clone(), console.task(), Caller::Local);
    context.base.is_preview = dry_run;
    let result = command.run(context, console);
    engine.shut_down();
    result.map_err(|error| offer_if_damaged(&study, error))
}

#[test]
fn the_reference_page_is_current() {
    fn describe(command: &mut clap::Command, page: &mut String) {
        if !command.has_subcommands() {
            let (name, help) = (command.get_bin_name().unwrap().to_owned(), command.render_help().to_string());
            let is_common = |line: &str| {
                ["-C <DIR>", "--json", "--dry-run", "-y, --yes", "-h, --help"].iter().any(|flag| line.starts_with(flag))
            };
            let own = help.lines().map(str::trim_end).filter(|line| !is_common(line.trim_start()));
            let own = own.collect::<Vec<_>>().join("\n");
            let own = own.trim_end().trim_end_matches("Options:").trim_end();
            *page += &format!("\n## {name}\n\n```text\n{own}\n```\n");
        }
        command.get_subcommands_mut().filter(|sub| sub.get_name() != "help").for_each(|sub| describe(sub, page));
    }
    let mut page = String::from(
        "# Command reference\n\nGenerated from `moot --help`. Every command takes `-C DIR`, the study's folder (by default the \
         current one),\nand `--json`. Those that change the items, the coders or the codebook take `--dry-run`, which says what would \
         change,\nand `--yes`, which goes on without asking. Results go to stdout, and progress and notes to stderr. A failure exits with 1 and gives \
         its cause and\na remedy; under `--json` it is one line on stderr, `{\"error\": {\"code\", \"message\", \"hint\", \"remedy\"}}`. \
         A mistake in the\narguments exits with 2, and Ctrl-C with 130.\n",
    );
    let mut command = Arguments::command();
    command.build();
    describe(&mut command, &mut page);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");
    if std::fs::read_to_string(path).ok().as_ref() != Some(&page) {
        std::fs::write(path, page).unwrap();
        panic!("docs/commands.md was out of date and has been rewritten: commit it");
    }
}
