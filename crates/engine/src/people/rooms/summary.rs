//! Lists the rooms, and summarises the results of one.

use std::collections::BTreeMap;

use moot_base::{Error, Remedy, Result};
use moot_core::codebook::Variable;
use moot_core::conformity::Conformity;
use moot_core::keys::RoomKey;
use moot_core::rooms::events::{EventKind, RoomKind};
use moot_core::rooms::measures::{DisputedPair, RoomAgreement};
use moot_core::rooms::{Membership, names};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::join;
use crate::labels::preview::excerpt;
use crate::people::context::PeopleContext;

#[derive(Debug, Serialize, TS)]
pub struct RoomLine {
    pub key: RoomKey,
    pub kind: RoomKind,
    pub title: String,
    pub code: String,
    pub host: String,
    /// In a shadow room, the coder who is watched.
    pub opener: String,
    /// When the room was opened, in milliseconds since 1970.
    pub opened: u64,
    pub closed: bool,
    pub members: usize,
    pub waiting: usize,
    pub items: usize,
    pub meter: Option<RoomAgreement>,
}

/// Lists all rooms, including the team's, with the newest first.
pub fn list(context: &PeopleContext, (): ()) -> Result<Vec<RoomLine>> {
    let registry = context.registry()?;
    let mut rooms = registry.rooms()?;
    let lines = rooms.all().rev().map(|(key, room)| RoomLine {
        key,
        kind: room.setup.kind,
        title: room.setup.title.clone(),
        code: room.setup.code.clone(),
        host: room.host.clone(),
        opener: room.opener().into(),
        opened: room.opened,
        closed: room.closed,
        members: room.with_standing(Membership::Member).count(),
        waiting: room.with_standing(Membership::Waiting).count(),
        items: room.setup.items.len(),
        meter: None,
    });
    Ok(Vec::from_iter(lines).into_iter().map(|line| RoomLine { meter: rooms.meter(line.key), ..line }).collect())
}

/// Finds a room by the code that a user typed.
pub fn find(context: &PeopleContext, code: &str) -> Result<RoomKey> {
    let (registry, code) = (context.registry()?, names::typed_code(code));
    let found = registry.rooms()?.all().find(|(_, room)| room.setup.code == code).map(|(key, _)| key);
    found.ok_or_else(|| Error::new("no room has that code", "Check the code.").with(Remedy::ListRooms))
}

/// A room's results over the items that were revealed.
#[derive(Debug, Serialize, TS)]
pub struct RoomSummary {
    pub title: String,
    /// Null in a shadow room, like `meter`.
    pub variable: Option<Variable>,
    pub meter: Option<RoomAgreement>,
    /// What the figures say to do next.
    pub advice: String,
    pub conformity: BTreeMap<String, Conformity>,
    pub disputed: Vec<DisputedItem>,
    /// The pairs of values that were disputed, with those on the most items first.
    pub pairs: Vec<DisputedPair>,
    pub adjudicated: usize,
    pub notes: Vec<RoomNote>,
}

#[derive(Debug, Serialize, TS)]
pub struct DisputedItem {
    pub position: usize,
    pub id: String,
    pub excerpt: String,
    pub tally: Vec<(Value, usize)>,
    pub adjudicated: Option<Value>,
}

#[derive(Debug, Serialize, TS)]
pub struct RoomNote {
    pub by: String,
    /// The id of the item that was in view.
    pub item: Option<String>,
    pub category: Option<String>,
    pub text: String,
}

pub fn of(context: &PeopleContext, key: RoomKey) -> Result<RoomSummary> {
    let (actor, registry) = (context.actor_in(key)?, context.registry()?);
    join::let_the_owner_in(context, key, &actor)?;
    let mut rooms = registry.rooms()?;
    rooms.entered(key, &actor)?;
    let meter = rooms.meter(key);
    let room = rooms.entered(key, &actor)?;
    let disputes = room.disputes();
    let disputed = disputes.items.into_iter().map(|(position, tally)| {
        let item = rooms.store.item(room.setup.items[position].0)?;
        let adjudicated = room.rounds[position].adjudicated.clone();
        Ok(DisputedItem { position, id: item.id, excerpt: excerpt(&item.text), tally, adjudicated })
    });
    let disputed = disputed.collect::<Result<Vec<_>>>()?;
    let notes = room.events.iter().filter_map(|event| match &event.what {
        EventKind::Noted { position, category, text } => {
            let item = room.setup.items.get(*position).map(|(_, id)| id.clone());
            Some(RoomNote { by: event.by.clone(), item, category: category.clone(), text: text.clone() })
        }
        _ => None,
    });
    Ok(RoomSummary {
        title: room.setup.title.clone(),
        variable: room.variable().cloned(),
        advice: meter.as_ref().map_or("", |meter| meter.advice(disputed.len())).into(),
        conformity: meter.as_ref().map(|meter| meter.conformity.clone()).unwrap_or_default(),
        pairs: disputes.pairs,
        adjudicated: room.rounds.iter().filter(|round| round.adjudicated.is_some()).count(),
        notes: notes.collect(),
        meter,
        disputed,
    })
}
