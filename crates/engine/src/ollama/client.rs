//! Ollama's HTTP API.
//!
//! The ollama-rs crate is not used: it cannot send `truncate`, and hides `done_reason`, digests and `remote_host`,
//! which are what keep a text whole and on this machine.

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};
use ureq::config::ConfigBuilder;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Body, SendBody, typestate::AgentScope};

use super::Address;
use crate::{Error, Result};

const QUICK_CALL: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    pub address: Address,
    pub version: String,
    /// Whether Moot started it.
    pub private: bool,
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
    model_info: Option<serde_json::Map<String, Json>>,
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
        // A proxy or a redirect would carry texts to a machine that nobody confirmed.
        let agent = agent_config().proxy(None).max_redirects(0).build().into();
        let mut client = Self { agent, address, version: String::new(), private };
        let reply =
            client.get::<Json>("version").map_err(|(Fault::Unreachable(cause) | Fault::Refused(_, cause))| cause)?;
        client.version = reply["version"].as_str().ok_or("another program is there")?.to_owned();
        Ok(client)
    }

    pub fn installed(&self) -> Result<Vec<Installed>> {
        self.models("tags")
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

    fn get<T: DeserializeOwned>(&self, call: &str) -> Result<T, Fault> {
        read(self.agent.get(self.url(call)).config().timeout_global(Some(QUICK_CALL)).build().call())
    }

    pub(super) fn post<T: DeserializeOwned>(&self, call: &str, body: &Json, patience: Duration) -> Result<T, Fault> {
        read(self.agent.post(self.url(call)).config().timeout_global(Some(patience)).build().send_json(body))
    }

    fn url(&self, call: &str) -> String {
        format!("{}/api/{call}", self.address)
    }

    fn explain(&self, fault: Fault) -> Error {
        match fault {
            Fault::Unreachable(cause) => Error::new(
                format!("Ollama at {} stopped answering ({cause})", self.address),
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
    let said = body.read_json::<Json>().ok().and_then(|reply| reply["error"].as_str().map(str::to_owned));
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
