//! The labelling desk: one item at a time, with nobody else's label in sight.

mod actions;
pub mod listening;
mod shadow;
mod slots;
mod view;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use moot_base::{Code, Error, Result, locked};
use moot_core::codebook::{Codebook, same_name};
use moot_core::evidence::Span;
use moot_core::keys::{ActionKey, CoderKey, ItemKey};
use moot_core::rooms::Actor;
use moot_core::sample::ticket;
use moot_core::settings::ThinkAloudSettings;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use actions::{DeskAction, act};
pub(crate) use slots::{DeskContext, OpenDesks};
pub use view::{DeskItem, DeskView};

use super::thinkaloud::recorder::{ItemVisit, Recorder};
use super::thinkaloud::status::SharedStatus;
use crate::labels::person::Person;
use crate::labels::reference::{self, ENOUGH_ITEMS};
use crate::study::current::review_queue::{CorpusRequests, SupervisorQueue};
use crate::study::store::{Pile, Store};
use crate::study::{Study, StudySnapshot, current::guard_blindness, sample};
use slots::slot;

struct Desk {
    study: Study,
    /// The codebook as the person sees it, which is what their labels are made under.
    snapshot: StudySnapshot,
    settings: ThinkAloudSettings,
    person: String,
    pile: Pile,
    /// The supervisor's requests, if this is the review desk.
    review: Option<SupervisorQueue>,
    queue: Vec<ItemKey>,
    /// How often items had been assigned when the queue was read.
    deals: u64,
    /// The person's key and the study's latest action, when the desk last looked.
    known: (Option<CoderKey>, ActionKey),
    /// The items of the queue that lack a label.
    unfinished: HashSet<ItemKey>,
    /// The position in the queue. It equals the queue's length at the end.
    at: usize,
    visit: Option<ItemVisit>,
    /// Whether the item had all of its labels when it came up.
    revisiting: bool,
    focus: usize,
    /// Passages that were selected before their variable had a label.
    selected: HashMap<usize, Span>,
    undo: Vec<actions::UndoStep>,
    heard: Option<view::SpokenLabel>,
    shared: Arc<SharedStatus>,
    recorder: Option<Recorder>,
}

#[derive(Debug, Serialize, TS)]
pub struct OpenedDesk {
    pub codebook: Codebook,
    pub view: DeskView,
    /// The number of the supervisor's requests that wait until the desk is opened again.
    pub later: usize,
}

#[derive(Debug, Deserialize, TS)]
pub struct DeskRequest {
    /// Null opens the pile on which this person stopped.
    pub pile: Option<Pile>,
    /// Whether the person agrees to see labels of items that they have yet to label.
    pub reveal: bool,
}

pub fn open(context: &DeskContext, DeskRequest { pile, reveal }: DeskRequest) -> Result<OpenedDesk> {
    let (actor, slot) = slot(context)?;
    let mut slot = locked(&slot);
    let earlier = slot.take().map(Desk::close).transpose()?;
    let (study, person) = (context.open_study()?, actor.name.clone());
    let (store, settings) = (&study.store, study.settings()?.sample);
    let snapshot = study.snapshot()?;
    if snapshot.codebook.variables.is_empty() {
        return Err(Error::new("the codebook has no variables to label by", "Write the codebook first."));
    }
    let (drawn, place) = (sample::refresh(store, &settings)?.size(), store.place(&person)?);
    // No part of so few items could be a reference, so they may as well come in their own order.
    let is_small = drawn < ENOUGH_ITEMS && drawn as u64 == store.item_count()?;
    let unassigned = if is_small { Pile::All } else { Pile::Sample };
    let usual = if store.has_assignment(&person)? { Pile::Assigned } else { unassigned };
    let mut pile = pile.or(place.map(|(pile, _)| pile)).unwrap_or(usual);
    if actor.visitor.is_some() && !matches!(pile, Pile::Flagged | Pile::Skipped) {
        pile = Pile::Assigned;
    }
    let deals = store.deals()?;
    let mut queue = store.pile(&person, pile)?;
    if actor.visitor.is_some() && pile != Pile::Assigned {
        let assigned: HashSet<ItemKey> = store.pile(&person, Pile::Assigned)?.into_iter().collect();
        queue.retain(|item| assigned.contains(item));
    }
    let batch = || study.supervision().and_then(|_| SupervisorQueue::with(&study, &snapshot, CorpusRequests::Batch));
    let (review, mut later) = ((pile == Pile::Review).then(batch).transpose()?, 0);
    if let Some(review) = &review {
        (queue, later) = (review.items(), SupervisorQueue::count_beyond_batch(store, &snapshot)?);
        if !reveal && !queue.is_empty() {
            guard_blindness(store, &snapshot, &person)?;
            guard_future_reference(store, &snapshot, review)?;
        }
    }
    if matches!(pile, Pile::Sample | Pile::Assigned) {
        queue.sort_by_cached_key(|key| ticket(settings.seed, &format!("desk {key}")));
    }
    let me = Person { review_queue: review.as_ref(), ..Person::new(&person, store, &snapshot) };
    let finished = me.finished_items(&queue)?;
    let last_item = place.filter(|&(before, _)| before == pile).and_then(|(_, item)| item);
    let stopped = queue.iter().position(|&key| Some(key) == last_item);
    let first = if pile == Pile::Flagged { Some(0) } else { queue.iter().position(|key| !finished.contains(key)) };
    let start = stopped.or(first).unwrap_or(queue.len());
    // The last recorder may still be transcribing, so its status carries over.
    let earlier = earlier.filter(|(dir, name, _)| (dir, name) == (&study.dir, &person));

    let mut desk = Desk {
        // A mistake in these settings shows when recording starts, and does not stop labelling by keyboard.
        settings: study.thinkaloud().unwrap_or_default(),
        shared: earlier.map(|(.., shared)| shared).unwrap_or_default(),
        known: (store.find_name(&person)?, store.last_action()?),
        unfinished: queue.iter().copied().filter(|key| !finished.contains(key)).collect(),
        study,
        snapshot,
        person,
        pile,
        review,
        queue,
        deals,
        at: start,
        visit: None,
        revisiting: false,
        focus: 0,
        selected: HashMap::new(),
        undo: vec![],
        heard: None,
        recorder: None,
    };
    desk.shared.update(|status| (status.changes, status.problem) = (vec![], None));
    desk.change(|desk| desk.go_to(start))?;
    if actor.visitor.is_none() {
        desk.catch_up(context);
    }
    let opened = OpenedDesk { codebook: desk.snapshot.codebook.clone(), view: desk.view()?, later };
    desk.broadcast(context, &actor, opened.view.item.as_ref(), false);
    *slot = Some(desk);
    Ok(opened)
}

/// Someone who reviews first and labels later leaves the hardest items out of the study's only reference.
fn guard_future_reference(store: &Store, snapshot: &StudySnapshot, review: &SupervisorQueue) -> Result<()> {
    if reference::eligible_coders(snapshot).next().is_some() || review.open(store)?.len() < review.0.len() {
        return Ok(());
    }
    let hint = "If you are going to, do that first. Items that you have reviewed can no longer be labelled blind.";
    Err(Error::new("nobody has labelled the sample as a reference yet", hint).with_code(Code::NeedsConsent))
}

/// Ends the timed visit and stops the recorder. Transcription continues.
pub fn close(context: &DeskContext, (): ()) -> Result<()> {
    let (actor, slot) = slot(context)?;
    locked(&slot).as_mut().map_or(Ok(()), |desk| desk.leave().map(|()| desk.broadcast(context, &actor, None, false)))
}

impl Desk {
    fn me(&self) -> Person<'_> {
        Person { review_queue: self.review.as_ref(), ..Person::new(&self.person, &self.study.store, &self.snapshot) }
    }

    /// Shows the desk to those who watch it in a shadow room. Errors are ignored, so that they never stop the coder.
    fn broadcast(&self, context: &DeskContext, actor: &Actor, item: Option<&DeskItem>, spoke: bool) {
        if actor.name == self.person && moot_base::files::expand(&context.study) == self.study.dir {
            // The review desk shows the jury's answers, and is nobody's own labelling.
            let shown = item.filter(|_| self.review.is_none()).map(|item| (&self.snapshot, item, self.focus));
            _ = shadow::broadcast(context, actor, shown, spoke);
        }
    }

    /// Follows the actions since the desk last looked. Gives false if it must be opened again, as when items have gone.
    fn follow_history(&mut self) -> Result<bool> {
        let (store, (coder, seen)) = (&self.study.store, self.known);
        let (last, coder) =
            (store.last_action()?, coder.map_or_else(|| store.find_name(&self.person), |key| Ok(Some(key)))?);
        if last != seen {
            let left_out: HashSet<ItemKey> = store.items_left_out()?.into_iter().collect();
            if self.queue.iter().any(|item| left_out.contains(item)) {
                self.visit.take_if(|visit| left_out.contains(&visit.item));
                return Ok(false);
            }
            if let Some(name) =
                coder.map(|key| store.name_of(key)).transpose()?.filter(|name| !same_name(name, &self.person))
            {
                // The visit and any recording that are under way end under the new name.
                self.person = name;
                self.recorder = None;
                return Ok(false);
            }
        }
        self.known = (coder, last);
        Ok(true)
    }

    fn leave(&mut self) -> Result<()> {
        self.follow_history()?;
        self.recorder = None;
        self.end_visit()
    }

    fn close(mut self) -> Result<(PathBuf, String, Arc<SharedStatus>)> {
        self.leave().map(|()| (self.study.dir, self.person, self.shared))
    }

    /// Does `work` in one write. If that fails, the same item stays on the desk.
    fn change(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = (self.at, self.visit, self.focus, self.revisiting);
        self.study.store.begin()?;
        let done = work(self);
        let done = self.study.store.end(done);
        if done.is_err() {
            (self.at, self.visit, self.focus, self.revisiting) = before;
        } else if let Some(recorder) = self.recorder.as_ref().filter(|_| self.visit != before.1) {
            recorder.show(self.visit, self.study.store.now());
        }
        done
    }

    fn end_visit(&mut self) -> Result<()> {
        let Some(ItemVisit { item, began, .. }) = self.visit.take() else { return Ok(()) };
        self.study.store.add_visit(&self.person, item, (began, self.study.store.now().saturating_sub(began)))
    }

    /// Puts the item at this position of the queue on the desk.
    fn go_to(&mut self, at: usize) -> Result<()> {
        // The last spoken label stays in view for one more item, in case it needs undoing.
        let leaving = self.visit.map(|visit| self.study.store.item_id(visit.item)).transpose()?;
        self.heard.take_if(|heard| leaving.is_none_or(|id| id != heard.item));
        self.end_visit()?;
        self.at = at.min(self.queue.len());
        let item = self.queue.get(self.at).copied();
        match self.review {
            Some(_) => item.map_or(Ok(()), |item| self.study.store.expose(&self.person, item, false))?,
            None => self.study.store.save_place(&self.person, self.pile, item)?,
        }
        self.selected.clear();
        let Some(item) = item else { return Ok(()) };
        self.visit = Some(ItemVisit { item, began: self.study.store.now(), review: self.review.is_some() });
        let unanswered = self.me().lacking(item)?.first().copied();
        self.revisiting = unanswered.is_none();
        self.set_focus(item, unanswered.or(self.asked_from(item, 0)).unwrap_or(0))
    }

    fn asked_from(&self, item: ItemKey, from: usize) -> Option<usize> {
        (from..self.snapshot.current.len()).find(|&variable| self.me().is_asked(item, variable))
    }

    /// Moves to the next item that lacks a label. In the flagged pile it stops at every item.
    fn advance(&mut self) -> Result<()> {
        let wanted = |at: &usize| self.pile == Pile::Flagged || self.unfinished.contains(&self.queue[*at]);
        self.go_to((self.at + 1..self.queue.len()).find(wanted).unwrap_or(self.queue.len()))
    }

    fn set_focus(&mut self, item: ItemKey, variable: usize) -> Result<()> {
        self.focus = variable;
        match &self.snapshot.current[..] {
            [_] => Ok(()),
            several => self.study.store.add_focus(&self.person, item, several[variable].key),
        }
    }

    /// Records whether an item has all of its labels, and gives the first variable from `from` on that lacks one.
    fn update_progress(&mut self, item: ItemKey, from: usize) -> Result<Option<usize>> {
        let lacking = self.me().lacking(item)?;
        let unanswered = lacking.iter().find(|&&at| at >= from).or(lacking.first()).copied();
        if unanswered.is_none() {
            self.unfinished.remove(&item);
            if self.review.is_none() && self.study.store.marks(&self.person, item)?.skipped {
                self.study.store.mark(&self.person, item, |marks| marks.skipped = false)?;
            }
        } else if self.queue.get(self.at) == Some(&item) || self.queue.contains(&item) {
            self.unfinished.insert(item);
        }
        Ok(unanswered)
    }
}
