//! The functions that Moot's SQL calls.

use moot_base::Result;
use moot_core::jury::supervision::request_subject;
use regex::bytes::RegexBuilder;
use rusqlite::functions::{Context as Call, FunctionFlags};
use rusqlite::{Connection, types::ToSql};

use super::columns::Json;
use super::decisions::DecisionChoice;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

fn add<T: ToSql + 'static>(db: &Connection, name: &str, body: fn(&Call) -> rusqlite::Result<T>) -> Result<()> {
    Ok(db.create_scalar_function(name, -1, FunctionFlags::SQLITE_DETERMINISTIC, move |call| body(call))?)
}

/// Parses the first argument once for each run of a statement.
fn choice(call: &Call) -> rusqlite::Result<std::sync::Arc<DecisionChoice>> {
    call.get_or_create_aux(0, |json| -> Result<_, AnyError> { Ok(serde_json::from_str(json.as_str()?)?) })
}

pub fn define(db: &Connection) -> Result<()> {
    // LIKE ignores the case of ASCII letters only.
    add(db, "holds_words", |call| {
        let words = call.get_or_create_aux(1, |words| -> Result<_, AnyError> {
            Ok(RegexBuilder::new(&regex::escape(words.as_str()?)).case_insensitive(true).build()?)
        })?;
        Ok(words.is_match(call.get_raw(0).as_bytes()?))
    })?;
    add(db, "request_subject", |call| Ok(request_subject(&call.get::<String>(0)?, &call.get::<String>(1)?)))?;
    add(db, "decision_rank", |call| Ok(choice(call)?.rank(call.get(1)?, call.get(2)?)))?;
    add(db, "value_now", |call| {
        let (choice, Some(given)) = (choice(call)?, call.get::<Option<String>>(2)?) else { return Ok(None) };
        Ok(match choice.carried.get(&call.get(1)?) {
            Some(carried) if carried.is_same_definition() => Some(given),
            Some(carried) => carried.value(call.get::<Json<_>>(2)?.0).map(|now| serde_json::json!(now).to_string()),
            None => None,
        })
    })?;
    add(db, "moved_evidence", |call| {
        let Json::<moot_core::evidence::Evidence>(evidence) = call.get(0)?;
        Ok(Json(match call.get::<Option<String>>(1)? {
            Some(before) => evidence.moved(&before, &call.get::<String>(2)?),
            None => evidence,
        }))
    })
}
