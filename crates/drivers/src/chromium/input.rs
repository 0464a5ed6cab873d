//! Input events, and the browser's own buttons.
//!
//! Events are sent in one go, and only the last is awaited: Chromium acknowledges a mouse move only on the next frame.

use std::time::Duration;

use serde_json::{Value, json};
use statewalk_ui::SystemEvent;

use super::browser::Browser;
use super::keys;
use super::targets::Phase;
use crate::Result;
use crate::page::Aim;
use crate::web::hand::{DRAG_STOPS, Outcome, Pointing, Way, along};
use crate::web::{CALL_LIMIT, Controls, Source, Tabs};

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

impl Browser {
    fn dispatch(&mut self, events: impl IntoIterator<Item = Event>) -> Outcome {
        let Some(session) = self.targets.top().map(|window| window.session.clone()) else { return Ok(None) };
        let mut events = events.into_iter().peekable();
        while let Some((method, params)) = events.next().filter(|_| self.targets.dialog.is_none()) {
            if events.peek().is_some() {
                self.send(&session, method, params);
            } else {
                self.call(&session, method, params)?;
            }
        }
        Ok(Some(()))
    }
}

impl Controls for Browser {
    fn reach_out(&mut self) -> Result<()> {
        self.catch_up()?;
        (self.targets.has_had_step, self.network.provoked_at) = (true, None);
        if let Some(window) = self.targets.windows.last_mut().filter(|_| self.targets.dialog.is_none()) {
            window.touched = true;
        }
        Ok(())
    }

    fn point(&mut self, at: Aim, how: Pointing) -> Outcome {
        self.dispatch(match how {
            Pointing::Clicks(count) => clicks(at, "left", count),
            Pointing::RightClick => clicks(at, "right", 1),
            Pointing::Wheel => {
                let wheel =
                    json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": 0, "deltaY": at.distance });
                vec![("Input.dispatchMouseEvent", wheel)]
            }
        })
    }

    fn press(&mut self, key: &str) -> Outcome {
        self.dispatch(strokes(keys::chord(key)))
    }

    fn enter(&mut self, _: &str, pasted: &str, last: Option<char>) -> Outcome {
        let paste = (!pasted.is_empty()).then(|| ("Input.insertText", json!({ "text": pasted })));
        let last = last.map(keys::character).or_else(|| pasted.is_empty().then(|| keys::chord("Delete")));
        self.dispatch(
            strokes(keys::select_all()).into_iter().chain(paste).chain(last.into_iter().flat_map(strokes)),
        )
    }

    /// One gesture for both kinds of drag: the browser says whether the page began an HTML one.
    fn drag(&mut self, from: Aim, to: Aim, _: &Source) -> Outcome {
        self.targets.dragged = None;
        self.dispatch([mouse("mouseMoved", from, "none", 0), mouse("mousePressed", from, "left", 1)])?;
        for share in DRAG_STOPS {
            self.dispatch([mouse("mouseMoved", along(from, to, share), "left", 0)])?;
            if let Some(data) = self.targets.dragged.take() {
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

    fn await_chooser(&mut self) -> Result<()> {
        self.wait_until(Duration::from_millis(500), |browser| browser.targets.chooser.is_some()).map(drop)
    }

    fn go(&mut self, way: Way) -> Outcome {
        let (method, params) = match way {
            Way::To(url) => ("Page.navigate", json!({ "url": url.as_str() })),
            Way::Reload => ("Page.reload", json!({})),
            Way::Back => ("Page.navigateToHistoryEntry", json!({ "entryId": self.previous_entry()? })),
        };
        let Some(window) = self.targets.top().cloned() else { return Ok(None) };
        self.targets.advance(&window.frame, Phase::Requested);
        self.call(&window.session, method, params).map(|_| Some(()))
    }

    fn cause(&mut self, event: SystemEvent) -> Outcome {
        self.targets.top().cloned().map_or(Ok(None), |window| self.disturb(event, &window))
    }

    fn close_top(&mut self) -> Outcome {
        self.top().map(|frame| self.close_window(&frame)).transpose()
    }

    fn answer_dialog(&mut self, accepts: bool, answer: &str) -> Outcome {
        let Some((session, dialog)) = &self.targets.dialog else { return Ok(None) };
        self.pipe.send(
            session,
            "Page.handleJavaScriptDialog",
            json!({ "accept": accepts, "promptText": answer }),
        );
        if let Some(frame) = self.top().filter(|_| dialog.leaves_page()) {
            self.targets.loading.remove(&frame);
            if accepts {
                self.targets.advance(&frame, Phase::Requested);
            }
        }
        let opened = self.targets.dialogs_opened;
        let is_closed =
            |browser: &Self| browser.targets.dialog.is_none() || browser.targets.dialogs_opened != opened;
        self.wait_until(CALL_LIMIT, is_closed).map(|_| Some(()))
    }
}
