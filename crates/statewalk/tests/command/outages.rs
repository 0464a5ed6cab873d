//! A run that could not use the app says so, and nothing is concluded from what a page does without its server.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::Duration;

use statewalk_testkit::{App, Reply};

use crate::program::{TestWorkspace, texts};

const LINKS: &str = "<h1>Start</h1><a href=/a>Apples</a> <a href=/b>Pears</a> <a href=/c>Plums</a>";
const ACCOUNT: [&str; 4] = ["--username", "ada", "--password-env", "APP_PASSWORD"];
const FOR_EVER: Duration = Duration::from_secs(600);

/// The error of a run with status 3.
#[track_caller]
fn cause(workspace: &TestWorkspace, app: &App, time: &str) -> String {
    let answer = workspace.run(&["explore", &app.url(), "--time", time, "--json"]).json(3);
    assert!(answer["findings"].as_array().is_none_or(Vec::is_empty), "{answer:#}");
    answer["error"].as_str().unwrap().to_owned()
}

/// It works for its first requests, and then gives what `later` gives for the number of each.
fn failing_later(later: impl Fn(usize) -> Option<Reply> + Send + Sync + 'static) -> App {
    let asked = AtomicUsize::new(0);
    App::serve(move |_| {
        let number = asked.fetch_add(1, Ordering::SeqCst).checked_sub(6);
        number.and_then(&later).unwrap_or_else(|| Reply::new(200, LINKS))
    })
}

#[test]
fn a_start_page_that_refuses_is_named_and_gives_no_verdict() {
    for status in [401, 403, 404] {
        let (workspace, app) =
            (TestWorkspace::new(), App::serve(move |_| Reply::new(status, "<h1>No</h1><a href=/>Home</a>")));
        assert!(cause(&workspace, &app, "1m").contains(&format!("answered {status}")));
        let again = workspace.run(&["report"]);
        assert!(again.status == 3 && !again.out.contains("No findings"), "{}", again.out);
        assert_eq!(workspace.run(&["check"]).status, 2);
    }
    assert!(
        cause(&TestWorkspace::new(), &App::serve(|_| Reply::new(429, "<h1>Later</h1>")), "2s")
            .contains("429")
    );
}

#[test]
fn a_start_page_with_nothing_to_use_gives_no_verdict_and_a_likely_cause() {
    let app = App::serve(|request| match request.address.as_str() {
        "/" => Reply::new(200, "<script src=app.js></script>"),
        _ => Reply::new(404, ""),
    });
    let cause = cause(&TestWorkspace::new(), &app, "2s");
    assert!(
        cause.contains("nothing that a person could use") && cause.contains("/app.js answered 404"),
        "{cause}"
    );
}

#[test]
fn a_server_that_stops_answering_gives_no_verdict() {
    let app = failing_later(|_| {
        sleep(FOR_EVER);
        None
    });
    assert!(cause(&TestWorkspace::new(), &app, "8s").contains("stopped answering"));
}

#[test]
fn a_server_that_begins_to_refuse_everything_gives_no_verdict() {
    for status in [403, 429] {
        let app = failing_later(move |_| Some(Reply::new(status, LINKS)));
        assert!(cause(&TestWorkspace::new(), &app, "5s").contains(&status.to_string()));
    }
}

#[test]
fn a_spell_of_503_for_everything_is_a_note_and_no_finding() {
    let app = failing_later(|number| (number < 6).then(|| Reply::new(503, "<h1>Later</h1>")));
    let answer = TestWorkspace::new().explored(&app.url(), "20", &[], 0);
    assert!(answer["steps"] == 20 && answer["notes"].to_string().contains("answers 503"), "{answer:#}");
}

#[test]
fn one_page_that_never_answers_is_a_hang() {
    let app = App::serve(|request| {
        sleep(if request.address == "/b" { FOR_EVER } else { Duration::ZERO });
        Reply::new(200, LINKS)
    });
    let workspace = TestWorkspace::new();
    workspace.write("statewalk.toml", "hang-after = '2s'");
    let finding = &workspace.explored(&app.url(), "50", &["--fail-fast"], 1)["findings"][0];
    assert!(finding["message"].as_str().unwrap().ends_with("did not answer /b"), "{finding:#}");
    assert_eq!((finding["kind"].as_str(), finding["steps"].as_array().unwrap().len()), (Some("hang"), 1));
}

#[test]
fn two_questions_in_a_frame_are_both_answered() {
    let asks = "confirm(`One?`); confirm(`Two?`); throw new Error(`asked`)";
    let app = App::of(format!("<iframe srcdoc=\"<button onclick='{asks}'>Ask</button>\"></iframe>"));
    let answer =
        TestWorkspace::new().run(&["explore", &app.url(), "--time", "25s", "--fail-fast", "--json"]).json(1);
    assert_eq!(texts(&answer["findings"], "message"), ["Error: asked"]);
}

#[test]
fn http_authentication_is_answered_and_a_wrong_password_is_named() {
    let app = App::serve(|request| {
        match request.headers.contains(&"authorization: Basic YWRhOmNvcnJlY3QtaG9yc2U=".into()) {
            true => Reply::new(200, "<button onclick='throw new Error(`inside`)'>Save</button>"),
            false => Reply::new(401, "<h1>Who?</h1>").with("WWW-Authenticate", "Basic realm=\"app\""),
        }
    });
    let workspace = TestWorkspace::new();
    for browser in [&[][..], &["--browser", "firefox"]] {
        let answer =
            workspace.explored(&app.url(), "3", &[&ACCOUNT[..], browser, &["--no-shrink"]].concat(), 1);
        assert_eq!(texts(&answer["findings"], "message"), ["Error: inside"]);
    }
    let wrong =
        workspace.explored(&app.url(), "3", &["--username", "bob", "--password-env", "APP_PASSWORD"], 2);
    assert!(wrong["error"].as_str().unwrap().contains("401"));
    assert!(workspace.explored(&app.url(), "3", &[], 3)["error"].as_str().unwrap().contains("--username"));
}

#[test]
fn an_update_leaves_the_suite_alone_while_the_app_is_not_there() {
    let page = "<h1>Note</h1><button onclick='fetch(`/save`).then((reply) => (said.hidden = !reply.ok))'>Save</button><p id=said hidden>Saved";
    let app = App::serve(move |request| match (request.mode, request.address.as_str()) {
        (0, _) | (1 | 2, "/") => Reply::new(200, page),
        (1, _) => Reply::new(500, ""),
        (2, _) => Reply::new(429, ""),
        (3, _) => Reply::new(200, "<h1>Back soon</h1><a href=/>Try again</a>"),
        (status, _) => Reply::new(status as u16, "<h1>Later</h1>"),
    });
    let workspace = TestWorkspace::new();
    workspace.explored(&app.url(), "6", &[], 0);
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    let before = workspace.read("suite.json");
    for (mode, status) in [(1, 1), (2, 1), (3, 1), (404, 3), (503, 3)] {
        app.set_mode(mode);
        let said = workspace.run(&["test", "suite.json", "--update"]);
        assert_eq!(
            (said.status, workspace.read("suite.json")),
            (status, before.clone()),
            "{mode}: {}",
            said.out
        );
    }
}

#[test]
fn the_tests_that_an_outage_keeps_from_running_do_not_pass() {
    let has_ended = AtomicBool::new(false);
    let app = App::serve(move |request| {
        let status = if has_ended.fetch_or(request.address == "/end", Ordering::SeqCst) { 403 } else { 200 };
        Reply::new(status, "<button onclick='fetch(`/end`)'>End</button>")
    });
    let workspace = TestWorkspace::new();
    workspace.write_suite(&app.url(), &[("button", "End")]);
    let mut suite = workspace.json("suite.json");
    suite["tests"].as_array_mut().unwrap().push(serde_json::json!({ "name": "Later", "steps": [] }));
    workspace.write("suite.json", suite.to_string());
    let tested = workspace.run(&["test", "suite.json", "--junit", "junit.xml", "--json"]).json(3);
    assert_eq!(texts(&tested["failures"], "test"), ["Later"]);
    assert!(workspace.read("junit.xml").contains("<failure"));
}

#[test]
fn an_api_that_stops_serving_gives_no_verdict_and_one_refused_call_does() {
    let page = "<button onclick='fetch(`/api/apples`)'>Apples</button><button onclick='fetch(`/api/pears`)'>Pears</button>";
    let app = App::serve(move |request| match (request.mode, request.address.as_str()) {
        (0, "/api/apples" | "/api/pears") | (1, "/api/pears") => Reply::new(429, ""),
        _ => Reply::new(200, page),
    });
    for browser in [&[][..], &["--browser", "firefox"]] {
        let answer = TestWorkspace::new().explored(&app.url(), "6", browser, 3);
        assert!(answer["error"].as_str().unwrap().contains("GET /api/apples, GET /api/pears"), "{answer:#}");
    }
    app.set_mode(1);
    TestWorkspace::new().explored(&app.url(), "6", &[], 0);
}

/// Its two buttons post to one route, which serves the first `served` calls and answers the rest with `later`.
fn one_route_api(served: usize, later: fn() -> Reply) -> App {
    let page = "<script>const ask = () => fetch(`/graphql`, { method: `POST` }).catch(() => {})</script>
        <button onclick=ask()>Apples</button><button onclick=ask()>Pears</button>";
    let calls = AtomicUsize::new(0);
    App::serve(move |request| match request.address.as_str() {
        "/graphql" if calls.fetch_add(1, Ordering::SeqCst) >= served => later(),
        _ => Reply::new(200, page),
    })
}

#[test]
fn an_api_of_one_route_is_out_if_it_begins_to_refuse_and_not_if_it_always_has() {
    let refusal = || Reply::new(429, "");
    let answer = TestWorkspace::new().explored(&one_route_api(1, refusal).url(), "8", &[], 3);
    assert!(answer["error"].as_str().unwrap().contains("POST /graphql"), "{answer:#}");
    TestWorkspace::new().explored(&one_route_api(0, refusal).url(), "8", &[], 0);
}

#[test]
fn an_api_that_hangs_gives_no_verdict() {
    let app = one_route_api(1, || {
        sleep(FOR_EVER);
        Reply::new(200, "")
    });
    let answer = TestWorkspace::new().explored(&app.url(), "7", &[], 3);
    assert!(answer["error"].as_str().unwrap().contains("POST /graphql"), "{answer:#}");
}

#[test]
fn an_api_that_was_never_started_gives_no_verdict() {
    // The port of a listener that has been dropped is closed.
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let ask = format!("fetch(`http://127.0.0.1:{port}/graphql`).catch(() => {{}})");
    let app =
        App::of(format!("<button onclick='{ask}'>Apples</button><button onclick='{ask}'>Pears</button>"));
    let answer = TestWorkspace::new().explored(&app.url(), "6", &[], 3);
    assert!(answer["error"].as_str().unwrap().contains("GET /graphql"), "{answer:#}");
}

#[test]
fn a_replay_that_the_server_turns_away_is_inconclusive() {
    let app = App::serve(|request| match (request.mode, request.address.as_str()) {
        (0, "/api") => Reply::new(500, ""),
        (status, "/api") => Reply::new(status as u16, ""),
        _ => Reply::new(200, "<button onclick='fetch(`/api`)'>Save</button>"),
    });
    let workspace = TestWorkspace::new();
    let found = workspace.explored(&app.url(), "2", &[], 1);
    let id = found["findings"][0]["id"].as_str().unwrap();
    for (mode, outcome, status) in [(429, "inconclusive", 1), (401, "inconclusive", 1), (422, "fixed", 0)] {
        app.set_mode(mode);
        assert_eq!(workspace.run(&["replay", "run", id, "--json"]).json(status)["outcome"], outcome);
    }
}

#[test]
fn an_update_drops_no_step_while_the_app_shuts_it_out() {
    let page = "<h1>Note</h1><a href=/>Home</a><button id=save hidden>Save</button><script>fetch(`/api`).then((reply) => (save.hidden = !reply.ok))</script>";
    let app = App::serve(move |request| match (request.mode, request.address.as_str()) {
        (1, "/api") => Reply::new(401, ""),
        (2, _) => Reply::new(200, "<h1>Back soon</h1><a href=/>Home</a>"),
        _ => Reply::new(200, page),
    });
    let workspace = TestWorkspace::new();
    workspace.explored(&app.url(), "6", &[], 0);
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    let before = workspace.read("suite.json");
    for mode in [1, 2] {
        app.set_mode(mode);
        let said = workspace.run(&["test", "suite.json", "--update"]);
        assert_eq!((said.status, workspace.read("suite.json")), (1, before.clone()), "{mode}: {}", said.out);
    }
}

#[test]
fn a_reset_that_never_ends_is_given_up_when_the_time_is() {
    let app = App::of(LINKS);
    let said = TestWorkspace::new()
        .run(&["explore", &app.url(), "--time", "1s", "--reset", "sleep 600", "--json"])
        .json(3);
    assert!(said["error"].as_str().unwrap().contains("time was up"), "{said:#}");
}
