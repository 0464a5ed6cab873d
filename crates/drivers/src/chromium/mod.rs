//! Drives Chromium, Chrome or Edge through the DevTools protocol, over a pipe or a socket.
//!
//! One thread does everything: while it waits for a reply it handles the browser's events, so the state
//! in [`browser::Browser`] is always that of the last message. Gestures are real input events.

mod attach;
mod browser;
mod console;
mod coverage;
mod find;
mod input;
mod interception;
mod keys;
mod launch;
mod network;
mod person;
mod pipe;
mod reset;
mod surroundings;
mod tabs;
mod targets;

use std::path::PathBuf;
use std::sync::Arc;

use statewalk_ui::{
    Action, Cancel, Coverage, Driver, DriverError, Followed, Handle, Performed, Selector, Signal, Snapshot,
    Sought,
};

pub use attach::open_page;
pub(crate) use attach::socket_address;
use browser::Browser;
use coverage::Scripts;
pub use find::{find_browser, version};
pub(crate) use interception::{MAY_WRITE, resource_of};

use crate::web::{Eyes, Reading, Settings, hand, selectors};

/// Which browser is used.
#[derive(Clone, Debug)]
pub enum BrowserSource {
    /// One that is started from this file.
    Own(PathBuf),
    /// A private window of the one with this DevTools address.
    Running(url::Url),
    /// The page that is open there. A reset loads it again, and clears nothing.
    OpenPage(url::Url),
}

pub struct Chromium {
    settings: Arc<Settings>,
    cancel: Cancel,
    browser: Browser,
    eyes: Eyes,
    reading: Reading,
    scripts: Scripts,
    saved_cookies: Option<serde_json::Value>,
}

impl Chromium {
    pub fn launch(source: BrowserSource, settings: Settings, cancel: Cancel) -> Result<Self, DriverError> {
        let settings = Arc::new(settings);
        let browser = Browser::launch(source, Arc::clone(&settings), cancel.clone())?;
        let (eyes, reading, scripts) = Default::default();
        Ok(Self { settings, cancel, browser, eyes, reading, scripts, saved_cookies: None })
    }
}

impl Driver for Chromium {
    fn reset(&mut self) -> Result<(), DriverError> {
        self.eyes.expect_start();
        self.browser.reset()
    }

    fn restore_session(&mut self) -> Result<bool, DriverError> {
        let Some(cookies) = &self.saved_cookies else { return Ok(false) };
        Ok(self.browser.call_in_window("Network.setCookies", cookies.clone())?.is_some())
    }

    fn save_session(&mut self) -> Result<(), DriverError> {
        let cookies = self.browser.call_in_window("Network.getAllCookies", serde_json::json!({}))?;
        self.saved_cookies = cookies.or(self.saved_cookies.take());
        Ok(())
    }

    fn cookies(&mut self) -> Vec<statewalk_ui::Cookie> {
        let reply =
            self.browser.call_in_window("Network.getAllCookies", serde_json::json!({})).ok().flatten();
        reply.and_then(|mut reply| serde_json::from_value(reply["cookies"].take()).ok()).unwrap_or_default()
    }

    fn observe(&mut self) -> Result<Snapshot, DriverError> {
        let snapshot = match self.browser.person {
            Some(_) => person::observe(&mut self.browser, &mut self.eyes)?,
            None => self.eyes.observe(&mut self.browser)?,
        };
        if self.settings.coverage {
            let characters = self.scripts.update(&mut self.browser)?;
            self.browser.signals.extend((characters > 0).then_some(Signal::Ran { characters }));
        }
        Ok(snapshot)
    }

    fn perform(&mut self, action: &Action) -> Result<Performed, DriverError> {
        hand::perform(&mut self.browser, &mut self.eyes, action)
    }

    fn wait(&mut self) -> Result<bool, DriverError> {
        self.eyes.wait(&mut self.browser)
    }

    fn hurry(&mut self, hurries: bool) {
        self.eyes.hurries = hurries;
    }

    fn signals(&mut self) -> Vec<Signal> {
        let mut signals = self.browser.take_signals();
        self.reading.map_stacks(&mut self.browser, &mut signals);
        signals
    }

    /// Starts a new browser: popups and frames may share the stuck process, and the profile holds nothing.
    fn recover(&mut self) -> Result<(), DriverError> {
        self.browser.kill();
        self.browser =
            Browser::launch(self.browser.source.clone(), Arc::clone(&self.settings), self.cancel.clone())?;
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, DriverError> {
        self.browser.screenshot()
    }

    fn visible_text(&mut self) -> Result<String, DriverError> {
        crate::web::visible_text(&mut self.browser)
    }

    fn outline(&mut self, handle: Handle) -> Result<Option<statewalk_ui::Outline>, DriverError> {
        selectors::outline(&mut self.browser, &self.eyes, handle)
    }

    fn sources(&mut self) -> Result<Vec<String>, DriverError> {
        if self.browser.targets.is_held_up() {
            Ok(Vec::new())
        } else {
            self.reading.sources(&mut self.browser)
        }
    }

    fn selector(&mut self, handle: Handle, sought: &Sought) -> Result<Option<Selector>, DriverError> {
        selectors::selector(&mut self.browser, &self.eyes, handle, sought)
    }

    fn count(&mut self, selector: &Selector, sought: &Sought) -> Result<Option<usize>, DriverError> {
        selectors::count(&mut self.browser, selector, sought)
    }

    fn hand_over(&mut self, to_person: bool) -> Result<bool, DriverError> {
        self.browser.hand_over(to_person).map(|()| true)
    }

    fn follow(&mut self) -> Result<Followed, DriverError> {
        person::follow(&mut self.browser, &mut self.eyes)
    }

    fn api_outage(&mut self) -> Option<String> {
        self.browser.network.api_outage()
    }

    fn coverage(&mut self) -> Option<Coverage> {
        self.settings.coverage.then(|| self.scripts.coverage())
    }
}
