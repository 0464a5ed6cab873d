//! Exploring, replaying, making suites and running them judge alike, and none passes an app that fails.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use statewalk_testkit::{App, Reply};

use crate::program::{TestWorkspace, texts};

/// Its Save button throws at the first press in each of these modes.
fn failing_once_in(mode: usize) -> App {
    let has_failed = AtomicBool::new(false);
    App::serve(move |request| match request.address.as_str() {
        "/save" if request.mode == mode && !has_failed.swap(true, Ordering::SeqCst) => Reply::new(500, ""),
        _ => Reply::new(200, "<h1>Note</h1><button onclick='fetch(`/save`)'>Save</button>"),
    })
}

#[test]
fn a_known_404_hides_no_500_from_a_suite_a_baseline_or_a_replay() {
    let app = App::serve(|request| match request.address.as_str() {
        "/terms" => Reply::new([404, 500][request.mode], "<h1>Sorry</h1><a href=/>Start</a>"),
        _ => Reply::new(200, "<h1>Start</h1><a href=/terms>Terms</a>"),
    });
    let workspace = TestWorkspace::new();
    let id = workspace.explored(&app.url(), "6", &[], 1)["findings"][0]["id"].take();
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    workspace.run(&["test", "suite.json", "--json"]).json(0);
    app.set_mode(1);
    workspace.run(&["test", "suite.json", "--json"]).json(1);
    workspace
        .run(&["explore", &app.url(), "--steps", "6", "--baseline", "run", "--no-shrink", "--json"])
        .json(1);
    let replayed = workspace.run(&["replay", "run", id.as_str().unwrap(), "--json"]).json(1);
    assert_eq!(replayed["outcome"], "fixed");
    assert_eq!(texts(&replayed["failures"], "message"), ["GET /terms answered 500"]);
}

#[test]
fn an_exception_that_has_moved_stays_known_and_its_twin_at_another_control_is_new() {
    let app = App::serve(|request| {
        let [save, print] = [["first", "idle"], ["second", "idle"], ["first", "second"]][request.mode];
        Reply::new(
            200,
            format!(
                "<button onclick='{save}()'>Save</button><button onclick='{print}()'>Print</button><script>
                 function idle() {{}} function first() {{ throw new Error('full') }} function second() {{ throw new Error('full') }}</script>"
            ),
        )
    });
    let workspace = TestWorkspace::new();
    workspace.explored(&app.url(), "6", &[], 1);
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    for (mode, status) in [(1, 0), (2, 1)] {
        app.set_mode(mode);
        workspace.run(&["test", "suite.json", "--json"]).json(status);
        workspace
            .run(&["explore", &app.url(), "--steps", "6", "--baseline", "run", "--no-shrink", "--json"])
            .json(status);
    }
}

#[test]
fn generate_reports_a_failure_that_the_run_never_showed_and_does_not_accept_it() {
    let app = App::serve(|request| {
        Reply::new(
            200,
            format!(
                "<h1>Note</h1><button onclick='{}'>Save</button>",
                ["", "throw new Error(`broke`)"][request.mode]
            ),
        )
    });
    let workspace = TestWorkspace::new();
    workspace.explored(&app.url(), "4", &[], 0);
    app.set_mode(1);
    let made = workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(1);
    assert_eq!(texts(&made["failures"], "message"), ["Error: broke"]);
    assert!(!workspace.read("suite.json").contains("broke"));
    workspace.run(&["test", "suite.json", "--json"]).json(1);
}

#[test]
fn a_failure_of_the_app_in_the_first_attempt_alone_fails_the_test() {
    let (workspace, app) = (TestWorkspace::new(), failing_once_in(0));
    workspace.write_suite(&app.url(), &[("button", "Save")]);
    let tested = workspace.run(&["test", "suite.json", "--json"]).json(1);
    assert_eq!(
        (&tested["failures"][0]["seen"], &tested["flaky"]),
        (&json!("[http] GET /save answered 500"), &json!([]))
    );
}

#[test]
fn a_failure_that_no_replay_has_shown_is_never_called_fixed() {
    let (workspace, app) = (TestWorkspace::new(), failing_once_in(0));
    let id = workspace.explored(&app.url(), "4", &[], 1)["findings"][0]["id"].take();
    assert_eq!(
        workspace.run(&["replay", "run", id.as_str().unwrap(), "--json"]).json(1)["outcome"],
        "inconclusive"
    );
}

#[test]
fn a_test_fails_where_it_breaks_a_property_of_the_settings_or_of_its_run() {
    let app = App::serve(|request| {
        let sum = ["Total 3", "Total NaN"][request.mode];
        Reply::new(
            200,
            format!("<h1>Till</h1><button onclick='said.textContent = `{sum}`'>Add</button><p id=said>"),
        )
    });
    let workspace = TestWorkspace::new();
    workspace.write("rules.toml", "[[property]]\nname = 'Sums are numbers'\nformula = 'AG !text(\"NaN\")'");
    workspace.explored(&app.url(), "4", &["--config", "rules.toml"], 0);
    workspace.run(&["generate", "run", "--out", "made.json", "--json"]).json(0);
    workspace.write_suite(&app.url(), &[("button", "Add")]);
    app.set_mode(1);
    for flags in [&["made.json"][..], &["suite.json", "--config", "rules.toml"]] {
        let tested = workspace.run(&[&["test", "--json"], flags].concat()).json(1);
        assert!(tested["failures"][0]["seen"].as_str().unwrap().contains("Sums are numbers"), "{tested:#}");
    }
}

#[test]
fn a_test_fails_where_it_opens_a_dialog_that_cannot_be_closed() {
    let app = App::serve(|request| {
        let (attributes, closing) = [("", "help.close()"), ("closedby=none", "")][request.mode];
        let dialog = format!(
            "<dialog id=help {attributes}><h2>Help</h2><button onclick='{closing}'>Close</button></dialog>"
        );
        Reply::new(200, format!("<button onclick='help.showModal()'>Help</button>{dialog}"))
    });
    let workspace = TestWorkspace::new();
    workspace.write_suite(&app.url(), &[("button", "Help")]);
    workspace.run(&["test", "suite.json", "--json"]).json(0);
    app.set_mode(1);
    let tested = workspace.run(&["test", "suite.json", "--update", "--json"]).json(1);
    assert!(tested["failures"][0]["seen"].as_str().unwrap().starts_with("[dead-end]"), "{tested:#}");
}

#[test]
fn a_suite_fails_where_the_app_breaks_a_property_over_several_steps() {
    let app = App::serve(|request| match request.address.as_str() {
        "/" => Reply::new(200, "<h1>Start</h1><a href=/terms>Terms</a>"),
        _ => Reply::new(
            200,
            ["<h1>Terms</h1><a href=/>Start</a>", "<h1>Terms</h1><button>Agree</button>"][request.mode],
        ),
    });
    let workspace = TestWorkspace::new();
    workspace.write("statewalk.toml", "[[property]]\nformula = 'AG EF home'");
    workspace.write_suite(&app.url(), &[("link", "Terms")]);
    workspace.run(&["test", "suite.json", "--json"]).json(0);
    app.set_mode(1);
    assert_eq!(
        texts(&workspace.run(&["test", "suite.json", "--json"]).json(1)["failures"], "test"),
        ["AG EF home"]
    );
}
