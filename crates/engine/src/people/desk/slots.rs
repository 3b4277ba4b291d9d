//! Finds the desk that belongs to the caller.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use moot_base::{Code, Error, Result, locked};
use moot_core::keys::VisitorKey;
use moot_core::rooms::Actor;

use super::Desk;
use crate::people::{access::forbidden, context::PeopleContext, rooms::items::is_on_the_team};

type DeskSlot = Arc<Mutex<Option<Desk>>>;

/// The open desks: one for the owner, and one for each study and browser.
#[derive(Default)]
pub(crate) struct OpenDesks {
    own: DeskSlot,
    visitors: Mutex<HashMap<(PathBuf, VisitorKey), DeskSlot>>,
}

/// The context of a command at the desk. It dereferences to the context of the caller.
pub struct DeskContext<'a> {
    pub(crate) people: PeopleContext<'a>,
    pub(crate) desks: &'a OpenDesks,
}

impl<'a> std::ops::Deref for DeskContext<'a> {
    type Target = PeopleContext<'a>;

    fn deref(&self) -> &Self::Target {
        &self.people
    }
}

/// Gives the caller and the slot for their desk. A browser has a desk only while it is on the team.
pub(super) fn slot(context: &DeskContext) -> Result<(Actor, DeskSlot)> {
    let (actor, desks) = (context.actor()?, context.desks);
    let Some(visitor) = actor.visitor else { return Ok((actor, desks.own.clone())) };
    if !is_on_the_team(&*context.registry()?.rooms()?, &actor) {
        return Err(forbidden("you are not on the team", "Join it with the team's code."));
    }
    Ok((actor, locked(&desks.visitors).entry((context.study.clone(), visitor)).or_default().clone()))
}

pub(super) fn with<T>(context: &DeskContext, work: impl FnOnce(&mut Desk, &Actor) -> Result<T>) -> Result<T> {
    let (actor, slot) = slot(context)?;
    let closed = || Error::new("the desk is not open", "Open it again.").with_code(Code::DeskClosed);
    let mut slot = locked(&slot);
    let desk = slot.as_mut().ok_or_else(closed)?;
    // Any process may have assigned the items anew, or edited the codebook.
    let is_edited = || desk.study.codebook().is_ok_and(|codebook| codebook != desk.snapshot.codebook);
    let is_changed = actor.visitor.is_some() && (desk.study.store.deals()? != desk.deals || is_edited());
    if is_changed || !desk.follow_history()? {
        return Err(closed());
    }
    work(desk, &actor)
}

impl OpenDesks {
    /// Waits up to 3 seconds for transcription to finish. The rest is resumed when the desk next opens.
    pub fn shut_down(&self) {
        let Some(Ok((.., shared))) = locked(&self.own).take().map(Desk::close) else { return };
        let is_busy = |_: &u32| shared.update(|status| status.waiting > 0);
        (0..60).take_while(is_busy).for_each(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
    }
}
