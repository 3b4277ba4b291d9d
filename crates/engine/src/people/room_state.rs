//! Keeps the state of rooms by replaying their stored events, and wakes the callers who wait for new ones.

pub(super) mod effects;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use moot_base::{Error, Result, locked};
use moot_core::keys::{ActionKey, RoomEventKey, RoomKey};
use moot_core::rooms::events::{EventKind, RoomEvent, RoomKind};
use moot_core::rooms::{Actor, Membership, Room, measures::RoomAgreement};

use super::access::forbidden;
use crate::study::store::{RoomRequest, Store};
use crate::study::{Context, Study};

/// How soon an event that another process wrote is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const LONGEST_REQUEST: usize = 100;

#[derive(Default)]
pub(crate) struct RoomRegistries(Mutex<HashMap<PathBuf, Arc<RoomRegistry>>>);

/// One study's rooms.
pub(crate) struct RoomRegistry {
    /// This has its own lock, so that readers of `rooms` never wait for the disk.
    writer: Mutex<Study>,
    rooms: Mutex<RoomStates>,
    grown: Condvar,
}

pub(crate) struct RoomStates {
    pub store: Store,
    seen: RoomEventKey,
    /// The study's latest action when the events were read.
    action: ActionKey,
    pub rooms: BTreeMap<RoomKey, Room>,
    /// Each room's agreement, cached until its revealed votes change.
    meters: HashMap<RoomKey, Option<RoomAgreement>>,
}

impl RoomRegistries {
    pub(super) fn of(&self, context: &Context) -> Result<Arc<RoomRegistry>> {
        let mut all = locked(&self.0);
        if let Some(registry) = all.get(&context.study) {
            return Ok(registry.clone());
        }
        let (writer, rooms) = (context.open_study()?.into(), RoomStates::new(context.open_study()?.store).into());
        let registry = Arc::new(RoomRegistry { writer, rooms, grown: Condvar::new() });
        Ok(all.entry(context.study.clone()).or_insert(registry).clone())
    }
}

impl RoomStates {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            seen: RoomEventKey::NONE,
            action: ActionKey::NONE,
            rooms: BTreeMap::new(),
            meters: HashMap::new(),
        }
    }

    pub fn catch_up(&mut self) -> Result<()> {
        // A rename, a merge or an erasure changes events that were read already.
        if std::mem::replace(&mut self.action, self.store.last_action()?) != self.action {
            (self.seen, self.rooms, self.meters) = Default::default();
        }
        self.store.each_room_event(self.seen, |key, room, event| {
            self.seen = key;
            use EventKind::{Changed, Revealed, Voted};
            if matches!(event.what, Revealed { .. } | Changed { .. } | Voted { blind: false, .. }) {
                self.meters.remove(&room);
            }
            match self.rooms.get_mut(&room) {
                Some(room) => room.apply(event),
                None => self.rooms.extend(Room::open(event).map(|opened| (room, opened))),
            }
        })
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = (RoomKey, &Room)> {
        self.rooms.iter().map(|(key, room)| (*key, room))
    }

    /// Gives the rooms of which this person is a member.
    pub fn memberships(&self, actor: &Actor) -> impl Iterator<Item = &Room> {
        self.rooms.values().filter(|room| room.standing(actor) == Some(Membership::Member))
    }

    /// Gives a room. A visitor who has not asked to join it gets the same error as for a room that does not exist.
    pub fn get(&self, key: RoomKey, actor: &Actor) -> Result<&Room> {
        let found = self.rooms.get(&key).filter(|room| actor.visitor.is_none() || room.attendee(actor).is_some());
        found.ok_or_else(not_inside)
    }

    /// Gives a room only if this person may see its content.
    pub fn entered(&self, key: RoomKey, actor: &Actor) -> Result<&Room> {
        let room = self.get(key, actor)?;
        let may_see = actor.visitor.is_none() || room.standing(actor) == Some(Membership::Member);
        may_see.then_some(room).ok_or_else(not_inside)
    }

    /// Gives the open room through which the team joins, if there is one.
    pub fn team(&self) -> Option<(RoomKey, &Room)> {
        self.all().find(|(_, room)| room.setup.kind == RoomKind::Team && !room.closed)
    }

    pub fn meter(&mut self, key: RoomKey) -> Option<RoomAgreement> {
        self.meters.entry(key).or_insert_with(|| self.rooms.get(&key)?.meter()).clone()
    }
}

fn not_inside() -> Error {
    forbidden("you are not in this room", "Join it with its code.")
}

/// The events that a write adds, with their room. Events with no room open a new one.
pub(crate) type NewEvents = Option<(Option<RoomKey>, Vec<EventKind>)>;

impl RoomRegistry {
    pub fn rooms(&self) -> Result<MutexGuard<'_, RoomStates>> {
        let mut rooms = locked(&self.rooms);
        rooms.catch_up().map(|()| rooms)
    }

    /// Waits until `is_ready` holds or the timeout has passed.
    pub fn wait(
        &self,
        timeout: Duration,
        is_ready: impl Fn(&RoomStates) -> bool,
    ) -> Result<MutexGuard<'_, RoomStates>> {
        let (mut rooms, deadline) = (self.rooms()?, Instant::now() + timeout);
        while !is_ready(&rooms) && Instant::now() < deadline {
            let (woken, waited) = self.grown.wait_timeout(rooms, POLL_INTERVAL).unwrap_or_else(PoisonError::into_inner);
            rooms = woken;
            if waited.timed_out() {
                rooms.catch_up()?;
            }
        }
        Ok(rooms)
    }

    /// Stores the events that `decide` gives, in one write with the labels that follow from them. They are on the disk
    /// before anyone is told. A repeated request has no second effect. Gives the room's key.
    pub fn write(
        &self,
        by: &str,
        request: Option<RoomRequest>,
        decide: impl FnOnce(&Study, &RoomStates) -> Result<NewEvents>,
    ) -> Result<Option<RoomKey>> {
        if request.as_ref().is_some_and(|request| request.name.len() > LONGEST_REQUEST) {
            return Err(Error::new("a request's name may have 100 bytes", "Use a shorter one."));
        }
        let study = locked(&self.writer);
        let store = &study.store;
        let room = store.write(|| {
            if let Some(done) = request.as_ref().map(|request| store.room_of_request(request)).transpose()?.flatten() {
                return Ok(Some(done));
            }
            let rooms = self.rooms()?;
            let within = request.as_ref().and_then(|request| request.within);
            let (mut key, kinds) = decide(&study, &rooms)?.unwrap_or((within, vec![]));
            let room = key.and_then(|key| rooms.rooms.get(&key));
            for (added, mut what) in kinds.into_iter().enumerate() {
                room.map_or(Ok(()), |room| effects::follow(&study, room, by, &mut what))?;
                let seq = room.map_or(0, |room| room.events.len()) + added + 1;
                key = Some(store.add_room_event(key, &RoomEvent { seq, at: store.now(), by: by.into(), what })?);
            }
            // A request that changed nothing is recorded too, since a later repeat might change something.
            request.zip(key).map(|(request, room)| store.add_room_request(&request, room)).transpose()?;
            Ok(key)
        })?;
        drop((self.rooms()?, study));
        self.grown.notify_all();
        Ok(room)
    }
}
