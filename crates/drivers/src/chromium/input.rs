//! Sends input events, presses the browser's own buttons, and emulates system events such as going offline.
//!
//! Events are sent in one go, and only the last is awaited: Chromium acknowledges a mouse move only on the next frame.

use std::time::Duration;

use serde_json::{Value, json};
use statewalk_ui::SystemEvent;

use super::browser::{Browser, EpisodeStage};
use super::connection::BROWSER;
use super::events::targets::{BrowserWindow, LoadPhase};
use super::setup::metrics;
use super::{keys, pages};
use crate::Result;
use crate::page::TargetPoint;
use crate::web::gestures::drag_path;
use crate::web::protocol::{Navigation, PointerAction, ProtocolCommand, WidgetLocation};
use crate::web::{BrowserInput, BrowserPages, CALL_LIMIT, NARROW_WIDTH, VIEWPORT};

fn mouse(kind: &str, at: TargetPoint, button: &str, clicks: u8) -> ProtocolCommand {
    let buttons = match (kind, button) {
        ("mouseReleased", _) | (_, "none") => 0,
        (_, "left") => 1,
        _ => 2,
    };
    let event = json!({ "type": kind, "x": at.x, "y": at.y, "button": button, "buttons": buttons, "clickCount": clicks });
    ("Input.dispatchMouseEvent", event)
}

fn clicks(at: TargetPoint, button: &str, count: u8) -> Vec<ProtocolCommand> {
    let presses = (1..=count)
        .flat_map(|nth| [mouse("mousePressed", at, button, nth), mouse("mouseReleased", at, button, nth)]);
    std::iter::once(mouse("mouseMoved", at, "none", 0)).chain(presses).collect()
}

fn click_holding(key: &str, at: TargetPoint) -> Vec<ProtocolCommand> {
    let ([mut down, up], mut events) = (keys::chord(key), clicks(at, "left", 1));
    for (_, event) in events.iter_mut().chain([&mut down]) {
        event["modifiers"] = keys::modifier_bit(key).into();
    }
    [vec![down], events, vec![up]].concat()
}

fn dispatch(browser: &mut Browser, events: impl IntoIterator<Item = ProtocolCommand>) -> Result<bool> {
    let Some(session) = browser.targets.top().map(|window| window.session.clone()) else { return Ok(false) };
    let mut events = events.into_iter().peekable();
    while let (Some((method, params)), None) = (events.next(), browser.dialog()) {
        if events.peek().is_some() {
            browser.send(&session, method, params);
        } else {
            browser.call(&session, method, params)?;
        }
    }
    Ok(true)
}

fn drop_data(browser: &mut Browser, data: &Value, at: TargetPoint) -> Result<bool> {
    for kind in ["dragEnter", "dragOver", "drop"] {
        let event = json!({ "type": kind, "x": at.x, "y": at.y, "data": data });
        dispatch(browser, [("Input.dispatchDragEvent", event)])?;
    }
    Ok(true)
}

impl BrowserInput for Browser {
    fn begin_step(&mut self) -> Result<()> {
        self.catch_up()?;
        self.stage = EpisodeStage::Acting;
        self.network.set_provoked(false);
        if self.dialog().is_none()
            && let Some(window) = self.targets.windows.last_mut()
        {
            window.touched = true;
        }
        Ok(())
    }

    fn point(&mut self, at: TargetPoint, action: PointerAction) -> Result<bool> {
        match action {
            PointerAction::Clicks(count) => dispatch(self, clicks(at, "left", count)),
            PointerAction::RightClick => dispatch(self, clicks(at, "right", 1)),
            PointerAction::ControlClick => dispatch(self, click_holding(keys::COMMAND, at)),
            PointerAction::ShiftClick => dispatch(self, click_holding("Shift", at)),
            PointerAction::Press => {
                dispatch(self, [mouse("mouseMoved", at, "none", 0), mouse("mousePressed", at, "left", 1)])
            }
            PointerAction::Release => dispatch(self, [mouse("mouseReleased", at, "left", 1)]),
            PointerAction::Wheel => {
                let wheel =
                    json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": 0, "deltaY": at.distance });
                dispatch(self, [("Input.dispatchMouseEvent", wheel)])
            }
        }
    }

    fn press(&mut self, key: &str) -> Result<bool> {
        dispatch(self, keys::chord(key))
    }

    fn replace_text(&mut self, _: &str, pasted: &str, keys: &str) -> Result<bool> {
        let mut events = Vec::from(keys::select_all());
        if !pasted.is_empty() {
            events.push(("Input.insertText", json!({ "text": pasted })));
        } else if keys.len() != 1 {
            events.extend(keys::chord("Delete"));
        }
        events.extend(keys.chars().flat_map(keys::character));
        dispatch(self, events)
    }

    fn drop_file(&mut self, at: TargetPoint, _: &WidgetLocation, accept: &str) -> Result<bool> {
        let data =
            json!({ "items": [], "files": [pages::sample_path(self, accept)?], "dragOperationsMask": 1 });
        drop_data(self, &data, at)
    }

    /// The same input serves both kinds of drag, because the browser reports when the page begins an HTML drag.
    fn drag(&mut self, from: TargetPoint, to: TargetPoint, _: &WidgetLocation) -> Result<bool> {
        self.targets.pending.drag_data = None;
        dispatch(self, [mouse("mouseMoved", from, "none", 0), mouse("mousePressed", from, "left", 1)])?;
        for at in drag_path(from, to) {
            dispatch(self, [mouse("mouseMoved", at, "left", 0)])?;
            if let Some(data) = self.targets.pending.drag_data.take() {
                drop_data(self, &data, to)?;
                break;
            }
        }
        dispatch(self, [mouse("mouseReleased", to, "left", 1)])
    }

    fn await_chooser(&mut self) -> Result<()> {
        self.wait_until(Duration::from_millis(500), |browser| browser.targets.pending.chooser.is_some())
            .map(drop)
    }

    fn go(&mut self, navigation: Navigation) -> Result<bool> {
        let (method, params) = match navigation {
            Navigation::To(url) => ("Page.navigate", json!({ "url": url.as_str() })),
            Navigation::Reload => ("Page.reload", json!({})),
            Navigation::Back => {
                ("Page.navigateToHistoryEntry", json!({ "entryId": pages::previous_entry(self)? }))
            }
        };
        let Some(window) = self.targets.top().cloned() else { return Ok(false) };
        self.targets.advance(&window.frame, LoadPhase::Requested);
        self.call(&window.session, method, params).map(|_| true)
    }

    fn emulate(&mut self, event: SystemEvent) -> Result<bool> {
        self.targets.top().cloned().map_or(Ok(false), |window| emulate(self, event, &window))
    }

    fn close_top(&mut self) -> Result<bool> {
        self.top().map_or(Ok(false), |frame| self.close_window(&frame).map(|()| true))
    }

    fn answer_dialog(&mut self, accepts: bool, answer: &str) -> Result<bool> {
        let Some((session, dialog)) = &self.targets.dialog else { return Ok(false) };
        let (session, leaves_page) = (session.clone(), dialog.leaves_page());
        let answer = json!({ "accept": accepts, "promptText": answer });
        self.send(&session, "Page.handleJavaScriptDialog", answer);
        if leaves_page && let Some(frame) = self.top() {
            self.targets.loading.remove(&frame);
            if accepts {
                self.targets.advance(&frame, LoadPhase::Requested);
            }
        }
        let opened = self.targets.dialogs_opened;
        let is_closed =
            |browser: &Self| browser.targets.dialog.is_none() || browser.targets.dialogs_opened != opened;
        self.wait_until(CALL_LIMIT, is_closed).map(|_| true)
    }
}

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
    browser.is_emulating = true;
    browser.call(&window.session, method, params)?;
    browser.ask::<Value>(&window.frame, "expectFrame", json!([])).map(|_| true)
}

/// A page whose focus is emulated is never hidden.
fn hide_and_show(browser: &mut Browser, window: &BrowserWindow) -> Result<()> {
    let found = browser.call(BROWSER, "Browser.getWindowForTarget", json!({ "targetId": window.frame }))?;
    let Some(found) = found else { return Ok(()) };
    for (is_shown, state) in [(false, "minimized"), (true, "normal")] {
        let focus = json!({ "enabled": is_shown });
        browser.call(&window.session, "Emulation.setFocusEmulationEnabled", focus)?;
        let bounds = json!({ "windowId": found["windowId"], "bounds": { "windowState": state } });
        browser.call(BROWSER, "Browser.setWindowBounds", bounds)?;
        if browser.targets.dialog.is_none() {
            browser.ask::<Value>(&window.frame, "awaitVisibility", json!([is_shown]))?;
        }
    }
    Ok(())
}
