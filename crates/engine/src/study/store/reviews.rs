//! What people have made of traces: step ratings, rulings on defects, and marks.

use std::ops::RangeInclusive;

use moot_base::Result;
use moot_core::keys::{ImportKey, ItemKey, MarkKey, TraceKey};
use moot_core::traces::Rating;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{PendingImport, Store, columns::EnumName};

pub struct RatedSteps {
    pub rater: String,
    pub steps: RangeInclusive<usize>,
    pub rating: Option<Rating>,
    pub blind: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    /// Two steps in different traces say the same.
    Link,
    /// One trace parts from the others at this step, or from one other trace if a second step is given.
    Divergence,
    /// A note on the item, a trace or a step.
    Note,
    /// A trace has the right answer for a wrong reason.
    WrongReason,
}

/// A mark to store. Steps are numbered from 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct NewMark {
    pub item: ItemKey,
    pub kind: MarkKind,
    pub trace: Option<TraceKey>,
    pub step: Option<usize>,
    pub other_trace: Option<TraceKey>,
    pub other_step: Option<usize>,
    pub note: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct TraceMark {
    pub key: MarkKey,
    pub person: String,
    #[serde(flatten)]
    pub mark: NewMark,
}

impl Store {
    pub fn add_rating(&self, trace: TraceKey, rated: &RatedSteps, import: Option<PendingImport>) -> Result<()> {
        let RatedSteps { rater, steps, rating, blind } = rated;
        let sql =
            "INSERT INTO rating_rows (trace, rater, first, last, rating, blind, import, at) VALUES (?,?,?,?,?,?,?,?)";
        let import = import.map_or(ImportKey::NONE, |import| import.0);
        self.execute(
            sql,
            (trace, self.key_of_name(rater)?, steps.start(), steps.end(), EnumName(rating), blind, import, self.now()),
        )
    }

    /// Gives a trace's ratings, oldest first. An import under way sees its own too.
    pub fn ratings(&self, trace: TraceKey, import: Option<PendingImport>) -> Result<Vec<RatedSteps>> {
        let table = if import.is_some() { "kept_ratings" } else { "ratings" };
        let sql = format!(
            "SELECT rater, first, last, rating, blind FROM {table} WHERE trace = ? ORDER BY merged_by NULLS LAST, key"
        );
        self.all(&sql, [trace], |row| {
            let (rater, first, last, rating, blind): (_, _, _, Option<EnumName<_>>, _) = row.try_into()?;
            Ok(RatedSteps { rater, steps: first..=last, rating: rating.map(|name| name.0), blind })
        })
    }

    /// Gives the raters, starting with the one who has rated the most traces.
    pub fn raters(&self) -> Result<Vec<String>> {
        self.column("SELECT rater FROM ratings GROUP BY rater ORDER BY count(DISTINCT trace) DESC, min(key)", ())
    }

    pub fn rated_traces(&self, rater: &str) -> Result<Vec<TraceKey>> {
        self.column("SELECT DISTINCT trace FROM ratings WHERE rater = ? ORDER BY trace", [rater])
    }

    /// Gives each trace and rater with a rating, as one number.
    pub fn rated_pairs(&self) -> Result<Vec<i64>> {
        self.column("SELECT min(key) FROM ratings GROUP BY trace, rater ORDER BY 1", ())
    }

    pub fn expose_trace(&self, person: &str, trace: TraceKey) -> Result<()> {
        let sql = "INSERT INTO trace_exposure_rows (trace, person, at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        self.execute(sql, (trace, self.key_of_name(person)?, self.now()))
    }

    pub fn has_seen_trace(&self, person: &str, trace: TraceKey) -> Result<bool> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM trace_exposure_rows JOIN names ON key = person WHERE trace = ? AND name = ?)";
        self.scalar(sql, (trace, person))
    }

    pub fn rule_on_defect(&self, trace: TraceKey, defect: &str, person: &str, accepted: Option<bool>) -> Result<()> {
        let delete = "DELETE FROM defect_ruling_rows
            WHERE trace = ? AND defect = ? AND person IN (SELECT key FROM names WHERE name = ?)";
        self.write(|| {
            self.execute(delete, (trace, defect, person))?;
            let Some(accepted) = accepted else { return Ok(()) };
            let row = (trace, defect, self.key_of_name(person)?, accepted, self.now());
            self.execute("INSERT INTO defect_ruling_rows VALUES (?, ?, ?, ?, ?)", row)
        })
    }

    /// Gives each defect, person and whether they accepted it.
    pub fn defect_rulings(&self, trace: TraceKey) -> Result<Vec<(String, String, bool)>> {
        let sql = "SELECT defect, name, accepted, max(at) FROM defect_ruling_rows JOIN names ON key = person
            WHERE trace = ? GROUP BY defect, name";
        self.all(sql, [trace], |row| row.try_into())
    }

    pub fn add_trace_mark(&self, mark: &NewMark, person: &str) -> Result<MarkKey> {
        let NewMark { item, kind, trace, step, other_trace, other_step, note } = mark;
        self.insert(
            "INSERT INTO trace_mark_rows (item, kind, trace, step, other_trace, other_step, note, person, at) VALUES (?,?,?,?,?,?,?,?,?)",
            (item, EnumName(kind), trace, step, other_trace, other_step, note, self.key_of_name(person)?, self.now()),
        )
    }

    pub fn remove_trace_mark(&self, key: MarkKey) -> Result<()> {
        self.execute("DELETE FROM trace_mark_rows WHERE key = ?", [key])
    }

    pub fn marked_items(&self) -> Result<Vec<ItemKey>> {
        self.column("SELECT DISTINCT item FROM trace_marks ORDER BY item", ())
    }

    pub fn trace_marks(&self, item: ItemKey) -> Result<Vec<TraceMark>> {
        let sql = "SELECT key, person, kind, trace, step, other_trace, other_step, note FROM trace_marks WHERE item = ? ORDER BY key";
        self.all(sql, [item], |row| {
            let (key, person, EnumName(kind), trace, step, other_trace, other_step, note) = row.try_into()?;
            Ok(TraceMark { key, person, mark: NewMark { item, kind, trace, step, other_trace, other_step, note } })
        })
    }
}
