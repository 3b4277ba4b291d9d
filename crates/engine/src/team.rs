//! Assigning items to coders, and how far they have come.

use std::collections::{BTreeMap, HashMap, HashSet};

use moot_core::codebook::same_name;
use moot_core::rooms::events::RoomKind;
use moot_core::rooms::{Standing, names};
use moot_core::sample::ticket;
use moot_core::stats::agreement::{self, Agreement};
use moot_core::team::deal;
use moot_core::value::Value;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::person::Person;
use crate::record::Lens;
use crate::rooms::door::known_spelling;
use crate::store::{Assignment, CoderKind, Key, Pile, Store};
use crate::{Context, Error, Result, sample};

const MOST_CODERS: usize = 100;

#[derive(Debug, Deserialize, TS)]
pub struct Assigning {
    /// The whole team. Anyone left out keeps only what they have labelled or taken away in a pack.
    pub coders: Vec<String>,
    /// All items, and not only the sample.
    pub corpus: bool,
    /// How many coders label a shared item.
    pub overlap: usize,
    /// The percentage of items that are shared. Each of the others goes to one coder.
    pub shared: u8,
}

#[derive(Debug, Serialize, TS)]
pub struct Team {
    /// The open room through which coders join from a browser, if there is one.
    pub room: Option<Key>,
    pub coders: Vec<TeamCoder>,
    pub items: usize,
    /// Items that several coders have.
    pub shared_items: usize,
    /// For each variable's id, among the team's blind labels so far.
    pub agreement: Vec<(String, Agreement)>,
    /// For a study that was opened from a pack, whose pack it was. Its packs carry labels back.
    pub pack_coder: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct TeamCoder {
    pub name: String,
    pub assigned: usize,
    /// Of those, with a label for every variable.
    pub finished: usize,
    /// Whether a browser has been admitted under this name.
    pub joined: bool,
    /// Whether a pack has gone out.
    pub packed: bool,
}

/// The name as the study spells it. They become a coder at once, so that the order in which labels arrive is of no effect.
pub(crate) fn enrol(context: &Context, store: &Store, lens: &Lens, typed: &str) -> Result<String> {
    let typed = names::checked(typed)?;
    let name = known_spelling(store, &*context.hall()?.rooms()?, &typed)?.unwrap_or(typed);
    if Person::new(&name, store, lens).coder()?.is_none() {
        store.add_coder(&name, CoderKind::Human, None)?;
    }
    Ok(name)
}

pub fn assign(context: &Context, Assigning { coders, corpus, overlap, shared }: Assigning) -> Result<Team> {
    let study = context.open_study()?;
    let (store, settings) = (&study.store, study.settings()?.sample);
    let lens = Lens::new(store, study.codebook()?)?;
    if sample::refresh(store, &settings)?.size() == 0 {
        return Err(Error::new("the study has no items to assign", "Import them first."));
    }
    let mut items = store.pile("", if corpus { Pile::All } else { Pile::Sample })?;
    // In a random order, so that the shared items are a fair draw.
    items.sort_by_cached_key(|key| ticket(settings.seed, &format!("team {key}")));
    store.write(|| {
        let team: indexmap::IndexSet<String> = coders
            .iter()
            .take(MOST_CODERS + 1)
            .map(|name| enrol(context, store, &lens, name))
            .collect::<Result<_>>()?;
        if team.len() > MOST_CODERS || shared > 100 || !(1..=team.len()).contains(&overlap) {
            let message = format!("{} coders cannot label {shared}% of the items {overlap} times each", team.len());
            return Err(Error::new(
                message,
                "Name from 1 to 100 coders, an overlap from 1 to their number, and a share up to 100.",
            ));
        }
        let (earlier, mut done) = (store.assignments()?, HashMap::new());
        let assigned = Vec::from_iter(earlier.iter().map(|one| one.item));
        for name in team.iter().chain(earlier.iter().map(|one| &one.coder)) {
            if !done.contains_key(name) {
                done.insert(name.clone(), Person::new(name, store, &lens).finished_items(&assigned)?);
            }
        }
        store.clear_assignments()?;
        let mut kept: HashMap<Key, Vec<usize>> = HashMap::new();
        for Assignment { coder, item, packed } in
            earlier.iter().filter(|one| one.packed || done[&one.coder].contains(&one.item))
        {
            store.put_assignment(coder, *item, *packed)?;
            kept.entry(*item).or_default().extend(team.get_index_of(coder));
        }
        let shared_items = (items.len() * usize::from(shared)).div_ceil(100);
        let need = |(at, item): (usize, &Key)| {
            let has_it = |coder: &usize| {
                done[&team[*coder]].contains(item) || kept.get(item).is_some_and(|kept| kept.contains(coder))
            };
            (if at < shared_items { overlap } else { 1 }, (0..team.len()).filter(has_it).collect())
        };
        for (item, holders) in items.iter().zip(deal(team.len(), &Vec::from_iter(items.iter().enumerate().map(need)))) {
            let is_new = |coder: &usize| kept.get(item).is_none_or(|kept| !kept.contains(coder));
            holders
                .into_iter()
                .filter(is_new)
                .try_for_each(|coder| store.put_assignment(&team[coder], *item, false))?;
        }
        Ok(())
    })?;
    progress(context, ())
}

pub fn progress(context: &Context, (): ()) -> Result<Team> {
    let (study, hall) = (context.open_study()?, context.hall()?);
    let (store, lens) = (&study.store, Lens::new(&study.store, study.codebook()?)?);
    let (room, mut joined) = {
        let rooms = hall.rooms()?;
        let open = rooms.all().find(|(_, room)| room.setup.kind == RoomKind::Team && !room.closed);
        let members = open.into_iter().flat_map(|(_, room)| room.with_standing(Standing::Member));
        (
            open.map(|(key, _)| key),
            Vec::from_iter(members.filter(|one| one.who.visitor.is_some()).map(|one| one.who.name.clone())),
        )
    };
    let (assignments, mut holders, mut coders) = (store.assignments()?, HashMap::<Key, usize>::new(), vec![]);
    assignments.iter().for_each(|one| *holders.entry(one.item).or_default() += 1);
    let own_items = Vec::from_iter(assignments.chunk_by(|a, b| same_name(&a.coder, &b.coder)));
    let mut labels: Vec<BTreeMap<Key, Vec<Option<Value>>>> = vec![BTreeMap::new(); lens.meanings.len()];
    for (column, own) in own_items.iter().enumerate() {
        let (person, items) =
            (Person::new(&own[0].coder, store, &lens), HashSet::<Key>::from_iter(own.iter().map(|one| one.item)));
        let keys = Vec::from_iter(items.iter().copied());
        if let Some(coder) = person.coder()? {
            store.each_judgement_by(coder, &keys, |item, mut judgement| {
                if let Some(position) = lens
                    .admitted(&mut judgement)
                    .filter(|_| judgement.blind && items.contains(&item) && holders[&item] > 1)
                {
                    labels[position].entry(item).or_insert_with(|| vec![None; own_items.len()])[column] =
                        judgement.value().cloned();
                }
            })?;
        }
        coders.push(TeamCoder {
            name: person.name.into(),
            assigned: own.len(),
            finished: person.finished_items(&keys)?.intersection(&items).count(),
            joined: joined.extract_if(.., |name| same_name(name, person.name)).count() > 0,
            packed: own.iter().any(|one| one.packed),
        });
    }
    coders.extend(joined.into_iter().map(|name| TeamCoder {
        name,
        assigned: 0,
        finished: 0,
        joined: true,
        packed: false,
    }));
    let agreement = lens.variables().map(|(position, variable)| {
        let table = Vec::from_iter(labels[position].values().map(|row| row.iter().map(Option::as_ref).collect()));
        (variable.id.clone(), agreement::among(variable, &table))
    });
    let shared_items = holders.values().filter(|coders| **coders > 1).count();
    Ok(Team {
        room,
        coders,
        items: holders.len(),
        shared_items,
        agreement: agreement.collect(),
        pack_coder: store.identity()?.coder,
    })
}
