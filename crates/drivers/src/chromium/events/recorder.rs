//! Collects what a person does in the browser. The page script reports their gestures, each with the screen before it.
//! Native dialogs and the browser's own buttons show in the browser's events.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, Gesture, Handle, PersonActivity, Snapshot, WindowKind};
use url::Url;

use super::targets::TargetTracker;
use crate::chromium::connection::ProtocolMessage;
use crate::page::{GestureReport, REPORT};
use crate::text;
use crate::web::PageObserver;

/// How long after an action the screen is read once more, for results that come late.
const SECOND_SNAPSHOT_AFTER: Duration = Duration::from_secs(1);
/// What the page script reports just before the page goes back or forward.
const TRAVERSAL: &str = "traversal";

#[derive(Default)]
pub struct ActionRecorder {
    pub actions: VecDeque<RecordedAction>,
    /// Whether the person has typed since the driver last asked.
    is_busy: bool,
    second_snapshot_at: Option<Instant>,
    /// Whether the page itself asked for the navigation that is under way.
    page_navigates: bool,
    /// Whether the page has asked to go back or forward since the person's last gesture. No event says so.
    page_traverses: bool,
    /// The window's address, and those that going back has left, to which the person can go forward again.
    address: String,
    ahead: Vec<String>,
}

pub struct RecordedAction {
    /// What was shown just before the action. If there is none, the last snapshot will do.
    pub before: Option<Snapshot>,
    /// The frame that `before` shows, if the window has more than one.
    pub frame: Option<String>,
    pub action: Action,
}

impl ActionRecorder {
    /// It must get each event before the tracker does.
    pub fn on_event(&mut self, event: &ProtocolMessage, targets: &TargetTracker, start: &Url) {
        let ProtocolMessage { session_id: session, method, params, .. } = event;
        let is_window = targets.is_window(text(params, "frameId"));
        match method.as_str() {
            "Runtime.bindingCalled" if params["name"] == REPORT && params["payload"] == TRAVERSAL => {
                self.page_traverses = true;
            }
            "Runtime.bindingCalled" if params["name"] == REPORT => {
                self.is_busy = true;
                if let Ok(GestureReport { url, widgets, action }) =
                    serde_json::from_str(text(params, "payload"))
                    && let Some((frame, _)) = targets.context_by_id(session, &params["executionContextId"])
                {
                    let kind = if targets.windows.len() > 1 { WindowKind::Popup } else { WindowKind::Main };
                    let before = Some(Snapshot::new(url, kind, widgets));
                    let frame = targets.has_inner_frames().then(|| frame.clone());
                    self.actions.push_back(RecordedAction { before, frame, action });
                    self.page_traverses = false;
                }
            }
            "Page.javascriptDialogClosed" if let Some((_, dialog)) = &targets.dialog => {
                let action = dialog.closed_by(params["result"] == true, text(params, "userInput"));
                let before = Some(dialog.snapshot.clone());
                self.actions.push_back(RecordedAction { before, frame: None, action });
            }
            "Page.frameRequestedNavigation" if is_window && params["disposition"] == "currentTab" => {
                self.page_navigates = true;
            }
            "Page.frameStartedNavigating" if is_window => {
                let is_new = targets.top().is_some_and(|window| window.blank);
                self.on_navigation(text(params, "navigationType"), text(params, "url"), is_new, start);
            }
            "Page.navigatedWithinDocument" if is_window => text(params, "url").clone_into(&mut self.address),
            "Page.frameNavigated" if targets.is_window(text(&params["frame"], "id")) => {
                self.address = ["url", "urlFragment"].map(|key| text(&params["frame"], key)).concat();
            }
            "Target.detachedFromTarget"
                if targets.windows.iter().skip(1).any(|popup| params["sessionId"] == popup.session) =>
            {
                self.add(Gesture::CloseWindow);
            }
            _ => {}
        }
    }

    /// The protocol does not say which way a step through the history goes. One that goes forward is stored as its address.
    fn on_navigation(&mut self, kind: &str, url: &str, is_new_window: bool, start: &Url) {
        let (is_traversal, is_reload) = (kind.starts_with("history"), kind.starts_with("reload"));
        let is_back = is_traversal && self.ahead.pop_if(|next| next == url).is_none();
        if is_back {
            self.ahead.push(self.address.clone());
        } else if !is_traversal && !is_reload {
            self.ahead.clear();
        }
        let is_by_page = std::mem::take(&mut self.page_navigates)
            | (is_traversal && std::mem::take(&mut self.page_traverses));
        let is_own = Url::parse(url).is_ok_and(|url| url.origin() == start.origin());
        if is_by_page {
            return;
        }
        if is_reload {
            self.add(Gesture::Reload);
        } else if is_back {
            self.add(Gesture::Back);
        } else if is_own && !is_new_window {
            self.add(Gesture::Open { address: without_origin(url).to_owned() });
        }
    }

    fn add(&mut self, gesture: Gesture) {
        self.actions.push_back(RecordedAction { before: None, frame: None, action: Action::global(gesture) });
    }

    pub fn take_action(&mut self) -> Option<RecordedAction> {
        (self.is_busy, self.second_snapshot_at) = (false, Some(Instant::now() + SECOND_SNAPSHOT_AFTER));
        self.actions.pop_front()
    }

    /// What to report when no action is waiting.
    pub fn idle_status(&mut self) -> PersonActivity {
        if std::mem::take(&mut self.is_busy) {
            self.second_snapshot_at = None;
            return PersonActivity::Busy;
        }
        let is_due = self.second_snapshot_at.take_if(|due| *due < Instant::now()).is_some();
        if is_due { PersonActivity::Changed } else { PersonActivity::Nothing }
    }
}

impl RecordedAction {
    /// A frame's own snapshot is only a part of the window's, so the action is moved onto the last whole snapshot.
    pub fn place(&mut self, observer: &PageObserver) {
        let (Some(frame), Some(own), Some(whole)) = (self.frame.take(), &self.before, &observer.last) else {
            return;
        };
        let twin = |&handle: &Handle| {
            let wanted = own.widgets().get(handle.0)?;
            let alike =
                whole.iter().filter(|(_, widget)| (widget.role, &widget.name) == (wanted.role, &wanted.name));
            let sources = alike.filter_map(|(other, _)| Some((observer.find(other)?.0, other)));
            let in_frame = sources.filter(|(source, _)| source.frames[0] == frame);
            in_frame.min_by_key(|(source, _)| source.index.abs_diff(handle.0)).map(|(_, other)| other)
        };
        if let Some(action) = self.action.try_map(twin) {
            (self.before, self.action) = (None, action);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_forward_is_not_stored_as_going_back() {
        let (mut recorder, start) = (ActionRecorder::default(), Url::parse("http://app.test/").unwrap());
        recorder.address = "http://app.test/second".to_owned();
        for url in ["http://app.test/first", "http://app.test/second", "http://app.test/first"] {
            recorder.on_navigation("historyDifferentDocument", url, false, &start);
            recorder.address = url.to_owned();
        }
        let gestures: Vec<_> = recorder.actions.into_iter().map(|done| done.action.gesture).collect();
        assert_eq!(gestures, [Gesture::Back, Gesture::Open { address: "/second".to_owned() }, Gesture::Back]);
    }
}
