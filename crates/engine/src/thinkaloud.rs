//! Thinking aloud: recordings, their transcripts, and the labels and hesitation in them.

pub mod erase;
pub mod files;
pub mod hesitation;
pub mod import;
pub(crate) mod live;
pub(crate) mod recorder;
pub mod recording;
pub mod scribe;
pub mod setup;
mod takes;
pub(crate) mod voice;

use moot_core::codebook::{Variable, VariableType};
use moot_core::phrases::{Language, Listener};
use moot_core::settings::ThinkAloudSettings;
use moot_speech::whisper::{Model, Recogniser, Speech};

use crate::error::AtPath;
use crate::models::speech::Wanted;
use crate::store::Utterance;
use crate::study::Study;
use crate::{Context, Error, Result};

/// Whisper writes in the manner of what it is primed with, and drops fillers unless that has some.
const FILLERS: &str = "Um, so, uh, I think, I think it's, um, okay. Hmm, uh, yeah.";
/// Every token of priming is paid for with each utterance.
const MOST_PRIMED_CHARACTERS: usize = 240;
const MOST_WORKERS: usize = 8;

/// All that turns sound into words and labels.
pub(crate) struct Ear {
    pub settings: ThinkAloudSettings,
    pub listener: Listener,
    model: Model,
    priming: String,
}

impl Ear {
    pub fn new(
        context: &Context,
        settings: ThinkAloudSettings,
        language: Language,
        variables: &[Variable],
    ) -> Result<Self> {
        let model = Wanted::find(context, &settings.model)?.load(context)?;
        let priming = priming(&settings, &language, variables);
        Ok(Self { settings, listener: Listener::new(language, variables), model, priming })
    }

    pub fn of_study(context: &Context, study: &Study, variables: &[Variable]) -> Result<Self> {
        let settings = study.thinkaloud()?;
        let language = language(study, &settings)?;
        Self::new(context, settings, language, variables)
    }

    /// Leaves half of the cores to the window and to a jury: whisper's threads stall when they wait for one another.
    fn live_recogniser(&self) -> Result<Recogniser> {
        Ok(self.model.recogniser(&self.settings.language, &self.priming, (cores() / 2).clamp(1, 4))?)
    }

    /// One for each core, which gets more done than several threads on one utterance.
    fn recognisers(&self) -> Result<Vec<Recogniser>> {
        let one = |_| Ok(self.model.recogniser(&self.settings.language, &self.priming, 1)?);
        (0..cores().min(MOST_WORKERS)).map(one).collect()
    }

    fn utterance(&self, Speech { start, end, words }: Speech) -> Utterance {
        let words = words.into_iter().map(|word| (word.text, word.start)).collect();
        Utterance { key: 0, start, end, words, model: self.settings.model.clone(), corrected: None }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn language(study: &Study, settings: &ThinkAloudSettings) -> Result<Language> {
    let Some(path) = settings.phrases.as_ref().map(|file| study.dir.join(file)) else { return Ok(Language::english()) };
    Language::from_yaml(&std::fs::read_to_string(&path).at_path(&path)?)
        .map_err(|problem| Error::in_file(&path, problem))
}

/// Confirmations with the study's own labels, so that whisper spells them right, and then fillers.
fn priming(settings: &ThinkAloudSettings, language: &Language, variables: &[Variable]) -> String {
    let spoken = variables.iter().filter(|variable| variable.kind != VariableType::Text);
    let names = spoken
        .flat_map(|variable| &variable.categories)
        .map(|category| category.shown().replace('_', " ").to_lowercase());
    let mut phrases = language.priming().iter();
    let mut text = String::new();
    for name in names {
        let sentence = phrases.next().map_or_else(|| format!("{name},"), |phrase| phrase.replace('X', &name));
        if text.len() + sentence.len() < MOST_PRIMED_CHARACTERS {
            text += &format!("{sentence} ");
        }
    }
    match settings.language.as_str() {
        "en" => text + FILLERS,
        _ => text + &settings.fillers.iter().take(4).map(|filler| format!("{filler}, ")).collect::<String>(),
    }
}
