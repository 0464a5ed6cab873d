//! The flags that choose how to explore.

use serde_json::Value;
use statewalk_testkit::Site;

use crate::program::{Desk, PAGES, page};

fn paths(result: &Value) -> Vec<String> {
    let said = |step: &Value| step["description"].as_str().unwrap().to_owned();
    let findings = result["findings"].as_array().unwrap().iter();
    let mut paths: Vec<_> = findings
        .map(|finding| finding["steps"].as_array().unwrap().iter().map(said).collect::<Vec<_>>().join("; "))
        .collect();
    paths.sort();
    paths
}

#[test]
fn targeted_opens_the_pages_that_only_the_sitemap_and_the_code_name() {
    let site = Site::serve(format!("{PAGES}/routes"));
    let result = Desk::new()
        .run(&["explore", &site.url(""), "--strategy", "targeted", "--steps", "40", "--json"])
        .json(1);
    assert_eq!(
        paths(&result),
        ["listed", "scripted"].map(|name| format!("Open /{name}.html; Click the \"Press\" button"))
    );
    assert!(!["logout", "delete", "api"].iter().any(|word| site.was_asked_for(word)));
}

#[test]
fn a_request_that_fails_offline_is_found_only_with_system_events() {
    let (desk, target) = (Desk::new(), page("routes"));
    desk.run(&["explore", &target, "--steps", "25", "--json"]).json(0);
    let result =
        desk.run(&["explore", &target, "--steps", "60", "--system-events", "--fail-fast", "--json"]).json(1);
    assert_eq!(paths(&result), ["Go offline; Click the \"Refresh\" button"]);
}

#[test]
fn coverage_is_told_and_written_as_lcov() {
    let desk = Desk::new();
    desk.write("app/index.html", "<button id=b>Go</button><script src=app.js></script>");
    desk.write(
        "app/app.js",
        "b.onclick = () => {\n  b.title = 1;\n};\nfunction unused() {\n  return 2;\n}\n",
    );
    let result =
        desk.run(&["explore", "app", "--steps", "3", "--coverage", "--out", "run", "--json"]).json(0);
    assert_eq!(result["code_coverage"], serde_json::json!({ "covered": 2, "total": 4 }));
    assert_eq!(
        desk.read("run/lcov.info"),
        "SF:app.js\nDA:1,1\nDA:2,1\nDA:4,0\nDA:5,0\nLF:4\nLH:2\nend_of_record\n"
    );
}

#[test]
fn two_browsers_write_one_run_from_which_the_next_can_start() {
    let (desk, target) = (Desk::new(), page("broken.html"));
    let flags = ["--jobs", "2", "--equivalence", "bounds", "--steps", "150", "--out", "first", "--json"];
    let first = desk.run(&[&["explore", &target], &flags[..]].concat()).json(1);
    assert!(desk.read("first/trace.jsonl").contains("\"worker\":1") && first["accuracy"].is_number());
    assert_eq!(desk.run(&["report", "first", "--json"]).json(1), first);
    let next = desk.run(&["explore", &target, "--prior", "first", "--fail-fast", "--json"]).json(1);
    assert_eq!(paths(&next), paths(&first));
}

#[test]
fn an_unknown_method_is_refused_with_the_known_ones() {
    let (desk, target) = (Desk::new(), page("sound.html"));
    let said = desk.run(&["explore", &target, "--strategy", "monkey"]);
    assert!(said.status == 2 && said.err.contains("q-learning"), "{}", said.err);
    desk.run(&["explore", &target, "--prior", "nowhere"]).refuses(2, &["nowhere"]);
    desk.run(&["explore", &target, "--prior", ".", "--strategy", "bfs"]).refuses(2, &["guided"]);
    desk.write("statewalk.toml", "equivalence = 'pixels'");
    desk.run(&["explore", &target]).refuses(2, &["statewalk.toml:1", "cosine"]);
}
