//! From a run to a suite that is quiet on harmless change and loud on real change.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use statewalk_testkit::{App, Reply, StaticSite};

use crate::program::{PAGES, PASSWORD, TestWorkspace, page, texts};

#[test]
fn the_default_suite_tells_changed_behaviour_from_a_changed_look() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("club.html"), "run", "2");
    let made = workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    assert_eq!(made["coverage"]["screen"], json!({ "covered": 4, "total": 4 }));
    assert!(made["steps"].as_u64().unwrap() < 80, "{made:#}");
    assert!(!workspace.read("suite.json").contains("Open at"));

    let test = |build: &str| {
        workspace.run(&["test", "suite.json", "--target", &site.url(&format!("club.html?{build}")), "--json"])
    };
    for build in ["plain", "restyled"] {
        let result = test(build).json(0);
        assert_eq!((&result["passed"], &result["flaky"]), (&made["tests"], &json!([])), "{build}");
    }
    for (build, sign) in [
        ("cancel-saves", "Send post"),
        ("throws", "out of paper"),
        ("takes-anything", "That is no address"),
        ("no-print", "Print"),
    ] {
        let failure = &test(build).json(1)["failures"][0];
        assert!(
            format!("{}{}", failure["steps"], failure["mismatches"]).contains(sign),
            "{build}: {failure:#}"
        );
    }
}

#[test]
fn a_text_that_rows_show_more_or_less_often_with_each_load_is_not_expected() {
    let loads = AtomicUsize::new(0);
    let app = App::serve(move |request| {
        let rows = |text: &str, count| format!("<li><a href=/>Lamp</a> {text}</li>").repeat(count);
        Reply::new(
            200,
            match request.address.as_str() {
                "/offers" => {
                    let rows =
                        rows("in steel", 2) + &rows("in oak", 1 + loads.fetch_add(1, Ordering::SeqCst));
                    format!("<h1>Offers</h1><ul>{rows}</ul>")
                }
                _ => "<h1>Shop</h1><a href=/offers>Offers</a>".to_owned(),
            },
        )
    });
    let workspace = TestWorkspace::new();
    workspace.run(&["explore", &app.url(), "--steps", "8", "--out", "run", "--json"]).json(0);
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    let suite = workspace.read("suite.json");
    assert!(suite.contains("in steel") && !suite.contains("in oak"), "{suite}");
}

#[test]
fn each_choice_of_a_filter_is_checked_against_its_rows() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("shelf.html"), "run", "1");
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    for build in ["plain", "unfiltered", "reversed-Title", "reversed-Author", "reversed-Pages"] {
        let said =
            workspace.run(&["test", "suite.json", "--target", &site.url(&format!("shelf.html?{build}"))]);
        assert_eq!(said.status, i32::from(build != "plain"), "{build}: {}", said.out);
    }
}

#[test]
fn a_suite_passes_again_and_again_on_a_server_that_keeps_what_it_does() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("board.html"), "run", "1");
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    let suite = workspace.json("suite.json");
    assert_eq!(suite["keeps_data"], true);
    assert!(["Pinned", "Write something"].iter().all(|text| suite.to_string().contains(text)), "{suite:#}");
    for _ in 0..3 {
        assert_eq!(workspace.run(&["test", "suite.json", "--json"]).json(0)["flaky"], json!([]));
    }
    assert_eq!(workspace.run(&["test", "suite.json", "--target", &site.url("board.html?mute")]).status, 1);
}

#[test]
fn a_run_that_was_never_reset_after_a_write_takes_the_server_to_keep_data() {
    let app = App::of("<h1>Visits</h1><form method=post><button>Count me</button></form>");
    let workspace = TestWorkspace::new();
    workspace.explored(&app.url(), "2", &["--seed", "1"], 0);
    assert!(app.requests().iter().any(|request| request.method == "POST"));
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    assert_eq!(workspace.json("suite.json")["keeps_data"], true);
}

#[test]
fn a_suite_outlasts_the_first_page_of_a_list_that_its_runs_fill() {
    for list in ["register.html?paged", "register.html?sorted"] {
        let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
        // A list that grows long with no pager is taken to have none, so the run makes only a few guests.
        workspace.explored(&site.url(list), "12", &["--seed", "1"], 0);
        workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
        assert!(workspace.read("suite.json").contains("Entered"));
        let result =
            workspace.run(&["test", "suite.json", "--target", &site.url(&format!("{list}-full")), "--json"]);
        assert_eq!(result.json(0)["flaky"], json!([]), "{list}");
    }
}

#[test]
fn a_suite_outlasts_the_growth_of_a_list_that_listens_for_its_links() {
    let page = |last: char| {
        let links = ('a'..=last).map(|letter| format!("<br><a href=#{letter}>Place {letter}</a>"));
        let list = "<div id=places hidden onclick='return false'><a href=#north>North</a>";
        App::of(format!(
            "<button onclick='places.hidden=false'>Open</button>{list}{}",
            links.collect::<String>()
        ))
    };
    let (workspace, short, long) = (TestWorkspace::new(), page('a'), page('t'));
    workspace.run(&["explore", &short.url(), "--steps", "12", "--out", "run", "--json"]).json(0);
    workspace.run(&["generate", "run", "--out", "suite.json", "--json"]).json(0);
    assert!(workspace.read("suite.json").contains("North"));
    workspace.run(&["test", "suite.json", "--target", &long.url(), "--json"]).json(0);
}

#[test]
fn a_step_that_no_longer_leads_anywhere_is_not_kept_for_each_try() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("club.html"), "run", "2");
    workspace
        .run(&["generate", "run", "--target", &site.url("club.html?no-menu"), "--out", "s.json", "--json"])
        .json(0);
    let suite = workspace.read("s.json");
    let steps = suite.lines().filter(|line| line.contains("\"do\""));
    let presses: Vec<_> = steps.map(|line| line.contains("\"More\"")).collect();
    assert!(presses.contains(&true) && !presses.windows(2).any(|pair| pair == [true, true]), "{suite}");
}

#[test]
fn each_criterion_is_covered_but_for_what_is_listed() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("club.html"), "run", "1");
    for criterion in ["event", "invocation", "invocation-termination", "inter-length-2", "screen"] {
        let made = workspace
            .run(&["generate", "run", "--criterion", criterion, "--out", "suite.json", "--json"])
            .json(0);
        let share = &made["coverage"][criterion];
        assert_eq!((&share["covered"], &made["infeasible"]), (&share["total"], &json!([])), "{criterion}");
    }
    for criterion in ["event-interaction", "length-3", "inter-length-3", "transition", "edge-pair"] {
        let flags = ["--criterion", criterion, "--max-tests", "2", "--out", "suite.json", "--json"];
        let made = workspace.run(&[&["generate", "run"], &flags[..]].concat()).json(0);
        let measured = &workspace.run(&["coverage", "run", "suite.json", "--json"]).json(0)[criterion];
        let [covered, total] = ["covered", "total"].map(|key| measured[key].as_u64().unwrap() as usize);
        assert_eq!((&made["tests"], &made["stopped"]), (&json!(2), &json!("max-tests")), "{criterion}");
        assert_eq!(made["coverage"][criterion]["covered"], covered);
        assert!(covered >= 8 && covered + made["left"].as_array().unwrap().len() == total, "{made:#}");
    }
    let count = &workspace.run(&["coverage", "run", "--criterion", "length-9", "--json"]).json(0)["length-9"]
        ["total"];
    workspace
        .run(&["generate", "run", "--criterion", "length-9", "--out", "huge.json"])
        .refuses(2, &[&count.to_string()]);
}

#[test]
fn a_requirement_that_the_app_no_longer_allows_is_listed_and_not_covered() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("club.html"), "run", "1");
    let target = site.url("club.html?no-print");
    let made = workspace
        .run(&["generate", "run", "--criterion", "event", "--target", &target, "--out", "s.json", "--json"])
        .json(0);
    let share = &made["coverage"]["event"];
    assert_eq!(made["infeasible"], json!(["Click the \"Print\" button"]));
    assert_eq!(share["covered"], share["total"].as_u64().unwrap() - 1);
}

#[test]
fn a_suite_signs_in_by_itself_and_holds_no_secret() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.write("state.json", "{\"cookies\": []}");
    workspace.write("statewalk.toml", fs::read(page("gate.toml")).unwrap());
    workspace.run(&["explore", &site.url("gate.html"), "--steps", "5", "--json"]).json(1);
    workspace.run(&["generate", "--out", "tests/suite.json", "--json"]).json(0);
    fs::remove_file(workspace.path("statewalk.toml")).unwrap();

    let suite = workspace.json("tests/suite.json");
    assert!(suite["tests"].to_string().contains("Inside") && !suite.to_string().contains(PASSWORD));
    assert_eq!(texts(&suite["known_failures"], "kind"), ["exception"]);
    assert_eq!(workspace.run(&["test", "tests/suite.json", "--json"]).json(0)["failures"], json!([]));
}

#[test]
fn only_a_suite_is_ever_replaced() {
    let workspace = TestWorkspace::new();
    workspace.write("notes.json", "{}");
    workspace.run(&["generate", "--out", "notes.json"]).refuses(2, &["notes.json", "no suite"]);
    workspace.write("own.spec.js", "// mine");
    workspace
        .run(&["generate", "--format", "playwright", "--out", "own.spec.js"])
        .refuses(2, &["did not write"]);
    assert_eq!([workspace.read("notes.json"), workspace.read("own.spec.js")], ["{}", "// mine"]);
}

#[test]
fn the_schema_in_the_docs_is_the_programs() {
    let published = include_str!("../../../../docs/suite.schema.json");
    assert_eq!(
        TestWorkspace::new().run(&["schema"]).out,
        published,
        "write it again with `statewalk schema`"
    );
}
