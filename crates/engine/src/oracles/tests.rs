//! The judging of signals, by all oracles together.

use statewalk_ui::{
    Abilities, Action, Gesture, Handle, ResourceKind, Role, Snapshot, StackFrame, Widget, WindowKind,
};

use super::failures::thrown;
use super::*;

fn page(role: Role, name: &str) -> Snapshot {
    let widgets = [(0, Role::Window, "App"), (1, role, name)];
    let widgets = widgets.map(|(depth, role, name)| Widget::new(depth, role, name, Abilities::empty()));
    Snapshot::new(String::new(), WindowKind::Main, widgets.into())
}

/// The kinds of failure that a click brings, on a link or a button.
fn kinds(signals: &[Signal], followed_link: bool) -> Vec<FailureKind> {
    let before = page(if followed_link { Role::Link } else { Role::Button }, "Go");
    let action = Action::on(Handle(1), Gesture::Click);
    let context =
        SignalContext { signals, before: Some(&before), action: Some(&action), ..Default::default() };
    Oracles::default().judge_signals(context).failures.iter().map(|failure| failure.kind).collect()
}

fn answer(status: u16, resource: ResourceKind) -> Signal {
    Signal::Http { method: "GET".into(), url: "http://a:1/x".into(), status, resource, third_party: false }
}

fn logged(message: &str) -> Signal {
    Signal::ConsoleError { message: message.into(), stack: Vec::new(), loading: false }
}

fn exception(message: &str) -> Signal {
    Signal::Exception { message: message.into(), stack: Vec::new() }
}

#[test]
fn a_404_fails_only_at_the_end_of_a_link() {
    assert_eq!(kinds(&[answer(404, ResourceKind::Document)], true), [FailureKind::HTTP]);
    assert_eq!(kinds(&[answer(404, ResourceKind::Document)], false), []);
    assert_eq!(kinds(&[answer(404, ResourceKind::Asset)], true), []);
}

#[test]
fn a_console_error_fails_unless_it_comes_at_load_or_repeats_another_failure() {
    assert_eq!(kinds(&[logged("oh")], false), [FailureKind::CONSOLE_ERROR]);
    let at_load = Signal::ConsoleError { message: "oh".into(), stack: Vec::new(), loading: true };
    assert_eq!(kinds(&[at_load], false), []);
    assert_eq!(kinds(&[answer(500, ResourceKind::Script), logged("oh")], false), [FailureKind::HTTP]);
}

#[test]
fn an_error_that_blocking_caused_is_no_failure() {
    let lost = exception("TypeError: Failed to fetch");
    let blocked = Signal::Blocked { origin: "http://b".into(), resource: ResourceKind::Script };
    assert_eq!(kinds(&[blocked, lost.clone()], false), []);
    assert_eq!(kinds(&[lost], false), [FailureKind::EXCEPTION]);
}

#[test]
fn a_request_that_leaving_the_page_cut_off_is_no_failure_and_one_that_failed_is() {
    let lost = exception("TypeError: Failed to fetch");
    let unanswered =
        Signal::Unanswered { method: "GET".into(), url: "http://a:1/x".into(), third_party: false };
    assert_eq!(kinds(&[Signal::Loaded, lost.clone()], true), []);
    assert_eq!(kinds(&[Signal::Loaded, unanswered, lost], true), [FailureKind::EXCEPTION]);
    let own = exception("Error: Failed to fetch orders");
    assert_eq!(kinds(&[Signal::Loaded, own], true), [FailureKind::EXCEPTION]);
    assert_eq!(kinds(&[exception("AbortError: Transition was skipped")], false), []);
}

#[test]
fn a_permission_that_the_browser_lacks_is_no_failure_and_one_that_the_app_lacks_is() {
    assert_eq!(kinds(&[exception("NotAllowedError: ServerWrite permission denied.")], false), []);
    assert_eq!(kinds(&[exception("Error: Permission denied")], false), [FailureKind::EXCEPTION]);
}

#[test]
fn the_log_of_a_refusal_is_no_failure_unless_the_code_that_handles_it_breaks() {
    let refusal = || answer(409, ResourceKind::Script);
    let log = logged("TypeError: Cannot read properties of undefined");
    assert_eq!(kinds(&[refusal(), logged("oh")], false), []);
    assert_eq!(kinds(&[refusal(), log], false), [FailureKind::CONSOLE_ERROR]);
    assert_eq!(kinds(&[refusal(), exception("Error: taken")], false), [FailureKind::EXCEPTION]);
    assert_eq!(kinds(&[answer(404, ResourceKind::Asset), logged("oh")], false), [FailureKind::CONSOLE_ERROR]);
}

#[test]
fn a_status_in_a_message_tells_two_failures_apart() {
    let failed =
        |status| thrown(FailureKind::EXCEPTION, &format!("Request failed with status code {status}"), &[]);
    assert!(failed(404).is_same(&failed(404)) && !failed(404).is_same(&failed(500)));
}

#[test]
fn a_bug_that_only_sounds_like_an_excuse_is_a_failure() {
    for message in
        ["TypeError: ui.showNetworkError is not a function", "ReferenceError: AbortError is not defined"]
    {
        assert_eq!(kinds(&[Signal::Loaded, exception(message)], true), [FailureKind::EXCEPTION], "{message}");
    }
}

#[test]
fn a_refusal_that_is_shown_and_logged_is_no_failure_in_other_languages_too() {
    let fails = |message: &str| {
        let (before, after) = (page(Role::Text, "Welcome"), page(Role::Text, message));
        let (signals, before, after) = (&[logged(message)], Some(&before), Some(&after));
        let context = SignalContext { signals, before, after, ..Default::default() };
        !Oracles::default().judge_signals(context).failures.is_empty()
    };
    let refusals = ["Name cannot be empty", "Coupon rejected", "Ungültige Eingabe", "入力が無効です"];
    assert!(!refusals.into_iter().any(fails));
    assert!(["Error: Invalid hook call", "Invalid total: NaN"].into_iter().all(fails));
}

#[test]
fn an_id_outlasts_ports_data_and_edits() {
    let id = |message: &str, file: &str, line| {
        let frame = StackFrame { function: "save".into(), file: file.into(), line, column: 1 };
        thrown(FailureKind::EXCEPTION, message, &[frame]).id
    };
    let first = id("no item 7 at http://a:1/x", "http://a:1/app.3f2a.js?v=1", 10);
    assert_eq!(first, id("no item 12 at http://b:2/x", "http://b:2/app.9c1b.js", 14));
    assert_ne!(first, id("no item 7 at http://a:1/x", "http://a:1/other.js", 10));
}

fn stored(id: &str, kind: FailureKind, message: &str, trigger: &str) -> Failure {
    Failure { id: id.into(), kind, message: message.into(), stack: Vec::new(), trigger: Some(trigger.into()) }
}

#[test]
fn an_exception_that_has_moved_is_the_same_only_at_the_same_step() {
    let exception = |id, message, trigger| stored(id, FailureKind::EXCEPTION, message, trigger);
    let known = exception("a", "no item 7", "Save");
    assert!(known.is_same(&exception("a", "no item 7", "Print")));
    assert!(known.is_same(&exception("b", "no item 12", "Save")));
    assert!(!known.is_same(&exception("b", "no item 7", "Print")));
}

#[test]
fn another_status_is_another_failure() {
    let answer = |id, message| stored(id, FailureKind::HTTP, message, "Terms");
    assert!(!answer("a", "GET /terms answered 404").is_same(&answer("b", "GET /terms answered 500")));
}
