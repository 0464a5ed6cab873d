//! The flags that choose how to explore.

use serde_json::Value;
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, TestWorkspace, page, texts};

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
    let site = StaticSite::serve(format!("{PAGES}/routes"));
    let result = TestWorkspace::new()
        .run(&["explore", &site.url(""), "--strategy", "targeted", "--steps", "40", "--json"])
        .json(1);
    assert_eq!(
        paths(&result),
        ["listed", "scripted"].map(|name| format!("Open /{name}.html; Click the \"Press\" button"))
    );
    assert!(!["logout", "delete", "api"].iter().any(|word| site.was_asked_for(word)));
}

#[test]
fn the_control_whose_script_sends_a_wanted_request_is_pressed_first() {
    let workspace = TestWorkspace::new();
    let buttons =
        ('a'..='l').map(|id| format!("<button id=tool-{id}>Tool {id}</button>")).collect::<String>();
    workspace.write("app/index.html", format!("<main>{buttons}</main><script src=app.js></script>"));
    workspace.write("app/data/stock.json", "[]");
    workspace
        .write("app/app.js", "document.getElementById('tool-j').onclick = () => fetch('/data/stock.json');");
    let notes = |request| {
        let result = workspace.run(&["explore", "app", "--request", request, "--steps=2", "--json"]).json(0);
        texts(&result["notes"], "message").join("\n")
    };
    assert_eq!(
        notes("GET /data/stock.json"),
        r#"GET /data/stock.json was sent by: Click the "Tool j" button"#
    );
    assert_eq!(notes("POST /data/stock.json"), "No step has sent POST /data/stock.json");
    workspace.run(&["explore", "app", "--request", "stock"]).refuses(2, &["POST /api/orders"]);
    workspace.run(&["explore", "app", "--strategy", "imitate"]).refuses(2, &["statewalk record"]);
}

#[test]
fn apps_cluster_by_their_shapes_and_not_by_their_names() {
    let workspace = TestWorkspace::new();
    for (app, pages) in
        [("shop", ["Cart", "Orders"].as_slice()), ("wiki", &["History", "Help"]), ("card", &[])]
    {
        let links = pages.iter().map(|page| format!("<a href={page}.html>{page}</a> ")).collect::<String>();
        workspace.write(&format!("{app}/index.html"), format!("<h1>{app}</h1>{links}<button>Wave</button>"));
        for page in pages {
            workspace.write(&format!("{app}/{page}.html"), format!("<h1>{page}</h1><a href=./>{app}</a>"));
        }
        workspace
            .run(&["explore", app, "--strategy=bfs", "--steps=30", &format!("--out={app}-run"), "--json"])
            .json(0);
    }
    let answer = workspace.run(&["cluster", "shop-run", "card-run", "wiki-run", "--json"]).json(0);
    assert_eq!(answer["clusters"], serde_json::json!([["shop-run", "wiki-run"], ["card-run"]]));
}

#[test]
fn a_request_that_fails_offline_is_found_only_with_system_events() {
    let (workspace, target) = (TestWorkspace::new(), page("routes"));
    workspace.run(&["explore", &target, "--steps", "25", "--json"]).json(0);
    let result = workspace
        .run(&["explore", &target, "--steps", "60", "--system-events", "--fail-fast", "--json"])
        .json(1);
    assert_eq!(paths(&result), ["Go offline; Click the \"Refresh\" button"]);
}

#[test]
fn coverage_is_told_and_written_as_lcov() {
    let workspace = TestWorkspace::new();
    workspace.write("app/index.html", "<button id=b>Go</button><script src=app.js></script>");
    workspace.write(
        "app/app.js",
        "b.onclick = () => {\n  b.title = 1;\n};\nfunction unused() {\n  return 2;\n}\n",
    );
    let result =
        workspace.run(&["explore", "app", "--steps", "3", "--coverage", "--out", "run", "--json"]).json(0);
    assert_eq!(result["code_coverage"], serde_json::json!({ "covered": 2, "total": 4 }));
    assert_eq!(
        workspace.read("run/lcov.info"),
        "SF:app.js\nDA:1,1\nDA:2,1\nDA:4,0\nDA:5,0\nLF:4\nLH:2\nend_of_record\n"
    );
}

#[test]
fn two_browsers_write_one_run_from_which_the_next_can_start() {
    let (workspace, target) = (TestWorkspace::new(), page("broken.html"));
    let flags = ["--jobs", "2", "--equivalence", "bounds", "--steps", "150", "--out", "first", "--json"];
    let first = workspace.run(&[&["explore", &target], &flags[..]].concat()).json(1);
    assert!(workspace.read("first/trace.jsonl").contains("\"worker\":1") && first["accuracy"].is_number());
    assert_eq!(workspace.run(&["report", "first", "--json"]).json(1), first);
    let next = workspace.run(&["explore", &target, "--prior", "first", "--fail-fast", "--json"]).json(1);
    assert_eq!(paths(&next), paths(&first));
}

#[test]
fn an_unknown_method_is_refused_with_the_known_ones() {
    let (workspace, target) = (TestWorkspace::new(), page("sound.html"));
    let said = workspace.run(&["explore", &target, "--strategy", "monkey"]);
    assert!(said.status == 2 && said.err.contains("q-learning"), "{}", said.err);
    workspace.run(&["explore", &target, "--prior", "nowhere"]).refuses(2, &["nowhere"]);
    workspace.run(&["explore", &target, "--prior", ".", "--strategy", "bfs"]).refuses(2, &["guided"]);
    workspace.write("statewalk.toml", "equivalence = 'pixels'");
    workspace.run(&["explore", &target]).refuses(2, &["statewalk.toml:1", "cosine"]);
}
