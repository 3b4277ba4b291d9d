//! What a person can do at the desk with keys and the mouse.

use moot_base::{Error, Result};
use moot_core::evidence::{Evidence, Span};
use moot_core::jury::{Ballot, supervision::Remarks};
use moot_core::keys::ItemKey;
use moot_core::limits;
use moot_core::value::Value;
use serde::Deserialize;
use ts_rs::TS;

use super::{Desk, DeskContext, DeskView};
use crate::labels::person::NewLabel;

/// An action at the desk. A variable is given by its position in the codebook.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum DeskAction {
    /// Labels, and moves to the next variable or item. A null value withdraws the label.
    Label {
        item: ItemKey,
        variable: usize,
        value: Option<Value>,
    },
    /// Labels without moving on.
    Keep {
        item: ItemKey,
        variable: usize,
        value: Value,
    },
    Evidence {
        item: ItemKey,
        variable: usize,
        span: Option<Span>,
    },
    Focus {
        item: ItemKey,
        variable: usize,
    },
    Flag {
        item: ItemKey,
        flagged: bool,
    },
    Note {
        item: ItemKey,
        text: String,
    },
    /// Saves a supervisor's remarks on a request. Null leaves a part as it is.
    Remark {
        item: ItemKey,
        variable: usize,
        justification: Option<String>,
        none_adequate: Option<bool>,
    },
    Skip {
        item: ItemKey,
    },
    Undo,
    Back,
    Forward,
    /// Moves to the next item that lacks a label, or from the end of the pile to the first such item.
    Onward,
    /// Changes nothing, and gives the current view.
    Look,
}

pub(super) enum UndoStep {
    Label { item: ItemKey, variable: usize, before: Option<Ballot> },
    Skip { item: ItemKey },
}

/// Applies an action. Its changes are on the disk before the reply.
pub fn act(context: &DeskContext, act: DeskAction) -> Result<DeskView> {
    super::slots::with(context, |desk, actor| {
        desk.apply_spoken_labels()?;
        desk.check(&act)?;
        let labelled = if let DeskAction::Label { item, .. } = act { Some(item) } else { None };
        desk.change(|desk| desk.apply(act))?;
        // The last label moves the desk on, and those who watch would never see it.
        if let Some(left) = labelled.filter(|&item| desk.visit.is_none_or(|visit| visit.item != item)) {
            desk.broadcast(context, actor, Some(&desk.item(left)?), false);
        }
        desk.view().inspect(|view| desk.broadcast(context, actor, view.item.as_ref(), false))
    })
}

impl Desk {
    fn check(&self, act: &DeskAction) -> Result<()> {
        use DeskAction::{Evidence, Flag, Focus, Keep, Label, Note, Skip};
        let refuse = |cause: &str| Err(Error::new(cause, "Nothing was changed. Look at the item, and try again."));
        let (item, variable) = match *act {
            Label { item, variable, .. } | Keep { item, variable, .. } => (item, variable),
            Evidence { item, variable, .. } | Focus { item, variable } => (item, variable),
            Skip { item } => (item, self.focus),
            Note { ref text, .. } if text.len() > limits::ITEM_BYTES => return refuse("a note may hold 1 MB at most"),
            Note { item, .. } | Flag { item, .. } if !self.queue.contains(&item) => {
                return refuse("that item is not in this pile");
            }
            _ => return Ok(()),
        };
        if variable >= self.snapshot.current.len() || !self.me().is_asked(item, variable) {
            return refuse("there is no such variable");
        }
        match act {
            _ if self.visit.is_none_or(|visit| visit.item != item) => refuse("that item is no longer on the desk"),
            Label { value: Some(value), .. } | Keep { value, .. } if !self.me().may_give(item, variable, value) => {
                refuse("that is no answer to this question")
            }
            Evidence { span: Some(span), .. }
                if span.start >= span.end || span.end > self.study.store.item(item)?.text.chars().count() =>
            {
                refuse("that passage is not in the text")
            }
            _ => Ok(()),
        }
    }

    fn apply(&mut self, act: DeskAction) -> Result<()> {
        use DeskAction::{Evidence, Flag, Focus, Note, Onward, Remark};
        let store = &self.study.store;
        if !matches!(act, Evidence { .. } | Focus { .. } | Flag { .. } | Note { .. } | Remark { .. } | Onward) {
            self.heard = None;
        }
        match act {
            DeskAction::Label { item, variable, value } => {
                let following = self.asked_from(item, variable + 1).filter(|_| self.revisiting);
                match self.label(item, variable, value)?.or(following) {
                    Some(next) => self.set_focus(item, next),
                    None => self.advance(),
                }
            }
            DeskAction::Keep { item, variable, value } => self.label(item, variable, Some(value)).map(drop),
            DeskAction::Evidence { item, variable, span } => self.cite(item, variable, span),
            DeskAction::Focus { item, variable } => self.set_focus(item, variable),
            DeskAction::Flag { item, flagged } => store.mark(&self.person, item, |marks| marks.flagged = flagged),
            DeskAction::Note { item, text } => store.mark(&self.person, item, |marks| marks.note = text),
            DeskAction::Remark { item, variable, justification, none_adequate } => {
                let Some(request) = self.request(item, variable) else { return Ok(()) };
                let old = store.remarks(&request.id, &self.person)?;
                let justification = justification.unwrap_or(old.justification);
                let none_adequate = none_adequate.unwrap_or(old.none_adequate);
                store.save_remarks(&request.id, &self.person, &Remarks { justification, none_adequate })
            }
            DeskAction::Skip { .. } if self.review.is_some() => self.advance(),
            DeskAction::Skip { item } => {
                store.mark(&self.person, item, |marks| marks.skipped = self.unfinished.contains(&item))?;
                self.undo.push(UndoStep::Skip { item });
                self.advance()
            }
            DeskAction::Undo => self.undo(),
            DeskAction::Back if self.at > 0 => self.go_to(self.at - 1),
            DeskAction::Forward if self.at < self.queue.len() => self.go_to(self.at + 1),
            DeskAction::Onward if self.at < self.queue.len() => self.advance(),
            DeskAction::Onward => {
                self.go_to(self.queue.iter().position(|item| self.unfinished.contains(item)).unwrap_or(self.at))
            }
            DeskAction::Back | DeskAction::Forward | DeskAction::Look => Ok(()),
        }
    }

    fn give(&self, item: ItemKey, variable: usize, ballot: Option<Ballot>) -> Result<Option<Ballot>> {
        self.me().label(item, variable, NewLabel { ballot, at: self.study.store.now(), take: None })
    }

    /// Stores a label, and gives the next variable that lacks one.
    fn label(&mut self, item: ItemKey, variable: usize, value: Option<Value>) -> Result<Option<usize>> {
        let cited = self.me().ballots(item)?.swap_remove(variable).map(|before| before.evidence);
        let evidence = self.selected.remove(&variable).map(Evidence::Passage).or(cited).unwrap_or(Evidence::Absent);
        let before = self.give(item, variable, value.map(|value| Ballot { value, evidence }))?;
        self.undo.push(UndoStep::Label { item, variable, before });
        self.update_progress(item, variable)
    }

    pub(super) fn cite(&mut self, item: ItemKey, variable: usize, span: Option<Span>) -> Result<()> {
        self.selected.remove(&variable);
        let standing = self.me().last(item)?.swap_remove(variable);
        let Some((Ok(Ballot { value, .. }), at, take)) = standing.map(|label| (label.outcome, label.at, label.take))
        else {
            self.selected.extend(span.map(|span| (variable, span)));
            return Ok(());
        };
        // It keeps the label's own time, so that it does not outrank a correction still being transcribed.
        let at = at.filter(|_| take.is_some()).unwrap_or(self.study.store.now());
        let ballot = Some(Ballot { value, evidence: span.map_or(Evidence::Absent, Evidence::Passage) });
        self.me().label(item, variable, NewLabel { ballot, at, take }).map(drop)
    }

    fn undo(&mut self) -> Result<()> {
        let (item, variable) = match self.undo.pop() {
            None => return Ok(()),
            Some(UndoStep::Label { item, variable, before }) => {
                self.give(item, variable, before).map(|_| (item, variable))?
            }
            Some(UndoStep::Skip { item }) => {
                self.study.store.mark(&self.person, item, |marks| marks.skipped = false).map(|()| (item, 0))?
            }
        };
        self.update_progress(item, 0)?;
        let Some(place) = self.queue.iter().position(|&key| key == item) else { return Ok(()) };
        if place != self.at {
            self.go_to(place)?;
        }
        self.set_focus(item, variable)
    }
}
