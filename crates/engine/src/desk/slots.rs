//! Whose desk a call is for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use moot_core::rooms::Actor;

use super::Desk;
use crate::access::forbidden;
use crate::rooms::door::is_on_the_team;
use crate::store::Key;
use crate::task::locked;
use crate::{Code, Context, Error, Result};

type Slot = Arc<Mutex<Option<Desk>>>;

/// The owner's one desk, and one for each study and browser.
#[derive(Default)]
pub(crate) struct Desks {
    own: Slot,
    visitors: Mutex<HashMap<(PathBuf, Key), Slot>>,
}

/// A browser has a desk only while it is on the team.
pub(super) fn slot(context: &Context) -> Result<(Actor, Slot)> {
    let (actor, desks) = (context.actor()?, &context.engine.desks);
    let Some(visitor) = actor.visitor else { return Ok((actor, desks.own.clone())) };
    if !is_on_the_team(&*context.hall()?.rooms()?, &actor) {
        return Err(forbidden("you are not on the team", "Join it with the team's code."));
    }
    Ok((actor, locked(&desks.visitors).entry((context.study.clone(), visitor)).or_default().clone()))
}

pub(super) fn with<T>(context: &Context, work: impl FnOnce(&mut Desk, &Actor) -> Result<T>) -> Result<T> {
    let (actor, slot) = slot(context)?;
    let closed = || Error::new("the desk is not open", "Open it again.").with_code(Code::DeskClosed);
    let mut slot = locked(&slot);
    let desk = slot.as_mut().ok_or_else(closed)?;
    // Any process may have assigned the items anew.
    if actor.visitor.is_some() && desk.study.store.deals()? != desk.deals {
        return Err(closed());
    }
    work(desk, &actor)
}

impl Desks {
    /// Has each browser open its desk again, and so find the new codebook.
    pub fn renew_visitors(&self) {
        let slots = std::mem::take(&mut *locked(&self.visitors));
        // At worst the time spent on one item goes uncounted.
        slots.into_values().for_each(|slot| _ = locked(&slot).take().map(Desk::close));
    }

    /// Gives the last words a moment to be transcribed. The rest are taken up when the desk next opens.
    pub fn shut_down(&self) {
        let Some(Ok((.., live))) = locked(&self.own).take().map(Desk::close) else { return };
        let is_busy = |_: &u32| live.update(|status| status.waiting > 0);
        (0..60).take_while(is_busy).for_each(|_| std::thread::sleep(std::time::Duration::from_millis(50)));
    }
}
