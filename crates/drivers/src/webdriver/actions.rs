//! Builds the input sources of WebDriver's `actions` command, for browsers and for Appium.

use serde_json::{Value, json};

use crate::keyboard::{function_key, keys_in, named_key};

/// The specification's character for F1. Those of F2 to F12 follow it.
const F1: u32 = 0xe031;

/// A letter is a capital only with Shift.
fn keys_of(chord: &str) -> Option<Vec<char>> {
    let key = |name: &str| match (named_key(name), function_key(name)) {
        (Some(codes), _) => Some(codes.webdriver),
        (_, Some(number @ 1..=12)) => char::from_u32(F1 + number - 1),
        _ if chord.contains("Shift") => name.parse().ok(),
        _ => name.to_ascii_lowercase().parse().ok(),
    };
    keys_in(chord).map(key).collect()
}

/// The source of actions that holds the keys down in turn, and lets them go.
pub fn chord(chord: &str) -> Option<Value> {
    Some(strokes(&keys_of(chord)?))
}

/// The source of actions that presses a named key, and leaves it down.
pub fn holding(key: &str) -> Option<Value> {
    let down = json!({ "type": "keyDown", "value": named_key(key)?.webdriver });
    Some(json!({ "type": "key", "id": "keys", "actions": [down] }))
}

pub fn strokes(keys: &[char]) -> Value {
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
