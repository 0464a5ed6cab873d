//! Drives Chromium, Chrome or Edge through the DevTools protocol, over a pipe or a socket.
//!
//! One thread does everything. While it waits for a reply it handles the browser's events, so what it knows of the
//! browser is always up to date with the last message. Gestures are real input events.
//!
//! The modules depend one way. `connection` and `launch/` are at the bottom, then come `events/` and `setup`, then
//! `browser`, and all the others use the browser.

mod audit;
mod browser;
mod connection;
mod coverage;
mod events;
mod input;
mod keys;
mod launch;
mod pages;
mod recording;
mod reset;
mod setup;

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{
    Action, ActionResult, Cancel, CodeCoverage, Driver, Handle, PersonActivity, Selector, SelectorQuery,
    Signal, Snapshot, Violation, WidgetOutline,
};

use browser::Browser;
pub(crate) use connection::{BROWSER, command};
use coverage::CoverageCounter;
pub(crate) use events::interception::{MAY_WRITE, resource_of};
pub(crate) use launch::socket_address;
pub use launch::{BrowserSource, find_browser, open_page, version};
pub(crate) use setup::auto_attach;

use crate::web::{PageObserver, Settings, SourceReader, gestures, selectors};
use crate::{Result, text};

const SCREENSHOT_LIMIT: Duration = Duration::from_secs(3);

pub struct Chromium {
    browser: Browser,
    observer: PageObserver,
    sources: SourceReader,
    coverage: CoverageCounter,
    saved_cookies: Option<Value>,
}

impl Chromium {
    pub fn launch(source: BrowserSource, settings: Settings, cancel: Cancel) -> Result<Self> {
        let browser = Browser::launch(source, Arc::new(settings), cancel)?;
        let (observer, sources, coverage) = Default::default();
        Ok(Self { browser, observer, sources, coverage, saved_cookies: None })
    }
}

impl Driver for Chromium {
    fn reset(&mut self) -> Result<()> {
        let _span = tracing::debug_span!("reset").entered();
        self.observer.at_start = true;
        reset::reset(&mut self.browser)
    }

    fn restore_session(&mut self) -> Result<bool> {
        let Some(cookies) = &self.saved_cookies else { return Ok(false) };
        Ok(self.browser.call_in_window("Network.setCookies", cookies.clone())?.is_some())
    }

    fn save_session(&mut self) -> Result<()> {
        let cookies = self.browser.call_in_window("Network.getAllCookies", json!({}))?;
        self.saved_cookies = cookies.or(self.saved_cookies.take());
        Ok(())
    }

    fn cookies(&mut self) -> Vec<statewalk_ui::Cookie> {
        let reply = self.browser.call_in_window("Network.getAllCookies", json!({})).ok().flatten();
        reply.and_then(|mut reply| serde_json::from_value(reply["cookies"].take()).ok()).unwrap_or_default()
    }

    fn observe(&mut self) -> Result<Snapshot> {
        let snapshot = match self.browser.recorder {
            Some(_) => recording::observe(&mut self.browser, &mut self.observer)?,
            None => self.observer.observe(&mut self.browser)?,
        };
        if self.browser.settings.coverage {
            let characters = self.coverage.update(&mut self.browser)?;
            if characters > 0 {
                self.browser.signals.push(Signal::Ran { characters });
            }
        }
        Ok(snapshot)
    }

    fn perform(&mut self, action: &Action) -> Result<ActionResult> {
        let _span = tracing::debug_span!("input").entered();
        gestures::perform(&mut self.browser, &mut self.observer, action)
    }

    fn wait(&mut self) -> Result<bool> {
        tracing::debug_span!("load").in_scope(|| self.observer.wait(&mut self.browser))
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
        self.browser.relaunch()
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(window) = self.browser.targets.responsive_top().cloned() else { return Ok(None) };
        let _span = tracing::debug_span!("picture").entered();
        let params = json!({ "format": "jpeg", "quality": 45, "optimizeForSpeed": true });
        let reply =
            self.browser.call_within(SCREENSHOT_LIMIT, &window.session, "Page.captureScreenshot", params)?;
        Ok(reply.and_then(|reply| BASE64_STANDARD.decode(text(&reply, "data")).ok()))
    }

    fn visible_text(&mut self) -> Result<String> {
        crate::web::visible_text(&mut self.browser)
    }

    fn outline(&mut self, handle: Handle) -> Result<Option<WidgetOutline>> {
        selectors::outline(&mut self.browser, &self.observer, handle)
    }

    fn audit(&mut self) -> Result<Option<Vec<Violation>>> {
        audit::audit(&mut self.browser)
    }

    fn focus_traps(&mut self) -> Result<Vec<Violation>> {
        audit::focus_traps(&mut self.browser)
    }

    fn sources(&mut self) -> Result<Vec<String>> {
        if self.browser.targets.responsive_top().is_none() {
            return Ok(Vec::new());
        }
        self.sources.read_new(&mut self.browser)
    }

    fn selector(&mut self, handle: Handle, sought: &SelectorQuery) -> Result<Option<Selector>> {
        selectors::selector(&mut self.browser, &self.observer, handle, sought)
    }

    fn count(&mut self, selector: &Selector, sought: &SelectorQuery) -> Result<Option<usize>> {
        selectors::count(&mut self.browser, selector, sought)
    }

    fn hand_over(&mut self, to_person: bool) -> Result<bool> {
        self.browser.set_recording(to_person);
        self.browser.call_in_window("Page.bringToFront", json!({})).map(|_| true)
    }

    fn watch_person(&mut self) -> Result<PersonActivity> {
        recording::watch_person(&mut self.browser, &self.observer)
    }

    fn api_outage(&mut self) -> Option<String> {
        self.browser.network.requests.api_outage()
    }

    fn coverage(&mut self) -> Option<CodeCoverage> {
        self.browser.settings.coverage.then(|| self.coverage.coverage())
    }
}
