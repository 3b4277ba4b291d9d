//! Recognising a label in spoken words, however they were split or slightly misheard.

use super::Language;
use super::words::{self, Pause, Word};

/// A recogniser may split a label into this many more words than it has.
const EXTRA_WORDS: usize = 2;

pub struct Labels<'a> {
    language: &'a Language,
    /// Each label's letters and digits without spaces.
    names: Vec<String>,
    most_words: usize,
}

impl<'a> Labels<'a> {
    pub fn new(language: &'a Language, labels: &[&str]) -> Self {
        let spoken: Vec<_> = labels
            .iter()
            .map(|label| words::split(language, &label.replace(['(', ')', '[', ']'], " ").replace('&', " and ")))
            .collect();
        let most_words = spoken.iter().map(Vec::len).max().unwrap_or(0) + EXTRA_WORDS;
        let mut labels = Self { language, names: vec![], most_words };
        labels.names = spoken.iter().map(|words| labels.squash(words)).collect();
        labels
    }

    /// The label that starts at `at`, and where it ends. The longest wins.
    pub fn at(&self, words: &[Word], at: usize) -> Option<(usize, usize)> {
        if at >= words.len() || self.is_pronoun(words, at) {
            return None;
        }
        let (mut found, mut said_exactly) = (None, None);
        for end in at + 1..=words.len().min(at + self.most_words) {
            let said = self.squash(&words[at..end]);
            let exact = self.only(|name| name == said);
            // "Polite I" is a label and the next word, not a near miss for that label.
            let near = || self.only(|name| is_near(name, &said)).filter(|&near| Some(near) != said_exactly);
            found = exact.or_else(near).map(|label| (label, end)).or(found);
            said_exactly = exact.or(said_exactly);
            if words[end - 1].pause >= Pause::Stop {
                break;
            }
        }
        found
    }

    /// In "I rate this one, let me see", nothing has been rated.
    fn is_pronoun(&self, words: &[Word], at: usize) -> bool {
        let follows_closely = at > 0 && words[at].spelt && words[at - 1].pause == Pause::None;
        follows_closely && self.language.parts.values().any(|part| part.ends(words, at - 1).any(|end| end == at + 1))
    }

    fn only(&self, matches: impl Fn(&str) -> bool) -> Option<usize> {
        let mut found = (0..self.names.len()).filter(|&label| matches(&self.names[label]));
        found.next().filter(|_| found.next().is_none())
    }

    fn squash(&self, words: &[Word]) -> String {
        let digits = |word: &Word| {
            self.language.numbers.iter().position(|number| *number == word.text).map(|number| number.to_string())
        };
        words.iter().map(|word| digits(word).unwrap_or_else(|| word.text.clone())).collect()
    }
}

/// Keeping the first letter and the length keeps "atypical" from "typical" and "inappropriate" from "appropriate".
fn is_near(name: &str, said: &str) -> bool {
    let (length, said_length) = (name.chars().count(), said.chars().count());
    let slips = match length {
        ..6 => 0,
        6..10 => 1,
        _ => 2,
    };
    let same_digits = name.matches(char::is_numeric).eq(said.matches(char::is_numeric));
    let alike = name.chars().next() == said.chars().next() && length.abs_diff(said_length) <= 1 && same_digits;
    alike && strsim::damerau_levenshtein(name, said) <= slips
}
