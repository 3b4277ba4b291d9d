//! Variables, their categories and wordings, and what carries over from one wording to another.

use std::collections::BTreeMap;

use moot_base::Result;
use moot_core::codebook::Codebook;
use moot_core::keys::{ActionKey, CategoryKey, DefinitionKey, VariableKey};
use moot_core::lineage::{Carryover, Definition, Lineage};

use super::Store;
use super::columns::{EnumName, Json, json};

impl Store {
    pub fn lineage(&self) -> Result<Lineage> {
        let sql = "SELECT key, variable, id, hash, kind, at, recency FROM definitions";
        let mut definitions = BTreeMap::from_iter(self.all(sql, (), |row| {
            let (key, variable, id, hash, kind, at, recency): (_, _, _, _, Option<EnumName<_>>, _, _) =
                row.try_into()?;
            Ok((key, Definition { variable, id, hash, kind: kind.map(|kind| kind.0), categories: vec![], at, recency }))
        })?);
        self.each(
            "SELECT definition, value, category FROM category_values ORDER BY definition, position",
            (),
            |row| {
                let (key, value, category): (DefinitionKey, _, _) = row.try_into()?;
                definitions.entry(key).and_modify(|definition| definition.categories.push((value, category)));
                Ok(())
            },
        )?;
        let sql = "SELECT made, now, holds, renames, max(key) FROM carryovers GROUP BY made, now ORDER BY 5 DESC";
        let carryovers = self.all(sql, (), |row| {
            let (made, now, EnumName(holds), Json(renames)) = row.try_into()?;
            Ok(Carryover { made, now, holds, renames })
        })?;
        Ok(Lineage { definitions, carryovers })
    }

    pub fn first_ids(&self) -> Result<BTreeMap<VariableKey, String>> {
        Ok(self.all("SELECT key, first_id FROM variables", (), |row| row.try_into())?.into_iter().collect())
    }

    pub fn add_variable(&self, id: &str) -> Result<VariableKey> {
        let sql = "INSERT INTO variables (first_id) SELECT iif(EXISTS (SELECT 1 FROM variables WHERE first_id = ?1),
            ?1 || '|' || (SELECT max(key) FROM variables), ?1)";
        self.insert(sql, [id])
    }

    /// Adds a definition of which only the hash is known so far.
    pub fn add_definition(&self, variable: VariableKey, id: &str, hash: &str) -> Result<DefinitionKey> {
        self.insert(
            "INSERT INTO definitions (variable, id, hash, at) VALUES (?, ?, ?, ?)",
            (variable, id, hash, self.now()),
        )
    }

    /// Gives a definition its categories, in order. One with no key gets a new one.
    pub fn add_categories<'a>(
        &self,
        (variable, definition): (VariableKey, DefinitionKey),
        categories: impl Iterator<Item = (&'a str, Option<CategoryKey>)>,
    ) -> Result<()> {
        categories.enumerate().try_for_each(|(position, (value, key))| {
            let key =
                key.map_or_else(|| self.insert("INSERT INTO categories (variable) VALUES (?)", [variable]), Ok)?;
            self.execute("INSERT INTO category_values VALUES (?, ?, ?, ?)", (definition, position, value, key))
        })
    }

    /// Stores a definition's latest wording, as a codebook of that variable alone.
    pub fn set_wording(&self, definition: DefinitionKey, wording: &Codebook) -> Result<()> {
        let kind = EnumName(wording.variables[0].kind);
        self.execute("UPDATE definitions SET kind = ?, wording = ? WHERE key = ?", (kind, Json(wording), definition))
    }

    pub fn wording(&self, definition: DefinitionKey) -> Result<Option<Codebook>> {
        self.one("SELECT wording FROM definitions WHERE key = ?", [definition], |row| json(row, 0))
    }

    /// Marks these as the definitions that were last in the codebook.
    pub fn bring_forward(&self, definitions: &[DefinitionKey]) -> Result<()> {
        let recency: u64 = self.scalar("SELECT coalesce(max(recency), 0) + 1 FROM definitions", ())?;
        let sql = "UPDATE definitions SET recency = ? WHERE key IN (SELECT value FROM json_each(?))";
        self.execute(sql, (recency, Json(definitions)))
    }

    /// Stores a carryover. With an action, it counts only while that is not undone.
    pub fn add_carryover(&self, carryover: &Carryover, action: Option<ActionKey>) -> Result<()> {
        let Carryover { made, now, holds, renames } = carryover;
        let sql = "INSERT INTO carryover_rows (made, now, holds, renames, action) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (made, now, EnumName(holds), Json(renames), action))
    }

    /// Gives every value that was given under a definition.
    pub fn values_under(&self, definition: DefinitionKey) -> Result<Vec<moot_core::value::Value>> {
        let sql = "SELECT DISTINCT value FROM judgement_rows WHERE definition = ? AND value NOT NULL";
        self.all(sql, [definition], |row| json(row, 0))
    }
}
