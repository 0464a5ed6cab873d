//! The script that runs in every frame before the page's own, and the types of its answers.
//!
//! It needs only a way to evaluate an expression and await it, so any browser protocol can carry it.

use serde::Deserialize;
use serde_json::Value;
use statewalk_ui::text::one_line;
use statewalk_ui::{Action, Signal, Widget};

/// What stack traces call the script.
pub const SCRIPT_URL: &str = "statewalk:page";

/// The function of the window by which `person.js` reports, while there is one.
pub const REPORT: &str = "__statewalkReport";

/// The script keeps these as they are at first, since a page may have its own `Map` or `Node`.
const KEPT: &str = "Array, Boolean, Element, Error, Event, File, JSON, Map, Math, MutationObserver, Node, Number, Object, Promise, \
    Proxy, Reflect, RegExp, Request, Response, Set, String, Text, URL, WeakMap, WeakSet, Window, Worker";

/// In the order in which they run.
const PARTS: [&str; 28] = [
    include_str!("base.js"),
    include_str!("originals.js"),
    include_str!("clock.js"),
    include_str!("work.js"),
    include_str!("timers.js"),
    include_str!("patience.js"),
    include_str!("noise.js"),
    include_str!("listeners.js"),
    include_str!("geometry.js"),
    include_str!("names.js"),
    include_str!("roles.js"),
    include_str!("hover.js"),
    include_str!("shortcuts.js"),
    include_str!("markup.js"),
    include_str!("editors.js"),
    include_str!("clues.js"),
    include_str!("text.js"),
    include_str!("walk.js"),
    include_str!("parts.js"),
    include_str!("layers.js"),
    include_str!("look.js"),
    include_str!("settle.js"),
    include_str!("aim.js"),
    include_str!("aria.js"),
    include_str!("selectors.js"),
    include_str!("person.js"),
    include_str!("bridge.js"),
    include_str!("api.js"),
];

pub fn script() -> String {
    let parts = PARTS.concat();
    format!(
        "if (!window.__statewalk) (({KEPT}) => {{'use strict';\n{parts}}})({KEPT});\n//# sourceURL={SCRIPT_URL}"
    )
}

/// The expression that calls a function of `api.js`. It gives a promise of JSON text.
pub fn call(name: &str, arguments: &Value) -> String {
    format!("__statewalk.call({name:?}, {arguments})")
}

/// Whether an exception is a fault of this script. What a browser's method throws at the app passes through the script
/// too, but reads otherwise.
pub fn is_own_fault(message: &str, top_file: &str) -> bool {
    let signs = ["is not a function", "is not iterable", "Cannot read prop", "can't access prop", "convert"];
    top_file == SCRIPT_URL
        && !message.contains("Failed to")
        && signs.iter().any(|sign| message.contains(sign))
}

pub fn own_fault(message: &str) -> Signal {
    let message = one_line(message.lines().next().unwrap_or_default(), 200);
    Signal::Limit {
        what: format!("statewalk's own script failed in a page, so it may have missed something: {message}"),
    }
}

/// The answer of `settle`.
#[derive(Deserialize)]
pub struct View {
    pub url: String,
    /// Nothing if only timers are left to wait for, and the script asks whether it may skip ahead to the next.
    pub widgets: Option<Vec<FrameWidget>>,
    /// What the script has learned about waiting, to be handed to it again after the next load.
    pub learned: Vec<(String, Value)>,
    /// The tags and classes that this document has drawn for the first time.
    pub markup: Vec<String>,
}

#[derive(Deserialize)]
pub struct FrameWidget {
    #[serde(flatten)]
    pub widget: Widget,
    /// The id of the frame that this widget shows.
    pub frame: Option<String>,
}

/// What `person.js` reports: a gesture on the frame's widgets, as they were just before it.
#[derive(Deserialize)]
pub struct Report {
    pub url: String,
    pub widgets: Vec<Widget>,
    pub action: Action,
}

/// The answer of `aim` and its kin, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Aim {
    pub x: f64,
    pub y: f64,
    /// The target's left edge, from `x`.
    pub left: f64,
    pub width: f64,
    /// How far its frame reaches to the right of the point, and below it.
    pub room: (f64, f64),
    /// How far a scroller has to go.
    pub distance: f64,
}

#[cfg(test)]
mod tests {
    /// The later one would replace the earlier, and neither the linter nor the type checker says so.
    #[test]
    fn no_two_functions_share_a_name() {
        let (script, mut names) = (super::script(), std::collections::HashSet::new());
        let heads =
            script.lines().filter_map(|line| line.trim_start_matches("async ").strip_prefix("function"));
        for (name, _) in heads.filter_map(|head| head.trim_start_matches(['*', ' ']).split_once('(')) {
            assert!(names.insert(name), "{name}");
        }
        assert!(names.contains("settle"));
    }
}
