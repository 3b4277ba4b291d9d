//! Exports what people said and noted while they labelled.

use std::io::Write;

use moot_base::Result;
use moot_core::codebook::same_name;
use moot_core::hesitation::HesitationSignals;
use serde_json::{Map, Value as Json, json};

use super::Exporter;
use crate::labels::{person::Person, takes::Takes};
use crate::people::thinkaloud::files::TimedText;
use crate::study::current::review_queue::SupervisorQueue;
use crate::study::{StudySnapshot, store::StoredUtterance};

fn fields(signals: &HesitationSignals) -> Map<String, Json> {
    serde_json::from_value(json!(signals)).expect("it is a struct")
}

impl Exporter<'_> {
    /// Writes a row for each person and item with a recording.
    pub(super) fn thinkaloud(&self, snapshot: &StudySnapshot, out: &mut dyn Write) -> Result<u64> {
        let (store, settings) = (&self.study.store, self.study.thinkaloud()?);
        let columns = ["item", "coder", "text", "corrected", "label", "labels"].map(String::from).into_iter();
        let last = ["seconds_on_item", "note", "audio", "model", "complete", "review", "utterances"].map(String::from);
        let columns =
            columns.chain(fields(&HesitationSignals::default()).into_iter().map(|(name, _)| name)).chain(last);
        let mut sheet = self.table(out, columns)?;
        let (queue, recorded) = (SupervisorQueue::new(self.study, snapshot)?, store.recorded()?);
        let desks = recorded.iter().flat_map(|(name, item)| [None, Some(&queue)].map(|queue| (name, *item, queue)));
        for (name, item, review_queue) in desks {
            self.context.task.check()?;
            let person = Person { review_queue, ..Person::new(name, store, snapshot) };
            let takes = Takes::read(&person, item)?;
            if takes.0.is_empty() {
                continue;
            }
            let utterances = || takes.0.iter().flat_map(|(_, utterances)| utterances);
            let joined = |text: fn(&StoredUtterance) -> String| {
                utterances().map(text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
            };
            let is_corrected = utterances().any(|one| one.corrected.is_some());
            let corrected = is_corrected.then(|| joined(StoredUtterance::as_corrected));
            let values: Vec<_> =
                person.ballots(item)?.into_iter().map(|ballot| json!(ballot.map(|ballot| ballot.value))).collect();
            let labels: Map<_, _> =
                snapshot.variables().map(|(at, variable)| (variable.id.clone(), values[at].clone())).collect();
            let spent = store.visitors(item)?.into_iter().find(|(visitor, _)| same_name(visitor, name));
            let audio = takes.0.iter().map(|(take, _)| self.study.audio_path(take.key)).filter(|path| path.exists());
            let keyed = takes.0.iter().flat_map(|(take, utterances)| utterances.iter().map(|one| (take.key, one)));
            let timed = keyed.map(|(take, one)| {
                let TimedText { start, end, text } = TimedText::of(one);
                json!({"take": take, "start": start, "end": end, "text": text, "corrected": one.corrected})
            });

            let text = joined(StoredUtterance::text);
            let mut cells = Vec::from(cells![store.item_id(item)?, name, text, corrected, values.first(), labels]);
            cells.extend(fields(&takes.signals(&person, item, &settings)?).into_values());
            cells.extend([
                json!(spent.map(|(_, millis)| millis as f64 / 1000.0)),
                json!(store.marks(name, item)?.note),
                audio.map(|path| json!(path.strip_prefix(&self.study.dir).unwrap_or(&path))).collect(),
                json!(utterances().next().map(|first| &first.model)),
                json!(takes.0.iter().all(|(take, _)| take.millis.is_some())),
                json!(review_queue.is_some()),
                self.format.nested(timed.collect()),
            ]);
            sheet.add(&cells)?;
        }
        self.finish(sheet)
    }

    /// Writes a row for each person and item that was on their desk.
    pub(super) fn notes(&self, out: &mut dyn Write) -> Result<u64> {
        self.each_item(out, ["item", "coder", "seconds", "flagged", "skipped", "note"], |sheet, item| {
            self.study.store.visitors(item.key)?.into_iter().try_for_each(|(person, millis)| {
                let marks = self.study.store.marks(&person, item.key)?;
                let seconds = millis as f64 / 1000.0;
                sheet.add(&cells![item.id, person, seconds, marks.flagged, marks.skipped, marks.note])
            })
        })
    }
}
