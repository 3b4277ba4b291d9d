//! Supervising through files: requests go out as JSON Lines, and answers come back the same way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use moot_base::{AtPath, Error, Result, files};
use moot_core::codebook::same_name;
use moot_core::jury::supervision::{Remarks, ReviewTask, request_subject};
use moot_core::jury::{Ballot, SOURCES};
use moot_core::problem::{count, excerpt, listing};
use moot_core::{evidence::Evidence, keys::ItemKey, value::parse_flag};
use moot_formats::read::rows::{TableFile, cell_text};
use moot_formats::read::table::Table;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use ts_rs::TS;

use super::open_queue;
use super::spelling::{Spellings, marked_id, unmarked_id};
use crate::study::current::review_queue::{CurrentRuling, SupervisorQueue, SupervisorRequest};
use crate::study::folder::file_name;
use crate::study::history::{Change, Reach};
use crate::study::{Context, StudySnapshot, folder, store::Store};

const MOST_FAULTS_SHOWN: usize = 50;
const ANSWER_FIELDS: [&str; 7] = ["id", "choice", "correct", "value", "evidence", "justification", "none_adequate"];
/// The fields of a request, which may come back with its answer.
const REQUEST_FIELDS: [&str; 10] =
    ["task", "item", "text", "variable", "type", "instructions", "question", "categories", "candidates", "answer_with"];

#[derive(Debug, Deserialize, TS)]
pub struct RequestsExport {
    pub path: PathBuf,
    pub overwrite: bool,
    /// Includes the requests that already have a ruling.
    pub all: bool,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct RequestsExported {
    pub decide: usize,
    pub audit: usize,
}

pub fn export(context: &Context, RequestsExport { path, overwrite, all }: RequestsExport) -> Result<RequestsExported> {
    let (study, snapshot, queue) = open_queue(context)?;
    let write = |out: &mut dyn Write| {
        let mut written = RequestsExported::default();
        for (&(item, position), request @ SupervisorRequest { task, candidates, choices, .. }) in &queue.0 {
            if !all && request.ruled(&study.store)?.is_some() {
                continue;
            }
            let (item, variable) = (study.store.item(item)?, &snapshot.codebook.variables[position]);
            let numbered =
                choices.iter().filter_map(|value| candidates.iter().find(|it| variable.same(&it.value, value)));
            let candidates = numbered.zip(1..).map(|(candidate, number)| {
                let evidence: Vec<_> = candidate.evidence.iter().map(|span| span.of(&item.text)).collect();
                json!({"number": number, "value": candidate.value, "evidence": evidence})
            });
            let answer_with = match task {
                ReviewTask::Decide => {
                    "id, choice (a candidate's number), evidence (copied from the text), justification, none_adequate"
                }
                ReviewTask::Audit => {
                    "id, correct (true or false), value (the right one, if false), evidence, justification"
                }
            };
            let id = match task {
                ReviewTask::Decide => request.id.clone(),
                ReviewTask::Audit => marked_id(&study.store, &snapshot, position, request)?,
            };
            let line = json!({
                "id": id, "task": task, "item": item.id, "text": item.text, "variable": variable.id, "type": variable.kind,
                "instructions": snapshot.codebook.instructions, "question": variable.question, "categories": variable.categories,
                "candidates": Vec::from_iter(candidates), "answer_with": answer_with,
            });
            writeln!(out, "{line}")?;
            *(if *task == ReviewTask::Audit { &mut written.audit } else { &mut written.decide }) += 1;
        }
        Ok(written)
    };
    folder::create_file(&path, overwrite, write)
}

#[derive(Debug, Deserialize, TS)]
pub struct AnswersImport {
    pub path: PathBuf,
    /// The name of whoever gave the answers. Null means the person at this machine.
    pub supervisor: Option<String>,
}

#[derive(Debug, Default, Serialize, TS)]
pub struct AnswersImported {
    pub added: usize,
    pub unchanged: usize,
    /// The number of requests that still have no ruling.
    pub open: usize,
    pub notes: Vec<String>,
}

/// Takes all of the answers or, if any is at fault, none.
pub fn import(context: &Context, AnswersImport { path, supervisor }: AnswersImport) -> Result<AnswersImported> {
    let ((study, snapshot, queue), path) = (open_queue(context)?, files::expand(&path));
    let named = supervisor.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    let (store, supervisor) = (&study.store, named.map_or_else(|| context.home.person(), Ok)?);
    if SOURCES.iter().any(|source| same_name(source, &supervisor)) {
        let message = format!("\"{supervisor}\" is the name of a source of the jury");
        return Err(Error::new(message, "Give the supervisor's own name."));
    }
    let reader = AnswersReader::new(store, &snapshot, &queue)?;

    let (mut answers, mut faults) = (indexmap::IndexMap::new(), vec![]);
    let lines = read_lines(&path)?;
    let is_known = |key: &str| known_fields().any(|known| key.trim().eq_ignore_ascii_case(known));
    let keys = lines.iter().flat_map(|(_, fields)| fields.iter().flat_map(Map::keys)).map(String::as_str);
    let unread: BTreeSet<&str> = keys.filter(|key| !is_known(key)).collect();
    let note = (!unread.is_empty()).then(|| format!("These fields were not read: {}.", listing(unread)));
    for &(number, ref fields) in &lines {
        match reader.read(fields.as_ref())? {
            Ok((item, request, answer)) => {
                let (.., first, line) = &*answers.entry(&request.id).or_insert((item, request, answer.clone(), number));
                if *first != answer {
                    faults.push(format!("line {number}: line {line} gives another answer to this request"));
                }
            }
            Err(fault) => faults.push(format!("line {number}: {fault}")),
        }
    }
    if !faults.is_empty() || answers.is_empty() {
        let more = faults.len().saturating_sub(MOST_FAULTS_SHOWN);
        faults.truncate(MOST_FAULTS_SHOWN);
        faults.extend((more > 0).then(|| format!("and {more} more lines")));
        let cause = if faults.is_empty() { "the file holds no answers".into() } else { faults.join("\n") };
        let hint = "Mend or remove those lines, and import the file again. Nothing was imported.";
        return Err(Error::new(cause, hint).at(path.display()));
    }

    let mut result = AnswersImported { notes: Vec::from_iter(note), ..AnswersImported::default() };
    store.record_exposure(&supervisor, &answers.values().map(|(item, ..)| *item).collect::<Vec<_>>(), false)?;
    context.act(&study, Reach::AddsOrRenames, |action| {
        action.note_change(Change::Batch { batch: store.begin_batch(None, false)? });
        for (_, request, (ballot, remarks), _) in answers.into_values() {
            let is_same =
                |old: CurrentRuling| (&old.supervisor, &old.ballot, &old.remarks) == (&supervisor, &ballot, &remarks);
            if request.ruled(store)?.is_some_and(is_same) {
                result.unchanged += 1;
            } else {
                let supervisor = supervisor.clone();
                request.rule(store, CurrentRuling { supervisor, family: None, ballot, remarks, answer: None })?;
                result.added += 1;
            }
        }
        action.summary =
            format!("Imported {} by {supervisor} from {}", count(result.added, "ruling"), file_name(&path));
        Ok(())
    })?;
    Ok(AnswersImported { open: queue.open(store)?.len(), ..result })
}

type RequestFields = Map<String, Json>;

fn known_fields() -> impl Iterator<Item = &'static str> {
    ANSWER_FIELDS.into_iter().chain(REQUEST_FIELDS)
}

/// Gives each line that is not blank, with its number. JSON Lines is read here, so that every broken line can be named.
fn read_lines(path: &Path) -> Result<Vec<(u64, Option<RequestFields>)>> {
    if path.extension().is_some_and(|ending| ["csv", "tsv"].iter().any(|table| ending.eq_ignore_ascii_case(table))) {
        let (mut table, mut rows) = (Table::open(&TableFile::at(path), &Vec::from_iter(known_fields()))?, vec![]);
        while let Some(row) = table.next_row()? {
            rows.push((row.number, Some(table.columns.iter().cloned().zip(row.cells).collect())));
        }
        return Ok(rows);
    }
    let text = fs::read_to_string(path).at_path(path)?;
    let text = text.trim_start_matches('\u{feff}');
    if let Ok(listed) = serde_json::from_str::<Vec<RequestFields>>(text) {
        return Ok((1..).zip(listed.into_iter().map(Some)).collect());
    }
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    Ok(lines.map(|(number, line)| (number, serde_json::from_str(line).ok())).collect())
}

struct AnswersReader<'a> {
    store: &'a Store,
    snapshot: &'a StudySnapshot,
    /// Each request by its id, with its item and its variable's position.
    requests: HashMap<&'a str, (ItemKey, usize, &'a SupervisorRequest)>,
    /// The first half of every id that a request of this study may have had.
    subjects: HashSet<String>,
}

type ImportedAnswer = (Ballot, Remarks);
type AnswerLine<'a> = (ItemKey, &'a SupervisorRequest, ImportedAnswer);

impl<'a> AnswersReader<'a> {
    fn new(store: &'a Store, snapshot: &'a StudySnapshot, queue: &'a SupervisorQueue) -> Result<Self> {
        let requests = queue.0.iter().map(|(&(item, at), request)| (&*request.id, (item, at, request)));
        let mut subjects = HashSet::new();
        for (item, _) in store.sample()? {
            let id = store.item_id(item)?;
            subjects.extend(snapshot.current.iter().map(|variable| request_subject(&id, &variable.first_id)));
        }
        Ok(Self { store, snapshot, requests: requests.collect(), subjects })
    }

    /// Reads one line. The inner error says what is wrong with it.
    fn read(&self, fields: Option<&RequestFields>) -> Result<Result<AnswerLine<'a>, String>> {
        let Some(fields) = fields else { return Ok(Err("it is not one JSON object".into())) };
        let field = |name: &str| {
            let (_, cell) = fields.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
            Some(cell_text(cell).trim().to_owned()).filter(|text| !text.is_empty())
        };
        let Some(id) = field("id") else { return Ok(Err("it has no id".into())) };
        let (id, wording) = unmarked_id(&id);
        let Some(&(item, position, request)) = self.requests.get(id) else {
            return Ok(Err(match id.split_once('-').is_some_and(|(subject, _)| self.subjects.contains(subject)) {
                true => format!("the candidates of {id} have changed since it was exported, so export it again"),
                false => format!("no request has the id \"{}\"", excerpt(id)),
            }));
        };
        let spellings = Spellings::since(self.store, self.snapshot, position, wording.unwrap_or(request.made))?;
        Ok(answer(request, &spellings, &self.store.item(item)?.text, field).map(|answer| (item, request, answer)))
    }
}

fn answer(
    request: &SupervisorRequest,
    spellings: &Spellings,
    text: &str,
    field: impl Fn(&str) -> Option<String>,
) -> Result<ImportedAnswer, String> {
    let flag = |name: &str| {
        field(name).map(|flag| parse_flag(&flag).ok_or(format!("{name} is neither true nor false"))).transpose()
    };
    let first = &request.candidates[0].value;
    let value = match request.task {
        ReviewTask::Decide => {
            let (choice, last) = (field("choice").ok_or("it has no choice")?, request.choices.len());
            let number = choice.trim_end_matches(".0").parse::<usize>().ok();
            let chosen = number.and_then(|number| request.choices.get(number.checked_sub(1)?));
            chosen.ok_or(format!("the choice {} is not a number from 1 to {last}", excerpt(&choice)))?.clone()
        }
        ReviewTask::Audit => {
            let correct = flag("correct")?.ok_or("an audit needs correct: true or false")?;
            let parse = |value: String| spellings.parse(&value).map_err(|it| format!("{}. {}", it.message, it.hint));
            match field("value").map(parse).transpose()? {
                None if correct => first.clone(),
                None => return Err("correct is false, so it needs the right value".into()),
                Some(value) if spellings.today.same(&value, first) == correct => value,
                Some(value) => {
                    return Err(format!(
                        "correct is {correct}, but the value is \"{value}\" and the jury's is \"{first}\""
                    ));
                }
            }
        }
    };
    let evidence = Evidence::quoted(&field("evidence").unwrap_or_default(), text);
    if let Evidence::NotInText { quote } = &evidence {
        return Err(format!("the evidence \"{}\" is not in the text", excerpt(quote)));
    }
    let none_adequate = request.task == ReviewTask::Decide && flag("none_adequate")?.unwrap_or(false);
    let justification = field("justification").unwrap_or_default();
    Ok((Ballot { value, evidence }, Remarks { justification, none_adequate }))
}
