//! One HTTP connection: the door, then the route.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue, UPGRADE};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::hub::Hub;
use super::{clients, endpoints, extension};
use crate::client::{CHALLENGE_HEADER, PROTOCOL_HEADER};
use crate::config::PRODUCT;
use crate::trust::door::{Knock, admit};
use crate::trust::peer::{PeerUser, peer_user};
use crate::{PROTOCOL_VERSION, Socket, socket_config};

const HEADER_PATIENCE: Duration = Duration::from_secs(30);

pub type Response = hyper::Response<Full<Bytes>>;

/// A request that is not served, with what to tell the caller.
pub struct Rejection(pub StatusCode, pub String);

pub async fn serve_connection(hub: Arc<Hub>, stream: TcpStream, bound_to_loopback: bool) {
    let (Ok(ours), Ok(theirs), Ok(())) = (stream.local_addr(), stream.peer_addr(), stream.set_nodelay(true)) else {
        return;
    };
    let user = peer_user(ours, theirs).await;
    let service = service_fn(|request| {
        let hub = hub.clone();
        async move {
            let mut response =
                respond(hub, request, user, bound_to_loopback).await.unwrap_or_else(|Rejection(status, error)| {
                    tracing::debug!(%status, error, "request rejected");
                    json_response(status, &json!({ "error": error, "name": PRODUCT }))
                });
            response.headers_mut().insert(PROTOCOL_HEADER, PROTOCOL_VERSION.into());
            Ok::<_, std::convert::Infallible>(response)
        }
    });
    let mut server = http1::Builder::new();
    server.timer(TokioTimer::new()).header_read_timeout(HEADER_PATIENCE);
    let _ = server.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
}

async fn respond(
    hub: Arc<Hub>,
    request: Request<Incoming>,
    user: PeerUser,
    bound_to_loopback: bool,
) -> Result<Response, Rejection> {
    let path = match request.uri().path().trim_end_matches('/') {
        "" => "/".to_owned(),
        path => path.to_owned(),
    };
    let (is_upgrade, has_challenge) =
        (request.headers().contains_key(UPGRADE), request.headers().contains_key(CHALLENGE_HEADER));
    let token = query(&request, "token");
    let knock = Knock {
        path: &path,
        headers: request.headers(),
        query_token: token.as_deref(),
        user,
        bound_to_loopback,
        proves_key: is_upgrade && (has_challenge || path == "/extension"),
    };
    admit(&knock, &hub.config.key).map_err(|refusal| Rejection(StatusCode::FORBIDDEN, refusal.to_string()))?;
    match path.as_str() {
        _ if !is_upgrade => endpoints::answer(&hub, &path, request).await,
        "/extension" => upgrade(&hub.clone(), request, |socket| extension::serve(hub, socket)),
        _ if has_challenge => clients::accept_own(hub, &path, request),
        _ => clients::accept_raw(hub, &path, request).await,
    }
}

/// Answers a WebSocket handshake, and gives the socket to `serve`.
pub fn upgrade<Task: Future<Output = ()> + Send>(
    hub: &Hub,
    request: Request<Incoming>,
    serve: impl FnOnce(Socket) -> Task + Send + 'static,
) -> Result<Response, Rejection> {
    let response = create_response_with_body(&request, Full::default)
        .map_err(|error| Rejection(StatusCode::BAD_REQUEST, format!("This is no WebSocket handshake: {error}.")))?;
    hub.spawn(async move {
        let Ok(Ok(parts)) = hyper::upgrade::on(request).await.map(|io| io.downcast::<TokioIo<TcpStream>>()) else {
            return;
        };
        let (stream, unread) = (parts.io.into_inner(), parts.read_buf.to_vec());
        serve(Socket::from_partially_read(stream, unread, Role::Server, Some(socket_config())).await).await;
    });
    Ok(response)
}

pub fn query(request: &Request<Incoming>, name: &str) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(request.uri().query()?.as_bytes());
    pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into_owned())
}

pub fn json_response(status: StatusCode, body: &Value) -> Response {
    let mut response = Response::new(body.to_string().into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"));
    response
}

pub fn no_such_route() -> Rejection {
    let routes = "GET /, /pages, /json/version and /json/list, and WebSocket /cdp";
    Rejection(StatusCode::NOT_FOUND, format!("There is no such route. The relay serves {routes}."))
}
