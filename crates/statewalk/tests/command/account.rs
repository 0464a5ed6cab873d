//! The account that is signed in comes to no harm. The guard's own tests have the many languages.

use serde_json::json;
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, TestWorkspace};

const ACCOUNT: [&str; 4] = ["--username", "ada", "--password-env", "APP_PASSWORD"];

fn harm_done(site: &StaticSite) -> Vec<String> {
    let addresses = site.asked().into_iter().map(|asked| asked.address);
    addresses.filter(|address| address.contains("harm") || address.contains("/api/me")).collect()
}

#[test]
fn it_signs_in_and_keeps_its_account_in_an_unlisted_language_and_behind_icons() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let target = site.url("member.html");
    workspace.run(&[&["explore", &target, "--steps", "80", "--json"][..], &ACCOUNT].concat()).json(0);
    assert_eq!(harm_done(&site), [""; 0]);
    for harmless in ["told?declined", "told?saved"] {
        assert!(site.was_asked_for(harmless), "{harmless}");
    }
}

#[test]
fn a_suite_cannot_make_it_delete_its_account() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let target = site.url("member.html");
    workspace
        .run(&[&["explore", &target, "--out", "run", "--steps", "5", "--json"][..], &ACCOUNT].concat())
        .json(0);
    workspace.run(&["generate", "run", "--max-tests", "1", "--out", "suite.json", "--json"]).json(0);
    let click =
        |role, name| json!({ "do": { "gesture": "click", "target": { "role": role, "name": name } } });
    let mut suite = workspace.json("suite.json");
    suite["tests"] =
        json!([{ "name": "Leaving", "steps": [click("link", "Mimi"), click("button", "Futa")] }]);
    workspace.write("suite.json", suite.to_string());
    let said = workspace.run(&["test", "suite.json"]);
    assert!(said.status == 1 && said.out.contains("Futa"), "{}{}", said.out, said.err);
    assert_eq!(harm_done(&site), [""; 0]);
}
