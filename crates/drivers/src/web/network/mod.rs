//! Decides which requests may go out, and turns their answers into signals, for every browser protocol.

mod api_health;
mod request_log;
mod third_parties;
pub mod writes;

use std::time::Instant;

use statewalk_ui::ResourceKind;
use url::Url;

pub use request_log::{BLANK_PAGE, BLANK_PATH, RequestLog, redirect_advice};
pub use third_parties::{TRACKING, dead_end_port, is_api_call};

/// A request that a page has made.
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub resource: ResourceKind,
    /// Whether it is neither for an address of the app's nor a call of its API.
    pub third_party: bool,
    /// Whether it is for a script to run, and not for data.
    pub is_for_code: bool,
    pub began: Instant,
}

fn is_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

pub fn origin_of(address: &str) -> String {
    Url::parse(address).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}
