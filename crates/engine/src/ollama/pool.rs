//! The servers of one run: which hold a model, and which is free to take the next call.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use moot_core::limits;
use moot_core::settings::{ServerEntry, Settings};

use super::{Address, Client, Installed, check_consent, check_version};
use crate::task::{Task, locked};
use crate::{Context, Error, Result, models};

/// How long a run waits once every server that holds a model has gone, before it stops.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a server that has failed a call is passed over. It doubles with each failure in a row, up to 16 times this.
const REST: Duration = Duration::from_millis(250);
const LOOK_AGAIN: Duration = Duration::from_millis(50);

pub struct Pool {
    servers: Vec<Server>,
    loads: Mutex<Vec<Load>>,
    freed: Condvar,
}

struct Server {
    installed: Vec<Installed>,
    concurrency: usize,
}

struct Load {
    /// The private server gets another port when it is started again.
    client: Client,
    calls: usize,
    trouble: Option<Trouble>,
}

struct Trouble {
    since: Instant,
    rests_until: Instant,
    failures: u32,
    cause: String,
}

/// A place on a server for one call.
pub struct Turn<'a> {
    pool: &'a Pool,
    pub server: usize,
    pub client: Client,
}

impl Pool {
    /// The study's servers that answer, or with none listed this machine's Ollama.
    pub fn connect(context: &Context, settings: &Settings) -> Result<Self> {
        let listed = Vec::from_iter(settings.servers.iter().map(ServerEntry::settings));
        if listed.iter().map(|server| usize::from(server.concurrency.get())).sum::<usize>() > limits::CALLS_AT_ONCE {
            let message = format!("the servers' concurrency adds up to over {}", limits::CALLS_AT_ONCE);
            return Err(Error::new(message, "Lower it in study.yaml."));
        }
        let addresses =
            listed.iter().map(|server| Address::parse(&server.url).map_err(|error| error.at("servers in study.yaml")));
        let addresses = addresses.collect::<Result<Vec<_>>>()?;
        // Before any is contacted, so that a study from elsewhere cannot so much as reach a machine.
        addresses.iter().try_for_each(|address| check_consent(&context.engine.home, address, "study.yaml"))?;

        let (mut found, mut absent) = (vec![], vec![]);
        for (address, server) in addresses.into_iter().zip(&listed) {
            context.task.check()?;
            match Client::connect_to_either(address.clone(), server.thinking) {
                Ok(client) => found.push((check_version(client)?, server.concurrency.get().into())),
                Err(cause) => absent.push(format!("{address} ({cause})")),
            }
        }
        match (found.is_empty(), absent.join(", ")) {
            _ if listed.is_empty() => found.push((context.ollama()?, 1)),
            (true, absent) => {
                return Err(Error::new(
                    format!("no server answers: {absent}"),
                    "Start one, or mend `servers` in study.yaml.",
                ));
            }
            (false, absent) if !absent.is_empty() => context.task.note(format!("Going on without {absent}.")),
            _ => {}
        }
        let servers = found
            .iter()
            .map(|(client, concurrency)| Ok(Server { installed: client.installed()?, concurrency: *concurrency }));
        let servers = servers.collect::<Result<_>>()?;
        let loads = Vec::from_iter(found.into_iter().map(|(client, _)| Load { client, calls: 0, trouble: None }));
        Ok(Self { servers, loads: loads.into(), freed: Condvar::new() })
    }

    pub fn has_several(&self) -> bool {
        self.servers.len() > 1
    }

    pub fn client(&self, server: usize) -> Client {
        locked(&self.loads)[server].client.clone()
    }

    /// Each server with its models, in the order of the list.
    pub fn installed(&self) -> impl Iterator<Item = (Client, &[Installed])> {
        self.servers.iter().enumerate().map(|(at, server)| (self.client(at), &server.installed[..]))
    }

    /// The version of the first Ollama among them.
    pub fn ollama_version(&self) -> Option<String> {
        self.installed().find(|(client, _)| client.is_ollama()).map(|(client, _)| client.version)
    }

    /// The name under which a server has this build of a model.
    pub fn name_on(&self, server: usize, digest: &str) -> Option<&str> {
        let is_it = |model: &&Installed| {
            model.digest == digest && model.remote_host.is_empty() && !models::has_cloud_name(&model.name)
        };
        self.servers[server].installed.iter().find(is_it).map(|model| &*model.name)
    }

    /// How many calls at once the servers take that hold any of these models.
    pub fn concurrency(&self, digests: &[&str]) -> usize {
        let holds = |at: &usize| digests.iter().any(|digest| self.name_on(*at, digest).is_some());
        (0..self.servers.len()).filter(holds).map(|at| self.servers[at].concurrency).sum::<usize>().max(1)
    }

    /// Waits for a place on a server that holds the model: the `usual` one, which has the conversation cached, or else
    /// the least busy.
    pub fn take(&self, task: &Task, digest: &str, usual: Option<usize>) -> Result<Turn<'_>> {
        let holders = Vec::from_iter((0..self.servers.len()).filter(|&at| self.name_on(at, digest).is_some()));
        let mut loads = locked(&self.loads);
        loop {
            task.check()?;
            let now = Instant::now();
            let is_free = |&&at: &&usize| match &loads[at].trouble {
                // One call at a time finds out whether it is back.
                Some(trouble) => trouble.rests_until <= now && loads[at].calls == 0,
                None => loads[at].calls < self.servers[at].concurrency,
            };
            let troubles: Option<Vec<_>> =
                holders.iter().map(|&at| Some((&loads[at].client, loads[at].trouble.as_ref()?))).collect();
            if let Some((client, last)) = troubles.iter().flatten().max_by_key(|(_, trouble)| trouble.since) {
                // A call that is under way may be the one that finds a server back.
                if now - last.since > PATIENCE && holders.iter().all(|&at| loads[at].calls == 0) {
                    let hint =
                        "Start it again and repeat the run. Every answer so far is kept, and only the rest is asked.";
                    return Err(Error::new(format!("{} stopped answering ({})", client.name(), last.cause), hint));
                }
            }
            let busyness = |&&at: &&usize| (Some(at) != usual, 1000 * loads[at].calls / self.servers[at].concurrency);
            if let Some(&server) = holders.iter().filter(is_free).min_by_key(busyness) {
                loads[server].calls += 1;
                return Ok(Turn { pool: self, server, client: loads[server].client.clone() });
            }
            loads = self.freed.wait_timeout(loads, LOOK_AGAIN).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Words for the progress line, while any server is away.
    pub fn trouble(&self) -> Option<String> {
        let loads = locked(&self.loads);
        let away = Vec::from_iter(loads.iter().filter(|load| load.trouble.is_some()).map(|load| load.client.name()));
        (!away.is_empty()).then(|| format!("{} is not answering", away.join(" and ")))
    }

    /// Whether each Ollama still has in memory all of these models that it holds.
    pub fn keeps_loaded(&self, digests: &[String]) -> bool {
        self.installed().enumerate().filter(|(_, (client, _))| client.is_ollama()).all(|(at, (client, _))| {
            let held = Vec::from_iter(digests.iter().filter(|digest| self.name_on(at, digest).is_some()));
            let is_away = locked(&self.loads)[at].trouble.is_some();
            // Of several servers, one may not have been asked for a model yet.
            let enough = if self.has_several() { 2 } else { held.len() };
            held.len() < 2
                || is_away
                || client
                    .loaded()
                    .is_ok_and(|loaded| loaded.iter().filter(|model| held.contains(&&model.digest)).count() >= enough)
        })
    }
}

impl Turn<'_> {
    /// With a cause, the server is passed over for a while.
    pub fn end(self, failure: Option<&str>) {
        let (load, now) = (&mut locked(&self.pool.loads)[self.server], Instant::now());
        let (since, failures) = load.trouble.as_ref().map_or((now, 0), |trouble| (trouble.since, trouble.failures + 1));
        load.trouble = failure.map(|cause| Trouble {
            since,
            rests_until: now + REST * (1 << failures.min(4)),
            failures,
            cause: cause.into(),
        });
    }

    pub fn replace_client(&self, client: Client) {
        locked(&self.pool.loads)[self.server].client = client;
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        locked(&self.pool.loads)[self.server].calls -= 1;
        self.pool.freed.notify_all();
    }
}
