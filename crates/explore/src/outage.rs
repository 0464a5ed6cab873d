//! Tells a server that has gone from an app that fails. What a page does with no server is no finding.

use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use statewalk_ui::{DriverError, Note};
use url::Url;

use crate::Result;
use crate::session::Session;

/// A development server restarts when a file changes, and so may be back.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Server {
    url: Url,
    address: SocketAddr,
}

fn listens(address: &SocketAddr) -> bool {
    TcpStream::connect_timeout(address, Duration::from_secs(2)).is_ok()
}

impl Server {
    /// Nothing unless it can be reached from here now. A browser may reach it by a proxy, or from another machine.
    pub fn at(url: &Url) -> Option<Self> {
        let address = url.socket_addrs(|| None).ok()?.into_iter().find(listens)?;
        Some(Self { url: url.clone(), address })
    }
}

impl Session<'_> {
    /// Returns whether the server was away, and fails if it stays so. `deed` is the last step, which may have ended it.
    pub fn sit_out_outage(&self, deed: &str) -> Result<bool> {
        let Some(server) = self.settings.server.as_ref().filter(|server| !listens(&server.address)) else {
            return Ok(false);
        };
        let (began, when) = (
            Instant::now(),
            if deed.is_empty() { String::new() } else { format!(" (the last step: {deed})") },
        );
        self.note(Note::new("server", format!("The server went away{when}")))?;
        while !listens(&server.address) {
            if self.app.cancel.is_set() {
                return Err(DriverError::Cancelled.into());
            } else if began.elapsed() > PATIENCE {
                return Err(DriverError::Unreachable {
                    url: server.url.to_string(),
                    reason: format!("the server has gone away{when}"),
                }
                .into());
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(true)
    }
}
