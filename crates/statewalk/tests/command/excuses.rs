//! What statewalk or its browser brings about is no finding, nor is a refusal that the app handles.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use statewalk_testkit::{App, Reply};

use crate::program::TestWorkspace;

/// Exploring it finds nothing, and leaves a note with these words.
#[track_caller]
fn assert_noted(app: &App, steps: &str, words: &str) {
    let answer = TestWorkspace::new().explored(&app.url(), steps, &[], 0);
    assert!(answer["notes"].to_string().contains(words), "{answer:#}");
}

#[test]
fn a_refusal_that_the_app_shows_and_logs_is_a_note() {
    let tell = "said.textContent = `That name is taken`; console.error(`Request failed`)";
    let page = format!(
        "<button onclick='fetch(`/tags`, {{ method: `POST` }}).then(() => {{ {tell} }})'>Add</button><p id=said>"
    );
    assert_noted(
        &App::serve(move |request| Reply::new(if request.method == "POST" { 409 } else { 200 }, &page)),
        "4",
        "refusal",
    );
}

#[test]
fn a_permission_that_the_browser_lacks_is_a_note() {
    let app = App::of(
        "<button onclick='new IdleDetector().start()'>Watch</button>
         <button onclick='navigator.requestMIDIAccess({ sysex: true }).catch(console.error)'>Play</button>",
    );
    assert_noted(&app, "8", "permission");
}

#[test]
fn a_request_that_the_next_step_cuts_off_fails_no_test() {
    let app = App::serve(|request| {
        sleep(Duration::from_secs(if request.address.starts_with("/poll") { 60 } else { 0 }));
        let polls = "fetch(`/poll?a`); fetch(`/poll?b`).catch(() => console.error(`No news`))";
        Reply::new(200, format!("<button onclick='{polls}'>Listen</button><a href=/next>Next</a>"))
    });
    let workspace = TestWorkspace::new();
    workspace.write_suite(&app.url(), &[("button", "Listen"), ("link", "Next"), ("link", "Next")]);
    assert_eq!(workspace.run(&["test", "suite.json", "--json"]).json(0)["flaky"], serde_json::json!([]));
}

#[test]
fn a_failure_that_needs_the_moved_clock_is_no_finding_and_fails_no_test() {
    let check =
        "Date.now() - performance.timeOrigin - document.timeline.currentTime > 1500 && fetch(`/late`)";
    let page = format!(
        "<button onclick='setTimeout(() => (send.hidden = false), 2000); this.hidden = true'>Wait</button>
         <button id=send hidden onclick='{check}'>Send</button>"
    );
    let app =
        App::serve(move |request| Reply::new(if request.address == "/late" { 500 } else { 200 }, &page));
    let workspace = TestWorkspace::new();
    workspace.write_suite(&app.url(), &[("button", "Wait"), ("button", "Send")]);
    workspace.run(&["test", "suite.json", "--json"]).json(0);
    assert!(app.requests().iter().any(|request| request.address == "/late"));
    let answer = workspace.explored(&app.url(), "3", &["--no-shrink"], 0);
    assert!(answer["notes"].to_string().contains("/late"), "{answer:#}");
}

#[test]
fn a_fault_of_the_page_script_is_a_note() {
    let app = App::of(
        "<button onclick='Error.prepareStackTrace = () => []; setTimeout(() => {}, 100)'>Later</button>",
    );
    assert_noted(&app, "3", "own script");
}

#[test]
fn a_link_that_was_typed_in_may_lead_nowhere_but_that_of_a_record_may_not() {
    for (label, status) in [("Paste your link here", 0), ("Title", 1)] {
        let page =
            format!("<input aria-label='{label}' oninput='next.href = value'><a id=next href=/>Next</a>");
        let app =
            App::serve(move |request| Reply::new(if request.address == "/" { 200 } else { 404 }, &page));
        let typing =
            json!({ "do": { "gesture": "type", "text": "my page", "target": { "role": "textbox" } } });
        let click = json!({ "do": { "gesture": "click", "target": { "role": "link", "name": "Next" } } });
        let (workspace, tests) =
            (TestWorkspace::new(), json!([{ "name": "Follows", "steps": [typing, click] }]));
        workspace.write(
            "s.json",
            json!({ "format": 1, "target": { "url": app.url() }, "tests": tests }).to_string(),
        );
        workspace.run(&["test", "s.json", "--json"]).json(status);
        assert!(app.requests().iter().any(|request| request.address == "/my%20page"));
    }
}
