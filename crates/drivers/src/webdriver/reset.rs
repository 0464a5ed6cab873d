//! Returns the browser to that of a first visit, and keeps its session.

use serde_json::{Value, json};
use statewalk_ui::{DriverError, Resource, Signal, SystemEvent};
use url::Url;

use super::browser::Browser;
use super::client::Fault;
use super::input::{move_to, pointer};
use crate::Result;
use crate::web::{BLANK_PATH, CALL_LIMIT, Controls, VIEWPORT, origin_of};

/// A page may open one dialog after another.
const MOST_DIALOGS: usize = 10;

impl Browser {
    pub fn reset(&mut self) -> Result<()> {
        let is_first = self.documents.is_empty();
        self.has_had_step = false;
        self.close_popups()?;
        if std::mem::take(&mut self.is_disturbed) {
            self.cause(SystemEvent::Online)?;
            self.set_width(VIEWPORT.0)?;
            self.is_disturbed = false;
        }
        // A pointer left where it was would hover over whatever the next page puts there.
        self.act(pointer("mouse", [move_to(0.0, 0.0)]))?;
        self.clear()?;
        if is_first {
            self.set_width(VIEWPORT.0)?;
        }
        self.catch_up();
        self.signals.retain(|signal| is_first && matches!(signal, Signal::Limit { .. }));
        self.bidi.iter().for_each(|bidi| bidi.heard().forget_all());
        self.documents.retain(|frame, _| self.windows.contains(frame));
        (self.parents, self.known_documents, self.chooser) = Default::default();
        self.open_start()
    }

    fn close_popups(&mut self) -> Result<()> {
        self.find_windows()?;
        for window in self.windows.clone().iter().rev() {
            for _ in 0..MOST_DIALOGS {
                self.relay(window, "nothing", json!([]))?;
                if self.dialog.is_none() {
                    break;
                }
                self.answer_dialog(false, "")?;
            }
            if self.dialog.is_some() {
                return Err(DriverError::Hung);
            } else if *window != self.windows[0] {
                self.close(window)?;
            }
        }
        self.find_windows()
    }

    /// Leaves the app before clearing, since a page may save its state as it goes.
    fn clear(&mut self) -> Result<()> {
        let (settings, window) = (self.settings.clone(), self.windows[0].clone());
        // Where the server answers for the blank page, that may be an error page with no origin.
        if !self.intercepts {
            self.relay(&window, "clearStorage", json!([[]]))?;
            self.send("DELETE", "cookie", Value::Null)?;
        }
        let origins: Vec<&Url> = settings.origins().collect();
        for (number, url) in origins.into_iter().rev().enumerate() {
            let origin = origin_of(url.as_str());
            if self.navigate("url", json!({ "url": format!("{origin}{BLANK_PATH}") }))?.is_err()
                && self.dialog.is_some()
            {
                return Err(DriverError::Hung);
            }
            self.relay(&window, "clearStorage", json!([settings.storage.items_of(&origin)]))?;
            match &mut self.bidi {
                Some(bidi) if number == 0 => drop(bidi.call("storage.deleteCookies", json!({}))),
                Some(_) => {}
                None => drop(self.send("DELETE", "cookie", Value::Null)?),
            }
            for cookie in settings.storage.cookies.iter().filter(|cookie| cookie.is_for(url)) {
                self.send("POST", "cookie", json!({ "cookie": cookie }))?.ok_or_else(|| {
                    DriverError::Environment("the browser refused a cookie of the storage state".to_owned())
                })?;
            }
        }
        Ok(())
    }

    fn open_start(&mut self) -> Result<()> {
        let url = self.settings.start.to_string();
        let reply = self.navigate("url", json!({ "url": url }))?;
        self.catch_up();
        let left_for = self.signals.iter().find_map(|signal| match signal {
            Signal::Blocked { origin, resource: Resource::Document } => Some(origin),
            _ => None,
        });
        let has_answered = self
            .signals
            .iter()
            .any(|signal| matches!(signal, Signal::Http { resource: Resource::Document, .. }));
        let reason = match (reply, left_for) {
            (_, Some(origin)) => {
                format!("it redirects to {origin}; add --allow-origin {origin}, or start there")
            }
            (Ok(_), _) => return Ok(()),
            _ if has_answered || self.dialog.is_some() => return Ok(()),
            (Err(Fault { code, .. }), _) if code == "timeout" => {
                format!("no answer came in {} s", CALL_LIMIT.as_secs())
            }
            (Err(Fault { code, .. }), _) if code == "insecure certificate" => {
                "its certificate is not trusted; --insecure accepts it".to_owned()
            }
            (Err(Fault { message, .. }), _) => {
                format!(
                    "the page did not load; the app must run, and the browser's machine must reach it ({})",
                    message.split('&').next().unwrap_or_default()
                )
            }
        };
        Err(DriverError::Unreachable { url, reason })
    }
}
