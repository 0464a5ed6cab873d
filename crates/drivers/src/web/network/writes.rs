//! Blocks writes to other machines, except to the hosts that the user has allowed.
//!
//! A driver stops the requests that it can. `write_blocker.js` stops the rest, and sockets, inside pages and workers.

use serde_json::{Value, json};
use statewalk_ui::{ResourceKind, Signal};
use url::Url;

use super::third_parties::is_tracking;
use super::{is_write, origin_of};
use crate::web::settings::{Settings, is_loopback};

/// Where the script sends a request in place of its own address. No such host exists, and browsers refuse the port.
pub const NOWHERE: &str = "https://statewalk.invalid:1/";
/// The first argument of the console message that reports a blocked write. The second is its address.
pub const MARK: &str = "statewalk blocked a write to";

pub fn is_blocked(settings: &Settings, method: &str, address: &str) -> bool {
    let is_remote = |url: Url| {
        matches!(url.scheme(), "http" | "https")
            && !is_loopback(&url)
            && settings.origins().all(|allowed| allowed.host() != url.host())
    };
    is_write(method) && Url::parse(address).is_ok_and(is_remote)
}

/// The argument of the blocking scripts. `sockets_only` says that the driver stops all other requests itself.
pub fn rules(settings: &Settings, sockets_only: bool) -> Value {
    let hosts: Vec<_> = settings.origins().filter_map(Url::host_str).collect();
    json!({ "hosts": hosts, "socketsOnly": sockets_only, "nowhere": NOWHERE, "mark": MARK })
}

pub fn script(settings: &Settings, sockets_only: bool) -> String {
    crate::page::write_blocker(&rules(settings, sockets_only))
}

/// The signal for a blocked write. A socket is reported under the origin that `--allow-origin` would name.
pub fn blocked(address: &str, resource: ResourceKind) -> Signal {
    let address = address.strip_prefix("ws").map_or(address.to_owned(), |rest| format!("http{rest}"));
    let resource = if is_tracking(&address) { ResourceKind::Asset } else { resource };
    Signal::BlockedWrite { origin: origin_of(&address), resource }
}
