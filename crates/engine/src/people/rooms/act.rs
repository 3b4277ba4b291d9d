//! Carries out a member's actions in a room.

use moot_base::{Code, Error, Result};
use moot_core::keys::RoomKey;
use moot_core::rooms::acts::RoomAction;
use moot_core::rooms::events::EventKind;
use moot_core::rooms::{Actor, Room};
use serde::Deserialize;
use ts_rs::TS;

use super::join;
use crate::people::{access::forbidden, context::PeopleContext, room_state::RoomStates};
use crate::study::store::{RoomRequest, Store};

#[derive(Debug, Deserialize, TS)]
pub struct RoomCall {
    pub room: RoomKey,
    /// A name for this request that the client has not used in this room. Sent again, it has no second effect.
    pub request: Option<String>,
    #[serde(flatten)]
    pub act: RoomAction,
}

/// Carries out an action. It is on the disk before the reply.
pub fn run(context: &PeopleContext, RoomCall { room: key, request, act }: RoomCall) -> Result<()> {
    let actor = context.actor_in(key)?;
    join::let_the_owner_in(context, key, &actor)?;
    let same_person = matches!(act, RoomAction::Admit { same_person: true, .. });
    let request = request.map(|name| RoomRequest { visitor: actor.visitor, within: Some(key), name });
    let written = context.registry()?.write(&actor.name, request, |study, rooms| {
        let room = rooms.get(key, &actor)?;
        let Some(what) = room.decide(&actor, act)? else { return Ok(None) };
        if let EventKind::Admitted { name } = &what {
            check_admission(&study.store, rooms, room, &actor, (name, same_person))?;
        }
        Ok(Some((Some(key), vec![what])))
    });
    written.map(drop)
}

fn check_admission(
    store: &Store,
    rooms: &RoomStates,
    room: &Room,
    host: &Actor,
    (name, same_person): (&str, bool),
) -> Result<()> {
    let guest = &room.named(name).expect("they are waiting").who;
    let (is_known, by_owner) = (join::claims_a_name(store, rooms, guest)?, host.visitor.is_none());
    // Otherwise any member could show the study's texts to anyone.
    let needs_owner = is_known || room.setup.visitor.is_some() && !join::was_ever_admitted(rooms, guest);
    if needs_owner && !by_owner {
        return Err(forbidden(format!("only the study's owner can admit {name}"), "Ask them to open this room."));
    }
    if is_known && !same_person {
        let hint =
            "Admit them only if this is that person: they will vote and label under that name, and see its assignment.";
        let message = format!("the study already knows someone named {name}");
        return Err(Error::new(message, hint).with_code(Code::NeedsConsent));
    }
    Ok(())
}
