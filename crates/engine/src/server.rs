//! Tells a server that is out as a whole from an app that fails. What a page does meanwhile is no finding.

use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use statewalk_ui::{Cancel, DriverError, ResourceKind, Signal, Snapshot};
use url::Url;

/// A development server restarts when a file changes, and so may be back.
const LONGEST_OUTAGE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(400);
/// How much longer than at first the start page may take.
const SLACK: Duration = Duration::from_secs(2);

/// Asks for a page from outside the browser, and gives the status if an answer comes within the time.
pub type StatusRequest = Arc<dyn Fn(&Url, Duration) -> Option<u16> + Send + Sync>;

/// The app's server, as it answers from outside the browser.
#[derive(Clone)]
pub struct Server {
    url: Url,
    address: SocketAddr,
    status_of: StatusRequest,
    /// The start page's status and time while the app worked. There is none if only the browser gets an answer.
    usual: Arc<OnceLock<Option<(u16, Duration)>>>,
}

/// How much what a step brought suggests that the server is out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutageSign {
    /// The app failed, and no request is known to have.
    Slight,
    Strong,
    /// A page with nothing to use was not found. An app whose start page has been deleted still shows more than that.
    BareNotFound,
}

impl OutageSign {
    pub fn of(signals: &[Signal], shown: Option<&Snapshot>, has_failed: bool) -> Option<Self> {
        let is_telling = |signal: &Signal| match signal {
            Signal::Http { status, resource, third_party: false, .. } => {
                is_out(*status) || (matches!(status, 401 | 403) && *resource == ResourceKind::Document)
            }
            Signal::Unanswered { third_party, .. } => !third_party,
            other => matches!(other, Signal::Stalled { .. } | Signal::TimedOut { .. }),
        };
        let status = shown.and_then(|shown| Signal::status_of(shown, signals));
        if matches!(status, Some(404 | 410)) && shown.is_some_and(is_bare) {
            Some(Self::BareNotFound)
        } else if signals.iter().any(is_telling) || shown.is_some_and(Snapshot::is_error_page) {
            Some(Self::Strong)
        } else {
            has_failed.then_some(Self::Slight)
        }
    }
}

/// Whether the page offers no more than a way back.
pub fn is_bare(shown: &Snapshot) -> bool {
    shown.usable().count() <= 2
}

/// Whether the status says that the server, or one behind it, takes no requests now.
fn is_out(status: u16) -> bool {
    matches!(status, 429 | 502..=504)
}

fn listens(address: &SocketAddr) -> bool {
    TcpStream::connect_timeout(address, SLACK).is_ok()
}

impl Server {
    /// Returns nothing unless the server can be reached from here now. A browser may reach it by a proxy, or from another machine.
    pub fn at(url: &Url, status_of: StatusRequest) -> Option<Self> {
        let address = url.socket_addrs(|| None).ok()?.into_iter().find(listens)?;
        Some(Self { url: url.clone(), address, status_of, usual: Arc::default() })
    }

    /// Call this when the browser has opened the app.
    pub fn note_usual_answer(&self) {
        self.usual.get_or_init(|| {
            let began = Instant::now();
            let status = (self.status_of)(&self.url, 2 * SLACK)?;
            (!is_out(status)).then(|| (status, began.elapsed()))
        });
    }

    /// Says how the server is out, if it is.
    fn outage(&self, sign: OutageSign) -> Option<String> {
        if !listens(&self.address) {
            return Some("the server has gone away".to_owned());
        } else if sign == OutageSign::Slight {
            return None;
        }
        let usual = self.usual.get().copied().flatten();
        let limit = SLACK + usual.map_or(Duration::ZERO, |(_, time)| 3 * time);
        let Some(status) = (self.status_of)(&self.url, limit) else {
            return usual.map(|_| "the server has stopped answering".to_owned());
        };
        let is_refusal = matches!(status, 401 | 403) || (status == 404 && sign == OutageSign::BareNotFound);
        let is_new = usual.is_some_and(|(usual, _)| usual != status);
        (is_out(status) || (is_refusal && is_new)).then(|| format!("the server answers {status}"))
    }

    /// If the server is out, waits for it to come back and returns how it was out. Fails if it stays out.
    pub(crate) fn wait_out_outage(
        &self,
        sign: OutageSign,
        last_step: &str,
        cancel: &Cancel,
    ) -> Result<Option<String>, DriverError> {
        let Some(first) = self.outage(sign) else { return Ok(None) };
        // The last step may be what ended the server.
        let when =
            if last_step.is_empty() { String::new() } else { format!(" (the last step: {last_step})") };
        // A server that listens again may not answer yet.
        let sign = if sign == OutageSign::Slight { OutageSign::Strong } else { sign };
        let (began, mut latest) = (Instant::now(), first.clone());
        loop {
            if cancel.is_interrupted() {
                return Err(DriverError::Cancelled);
            } else if began.elapsed() > LONGEST_OUTAGE || cancel.is_overdue() {
                return Err(DriverError::Unreachable { url: self.url.to_string(), reason: latest + &when });
            }
            std::thread::sleep(PAUSE);
            match self.outage(sign) {
                Some(still) => latest = still,
                None => return Ok(Some(first + &when)),
            }
        }
    }
}
