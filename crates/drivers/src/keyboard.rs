//! The keys that a chord such as `Control+Shift+K` can name, and their codes in each protocol.

#[derive(Clone, Copy)]
pub struct KeyCodes {
    /// The Windows virtual key code, which DevTools takes. It is 0 for a modifier, which DevTools takes as a flag.
    pub virtual_key: u32,
    pub webdriver: char,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub x11: u32,
}

const NAMED_KEYS: [(&str, u32, char, u32); 19] = [
    ("Alt", 0, '\u{e00a}', 0xffe9),
    ("Control", 0, '\u{e009}', 0xffe3),
    ("Meta", 0, '\u{e03d}', 0xffeb),
    ("Shift", 0, '\u{e008}', 0xffe1),
    ("Backspace", 8, '\u{e003}', 0xff08),
    ("Tab", 9, '\u{e004}', 0xff09),
    ("Enter", 13, '\u{e006}', 0xff0d),
    ("Escape", 27, '\u{e00c}', 0xff1b),
    ("Space", 32, ' ', 0x20),
    ("PageUp", 33, '\u{e00e}', 0xff55),
    ("PageDown", 34, '\u{e00f}', 0xff56),
    ("End", 35, '\u{e010}', 0xff57),
    ("Home", 36, '\u{e011}', 0xff50),
    ("ArrowLeft", 37, '\u{e012}', 0xff51),
    ("ArrowUp", 38, '\u{e013}', 0xff52),
    ("ArrowRight", 39, '\u{e014}', 0xff53),
    ("ArrowDown", 40, '\u{e015}', 0xff54),
    ("Insert", 45, '\u{e016}', 0xff63),
    ("Delete", 46, '\u{e017}', 0xffff),
];

pub fn named_key(name: &str) -> Option<KeyCodes> {
    let &(_, virtual_key, webdriver, x11) = NAMED_KEYS.iter().find(|(known, ..)| *known == name)?;
    Some(KeyCodes { virtual_key, webdriver, x11 })
}

/// Returns the number of a function key, such as 5 for `F5`.
pub fn function_key(name: &str) -> Option<u32> {
    name.strip_prefix('F')?.parse::<u8>().ok().map(u32::from)
}

/// Returns the names of a chord's keys, of which the last may be `+` itself.
pub fn keys_in(chord: &str) -> impl Iterator<Item = &str> {
    let (held, last) = chord
        .split_at(chord.strip_suffix(|_| true).and_then(|rest| rest.rfind('+')).map_or(0, |plus| plus + 1));
    held.split_terminator('+').chain([last])
}
