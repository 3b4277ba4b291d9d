//! Reads the value in an answer as the codebook spelt it when the request went out, whatever was renamed since.

use moot_base::Result;
use moot_core::codebook::{Codebook, Variable};
use moot_core::keys::DefinitionKey;
use moot_core::lineage::Carried;
use moot_core::problem::Problem;
use moot_core::value::Value;

use crate::study::current::review_queue::SupervisorRequest;
use crate::study::{StudySnapshot, store::Store};

/// This stands between a request's id and the definition that its values are spelt by.
const MARK: &str = "-w";

/// A variable's wordings from one definition on, oldest first.
pub(super) struct Spellings<'a> {
    wordings: Vec<(Codebook, &'a Carried)>,
    pub today: &'a Variable,
}

impl<'a> Spellings<'a> {
    pub fn since(store: &Store, snapshot: &'a StudySnapshot, position: usize, first: DefinitionKey) -> Result<Self> {
        let mut later = Vec::from_iter(snapshot.current[position].carried.iter().filter(|(key, _)| **key >= first));
        later.sort_by_key(|(key, _)| **key);
        let mut wordings = vec![];
        for (key, carried) in later {
            wordings.extend(store.wording(*key)?.map(|wording| (wording, carried)));
        }
        Ok(Self { wordings, today: &snapshot.codebook.variables[position] })
    }

    /// Reads a value by the oldest wording that has it, and gives it as it is spelt today.
    pub fn parse(&self, typed: &str) -> Result<Value, Problem> {
        let mut read =
            self.wordings.iter().filter_map(|(old, carried)| Some((old.variables[0].parse(typed).ok()?, carried)));
        let Some((value, carried)) = read.next() else { return self.today.parse(typed) };
        carried
            .value(value)
            .ok_or_else(|| Problem::new("its value is no longer a category", "Export the request again."))
    }
}

/// Gives a request's id for a file. It names today's wording only where a value would otherwise be misread.
pub(super) fn marked_id(
    store: &Store,
    snapshot: &StudySnapshot,
    position: usize,
    request: &SupervisorRequest,
) -> Result<String> {
    let now = snapshot.current[position].definition;
    let spellings = Spellings::since(store, snapshot, position, request.made)?;
    let today = spellings.today;
    let is_plain = today.categories.iter().all(|it| spellings.parse(&it.value).ok() == today.parse(&it.value).ok());
    Ok(if is_plain { request.id.clone() } else { format!("{}{MARK}{now}", request.id) })
}

/// Splits an id from a file into the request's own, and the definition that it names if it names one.
pub(super) fn unmarked_id(id: &str) -> (&str, Option<DefinitionKey>) {
    let marked = id.rsplit_once(MARK).and_then(|(own, key)| Some((own, Some(DefinitionKey(key.parse().ok()?)))));
    marked.unwrap_or((id, None))
}
