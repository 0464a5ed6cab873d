//! Makes failures, each with an id that is equal in every run and on every server.

use statewalk_model::Route;
use statewalk_ui::text::{mask, one_line, status_in};
use statewalk_ui::{Digest, Failure, FailureKind, StackFrame};

use crate::wording;

wording!(ORIGIN = r"\bhttps?://[^/\s]+");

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
        let is_script = top
            .file
            .split(['?', '#'])
            .next()
            .is_some_and(|path| path.ends_with("js") || !path.contains("://"));
        // The address of an inline script is that of whichever page holds it.
        let file = if is_script {
            Route::of(top.file.split('?').next().unwrap_or_default()).to_string()
        } else {
            String::new()
        };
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
/// the same step brings the same message.
pub fn is_same_thrown(one: &Failure, other: &Failure) -> bool {
    let has_same_trigger = one.trigger.is_none() || other.trigger.is_none() || one.trigger == other.trigger;
    let (said, other_said) = (&one.message, &other.message);
    has_same_trigger && mask(said) == mask(other_said) && status_in(said) == status_in(other_said)
}
