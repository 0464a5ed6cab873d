//! The signals of an app that fails.

use std::time::Duration;

use statewalk_ui::{Action, Driver, DriverError, Gesture, ResourceKind, Signal};

use crate::tab::TestTab;

fn signal_of(name: &str) -> Signal {
    let mut tab = TestTab::open("failures.html");
    tab.driver.signals();
    tab.click(name);
    let is_telling = |signal: &Signal| match signal {
        Signal::Http { url, .. } => !url.ends_with("favicon.ico"),
        other => *other != Signal::Loaded,
    };
    let mut signals: Vec<Signal> = tab.driver.signals().into_iter().filter(is_telling).collect();
    assert_eq!(signals.len(), 1, "{signals:#?}");
    signals.remove(0)
}

#[test]
fn an_exception_has_its_place_in_the_source() {
    let Signal::Exception { message, stack } = signal_of("Throw") else { panic!("no exception") };
    assert_eq!(message, "Error: cannot save");
    assert!(stack[0].file.ends_with("src/editor.ts"), "{stack:#?}");
    assert_eq!((stack[0].line, stack[0].column), (42, 3));
}

#[test]
fn a_rejection_is_an_exception() {
    assert!(
        matches!(signal_of("Reject"), Signal::Exception { message, .. } if message == "RangeError: too far")
    );
}

#[test]
fn a_console_error_reads_as_in_the_console() {
    assert!(
        matches!(signal_of("Log"), Signal::ConsoleError { message, loading: false, .. } if message == "lost cart")
    );
}

#[test]
fn bad_answers_say_what_asked_for_them() {
    assert!(matches!(signal_of("Order"), Signal::Http { status: 503, resource: ResourceKind::Script, .. }));
    assert!(matches!(
        signal_of("Broken"),
        Signal::Http { status: 404, resource: ResourceKind::Document, .. }
    ));
}

fn stop_and_recover(mut tab: TestTab, name: &str) -> DriverError {
    let error = tab.attempt(&Action::on(tab.find(name), Gesture::Click)).unwrap_err();
    tab.driver.recover().unwrap();
    tab.reset();
    assert_eq!(tab.click("Log"), "failures");
    error
}

#[test]
fn a_hang_is_told_and_recovered_from() {
    assert_eq!(stop_and_recover(TestTab::open("failures.html"), "Hang"), DriverError::Hung);
}

#[test]
fn a_crash_is_told_and_recovered_from() {
    let tab = TestTab::with("failures.html", |settings| {
        settings.arguments.push("--js-flags=--max-old-space-size=100".into());
        settings.hang_after = Duration::from_secs(60);
    });
    assert_eq!(stop_and_recover(tab, "Crash"), DriverError::Crashed);
}
