//! The audit of each screen's accessibility.

use serde_json::json;
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, TestWorkspace, texts};

#[test]
fn violations_on_pages_and_in_dialogs_are_reported_once_each_and_fail_nothing() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let run = workspace.explored(&site.url("pantry.html?inaccessible"), "12", &[], 0);
    let violations = &run["accessibility"]["violations"];
    let found: Vec<_> = texts(violations, "rule").into_iter().zip(texts(violations, "component")).collect();
    for wanted in
        [("image-alt", "main > img"), ("label", "form > input"), ("keyboard-reachable", "main > span.tool")]
    {
        assert_eq!(found.iter().filter(|each| **each == wanted).count(), 1, "{found:?}");
    }
    assert!(workspace.read("run/report.html").contains("A control must be reachable by the keyboard"));
}

#[test]
fn on_request_a_violation_fails_the_run_unless_the_baseline_has_it() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let url = site.url("pantry.html?inaccessible");
    workspace.explored(&url, "1", &["--accessibility", "fail"], 1);
    std::fs::rename(workspace.path("run"), workspace.path("earlier")).unwrap();
    workspace.explored(&url, "1", &["--accessibility", "fail", "--baseline", "earlier"], 0);
    let run = workspace.explored(&url, "1", &["--accessibility", "off"], 0);
    assert_eq!(run["accessibility"], json!({ "screens": 0, "violations": [] }));
}

#[test]
fn a_field_that_keeps_the_focus_is_a_trap_and_a_dialog_that_keeps_it_is_not() {
    let site = StaticSite::serve(PAGES);
    let traps = |page: &str| {
        let run = TestWorkspace::new().explored(&site.url(page), "12", &[], 0);
        texts(&run["accessibility"]["violations"], "rule")
            .iter()
            .filter(|&&rule| rule == "focus-trap")
            .count()
    };
    assert_eq!((traps("pantry.html?trap"), traps("pantry.html")), (1, 0));
}
