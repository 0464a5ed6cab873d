//! What an app does besides changing its screen. A driver reports; the explorer's oracle judges.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::without_origin;
use crate::{Gesture, Snapshot, Step, SystemEvent, is_default};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "signal", rename_all = "kebab-case")]
pub enum Signal {
    /// An uncaught exception, or a rejected promise that nothing handled.
    Exception {
        message: String,
        stack: Vec<StackFrame>,
    },
    ConsoleError {
        message: String,
        stack: Vec<StackFrame>,
        /// Whether it came as a page loaded, before any input to that page.
        loading: bool,
    },
    /// An answer with a status of 400 or more.
    Http {
        method: String,
        url: String,
        status: u16,
        resource: ResourceKind,
        #[serde(default, skip_serializing_if = "is_default")]
        third_party: bool,
    },
    /// A request failed with no answer, though nobody had called it off.
    Unanswered {
        method: String,
        url: String,
        #[serde(default, skip_serializing_if = "is_default")]
        third_party: bool,
    },
    /// The server accepted a request that may have changed its data.
    Wrote {
        method: String,
        url: String,
    },
    /// The app asked its server for a page or for data, as it had not before in this browser.
    Asked {
        method: String,
        url: String,
    },
    /// Code ran that had not run before in this browser.
    Ran {
        characters: usize,
    },
    /// The app drew with tags or classes that it had not used before in this browser.
    Drew {
        kinds: usize,
    },
    /// A navigation or request outside the allowed origins was stopped.
    Blocked {
        origin: String,
        resource: ResourceKind,
    },
    /// A write to another machine was stopped. Its resource is a script if the app itself waits for the answer.
    BlockedWrite {
        origin: String,
        resource: ResourceKind,
    },
    /// An exception or a console error that came straight after the driver had blocked a request, or left the page.
    Provoked {
        message: String,
    },
    /// A new document replaced the window's.
    Loaded,
    Download {
        name: String,
    },
    /// The app's clock was moved on to its next timer.
    Hurried,
    /// A page took so long to arrive that loading was stopped.
    TimedOut {
        #[serde(default)]
        url: String,
    },
    /// The server sent nothing of a page for so long that the request was called off.
    Stalled {
        url: String,
    },
    /// A program ended by a signal or with a status other than 0. A crash follows.
    Died {
        /// Such as `died of SIGSEGV`.
        how: String,
        /// The end of its standard error.
        last_lines: Vec<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        stack: Vec<StackFrame>,
    },
    /// Another app came to the front, and the driver went back.
    Left {
        to: String,
    },
    /// What the driver cannot do or see here, in words.
    Limit {
        what: String,
    },
    Hang,
    Crash,
}

impl Signal {
    pub fn cannot(event: SystemEvent) -> Self {
        let step = Step::global(Gesture::System { event });
        Self::Limit { what: format!("The driver cannot do this: {step}") }
    }

    pub fn is_blocked_script(&self) -> bool {
        matches!(self, Self::Blocked { resource: ResourceKind::Script, .. })
    }

    /// The status of 400 or more with which the page that is shown came, if these signals tell of one.
    pub fn status_of(shown: &Snapshot, signals: &[Self]) -> Option<u16> {
        let is_shown =
            |url: &str| shown.is_error_page() || shown.url.split('#').next() == url.split('#').next();
        signals.iter().rev().find_map(|signal| match signal {
            Self::Http { url, status, resource: ResourceKind::Document, .. } if is_shown(url) => {
                Some(*status)
            }
            _ => None,
        })
    }

    /// Every text that came from the app.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Exception { message, stack } | Self::ConsoleError { message, stack, .. } => {
                stack.iter_mut().map(|frame| &mut frame.file).chain([message]).collect()
            }
            Self::Http { url: text, .. }
            | Self::Wrote { url: text, .. }
            | Self::Asked { url: text, .. }
            | Self::Unanswered { url: text, .. }
            | Self::TimedOut { url: text }
            | Self::Stalled { url: text }
            | Self::Provoked { message: text }
            | Self::Limit { what: text }
            | Self::Download { name: text } => vec![text],
            Self::Died { how, last_lines, .. } => last_lines.iter_mut().chain([how]).collect(),
            Self::Blocked { .. }
            | Self::Left { .. }
            | Self::BlockedWrite { .. }
            | Self::Ran { .. }
            | Self::Loaded
            | Self::Drew { .. }
            | Self::Hurried
            | Self::Hang
            | Self::Crash => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResourceKind {
    Document,
    /// A script, or a request that a script made.
    Script,
    /// An image, font, style sheet or the like.
    Asset,
}

/// A line of a stack trace. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{}:{}:{}", without_origin(&self.file), self.line, self.column);
        match self.function.as_str() {
            "" => write!(f, "at {place}"),
            function => write!(f, "at {function} ({place})"),
        }
    }
}
