//! The plain HTTP routes. Each is a short visit by a raw client, so the same rules hold as on `/cdp`.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::HOST;
use hyper::{Request, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::clients::{Visit, admit_raw};
use super::http::{Rejection, Response, json_response, no_such_route, query};
use super::hub::Hub;
use super::pump::Outgoing;
use crate::gate::documents::text;
use crate::router::check_page_name;

const MAX_BODY_BYTES: usize = 64 << 10;
const BODY_PATIENCE: Duration = Duration::from_secs(30);

struct Endpoint<'a> {
    hub: &'a Arc<Hub>,
    profile: Option<String>,
    /// As the caller spelled it, so that the addresses in answers work through a forwarded port.
    host: String,
    token: Option<String>,
}

pub async fn answer(hub: &Arc<Hub>, path: &str, request: Request<Incoming>) -> Result<Response, Rejection> {
    let host = request
        .headers()
        .get(HOST)
        .and_then(|host| host.to_str().ok())
        .map_or_else(|| hub.bound.to_string(), str::to_owned);
    let endpoint = Endpoint { hub, profile: query(&request, "profile"), host, token: query(&request, "token") };
    let (method, segments) = (request.method().clone(), path[1..].splitn(3, '/').collect::<Vec<_>>());
    let body = match (method.as_str(), &segments[..]) {
        ("GET" | "HEAD", [""]) => {
            let profile = hub.profile_for_raw(endpoint.profile.clone());
            json!(hub.route(|router| router.status(profile.as_deref())))
        }
        ("GET", ["pages"]) => endpoint.page_names().await?,
        ("POST", ["pages"]) => endpoint.open_page(&name_in_body(request).await?).await?,
        ("DELETE", ["pages", _, ..]) => {
            let name = percent_decode_str(&path["/pages/".len()..]).decode_utf8_lossy();
            endpoint.ask("Relay.forgetPage", json!({ "name": page_name(&name)? })).await?
        }
        ("GET", ["json", "version"]) => endpoint.version().await?,
        ("GET", ["json"] | ["json", "list"]) => {
            let targets = endpoint.ask("Target.getTargets", json!({ "filter": [{ "type": "page" }] })).await?;
            targets["targetInfos"].as_array().into_iter().flatten().map(|info| endpoint.listing(info)).collect()
        }
        ("PUT", ["json", "new"]) => {
            let url = percent_decode_str(request.uri().query().unwrap_or("about:blank")).decode_utf8_lossy();
            let created = endpoint.ask("Target.createTarget", json!({ "url": url })).await?;
            endpoint.listing(&endpoint.ask("Target.getTargetInfo", created).await?["targetInfo"])
        }
        ("GET" | "PUT", ["json", verb @ ("close" | "activate"), id]) => {
            endpoint.ask(&format!("Target.{verb}Target"), json!({ "targetId": id })).await?
        }
        (_, [""] | ["pages", ..]) => {
            let message = "That method is not served here. Use GET /, GET or POST /pages, or DELETE /pages/NAME.";
            return Err(Rejection(StatusCode::METHOD_NOT_ALLOWED, message.to_owned()));
        }
        _ => return Err(no_such_route()),
    };
    Ok(json_response(StatusCode::OK, &body))
}

async fn name_in_body(request: Request<Incoming>) -> Result<String, Rejection> {
    let bad = |cause: &str| Rejection(StatusCode::BAD_REQUEST, format!(r#"{cause}. Send {{"name":"my-page"}}."#));
    let body = timeout(BODY_PATIENCE, Limited::new(request.into_body(), MAX_BODY_BYTES).collect()).await;
    let body = body.map_err(|_| bad("The body never ended"))?.map_err(|_| bad("The body is too long"))?;
    let body: Value =
        serde_json::from_slice(&body.to_bytes()).map_err(|error| bad(&format!("The body is not JSON ({error})")))?;
    page_name(body["name"].as_str().ok_or_else(|| bad("The body has no name that is a string"))?).map(str::to_owned)
}

fn page_name(name: &str) -> Result<&str, Rejection> {
    check_page_name(name).map_err(|fault| Rejection(StatusCode::BAD_REQUEST, fault.message()))
}

impl Endpoint<'_> {
    async fn page_names(&self) -> Result<Value, Rejection> {
        let listed = self.ask("Relay.listPages", json!({})).await?;
        Ok(
            json!({ "pages": listed["pages"].as_array().into_iter().flatten().map(|page| &page["name"]).collect::<Vec<_>>() }),
        )
    }

    async fn open_page(&self, name: &str) -> Result<Value, Rejection> {
        let page = self.ask("Relay.openPage", json!({ "name": name, "create": true })).await?;
        Ok(
            json!({ "wsEndpoint": self.socket_url("/cdp"), "name": name, "targetId": page["targetId"], "url": page["url"] }),
        )
    }

    async fn version(&self) -> Result<Value, Rejection> {
        let version = self.ask("Browser.getVersion", json!({})).await?;
        Ok(json!({
            "Browser": version["product"], "Protocol-Version": version["protocolVersion"], "User-Agent": version["userAgent"],
            "V8-Version": version["jsVersion"], "WebKit-Version": "537.36", "webSocketDebuggerUrl": self.socket_url("/cdp"),
        }))
    }

    fn listing(&self, info: &Value) -> Value {
        json!({
            "description": "", "id": info["targetId"], "title": info["title"], "type": info["type"], "url": info["url"],
            "webSocketDebuggerUrl": self.socket_url(&format!("/devtools/page/{}", text(&info["targetId"]))),
        })
    }

    fn socket_url(&self, path: &str) -> String {
        let given = [("profile", &self.profile), ("token", &self.token)];
        let pairs = given.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        format!("ws://{}{path}{}{query}", self.host, if query.is_empty() { "" } else { "?" })
    }

    async fn ask(&self, method: &str, params: Value) -> Result<Value, Rejection> {
        let (caller, _seat) = admit_raw(self.hub, self.profile.clone()).await?;
        let (visit, mut queue) = Visit::begin(self.hub, caller);
        visit.send(&json!({ "id": 1, "method": method, "params": params }).to_string());
        let Some(Outgoing::Text(reply)) = queue.next().await else {
            return Err(Rejection(
                StatusCode::SERVICE_UNAVAILABLE,
                "The extension disconnected. Try again.".to_owned(),
            ));
        };
        let mut reply: Value = serde_json::from_str(&reply).unwrap_or_default();
        let Some(error) = reply.get("error") else { return Ok(reply["result"].take()) };
        let status = match text(&error["data"]) {
            "BAD_ARGUMENT" => StatusCode::BAD_REQUEST,
            "NOT_PERMITTED" | "SITE_NOT_ALLOWED" => StatusCode::FORBIDDEN,
            "EXTENSION_DISCONNECTED" | "OUTCOME_UNKNOWN" => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Err(Rejection(status, text(&error["message"]).to_owned()))
    }
}
