//! The anonymiser's methods as the SQL functions that `archive.sql` calls.

use std::sync::Arc;

use moot_base::Result;
use rusqlite::{functions::Context as Call, types::ToSql};

use super::anonymiser::{Anonymiser, only_evidence};
use super::names::without_folder;
use crate::study::store::{EnumName, Json, Store};

struct SqlFunctions<'a>(&'a Store, &'a Arc<Anonymiser>);

impl SqlFunctions<'_> {
    fn add<T: ToSql + 'static>(&self, name: &str, body: fn(&Anonymiser, &Call) -> rusqlite::Result<T>) -> Result<()> {
        let anonymiser = self.1.clone();
        self.0.define_function(name, move |call| body(&anonymiser, call))
    }
}

fn json<T: serde::de::DeserializeOwned>(call: &Call, at: usize) -> rusqlite::Result<T> {
    call.get(at).map(|Json(value)| value)
}

pub fn define(store: &Store, anonymiser: &Arc<Anonymiser>) -> Result<()> {
    let sql = SqlFunctions(store, anonymiser);
    sql.add("asked", |it, call| Ok(it.shows(call.get::<EnumName<_>>(0)?.0)))?;
    sql.add("public_id", |it, call| Ok(it.id(call.get(0)?, call.get(1)?)))?;
    sql.add("public_name", |it, call| Ok(it.name(&call.get::<String>(0)?)))?;
    sql.add("public_model", |_, call| Ok(without_folder(&call.get::<String>(0)?).to_owned()))?;
    sql.add("public_time", |it, call| Ok(it.time(call.get(0)?)))?;
    sql.add("public_text", |_, call| Ok(only_evidence(&call.get::<String>(0)?, &json::<Vec<_>>(call, 1)?)))?;
    sql.add("public_columns", |it, call| Ok(Json(it.columns(json(call, 0)?))))?;
    sql.add("public_metadata", |it, call| Ok(Json(it.metadata(json(call, 0)?))))?;
    sql.add("public_strata", |it, call| Ok(Json(it.strata(json(call, 0)?))))?;
    sql.add("public_manifest", |it, call| Ok(Json(it.manifest(json(call, 0)?))))?;
    sql.add("public_evidence", |it, call| Ok(Json(it.evidence(json(call, 0)?))))?;
    sql.add("public_failure", |it, call| Ok(Json(json::<Option<_>>(call, 0)?.map(|failure| it.failure(failure)))))?;
    sql.add("public_renames", |it, call| Ok(Json(it.renames(call.get(0)?, json(call, 1)?))))?;
    sql.add("public_value", |it, call| {
        let definition = call.get(0)?;
        Ok(Json(json::<Option<_>>(call, 1)?.map(|value| it.value(definition, value))))
    })
}
