//! Builds the key events for a chord or a character, as a US keyboard sends them.

use serde_json::json;

use crate::keyboard::{function_key, named_key};
use crate::web::protocol::ProtocolCommand;

const MODIFIERS: [(&str, u8); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", 8)];
const SHIFT: u8 = 8;
/// The key that goes with shortcuts.
pub const COMMAND: &str = if cfg!(target_os = "macos") { "Meta" } else { "Control" };

/// The key, its code and its virtual key code.
const PUNCTUATION: [(&str, &str, u32); 9] = [
    (" ", "Space", 32),
    ("=", "Equal", 187),
    (",", "Comma", 188),
    ("-", "Minus", 189),
    (".", "Period", 190),
    ("/", "Slash", 191),
    ("?", "Slash", 191),
    ("[", "BracketLeft", 219),
    ("]", "BracketRight", 221),
];

/// The down and up events for a chord such as `Control+Shift+K`. A letter is a capital only with Shift.
pub fn chord(chord: &str) -> [ProtocolCommand; 2] {
    let (mut key, mut modifiers) = (chord, 0);
    while let Some((rest, bit)) =
        MODIFIERS.iter().find_map(|(name, bit)| Some((key.strip_prefix(name)?.strip_prefix('+')?, bit)))
    {
        (key, modifiers) = (rest, modifiers | bit);
    }
    match key {
        "Space" => events(" ", modifiers),
        "?" => events(key, modifiers | SHIFT),
        _ if key.len() == 1 && modifiers & SHIFT == 0 => events(&key.to_lowercase(), modifiers),
        _ => events(key, modifiers),
    }
}

pub fn modifier_bit(key: &str) -> u8 {
    MODIFIERS.iter().find(|(name, _)| *name == key).map_or(0, |(_, bit)| *bit)
}

pub fn character(character: char) -> [ProtocolCommand; 2] {
    events(&character.to_string(), if character.is_uppercase() { SHIFT } else { 0 })
}

/// Selects a field's content. On macOS the keys alone would not, so the editing command goes with them.
pub fn select_all() -> [ProtocolCommand; 2] {
    let mut events = chord(&format!("{COMMAND}+A"));
    events[0].1["commands"] = json!(["selectAll"]);
    events
}

fn events(key: &str, modifiers: u8) -> [ProtocolCommand; 2] {
    let (code, number) = code_of(key);
    let event = |kind: &str| json!({ "type": kind, "key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers });
    let typed = match key {
        _ if modifiers & !SHIFT != 0 => None,
        "Enter" => Some("\r"),
        _ => Some(key).filter(|key| key.chars().count() == 1),
    };
    let mut down = event(if typed.is_some() { "keyDown" } else { "rawKeyDown" });
    if let Some(text) = typed {
        down["text"] = text.into();
    }
    [down, event("keyUp")].map(|event| ("Input.dispatchKeyEvent", event))
}

fn code_of(key: &str) -> (String, u32) {
    let punctuation = PUNCTUATION.iter().find(|(name, ..)| *name == key);
    let named = named_key(key).map(|codes| codes.virtual_key).filter(|&number| number != 0);
    let number = named.or(function_key(key).map(|number| 111 + number));
    match (punctuation, number, key.to_ascii_uppercase().as_bytes()) {
        (Some((_, code, number)), ..) => ((*code).to_owned(), *number),
        (_, Some(number), _) => (key.to_owned(), number),
        (.., &[letter @ b'A'..=b'Z']) => (format!("Key{}", char::from(letter)), letter.into()),
        (.., &[digit @ b'0'..=b'9']) => (format!("Digit{key}"), digit.into()),
        _ => (String::new(), 0),
    }
}
