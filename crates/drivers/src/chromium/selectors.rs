//! Asks the page how Playwright would find a widget.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use statewalk_ui::{DriverError, Handle, Role, Selector, Sought};

use super::browser::Browser;
use super::observe::Eyes;
use super::samples::sample;

pub fn selector(
    browser: &mut Browser,
    eyes: &Eyes,
    handle: Handle,
    sought: &Sought,
) -> Result<Option<Selector>, DriverError> {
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
pub fn count(
    browser: &mut Browser,
    selector: &Selector,
    sought: &Sought,
) -> Result<Option<usize>, DriverError> {
    let can_tell = selector.frames.is_empty() && browser.targets.dialog.is_none();
    let Some(window) = browser.targets.top().filter(|_| can_tell) else { return Ok(None) };
    browser.ask(&window.frame.clone(), "countOf", json!([selector, sought]))
}
