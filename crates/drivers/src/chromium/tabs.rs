//! Says what the browser's events have told of its windows and frames, and waits for those that are loading.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use statewalk_ui::{Signal, WindowKind};

use super::browser::Browser;
use super::targets::Phase;
use crate::web::source_maps::Download;
use crate::web::{CALL_LIMIT, Dialog, Settings, Tabs, samples};
use crate::{Result, failed, page, text};

const MOST_NAMED_FRAMES: usize = 20;

impl Tabs for Browser {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn signals(&mut self) -> &mut Vec<Signal> {
        &mut self.signals
    }

    fn top(&self) -> Option<String> {
        self.targets.top().map(|window| window.frame.clone())
    }

    fn kind_of_top(&self) -> WindowKind {
        if self.targets.windows.len() > 1 { WindowKind::Popup } else { WindowKind::Main }
    }

    fn dialog(&self) -> Option<&Dialog> {
        self.targets.dialog.as_ref().map(|(_, dialog)| dialog)
    }

    fn call_page(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>> {
        let result = self.evaluate(frame, &page::call(name, &arguments))?;
        Ok(result.and_then(
            |mut result| if let Value::String(json) = result["value"].take() { Some(json) } else { None },
        ))
    }

    fn is_own(&mut self, frame: &str, _: &str) -> Result<bool> {
        Ok(self.targets.contexts.get(frame).is_some_and(|context| self.settings.is_own(&context.origin)))
    }

    fn is_new(&mut self, frame: &str) -> bool {
        self.targets
            .contexts
            .get_mut(frame)
            .is_some_and(|context| !std::mem::replace(&mut context.taught, true))
    }

    fn await_loading(&mut self) -> Result<()> {
        self.catch_up()?;
        if let Some((session, node)) = self.targets.chooser.take() {
            self.choose_file(&session, node)?;
        }
        let arrived = self.wait_until(CALL_LIMIT.max(self.settings.page_limit(false)), |browser| {
            browser.targets.dialog.is_some()
                || !(browser.targets.is_loading() || browser.network.is_loading_code())
        })?;
        if let Some(window) = self.targets.top().filter(|_| !arrived) {
            self.call(&window.session.clone(), "Page.stopLoading", json!({}))?;
            self.targets.loading.clear();
            self.signals.push(Signal::TimedOut { url: self.network.page.clone() });
        }
        Ok(())
    }

    fn name_frames(&mut self) -> Result<()> {
        for (frame, parent) in
            std::mem::take(&mut self.targets.unnamed).into_iter().rev().take(MOST_NAMED_FRAMES)
        {
            let Some(context) = self.targets.contexts.get(&parent).filter(|_| self.targets.dialog.is_none())
            else {
                continue;
            };
            let (session, context) = (context.session.clone(), context.id);
            let Some(owner) = self.call(&session, "DOM.getFrameOwner", json!({ "frameId": frame }))? else {
                continue;
            };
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
            // Its document is being replaced, and the news is still on the way.
            self.wait_until(Duration::from_millis(50), |browser| browser.changes() != changes)?;
        }
        Ok(is_calm && saw_page)
    }

    fn can_go_back(&mut self) -> Result<bool> {
        Ok(self.previous_entry()?.is_some())
    }

    fn download(&mut self, url: &str) -> Download {
        self.fetch(url)
    }
}

impl Browser {
    /// Stops a page that a step has asked for once it has taken too long, since every call to its window waits for it.
    pub fn stop_slow_page(&mut self) {
        let Some(window) = self.targets.top() else { return };
        let Some(&(phase @ (Phase::Started | Phase::Committed), since)) =
            self.targets.loading.get(&window.frame)
        else {
            return;
        };
        let limit = self.settings.page_limit(self.network.too_slow.contains(&self.network.page));
        if !self.targets.has_had_step || self.targets.dialog.is_some() || since.elapsed() < limit {
            return;
        }
        self.pipe.send(&window.session, "Page.stopLoading", json!({}));
        self.targets.loading.clear();
        let url = self.network.page.clone();
        self.network.too_slow.insert(url.clone());
        self.signals.push(if phase == Phase::Started {
            Signal::Stalled { url }
        } else {
            Signal::TimedOut { url }
        });
    }

    /// The id of the history entry to which Back leads, if that is a page of the app.
    pub fn previous_entry(&mut self) -> Result<Option<i64>> {
        let Some(window) = self.targets.top() else { return Ok(None) };
        if let Some(known) = window.previous {
            return Ok(known);
        }
        let Some(history) = self.call(&window.session.clone(), "Page.getNavigationHistory", json!({}))?
        else {
            return Ok(None);
        };
        let index =
            history["currentIndex"].as_u64().and_then(|index| usize::try_from(index).ok()?.checked_sub(1));
        let entry = index.map(|index| &history["entries"][index]);
        let entry = entry.filter(|entry| self.network.traffic.may_return_to(text(entry, "url")));
        let previous = entry.and_then(|entry| entry["id"].as_i64());
        if let Some(window) = self.targets.windows.last_mut() {
            window.previous = Some(previous);
        }
        Ok(previous)
    }

    fn choose_file(&mut self, session: &str, node: i64) -> Result<()> {
        let Some(input) = self.call(session, "DOM.describeNode", json!({ "backendNodeId": node }))? else {
            return Ok(());
        };
        let attributes = input["node"]["attributes"].as_array().map_or(&[][..], Vec::as_slice);
        let accept =
            attributes.chunks_exact(2).find(|pair| pair[0] == "accept").and_then(|pair| pair[1].as_str());
        let (name, content) = samples::sample(accept.unwrap_or_default());
        let path = self.process.scratch().join(name);
        // The browser will not read a file that has changed since it was chosen.
        if !path.exists() {
            fs::write(&path, content)
                .map_err(|error| failed(format!("cannot write {}: {error}", path.display())))?;
        }
        self.call(session, "DOM.setFileInputFiles", json!({ "backendNodeId": node, "files": [path] }))
            .map(drop)
    }
}
