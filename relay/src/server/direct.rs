//! The socket to a plain CDP endpoint, served as a link.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::timeout;

use super::hub::Hub;
use super::pump::{Framing, Outgoing, Queue, pump, queue};
use crate::direct::{self, Bridge};
use crate::wire::link::LinkId;
use crate::{CdpUrl, Socket};

const PATIENCE: Duration = Duration::from_secs(15);

/// Does nothing if that endpoint is connected. The link then lasts until either end goes.
pub fn connect(hub: Arc<Hub>, url: CdpUrl) -> BoxFuture<'static, Result<(), String>> {
    Box::pin(async move {
        let is_connected = || hub.route(|router| router.readiness(Some(&url.profile()))).is_ok();
        if is_connected() {
            return Ok(());
        }
        let opened = timeout(PATIENCE, direct::open(&url)).await.unwrap_or_else(|_| Err("it does not answer".into()));
        let (socket, mut bridge, introduction) = opened.map_err(|cause| {
            format!(
                "Cannot use the CDP endpoint at {}: {cause}. Check --cdp-url, and that the browser runs.",
                url.host()
            )
        })?;
        let (link, from_router) = hub.open_outlet();
        if hub.route(|router| router.link_connected(link, introduction)).is_err() {
            // Another client was quicker.
            hub.close_outlet(link);
            return Ok(());
        }
        hand_to_router(&hub, link, &mut bridge);
        hub.spawn(serve(hub.clone(), link, socket, bridge, from_router));
        Ok(())
    })
}

fn hand_to_router(hub: &Arc<Hub>, link: LinkId, bridge: &mut Bridge) {
    if !bridge.to_router.is_empty() {
        let items = format!("[{}]", std::mem::take(&mut bridge.to_router).join(","));
        if let Err(error) = hub.route(|router| router.link_message(link, &items)) {
            tracing::warn!(%error, "the CDP endpoint sent a message that cannot be read");
        }
    }
}

async fn serve(hub: Arc<Hub>, link: LinkId, socket: Socket, bridge: Bridge, mut from_router: Queue) {
    let (bridge, (to_browser, outgoing)) = (Mutex::new(bridge), queue());
    let feed = |input: fn(&mut Bridge, &str), message: &str| {
        let bridge = &mut *bridge.lock().unwrap_or_else(PoisonError::into_inner);
        input(bridge, message);
        bridge.to_browser.drain(..).for_each(|command| to_browser.send(command));
        hand_to_router(&hub, link, bridge);
    };
    let pass_requests = async {
        while let Some(Outgoing::Text(request)) = from_router.next().await {
            feed(Bridge::router_said, &request);
        }
    };
    tokio::select! {
        _ = pump(socket, outgoing, Framing::OnePerMessage, |message| feed(Bridge::browser_said, message)) => {}
        () = pass_requests => {}
    }
    hub.route(|router| router.link_disconnected(link));
    hub.close_outlet(link);
}
