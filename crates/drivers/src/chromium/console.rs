//! Turns uncaught exceptions and `console.error` calls into signals.

use serde_json::Value;
use statewalk_ui::{Frame, Signal};

use super::browser::Browser;
use crate::page::SCRIPT_URL;
use crate::text;

/// A page that fails in a loop says nothing new after this many times in one step.
const MOST_PER_STEP: usize = 20;
const MOST_FRAMES: usize = 12;
const LONGEST_MESSAGE: usize = 1000;

/// Signals wait here with their exception's id, since a rejection may yet be handled.
#[derive(Default)]
pub struct Console(Vec<(Option<i64>, Signal)>);

impl Console {
    pub fn take(&mut self) -> impl Iterator<Item = Signal> {
        self.0.drain(..).map(|(_, signal)| signal)
    }

    fn add(&mut self, id: Option<i64>, signal: Signal) {
        let of_its_kind = self.0.iter().filter(|(other, _)| other.is_some() == id.is_some());
        if of_its_kind.count() < MOST_PER_STEP && !self.0.iter().any(|(_, other)| *other == signal) {
            self.0.push((id, signal));
        }
    }
}

impl Browser {
    pub fn on_console_event(&mut self, session: &str, event: &str, params: &Value) {
        let details = params.get("exceptionDetails").unwrap_or(params);
        let mut contexts = self.targets.contexts.values();
        let source = contexts
            .find(|context| context.session == session && details["executionContextId"] == context.id);
        if source.is_some_and(|context| !self.settings.is_own(&context.origin)) {
            return;
        }
        let id = details["exceptionId"].as_i64();
        match event {
            "exceptionThrown" if is_of_page_script(details) => {}
            "exceptionThrown" => self.console.add(id, exception(details)),
            "exceptionRevoked" => self.console.0.retain(|(other, _)| *other != id),
            _ if params["type"] == "error" || params["type"] == "assert" => {
                let message = formatted(params["args"].as_array().map_or(&[], Vec::as_slice));
                let loading = self.targets.top().is_none_or(|window| !window.touched);
                self.console.add(
                    None,
                    Signal::ConsoleError { message, stack: frames(&params["stackTrace"]), loading },
                );
            }
            _ => {}
        }
    }
}

/// Whether it has nothing to do with the app's code.
fn is_of_page_script(details: &Value) -> bool {
    let frames = details["stackTrace"]["callFrames"].as_array().map_or(&[][..], Vec::as_slice);
    !frames.is_empty() && frames.iter().all(|frame| frame["url"] == SCRIPT_URL)
}

fn exception(details: &Value) -> Signal {
    let message = match details.get("exception") {
        Some(thrown) if thrown["subtype"] == "error" => described(thrown),
        Some(thrown) => format!("{} {}", text(details, "text"), described(thrown)),
        None => text(details, "text").to_owned(),
    };
    let mut stack = frames(&details["stackTrace"]);
    if stack.is_empty() && !text(details, "url").is_empty() {
        stack.extend(frame(details));
    }
    Signal::Exception { message: message.chars().take(LONGEST_MESSAGE).collect(), stack }
}

fn frames(trace: &Value) -> Vec<Frame> {
    trace["callFrames"].as_array().into_iter().flatten().filter_map(frame).take(MOST_FRAMES).collect()
}

fn frame(place: &Value) -> Option<Frame> {
    let counted =
        |key: &str| place[key].as_u64().and_then(|number| u32::try_from(number + 1).ok()).unwrap_or(0);
    (text(place, "url") != SCRIPT_URL).then(|| Frame {
        function: text(place, "functionName").to_owned(),
        file: text(place, "url").to_owned(),
        line: counted("lineNumber"),
        column: counted("columnNumber"),
    })
}

/// A value as the console would show it, an error without its stack.
fn described(value: &Value) -> String {
    let properties = value["preview"]["properties"].as_array().filter(|_| value["subtype"] != "error");
    match (value.get("value"), properties) {
        (Some(Value::String(string)), _) => string.clone(),
        (Some(plain), _) => plain.to_string(),
        (None, Some(properties)) => {
            let pairs: Vec<_> = properties
                .iter()
                .map(|each| format!("{}: {}", text(each, "name"), text(each, "value")))
                .collect();
            format!("{{{}}}", pairs.join(", "))
        }
        (None, None) => {
            let description = value["description"].as_str().unwrap_or(text(value, "type"));
            description.split("\n    at ").next().unwrap_or_default().to_owned()
        }
    }
}

/// The arguments of a console call, with `%s` and its kin filled in.
fn formatted(arguments: &[Value]) -> String {
    let mut values = arguments.iter().map(described);
    let template = values.next().unwrap_or_default();
    let mut pieces = template.split('%');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filler = piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| values.next()).flatten();
        match filler {
            Some(_) if piece.starts_with('c') => message += &piece[1..],
            Some(value) => message += &(value + &piece[1..]),
            None => message += &format!("%{piece}"),
        }
    }
    values.fold(message, |message, value| message + " " + &value).chars().take(LONGEST_MESSAGE).collect()
}
