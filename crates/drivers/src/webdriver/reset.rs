//! Returns the browser to the state of a first visit, and keeps its session.

use serde_json::{Value, json};
use statewalk_ui::{DriverError, ResourceKind, Signal, SystemEvent};
use url::Url;

use super::actions::{move_to, pointer};
use super::browser::Browser;
use super::client::CommandError;
use super::cookies;
use super::input::{act, set_width};
use crate::web::network::{BLANK_PATH, origin_of, redirect_advice};
use crate::web::{BrowserInput, BrowserPages, CALL_LIMIT, VIEWPORT};
use crate::{Result, failed};

/// A page may open one dialog after another.
const MOST_DIALOGS: usize = 10;

pub fn reset(browser: &mut Browser) -> Result<()> {
    let is_first = browser.begin_reset();
    close_popups(browser)?;
    if browser.pages.is_emulating {
        browser.emulate(SystemEvent::Online)?;
        set_width(browser, VIEWPORT.0)?;
        browser.pages.is_emulating = false;
    }
    // A pointer left where it was would hover over whatever the next page puts there.
    act(browser, pointer("mouse", [move_to(0.0, 0.0)]))?;
    clear(browser)?;
    if is_first {
        set_width(browser, VIEWPORT.0)?;
    }
    browser.catch_up();
    browser.signals().retain(|signal| is_first && matches!(signal, Signal::Limit { .. }));
    browser.end_reset();
    open_start(browser)
}

fn close_popups(browser: &mut Browser) -> Result<()> {
    browser.find_windows()?;
    for window in browser.pages.windows.clone().iter().rev() {
        for _ in 0..MOST_DIALOGS {
            browser.call_page(window, "nothing", json!([]))?;
            if browser.dialog().is_none() {
                break;
            }
            browser.answer_dialog(false, "")?;
        }
        if browser.dialog().is_some() {
            return Err(DriverError::Hung);
        } else if *window != browser.pages.windows[0] {
            browser.close(window)?;
        }
    }
    browser.find_windows()
}

/// Leaves the app before clearing, since a page may save its state as it goes.
fn clear(browser: &mut Browser) -> Result<()> {
    let (settings, window) = (browser.settings().clone(), browser.pages.windows[0].clone());
    // Where the server answers for the blank page, that may be an error page with no origin.
    if !browser.intercepts() {
        browser.call_page(&window, "clearStorage", json!([[]]))?;
        browser.send("DELETE", "cookie", Value::Null)?;
    }
    let origins: Vec<&Url> = settings.origins().collect();
    for (number, url) in origins.into_iter().rev().enumerate() {
        // A service worker may answer for the blank page with the app, which saves its state as it goes. By then the
        // worker has been removed.
        if clear_storage(browser, &window, url)? {
            clear_storage(browser, &window, url)?;
        }
        if browser.bidi_state().is_none() {
            browser.send("DELETE", "cookie", Value::Null)?;
        } else if number == 0 {
            browser.call_bidi("storage.deleteCookies", json!({}));
        }
        // WebDriver's own commands leave Chromium's partitioned cookies.
        if number == 0 && browser.session.capabilities["browserName"] != "firefox" {
            let vendor = if browser.session.capabilities["ms:edgeOptions"].is_null() { "goog" } else { "ms" };
            let command = json!({ "cmd": "Network.clearBrowserCookies", "params": {} });
            browser.send("POST", &format!("{vendor}/cdp/execute"), command)?;
        }
        for cookie in settings.storage.cookies.iter().filter(|cookie| cookie.is_for(url)) {
            if !cookies::add(browser, json!(cookie), url)? {
                return Err(failed(format!(
                    "the browser refused the cookie {:?} of the storage state",
                    cookie.name
                )));
            }
        }
    }
    Ok(())
}

/// Opens an origin's blank page, and clears its storage. Returns whether a service worker has answered for that page.
fn clear_storage(browser: &mut Browser, window: &str, url: &Url) -> Result<bool> {
    let origin = origin_of(url.as_str());
    let reply = browser.navigate("url", json!({ "url": format!("{origin}{BLANK_PATH}") }))?;
    if reply.is_err() && browser.dialog().is_some() {
        return Err(DriverError::Hung);
    }
    let items = json!([browser.settings().storage.items_of(&origin)]);
    Ok(browser.ask(window, "clearStorage", items)? == Some(true))
}

fn open_start(browser: &mut Browser) -> Result<()> {
    let url = browser.settings().start.to_string();
    let reply = browser.navigate("url", json!({ "url": url }))?;
    browser.catch_up();
    let is_answer = |signal: &Signal| matches!(signal, Signal::Http { resource: ResourceKind::Document, .. });
    let has_answered = browser.signals().iter().any(is_answer);
    let reason = match (reply, redirect_advice(browser.signals())) {
        (_, Some(advice)) => advice,
        (Ok(_), _) => return Ok(()),
        _ if has_answered || browser.dialog().is_some() => return Ok(()),
        (Err(CommandError { code, message }), _) => match code.as_str() {
            "timeout" => format!("no answer came in {} s", CALL_LIMIT.as_secs()),
            "insecure certificate" => "its certificate is not trusted; --insecure accepts it".to_owned(),
            _ => format!(
                "the page did not load; the app must run, and the browser's machine must reach it ({})",
                message.split('&').next().unwrap_or_default()
            ),
        },
    };
    Err(DriverError::Unreachable { url, reason })
}
