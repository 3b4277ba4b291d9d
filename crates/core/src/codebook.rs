//! Defines the codebook: the variables that a study labels, and their categories.

mod check;

pub mod matching;
pub mod renaming;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::digest;
use crate::problem::{Problem, excerpt, listing, nearest};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Codebook {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    pub variables: Vec<Variable>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: VariableType,
    pub question: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<Category>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum VariableType {
    Single,
    Multiple,
    Boolean,
    Ordinal,
    Text,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Category {
    pub value: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub definition: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spoken: Vec<String>,
    #[serde(default = "needed", skip_serializing_if = "Clone::clone")]
    pub needs_evidence: bool,
}

fn needed() -> bool {
    true
}

impl Codebook {
    pub fn from_yaml(source: &str) -> Result<Self, Problem> {
        let codebook: Self = crate::yaml::parse(source)?;
        check::run(&codebook).map_err(|fault| fault.located_in(source))?;
        Ok(codebook)
    }

    /// Finds the first duplicate, missing part or exceeded limit.
    pub fn check(&self) -> Result<(), Problem> {
        check::run(self).map_err(|fault| fault.problem)
    }

    pub fn variable(&self, id: &str) -> Result<&Variable, Problem> {
        self.variables.iter().find(|variable| same_name(&variable.id, id)).ok_or_else(|| {
            let ids = self.variables.iter().map(|variable| variable.id.as_str());
            let hint = match nearest(id, ids.clone()) {
                Some(nearest) => format!("Did you mean \"{nearest}\"? The variables are {}.", listing(ids)),
                None => "Add the variable to the codebook first.".into(),
            };
            Problem::new(format!("the codebook has no variable \"{}\"", excerpt(id)), hint)
        })
    }

    /// Hashes all that an answer to `variable` depends on. Judgements store the hash, so it must never change.
    pub fn definition_hash(&self, variable: &Variable) -> String {
        let mut categories: Vec<_> =
            variable.categories.iter().map(|c| (c.value.as_str(), c.definition.trim(), &c.examples)).collect();
        if variable.kind != VariableType::Ordinal {
            categories.sort();
        }
        digest::of(&(self.instructions.trim(), variable.kind, variable.question.trim(), categories))
    }
}

impl VariableType {
    pub fn has_categories(self) -> bool {
        matches!(self, Self::Single | Self::Multiple | Self::Ordinal)
    }
}

impl Variable {
    /// Makes a single-choice variable without an id, as `--labels A,B` gives.
    pub fn of_labels(labels: &[impl AsRef<str>]) -> Self {
        let values = labels.iter().map(|label| label.as_ref().trim()).filter(|label| !label.is_empty());
        let categories = values.map(Category::new).collect();
        Self { id: String::new(), kind: VariableType::Single, question: String::new(), categories }
    }

    /// Makes a variable with a stock question, for an imported file that has none.
    pub fn with_stock_question(id: &str, kind: VariableType, categories: Vec<Category>) -> Self {
        let question = match kind {
            VariableType::Single | VariableType::Ordinal => format!("Which category of “{id}” fits the text best?"),
            VariableType::Multiple => format!("Which categories of “{id}” apply to the text?"),
            VariableType::Boolean => format!("Does “{id}” apply to the text?"),
            VariableType::Text => format!("What is the text’s “{id}”?"),
        };
        Self { id: id.into(), kind, question, categories }
    }

    /// Gives the category with exactly this value.
    pub fn category(&self, value: &str) -> Option<&Category> {
        self.categories.iter().find(|category| category.value == value)
    }

    /// Gives the category that a person means by `name`: its value or label, in any letter case.
    pub fn category_named(&self, name: &str) -> Option<&Category> {
        self.category(name)
            .or_else(|| self.categories.iter().find(|category| category.names().any(|own| same_name(own, name))))
    }
}

impl Category {
    pub fn new(value: &str) -> Self {
        let (label, definition, examples, spoken) = Default::default();
        Self { value: value.into(), label, definition, examples, spoken, needs_evidence: true }
    }

    pub fn shown(&self) -> &str {
        if self.label.is_empty() { &self.value } else { &self.label }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        [self.value.as_str(), self.label.as_str()].into_iter().filter(|name| !name.is_empty())
    }
}

/// Tells whether two names are equal apart from letter case and outer spaces.
pub fn same_name(a: &str, b: &str) -> bool {
    a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{EVERY_TYPE, every_type, seeded};

    #[track_caller]
    fn check(from: &str, to: &str, line: u64, message: &str, hint: &str) {
        let problem = Codebook::from_yaml(&EVERY_TYPE.replacen(from, to, 1)).unwrap_err();
        assert_eq!(problem.line, Some(line), "{problem:?}");
        assert!(problem.message.contains(message) && problem.hint.contains(hint), "{problem:?}");
    }

    #[test]
    fn mistakes_are_named_with_their_line_and_a_remedy() {
        check("question: Who", "qestion: Who", 13, "unknown key \"qestion\"", "\"question\"");
        check("{ value: 2, definition: Annoyed. }", "2", 25, "entry with keys", "{ value: yes }");
        check("type: boolean", "type: bool", 18, "boolean", "spelling");
        check("id: urgent", "id: Topic", 17, "two variables", "another id");
        check("value: rents", "value: ROADS", 9, "twice", "own value");
        check("value: rents", "value: roads and paths", 9, "twice", "own value");
        check("value: rents", "value: a|b", 9, "|", "Use");
        check("value: rents, ", "", 9, "\"value\" is missing", "Add");
        check("type: boolean", "type: single", 17, "no categories", "Add");
        check("type: multiple", "type: text", 11, "takes no categories", "Remove");
        check("Is it urgent?", "''", 17, "no question", "Write");
    }

    #[test]
    fn values_stay_as_typed() {
        let source = "variables: [{id: v, type: single, question: Q, categories: [{value: no}, {value: 1}, {value: 01}, {value: 1.50}]}]";
        let codebook = Codebook::from_yaml(source).unwrap();
        let values: Vec<_> = codebook.variables[0].categories.iter().map(|c| c.value.as_str()).collect();
        assert_eq!(values, ["no", "1", "01", "1.50"]);
    }

    #[test]
    fn an_edit_changes_only_the_definition_hashes_that_it_touches() {
        let changed = |edit: fn(&mut Codebook)| {
            let (before, mut after) = (every_type(), every_type());
            edit(&mut after);
            let pairs = before.variables.iter().zip(&after.variables);
            pairs.filter(|(a, b)| before.definition_hash(a) != after.definition_hash(b)).count()
        };
        assert_eq!(changed(|c| c.variables[0].categories[0].definition.push('!')), 1);
        assert_eq!(changed(|c| c.variables[0].categories[0].examples.push("A pothole.".into())), 1);
        assert_eq!(changed(|c| c.variables[3].categories.reverse()), 1);
        assert_eq!(changed(|c| c.instructions.push('!')), 5);
        assert_eq!(changed(|c| c.variables[0].categories.reverse()), 0);
        assert_eq!(changed(|c| c.variables[0].categories[0].label.push('!')), 0);
        assert_eq!(changed(|c| c.variables[0].categories[0].spoken.push("road".into())), 0);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_saved_codebook_reads_back_the_same(value in "null|~|no|0[0-9]|[!-{]{1,8}", definition in "[\\PC\n]{0,200}") {
            let mut codebook = every_type();
            codebook.variables[0].categories[0].value = value;
            codebook.variables[0].categories[0].definition = definition;
            prop_assert_eq!(Codebook::from_yaml(&crate::yaml::render(&codebook)), Ok(codebook));
        }
    }
}
