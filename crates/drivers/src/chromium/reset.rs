//! Returns the browser to the state of a first visit. It keeps its process and its cache of files, which makes
//! this several times faster than a new browser context.

use serde_json::json;
use statewalk_ui::{DriverError, SystemEvent};

use super::browser::{Browser, EpisodeStage};
use super::events::targets::BrowserWindow;
use super::input::emulate;
use super::launch::BrowserSource;
use crate::web::CALL_LIMIT;
use crate::web::network::{BLANK_PATH, redirect_advice};
use crate::{Result, failed, text};

const STORAGE: &str = "local_storage,indexeddb,cache_storage,service_workers,file_systems";
const COOKIES_REFUSED: &str = "the browser refused the storage state's cookies; one has a name, value or domain that HTTP does not allow";

pub fn reset(browser: &mut Browser) -> Result<()> {
    browser.stage = EpisodeStage::Resetting { dialogs: 0 };
    let cleared = close_popups(browser).and_then(|window| clear(browser, &window).map(|()| window));
    browser.stage = EpisodeStage::Starting;
    open_start(browser, &cleared?)
}

/// Returns the main window.
fn close_popups(browser: &mut Browser) -> Result<BrowserWindow> {
    browser.catch_up()?;
    // Closing a window while its dialog is open can take the whole browser down.
    if let Some((session, _)) = browser.targets.dialog.take() {
        browser.call(&session, "Page.handleJavaScriptDialog", json!({ "accept": false }))?;
    }
    for popup in browser.targets.windows.clone().into_iter().skip(1) {
        browser.close_window(&popup.frame)?;
    }
    if browser.targets.windows.is_empty() {
        browser.open_main_window()?;
    }
    let main = browser.targets.windows.first().cloned();
    main.ok_or_else(|| failed("the browser opens no window"))
}

/// Leaves the app before clearing, since a page may save its state as it goes.
fn clear(browser: &mut Browser, window: &BrowserWindow) -> Result<()> {
    let session = &window.session;
    if browser.is_emulating {
        emulate(browser, SystemEvent::Online, window)?;
        emulate(browser, SystemEvent::Wide, window)?;
        browser.is_emulating = false;
    }
    browser.move_pointer_away(session);
    // What a page that was already open has stored is the user's, and stays.
    if matches!(browser.source, BrowserSource::OpenPage(_)) {
        navigate(browser, window, "about:blank")?;
    } else {
        clear_storage(browser, window)?;
    }
    if browser.settings.coverage {
        browser.restart_coverage(session);
    }
    browser.network.reset();
    browser.targets.pending.unnamed_frames.clear();
    browser.targets.pending.chooser = None;
    browser.take_signals();
    Ok(())
}

fn clear_storage(browser: &mut Browser, window: &BrowserWindow) -> Result<()> {
    let (settings, session) = (browser.settings.clone(), &window.session);
    let home = settings.start.origin().ascii_serialization();
    browser.send(session, "Network.setBypassServiceWorker", json!({ "bypass": true }));
    open_blank(browser, window, &home, "window.name = ''; sessionStorage.clear()")?;
    for origin in std::mem::take(&mut browser.targets.pending.origins) {
        let params = json!({ "origin": origin, "storageTypes": STORAGE });
        browser.call(session, "Storage.clearDataForOrigin", params)?;
    }
    browser.call(session, "Network.clearBrowserCookies", json!({}))?;

    if !settings.storage.cookies.is_empty() {
        let cookies = json!({ "cookies": settings.storage.cookies });
        browser.call(session, "Network.setCookies", cookies)?.ok_or_else(|| failed(COOKIES_REFUSED))?;
    }
    for stored in settings.storage.origins.iter().filter(|stored| settings.allows(&stored.origin)) {
        let items = stored.local_storage.iter();
        let script =
            items.map(|item| format!("localStorage.setItem({}, {});", json!(item.name), json!(item.value)));
        open_blank(browser, window, &stored.origin, &script.collect::<String>())?;
    }
    browser.send(session, "Network.setBypassServiceWorker", json!({ "bypass": false }));
    Ok(())
}

fn navigate(browser: &mut Browser, window: &BrowserWindow, url: &str) -> Result<()> {
    browser.call(&window.session, "Page.navigate", json!({ "url": url }))?;
    browser.wait_until(CALL_LIMIT, |browser| !browser.targets.is_loading()).map(drop)
}

fn open_blank(browser: &mut Browser, window: &BrowserWindow, origin: &str, script: &str) -> Result<()> {
    navigate(browser, window, &format!("{origin}{BLANK_PATH}"))?;
    browser.evaluate(&window.frame, script).map(drop)
}

fn open_start(browser: &mut Browser, window: &BrowserWindow) -> Result<()> {
    let url = browser.settings.start.to_string();
    let reply = browser.call_within(CALL_LIMIT, &window.session, "Page.navigate", json!({ "url": url }))?;
    let error = reply.as_ref().map(|reply| text(reply, "errorText"));
    let reason = match (error, redirect_advice(&browser.signals)) {
        // An error status with no body is still the app's answer.
        (Some("" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE"), _) => return Ok(()),
        (None, _) if browser.targets.dialog.is_some() => return Ok(()),
        (_, Some(advice)) => advice,
        (None, _) => format!("no answer came in {} s", CALL_LIMIT.as_secs()),
        (Some(error), _) => explained(error),
    };
    Err(DriverError::Unreachable { url, reason })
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
