//! Assigns items to coders, and reports their progress.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;
use moot_base::{Error, Note, Result};
use moot_core::codebook::same_name;
use moot_core::keys::{ItemKey, RoomKey};
use moot_core::problem::{count, listing};
use moot_core::rooms::{Membership, names};
use moot_core::sample::ticket;
use moot_core::stats::agreement::{self, Agreement};
use moot_core::team::deal;
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{context::PeopleContext, rooms::join::known_spelling};
use crate::labels::person::Person;
use crate::study::history::{Change, Reach, carryover};
use crate::study::store::{Assignment, CoderKind, Pile, Store};
use crate::study::{StudySnapshot, sample};

const MOST_CODERS: usize = 100;

#[derive(Debug, Deserialize, TS)]
pub struct AssignRequest {
    /// The whole team. Anyone left out keeps only what they have labelled or taken away in a pack.
    pub coders: Vec<String>,
    /// Whether all items are assigned, and not only the sample.
    pub corpus: bool,
    /// How many coders label a shared item. Null is 2, or 1 for a team of one.
    pub overlap: Option<usize>,
    /// The percentage of items that are shared. Each of the others goes to one coder.
    pub shared: u8,
}

#[derive(Debug, Serialize, TS)]
pub struct Team {
    /// The open room through which coders join from a browser, if there is one.
    pub room: Option<RoomKey>,
    pub coders: Vec<TeamCoder>,
    pub items: usize,
    /// The number of items that several coders have.
    pub shared_items: usize,
    /// Each variable's id, with the agreement among the team's blind labels so far.
    pub agreement: Vec<(String, Agreement)>,
    /// The coder whose pack this study was opened from, if any. The packs of such a study carry labels back.
    pub pack_coder: Option<String>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize, TS)]
pub struct TeamCoder {
    pub name: String,
    pub assigned: usize,
    /// The number of assigned items that have a label for every variable.
    pub finished: usize,
    /// Whether a browser has been admitted under this name.
    pub joined: bool,
    /// Whether a pack has been exported for them.
    pub packed: bool,
}

/// Makes someone a coder at once, so that the order in which labels arrive has no effect. Gives the study's spelling.
pub(crate) fn enrol(context: &PeopleContext, store: &Store, snapshot: &StudySnapshot, typed: &str) -> Result<String> {
    let typed = names::checked(typed)?;
    let name = known_spelling(store, &*context.registry()?.rooms()?, &typed)?.unwrap_or(typed);
    if Person::new(&name, store, snapshot).coder()?.is_none() {
        store.add_coder(&name, CoderKind::Human, None)?;
    }
    Ok(name)
}

pub fn assign(context: &PeopleContext, request: AssignRequest) -> Result<Team> {
    let AssignRequest { coders, corpus, overlap, shared } = request;
    let study = context.open_study()?;
    let (store, settings) = (&study.store, study.settings()?.sample);
    let snapshot = study.snapshot()?;
    if sample::refresh(store, &settings)?.size() == 0 {
        return Err(Error::new("the study has no items to assign", "Import them first."));
    }
    let mut items = store.pile("", if corpus { Pile::All } else { Pile::Sample })?;
    // In a random order, so that the shared items are a fair draw.
    items.sort_by_cached_key(|key| ticket(settings.seed, &format!("team {key}")));
    let coders = snapshot.rejoined(&coders);
    let outcome = context.act(&study, Reach::AddsOrRenames, |action| {
        let enrolled = coders.iter().take(MOST_CODERS + 1).map(|name| enrol(context, store, &snapshot, name));
        let team: IndexSet<String> = enrolled.collect::<Result<_>>()?;
        let overlap = overlap.unwrap_or(team.len().min(2));
        if team.len() > MOST_CODERS || shared > 100 || !(1..=team.len()).contains(&overlap) {
            let message = format!("{} coders cannot label {shared}% of the items {overlap} times each", team.len());
            let hint = "Name from 1 to 100 coders, an overlap from 1 to their number, and a share up to 100.";
            return Err(Error::new(message, hint));
        }
        let (earlier, mut done) = (store.assignments()?, HashMap::new());
        let assigned = Vec::from_iter(earlier.iter().map(|one| one.item));
        for name in team.iter().chain(earlier.iter().map(|one| &one.coder)) {
            if !done.contains_key(name) {
                done.insert(name.clone(), worked_on(&Person::new(name, store, &snapshot), &assigned, &|_| true)?.0);
            }
        }
        action.summary =
            format!("Assigned {} to {}", count(items.len(), "item"), listing(team.iter().map(String::as_str)));
        action.note_change(Change::Assignments);
        store.keep_assignments(action.key)?;
        store.clear_assignments()?;
        let mut kept: HashMap<ItemKey, Vec<usize>> = HashMap::new();
        let stays = |one: &&Assignment| one.packed || done[&one.coder].contains(&one.item);
        for Assignment { coder, item, packed } in earlier.iter().filter(stays) {
            store.put_assignment(coder, *item, *packed)?;
            kept.entry(*item).or_default().extend(team.get_index_of(coder));
        }
        let shared_items = (items.len() * usize::from(shared)).div_ceil(100);
        let keeps = |item: &ItemKey, coder: &usize| kept.get(item).is_some_and(|kept| kept.contains(coder));
        let need = |(at, item): (usize, &ItemKey)| {
            let has_it = |coder: &usize| done[&team[*coder]].contains(item) || keeps(item, coder);
            (if at < shared_items { overlap } else { 1 }, (0..team.len()).filter(has_it).collect())
        };
        for (item, holders) in items.iter().zip(deal(team.len(), &Vec::from_iter(items.iter().enumerate().map(need)))) {
            for coder in holders.into_iter().filter(|coder| !keeps(item, coder)) {
                store.put_assignment(&team[coder], *item, false)?;
            }
        }
        Ok(())
    })?;
    let mut team = progress(context, ())?;
    team.notes.extend(context.is_preview.then(|| format!("Tried, and not kept: {}.", outcome.summary).into()));
    Ok(team)
}

/// Gives those of these items on which a person has any label, and those on which they have all. A label that an edit
/// has set aside counts for the variables that `may_hold` names.
fn worked_on(
    person: &Person,
    items: &[ItemKey],
    may_hold: &dyn Fn(usize) -> bool,
) -> Result<(HashSet<ItemKey>, HashSet<ItemKey>)> {
    let (mut begun, mut finished) = (HashSet::new(), HashSet::new());
    if let Some(coder) = person.coder()? {
        person.snapshot.each_record_of(person.store, coder, items, |item, record| {
            let has =
                |at: usize| record.held(at, coder).is_some() || may_hold(at) && record.outdated().any(|it| it.0 == at);
            let mut variables = 0..person.snapshot.current.len();
            begun.extend(variables.clone().any(has).then_some(item));
            finished.extend(variables.all(has).then_some(item));
        })?;
    }
    Ok((begun, finished))
}

pub fn progress(context: &PeopleContext, (): ()) -> Result<Team> {
    let (study, registry) = (context.open_study()?, context.registry()?);
    let (store, snapshot) = (&study.store, study.snapshot()?);
    let edited = carryover::edited_variables(store, &snapshot)?;
    let is_open =
        |at: usize| edited.iter().any(|it| it.holds.is_none() && it.variable == snapshot.codebook.variables[at].id);
    let rooms = registry.rooms()?;
    let members = rooms.team().into_iter().flat_map(|(_, room)| room.with_standing(Membership::Member));
    let mut joined = Vec::from_iter(members.filter(|one| one.who.visitor.is_some()).map(|one| one.who.name.clone()));
    let room = rooms.team().map(|(key, _)| key);
    drop(rooms);
    let (assignments, mut holders, mut coders) = (store.assignments()?, HashMap::<ItemKey, usize>::new(), vec![]);
    assignments.iter().for_each(|one| *holders.entry(one.item).or_default() += 1);
    let own_items = Vec::from_iter(assignments.chunk_by(|a, b| same_name(&a.coder, &b.coder)));
    let mut labels = vec![BTreeMap::<ItemKey, Vec<Option<Value>>>::new(); snapshot.current.len()];
    for (column, own) in own_items.iter().enumerate() {
        let person = Person::new(&own[0].coder, store, &snapshot);
        let items: HashSet<ItemKey> = own.iter().map(|one| one.item).collect();
        let keys = Vec::from_iter(items.iter().copied());
        if let Some(coder) = person.coder()? {
            let shared = Vec::from_iter(keys.iter().copied().filter(|item| holders[item] > 1));
            snapshot.each_record_of(store, coder, &shared, |item, record| {
                let is_shared = items.contains(&item) && holders[&item] > 1;
                for (position, labels) in labels.iter_mut().enumerate().filter(|_| is_shared) {
                    let row = labels.entry(item).or_insert_with(|| vec![None; own_items.len()]);
                    row[column] = record.blind_value(position, coder).cloned();
                }
            })?;
        }
        coders.push(TeamCoder {
            name: person.name.into(),
            assigned: own.len(),
            finished: worked_on(&person, &keys, &is_open)?.1.intersection(&items).count(),
            joined: joined.extract_if(.., |name| same_name(name, person.name)).count() > 0,
            packed: own.iter().any(|one| one.packed),
        });
    }
    let unassigned = |name| TeamCoder { name, assigned: 0, finished: 0, joined: true, packed: false };
    coders.extend(joined.into_iter().map(unassigned));
    let agreement = snapshot.variables().map(|(position, variable)| {
        let table = Vec::from_iter(labels[position].values().map(|row| row.iter().map(Option::as_ref).collect()));
        (variable.id.clone(), agreement::among(variable, &table))
    });
    let shared_items = holders.values().filter(|coders| **coders > 1).count();
    let pack_coder = store.identity()?.coder;
    let notes = edited.iter().filter_map(|edited| edited.question()).collect();
    Ok(Team { notes, room, coders, items: holders.len(), shared_items, agreement: agreement.collect(), pack_coder })
}
