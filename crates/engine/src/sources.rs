//! The sources that are worked out whenever they are read, and so are never stale: `jury-calibrated` from the
//! reference, and `jury-supervisor` from the rulings.

use std::collections::HashMap;

use moot_core::evidence::Evidence;
use moot_core::jury::calibrated::{Calibration, Case, Pooled, Vote};
use moot_core::jury::supervision::Task;
use moot_core::jury::{Ballot, FINAL};
use moot_core::settings::Settings;

use crate::Result;
use crate::record::{Lens, Lot, Record};
use crate::report::reference::{MAJORITY, Reference};
use crate::report::rows::Row;
use crate::store::{Judgement, Key};
use crate::study::Study;
use crate::supervisor::{Docket, Outside, Ruled};

pub struct Sources<'a> {
    lens: &'a Lens,
    /// The members whose votes are pooled.
    pub voters: Vec<Key>,
    /// For each variable.
    pub references: Vec<Reference<'a>>,
    /// For each variable, with the out-of-fold result of each item that it learned from.
    calibrations: Vec<Option<(Calibration, HashMap<Key, Pooled>)>>,
    pub docket: Docket,
    pub rulings: HashMap<(Key, usize), Ruled>,
}

impl<'a> Sources<'a> {
    /// As `study.yaml` has the reference, for the wanted variables.
    pub fn as_saved(
        study: &Study,
        lens: &'a Lens,
        sample: &[Row],
        outside: Outside,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let mut settings = study.settings()?;
        // A reference that has gone is the report's to complain of.
        settings.reference.take_if(|name| lens.coder(name).is_none() && name != MAJORITY);
        let mut sources = Self::new(study, lens, &settings, sample, outside)?;
        sources.calibrate(sample, wanted);
        Ok(sources)
    }

    /// Without `jury-calibrated`, until `calibrate` is called.
    pub fn new(study: &Study, lens: &'a Lens, settings: &Settings, sample: &[Row], outside: Outside) -> Result<Self> {
        let choose = |(position, _)| Reference::choose(lens, sample, position, settings.reference.as_deref());
        let (docket, mut rulings) = (Docket::with(study, lens, outside)?, HashMap::new());
        for (&place, request) in &docket.0 {
            rulings.extend(request.ruled(&study.store)?.map(|ruled| (place, ruled)));
        }
        // Imported votes can be pooled before any run.
        let named = || settings.jury.members.iter().filter_map(|name| Some(lens.coder(name)?.key)).collect();
        let voters = if lens.jury.is_some() { lens.members().to_vec() } else { named() };
        Ok(Self {
            lens,
            voters,
            references: lens.variables().map(choose).collect::<Result<_>>()?,
            calibrations: vec![],
            docket,
            rulings,
        })
    }

    /// Learns from the drawn items alone: other reference labels need not be a fair sample.
    pub fn calibrate(&mut self, sample: &[Row], wanted: impl Fn(usize) -> bool) {
        let fit = |(position, variable)| {
            wanted(position).then_some(())?;
            let labelled = sample
                .iter()
                .map(|row| (row, self.references[position].truth(&row.record), self.votes(&row.record, position)));
            let known: Vec<_> =
                labelled.filter(|(_, truth, votes)| !truth.is_empty() && votes.iter().any(Option::is_some)).collect();
            let cases = known.iter().map(|(row, truth, votes)| Case {
                ticket: self.lens.ticket(Lot::Fold, &row.id),
                votes: votes.clone(),
                truth,
                weight: row.weight,
            });
            let mut calibration = Calibration::fit(variable, &cases.collect::<Vec<_>>())?;
            let out_of_fold =
                known.iter().map(|(row, ..)| row.key).zip(std::mem::take(&mut calibration.out_of_fold)).collect();
            Some((calibration, out_of_fold))
        };
        self.calibrations = self.lens.variables().map(fit).collect();
    }

    fn votes<'r>(&self, record: &'r Record, position: usize) -> Vec<Option<Vote<'r>>> {
        let vote =
            |said: &'r Judgement| Some(Vote { value: said.value()?, probabilities: said.probabilities.as_ref() });
        self.voters.iter().map(|&member| record.get(position, member, true).and_then(vote)).collect()
    }

    /// How a variable's votes are pooled, in words.
    pub fn rule(&self, position: usize) -> Option<String> {
        let names: Vec<&str> = self.voters.iter().map(|member| &*self.lens.coders[member].name).collect();
        Some(self.calibrations.get(position)?.as_ref()?.0.describe(&names))
    }

    pub fn calibrated(&self, item: Key, position: usize, record: &Record) -> Option<Pooled> {
        let (calibration, out_of_fold) = self.calibrations.get(position)?.as_ref()?;
        out_of_fold.get(&item).cloned().or_else(|| calibration.pool(&self.votes(record, position)))
    }

    /// That of a member who voted for the value.
    pub fn evidence_for(&self, position: usize, record: &Record, pooled: &Pooled) -> Evidence {
        let ballots = self.voters.iter().filter_map(|&member| record.get(position, member, true)?.ballot());
        let mut agreeing = ballots.filter(|ballot| ballot.value == pooled.value);
        agreeing.find(|ballot| ballot.evidence.passes()).map_or(Evidence::Absent, |ballot| ballot.evidence.clone())
    }

    /// The rulings of one kind on a variable, with their items.
    pub fn rulings_on(&self, position: usize, task: Task) -> impl Iterator<Item = (Key, &Ruled)> {
        let requests = self.docket.0.iter().filter(move |((_, at), request)| *at == position && request.task == task);
        requests.filter_map(|(place, _)| Some((place.0, self.rulings.get(place)?)))
    }

    /// The supervisor's choice where there was no majority. One made without evidence takes the candidate's.
    pub fn ruling(&self, item: Key, position: usize) -> Option<(Ballot, &Ruled)> {
        let (request, ruled) = self
            .docket
            .get(item, position)
            .filter(|request| request.task == Task::Decide)
            .zip(self.rulings.get(&(item, position)))?;
        let chosen = request.candidates.iter().find(|candidate| candidate.value == ruled.ballot.value);
        let span = ruled.ballot.evidence.span().or_else(|| chosen?.evidence.first().copied());
        Some((
            Ballot { value: ruled.ballot.value.clone(), evidence: span.map_or(Evidence::Absent, Evidence::Passage) },
            ruled,
        ))
    }

    /// `jury-supervisor`, which exists from the first ruling on. The inner None is a decision without a label.
    pub fn supervised(&self, item: Key, position: usize, record: &Record) -> Option<Option<Ballot>> {
        let jury = record.get(position, self.lens.coder(FINAL).filter(|_| !self.rulings.is_empty())?.key, true)?;
        Some(self.ruling(item, position).map(|(ballot, _)| ballot).or_else(|| jury.ballot().cloned()))
    }
}
