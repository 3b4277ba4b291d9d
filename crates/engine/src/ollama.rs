//! Model servers: finding an Ollama or starting one, and the pool of servers that a run uses.

mod address;
mod chat;
mod client;
mod compatible;
mod embed;
mod pool;
mod private;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use address::Address;
pub(crate) use chat::{ChatFault, ChatReply, ChatRequest};
pub(crate) use client::{Client, Installed, Shown, agent_config};
pub(crate) use pool::Pool;
pub use private::keep_if_asked;
pub(crate) use private::resumable_pull;

use crate::home::Home;
use crate::task::locked;
use crate::{Code, Error, Result};

/// Older servers cut a long prompt short without saying so.
const OLDEST_VERSION: [u32; 3] = [0, 12, 6];

#[derive(Default)]
pub(crate) struct Servers {
    lease: Mutex<Option<private::Lease>>,
    two_slots: AtomicBool,
}

impl Servers {
    pub fn connect(&self, home: &Home) -> Result<Client> {
        check_version(match named_address()? {
            Some(address) => named_server(home, address)?,
            None => self.local_server(home)?,
        })
    }

    fn local_server(&self, home: &Home) -> Result<Client> {
        let mut lease = locked(&self.lease);
        if lease.is_none()
            && let Ok(running) = Client::connect(Address::loopback(address::USUAL_PORT), false)
        {
            return Ok(running);
        }
        let two_slots = self.two_slots.load(Ordering::Relaxed);
        match &*lease {
            Some(lease) => lease.server(two_slots),
            None => {
                let new = private::Lease::take(home)?;
                new.server(two_slots).inspect(|_| *lease = Some(new))
            }
        }
    }

    /// Says whether that is news.
    pub fn want_two_slots(&self) -> bool {
        !self.two_slots.swap(true, Ordering::Relaxed)
    }

    pub fn release(&self) {
        locked(&self.lease).take();
    }
}

pub(crate) fn named_address() -> Result<Option<Address>> {
    let host = std::env::var("OLLAMA_HOST").ok().filter(|host| !host.trim().is_empty());
    host.map(|host| Address::parse(&host).map_err(|error| error.at("OLLAMA_HOST"))).transpose()
}

fn check_version(client: Client) -> Result<Client> {
    let version: Vec<u32> = client.version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    // A build from source calls itself 0.0.0.
    if client.is_ollama() && version[..] < OLDEST_VERSION[..] && version != [0, 0, 0] {
        let message = format!("Ollama {} is too old: it would cut long texts short without saying so", client.version);
        return Err(Error::new(message, format!("Update the one at {} to 0.12.6 or later.", client.address)));
    }
    Ok(client)
}

/// `source` is where the address was given.
fn check_consent(home: &Home, address: &Address, source: &str) -> Result<()> {
    if address.is_loopback() {
        return Ok(());
    }
    let (privacy, elsewhere) = (home.privacy()?, format!("{source} names another machine, {address}"));
    if privacy.local_only {
        let hint =
            format!("Take it out of {source} to use this machine, or change the setting: {}.", privacy.setting());
        return Err(Error::new(format!("{elsewhere}, and Moot is set to local only"), hint));
    }
    if !privacy.allowed_hosts.contains(&address.to_string()) {
        let hint = format!(
            "If your texts may be sent there, confirm it once on the Models screen, or with `moot privacy allow {address}`."
        );
        return Err(Error::new(elsewhere, hint).with_code(Code::NeedsConsent));
    }
    Ok(())
}

fn named_server(home: &Home, address: Address) -> Result<Client> {
    check_consent(home, &address, "OLLAMA_HOST")?;
    Client::connect(address.clone(), false).map_err(|cause| {
        let hint = "Start it with `ollama serve`, or unset OLLAMA_HOST and Moot will start its own.";
        Error::new(format!("no Ollama answers at {address} ({cause})"), hint)
    })
}
