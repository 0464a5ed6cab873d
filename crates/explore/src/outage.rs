//! Tells a server that is out as a whole from an app that fails. What a page does meanwhile is no finding.

use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use statewalk_ui::{DriverError, Note, Resource, Signal, Snapshot};
use url::Url;

use crate::Result;
use crate::session::Session;

/// A development server restarts when a file changes, and so may be back.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(400);
/// How much longer than at first the start page may take.
const SLACK: Duration = Duration::from_secs(2);

/// Asks for a page from outside the browser, and gives the status if an answer comes within the time.
pub type StatusOf = Arc<dyn Fn(&Url, Duration) -> Option<u16> + Send + Sync>;

#[derive(Clone)]
pub struct Server {
    url: Url,
    address: SocketAddr,
    status_of: StatusOf,
    /// The start page's status and time while the app worked. There is none if only the browser gets an answer.
    usual: Arc<OnceLock<Option<(u16, Duration)>>>,
}

/// How much what a step brought suggests that the server is out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspicion {
    /// The app failed, and no request is known to have.
    Slight,
    Strong,
    /// A page with nothing to use was not found. An app whose start page has been deleted still shows more than that.
    BareNotFound,
}

impl Suspicion {
    pub fn of(signals: &[Signal], shown: Option<&Snapshot>, has_failed: bool) -> Option<Self> {
        let is_telling = |signal: &Signal| match signal {
            Signal::Http { status, resource, third_party: false, .. } => {
                is_out(*status) || (matches!(status, 401 | 403) && *resource == Resource::Document)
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

/// Whether it offers no more than a way back.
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
    /// Nothing unless it can be reached from here now. A browser may reach it by a proxy, or from another machine.
    pub fn at(url: &Url, status_of: StatusOf) -> Option<Self> {
        let address = url.socket_addrs(|| None).ok()?.into_iter().find(listens)?;
        Some(Self { url: url.clone(), address, status_of, usual: Arc::default() })
    }

    /// Told when the browser has opened the app.
    pub fn note_usual_answer(&self) {
        self.usual.get_or_init(|| {
            let began = Instant::now();
            let status = (self.status_of)(&self.url, 2 * SLACK)?;
            (!is_out(status)).then(|| (status, began.elapsed()))
        });
    }

    /// How it is out, if it is.
    fn outage(&self, suspicion: Suspicion) -> Option<String> {
        if !listens(&self.address) {
            return Some("the server has gone away".to_owned());
        } else if suspicion == Suspicion::Slight {
            return None;
        }
        let usual = self.usual.get().copied().flatten();
        let limit = SLACK + usual.map_or(Duration::ZERO, |(_, time)| 3 * time);
        let Some(status) = (self.status_of)(&self.url, limit) else {
            return usual.map(|_| "the server has stopped answering".to_owned());
        };
        let is_refusal =
            matches!(status, 401 | 403) || (status == 404 && suspicion == Suspicion::BareNotFound);
        let is_new = usual.is_some_and(|(usual, _)| usual != status);
        (is_out(status) || (is_refusal && is_new)).then(|| format!("the server answers {status}"))
    }
}

impl Session<'_> {
    /// Returns whether the server was out, and fails if it stays so. The last step may have ended it.
    pub fn sit_out_outage(&mut self, suspicion: Suspicion) -> Result<bool> {
        let Some(server) = &self.settings.server else { return Ok(false) };
        let Some(mut outage) = server.outage(suspicion) else { return Ok(false) };
        let when = match self.last_step() {
            step if step.is_empty() => step,
            step => format!(" (the last step: {step})"),
        };
        let (began, first) = (Instant::now(), format!("For a time, {outage}{when}"));
        self.outages += 1;
        loop {
            if self.app.cancel.is_interrupted() {
                return Err(DriverError::Cancelled.into());
            } else if began.elapsed() > PATIENCE || self.app.cancel.is_overdue() {
                let (url, reason) = (server.url.to_string(), outage + &when);
                return Err(DriverError::Unreachable { url, reason }.into());
            }
            std::thread::sleep(PAUSE);
            // One that listens again may not answer yet.
            match server.outage(if suspicion == Suspicion::Slight { Suspicion::Strong } else { suspicion }) {
                Some(still) => outage = still,
                None => return self.note(Note::new("server", first)).map(|()| true),
            }
        }
    }
}
