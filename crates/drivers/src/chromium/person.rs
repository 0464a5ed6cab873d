//! Follows a person who uses the browser. The page script reports their gestures, each with the screen before it;
//! native dialogs and the browser's own buttons show in its events.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, DriverError, Followed, Gesture, Handle, Snapshot, WindowKind};

use super::browser::{Browser, CLOSED};
use crate::page::{REPORT, Report};
use crate::text;
use crate::web::Eyes;

const MOMENT: Duration = Duration::from_millis(150);
const LATE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Person {
    deeds: VecDeque<Deed>,
    /// Whether they have typed since it was last asked.
    is_busy: bool,
    /// When to look once more, for what their last gesture brought late.
    second_look: Option<Instant>,
    /// Whether the page itself asked for the navigation that is under way.
    page_navigates: bool,
}

struct Deed {
    /// What was shown just before. With none, the last snapshot will do.
    before: Option<Snapshot>,
    /// The frame that `before` shows, where the window has more.
    frame: Option<String>,
    action: Action,
}

impl Browser {
    pub fn hand_over(&mut self, to_person: bool) -> Result<(), DriverError> {
        self.person = to_person.then(Person::default);
        for session in self.targets.sessions.clone() {
            self.listen_to_person(&session, to_person);
        }
        self.call_in_window("Page.bringToFront", json!({})).map(drop)
    }

    /// A person needs the file chooser and the drags that the driver otherwise takes over.
    pub fn listen_to_person(&mut self, session: &str, listens: bool) {
        let method = if listens { "Runtime.addBinding" } else { "Runtime.removeBinding" };
        self.send(session, method, json!({ "name": REPORT }));
        self.send(session, "Page.setInterceptFileChooserDialog", json!({ "enabled": !listens }));
        self.send(session, "Input.setInterceptDrags", json!({ "enabled": !listens }));
    }

    /// It sees each event before the rest of the driver does.
    pub fn on_person_event(&mut self, session: &str, method: &str, params: &Value) {
        let (Some(person), targets) = (&mut self.person, &self.targets) else { return };
        let is_window = targets.is_window(text(params, "frameId"));
        let deed = match method {
            "Runtime.bindingCalled" if params["name"] == REPORT => {
                person.is_busy = true;
                let mut contexts = targets.contexts.iter();
                let own = contexts
                    .find(|(_, own)| own.session == session && params["executionContextId"] == own.id);
                let report = serde_json::from_str::<Report>(text(params, "payload")).ok();
                report.zip(own).map(|(Report { url, widgets, action }, (frame, _))| {
                    let kind = if targets.windows.len() > 1 { WindowKind::Popup } else { WindowKind::Main };
                    let frame = (targets.contexts.len() > targets.windows.len()).then(|| frame.clone());
                    Deed { before: Some(Snapshot::new(url, kind, widgets)), frame, action }
                })
            }
            "Page.javascriptDialogClosed" => targets.dialog.as_ref().map(|(_, dialog)| {
                let action = dialog.closed_by(params["result"] == true, text(params, "userInput"));
                Deed { before: Some(dialog.snapshot.clone()), frame: None, action }
            }),
            "Page.frameRequestedNavigation" if is_window => {
                person.page_navigates = true;
                None
            }
            "Page.frameStartedNavigating" if is_window && !std::mem::take(&mut person.page_navigates) => {
                let (kind, url) = (text(params, "navigationType"), text(params, "url"));
                let is_own =
                    url::Url::parse(url).is_ok_and(|url| url.origin() == self.settings.start.origin());
                let is_new = targets.top().is_some_and(|window| window.blank);
                match kind {
                    "reload" | "reloadBypassingCache" => Some(Gesture::Reload),
                    "historyDifferentDocument" | "historySameDocument" => Some(Gesture::Back),
                    _ if is_own && !is_new => Some(Gesture::Open { address: without_origin(url).to_owned() }),
                    _ => None,
                }
                .map(Deed::of_window)
            }
            "Target.detachedFromTarget" => {
                let is_popup =
                    targets.windows.iter().skip(1).any(|window| params["sessionId"] == window.session);
                is_popup.then(|| Deed::of_window(Gesture::CloseWindow))
            }
            _ => None,
        };
        person.deeds.extend(deed);
    }

    fn next_deed(&mut self) -> Option<&mut Deed> {
        self.person.as_mut()?.deeds.front_mut()
    }
}

impl Person {
    fn lull(&mut self) -> Followed {
        if std::mem::take(&mut self.is_busy) {
            self.second_look = None;
            return Followed::Busy;
        }
        self.second_look.take_if(|due| *due < Instant::now()).map_or(Followed::Nothing, |_| Followed::Changed)
    }

    fn take(&mut self) -> Option<Deed> {
        (self.is_busy, self.second_look) = (false, Some(Instant::now() + LATE));
        self.deeds.pop_front()
    }
}

impl Deed {
    fn of_window(gesture: Gesture) -> Self {
        Self { before: None, frame: None, action: Action::global(gesture) }
    }

    /// A frame's own snapshot is only a part of the window's, so the gesture is moved onto the last whole one.
    fn place(&mut self, eyes: &Eyes) {
        let (Some(frame), Some(own), Some(whole)) = (self.frame.take(), &self.before, &eyes.last) else {
            return;
        };
        let twin = |&handle: &Handle| {
            let wanted = own.widgets().get(handle.0)?;
            let alike =
                whole.iter().filter(|(_, widget)| (widget.role, &widget.name) == (wanted.role, &wanted.name));
            let sources = alike.filter_map(|(other, _)| Some((eyes.find(other)?.0, other)));
            let in_frame = sources.filter(|(source, _)| source.frames[0] == frame);
            in_frame.min_by_key(|(source, _)| source.index.abs_diff(handle.0)).map(|(_, other)| other)
        };
        if let Some(action) = self.action.try_map(twin) {
            (self.before, self.action) = (None, action);
        }
    }
}

/// Where the person has already gone on, it gives the screen on which they did.
pub fn observe(browser: &mut Browser, eyes: &mut Eyes) -> Result<Snapshot, DriverError> {
    let mut last = eyes.last.clone();
    if browser.next_deed().is_none_or(|deed| deed.before.is_none() || deed.frame.is_some()) {
        match eyes.observe(browser) {
            Err(error) if has_left(&error) => {}
            settled => last = Some(settled?).filter(|_| browser.targets.top().is_some()).or(last),
        }
    }
    if let Some(deed) = browser.next_deed() {
        deed.place(eyes);
        last = deed.before.take().or(last);
    }
    eyes.last.clone_from(&last);
    last.ok_or(DriverError::Cancelled)
}

fn has_left(error: &DriverError) -> bool {
    *error == DriverError::Lost(CLOSED.to_owned())
}

pub fn follow(browser: &mut Browser, eyes: &mut Eyes) -> Result<Followed, DriverError> {
    let has_news = |browser: &Browser| browser.person.as_ref().is_none_or(|person| !person.deeds.is_empty());
    let waited = browser.wait_until(MOMENT, has_news);
    let Some(deed) = browser.next_deed() else {
        return match waited {
            Err(error) if !has_left(&error) => Err(error),
            Ok(_) if browser.targets.top().is_some() => {
                Ok(browser.person.as_mut().map_or(Followed::Left, Person::lull))
            }
            _ => Ok(Followed::Left),
        };
    };
    deed.place(eyes);
    if deed
        .before
        .as_ref()
        .is_some_and(|own| eyes.last.as_ref().is_none_or(|last| last.widgets() != own.widgets()))
    {
        return Ok(Followed::Changed);
    }
    let deed = browser.person.as_mut().and_then(Person::take);
    let fits = |handle: &Handle| eyes.last.as_ref()?.widgets().get(handle.0).map(|_| *handle);
    Ok(deed.and_then(|deed| deed.action.try_map(fits)).map_or(Followed::Nothing, Followed::Did))
}
