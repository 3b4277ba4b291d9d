//! The context of a command that depends on who is calling.

use std::sync::Arc;

use moot_base::Result;
use moot_core::{keys::RoomKey, rooms::Actor};

use super::access::{Caller, CallerRole, forbidden};
use super::room_state::{RoomRegistries, RoomRegistry};
use super::web_server::WebServer;
use crate::study::Context;

/// The context of a command together with its caller. It dereferences to the context of the study.
pub struct PeopleContext<'a> {
    pub base: Context<'a>,
    pub caller: Caller,
    pub(crate) rooms: &'a RoomRegistries,
    pub(crate) web_server: Option<&'a dyn WebServer>,
}

impl<'a> std::ops::Deref for PeopleContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Self::Target {
        &self.base
    }
}

impl PeopleContext<'_> {
    pub(crate) fn registry(&self) -> Result<Arc<RoomRegistry>> {
        self.rooms.of(self)
    }

    pub(crate) fn role(&self) -> Result<CallerRole> {
        let visitor = match self.caller {
            Caller::Local => return Ok(CallerRole::Local),
            Caller::Host => return Ok(CallerRole::Host),
            Caller::Browser(_) => self.visitor()?,
        };
        let Some(visitor) = visitor else { return Ok(CallerRole::Stranger) };
        let is_inside = self.registry()?.rooms()?.memberships(&visitor).next().is_some();
        Ok(if is_inside { CallerRole::Member } else { CallerRole::Guest })
    }

    /// Finds the visitor whose secret the browser sent.
    pub(crate) fn visitor(&self) -> Result<Option<Actor>> {
        let Caller::Browser(Some(secret)) = &self.caller else { return Ok(None) };
        self.registry()?.rooms()?.store.visitor(&moot_core::digest::of(secret))
    }

    /// Gives the caller as an open room knows them. The owner stays one voter there, whatever name they have taken since.
    pub(crate) fn actor_in(&self, room: RoomKey) -> Result<Actor> {
        let (actor, registry) = (self.actor()?, self.registry()?);
        let rooms = registry.rooms()?;
        let attendees = rooms.rooms.get(&room).filter(|room| !room.closed).into_iter().flat_map(|room| &room.attendees);
        let owner = attendees.map(|one| &one.who).rfind(|who| who.visitor.is_none() && actor.visitor.is_none());
        Ok(owner.cloned().unwrap_or(actor))
    }

    /// Gives the person under whose name this call's labels and votes are stored.
    pub(crate) fn actor(&self) -> Result<Actor> {
        if !matches!(self.caller, Caller::Browser(_)) {
            return Ok(Actor { name: self.home.person()?, visitor: None });
        }
        self.visitor()?.ok_or_else(|| forbidden("you have not joined", "Join with the code that the host gives you."))
    }
}
