//! Opens a new room.

use moot_base::{Error, Result};
use moot_core::codebook::Codebook;
use moot_core::keys::RoomKey;
use moot_core::rooms::events::{EventKind, RoomKind, RoomSetup};
use moot_core::rooms::{MOST_ITEMS, names};
use moot_core::settings::RoomCreators;
use serde::Deserialize;
use ts_rs::TS;

use super::items::{RoomItems, is_on_the_team, most_split, pick, seen_items, seen_variables, used_items};
use crate::labels::person::Person;
use crate::people::access::{forbidden, random};
use crate::people::context::PeopleContext;
use crate::study::{StudySnapshot, current::guard_blindness, sample, store::RoomRequest};

const USUAL_ITEMS: usize = 10;
const LONGEST_TITLE: usize = 120;
const MOST_OPEN_ROOMS_A_MEMBER: usize = 3;

#[derive(Debug, Deserialize, TS)]
pub struct NewRoom {
    /// A `team` room is made once; asking again gives the open one.
    pub kind: RoomKind,
    /// A name for this request. If it is sent again, it has no second effect.
    pub request: Option<String>,
    /// Null uses the variable's question.
    pub title: Option<String>,
    /// Null uses the first variable.
    pub variable: Option<String>,
    /// Where a norming room's items come from. Null is `unsampled`.
    pub items: Option<RoomItems>,
    /// The largest number of items, unless they are named. Null is 10.
    pub count: Option<usize>,
    /// Shows the members' stored votes at each reveal. A huddle then counts models among the coders who disagree.
    #[serde(default)]
    pub seat_jury: bool,
    /// For a huddle, whether the person agrees to see labels of items that they have yet to label.
    #[serde(default)]
    pub reveal: bool,
}

pub fn run(context: &PeopleContext, new: NewRoom) -> Result<RoomKey> {
    let (actor, registry, study) = (context.actor()?, context.registry()?, context.open_study()?);
    let (store, settings, whole) = (&study.store, study.room_settings()?, study.codebook()?);
    let is_member = actor.visitor.is_some();
    let needs_owner = new.seat_jury || matches!(new.kind, RoomKind::Huddle | RoomKind::Team);
    if is_member && (needs_owner || settings.who_can_create == RoomCreators::Host) {
        return Err(forbidden("only the study's owner can open such a room", "Ask them to."));
    }
    let variables = seen_variables(&*registry.rooms()?, &actor, whole.clone());
    let seen = Codebook { variables, name: String::new(), ..whole };
    let variables = match (new.kind, &new.variable, &seen.variables[..]) {
        (RoomKind::Team, ..) => vec![],
        (.., []) => return Err(Error::new("the codebook has no variables to vote on", "Write the codebook first.")),
        (RoomKind::Shadow, ..) if !is_on_the_team(&*registry.rooms()?, &actor) => {
            return Err(forbidden("you have no desk that others could watch", "Ask the host for an assignment."));
        }
        (RoomKind::Shadow, _, all) => all.to_vec(),
        (_, Some(id), _) => vec![seen.variable(id)?.clone()],
        (_, None, [first, ..]) => vec![first.clone()],
    };
    let snapshot = StudySnapshot::as_worded(store, Codebook { variables, ..seen }, u64::MAX)?;
    Person::new(&actor.name, store, &snapshot).coder()?;
    if new.seat_jury && new.kind == RoomKind::Norming && snapshot.members().is_empty() {
        return Err(Error::new("the jury has no votes to show", "Run it first, or open the room without it."));
    }

    let count = new.count.unwrap_or(USUAL_ITEMS);
    if !(1..=MOST_ITEMS).contains(&count) || matches!(&new.items, Some(RoomItems::Ids(ids)) if ids.len() > MOST_ITEMS) {
        return Err(Error::new("a room holds from 1 to 500 items", "An hour's meeting gets through about 15."));
    }
    let keys = match new.kind {
        RoomKind::Shadow | RoomKind::Team => vec![],
        RoomKind::Huddle => {
            if !new.reveal {
                guard_blindness(store, &snapshot, &actor.name)?;
            }
            most_split(store, &snapshot, new.seat_jury, count)?
        }
        RoomKind::Norming => {
            _ = sample::refresh(store, &study.settings()?.sample);
            let rooms = registry.rooms()?;
            let (seen, used) = (is_member.then(|| seen_items(store, &rooms, &actor)).transpose()?, used_items(&rooms));
            drop(rooms);
            pick(store, (&new.items, new.seat_jury), count, seen.as_ref(), &used)?
        }
    };
    let usual_title = match new.kind {
        RoomKind::Team => "The team".into(),
        RoomKind::Shadow => format!("{} at work", actor.name),
        _ => snapshot.codebook.variables[0].question.clone(),
    };
    let title = new.title.filter(|title| !title.trim().is_empty()).unwrap_or(usual_title);
    let mut setup = RoomSetup {
        kind: new.kind,
        code: String::new(),
        title: title.trim().chars().take(LONGEST_TITLE).collect(),
        codebook: snapshot.codebook,
        items: keys.into_iter().map(|key| Ok((key, store.item_id(key)?))).collect::<Result<_>>()?,
        persist_votes: settings.persist_votes,
        seats_jury: new.seat_jury,
        visitor: actor.visitor,
    };
    let request = new.request.map(|name| RoomRequest { visitor: actor.visitor, within: None, name });
    let opened = registry.write(&actor.name, request, |_, rooms| {
        let open = rooms.all().filter(|(_, room)| !room.closed);
        if let Some((team, _)) = rooms.team().filter(|_| new.kind == RoomKind::Team) {
            return Ok(Some((Some(team), vec![])));
        }
        if is_member && open.filter(|(_, room)| room.opener() == actor.name).count() >= MOST_OPEN_ROOMS_A_MEMBER {
            return Err(Error::new("a member may have 3 rooms open", "Close one first."));
        }
        while setup.code.is_empty() || rooms.all().any(|(_, room)| room.setup.code == setup.code) {
            setup.code = names::code(u64::from_le_bytes(random()?));
        }
        Ok(Some((None, vec![EventKind::Opened(setup.into())])))
    })?;
    Ok(opened.expect("a room was found or opened"))
}
