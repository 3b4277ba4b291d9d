//! Records a new version of the settings.

use moot_base::Result;
use moot_core::{settings::Settings, yaml};
use serde_json::json;

use super::{Change, NewAction, files};
use crate::study::store::StudyFile;

/// The settings that make a jury another one.
const OF_JURY: [&str; 3] = ["jury.members", "jury.evidence", "jury.reasoning"];

/// Gives the keys whose values differ, such as `sample.size`.
pub fn differences(before: &Settings, after: &Settings) -> Vec<String> {
    let (before, after, mut keys) = (json!(before), json!(after), indexmap::IndexSet::new());
    for (key, value) in [&before, &after].into_iter().filter_map(|all| all.as_object()).flatten() {
        // The keys under `families` are coders' names.
        match value.as_object().filter(|_| key != "families") {
            Some(inner) => {
                let differing = inner.keys().filter(|inner| before[key][inner] != after[key][inner]);
                keys.extend(differing.map(|inner| format!("{key}.{inner}")));
            }
            None => keys.extend((before[key] != after[key]).then(|| key.clone())),
        }
    }
    keys.into_iter().collect()
}

/// Names a setting in plain words where it has such a name, and otherwise as study.yaml does.
fn name(key: &str) -> String {
    let plain = match key {
        "sample.size" => "the sample's size",
        "sample.seed" => "the sample's seed",
        "sample.stratify" => "the sample's strata",
        "jury.members" => "the jury",
        "jury.audit" => "the number of audits",
        "reference" => "the reference",
        "families" => "the model families",
        "servers" => "the model servers",
        _ => return format!("the setting {key}"),
    };
    plain.into()
}

impl NewAction<'_> {
    pub fn settings(&self) -> Result<Settings> {
        self.study.store.parsed_version(files::current(self.study, StudyFile::Settings)?)
    }

    /// Changes the settings, and gives the keys that differ. The file keeps its comments unless something does.
    pub fn set_settings(&mut self, after: &Settings) -> Result<Vec<String>> {
        if self.settings()? == *after { Ok(vec![]) } else { self.add_settings(&yaml::render(after), after) }
    }

    pub(super) fn add_settings(&mut self, text: &str, settings: &Settings) -> Result<Vec<String>> {
        let (store, file) = (&self.study.store, StudyFile::Settings);
        let (earlier, keys) = (store.file_version(file)?, differences(&store.parsed_file(file)?, settings));
        let after = store.add_file_version(file, (text, settings), &[])?;
        store.set_file_version(file, after)?;
        let parts = keys.iter().map(|key| format!("settings/{}/", key.replace('.', "/"))).collect();
        self.changes.extend(earlier.map(|(before, _)| Change::File { file, before, after, parts }));
        Ok(keys)
    }

    /// Sums up a change of these settings. If it changes the jury, later runs rest on it.
    pub fn describe_settings(&mut self, keys: &[String], settings: &Settings) -> Result<()> {
        let values = json!(settings);
        let describe = |key: &String| match values.pointer(&format!("/{}", key.replace('.', "/"))) {
            Some(serde_json::Value::Object(_)) => name(key),
            Some(value) => {
                format!("{} to {}", name(key), moot_core::problem::excerpt(&value.to_string().replace('"', "")))
            }
            None => format!("{} to its default", name(key)),
        };
        self.summary = match keys {
            [] => "Changed the comments or layout of study.yaml".into(),
            [only] if only == OF_JURY[0] => format!("Changed the jury to {}", settings.jury.members.join(", ")),
            _ => format!("Changed {}", Vec::from_iter(keys.iter().map(describe)).join("; ")),
        };
        if keys.iter().any(|key| OF_JURY.contains(&&**key)) {
            self.note_change(Change::Jury { after: self.study.store.last_batch()? });
        }
        Ok(())
    }
}
