//! Passing on what happens at a coder's desk to those who watch it.

use moot_core::rooms::events::{Glimpse, Happening, RoomKind};
use moot_core::rooms::{Actor, MOST_EVENTS, Room};

use crate::desk::DeskItem;
use crate::record::Lens;
use crate::store::Store;
use crate::{Context, Result};

/// Tells each open shadow room of this coder the item on their desk and the variable in focus, if any.
pub fn tell(context: &Context, coder: &Actor, desk: Option<(&Lens, &DeskItem, usize)>, spoke: bool) -> Result<()> {
    let is_theirs = |room: &Room| {
        room.setup.kind == RoomKind::Shadow && !room.closed && room.watches(coder) && room.events.len() < MOST_EVENTS
    };
    let hall = context.hall()?;
    let keys = Vec::from_iter(hall.rooms()?.all().filter(|(_, room)| is_theirs(room)).map(|(key, _)| key));
    for key in keys {
        hall.write(&coder.name, None, |_, rooms| {
            let room = rooms.get(key, coder)?;
            let glimpse = desk.map(|(lens, item, focus)| glimpse(room, lens, item, focus));
            let spoken = (spoke && room.shares_transcript).then_some(Happening::Spoke);
            let what = (glimpse != room.glimpse).then_some(Happening::Showed { glimpse }).or(spoken);
            Ok(what.map(|what| (Some(key), vec![what])))
        })?;
    }
    Ok(())
}

fn glimpse(room: &Room, lens: &Lens, item: &DeskItem, focus: usize) -> Glimpse {
    let places = Vec::from_iter(room.setup.codebook.variables.iter().map(|variable| lens.position(&variable.id).ok()));
    let answer = |place: &Option<usize>| {
        place.map_or((None, None), |at| (item.answers[at].value.clone(), item.answers[at].evidence))
    };
    Glimpse {
        item: item.key,
        id: item.id.clone(),
        focus: places.iter().position(|place| *place == Some(focus)).unwrap_or(0),
        answers: places.iter().map(answer).collect(),
    }
}

pub(super) fn transcript(store: &Store, room: &Room) -> Result<Option<Vec<String>>> {
    if !room.shares_transcript || room.closed {
        return Ok(None);
    }
    let takes = room.glimpse.as_ref().map(|glimpse| store.takes(room.opener(), glimpse.item)).transpose()?;
    let mut said = vec![];
    for take in takes.into_iter().flatten().filter(|take| !take.review) {
        said.extend(store.utterances(take.key)?.iter().map(crate::store::Utterance::as_corrected));
    }
    Ok(Some(said))
}
