//! System events: the network, the window's width, and whether the page can be seen.

use serde_json::{Value, json};
use statewalk_ui::{DriverError, SystemEvent};

use super::browser::Browser;
use super::pipe::BROWSER;
use super::targets::Window;
use crate::web::hand::Outcome;
use crate::web::{NARROW, Tabs, VIEWPORT};

pub fn metrics(width: u32) -> Value {
    json!({ "width": width, "height": VIEWPORT.1, "deviceScaleFactor": 1, "mobile": false })
}

impl Browser {
    pub fn disturb(&mut self, event: SystemEvent, window: &Window) -> Outcome {
        let (method, params) = match event {
            SystemEvent::Offline | SystemEvent::Online => {
                let offline = event == SystemEvent::Offline;
                let conditions = json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
                ("Network.emulateNetworkConditions", conditions)
            }
            SystemEvent::Narrow => ("Emulation.setDeviceMetricsOverride", metrics(NARROW)),
            SystemEvent::Wide => ("Emulation.setDeviceMetricsOverride", metrics(VIEWPORT.0)),
            SystemEvent::Hide => return self.hide_and_show(window).map(Some),
            SystemEvent::Landscape | SystemEvent::Portrait => return Ok(None),
        };
        self.is_disturbed = true;
        self.call(&window.session, method, params)?;
        self.ask::<Value>(&window.frame, "expectFrame", json!([])).map(|_| Some(()))
    }

    pub fn restore_surroundings(&mut self, window: &Window) -> Result<(), DriverError> {
        if self.is_disturbed {
            self.disturb(SystemEvent::Online, window)?;
            self.disturb(SystemEvent::Wide, window)?;
            self.is_disturbed = false;
        }
        Ok(())
    }

    /// A page whose focus is emulated is never hidden.
    fn hide_and_show(&mut self, window: &Window) -> Result<(), DriverError> {
        let found = self.call(BROWSER, "Browser.getWindowForTarget", json!({ "targetId": window.frame }))?;
        let Some(found) = found else { return Ok(()) };
        for (is_shown, state) in [(false, "minimized"), (true, "normal")] {
            self.call(&window.session, "Emulation.setFocusEmulationEnabled", json!({ "enabled": is_shown }))?;
            let bounds = json!({ "windowId": found["windowId"], "bounds": { "windowState": state } });
            self.call(BROWSER, "Browser.setWindowBounds", bounds)?;
            if self.targets.dialog.is_none() {
                self.ask::<Value>(&window.frame, "awaitVisibility", json!([is_shown]))?;
            }
        }
        Ok(())
    }
}
