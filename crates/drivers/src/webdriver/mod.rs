//! Drives any browser through W3C WebDriver: a local Firefox, a driver that is running, or a Selenium Grid.
//!
//! Every command is a classic one, so any server will do. Where it has BiDi too, that puts the page script before the
//! page's own and shows the network.

mod add_on;
mod bidi;
mod browser;
pub(crate) mod client;
mod devtools;
mod firefox;
pub(crate) mod input;
mod news;
mod reset;
mod tabs;
mod wishes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{
    Action, Cancel, Driver, DriverError, Handle, Outline, Performed, Selector, Signal, Snapshot, Sought,
};
use url::Url;

use browser::Browser;
use client::Session;
use devtools::WriteGuard;
pub use firefox::Firefox;
use firefox::Geckodriver;

use crate::web::{Eyes, Reading, Settings, hand, selectors};
use crate::{Result, picture};

/// How long a first session is waited for, and how long one in the place of another.
pub(crate) const PATIENCE: (Duration, Duration) = (Duration::from_secs(180), Duration::from_secs(60));

const PAUSE: Duration = Duration::from_secs(1);

/// Where sessions come from.
#[derive(Clone, Debug)]
pub enum SessionProvider {
    Firefox(Firefox),
    Server(Url),
}

pub struct WebDriver {
    provider: SessionProvider,
    capabilities: Value,
    cancel: Cancel,
    browser: Browser,
    local: Option<Geckodriver>,
    eyes: Eyes,
    reading: Reading,
    saved_cookies: Option<Value>,
}

impl SessionProvider {
    fn open(
        &self,
        capabilities: &Value,
        settings: Arc<Settings>,
        patience: Duration,
        cancel: &Cancel,
    ) -> Result<(Browser, Option<Geckodriver>)> {
        let (url, local) = match self {
            Self::Firefox(firefox) => firefox.start_driver().map(|local| (local.url.clone(), Some(local)))?,
            Self::Server(url) => (url.clone(), None),
        };
        let mut browser =
            Browser::new(Session::open(&url, capabilities, patience, cancel)?, Arc::clone(&settings))?;
        if browser.session.capabilities["browserName"] == "firefox" {
            add_on::install(&mut browser.session, &settings)?;
        } else {
            browser.write_guard = WriteGuard::connect(&browser.session.capabilities, &url, settings);
        }
        Ok((browser, local))
    }
}

impl WebDriver {
    pub fn launch(
        provider: SessionProvider,
        given: &Value,
        settings: Settings,
        cancel: Cancel,
    ) -> Result<Self> {
        let given = match &provider {
            SessionProvider::Firefox(firefox) => client::capabilities(
                given,
                json!({ "browserName": "firefox", "moz:firefoxOptions": { "binary": firefox.browser } }),
            ),
            SessionProvider::Server(_) => given.clone(),
        };
        let capabilities = wishes::of(&given, &settings)?;
        let (browser, local) = provider.open(&capabilities, Arc::new(settings), PATIENCE.0, &cancel)?;
        let (eyes, reading) = Default::default();
        Ok(Self { provider, capabilities, cancel, browser, local, eyes, reading, saved_cookies: None })
    }

    fn is_remote(&self) -> bool {
        matches!(self.provider, SessionProvider::Server(_))
    }

    fn let_go(&mut self) {
        let (is_remote, browser) = (self.is_remote(), &mut self.browser);
        if !is_remote {
            browser.session.abandon();
        } else if let Some(bidi) = &mut browser.bidi {
            // A server takes one classic command at a time, and the last may be stuck in its page.
            bidi.call("browsingContext.create", json!({ "type": "tab" }));
            for window in &browser.windows {
                bidi.call("browsingContext.close", json!({ "context": window }));
            }
        }
        browser.session.end();
        (browser.bidi, self.local) = (None, None);
    }
}

impl Drop for WebDriver {
    fn drop(&mut self) {
        if !self.is_remote() {
            self.let_go();
        }
    }
}

/// The JPEG of a session's window.
pub(crate) fn screenshot(session: &mut Session) -> Result<Option<Vec<u8>>> {
    let reply = session.send("GET", "screenshot", Value::Null, Duration::from_secs(10))?.ok();
    Ok(reply.and_then(|png| {
        picture::of_png(&BASE64_STANDARD.decode(png.as_str()?.replace(['\r', '\n'], "")).ok()?)
    }))
}

impl Driver for WebDriver {
    fn reset(&mut self) -> Result<()> {
        self.eyes.expect_start();
        self.browser.reset()
    }

    fn restore_session(&mut self) -> Result<bool> {
        let Some(Value::Array(cookies)) = &self.saved_cookies else { return Ok(false) };
        self.browser.enter_top()?;
        cookies.iter().try_for_each(|cookie| {
            self.browser.send("POST", "cookie", json!({ "cookie": cookie })).map(drop)
        })?;
        Ok(true)
    }

    fn save_session(&mut self) -> Result<()> {
        self.browser.enter_top()?;
        self.saved_cookies = self.browser.send("GET", "cookie", Value::Null)?.or(self.saved_cookies.take());
        Ok(())
    }

    fn cookies(&mut self) -> Vec<statewalk_ui::Cookie> {
        let reply = self.browser.send("GET", "cookie", Value::Null).ok().flatten();
        reply.and_then(|reply| serde_json::from_value(reply).ok()).unwrap_or_default()
    }

    fn observe(&mut self) -> Result<Snapshot> {
        self.eyes.observe(&mut self.browser)
    }

    fn perform(&mut self, action: &Action) -> Result<Performed> {
        self.browser.has_had_step = true;
        hand::perform(&mut self.browser, &mut self.eyes, action)
    }

    fn wait(&mut self) -> Result<bool> {
        self.eyes.wait(&mut self.browser)
    }

    fn hurry(&mut self, hurries: bool) {
        self.eyes.hurries = hurries;
    }

    fn signals(&mut self) -> Vec<Signal> {
        let mut signals = std::mem::take(&mut self.browser.signals);
        signals.extend(self.browser.bidi.iter().flat_map(|bidi| std::mem::take(&mut bidi.heard().signals)));
        signals.extend(self.browser.write_guard.iter().flat_map(WriteGuard::take_signals));
        self.reading.map_stacks(&mut self.browser, &mut signals);
        signals
    }

    fn recover(&mut self) -> Result<()> {
        self.let_go();
        let (settings, deadline) = (Arc::clone(&self.browser.settings), Instant::now() + PATIENCE.1);
        (self.browser, self.local) = loop {
            let left = deadline.saturating_duration_since(Instant::now());
            match self.provider.open(&self.capabilities, Arc::clone(&settings), left, &self.cancel) {
                // For a while, a Grid still gives sessions to a node that has gone.
                Err(DriverError::Lost(_)) if self.is_remote() && Instant::now() + 5 * PAUSE < deadline => {
                    std::thread::sleep(PAUSE)
                }
                opened => break opened?,
            }
        };
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        if self.browser.dialog.is_some() || !self.browser.enter_top()? {
            return Ok(None);
        }
        screenshot(&mut self.browser.session)
    }

    fn api_outage(&mut self) -> Option<String> {
        self.browser.bidi.as_mut()?.heard().api_outage()
    }

    fn visible_text(&mut self) -> Result<String> {
        crate::web::visible_text(&mut self.browser)
    }

    fn outline(&mut self, handle: Handle) -> Result<Option<Outline>> {
        selectors::outline(&mut self.browser, &self.eyes, handle)
    }

    fn sources(&mut self) -> Result<Vec<String>> {
        self.reading.sources(&mut self.browser)
    }

    fn selector(&mut self, handle: Handle, sought: &Sought) -> Result<Option<Selector>> {
        selectors::selector(&mut self.browser, &self.eyes, handle, sought)
    }

    fn count(&mut self, selector: &Selector, sought: &Sought) -> Result<Option<usize>> {
        selectors::count(&mut self.browser, selector, sought)
    }
}
