//! Takes an action back, together with the later ones that rest on it.

use moot_base::{Code, Error, Remedy, Result};
use moot_core::keys::ActionKey;
use moot_core::problem::excerpt;

use super::{Action, Change, NewAction, effect::describe};
use crate::study::folder::StudyLock;

impl Action {
    fn is_erasure(&self) -> bool {
        self.changes.iter().any(|change| matches!(change, Change::Erasure { .. }))
    }

    pub fn can_be_undone(&self) -> bool {
        !self.changes.is_empty() && !self.is_erasure() && self.undone_by.is_none()
    }

    fn rests_on(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| Vec::from_iter(it.changes.iter().flat_map(Change::parts)));
        own.iter().any(|own| others.iter().any(|other| own.starts_with(other) || other.starts_with(own)))
    }

    fn named(&self) -> String {
        format!("action {} ({})", self.key, self.summary)
    }
}

/// Each action to undo, or with false to bring back, in order.
type Steps<'a> = Vec<(&'a Action, bool)>;

/// `all` holds every action, the latest first. Gives the steps that the target stands for, and the later actions that
/// must be undone before them.
fn plan<'a>(all: &'a [Action], target: &'a Action) -> (Steps<'a>, Vec<&'a Action>) {
    let steps: Steps = match &target.changes[..] {
        [Change::Undo { actions }] => {
            let find = |(key, undone): &(ActionKey, bool)| Some((all.iter().find(|it| it.key == *key)?, !undone));
            actions.iter().rev().filter_map(find).filter(|(it, undo)| it.undone_by.is_none() == *undo).collect()
        }
        _ => vec![(target, true)],
    };
    let is_step = |action: &Action| steps.iter().any(|(step, _)| step.key == action.key);
    let mut others = Vec::from_iter(all.iter().filter(|action| action.undone_by.is_none() && !is_step(action)));
    others.sort_by_key(|action| (action.since, action.key));
    let mut later: Vec<&Action> = vec![];
    for action in others {
        let mut bases = steps.iter().map(|(step, _)| *step).chain(later.iter().copied());
        if bases.any(|base| (action.since, action.key) > (base.since, base.key) && action.rests_on(base)) {
            later.push(action);
        }
    }
    later.reverse();
    (steps, later)
}

fn choose(all: &[Action], number: Option<ActionKey>) -> Result<&Action> {
    let found = all.iter().find(|action| number.is_none_or(|number| action.key == number));
    let (message, hint) = match (found, number) {
        (Some(target), _) if target.can_be_undone() => return Ok(target),
        (None, None) => ("there is nothing to undo".into(), "The history is empty.".into()),
        (None, Some(number)) => (format!("the history has no action {number}"), "Check its number.".into()),
        (Some(Action { key, undone_by: Some(by), .. }), _) => {
            (format!("action {key} is undone already"), format!("To bring it back, undo action {by}."))
        }
        (Some(target), _) => (format!("{} is final", target.named()), "Choose another action.".into()),
    };
    Err(Error::new(message, hint).with(Remedy::ShowHistory))
}

impl NewAction<'_> {
    /// Undoes the action with this number, or the latest. Gives the later work that rests on it, and fails if there is
    /// any unless `with_later` is set.
    pub fn undo(&mut self, number: Option<ActionKey>, with_later: bool) -> Result<Vec<String>> {
        let store = &self.study.store;
        let all: Vec<Action> = store.actions(self.key, usize::MAX)?;
        let target = choose(&all, number)?;
        let (steps, dependents) = plan(&all, target);
        if steps.is_empty() {
            let message = format!("what {} did has been changed back already", target.named());
            return Err(Error::new(message, "Choose another action.").with(Remedy::ShowHistory));
        }
        if let Some(erasure) = dependents.iter().find(|action| action.is_erasure()) {
            let message = format!("{} concerns a coder whom action {} erased", target.named(), erasure.key);
            return Err(Error::new(message, "An erasure is final."));
        }
        let steps = Vec::from_iter(dependents.iter().map(|action| (*action, true)).chain(steps));
        for &(action, undo) in &steps {
            store.set_undone(action.key, undo, self.key)?;
            let mut changes = Vec::from_iter(&action.changes);
            if undo {
                changes.reverse();
            }
            if changes.iter().any(|change| matches!(change, Change::Jury { .. } | Change::Votes { .. })) {
                self.study.hold(StudyLock::Run)?;
            }
            changes.into_iter().try_for_each(|change| change.apply(self, action.key, !undo))?;
        }
        if let Some((id, _)) = store.id_used_twice()? {
            let message = format!("a later import has brought the id \"{}\" again", excerpt(&id));
            return Err(Error::new(message, "Undo that import first. Nothing was changed.").with(Remedy::ShowHistory));
        }
        self.note_change(Change::Undo { actions: steps.iter().map(|(action, undo)| (action.key, *undo)).collect() });
        self.summary = match steps[dependents.len()] {
            (action, true) => format!("Undid action {}: {}", action.key, action.summary),
            (action, false) => format!("Brought back action {}: {}", action.key, action.summary),
        };
        if !steps.iter().any(|(action, _)| action.key == target.key) {
            store.set_undone(target.key, true, self.key)?;
        }

        let mut later = Vec::from_iter(dependents.iter().map(|action| action.named()));
        let made_since = self.measure(Some(target.last_keys))?.leaving;
        later.extend((!made_since.is_empty()).then(|| format!("{}, made since", describe(&made_since))));
        if !later.is_empty() && !with_later {
            let message = format!("later work rests on {}: {}", target.named(), later.join("; "));
            let error = Error::new(message, "Going on takes that back too. Nothing was changed.");
            return Err(error.with(Remedy::Confirm).with_code(Code::NeedsConsent));
        }
        Ok(later)
    }
}
