//! What a user can do about an error or a note. The terminal words each as a flag or a command, and the window as a
//! button or a screen's name, so no message names either.

use serde::{Serialize, Serializer};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, TS)]
#[serde(tag = "action", content = "about", rename_all = "snake_case")]
pub enum Remedy {
    ChooseStudy,
    RestoreSnapshot,
    ImportItems,
    ImportLabels,
    ImportAsModel,
    ImportTraces,
    EditCodebook,
    /// Say whether labels of this edited variable still hold.
    ConfirmLabels(String),
    /// Say that only the spelling of this variable changed.
    KeepVotes(String),
    /// Say what this variable's old values have become. The pairs are Moot's guess.
    MapValues(String, Box<[(String, String)]>),
    ShowHistory,
    Undo,
    /// Go on, although later work rests on it or it is final.
    Confirm,
    /// Merge the first coder into the second.
    MergeCoders(String, String),
    ChangeKind,
    UpdateItems,
    SetProblemsApart,
    AdoptJury,
    ReplaceCodebook,
    ExtendCodebook,
    MapColumns,
    /// Say which column holds this part of a row, such as `text` or `item`.
    ChooseColumn(String),
    ChooseSheet,
    ChooseEncoding,
    SkipEmpty,
    SplitParagraphs,
    NameCoder,
    ChooseCoderKind,
    ChooseRepeats,
    EditSample,
    ChooseMembers,
    SetTolerance,
    RaiseContext,
    RunJury,
    RunCorpus,
    RetryFailed,
    AskAgain,
    Review,
    /// Change this one of the supervisor's settings.
    EditSupervisor(String),
    JudgeTraces,
    ScoreTraces,
    ListTraces,
    /// Export step ratings as process-reward data.
    ExportRewards,
    OpenReport,
    Transcribe,
    AssignItems,
    ListRooms,
    ChoosePort,
    ListModels,
    AddModel(String),
    NameModel,
    GatherModels,
    EditServers,
    AllowServer(String),
    TurnOffLocalOnly,
    CheckSetup,
    ChooseVariable,
    /// Say that this value stands for no label.
    MarkMissing(String),
    DescribeScale,
}

/// Something that the user should know about work that succeeded. In JSON it is its text alone.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, TS)]
#[ts(as = "String")]
pub struct Note {
    pub text: String,
    pub remedy: Option<Remedy>,
}

impl Note {
    pub fn new(text: impl Into<String>, remedy: Remedy) -> Self {
        Self { text: text.into(), remedy: Some(remedy) }
    }
}

impl<T: AsRef<str>> From<T> for Note {
    fn from(text: T) -> Self {
        Self { text: text.as_ref().into(), remedy: None }
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}
