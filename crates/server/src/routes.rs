//! Answering one request: `POST /api/call`, `GET /api/events`, or a file of the UI.

use std::net::IpAddr;
use std::sync::Arc;

use http_body_util::{BodyExt, Channel, Either, Full, LengthLimitError, Limited};
use hyper::body::{Body as _, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode};
use moot_engine::access::Caller;
use moot_engine::commands::Call;
use moot_engine::{Code, Error};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::limits::{self, Slot};
use crate::{Site, locked, pages};

type Response = hyper::Response<Either<Full<Bytes>, Channel<Bytes>>>;

const WATCH: &str = "watch_room";
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

struct Refusal {
    status: StatusCode,
    error: Error,
    retry_after: Option<u64>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = if error.code == Code::Forbidden { StatusCode::FORBIDDEN } else { StatusCode::BAD_REQUEST };
        Self { status, error, retry_after: None }
    }
}

fn refusal(status: StatusCode, message: impl Into<String>, hint: &str) -> Refusal {
    Refusal { status, error: Error::new(message, hint), retry_after: None }
}

fn too_often(what: &str) -> impl FnOnce(u64) -> Refusal {
    move |seconds| {
        let error = Error::new(format!("there have been too many {what}"), format!("Try again in {seconds} s."))
            .with_code(Code::TooOften);
        Refusal { status: StatusCode::TOO_MANY_REQUESTS, error, retry_after: Some(seconds) }
    }
}

pub async fn answer(site: Arc<Site>, peer: IpAddr, request: Request<Incoming>) -> Response {
    let mut response = route(site, peer, request).await.unwrap_or_else(|Refusal { status, error, retry_after }| {
        let mut response = whole("application/json", json!({ "error": error }).to_string());
        *response.status_mut() = status;
        response.headers_mut().extend(retry_after.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        response
    });
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn whole(kind: &str, content: impl Into<Bytes>) -> Response {
    let response = hyper::Response::builder().header(header::CONTENT_TYPE, kind);
    response.body(Either::Left(Full::new(content.into()))).expect("a media type is a valid header")
}

async fn route(site: Arc<Site>, peer: IpAddr, request: Request<Incoming>) -> Result<Response, Refusal> {
    let text = |name| request.headers().get(name).map(|value: &HeaderValue| value.to_str().unwrap_or("?"));
    let host = text(header::HOST).unwrap_or_default();
    if !host.parse::<Authority>().is_ok_and(|host| !host.as_str().contains('@') && site.names.allows(host.host())) {
        let hint = "Use the address on the host's screen. The host can add a name with `moot serve --lan --name NAME`.";
        return Err(refusal(StatusCode::FORBIDDEN, "this server does not answer to that name", hint));
    }
    if text(header::ORIGIN)
        .is_some_and(|origin| !origin.eq_ignore_ascii_case(&format!("{}://{host}", site.names.scheme())))
    {
        return Err(refusal(
            StatusCode::FORBIDDEN,
            "requests from other sites are refused",
            "Open Moot's own address.",
        ));
    }
    let secret = text(header::AUTHORIZATION)
        .and_then(|value| value.strip_prefix("Bearer "))
        .filter(|secret| secret.len() <= 200);
    // Comparing hashes takes no longer for a nearly right token.
    let caller = match secret.is_some_and(|secret| Sha256::digest(secret) == Sha256::digest(&site.host_token)) {
        true if peer.is_loopback() => Caller::Local,
        true => Caller::Host,
        false => Caller::Browser(secret.map(String::from)),
    };
    let is_call = request.uri().path().starts_with("/api/");
    if let Caller::Browser(secret) = &caller {
        // A browser that is refused for its own pace costs its neighbours nothing.
        let browser = secret.clone().unwrap_or_else(|| peer.to_string());
        is_call
            .then(|| site.limits.by_browser.take(browser, 1.0))
            .transpose()
            .map_err(too_often("requests from this browser"))?;
        site.limits.by_address.take(peer, 1.0).map_err(too_often("requests from this address"))?;
    }
    match (request.method(), request.uri().path()) {
        (&Method::POST, "/api/call") => command(site, peer, caller, request.into_body()).await,
        (&Method::GET, "/api/events") => events(site, caller, &request).await,
        (&Method::GET | &Method::HEAD, path) if let Some(page) = pages::find(path) => {
            let mut response = whole(&page.kind, page.content);
            response.headers_mut().extend(
                page.lasting.then(|| (header::CACHE_CONTROL, HeaderValue::from_static("max-age=31536000, immutable"))),
            );
            Ok(response)
        }
        _ => Err(refusal(
            StatusCode::NOT_FOUND,
            "there is nothing at this address",
            "Open the link that the host gave you.",
        )),
    }
}

async fn read_call(caller: &Caller, body: Incoming) -> Result<Call, Refusal> {
    let most = if matches!(caller, Caller::Browser(_)) { limits::BODY_BYTES } else { limits::HOST_BODY_BYTES };
    let too_large = || {
        refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("a request may have {} kB", most / 1000), "Send less at a time.")
    };
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    let bytes = match tokio::time::timeout(limits::PATIENCE, Limited::new(body, most).collect()).await {
        Ok(Ok(collected)) => collected.to_bytes(),
        Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(too_large()),
        _ => {
            return Err(refusal(
                StatusCode::REQUEST_TIMEOUT,
                "the request did not arrive within 10 s",
                "Send it again.",
            ));
        }
    };
    let hint = "Send JSON like {\"command\": \"arrive\", \"params\": null}.";
    serde_json::from_slice(&bytes)
        .map_err(|error| refusal(StatusCode::BAD_REQUEST, format!("the request is not a command: {error}"), hint))
}

impl Site {
    /// Whoever calls, it is about the study that is served.
    fn call(&self, caller: Caller, call: Call) -> moot_engine::Result<Json> {
        self.engine.call(caller, Call { study: self.study.clone(), ..call })
    }

    fn waiting_slot(&self, caller: &Caller) -> Result<Option<Slot<String>>, Refusal> {
        let Caller::Browser(Some(secret)) = caller else { return Ok(None) };
        self.limits.waits.take(secret.clone()).map(Some).ok_or_else(|| too_often("open pages in this browser")(15))
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Refusal> + Send + 'static) -> Result<T, Refusal> {
    let fault = |_| refusal(StatusCode::INTERNAL_SERVER_ERROR, "Moot hit a fault of its own", "Please report it.");
    tokio::task::spawn_blocking(work).await.map_err(fault)?
}

async fn command(site: Arc<Site>, peer: IpAddr, caller: Caller, body: Incoming) -> Result<Response, Refusal> {
    let call = read_call(&caller, body).await?;
    let reply = blocking(move || match call.command.as_str() {
        "join_room" => {
            let wrong_codes = locked(&site.limits.wrong_codes);
            wrong_codes.take(peer, 0.0).map_err(too_often("wrong codes from this address"))?;
            let counted = |error: &Error| _ = (error.code == Code::WrongCode).then(|| wrong_codes.take(peer, 1.0));
            Ok(site.call(caller, call).inspect_err(counted)?)
        }
        // It would close the very connection that asks.
        "share" if !matches!(caller, Caller::Browser(_)) => Err(Error::new(
            "a browser cannot start or stop sharing",
            "Use the window, or start `moot serve` with or without `--lan`.",
        )
        .into()),
        name => {
            let _slot = (name == WATCH).then(|| site.waiting_slot(&caller)).transpose()?;
            Ok(site.call(caller, call)?)
        }
    });
    Ok(whole("application/json", reply.await?.to_string()))
}

/// Server-sent events, each a reply of `watch_room` with its cursor as the id.
async fn events(site: Arc<Site>, caller: Caller, request: &Request<Incoming>) -> Result<Response, Refusal> {
    let asked = |name: &str| {
        request
            .uri()
            .query()?
            .split('&')
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse::<u64>().ok())
    };
    let resumed = request.headers().get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let (room, after, slot) =
        (asked("room"), json!(resumed.or(asked("after")).unwrap_or(0)), site.waiting_slot(&caller)?);
    let watch = move |after: Json, wait: bool| {
        let (site, caller) = (site.clone(), caller.clone());
        let call = Call {
            command: WATCH.into(),
            params: json!({"room": room, "after": after, "wait": wait}),
            study: Default::default(),
            task: None,
        };
        blocking(move || Ok(site.call(caller, call)?))
    };
    let mut update = watch(after, false).await?;
    let (mut sender, body) = Channel::new(1);
    tokio::spawn(async move {
        // A quiet room sends its state again every 15 s, by which each side knows that the other is there.
        while sender.send_data(format!("id: {}\ndata: {update}\n\n", update["cursor"]).into()).await.is_ok()
            && update["standing"] != "out"
            && !(update["closed"] == true && update["standing"] == "waiting")
            && let Ok(next) = watch(update["cursor"].take(), true).await
        {
            update = next;
        }
        drop(slot);
    });
    let response = hyper::Response::builder().header(header::CONTENT_TYPE, "text/event-stream");
    Ok(response.body(Either::Right(body)).expect("the header is valid"))
}
