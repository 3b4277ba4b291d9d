//! Telling a phrase that is asserted from one that is negated, asked, supposed or quoted.

use super::labels::Labels;
use super::language::Guards;
use super::words::{Pause, Word};

/// No guard reaches further than this, which keeps the work linear where a recogniser gives no full stops.
const REACH: usize = 40;

impl Guards {
    /// Whether what comes before `start` lets a phrase that begins there be the speaker's own assertion.
    pub fn may_open(&self, words: &[Word], start: usize) -> bool {
        let sentence = since(&words[start.saturating_sub(REACH)..start], Pause::Stop);
        let sentence = &sentence[self.resuming.last_end(sentence).unwrap_or(0)..];
        let clause = since(sentence, Pause::Short);
        let asked = self.asking.last_end(clause) == Some(clause.len());
        let framed = self.supposing.first(sentence).or(self.quoting.first(sentence)).is_some();
        !(words[start].quoted || asked || framed || self.negating.first(clause).is_some())
    }

    /// Whether what comes after the phrase `start..end` leaves it standing.
    pub fn may_close(&self, words: &[Word], labels: &Labels, start: usize, end: usize) -> bool {
        let pause = words[end - 1].pause;
        if pause >= Pause::Stop || end == words.len() {
            return pause != Pause::Question;
        }
        let rest = &words[end..words.len().min(end + REACH)];
        let rest = &rest[..rest.iter().position(|word| word.pause >= Pause::Stop).map_or(rest.len(), |last| last + 1)];
        let before_reason = &rest[..self.explaining.first(rest).unwrap_or(rest.len())];

        let runs_on = pause == Pause::None && !self.continuing.start_at(rest, 0);
        let wavers = self.wavering.start_at(rest, 0) || self.conditioning.first(before_reason).is_some();
        let asks = before_reason.last().is_some_and(|last| last.pause == Pause::Question);
        let taken_back = self.tentative.first(&words[start..end]).is_some() && self.objecting.first(rest).is_some();
        let lists_another = labels
            .at(words, end)
            .is_some_and(|(_, after)| words[after - 1].pause > Pause::None || after == words.len());
        !(runs_on || wavers || asks || taken_back || lists_another)
    }
}

/// The words after the last pause of this length or more.
fn since(words: &[Word], pause: Pause) -> &[Word] {
    &words[words.iter().rposition(|word| word.pause >= pause).map_or(0, |last| last + 1)..]
}
