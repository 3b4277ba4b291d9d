//! What one person is shown of a room. Nothing here holds another's vote before the reveal.

use std::time::Duration;

use moot_base::{Error, Result};
use moot_core::codebook::Codebook;
use moot_core::keys::{ItemKey, RoomKey};
use moot_core::rooms::events::{EventKind, RoomEvent, RoomKind, StoredVote, WatchedDesk};
use moot_core::rooms::measures::{RoomAgreement, tally};
use moot_core::rooms::{Actor, Attendee, Membership, Room, RoomVote};
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::join;
use crate::people::{context::PeopleContext, room_state::RoomStates};
use crate::study::store::{Store, StoredUtterance};

const LONGEST_WAIT: Duration = Duration::from_secs(15);
const MOST_EVENTS: usize = 500;

#[derive(Debug, Clone, Deserialize, TS)]
pub struct RoomUpdateQuery {
    pub room: RoomKey,
    /// The cursor of the last update, or 0.
    #[serde(default)]
    pub after: usize,
    /// Holds the reply for up to 15 seconds, until there is something new.
    #[serde(default)]
    pub wait: bool,
}

#[derive(Debug, Serialize, TS)]
pub struct RoomUpdate {
    /// The number of events sent so far. It stays 0 for someone who waits, so that they get all events once admitted.
    pub cursor: usize,
    pub standing: Membership,
    pub closed: bool,
    /// Up to 500 events after the cursor that was given. The chat and the notes are among them.
    pub events: Vec<RoomEvent>,
    /// The room's current state. Null for someone who is not a member, and for the team's members.
    pub view: Option<RoomView>,
}

#[derive(Debug, Serialize, TS)]
pub struct RoomView {
    pub kind: RoomKind,
    pub title: String,
    pub code: String,
    pub you: String,
    pub host: String,
    /// Whether the viewer may do what the host does.
    pub leads: bool,
    pub persist_votes: bool,
    pub members: Vec<MemberLine>,
    /// Each waiting name, with whether the study knows it. Empty unless the viewer leads.
    pub waiting: Vec<(String, bool)>,
    /// Null in a shadow room.
    pub round: Option<RoundView>,
    pub meter: Option<RoomAgreement>,
    pub shadow: Option<ShadowView>,
}

#[derive(Debug, Serialize, TS)]
pub struct MemberLine {
    pub name: String,
    /// Whether they have voted on the item in view.
    pub voted: bool,
    /// How often they were in the minority. `gave_way` counts how often they then moved to the majority.
    pub in_minority: usize,
    pub gave_way: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct RoundView {
    /// The position of the item in view, counted from 0.
    pub position: usize,
    pub total: usize,
    /// How many items have been in view.
    pub reached: usize,
    pub own: Option<Value>,
    /// Null until the host reveals.
    pub revealed: Option<Reveal>,
}

#[derive(Debug, Serialize, TS)]
pub struct Reveal {
    pub votes: Vec<VoteLine>,
    /// The counts of the current votes, with the commonest first.
    pub tally: Vec<(Value, usize)>,
    /// Votes from the study's store. They count in none of the room's figures.
    pub stored: Vec<StoredVote>,
    pub adjudicated: Option<Value>,
}

#[derive(Debug, Serialize, TS)]
pub struct VoteLine {
    pub name: String,
    /// Null where they first voted after the reveal.
    pub blind: Option<Value>,
    pub current: Value,
}

#[derive(Debug, Serialize, TS)]
pub struct ShadowView {
    pub coder: String,
    /// Whether the viewer is that coder.
    pub is_you: bool,
    /// The coder's desk. Null while it is closed.
    pub glimpse: Option<WatchedDesk>,
    /// Their utterances on the item in view. Null unless they share them.
    pub transcript: Option<Vec<String>>,
}

pub fn watch(
    context: &PeopleContext,
    RoomUpdateQuery { room: key, after, wait }: RoomUpdateQuery,
) -> Result<RoomUpdate> {
    let (actor, registry) = (context.actor_in(key)?, context.registry()?);
    join::let_the_owner_in(context, key, &actor)?;
    let has_update = |rooms: &RoomStates| match rooms.get(key, &actor).map(|room| (room, room.standing(&actor))) {
        Ok((room, Some(Membership::Waiting))) => room.closed,
        Ok((_, Some(Membership::Out))) | Err(_) => true,
        Ok((room, _)) => room.events.len() != after,
    };
    let mut rooms = registry.wait(if wait { LONGEST_WAIT } else { Duration::ZERO }, has_update)?;
    let meter = rooms.entered(key, &actor).is_ok().then(|| rooms.meter(key)).flatten();
    let room = rooms.get(key, &actor)?;
    let standing = room.standing(&actor).filter(|_| actor.visitor.is_some()).unwrap_or(Membership::Member);
    let mut update = RoomUpdate { cursor: 0, standing, closed: room.closed, events: vec![], view: None };
    if standing != Membership::Member {
        return Ok(update);
    }
    // A cursor beyond the last event means that the study has since been restored from a copy.
    let after = if after > room.events.len() { 0 } else { after };
    update.cursor = room.events.len().min(after + MOST_EVENTS);
    if room.setup.kind != RoomKind::Team || actor.visitor.is_none() {
        let is_theirs = |event: &&RoomEvent| room.leads(&actor) || !matches!(event.what, EventKind::Asked { .. });
        update.events =
            room.events[after..update.cursor].iter().filter(is_theirs).map(|event| room.redacted(event)).collect();
        update.view = Some(view(&rooms, room, &actor, meter)?);
    }
    Ok(update)
}

fn vote_line((name, vote): (&String, &RoomVote)) -> VoteLine {
    VoteLine { name: name.clone(), blind: vote.blind.clone(), current: vote.current.clone() }
}

fn view(rooms: &RoomStates, room: &Room, actor: &Actor, meter: Option<RoomAgreement>) -> Result<RoomView> {
    let (round, leads) = (room.rounds.get(room.position), room.leads(actor));
    let member = |Attendee { who, .. }: &Attendee| {
        let record = meter.as_ref().and_then(|meter| meter.conformity.get(&who.name));
        let (in_minority, gave_way) = record.map_or((0, 0), |record| (record.in_minority, record.gave_way));
        let voted = round.is_some_and(|round| round.votes.contains_key(&who.name));
        MemberLine { name: who.name.clone(), voted, in_minority, gave_way }
    };
    // The owner of a closed room could otherwise read a vote by taking its voter's name.
    let own_name = room.attendee(actor).map(|attendee| &attendee.who.name);
    let round = round.zip(room.variable()).map(|(round, variable)| RoundView {
        position: room.position,
        total: room.setup.items.len(),
        reached: room.rounds.len(),
        own: own_name.and_then(|name| round.votes.get(name)).map(|vote| vote.current.clone()),
        revealed: round.revealed.then(|| Reveal {
            votes: round.votes.iter().map(vote_line).collect(),
            tally: tally(variable, round.votes.values().map(|vote| &vote.current)),
            stored: round.stored.clone(),
            adjudicated: round.adjudicated.clone(),
        }),
    });
    let shadow = (room.setup.kind == RoomKind::Shadow).then(|| -> Result<_> {
        let transcript = transcript(&rooms.store, room)?;
        let glimpse = room.glimpse.clone();
        Ok(ShadowView { coder: room.opener().into(), is_you: room.watches(actor), glimpse, transcript })
    });
    let waiting = room.with_standing(Membership::Waiting).filter(|_| leads);
    Ok(RoomView {
        kind: room.setup.kind,
        title: room.setup.title.clone(),
        code: room.setup.code.clone(),
        you: own_name.unwrap_or(&actor.name).clone(),
        host: room.host.clone(),
        persist_votes: room.setup.persist_votes,
        members: room.with_standing(Membership::Member).map(member).collect(),
        waiting: waiting.map(|one| (one.who.name.clone(), one.known)).collect(),
        shadow: shadow.transpose()?,
        leads,
        round,
        meter,
    })
}

#[derive(Debug, Deserialize, TS)]
pub struct RoomItemQuery {
    pub room: RoomKey,
    /// The position of an item that has been in view. Null is the item now in view, or on the watched coder's desk.
    pub position: Option<usize>,
}

#[derive(Debug, Serialize, TS)]
pub struct RoomItem {
    pub key: ItemKey,
    pub id: String,
    pub text: String,
    /// The codebook as it read when the room opened. Outside a shadow room it has only the room's variable.
    pub codebook: Codebook,
}

pub fn item(context: &PeopleContext, RoomItemQuery { room, position }: RoomItemQuery) -> Result<RoomItem> {
    let (actor, registry) = (context.actor_in(room)?, context.registry()?);
    let rooms = registry.rooms()?;
    let room = rooms.entered(room, &actor)?;
    let reached = room.setup.items[..room.rounds.len()].get(position.unwrap_or(room.position)).map(|(key, _)| *key);
    let key = reached.or(room.glimpse.as_ref().map(|desk| desk.item));
    let key = key.ok_or_else(|| Error::new("that item is not in view", "Wait for the host to show it."))?;
    let item = rooms.store.item(key)?;
    Ok(RoomItem { key: item.key, id: item.id, text: item.text, codebook: room.setup.codebook.clone() })
}

fn transcript(store: &Store, room: &Room) -> Result<Option<Vec<String>>> {
    if !room.shares_transcript || room.closed {
        return Ok(None);
    }
    let takes = room.glimpse.as_ref().map(|desk| store.takes(room.opener(), desk.item)).transpose()?;
    let mut lines = vec![];
    for take in takes.into_iter().flatten().filter(|take| !take.review) {
        lines.extend(store.utterances(take.key)?.iter().map(StoredUtterance::as_corrected));
    }
    Ok(Some(lines))
}
