//! The HTML reports in a real browser, and hard labels in all that is written. `npm ci` installs what drives it.

use std::process::Command;

use serde_json::json;
use statewalk_testkit::StaticSite;

use crate::playwright::{assert_outcome, browser};
use crate::program::{PAGES, ProgramOutput, TestWorkspace, page};

/// Runs a script of `tests/browser`, and returns what it printed.
#[track_caller]
pub fn in_browser(workspace: &TestWorkspace, script: &str, report: &str, arguments: &[&str]) -> String {
    let script = format!("{}/tests/browser/{script}", env!("CARGO_MANIFEST_DIR"));
    let mut node = Command::new("node");
    let said = ProgramOutput::from(
        node.arg(script)
            .arg(workspace.path(report))
            .args(arguments)
            .env("CHROME", browser(workspace))
            .output()
            .unwrap(),
    );
    assert_eq!(said.status, 0, "{}", said.err);
    said.out
}

fn explore_bazaar(workspace: &TestWorkspace, target: &str, run: &str) {
    workspace.write("statewalk.toml", "[[avoid]]\ncontrol = 'Wipe'");
    workspace
        .run(&[
            "explore",
            target,
            "--steps",
            "150",
            "--coverage",
            "--out",
            run,
            "--markdown",
            "ci/run.md",
            "--json",
        ])
        .json(1);
}

#[test]
fn every_part_of_a_runs_report_works_and_statewalk_finds_nothing_in_it() {
    let workspace = TestWorkspace::new();
    explore_bazaar(&workspace, &page("bazaar.html"), "run");
    in_browser(&workspace, "run.mjs", "run/report.html", &[]);
    assert!(
        workspace.read("ci/run.md").starts_with("## statewalk: 1 finding, and 3 checks failed\n")
            && workspace.read("ci/run.md") == workspace.read("run/summary.md")
    );

    let own = workspace.run(&["explore", "run/report.html", "--steps", "120", "--json"]).json(0);
    assert!(own["screens"].as_u64() > Some(8), "{own}");
}

#[test]
fn a_run_that_was_cut_short_says_so_in_its_verdict() {
    let workspace = TestWorkspace::new();
    let said = workspace.run(&["explore", &page("broken.html"), "--fail-fast", "--out", "run"]);
    for text in [said.out, workspace.read("run/report.html"), workspace.read("run/summary.md")] {
        assert!(text.contains("1 finding; the run was cut short"), "{text}");
    }
}

#[test]
fn hard_labels_stay_text_in_every_export() {
    let workspace = TestWorkspace::new();
    explore_bazaar(&workspace, &page("bazaar.html"), "run");
    let views = [
        "screens",
        "states",
        "tree",
        "navigation",
        "windows",
        "disabled",
        "dependencies",
        "event-flow",
        "integration",
    ];
    let drawn =
        views.iter().flat_map(|&view| ["dot", "mermaid", "graphml", "svg"].map(|format| (view, format)));
    let mut texts = vec![("summary", "md", workspace.read("run/summary.md"))];
    for (view, format) in drawn.chain([("navigation", "specsharp"), ("navigation", "smv"), ("states", "smv")])
    {
        let file = format!("{view}.{format}");
        workspace
            .run(&["export", "run", "--view", view, "--format", format, "--out", &file, "--json"])
            .json(0);
        texts.push((view, format, workspace.read(&file)));
        if ["dot", "smv"].contains(&format) {
            workspace.run(&["check", &file, "--formula", "TRUE", "--json"]).json(0);
        }
    }
    for (view, format, text) in texts {
        let is_markup = ["md", "mermaid", "graphml", "svg"].contains(&format);
        assert!(
            !(is_markup && text.contains("<img") || text.contains('\u{202e}')),
            "{view}.{format}: {text}"
        );
        assert!(!text.contains(&"W".repeat(1000)), "{view}.{format}");
        assert!(view != "screens" || text.contains("سلة التسوق"), "{text}");
    }
}

#[test]
fn a_failed_test_and_a_difference_show_before_and_after_side_by_side() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let step = json!({ "do": { "gesture": "click", "target": { "role": "button", "name": "Front" } }, "expect": [{ "shows": { "role": "text", "name": "<i>Gone</i>" } }] });
    let tests = json!([{ "name": "</script><img src=x onerror=alert(1)>", "steps": [step] }, { "name": "Opens", "steps": [] }]);
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": { "files": page("bazaar.html") }, "tests": tests }).to_string(),
    );
    assert_eq!(
        workspace.run(&["test", "s.json", "--markdown", "test.md", "--json"]).json(1)["report"],
        "statewalk-out/test.html"
    );
    in_browser(&workspace, "pair.mjs", "statewalk-out/test.html", &["1 of 2 tests failed", "<i>Gone</i>"]);
    assert!(
        workspace.read("test.md").contains("1 of 2 tests failed")
            && !workspace.read("test.md").contains("<img")
    );

    explore_bazaar(&workspace, &site.url("bazaar.html"), "old");
    explore_bazaar(&workspace, &site.url("bazaar.html?changed"), "new");
    workspace.run(&["diff", "old", "new", "--report", "d.html", "--markdown", "d.md", "--json"]).json(1);
    in_browser(&workspace, "pair.mjs", "d.html", &["\\d difference", "Cellar door"]);
    assert!(
        workspace.read("d.md").contains("### control removed: the \"Cellar door\" button"),
        "{}",
        workspace.read("d.md")
    );
}

#[test]
fn a_copied_playwright_test_fails_until_its_finding_is_fixed() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.run(&["explore", &site.url("broken.html"), "--fail-fast", "--out", "run", "--json"]).json(1);
    workspace.write("e2e/copied.spec.js", in_browser(&workspace, "copy.mjs", "run/report.html", &[]));
    workspace.write(
        "e2e/playwright.config.js",
        "export default { use: { launchOptions: { executablePath: process.env.CHROME } } };",
    );
    assert_outcome(&workspace, None, [0, 1]);
    assert_outcome(&workspace, Some(site.url("mended.html")), [1, 0]);
}
