//! Live rooms. The events in the store are the truth; a `Hall` keeps their replay, and wakes those who wait for more.

pub mod act;
pub mod create;
pub mod door;
mod effects;
mod material;
pub(crate) mod shadow;
pub mod summary;
pub mod view;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use moot_core::rooms::events::{Event, Happening};
use moot_core::rooms::{Actor, Room, Standing, measures::Meter};

use crate::access::forbidden;
use crate::store::{Key, RoomRequest, Store};
use crate::study::Study;
use crate::task::locked;
use crate::{Context, Error, Result};

/// How soon an event is noticed that another process wrote.
const LOOK_AGAIN: Duration = Duration::from_millis(250);
const LONGEST_REQUEST: usize = 100;

#[derive(Default)]
pub(crate) struct Halls(Mutex<HashMap<PathBuf, Arc<Hall>>>);

/// One study's rooms.
pub(crate) struct Hall {
    /// Apart from `rooms`, so that nobody who only reads waits for the disk.
    writer: Mutex<Study>,
    rooms: Mutex<Rooms>,
    grown: Condvar,
}

pub(crate) struct Rooms {
    pub store: Store,
    seen: Key,
    rooms: BTreeMap<Key, Room>,
    /// Until a room's revealed votes change.
    meters: HashMap<Key, Option<Meter>>,
}

impl Context<'_> {
    pub(crate) fn hall(&self) -> Result<Arc<Hall>> {
        let mut halls = locked(&self.engine.halls.0);
        if let Some(hall) = halls.get(&self.study) {
            return Ok(hall.clone());
        }
        let (writer, rooms) = (self.open_study()?.into(), Rooms::new(self.open_study()?.store).into());
        Ok(halls.entry(self.study.clone()).or_insert(Arc::new(Hall { writer, rooms, grown: Condvar::new() })).clone())
    }
}

impl Rooms {
    pub fn new(store: Store) -> Self {
        Self { store, seen: 0, rooms: BTreeMap::new(), meters: HashMap::new() }
    }

    pub fn catch_up(&mut self) -> Result<()> {
        self.store.each_room_event(self.seen, |key, room, event| {
            self.seen = key;
            if matches!(
                event.what,
                Happening::Revealed { .. } | Happening::Changed { .. } | Happening::Voted { blind: false, .. }
            ) {
                self.meters.remove(&room);
            }
            match self.rooms.get_mut(&room) {
                Some(room) => room.apply(event),
                None => self.rooms.extend(Room::open(event).map(|opened| (room, opened))),
            }
        })
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = (Key, &Room)> {
        self.rooms.iter().map(|(key, room)| (*key, room))
    }

    /// To anyone who has not asked at it, a room that exists is like one that does not.
    pub fn get(&self, key: Key, actor: &Actor) -> Result<&Room> {
        let found = self.rooms.get(&key).filter(|room| actor.visitor.is_none() || room.attendee(actor).is_some());
        found.ok_or_else(not_inside)
    }

    /// A room whose content this person may see.
    pub fn entered(&self, key: Key, actor: &Actor) -> Result<&Room> {
        let room = self.get(key, actor)?;
        (actor.visitor.is_none() || room.standing(actor) == Some(Standing::Member))
            .then_some(room)
            .ok_or_else(not_inside)
    }

    pub fn meter(&mut self, key: Key) -> Option<Meter> {
        self.meters.entry(key).or_insert_with(|| self.rooms.get(&key)?.meter()).clone()
    }
}

fn not_inside() -> Error {
    forbidden("you are not in this room", "Join it with its code.")
}

/// What a write adds to: a room, or none to open one.
pub(crate) type Decided = Option<(Option<Key>, Vec<Happening>)>;

impl Hall {
    pub fn rooms(&self) -> Result<MutexGuard<'_, Rooms>> {
        let mut rooms = locked(&self.rooms);
        rooms.catch_up().map(|()| rooms)
    }

    /// Waits until `is_ready`, or for at most `patience`.
    pub fn wait(&self, patience: Duration, is_ready: impl Fn(&Rooms) -> bool) -> Result<MutexGuard<'_, Rooms>> {
        let (mut rooms, deadline) = (self.rooms()?, Instant::now() + patience);
        while !is_ready(&rooms) && Instant::now() < deadline {
            let (woken, waited) = self.grown.wait_timeout(rooms, LOOK_AGAIN).unwrap_or_else(PoisonError::into_inner);
            rooms = woken;
            if waited.timed_out() {
                rooms.catch_up()?;
            }
        }
        Ok(rooms)
    }

    /// Stores the events that `decide` gives, in one write with the labels that follow from them. They are on the disk
    /// before anyone is told. A request that has had its effect has no other. Gives the room.
    pub fn write(
        &self,
        by: &str,
        request: Option<RoomRequest>,
        decide: impl FnOnce(&Study, &Rooms) -> Result<Decided>,
    ) -> Result<Option<Key>> {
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
            let (mut key, happenings) =
                decide(&study, &rooms)?.unwrap_or((request.as_ref().and_then(|request| request.within), vec![]));
            let room = key.and_then(|key| rooms.rooms.get(&key));
            for (added, mut what) in happenings.into_iter().enumerate() {
                room.map_or(Ok(()), |room| effects::follow(&study, room, by, &mut what))?;
                let event = Event {
                    seq: room.map_or(0, |room| room.events.len()) + added + 1,
                    at: store.now(),
                    by: by.into(),
                    what,
                };
                key = Some(store.add_room_event(key, &event)?);
            }
            // Also where it changed nothing: sent again after other acts, it might.
            request.zip(key).map(|(request, room)| store.add_room_request(&request, room)).transpose()?;
            Ok(key)
        })?;
        drop((self.rooms()?, study));
        self.grown.notify_all();
        Ok(room)
    }
}
