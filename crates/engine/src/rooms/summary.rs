//! The list of rooms, and what one of them came to.

use std::collections::BTreeMap;

use moot_core::codebook::Variable;
use moot_core::conformity::Conformity;
use moot_core::rooms::events::{Happening, RoomKind};
use moot_core::rooms::measures::{DisputedPair, Meter};
use moot_core::rooms::{Standing, names};
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::door;
use crate::browse::excerpt;
use crate::store::Key;
use crate::{Context, Error, Result};

#[derive(Debug, Serialize, TS)]
pub struct RoomLine {
    pub key: Key,
    pub kind: RoomKind,
    pub title: String,
    pub code: String,
    pub host: String,
    /// In a shadow room, the coder who is watched.
    pub opener: String,
    /// Milliseconds since 1970.
    pub opened: u64,
    pub closed: bool,
    pub members: usize,
    pub waiting: usize,
    pub items: usize,
    pub meter: Option<Meter>,
}

/// The newest first. The team's room is among them.
pub fn list(context: &Context, (): ()) -> Result<Vec<RoomLine>> {
    let hall = context.hall()?;
    let mut rooms = hall.rooms()?;
    let lines = rooms.all().rev().map(|(key, room)| RoomLine {
        key,
        kind: room.setup.kind,
        title: room.setup.title.clone(),
        code: room.setup.code.clone(),
        host: room.host.clone(),
        opener: room.opener().into(),
        opened: room.opened,
        closed: room.closed,
        members: room.with_standing(Standing::Member).count(),
        waiting: room.with_standing(Standing::Waiting).count(),
        items: room.setup.items.len(),
        meter: None,
    });
    Ok(Vec::from_iter(lines).into_iter().map(|line| RoomLine { meter: rooms.meter(line.key), ..line }).collect())
}

/// The key of the room that a user names.
pub fn find(context: &Context, code: &str) -> Result<Key> {
    let (hall, code) = (context.hall()?, names::typed_code(code));
    let found = hall.rooms()?.all().find(|(_, room)| room.setup.code == code).map(|(key, _)| key);
    found.ok_or_else(|| Error::new("no room has that code", "`moot rooms` lists them."))
}

/// Over the revealed items.
#[derive(Debug, Serialize, TS)]
pub struct RoomSummary {
    pub title: String,
    /// Null in a shadow room, like `meter`.
    pub variable: Option<Variable>,
    pub meter: Option<Meter>,
    /// What the figures say to do next.
    pub advice: String,
    pub conformity: BTreeMap<String, Conformity>,
    pub disputed: Vec<DisputedItem>,
    /// Those on the most items first.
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

pub fn of(context: &Context, key: Key) -> Result<RoomSummary> {
    let (actor, hall) = (context.actor()?, context.hall()?);
    door::let_the_owner_in(context, key, &actor)?;
    let mut rooms = hall.rooms()?;
    rooms.entered(key, &actor)?;
    let meter = rooms.meter(key);
    let room = rooms.entered(key, &actor)?;
    let disputes = room.disputes();
    let disputed = disputes.items.into_iter().map(|(position, tally)| {
        let item = rooms.store.item(room.setup.items[position].0)?;
        Ok(DisputedItem {
            position,
            id: item.id,
            excerpt: excerpt(&item.text),
            tally,
            adjudicated: room.rounds[position].adjudicated.clone(),
        })
    });
    let disputed = disputed.collect::<Result<Vec<_>>>()?;
    let notes = room.events.iter().filter_map(|event| match &event.what {
        Happening::Noted { position, category, text } => {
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
