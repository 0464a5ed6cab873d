//! How a suite tells of a change in its app, and how it accepts one.

use serde_json::{Value, json};

use crate::program::{TestWorkspace, texts};

fn write_app(workspace: &TestWorkspace, button: &str, answer: &str) {
    workspace.write(
        "app.html",
        format!(
            "<h1>Desk</h1><button onclick='said.textContent = `{answer}`'>{button}</button>\
             <button onclick='said.textContent = `Printed`'>Print</button><p id=said>"
        ),
    );
}

fn press(name: &str, button: &str, answer: &str) -> Value {
    let click = json!({ "gesture": "click", "target": { "role": "button", "name": button } });
    json!({ "name": name, "steps": [{ "do": click, "expect": [{ "shows": { "role": "text", "name": answer } }] }] })
}

/// Writes a suite as no program would lay it out, and returns the text of the test that no change concerns.
fn write_suite(workspace: &TestWorkspace) -> String {
    let untouched = press("Print", "Print", "Printed").to_string().replace(':', " :\r\n\t");
    let [first, second] = ["Save once", "Save again"].map(|name| press(name, "Save", "Draft saved"));
    let tests = format!("[{first},\r\n{untouched} , {second}]");
    workspace
        .write("s.json", format!(r#"{{"format": 1, "target": {{"files": "app.html"}}, "tests": {tests}}}"#));
    untouched
}

#[test]
fn tests_that_fail_for_one_cause_are_reported_once_with_their_difference_first() {
    let workspace = TestWorkspace::new();
    write_suite(&workspace);
    write_app(&workspace, "Save", "Draft lost");
    let said = workspace.run(&["test", "s.json", "--markdown", "s.md"]);
    assert!(
        said.out.starts_with("FAILED Save once\n  expected: the \"Draft saved\" text shows\n"),
        "{}",
        said.out
    );
    assert!(said.out.contains("1 more test failed for the same cause:\n    Save again\n"), "{}", said.out);
    assert_eq!((said.out.matches("FAILED").count(), workspace.read("s.md").matches("### ").count()), (1, 1));
    assert_eq!(workspace.read("statewalk-out/test.html").matches("id=\"test-").count(), 1);
    let failures = &workspace.run(&["test", "s.json", "--json"]).json(1)["failures"];
    assert_eq!(
        [&failures[0]["same_cause_as"], &failures[1]["same_cause_as"]],
        [&json!(null), &json!("Save once")]
    );
}

#[test]
fn an_update_follows_a_new_wording_shows_it_and_keeps_the_bytes_of_other_tests() {
    let workspace = TestWorkspace::new();
    let untouched = write_suite(&workspace);
    write_app(&workspace, "Save draft", "Draft stored");
    let before = workspace.read("s.json");

    let planned = workspace.run(&["test", "s.json", "--update", "--dry-run"]);
    for line in [
        "would be updated: Save again",
        "- Click the \"Save\" button",
        "+ Click the \"Save draft\" button",
        "+   expect: the \"Draft stored\" text shows",
    ] {
        assert!(planned.status == 1 && planned.out.contains(line), "{line}: {}", planned.out);
    }
    assert_eq!(workspace.read("s.json"), before);

    let updated = &workspace.run(&["test", "s.json", "--update", "--json"]).json(0)["updated"];
    assert_eq!(texts(updated, "test"), ["Save once", "Save again"]);
    assert_eq!((updated[0]["changes"].as_array().unwrap().len(), &updated[0]["dropped"]), (4, &json!([])));
    let after = workspace.read("s.json");
    assert!(
        after.contains(&format!(",\r\n{untouched} , ")) && !after.replace("\r\n", "").contains('\n'),
        "{after}"
    );
}
