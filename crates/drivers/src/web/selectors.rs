//! Asks the page how Playwright would find a widget, and where it is drawn.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use statewalk_ui::{Abilities, Handle, Role, Selector, SelectorQuery, WidgetOutline};

use super::observer::PageObserver;
use super::protocol::BrowserPages;
use super::sample_files::sample;
use crate::Result;

pub fn selector(
    browser: &mut impl BrowserPages,
    observer: &PageObserver,
    handle: Handle,
    sought: &SelectorQuery,
) -> Result<Option<Selector>> {
    let (Some((location, widget)), false) = (observer.find(handle), observer.saw_dialog()) else {
        return Ok(None);
    };
    let asked = browser.ask(&location.frames[0], "selectorOf", json!([location.index, sought]))?;
    let Some(mut selector): Option<Selector> = asked else { return Ok(None) };
    for pair in location.frames.windows(2).rev() {
        let Some(frame) = browser.ask(&pair[1], "frameSelector", json!([pair[0]]))? else { return Ok(None) };
        selector.frames.push(frame);
    }
    if widget.role == Role::File || widget.can.contains(Abilities::DROP_FILE) {
        let accept: Option<String> =
            browser.ask(&location.frames[0], "filesAcceptedBy", json!([location.index]))?;
        let (name, content) = sample(&accept.unwrap_or_default());
        selector.element.file = Some((name, BASE64_STANDARD.encode(content)));
    }
    Ok(Some(selector))
}

/// Counts the elements that a selector matches. It does not look into frames.
pub fn count(
    browser: &mut impl BrowserPages,
    selector: &Selector,
    sought: &SelectorQuery,
) -> Result<Option<usize>> {
    let (Some(window), None, []) = (browser.top(), browser.dialog(), &selector.frames[..]) else {
        return Ok(None);
    };
    browser.ask(&window, "countOf", json!([selector, sought]))
}

pub fn outline(
    browser: &mut impl BrowserPages,
    observer: &PageObserver,
    handle: Handle,
) -> Result<Option<WidgetOutline>> {
    /// A box's left, top, width and height, and then the width and height of its frame.
    type BoxInFrame = [f32; 6];
    let (Some((location, _)), false) = (observer.find(handle), observer.saw_dialog()) else {
        return Ok(None);
    };
    let mut measures =
        browser.ask::<BoxInFrame>(&location.frames[0], "outlineOf", json!([location.index]))?;
    for pair in location.frames.windows(2) {
        let frame = browser.ask::<BoxInFrame>(&pair[1], "outlineOfFrame", json!([pair[0]]))?;
        measures = measures.zip(frame).map(|(own, frame)| {
            let [left, top, width, height, ..] = own.map(|length| length * frame[2] / own[4]);
            [frame[0] + left, frame[1] + top, width, height, frame[4], frame[5]]
        });
    }
    Ok(measures.map(|[left, top, width, height, across, down]| {
        [left / across, top / down, width / across, height / down]
    }))
}
