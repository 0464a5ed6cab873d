//! Judges the signals of one step: which are failures, which are worth a note, and which say nothing.

use statewalk_model::Route;
use statewalk_ui::text::{mask, one_line, status_in, without_origin};
use statewalk_ui::{Digest, Failure, FailureKind, Frame, Note, Resource, Signal};

use crate::excuses::{Excuses, provoked};
use crate::wording;

wording!(ORIGIN = r"\bhttps?://[^/\s]+");

/// What was done in the step.
#[derive(Default)]
pub struct Occasion {
    pub followed_link: bool,
    /// The step without its data. It is all that tells two hangs or crashes apart.
    pub deed: String,
    pub is_offline: bool,
    /// Whether the step brought a text that was not shown before.
    pub shows_new_text: bool,
}

#[derive(Default)]
pub struct Judgement {
    pub failures: Vec<Failure>,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub struct Oracle {
    excuses: Excuses,
}

impl Oracle {
    pub fn judge(&mut self, signals: &[Signal], occasion: impl Fn() -> Occasion) -> Judgement {
        self.excuses.begin_step(signals);
        let mut judgement = Judgement::default();
        for signal in signals {
            let verdict = match signal {
                Signal::Exception { message, stack } => match self.excuses.of_exception(message) {
                    Some(note) => Err(note),
                    None => Ok(thrown(FailureKind::Exception, message, stack)),
                },
                Signal::ConsoleError { message, loading: true, .. } => {
                    Err(Note::new("console", format!("console.error as a page loaded: {}", plain(message))))
                }
                Signal::ConsoleError { message, stack, .. } => {
                    match self.excuses.of_log(message, &occasion) {
                        Some(note) => Err(note),
                        None => Ok(thrown(FailureKind::ConsoleError, message, stack)),
                    }
                }
                Signal::Provoked { message } => Err(provoked(message)),
                Signal::Http { url, .. } if url.ends_with("/favicon.ico") => continue,
                Signal::Http { method, url, status, resource, third_party } => {
                    let is_broken_link = matches!(status, 404 | 410)
                        && *resource == Resource::Document
                        && occasion().followed_link;
                    answered(method, url, *status, *third_party, is_broken_link)
                }
                Signal::Hang => Ok(hang(&occasion())),
                Signal::Stalled { url } => {
                    let mut failure = hang(&occasion());
                    failure.message +=
                        &format!(". The server did not answer {}", one_line(without_origin(url), 300));
                    Ok(failure)
                }
                Signal::Unanswered { method, url, .. } => {
                    let path = url.split(['?', '#']).next().unwrap_or(url);
                    Err(Note::new("http", format!("{method} {} got no answer", one_line(path, 300))))
                }
                Signal::BlockedWrite { origin, .. } => Err(Note::new(
                    Note::BLOCKED_WRITE,
                    format!(
                        "Writes to {origin} were blocked, since it is not on this machine; --allow-origin {origin} allows them"
                    ),
                )),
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
                Signal::TimedOut { url } => Err(Note::new(
                    "slow",
                    format!("{} did not finish loading", one_line(without_origin(url), 300)),
                )),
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
    Failure { id, kind, message, stack: Vec::new(), trigger: None }
}

pub fn plain(message: &str) -> String {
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
    let status = status_in(message).unwrap_or_default();
    let essence = format!("{}{status} {}", mask(&plain(message)), place.unwrap_or_default());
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

pub fn hang(occasion: &Occasion) -> Failure {
    stopped(FailureKind::Hang, "The app stopped responding", occasion)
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

    fn exception(message: &str) -> Signal {
        Signal::Exception { message: message.into(), stack: Vec::new() }
    }

    #[test]
    fn a_request_that_leaving_the_page_cut_off_is_no_failure_and_one_that_failed_is() {
        let lost = exception("TypeError: Failed to fetch");
        let unanswered =
            Signal::Unanswered { method: "GET".into(), url: "http://a:1/x".into(), third_party: false };
        assert_eq!(kinds(&[Signal::Loaded, lost.clone()], true), []);
        assert_eq!(kinds(&[Signal::Loaded, unanswered, lost], true), [FailureKind::Exception]);
        let own = exception("Error: Failed to fetch orders");
        assert_eq!(kinds(&[Signal::Loaded, own], true), [FailureKind::Exception]);
        assert_eq!(kinds(&[exception("AbortError: Transition was skipped")], false), []);
    }

    #[test]
    fn a_permission_that_the_browser_lacks_is_no_failure_and_one_that_the_app_lacks_is() {
        assert_eq!(kinds(&[exception("NotAllowedError: Write permission denied.")], false), []);
        assert_eq!(kinds(&[exception("Error: Permission denied")], false), [FailureKind::Exception]);
    }

    #[test]
    fn the_log_of_a_refusal_is_no_failure_unless_the_code_that_handles_it_breaks() {
        let refusal = || answer(409, Resource::Script);
        let broken = "TypeError: Cannot read properties of undefined";
        let log = Signal::ConsoleError { message: broken.into(), stack: Vec::new(), loading: false };
        assert_eq!(kinds(&[refusal(), logged(false)], false), []);
        assert_eq!(kinds(&[refusal(), log], false), [FailureKind::ConsoleError]);
        assert_eq!(kinds(&[refusal(), exception("Error: taken")], false), [FailureKind::Exception]);
        assert_eq!(kinds(&[answer(404, Resource::Asset), logged(false)], false), [FailureKind::ConsoleError]);
    }

    #[test]
    fn a_status_in_a_message_tells_two_failures_apart() {
        let failed = |status| {
            thrown(FailureKind::Exception, &format!("Request failed with status code {status}"), &[])
        };
        assert!(failed(404).is_same(&failed(404)) && !failed(404).is_same(&failed(500)));
    }

    #[test]
    fn a_bug_that_only_sounds_like_an_excuse_is_a_failure() {
        for message in
            ["TypeError: ui.showNetworkError is not a function", "ReferenceError: AbortError is not defined"]
        {
            assert_eq!(
                kinds(&[Signal::Loaded, exception(message)], true),
                [FailureKind::Exception],
                "{message}"
            );
        }
    }

    #[test]
    fn a_refusal_that_is_shown_and_logged_is_no_failure_in_other_languages_too() {
        let fails = |message: &str| {
            let log = Signal::ConsoleError { message: message.into(), stack: Vec::new(), loading: false };
            let occasion = || Occasion { shows_new_text: true, ..Occasion::default() };
            !Oracle::default().judge(&[log], occasion).failures.is_empty()
        };
        assert!(
            !["Name cannot be empty", "Coupon rejected", "Ungültige Eingabe", "入力が無効です"]
                .into_iter()
                .any(fails)
        );
        assert!(["Error: Invalid hook call", "Invalid total: NaN"].into_iter().all(fails));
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
