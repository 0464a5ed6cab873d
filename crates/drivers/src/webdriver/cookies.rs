//! Reads and sets cookies through WebDriver, whose cookies differ from those of DevTools and of a storage state.

use serde_json::{Value, json};
use statewalk_ui::Cookie;
use url::Url;

use super::browser::Browser;
use crate::{Result, items};

/// Sets a cookie for the page at `url`, which must be the one that is shown. Returns whether the browser took it.
pub fn add(browser: &mut Browser, mut cookie: Value, url: &Url) -> Result<bool> {
    // A domain that is given covers its subdomains too, and browsers refuse one for `localhost` or a `__Host-` name.
    let is_host_only = cookie["domain"].as_str() == url.host_str();
    // Firefox says `None` of a cookie that has no `SameSite`, and takes `None` only with `Secure`.
    let lacks_same_site = cookie["sameSite"] == "None" && cookie["secure"] != true;
    if let Some(keys) = cookie.as_object_mut() {
        keys.retain(|key, _| !(is_host_only && key == "domain" || lacks_same_site && key == "sameSite"));
    }
    Ok(browser.send("POST", "cookie", json!({ "cookie": cookie }))?.is_some())
}

/// Without BiDi, these are only the cookies that would be sent for the page that is shown.
pub fn all(browser: &mut Browser) -> Vec<Cookie> {
    let cookies = match browser.call_bidi("storage.getCookies", json!({})) {
        Some(reply) => {
            let plain = |own: &Value| json!({ "name": own["name"], "value": own["value"]["value"], "httpOnly": own["httpOnly"] });
            items(&reply["cookies"]).iter().map(plain).collect()
        }
        None => browser.send("GET", "cookie", Value::Null).ok().flatten().unwrap_or_default(),
    };
    serde_json::from_value(cookies).unwrap_or_default()
}
