//! V8's block coverage: which characters of the app's own scripts have run.
//!
//! V8 keeps every script of every page alive while it counts, and walks them all for each answer. So the
//! count is begun anew at each reset.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};
use sourcemap::DecodedMap;
use statewalk_ui::text::without_origin;
use statewalk_ui::{Coverage, DriverError};

use super::browser::Browser;
use crate::page::SCRIPT_URL;
use crate::text;
use crate::web::source_maps::{Download, fetch_map};

/// What the browser says of a script as it compiles it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Parsed {
    url: String,
    hash: String,
    /// From 0. It is more for a script in a page.
    start_line: u32,
    start_column: u32,
    #[serde(rename = "sourceMapURL")]
    source_map_url: String,
}

struct Script {
    hash: String,
    file: String,
    start_line: u32,
    /// In UTF-16, in which V8 counts.
    source: Vec<u16>,
    has_run: Vec<bool>,
    map: Option<DecodedMap>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

/// The scripts that have been seen, by their file and their place in it.
#[derive(Default)]
pub struct Scripts(HashMap<(String, u32, u32), Script>);

impl Browser {
    pub fn start_coverage(&mut self, session: &str) {
        self.send(session, "Debugger.enable", json!({}));
        self.send(session, "Debugger.setBreakpointsActive", json!({ "active": false }));
        self.send(session, "Profiler.enable", json!({}));
        self.send(session, "Profiler.startPreciseCoverage", json!({ "callCount": true, "detailed": true }));
    }

    pub fn restart_coverage(&mut self, session: &str) {
        self.parsed.clear();
        self.send(session, "Profiler.stopPreciseCoverage", json!({}));
        self.start_coverage(session);
    }

    /// Code with no name was made at run time, and has no file to report on.
    pub fn on_script_parsed(&mut self, params: &Value) {
        let url = text(params, "url");
        if !url.is_empty() && url != SCRIPT_URL && self.settings.is_own(url) {
            self.parsed.extend(
                Parsed::deserialize(params).ok().map(|parsed| (text(params, "scriptId").to_owned(), parsed)),
            );
        }
    }
}

impl Scripts {
    /// Takes in what has run since the last call. Returns how many characters ran for the first time.
    pub fn update(&mut self, browser: &mut Browser) -> Result<usize, DriverError> {
        let Some(taken) = browser.call_in_window("Profiler.takePreciseCoverage", json!({}))? else {
            return Ok(0);
        };
        let mut news = 0;
        for counted in taken["result"].as_array().into_iter().flatten() {
            let Some(parsed) = browser.parsed.get(text(counted, "scriptId")).cloned() else { continue };
            let place = (
                parsed.url.split(['?', '#']).next().unwrap_or_default().to_owned(),
                parsed.start_line,
                parsed.start_column,
            );
            if !self.0.contains_key(&place) {
                let id = json!({ "scriptId": counted["scriptId"] });
                let Some(reply) = browser.call_in_window("Debugger.getScriptSource", id)? else { continue };
                let script =
                    Script::new(&parsed, text(&reply, "scriptSource"), &mut |url| browser.fetch(url));
                self.0.insert(place.clone(), script);
            }
            let functions = counted["functions"].as_array().into_iter().flatten();
            let blocks = functions
                .flat_map(|function| Vec::<Block>::deserialize(&function["ranges"]).unwrap_or_default());
            // One with a token in it is new with every load, so only the first text in a place counts.
            news += self
                .0
                .get_mut(&place)
                .filter(|script| script.hash == parsed.hash)
                .map_or(0, |script| script.mark(blocks.collect()));
        }
        Ok(news)
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        self.0.values().for_each(|script| script.report(&mut coverage));
        coverage
    }
}

impl Script {
    fn new(parsed: &Parsed, source: &str, download: &mut impl FnMut(&str) -> Download) -> Self {
        let source: Vec<u16> = source.encode_utf16().collect();
        let has_map = !parsed.source_map_url.is_empty();
        let file = without_origin(&parsed.url).split(['?', '#']).next().unwrap_or_default();
        Self {
            file: Some(file.trim_start_matches('/'))
                .filter(|file| !file.is_empty())
                .unwrap_or("index.html")
                .to_owned(),
            hash: parsed.hash.clone(),
            start_line: parsed.start_line,
            has_run: vec![false; source.len()],
            source,
            map: has_map.then(|| fetch_map(&parsed.url, &parsed.source_map_url, download)).flatten(),
        }
    }

    /// Blocks nest, and the innermost decides.
    fn mark(&mut self, mut blocks: Vec<Block>) -> usize {
        let end = self.has_run.len();
        blocks.sort_by_key(|block| (block.start_offset, std::cmp::Reverse(block.end_offset)));
        let (mut open, mut at, mut news) = (Vec::<Block>::new(), 0, 0);
        for next in blocks.into_iter().chain([Block { start_offset: end, end_offset: end, count: 0 }]) {
            while let Some(&inner) = open.last() {
                let until = inner.end_offset.min(next.start_offset).clamp(at, end);
                if inner.count > 0 {
                    let stretch = &mut self.has_run[at..until];
                    news += stretch.iter().filter(|&&has_run| !has_run).count();
                    stretch.fill(true);
                }
                at = until;
                if inner.end_offset > next.start_offset {
                    break;
                }
                open.pop();
            }
            at = next.start_offset.clamp(at, end);
            open.push(next);
        }
        news
    }

    /// A line goes by its first word, and one with no word or only a comment is no line of code.
    fn report(&self, coverage: &mut Coverage) {
        let lines = self.source.split(|&unit| unit == u16::from(b'\n'));
        let starts: Vec<usize> = lines
            .clone()
            .scan(0, |next, line| Some(std::mem::replace(next, *next + line.len() + 1)))
            .collect();
        let Some(DecodedMap::Regular(map)) = &self.map else {
            let of_code =
                lines.zip(starts).zip(self.start_line + 1..).filter_map(|((line, start), number)| {
                    let is_comment = ["//", "/*", "*"]
                        .iter()
                        .any(|mark| String::from_utf16_lossy(line).trim_start().starts_with(mark));
                    let word = line
                        .iter()
                        .position(|&unit| char::from_u32(unit.into()).is_some_and(char::is_alphanumeric))?;
                    (!is_comment).then(|| (number, self.has_run[start + word]))
                });
            return coverage.add(&self.file, of_code);
        };
        let mut first_tokens: HashMap<(&str, u32), (u32, bool)> = HashMap::new();
        for token in map.tokens() {
            let offset =
                starts.get(token.get_dst_line() as usize).map(|start| start + token.get_dst_col() as usize);
            if let (Some(file), Some(&has_run)) =
                (token.get_source(), offset.and_then(|offset| self.has_run.get(offset)))
            {
                let here = (token.get_src_col(), has_run);
                first_tokens
                    .entry((file, token.get_src_line()))
                    .and_modify(|first| *first = here.min(*first))
                    .or_insert(here);
            }
        }
        for ((file, line), (_, has_run)) in first_tokens {
            coverage.add(file, [(line.saturating_add(1), has_run)]);
        }
    }
}
