//! From a target to findings, reports and replays.

use std::fs;

use serde_json::json;
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, PASSWORD, TestWorkspace, page};

#[test]
fn a_sound_app_gives_its_map_and_status_0() {
    let workspace = TestWorkspace::new();
    let result = workspace.run(&["explore", &page("sound.html"), "--steps", "20", "--json"]).json(0);
    let counts = ["steps", "screens", "stopped", "findings"].map(|key| result[key].clone());
    assert_eq!(counts, [json!(20), json!(2), json!("steps"), json!([])]);
    assert!(
        ["seconds", "states", "transitions"].iter().all(|key| result[key].is_number())
            && result["notes"].is_array()
    );

    let report = workspace.read("statewalk-out/1/report.html");
    assert_eq!(report.matches("data:image/jpeg").count(), 4, "a picture and a thumbnail of each screen");
    fs::remove_file(workspace.path("statewalk-out/1/report.html")).unwrap();
    assert_eq!(workspace.run(&["report", "--json"]).json(0), result);
    assert_eq!(workspace.read("statewalk-out/1/report.html"), report);
}

#[test]
fn a_finding_is_told_in_plain_words_and_replayed_on_any_build() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let said = workspace.run(&[
        "explore",
        &site.url("broken.html"),
        "--fail-fast",
        "--out",
        "run",
        "--junit",
        "ci/junit.xml",
    ]);
    let steps = "1. Click the \"Details\" button\n  2. Click the \"Lend\" button";
    assert!(
        said.status == 1 && said.out.contains(steps) && said.out.contains("reproduced 3 of 3"),
        "{}",
        said.out
    );
    assert_eq!(workspace.read("ci/junit.xml").matches("<failure").count(), 1);

    let result = workspace.run(&["report", "run", "--json"]).json(1);
    let id = result["findings"][0]["id"].as_str().unwrap();
    assert_eq!(workspace.run(&["replay", "run", id, "--json"]).json(1)["outcome"], "reproduced");
    for (build, status, outcome) in [("mended.html", 0, "fixed"), ("sound.html", 1, "diverged")] {
        assert_eq!(
            workspace.run(&["replay", "run", id, "--target", &site.url(build), "--json"]).json(status)["outcome"],
            outcome
        );
    }
    workspace.run(&["replay", "run", "zzz"]).refuses(2, &["names no finding", id]);

    let again = workspace
        .run(&["explore", &page("broken.html"), "--steps", "20", "--baseline", "run", "--json"])
        .json(0);
    assert_eq!((&again["findings"][0]["id"], &again["findings"][0]["known"]), (&json!(id), &json!(true)));
}

#[test]
fn the_file_gives_settings_and_flags_override_them() {
    let workspace = TestWorkspace::new();
    let target = page("broken.html");
    workspace.write(
        "statewalk.toml",
        format!("target = '{target}'\nsteps = 5\n[[ignore]]\nmessage = 'TypeError*'"),
    );
    let result = workspace.run(&["explore", "--steps", "15", "--json"]).json(0);
    assert_eq!((&result["steps"], &result["notes"][0]["kind"]), (&json!(15), &json!("ignored")));
}

#[test]
fn the_apps_text_stays_text_in_every_output() {
    let workspace = TestWorkspace::new();
    let said = workspace.run(&[
        "explore",
        &page("markup.html"),
        "--fail-fast",
        "--out",
        "a run",
        "--junit",
        "junit.xml",
    ]);
    assert!(
        said.out.contains("<script>alert(1)</script>") && said.out.contains("replay 'a run'"),
        "{}",
        said.out
    );
    for output in [workspace.read("a run/report.html"), workspace.read("junit.xml")] {
        assert!(output.contains("alert(1)"));
        assert!(
            !["<script>", "<img src=x", "<b></", "\u{1b}", "\0"].iter().any(|markup| output.contains(markup)),
            "{output}"
        );
    }
    assert!(!said.out.contains(['\u{1b}', '\0']));
}

#[test]
fn given_steps_headers_and_cookies_sign_in_and_reach_no_file() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let cookie = "cookie-0123456789";
    workspace.write(
        "state.json",
        json!({ "cookies": [{ "name": "id", "value": cookie, "domain": "127.0.0.1" }] }).to_string(),
    );
    workspace.write("statewalk.toml", fs::read(page("gate.toml")).unwrap());
    let said = workspace.run(&["explore", &site.url("gate.html"), "--fail-fast", "--out", "run", "--json"]);
    let finding = &said.json(1)["findings"][0];
    assert_eq!(finding["steps"].as_array().unwrap().len(), 1, "{finding:#}");
    assert!(site.asked()[0].headers.contains(&format!("x-api-key: {PASSWORD}")));
    for text in workspace
        .files("run")
        .iter()
        .map(|file| workspace.read(file))
        .chain([said.out.clone(), said.err.clone()])
    {
        assert!(!text.contains(PASSWORD) && !text.contains(cookie), "{text}");
    }
    fs::remove_file(workspace.path("statewalk.toml")).unwrap();
    assert_eq!(
        workspace.run(&["replay", "run", finding["id"].as_str().unwrap(), "--json"]).json(1)["outcome"],
        "reproduced"
    );
}

#[test]
fn the_demo_finds_its_bug_and_replays_it() {
    let workspace = TestWorkspace::new();
    let result = workspace.run(&["demo", "--json"]).json(1);
    let finding = &result["findings"][0];
    let steps = finding["steps"].as_array().unwrap();
    assert!(
        steps.len() <= 8 && steps[steps.len() - 1]["description"].as_str().unwrap().contains("Undo"),
        "{finding:#}"
    );
    assert_eq!(
        workspace.run(&["replay", finding["id"].as_str().unwrap(), "--json"]).json(1)["outcome"],
        "reproduced"
    );
}

#[test]
fn doctor_drives_the_browser() {
    let checks = &TestWorkspace::new().run(&["doctor", "--json"]).json(0)["checks"];
    assert_eq!((&checks[2]["name"], &checks[2]["ok"]), (&json!("driving"), &json!(true)));
}

#[test]
fn the_library_explores_and_opens_a_run() {
    let workspace = TestWorkspace::new();
    statewalk::Explorer::new(page("broken.html")).steps(20).out(workspace.path("run")).run().unwrap();
    let run = statewalk::Run::open(workspace.path("run")).unwrap();
    let findings: Vec<_> = run.findings().map(|finding| (finding.kind(), finding.steps().len())).collect();
    assert_eq!((run.screens(), findings), (2, vec![("exception".to_owned(), 2)]));
}
