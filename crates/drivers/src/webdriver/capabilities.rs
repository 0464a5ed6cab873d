//! Builds the capabilities with which a session is asked for.

use serde_json::{Value, json};

use crate::web::network::dead_end_port;
use crate::web::{CALL_LIMIT, HAS_MOUSE, POSITION, Settings, VIEWPORT};
use crate::{Result, failed, items, text};

pub fn for_browser(given: &Value, settings: &Settings) -> Result<Value> {
    let name = text(&merge(given, json!({}))["alwaysMatch"], "browserName").to_lowercase();
    let limit = CALL_LIMIT.as_millis() as u64;
    let mut defaults = json!({
        "webSocketUrl": true,
        "pageLoadStrategy": "eager",
        "unhandledPromptBehavior": "ignore",
        "timeouts": { "implicit": 0, "pageLoad": limit, "script": limit },
    });
    if settings.insecure {
        defaults["acceptInsecureCerts"] = true.into();
    }
    if settings.block_third_party {
        let dead_end = format!("127.0.0.1:{}", dead_end_port().map_err(failed)?);
        let mut own = settings.hosts();
        if name != "firefox" {
            own.insert(0, "<-loopback>".to_owned());
        }
        defaults["proxy"] =
            json!({ "proxyType": "manual", "httpProxy": dead_end, "sslProxy": dead_end, "noProxy": own });
    }
    let vendors = [
        ("moz:firefoxOptions", "firefox"),
        ("goog:chromeOptions", "chrome"),
        ("ms:edgeOptions", "microsoftedge"),
    ];
    for (key, browser) in vendors.into_iter().filter(|(_, browser)| name.is_empty() || name == *browser) {
        defaults[key] = if browser == "firefox" { of_firefox(settings) } else { of_chromium(settings) };
        overlay(&mut defaults[key], &json!({ "args": settings.arguments }));
    }
    Ok(merge(given, defaults))
}

fn of_firefox(settings: &Settings) -> Value {
    let position = json!({ "location": { "lat": POSITION.0, "lng": POSITION.1 }, "accuracy": 10 });
    json!({
        "args": if settings.headed { json!([]) } else { json!(["-headless"]) },
        "prefs": {
            "browser.sessionhistory.max_total_viewers": 0,
            // It would show a download's panel over the page.
            "browser.download.alwaysOpenPanel": false,
            "browser.formfill.enable": false,
            // Its viewers have the file's address, and would pass for screens of the app.
            "pdfjs.disabled": true,
            "devtools.jsonview.enabled": false,
            "dom.navigation.navigationRateLimit.count": 0,
            "dom.successive_dialog_time_limit": 0,
            "general.smoothScroll": false,
            "geo.provider.network.url": format!("data:application/json,{position}"),
            "geo.provider.testing": true,
            "permissions.default.geo": 1,
            "media.navigator.streams.fake": true,
            "media.navigator.permission.disabled": true,
            // With no screen it would report that it has no mouse.
            "ui.primaryPointerCapabilities": 6,
            "ui.allPointerCapabilities": 6,
            "media.peerconnection.ice.proxy_only": settings.block_third_party,
            "network.proxy.allow_hijacking_localhost": settings.block_third_party,
            "network.proxy.failover_direct": false,
            "network.proxy.allow_bypass": false,
            "network.http.speculative-parallel-limit": 0,
            "network.dns.disablePrefetch": true,
            "services.settings.server": "data:,#remote-settings-dummy/v1",
        },
    })
}

fn of_chromium(settings: &Settings) -> Value {
    let mut flags = vec![
        format!("--window-size={},{}", VIEWPORT.0, VIEWPORT.1 + 140),
        "--disable-smooth-scrolling".to_owned(),
        HAS_MOUSE.to_owned(),
        "--disable-ipc-flooding-protection".to_owned(),
        "--disable-site-isolation-trials".to_owned(),
        "--disable-features=BackForwardCache,PaintHolding".to_owned(),
    ];
    if !settings.headed {
        flags.push("--headless".to_owned());
    }
    json!({ "args": flags })
}

/// Lays what the user has given over the defaults. It is either plain, or has `alwaysMatch` or `firstMatch`.
pub fn merge(given: &Value, mut defaults: Value) -> Value {
    let given = given.get("capabilities").unwrap_or(given);
    let is_plain = given.get("alwaysMatch").or(given.get("firstMatch")).is_none();
    let mut choices = items(&given.get("firstMatch").cloned().unwrap_or(json!([{}]))).to_vec();
    // A server refuses a key that stands in both, so such a default goes into each choice.
    let mut move_if_chosen = |key: &String, default: &Value| {
        let is_chosen = choices.iter().any(|choice| choice.get(key).is_some());
        for choice in choices.iter_mut().filter(|choice| is_chosen && choice.is_object()) {
            let own = std::mem::replace(&mut choice[key], default.clone());
            overlay(&mut choice[key], &own);
        }
        is_chosen
    };
    defaults
        .as_object_mut()
        .into_iter()
        .for_each(|all| all.retain(|key, default| !move_if_chosen(key, default)));
    overlay(&mut defaults, if is_plain { given } else { &given["alwaysMatch"] });
    json!({ "alwaysMatch": defaults, "firstMatch": choices })
}

/// Objects and lists are joined. Any other value is replaced.
fn overlay(lower: &mut Value, upper: &Value) {
    match (lower, upper) {
        (_, Value::Null) => {}
        (lower @ Value::Object(_), Value::Object(upper)) => {
            upper.iter().for_each(|(key, value)| overlay(&mut lower[key], value))
        }
        (Value::Array(lower), Value::Array(upper)) => lower.extend(upper.iter().cloned()),
        (lower, upper) => *lower = upper.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_user_gives_wins_in_any_of_its_forms() {
        let defaults = || json!({ "a": 1, "b": { "args": ["ours"] } });
        let merged =
            json!({ "alwaysMatch": { "a": 2, "b": { "args": ["ours", "theirs"] } }, "firstMatch": [{}] });
        let plain = json!({ "a": 2, "b": { "args": ["theirs"] } });
        assert_eq!(merge(&plain, defaults()), merged);
        assert_eq!(merge(&json!({ "capabilities": { "alwaysMatch": plain } }), defaults()), merged);
        let choices =
            json!([{ "a": 3, "b": { "args": ["ours"] } }, { "a": 1, "b": { "args": ["ours", "theirs"] } }]);
        assert_eq!(
            merge(&json!({ "firstMatch": [{ "a": 3 }, { "b": { "args": ["theirs"] } }] }), defaults()),
            json!({ "alwaysMatch": {}, "firstMatch": choices })
        );
    }
}
