//! Bodies stay with Chrome until they are asked for.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;

use super::exchange::{Exchange, Outcome};
use crate::error::Code;
use crate::tools::debugging::Privacy;
use crate::tools::files::byte_size;

/// The page's process holds them, and it may be hung.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_BYTES: u64 = 8 << 20;

pub enum Body {
    Empty,
    Text(String),
    Base64(String),
    /// With the reason.
    Missing(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    #[serde(alias = "postData")]
    body: Option<String>,
    #[serde(default)]
    base64_encoded: bool,
    /// Always base64.
    buffered_data: Option<String>,
}

impl Exchange {
    pub async fn request_body(&self, privacy: &Privacy) -> Body {
        let body = match &self.request.post_data {
            Some(text) => Body::Text(text.clone()),
            None if self.request.has_post_data => self.ask("Network.getRequestPostData").await,
            None => Body::Empty,
        };
        match body {
            Body::Text(text) => Body::Text(privacy.text(&text)),
            // A form with a file is no text, yet it can hold a password.
            Body::Base64(_) => Body::Missing("it is binary".into()),
            other => other,
        }
    }

    pub async fn response_body(&self, privacy: &Privacy) -> Body {
        let is_bodiless = self.request.method == "HEAD" || self.status() == Some(204) || self.kind == "preflight";
        let body = match self.outcome {
            _ if is_bodiless || self.response.is_none() || matches!(&*self.kind, "websocket" | "eventsource") => {
                Body::Empty
            }
            _ if self.transferred > MAX_BYTES => {
                Body::Missing(format!("it is over {}. Use download", byte_size(MAX_BYTES)))
            }
            Outcome::Redirected => Body::Empty,
            Outcome::Pending => self.ask("Network.streamResourceContent").await,
            _ => self.ask("Network.getResponseBody").await,
        };
        match body {
            Body::Text(text) if ["html", "script", "css"].iter().any(|kind| self.mime_type().contains(kind)) => {
                Body::Text(privacy.source(&text))
            }
            Body::Text(text) => Body::Text(privacy.text(&text)),
            other => other,
        }
    }

    async fn ask(&self, method: &'static str) -> Body {
        let answer = self.session.send::<Given>(method, json!({ "requestId": self.request_id }));
        let base64 = match tokio::time::timeout(PATIENCE, answer).await {
            Ok(Ok(Given { body: Some(text), base64_encoded: false, .. })) => return Body::Text(text),
            Ok(Ok(given)) => given.body.or(given.buffered_data).unwrap_or_default(),
            Ok(Err(error)) if error.code == Code::SiteNotAllowed => {
                return Body::Missing("its site is not allowed".into());
            }
            Ok(Err(_)) => return Body::Missing("Chrome no longer has it, as happens once the page is left".into()),
            Err(_) => return Body::Missing("the page does not answer".into()),
        };
        match BASE64_STANDARD.decode(&base64).map(String::from_utf8) {
            Ok(Ok(text)) if !text.contains('\0') => Body::Text(text),
            _ => Body::Base64(base64),
        }
    }
}
