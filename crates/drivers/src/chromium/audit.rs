//! Audits the accessibility of the top window.

use itertools::Itertools;
use serde_json::json;
use statewalk_ui::Violation;

use super::browser::Browser;
use crate::web::{BrowserInput, BrowserPages};
use crate::{Result, page, text};

const MOST_TABS: usize = 150;
/// The focus goes round once this many presses in a row have reached no new element. A date has several stops of its own.
const MOST_REPEATS: usize = 12;

/// axe-core runs in an isolated world, so the app sees nothing of it, and none of the app's changes to built-in
/// objects gets in its way.
pub fn audit(browser: &mut Browser) -> Result<Option<Vec<Violation>>> {
    let (Some(window), None) = (browser.targets.responsive_top().cloned(), browser.dialog()) else {
        return Ok(None);
    };
    let _span = tracing::debug_span!("audit").entered();
    let world = json!({ "frameId": window.frame, "worldName": "statewalk-audit" });
    let Some(world) = browser.call(&window.session, "Page.createIsolatedWorld", world)? else {
        return Ok(None);
    };
    let params =
        json!({ "expression": *page::AUDIT, "contextId": world["executionContextId"], "awaitPromise": true });
    let Some(reply) = browser.call(&window.session, "Runtime.evaluate", params)? else { return Ok(None) };
    let Ok(mut violations) = serde_json::from_str::<Vec<Violation>>(text(&reply["result"], "value")) else {
        return Ok(None);
    };
    violations.extend(
        browser.ask::<Vec<Violation>>(&window.frame, "keyboardViolations", json!([]))?.into_iter().flatten(),
    );
    Ok(Some(violations))
}

/// Presses Tab until the focus leaves the page or goes round. It is trapped if Shift+Tab and Escape do not free it either.
pub fn focus_traps(browser: &mut Browser) -> Result<Vec<Violation>> {
    let (Some(window), None) = (browser.targets.responsive_top().cloned(), browser.dialog()) else {
        return Ok(Vec::new());
    };
    let mut is_first = true;
    let mut stop_after = |browser: &mut Browser, key: &str| -> Result<Option<usize>> {
        if !browser.press(key)? || browser.dialog().is_some() {
            return Ok(None);
        }
        let stop =
            browser.ask::<isize>(&window.frame, "focusStop", json!([std::mem::take(&mut is_first)]))?;
        Ok(stop.and_then(|stop| stop.try_into().ok()))
    };
    let (mut stops, mut repeats) = (Vec::new(), 0);
    while repeats < MOST_REPEATS {
        let Some(stop) = stop_after(browser, "Tab")?.filter(|_| stops.len() < MOST_TABS) else {
            return Ok(Vec::new());
        };
        repeats = if stops.contains(&stop) { repeats + 1 } else { 0 };
        stops.push(stop);
    }
    let held: Vec<usize> = stops[stops.len() - MOST_REPEATS..].iter().copied().sorted().dedup().collect();
    for key in [&["Shift+Tab"; MOST_REPEATS][..], &["Escape"], &["Tab"; MOST_REPEATS]].concat() {
        if stop_after(browser, key)?.is_none_or(|stop| !held.contains(&stop)) {
            return Ok(Vec::new());
        }
    }
    Ok(browser.ask(&window.frame, "focusTraps", json!([held]))?.unwrap_or_default())
}
