//! Opening a room, and choosing its items.

use std::collections::{BTreeSet, HashSet};

use moot_core::codebook::{Codebook, Variable};
use moot_core::problem::excerpt;
use moot_core::rooms::events::{Happening, RoomKind, Setup};
use moot_core::rooms::{Actor, MOST_ITEMS, Room, Standing, measures, names};
use moot_core::sample::ticket;
use moot_core::settings::Creators;
use serde::Deserialize;
use ts_rs::TS;

use super::{Rooms, door::is_on_the_team};
use crate::access::{forbidden, random};
use crate::browse::guard_blindness;
use crate::person::Person;
use crate::record::Lens;
use crate::store::{CoderKind, Key, Pile, RoomRequest, Store};
use crate::{Context, Error, Result, sample};

const USUAL_ITEMS: usize = 10;
const LONGEST_TITLE: usize = 120;
const MOST_OPEN_ROOMS_A_MEMBER: usize = 3;

#[derive(Debug, Deserialize, TS)]
pub struct NewRoom {
    /// A `team` room is made once; asking again gives the open one.
    pub kind: RoomKind,
    /// As in `RoomCall`.
    pub request: Option<String>,
    /// Null is the variable's question.
    pub title: Option<String>,
    /// Null is the first.
    pub variable: Option<String>,
    /// For a norming room. Null is `unsampled`.
    pub items: Option<RoomItems>,
    /// The most items, unless they are named. Null is 10.
    pub count: Option<usize>,
    /// Shows the members' stored votes at each reveal. A huddle then counts models among the coders who disagree.
    #[serde(default)]
    pub seat_jury: bool,
    /// As in `DecisionQuery`, for a huddle.
    #[serde(default)]
    pub reveal: bool,
}

/// A member draws from the items that they can already see, whichever of the first three is asked for.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RoomItems {
    /// At random from outside the sample, so that the reference can still be labelled blind. Where there are too few,
    /// or the jury is seated, from the sample too.
    Unsampled,
    Sample,
    /// Those that anyone flagged at the desk.
    Flagged,
    Ids(Vec<String>),
}

pub fn run(context: &Context, new: NewRoom) -> Result<Key> {
    let (actor, hall, study) = (context.actor()?, context.hall()?, context.open_study()?);
    let (store, settings, whole) = (&study.store, study.room_settings()?, study.codebook()?);
    let is_member = actor.visitor.is_some();
    if is_member
        && (settings.who_can_create == Creators::Host
            || new.seat_jury
            || matches!(new.kind, RoomKind::Huddle | RoomKind::Team))
    {
        return Err(forbidden("only the study's owner can open such a room", "Ask them to."));
    }
    let seen =
        Codebook { variables: seen_variables(&*hall.rooms()?, &actor, whole.clone()), name: String::new(), ..whole };
    let variables = match (new.kind, &new.variable, &seen.variables[..]) {
        (RoomKind::Team, ..) => vec![],
        (.., []) => return Err(Error::new("the codebook has no variables to vote on", "Write the codebook first.")),
        (RoomKind::Shadow, ..) if !is_on_the_team(&*hall.rooms()?, &actor) => {
            return Err(forbidden("you have no desk that others could watch", "Ask the host for an assignment."));
        }
        (RoomKind::Shadow, _, all) => all.to_vec(),
        (_, Some(id), _) => vec![seen.variable(id)?.clone()],
        (_, None, [first, ..]) => vec![first.clone()],
    };
    let lens = Lens::new(store, Codebook { variables, ..seen })?;
    Person::new(&actor.name, store, &lens).coder()?;
    if new.seat_jury && new.kind == RoomKind::Norming && lens.members().is_empty() {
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
                guard_blindness(store, &lens, &actor.name)?;
            }
            most_split(store, &lens, new.seat_jury, count)?
        }
        RoomKind::Norming => {
            _ = sample::refresh(store, &study.settings()?.sample);
            let (seen, used) = hall.rooms().and_then(|rooms| {
                Ok((is_member.then(|| seen_items(store, &rooms, &actor)).transpose()?, used_items(&rooms)))
            })?;
            pick(store, &new, count, seen.as_ref(), &used)?
        }
    };
    let usual_title = match new.kind {
        RoomKind::Team => "The team".into(),
        RoomKind::Shadow => format!("{} at work", actor.name),
        _ => lens.codebook.variables[0].question.clone(),
    };
    let title = new.title.filter(|title| !title.trim().is_empty()).unwrap_or(usual_title);
    let mut setup = Setup {
        kind: new.kind,
        code: String::new(),
        title: title.trim().chars().take(LONGEST_TITLE).collect(),
        codebook: lens.codebook,
        items: keys.into_iter().map(|key| Ok((key, store.item_id(key)?))).collect::<Result<_>>()?,
        persist_votes: settings.persist_votes,
        seats_jury: new.seat_jury,
        visitor: actor.visitor,
    };
    let request = new.request.map(|name| RoomRequest { visitor: actor.visitor, within: None, name });
    let opened = hall.write(&actor.name, request, |_, rooms| {
        let open = || rooms.all().filter(|(_, room)| !room.closed);
        if let Some((team, _)) =
            open().find(|(_, room)| (room.setup.kind, new.kind) == (RoomKind::Team, RoomKind::Team))
        {
            return Ok(Some((Some(team), vec![])));
        }
        if is_member && open().filter(|(_, room)| room.opener() == actor.name).count() >= MOST_OPEN_ROOMS_A_MEMBER {
            return Err(Error::new("a member may have 3 rooms open", "Close one first."));
        }
        while setup.code.is_empty() || rooms.all().any(|(_, room)| room.setup.code == setup.code) {
            setup.code = names::code(u64::from_le_bytes(random()?));
        }
        Ok(Some((None, vec![Happening::Opened(setup.into())])))
    })?;
    Ok(opened.expect("a room was found or opened"))
}

fn own_rooms<'r>(rooms: &'r Rooms, actor: &Actor) -> impl Iterator<Item = &'r Room> {
    rooms.all().map(|(_, room)| room).filter(|room| room.standing(actor) == Some(Standing::Member))
}

/// For a member, those that their assignment or one of their rooms has shown them.
pub(super) fn seen_variables(rooms: &Rooms, actor: &Actor, mut codebook: Codebook) -> Vec<Variable> {
    let is_in =
        |room: &Room, variable: &Variable| room.setup.codebook.variables.iter().any(|shown| shown.id == variable.id);
    let on_the_team = is_on_the_team(rooms, actor);
    codebook.variables.retain(|variable| on_the_team || own_rooms(rooms, actor).any(|room| is_in(room, variable)));
    codebook.variables
}

fn reached(room: &Room) -> impl Iterator<Item = Key> {
    room.setup.items.iter().take(room.rounds.len()).map(|(key, _)| *key)
}

fn seen_items(store: &Store, rooms: &Rooms, actor: &Actor) -> Result<BTreeSet<Key>> {
    let assigned = if is_on_the_team(rooms, actor) { store.pile(&actor.name, Pile::Assigned)? } else { vec![] };
    Ok(own_rooms(rooms, actor).flat_map(reached).chain(assigned).collect())
}

fn used_items(rooms: &Rooms) -> HashSet<Key> {
    rooms.all().flat_map(|(_, room)| reached(room)).collect()
}

fn pick(
    store: &Store,
    new: &NewRoom,
    count: usize,
    seen: Option<&BTreeSet<Key>>,
    used: &HashSet<Key>,
) -> Result<Vec<Key>> {
    let sample: HashSet<Key> = store.pile("", Pile::Sample)?.into_iter().collect();
    let mut pool = match (&new.items, seen) {
        (Some(RoomItems::Ids(ids)), _) => {
            let find = |id: &String| {
                let key = store.item_key(id.trim())?.filter(|key| seen.is_none_or(|seen| seen.contains(key)));
                key.ok_or_else(|| Error::new(format!("you have no item \"{}\"", excerpt(id)), "Check its id."))
            };
            Vec::from_iter(ids.iter().map(find).collect::<Result<indexmap::IndexSet<Key>>>()?)
        }
        (_, Some(seen)) => seen.iter().copied().collect(),
        (Some(RoomItems::Flagged), _) => store.flagged_items()?,
        (Some(RoomItems::Sample), _) => sample.iter().copied().collect(),
        _ if new.seat_jury => sample.iter().copied().collect(),
        _ => store.pile("", Pile::All)?,
    };
    if !matches!(new.items, Some(RoomItems::Ids(_))) {
        // Items that an earlier room has shown cannot be voted on blind by the same people.
        let seed = u64::from_le_bytes(random()?);
        let rank = |key: &Key| (used.contains(key), sample.contains(key), (*key as u64 ^ seed).wrapping_mul(seed | 1));
        if pool.len() > count {
            pool.select_nth_unstable_by_key(count, rank);
            pool.truncate(count);
        }
        pool.sort_by_cached_key(|key| ticket(seed, &key.to_string()));
    }
    match pool.is_empty() {
        true => Err(Error::new("there are no such items for a room", "Import or flag some, or choose others.")),
        false => Ok(pool),
    }
}

/// The items on which coders now disagree and that nobody has adjudicated, the most split first.
fn most_split(store: &Store, lens: &Lens, with_models: bool, count: usize) -> Result<Vec<Key>> {
    let counts = |kind: CoderKind| kind == CoderKind::Human || with_models && kind == CoderKind::Model;
    let (variable, coders) = (
        &lens.codebook.variables[0],
        Vec::from_iter(lens.coders.values().filter(|coder| counts(coder.kind)).map(|coder| coder.key)),
    );
    let mut ranked = vec![];
    for item in store.items_with_several_values(&variable.id, &coders)? {
        let record = lens.record(store, item)?;
        let values = Vec::from_iter(coders.iter().filter_map(|&coder| record.latest(0, coder)?.value()));
        let split = measures::split(variable, values.iter().copied());
        if split > 0.0 && lens.adjudicated(&record, 0).is_none() {
            ranked.push((split, values.len(), item));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)).then(a.2.cmp(&b.2)));
    if ranked.is_empty() {
        let hint = if with_models {
            "A huddle needs items that two coders have labelled."
        } else {
            "It takes two people's labels. Seat the jury to count models too."
        };
        return Err(Error::new(format!("there is no item on which coders disagree about \"{}\"", variable.id), hint));
    }
    Ok(ranked.into_iter().take(count).map(|(.., item)| item).collect())
}
