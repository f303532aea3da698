//! The cookies of the page's host.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::Storage;
use crate::error::{Code, Result};
use crate::page::Page;
use crate::text::{filled, plural, quoted};
use crate::tools::debugging::MASK;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    value: String,
    domain: String,
    path: String,
    expires: f64,
    http_only: bool,
    secure: bool,
    same_site: Option<String>,
    partition_key: Option<Value>,
}

pub struct Jar<'a> {
    pub page: &'a Page,
    pub url: Url,
}

impl Cookie {
    pub fn line(&self, shows_value: bool, longest: usize) -> String {
        let expiry = jiff::Timestamp::from_second(self.expires as i64).ok().filter(|_| self.expires > 0.0);
        let value = if shows_value { quoted(&self.value, longest) } else { MASK.into() };
        let parts = [
            Some(format!("{} = {value}", quoted(&self.name, 200))),
            Some(format!("{}{}", self.domain, self.path)),
            Some(expiry.map_or("session".into(), |time| format!("until {time}"))),
            self.http_only.then(|| "HttpOnly".into()),
            self.secure.then(|| "Secure".into()),
            self.same_site.as_ref().map(|policy| format!("SameSite={policy}")),
            self.partition_key.as_ref().map(|_| "Partitioned".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

impl Jar<'_> {
    fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// On every path, which asking by URL would not give.
    pub async fn all(&self) -> Result<Vec<Cookie>> {
        #[derive(Deserialize)]
        struct Cookies {
            cookies: Vec<Cookie>,
        }
        let Cookies { mut cookies } = self.page.send("Storage.getCookies", json!({})).await?;
        let dotted = format!(".{}", self.host());
        cookies.retain(|cookie| {
            cookie.domain == self.host() || (cookie.domain.starts_with('.') && dotted.ends_with(&cookie.domain))
        });
        cookies.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cookies)
    }

    pub async fn set(&self, name: &str, given: &Storage) -> Result<Cookie> {
        let value = given.value.as_deref().unwrap_or_default();
        let (path, secure) = (filled(&given.path).unwrap_or("/"), given.secure.unwrap_or(self.url.scheme() == "https"));
        let domain = filled(&given.domain);
        if domain.is_some_and(|domain| {
            !format!(".{}", self.host()).ends_with(&format!(".{}", domain.trim_start_matches('.')))
        }) {
            return Err(Code::BadArgument.error(format!("domain must be {} or a parent of it.", self.host())));
        }
        let now = jiff::Timestamp::now().as_second() as u64;
        let mut params = json!({
            "url": self.url.origin().ascii_serialization(), "name": name, "value": value, "path": path,
            "domain": domain.map(|domain| format!(".{}", domain.trim_start_matches('.'))),
            "httpOnly": given.http_only, "secure": secure, "sameSite": given.same_site,
            "expires": given.max_age.filter(|age| *age > 0).map(|age| now.saturating_add(age)),
        });
        params.as_object_mut().into_iter().for_each(|params| params.retain(|_, value| !value.is_null()));
        let refused = || {
            Code::BadArgument.error(
                "Chrome did not take the cookie. Its name and value take 4096 bytes and no semicolon; path starts with a slash; SameSite None needs secure.",
            )
        };
        self.page
            .run("Network.setCookie", params)
            .await
            .map_err(|error| if error.code == Code::ScriptError { refused() } else { error })?;
        let is_set = |cookie: &Cookie| cookie.name == name && cookie.value == value.trim() && cookie.path == path;
        self.all().await?.into_iter().find(is_set).ok_or_else(refused)
    }

    /// Without a name, a parent domain's cookies stay: the logins of other sites depend on them.
    pub async fn delete(&self, name: Option<&str>) -> Result<String> {
        let is_meant = |cookie: &Cookie| match name {
            Some(name) => cookie.name == name,
            None => cookie.domain.trim_start_matches('.') == self.host(),
        };
        let (meant, others): (Vec<_>, Vec<_>) = self.all().await?.into_iter().partition(is_meant);
        if let (Some(name), []) = (name, &meant[..]) {
            return Err(super::missing(name));
        }
        for cookie in &meant {
            let mut params = json!({ "name": cookie.name, "domain": cookie.domain, "path": cookie.path });
            cookie.partition_key.iter().for_each(|key| params["partitionKey"] = key.clone());
            self.page.run("Network.deleteCookies", params).await?;
        }
        let kept = match (name, others.len()) {
            (Some(_), _) | (_, 0) => String::new(),
            (None, count) => {
                format!(" Kept {count} of a parent domain, which other sites share; delete those by name.")
            }
        };
        Ok(format!("Deleted {}.{kept}", plural(meant.len(), "cookie")))
    }
}
