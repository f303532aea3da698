//! Moves messages between one WebSocket and the router. What has queued up goes out in one write.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_util::sync::CancellationToken;

use crate::{MAX_MESSAGE_BYTES, Socket};

const MAX_QUEUED_BYTES: usize = 2 * MAX_MESSAGE_BYTES;
/// Small enough that the extension starts on a burst while the relay is still reading it.
const MAX_BATCH_BYTES: usize = 16 << 10;
const MAX_CLOSE_REASON_BYTES: usize = 123;
const MESSAGES_PER_TURN: usize = 128;
const FAREWELL_PATIENCE: Duration = Duration::from_secs(5);

pub enum Outgoing {
    Text(String),
    Close(String),
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    overflowed: CancellationToken,
}

pub struct Outlet(mpsc::UnboundedSender<Outgoing>, Arc<Backlog>);
pub struct Queue(mpsc::UnboundedReceiver<Outgoing>, Arc<Backlog>);

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    OnePerMessage,
    /// Several in a JSON array, for the extension, to which each WebSocket message costs a task.
    Batched,
}

pub fn queue() -> (Outlet, Queue) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let backlog = Arc::<Backlog>::default();
    (Outlet(sender, backlog.clone()), Queue(receiver, backlog))
}

impl Outlet {
    pub fn send(&self, text: String) {
        self.1.bytes.fetch_add(text.len(), Ordering::Relaxed);
        let _ = self.0.send(Outgoing::Text(text));
    }

    /// Cuts off a peer that has fallen too far behind.
    pub fn send_bounded(&self, text: String) {
        if self.1.bytes.load(Ordering::Relaxed) + text.len() > MAX_QUEUED_BYTES {
            self.1.overflowed.cancel();
        } else if !self.1.overflowed.is_cancelled() {
            self.send(text);
        }
    }

    pub fn close(&self, reason: String) {
        let _ = self.0.send(Outgoing::Close(reason));
    }
}

impl Queue {
    pub async fn next(&mut self) -> Option<Outgoing> {
        let outgoing = self.0.recv().await;
        self.taken(outgoing)
    }

    fn next_now(&mut self) -> Option<Outgoing> {
        let outgoing = self.0.try_recv().ok();
        self.taken(outgoing)
    }

    fn taken(&self, outgoing: Option<Outgoing>) -> Option<Outgoing> {
        if let Some(Outgoing::Text(text)) = &outgoing {
            self.1.bytes.fetch_sub(text.len(), Ordering::Relaxed);
        }
        outgoing
    }
}

/// Runs until either side ends the connection. The caller tidies up first, and then says [`Ending::farewell`].
pub async fn pump(socket: Socket, mut queue: Queue, framing: Framing, receive: impl FnMut(&str)) -> Ending {
    let (mut writer, mut reader) = socket.split();
    let overflowed = queue.1.overflowed.clone();
    let close = tokio::select! {
        biased;
        close = read(&mut reader, receive) => close,
        close = write(&mut writer, &mut queue, framing) => close.ok().map(|reason| (CloseCode::Normal, reason)),
        () = overflowed.cancelled() => {
            Some((CloseCode::Policy, format!("Over {} MiB went unread. Read faster, and connect again.", MAX_QUEUED_BYTES >> 20)))
        }
    };
    Ending { socket: reader.reunite(writer).ok(), close }
}

pub struct Ending {
    socket: Option<Socket>,
    close: Option<(CloseCode, String)>,
}

impl Ending {
    pub fn refusal(socket: Socket, reason: &str) -> Self {
        Self { socket: Some(socket), close: Some((CloseCode::Policy, reason.to_owned())) }
    }

    pub async fn farewell(self) {
        let Some(mut socket) = self.socket else { return };
        let frame = self.close.map(|(code, reason)| {
            let reason = reason[..reason.floor_char_boundary(MAX_CLOSE_REASON_BYTES)].into();
            CloseFrame { code, reason }
        });
        let goodbye = async {
            let _ = socket.close(frame).await;
            let _ = socket.flush().await;
            // Closing with unread input would reset the connection, and the peer would never see the reason.
            let _ = socket.get_mut().shutdown().await;
            let _ = copy(socket.get_mut(), &mut sink()).await;
        };
        let _ = timeout(FAREWELL_PATIENCE, goodbye).await;
    }
}

async fn read(reader: &mut SplitStream<Socket>, mut receive: impl FnMut(&str)) -> Option<(CloseCode, String)> {
    let mut count = 0;
    loop {
        match reader.next().await? {
            Ok(Message::Text(text)) => receive(&text),
            Ok(Message::Binary(_)) => return Some((CloseCode::Unsupported, "Send JSON in text frames.".to_owned())),
            Err(Error::Capacity(_)) => {
                return Some((
                    CloseCode::Size,
                    format!("A message may have {} MiB. Send less.", MAX_MESSAGE_BYTES >> 20),
                ));
            }
            Ok(Message::Close(_)) | Err(_) => return None,
            Ok(_) => {}
        }
        count += 1;
        if count % MESSAGES_PER_TURN == 0 {
            tokio::task::yield_now().await;
        }
    }
}

/// Returns the reason to close.
async fn write(writer: &mut SplitSink<Socket, Message>, queue: &mut Queue, framing: Framing) -> Result<String, Error> {
    let mut batch = String::new();
    let finished = |batch: &mut String| Message::text(std::mem::take(batch) + "]");
    loop {
        let mut next = Some(queue.next().await.ok_or(Error::ConnectionClosed)?);
        while let Some(outgoing) = next {
            match outgoing {
                Outgoing::Close(reason) => return writer.flush().await.map(|()| reason),
                Outgoing::Text(text) if framing == Framing::OnePerMessage => writer.feed(Message::text(text)).await?,
                Outgoing::Text(text) => {
                    batch.reserve(text.len() + 2);
                    batch.push(if batch.is_empty() { '[' } else { ',' });
                    batch.push_str(&text);
                    if batch.len() > MAX_BATCH_BYTES {
                        writer.send(finished(&mut batch)).await?;
                    }
                }
            }
            next = queue.next_now();
        }
        if !batch.is_empty() {
            writer.feed(finished(&mut batch)).await?;
        }
        writer.flush().await?;
    }
}
