//! Asks the page how Playwright would find a widget, and where it is drawn.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use statewalk_ui::{Handle, Outline, Role, Selector, Sought};

use super::samples::sample;
use super::{Eyes, Tabs};
use crate::Result;

pub fn selector(
    browser: &mut impl Tabs,
    eyes: &Eyes,
    handle: Handle,
    sought: &Sought,
) -> Result<Option<Selector>> {
    let Some((source, widget)) = eyes.find(handle).filter(|_| !eyes.saw_dialog()) else { return Ok(None) };
    let asked =
        browser.ask::<Option<Selector>>(&source.frames[0], "selectorOf", json!([source.index, sought]))?;
    let Some(mut selector) = asked.flatten() else { return Ok(None) };
    for pair in source.frames.windows(2).rev() {
        let frame = browser.ask::<Option<String>>(&pair[1], "frameSelector", json!([pair[0]]))?;
        let Some(frame) = frame.flatten() else { return Ok(None) };
        selector.frames.push(frame);
    }
    if widget.role == Role::File {
        let accept = selector.element.attributes.iter().find(|(name, _)| name == "accept");
        let (name, content) = sample(accept.map_or("", |(_, accept)| accept));
        selector.element.file = Some((name, BASE64_STANDARD.encode(content)));
    }
    Ok(Some(selector))
}

/// It does not look into frames.
pub fn count(browser: &mut impl Tabs, selector: &Selector, sought: &Sought) -> Result<Option<usize>> {
    let can_tell = selector.frames.is_empty() && browser.dialog().is_none();
    let Some(window) = browser.top().filter(|_| can_tell) else { return Ok(None) };
    browser.ask(&window, "countOf", json!([selector, sought]))
}

pub fn outline(browser: &mut impl Tabs, eyes: &Eyes, handle: Handle) -> Result<Option<Outline>> {
    type Measures = Option<[f32; 6]>;
    let Some((source, _)) = eyes.find(handle).filter(|_| !eyes.saw_dialog()) else { return Ok(None) };
    let mut measures =
        browser.ask::<Measures>(&source.frames[0], "outlineOf", json!([source.index]))?.flatten();
    for pair in source.frames.windows(2) {
        let frame = browser.ask::<Measures>(&pair[1], "outlineOfFrame", json!([pair[0]]))?.flatten();
        measures = measures.zip(frame).map(|(own, frame)| {
            let [left, top, width, height, ..] = own.map(|length| length * frame[2] / own[4]);
            [frame[0] + left, frame[1] + top, width, height, frame[4], frame[5]]
        });
    }
    Ok(measures.map(|[left, top, width, height, across, down]| {
        [left / across, top / down, width / across, height / down]
    }))
}
