//! The files of an archive that can be read without Moot. All are made from the archive, never from its study.

use std::io::{BufWriter, Write};

use minijinja::{Environment, context, value::Serde};
use moot_base::{Result, files};
use moot_core::jury::prompt;
use moot_core::templates;
use moot_formats::write::table::ExportFormat;
use serde_json::json;

use super::{ArchiveContents, ArchivePart, anonymiser::Anonymiser};
use crate::publish::export::{self, ExportContents};
use crate::publish::page;
use crate::results::report::layout::LaidOutReport;
use crate::study::{Context, Study};

pub fn write(
    inside: &Context,
    archive: &Study,
    report: &LaidOutReport,
    contents: &ArchiveContents,
    anonymiser: &Anonymiser,
) -> Result<()> {
    let (store, path) = (&archive.store, |name: &str| archive.dir.join(name));
    let write_json = |name, value: serde_json::Value| files::replace_text(&path(name), &format!("{value:#}\n"));
    files::replace_text(&path("report.html"), &page::render(report)?)?;
    write_json("report.json", json!(report.report))?;

    let tables = [
        ("items.csv", ExportContents::Items),
        ("labels.csv", ExportContents::Labels),
        ("decisions.csv", ExportContents::Decisions),
        ("predictions.csv", ExportContents::Predictions),
    ];
    let spoken = anonymiser.shows(ArchivePart::Transcripts).then_some(("thinkaloud.csv", ExportContents::Thinkaloud));
    for (name, table) in tables.into_iter().chain(spoken) {
        files::replace(&path(name), |out| export::write(inside, table, ExportFormat::Csv, None, out))?;
    }
    if anonymiser.shows(ArchivePart::Answers) {
        let mut out = BufWriter::new(files::create(&path("answers.jsonl"))?);
        store.each_answer_as_json(|line| Ok(writeln!(out, "{line}")?))?;
        out.flush()?;
    }

    let manifests = store.deciding_manifests()?;
    // The templates would misstate what a study's members were told under an earlier version.
    let is_current = manifests.first().is_none_or(|(_, run)| run.prompt_version == prompt::VERSION);
    let runs = manifests.into_iter().map(|(_, run)| {
        json!({"moot": run.moot, "ollama": run.ollama, "prompt_version": run.prompt_version, "members": run.members})
    });
    write_json("models.json", json!({"runs": Vec::from_iter(runs)}))?;
    files::create_dir(&path("prompts"))?;
    for (_, name, source) in templates::SOURCES.iter().filter(|(folder, ..)| *folder == "jury" && is_current) {
        files::replace_text(&path(&format!("prompts/{name}.v{}.txt", prompt::VERSION)), source)?;
    }
    write_json("prompts/as-sent.json", json!(store.briefings()?))?;

    let given = context! {
        study => report.report.study.clone(), version => env!("CARGO_PKG_VERSION"), with => Serde(&contents.with),
        by => Serde(contents.report.by.as_deref().map(in_shell_quotes)),
        epsilon => Serde(contents.report.epsilon), numbered => anonymiser.numbers_items, columns => contents.columns.clone(),
    };
    let readme = Environment::new().render_str(include_str!("README.md"), given).expect("the template renders");
    files::replace_text(&path("README.md"), &format!("{readme}\n"))
}

fn in_shell_quotes(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
