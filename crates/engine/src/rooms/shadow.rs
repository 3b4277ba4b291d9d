//! Passing on what happens at a coder's desk to those who watch it.

use moot_core::rooms::events::{Glimpse, Happening, RoomKind};
use moot_core::rooms::{Actor, MOST_EVENTS, Room};

use crate::desk::DeskView;
use crate::record::Lens;
use crate::store::{Pile, Store};
use crate::{Context, Result};

/// Tells each open shadow room of this coder what their desk shows, or that it is closed.
pub fn tell(context: &Context, coder: &Actor, desk: Option<(&Lens, &DeskView)>, spoke: bool) -> Result<()> {
    let is_theirs = |room: &Room| {
        room.setup.kind == RoomKind::Shadow && !room.closed && room.watches(coder) && room.events.len() < MOST_EVENTS
    };
    let hall = context.hall()?;
    let keys = Vec::from_iter(hall.rooms()?.all().filter(|(_, room)| is_theirs(room)).map(|(key, _)| key));
    for key in keys {
        hall.write(&coder.name, None, |_, rooms| {
            let room = rooms.get(key, coder)?;
            let glimpse = desk.and_then(|(lens, view)| glimpse(room, lens, view));
            let spoken = (spoke && room.shares_transcript).then_some(Happening::Spoke);
            let what = (glimpse != room.glimpse).then_some(Happening::Showed { glimpse }).or(spoken);
            Ok(what.map(|what| (Some(key), vec![what])))
        })?;
    }
    Ok(())
}

/// The review desk shows the jury's answers, and is nobody's own labelling.
fn glimpse(room: &Room, lens: &Lens, view: &DeskView) -> Option<Glimpse> {
    let item = view.item.as_ref().filter(|_| view.pile != Pile::Review)?;
    let places = Vec::from_iter(room.setup.codebook.variables.iter().map(|variable| lens.position(&variable.id).ok()));
    let answer = |place: &Option<usize>| {
        place.map_or((None, None), |at| (item.answers[at].value.clone(), item.answers[at].evidence))
    };
    Some(Glimpse {
        item: item.key,
        id: item.id.clone(),
        focus: places.iter().position(|place| *place == Some(view.focus)).unwrap_or(0),
        answers: places.iter().map(answer).collect(),
    })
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
