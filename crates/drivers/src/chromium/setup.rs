//! The commands that prepare a page or a worker before its own code runs.

use serde_json::{Value, json};

use super::connection::DevToolsConnection;
use super::launch::BrowserSource;
use crate::page;
use crate::web::network::writes;
use crate::web::{POSITION, Settings, VIEWPORT};

/// The parameters of `Target.setAutoAttach` that hold each new target until it is told to run.
pub fn auto_attach() -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true })
}

/// The parameters of `Emulation.setDeviceMetricsOverride` for a page of this width.
pub fn metrics(width: u32) -> Value {
    json!({ "width": width, "height": VIEWPORT.1, "deviceScaleFactor": 1, "mobile": false })
}

/// What the app may do without asking. It gets nothing of the user's: the position is made up, and so are the camera and
/// the microphone of a browser that statewalk has started. Only the headless shell is sure to have its own clipboard.
pub fn permissions(source: &BrowserSource) -> Vec<&'static str> {
    let mut granted = vec!["geolocation", "clipboardSanitizedWrite"];
    if let BrowserSource::Own(executable) = source {
        granted.extend(["videoCapture", "audioCapture", "notifications"]);
        if executable.file_name().is_some_and(|name| name.to_string_lossy().contains("headless")) {
            granted.push("clipboardReadWrite");
        }
    }
    granted
}

/// Turns on a target's events and injects the scripts. `target` is the protocol's `TargetInfo`.
pub fn prepare_target(
    connection: &mut DevToolsConnection,
    session: &str,
    target: &Value,
    settings: &Settings,
) {
    let kind = &target["type"];
    let mut send = |method, params| connection.send(session, method, params);
    send("Runtime.enable", json!({}));
    let no_buffers = json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0 });
    send("Network.enable", no_buffers);
    let guard = writes::script(settings, true);
    if kind == "page" || kind == "iframe" {
        send("Page.enable", json!({}));
        for source in [&guard, &*page::SCRIPT] {
            let script = json!({ "source": source, "runImmediately": true });
            send("Page.addScriptToEvaluateOnNewDocument", script);
        }
        send("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
    } else {
        send("Runtime.evaluate", json!({ "expression": guard, "silent": true }));
    }
    send("Target.setAutoAttach", auto_attach());
    if kind == "page" {
        send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        send("Input.setInterceptDrags", json!({ "enabled": true }));
        send("Emulation.setDeviceMetricsOverride", metrics(VIEWPORT.0));
        let (latitude, longitude) = POSITION;
        let position = json!({ "latitude": latitude, "longitude": longitude, "accuracy": 10 });
        send("Emulation.setGeolocationOverride", position);
        // A popup that can reach its opener shares its counters, and would turn them off as it closes.
        match settings.coverage {
            true if target["canAccessOpener"] == true => list_scripts(connection, session),
            true => start_coverage(connection, session),
            false => {}
        }
    }
}

fn list_scripts(connection: &mut DevToolsConnection, session: &str) {
    connection.send(session, "Debugger.enable", json!({}));
    // Breakpoints that are turned off come on again in a new process, and `debugger;` would then freeze the page.
    connection.send(session, "Debugger.setSkipAllPauses", json!({ "skip": true }));
}

pub fn start_coverage(connection: &mut DevToolsConnection, session: &str) {
    list_scripts(connection, session);
    connection.send(session, "Profiler.enable", json!({}));
    connection.send(session, "Profiler.startPreciseCoverage", json!({ "callCount": true, "detailed": true }));
}

/// A person needs the file chooser and the drags that the driver otherwise takes over.
pub fn set_recording(connection: &mut DevToolsConnection, session: &str, is_on: bool) {
    let method = if is_on { "Runtime.addBinding" } else { "Runtime.removeBinding" };
    connection.send(session, method, json!({ "name": page::REPORT }));
    connection.send(session, "Page.setInterceptFileChooserDialog", json!({ "enabled": !is_on }));
    connection.send(session, "Input.setInterceptDrags", json!({ "enabled": !is_on }));
}
