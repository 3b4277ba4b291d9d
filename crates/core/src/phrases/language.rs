//! A language file: the phrases that confirm a label, and the words that keep them from counting.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::words::Word;
use crate::problem::Problem;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    pub(super) spellings: indexmap::IndexMap<String, String>,
    pub(super) numbers: Vec<String>,
    pub(super) sounds: Vec<String>,
    pub(super) confirmations: Vec<String>,
    pub(super) corrections: Vec<String>,
    pub(super) retractions: Vec<String>,
    pub(super) withdrawals: Vec<String>,
    pub(super) parts: BTreeMap<String, Phrases>,
    pub(super) guards: Guards,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Guards {
    pub negating: Phrases,
    pub asking: Phrases,
    pub supposing: Phrases,
    pub quoting: Phrases,
    pub resuming: Phrases,
    pub wavering: Phrases,
    pub conditioning: Phrases,
    pub explaining: Phrases,
    pub tentative: Phrases,
    pub objecting: Phrases,
    pub continuing: Phrases,
}

/// Alternatives of one or more words each.
#[derive(Debug, Deserialize)]
pub(super) struct Phrases(Vec<String>);

impl Phrases {
    /// Where each alternative that starts at `at` ends.
    pub fn ends<'a>(&'a self, words: &'a [Word], at: usize) -> impl Iterator<Item = usize> + 'a {
        self.0.iter().filter_map(move |phrase| {
            phrase.split(' ').try_fold(at, |next, wanted| {
                words.get(next).is_some_and(|word| word.text == wanted).then_some(next + 1)
            })
        })
    }

    pub fn start_at(&self, words: &[Word], at: usize) -> bool {
        self.ends(words, at).next().is_some()
    }

    /// Where the first alternative in `words` starts.
    pub fn first(&self, words: &[Word]) -> Option<usize> {
        (0..words.len()).find(|&at| self.start_at(words, at))
    }

    /// Where the last alternative in `words` ends.
    pub fn last_end(&self, words: &[Word]) -> Option<usize> {
        (0..words.len()).flat_map(|at| self.ends(words, at)).max()
    }
}

impl Language {
    pub fn english() -> Self {
        Self::from_yaml(include_str!("english.yaml")).expect("the bundled language file is valid")
    }

    pub fn from_yaml(source: &str) -> Result<Self, Problem> {
        let language: Self = crate::yaml::parse(source)?;
        let Guards { negating, asking, supposing, quoting, .. } = &language.guards;
        if [negating, asking, supposing, quoting].iter().any(|guard| guard.0.is_empty()) {
            let hint = "Without them, \"I would not label this polite\" would confirm a label.";
            return Err(Problem::new("the words that negate, ask, suppose and quote must all be listed", hint));
        }
        let patterns = [&language.confirmations, &language.corrections, &language.retractions, &language.withdrawals];
        let slots = patterns.into_iter().flatten().flat_map(|pattern| pattern.split(' '));
        let is_unknown =
            |name: &&str| *name != "X" && name.starts_with(char::is_uppercase) && !language.parts.contains_key(*name);
        if let Some(name) = slots.map(|slot| slot.trim_end_matches(['?', '*'])).find(is_unknown) {
            return Err(Problem::new(format!("a phrase uses {name}, which is not among the parts"), "Add it there."));
        }
        Ok(language)
    }
}
