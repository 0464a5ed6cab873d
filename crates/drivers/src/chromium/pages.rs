//! Reads the browser's windows and frames, and waits for those that are loading.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::Signal;

use super::browser::Browser;
use super::events::targets::BrowserWindow;
use crate::http::DownloadedFile;
use crate::web::{BrowserPages, CALL_LIMIT, CODE_LIMIT, NativeDialog, Settings, sample_files};
use crate::{Result, failed, items, page, text};

const MOST_NAMED_FRAMES: usize = 20;
const MOST_DOWNLOADED_BYTES: usize = 64 << 20;

impl BrowserPages for Browser {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn signals(&mut self) -> &mut Vec<Signal> {
        &mut self.signals
    }

    fn top(&self) -> Option<String> {
        self.targets.top().map(|window| window.frame.clone())
    }

    fn popups(&self) -> usize {
        self.targets.windows.len().saturating_sub(1)
    }

    fn dialog(&self) -> Option<&NativeDialog> {
        self.targets.dialog.as_ref().map(|(_, dialog)| dialog)
    }

    fn call_page(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>> {
        let result = self.evaluate(frame, &page::call(name, &arguments))?;
        Ok(result.and_then(|mut result| serde_json::from_value(result["value"].take()).ok()))
    }

    fn is_own(&mut self, frame: &str, _: &str) -> Result<bool> {
        Ok(self.targets.contexts.get(frame).is_some_and(|context| self.settings.is_own(&context.origin)))
    }

    fn is_new_document(&mut self, frame: &str) -> bool {
        let context = self.targets.contexts.get_mut(frame);
        context.is_some_and(|context| !std::mem::replace(&mut context.is_known, true))
    }

    fn await_loading(&mut self) -> Result<()> {
        let _span = tracing::debug_span!("load").entered();
        self.catch_up()?;
        if let Some((session, node)) = self.targets.pending.chooser.take() {
            choose_file(self, &session, node)?;
        }
        let arrived = self.wait_until(CALL_LIMIT.max(self.settings.page_limit(false)), |browser| {
            browser.targets.dialog.is_some()
                || !(browser.targets.is_loading() || browser.network.is_loading_code())
        })?;
        if !arrived && let Some(window) = self.targets.top() {
            self.call(&window.session.clone(), "Page.stopLoading", json!({}))?;
            self.targets.loading.clear();
            self.signals.push(Signal::TimedOut { url: self.network.page.clone() });
        }
        Ok(())
    }

    fn name_frames(&mut self) -> Result<()> {
        let unnamed = std::mem::take(&mut self.targets.pending.unnamed_frames);
        for (frame, parent) in unnamed.into_iter().rev().take(MOST_NAMED_FRAMES) {
            let (Some(context), None) = (self.targets.contexts.get(&parent), self.dialog()) else { continue };
            let (session, context) = (context.session.clone(), context.id);
            let owner = self.call(&session, "DOM.getFrameOwner", json!({ "frameId": frame }))?;
            let Some(owner) = owner else { continue };
            let node = json!({ "backendNodeId": owner["backendNodeId"], "executionContextId": context });
            let Some(element) = self.call(&session, "DOM.resolveNode", node)? else { continue };
            let naming = json!({
                "objectId": element["object"]["objectId"],
                "functionDeclaration": "function (id) { __statewalk.nameFrame(this, id); }",
                "arguments": [{ "value": frame }],
            });
            self.call(&session, "Runtime.callFunctionOn", naming)?;
        }
        Ok(())
    }

    fn changes(&self) -> u64 {
        self.targets.changes + self.network.code_requests
    }

    fn is_at_rest(&mut self, changes: u64, saw_page: bool) -> Result<bool> {
        self.catch_up()?;
        let is_calm =
            self.changes() == changes && !self.targets.is_loading() && !self.targets.needs_attention();
        if is_calm && !saw_page {
            // Its document is being replaced, and the event that says so has not arrived yet.
            self.wait_until(Duration::from_millis(50), |browser| browser.changes() != changes)?;
        }
        Ok(is_calm && saw_page)
    }

    fn can_go_back(&mut self) -> Result<bool> {
        Ok(previous_entry(self)?.is_some())
    }

    /// The browser fetches the file, so the request has the app's cookies.
    fn download(&mut self, url: &str) -> Option<DownloadedFile> {
        if !self.settings.is_own(url) || self.targets.pending.has_crashed {
            return None;
        }
        let BrowserWindow { frame, session, .. } = self.targets.top()?.clone();
        let options = json!({ "disableCache": false, "includeCredentials": true });
        let params = json!({ "frameId": frame, "url": url, "options": options });
        let reply = self.call_within(CODE_LIMIT, &session, "Network.loadNetworkResource", params).ok()??;
        let stream = json!({ "handle": reply["resource"].get("stream")? });
        let mut bytes = Vec::new();
        while bytes.len() < MOST_DOWNLOADED_BYTES {
            let chunk = self.call_within(CODE_LIMIT, &session, "IO.read", stream.clone()).ok()??;
            if chunk["base64Encoded"] == true {
                BASE64_STANDARD.decode_vec(text(&chunk, "data"), &mut bytes).ok()?;
            } else {
                bytes.extend(text(&chunk, "data").as_bytes());
            }
            if chunk["eof"] == true {
                break;
            }
        }
        self.send(&session, "IO.close", stream);
        let mut headers = reply["resource"]["headers"].as_object().into_iter().flatten();
        let header = headers.find(|(name, _)| name.eq_ignore_ascii_case("sourcemap"));
        let source_map = header.and_then(|(_, value)| value.as_str()).map(str::to_owned);
        Some(DownloadedFile { text: String::from_utf8_lossy(&bytes).into_owned(), source_map })
    }
}

/// Returns the id of the history entry to which Back leads, if that is a page of the app.
pub fn previous_entry(browser: &mut Browser) -> Result<Option<i64>> {
    let Some(window) = browser.targets.top() else { return Ok(None) };
    if let Some(known) = window.previous {
        return Ok(known);
    }
    let history = browser.call(&window.session.clone(), "Page.getNavigationHistory", json!({}))?;
    let Some(history) = history else { return Ok(None) };
    let index = history["currentIndex"].as_u64().and_then(|index| index.checked_sub(1));
    let entry = index.map(|index| &history["entries"][index as usize]);
    let entry = entry.filter(|entry| browser.network.requests.may_return_to(text(entry, "url")));
    let previous = entry.and_then(|entry| entry["id"].as_i64());
    if let Some(window) = browser.targets.windows.last_mut() {
        window.previous = Some(previous);
    }
    Ok(previous)
}

fn choose_file(browser: &mut Browser, session: &str, node: i64) -> Result<()> {
    let input = browser.call(session, "DOM.describeNode", json!({ "backendNodeId": node }))?;
    let Some(input) = input else { return Ok(()) };
    let mut attributes = items(&input["node"]["attributes"]).chunks_exact(2);
    let accept = attributes.find(|pair| pair[0] == "accept").and_then(|pair| pair[1].as_str());
    let files =
        json!({ "backendNodeId": node, "files": [sample_path(browser, accept.unwrap_or_default())?] });
    browser.call(session, "DOM.setFileInputFiles", files).map(drop)
}

/// Writes a file of a kind that `accept` lists, for the browser to read.
pub fn sample_path(browser: &Browser, accept: &str) -> Result<PathBuf> {
    let (name, content) = sample_files::sample(accept);
    let path = browser.process.scratch.path().join(name);
    // The browser will not read a file that has changed since it was chosen.
    if !path.exists() {
        fs::write(&path, content)
            .map_err(|error| failed(format!("cannot write {}: {error}", path.display())))?;
    }
    Ok(path)
}
