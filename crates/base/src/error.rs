//! The one type of error, which the terminal, the window and the server all report.

use std::{fmt, io, panic::Location, path::Path};

use moot_core::problem::Problem;
use serde::Serialize;
use ts_rs::TS;

use crate::Remedy;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an error. A kind gets a code only if a client handles it differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Failed,
    /// The server is on another machine, and this user has not confirmed it.
    NeedsConsent,
    /// The file to write is already there.
    Exists,
    /// The user asked the work to stop.
    Stopped,
    /// The caller's role does not allow it.
    Forbidden,
    /// The desk must be opened again, as after a restart of the server.
    DeskClosed,
    /// No open room has the code.
    WrongCode,
    /// The caller has made too many requests, and may try again in a moment.
    TooOften,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(rename = "ErrorReply")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Advice on what to do, worded to suit both the window and the terminal.
    pub hint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub remedy: Option<Remedy>,
    /// The place in Moot's source that made the error, for the log.
    #[serde(skip)]
    pub made_at: &'static Location<'static>,
}

impl Error {
    #[track_caller]
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let made_at = Location::caller();
        Self { code: Code::Failed, message: message.into(), hint: hint.into(), remedy: None, made_at }
    }

    pub fn with(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    /// Puts a place, such as a file or a row, in front of the message.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// Adds a sentence to the hint, such as what became of the user's data.
    pub fn append_hint(self, words: &str) -> Self {
        Self { hint: format!("{} {words}", self.hint), ..self }
    }

    pub fn damaged_study() -> Self {
        let hint = "Restore the study's folder from a backup. With none, keep a copy of the folder as it is: \
                    SQLite's own tool can often recover most of it (sqlite.org/recovery.html).";
        Self::new(DAMAGED, hint)
    }

    pub fn is_damaged_study(&self) -> bool {
        self.message.ends_with(DAMAGED)
    }

    pub fn in_file(path: &Path, problem: Problem) -> Self {
        let line = problem.line.map(|line| format!(", line {line}")).unwrap_or_default();
        Self::from(problem).at(format!("{}{line}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::new(problem.message, problem.hint)
    }
}

impl From<moot_speech::Error> for Error {
    fn from(error: moot_speech::Error) -> Self {
        match error {
            moot_speech::Error::Io(error) => error.into(),
            moot_speech::Error::Other(message, hint) => Self::new(message, hint),
        }
    }
}

const DAMAGED: &str = "study.sqlite is damaged";
const DISK_FULL: &str = "Free some space on the disk and try again. What was stored before is safe.";
const CHECK_DISK: &str = "Check the disk, and try again.";
const NO_PERMISSION: &str = "Check that you may read and write there, or copy it to a folder of your own.";

impl From<io::Error> for Error {
    #[track_caller]
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        let hint = match error.kind() {
            NotFound => "Check the name and the folder.",
            PermissionDenied | ReadOnlyFilesystem => NO_PERMISSION,
            StorageFull | QuotaExceeded => DISK_FULL,
            FileTooLarge => "The drive holds no file this large. Use one formatted as exFAT, not FAT32.",
            IsADirectory => "Give a file, not a folder.",
            InvalidData => "Save the file as UTF-8 text.",
            _ => "Check the file and the disk, and try again.",
        };
        let code = if error.kind() == BrokenPipe { Code::Stopped } else { Code::Failed };
        let described = error.to_string();
        Self::new(described.split(" (os error").next().unwrap_or_default(), hint).with_code(code)
    }
}

impl From<rusqlite::Error> for Error {
    #[track_caller]
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::{ErrorCode::*, ffi};
        let Some(failure) = error.sqlite_error() else {
            return Self::new(format!("study.sqlite: {error}"), CHECK_DISK);
        };
        let (cause, hint) = match (failure.code, failure.extended_code) {
            // Even reading needs room for a small file beside the database.
            (DiskFull, _) | (_, ffi::SQLITE_IOERR_SHMSIZE) => ("the disk is full".into(), DISK_FULL),
            (_, ffi::SQLITE_IOERR_WRITE) => ("the disk refused a write, as it does beyond a quota".into(), DISK_FULL),
            (ReadOnly | CannotOpen | PermissionDenied, _) => (
                "Moot may not write to it or to its folder, which even reading a study takes".into(),
                "Check your permissions, or copy the study's folder to one of your own. Nothing in it was changed.",
            ),
            (DatabaseBusy | DatabaseLocked, _) => {
                ("another program is holding it".into(), "Close that program, or let it finish, and try again.")
            }
            (DatabaseCorrupt | NotADatabase, _) => return Self::damaged_study(),
            _ => (error.to_string(), CHECK_DISK),
        };
        Self::new(format!("study.sqlite: {cause}"), hint)
    }
}

impl From<rusqlite_migration::Error> for Error {
    fn from(error: rusqlite_migration::Error) -> Self {
        let cause = match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
            other => Self::new(other.to_string(), CHECK_DISK),
        };
        cause.at("the study could not be brought to this Moot's format")
    }
}

pub trait AtPath<T> {
    fn at_path(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at_path(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::from(error).at(path.display()))
    }
}
