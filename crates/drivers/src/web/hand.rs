//! Performs gestures with real mouse and key events. The page script finds the point first, and checks that nothing
//! covers it.

use serde_json::{Value, json};
use statewalk_ui::{Action, Gesture, Performed, SystemEvent, Widget, WindowKind};
use url::Url;

use super::{Eyes, Source, Tabs};
use crate::Result;
use crate::page::Aim;

/// Input types whose value the browser takes through a picker of its own.
const PICKED: [&str; 6] = ["date", "time", "datetime-local", "month", "week", "color"];
/// How far a drag with no destination goes, in pixels.
const SHORT_DRAG: (f64, f64) = (240.0, 120.0);
/// The shares of its way at which a drag is seen.
pub const DRAG_STOPS: [f64; 4] = [0.2, 0.6, 0.98, 1.0];

/// Nothing means that the gesture was refused.
pub type Outcome = Result<Option<()>>;

#[derive(Clone, Copy)]
pub enum Pointing {
    /// With the left button, so many times. None is a hover.
    Clicks(u8),
    RightClick,
    Wheel,
}

pub enum Way {
    To(Url),
    Back,
    Reload,
}

/// What a person can do to the top window.
pub trait Controls: Tabs {
    /// Takes in what has happened since the last look, and marks the page as having had input.
    fn reach_out(&mut self) -> Result<()>;

    fn point(&mut self, at: Aim, how: Pointing) -> Outcome;

    /// A key or a chord.
    fn press(&mut self, key: &str) -> Outcome;

    /// Replaces what the focused field holds: `pasted` goes in at once, and then comes a key.
    fn enter(&mut self, frame: &str, pasted: &str, last: Option<char>) -> Outcome;

    fn drag(&mut self, from: Aim, to: Aim, source: &Source) -> Outcome;

    /// Gives a file chooser a moment to open.
    fn await_chooser(&mut self) -> Result<()>;

    fn go(&mut self, way: Way) -> Outcome;

    fn cause(&mut self, event: SystemEvent) -> Outcome;

    fn close_top(&mut self) -> Outcome;

    fn answer_dialog(&mut self, accepts: bool, answer: &str) -> Outcome;
}

pub fn perform(browser: &mut impl Controls, eyes: &mut Eyes, action: &Action) -> Result<Performed> {
    browser.reach_out()?;
    let outcome = match (eyes.saw_dialog(), browser.dialog(), browser.top()) {
        (true, Some(dialog), _) => match dialog.answer(action) {
            Some((accepts, answer)) => browser.answer_dialog(accepts, &answer)?,
            None => None,
        },
        (false, None, Some(window)) => Hand { browser, window }.on_page(eyes, action)?,
        _ => None,
    };
    Ok(outcome.map_or(Performed::Refused, |()| Performed::Done))
}

struct Hand<'a, B> {
    browser: &'a mut B,
    window: String,
}

impl<B: Controls> Hand<'_, B> {
    fn on_page(&mut self, eyes: &mut Eyes, action: &Action) -> Outcome {
        let Some(aimed) = action.try_map(|&handle| eyes.find(handle)) else { return Ok(None) };
        let Some((source, widget)) = aimed.target else { return self.on_window(&action.gesture) };
        if !widget.is_usable() || source.frames.last() != Some(&self.window) {
            return Ok(None);
        }
        let outcome =
            self.on_widget(&action.gesture, &source, widget, aimed.onto.as_ref().map(|(onto, _)| onto));
        eyes.acted_in = (source.frames.len() > 1).then(|| source.frames[0].clone());
        outcome
    }

    fn on_window(&mut self, gesture: &Gesture) -> Outcome {
        let start = self.browser.settings().start.clone();
        match gesture {
            Gesture::Key { key } => self.browser.press(key),
            Gesture::Scroll => self.scroll(&Source { frames: vec![self.window.clone()], index: 0 }),
            Gesture::Reload => self.browser.go(Way::Reload),
            Gesture::Home => self.browser.go(Way::To(start)),
            Gesture::Open { address } => {
                let url = start.join(address).ok().filter(|url| url.origin() == start.origin());
                url.map_or(Ok(None), |url| self.browser.go(Way::To(url)))
            }
            Gesture::System { event } => self.browser.cause(*event),
            Gesture::Back if self.browser.can_go_back()? => self.browser.go(Way::Back),
            Gesture::CloseWindow if self.browser.kind_of_top() == WindowKind::Popup => {
                self.browser.close_top()
            }
            _ => Ok(None),
        }
    }

    fn on_widget(
        &mut self,
        gesture: &Gesture,
        source: &Source,
        widget: &Widget,
        onto: Option<&Source>,
    ) -> Outcome {
        let picked = widget.field.as_ref().is_some_and(|field| PICKED.contains(&field.kind.as_str()));
        match gesture {
            Gesture::Select { option } => {
                return self.ask_to(source, "choose", json!([source.index, option]));
            }
            Gesture::Type { text, .. } if picked => {
                return self.ask_to(source, "choose", json!([source.index, text]));
            }
            Gesture::Key { key } => return self.press_in(source, key),
            Gesture::Scroll => return self.scroll(source),
            Gesture::Drag => return self.drag(source, onto),
            Gesture::Slide { percent } if widget.field.is_none() => {
                return self.press_in(
                    source,
                    ["Home", "ArrowUp", "End"][usize::from(*percent).min(100).div_ceil(99)],
                );
            }
            _ => {}
        }
        let Some(at) = self.aim(source, "aim", true)? else { return Ok(None) };
        match gesture {
            Gesture::Click => self.browser.point(at, Pointing::Clicks(1)),
            Gesture::DoubleClick => self.browser.point(at, Pointing::Clicks(2)),
            Gesture::RightClick => self.browser.point(at, Pointing::RightClick),
            Gesture::Hover => self.browser.point(at, Pointing::Clicks(0)),
            Gesture::Type { text, .. } => self.fill(source, at, text),
            Gesture::Slide { percent } => {
                let x = at.x + at.left + 1.0 + (at.width - 2.0) * f64::from(*percent) / 100.0;
                self.browser.point(Aim { x, ..at }, Pointing::Clicks(1))
            }
            Gesture::Upload => {
                self.browser.point(at, Pointing::Clicks(1))?;
                self.browser.await_chooser().map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The point in the window at which the pointer reaches a widget.
    fn aim(&mut self, source: &Source, how: &str, may_scroll: bool) -> Result<Option<Aim>> {
        let Some(mut aim) =
            self.browser.ask::<Aim>(&source.frames[0], how, json!([source.index, may_scroll]))?
        else {
            return Ok(None);
        };
        for pair in source.frames.windows(2) {
            let inner = json!([pair[0], { "x": aim.x, "y": aim.y }]);
            let Some(outer) = self.browser.ask::<Aim>(&pair[1], "throughFrame", inner)? else {
                return Ok(None);
            };
            (aim.x, aim.y) = (outer.x, outer.y);
        }
        Ok(Some(aim))
    }

    /// Has the page script do something. A handler that opens a dialog keeps it from answering.
    fn ask_to(&mut self, source: &Source, name: &str, arguments: Value) -> Outcome {
        let done = self.browser.ask(&source.frames[0], name, arguments)?;
        Ok(done.unwrap_or(self.browser.dialog().is_some()).then_some(()))
    }

    fn press_in(&mut self, source: &Source, key: &str) -> Outcome {
        match self.ask_to(source, "focusOn", json!([source.index]))? {
            Some(()) => self.browser.press(key),
            None => Ok(None),
        }
    }

    /// All but the last character go in at once, as a paste would. The last is a key, for pages that wait for one.
    fn fill(&mut self, source: &Source, at: Aim, text: &str) -> Outcome {
        self.browser.point(at, Pointing::Clicks(1))?;
        // Keys go wherever the focus is, and a click that moved it elsewhere must not spill a password.
        if self.browser.dialog().is_some()
            || self.ask_to(source, "hasFocus", json!([source.index]))?.is_none()
        {
            return Ok(Some(()));
        }
        match text.char_indices().last() {
            Some((index, last)) if last.is_ascii_graphic() => {
                self.browser.enter(&source.frames[0], &text[..index], Some(last))
            }
            _ => self.browser.enter(&source.frames[0], text, None),
        }
    }

    fn scroll(&mut self, source: &Source) -> Outcome {
        self.aim(source, "aimWheel", true)?.map_or(Ok(None), |at| self.browser.point(at, Pointing::Wheel))
    }

    fn drag(&mut self, source: &Source, onto: Option<&Source>) -> Outcome {
        let Some(from) = self.aim(source, "aim", true)? else { return Ok(None) };
        let to = match onto {
            Some(onto) => self.aim(onto, "aim", false)?,
            None => {
                // It turns away from a near edge, along which there are bars and no room to drop a thing.
                let inward = |length: f64, room: f64| if room > 2.0 * length { length } else { -length };
                let (right, down) = (inward(SHORT_DRAG.0, from.room.0), inward(SHORT_DRAG.1, from.room.1));
                Some(Aim { x: (from.x + right).max(1.0), y: (from.y + down).max(1.0), ..from })
            }
        };
        to.map_or(Ok(None), |to| self.browser.drag(from, to, source))
    }
}

/// The point at a share of the way between two.
pub fn along(from: Aim, to: Aim, share: f64) -> Aim {
    Aim { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share, ..from }
}
