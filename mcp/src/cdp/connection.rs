//! The socket to the relay and every request in flight on it.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};

use dev_browser_relay::Socket;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;

use super::message::{self, Command, Event, Ignored, Incoming};
use crate::error::{Code, Lapse, Result, ToolError};

/// Hears a session's events in Chrome's order, each before any later reply is delivered.
pub trait Listener: Send + Sync {
    fn event(self: Arc<Self>, session: &Session, event: &Event);
    fn ended(self: Arc<Self>, session: &Session);
}

pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    last_id: u64,
    waiters: HashMap<u64, Waiter>,
    listeners: HashMap<Arc<str>, Weak<dyn Listener>>,
    closed: bool,
}

struct Waiter {
    method: &'static str,
    session: Option<Arc<str>>,
    answer: oneshot::Sender<Result<Box<RawValue>>>,
}

impl Connection {
    /// The socket closes when the last handle to the connection is dropped.
    pub fn open(socket: Socket) -> Arc<Self> {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let connection = Arc::new(Self { outgoing, books: Mutex::default() });
        tokio::spawn(pump(socket, queue, Arc::downgrade(&connection)));
        connection
    }

    pub fn is_closed(&self) -> bool {
        self.books.lock().closed
    }

    /// Sends a browser-level command now; awaiting the response is optional.
    pub fn send<T>(&self, method: &'static str, params: Value) -> Response<T> {
        self.send_on(None, method, &params)
    }

    pub fn session(self: &Arc<Self>, id: &str, listener: Weak<dyn Listener>) -> Session {
        let id = Arc::<str>::from(id);
        self.books.lock().listeners.insert(id.clone(), listener);
        Session { connection: self.clone(), id }
    }

    fn send_on<T>(&self, session: Option<&Arc<str>>, method: &'static str, params: &Value) -> Response<T> {
        let (answer, answered) = oneshot::channel();
        let mut books = self.books.lock();
        if session.is_some_and(|id| !books.listeners.contains_key(id)) && !books.closed {
            let _ = answer.send(Err(ToolError::session_ended()));
        } else if !books.closed {
            books.last_id += 1;
            let id = books.last_id;
            tracing::trace!(
                id,
                method,
                script = params["arguments"][1]["value"].as_str().filter(|_| params["arguments"][0]["value"] == "call"),
                "sent"
            );
            let command = Command { id, method, session_id: session.map(|id| &**id), params };
            books.waiters.insert(id, Waiter { method, session: session.cloned(), answer });
            let _ = self.outgoing.send(serde_json::to_string(&command).expect("JSON values serialise"));
        }
        Response { answered, result: PhantomData }
    }

    fn receive(self: &Arc<Self>, text: &str) {
        let incoming = match serde_json::from_str::<Incoming>(text) {
            Ok(incoming) => incoming,
            Err(error) => return tracing::warn!(%error, "unreadable message from the relay"),
        };
        tracing::trace!(id = incoming.id, event = incoming.method, bytes = text.len(), "received");
        if let Some(id) = incoming.id {
            let Some(waiter) = self.books.lock().waiters.remove(&id) else { return };
            let _ = waiter.answer.send(match incoming.error {
                Some(error) => Err(message::failure(waiter.method, error)),
                None => Ok(incoming.result.unwrap_or(RawValue::NULL).to_owned()),
            });
        } else if let Some(method) = incoming.method {
            self.deliver(incoming.session_id, &Event { method, params: incoming.params.unwrap_or(RawValue::NULL) });
        }
    }

    fn deliver(self: &Arc<Self>, session: Option<&str>, event: &Event) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Detached {
            session_id: String,
        }
        if event.method == "Target.detachedFromTarget" {
            if let Some(Detached { session_id }) = event.params() {
                self.end_session(&session_id);
            }
            return;
        }
        let Some(session) = session else { return };
        let found =
            self.books.lock().listeners.get_key_value(session).map(|(id, listener)| (id.clone(), listener.upgrade()));
        if let Some((id, Some(listener))) = found {
            listener.event(&Session { connection: self.clone(), id }, event);
        }
    }

    /// A dying session fails only its own requests.
    fn end_session(self: &Arc<Self>, id: &str) {
        let mut books = self.books.lock();
        let Some((id, listener)) = books.listeners.remove_entry(id) else { return };
        for (_, waiter) in books.waiters.extract_if(|_, waiter| waiter.session.as_ref() == Some(&id)) {
            let _ = waiter.answer.send(Err(ToolError::session_ended()));
        }
        drop(books);
        if let Some(listener) = listener.upgrade() {
            listener.ended(&Session { connection: self.clone(), id });
        }
    }

    fn close(self: &Arc<Self>) {
        let sessions: Vec<_> = {
            let mut books = self.books.lock();
            books.closed = true;
            books.waiters.clear();
            books.listeners.keys().cloned().collect()
        };
        sessions.iter().for_each(|id| self.end_session(id));
    }
}

fn relay_lost() -> ToolError {
    Code::RelayUnreachable.error("The connection to the relay was lost. Try again.").because(Lapse::Link)
}

async fn pump(socket: Socket, mut queue: mpsc::UnboundedReceiver<String>, connection: Weak<Connection>) {
    let (mut sink, mut stream) = socket.split();
    let write = async {
        let mut batch = Vec::new();
        while queue.recv_many(&mut batch, 1024).await > 0 {
            for text in batch.drain(..) {
                sink.feed(Message::text(text)).await?;
            }
            sink.flush().await?;
        }
        sink.close().await
    };
    let read = async {
        while let Some(Ok(message)) = stream.next().await {
            if let (Message::Text(text), Some(connection)) = (message, connection.upgrade()) {
                connection.receive(&text);
            }
        }
    };
    tokio::select! {
        _ = write => {}
        () = read => {}
    }
    if let Some(connection) = connection.upgrade() {
        connection.close();
    }
}

/// A flat session on one target.
#[derive(Clone)]
pub struct Session {
    connection: Arc<Connection>,
    id: Arc<str>,
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && Arc::ptr_eq(&self.connection, &other.connection)
    }
}

impl Session {
    pub fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    /// Sends now, so that several commands can be in flight before the first is awaited.
    pub fn send<T>(&self, method: &'static str, params: Value) -> Response<T> {
        self.connection.send_on(Some(&self.id), method, &params)
    }

    /// Sends a command whose outcome does not matter.
    pub fn post(&self, method: &'static str, params: Value) {
        drop(self.send::<Ignored>(method, params));
    }

    pub fn detach(&self) {
        drop(self.connection.send::<Ignored>("Target.detachFromTarget", serde_json::json!({ "sessionId": &*self.id })));
        self.connection.end_session(&self.id);
    }
}

/// The answer to a command that has already been sent.
pub struct Response<T> {
    answered: oneshot::Receiver<Result<Box<RawValue>>>,
    result: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Future for Response<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let answer = ready!(Pin::new(&mut self.answered).poll(context)).unwrap_or_else(|_| Err(relay_lost()));
        Poll::Ready(answer.and_then(|raw| message::parse(&raw)))
    }
}
