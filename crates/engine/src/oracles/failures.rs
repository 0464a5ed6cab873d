//! Makes failures, each with an id that is equal in every run and on every server, and tells when two are the same.

use statewalk_model::Route;
use statewalk_ui::text::{mask, one_line, status_in, without_query};
use statewalk_ui::{Digest, Failure, FailureKind, KnownFailure, StackFrame, Suite};

use super::oracle_of;
use crate::wording;

wording!(
    ORIGIN = r"\bhttps?://[^/\s]+";
    NO_VALUE = r"(?-i)\b(null|undefined)\b"
);

/// The id comes from the kind and from `identity`, which must be equal each time that the failure shows.
pub fn failure(kind: FailureKind, message: String, identity: &str) -> Failure {
    let id = Digest::of(&kind.to_string()).text(identity).to_string()[..8].to_owned();
    Failure { id, kind, message, stack: Vec::new(), trigger: None }
}

/// A message of the app on one line, without the server's address.
pub fn plain(message: &str) -> String {
    one_line(&ORIGIN.replace_all(message, ""), 400)
}

/// A failure that has stopped the app. Its step is all that tells it from another.
pub fn stopped(kind: FailureKind, what: &str, step: &str) -> Failure {
    let when = if step.is_empty() { "with no step under way".to_owned() } else { format!("at: {step}") };
    failure(kind, format!("{what} {when}"), step)
}

fn is_handler(function: &str) -> bool {
    function.strip_prefix("on").is_some_and(|event| event.chars().all(|c| c.is_ascii_lowercase()))
}

/// A failure with a stack. Lines and columns are left out of its id, since they move with every edit of the file.
pub fn thrown(kind: FailureKind, message: &str, stack: &[StackFrame]) -> Failure {
    let place = stack.first().map(|top| {
        let path = without_query(&top.file);
        let is_script = path.ends_with("js") || !path.contains("://");
        let address = top.file.split('?').next().unwrap_or_default();
        // The address of an inline script is that of whichever page holds it.
        let file = if is_script { Route::of(address).to_string() } else { String::new() };
        // Each browser makes up its own name for a function that is only assigned, as a handler is.
        let is_made_up =
            is_handler(&top.function) || (top.function.contains('.') && top.file.contains("://"));
        format!("{} {file}", if is_made_up { "" } else { &top.function })
    });
    let status = status_in(message).unwrap_or_default();
    let identity = format!("{}{status} {}", mask(&plain(message)), place.unwrap_or_default());
    Failure { stack: stack.to_vec(), ..failure(kind, plain(message), &identity) }
}

/// The id of a thrown failure rests on a function and a file, which a new build may rename. So it is also the same if
/// the same step brings the same message. And a function that trips over `undefined` does so over `null` too.
pub fn is_same_thrown(one: &Failure, other: &Failure) -> bool {
    let has_same_trigger = one.trigger.is_none() || other.trigger.is_none() || one.trigger == other.trigger;
    let (said, other_said) = (&one.message, &other.message);
    let place = |failure: &Failure| failure.stack.first().map(|top| (top.file.clone(), top.line, top.column));
    let lacks_same_value = place(one).is_some_and(|ours| Some(ours) == place(other))
        && NO_VALUE.replace_all(said, "") == NO_VALUE.replace_all(other_said, "");
    lacks_same_value
        || (has_same_trigger && mask(said) == mask(other_said) && status_in(said) == status_in(other_said))
}

/// What "the same failure" means to findings, baselines, replays and suites. Each kind's oracle decides.
pub trait SameFailure {
    fn is_same(&self, other: &Self) -> bool;
}

impl SameFailure for Failure {
    fn is_same(&self, other: &Self) -> bool {
        self.id == other.id
            || (self.kind == other.kind
                && oracle_of(self.kind).is_some_and(|oracle| oracle.is_same(self, other)))
    }
}

/// The failures that the app had when a suite was made.
pub trait KnownFailures {
    fn knows(&self, failure: &Failure) -> bool;

    fn know<'f>(&mut self, failures: impl IntoIterator<Item = &'f Failure>);
}

impl KnownFailures for Suite {
    fn knows(&self, failure: &Failure) -> bool {
        self.known_failures.iter().any(|known| known.failure().is_same(failure))
    }

    fn know<'f>(&mut self, failures: impl IntoIterator<Item = &'f Failure>) {
        for failure in failures {
            if !self.knows(failure) {
                self.known_failures.push(KnownFailure::of(failure));
            }
        }
    }
}
