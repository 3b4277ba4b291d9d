//! Holds the state of a room, which is the replay of its events.

pub mod acts;
pub mod erasure;
pub mod events;
pub mod measures;
pub mod names;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codebook::{Variable, same_name};
use crate::value::Value;
use events::{EventKind, RoomEvent, RoomSetup, StoredVote, WatchedDesk};

pub const MOST_ITEMS: usize = 500;
pub const MOST_MEMBERS: usize = 100;
pub const MOST_WAITING: usize = 100;
pub const MOST_EVENTS: usize = 100_000;
pub const LONGEST_TEXT: usize = 2_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Actor {
    pub name: String,
    /// The person's browser, or `None` for the study's owner.
    pub visitor: Option<crate::keys::VisitorKey>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Membership {
    Waiting,
    Member,
    /// The person was turned away or removed, or has left.
    Out,
}

#[derive(Debug, Clone)]
pub struct Attendee {
    pub who: Actor,
    pub standing: Membership,
    /// Whether the study had this name before they asked for it.
    pub known: bool,
    pub was_admitted: bool,
}

/// All that happened on one item.
#[derive(Debug, Clone, Default)]
pub struct Round {
    pub revealed: bool,
    pub votes: BTreeMap<String, RoomVote>,
    pub stored: Vec<StoredVote>,
    pub adjudicated: Option<Value>,
}

#[derive(Debug, Clone)]
pub struct RoomVote {
    /// The vote before the reveal, or `None` where the first vote came after it.
    pub blind: Option<Value>,
    pub current: Value,
    /// The time at which the current vote was cast.
    pub at: u64,
    /// The others' votes at this member's last change.
    pub others_at_change: Option<Vec<Value>>,
}

#[derive(Debug, Clone)]
pub struct Room {
    pub setup: RoomSetup,
    pub opened: u64,
    /// The name of the member who leads.
    pub host: String,
    pub attendees: Vec<Attendee>,
    /// The place of the item in view, from 0.
    pub position: usize,
    /// A round for each item that has been in view.
    pub rounds: Vec<Round>,
    pub glimpse: Option<WatchedDesk>,
    pub shares_transcript: bool,
    pub closed: bool,
    pub events: Vec<RoomEvent>,
}

impl Room {
    /// Starts a room from its opening event. Any other event gives `None`.
    pub fn open(event: RoomEvent) -> Option<Self> {
        let EventKind::Opened(setup) = &event.what else { return None };
        let who = Actor { name: event.by.clone(), visitor: setup.visitor };
        Some(Self {
            setup: RoomSetup::clone(setup),
            opened: event.at,
            host: event.by.clone(),
            attendees: vec![Attendee { who, standing: Membership::Member, known: false, was_admitted: true }],
            position: 0,
            rounds: setup.items.iter().take(1).map(|_| Round::default()).collect(),
            glimpse: None,
            shares_transcript: false,
            closed: false,
            events: vec![event],
        })
    }

    /// Gives the variable that is voted on.
    pub fn variable(&self) -> Option<&Variable> {
        self.setup.codebook.variables.first().filter(|_| !self.setup.items.is_empty())
    }

    /// Gives the name of whoever opened the room. In a shadow room, that is the coder who is watched.
    pub fn opener(&self) -> &str {
        &self.events[0].by
    }

    /// Finds an attendee by both name and browser, so that neither alone gives access to someone else's place.
    pub fn attendee(&self, actor: &Actor) -> Option<&Attendee> {
        self.attendees.iter().find(|one| one.who.visitor == actor.visitor && same_name(&one.who.name, &actor.name))
    }

    pub fn standing(&self, actor: &Actor) -> Option<Membership> {
        self.attendee(actor).map(|one| one.standing)
    }

    pub fn named(&self, name: &str) -> Option<&Attendee> {
        self.attendees.iter().find(|one| one.standing != Membership::Out && names::alike(&one.who.name, name))
    }

    pub fn with_standing(&self, standing: Membership) -> impl Iterator<Item = &Attendee> {
        self.attendees.iter().filter(move |one| one.standing == standing)
    }

    /// The study's owner may always lead, so that no room is left without a host.
    pub fn leads(&self, actor: &Actor) -> bool {
        actor.visitor.is_none() || self.standing(actor) == Some(Membership::Member) && actor.name == self.host
    }

    pub fn revealed(&self) -> impl Iterator<Item = (usize, &Round)> {
        self.rounds.iter().enumerate().filter(|(_, round)| round.revealed)
    }

    pub fn apply(&mut self, event: RoomEvent) {
        let (by, at) = (&event.by, event.at);
        match &event.what {
            EventKind::Asked { visitor, known } => {
                let who = Actor { name: by.clone(), visitor: *visitor };
                let was_admitted = self.attendee(&who).is_some_and(|earlier| earlier.was_admitted);
                self.attendees.retain(|earlier| earlier.who != who);
                self.attendees.push(Attendee { who, standing: Membership::Waiting, known: *known, was_admitted });
            }
            EventKind::Admitted { name } => self.set_standing(name, Membership::Member),
            EventKind::Removed { name } => {
                self.set_standing(name, Membership::Out);
                self.rounds.iter_mut().filter(|round| !round.revealed).for_each(|round| drop(round.votes.remove(name)));
            }
            EventKind::HandedOver { name } => self.host.clone_from(name),
            EventKind::Voted { position, value: Some(value), blind } => {
                let blind = blind.then(|| value.clone());
                let vote = RoomVote { blind, current: value.clone(), at, others_at_change: None };
                self.rounds[*position].votes.insert(by.clone(), vote);
            }
            EventKind::Changed { position, to, .. } => {
                let round = &mut self.rounds[*position];
                let others_at_change = Some(round.others(by).into_iter().cloned().collect());
                let blind = round.votes.get(by).and_then(|vote| vote.blind.clone());
                round.votes.insert(by.clone(), RoomVote { blind, current: to.clone(), at, others_at_change });
            }
            EventKind::Revealed { position, stored } => {
                (self.rounds[*position].revealed, self.rounds[*position].stored) = (true, stored.clone());
            }
            EventKind::Moved { position } => {
                self.position = *position;
                self.rounds.resize_with(self.rounds.len().max(position + 1), Round::default);
            }
            EventKind::Adjudicated { position, value } => self.rounds[*position].adjudicated.clone_from(value),
            EventKind::Showed { glimpse } => self.glimpse.clone_from(glimpse),
            EventKind::SharedTranscript { on } => self.shares_transcript = *on,
            EventKind::Closed => self.closed = true,
            EventKind::Opened(_) | EventKind::Voted { value: None, .. } => {}
            EventKind::Said { .. } | EventKind::Noted { .. } | EventKind::Spoke => {}
        }
        self.events.push(event);
    }

    fn set_standing(&mut self, name: &str, standing: Membership) {
        let mut present = self.attendees.iter_mut().filter(|one| one.standing != Membership::Out);
        if let Some(one) = present.find(|one| one.who.name == name) {
            one.standing = standing;
            one.was_admitted |= standing == Membership::Member;
        }
    }

    /// Gives an event as it may be shown or exported. A vote's value is withheld until its item is revealed.
    pub fn redacted(&self, event: &RoomEvent) -> RoomEvent {
        let what = match &event.what {
            EventKind::Voted { position, blind, .. } if !self.rounds[*position].shows(&event.by, *blind) => {
                EventKind::Voted { position: *position, value: None, blind: *blind }
            }
            what => what.clone(),
        };
        RoomEvent { what, by: event.by.clone(), ..*event }
    }
}

impl Round {
    /// The blind vote of someone who left before the reveal is dropped, and so never shown.
    fn shows(&self, voter: &str, blind: bool) -> bool {
        self.revealed && (!blind || self.votes.get(voter).is_some_and(|vote| vote.blind.is_some()))
    }

    pub fn others(&self, name: &str) -> Vec<&Value> {
        self.votes.iter().filter(|(voter, _)| *voter != name).map(|(_, vote)| &vote.current).collect()
    }
}
