//! Applies a room's events to the study: it stores labels, and records who has seen whose.

use moot_base::Result;
use moot_core::evidence::Evidence;
use moot_core::jury::Ballot;
use moot_core::keys::ItemKey;
use moot_core::rooms::events::{EventKind, RoomKind, StoredVote};
use moot_core::rooms::{Membership, Room};
use moot_core::value::Value;

use crate::labels::person::{NewLabel, Person, outcome};
use crate::study::store::{CoderKind, Judgement, Store};
use crate::study::{Study, StudySnapshot, current::ADJUDICATED};

/// Applies an event. Call it inside the write that stores the event, with the room as it was before.
pub(super) fn follow(study: &Study, room: &Room, by: &str, what: &mut EventKind) -> Result<()> {
    let store = &study.store;
    // Labels are made under the wording that the room shows, whatever the codebook has become.
    let snapshot = || StudySnapshot::as_worded(store, room.setup.codebook.clone(), room.opened);
    let item = |position: &usize| room.setup.items[*position].0;
    let members = || room.with_standing(Membership::Member).map(|member| &*member.who.name);
    match what {
        EventKind::Revealed { position, stored } => {
            let (snapshot, item) = (snapshot()?, item(position));
            *stored = stored_votes(store, &snapshot, room, item)?;
            // Only now do votes become labels, which the host could read.
            for (name, vote) in room.rounds[*position].votes.iter().filter(|_| room.setup.persist_votes) {
                // To be in a huddle is to know that others disagree, so a coder's first label stays their blind one.
                if room.setup.kind == RoomKind::Huddle {
                    store.expose(name, item, false)?;
                }
                let at = if room.setup.kind == RoomKind::Huddle { store.now() } else { vote.at };
                let person = Person::new(name, store, &snapshot);
                label(&person, item, &vote.current, at)?;
                if let Some(coder) = person.coder()? {
                    store.add_revealed_vote(snapshot.current[0].key, coder, item)?;
                }
            }
            members().try_for_each(|name| store.expose(name, item, false))
        }
        EventKind::Voted { position, value: Some(value), blind: false }
        | EventKind::Changed { position, to: value, .. }
            if room.setup.persist_votes =>
        {
            label(&Person::new(by, store, &snapshot()?), item(position), value, store.now())
        }
        EventKind::Adjudicated { position, value } => adjudicate(store, &snapshot()?, item(position), value.clone()),
        EventKind::Admitted { name } => show_all(store, room, name),
        EventKind::Showed { glimpse: Some(desk) } => {
            members().filter(|name| *name != room.opener()).try_for_each(|name| store.expose(name, desk.item, false))
        }
        _ => Ok(()),
    }
}

/// Records that someone can read all that the room has shown so far.
pub fn show_all(store: &Store, room: &Room, name: &str) -> Result<()> {
    let watched = room.events.iter().filter_map(|event| match &event.what {
        EventKind::Showed { glimpse: Some(desk) } if name != room.opener() => Some(desk.item),
        _ => None,
    });
    let revealed = room.revealed().map(|(position, _)| room.setup.items[position].0);
    revealed.chain(watched).try_for_each(|item| store.expose(name, item, false))
}

fn label(person: &Person, item: ItemKey, value: &Value, at: u64) -> Result<()> {
    // They may have labelled it at the desk since they voted.
    let standing = person.last(item)?.swap_remove(0);
    if standing.is_some_and(|standing| standing.value() == Some(value) || standing.at > Some(at)) {
        return Ok(());
    }
    let ballot = Some(Ballot { value: value.clone(), evidence: Evidence::NotAsked });
    person.label(item, 0, NewLabel { ballot, at, take: None }).map(drop)
}

fn stored_votes(store: &Store, snapshot: &StudySnapshot, room: &Room, item: ItemKey) -> Result<Vec<StoredVote>> {
    let (record, is_huddle) = (snapshot.record(store, item)?, room.setup.kind == RoomKind::Huddle);
    let shown = snapshot.coders.values().filter(|coder| match coder.kind {
        CoderKind::Model => room.setup.seats_jury && (is_huddle || snapshot.members().contains(&coder.key)),
        CoderKind::Human => is_huddle,
        CoderKind::Derived => false,
    });
    let votes = shown.filter_map(|coder| {
        let is_model = coder.kind == CoderKind::Model;
        let Ballot { value, evidence } =
            if is_model { record.get(0, coder.key, true)?.ballot() } else { record.held(0, coder.key) }?;
        Some(StoredVote { coder: coder.name.clone(), is_model, value: value.clone(), evidence: evidence.span() })
    });
    Ok(votes.collect())
}

fn adjudicate(store: &Store, snapshot: &StudySnapshot, item: ItemKey, value: Option<Value>) -> Result<()> {
    let coder = match snapshot.adjudicator() {
        Some(coder) => coder,
        // A lab may have imported its own settled labels under the plain name.
        None if snapshot.coder(ADJUDICATED).is_some() => {
            store.add_coder(&format!("{ADJUDICATED}-in-room"), CoderKind::Derived, None)?.key
        }
        None => store.add_coder(ADJUDICATED, CoderKind::Derived, None)?.key,
    };
    let ballot = value.map(|value| Ballot { value, evidence: Evidence::NotAsked });
    let supersedes = snapshot.record(store, item)?.get(0, coder, true).map(|earlier| earlier.key);
    let judgement = snapshot.judgement(0, coder, true, outcome(ballot));
    store.add_judgement(item, &Judgement { supersedes, ..judgement }).map(drop)
}
