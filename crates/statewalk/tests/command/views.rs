//! ReGUI's views of the demo, against section VI and figure 7 of its paper.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::program::TestWorkspace;
use crate::specsharp;

pub fn view(workspace: &TestWorkspace, name: &str) -> Value {
    workspace.run(&["export", "--view", name, "--format", "json"]).json(0)
}

fn strings(list: &Value) -> Vec<String> {
    serde_json::from_value(list.clone()).unwrap()
}

fn label(node: &Value) -> String {
    strings(&node["path"]).join(" > ") + if node["modal"] == true { " (modal)" } else { "" }
}

/// In the order of the alphabet.
pub fn paths(view: &Value, is_wanted: impl Fn(&Value) -> bool) -> Vec<String> {
    let nodes = view["nodes"].as_array().unwrap().iter().filter(|node| is_wanted(node));
    nodes.map(label).collect::<BTreeSet<_>>().into_iter().collect()
}

fn edges<'v>(view: &'v Value, kind: &'v str) -> impl Iterator<Item = (String, &'v Value, String)> {
    let end = |id: &Value| paths(view, |node| node["id"] == *id).remove(0);
    let edges = view["edges"].as_array().unwrap().iter().filter(move |edge| edge["kind"] == kind);
    edges.map(move |edge| (end(&edge["from"]), edge, end(&edge["to"])))
}

pub fn links(view: &Value, kind: &str) -> Vec<String> {
    edges(view, kind)
        .map(|(from, _, to)| format!("{from} -> {to}"))
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// Each in words, with the steps after which it was seen.
pub fn dependencies(workspace: &TestWorkspace) -> BTreeMap<String, Vec<String>> {
    let said = |(from, edge, to): (String, &Value, String)| {
        (format!("{from} {} {to}", edge["effect"].as_str().unwrap()), strings(&edge["after"]))
    };
    edges(&view(workspace, "dependencies"), "updates").map(said).collect()
}

fn explore_demo(flags: &[&str]) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    let said = workspace.run(&[&["demo", "--no-shrink"], flags].concat());
    assert!(said.status < 2, "{}", said.err);
    workspace
}

#[track_caller]
fn assert_has(all: &[String], wanted: &[&str]) {
    let missing: Vec<_> = wanted.iter().filter(|each| !all.iter().any(|other| other == *each)).collect();
    assert!(missing.is_empty(), "{missing:?} not in {all:#?}");
}

fn assert_section_six(workspace: &TestWorkspace) {
    let tree = view(workspace, "tree");
    let of_file = |node: &&Value| node["path"][0] == "File" && node["path"][1].is_string();
    let file: Vec<_> =
        tree["nodes"].as_array().unwrap().iter().filter(of_file).map(|node| &node["name"]).collect();
    assert_eq!(file, ["New", "Open…", "Save", "Save As…", "Page Setup…", "Print…", "Exit"]);
    assert_has(
        &links(&tree, "contains"),
        &["Notepad -> File", "File -> File > Save", "Save As (modal) -> Cancel"],
    );

    assert_has(
        &links(&view(workspace, "navigation"), "gives-access"),
        &[
            "File -> File > Save",
            "File > Save -> Save As (modal)",
            "File > Save As… -> Save As (modal)",
            "Cancel -> Notepad",
        ],
    );
    assert_has(
        &links(&view(workspace, "windows"), "gives-access"),
        &["Notepad -> Open (modal)", "Notepad -> Help and Support"],
    );

    let disabled = view(workspace, "disabled");
    let items = ["Copy", "Cut", "Delete", "Find Next", "Find…", "Paste", "Undo"];
    assert_eq!(paths(&disabled, |node| node["enabled"] == false), items.map(|item| format!("Edit > {item}")));
    assert_eq!(paths(&disabled, |node| node["enabled"] == true), ["Edit", "Notepad"]);

    assert_has(
        &dependencies(workspace).into_keys().collect::<Vec<_>>(),
        &[
            "Format > Word Wrap disables Edit > Go To…",
            "Format > Word Wrap disables Edit > Undo",
            "Edit > Time/Date enables Edit > Undo",
        ],
    );
}

#[test]
fn the_regui_strategy_gives_the_papers_views_and_has_its_limit() {
    let workspace = explore_demo(&["--strategy", "regui", "--steps", "2000"]);
    assert_eq!(workspace.run(&["report", "--json"]).json(0)["stopped"], "exhausted");
    assert_section_six(&workspace);
    // It comes to Select All while there is no text.
    assert!(!dependencies(&workspace).keys().any(|each| each.starts_with("Edit > Select All")));

    let live = workspace
        .run(&["export", "--view=dependencies", "--format=json", "--live", "--time=5m", "--json"])
        .json(0);
    let wraps =
        edges(&live, "updates").find(|(from, _, to)| from == "Format > Word Wrap" && to == "Edit > Undo");
    assert_eq!(strings(&wraps.unwrap().1["after"]), ["Edit > Time/Date", "Format > Word Wrap"]);
    workspace.run(&["export", "--format=json", "--live"]).refuses(2, &["--view dependencies"]);

    workspace.run(&["export", "--format", "smv", "--out", "demo.smv", "--json"]).json(0);
    let verdicts = workspace.run(&["check", "demo.smv", "--json"]).json(0);
    let is_sound = |result: &&Value| result["holds"] == true && result["vacuous"] == false;
    assert_eq!(verdicts["results"].as_array().unwrap().iter().filter(is_sound).count(), 4, "{verdicts:#}");
}

#[test]
fn the_default_strategy_also_finds_what_needs_another_order() {
    // The run must happen to use Save before the file has a name, which no screen shows.
    let workspace = explore_demo(&["--steps", "1200", "--seed", "2"]);
    assert_section_six(&workspace);
    let found = dependencies(&workspace);
    for effect in
        ["enables Edit > Cut", "enables Edit > Copy", "enables Edit > Delete", "disables Edit > Select All"]
    {
        let after = found.get(&format!("Edit > Select All {effect}")).unwrap_or_else(|| panic!("{found:#?}"));
        assert!(after.len() > 1 && after.last().unwrap() == "Edit > Select All", "{after:?}");
    }
    assert_eq!(found["Format > Word Wrap disables Edit > Go To…"], ["Format > Word Wrap"]);
    let is_idle =
        |each: &&String| ["View >", "Help >", "File > Print"].iter().any(|idle| each.starts_with(idle));
    assert_eq!(found.keys().find(is_idle), None);

    let text = workspace.run(&["export", "--format", "specsharp"]).out;
    specsharp::assert_agrees(&text, &view(&workspace, "navigation"));
    for (format, sign) in
        [("dot", "shape=circle"), ("mermaid", "-.->"), ("graphml", "<edge "), ("svg", "<circle")]
    {
        assert!(
            workspace.run(&["export", "--view", "disabled", "--format", format]).out.contains(sign),
            "{format}"
        );
    }
}

#[test]
fn the_regui_strategy_first_closes_a_dialog_that_greets() {
    let workspace = TestWorkspace::new();
    let opener = "<button role=menuitem aria-expanded=false onclick='ariaExpanded = true; menu.hidden = false'>File</button>";
    let menu = "<div role=menu id=menu hidden><button role=menuitem disabled>Save</button></div>";
    let tip =
        "<dialog id=tip><button onclick='tip.close()'>OK</button></dialog><script>tip.showModal()</script>";
    workspace.write("tip.html", format!("<div role=menubar>{opener}{menu}</div>{tip}"));
    assert_eq!(
        workspace.run(&["explore", "tip.html", "--strategy", "regui", "--json"]).json(0)["stopped"],
        "exhausted"
    );
    assert_has(&paths(&view(&workspace, "tree"), |_| true), &["File > Save"]);
}

#[test]
fn any_label_gives_a_valid_identifier_of_its_own() {
    let workspace = TestWorkspace::new();
    let dialogs = ["class", "a b", "a-b", "Привет", "你好", "9", "*/ //"].map(|name| {
        let close = "<button onclick='parentNode.close()'>var</button>";
        format!("<button onclick='nextSibling.showModal()'>{name}</button><dialog aria-label='{name}'>{close}</dialog>")
    });
    workspace.write("odd.html", format!("<meta charset=utf-8><h1>Odd</h1>{}", dialogs.concat()));
    workspace.run(&["explore", "odd.html", "--steps", "60", "--json"]).json(0);
    let navigation = view(&workspace, "navigation");
    assert_eq!(paths(&navigation, |node| node["modal"] == true).len(), dialogs.len());
    specsharp::assert_agrees(&workspace.run(&["export", "--format", "specsharp"]).out, &navigation);
}
