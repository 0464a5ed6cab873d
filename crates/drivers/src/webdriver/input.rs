//! Sends gestures as WebDriver's actions, and presses the browser's own buttons.

use std::time::Duration;

use serde_json::{Value, json};
use statewalk_ui::{Signal, SystemEvent};

use super::actions::{button, chord, holding, move_to, pointer, strokes};
use super::browser::Browser;
use crate::page::TargetPoint;
use crate::web::gestures::drag_path;
use crate::web::network::BLANK_PATH;
use crate::web::protocol::{Navigation, PointerAction, WidgetLocation};
use crate::web::{BrowserInput, BrowserPages, CALL_LIMIT, NARROW_WIDTH, VIEWPORT, sample_files};
use crate::{Result, text};

/// Performs the actions of one input source. A window that closes, or a document that goes, may fail the very action
/// that made it do so, and that is no refusal.
pub fn act(browser: &mut Browser, source: Value) -> Result<bool> {
    if browser.dialog().is_some() || !browser.enter_top()? {
        return Ok(browser.dialog().is_some());
    }
    let reply = browser.send_within(Duration::ZERO, "POST", "actions", json!({ "actions": [source] }))?;
    Ok(!reply.is_err_and(|error| ["move target out of bounds", "invalid argument"].contains(&&*error.code)))
}

pub fn set_width(browser: &mut Browser, width: u32) -> Result<bool> {
    let viewport = json!({ "context": browser.top(), "viewport": { "width": width, "height": VIEWPORT.1 } });
    let size = json!({ "width": width, "height": VIEWPORT.1 + 140 });
    Ok(browser.call_bidi("browsingContext.setViewport", viewport).is_some()
        || browser.send_within(CALL_LIMIT, "POST", "window/rect", size)?.is_ok())
}

/// The key that goes with shortcuts.
fn command_key(browser: &Browser) -> &'static str {
    let is_mac = text(&browser.session.capabilities, "platformName").to_lowercase().starts_with("mac");
    if is_mac { "Meta" } else { "Control" }
}

fn hide_and_show(browser: &mut Browser) -> Result<bool> {
    let opened = browser.send_within(CALL_LIMIT, "POST", "window/new", json!({ "type": "tab" }))?;
    let Ok(tab) = opened else { return Ok(false) };
    browser.close(text(&tab, "handle"))?;
    browser.enter_top()
}

impl BrowserInput for Browser {
    fn begin_step(&mut self) -> Result<()> {
        self.pages.has_had_step = true;
        self.bidi_state().iter_mut().for_each(|state| state.stayed.clear());
        Ok(())
    }

    fn point(&mut self, at: TargetPoint, action: PointerAction) -> Result<bool> {
        let presses = match action {
            PointerAction::Clicks(count) => (0..count).flat_map(|_| button(0)).collect(),
            PointerAction::RightClick => Vec::from(button(2)),
            PointerAction::ControlClick | PointerAction::ShiftClick => {
                let key =
                    if matches!(action, PointerAction::ShiftClick) { "Shift" } else { command_key(self) };
                holding(key).map(|held| act(self, held)).transpose()?;
                Vec::from(button(0))
            }
            PointerAction::Press => {
                let [down, _] = button(0);
                return act(self, pointer("mouse", [move_to(at.x, at.y), down]));
            }
            PointerAction::Release => Vec::new(),
            PointerAction::Wheel => {
                let turn = json!({ "type": "scroll", "x": at.x as i64, "y": at.y as i64, "deltaX": 0, "deltaY": at.distance.ceil() as i64 });
                return act(self, json!({ "type": "wheel", "id": "wheel", "actions": [turn] }));
            }
        };
        let done = act(self, pointer("mouse", [move_to(at.x, at.y)].into_iter().chain(presses)))?;
        // This lets go of all that is held. Without it, two clicks in a row would also be a double click.
        self.send("DELETE", "actions", Value::Null).map(|_| done)
    }

    fn press(&mut self, key: &str) -> Result<bool> {
        chord(key).map_or(Ok(false), |keys| act(self, keys))
    }

    fn replace_text(&mut self, frame: &str, pasted: &str, keys: &str) -> Result<bool> {
        self.press(&format!("{}+A", command_key(self)))?;
        if !pasted.is_empty() {
            self.call_page(frame, "insertText", json!([pasted]))?;
        } else if keys.len() != 1 {
            self.press("Delete")?;
        }
        keys.chars().try_fold(true, |is_done, key| Ok(is_done && act(self, strokes(&[key]))?))
    }

    fn drop_file(&mut self, _: TargetPoint, zone: &WidgetLocation, accept: &str) -> Result<bool> {
        let (name, content) = sample_files::sample(accept);
        let file = json!([zone.index, name, sample_files::media_type(&name), content]);
        Ok(self.ask(&zone.frames[0], "dropFile", file)? != Some(false))
    }

    fn drag(&mut self, from: TargetPoint, to: TargetPoint, dragged: &WidgetLocation) -> Result<bool> {
        let by = json!([dragged.index, { "x": to.x - from.x, "y": to.y - from.y }]);
        if self.ask(&dragged.frames[0], "dragAsHtml", by)? != Some(false) {
            return Ok(true);
        }
        let [down, up] = button(0);
        let moves = drag_path(from, to).map(|at| move_to(at.x, at.y));
        act(self, pointer("mouse", [move_to(from.x, from.y), down].into_iter().chain(moves).chain([up])))
    }

    fn go(&mut self, navigation: Navigation) -> Result<bool> {
        if matches!(navigation, Navigation::Reload)
            && let Some(window) = self.pages.windows.last().cloned()
            && self.ask(&window, "reloadThroughWorker", json!([]))? == Some(true)
        {
            return Ok(true);
        }
        let (path, body) = match navigation {
            Navigation::To(url) => ("url", json!({ "url": url.as_str() })),
            Navigation::Back => ("back", json!({})),
            Navigation::Reload => ("refresh", json!({})),
        };
        self.navigate(path, body).map(drop)?;
        // After a page has replaced itself, Firefox may name an entry of its history that is no longer there.
        if path == "back"
            && let Some(Value::String(url)) = self.send("GET", "url", Value::Null)?
            && url.ends_with(BLANK_PATH)
        {
            return self.navigate("forward", json!({})).map(|_| false);
        }
        Ok(true)
    }

    fn emulate(&mut self, event: SystemEvent) -> Result<bool> {
        self.pages.is_emulating = true;
        let done = match event {
            SystemEvent::Narrow => set_width(self, NARROW_WIDTH)?,
            SystemEvent::Wide => set_width(self, VIEWPORT.0)?,
            SystemEvent::Hide => hide_and_show(self)?,
            SystemEvent::Offline | SystemEvent::Online => {
                let conditions = (event == SystemEvent::Offline).then(|| json!({ "type": "offline" }));
                let params = json!({ "networkConditions": conditions });
                self.call_bidi("emulation.setNetworkConditions", params).is_some()
            }
            SystemEvent::Landscape | SystemEvent::Portrait => false,
        };
        if !done {
            self.signals().push(Signal::cannot(event));
        }
        self.call_page(&self.top().unwrap_or_default(), "expectFrame", json!([])).map(|_| done)
    }

    fn close_top(&mut self) -> Result<bool> {
        self.close(&self.top().unwrap_or_default()).map(|()| true)
    }

    fn answer_dialog(&mut self, accepts: bool, answer: &str) -> Result<bool> {
        if self.pages.dialog.take().is_some_and(|dialog| dialog.takes_text()) && accepts {
            self.send("POST", "alert/text", json!({ "text": answer }))?;
        }
        Ok(self.send("POST", if accepts { "alert/accept" } else { "alert/dismiss" }, json!({}))?.is_some())
    }
}
