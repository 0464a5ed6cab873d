//! Moves the pointer and presses keys through XTEST. A program cannot tell that from real input.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT,
    Keycode, Keysym, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;

use super::X11Display;
use crate::area::Point;
use crate::keyboard::{function_key, keys_in, named_key};
use crate::{Result, failed};

pub const LEFT: u8 = 1;
pub const RIGHT: u8 = 3;
pub const WHEEL_DOWN: u8 = 5;

const SHIFT: Keysym = 0xffe1;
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
    let key = |name: &str| match (named_key(name), function_key(name)) {
        (Some(codes), _) => Some(codes.x11),
        (_, Some(number @ ..=24)) => Some(0xffbd + number),
        _ => name.to_ascii_lowercase().parse().ok().map(keysym_of),
    };
    keys_in(text).map(key).collect()
}

pub struct InputInjector {
    display: Arc<X11Display>,
    /// Each symbol's key, and whether it needs Shift.
    keys: HashMap<Keysym, (Keycode, bool)>,
    /// The keys that the layout leaves free, and those that have been lent to a symbol that it lacks.
    spare: VecDeque<Keycode>,
    lent: Vec<(Keycode, Keysym)>,
    last_press: Option<(Instant, Point)>,
}

impl InputInjector {
    pub fn new(display: Arc<X11Display>) -> Result<Self> {
        let (first, last) = (display.connection.setup().min_keycode, display.connection.setup().max_keycode);
        let asked = display.connection.get_keyboard_mapping(first, last - first + 1).map_err(failed)?;
        let layout = asked.reply().map_err(failed)?;
        let layout = || (first..=last).zip(layout.keysyms.chunks(layout.keysyms_per_keycode.into()));
        let level = |level: usize| {
            layout().filter_map(move |(key, symbols)| Some((*symbols.get(level)?, (key, level == 1))))
        };
        let keys = level(0).chain(level(1)).unique_by(|&(symbol, _)| symbol).collect();
        let unused = layout().skip(1).filter(|(_, symbols)| symbols.iter().all(|&symbol| symbol == 0));
        let spare = unused.map(|(key, _)| key).collect();
        Ok(Self { display, keys, spare, lent: Vec::new(), last_press: None })
    }

    pub fn can_type(&self, symbol: Keysym) -> bool {
        self.keys.contains_key(&symbol) || !self.spare.is_empty()
    }

    /// A program looks a key up when it comes to it, so this must wait until it has taken all that was typed.
    pub fn take_keys_back(&mut self) -> Result<()> {
        for (key, symbol) in self.lent.drain(..) {
            self.display.connection.change_keyboard_mapping(1, key, 2, &[0, 0]).map_err(failed)?;
            self.keys.remove(&symbol);
            self.spare.push_back(key);
        }
        Ok(())
    }

    fn key_for(&mut self, symbol: Keysym) -> Result<Option<(Keycode, bool)>> {
        if !self.keys.contains_key(&symbol)
            && let Some(key) = self.spare.pop_front()
        {
            self.display.connection.change_keyboard_mapping(1, key, 2, &[symbol, symbol]).map_err(failed)?;
            self.keys.insert(symbol, (key, false));
            self.lent.push((key, symbol));
        }
        Ok(self.keys.get(&symbol).copied())
    }

    /// Presses the keys in order, and lets go of them all.
    pub fn press_keys(&mut self, symbols: &[Keysym]) -> Result<()> {
        let mut keys = Vec::new();
        for &symbol in symbols {
            let Some((key, is_shifted)) = self.key_for(symbol)? else { return Ok(()) };
            if is_shifted && let Some(&(shift, _)) = self.keys.get(&SHIFT) {
                keys.push(shift);
            }
            keys.push(key);
        }
        keys.iter().try_for_each(|&key| self.send(KEY_PRESS_EVENT, key, (0, 0)))?;
        keys.iter().rev().try_for_each(|&key| self.send(KEY_RELEASE_EVENT, key, (0, 0)))
    }

    /// How long to wait, so that a press there is not joined with the last.
    pub fn pause_before(&self, (x, y): Point) -> Duration {
        let near =
            self.last_press.filter(|(_, last)| (last.0 - x).abs().max((last.1 - y).abs()) < DOUBLE_CLICK.1);
        near.map_or(Duration::ZERO, |(then, _)| DOUBLE_CLICK.0.saturating_sub(then.elapsed()))
    }

    pub fn point(&self, at: Point) -> Result<()> {
        // A menu heeds the pointer only once it has moved within it.
        self.send(MOTION_NOTIFY_EVENT, 0, (at.0 + 1, at.1))?;
        self.send(MOTION_NOTIFY_EVENT, 0, at)
    }

    pub fn click(&mut self, button: u8, at: Point) -> Result<()> {
        self.last_press = Some((Instant::now(), at));
        self.hold(button, true)?;
        self.hold(button, false)
    }

    pub fn hold(&self, button: u8, is_down: bool) -> Result<()> {
        self.send(if is_down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, button, (0, 0))
    }

    fn send(&self, kind: u8, detail: u8, (x, y): Point) -> Result<()> {
        let X11Display { connection, root, .. } = &*self.display;
        connection.xtest_fake_input(kind, detail, 0, *root, x as i16, y as i16, 0).map(drop).map_err(failed)
    }
}

impl Drop for InputInjector {
    fn drop(&mut self) {
        let _ = self.take_keys_back().and_then(|()| self.display.sync());
    }
}
