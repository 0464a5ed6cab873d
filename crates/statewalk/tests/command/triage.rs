//! Telling a finding that a change has brought from one that the baseline has only missed.

use statewalk_testkit::{App, Reply};

use crate::program::{TestWorkspace, texts};

const OLD: &str = "<button onclick='throw new Error(`old`)'>Lend</button>";
const NEW: &str = "<button onclick='throw new RangeError(`new`)'>Return</button>";

#[test]
fn a_finding_that_the_older_build_has_too_becomes_known() {
    let workspace = TestWorkspace::new();
    let app = App::serve(|request| Reply::new(200, [&*format!("{OLD}{NEW}"), OLD][request.mode]));
    assert_eq!(workspace.explored(&app.url(), "6", &[], 1)["findings"].as_array().unwrap().len(), 2);

    workspace.run(&["triage", "run", "--start", "exit 1", "--json"]).json(2);
    app.set_mode(1);
    let answer = workspace.run(&["triage", "run", "--markdown", "page.md", "--json"]).json(1);
    assert_eq!(texts(&answer["findings"], "message"), ["RangeError: new", "Error: old"]);
    assert_eq!([0, 1].map(|index| answer["findings"][index]["known"] == true), [false, true]);
    assert!(workspace.read("page.md").contains("1 new finding, and 1 that the baseline has"));

    app.set_mode(0);
    workspace.run(&["triage", "run", "--json"]).json(0);
    assert!(workspace.run(&["report", "run"]).out.starts_with("No new findings"));
}
