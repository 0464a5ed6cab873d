//! Gives the driver's caller each action of a person, and the screen on which they took it.

use std::time::Duration;

use statewalk_ui::{DriverError, Handle, PersonActivity, Snapshot};

use super::browser::{Browser, CLOSED};
use super::events::recorder::{ActionRecorder, RecordedAction};
use crate::Result;
use crate::web::PageObserver;

/// How long one call of [`follow`] waits for an action.
const POLL: Duration = Duration::from_millis(150);

fn next_action(browser: &mut Browser) -> Option<&mut RecordedAction> {
    browser.recorder.as_mut()?.actions.front_mut()
}

fn is_closed(error: &DriverError) -> bool {
    *error == DriverError::Lost(CLOSED.to_owned())
}

/// If the person has already acted again, this returns the screen on which they did.
pub fn observe(browser: &mut Browser, observer: &mut PageObserver) -> Result<Snapshot> {
    let mut last = observer.last.clone();
    if next_action(browser).is_none_or(|next| next.before.is_none() || next.frame.is_some()) {
        match observer.observe(browser) {
            Ok(settled) if browser.targets.top().is_some() => last = Some(settled),
            Err(error) if !is_closed(&error) => return Err(error),
            _ => {}
        }
    }
    if let Some(next) = next_action(browser) {
        next.place(observer);
        last = next.before.take().or(last);
    }
    observer.last.clone_from(&last);
    last.ok_or(DriverError::Cancelled)
}

pub fn watch_person(browser: &mut Browser, observer: &PageObserver) -> Result<PersonActivity> {
    let has_action = |browser: &Browser| browser.recorder.as_ref().is_none_or(|own| !own.actions.is_empty());
    let waited = browser.wait_until(POLL, has_action);
    let Some(next) = next_action(browser) else {
        return match (waited, &mut browser.recorder) {
            (Err(error), _) if !is_closed(&error) => Err(error),
            (Ok(_), Some(recorder)) if browser.targets.top().is_some() => Ok(recorder.idle_status()),
            _ => Ok(PersonActivity::Left),
        };
    };
    next.place(observer);
    let shown = observer.last.as_ref().map(Snapshot::widgets);
    if next.before.as_ref().is_some_and(|before| shown != Some(before.widgets())) {
        return Ok(PersonActivity::Changed);
    }
    let taken = browser.recorder.as_mut().and_then(ActionRecorder::take_action);
    let if_shown = |handle: &Handle| shown?.get(handle.0).map(|_| *handle);
    let action = taken.and_then(|taken| taken.action.try_map(if_shown));
    Ok(action.map_or(PersonActivity::Nothing, PersonActivity::Did))
}
