//! What a coder chooses before recording: the microphone, the speech model and what is kept.

use moot_base::Result;
use moot_core::phrases::{PhraseExample, PhraseRecogniser};
use moot_core::settings::{Settings, ThinkAloudSettings};
use moot_core::value::Value;
use moot_models::catalogue::CATALOGUE;
use moot_models::install::speech::{self, SpeechModelSource};
use moot_speech::{device, whisper};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::study::{Context, synced::is_synced};

#[derive(Debug, Serialize, TS)]
pub struct SpeechSetup {
    pub settings: ThinkAloudSettings,
    pub phrases: Vec<PhraseExample>,
    /// The bytes to fetch before the chosen model can be used.
    pub download: Option<u64>,
    /// The names of the speech models in the catalogue, and of those installed.
    pub models: Vec<String>,
    /// Null is the system's default microphone.
    pub microphone: Option<String>,
    /// Whether the study's folder is known to be synced.
    pub synced: bool,
}

pub fn read(context: &Context, (): ()) -> Result<SpeechSetup> {
    let (study, home) = (context.open_study()?, context.home);
    let settings = study.thinkaloud()?;
    let known = CATALOGUE.speech.iter().map(|entry| entry.name.clone());
    let models: indexmap::IndexSet<_> =
        known.chain(speech::installed(home).into_iter().map(|model| model.name)).collect();
    Ok(SpeechSetup {
        phrases: super::language(&study, &settings)?.examples().to_vec(),
        download: match SpeechModelSource::find(context, &context.study, &settings.model) {
            Ok(SpeechModelSource::Download(entry)) => Some(entry.bytes()),
            _ => None,
        },
        models: models.into_iter().collect(),
        microphone: home.preferences()?.microphone,
        synced: is_synced(&study.dir),
        settings,
    })
}

/// Gives each microphone's id and name.
pub fn microphones(_: &Context, (): ()) -> Result<Vec<(String, String)>> {
    Ok(device::microphones().into_iter().map(|input| (input.id, input.name)).collect())
}

#[derive(Debug, Deserialize, TS)]
pub struct SpeechChoices {
    pub settings: ThinkAloudSettings,
    pub microphone: Option<String>,
}

pub fn save(context: &Context, SpeechChoices { mut settings, microphone }: SpeechChoices) -> Result<()> {
    let study = context.open_study()?;
    settings.check()?;
    settings.language = whisper::language_code(&settings.language)?.into();
    if settings.language != "en" && settings.model.ends_with(".en") {
        return Err(whisper::english_only().into());
    }
    SpeechModelSource::find(context, &context.study, &settings.model)?;
    super::language(&study, &settings)?;
    if study.thinkaloud().ok().as_ref() != Some(&settings) {
        context.save_settings(&study, &Settings { thinkaloud: Some(settings.changes()), ..study.settings()? })?;
    }
    context.home.change(|preferences| preferences.microphone = microphone)
}

#[derive(Debug, Deserialize, TS)]
pub struct PhraseTest {
    pub words: String,
    pub focus: usize,
}

/// Gives, for each variable, the value that these words would confirm.
pub fn rehearse(context: &Context, PhraseTest { words, focus }: PhraseTest) -> Result<Vec<Option<Value>>> {
    let study = context.open_study()?;
    let variables = study.codebook()?.variables;
    let listener = PhraseRecogniser::new(super::language(&study, &study.thinkaloud()?)?, &variables);
    let mut values = vec![None; variables.len()];
    for heard in listener.recognise(&words, "", |_| focus) {
        let Some((variable, value)) = heard.command.answer() else { continue };
        values.get_mut(variable).into_iter().for_each(|slot| slot.clone_from(&value));
    }
    Ok(values)
}
