//! Follows windows and their loading, by asking.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{DriverError, Resource, Signal, WindowKind};

use super::browser::Browser;
use crate::web::source_maps::Download;
use crate::web::{CALL_LIMIT, CODE_LIMIT, Dialog, MOST_WINDOWS, Settings, Tabs, Traffic, origin_of, samples};
use crate::{Result, http};

const POLL: Duration = Duration::from_millis(5);
/// How long a window may take to open, and then to get its first document.
const OPENING: Duration = Duration::from_millis(700);
/// How long a page may give no answer between two documents, and how long its images are waited for.
const SLACK: Duration = Duration::from_secs(3);
/// From when a page begins to leave until the request shows, if requests show.
const DEPARTURE: Duration = Duration::from_millis(250);

fn is_within(milliseconds: f64, time: Duration) -> bool {
    milliseconds < time.as_secs_f64() * 1000.0
}

impl Browser {
    pub fn find_windows(&mut self) -> Result<()> {
        let Some(Value::Array(handles)) = self.send("GET", "window/handles", Value::Null)? else {
            return Ok(());
        };
        let before = self.windows.clone();
        self.windows.retain(|known| handles.iter().any(|handle| handle == known));
        for handle in handles
            .iter()
            .filter_map(Value::as_str)
            .filter(|handle| !before.iter().any(|known| known == handle))
        {
            if self.windows.len() < MOST_WINDOWS {
                self.windows.push(handle.to_owned());
                self.blank_until = Some(Instant::now() + OPENING);
            } else {
                self.close(handle)?;
            }
        }
        if self.windows.last() != before.last() {
            (self.changes, self.news, self.dialog) = (self.changes + 1, None, None);
        }
        if self.windows.is_empty() {
            Err(DriverError::Lost("the browser has no window left".to_owned()))
        } else {
            Ok(())
        }
    }

    pub fn close(&mut self, window: &str) -> Result<()> {
        if self.enter(window)? {
            self.send("DELETE", "window", Value::Null)?;
        }
        self.focus.clear();
        Ok(())
    }

    fn is_loading(&self) -> bool {
        let Some(news) = &self.news else { return true };
        let heard = self.bidi.as_ref().map(|bidi| bidi.heard());
        let has_stayed = heard
            .as_ref()
            .is_some_and(|heard| self.windows.last().is_some_and(|top| heard.stayed.contains(top)));
        let is_blank =
            news.url == "about:blank" && self.blank_until.is_some_and(|until| Instant::now() < until);
        let is_leaving = is_within(news.since_leaving, if heard.is_some() { DEPARTURE } else { SLACK });
        heard.is_some_and(|heard| heard.is_loading())
            || ((is_blank || is_leaving) && !has_stayed)
            || news.state == "loading"
            || (news.state == "interactive" && is_within(news.age, SLACK))
            || is_within(news.since_opening, OPENING)
    }

    /// Closes a popup whose first page will never come, and returns from where no request could be stopped.
    fn stay_inside(&mut self, top: &str) -> Result<bool> {
        let Some(url) = self.news.as_ref().map(|news| news.url.clone()) else { return Ok(true) };
        let is_void =
            url == "about:blank" && self.bidi.as_ref().is_some_and(|bidi| bidi.heard().stayed.contains(top));
        let is_outside = !self.settings.allows(&url);
        self.signals.extend(
            is_outside.then(|| Signal::Blocked { origin: origin_of(&url), resource: Resource::Document }),
        );
        match (is_void || is_outside, self.windows.len() > 1) {
            (true, true) => self.close(top)?,
            (true, false) if is_outside => drop(self.send_within(CALL_LIMIT, "POST", "back", json!({}))?),
            _ => return Ok(true),
        }
        Ok(false)
    }

    pub fn catch_up(&mut self) {
        if let Some(bidi) = &mut self.bidi {
            bidi.call("session.status", json!({}));
            self.signals.append(&mut bidi.heard().signals);
        }
    }
}

impl Tabs for Browser {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn signals(&mut self) -> &mut Vec<Signal> {
        &mut self.signals
    }

    fn top(&self) -> Option<String> {
        self.windows.last().cloned()
    }

    fn kind_of_top(&self) -> WindowKind {
        if self.windows.len() > 1 { WindowKind::Popup } else { WindowKind::Main }
    }

    fn dialog(&self) -> Option<&Dialog> {
        self.dialog.as_ref()
    }

    fn call_page(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>> {
        self.relay(frame, name, arguments)
    }

    fn is_own(&mut self, frame: &str, parent: &str) -> Result<bool> {
        self.parents.insert(frame.to_owned(), parent.to_owned());
        let is_there = self.relay(frame, "nothing", json!([]))?.is_some();
        Ok(is_there && self.documents.get(frame).is_some_and(|(_, origin)| self.settings.is_own(origin)))
    }

    fn is_new(&mut self, frame: &str) -> bool {
        self.documents.get(frame).is_none_or(|(document, _)| self.known_documents.insert(document.clone()))
    }

    fn await_loading(&mut self) -> Result<()> {
        let (began, mut answered) = (Instant::now(), Instant::now());
        let limit = if self.has_had_step { self.settings.page_limit(false) } else { CALL_LIMIT };
        while began.elapsed() < limit {
            if let Some((frame, accept)) = self.chooser.take() {
                let (name, content) = samples::sample(&accept);
                self.relay(&frame, "chooseFile", json!([name, samples::media_type(&name), content]))?;
            }
            self.find_windows()?;
            let top = self.top().unwrap_or_default();
            if self.relay(&top, "nothing", json!([]))?.is_some() {
                answered = Instant::now();
            }
            if self.dialog.is_some()
                || answered.elapsed() > SLACK
                || (self.stay_inside(&top)? && !self.is_loading())
            {
                return Ok(());
            }
            std::thread::sleep(POLL);
        }
        let unanswered = self.bidi.as_ref().and_then(|bidi| bidi.heard().unanswered_page.take());
        let shown = self.news.as_ref().map(|news| news.url.clone()).unwrap_or_default();
        self.signals.push(unanswered.map_or(Signal::TimedOut { url: shown }, |url| Signal::Stalled { url }));
        self.send("POST", "execute/sync", json!({ "script": "stop()", "args": [] })).map(drop)
    }

    fn changes(&self) -> u64 {
        self.changes + self.bidi.as_ref().map_or(0, |bidi| bidi.heard().requests)
    }

    fn is_at_rest(&mut self, changes: u64, saw_page: bool) -> Result<bool> {
        self.catch_up();
        self.find_windows()?;
        let has_news = self.dialog.is_some() || self.chooser.is_some() || self.changes() != changes;
        let is_void = self
            .bidi
            .as_ref()
            .is_some_and(|bidi| self.windows.iter().skip(1).any(|popup| bidi.heard().stayed.remove(popup)));
        Ok(saw_page && !has_news && !is_void && !self.is_loading())
    }

    fn can_go_back(&mut self) -> Result<bool> {
        let previous = self.news.as_ref().map_or("", |news| &news.previous);
        Ok(match &self.bidi {
            Some(bidi) => bidi.heard().traffic.may_return_to(previous),
            None => Traffic::default().may_return_to(previous),
        })
    }

    /// It is fetched from here, with no cookies: a request of the page's would count as the app's.
    fn download(&mut self, url: &str) -> Download {
        let address = url.parse().ok().filter(|_| self.settings.allows(url) && !self.settings.avoids(url))?;
        let agent = http::agent(&address, self.settings.insecure);
        let answer =
            http::ask(&agent, ("GET", url), self.settings.headers_for(url), None, CODE_LIMIT).ok()?;
        (answer.status == 200).then_some((answer.text, answer.source_map))
    }
}
