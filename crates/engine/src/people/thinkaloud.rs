//! Thinking aloud: recordings, their transcripts, and the labels and hesitation in them.

pub mod files;
pub mod hesitation;
pub mod import;
mod priming;
pub(crate) mod recorder;
pub mod recording;
pub mod setup;
pub(crate) mod status;
pub mod transcriber;
pub(crate) mod voice;

use moot_base::{AtPath, Error, Result};
use moot_core::codebook::Variable;
use moot_core::keys::UtteranceKey;
use moot_core::phrases::{Language, PhraseRecogniser};
use moot_core::settings::ThinkAloudSettings;
use moot_models::install::speech::SpeechModelSource;
use moot_speech::whisper::{self, RecognisedSpeech, Recogniser, WhisperModel};

use crate::study::{Context, Study, store::StoredUtterance};

const MOST_WORKERS: usize = 8;

/// The models and settings that turn speech into words and labels.
pub(crate) struct SpeechPipeline {
    pub settings: ThinkAloudSettings,
    pub listener: PhraseRecogniser,
    model: WhisperModel,
    priming: String,
}

impl SpeechPipeline {
    pub fn new(
        context: &Context,
        mut settings: ThinkAloudSettings,
        language: Language,
        variables: &[Variable],
    ) -> Result<Self> {
        settings.language = whisper::language_code(&settings.language)?.into();
        let model = SpeechModelSource::find(context, &context.study, &settings.model)?.load(context)?;
        let priming = priming::text(&settings, &language, variables);
        Ok(Self { settings, listener: PhraseRecogniser::new(language, variables), model, priming })
    }

    pub fn of_study(context: &Context, study: &Study, variables: &[Variable]) -> Result<Self> {
        let settings = study.thinkaloud()?;
        let language = language(study, &settings)?;
        Self::new(context, settings, language, variables)
    }

    /// Makes the recogniser for the desk. It leaves half of the cores to the window and a jury, because whisper's
    /// threads stall when they wait for one another.
    fn desk_recogniser(&self) -> Result<Recogniser> {
        Ok(self.model.recogniser(&self.settings.language, &self.priming, (cores() / 2).clamp(1, 4))?)
    }

    /// Makes one recogniser for each core, which gets more done than several threads on one utterance.
    fn recognisers(&self) -> Result<Vec<Recogniser>> {
        let one = |_| Ok(self.model.recogniser(&self.settings.language, &self.priming, 1)?);
        (0..cores().min(MOST_WORKERS)).map(one).collect()
    }

    fn utterance(&self, RecognisedSpeech { start, end, words }: RecognisedSpeech) -> StoredUtterance {
        let words = words.into_iter().map(|word| (word.text, word.start)).collect();
        let model = self.settings.model.clone();
        StoredUtterance { key: UtteranceKey::NONE, start, end, words, model, corrected: None }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn language(study: &Study, settings: &ThinkAloudSettings) -> Result<Language> {
    let Some(path) = settings.phrases.as_ref().map(|file| study.dir.join(file)) else { return Ok(Language::english()) };
    let yaml = std::fs::read_to_string(&path).at_path(&path)?;
    Language::from_yaml(&yaml).map_err(|problem| Error::in_file(&path, problem))
}
