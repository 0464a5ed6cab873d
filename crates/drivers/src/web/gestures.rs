//! Performs gestures with real mouse and key events. The page script finds the point first, and checks that nothing
//! covers it.

use serde_json::{Value, json};
use statewalk_ui::{Action, ActionResult, Gesture, Widget};

use super::observer::PageObserver;
use super::protocol::{BrowserInput, Navigation, PointerAction, WidgetLocation};
use crate::Result;
use crate::page::TargetPoint;

/// Input types whose value the browser takes through a picker of its own.
const PICKER_TYPES: [&str; 6] = ["date", "time", "datetime-local", "month", "week", "color"];
/// A longer text is for no mask.
const LONGEST_RETYPED: usize = 40;
/// How far a drag with no destination goes, in pixels.
const SHORT_DRAG: (f64, f64) = (240.0, 120.0);
/// The shares of its length at which the pointer stops during a drag.
const DRAG_STOPS: [f64; 4] = [0.2, 0.6, 0.98, 1.0];

pub fn perform(
    browser: &mut impl BrowserInput,
    observer: &mut PageObserver,
    action: &Action,
) -> Result<ActionResult> {
    browser.begin_step()?;
    let is_done = match (observer.saw_dialog(), browser.dialog(), browser.top()) {
        (true, Some(dialog), _) => match dialog.answer(action) {
            Some((accepts, answer)) => browser.answer_dialog(accepts, &answer)?,
            None => false,
        },
        (false, None, Some(window)) => GesturePerformer { browser, window }.on_page(observer, action)?,
        _ => false,
    };
    Ok(if is_done { ActionResult::Done } else { ActionResult::Refused })
}

struct GesturePerformer<'a, B> {
    browser: &'a mut B,
    window: String,
}

impl<B: BrowserInput> GesturePerformer<'_, B> {
    fn on_page(&mut self, observer: &mut PageObserver, action: &Action) -> Result<bool> {
        let Some(located) = action.try_map(|&handle| observer.find(handle)) else { return Ok(false) };
        let Some((location, widget)) = located.target else { return self.on_window(&action.gesture) };
        if !widget.is_usable() || location.frames.last() != Some(&self.window) {
            return Ok(false);
        }
        let outcome = match action.gesture {
            Gesture::Drag => self.drag(&location, located.onto.as_ref().map(|(onto, _)| onto)),
            _ => self.on_widget(&action.gesture, &location, widget),
        };
        observer.acted_in = (location.frames.len() > 1).then(|| location.frames[0].clone());
        outcome
    }

    fn on_window(&mut self, gesture: &Gesture) -> Result<bool> {
        let start = self.browser.settings().start.clone();
        let page = WidgetLocation { frames: vec![self.window.clone()], index: 0 };
        match gesture {
            Gesture::Key { key } => self.browser.press(key),
            Gesture::Scroll | Gesture::ScrollUp => self.scroll(&page, *gesture == Gesture::ScrollUp),
            Gesture::DropFile => self.drop_file(&page),
            Gesture::Reload => self.browser.go(Navigation::Reload),
            Gesture::Home => self.browser.go(Navigation::To(start)),
            Gesture::Open { address } => {
                let url = start.join(address).ok().filter(|url| url.origin() == start.origin());
                url.map_or(Ok(false), |url| self.browser.go(Navigation::To(url)))
            }
            Gesture::System { event } => self.browser.emulate(*event),
            Gesture::Back if self.browser.can_go_back()? => self.browser.go(Navigation::Back),
            Gesture::CloseWindow if self.browser.popups() > 0 => self.browser.close_top(),
            _ => Ok(false),
        }
    }

    fn on_widget(&mut self, gesture: &Gesture, location: &WidgetLocation, widget: &Widget) -> Result<bool> {
        let has_picker =
            widget.field.as_ref().is_some_and(|field| PICKER_TYPES.contains(&field.kind.as_str()));
        match gesture {
            Gesture::Select { option } => {
                return self.ask_to(location, "choose", json!([location.index, option]));
            }
            Gesture::Type { text, .. } if has_picker => {
                return self.ask_to(location, "choose", json!([location.index, text]));
            }
            Gesture::Key { key } => return self.press_in(location, key),
            Gesture::Scroll | Gesture::ScrollUp => {
                return self.scroll(location, *gesture == Gesture::ScrollUp);
            }
            Gesture::DropFile => return self.drop_file(location),
            Gesture::Slide { percent } if widget.field.is_none() => {
                let key = ["Home", "ArrowUp", "End"][usize::from(*percent).min(100).div_ceil(99)];
                return self.press_in(location, key);
            }
            _ => {}
        }
        let Some(at) = self.aim(location, "aim", true)? else { return Ok(false) };
        match gesture {
            Gesture::Click => self.browser.point(at, PointerAction::Clicks(1)),
            Gesture::DoubleClick => self.browser.point(at, PointerAction::Clicks(2)),
            Gesture::RightClick => self.browser.point(at, PointerAction::RightClick),
            Gesture::ControlClick => self.browser.point(at, PointerAction::ControlClick),
            Gesture::ShiftClick => self.browser.point(at, PointerAction::ShiftClick),
            Gesture::SelectText => self.browser.point(at, PointerAction::Clicks(3)),
            Gesture::LongPress => {
                self.browser.point(at, PointerAction::Press)?;
                self.browser.call_page(&location.frames[0], "awaitHold", json!([]))?;
                self.browser.point(at, PointerAction::Release)
            }
            Gesture::Hover => self.browser.point(at, PointerAction::Clicks(0)),
            Gesture::Type { text, .. } => self.fill(location, at, text, widget.is_password()),
            Gesture::Slide { percent } => {
                let x = at.x + at.left + 1.0 + (at.width - 2.0) * f64::from(*percent) / 100.0;
                self.browser.point(TargetPoint { x, ..at }, PointerAction::Clicks(1))
            }
            Gesture::Upload => {
                self.browser.point(at, PointerAction::Clicks(1))?;
                self.browser.await_chooser().map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// The point in the window at which the pointer reaches a widget. The page script's function `how` finds it, and is
    /// given `option`.
    fn aim(&mut self, location: &WidgetLocation, how: &str, option: bool) -> Result<Option<TargetPoint>> {
        let asked = self.browser.ask(&location.frames[0], how, json!([location.index, option]))?;
        let Some(mut aim): Option<TargetPoint> = asked else { return Ok(None) };
        for pair in location.frames.windows(2) {
            let inner = json!([pair[0], { "x": aim.x, "y": aim.y }]);
            let outer: Option<TargetPoint> = self.browser.ask(&pair[1], "throughFrame", inner)?;
            let Some(outer) = outer else { return Ok(None) };
            (aim.x, aim.y) = (outer.x, outer.y);
        }
        Ok(Some(aim))
    }

    /// Calls a function of the page script that acts. A handler that opens a dialog keeps it from answering.
    fn ask_to(&mut self, location: &WidgetLocation, name: &str, arguments: Value) -> Result<bool> {
        let done = self.browser.ask(&location.frames[0], name, arguments)?;
        Ok(done.unwrap_or(self.browser.dialog().is_some()))
    }

    fn press_in(&mut self, location: &WidgetLocation, key: &str) -> Result<bool> {
        Ok(self.ask_to(location, "focusOn", json!([location.index]))? && self.browser.press(key)?)
    }

    /// All but the last character go in at once, as a paste would. The last is a key, for pages that wait for one. A
    /// field that turns this away gets every character as a key.
    fn fill(
        &mut self,
        location: &WidgetLocation,
        at: TargetPoint,
        text: &str,
        is_secret: bool,
    ) -> Result<bool> {
        self.browser.point(at, PointerAction::Clicks(1))?;
        // Keys go wherever the focus is, and a click that moved it elsewhere must not spill a password.
        if self.browser.dialog().is_some() || !self.ask_to(location, "hasFocus", json!([location.index]))? {
            return Ok(true);
        }
        let ends_in_key = text.ends_with(|last: char| last.is_ascii_graphic());
        let (pasted, last) = text.split_at(text.len() - usize::from(ends_in_key));
        let frame = &location.frames[0];
        let is_done = self.browser.replace_text(frame, pasted, last)?;
        let can_retype = !is_secret && !pasted.is_empty() && text.len() <= LONGEST_RETYPED && text.is_ascii();
        if can_retype && self.browser.ask(frame, "needsKeys", json!([location.index, text]))? == Some(true) {
            return self.browser.replace_text(frame, "", text);
        }
        Ok(is_done)
    }

    fn scroll(&mut self, location: &WidgetLocation, is_up: bool) -> Result<bool> {
        self.aim(location, "aimWheel", is_up)?
            .map_or(Ok(false), |at| self.browser.point(at, PointerAction::Wheel))
    }

    fn drop_file(&mut self, zone: &WidgetLocation) -> Result<bool> {
        let Some(at) = self.aim(zone, "aim", true)? else { return Ok(false) };
        let accept: Option<String> =
            self.browser.ask(&zone.frames[0], "filesAcceptedBy", json!([zone.index]))?;
        self.browser.drop_file(at, zone, &accept.unwrap_or_default())
    }

    fn drag(&mut self, location: &WidgetLocation, onto: Option<&WidgetLocation>) -> Result<bool> {
        let Some(from) = self.aim(location, "aim", true)? else { return Ok(false) };
        let to = match onto {
            Some(onto) => self.aim(onto, "aim", false)?,
            None => {
                // It turns away from a near edge, along which there are bars and no room to drop a thing.
                let inward = |length: f64, room: f64| if room > 2.0 * length { length } else { -length };
                let (right, down) = (inward(SHORT_DRAG.0, from.room.0), inward(SHORT_DRAG.1, from.room.1));
                Some(TargetPoint { x: (from.x + right).max(1.0), y: (from.y + down).max(1.0), ..from })
            }
        };
        to.map_or(Ok(false), |to| self.browser.drag(from, to, location))
    }
}

/// The points that the pointer passes during a drag.
pub fn drag_path(from: TargetPoint, to: TargetPoint) -> [TargetPoint; 4] {
    let (right, down) = (to.x - from.x, to.y - from.y);
    DRAG_STOPS.map(|share| TargetPoint { x: from.x + right * share, y: from.y + down * share, ..from })
}
