//! Words each remedy as a flag, a command or a setting.

use moot_base::Remedy;

/// Ends a hint or a note with what to type.
pub fn with_remedy(text: &str, remedy: Option<&Remedy>) -> String {
    let Some(remedy) = remedy else { return text.into() };
    let words = match remedy {
        Remedy::ChooseStudy => "Choose the study with `-C DIR`, or make one with `moot init DIR`.",
        Remedy::RestoreSnapshot => "`moot restore --list` shows the snapshots, and `moot restore` takes the newest.",
        Remedy::ImportItems => "Run `moot import items FILE`.",
        Remedy::ImportLabels => "Run `moot import labels FILE`.",
        Remedy::ImportAsModel => "Import them with `--kind model`.",
        Remedy::ImportTraces => "Run `moot import traces FILE`, or `moot jury run --reasoning`.",
        Remedy::EditCodebook => "Edit codebook.yaml.",
        Remedy::ConfirmLabels(variable) => {
            &format!("Answer with `moot codebook keep {variable}` or `moot codebook outdate {variable}`.")
        }
        Remedy::KeepVotes(variable) => {
            &format!("Run `moot jury run`, or if only the spelling changed `moot codebook keep {variable} --votes`.")
        }
        Remedy::MapValues(variable, pairs) => {
            let flags: String =
                pairs.iter().map(|(old, new)| format!(" --rename {}", word(&format!("{old}={new}")))).collect();
            &format!(
                "Use `moot codebook keep {}{flags}`. A value that means what it did is VALUE=VALUE.",
                word(variable)
            )
        }
        Remedy::ShowHistory => "`moot history` lists the actions.",
        Remedy::Undo => "`moot undo` takes that back.",
        Remedy::Confirm => "To go on, repeat this with `--yes`.",
        Remedy::MergeCoders(from, into) => &format!("Run `moot coders merge {} {}`.", word(from), word(into)),
        Remedy::ChangeKind => "Use `moot coders kind NAME human` or `moot coders kind NAME model`.",
        Remedy::UpdateItems => "To take the file's in their place, use `--update`.",
        Remedy::SetProblemsApart => "Take them out with `moot items remove --problems`.",
        Remedy::AdoptJury => "Run `moot jury run --corpus`, or `moot jury adopt`.",
        Remedy::ReplaceCodebook => "Use `--replace`.",
        Remedy::ExtendCodebook => "Use `--extend-codebook`.",
        Remedy::MapColumns => "Use `--map VARIABLE=COLUMN` or `--extend-codebook`.",
        Remedy::ChooseColumn(name) => &format!("Use `--{name} COLUMN`."),
        Remedy::ChooseSheet => "Use `--sheet NAME`.",
        Remedy::ChooseEncoding => "Use `--encoding NAME`, such as `--encoding windows-1252` or `--encoding utf-16le`.",
        Remedy::SkipEmpty => "Use `--skip-empty`.",
        Remedy::SplitParagraphs => "Use `--split paragraphs`.",
        Remedy::NameCoder => "Use `--coder NAME`.",
        Remedy::ChooseCoderKind => "Use `--kind human` or `--kind model`.",
        Remedy::ChooseRepeats => "Use `--repeats first` or `--repeats last`.",
        Remedy::EditSample => "Change sample.stratify in study.yaml.",
        Remedy::ChooseMembers => "Use `--members A,B,C`. `moot models list` suggests some.",
        Remedy::SetTolerance => "Use `--tolerance`, or jury.tolerance in study.yaml.",
        Remedy::RaiseContext => "Raise jury.max_context in study.yaml.",
        Remedy::RunJury => "Run `moot jury run`.",
        Remedy::RunCorpus => "Run `moot jury run --corpus`.",
        Remedy::RetryFailed => "Use `--retry-failed`.",
        Remedy::AskAgain => "Use `--ask-again`.",
        Remedy::Review => "Run `moot supervisor export FILE`, or give a model with `--model NAME`.",
        Remedy::EditSupervisor(key) => &format!("Set jury.supervisor.{key} in study.yaml."),
        Remedy::JudgeTraces => "Run `moot traces judge`.",
        Remedy::ScoreTraces => "Run `moot traces score`.",
        Remedy::ListTraces => "`moot export traces` lists them.",
        Remedy::ExportRewards => "Run `moot export traces --format prm --coder gold`.",
        Remedy::OpenReport => "Run `moot report`.",
        Remedy::Transcribe => "Run `moot transcribe`.",
        Remedy::AssignItems => "Run `moot team assign`.",
        Remedy::ListRooms => "`moot rooms` lists them.",
        Remedy::ChoosePort => "Use `--port NUMBER`.",
        Remedy::ListModels => "`moot models list` shows which there are, and suggests some.",
        Remedy::AddModel(name) => &format!("Run `moot models add {name}`."),
        Remedy::NameModel => "Use `--name NAME`.",
        Remedy::GatherModels => "Run `moot models gather FOLDER` there, and `moot models add FOLDER` here.",
        Remedy::EditServers => "They are under `servers` in study.yaml.",
        Remedy::AllowServer(address) => &format!("Run `moot privacy allow {address}`."),
        Remedy::TurnOffLocalOnly => "Run `moot privacy local-only off`.",
        Remedy::CheckSetup => "`moot doctor` checks the set-up.",
        Remedy::ChooseVariable => "Use `--variable ID`.",
        Remedy::MarkMissing(value) => &format!("Use `--missing {value}`."),
        Remedy::DescribeScale => "Use `--level LEVEL`, and for an ordinal scale `--order A,B,C`.",
    };
    format!("{text} {words}")
}

/// Quotes a user's text if a shell would not take it as one plain word.
fn word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "=_-.:+".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
