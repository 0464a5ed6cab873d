//! Turns uncaught exceptions and `console.error` calls into signals.

use std::time::{Duration, Instant};

use serde_json::Value;
use statewalk_ui::{Frame, Resource, Signal};

use super::browser::Browser;
use crate::page::{self, SCRIPT_URL};
use crate::text;
use crate::web::writes;

/// A page that fails in a loop says nothing new after this many times in one step.
const MOST_PER_STEP: usize = 20;
/// An error that comes this soon after a request has failed is taken to follow from that.
const REACTION: Duration = Duration::from_millis(250);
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
        let is_foreign = source.is_some_and(|context| !self.settings.is_own(&context.origin));
        if params["args"][0]["value"] == writes::MARK {
            let resource = if is_foreign { Resource::Asset } else { Resource::Script };
            let blocked = writes::blocked(text(&params["args"][1], "value"), resource);
            if matches!(blocked, Signal::BlockedWrite { resource: Resource::Script, .. }) {
                self.network.provoked_at = Some(Instant::now());
            }
            return self.signals.push(blocked);
        } else if is_foreign {
            return;
        }
        let id = details["exceptionId"].as_i64();
        let signal = match event {
            "exceptionThrown" if is_of_page_script(details) => return,
            "exceptionThrown" => exception(details),
            "exceptionRevoked" => return self.console.0.retain(|(other, _)| *other != id),
            _ if params["type"] == "error" || params["type"] == "assert" => {
                let message = formatted(params["args"].as_array().map_or(&[], Vec::as_slice));
                let loading = self.targets.top().is_none_or(|window| !window.touched);
                Signal::ConsoleError { message, stack: frames(&params["stackTrace"]), loading }
            }
            _ => return,
        };
        let is_provoked = self.network.provoked_at.is_some_and(|since| since.elapsed() < REACTION);
        let signal = match signal {
            Signal::Exception { message, .. } | Signal::ConsoleError { message, .. } if is_provoked => {
                Signal::Provoked { message }
            }
            signal => signal,
        };
        self.console.add(id, signal);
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
    if page::is_own_fault(&message, text(&details["stackTrace"]["callFrames"][0], "url")) {
        return page::own_fault(&message);
    }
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
