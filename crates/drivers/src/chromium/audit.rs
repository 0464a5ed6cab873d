//! Audits the accessibility of the top window.

use serde_json::json;
use statewalk_ui::Violation;

use super::browser::Browser;
use crate::web::BrowserPages;
use crate::{Result, page, text};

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
