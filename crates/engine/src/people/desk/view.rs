//! The view of the desk that the window shows.

use moot_base::Result;
use moot_core::evidence::Span;
use moot_core::jury::supervision::{Candidate, Remarks, ReviewTask};
use moot_core::keys::ItemKey;
use moot_core::value::Value;
use serde::Serialize;
use ts_rs::TS;

use super::Desk;
use crate::people::thinkaloud::recording::Recording;
use crate::study::current::review_queue::SupervisorRequest;
use crate::study::store::{ItemMarks, Pile};

#[derive(Debug, Serialize, TS)]
pub struct DeskView {
    pub pile: Pile,
    /// The position in the pile, counted from 0.
    pub position: usize,
    pub total: usize,
    pub finished: usize,
    /// Null at the end of the pile.
    pub item: Option<DeskItem>,
    pub focus: usize,
    pub can_undo: bool,
    pub heard: Option<SpokenLabel>,
}

/// An item as the desk shows it. It has no metadata, since an imported column may well be somebody's label.
#[derive(Debug, Serialize, TS)]
pub struct DeskItem {
    pub key: ItemKey,
    pub id: String,
    pub text: String,
    /// The sentences that can be picked as evidence with the keyboard.
    pub sentences: Vec<Span>,
    /// The person's own answer for each variable.
    pub answers: Vec<OwnAnswer>,
    pub marks: ItemMarks,
    /// False once the person has been shown others' labels for it.
    pub blind: bool,
    pub recording: Option<Recording>,
}

#[derive(Debug, Serialize, TS)]
pub struct OwnAnswer {
    pub value: Option<Value>,
    pub evidence: Option<Span>,
    /// The request for a ruling on this variable, if the review desk has one.
    pub request: Option<ReviewRequest>,
}

#[derive(Debug, Serialize, TS)]
pub struct ReviewRequest {
    pub task: ReviewTask,
    pub candidates: Vec<Candidate>,
    /// The person's own remarks.
    pub remarks: Remarks,
    /// Another supervisor whose ruling stands, with their justification.
    pub ruled_by: Option<(String, String)>,
}

/// The latest label that was given or taken back by voice.
#[derive(Debug, Clone, Serialize, TS)]
pub struct SpokenLabel {
    /// The id of the item that it was spoken on.
    pub item: String,
    pub variable: usize,
    pub value: Option<Value>,
    pub said: String,
}

impl Desk {
    pub(super) fn view(&self) -> Result<DeskView> {
        Ok(DeskView {
            pile: self.pile,
            position: self.at,
            total: self.queue.len(),
            finished: self.queue.len() - self.unfinished.len(),
            item: self.queue.get(self.at).map(|&key| self.item(key)).transpose()?,
            focus: self.focus,
            can_undo: !self.undo.is_empty(),
            heard: self.heard.clone(),
        })
    }

    pub(super) fn request(&self, item: ItemKey, variable: usize) -> Option<&SupervisorRequest> {
        self.review.as_ref()?.get(item, variable)
    }

    fn request_view(&self, item: ItemKey, variable: usize) -> Result<Option<ReviewRequest>> {
        let Some(request) = self.request(item, variable) else { return Ok(None) };
        let other = request.ruled(&self.study.store)?.filter(|ruled| ruled.supervisor != self.person);
        Ok(Some(ReviewRequest {
            task: request.task,
            candidates: request.candidates.clone(),
            remarks: self.study.store.remarks(&request.id, &self.person)?,
            ruled_by: other.map(|ruled| (ruled.supervisor, ruled.remarks.justification)),
        }))
    }

    pub(super) fn item(&self, key: ItemKey) -> Result<DeskItem> {
        let (store, item) = (&self.study.store, self.study.store.item(key)?);
        let answers = self.me().ballots(key)?.into_iter().enumerate().map(|(variable, ballot)| {
            Ok(OwnAnswer {
                request: self.request_view(key, variable)?,
                evidence: self.selected.get(&variable).copied().or_else(|| ballot.as_ref()?.evidence.span()),
                value: ballot.map(|ballot| ballot.value),
            })
        });
        Ok(DeskItem {
            key,
            id: item.id,
            sentences: moot_core::passages::sentences(&item.text),
            text: item.text,
            answers: answers.collect::<Result<_>>()?,
            marks: store.marks(&self.person, key)?,
            blind: store.first_exposure(&self.person, key)?.is_none(),
            recording: Recording::read(&self.study, &self.me(), key, &self.settings)?,
        })
    }
}
