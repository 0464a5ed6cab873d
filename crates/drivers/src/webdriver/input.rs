//! Gestures as WebDriver's actions, and the browser's own buttons.

use serde_json::{Value, json};
use statewalk_ui::{Signal, SystemEvent};

use super::browser::Browser;
use super::client::Reply;
use crate::page::Aim;
use crate::web::hand::{DRAG_STOPS, Outcome, Pointing, Way, along};
use crate::web::{BLANK_PATH, CALL_LIMIT, Controls, NARROW, Source, Tabs, VIEWPORT};
use crate::{Result, text};

/// The specification's characters for keys. Those of F1 to F12 follow one another.
const KEYS: [(&str, char); 19] = [
    ("Backspace", '\u{e003}'),
    ("Tab", '\u{e004}'),
    ("Enter", '\u{e006}'),
    ("Shift", '\u{e008}'),
    ("Control", '\u{e009}'),
    ("Alt", '\u{e00a}'),
    ("Escape", '\u{e00c}'),
    ("Space", ' '),
    ("PageUp", '\u{e00e}'),
    ("PageDown", '\u{e00f}'),
    ("End", '\u{e010}'),
    ("Home", '\u{e011}'),
    ("ArrowLeft", '\u{e012}'),
    ("ArrowUp", '\u{e013}'),
    ("ArrowRight", '\u{e014}'),
    ("ArrowDown", '\u{e015}'),
    ("Insert", '\u{e016}'),
    ("Delete", '\u{e017}'),
    ("Meta", '\u{e03d}'),
];
const F1: u32 = 0xe031;

/// A letter is a capital only with Shift.
fn keys_of(chord: &str) -> Option<Vec<char>> {
    let key = |name: &str| {
        let function = name
            .strip_prefix('F')
            .and_then(|number| number.parse::<u32>().ok())
            .filter(|number| (1..=12).contains(number));
        let named = KEYS.iter().find(|(own, _)| *own == name).map(|(_, key)| *key);
        let plain = name
            .parse::<char>()
            .ok()
            .map(|key| if chord.contains("Shift") { key } else { key.to_ascii_lowercase() });
        named.or(function.and_then(|number| char::from_u32(F1 + number - 1))).or(plain)
    };
    crate::keys_in(chord).map(key).collect()
}

/// The source of actions that holds the keys down in turn, and lets them go.
pub fn chord(chord: &str) -> Option<Value> {
    Some(strokes(&keys_of(chord)?))
}

fn strokes(keys: &[char]) -> Value {
    let down = keys.iter().map(|key| json!({ "type": "keyDown", "value": key }));
    let up = keys.iter().rev().map(|key| json!({ "type": "keyUp", "value": key }));
    json!({ "type": "key", "id": "keys", "actions": down.chain(up).collect::<Value>() })
}

pub fn move_to(x: f64, y: f64) -> Value {
    json!({ "type": "pointerMove", "x": x as i64, "y": y as i64, "duration": 0 })
}

pub fn button(number: u8) -> [Value; 2] {
    ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": number }))
}

/// `kind` is `mouse` or `touch`.
pub fn pointer(kind: &str, actions: impl IntoIterator<Item = Value>) -> Value {
    json!({ "type": "pointer", "id": kind, "parameters": { "pointerType": kind }, "actions": Value::from_iter(actions) })
}

impl Browser {
    /// A window that closes, or a document that goes, may fail the very action that made it do so.
    pub fn act(&mut self, source: Value) -> Outcome {
        if self.dialog.is_some() || !self.enter_top()? {
            return Ok(self.dialog.as_ref().map(drop));
        }
        let reply =
            self.send_within(Default::default(), "POST", "actions", json!({ "actions": [source] }))?;
        let is_refused = reply.is_err_and(|fault| {
            matches!(fault.code.as_str(), "move target out of bounds" | "invalid argument")
        });
        Ok((!is_refused).then_some(()))
    }

    pub fn navigate(&mut self, path: &str, body: Value) -> Result<Reply> {
        self.enter_top()?;
        self.bidi.iter().for_each(|bidi| bidi.heard().is_navigating = true);
        let reply = self.send_within(CALL_LIMIT, "POST", path, body);
        self.bidi.iter().for_each(|bidi| bidi.heard().is_navigating = false);
        reply
    }

    pub fn set_width(&mut self, width: u32) -> Outcome {
        let viewport = json!({ "context": self.top(), "viewport": { "width": width, "height": VIEWPORT.1 } });
        if self.bidi.as_mut().and_then(|bidi| bidi.call("browsingContext.setViewport", viewport)).is_some() {
            return Ok(Some(()));
        }
        let size = json!({ "width": width, "height": VIEWPORT.1 + 140 });
        Ok(self.send_within(CALL_LIMIT, "POST", "window/rect", size)?.ok().map(drop))
    }

    fn hide_and_show(&mut self) -> Outcome {
        let Some(tab) = self.send_within(CALL_LIMIT, "POST", "window/new", json!({ "type": "tab" }))?.ok()
        else {
            return Ok(None);
        };
        self.close(text(&tab, "handle"))?;
        Ok(self.enter_top()?.then_some(()))
    }
}

impl Controls for Browser {
    fn reach_out(&mut self) -> Result<()> {
        self.bidi.iter().for_each(|bidi| bidi.heard().stayed.clear());
        Ok(())
    }

    fn point(&mut self, at: Aim, how: Pointing) -> Outcome {
        let presses = match how {
            Pointing::Clicks(count) => (0..count).flat_map(|_| button(0)).collect(),
            Pointing::RightClick => Vec::from(button(2)),
            Pointing::Wheel => {
                let turn = json!({ "type": "scroll", "x": at.x as i64, "y": at.y as i64, "deltaX": 0, "deltaY": at.distance.ceil() as i64 });
                return self.act(json!({ "type": "wheel", "id": "wheel", "actions": [turn] }));
            }
        };
        let done = self.act(pointer("mouse", [move_to(at.x, at.y)].into_iter().chain(presses)))?;
        // Otherwise two clicks in a row would be a double click.
        self.send("DELETE", "actions", Value::Null).map(|_| done)
    }

    fn press(&mut self, key: &str) -> Outcome {
        chord(key).map_or(Ok(None), |keys| self.act(keys))
    }

    fn enter(&mut self, frame: &str, pasted: &str, last: Option<char>) -> Outcome {
        let is_mac = text(&self.session.capabilities, "platformName").to_lowercase().starts_with("mac");
        self.press(if is_mac { "Meta+A" } else { "Control+A" })?;
        if !pasted.is_empty() {
            self.relay(frame, "insertText", json!([pasted]))?;
        }
        match last {
            Some(last) => self.act(strokes(&[last])),
            None if pasted.is_empty() => self.press("Delete"),
            None => Ok(Some(())),
        }
    }

    fn drag(&mut self, from: Aim, to: Aim, source: &Source) -> Outcome {
        let by = json!([source.index, { "x": to.x - from.x, "y": to.y - from.y }]);
        if self.ask(&source.frames[0], "dragAsHtml", by)? != Some(false) {
            return Ok(Some(()));
        }
        let ([down, up], way) = (button(0), DRAG_STOPS.map(|share| along(from, to, share)));
        let moves = way.map(|at| move_to(at.x, at.y));
        self.act(pointer("mouse", [move_to(from.x, from.y), down].into_iter().chain(moves).chain([up])))
    }

    fn await_chooser(&mut self) -> Result<()> {
        Ok(())
    }

    fn go(&mut self, way: Way) -> Outcome {
        let (path, body) = match way {
            Way::To(url) => ("url", json!({ "url": url.as_str() })),
            Way::Back => ("back", json!({})),
            Way::Reload => ("refresh", json!({})),
        };
        self.navigate(path, body).map(drop)?;
        // After a page has replaced itself, Firefox may name an entry of its history that is no longer there.
        let url = if path == "back" {
            self.send("GET", "url", Value::Null)?.unwrap_or_default()
        } else {
            Value::Null
        };
        match url.as_str().is_some_and(|url| url.ends_with(BLANK_PATH)) {
            true => self.navigate("forward", json!({})).map(|_| None),
            false => Ok(Some(())),
        }
    }

    fn cause(&mut self, event: SystemEvent) -> Outcome {
        self.is_disturbed = true;
        let done = match event {
            SystemEvent::Narrow => self.set_width(NARROW)?,
            SystemEvent::Wide => self.set_width(VIEWPORT.0)?,
            SystemEvent::Hide => self.hide_and_show()?,
            SystemEvent::Offline | SystemEvent::Online => {
                let conditions = (event == SystemEvent::Offline).then(|| json!({ "type": "offline" }));
                let params = json!({ "networkConditions": conditions });
                self.bidi
                    .as_mut()
                    .and_then(|bidi| bidi.call("emulation.setNetworkConditions", params))
                    .map(drop)
            }
            SystemEvent::Landscape | SystemEvent::Portrait => None,
        };
        self.signals.extend(done.is_none().then(|| Signal::cannot(event)));
        self.relay(&self.top().unwrap_or_default(), "expectFrame", json!([])).map(|_| done)
    }

    fn close_top(&mut self) -> Outcome {
        self.close(&self.top().unwrap_or_default()).map(Some)
    }

    fn answer_dialog(&mut self, accepts: bool, answer: &str) -> Outcome {
        if self.dialog.take().is_some_and(|dialog| dialog.takes_text()) && accepts {
            self.send("POST", "alert/text", json!({ "text": answer }))?;
        }
        Ok(self.send("POST", if accepts { "alert/accept" } else { "alert/dismiss" }, json!({}))?.map(drop))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_chord_is_its_keys_in_order() {
        let keys = |chord| super::keys_of(chord).map(String::from_iter);
        assert_eq!(keys("Control+K").as_deref(), Some("\u{e009}k"));
        assert_eq!(keys("Control++").as_deref(), Some("\u{e009}+"));
        assert_eq!(keys("Shift+F2").as_deref(), Some("\u{e008}\u{e032}"));
        assert_eq!((keys("Nonsense"), keys("")), (None, None));
    }
}
