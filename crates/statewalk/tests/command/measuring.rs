//! What is read from stored runs, with no app: views, coverage and differences.

use serde_json::{Value, json};
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, TestWorkspace, page, texts};
use crate::views::view;

/// The names at both ends of each edge of a kind.
fn edges(view: &Value, kind: &str) -> Vec<[String; 2]> {
    let nodes = view["nodes"].as_array().unwrap();
    let path = |id: &Value| nodes.iter().find(|node| node["id"] == *id).unwrap()["path"].as_array().unwrap();
    let name = |id: &Value| path(id).last().unwrap().as_str().unwrap().into();
    let edges = view["edges"].as_array().unwrap().iter().filter(|edge| edge["kind"] == kind);
    edges.map(|edge| [name(&edge["from"]), name(&edge["to"])]).collect()
}

#[test]
fn a_run_gives_components_event_classes_and_counts() {
    let workspace = TestWorkspace::new();
    workspace.explore(&page("club.html"), "statewalk-out/1", "1");
    assert_eq!(
        edges(&view(&workspace, "integration"), "gives-access"),
        [["Main", "Options"], ["Options", "Advanced"]]
    );

    let flow = view(&workspace, "event-flow");
    for (name, class, is_first) in [
        ("Options", "restricted-focus", true),
        ("Cancel", "termination", true),
        ("Help", "unrestricted-focus", false),
        ("More", "menu-open", true),
        ("Print", "system-interaction", true),
    ] {
        let is_it =
            |node: &&Value| node["name"].as_str().unwrap().starts_with(&format!("Click the \"{name}\""));
        let node = flow["nodes"].as_array().unwrap().iter().find(is_it).unwrap();
        assert_eq!((&node["class"], &node["first"]), (&json!(class), &json!(is_first)), "{name}");
    }
    let follows = edges(&flow, "follows");
    assert!(
        follows.contains(&["More".into(), "Help".into()]) && follows.iter().all(|[from, _]| from != "Save")
    );

    let counted = workspace.run(&["coverage", "--count", "3", "--json"]).json(0);
    let row = |components: Value| {
        &counted["sequences"].as_array().unwrap().iter().find(|row| row["components"] == components).unwrap()
            ["counts"]
    };
    assert_eq!(row(json!(["Options"])), &json!([5, 5, 5]));
    assert_eq!(row(json!(["Options", "Advanced"])), &json!([0, 2, 2]));
    assert_eq!(counted["invocation"], json!({ "covered": 2, "total": 2, "uncovered": [] }));
    assert_eq!(counted["length-3"]["uncovered"].as_array().unwrap().len(), 5);
}

#[test]
fn the_apps_text_stays_text_in_a_graph() {
    let workspace = TestWorkspace::new();
    workspace.run(&["explore", &page("markup.html"), "--steps", "5", "--no-shrink"]);
    let export = |format| workspace.run(&["export", "--view", "event-flow", "--format", format]).out;
    let (dot, mermaid) = (export("dot"), export("mermaid"));
    assert!(dot.starts_with("digraph") && dot.contains("Click the \\\""), "{dot}");
    assert!(mermaid.contains("Click the") && !mermaid.contains('<'), "{mermaid}");
}

#[test]
fn a_new_control_hides_no_change_of_its_neighbour() {
    let workspace = TestWorkspace::new();
    for (run, body) in [
        ("old", "<button onclick='d.showModal()'>Options</button>"),
        ("new", "<button>Options</button><button>News</button>"),
    ] {
        workspace.write("app.html", format!("<h1>Shop</h1>{body}<dialog id=d><h2>Choices</h2><button onclick='d.close()'>Close</button></dialog>"));
        workspace.run(&["explore", "app.html", "--out", run, "--steps", "40", "--json"]).json(0);
    }
    let found = &workspace.run(&["diff", "old", "new", "--json"]).json(1)["differences"];
    let names = texts(found, "name");
    assert!(
        names.contains(&"the \"News\" button") && names.contains(&"Click the \"Options\" button"),
        "{found:#}"
    );
}

#[test]
fn two_runs_differ_only_where_their_apps_do() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("club.html"), "base", "1");
    for build in ["restyled", "no-print", "takes-anything"] {
        workspace.explore(&site.url(&format!("club.html?{build}")), build, "2");
    }
    let same = workspace.run(&["diff", "base", "restyled", "--json"]).json(0);
    assert!(same["differences"] == json!([]) && same["compared"].as_f64().unwrap() >= 0.9, "{same:#}");
    for (runs, change) in [(["base", "no-print"], "removed"), (["no-print", "base"], "added")] {
        let found = &workspace.run(&["diff", runs[0], runs[1], "--json"]).json(1)["differences"];
        assert_eq!(
            (texts(found, "name"), texts(found, "change")),
            (vec!["the \"Print\" button"], vec![change])
        );
    }
    let found = &workspace.run(&["diff", "base", "takes-anything", "--json"]).json(1)["differences"][0];
    assert!(
        found["before"].to_string().contains("That is no address") && found["path"][0].is_object(),
        "{found:#}"
    );

    workspace.run(&["explore", &site.url("club.html"), "--out", "brief", "--steps", "3"]);
    let brief = workspace.run(&["diff", "base", "brief", "--json"]).json(0);
    assert!(brief["compared"].as_f64().unwrap() < 0.3 && brief["not_compared"]["before"][0].is_string());
}

#[test]
fn what_was_never_tried_stays_in_the_totals_and_has_no_class() {
    let workspace = TestWorkspace::new();
    workspace.write(
        "app.html",
        "<h1>Shop</h1><button onclick='d.showModal()'>Options</button><dialog id=d><h2>Choices</h2>
        <button onclick='d.close()'>Save</button><button onclick='d.close()'>Cancel</button></dialog>",
    );
    let [short, long] = ["2", "60"].map(|steps| {
        workspace.run(&["explore", "app.html", "--out", steps, "--steps", steps, "--json"]).json(0);
        workspace.run(&["coverage", steps, "--json"]).json(0)
    });
    let share =
        |measure: &Value| measure["covered"].as_f64().unwrap() / measure["total"].as_f64().unwrap().max(1.0);
    for criterion in ["event", "invocation-termination", "inter-length-2", "transition", "edge-pair"] {
        assert!(share(&short[criterion]) < share(&long[criterion]), "{criterion}: {short:#} {long:#}");
    }
    assert_eq!([&short["event"]["total"], &short["invocation-termination"]["total"]], [4, 3]);

    let flow = workspace.run(&["export", "2", "--view", "event-flow", "--format", "json"]).json(0);
    let events = flow["nodes"].as_array().unwrap().iter().filter(|node| node["kind"] != "window");
    assert_eq!(events.filter(|event| event["class"].is_null()).count(), 2);
}
