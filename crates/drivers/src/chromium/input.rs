//! Performs gestures with real mouse and key events.
//!
//! The page script finds the point first, and checks that nothing covers it. Events are then sent in one
//! go, and only the last is awaited: Chromium acknowledges a mouse move only on the next frame.

use std::time::Duration;

use serde_json::{Value, json};
use statewalk_ui::{Action, DriverError, Gesture, Performed, Widget};

use super::browser::Browser;
use super::keys;
use super::observe::{Eyes, Source, previous_entry};
use super::targets::{Phase, Window};
use crate::page::Aim;

/// Input types whose value the browser takes through a picker of its own.
const PICKED: [&str; 6] = ["date", "time", "datetime-local", "month", "week", "color"];
/// How far a drag with no destination goes, in pixels.
const SHORT_DRAG: (f64, f64) = (240.0, 120.0);

/// Nothing means that the gesture was refused.
type Outcome = Result<Option<()>, DriverError>;

pub fn perform(browser: &mut Browser, eyes: &mut Eyes, action: &Action) -> Result<Performed, DriverError> {
    browser.catch_up()?;
    match (eyes.saw_dialog(), browser.targets.dialog.is_some()) {
        (true, true) => return browser.answer_dialog(action),
        (false, false) => {}
        _ => return Ok(Performed::Refused),
    }
    let (Some(window), Some(aimed)) =
        (browser.targets.windows.last_mut(), action.try_map(|&handle| eyes.find(handle)))
    else {
        return Ok(Performed::Refused);
    };
    if aimed
        .target
        .as_ref()
        .is_some_and(|(source, widget)| !widget.is_usable() || source.frames.last() != Some(&window.frame))
    {
        return Ok(Performed::Refused);
    }
    window.touched = true;
    let mut hand = Hand { window: window.clone(), browser };
    let outcome = match &aimed.target {
        Some((source, widget)) => {
            hand.on_widget(&action.gesture, source, widget, aimed.onto.as_ref().map(|(onto, _)| onto))?
        }
        None => hand.on_window(&action.gesture)?,
    };
    eyes.acted_in = aimed
        .target
        .filter(|(source, _)| source.frames.len() > 1)
        .map(|(source, _)| source.frames[0].clone());
    Ok(outcome.map_or(Performed::Refused, |()| Performed::Done))
}

struct Hand<'a> {
    browser: &'a mut Browser,
    window: Window,
}

type Event = (&'static str, Value);

fn mouse(kind: &str, at: Aim, button: &str, clicks: u8) -> Event {
    let buttons = match (kind, button) {
        ("mouseReleased", _) | (_, "none") => 0,
        (_, "left") => 1,
        _ => 2,
    };
    let event = json!({ "type": kind, "x": at.x, "y": at.y, "button": button, "buttons": buttons, "clickCount": clicks });
    ("Input.dispatchMouseEvent", event)
}

fn clicks(at: Aim, button: &str, count: u8) -> Vec<Event> {
    let presses = (1..=count)
        .flat_map(|nth| [mouse("mousePressed", at, button, nth), mouse("mouseReleased", at, button, nth)]);
    std::iter::once(mouse("mouseMoved", at, "none", 0)).chain(presses).collect()
}

fn strokes(events: [Value; 2]) -> [Event; 2] {
    events.map(|event| ("Input.dispatchKeyEvent", event))
}

impl Hand<'_> {
    fn on_window(&mut self, gesture: &Gesture) -> Outcome {
        match gesture {
            Gesture::Key { key } => self.dispatch(strokes(keys::chord(key))),
            Gesture::Scroll => self.scroll(&Source { frames: vec![self.window.frame.clone()], index: 0 }),
            Gesture::Reload => self.navigate("Page.reload", json!({})),
            Gesture::Home => {
                self.navigate("Page.navigate", json!({ "url": self.browser.settings.start.as_str() }))
            }
            Gesture::Open { address } => {
                let start = &self.browser.settings.start;
                match start.join(address).ok().filter(|url| url.origin() == start.origin()) {
                    Some(url) => self.navigate("Page.navigate", json!({ "url": url.as_str() })),
                    None => Ok(None),
                }
            }
            Gesture::System { event } => self.browser.cause(*event, &self.window).map(Some),
            Gesture::Back => match previous_entry(self.browser)? {
                Some(entry) => self.navigate("Page.navigateToHistoryEntry", json!({ "entryId": entry })),
                None => Ok(None),
            },
            Gesture::CloseWindow if self.browser.targets.windows.len() > 1 => {
                self.browser.close_window(&self.window.frame).map(Some)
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
            Gesture::Click => self.dispatch(clicks(at, "left", 1)),
            Gesture::DoubleClick => self.dispatch(clicks(at, "left", 2)),
            Gesture::RightClick => self.dispatch(clicks(at, "right", 1)),
            Gesture::Hover => self.dispatch(clicks(at, "none", 0)),
            Gesture::Type { text, .. } => self.fill(source, at, text),
            Gesture::Slide { percent } => {
                let x = at.x + at.left + 1.0 + (at.width - 2.0) * f64::from(*percent) / 100.0;
                self.dispatch(clicks(Aim { x, ..at }, "left", 1))
            }
            Gesture::Upload => {
                self.dispatch(clicks(at, "left", 1))?;
                self.browser
                    .wait_until(Duration::from_millis(500), |browser| browser.targets.chooser.is_some())?;
                Ok(Some(()))
            }
            _ => Ok(None),
        }
    }

    /// The point in the window at which the pointer reaches a widget.
    fn aim(&mut self, source: &Source, how: &str, may_scroll: bool) -> Result<Option<Aim>, DriverError> {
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
        Ok(done.unwrap_or(self.browser.targets.dialog.is_some()).then_some(()))
    }

    fn dispatch(&mut self, events: impl IntoIterator<Item = Event>) -> Outcome {
        let mut events = events.into_iter().peekable();
        while let Some((method, params)) = events.next().filter(|_| self.browser.targets.dialog.is_none()) {
            if events.peek().is_some() {
                self.browser.send(&self.window.session, method, params);
            } else {
                self.browser.call(&self.window.session, method, params)?;
            }
        }
        Ok(Some(()))
    }

    fn press_in(&mut self, source: &Source, key: &str) -> Outcome {
        match self.ask_to(source, "focusOn", json!([source.index]))? {
            Some(()) => self.dispatch(strokes(keys::chord(key))),
            None => Ok(None),
        }
    }

    /// All but the last character go in at once, as a paste would. The last is a key, for pages that wait for one.
    fn fill(&mut self, source: &Source, at: Aim, text: &str) -> Outcome {
        self.dispatch(clicks(at, "left", 1))?;
        // Keys go wherever the focus is, and a click that moved it elsewhere must not spill a password.
        if self.browser.targets.dialog.is_some()
            || self.ask_to(source, "hasFocus", json!([source.index]))?.is_none()
        {
            return Ok(Some(()));
        }
        let mut events = Vec::from(strokes(keys::select_all()));
        let (start, last) = match text.char_indices().last() {
            Some((index, last)) if last.is_ascii_graphic() => (&text[..index], Some(keys::character(last))),
            Some(_) => (text, None),
            None => ("", Some(keys::chord("Delete"))),
        };
        if !start.is_empty() {
            events.push(("Input.insertText", json!({ "text": start })));
        }
        self.dispatch(events.into_iter().chain(last.into_iter().flat_map(strokes)))
    }

    fn scroll(&mut self, source: &Source) -> Outcome {
        let Some(at) = self.aim(source, "aimWheel", true)? else { return Ok(None) };
        let wheel = json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": 0, "deltaY": at.distance });
        self.dispatch([("Input.dispatchMouseEvent", wheel)])
    }

    /// One gesture for both kinds of drag: the browser says whether the page began an HTML one.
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
        let Some(to) = to else { return Ok(None) };
        let along = |share: f64| Aim {
            x: from.x + (to.x - from.x) * share,
            y: from.y + (to.y - from.y) * share,
            ..from
        };
        self.browser.targets.dragged = None;
        self.dispatch([mouse("mouseMoved", from, "none", 0), mouse("mousePressed", from, "left", 1)])?;
        for share in [0.2, 0.6, 0.98, 1.0] {
            self.dispatch([mouse("mouseMoved", along(share), "left", 0)])?;
            if let Some(data) = self.browser.targets.dragged.take() {
                for kind in ["dragEnter", "dragOver", "drop"] {
                    self.dispatch([(
                        "Input.dispatchDragEvent",
                        json!({ "type": kind, "x": to.x, "y": to.y, "data": data }),
                    )])?;
                }
                break;
            }
        }
        self.dispatch([mouse("mouseReleased", to, "left", 1)])
    }

    fn navigate(&mut self, method: &str, params: Value) -> Outcome {
        self.browser.targets.advance(&self.window.frame, Phase::Requested);
        self.browser.call(&self.window.session, method, params).map(|_| Some(()))
    }
}
