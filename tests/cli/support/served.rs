//! `moot serve` on a free port, and browsers that call it.

use std::io::{BufRead, BufReader};
use std::process::Child;

use serde_json::{Value as Json, json};
use ureq::tls::{TlsConfig, TlsProvider};
use ureq::{Agent, http::Response};

use super::{Lab, assert_says};

pub struct Served {
    process: Child,
    /// What it printed.
    pub said: Json,
    pub url: String,
    pub host: Browser,
}

#[derive(Clone)]
pub struct Browser {
    pub agent: Agent,
    pub url: String,
    pub secret: String,
}

impl Served {
    pub fn start(lab: &Lab, options: &str) -> Self {
        let mut process = lab.spawn(format!("serve --json {options}").trim());
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("the server started").unwrap();
        let said: Json = serde_json::from_str(&line).unwrap();
        let (scheme, rest) = said["urls"][0].as_str().unwrap().split_once("://").unwrap();
        let url = format!("{scheme}://127.0.0.1:{}", rest.rsplit(':').next().unwrap());
        let tls = TlsConfig::builder().provider(TlsProvider::NativeTls).disable_verification(true).build();
        let agent = Agent::config_builder()
            .proxy(None)
            .tls_config(tls)
            .http_status_as_error(false)
            .max_idle_connections(0)
            .build()
            .into();
        Self {
            host: Browser { agent, url: url.clone(), secret: said["token"].as_str().unwrap().into() },
            process,
            said,
            url,
        }
    }

    pub fn port(&self) -> &str {
        self.url.rsplit(':').next().unwrap()
    }

    pub fn stranger(&self) -> Browser {
        Browser { secret: String::new(), ..self.host.clone() }
    }

    /// Gives the room's key and code.
    pub fn open(&self, new: Json) -> (Json, Json) {
        let room = self.host.ok("create_room", new);
        (room.clone(), self.host.view(&room)["code"].clone())
    }

    pub fn guest(&self, code: &Json, name: &str) -> Browser {
        let joined = self.stranger().ok("join_room", json!({"code": code, "name": name}));
        Browser { secret: joined["secret"].as_str().unwrap().into(), ..self.host.clone() }
    }

    pub fn member(&self, (room, code): &(Json, Json), name: &str) -> Browser {
        let guest = self.guest(code, name);
        self.host.act(room, json!({"act": "admit", "name": name, "same_person": true}));
        guest
    }
}

/// With SIGKILL.
impl Drop for Served {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn read(sent: Result<Response<ureq::Body>, ureq::Error>) -> (u16, Json) {
    let mut response = sent.unwrap();
    (response.status().as_u16(), response.body_mut().read_json().unwrap_or_default())
}

impl Browser {
    pub fn post(&self) -> ureq::RequestBuilder<ureq::typestate::WithBody> {
        let request = self.agent.post(format!("{}/api/call", self.url));
        if self.secret.is_empty() {
            request
        } else {
            request.header("authorization", format!("Bearer {}", self.secret))
        }
    }

    /// Waits out the limit on its pace, as the UI does.
    pub fn call(&self, command: &str, params: Json) -> (u16, Json) {
        loop {
            match read(self.post().send_json(json!({"command": command, "params": params}))) {
                (429, reply) if reply.to_string().contains("requests from") => {
                    std::thread::sleep(std::time::Duration::from_millis(50))
                }
                answered => return answered,
            }
        }
    }

    #[track_caller]
    pub fn ok(&self, command: &str, params: Json) -> Json {
        let (status, reply) = self.call(command, params);
        assert_eq!(status, 200, "{command}: {reply}");
        reply
    }

    #[track_caller]
    pub fn fails(&self, command: &str, params: Json, expected: &str) {
        let (status, reply) = self.call(command, params);
        assert_ne!(status, 200, "{command}: {reply}");
        assert_says(&reply.to_string(), &[expected]);
    }

    #[track_caller]
    pub fn act(&self, room: &Json, act: Json) {
        self.ok("act_in_room", in_room(room, act));
    }

    #[track_caller]
    pub fn vote(&self, room: &Json, position: usize, value: &str) {
        self.act(room, json!({"act": "vote", "position": position, "value": value}));
    }

    #[track_caller]
    pub fn view(&self, room: &Json) -> Json {
        self.ok("watch_room", json!({"room": room}))["view"].take()
    }

    /// The room's updates after a cursor, as they are pushed.
    pub fn stream(&self, room: &Json, after: &Json) -> impl Iterator<Item = Json> + use<> {
        let request =
            self.agent.get(format!("{}/api/events?room={room}", self.url)).header("last-event-id", after.to_string());
        let body = request.header("authorization", format!("Bearer {}", self.secret)).call().unwrap().into_body();
        let lines = BufReader::new(body.into_reader()).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
    }
}

pub fn in_room(room: &Json, mut act: Json) -> Json {
    act["room"] = room.clone();
    act
}

/// The act that answers the question in view on a desk.
pub fn label_in_view(view: &Json) -> Json {
    let value = if view["focus"] == 0 { json!("roads") } else { json!(false) };
    json!({"act": "label", "item": view["item"]["key"], "variable": view["focus"], "value": value})
}
