//! Emulates system events: going offline, a narrow window, and hiding the page.

use serde_json::{Value, json};
use statewalk_ui::SystemEvent;

use super::browser::Browser;
use super::connection::BROWSER;
use super::events::targets::BrowserWindow;
use super::setup::metrics;
use crate::Result;
use crate::web::{BrowserPages, NARROW_WIDTH, VIEWPORT};

pub fn emulate(browser: &mut Browser, event: SystemEvent, window: &BrowserWindow) -> Result<bool> {
    let (method, params) = match event {
        SystemEvent::Offline | SystemEvent::Online => {
            let offline = event == SystemEvent::Offline;
            let conditions =
                json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
            ("Network.emulateNetworkConditions", conditions)
        }
        SystemEvent::Narrow => ("Emulation.setDeviceMetricsOverride", metrics(NARROW_WIDTH)),
        SystemEvent::Wide => ("Emulation.setDeviceMetricsOverride", metrics(VIEWPORT.0)),
        SystemEvent::Hide => return hide_and_show(browser, window).map(|()| true),
        SystemEvent::Landscape | SystemEvent::Portrait => return Ok(false),
    };
    browser.set_emulating(true);
    browser.call(&window.session, method, params)?;
    browser.ask::<Value>(&window.frame, "expectFrame", json!([])).map(|_| true)
}

/// A page whose focus is emulated is never hidden.
fn hide_and_show(browser: &mut Browser, window: &BrowserWindow) -> Result<()> {
    let found = browser.call(BROWSER, "Browser.getWindowForTarget", json!({ "targetId": window.frame }))?;
    let Some(found) = found else { return Ok(()) };
    for (is_shown, state) in [(false, "minimized"), (true, "normal")] {
        browser.call(
            &window.session,
            "Emulation.setFocusEmulationEnabled",
            json!({ "enabled": is_shown }),
        )?;
        let bounds = json!({ "windowId": found["windowId"], "bounds": { "windowState": state } });
        browser.call(BROWSER, "Browser.setWindowBounds", bounds)?;
        if browser.targets.dialog().is_none() {
            browser.ask::<Value>(&window.frame, "awaitVisibility", json!([is_shown]))?;
        }
    }
    Ok(())
}
