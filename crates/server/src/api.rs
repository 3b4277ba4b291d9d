//! Serves the engine's commands over HTTP, and a room's updates as a stream of events.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Query, Request, State, rejection::QueryRejection};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Sse, sse::Event};
use axum::{Extension, Json};
use futures_util::StreamExt;
use moot_base::{Code, Error, locked};
use moot_engine::{commands::CommandCall, people::access::Caller};
use serde_json::{Value, json};

use crate::{Site, limits, refusal::Refusal};

const WATCH: &str = "watch_room";

pub async fn call(
    State(site): State<Arc<Site>>,
    Extension(peer): Extension<IpAddr>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Result<Json<Value>, Refusal> {
    let call = read_call(&caller, request).await?;
    let reply = blocking(move || match call.command.as_str() {
        "join_room" => {
            let mut wrong_codes = locked(&site.limits.wrong_codes);
            if let Some(seconds) = wrong_codes.wait(peer) {
                return Err(Refusal::too_many("wrong codes from this address", seconds));
            }
            let count = |error: &Error| _ = (error.code == Code::WrongCode).then(|| wrong_codes.count(peer));
            Ok(site.call(caller, call).inspect_err(count)?)
        }
        // This command would close the connection over which it came.
        "share" if !matches!(caller, Caller::Browser(_)) => {
            Err(Error::new("a browser cannot start or stop sharing", "Do that on the study's own machine.").into())
        }
        name => {
            let _permit = (name == WATCH).then(|| site.permit_to_wait(&caller)).transpose()?;
            Ok(site.call(caller, call)?)
        }
    });
    reply.await.map(Json)
}

async fn read_call(caller: &Caller, request: Request) -> Result<CommandCall, Refusal> {
    let most = if matches!(caller, Caller::Browser(_)) { limits::BODY_BYTES } else { limits::HOST_BODY_BYTES };
    let message = format!("a request may have {} kB", most / 1000);
    let too_large = Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message, "Send less at a time.");
    if request.body().size_hint().lower() > most as u64 {
        return Err(too_large);
    }
    let bytes = match tokio::time::timeout(limits::TIMEOUT, Bytes::from_request(request, &())).await {
        Ok(Ok(bytes)) => bytes,
        Ok(Err(rejection)) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => return Err(too_large),
        _ => return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request took over 10 s", "Send it again.")),
    };
    let hint = "Send JSON like {\"command\": \"arrive\", \"params\": null}.";
    let malformed = |error| Error::new(format!("the request is not a command: {error}"), hint).into();
    serde_json::from_slice(&bytes).map_err(malformed)
}

#[derive(serde::Deserialize)]
pub struct EventsQuery {
    room: Option<u64>,
    after: Option<u64>,
}

/// Each event is a reply of `watch_room`, with its cursor as the id. A quiet room sends its state again every 15 s, by
/// which each side knows that the other is there.
pub async fn events(
    State(site): State<Arc<Site>>,
    Extension(caller): Extension<Caller>,
    query: Result<Query<EventsQuery>, QueryRejection>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Refusal> {
    let query = query.map_err(|error| Error::new(error.body_text(), "Give the room and the cursor as numbers."))?;
    let (EventsQuery { room, after }, permit) = (query.0, site.permit_to_wait(&caller)?);
    let resumed = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let watch = move |after: Value, wait: bool| {
        let (site, caller, permit) = (site.clone(), caller.clone(), permit.clone());
        let params = json!({"room": room, "after": after, "wait": wait});
        let call = CommandCall { command: WATCH.into(), params, study: Default::default(), task: None, preview: false };
        blocking(move || Ok((site.call(caller, call)?, permit).0))
    };
    let first = watch(json!(resumed.or(after).unwrap_or(0)), false).await?;
    let later = futures_util::stream::unfold(first.clone(), move |mut last| {
        let is_over = last["standing"] == "out" || last["closed"] == true && last["standing"] == "waiting";
        let next = (!is_over).then(|| watch(last["cursor"].take(), true));
        async { next?.await.ok().map(|update| (update.clone(), update)) }
    });
    let event = |update: Value| Event::default().id(update["cursor"].to_string()).data(update.to_string());
    Ok(Sse::new(futures_util::stream::iter([first]).chain(later).map(event).map(Ok::<_, Infallible>)))
}

impl Site {
    /// Runs a command on the study that is served, whichever study the caller names.
    fn call(&self, caller: Caller, call: CommandCall) -> moot_base::Result<Value> {
        self.engine.call(caller, CommandCall { study: self.study.clone(), ..call })
    }

    fn permit_to_wait(&self, caller: &Caller) -> Result<Option<Arc<()>>, Refusal> {
        let Caller::Browser(Some(secret)) = caller else { return Ok(None) };
        let refusal = || Refusal::too_many("open pages in this browser", 15);
        self.limits.waits.take(secret.clone()).map(Some).ok_or_else(refusal)
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Refusal> + Send + 'static) -> Result<T, Refusal> {
    let fault = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "Moot hit a fault of its own", "Please report it.");
    tokio::task::spawn_blocking(work).await.map_err(fault)?
}
