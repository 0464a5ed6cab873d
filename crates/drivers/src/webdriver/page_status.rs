//! The status of a page, which `bridge.js` sends with every answer, and the errors that it lists.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use statewalk_ui::{Signal, StackFrame};

use crate::page::{self, SCRIPT_URL};

const MOST_FRAMES: usize = 12;

/// A line of V8's, as in `at save (URL:1:2)`, or of the other engines', as in `save@URL:1:2`.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    crate::regex(
        r"^(?:\s+at (?:(?:async )?(?<v8>.*) \()?|(?:async\*)?(?<other>[^@]*)@)(?<file>(?:https?|file)://.*):(?<line>\d+):(?<column>\d+)\)?$",
    )
});

/// Times are in milliseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageStatus {
    pub document: String,
    pub url: String,
    pub origin: String,
    /// Its `readyState`.
    pub state: String,
    pub age: f64,
    pub since_leaving: f64,
    pub since_opening: f64,
    /// The address to which Back leads, if that has the same origin and the browser says so.
    pub previous: String,
    /// The `accept` attribute of a file input that has asked for a chooser.
    pub accept: Option<String>,
    pub errors: Vec<PageError>,
    pub stopped: Vec<String>,
    pub blocked_writes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageError {
    is_thrown: bool,
    message: String,
    stack: String,
    loading: bool,
}

impl From<PageError> for Signal {
    fn from(PageError { is_thrown, message, stack, loading }: PageError) -> Self {
        let top = stack.lines().find(|line| line.contains(SCRIPT_URL) || frame(line).is_some());
        let is_of_script = top.is_some_and(|top| top.contains(SCRIPT_URL));
        if is_thrown && is_of_script && page::is_own_fault(&message, SCRIPT_URL) {
            return page::own_fault(&message);
        }
        let stack = stack.lines().filter_map(frame).take(MOST_FRAMES).collect();
        if is_thrown {
            Self::Exception { message, stack }
        } else {
            Self::ConsoleError { message, stack, loading }
        }
    }
}

/// A function is named as the DevTools protocol names it, so that a failure has one id in every browser.
fn frame(line: &str) -> Option<StackFrame> {
    let found = FRAME.captures(line)?;
    let function = match (found.name("v8"), found.name("other")) {
        (Some(name), _) => name.as_str().rsplit('.').next().filter(|name| *name != "<anonymous>"),
        (_, name) => {
            name.and_then(|name| name.as_str().rsplit(['/', '*']).next()).filter(|name| !name.ends_with('<'))
        }
    };
    Some(StackFrame {
        function: function.unwrap_or_default().to_owned(),
        file: found["file"].to_owned(),
        line: found["line"].parse().ok()?,
        column: found["column"].parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stacks_of_both_engines_read_alike() {
        let read = |line| super::frame(line).map(|frame| frame.to_string());
        for line in [
            "    at Editor.save (http://h:1/a.js:3:4)",
            "open/save@http://h:1/a.js:3:4",
            "async*save@http://h:1/a.js:3:4",
        ] {
            assert_eq!(read(line).as_deref(), Some("at save (/a.js:3:4)"), "{line}");
        }
        for line in ["    at http://h:1/a.js:3:4", "open/<@http://h:1/a.js:3:4", "@http://h:1/a.js:3:4"] {
            assert_eq!(read(line).as_deref(), Some("at /a.js:3:4"), "{line}");
        }
        assert_eq!(read("apply@statewalk:page:3:4"), None);
    }
}
