//! Works out which variables and categories of an edited codebook are the ones that it had before.

use std::collections::BTreeMap;

use super::{Category, Codebook, Variable, VariableType, same_name};

/// Old values, each with the value that it has become. A value that is gone has no entry.
pub type ValueMap = BTreeMap<String, String>;

/// Spellings that are at least this alike, by Jaro and Winkler's measure, are taken for a correction.
const ALIKE: f64 = 0.88;

#[derive(Debug, PartialEq)]
pub struct CategoryMatch {
    pub values: ValueMap,
    /// Whether some pair rests on nothing but its place or a likeness of spelling.
    pub is_guess: bool,
    /// Whether some value now seems to stand for another category, so that its labels can be read in two ways.
    pub is_ambiguous: bool,
}

/// Pairs the entries of two lists, one rule at a time. An entry that has a partner keeps it.
struct Pairs<'a, T> {
    old: &'a [T],
    new: &'a [T],
    /// For each old entry, the index of the new one.
    found: Vec<Option<usize>>,
}

impl<'a, T> Pairs<'a, T> {
    fn new(old: &'a [T], new: &'a [T]) -> Self {
        Self { old, new, found: vec![None; old.len()] }
    }

    /// Pairs the free entries that have a key which no other free entry on their side has.
    fn by<K: Ord>(&mut self, key: impl Fn(usize, &'a T) -> Option<K>) {
        let mut sides: BTreeMap<K, [Vec<usize>; 2]> = BTreeMap::new();
        let mut is_taken = vec![false; self.new.len()];
        self.found.iter().flatten().for_each(|&new| is_taken[new] = true);
        let old = self.old.iter().enumerate().filter(|(at, _)| self.found[*at].is_none()).map(|entry| (0, entry));
        let new = self.new.iter().enumerate().filter(|(at, _)| !is_taken[*at]).map(|entry| (1, entry));
        for (side, (at, entry)) in old.chain(new) {
            if let Some(key) = key(at, entry) {
                sides.entry(key).or_default()[side].push(at);
            }
        }
        for [old, new] in sides.into_values() {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                self.found[old] = Some(new);
            }
        }
    }
}

/// Gives, for each old variable, the position of the new one that it has become.
pub fn variables(old: &[Variable], new: &[Variable]) -> Vec<Option<usize>> {
    let (mut pairs, wording) = (Pairs::new(old, new), |it| Codebook::default().definition_hash(it));
    pairs.by(|_, it| Some((&it.id, wording(it))));
    pairs.by(|_, it| Some(wording(it)));
    pairs.by(|_, it| Some(it.id.trim().to_lowercase()));
    pairs.by(|_, it| Some(it.question.trim()));
    pairs.found
}

pub fn categories(old: &Variable, new: &Variable) -> CategoryMatch {
    fn filled(text: &str) -> Option<&str> {
        Some(text.trim()).filter(|text| !text.is_empty())
    }
    let mut pairs = Pairs::new(&old.categories, &new.categories);
    pairs.by(|_, it| Some((&it.value, it.definition.trim(), filled(&it.label)?)));
    pairs.by(|_, it| filled(&it.definition));
    pairs.by(|_, it| filled(&it.label));
    let is_numbered = |variable: &Variable| variable.categories.iter().all(|it| it.value.parse::<f64>().is_ok());
    let is_scale = [old.kind, new.kind] == [VariableType::Ordinal; 2] && old.categories.len() == new.categories.len();
    let mut is_guess = false;
    if is_scale && is_numbered(old) && is_numbered(new) && pairs.found.iter().all(Option::is_none) {
        pairs.by(|at, _| Some(at));
        is_guess = old.categories.iter().zip(&new.categories).any(|(old, new)| old.value != new.value);
    }
    pairs.by(|_, it| Some(&it.value));
    pairs.by(|_, it| Some(it.value.trim().to_lowercase()));
    let is_alike = |at: usize| {
        let spelling = |all: &[Category]| Some(all.get(at)?.value.to_lowercase());
        let both = spelling(&old.categories).zip(spelling(&new.categories));
        both.is_some_and(|(old, new)| is_scale || strsim::jaro_winkler(&old, &new) >= ALIKE)
    };
    let certain = pairs.found.clone();
    pairs.by(|at, _| is_alike(at).then_some(at));
    is_guess |= pairs.found != certain;
    let paired = old.categories.iter().zip(pairs.found).filter_map(|(old, at)| Some((old, &new.categories[at?])));
    let values: ValueMap = paired.map(|(old, new)| (old.value.clone(), new.value.clone())).collect();
    let is_reused = |old: &Category| values.get(&old.value) != Some(&old.value) && new.category(&old.value).is_some();
    CategoryMatch { is_ambiguous: old.categories.iter().any(is_reused), is_guess, values }
}

impl CategoryMatch {
    /// Completes what a person says that some values have become. Gives `None` if they have yet to choose between
    /// two readings.
    pub fn with(self, told: &ValueMap, new: &Variable) -> Option<ValueMap> {
        let agrees = told.iter().all(|(old, new)| self.values.get(old) == Some(new));
        let is_in_doubt = |(old, seems): (&String, &String)| old != seems && new.category(old).is_some();
        let leaves_doubt = self.values.iter().any(|pair| is_in_doubt(pair) && !told.contains_key(pair.0));
        let mut values = match self.is_ambiguous {
            true if told.is_empty() => return None,
            true if told.iter().all(|(old, new)| old == new) => by_spelling(new),
            true if !agrees && leaves_doubt => return None,
            true if !agrees => by_spelling(new),
            _ => self.values,
        };
        values.extend(told.clone());
        values.retain(|_, new| !new.is_empty());
        Some(values)
    }
}

/// Lets each value stand for the category that has it now.
pub fn by_spelling(variable: &Variable) -> ValueMap {
    variable.categories.iter().map(|it| (it.value.clone(), it.value.clone())).collect()
}

/// Tells whether two variables, each with its codebook, differ in nothing that an answer depends on but these values.
pub fn is_only_renamed(old: (&Codebook, &Variable), new: (&Codebook, &Variable), values: &ValueMap) -> bool {
    let mut renamed = old.1.clone();
    for category in &mut renamed.categories {
        let Some(value) = values.get(&category.value) else { return false };
        category.value.clone_from(value);
    }
    old.0.definition_hash(&renamed) == new.0.definition_hash(new.1)
}

/// Finds the value that a person means by `typed`, which is that very value if there is one.
pub fn value_named<'a>(values: impl Iterator<Item = &'a String> + Clone, typed: &str) -> Option<&'a String> {
    values.clone().find(|value| *value == typed).or_else(|| values.clone().find(|value| same_name(value, typed)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Reads categories written as `value:definition`, separated by spaces.
    fn variable(kind: VariableType, written: &str) -> Variable {
        let category = |one: &str| {
            let (value, definition) = one.split_once(':').unwrap_or((one, ""));
            Category { definition: definition.into(), ..Category::new(value) }
        };
        Variable::with_stock_question("v", kind, written.split(' ').map(category).collect())
    }

    #[track_caller]
    fn check(kind: VariableType, old: &str, new: &str, expected: &str) {
        let CategoryMatch { values, is_guess, is_ambiguous } = categories(&variable(kind, old), &variable(kind, new));
        let mut found = Vec::from_iter(values.iter().map(|(old, new)| format!("{old}={new}")));
        found.extend([(is_guess, "guess"), (is_ambiguous, "ambiguous")].iter().filter(|it| it.0).map(|it| it.1.into()));
        assert_eq!(found.join(" "), expected);
    }

    #[test]
    fn a_category_is_known_by_its_definition_and_then_by_its_value() {
        let single = VariableType::Single;
        check(single, "Labor:work tax:money", "tax:money jobs:work", "Labor=jobs tax=tax");
        check(single, "a:teh b:two", "a:the b:two", "a=a b=b");
        check(single, "a:one b:two", "b:one a:two", "a=b b=a ambiguous");
        check(single, "Labor tax", "Labour tax", "Labor=Labour tax=tax guess");
        check(single, "roads tax", "health tax", "tax=tax");
        check(single, "a:same b:same", "b:same a:same", "a=a b=b");
    }

    #[test]
    fn a_renumbered_scale_is_never_read_by_its_numbers_unasked() {
        let scale = VariableType::Ordinal;
        check(scale, "1:low 2:mid 3:high", "0:low 1:mid 2:high", "1=0 2=1 3=2 ambiguous");
        check(scale, "1 2 3", "0 1 2", "1=0 2=1 3=2 guess ambiguous");
        check(scale, "1 2 3", "3 2 1", "1=3 2=2 3=1 guess ambiguous");
        check(scale, "low high mid", "low mid high", "high=high low=low mid=mid");
    }

    #[test]
    fn one_answer_chooses_between_two_readings() {
        let [old, new] = ["1 2 3", "3 2 1"].map(|values| variable(VariableType::Ordinal, values));
        let first_becomes = |told: &[(&str, &str)]| {
            let told = told.iter().map(|(old, new)| (old.to_string(), new.to_string())).collect();
            categories(&old, &new).with(&told, &new).map(|values| values["1"].clone())
        };
        assert_eq!(first_becomes(&[]), None);
        assert_eq!(first_becomes(&[("3", "1")]).unwrap(), "3");
        assert_eq!(first_becomes(&[("3", "3")]).unwrap(), "1");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn defined_categories_are_found_under_any_values_in_any_order(
            values in Just(vec!["a", "b", "c", "x", "y"]).prop_shuffle(),
            order in Just(vec![0, 1, 2]).prop_shuffle(),
        ) {
            let old = variable(VariableType::Single, "a:0 b:1 c:2");
            let new = Vec::from_iter(order.iter().map(|&at| format!("{}:{at}", values[at]))).join(" ");
            let found = categories(&old, &variable(VariableType::Single, &new));
            prop_assert_eq!(Vec::from_iter(found.values.values()), &values[..3]);
            let is_reused = ["a", "b", "c"].iter().zip(&values).any(|(old, new)| old != new && values[..3].contains(old));
            prop_assert_eq!(found.is_ambiguous, is_reused);
        }
    }
}
