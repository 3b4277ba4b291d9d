//! Follows a variable through its edits: which earlier answers still hold, and as which of today's values.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codebook::VariableType;
use crate::keys::{CategoryKey, DefinitionKey, VariableKey};
use crate::value::{Value, parse_flag};

/// One wording of a variable. An answer is stored as it was spelt under its definition.
#[derive(Debug, Clone)]
pub struct Definition {
    pub variable: VariableKey,
    /// The variable's id in this wording.
    pub id: String,
    pub hash: String,
    /// It is `None` where only the hash is known, as with a wording from a coder's own copy of the codebook.
    pub kind: Option<VariableType>,
    /// Each category's value in this wording, in order.
    pub categories: Vec<(String, CategoryKey)>,
    /// When it was first in the codebook, in milliseconds since 1970.
    pub at: u64,
    /// This is highest for the definition that was last in the codebook.
    pub recency: u64,
}

/// How much of what was made under one definition holds under another, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    Nothing,
    /// People's labels hold, and models' do not.
    People,
    /// People's labels hold. Votes and rulings stand until a run asks again.
    Labels,
    /// The owner says that only the spelling changed, so everything holds for good.
    Everything,
    /// Only names changed, so everything holds and nobody was asked.
    Renamed,
}

#[derive(Debug, Clone)]
pub struct Carryover {
    pub made: DefinitionKey,
    pub now: DefinitionKey,
    pub holds: Holds,
    /// The values that do not simply follow their category's key, as in a merge. `None` is a value that is gone.
    pub renames: BTreeMap<String, Option<String>>,
}

/// Every definition that a study has had, and the carryovers between them with the latest first.
#[derive(Debug, Default)]
pub struct Lineage {
    pub definitions: BTreeMap<DefinitionKey, Definition>,
    pub carryovers: Vec<Carryover>,
}

/// The way from one definition to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    pub holds: Holds,
    steps: Vec<CarryStep>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct CarryStep {
    from: Option<VariableType>,
    to: Option<VariableType>,
    values: HashMap<String, Option<String>>,
}

impl Lineage {
    /// Gives the way to `now` from each definition that has one, and from itself. The shortest way counts.
    pub fn carried_to(&self, now: DefinitionKey) -> HashMap<DefinitionKey, Carried> {
        let mut found = HashMap::from([(now, Carried { holds: Holds::Renamed, steps: vec![] })]);
        let mut queue = VecDeque::from([now]);
        while let Some(next) = queue.pop_front() {
            for carryover in self.carryovers.iter().filter(|carryover| carryover.now == next) {
                if !found.contains_key(&carryover.made) {
                    let Carried { holds, steps } = found[&next].clone();
                    let steps = [self.step(carryover)].into_iter().chain(steps).collect();
                    found.insert(carryover.made, Carried { holds: holds.min(carryover.holds), steps });
                    queue.push_back(carryover.made);
                }
            }
        }
        found
    }

    /// Gives what each value becomes where no rename says otherwise: its category's value, or else its own spelling.
    pub fn by_keys(&self, made: DefinitionKey, now: DefinitionKey) -> HashMap<String, Option<String>> {
        let [from, to] = [made, now].map(|key| &self.definitions[&key]);
        if from.kind.is_none() || to.kind.is_none() {
            return to.categories.iter().map(|(value, _)| (value.clone(), Some(value.clone()))).collect();
        }
        let values: HashMap<_, _> = to.categories.iter().map(|(value, key)| (key, value)).collect();
        from.categories.iter().map(|(value, key)| (value.clone(), values.get(key).copied().cloned())).collect()
    }

    pub fn values_of(&self, Carryover { made, now, renames, .. }: &Carryover) -> HashMap<String, Option<String>> {
        self.by_keys(*made, *now).into_iter().chain(renames.clone()).collect()
    }

    fn step(&self, carryover: &Carryover) -> CarryStep {
        let [from, to] = [carryover.made, carryover.now].map(|key| self.definitions[&key].kind);
        CarryStep { from, to, values: self.values_of(carryover) }
    }

    /// Gives a variable's definitions, starting with the one that was last in the codebook.
    pub fn of(&self, variable: VariableKey) -> Vec<(DefinitionKey, &Definition)> {
        let own = self.definitions.iter().filter(|(_, definition)| definition.variable == variable);
        let mut own = Vec::from_iter(own.map(|(key, definition)| (*key, definition)));
        own.sort_by_key(|(key, definition)| std::cmp::Reverse((definition.recency, *key)));
        own
    }

    /// Finds the definition that had this id, and this hash if one is given, at a time.
    pub fn find(&self, id: &str, hash: Option<&str>, time: u64) -> Option<DefinitionKey> {
        let alike = self.definitions.iter().filter(|(_, it)| it.id == id && hash.is_none_or(|hash| hash == it.hash));
        alike.max_by_key(|(_, it)| (it.at <= time, it.recency)).map(|(key, _)| *key)
    }
}

impl Carried {
    pub fn is_same_definition(&self) -> bool {
        self.steps.is_empty()
    }

    /// Gives an answer in today's values, or `None` if its category is gone. A list keeps the categories that remain.
    pub fn value(&self, given: Value) -> Option<Value> {
        self.steps.iter().try_fold(given, |value, step| step.value(value))
    }

    /// Gives today's name for a category, or for a side of a yes-or-no variable.
    pub fn category(&self, given: &str) -> Option<String> {
        self.steps.iter().try_fold(given.to_owned(), |value, step| match (step.from, step.to) {
            (Some(VariableType::Boolean) | None, Some(VariableType::Boolean)) => Some(value),
            _ => step.category(&value),
        })
    }
}

impl CarryStep {
    fn category(&self, value: &str) -> Option<String> {
        self.values.get(value).cloned().unwrap_or_else(|| self.to.is_none().then(|| value.into()))
    }

    fn value(&self, value: Value) -> Option<Value> {
        use VariableType::{Boolean, Multiple, Ordinal, Single, Text};
        match (self.to, value) {
            (Some(Text), text @ Value::One(_)) => self.from.is_none_or(|from| from == Text).then_some(text),
            (Some(Boolean) | None, flag @ Value::Flag(_)) => Some(flag),
            (Some(Boolean), Value::One(one)) => parse_flag(&self.category(&one)?).map(Value::Flag),
            (Some(Multiple) | None, Value::Many(all)) => {
                Some(Value::Many(all.iter().filter_map(|one| self.category(one)).collect()))
            }
            (Some(Multiple), Value::One(one)) => {
                self.from.and(self.category(&one)).map(|one| Value::Many([one].into()))
            }
            (Some(Single | Ordinal), Value::Many(all)) => {
                let only = all.first().filter(|_| all.len() == 1 && self.from.is_some())?;
                self.category(only).map(Value::One)
            }
            (Some(Single | Ordinal) | None, one @ (Value::One(_) | Value::Flag(_))) => {
                self.category(&one.to_string()).map(Value::One)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Makes one definition of each list of values. A value's place is its category, and "" is one that is gone.
    fn chain(kind: VariableType, wordings: &[Vec<&str>], holds: &[Holds]) -> Lineage {
        let definition = |values: &Vec<&str>| Definition {
            variable: VariableKey(1),
            id: "v".into(),
            hash: String::new(),
            kind: Some(kind),
            categories: (values.iter().zip(1..).filter(|(value, _)| !value.is_empty()))
                .map(|(value, key)| (value.to_string(), CategoryKey(key)))
                .collect(),
            at: 0,
            recency: 0,
        };
        let carryover = |(made, &holds): (i64, _)| Carryover {
            made: made.into(),
            now: (made + 1).into(),
            holds,
            renames: BTreeMap::new(),
        };
        Lineage {
            definitions: (0..).map(DefinitionKey).zip(wordings.iter().map(definition)).collect(),
            carryovers: (0..).zip(holds).map(carryover).collect(),
        }
    }

    fn first_to_last(lineage: &Lineage) -> Carried {
        lineage.carried_to(*lineage.definitions.keys().last().unwrap()).remove(&DefinitionKey(0)).unwrap()
    }

    #[test]
    fn a_deleted_category_takes_only_its_own_tick_and_its_spelling_is_free() {
        let wordings = [vec!["a", "b"], vec!["", "b"], vec!["", "a"]];
        let carried = first_to_last(&chain(VariableType::Multiple, &wordings, &[Holds::Labels, Holds::Renamed]));
        let list = |values: &[&str]| Value::Many(values.iter().map(|value| value.to_string()).collect());
        assert_eq!(carried.holds, Holds::Labels);
        assert_eq!(carried.value(list(&["a", "b"])), Some(list(&["a"])));
        assert_eq!(carried.value(list(&["a"])), Some(list(&[])));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_label_follows_its_category_through_any_renames(
            wordings in prop::collection::vec(Just(vec!["a", "b", "c", "d"]).prop_shuffle(), 1..6),
            place in 0..4usize,
        ) {
            let holds = vec![Holds::Renamed; wordings.len() - 1];
            let carried = first_to_last(&chain(VariableType::Single, &wordings, &holds));
            let [first, last] = [0, holds.len()].map(|at| Value::One(wordings[at][place].into()));
            prop_assert_eq!(carried.value(first), Some(last));
        }
    }
}
