//! Returns the browser to that of a first visit. It keeps its process and its cache of files, which makes
//! this several times faster than a new browser context.

use serde_json::json;
use statewalk_ui::{DriverError, Resource, Signal};

use super::BrowserSource;
use super::browser::Browser;
use super::targets::Window;
use crate::text;
use crate::web::BLANK_PATH;
use crate::web::CALL_LIMIT;

const STORAGE: &str = "local_storage,indexeddb,cache_storage,service_workers,file_systems";

impl Browser {
    pub fn reset(&mut self) -> Result<(), DriverError> {
        (self.targets.resetting, self.targets.has_had_step) = (Some(0), false);
        let cleared = self.close_popups().and_then(|window| self.clear(&window).map(|()| window));
        self.targets.resetting = None;
        self.open_start(&cleared?)
    }

    /// Returns the main window.
    fn close_popups(&mut self) -> Result<Window, DriverError> {
        self.catch_up()?;
        // Closing a window while its dialog is open can take the whole browser down.
        if let Some((session, _)) = self.targets.dialog.take() {
            self.call(&session, "Page.handleJavaScriptDialog", json!({ "accept": false }))?;
        }
        for popup in self.targets.windows.clone().iter().skip(1) {
            self.close_window(&popup.frame)?;
        }
        if self.targets.windows.is_empty() {
            self.open_main_window()?;
        }
        let main = self.targets.windows.first().cloned();
        main.ok_or_else(|| DriverError::Environment("the browser opens no window".to_owned()))
    }

    /// Leaves the app before clearing, since a page may save its state as it goes.
    fn clear(&mut self, window: &Window) -> Result<(), DriverError> {
        let session = &window.session;
        self.restore_surroundings(window)?;
        // A pointer left where it was would hover over whatever the next page puts there.
        self.send(session, "Input.dispatchMouseEvent", json!({ "type": "mouseMoved", "x": -1, "y": -1 }));
        // What a page that was open has stored is the user's.
        if !matches!(self.source, BrowserSource::OpenPage(_)) {
            self.clear_storage(window)?;
        } else {
            self.call(session, "Page.navigate", json!({ "url": "about:blank" }))?;
            self.wait_until(CALL_LIMIT, |browser| !browser.targets.is_loading())?;
        }
        if self.settings.coverage {
            self.restart_coverage(session);
        }
        self.network.forget_all();
        self.targets.unnamed.clear();
        self.targets.chooser = None;
        self.take_signals();
        Ok(())
    }

    fn clear_storage(&mut self, window: &Window) -> Result<(), DriverError> {
        let (settings, session) = (self.settings.clone(), &window.session);
        let home = settings.start.origin().ascii_serialization();
        self.send(session, "Network.setBypassServiceWorker", json!({ "bypass": true }));
        self.open_blank(window, &home, "window.name = ''; sessionStorage.clear()")?;
        for origin in std::mem::take(&mut self.targets.origins) {
            self.call(
                session,
                "Storage.clearDataForOrigin",
                json!({ "origin": origin, "storageTypes": STORAGE }),
            )?;
        }
        self.call(session, "Network.clearBrowserCookies", json!({}))?;

        if !settings.storage.cookies.is_empty() {
            let set =
                self.call(session, "Network.setCookies", json!({ "cookies": settings.storage.cookies }))?;
            set.ok_or_else(|| {
                DriverError::Environment("the browser refused the storage state's cookies; one has a name, value or domain that HTTP does not allow".to_owned())
            })?;
        }
        for stored in settings.storage.origins.iter().filter(|stored| settings.allows(&stored.origin)) {
            let items = stored.local_storage.iter();
            let script = items
                .map(|item| format!("localStorage.setItem({}, {});", json!(item.name), json!(item.value)));
            self.open_blank(window, &stored.origin, &script.collect::<String>())?;
        }
        self.send(session, "Network.setBypassServiceWorker", json!({ "bypass": false }));
        Ok(())
    }

    fn open_blank(&mut self, window: &Window, origin: &str, script: &str) -> Result<(), DriverError> {
        self.call(&window.session, "Page.navigate", json!({ "url": format!("{origin}{BLANK_PATH}") }))?;
        self.wait_until(CALL_LIMIT, |browser| !browser.targets.is_loading())?;
        self.evaluate(&window.frame, script).map(drop)
    }

    fn open_start(&mut self, window: &Window) -> Result<(), DriverError> {
        let url = self.settings.start.to_string();
        let reply = self.call_within(CALL_LIMIT, &window.session, "Page.navigate", json!({ "url": url }))?;
        let left_for = self.signals.iter().find_map(|signal| match signal {
            Signal::Blocked { origin, resource: Resource::Document } => Some(origin),
            _ => None,
        });
        let reason = match (reply.as_ref().map(|reply| text(reply, "errorText")), left_for) {
            // An error status with no body is still the app's answer.
            (Some("" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE"), _) => return Ok(()),
            (None, _) if self.targets.dialog.is_some() => return Ok(()),
            (_, Some(origin)) => {
                format!("it redirects to {origin}; add --allow-origin {origin}, or start there")
            }
            (None, _) => format!("no answer came in {} s", CALL_LIMIT.as_secs()),
            (Some(error), _) => explained(error),
        };
        Err(DriverError::Unreachable { url, reason })
    }
}

fn explained(error: &str) -> String {
    let meaning = match error {
        "net::ERR_CONNECTION_REFUSED" => "nothing listens there; start the app, or give --start",
        "net::ERR_NAME_NOT_RESOLVED" => "there is no such host",
        "net::ERR_UNSAFE_PORT" => "browsers refuse this port; serve the app on another",
        "net::ERR_ABORTED" => "it is a download or has no content",
        "net::ERR_SSL_PROTOCOL_ERROR" => "it does not speak TLS; try http://",
        "net::ERR_INVALID_AUTH_CREDENTIALS" => {
            "it answered 401, and asks for HTTP authentication; give --username and --password-env"
        }
        _ if error.contains("_CERT_") => "its certificate is not trusted; --insecure accepts it",
        _ => "the page did not load",
    };
    format!("{meaning} ({error})")
}
