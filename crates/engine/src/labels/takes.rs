//! What a person said about an item, with the signs of hesitation in it.

use moot_base::Result;
use moot_core::hesitation::{self, HesitationSignals, TimedChoice, TimedTranscript, TimedUtterance};
use moot_core::{keys::ItemKey, settings::ThinkAloudSettings};

use super::person::Person;
use crate::study::StudySnapshot;
use crate::study::store::{SpokenChoice, StoredUtterance, Take};

/// A person's takes of an item as a coder, or as the supervisor, with their words.
pub(crate) struct Takes(pub Vec<(Take, Vec<StoredUtterance>)>);

impl Takes {
    pub fn read(person: &Person, item: ItemKey) -> Result<Self> {
        let with_words = |mut take: Take| {
            take.choices.iter_mut().for_each(|choice| _ = respell(person.snapshot, choice, take.began));
            person.store.utterances(take.key).map(|utterances| (take, utterances))
        };
        let takes = person.store.takes(person.name, item)?.into_iter();
        let in_role = takes.filter(|take| take.review == person.review_queue.is_some());
        in_role.map(with_words).collect::<Result<_>>().map(Self)
    }

    /// Gives the signs of hesitation. Labels given by key count too, in their place among the spoken ones.
    pub fn signals(&self, person: &Person, item: ItemKey, settings: &ThinkAloudSettings) -> Result<HesitationSignals> {
        // A key that changes the item comes an instant after the take's last sound.
        const SLACK: u64 = 500;
        let takes: Vec<_> = self.0.iter().map(|(take, utterances)| timed_transcript(take.millis, utterances)).collect();
        let (mut choices, mut spans, mut before) = (vec![], vec![], 0);
        for ((take, _), TimedTranscript { length, .. }) in self.0.iter().zip(&takes) {
            choices.extend(take.choices.iter().map(|choice| (take.began + choice.at, spoken(choice, before))));
            let end = take.millis.map_or(u64::MAX, |millis| take.began + millis + SLACK);
            spans.extend(take.source.is_none().then_some((take.began..end, before)));
            before += length;
        }
        let history = person.history(item)?.into_iter().zip(&person.snapshot.codebook.variables);
        let history = history.flat_map(|(labels, variable)| labels.into_iter().map(move |label| (label, variable)));
        for (keyed, variable) in history.filter(|(label, _)| label.take.is_none()) {
            let when = keyed.at.unwrap_or(0);
            let at =
                spans.iter().rfind(|(span, _)| span.contains(&when)).map(|(span, before)| before + when - span.start);
            choices.push((when, TimedChoice { at, value: keyed.value().cloned(), variable: variable.id.clone() }));
        }
        choices.sort_by_key(|(when, _)| *when);
        Ok(hesitation::signals(settings, &takes, &choices.into_iter().map(|(_, choice)| choice).collect::<Vec<_>>()))
    }
}

/// Gives a choice the names that its variable and its category have today, if they can be told.
fn respell(snapshot: &StudySnapshot, choice: &mut SpokenChoice, spoken_at: u64) -> Option<()> {
    let made = snapshot.lineage.find(&choice.variable, None, spoken_at)?;
    let position = snapshot.position_of(made)?;
    choice.variable.clone_from(&snapshot.codebook.variables[position].id);
    choice.value = Some(snapshot.current[position].carried.get(&made)?.value(choice.value.clone()?)?);
    Some(())
}

pub fn timed_transcript(millis: Option<u64>, utterances: &[StoredUtterance]) -> TimedTranscript {
    let timed = |stored: &StoredUtterance| TimedUtterance { start: stored.start, end: stored.end, text: stored.text() };
    let length = millis.or(utterances.last().map(|last| last.end)).unwrap_or(0);
    TimedTranscript { length, utterances: utterances.iter().map(timed).collect() }
}

pub fn spoken(SpokenChoice { at, variable, value }: &SpokenChoice, before: u64) -> TimedChoice {
    TimedChoice { at: Some(before + at), variable: variable.clone(), value: value.clone() }
}
