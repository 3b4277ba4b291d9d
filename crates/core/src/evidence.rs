//! Finds the passage of an item that a judgement rests on, and checks that it is really there.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::text::{Normalised, normalise};

/// A quotation of this many bytes or more may end within a word, since a length limit may have cut it.
const MAY_BE_CUT_FROM: usize = 30;
/// Overlapping matches are tried only for quotations up to this many bytes, since longer ones would be slow.
const MAY_OVERLAP_UP_TO: usize = 60;

/// A range of a text, counted in Unicode code points. `end` is exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn of(self, text: &str) -> &str {
        let after = |text: &str, characters| text.char_indices().nth(characters).map_or(text.len(), |(byte, _)| byte);
        let rest = &text[after(text, self.start)..];
        &rest[..after(rest, self.end - self.start)]
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// The coder was never asked for evidence, so the evidence rule does not apply.
    NotAsked,
    /// The coder was asked and gave none.
    Absent,
    Passage(Span),
    NotInText {
        quote: String,
    },
}

impl Evidence {
    /// Looks for a quotation in the text.
    pub fn quoted(quote: &str, text: &str) -> Self {
        let whole = normalise(quote);
        // Coders wrap quotations in marks and end them with a stop or an ellipsis of their own.
        let bare = whole.trim_matches(['\'', '.', ',', ' ']);
        if bare.is_empty() {
            return Self::Absent;
        }
        let source = Normalised::of(text);
        let found = find(&whole, &source).or_else(|| find(bare, &source));
        found.map_or_else(|| Self::NotInText { quote: quote.to_owned() }, Self::Passage)
    }

    /// Finds the same passage in a text that has been corrected.
    pub fn moved(self, before: &str, after: &str) -> Self {
        let Self::Passage(span @ Span { start, end }) = self else { return self };
        let [old, new] = [before, after].map(|text| Vec::from_iter(text.chars()));
        let prefix = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (is_after, shifted) = (|at| at >= old.len() - suffix, |at| at + new.len() - old.len());
        if end <= prefix {
            return self;
        } else if is_after(start) {
            return Self::Passage(Span { start: shifted(start), end: shifted(end) });
        }
        match Self::quoted(span.of(before), after) {
            Self::NotInText { .. }
                if start <= prefix && is_after(end) && shifted(end) > start && suffix + prefix > 0 =>
            {
                Self::Passage(Span { start, end: shifted(end) })
            }
            found => found,
        }
    }

    pub fn passes(&self) -> bool {
        matches!(self, Self::Passage(_) | Self::NotAsked)
    }

    pub fn span(&self) -> Option<Span> {
        if let Self::Passage(span) = self { Some(*span) } else { None }
    }

    pub fn words<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        match self {
            Self::Passage(span) => Some(span.of(text)),
            Self::NotInText { quote } => Some(quote),
            Self::NotAsked | Self::Absent => None,
        }
    }
}

fn find(quote: &str, source: &Normalised) -> Option<Span> {
    // "polite" is not evidence in a text that says "impolite". Scripts from U+0E00 on may not space their words.
    let in_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
    let starts_mid_word = |at: usize| quote.starts_with(in_word) && source.text[..at].ends_with(in_word);
    let ends_mid_word = |at: usize| quote.ends_with(in_word) && source.text[at + quote.len()..].starts_with(in_word);
    let is_whole = |at: usize| !starts_mid_word(at) && (quote.len() >= MAY_BE_CUT_FROM || !ends_mid_word(at));
    // A match that is passed over may overlap a whole one, as with "no no" in "piano no no".
    let step = if quote.len() <= MAY_OVERLAP_UP_TO { quote.ceil_char_boundary(1) } else { quote.len() };
    let from = |start: usize| Some(start + source.text[start..].find(quote)?);
    let at = std::iter::successors(from(0), |at| from(at + step)).find(|at| is_whole(*at))?;
    Some(Span { start: source.origins[at], end: source.origins[at + quote.len() - 1] + 1 })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[track_caller]
    fn check(quote: &str, text: &str, expected: Option<&str>) {
        assert_eq!(Evidence::quoted(quote, text).span().map(|span| span.of(text)), expected);
    }

    #[test]
    fn quotations_are_found_despite_their_spelling() {
        check("IT'S  late", "🚌🚌 It’s\nlate again", Some("It’s\nlate"));
        check("\"late again…\"", "It is late again today", Some("late again"));
        check("cafe\u{301}", "Le Café.", Some("Café"));
        check("天气", "今天天气很好", Some("天气"));
        check("polite", "So impolite, never polite", Some("polite"));
        check("polite", "So impolite", None);
        check("no no", "The piano no no", Some("no no"));
        check("e", "every one", None);
        check("on time", "It is late", None);
    }

    #[test]
    fn evidence_follows_its_words_into_a_corrected_text() {
        let moved = |quote, after: &'static str| {
            let before = "It is late. Fix teh bus. Now.";
            Evidence::quoted(quote, before).moved(before, after).span().map(|span| span.of(after))
        };
        assert_eq!(moved("Now", "It is late. Fix the old bus. Now."), Some("Now"));
        assert_eq!(moved("Fix teh bus", "It is late. Fix the old bus. Now."), Some("Fix the old bus"));
        assert_eq!(moved("Fix teh bus", "So late. Fix teh bus. Soon"), Some("Fix teh bus"));
        assert_eq!(moved("Fix teh bus", "Another text"), None);
    }

    #[test]
    fn offsets_count_code_points() {
        assert_eq!(Evidence::quoted("bus", "🚌 bus").span(), Some(Span { start: 2, end: 5 }));
    }

    #[test]
    fn an_invented_quotation_is_kept_and_an_empty_one_is_none() {
        assert_eq!(Evidence::quoted("On time", "Late"), Evidence::NotInText { quote: "On time".into() });
        assert_eq!(Evidence::quoted(" ... ", "Late ..."), Evidence::Absent);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn copied_words_are_found(before in "\\PC{0,20}", quote in "[a-zA-Zéß]{1,9}( [a-zé]{1,9}){0,3}", after in "\\PC{0,20}") {
            let text = format!("{before} {quote} {after}");
            let span = Evidence::quoted(&quote, &text).span().unwrap();
            prop_assert!(normalise(span.of(&text)).contains(&normalise(&quote)));
        }
    }
}
