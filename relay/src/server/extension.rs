//! The extension's WebSocket: the mutual proof, then the link.
//!
//! The first two messages keep their shape in every protocol version, so that each side can say what is wrong.

use std::sync::Arc;

use futures_util::SinkExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::clients::next_json;
use super::hub::Hub;
use super::pump::{Ending, Framing, pump};
use crate::trust::key::{Claim, nonce};
use crate::wire::link::Introduction;
use crate::{PROTOCOL_VERSION, Socket};

const NOT_OURS: &str =
    "This is not dev-browser-mcp's extension. Run `dev-browser-mcp setup` and load the folder that it names.";
const OTHER_KEY: &str =
    "It is paired with another DEV_BROWSER_HOME. Run `dev-browser-mcp setup` and load the folder that it names.";
const OTHER_PROTOCOL: &str =
    "Extension and relay are of different versions. Run `dev-browser-mcp setup`, then reload the extension.";

#[derive(Deserialize)]
struct Challenge {
    protocol: u32,
    nonce: String,
}

#[derive(Deserialize)]
struct Response {
    proof: String,
    #[serde(default)]
    introduction: Value,
}

pub async fn serve(hub: Arc<Hub>, mut socket: Socket) {
    let introduction = match shake_hands(&hub, &mut socket).await {
        Ok(Some(introduction)) => introduction,
        Ok(None) => return,
        Err(reason) => {
            tracing::warn!(reason, "an extension was turned away");
            hub.route(|router| router.link_turned_away(reason));
            return Ending::refusal(socket, reason).farewell().await;
        }
    };
    let (link, queue) = hub.open_outlet();
    let ending = match hub.route(|router| router.link_connected(link, introduction)) {
        Err(reason) => Ending::refusal(socket, &reason),
        Ok(()) => {
            tracing::info!(link, "extension connected");
            hub.announce_link();
            let receive = |text: &str| {
                if let Err(error) = hub.route(|router| router.link_message(link, text)) {
                    tracing::warn!(%error, "the extension sent a message that cannot be read");
                }
            };
            let ending = pump(socket, queue, Framing::Batched, receive).await;
            tracing::info!(link, "extension disconnected");
            hub.route(|router| router.link_disconnected(link));
            ending
        }
    };
    hub.close_outlet(link);
    ending.farewell().await;
}

/// `None` if the extension left by itself, as it does to reload.
async fn shake_hands(hub: &Hub, socket: &mut Socket) -> Result<Option<Introduction>, &'static str> {
    let challenge: Challenge = next_json(socket).await.ok_or(NOT_OURS)?;
    let (key, relay_nonce) = (&hub.config.key, nonce());
    let claim =
        |role| Claim { role, port: hub.bound.port(), caller_nonce: &challenge.nonce, relay_nonce: &relay_nonce };
    // Its own role name, so that this proof is of no use to someone who poses as the relay to a client.
    let proof = key.prove(&claim("relay for extension"));
    let answer = json!({ "protocol": PROTOCOL_VERSION, "nonce": relay_nonce, "proof": proof, "build": hub.config.extension_build });
    let _ = socket.send(Message::text(answer.to_string())).await;
    let Some(response) = next_json::<Response>(socket).await else { return Ok(None) };
    if challenge.protocol != PROTOCOL_VERSION {
        return Err(OTHER_PROTOCOL);
    }
    if !key.is_proof(&claim("extension"), &response.proof) {
        return Err(OTHER_KEY);
    }
    serde_json::from_value(response.introduction).map(Some).map_err(|_| OTHER_PROTOCOL)
}
