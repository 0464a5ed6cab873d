//! Running a stored suite. This one is of format 1, and so must open in every later release.

use std::fs;

use serde_json::json;
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, TestWorkspace, page, texts};

const SUITE: &str = "club.suite.json";

/// The suite names its page by a path from its own folder.
fn desk_with_suite() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    for file in [SUITE, "club.html"] {
        workspace.write(file, fs::read(page(file)).unwrap());
    }
    workspace
}

#[test]
fn tests_are_chosen_by_name_and_shard_and_run_side_by_side() {
    let workspace = desk_with_suite();
    let run = |flags: &[&str]| {
        workspace.run(&[&["test", SUITE, "--junit", "junit.xml", "--json"], flags].concat()).json(0);
        let junit = workspace.read("junit.xml");
        ["Cancel", "Join", "Print"].map(|name| junit.contains(&format!("<testcase name=\"{name}")))
    };
    assert_eq!(run(&["--jobs", "2"]), [true, true, true]);
    assert_eq!(run(&["--filter", "Jo*address", "--filter", "Print"]), [false, true, true]);
    assert_eq!(
        [run(&["--shard", "1/2"]), run(&["--shard", "2/2"])],
        [[true, false, true], [false, true, false]]
    );
    workspace.run(&["test", SUITE, "--filter", "Leave"]).refuses(2, &["no test", "Leave"]);
    assert_eq!(workspace.run(&["test", SUITE, "--shard", "3/2"]).status, 2);
}

#[test]
fn a_failure_shows_its_step_what_was_expected_and_seen_and_a_screenshot() {
    let (workspace, site) = (desk_with_suite(), StaticSite::serve(PAGES));
    let flags = ["test", SUITE, "--target", &site.url("club.html?cancel-saves"), "--junit", "junit.xml"];
    let said = workspace.run(&flags);
    for part in ["FAILED Cancel", "4. Click the \"Options\" button", "unchecked", "it is checked", "2 passed"]
    {
        assert!(said.status == 1 && said.out.contains(part), "{}", said.out);
    }
    assert_eq!(workspace.read("junit.xml").matches("<failure").count(), 1);

    let failure = &workspace.run(&[&flags[..], &["--json", "--jobs", "2"]].concat()).json(1)["failures"][0];
    let screenshot = workspace.path(failure["screenshot"].as_str().unwrap());
    assert_eq!((&failure["step"], &failure["seen"]), (&json!(4), &json!("it is checked")));
    assert!(fs::read(&screenshot).unwrap().starts_with(&[0xff, 0xd8]));
    assert!(workspace.run(&["test", SUITE]).status == 0 && !screenshot.exists());
}

#[test]
fn an_update_accepts_a_change_and_leaves_the_rest_alone() {
    let (workspace, site) = (desk_with_suite(), StaticSite::serve(PAGES));
    let (before, changed) = (workspace.json(SUITE), site.url("club.html?cancel-saves"));
    let result = workspace.run(&["test", SUITE, "--target", &changed, "--update", "--json"]).json(0);
    assert_eq!(texts(&result["updated"], "test"), ["Cancel keeps the options"]);

    let after = workspace.json(SUITE);
    assert_eq!((&after["target"], &after["tests"][1]), (&before["target"], &before["tests"][1]));
    assert_eq!(workspace.run(&["test", SUITE, "--target", &changed, "--json"]).json(0)["passed"], 3);
    assert_eq!(workspace.run(&["test", SUITE, "--json"]).json(1)["failed"], 1);
}

#[test]
fn an_update_names_the_steps_that_it_drops_and_never_accepts_an_exception() {
    let (workspace, site) = (desk_with_suite(), StaticSite::serve(PAGES));
    let update = |build| workspace.run(&["test", SUITE, "--target", &site.url(build), "--update", "--json"]);
    assert_eq!(texts(&update("club.html?throws").json(1)["failures"], "test"), ["Print"]);
    let result = update("club.html?no-print").json(0);
    assert_eq!(texts(&result["updated"][0]["dropped"], "description"), ["Click the \"Print\" button"]);
}

#[test]
fn a_suite_reads_alike_however_an_editor_saved_it() {
    let workspace = desk_with_suite();
    let text = workspace.read(SUITE).replace('\n', "\r\n");
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), wide] {
        workspace.write(SUITE, bytes);
        assert_eq!(workspace.run(&["test", SUITE, "--filter", "Print", "--json"]).json(0)["passed"], 1);
    }
}

#[test]
fn a_damaged_suite_is_refused_with_the_cause() {
    let workspace = desk_with_suite();
    let text = workspace.read(SUITE);
    for (old, new, cause) in [
        ("\"expect\"", "\"expects\"", "tests[0].expects"),
        ("\"shows\"", "\"sows\"", "line"),
        ("\"format\": 1", "\"format\": 3", "update statewalk"),
        ("\"name\": \"Print\",", "\"name\": \"Cancel keeps the options\",", "two tests"),
        (&text[text.len() / 2..], "", "line"),
    ] {
        workspace.write(SUITE, text.replacen(old, new, 1));
        workspace.run(&["test", SUITE]).refuses(2, &[SUITE, cause]);
    }
    workspace.run(&["test", "none.json"]).refuses(2, &["none.json"]);
}

#[test]
fn the_library_runs_a_suite() {
    let site = StaticSite::serve(PAGES);
    let tested = statewalk::Tester::new(page(SUITE)).target(site.url("club.html?throws")).run().unwrap();
    let failures: Vec<_> = tested.failures().map(|each| (each.test(), each.seen())).collect();
    assert_eq!((tested.passed(), failures), (2, vec![("Print", "[exception] Error: out of paper")]));
}

#[test]
fn the_end_of_a_long_list_is_still_seen() {
    let workspace = TestWorkspace::new();
    workspace
        .write("long.html", format!("<ul>{}<li><button>None of them</button></ul>", "<li>One".repeat(900)));
    let step =
        json!({ "do": { "gesture": "click", "target": { "role": "button", "name": "None of them" } } });
    let test = json!({ "name": "Last", "steps": [step] });
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": { "files": "long.html" }, "tests": [test] }).to_string(),
    );
    assert_eq!(workspace.run(&["test", "s.json", "--json"]).json(0)["passed"], 1);
}
