//! A suite as a JSON file that people read, edit and keep under version control. `docs/suites.md` has the format.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use statewalk_ui::{Suite, Test};

use crate::{Result, StoreError, at};

/// Raised whenever an older statewalk would misread a suite.
const SUITE_FORMAT: u32 = 2;

/// The values of these keys, or the items of their lists, each take one line, so that a change shows as one.
const ON_ONE_LINE: [&str; 6] = ["do", "expect", "known_failures", "target", "avoid", "sign-in"];

/// `about` gives the keys that say how the app is reached.
pub struct SuiteFile<A> {
    pub about: A,
    pub suite: Suite,
}

impl<A: Serialize + DeserializeOwned> SuiteFile<A> {
    /// `path` is only for errors.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let refusal = |reason: String| StoreError::NotASuite { path: path.to_owned(), reason };
        let damage = |error: serde_json::Error| refusal(error.to_string());
        let given: Value = serde_json::from_str(text).map_err(damage)?;
        let (Some(found), Some(_)) = (given["format"].as_u64(), given.get("tests")) else {
            return Err(refusal("it needs a number under \"format\" and a list under \"tests\"".to_owned()));
        };
        if found > SUITE_FORMAT.into() {
            return Err(StoreError::Newer { path: path.to_owned(), found, known: SUITE_FORMAT });
        }
        let file = Self {
            about: serde_json::from_str(text).map_err(damage)?,
            suite: serde_json::from_str(text).map_err(damage)?,
        };
        // A mistyped key would otherwise make a test expect less, and pass.
        if let Some(key) = unread_key(&given, &file.value()) {
            return Err(refusal(format!("the key {} means nothing there", key.trim_start_matches('.'))));
        }
        if let Some(name) = file.suite.tests.iter().map(|test| &test.name).duplicates().next() {
            return Err(refusal(format!("two tests are named {name:?}")));
        }
        Ok(file)
    }

    fn value(&self) -> Value {
        let parts = [serde_json::to_value(&self.about), serde_json::to_value(&self.suite)];
        let keys = parts.into_iter().flatten().filter_map(|part| part.as_object().cloned()).flatten();
        [("format".to_owned(), SUITE_FORMAT.into())].into_iter().chain(keys).collect::<Map<_, _>>().into()
    }

    pub fn text(&self) -> String {
        laid_out(&self.value(), "", 0) + "\n"
    }
}

/// The parts of a suite's text that an update may replace.
#[derive(Deserialize)]
struct StoredParts<'t> {
    #[serde(borrow)]
    format: &'t RawValue,
    tests: Vec<&'t RawValue>,
}

/// Returns the text of a suite's file with each test as `suite` has it, and without those that `suite` lacks. Only what
/// differs is written anew, so the rest stays byte for byte, however its user has laid it out.
pub fn with_updated_tests(text: &str, suite: &Suite) -> serde_json::Result<String> {
    let stored: StoredParts<'_> = serde_json::from_str(text)?;
    let span = |part: &RawValue| {
        let start = part.get().as_ptr().addr() - text.as_ptr().addr();
        start..start + part.get().len()
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut edits, mut is_first) = (vec![(span(stored.format), SUITE_FORMAT.to_string())], true);
    for (place, part) in stored.tests.iter().enumerate() {
        let (old, own): (Test, _) = (serde_json::from_str(part.get())?, span(part));
        let Some(new) = suite.tests.iter().find(|test| test.name == old.name) else {
            // A comma goes with it: the one before it, or else the one after it.
            let next = stored.tests.get(place + 1).map_or(own.end, |next| span(next).start);
            let removed = if is_first { own.start..next } else { span(stored.tests[place - 1]).end..own.end };
            edits.push((removed, String::new()));
            continue;
        };
        is_first = false;
        if *new != old {
            edits.push((own, laid_out(&serde_json::to_value(new)?, "", 2).replace('\n', line_end)));
        }
    }
    let mut updated = text.to_owned();
    for (span, new) in edits.into_iter().sorted_by_key(|(span, _)| span.start).rev() {
        updated.replace_range(span, &new);
    }
    Ok(updated)
}

/// Replaces a file in one move, so that a failed write leaves the old one.
pub fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // A device or a pipe must not be replaced by a file.
    if path.exists() && !path.is_file() {
        return fs::write(path, content).map_err(at(path));
    }
    let draft = path.with_added_extension("part");
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(&draft, content)).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| drop(fs::remove_file(&draft))).map_err(at(path))
}

/// The way to a key of `given` that has a value and is not in `read`.
fn unread_key(given: &Value, read: &Value) -> Option<String> {
    let is_blank = |value: &Value| {
        matches!(value, Value::Null | Value::Bool(false))
            || ["\"\"", "[]", "{}"].contains(&&*value.to_string())
    };
    match given {
        Value::Object(entries) => entries.iter().find_map(|(key, value)| match read.get(key) {
            Some(read) => Some(format!(".{key}{}", unread_key(value, read)?)),
            None => (!is_blank(value)).then(|| format!(".{key}")),
        }),
        Value::Array(items) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(place, item)| Some(format!("[{place}]{}", unread_key(item, &read[place])?)))
        }
        _ => None,
    }
}

fn laid_out(value: &Value, key: &str, depth: usize) -> String {
    let is_brief = ON_ONE_LINE.contains(&key);
    let (lines, [open, close]) = match value {
        Value::Array(items) if !items.is_empty() => {
            let line = |item| if is_brief { inline(item) } else { laid_out(item, "", depth + 1) };
            (items.iter().map(line).collect_vec(), ['[', ']'])
        }
        Value::Object(entries) if !is_brief && !entries.is_empty() => {
            let lines = entries.iter().map(|(key, value)| entry(key, &laid_out(value, key, depth + 1)));
            (lines.collect(), ['{', '}'])
        }
        _ => return inline(value),
    };
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", lines.join(&format!(",\n{indent}  ")))
}

fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).join(", ")),
        Value::Object(entries) => {
            format!("{{{}}}", entries.iter().map(|(key, value)| entry(key, &inline(value))).join(", "))
        }
        _ => value.to_string(),
    }
}

fn entry(key: &str, value: &str) -> String {
    format!("{}: {value}", Value::from(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_tests_can_be_removed_and_the_others_keep_their_bytes() {
        let parts = [
            r#"{ "steps":[],"name":"A" }"#,
            r#"{"name" : "\u0042", "steps": []}"#,
            r#"{"name":"C","steps":[]}"#,
        ];
        let file = |parts: &[&str], format| {
            format!("{{\"tests\": [ {} ],\r\n\"format\":{format}}}", parts.join(" ,\r\n\t"))
        };
        let whole: Suite = serde_json::from_str(&file(&parts, 1)).unwrap();
        for kept in (0..parts.len()).powerset() {
            let suite = Suite {
                tests: kept.iter().map(|&place| whole.tests[place].clone()).collect(),
                ..Suite::default()
            };
            let left = kept.iter().map(|&place| parts[place]).collect_vec();
            assert_eq!(with_updated_tests(&file(&parts, 1), &suite).unwrap(), file(&left, SUITE_FORMAT));
        }
    }
}
