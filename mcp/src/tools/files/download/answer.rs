//! A server's answer to a download: whether it is the file, and what the file is called.

use std::io::{Read, Seek};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::Arrival;
use crate::error::{Code, Result, ToolError};
use crate::text::short_url;
use crate::tools::files::byte_size;

const SNIFFED_BYTES: u64 = 512 << 10;

/// A `Fetch.requestPaused` at the response stage.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub request_id: String,
    request: Value,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    #[serde(default)]
    response_headers: Vec<Header>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

pub fn broke_off(place: &str) -> ToolError {
    Code::NavigationFailed.error(format!("The transfer broke off {place}, and nothing was saved. Try again."))
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.response_headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| header.value.trim())
    }

    fn url(&self) -> &str {
        self.request["url"].as_str().unwrap_or_default()
    }

    fn mime_type(&self) -> String {
        self.header("content-type").and_then(|kind| kind.split(';').next()).unwrap_or_default().trim().to_lowercase()
    }

    /// The size of the file itself, where the headers tell it.
    pub fn length(&self) -> Option<u64> {
        self.header("content-length").filter(|_| self.header("content-encoding").is_none())?.parse().ok()
    }

    pub fn is_web_page(&self) -> bool {
        let disposition = self.header("content-disposition").unwrap_or_default().to_lowercase();
        self.mime_type() == "text/html" && !disposition.starts_with("attachment")
    }

    /// Parameters of `Fetch.continueResponse` that make Chrome save it.
    pub fn as_attachment(&self) -> Value {
        let others =
            self.response_headers.iter().filter(|header| !header.name.eq_ignore_ascii_case("content-disposition"));
        let others = others.map(|header| json!({ "name": header.name, "value": header.value }));
        let headers: Value = others.chain([json!({ "name": "Content-Disposition", "value": "attachment" })]).collect();
        json!({ "requestId": self.request_id, "responseCode": 200, "responseHeaders": headers })
    }

    pub fn is_redirect(&self) -> bool {
        matches!(self.response_status_code, Some(301..=303 | 307 | 308)) && self.header("location").is_some()
    }

    pub fn check(&self) -> Result<()> {
        let url = short_url(self.url());
        Err(match (self.response_status_code, &self.response_error_reason) {
            (_, Some(reason)) => Code::NavigationFailed.error(format!("Cannot load {url}: {reason}. Check the URL.")),
            (Some(status @ (401 | 403)), _) => Code::AuthRequired.error(format!(
                "{url} answered {status}, and nothing was saved. Sign in first, or download by clicking its link."
            )),
            (Some(status @ (204 | 300..)), _) => {
                Code::NavigationFailed.error(format!("{url} answered {status}, and nothing was saved. Check the URL."))
            }
            _ => return Ok(()),
        })
    }

    /// Neither a part of the file nor a sign-in page may pass for it.
    pub fn judge(&self, asked: &Url, mut arrival: Arrival) -> Result<Arrival> {
        if let Some(length) = self.length().filter(|length| arrival.size < *length) {
            return Err(broke_off(&format!("after {} of {}", byte_size(arrival.size), byte_size(length))));
        }
        if !self.is_web_page() {
            return Ok(arrival);
        }
        static PASSWORD_FIELD: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(r#"(?i-u)<input[^>]*type=["']?password"#).expect("a valid pattern")
        });
        let mut start = Vec::new();
        let _ =
            arrival.draft.rewind().and_then(|()| arrival.draft.by_ref().take(SNIFFED_BYTES).read_to_end(&mut start));
        if start.trim_ascii_start().first().is_some_and(|first| !matches!(first, b'<' | 0xef)) {
            // Many a script sends its file under the default type.
            return Ok(arrival);
        }
        let expected = mime_guess::from_path(asked.path())
            .first_raw()
            .filter(|kind| !kind.contains("html") && !kind.contains("php"));
        let has_moved = Url::parse(self.url())
            .is_ok_and(|url| url.path().trim_end_matches('/') != asked.path().trim_end_matches('/'));
        let url = short_url(self.url());
        if PASSWORD_FIELD.is_match(&start) {
            Err(Code::AuthRequired.error(format!("{url} is a sign-in page, and nothing was saved. Sign in first.")))
        } else if has_moved || expected.is_some() {
            Err(Code::NavigationFailed
                .error(format!("{url} is a web page and not the file, so nothing was saved. Open it with goto.")))
        } else {
            Ok(Arrival { remark: Some("It is a web page."), ..arrival })
        }
    }

    pub fn file_name(&self) -> String {
        if let Some(name) = self.header("content-disposition").and_then(disposition_name) {
            return name;
        }
        let url = Url::parse(self.url()).ok();
        let last = url
            .as_ref()
            .and_then(|url| url.path_segments()?.rfind(|segment| !segment.is_empty()))
            .unwrap_or("download");
        let name = percent_decode_str(last).decode_utf8_lossy().into_owned();
        let extension = match self.mime_type().as_str() {
            _ if name.contains('.') => None,
            "" | "application/octet-stream" => None,
            "text/plain" => Some("txt"),
            "text/html" => Some("html"),
            "image/jpeg" => Some("jpg"),
            kind => mime_guess::get_mime_extensions_str(kind).and_then(|known| {
                known.iter().find(|extension| kind.ends_with(**extension)).or(known.first()).copied()
            }),
        };
        extension.map_or_else(|| name.clone(), |extension| format!("{name}.{extension}"))
    }
}

/// RFC 6266: the encoded form has precedence.
fn disposition_name(header: &str) -> Option<String> {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)filename(\*)?\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]+))"#).expect("a valid pattern")
    });
    let found = PARAMETER.captures_iter(header).max_by_key(|found| found.get(1).is_some())?;
    let value = found.get(2).or(found.get(3))?.as_str().trim().replace("\\\"", "\"");
    let value = if found.get(1).is_some() { value.splitn(3, '\'').last()? } else { &value };
    Some(percent_decode_str(value).decode_utf8_lossy().into_owned()).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_from_each_form_of_the_header() {
        for (header, name) in [
            ("attachment; filename=a.csv; size=3", Some("a.csv")),
            (r#"attachment; FileName="a; \"b\".csv""#, Some("a; \"b\".csv")),
            ("attachment; filename*=UTF-8''%E2%82%AC.csv; filename=e.csv", Some("€.csv")),
            ("inline", None),
        ] {
            assert_eq!(disposition_name(header).as_deref(), name);
        }
    }
}
