//! Turns transcribed speech into labels.

use moot_base::Result;
use moot_core::codebook::Variable;
use moot_core::evidence::Evidence;
use moot_core::jury::Ballot;
use moot_core::keys::ItemKey;
use moot_core::phrases::{PhraseRecogniser, SpokenCommand};
use moot_core::value::Value;

use crate::labels::person::{NewLabel, Person};
use crate::study::store::{Judgement, SpokenChoice, StoredUtterance, Take};

/// A label that changed because of something said.
#[derive(Debug)]
pub struct SpokenChange {
    pub person: String,
    pub item: ItemKey,
    pub variable: usize,
    pub before: Option<Ballot>,
    pub value: Option<Value>,
    pub said: String,
}

#[derive(Default)]
pub struct SpokenCommands {
    pub choices: Vec<SpokenChoice>,
    /// The words of each choice.
    said: Vec<String>,
    /// Whether it ends in "next item".
    pub next: bool,
}

/// Finds the commands in a transcript. `focus` gives the variable that was in focus at a time in the take.
pub fn find_commands(
    listener: &PhraseRecogniser,
    variables: &[Variable],
    utterances: &[StoredUtterance],
    item: &str,
    focus: impl Fn(u64) -> usize,
) -> SpokenCommands {
    let (mut transcript, mut starts) = (String::new(), vec![]);
    for (word, start) in utterances.iter().flat_map(|utterance| &utterance.words) {
        starts.push((transcript.len(), *start));
        transcript.extend([word, " "]);
    }
    let time =
        |byte: usize| starts[..starts.partition_point(|&(start, _)| start <= byte)].last().map_or(0, |&(_, at)| at);
    let mut commands = SpokenCommands::default();
    for heard in listener.recognise(&transcript, item, |byte| focus(time(byte))) {
        commands.next = heard.command == SpokenCommand::Next;
        let Some((variable, value)) = heard.command.answer() else { continue };
        let Some(variable) = variables.get(variable).map(|variable| variable.id.clone()) else { continue };
        commands.choices.push(SpokenChoice { at: time(heard.said.end.saturating_sub(1)), variable, value });
        commands.said.push(transcript[heard.said].trim().to_owned());
    }
    commands
}

/// Brings a person's labels in line with all that a take holds so far. Later words can undo earlier ones, as in
/// "I'd call it polite ... if it had a greeting", so the whole take is read again. Call it inside a write.
pub fn update_labels(person: &Person, listener: &PhraseRecogniser, take: &Take) -> Result<(Vec<SpokenChange>, bool)> {
    let (store, variables) = (person.store, &person.snapshot.codebook.variables);
    let focuses = store.focuses(person.name, take.item)?;
    let focus = |at: u64| {
        let latest = focuses.iter().rfind(|(_, since)| take.source.is_none() && *since <= take.began + at);
        latest.and_then(|(key, _)| person.snapshot.position_of_key(*key)).unwrap_or(0)
    };
    let SpokenCommands { choices, said, next } =
        find_commands(listener, variables, &store.utterances(take.key)?, &store.item(take.item)?.text, focus);
    if choices == take.choices {
        return Ok((vec![], next));
    }
    store.save_choices(take.key, &choices)?;

    let mut changes = vec![];
    for (variable, history) in person.history(take.item)?.iter().enumerate() {
        let counts = |choice: &SpokenChoice| {
            let is_allowed = choice.value.as_ref().is_none_or(|value| person.may_give(take.item, variable, value));
            choice.variable == variables[variable].id && is_allowed
        };
        let spoken = choices.iter().zip(&said).rfind(|(choice, _)| counts(choice));
        let Some((value, at)) = standing(take, spoken.map(|(choice, _)| choice), history) else { continue };
        let evidence = history.last().and_then(Judgement::ballot).map_or(Evidence::Absent, |now| now.evidence.clone());
        let ballot = value.clone().map(|value| Ballot { value, evidence });
        let before = person.label(take.item, variable, NewLabel { ballot, at, take: Some(take.key) })?;
        let said = spoken.map(|(_, said)| said.clone()).unwrap_or_default();
        changes.push(SpokenChange { person: take.person.clone(), item: take.item, variable, before, value, said });
    }
    Ok((changes, next))
}

/// Gives the value that should now stand and its time, or None if it stands already.
fn standing(take: &Take, spoken: Option<&SpokenChoice>, history: &[Judgement]) -> Option<(Option<Value>, u64)> {
    let other = history.iter().filter(|label| label.take != Some(take.key)).max_by_key(|label| label.at);
    let other = other.map(|label| (label.value().cloned(), label.at.unwrap_or(0)));
    let (value, at) = match (spoken.map(|choice| (choice.value.clone(), take.began + choice.at)), other) {
        // When an imported recording was made is not known, so it replaces no label.
        (Some((_, at)), Some(other)) if other.1 >= at || (take.source.is_some() && other.0.is_some()) => other,
        (Some(spoken), _) => spoken,
        (None, _) if history.last()?.take != Some(take.key) => return None,
        (None, other) => other.unwrap_or((None, take.began)),
    };
    (history.last().and_then(Judgement::value) != value.as_ref()).then_some((value, at))
}

#[cfg(test)]
mod tests {
    use moot_core::keys::TakeKey;

    use super::*;

    const TAKE: TakeKey = TakeKey(7);

    /// `history` holds each label's value, time and take.
    fn stands(spoken: Option<(&str, u64)>, history: &[(&str, u64, Option<TakeKey>)]) -> Option<String> {
        let take = Take {
            key: TAKE,
            person: "a".into(),
            item: 1.into(),
            began: 1000,
            millis: None,
            source: None,
            choices: vec![],
            review: false,
        };
        let spoken =
            spoken.map(|(value, at)| SpokenChoice { at, variable: "v".into(), value: Some(Value::One(value.into())) });
        let judgement = |&(value, at, take): &(&str, u64, Option<TakeKey>)| {
            let ballot = Ballot { value: Value::One(value.into()), evidence: Evidence::Absent };
            Judgement { at: Some(at), take, ..Judgement::new(1.into(), 1.into(), true, Ok(ballot)) }
        };
        let found = standing(&take, spoken.as_ref(), &history.iter().map(judgement).collect::<Vec<_>>());
        found.map(|(value, _)| value.map_or("none".into(), |value| value.to_string()))
    }

    #[test]
    fn voice_and_keys_count_in_the_order_in_which_they_happened() {
        assert_eq!(stands(Some(("said", 500)), &[("key", 1400, None)]), Some("said".into()));
        assert_eq!(stands(Some(("said", 500)), &[("key", 1600, None)]), None);
        assert_eq!(stands(Some(("said", 500)), &[("later take", 9000, Some(TakeKey(8)))]), None);
        assert_eq!(stands(Some(("said", 500)), &[("said", 1500, Some(TAKE))]), None);
    }

    #[test]
    fn a_confirmation_that_later_words_undo_gives_way_to_what_stood_before() {
        assert_eq!(stands(None, &[("key", 900, None), ("said", 1500, Some(TAKE))]), Some("key".into()));
        assert_eq!(stands(None, &[("said", 1500, Some(TAKE))]), Some("none".into()));
        assert_eq!(stands(None, &[("key", 900, None)]), None);
    }
}
