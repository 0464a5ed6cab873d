//! `plan`, for goals on an app and for problems in PDDL.

use std::collections::HashSet;

use serde_json::{Value, json};
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, ProgramOutput, TestWorkspace, page, texts};

const BAKE: &str = "enabled(\"Bake\")";

fn explored(url: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.explore(url, "run", "1");
    workspace
}

fn plan(workspace: &TestWorkspace, goal: &str, flags: &[&str]) -> ProgramOutput {
    workspace.run(&[&["plan", "run", "--goal", goal, "--out", "suite.json", "--json"], flags].concat())
}

fn steps(plan: &Value) -> String {
    texts(&plan["steps"], "description").join("\n")
}

#[test]
fn a_goal_gives_different_tests_that_fail_once_it_cannot_be_reached() {
    let site = StaticSite::serve(PAGES);
    let workspace = explored(&site.url("oven.html"));
    let result = plan(&workspace, BAKE, &["--alternatives", "3"]).json(0);
    let ways: HashSet<_> = result["plans"].as_array().unwrap().iter().map(steps).collect();
    assert_eq!(ways.len(), 3, "{result:#}");
    assert!(
        ways.iter().all(|way| ["Plug in", "Door shut", "Dish"].iter().all(|name| way.contains(name))),
        "{ways:#?}"
    );
    assert_eq!(workspace.run(&["test", "suite.json", "--json"]).json(0)["passed"], 3);
    let broken =
        workspace.run(&["test", "suite.json", "--json", "--target", &site.url("oven.html?dead")]).json(1);
    assert_eq!(texts(&broken["failures"], "expected"), ["the \"Bake\" menu item is enabled"; 3]);
}

#[test]
fn a_plan_reaches_a_state_that_the_run_never_did() {
    let workspace = explored(&page("oven.html"));
    let goal = "value(\"Name\") = \"Plum pie\" & text(\"Holds Plum pie\") & count(\"Trays\") = 40";
    let result = plan(&workspace, goal, &[]).json(0);
    assert_eq!(result["visited"], false);
    let way = steps(&result["plans"][0]);
    assert_eq!(
        (way.matches("Add a tray").count(), way.matches("Type \"Plum pie\"").count()),
        (40, 1),
        "{way}"
    );
    assert!(workspace.read("suite.json").contains("Holds Plum pie"));
}

#[test]
fn menus_fold_into_their_events_and_a_dialog_into_one_operator() {
    let workspace = TestWorkspace::new();
    // The run must happen to press Enter while the oven is still empty, or that shows no effect.
    workspace.explored(&page("oven.html"), "250", &["--no-shrink", "--seed", "4"], 0);
    let result = plan(&workspace, "text(\"Holds\") & !modal", &["--alternatives", "2"]).json(0);
    let [first, second] = [0, 1].map(|place| &result["plans"][place]);
    assert_eq!(
        first["operators"],
        json!([[
            "Click the \"Cook > Dish…\" menu item",
            "Fill the \"Name\" field",
            "Click the \"Use\" button"
        ]])
    );
    assert_eq!(
        (&second["source"], &second["operators"][0][2]),
        (&json!("decomposition"), &json!("Press Enter in the \"Name\" field"))
    );
    let count = |key: &str| result["operators"][key].as_u64().unwrap();
    assert!(count("abstract") == 1 && count("after") + 6 <= count("before"), "{}", result["operators"]);
}

#[test]
fn steps_that_do_not_depend_on_each_other_come_in_another_order() {
    let workspace = explored(&page("oven.html"));
    let result =
        plan(&workspace, "checked(\"Door shut\") & count(\"Trays\") = 1", &["--alternatives", "3"]).json(0);
    assert_eq!(texts(&result["plans"], "source"), ["plan", "linearisation", "detour"]);
}

#[test]
fn a_run_that_has_tried_next_to_nothing_is_made_up_for_by_experiments() {
    let workspace = TestWorkspace::new();
    assert_eq!(workspace.run(&["explore", &page("oven.html"), "--out", "run", "--steps", "1"]).status, 0);
    let result = plan(&workspace, "text(\"Holds\")", &[]).json(0);
    assert!(result["visited"] == false && result["experiments"] != 0, "{result:#}");
}

#[test]
fn a_goal_may_name_a_control_that_no_run_has_seen() {
    let workspace = TestWorkspace::new();
    let page =
        "<button>Idle</button><button>Rest</button><button onclick='later.hidden = false'>More</button>
        <button id=later hidden onclick='this.after(`Sent`)'>Dispatch parcel</button>";
    workspace.write("page.html", page);
    workspace
        .run(&["explore", "page.html", "--out", "run", "--steps", "1", "--strategy", "sequential", "--json"])
        .json(0);
    assert!(!workspace.read("run/trace.jsonl").contains("Dispatch"));
    let result = plan(&workspace, "used(\"Dispatch parcel\")", &[]).json(0);
    assert_eq!(
        texts(&result["plans"][0]["steps"], "description").last(),
        Some(&"Click the \"Dispatch parcel\" button")
    );
    let slip = plan(&workspace, "used(\"Idel\")", &[]).json(2);
    assert!(slip["error"].as_str().unwrap().contains("did you mean \"Idle\""), "{slip}");
}

#[test]
fn the_first_experiment_tries_what_is_named_like_the_goal_even_in_short_words() {
    let workspace = TestWorkspace::new();
    let idle: String = ('a'..='z').map(|letter| format!("<button>Idle {letter}{letter}x</button>")).collect();
    let go = "<button onclick=\"said.textContent = 'Go on'\">Go</button><p id=said>Waiting</p>";
    workspace.write("gate.html", format!("{idle}{go}"));
    assert_eq!(
        workspace.run(&["explore", "gate.html", "--out", "run", "--steps", "1", "--seed", "1"]).status,
        0
    );
    assert_eq!(plan(&workspace, "text(\"Go on\")", &[]).json(0)["experiments"], 1);
}

#[test]
fn an_effect_that_the_run_often_had_is_given_up_once_the_tries_lack_it() {
    let workspace = TestWorkspace::new();
    let pad = |stored: &str| {
        let open = format!("note.value = '{stored}'; said.textContent = 'Opened'");
        let new = "note.value = ''; said.textContent = 'Blank'";
        format!(
            "<input id=note aria-label=Note><p id=said>Blank</p>\
             <button onclick=\"{open}\">Open</button><button onclick=\"{new}\">New</button>"
        )
    };
    workspace.write("pad.html", pad("hello"));
    let flags = ["--out", "run", "--strategy", "random", "--steps", "200", "--seed", "1"];
    assert_eq!(workspace.run(&[&["explore", "pad.html"], &flags[..]].concat()).status, 0);
    workspace.write("pad.html", pad("other"));
    let result = plan(&workspace, "value(\"Note\") = \"hello\" & text(\"Opened\")", &[]).json(0);
    assert_eq!(result["experiments"], 0, "{result:#}");
}

#[test]
fn a_dialog_that_the_run_never_left_is_cancelled_to_look_at_a_control_behind_it() {
    let workspace = TestWorkspace::new();
    let dialog = "<dialog id=ask aria-label=Ask><button onclick=\"ask.close()\">Cancel</button></dialog>";
    workspace.write("ask.html", format!("<button onclick=\"ask.showModal()\">Open</button>{dialog}"));
    assert_eq!(
        workspace.run(&["explore", "ask.html", "--out", "run", "--steps", "1", "--seed", "1"]).status,
        0
    );
    let result = plan(&workspace, "window(\"Ask\") & enabled(\"Open\")", &[]).json(0);
    assert!(result["failed_plans"] == 0 && result["experiments"] == 0, "{result:#}");
}

#[test]
fn the_state_to_start_from_is_passed_through_first() {
    let workspace = explored(&page("oven.html"));
    let result = plan(&workspace, "!checked(\"Door shut\") & used(\"Plug in\")", &["--from", BAKE]).json(0);
    let way = steps(&result["plans"][0]);
    assert_eq!(["Door shut", "Plug in"].map(|name| way.matches(name).count()), [2, 2], "{way}");
}

#[test]
fn a_number_in_a_text_is_counted_up_and_nothing_is_gone_for_being_behind_a_dialog() {
    let workspace = TestWorkspace::new();
    let add = "n.textContent = `Nights: ${++nights}`";
    let drop = "confirm('Sure?') && (n.textContent = 'Cancelled')";
    workspace.write("inn.html", format!("<p id=n>Nights: 0</p><button onclick='{add}'>More</button><button onclick=\"{drop}\">Drop</button><script>nights = 0</script>"));
    assert_eq!(workspace.run(&["explore", "inn.html", "--out", "run", "--steps", "30"]).status, 0);
    let way = |goal: &str| steps(&plan(&workspace, goal, &[]).json(0)["plans"][0]);
    assert_eq!(way("text(\"Nights: 35\")").matches("More").count(), 35);
    assert!(way("!text(\"Nights\")").contains("\"OK\""));
}

#[test]
fn a_goal_out_of_reach_is_named_and_leaves_no_suite() {
    let workspace = explored(&page("oven.html"));
    let result = plan(&workspace, "checked(\"Door shut\") & enabled(\"Grill\")", &[]).json(1);
    assert_eq!(
        (&result["outcome"], &result["unreachable"]),
        (&json!("no-plan"), &json!("enabled(\"Grill\")"))
    );
    assert!(result["plans"] == json!([]) && !workspace.path("suite.json").exists());
    for (goal, said) in [
        ("enabled(\"Bak\")", "did you mean \"Bake\""),
        ("EF modal", "no temporal operator"),
        ("deadlock", "cannot be a goal"),
    ] {
        assert!(plan(&workspace, goal, &[]).json(2)["error"].as_str().unwrap().contains(said), "{goal}");
    }
}

#[test]
fn exported_operators_can_be_solved_corrected_and_handed_back() {
    let workspace = explored(&page("oven.html"));
    let goal = "checked(\"Door shut\")";
    workspace
        .run(&["export", "run", "--format", "pddl", "--goal", goal, "--out", "app.pddl", "--json"])
        .json(0);
    let solved =
        workspace.run(&["plan", "--domain", "app.pddl", "--problem", "app.problem.pddl", "--json"]).json(0);
    assert_eq!(solved["plan"], json!(["(click-door-shut)"]));

    let amend = |text: String, action: &str, part: &str, addition: &str| {
        let start = text.find(&format!("(:action {action}\n")).unwrap();
        let line = text[start..].lines().find(|line| line.contains(part)).unwrap().to_owned();
        let (_, old) = line.split_once(part).unwrap();
        format!(
            "{}{}",
            &text[..start],
            text[start..].replacen(&line, &format!("{part} (and {addition} {old})"), 1)
        )
    };
    let text = workspace.read("app.pddl").replace("(:predicates", "(:predicates (powered)");
    let text = amend(
        amend(text, "click-door-shut", ":precondition", "(powered)"),
        "click-plug-in",
        ":effect",
        "(powered)",
    );
    workspace.write("mine.pddl", &text);
    let way = steps(&plan(&workspace, goal, &["--domain", "mine.pddl"]).json(0)["plans"][0]);
    assert_eq!(way, "Click the \"Plug in\" button\nClick the \"Door shut\" checkbox");

    workspace.write("mine.pddl", text.replace("click-plug-in", "click-plug-on"));
    let error = plan(&workspace, goal, &["--domain", "mine.pddl"]).json(2);
    assert!(
        error["error"].as_str().unwrap().contains("did you mean `click-plug-in`") && error["line"].is_u64()
    );
}

const SWITCHES: &str = "(define (domain switches) (:predicates (on ?s) (off ?s) (done))
    (:action up :parameters (?s) :precondition (off ?s) :effect (and (on ?s) (not (off ?s))))
    (:action down :parameters (?s) :precondition (on ?s) :effect (and (off ?s) (not (on ?s))))
    (:action finish :parameters (?s) :precondition (and (on ?s) (off ?s)) :effect (done)))";

#[test]
fn no_plan_and_no_time_are_different_answers() {
    let workspace = TestWorkspace::new();
    workspace.write("d.pddl", SWITCHES);
    let solve = |switches: usize, goal: &str, status| {
        let each = |form: &str| {
            (0..switches).map(|number| form.replace('#', &number.to_string())).collect::<String>()
        };
        let (objects, init) = (each("s# "), each("(off s#)"));
        workspace.write(
            "p.pddl",
            format!(
                "(define (problem p) (:domain switches) (:objects {objects}) (:init {init}) (:goal {goal}))"
            ),
        );
        workspace
            .run(&["plan", "--domain", "d.pddl", "--problem", "p.pddl", "--time", "1s", "--json"])
            .json(status)
    };
    assert_eq!(solve(2, "(on s1)", 0)["plan"], json!(["(up s1)"]));
    let none = solve(2, "(and (on s1) (done))", 1);
    assert_eq!(
        [&none["outcome"], &none["unreachable"], &none["plan"]],
        [&json!("no-plan"), &json!("(done)"), &Value::Null]
    );
    assert_eq!(solve(60, "(done)", 1)["outcome"], "out-of-time");
    let malformed = solve(2, "\n  (on s7)", 2);
    assert_eq!((&malformed["line"], &malformed["column"]), (&json!(2), &json!(7)));
}

/// After the example of Memon, Pollack and Soffa: make a document from an old one, and save it.
const WORDPAD: &str = "(define (domain wordpad) (:requirements :adl :action-costs)
    (:predicates (open) (has-title) (has-text) (saved)) (:functions (total-cost))
    (:action open-file :precondition (not (open)) :effect (and (open) (increase (total-cost) 1)))
    (:action type-title :precondition (open) :effect (and (has-title) (increase (total-cost) 1)))
    (:action type-text :precondition (open) :effect (and (has-text) (increase (total-cost) 1)))
    (:action paste-both :precondition (open) :effect (and (has-title) (has-text) (increase (total-cost) 5)))
    (:action save :precondition (and (has-title) (has-text)) :effect (and (saved) (increase (total-cost) 1))))";

#[test]
fn a_problem_has_alternative_plans_and_a_cheapest_one() {
    let workspace = TestWorkspace::new();
    workspace.write("d.pddl", WORDPAD);
    workspace.write(
        "p.pddl",
        "(define (problem p) (:domain wordpad) (:init (= (total-cost) 0)) (:goal (saved)) (:metric minimize (total-cost)))",
    );
    let answer = workspace
        .run(&["plan", "--domain=d.pddl", "--problem=p.pddl", "--optimal", "--alternatives=5", "--json"])
        .json(0);
    let plans = answer["plans"].as_array().unwrap().iter();
    let found: Vec<_> =
        plans.map(|plan| (plan["source"].as_str().unwrap(), plan["cost"].as_u64().unwrap())).collect();
    assert_eq!(found, [("plan", 4), ("plan", 7), ("linearisation", 4)]);
    assert_eq!(answer["plans"][1]["steps"], json!(["(open-file)", "(paste-both)", "(save)"]));
}
