//! Clients' WebSockets: raw ones, and own ones, which prove the key.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use hyper::body::Incoming;
use hyper::{Request, StatusCode};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use super::http::{Rejection, Response, no_such_route, query, upgrade};
use super::hub::{Hub, MAX_CLIENTS, Seat};
use super::pump::{Ending, Framing, Queue, pump};
use crate::client::{CHALLENGE_HEADER, Greeting, PROOF_HEADER};
use crate::router::Caller;
use crate::trust::key::{Claim, nonce};
use crate::wire::ClientId;
use crate::{Hello, Socket};

const RAW_APP: &str = "CDP client";
const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);

/// A client's stay in the router, which ends when this is dropped.
pub struct Visit {
    hub: Arc<Hub>,
    id: ClientId,
}

impl Visit {
    pub fn begin(hub: &Arc<Hub>, caller: Caller) -> (Self, Queue) {
        let (id, queue) = hub.open_outlet();
        hub.route(|router| router.client_connected(id, caller));
        (Self { hub: hub.clone(), id }, queue)
    }

    pub fn send(&self, text: &str) {
        self.hub.route(|router| router.client_message(self.id, text));
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.hub.close_outlet(self.id);
        self.hub.route(|router| router.client_disconnected(self.id));
    }
}

/// Takes a seat for a raw client, and waits until the browser that it asks for is there.
pub async fn admit_raw(hub: &Arc<Hub>, profile: Option<String>) -> Result<(Caller, Seat), Rejection> {
    check_room(hub)?;
    let (seat, profile) = (hub.take_seat(), hub.profile_for_raw(profile));
    hub.browser_for(profile.as_deref()).await.map_err(|reason| Rejection(StatusCode::SERVICE_UNAVAILABLE, reason))?;
    let hello = Hello { profile, app: RAW_APP.to_owned(), ..hub.config.raw_clients.clone() };
    Ok((Caller { hello, ..Caller::default() }, seat))
}

pub async fn accept_raw(hub: Arc<Hub>, path: &str, request: Request<Incoming>) -> Result<Response, Rejection> {
    let page = path.strip_prefix("/devtools/page/").map(str::to_owned);
    if !(page.is_some() || path == "/cdp" || path.starts_with("/cdp/") || path.starts_with("/devtools/browser")) {
        return Err(no_such_route());
    }
    let (caller, seat) = admit_raw(&hub, query(&request, "profile")).await?;
    upgrade(&hub.clone(), request, move |socket| serve_cdp(hub, socket, Caller { page, ..caller }, Some(seat)))
}

pub fn accept_own(hub: Arc<Hub>, path: &str, request: Request<Incoming>) -> Result<Response, Rejection> {
    let route = ["/cdp", "/commands", "/retire"].into_iter().find(|route| *route == path).ok_or_else(no_such_route)?;
    check_room(&hub)?;
    let caller_nonce = request.headers()[CHALLENGE_HEADER].to_str().unwrap_or_default().to_owned();
    let (relay_nonce, port) = (nonce(), hub.bound.port());
    let proof =
        hub.config.key.prove(&Claim { role: "relay", port, caller_nonce: &caller_nonce, relay_nonce: &relay_nonce });
    let headers = [(CHALLENGE_HEADER, relay_nonce.clone()), (PROOF_HEADER, proof)];
    // Taken now, so that the relay does not retire under a client that is halfway in.
    let seat = (route != "/retire").then(|| hub.take_seat());
    let mut response = upgrade(&hub.clone(), request, move |mut socket| async move {
        let claim = Claim { role: "client", port, caller_nonce: &caller_nonce, relay_nonce: &relay_nonce };
        let greeting = next_json::<Greeting>(&mut socket).await;
        let Some(Greeting { hello, .. }) = greeting.filter(|greeting| hub.config.key.is_proof(&claim, &greeting.proof))
        else {
            drop(seat);
            return Ending::refusal(socket, "That is not this relay's key. Use the same DEV_BROWSER_HOME.")
                .farewell()
                .await;
        };
        match route {
            "/commands" => hub.embedder.serve_commands(socket).await,
            "/retire" if hub.is_idle() => drop(hub.retire.send(socket)),
            "/retire" => answer_retirement(socket, false).await,
            _ => {
                let seat = seat.filter(|_| !hello.resident);
                serve_cdp(hub, socket, Caller { hello, own: true, page: None }, seat).await;
            }
        }
    })?;
    for (name, value) in headers {
        response.headers_mut().insert(name, value.parse().expect("hex is a valid header"));
    }
    Ok(response)
}

pub async fn answer_retirement(mut socket: Socket, retired: bool) {
    let _ = socket.send(Message::text(retired.to_string())).await;
}

/// The next message of a handshake, if it comes in time and has the right shape.
pub async fn next_json<T: DeserializeOwned>(socket: &mut Socket) -> Option<T> {
    let message = timeout(HANDSHAKE_PATIENCE, socket.next()).await.ok()??.ok()?;
    serde_json::from_str(message.to_text().ok()?).ok()
}

fn check_room(hub: &Hub) -> Result<(), Rejection> {
    let full = || format!("The relay has {MAX_CLIENTS} clients, which is its limit. Close one, or use another PORT.");
    if hub.is_full() { Err(Rejection(StatusCode::SERVICE_UNAVAILABLE, full())) } else { Ok(()) }
}

async fn serve_cdp(hub: Arc<Hub>, socket: Socket, caller: Caller, seat: Option<Seat>) {
    tracing::debug!(app = caller.hello.app, own = caller.own, "client connected");
    let (visit, queue) = Visit::begin(&hub, caller);
    let ending = pump(socket, queue, Framing::OnePerMessage, |text| visit.send(text)).await;
    drop((visit, seat));
    ending.farewell().await;
}
