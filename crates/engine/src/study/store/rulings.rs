//! Supervisors' rulings, and what they have cost.

use moot_base::Result;
use moot_core::evidence::Evidence;
use moot_core::jury::{Ballot, supervision::Remarks};
use moot_core::keys::{AnswerKey, ChargeKey, DefinitionKey, ItemKey, RulingKey, TakeKey, VariableKey};

use super::{Store, columns::Json};

#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    /// It is `NONE` until the ruling is stored.
    pub key: RulingKey,
    /// The definition that its value is spelt under. `None` is that of the decision.
    pub definition: Option<DefinitionKey>,
    pub supervisor: String,
    /// A model's family, where its server says.
    pub family: Option<String>,
    /// `None` takes the earlier ruling back.
    pub ballot: Option<Ballot>,
    /// The raw answer, if a model ruled.
    pub answer: Option<AnswerKey>,
    /// The recording that it was spoken in.
    pub take: Option<TakeKey>,
    pub at: u64,
}

impl Ruling {
    pub fn new(supervisor: String, ballot: Option<Ballot>, at: u64) -> Self {
        let (key, definition, family, answer, take) = Default::default();
        Self { key, definition, supervisor, family, ballot, answer, take, at }
    }
}

impl Store {
    pub fn add_ruling(&self, (item, variable): (ItemKey, VariableKey), request: &str, ruling: &Ruling) -> Result<()> {
        let Ruling { definition, supervisor, family, ballot, answer, take, at, .. } = ruling;
        let value = Json(ballot.as_ref().map(|ballot| &ballot.value));
        let evidence = Json(ballot.as_ref().map_or(&Evidence::Absent, |ballot| &ballot.evidence));
        let (supervisor, batch) = (self.key_of_name(supervisor)?, self.batch());
        self.execute(
            "INSERT INTO ruling_rows VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?)",
            (request, item, variable, definition, supervisor, family, value, evidence, answer, take, batch, at),
        )
    }

    /// Gives the rulings on a request, oldest first. The last one stands.
    pub fn rulings(&self, item: ItemKey, request: &str) -> Result<Vec<Ruling>> {
        let sql = "SELECT key, definition, supervisor, family, value,
                moved_evidence(evidence, earlier_text, iif(earlier_text NOT NULL, (SELECT text FROM item_rows WHERE key = item))),
                answer, take, at
            FROM rulings WHERE request = ? AND +item = ? ORDER BY key";
        self.all(sql, (request, item), |row| {
            let (key, definition, supervisor, family, Json(value), Json(evidence), answer, take, at) =
                row.try_into()?;
            let ballot = Option::map(value, |value| Ballot { value, evidence });
            Ok(Ruling { key, definition, supervisor, family, ballot, answer, take, at })
        })
    }

    /// Gives the items on which anyone has ever ruled on a variable. Given a jury's hash, it leaves out the rulings
    /// on that jury's decisions with no majority.
    pub fn ruled_items(&self, variable: VariableKey, but_undecided_by: Option<&str>) -> Result<Vec<ItemKey>> {
        let sql =
            "SELECT DISTINCT item FROM ruling_rows r WHERE variable = ?1 AND NOT EXISTS (SELECT 1 FROM decision_rows d
                WHERE (d.basis, d.variable, d.item) = (?2, ?1, r.item) AND d.request = r.request)
            AND item NOT IN (SELECT item FROM removed_items) AND item NOT IN (SELECT item FROM problems)";
        self.column(sql, (variable, but_undecided_by))
    }

    pub fn remarks(&self, request: &str, supervisor: &str) -> Result<Remarks> {
        let sql =
            "SELECT justification, none_adequate FROM remarks WHERE request = ? AND supervisor = ? ORDER BY key DESC";
        let found = self.first(sql, (request, supervisor), |row| row.try_into())?;
        Ok(found.map(|(justification, none_adequate)| Remarks { justification, none_adequate }).unwrap_or_default())
    }

    pub fn save_remarks(&self, request: &str, supervisor: &str, remarks: &Remarks) -> Result<()> {
        let sql = "REPLACE INTO remark_rows VALUES (NULL, ?, ?, ?, ?, ?)";
        self.execute(
            sql,
            (request, self.key_of_name(supervisor)?, self.batch(), &remarks.justification, remarks.none_adequate),
        )
    }

    /// Gives the US dollars that the study has spent on paid calls.
    pub fn spent(&self) -> Result<f64> {
        self.scalar("SELECT total(dollars) FROM charges", ())
    }

    pub fn add_charge(&self, model: &str, dollars: f64) -> Result<ChargeKey> {
        self.insert("INSERT INTO charges (model, dollars, at) VALUES (?, ?, ?)", (model, dollars, self.now()))
    }

    pub fn settle_charge(&self, charge: ChargeKey, dollars: f64) -> Result<()> {
        self.execute("UPDATE charges SET dollars = ? WHERE key = ?", (dollars, charge))
    }
}
