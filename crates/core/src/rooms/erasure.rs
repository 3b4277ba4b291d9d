//! Takes an item or a coder out of a room's events, so that what is left still replays.

use super::events::{EventKind, RoomEvent};
use crate::keys::ItemKey;

/// Removes all that was voted and said on these items. A room with no item left has no events.
pub fn without_items(mut events: Vec<RoomEvent>, is_erased: impl Fn(ItemKey) -> bool) -> Vec<RoomEvent> {
    let Some(EventKind::Opened(setup)) = events.first_mut().map(|first| &mut first.what) else { return events };
    let erased = Vec::from_iter(setup.items.iter().map(|(item, _)| is_erased(*item)));
    setup.items.retain(|(item, _)| !is_erased(*item));
    let left = setup.items.len();
    if left == 0 && !erased.is_empty() {
        return vec![];
    }
    let renumbered = |position: usize| erased.iter().take(position).filter(|gone| !**gone).count();
    let mut watches_erased = false;
    events.retain_mut(|event| match &mut event.what {
        EventKind::Showed { glimpse } => {
            watches_erased = glimpse.as_ref().is_some_and(|desk| is_erased(desk.item));
            !watches_erased
        }
        EventKind::Said { .. } | EventKind::Noted { .. } if watches_erased => false,
        EventKind::Moved { position } => {
            *position = renumbered(*position).min(left.saturating_sub(1));
            true
        }
        EventKind::Voted { position, .. }
        | EventKind::Revealed { position, .. }
        | EventKind::Changed { position, .. }
        | EventKind::Said { position, .. }
        | EventKind::Noted { position, .. }
        | EventKind::Adjudicated { position, .. } => {
            let was = std::mem::replace(position, renumbered(*position));
            erased.get(was) != Some(&true)
        }
        _ => true,
    });
    numbered(events)
}

/// Removes a coder's votes and words. That they came, left and led stays, under the name that they now have.
pub fn without_coder(mut events: Vec<RoomEvent>, name: &str) -> Vec<RoomEvent> {
    events.retain_mut(|RoomEvent { by, what, .. }| match what {
        EventKind::Opened(setup) if by == name => {
            setup.title = "A room".into();
            true
        }
        EventKind::Revealed { stored, .. } => {
            stored.retain(|vote| vote.coder != name);
            true
        }
        EventKind::Voted { .. } | EventKind::Changed { .. } | EventKind::Showed { .. } => by != name,
        EventKind::Said { .. } | EventKind::Noted { .. } | EventKind::Spoke => by != name,
        _ => true,
    });
    numbered(events)
}

fn numbered(events: Vec<RoomEvent>) -> Vec<RoomEvent> {
    events.into_iter().zip(1..).map(|(event, seq)| RoomEvent { seq, ..event }).collect()
}
