//! Ollama's HTTP API.
//!
//! The ollama-rs crate is not used: it cannot send `truncate`, and hides `done_reason`, digests and `remote_host`,
//! which are what keep a text whole and on this machine.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use moot_core::limits::CALLS_AT_ONCE;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};
use ureq::config::ConfigBuilder;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Body, RequestBuilder, SendBody, typestate::AgentScope};

use super::{Address, compatible::KEY_VARIABLE};
use crate::{Error, Result};

const QUICK_CALL: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    pub address: Address,
    pub version: String,
    /// Whether Moot started it.
    pub private: bool,
    api: Api,
}

#[derive(Clone)]
enum Api {
    Ollama,
    /// OpenAI's, under this URL.
    Compatible {
        base: String,
        thinking: bool,
    },
}

#[derive(Debug)]
pub enum Fault {
    Unreachable(String),
    Refused(u16, String),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Installed {
    pub name: String,
    pub digest: String,
    pub size: u64,
    pub remote_host: String,
    pub details: Details,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Details {
    pub family: String,
    pub parameter_size: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Shown {
    pub capabilities: Vec<String>,
    pub remote_host: String,
    pub template: String,
    pub modelfile: String,
    pub(super) model_info: Option<serde_json::Map<String, Json>>,
}

/// A line of a pull's or an import's progress.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Status {
    pub status: String,
    pub total: u64,
    pub completed: u64,
    error: String,
}

impl Fault {
    fn cause(self) -> String {
        match self {
            Self::Refused(401, _) => format!("it wants a key, which Moot takes from {KEY_VARIABLE}"),
            Self::Unreachable(cause) | Self::Refused(_, cause) => cause,
        }
    }
}

impl Shown {
    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|own| own == capability)
    }

    pub fn context_length(&self) -> Option<usize> {
        let (_, length) = self
            .model_info
            .as_ref()?
            .iter()
            .find(|(key, _)| key.split_once('.').is_some_and(|(_, rest)| rest == "context_length"))?;
        length.as_u64().map(|length| length as usize)
    }
}

pub fn agent_config() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().provider(TlsProvider::NativeTls).root_certs(RootCerts::PlatformVerifier).build();
    Agent::config_builder().tls_config(tls).http_status_as_error(false).timeout_connect(Some(Duration::from_secs(10)))
}

impl Client {
    /// Fails with the reason why no Ollama answers there.
    pub fn connect(address: Address, private: bool) -> Result<Self, String> {
        Self::new(address, private, Api::Ollama).with_version().map_err(Fault::cause)
    }

    /// An Ollama is spoken to in its own way even under /v1, where it would cut long texts short.
    pub fn connect_to_either(address: Address, thinking: bool) -> Result<Self, String> {
        let root = address.to_string().trim_end_matches("/v1").to_owned();
        match Self::new(Address::parse(&root).map_err(|error| error.message)?, false, Api::Ollama).with_version() {
            Err(Fault::Refused(..)) => {}
            found => return found.map_err(Fault::cause),
        }
        let client = Self::new(address, false, Api::Compatible { base: format!("{root}/v1"), thinking });
        client.compatible_models(thinking).map(|_| client).map_err(Fault::cause)
    }

    fn new(address: Address, private: bool, api: Api) -> Self {
        // A proxy or a redirect would carry texts to a machine that nobody confirmed.
        let config = agent_config().proxy(None).max_redirects(0);
        let agent =
            config.max_idle_connections(CALLS_AT_ONCE).max_idle_connections_per_host(CALLS_AT_ONCE).build().into();
        Self { agent, address, version: String::new(), private, api }
    }

    fn with_version(self) -> Result<Self, Fault> {
        let version = self.get::<Json>("version")?["version"].as_str().map(String::from);
        Ok(Self { version: version.ok_or_else(|| Fault::Refused(200, "another program is there".into()))?, ..self })
    }

    pub fn is_ollama(&self) -> bool {
        matches!(self.api, Api::Ollama)
    }

    /// Why it does not answer even the simplest question, if it does not.
    pub fn silence(&self) -> Option<String> {
        match self.get::<Json>(if self.is_ollama() { "version" } else { "models" }) {
            Err(Fault::Unreachable(cause)) => Some(cause),
            _ => None,
        }
    }

    pub fn name(&self) -> String {
        format!("{} at {}", if self.is_ollama() { "Ollama" } else { "the server" }, self.address)
    }

    /// None for an Ollama.
    fn described(&self) -> Option<Result<Vec<(Installed, Shown)>>> {
        let Api::Compatible { thinking, .. } = self.api else { return None };
        Some(self.compatible_models(thinking).map_err(|fault| self.explain(fault)))
    }

    pub fn installed(&self) -> Result<Vec<Installed>> {
        self.described()
            .map_or_else(|| self.models("tags"), |models| Ok(models?.into_iter().map(|(model, _)| model).collect()))
    }

    /// The models now in memory.
    pub fn loaded(&self) -> Result<Vec<Installed>> {
        self.models("ps")
    }

    fn models(&self, list: &str) -> Result<Vec<Installed>> {
        #[derive(Deserialize)]
        struct List {
            models: Option<Vec<Installed>>,
        }
        Ok(self.get::<List>(list).map_err(|fault| self.explain(fault))?.models.unwrap_or_default())
    }

    pub fn show(&self, model: &str) -> Result<Shown> {
        if let Some(models) = self.described() {
            return Ok(models?
                .into_iter()
                .find(|(one, _)| one.name == model)
                .map(|(_, shown)| shown)
                .unwrap_or_default());
        }
        self.post("show", &json!({"model": model}), QUICK_CALL).map_err(|fault| self.explain(fault))
    }

    /// Ollama checks the bytes against `digest`, and keeps them only if they match.
    pub fn upload(&self, digest: &str, bytes: &mut dyn Read) -> Result<()> {
        let url = self.url(&format!("blobs/{digest}"));
        if !self.agent.head(&url).call().is_ok_and(|known| known.status().is_success()) {
            accepted(self.agent.post(&url).send(SendBody::from_reader(bytes))).map_err(|fault| self.explain(fault))?;
        }
        Ok(())
    }

    /// Makes a call that reports its progress line by line, and may fail in any line.
    pub fn follow(&self, call: &str, body: &Json, mut report: impl FnMut(&Status) -> Result<()>) -> Result<()> {
        let reply = accepted(self.agent.post(self.url(call)).send_json(body)).map_err(|fault| self.explain(fault))?;
        for line in BufReader::new(reply.into_reader()).lines().map_while(Result::ok) {
            let status: Status = serde_json::from_str(&line).unwrap_or_default();
            match status.status.as_str() {
                _ if !status.error.is_empty() => return Err(self.explain(Fault::Refused(200, status.error))),
                "success" => return Ok(()),
                _ => report(&status)?,
            }
        }
        Err(self.explain(Fault::Unreachable("its reply broke off".into())))
    }

    pub(super) fn get<T: DeserializeOwned>(&self, call: &str) -> Result<T, Fault> {
        read(self.keyed(self.agent.get(self.url(call))).config().timeout_global(Some(QUICK_CALL)).build().call())
    }

    pub(super) fn post<T: DeserializeOwned>(&self, call: &str, body: &Json, patience: Duration) -> Result<T, Fault> {
        read(
            self.keyed(self.agent.post(self.url(call))).config().timeout_global(Some(patience)).build().send_json(body),
        )
    }

    fn url(&self, call: &str) -> String {
        match &self.api {
            Api::Ollama => format!("{}/api/{call}", self.address),
            Api::Compatible { base, .. } => format!("{base}/{call}"),
        }
    }

    fn keyed<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match std::env::var(KEY_VARIABLE).ok().filter(|_| !self.is_ollama()) {
            Some(key) => request.header("authorization", format!("Bearer {}", key.trim())),
            None => request,
        }
    }

    fn explain(&self, fault: Fault) -> Error {
        match fault {
            Fault::Unreachable(cause) => Error::new(
                format!("{} stopped answering ({cause})", self.name()),
                "Check that it is running, and try again.",
            ),
            Fault::Refused(_, cause) => Error::new(format!("Ollama says: {cause}"), "`moot doctor` checks the set-up."),
        }
    }
}

fn accepted(sent: Result<Response<Body>, ureq::Error>) -> Result<Body, Fault> {
    let (head, mut body) = sent.map_err(unreachable)?.into_parts();
    if head.status.is_success() {
        return Ok(body);
    }
    let reply = body.read_json::<Json>().unwrap_or_default();
    let said = [&reply["error"], &reply["error"]["message"], &reply["message"]]
        .into_iter()
        .find_map(Json::as_str)
        .map(str::to_owned);
    Err(Fault::Refused(head.status.as_u16(), said.unwrap_or_else(|| format!("HTTP {}", head.status))))
}

fn read<T: DeserializeOwned>(sent: Result<Response<Body>, ureq::Error>) -> Result<T, Fault> {
    let bytes = accepted(sent)?.with_config().limit(64 << 20).read_to_vec().map_err(unreachable)?;
    serde_json::from_slice(&bytes)
        .map_err(|error| Fault::Refused(200, format!("a reply that Moot cannot read ({error})")))
}

fn unreachable(error: ureq::Error) -> Fault {
    Fault::Unreachable(match error {
        ureq::Error::Io(error) => error.kind().to_string(),
        other => other.to_string(),
    })
}
