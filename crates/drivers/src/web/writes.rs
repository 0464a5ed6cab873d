//! Keeps writes on this machine, but for those to a host that the user has allowed.
//!
//! A driver stops what requests it can. `write_blocker.js` stops the rest, and sockets, from within pages and workers.

use serde_json::{Value, json};
use statewalk_ui::{Resource, Signal};
use url::Url;

use super::third_parties::is_tracking;
use super::{Settings, is_loopback};

/// Where the script sends a request in place of its own address. No such host exists, and browsers refuse the port.
pub const NOWHERE: &str = "https://statewalk.invalid:1/";
/// The first argument of the console message by which the script tells of an address. That is the second.
pub const MARK: &str = "statewalk blocked a write to";

pub fn is_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

impl Settings {
    pub(crate) fn blocks_write(&self, method: &str, address: &str) -> bool {
        let is_blocked = |url: Url| {
            matches!(url.scheme(), "http" | "https")
                && !is_loopback(&url)
                && self.origins().all(|allowed| allowed.host() != url.host())
        };
        is_write(method) && Url::parse(address).is_ok_and(is_blocked)
    }
}

/// What a script is told. `sockets_only` says that the driver stops all other requests itself.
pub fn rules(settings: &Settings, sockets_only: bool) -> Value {
    let hosts: Vec<_> = settings.origins().filter_map(Url::host_str).collect();
    json!({ "hosts": hosts, "socketsOnly": sockets_only, "nowhere": NOWHERE, "mark": MARK })
}

pub fn script(settings: &Settings, sockets_only: bool) -> String {
    crate::page::write_blocker(&rules(settings, sockets_only))
}

/// A socket goes by the origin that `--allow-origin` would name.
pub fn blocked(address: &str, resource: Resource) -> Signal {
    let address = address.strip_prefix("ws").map_or(address.to_owned(), |rest| format!("http{rest}"));
    let resource = if is_tracking(&address) { Resource::Asset } else { resource };
    Signal::BlockedWrite { origin: super::origin_of(&address), resource }
}
