//! Judges the signals of one step: which are failures, which are worth a note, and which say nothing.

use statewalk_model::Route;
use statewalk_ui::text::{mask, one_line, without_origin};
use statewalk_ui::{Digest, Failure, FailureKind, Frame, Note, Resource, Signal};

use crate::wording;

wording!(ORIGIN = r"\bhttps?://[^/\s]+");
wording!(
    /// How scripts complain of a request that did not go out.
    LOST_REQUEST = r"failed to fetch|network ?error|load failed|failed to load|status(?: code)?:? 0\b"
);

/// What was done in the step.
#[derive(Default)]
pub struct Occasion {
    pub followed_link: bool,
    /// The step without its data. It is all that tells two hangs or crashes apart.
    pub deed: String,
    pub is_offline: bool,
}

#[derive(Default)]
pub struct Judgement {
    pub failures: Vec<Failure>,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub struct Oracle {
    /// Whether a script of another origin has been blocked. The app may miss what that defines.
    has_blocked_scripts: bool,
}

impl Oracle {
    pub fn judge(&mut self, signals: &[Signal], occasion: impl Fn() -> Occasion) -> Judgement {
        let blocked =
            signals.iter().any(|signal| matches!(signal, Signal::Blocked { resource: Resource::Script, .. }));
        self.has_blocked_scripts |= blocked;
        let is_our_doing = |message: &str| {
            (blocked && LOST_REQUEST.is_match(message))
                || (self.has_blocked_scripts && message.starts_with("ReferenceError"))
        };
        let mut judgement = Judgement::default();
        for signal in signals {
            let verdict = match signal {
                Signal::Exception { message, .. } | Signal::ConsoleError { message, .. }
                    if is_our_doing(message) =>
                {
                    Err(Note::new(
                        "blocked",
                        format!("With requests blocked, the app said: {}", plain(message)),
                    ))
                }
                // Logging is a fair way to take a lost connection, and leaving the error uncaught is not.
                Signal::ConsoleError { message, .. }
                    if LOST_REQUEST.is_match(message) && occasion().is_offline =>
                {
                    continue;
                }
                Signal::Exception { message, stack } => Ok(thrown(FailureKind::Exception, message, stack)),
                Signal::ConsoleError { message, loading: true, .. } => {
                    Err(Note::new("console", format!("console.error as a page loaded: {}", plain(message))))
                }
                Signal::ConsoleError { message, stack, .. } => {
                    Ok(thrown(FailureKind::ConsoleError, message, stack))
                }
                Signal::Http { url, .. } if url.ends_with("/favicon.ico") => continue,
                Signal::Http { method, url, status, resource, third_party } => {
                    let is_broken_link = matches!(status, 404 | 410)
                        && *resource == Resource::Document
                        && occasion().followed_link;
                    answered(method, url, *status, *third_party, is_broken_link)
                }
                Signal::Hang => Ok(stopped(FailureKind::Hang, "The app stopped responding", &occasion())),
                Signal::Crash => Ok(crashed(signals, &occasion())),
                Signal::Blocked { origin, .. } => {
                    Err(Note::new("blocked", format!("A request to {origin} was stopped")))
                }
                Signal::Download { name } => {
                    Err(Note::new("download", format!("{} was offered", one_line(name, 100))))
                }
                Signal::Left { to } => {
                    Err(Note::new("left", format!("The app led to {}", one_line(to, 100))))
                }
                Signal::Limit { what } => Err(Note::new("limit", what)),
                Signal::TimedOut => Err(Note::new("slow", "A page did not finish loading")),
                Signal::Wrote { .. }
                | Signal::Asked { .. }
                | Signal::Ran { .. }
                | Signal::Drew { .. }
                | Signal::Hurried
                | Signal::Died { .. }
                | Signal::Loaded => continue,
            };
            match verdict {
                Ok(failure) => judgement.failures.push(failure),
                Err(note) => judgement.notes.push(note),
            }
        }
        // Apps log the exception or the answer that is already a failure of this step.
        if judgement.failures.iter().any(|failure| failure.kind != FailureKind::ConsoleError) {
            judgement.failures.retain(|failure| failure.kind != FailureKind::ConsoleError);
        }
        judgement
    }
}

/// `essence` is what stays equal between two sightings of one failure.
pub fn failure(kind: FailureKind, message: String, essence: &str) -> Failure {
    let id = Digest::of(&kind.to_string()).text(essence).to_string()[..8].to_owned();
    Failure { id, kind, message, stack: Vec::new() }
}

fn plain(message: &str) -> String {
    one_line(&ORIGIN.replace_all(message, ""), 400)
}

fn is_handler(function: &str) -> bool {
    function.strip_prefix("on").is_some_and(|event| event.chars().all(|c| c.is_ascii_lowercase()))
}

/// Lines and columns are left out of the id: they move with every edit of the file.
fn thrown(kind: FailureKind, message: &str, stack: &[Frame]) -> Failure {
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
    let essence = format!("{} {}", mask(&plain(message)), place.unwrap_or_default());
    Failure { stack: stack.to_vec(), ..failure(kind, plain(message), &essence) }
}

fn answered(
    method: &str,
    url: &str,
    status: u16,
    third_party: bool,
    is_broken_link: bool,
) -> Result<Failure, Note> {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    let said = |address: &str| format!("{method} {} answered {status}", one_line(address, 300));
    if third_party || (status < 500 && !is_broken_link) {
        return Err(Note::new("http", said(if third_party { path } else { without_origin(path) })));
    }
    Ok(failure(FailureKind::Http, said(without_origin(url)), &said(&Route::of(path).to_string())))
}

fn crashed(signals: &[Signal], occasion: &Occasion) -> Failure {
    let Some(Signal::Died { how, last_lines, stack }) =
        signals.iter().find(|signal| matches!(signal, Signal::Died { .. }))
    else {
        return stopped(FailureKind::Crash, "The app crashed", occasion);
    };
    if !stack.is_empty() {
        return thrown(FailureKind::Crash, &format!("The app {how}"), stack);
    }
    let mut failure = stopped(FailureKind::Crash, &format!("The app {how}"), occasion);
    if !last_lines.is_empty() {
        failure.message += &format!(". Its standard error ends: {}", last_lines.join(" | "));
    }
    failure
}

fn stopped(kind: FailureKind, what: &str, occasion: &Occasion) -> Failure {
    let message = match occasion.deed.as_str() {
        "" => format!("{what} with no step under way"),
        deed => format!("{what} at: {deed}"),
    };
    failure(kind, message, &occasion.deed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(signals: &[Signal], followed_link: bool) -> Vec<FailureKind> {
        let judgement =
            Oracle::default().judge(signals, || Occasion { followed_link, ..Occasion::default() });
        judgement.failures.iter().map(|failure| failure.kind).collect()
    }

    fn answer(status: u16, resource: Resource) -> Signal {
        Signal::Http {
            method: "GET".into(),
            url: "http://a:1/x".into(),
            status,
            resource,
            third_party: false,
        }
    }

    fn logged(loading: bool) -> Signal {
        Signal::ConsoleError { message: "oh".into(), stack: Vec::new(), loading }
    }

    #[test]
    fn a_404_fails_only_at_the_end_of_a_link() {
        assert_eq!(kinds(&[answer(404, Resource::Document)], true), [FailureKind::Http]);
        assert_eq!(kinds(&[answer(404, Resource::Document)], false), []);
        assert_eq!(kinds(&[answer(404, Resource::Asset)], true), []);
    }

    #[test]
    fn a_console_error_fails_unless_it_comes_at_load_or_repeats_another_failure() {
        assert_eq!(kinds(&[logged(false)], false), [FailureKind::ConsoleError]);
        assert_eq!(kinds(&[logged(true)], false), []);
        assert_eq!(kinds(&[answer(500, Resource::Script), logged(false)], false), [FailureKind::Http]);
    }

    #[test]
    fn an_error_that_blocking_caused_is_no_failure() {
        let lost = Signal::Exception { message: "TypeError: Failed to fetch".into(), stack: Vec::new() };
        let blocked = Signal::Blocked { origin: "http://b".into(), resource: Resource::Script };
        assert_eq!(kinds(&[blocked, lost.clone()], false), []);
        assert_eq!(kinds(&[lost], false), [FailureKind::Exception]);
    }

    #[test]
    fn an_id_outlasts_ports_data_and_edits() {
        let id = |message: &str, file: &str, line| {
            let frame = Frame { function: "save".into(), file: file.into(), line, column: 1 };
            thrown(FailureKind::Exception, message, &[frame]).id
        };
        let first = id("no item 7 at http://a:1/x", "http://a:1/app.3f2a.js?v=1", 10);
        assert_eq!(first, id("no item 12 at http://b:2/x", "http://b:2/app.9c1b.js", 14));
        assert_ne!(first, id("no item 7 at http://a:1/x", "http://a:1/other.js", 10));
    }
}
