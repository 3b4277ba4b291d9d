//! Defines the `thinkaloud` key of `study.yaml`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::problem::{Problem, ensure};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ThinkAloudSettings {
    /// The name of a speech model, or its folder.
    pub model: String,
    /// The spoken language, as a code such as `de`.
    pub language: String,
    pub keep_audio: bool,
    /// Whether new sound goes into the study's folder even if that is synced.
    pub audio_in_folder: bool,
    /// The study's own language file.
    pub phrases: Option<PathBuf>,
    /// A pause of more seconds than this is a silent segment.
    pub silence: f64,
    pub fillers: Vec<String>,
    pub hedges: Vec<String>,
}

impl Default for ThinkAloudSettings {
    fn default() -> Self {
        let list = |phrases: &str| phrases.split(", ").map(String::from).collect();
        let hedges = "maybe, perhaps, probably, possibly, I guess, I suppose, not sure, I don't know, kinda, sorta";
        Self {
            model: "tiny.en".into(),
            language: "en".into(),
            keep_audio: true,
            audio_in_folder: false,
            phrases: None,
            silence: 2.0,
            fillers: list("um, umm, uhm, uh, uhh, er, erm, ah, ahh, hmm, hm, mm"),
            hedges: list(hedges),
        }
    }
}

impl ThinkAloudSettings {
    /// Reads this key alone, so that a mistake under it stops nothing but thinking aloud.
    pub fn from_study_yaml(source: &str) -> Result<Self, Problem> {
        #[derive(Default, Deserialize)]
        struct ThinkAloudKey {
            thinkaloud: Option<ThinkAloudSettings>,
        }
        let settings = super::parse::<ThinkAloudKey>(source)?.thinkaloud.unwrap_or_default();
        settings.check().map(|()| settings)
    }

    pub fn check(&self) -> Result<(), Problem> {
        // Shorter pauses do not end an utterance, so they could not be counted.
        let is_in_range = (0.6..=600.0).contains(&self.silence);
        ensure(is_in_range, "the length of a silence is out of range", "Give a number of seconds from 0.6 to 600.")
    }

    /// Gives the keys that differ from the defaults.
    pub fn changes(&self) -> serde_json::Value {
        let (mut own, defaults) = (serde_json::json!(self), serde_json::json!(Self::default()));
        own.as_object_mut().expect("it is a struct").retain(|key, value| defaults[key] != *value);
        own
    }
}
