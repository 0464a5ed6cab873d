//! Counts which characters of the app's own scripts have run, from V8's block coverage.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};
use sourcemap::DecodedMap;
use statewalk_ui::CodeCoverage;
use statewalk_ui::text::{without_origin, without_query};

use super::browser::Browser;
use super::events::scripts::ParsedScript;
use crate::web::fetch_map;
use crate::{Result, items, text};

struct ScriptCoverage {
    parsed: ParsedScript,
    /// In UTF-16, in which V8 counts.
    source: Vec<u16>,
    has_run: Vec<bool>,
    map: Option<DecodedMap>,
    /// Where each function that V8 has listed starts and ends.
    functions: BTreeSet<(usize, usize)>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CodeBlock {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

/// The scripts that have been seen, by their file and their place in it.
#[derive(Default)]
pub struct CoverageCounter(HashMap<(String, u32, u32), ScriptCoverage>);

impl CoverageCounter {
    /// Takes in what has run since the last call. Returns how many characters ran for the first time.
    pub fn update(&mut self, browser: &mut Browser) -> Result<usize> {
        let Some(taken) = take_counts(browser)? else { return Ok(0) };
        let mut new_characters = 0;
        for counted in items(&taken["result"]) {
            let Some(parsed) = browser.scripts.get(text(counted, "scriptId")).cloned() else { continue };
            let place = (without_query(&parsed.url).to_owned(), parsed.start_line, parsed.start_column);
            if !self.0.contains_key(&place) {
                let id = json!({ "scriptId": counted["scriptId"] });
                let Some(reply) = browser.call_in_window("Debugger.getScriptSource", id)? else { continue };
                let script = ScriptCoverage::new(&parsed, text(&reply, "scriptSource"), browser);
                self.0.insert(place.clone(), script);
            }
            let blocks_of = |function: &Value| Vec::<CodeBlock>::deserialize(&function["ranges"]);
            let functions = items(&counted["functions"]).iter().flat_map(blocks_of);
            // A script with a token in it is new with every load, so only the first text in a place counts.
            if let Some(script) = self.0.get_mut(&place).filter(|script| script.parsed.hash == parsed.hash) {
                let blocks = script.with_uncalled(functions.collect());
                new_characters += script.mark(blocks);
            }
        }
        Ok(new_characters)
    }

    pub fn coverage(&self) -> CodeCoverage {
        let mut coverage = CodeCoverage::default();
        self.0.values().for_each(|script| script.report(&mut coverage));
        coverage
    }
}

/// A popup that counts nothing itself is counted by the main window.
fn take_counts(browser: &mut Browser) -> Result<Option<Value>> {
    const TAKE: &str = "Profiler.takePreciseCoverage";
    let taken = browser.call_in_window(TAKE, json!({}))?;
    match &browser.targets.windows[..] {
        [main, _, ..] if taken.is_none() && browser.targets.responsive_top().is_some() => {
            browser.call(&main.session.clone(), TAKE, json!({}))
        }
        _ => Ok(taken),
    }
}

impl ScriptCoverage {
    fn new(parsed: &ParsedScript, source: &str, browser: &mut Browser) -> Self {
        let source: Vec<u16> = source.encode_utf16().collect();
        let has_map = !parsed.source_map_url.is_empty();
        let map = if has_map { fetch_map(&parsed.url, &parsed.source_map_url, browser) } else { None };
        Self {
            parsed: parsed.clone(),
            has_run: vec![false; source.len()],
            source,
            map,
            functions: BTreeSet::new(),
        }
    }

    /// Joins the blocks of the functions, each of which begins with the whole function. V8 leaves out what lies in an
    /// `async` function that has only gone on, so the functions that it has listed there before are added as not called.
    fn with_uncalled(&mut self, functions: Vec<Vec<CodeBlock>>) -> Vec<CodeBlock> {
        let extent =
            |blocks: &Vec<CodeBlock>| blocks.first().map(|whole| (whole.start_offset, whole.end_offset));
        let listed: BTreeSet<_> = functions.iter().filter_map(extent).collect();
        let has_gone_on = |blocks: &&Vec<CodeBlock>| blocks.len() > 1 && blocks[0].count == 0;
        let resumed = functions.iter().filter(has_gone_on).filter_map(extent);
        let inner = resumed.flat_map(|(start, end)| self.functions.range((start, 0)..(end.max(start), 0)));
        let uncalled = inner.filter(|known| !listed.contains(known));
        let uncalled =
            uncalled.map(|&(start_offset, end_offset)| CodeBlock { start_offset, end_offset, count: 0 });
        let blocks = uncalled.chain(functions.iter().flatten().copied()).collect();
        self.functions.extend(listed);
        blocks
    }

    /// Marks the characters that have run, and returns how many are new. Blocks nest, and the innermost decides.
    fn mark(&mut self, mut blocks: Vec<CodeBlock>) -> usize {
        let end = self.has_run.len();
        blocks.sort_by_key(|block| (block.start_offset, std::cmp::Reverse(block.end_offset)));
        let (mut open, mut at, mut new_characters) = (Vec::<CodeBlock>::new(), 0, 0);
        for next in blocks.into_iter().chain([CodeBlock { start_offset: end, end_offset: end, count: 0 }]) {
            while let Some(&inner) = open.last() {
                let until = inner.end_offset.min(next.start_offset).clamp(at, end);
                if inner.count > 0 {
                    let stretch = &mut self.has_run[at..until];
                    new_characters += stretch.iter().filter(|&&has_run| !has_run).count();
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
        new_characters
    }

    /// A line counts as run if its first word has. A line with no word, or only a comment, is left out.
    fn report(&self, coverage: &mut CodeCoverage) {
        let lines = self.source.split(|&unit| unit == u16::from(b'\n'));
        let start_of = |next: &mut usize, line: &[u16]| Some(std::mem::replace(next, *next + line.len() + 1));
        let starts: Vec<usize> = lines.clone().scan(0, start_of).collect();
        let Some(DecodedMap::Regular(map)) = &self.map else {
            let is_word = |&unit: &u16| char::from_u32(unit.into()).is_some_and(char::is_alphanumeric);
            let numbered = lines.zip(starts).zip(self.parsed.start_line + 1..);
            let of_code = numbered.filter_map(|((line, start), number)| {
                let (word, text) = (line.iter().position(is_word)?, String::from_utf16_lossy(line));
                let is_comment = ["//", "/*", "*"].iter().any(|mark| text.trim_start().starts_with(mark));
                (!is_comment).then(|| (number, self.has_run[start + word]))
            });
            let file = without_query(without_origin(&self.parsed.url)).trim_start_matches('/');
            return coverage.add(if file.is_empty() { "index.html" } else { file }, of_code);
        };
        let mut first_tokens: HashMap<(&str, u32), (u32, bool)> = HashMap::new();
        for token in map.tokens() {
            let Some(file) = token.get_source() else { continue };
            let Some(start) = starts.get(token.get_dst_line() as usize) else { continue };
            let Some(&has_run) = self.has_run.get(start + token.get_dst_col() as usize) else { continue };
            let here = (token.get_src_col(), has_run);
            let first = first_tokens.entry((file, token.get_src_line())).or_insert(here);
            *first = here.min(*first);
        }
        for ((file, line), (_, has_run)) in first_tokens {
            coverage.add(file, [(line.saturating_add(1), has_run)]);
        }
    }
}
