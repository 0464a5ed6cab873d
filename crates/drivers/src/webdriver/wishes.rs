//! The capabilities with which a browser is asked for.

use serde_json::{Value, json};

use super::client::{capabilities, overlay};
use crate::web::{CALL_LIMIT, Settings, VIEWPORT, dead_end_port};
use crate::{Result, failed, text};

pub fn of(given: &Value, settings: &Settings) -> Result<Value> {
    let name = text(&capabilities(given, json!({}))["alwaysMatch"], "browserName").to_lowercase();
    let limit = CALL_LIMIT.as_millis() as u64;
    let mut wishes = json!({
        "webSocketUrl": true,
        "pageLoadStrategy": "eager",
        "unhandledPromptBehavior": "ignore",
        "timeouts": { "implicit": 0, "pageLoad": limit, "script": limit },
    });
    if settings.insecure {
        wishes["acceptInsecureCerts"] = true.into();
    }
    if settings.block_third_party {
        let dead_end = format!("127.0.0.1:{}", dead_end_port().map_err(failed)?);
        let mut own = settings.hosts();
        own.splice(..0, (name != "firefox").then(|| "<-loopback>".to_owned()));
        wishes["proxy"] =
            json!({ "proxyType": "manual", "httpProxy": dead_end, "sslProxy": dead_end, "noProxy": own });
    }
    let vendors = [
        ("moz:firefoxOptions", "firefox"),
        ("goog:chromeOptions", "chrome"),
        ("ms:edgeOptions", "microsoftedge"),
    ];
    for (key, browser) in vendors.into_iter().filter(|(_, browser)| name.is_empty() || name == *browser) {
        wishes[key] = if browser == "firefox" { of_firefox(settings) } else { of_chromium(settings) };
        overlay(&mut wishes[key], &json!({ "args": settings.arguments }));
    }
    Ok(capabilities(given, wishes))
}

fn of_firefox(settings: &Settings) -> Value {
    json!({
        "args": Vec::from_iter((!settings.headed).then_some("-headless")),
        "prefs": {
            "browser.sessionhistory.max_total_viewers": 0,
            // It would show a download's panel over the page.
            "browser.download.alwaysOpenPanel": false,
            "browser.formfill.enable": false,
            "dom.navigation.navigationRateLimit.count": 0,
            "dom.successive_dialog_time_limit": 0,
            "general.smoothScroll": false,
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
        "--disable-ipc-flooding-protection".to_owned(),
        "--disable-site-isolation-trials".to_owned(),
        "--disable-features=BackForwardCache,PaintHolding".to_owned(),
    ];
    flags.extend((!settings.headed).then(|| "--headless".to_owned()));
    json!({ "args": flags })
}
