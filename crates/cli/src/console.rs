//! Prints results, notes, progress and errors to the terminal, and handles Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use moot_base::{Code, Note, ProgressUnit, Result, Task, task::Progress};
use serde::Serialize;
use serde_json::{json, to_string};

pub use moot_core::problem::{count, grouped};

use crate::remedy::with_remedy;

const INTERRUPTED: u8 = 130;
const REFRESH: Duration = Duration::from_millis(250);
/// How often progress is written where stderr is a file or a pipe.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Console {
    json: bool,
    /// Whether the person has said in advance to go on.
    consent: bool,
    task: Arc<Task>,
    bar: ProgressBar,
}

impl Console {
    pub fn start(json: bool, consent: bool) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:24} {wide_msg}").expect("the template is valid");
        let console = Self { json, consent, task: Arc::default(), bar: ProgressBar::no_length().with_style(style) };

        let (task, asked) = (console.task(), AtomicBool::new(false));
        let stop = move || {
            if asked.swap(true, Ordering::Relaxed) { std::process::exit(INTERRUPTED.into()) } else { task.stop() }
        };
        // Without the handler Ctrl-C kills the process, which also loses nothing.
        let _ = ctrlc::set_handler(stop);
        let watcher = console.clone();
        std::thread::spawn(move || watcher.watch());
        console
    }

    pub fn task(&self) -> Arc<Task> {
        self.task.clone()
    }

    pub fn has_consent(&self) -> bool {
        self.consent
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints a command's result as JSON, or else in the words that `text` gives.
    pub fn result<T: Serialize>(&self, result: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        self.clear_progress();
        self.part(result, text)
    }

    /// Prints one of several results, while the work goes on.
    pub fn part<T: Serialize>(&self, result: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        let shown = if self.json { to_string(result).map_err(io::Error::from)? } else { printable(&text(result)) };
        Ok(self.bar.suspend(|| writeln!(io::stdout(), "{}", shown.trim_end()))?)
    }

    /// Asks a question. Any answer but yes counts as no, and so does the end of the input.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        let mut answer = String::new();
        self.bar.suspend(|| {
            write!(io::stderr(), "{} [y/N] ", printable(question))?;
            io::stdin().read_line(&mut answer)
        })?;
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    pub fn note(&self, note: impl Into<Note>) {
        let Note { text, remedy } = note.into();
        self.print_stderr(&format!("note: {}", with_remedy(&text, remedy.as_ref())));
    }

    pub fn notes(&self, notes: &[impl Into<Note> + Clone]) {
        notes.iter().cloned().for_each(|note| self.note(note));
    }

    pub fn finish(&self, result: Result<()>) -> ExitCode {
        self.clear_progress();
        let Err(mut error) = result else { return ExitCode::SUCCESS };
        error.hint = with_remedy(&error.hint, error.remedy.as_ref());
        match error.code {
            // The user did not ask to stop, so the program that reads the output has closed the pipe.
            Code::Stopped if self.task.check().is_ok() => return ExitCode::SUCCESS,
            _ if self.json => self.print_stderr(&json!({ "error": error }).to_string()),
            Code::Stopped => self.print_stderr(&format!("Stopped. {}", error.hint)),
            _ => self.print_stderr(&format!("error: {}\n{}", error.message, error.hint)),
        }
        if error.code == Code::Stopped { INTERRUPTED.into() } else { ExitCode::FAILURE }
    }

    fn clear_progress(&self) {
        self.notes(&self.task.take_notes());
        self.bar.finish_and_clear();
    }

    fn print_stderr(&self, line: &str) {
        // There is nowhere left to report a broken stderr.
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{}", printable(line)));
    }

    fn watch(&self) {
        let mut logged = Instant::now();
        while !self.bar.is_finished() {
            self.notes(&self.task.take_notes());
            let progress = self.task.progress();
            if !progress.step.is_empty() && io::stderr().is_terminal() {
                self.bar.update(|state| {
                    state.set_len(progress.total.max(1));
                    state.set_pos(progress.done);
                });
                self.bar.set_prefix(printable(&progress.step));
                self.bar.set_message(describe(&progress));
            } else if !progress.step.is_empty() && logged.elapsed() > LOG_INTERVAL {
                logged = Instant::now();
                self.print_stderr(format!("{}: {}", progress.step, describe(&progress)).trim_end_matches([':', ' ']));
            }
            std::thread::sleep(REFRESH);
        }
    }
}

fn describe(Progress { done, total, unit, per_second, seconds_left, detail, .. }: &Progress) -> String {
    let amount = |number: u64| match unit {
        ProgressUnit::Bytes => DecimalBytes(number).to_string(),
        ProgressUnit::Items => grouped(number),
    };
    let rate = per_second.map(|rate| match unit {
        ProgressUnit::Bytes => format!("{}/s", DecimalBytes(rate as u64)),
        ProgressUnit::Items => format!("{:.1} a minute", 60.0 * rate),
    });
    let share = (*total > 0).then(|| format!("{} of {}", amount(*done), amount(*total)));
    let left = seconds_left.map(|seconds| format!("{} left", duration(seconds)));
    let parts = [share, rate, left, Some(detail.clone()).filter(|detail| !detail.is_empty())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn duration(seconds: f64) -> String {
    match seconds.max(0.0) {
        seconds @ ..10.0 => format!("{seconds:.1} s"),
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

/// Replaces control characters, so that text from users and models cannot command the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
