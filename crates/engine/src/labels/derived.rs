//! The sources that are worked out whenever they are read, and so are never stale: `jury-calibrated` from the
//! reference, and `jury-supervisor` from the rulings.

use std::collections::HashMap;

use moot_base::Result;
use moot_core::jury::calibrated::{Calibration, CalibrationItem, PooledLabel, Vote};
use moot_core::jury::{Ballot, FINAL, supervision::ReviewTask};
use moot_core::keys::{CoderKey, ItemKey};
use moot_core::{evidence::Evidence, settings::Settings};

use super::judged_items::JudgedItem;
use super::reference::{MAJORITY, Reference};
use crate::study::current::review_queue::{CorpusRequests, CurrentRuling, SupervisorQueue};
use crate::study::{ItemRecord, Study, StudySnapshot, current::DrawPurpose, store::Judgement};

pub struct DerivedSources<'a> {
    snapshot: &'a StudySnapshot,
    /// The members whose votes are pooled.
    pub voters: Vec<CoderKey>,
    /// The reference of each variable.
    pub references: Vec<Reference<'a>>,
    /// The calibration of each variable, with the out-of-fold result of each item that it learned from.
    calibrations: Vec<Option<(Calibration, HashMap<ItemKey, PooledLabel>)>>,
    pub review_queue: SupervisorQueue,
    pub rulings: HashMap<(ItemKey, usize), CurrentRuling>,
}

impl<'a> DerivedSources<'a> {
    /// Uses the reference that `study.yaml` names, and calibrates the wanted variables.
    pub fn as_saved(
        study: &Study,
        snapshot: &'a StudySnapshot,
        sample: &[JudgedItem],
        outside: CorpusRequests,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let mut settings = study.settings()?;
        // If the named reference no longer exists, the report says so.
        settings.reference.take_if(|name| snapshot.coder(name).is_none() && name != MAJORITY);
        let mut sources = Self::new(study, snapshot, &settings, sample, outside)?;
        sources.calibrate(sample, wanted);
        Ok(sources)
    }

    /// Reads the references and the rulings. There is no `jury-calibrated` until `calibrate` is called.
    pub fn new(
        study: &Study,
        snapshot: &'a StudySnapshot,
        settings: &Settings,
        sample: &[JudgedItem],
        outside: CorpusRequests,
    ) -> Result<Self> {
        let choose = |(position, _)| Reference::choose(snapshot, sample, position, settings.reference.as_deref());
        let (review_queue, mut rulings) = (SupervisorQueue::with(study, snapshot, outside)?, HashMap::new());
        for (&place, request) in &review_queue.0 {
            rulings.extend(request.ruled(&study.store)?.map(|ruled| (place, ruled)));
        }
        // Imported votes can be pooled before any run.
        let named = || settings.jury.members.iter().filter_map(|name| Some(snapshot.coder(name)?.key)).collect();
        let voters = if snapshot.jury.is_some() { snapshot.members().to_vec() } else { named() };
        let references = snapshot.variables().map(choose).collect::<Result<_>>()?;
        Ok(Self { snapshot, voters, references, calibrations: vec![], review_queue, rulings })
    }

    /// Learns from the drawn items alone: other reference labels need not be a fair sample.
    pub fn calibrate(&mut self, sample: &[JudgedItem], wanted: impl Fn(usize) -> bool) {
        let fit = |(position, variable): (usize, _)| {
            wanted(position).then_some(())?;
            let reference = &self.references[position];
            let labelled = sample.iter().map(|it| (it, reference.truth(&it.record), self.votes(&it.record, position)));
            let known: Vec<_> =
                labelled.filter(|(_, truth, votes)| !truth.is_empty() && votes.iter().any(Option::is_some)).collect();
            let cases = known.iter().map(|(row, truth, votes)| CalibrationItem {
                ticket: self.snapshot.ticket(DrawPurpose::Fold, &row.id),
                votes: votes.clone(),
                truth,
                weight: row.weight,
            });
            let mut calibration = Calibration::fit(variable, &cases.collect::<Vec<_>>())?;
            let out_of_fold = std::mem::take(&mut calibration.out_of_fold);
            Some((calibration, known.iter().map(|(row, ..)| row.key).zip(out_of_fold).collect()))
        };
        self.calibrations = self.snapshot.variables().map(fit).collect();
    }

    fn votes<'r>(&self, record: &'r ItemRecord, position: usize) -> Vec<Option<Vote<'r>>> {
        let vote = |it: &'r Judgement| Some(Vote { value: it.value()?, probabilities: it.probabilities.as_ref() });
        self.voters.iter().map(|&member| record.get(position, member, true).and_then(vote)).collect()
    }

    /// Describes how a variable's votes are pooled.
    pub fn rule(&self, position: usize) -> Option<String> {
        let names: Vec<&str> = self.voters.iter().map(|member| &*self.snapshot.coders[member].name).collect();
        Some(self.calibrations.get(position)?.as_ref()?.0.describe(&names))
    }

    pub fn calibrated(&self, item: ItemKey, position: usize, record: &ItemRecord) -> Option<PooledLabel> {
        let (calibration, out_of_fold) = self.calibrations.get(position)?.as_ref()?;
        out_of_fold.get(&item).cloned().or_else(|| calibration.pool(&self.votes(record, position)))
    }

    /// Gives the evidence of a member who voted for the pooled value.
    pub fn evidence_for(&self, position: usize, record: &ItemRecord, pooled: &PooledLabel) -> Evidence {
        let ballots = self.voters.iter().filter_map(|&member| record.get(position, member, true)?.ballot());
        let mut agreeing = ballots.filter(|ballot| ballot.value == pooled.value);
        agreeing.find(|ballot| ballot.evidence.passes()).map_or(Evidence::Absent, |ballot| ballot.evidence.clone())
    }

    /// Gives the rulings of one kind on a variable, with their items.
    pub fn rulings_on(&self, position: usize, task: ReviewTask) -> impl Iterator<Item = (ItemKey, &CurrentRuling)> {
        let requests = self.review_queue.0.iter().filter(move |((_, at), it)| *at == position && it.task == task);
        requests.filter_map(|(place, _)| Some((place.0, self.rulings.get(place)?)))
    }

    /// Gives the supervisor's choice where there was no majority. One made without evidence takes the candidate's.
    pub fn ruling(&self, item: ItemKey, position: usize) -> Option<(Ballot, &CurrentRuling)> {
        let request = self.review_queue.get(item, position).filter(|request| request.task == ReviewTask::Decide)?;
        let ruled = self.rulings.get(&(item, position))?;
        let chosen = request.candidates.iter().find(|candidate| candidate.value == ruled.ballot.value);
        let span = ruled.ballot.evidence.span().or_else(|| chosen?.evidence.first().copied());
        let evidence = span.map_or(Evidence::Absent, Evidence::Passage);
        Some((Ballot { value: ruled.ballot.value.clone(), evidence }, ruled))
    }

    /// Gives the label of `jury-supervisor`, which exists from the first ruling on. The inner `None` means no label.
    pub fn supervised(&self, item: ItemKey, position: usize, record: &ItemRecord) -> Option<Option<Ballot>> {
        let jury = record.get(position, self.snapshot.coder(FINAL).filter(|_| !self.rulings.is_empty())?.key, true)?;
        Some(self.ruling(item, position).map(|(ballot, _)| ballot).or_else(|| jury.ballot().cloned()))
    }
}
