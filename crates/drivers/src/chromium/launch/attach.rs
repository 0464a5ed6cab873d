//! Reaches a Chromium or an Electron app that is running with `--remote-debugging-port`.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::chromium::connection::{BROWSER, DevToolsConnection};
use crate::http::{self, without_credentials};
use crate::{Result, failed, json_of, text};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Returns the address of the browser's WebSocket, given either that or the address of its debugging port.
pub fn socket_address(address: &Url) -> std::result::Result<String, String> {
    match address.scheme() {
        "ws" | "wss" if address.path() != "/" || address.query().is_some() => Ok(address.to_string()),
        _ => {
            let mut url = http::below(address, "json/version");
            let _ = url.set_scheme(&address.scheme().replace("ws", "http"));
            let answer = http::ask(&http::agent(&url, false), ("GET", url.as_str()), &[], None, TIMEOUT);
            let version = json_of::<Value>(answer.map_err(|error| error.to_string())?.text.as_bytes());
            let socket =
                version.and_then(|version| Some(version["webSocketDebuggerUrl"].as_str()?.to_owned()));
            socket.ok_or("what answers there is no DevTools server".to_owned())
        }
    }
}

pub fn connect(address: &Url) -> Result<DevToolsConnection> {
    socket_address(address).and_then(|socket| DevToolsConnection::over_socket(&socket)).map_err(|reason| {
        failed(format!(
            "cannot attach to {}: {reason}; start the program with --remote-debugging-port",
            without_credentials(address)
        ))
    })
}

/// Returns the address of the first page that is open there.
pub fn open_page(address: &Url) -> Result<Url> {
    let mut connection = connect(address)?;
    let id = connection.send(BROWSER, "Target.getTargets", json!({}));
    let reply =
        std::iter::from_fn(|| connection.receive(TIMEOUT).ok()).find(|message| message.id == Some(id));
    let targets = reply.and_then(|reply| reply.result).unwrap_or_default();
    let pages =
        targets["targetInfos"].as_array().into_iter().flatten().filter(|target| target["type"] == "page");
    let mut urls = pages.filter_map(|page| Url::parse(text(page, "url")).ok());
    urls.find(|url| !["about", "chrome", "devtools", "chrome-extension"].contains(&url.scheme())).ok_or_else(
        || failed(format!("no page is open at {}; open one, or give a target", without_credentials(address))),
    )
}
