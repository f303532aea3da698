//! A plain CDP endpoint in the extension's place: the link's messages on one side, a browser's socket on the other.

mod address;
mod bridge;
mod calls;

pub use address::{BadCdpUrl, CdpUrl, is_endpoint_profile};
pub use bridge::Bridge;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::Socket;
use crate::gate::documents::text;
use crate::wire::link::Introduction;

/// Connects, and learns what the extension would have said about itself.
pub async fn open(url: &CdpUrl) -> Result<(Socket, Bridge, Introduction), String> {
    let mut socket = url.dial().await?;
    let version = ask(&mut socket, "Browser.getVersion").await?;
    let targets = ask(&mut socket, "Target.getTargets").await?;
    let introduction = Introduction {
        profile_id: url.profile(),
        product: text(&version["product"]).to_owned(),
        user_agent: text(&version["userAgent"]).to_owned(),
        file_access: url.is_on_this_machine(),
        ..Introduction::default()
    };
    Ok((socket, Bridge::new(&targets["targetInfos"]), introduction))
}

async fn ask(socket: &mut Socket, method: &str) -> Result<Value, String> {
    let command = json!({ "id": 1, "method": method }).to_string();
    socket.send(Message::text(command)).await.map_err(|error| error.to_string())?;
    while let Some(Ok(message)) = socket.next().await {
        let mut reply: Value = serde_json::from_slice(&message.into_data()).unwrap_or_default();
        if reply["id"] == 1 {
            let refused = format!("it refuses {method}: {}", reply["error"]["message"]);
            return reply.get_mut("result").map(Value::take).ok_or(refused);
        }
    }
    Err("it closed the connection".to_owned())
}
