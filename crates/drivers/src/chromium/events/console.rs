//! Turns uncaught exceptions and `console.error` calls into signals.

use serde_json::Value;
use statewalk_ui::{ResourceKind, Signal, StackFrame};

use super::network::NetworkMonitor;
use super::targets::TargetTracker;
use crate::page::{self, SCRIPT_URL};
use crate::web::Settings;
use crate::web::network::writes;
use crate::{items, text};

/// A page that fails in a loop says nothing new after this many times in one step.
const MOST_PER_STEP: usize = 20;
const MOST_FRAMES: usize = 12;
const LONGEST_MESSAGE: usize = 1000;

/// Each signal waits here with the ids of the exceptions that gave it, since a rejection may yet be handled.
#[derive(Default)]
pub struct ConsoleLog(Vec<(Vec<i64>, Signal)>);

impl ConsoleLog {
    pub fn take(&mut self) -> impl Iterator<Item = Signal> {
        self.0.drain(..).map(|(_, signal)| signal)
    }

    /// Returns the signal of a blocked write, which the page reports through the console too.
    pub fn on_event(
        &mut self,
        (session, event, params): (&str, &str, &Value),
        settings: &Settings,
        targets: &TargetTracker,
        network: &mut NetworkMonitor,
    ) -> Option<Signal> {
        let details = params.get("exceptionDetails").unwrap_or(params);
        let source = targets.context_by_id(session, &details["executionContextId"]);
        let is_foreign = source.is_some_and(|(_, context)| !settings.is_own(&context.origin));
        if params["args"][0]["value"] == writes::MARK {
            let resource = if is_foreign { ResourceKind::Asset } else { ResourceKind::Script };
            let blocked = writes::blocked(text(&params["args"][1], "value"), resource);
            if matches!(blocked, Signal::BlockedWrite { resource: ResourceKind::Script, .. }) {
                network.set_provoked(true);
            }
            return Some(blocked);
        }
        let id = details["exceptionId"].as_i64();
        let signal = match event {
            _ if is_foreign => return None,
            "exceptionThrown" if !is_of_page_script(details) => exception(details),
            "exceptionRevoked" => {
                self.0.retain(|(ids, _)| id.is_none_or(|id| ids[..] != [id]));
                self.0.iter_mut().for_each(|(ids, _)| ids.retain(|other| Some(*other) != id));
                return None;
            }
            "consoleAPICalled" if params["type"] == "error" || params["type"] == "assert" => {
                let message = formatted(items(&params["args"]));
                let loading = targets.top().is_none_or(|window| !window.touched);
                Signal::ConsoleError { message, stack: frames(&params["stackTrace"]), loading }
            }
            _ => return None,
        };
        let signal = match signal {
            Signal::Exception { message, .. } | Signal::ConsoleError { message, .. }
                if network.is_provoked() =>
            {
                Signal::Provoked { message }
            }
            signal => signal,
        };
        if let Some((ids, _)) = self.0.iter_mut().find(|(_, other)| *other == signal) {
            ids.extend(id);
        } else if self.0.iter().filter(|(ids, _)| ids.is_empty() == id.is_none()).count() < MOST_PER_STEP {
            self.0.push((Vec::from_iter(id), signal));
        }
        None
    }
}

/// Whether an exception has only frames of the page script, and none of the app's.
fn is_of_page_script(details: &Value) -> bool {
    let frames = items(&details["stackTrace"]["callFrames"]);
    !frames.is_empty() && frames.iter().all(|frame| frame["url"] == SCRIPT_URL)
}

fn exception(details: &Value) -> Signal {
    let message = match details.get("exception") {
        Some(thrown) if thrown["subtype"] == "error" => described(thrown),
        Some(thrown) => format!("{} {}", text(details, "text"), described(thrown)),
        None => text(details, "text").to_owned(),
    };
    if page::is_own_fault(&message, text(&details["stackTrace"]["callFrames"][0], "url")) {
        return page::own_fault(&message);
    }
    let mut stack = frames(&details["stackTrace"]);
    if stack.is_empty() && !text(details, "url").is_empty() {
        stack.extend(frame(details));
    }
    Signal::Exception { message: message.chars().take(LONGEST_MESSAGE).collect(), stack }
}

fn frames(trace: &Value) -> Vec<StackFrame> {
    items(&trace["callFrames"]).iter().filter_map(frame).take(MOST_FRAMES).collect()
}

fn frame(place: &Value) -> Option<StackFrame> {
    let counted =
        |key: &str| place[key].as_u64().and_then(|number| u32::try_from(number + 1).ok()).unwrap_or(0);
    (text(place, "url") != SCRIPT_URL).then(|| StackFrame {
        function: text(place, "functionName").to_owned(),
        file: text(place, "url").to_owned(),
        line: counted("lineNumber"),
        column: counted("columnNumber"),
    })
}

/// A value as the console would show it, an error without its stack.
fn described(value: &Value) -> String {
    match (value.get("value"), value["preview"]["properties"].as_array()) {
        (Some(Value::String(string)), _) => string.clone(),
        (Some(plain), _) => plain.to_string(),
        (None, Some(properties)) if value["subtype"] != "error" => {
            let pair = |property| format!("{}: {}", text(property, "name"), text(property, "value"));
            format!("{{{}}}", properties.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        (None, _) => {
            let description = value["description"].as_str().unwrap_or(text(value, "type"));
            description.split("\n    at ").next().unwrap_or_default().to_owned()
        }
    }
}

/// The arguments of a console call, with `%s` and the other placeholders filled in.
fn formatted(arguments: &[Value]) -> String {
    let mut values = arguments.iter().map(described);
    let template = values.next().unwrap_or_default();
    let mut pieces = template.split('%');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filler =
            if piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']) { values.next() } else { None };
        match filler {
            Some(_) if piece.starts_with('c') => message += &piece[1..],
            Some(value) => message += &(value + &piece[1..]),
            None => message += &format!("%{piece}"),
        }
    }
    values.fold(message, |message, value| message + " " + &value).chars().take(LONGEST_MESSAGE).collect()
}
