//! Starts a browser, or reaches a Chromium or an Electron app that is running with `--remote-debugging-port`.

mod find;
mod process;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

pub use find::{find_browser, version};
pub use process::{BrowserProcess, proxy};

use super::connection::{BROWSER, DevToolsConnection};
use crate::http::{self, without_credentials};
use crate::{Result, failed, items, json_of, text};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Where the browser comes from.
#[derive(Clone, Debug)]
pub enum BrowserSource {
    /// A browser is started from this executable.
    Own(PathBuf),
    /// A private window is opened in the browser with this DevTools address.
    Running(Url),
    /// The page that is open in that browser is used. A reset loads it again, and clears nothing.
    OpenPage(Url),
}

/// Returns the address of the browser's WebSocket, given either that or the address of its debugging port.
pub fn socket_address(address: &Url) -> std::result::Result<String, Box<dyn Error>> {
    if matches!(address.scheme(), "ws" | "wss") && (address.path() != "/" || address.query().is_some()) {
        return Ok(address.to_string());
    }
    let mut url = http::below(address, "json/version");
    let _ = url.set_scheme(&address.scheme().replace("ws", "http"));
    let (_, answer) = http::ask(&http::agent(&url, false), ("GET", url.as_str()), &[], None, TIMEOUT)?;
    let version: Value = json_of(answer.text.as_bytes()).unwrap_or_default();
    Ok(version["webSocketDebuggerUrl"].as_str().ok_or("what answers there is no DevTools server")?.to_owned())
}

pub fn connect(address: &Url) -> Result<DevToolsConnection> {
    socket_address(address).and_then(|socket| DevToolsConnection::over_socket(&socket)).map_err(|reason| {
        let shown = without_credentials(address);
        failed(format!("cannot attach to {shown}: {reason}; start the program with --remote-debugging-port"))
    })
}

/// Returns the address of the first page that is open there.
pub fn open_page(address: &Url) -> Result<Url> {
    let mut connection = connect(address)?;
    let id = connection.send(BROWSER, "Target.getTargets", json!({}));
    let mut messages = std::iter::from_fn(|| connection.receive(TIMEOUT).ok());
    let targets = messages.find(|message| message.id == Some(id)).and_then(|reply| reply.result);
    let (targets, shown) = (targets.unwrap_or_default(), without_credentials(address));
    let pages = items(&targets["targetInfos"]).iter().filter(|target| target["type"] == "page");
    let mut urls = pages.filter_map(|page| Url::parse(text(page, "url")).ok());
    urls.find(|url| !["about", "chrome", "devtools", "chrome-extension"].contains(&url.scheme()))
        .ok_or_else(|| failed(format!("no page is open at {shown}; open one, or give a target")))
}
