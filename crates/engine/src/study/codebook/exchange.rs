//! Codebooks from other files: another study's, a spreadsheet or a REFI-QDA file.

use moot_base::{Note, Remedy, Result};
use moot_core::codebook::{Codebook, Variable, VariableType, same_name};
use moot_core::problem::listing;
use moot_formats::{codebook::from_file, read::rows::TableFile};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::study::StudySnapshot;
use crate::study::context::Context;
use crate::study::history::{ActionOutcome, Reach, carryover, codebook::EditKind};

#[derive(Debug, Deserialize, TS)]
pub struct CodebookImport {
    pub file: TableFile,
    /// The codebook to add to. Null takes the file's as it is.
    pub onto: Option<Codebook>,
}

#[derive(Debug, Serialize, TS)]
pub struct CodebookImported {
    pub codebook: Codebook,
    pub notes: Vec<Note>,
    pub outcome: ActionOutcome,
}

/// Reads a codebook file without taking it into the study.
pub fn read(_: &Context, CodebookImport { file, onto }: CodebookImport) -> Result<CodebookImported> {
    let theirs = from_file(&file)?;
    let is_new = |id: &str| onto.as_ref().is_none_or(|own| own.variable(id).is_err());
    let is_unworded =
        |one: &&Variable| one.question == Variable::with_stock_question(&one.id, one.kind, vec![]).question;
    let unworded = theirs.variables.iter().filter(is_unworded).map(|variable| variable.id.as_str());
    let unworded = listing(unworded.filter(|id| is_new(id)));
    let (codebook, kept) = match onto {
        Some(own) => add(own, theirs),
        None => (theirs, vec![]),
    };
    let kept = listing(kept.iter().map(String::as_str));
    let mut notes = vec![];
    if !unworded.is_empty() {
        notes.push(format!("Write a question for {unworded}, and check the type: the file gave no question.").into());
    }
    if !kept.is_empty() {
        let text = format!("The study's own wording was kept for {kept}. To take the file's, replace the codebook.");
        notes.push(Note::new(text, Remedy::ReplaceCodebook));
    }
    Ok(CodebookImported { codebook, notes, outcome: ActionOutcome::default() })
}

/// Takes a file's codebook into the study.
pub fn import(context: &Context, file: TableFile, replace: bool) -> Result<CodebookImported> {
    let study = context.open_study()?;
    let own = study.codebook()?;
    let name = crate::study::folder::file_name(&file.path);
    let mut imported = read(context, CodebookImport { file, onto: (!replace).then(|| own.clone()) })?;
    if imported.codebook.name.is_empty() {
        imported.codebook.name = own.name.clone();
    }
    let only_adds = !replace && own.instructions == imported.codebook.instructions;
    imported.codebook.check()?;
    let extended = only_adds.then(|| study.prepare_extension(imported.codebook.clone())).transpose()?;
    let kind = extended.as_ref().map_or(EditKind::Unknown, EditKind::Extension);
    imported.outcome = context.act(&study, Reach::MayRemove, |action| {
        super::replace(action, &own, &imported.codebook, &kind)?;
        action.summary = format!("Imported the codebook {name}");
        imported.notes.extend(carryover::questions(&study.store, &StudySnapshot::read(&study.store)?)?);
        Ok(())
    })?;
    Ok(imported)
}

/// Adds what `own` lacks and changes nothing that it has. Also gives the parts that the two word differently.
fn add(mut own: Codebook, theirs: Codebook) -> (Codebook, Vec<String>) {
    let mut kept = vec![];
    if own.variables.is_empty() && own.instructions.is_empty() {
        own.instructions = theirs.instructions;
    } else if !theirs.instructions.is_empty() && theirs.instructions != own.instructions {
        kept.push("the instructions".into());
    }
    for new in theirs.variables {
        let Some(known) = own.variables.iter_mut().find(|known| same_name(&known.id, &new.id)) else {
            own.variables.push(new);
            continue;
        };
        let mut differs = (known.kind, &known.question) != (new.kind, &new.question);
        for category in new.categories {
            match known.category_named(&category.value) {
                None if matches!(known.kind, VariableType::Single | VariableType::Multiple) => {
                    known.categories.push(category)
                }
                found => differs |= found != Some(&category),
            }
        }
        kept.extend(differs.then(|| known.id.clone()));
    }
    (own, kept)
}
