//! Defines a room's events as they are stored and exported. Positions of items count from 0.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::codebook::Codebook;
use crate::evidence::Span;
use crate::keys::{ItemKey, VisitorKey};
use crate::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RoomKind {
    Norming,
    Huddle,
    Shadow,
    /// A team gives access to assignments. It has members and nothing else.
    Team,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RoomSetup {
    pub kind: RoomKind,
    pub code: String,
    pub title: String,
    /// The codebook when the room opened, with only the variable that is voted on, or with all in a shadow room.
    pub codebook: Codebook,
    /// Each item's key and id.
    pub items: Vec<(ItemKey, String)>,
    pub persist_votes: bool,
    pub seats_jury: bool,
    /// The browser of the member who opened it, unless the study's owner did.
    pub visitor: Option<VisitorKey>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RoomEvent {
    /// The event's number, from 1. The last one that a client has is its cursor.
    pub seq: usize,
    /// Milliseconds since 1970.
    pub at: u64,
    pub by: String,
    #[serde(flatten)]
    pub what: EventKind,
}

impl RoomEvent {
    /// Gives every place in the event that holds a coder's name.
    pub fn names(&mut self) -> Vec<&mut String> {
        let mut names = vec![&mut self.by];
        match &mut self.what {
            EventKind::Admitted { name } | EventKind::Removed { name } | EventKind::HandedOver { name } => {
                names.push(name);
            }
            EventKind::Revealed { stored, .. } => names.extend(stored.iter_mut().map(|vote| &mut vote.coder)),
            _ => {}
        }
        names
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    Opened(Box<RoomSetup>),
    Asked {
        visitor: Option<VisitorKey>,
        known: bool,
    },
    Admitted {
        name: String,
    },
    /// This is also the event when someone is turned away, or leaves.
    Removed {
        name: String,
    },
    HandedOver {
        name: String,
    },
    /// The value is null until the item is revealed.
    Voted {
        position: usize,
        value: Option<Value>,
        blind: bool,
    },
    Revealed {
        position: usize,
        stored: Vec<StoredVote>,
    },
    /// `majority` is the value that more than half of the others held at that moment.
    Changed {
        position: usize,
        from: Value,
        to: Value,
        majority: Option<Value>,
    },
    Moved {
        position: usize,
    },
    Said {
        position: usize,
        text: String,
    },
    /// A note for the codebook, on one category's definition or on the variable.
    Noted {
        position: usize,
        category: Option<String>,
        text: String,
    },
    /// A null value takes the outcome back.
    Adjudicated {
        position: usize,
        value: Option<Value>,
    },
    Showed {
        glimpse: Option<WatchedDesk>,
    },
    SharedTranscript {
        on: bool,
    },
    /// The watched coder's transcript has grown. Its words are in no event, so that erasing them leaves no copy.
    Spoke,
    Closed,
}

/// A label from the study that is shown at the reveal: a jury member's, or in a huddle a coder's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct StoredVote {
    pub coder: String,
    pub is_model: bool,
    pub value: Value,
    pub evidence: Option<Span>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct WatchedDesk {
    pub item: ItemKey,
    pub id: String,
    /// The place in the room's codebook of the variable in focus.
    pub focus: usize,
    /// For each variable, the label and the highlighted passage.
    pub answers: Vec<(Option<Value>, Option<Span>)>,
}
