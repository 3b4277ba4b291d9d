//! Defines a coder's answer to one variable, and how it is written in a table.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codebook::{Variable, VariableType};
use crate::problem::{Problem, excerpt, listing, nearest};
use crate::text::normalise;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    /// A category's value, or free text.
    One(String),
    Many(BTreeSet<String>),
}

impl Value {
    /// Gives each category of a list, or else the value itself.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Many(values) => values.iter().cloned().map(Self::One).collect(),
            _ => vec![self.clone()],
        }
    }
}

/// The form used in table cells: a list is joined with `|`, and an empty list is a lone `|`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::One(text) => text.fmt(f),
            Self::Many(values) if values.is_empty() => "|".fmt(f),
            Self::Many(values) => values.iter().map(String::as_str).collect::<Vec<_>>().join("|").fmt(f),
        }
    }
}

impl Variable {
    /// Gives the position in the codebook of the category that `value` names.
    pub(crate) fn rank(&self, value: &Value) -> Option<usize> {
        self.categories.iter().position(|category| matches!(value, Value::One(one) if *one == category.value))
    }

    /// Reads a table cell.
    pub fn parse(&self, cell: &str) -> Result<Value, Problem> {
        match self.kind {
            VariableType::Single | VariableType::Ordinal => self.value_named(cell).map(Value::One),
            VariableType::Multiple => {
                let names = cell.split('|').filter(|name| !name.trim().is_empty());
                names.map(|name| self.value_named(name)).collect::<Result<_, _>>().map(Value::Many)
            }
            VariableType::Boolean => parse_flag(cell).map(Value::Flag).ok_or_else(|| {
                let message = format!("\"{}\" is not an answer to \"{}\"", excerpt(cell), self.id);
                Problem::new(message, "Write true or false, yes or no, or 1 or 0.")
            }),
            VariableType::Text => Ok(Value::One(cell.trim().to_owned())),
        }
    }

    fn value_named(&self, name: &str) -> Result<String, Problem> {
        // Pasted text brings no-break spaces, and a Mac may store an accent apart from its letter.
        let retyped = || {
            let typed = normalise(name);
            self.categories.iter().find(|category| category.names().any(|own| normalise(own) == typed))
        };
        let found = self.category_named(name).or_else(|| self.category(without_point(name)?)).or_else(retyped);
        if let Some(category) = found {
            return Ok(category.value.clone());
        }
        // A spreadsheet turns +1 and 01 into 1, whose nearest spelling could be the opposite, -1.
        let names = self.categories.iter().flat_map(|category| category.names());
        let number = name.trim().parse::<f64>();
        let same_number = names.clone().find(|own| number.is_ok() && own.parse() == number);
        let closest = same_number.or_else(|| nearest(name, names)).unwrap_or_default();
        let values = listing(self.categories.iter().map(|category| category.value.as_str()));
        let separator = if self.kind == VariableType::Multiple { " Separate several with |." } else { "" };
        let message = format!("\"{}\" is not a category of \"{}\"", excerpt(name.trim()), self.id);
        Err(Problem::new(message, format!("The nearest is \"{closest}\". The categories are {values}.{separator}")))
    }

    /// Tells whether `value` is an answer that this variable currently allows.
    pub fn allows(&self, value: &Value) -> bool {
        match (self.kind, value) {
            (VariableType::Boolean, Value::Flag(_)) | (VariableType::Text, Value::One(_)) => true,
            (VariableType::Single | VariableType::Ordinal, Value::One(value)) => self.category(value).is_some(),
            (VariableType::Multiple, Value::Many(values)) => values.iter().all(|value| self.category(value).is_some()),
            _ => false,
        }
    }

    /// False, the empty list, empty text and categories marked `needs_evidence: false` claim nothing of the text.
    pub fn needs_evidence(&self, value: &Value) -> bool {
        let claims = |value: &String| self.category(value).map_or(!value.is_empty(), |c| c.needs_evidence);
        match value {
            Value::Flag(flag) => *flag,
            Value::One(value) => claims(value),
            Value::Many(values) => values.iter().any(claims),
        }
    }

    /// Gives the form in which answers are compared.
    pub fn comparable(&self, value: &Value) -> Value {
        match (self.kind, value) {
            (VariableType::Text, Value::One(text)) => Value::One(normalise(text)),
            _ => value.clone(),
        }
    }

    pub fn same(&self, a: &Value, b: &Value) -> bool {
        a == b || (self.kind == VariableType::Text && self.comparable(a) == self.comparable(b))
    }
}

/// Gives the digits of 1.0, which is how pandas writes 1 in a column that has a gap.
pub fn without_point(cell: &str) -> Option<&str> {
    cell.trim().strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok())
}

pub fn parse_flag(cell: &str) -> Option<bool> {
    match cell.trim().to_lowercase().as_str() {
        "true" | "yes" | "y" | "t" | "1" | "1.0" => Some(true),
        "false" | "no" | "n" | "f" | "0" | "0.0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{every_type, seeded};

    #[test]
    fn cells_match_by_value_or_label_in_any_case() {
        let codebook = every_type();
        let read = |variable: usize, cell| codebook.variables[variable].parse(cell).unwrap().to_string();
        assert_eq!(read(0, " ROADS and Paths "), "roads");
        assert_eq!(read(1, "Elders | children|elders"), "children|elders");
        assert_eq!(read(0, "Roads\u{a0}and  paths"), "roads");
        assert_eq!(read(1, "|"), "|");
        assert_eq!(read(2, "Yes"), "true");
        assert_eq!(read(3, "2.0"), "2");
    }

    #[test]
    fn an_unknown_label_names_the_nearest_category() {
        let problem = every_type().variables[0].parse("rnets").unwrap_err();
        assert!(problem.hint.starts_with("The nearest is \"rents\""), "{problem:?}");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_written_list_reads_back(values in prop::collection::btree_set("children|elders", 0..3)) {
            let value = Value::Many(values);
            prop_assert_eq!(every_type().variables[1].parse(&value.to_string()), Ok(value));
        }
    }
}
