//! Chooses a room's items, and the variables that a member may open a room on.

use std::collections::{BTreeSet, HashSet};

use moot_base::{Error, Result};
use moot_core::codebook::{Codebook, Variable};
use moot_core::keys::ItemKey;
use moot_core::problem::excerpt;
use moot_core::rooms::{Actor, Room, events::RoomKind, measures};
use moot_core::sample::ticket;
use serde::Deserialize;
use ts_rs::TS;

use crate::people::{access::random, room_state::RoomStates};
use crate::study::StudySnapshot;
use crate::study::store::{CoderKind, Pile, Store};

/// Gives the variables that this person has been shown, by being on the team or in one of their rooms.
pub(super) fn seen_variables(rooms: &RoomStates, actor: &Actor, mut codebook: Codebook) -> Vec<Variable> {
    let shows = |room: &Room, id: &str| room.setup.codebook.variables.iter().any(|shown| shown.id == id);
    let on_the_team = is_on_the_team(rooms, actor);
    codebook.variables.retain(|variable| on_the_team || rooms.memberships(actor).any(|room| shows(room, &variable.id)));
    codebook.variables
}

fn reached(room: &Room) -> impl Iterator<Item = ItemKey> {
    room.setup.items.iter().take(room.rounds.len()).map(|(key, _)| *key)
}

pub(super) fn seen_items(store: &Store, rooms: &RoomStates, actor: &Actor) -> Result<BTreeSet<ItemKey>> {
    let assigned = if is_on_the_team(rooms, actor) { store.pile(&actor.name, Pile::Assigned)? } else { vec![] };
    Ok(rooms.memberships(actor).flat_map(reached).chain(assigned).collect())
}

pub(super) fn used_items(rooms: &RoomStates) -> HashSet<ItemKey> {
    rooms.all().flat_map(|(_, room)| reached(room)).collect()
}

pub(super) fn pick(
    store: &Store,
    (items, seat_jury): (&Option<RoomItems>, bool),
    count: usize,
    seen: Option<&BTreeSet<ItemKey>>,
    used: &HashSet<ItemKey>,
) -> Result<Vec<ItemKey>> {
    let sample: HashSet<ItemKey> = store.pile("", Pile::Sample)?.into_iter().collect();
    let mut pool = match (items, seen) {
        (Some(RoomItems::Ids(ids)), _) => {
            let find = |id: &String| {
                let key = store.item_key(id.trim())?.filter(|key| seen.is_none_or(|seen| seen.contains(key)));
                key.ok_or_else(|| Error::new(format!("you have no item \"{}\"", excerpt(id)), "Check its id."))
            };
            Vec::from_iter(ids.iter().map(find).collect::<Result<indexmap::IndexSet<ItemKey>>>()?)
        }
        (_, Some(seen)) => seen.iter().copied().collect(),
        (Some(RoomItems::Flagged), _) => store.flagged_items()?,
        (Some(RoomItems::Sample), _) => sample.iter().copied().collect(),
        _ if seat_jury => sample.iter().copied().collect(),
        _ => store.pile("", Pile::All)?,
    };
    if !matches!(items, Some(RoomItems::Ids(_))) {
        // Items that an earlier room has shown cannot be voted on blind by the same people.
        let seed = u64::from_le_bytes(random()?);
        let rank =
            |key: &ItemKey| (used.contains(key), sample.contains(key), (key.0 as u64 ^ seed).wrapping_mul(seed | 1));
        if pool.len() > count {
            pool.select_nth_unstable_by_key(count, rank);
            pool.truncate(count);
        }
        pool.sort_by_cached_key(|key| ticket(seed, &key.to_string()));
    }
    match pool.is_empty() {
        true => Err(Error::new("there are no such items for a room", "Import or flag some, or choose others.")),
        false => Ok(pool),
    }
}

/// Gives the items on which coders now disagree and that nobody has adjudicated, with the most split first.
pub(super) fn most_split(
    store: &Store,
    snapshot: &StudySnapshot,
    with_models: bool,
    count: usize,
) -> Result<Vec<ItemKey>> {
    let counts = |kind: CoderKind| kind == CoderKind::Human || with_models && kind == CoderKind::Model;
    let variable = &snapshot.codebook.variables[0];
    let coders = Vec::from_iter(snapshot.coders.values().filter(|coder| counts(coder.kind)).map(|coder| coder.key));
    let mut ranked = vec![];
    for item in store.items_with_several_values(snapshot.current[0].key, &coders)? {
        let record = snapshot.record(store, item)?;
        let values = Vec::from_iter(coders.iter().filter_map(|&coder| Some(&record.held(0, coder)?.value)));
        let split = measures::split(variable, values.iter().copied());
        if split > 0.0 && snapshot.adjudicated(&record, 0).is_none() {
            ranked.push((split, values.len(), item));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)).then(a.2.cmp(&b.2)));
    if ranked.is_empty() {
        let hint = match with_models {
            true => "A huddle needs items that two coders have labelled.",
            false => "It takes two people's labels. Seat the jury to count models too.",
        };
        return Err(Error::new(format!("there is no item on which coders disagree about \"{}\"", variable.id), hint));
    }
    Ok(ranked.into_iter().take(count).map(|(.., item)| item).collect())
}

pub(crate) fn is_on_the_team(rooms: &RoomStates, actor: &Actor) -> bool {
    actor.visitor.is_none() || rooms.memberships(actor).any(|room| room.setup.kind == RoomKind::Team && !room.closed)
}

/// Where a room's items come from. Unless they name ids, a member draws from the items that they can already see.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RoomItems {
    /// Draws at random from outside the sample, so that the reference can still be labelled blind. It uses the sample
    /// too where there are too few other items, or the jury is seated.
    Unsampled,
    Sample,
    /// The items that anyone flagged at the desk.
    Flagged,
    Ids(Vec<String>),
}
