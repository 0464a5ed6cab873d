//! The pointer and the keyboard, through XTEST. A program cannot tell them from real ones.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT,
    Keycode, Keysym, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;

use super::screen::Screen;
use super::{Result, failed};
use crate::area::Point;

pub const LEFT: u8 = 1;
pub const RIGHT: u8 = 3;
pub const WHEEL_DOWN: u8 = 5;

const SHIFT: Keysym = 0xffe1;
const NAMED: [(&str, Keysym); 19] = [
    ("Alt", 0xffe9),
    ("Control", 0xffe3),
    ("Meta", 0xffeb),
    ("Shift", SHIFT),
    ("Backspace", 0xff08),
    ("Tab", 0xff09),
    ("Enter", 0xff0d),
    ("Escape", 0xff1b),
    ("Space", 0x20),
    ("Home", 0xff50),
    ("ArrowLeft", 0xff51),
    ("ArrowUp", 0xff52),
    ("ArrowRight", 0xff53),
    ("ArrowDown", 0xff54),
    ("PageUp", 0xff55),
    ("PageDown", 0xff56),
    ("End", 0xff57),
    ("Insert", 0xff63),
    ("Delete", 0xffff),
];
/// Two presses as near in time and place as this would be taken for a double click.
const DOUBLE_CLICK: (Duration, i32) = (Duration::from_millis(520), 6);

pub fn keysym_of(character: char) -> Keysym {
    match character {
        '\n' => 0xff0d,
        '\t' => 0xff09,
        ' '..='\u{ff}' => character.into(),
        _ => 0x0100_0000 + u32::from(character),
    }
}

/// The keys of a chord such as `Control+A`. A letter is a capital only with Shift.
pub fn chord(text: &str) -> Option<Vec<Keysym>> {
    let key = |name: &str| {
        let function = name
            .strip_prefix('F')
            .and_then(|number| number.parse::<u32>().ok())
            .filter(|number| *number <= 24);
        let named = NAMED.iter().find(|(known, _)| *known == name).map(|(_, keysym)| *keysym);
        let letter = name.parse::<char>().ok().map(|letter| keysym_of(letter.to_ascii_lowercase()));
        named.or(function.map(|number| 0xffbd + number)).or(letter)
    };
    crate::keys_in(text).map(key).collect()
}

pub struct Input {
    /// Each symbol's key, and whether it needs Shift.
    keys: HashMap<Keysym, (Keycode, bool)>,
    /// The keys that the layout leaves free, and those that have been lent to a symbol that it lacks.
    spare: VecDeque<Keycode>,
    lent: Vec<(Keycode, Keysym)>,
    last_press: Option<(Instant, Point)>,
}

impl Input {
    pub fn new(screen: &Screen) -> Result<Self> {
        let (first, last) = (screen.connection.setup().min_keycode, screen.connection.setup().max_keycode);
        let layout = screen
            .connection
            .get_keyboard_mapping(first, last - first + 1)
            .map_err(failed)?
            .reply()
            .map_err(failed)?;
        let keys = || (first..=last).zip(layout.keysyms.chunks(layout.keysyms_per_keycode.into()));
        let level = |level: usize| {
            keys().filter_map(move |(key, symbols)| Some((*symbols.get(level)?, (key, level == 1))))
        };
        let mut input = Self {
            keys: HashMap::new(),
            spare: keys()
                .skip(1)
                .filter(|(_, symbols)| symbols.iter().all(|&symbol| symbol == 0))
                .map(|(key, _)| key)
                .collect(),
            lent: Vec::new(),
            last_press: None,
        };
        for (symbol, key) in level(0).chain(level(1)) {
            input.keys.entry(symbol).or_insert(key);
        }
        Ok(input)
    }

    pub fn can_type(&self, symbol: Keysym) -> bool {
        self.keys.contains_key(&symbol) || !self.spare.is_empty()
    }

    /// A program looks a key up when it comes to it, so this must wait until it has taken all that was typed.
    pub fn take_keys_back(&mut self, screen: &Screen) -> Result<()> {
        for (key, symbol) in self.lent.drain(..) {
            screen.connection.change_keyboard_mapping(1, key, 2, &[0, 0]).map_err(failed)?;
            self.keys.remove(&symbol);
            self.spare.push_back(key);
        }
        Ok(())
    }

    fn key_for(&mut self, screen: &Screen, symbol: Keysym) -> Result<Option<(Keycode, bool)>> {
        if !self.keys.contains_key(&symbol)
            && let Some(key) = self.spare.pop_front()
        {
            screen.connection.change_keyboard_mapping(1, key, 2, &[symbol, symbol]).map_err(failed)?;
            self.keys.insert(symbol, (key, false));
            self.lent.push((key, symbol));
        }
        Ok(self.keys.get(&symbol).copied())
    }

    /// Presses the keys in order, and lets go of them all.
    pub fn strike(&mut self, screen: &Screen, symbols: &[Keysym]) -> Result<()> {
        let mut keys = Vec::new();
        for &symbol in symbols {
            let Some((key, is_shifted)) = self.key_for(screen, symbol)? else { return Ok(()) };
            keys.extend(
                self.keys
                    .get(&SHIFT)
                    .filter(|_| is_shifted)
                    .map(|(shift, _)| *shift)
                    .into_iter()
                    .chain([key]),
            );
        }
        keys.iter().try_for_each(|&key| send(screen, KEY_PRESS_EVENT, key, (0, 0)))?;
        keys.iter().rev().try_for_each(|&key| send(screen, KEY_RELEASE_EVENT, key, (0, 0)))
    }

    /// How long to wait, so that a press there is not joined with the last.
    pub fn pause_before(&self, (x, y): Point) -> Duration {
        let near =
            self.last_press.filter(|(_, last)| (last.0 - x).abs().max((last.1 - y).abs()) < DOUBLE_CLICK.1);
        near.map_or(Duration::ZERO, |(then, _)| DOUBLE_CLICK.0.saturating_sub(then.elapsed()))
    }

    pub fn point(&self, screen: &Screen, at: Point) -> Result<()> {
        // A menu heeds the pointer only once it has moved within it.
        send(screen, MOTION_NOTIFY_EVENT, 0, (at.0 + 1, at.1))?;
        send(screen, MOTION_NOTIFY_EVENT, 0, at)
    }

    pub fn click(&mut self, screen: &Screen, button: u8, at: Point) -> Result<()> {
        self.last_press = Some((Instant::now(), at));
        self.hold(screen, button, true)?;
        self.hold(screen, button, false)
    }

    pub fn hold(&self, screen: &Screen, button: u8, is_down: bool) -> Result<()> {
        send(screen, if is_down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, button, (0, 0))
    }
}

fn send(screen: &Screen, kind: u8, detail: u8, (x, y): Point) -> Result<()> {
    screen
        .connection
        .xtest_fake_input(kind, detail, 0, screen.root, x as i16, y as i16, 0)
        .map(drop)
        .map_err(failed)
}
