//! What the answers to requests mean, and the two places that a driver answers for itself.

use std::collections::HashSet;
use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::OnceLock;
use std::time::Instant;

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Resource, Signal};
use url::Url;

use super::api_health::ApiHealth;
use super::writes::is_write;

/// A path on the app's origin that the driver answers itself, with an empty page.
pub const BLANK_PATH: &str = "/__statewalk__";
pub const BLANK_PAGE: &str = r#"<link rel="icon" href="data:,">"#;

pub struct Request {
    pub method: String,
    pub url: String,
    pub resource: Resource,
    /// Whether it is neither for an address of the app's nor a call of its API.
    pub third_party: bool,
    /// Whether it is for a script to run, and not for data.
    pub is_for_code: bool,
    pub began: Instant,
}

#[derive(Default)]
pub struct Traffic {
    /// The addresses of pages that answered a post. Back to one shows only the browser's warning.
    pub posted: HashSet<String>,
    /// The requests for pages and data that have been told of, without their data.
    asked: HashSet<Digest>,
    pub api: ApiHealth,
}

impl Traffic {
    pub fn unanswered(&mut self, request: Request) -> Signal {
        self.api.ended(&request, None);
        Signal::Unanswered { method: request.method, url: request.url, third_party: request.third_party }
    }

    pub fn answered(&mut self, request: Request, status: u16) -> Vec<Signal> {
        self.api.ended(&request, Some(status));
        let (Request { method, url, resource, third_party, .. }, mut signals) = (request, Vec::new());
        // A link that changes something, against the rules, mostly redirects afterwards.
        let acts = is_write(&method) || (resource == Resource::Document && matches!(status, 302 | 303));
        if method == "POST" && resource == Resource::Document && !(300..400).contains(&status) {
            self.posted.insert(url.clone());
        }
        let is_asset = resource == Resource::Asset || third_party;
        if !is_asset && status < 400 && self.asked.insert(Digest::of(&method).text(&mask(&url))) {
            signals.push(Signal::Asked { method: method.clone(), url: url.clone() });
        }
        if status >= 400 {
            signals.push(Signal::Http { method, url, status, resource, third_party });
        } else if acts && !third_party {
            signals.push(Signal::Wrote { method, url });
        }
        signals
    }

    /// A reset passes through the blank page, which so divides each episode's history from the last.
    pub fn may_return_to(&self, url: &str) -> bool {
        let was_posted = self.posted.contains(url.split('#').next().unwrap_or(url));
        url.starts_with("http") && !url.ends_with(BLANK_PATH) && !was_posted
    }
}

pub fn origin_of(address: &str) -> String {
    Url::parse(address).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

/// A port that is ours for as long as we run, and hangs up on everyone. As a proxy it also stops sockets and workers,
/// and costs the app's own requests nothing.
pub fn dead_end_port() -> io::Result<u16> {
    static PORT: OnceLock<u16> = OnceLock::new();
    if let Some(port) = PORT.get() {
        return Ok(*port);
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    std::thread::spawn(move || listener.incoming().for_each(drop::<io::Result<TcpStream>>));
    Ok(*PORT.get_or_init(|| port))
}
