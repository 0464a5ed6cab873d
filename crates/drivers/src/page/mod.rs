//! The script that runs in every frame before the page's own, and the types of its answers.
//!
//! It needs only a way to evaluate an expression and await it, so any browser protocol can carry it. Its modules
//! are in `core/` (shared helpers), `waiting/` (the work that a step causes), `snapshot/` (the widgets that a frame
//! shows), `input/` (gestures and recording), `reading/` (Playwright's selectors, and the visible text) and `audit/`
//! (accessibility).

mod linker;

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;
use statewalk_ui::text::one_line;
use statewalk_ui::{Action, Signal, Widget};

pub use linker::link;

/// The name that the script has in stack traces.
pub const SCRIPT_URL: &str = "statewalk:page";

/// The function of the window through which `recorder.js` reports. It exists only while a person is recorded.
pub const REPORT: &str = "__statewalkReport";

/// The script keeps these as they are at first, since a page may have its own `Map` or `Node`. `HTMLFormElement` is
/// here for speed: looking it up on the window in each call of `safe` made a snapshot about a tenth slower.
const KEPT_GLOBALS: &str = "Array, Boolean, Element, Error, Event, File, HTMLFormElement, JSON, Map, Math, \
    MutationObserver, Node, Number, Object, Promise, Proxy, Reflect, RegExp, Request, Response, Set, ShadowRoot, String, \
    Text, URL, WeakMap, WeakSet, Window, Worker";

macro_rules! modules {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

/// Every module of the script. The first is the entry, and the imports decide the order in which they run.
const MODULES: &[linker::ScriptModule<'_>] = modules! {
    "main.js",
    "audit/focus.js", "audit/keyboard.js", "audit/violations.js",
    "core/builtins.js", "core/dom.js", "core/geometry.js", "core/natives.js", "core/own_time.js",
    "core/widgets.js",
    "input/bridge.js", "input/file_pickers.js", "input/recorder.js", "input/targeting.js",
    "reading/aria.js", "reading/selectors.js", "reading/text.js",
    "snapshot/cut_off.js", "snapshot/editors.js", "snapshot/hover.js", "snapshot/keywords.js", "snapshot/layers.js",
    "snapshot/listeners.js", "snapshot/markup.js", "snapshot/names.js", "snapshot/parts.js",
    "snapshot/rare_gestures.js", "snapshot/roles.js", "snapshot/shortcuts.js", "snapshot/snapshot.js",
    "snapshot/walk.js",
    "waiting/clock.js", "waiting/jobs.js", "waiting/requests.js", "waiting/settle.js",
    "waiting/statistics.js", "waiting/timers.js", "waiting/volatile.js",
};

pub static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let linked = link(MODULES);
    format!(
        "if (!window.__statewalk) (({KEPT_GLOBALS}) => void {linked})({KEPT_GLOBALS});\n//# sourceURL={SCRIPT_URL}"
    )
});

/// The script that blocks writes to other machines. It stands apart from [`SCRIPT`], because it runs in workers too.
pub fn write_blocker(rules: &Value) -> String {
    format!("{}.blockWrites({rules});\n//# sourceURL={SCRIPT_URL}\n", link(modules!["write_blocker.js"]))
}

/// The expression that audits a page with axe-core. It evaluates to a promise of JSON text.
pub static AUDIT: LazyLock<String> = LazyLock::new(|| {
    let (axe, own) = (
        include_str!("../../vendor/axe-core/axe.min.js"),
        link(modules!["audit/axe.js", "audit/violations.js"]),
    );
    format!("if (!globalThis.axe?.run) {{\n{axe}\n}}\n{own}.axeViolations(axe)")
});

/// Returns the expression that calls a function of `main.js`. It evaluates to a promise of JSON text.
pub fn call(name: &str, arguments: &Value) -> String {
    format!("__statewalk.call({name:?}, {arguments})")
}

/// Whether an exception is a fault of this script. What a browser's method throws at the app passes through the script
/// too, but reads otherwise.
pub fn is_own_fault(message: &str, top_file: &str) -> bool {
    let signs = ["is not a function", "is not iterable", "Cannot read prop", "can't access prop", "convert"];
    let reads_so = signs.iter().any(|sign| message.contains(sign)) && !message.contains("Failed to");
    top_file == SCRIPT_URL && reads_so
}

pub fn own_fault(message: &str) -> Signal {
    let message = one_line(message.lines().next().unwrap_or_default(), 200);
    let what = "statewalk's own script failed in a page, so it may have missed something";
    Signal::Limit { what: format!("{what}: {message}") }
}

/// What one frame shows. It is the answer of `settle`.
#[derive(Deserialize)]
pub struct FrameSnapshot {
    pub url: String,
    /// This is `None` if only timers are left to wait for, and the script asks whether it may skip ahead to the next.
    pub widgets: Option<Vec<FrameWidget>>,
    /// What the script has learned about waiting, to be handed to it again after the next load.
    pub learned: Vec<(String, Value)>,
    /// The tags and classes that this document has drawn for the first time.
    pub markup: Vec<String>,
    pub own_time: OwnTime,
}

/// The milliseconds that the script has taken from a step.
#[derive(Deserialize)]
pub struct OwnTime {
    pub reading: f64,
    /// After the app's last sign of life.
    pub waiting: f64,
}

#[derive(Deserialize)]
pub struct FrameWidget {
    #[serde(flatten)]
    pub widget: Widget,
    /// The id of the frame that this widget shows.
    pub frame: Option<String>,
}

/// What `recorder.js` reports: a gesture on the frame's widgets, as they were just before it.
#[derive(Deserialize)]
pub struct GestureReport {
    pub url: String,
    pub widgets: Vec<Widget>,
    pub action: Action,
}

/// The point at which the pointer reaches a widget, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub struct TargetPoint {
    pub x: f64,
    pub y: f64,
    /// The target's left edge, from `x`.
    pub left: f64,
    pub width: f64,
    /// How far its frame reaches to the right of the point, and below it.
    pub room: (f64, f64),
    /// How far a scroller has to go down. Upwards is negative.
    pub distance: f64,
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_module_is_linked_once() {
        assert_eq!(super::SCRIPT.matches("\nconst $").count(), super::MODULES.len());
    }
}
