//! Drives any browser through W3C WebDriver: a local Firefox, a driver that is running, or a Selenium Grid.
//!
//! Every command is a classic one, so any server will do. Where it has BiDi too, that puts the page script before the
//! page's own and shows the network.

pub(crate) mod actions;
mod bidi;
mod browser;
pub(crate) mod capabilities;
pub(crate) mod client;
mod cookies;
mod firefox;
mod input;
mod page_status;
mod reset;
mod write_guard;

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{
    Action, ActionResult, Cancel, Driver, DriverError, Handle, Selector, SelectorQuery, Signal, Snapshot,
    WidgetOutline,
};
use url::Url;

use browser::Browser;
use client::{RECOVERY_LIMIT, SESSION_LIMIT, WebDriverSession};
pub use firefox::Firefox;
use firefox::Geckodriver;

use crate::Result;
use crate::web::{BrowserPages, PageObserver, Settings, SourceReader, gestures, selectors};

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
    observer: PageObserver,
    sources: SourceReader,
    saved_cookies: Option<Value>,
}

impl SessionProvider {
    fn open(
        &self,
        capabilities: &Value,
        settings: Arc<Settings>,
        timeout: Duration,
        cancel: &Cancel,
    ) -> Result<(Browser, Option<Geckodriver>)> {
        let (url, local) = match self {
            Self::Firefox(firefox) => firefox.start_driver().map(|local| (local.url.clone(), Some(local)))?,
            Self::Server(url) => (url.clone(), None),
        };
        let session = WebDriverSession::open(&url, capabilities, timeout, cancel)?;
        Ok((Browser::new(session, &url, settings)?, local))
    }
}

impl WebDriver {
    pub fn launch(
        provider: SessionProvider,
        given: &Value,
        settings: Settings,
        cancel: Cancel,
    ) -> Result<Self> {
        let mut given = given.clone();
        if let SessionProvider::Firefox(Firefox { browser, .. }) = &provider {
            let local = json!({ "browserName": "firefox", "moz:firefoxOptions": { "binary": browser } });
            given = capabilities::merge(&given, local);
        }
        let capabilities = capabilities::for_browser(&given, &settings)?;
        let (browser, local) = provider.open(&capabilities, Arc::new(settings), SESSION_LIMIT, &cancel)?;
        let (observer, sources) = Default::default();
        Ok(Self { provider, capabilities, cancel, browser, local, observer, sources, saved_cookies: None })
    }

    fn is_remote(&self) -> bool {
        matches!(self.provider, SessionProvider::Server(_))
    }

    fn quit(&mut self) {
        self.browser.quit(self.is_remote());
        self.local = None;
    }
}

impl Drop for WebDriver {
    fn drop(&mut self) {
        if !self.is_remote() {
            self.quit();
        }
    }
}

impl Driver for WebDriver {
    fn reset(&mut self) -> Result<()> {
        self.observer.at_start = true;
        reset::reset(&mut self.browser)
    }

    fn restore_session(&mut self) -> Result<bool> {
        let Some(Value::Array(saved)) = &self.saved_cookies else { return Ok(false) };
        self.browser.enter_top()?;
        let start = self.browser.settings().start.clone();
        for cookie in saved {
            cookies::add(&mut self.browser, cookie.clone(), &start)?;
        }
        Ok(true)
    }

    fn save_session(&mut self) -> Result<()> {
        self.browser.enter_top()?;
        self.saved_cookies = self.browser.send("GET", "cookie", Value::Null)?.or(self.saved_cookies.take());
        Ok(())
    }

    fn cookies(&mut self) -> Vec<statewalk_ui::Cookie> {
        cookies::all(&mut self.browser)
    }

    fn observe(&mut self) -> Result<Snapshot> {
        self.observer.observe(&mut self.browser)
    }

    fn perform(&mut self, action: &Action) -> Result<ActionResult> {
        gestures::perform(&mut self.browser, &mut self.observer, action)
    }

    fn wait(&mut self) -> Result<bool> {
        self.observer.wait(&mut self.browser)
    }

    fn hurry(&mut self, hurries: bool) {
        self.observer.hurries = hurries;
    }

    fn signals(&mut self) -> Vec<Signal> {
        let mut signals = self.browser.take_signals();
        self.sources.map_stacks(&mut self.browser, &mut signals);
        signals
    }

    fn recover(&mut self) -> Result<()> {
        self.quit();
        let (settings, deadline) =
            (Arc::new(self.browser.settings().clone()), Instant::now() + RECOVERY_LIMIT);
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
        self.browser.screenshot()
    }

    fn api_outage(&mut self) -> Option<String> {
        self.browser.bidi_state()?.requests.api_outage()
    }

    fn visible_text(&mut self) -> Result<String> {
        crate::web::visible_text(&mut self.browser)
    }

    fn outline(&mut self, handle: Handle) -> Result<Option<WidgetOutline>> {
        selectors::outline(&mut self.browser, &self.observer, handle)
    }

    fn sources(&mut self) -> Result<Vec<String>> {
        self.sources.read_new(&mut self.browser)
    }

    fn selector(&mut self, handle: Handle, sought: &SelectorQuery) -> Result<Option<Selector>> {
        selectors::selector(&mut self.browser, &self.observer, handle, sought)
    }

    fn count(&mut self, selector: &Selector, sought: &SelectorQuery) -> Result<Option<usize>> {
        selectors::count(&mut self.browser, selector, sought)
    }
}
