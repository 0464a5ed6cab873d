//! Questions about runs, with and without the app.

use serde_json::{Value, json};
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, TestWorkspace, page, texts};

const PAY: &str = r#"AG !(enabled("Pay") & text("basket is empty"))"#;

fn explored(target: &str, steps: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.run(&["explore", target, "--steps", steps, "--json"]).json(0);
    workspace
}

#[track_caller]
pub fn check(workspace: &TestWorkspace, flags: &[&str], formulas: &[&str], status: i32) -> Vec<Value> {
    let formulas = formulas.iter().flat_map(|formula| ["--formula", formula]);
    let line: Vec<_> = ["check", "--json"].into_iter().chain(flags.iter().copied()).chain(formulas).collect();
    workspace.run(&line).json(status)["results"].as_array().unwrap().clone()
}

pub fn flags(results: &[Value], key: &str) -> Vec<bool> {
    results.iter().map(|result| result[key].as_bool().unwrap()).collect()
}

/// The name of each step's control.
fn pressed(steps: &Value) -> Vec<&str> {
    texts(steps, "description").into_iter().map(|said| said.split('"').nth(1).unwrap_or(said)).collect()
}

#[test]
fn queries_speak_of_what_a_person_sees() {
    let workspace = explored(&page("order.html"), "120");
    let formulas = [
        r#"home & screen("order") & url("order.html") & !modal & !window("Help")"#,
        r#"value("Quantity") = 2 & value("Quantity") < 3 & value("name") = "Ada" & !value("Name") = "Bo""#,
        r#"checked("Gift wrap") & EX !checked("Gift*")"#,
        r#"count("Drop") = 3 & count("Lines") > 2 & visible("Cart") & enabled("Lines > Drop")"#,
        r#"EF (modal & window("Help") & text("us <any") & enabled("Help > Close") & !enabled("Drop"))"#,
    ];
    let results = check(&workspace, &["--live"], &formulas, 0);
    assert_eq!((flags(&results, "holds"), flags(&results, "conclusive")), (vec![true; 5], vec![true; 5]));
    assert_eq!(texts(&results.clone().into(), "formula"), formulas);
    assert_eq!(pressed(&results[4]["path"]).last(), Some(&"Help…"));

    let states =
        |formula| workspace.run(&["check", "--json", "--formula", formula]).json(0)["states"].as_u64();
    assert!(states(r#"value("Name") = "Ada""#) > states("home"));
    let idle = check(
        &workspace,
        &[],
        &[r#"AG !text("NaN")"#, r#"AG (modal & home -> AX home)"#, "AG (modal -> !home)"],
        0,
    );
    assert_eq!(flags(&idle, "vacuous"), [true, true, false]);
    for (formula, said) in [
        (
            r#"AG (enabled("Drp") -> home)"#,
            "formula:1:13: no control is named \"Drp\"; did you mean \"Drop\"?",
        ),
        (r#"EF screen("Ordre")"#, "no screen is named \"Ordre\"; did you mean \"Order\"?"),
        (r#"EF value("Drop") = "x""#, "no field is named"),
        (r#"EF count("Drop")"#, "needs a comparison"),
        ("EF hom", "did you mean `home`?"),
    ] {
        let refusal = workspace.run(&["check", "--formula", formula]);
        assert!(
            refusal.status == 2 && refusal.err.contains(said) && refusal.err.contains('^'),
            "{}",
            refusal.err
        );
    }
}

#[test]
fn an_item_of_a_closed_menu_is_as_it_is_when_the_menu_opens() {
    let workspace = TestWorkspace::new();
    workspace.run(&["demo", "--steps", "200", "--no-shrink"]);
    let formulas = [r#"enabled("File > Open") & !enabled("Edit > Cut")"#, r#"EF enabled("Edit > Cut")"#];
    let results = check(&workspace, &[], &formulas, 0);
    assert_eq!((flags(&results, "holds"), flags(&results, "conclusive")), (vec![true; 2], vec![true; 2]));
    assert_ne!(pressed(&results[1]["path"]).last(), Some(&"Edit"));
}

#[test]
fn the_built_in_checks_find_a_trap_and_a_control_that_is_never_enabled() {
    let site = StaticSite::serve(PAGES);
    let workspace = explored(&site.url("kiosk.html"), "200");
    let results = check(&workspace, &["--live"], &[], 1);
    assert_eq!(flags(&results, "holds"), [false, true, false, true, true, false]);
    assert_eq!(
        (pressed(&results[0]["path"]), &results[0]["confirmed"]),
        (vec!["Read the terms"], &json!(true))
    );
    assert_eq!(
        (&results[5]["formula"], &results[5]["conclusive"]),
        (&json!(r#"EF enabled("Gift \"card\"")"#), &json!(true))
    );
    let report = workspace.read("statewalk-out/1/report.html");
    assert!(report.contains("Home is always reachable") && report.contains("href=\"#check-1\""));

    let sound = explored(&site.url("kiosk.html?fixed"), "200");
    let results = check(&sound, &["--live"], &[], 0);
    assert_eq!((flags(&results, "holds"), flags(&results, "conclusive")), (vec![true; 6], vec![true; 6]));
    let lasso = &check(&sound, &[], &[r#"AG (screen("Terms") -> AF home)"#], 1)[0];
    // What leads up to the loop is a path that the run has taken.
    let (path, start) = (pressed(&lasso["path"]), lasso["loop"].as_u64().unwrap() as usize);
    assert_eq!(path[start - 1..], ["Read the terms", "On to the annex", "Terms again"]);
    check(
        &sound,
        &["--fairness", r#"!screen("Terms") & !screen("Annex")"#],
        &[r#"AG (screen("Terms") -> AF home)"#],
        0,
    );
}

#[test]
fn a_verdict_on_a_short_run_is_open_until_the_app_has_been_asked() {
    let workspace = explored(&page("kiosk.html"), "1");
    let trace = workspace.read("statewalk-out/1/trace.jsonl");
    let before = check(&workspace, &[], &[PAY, "AG !deadlock"], 0);
    assert_eq!((flags(&before, "holds"), flags(&before, "conclusive")), (vec![true; 2], vec![false; 2]));
    let after = check(&workspace, &["--live"], &[PAY, "AG !deadlock"], 1);
    assert_eq!((flags(&after, "holds"), flags(&after, "conclusive")), (vec![false, true], vec![true; 2]));
    assert_eq!((pressed(&after[0]["path"]), &after[0]["confirmed"]), (vec!["Add", "Remove"], &json!(true)));
    assert_eq!(workspace.read("statewalk-out/1/trace.jsonl"), trace);

    let verdict = statewalk::Run::open(workspace.path("statewalk-out/1")).unwrap().check(PAY).unwrap();
    assert!(verdict.holds() && !verdict.is_conclusive());
}

#[test]
fn a_spurious_path_is_refined_away() {
    let workspace = TestWorkspace::new();
    workspace
        .run(&["explore", &page("vault.html"), "--steps", "60", "--equivalence", "properties", "--json"])
        .json(0);
    let formulas = [r#"AG !screen("Vault")"#, r#"AX !screen("Vault")"#];
    let before = check(&workspace, &[], &formulas, 1);
    assert_eq!((flags(&before, "holds"), flags(&before, "conclusive")), (vec![false; 2], vec![true, false]));
    assert!(pressed(&before[0]["path"]).contains(&"Take the key"), "{before:#?}");
    assert_eq!(
        (flags(&before, "unconfirmed"), pressed(&before[1]["path"])),
        (vec![false, true], vec!["Door"])
    );
    let said = workspace.run(&["check", "--formula", formulas[1]]);
    assert!(
        said.status == 0 && said.out.starts_with("fails?") && said.out.contains("unconfirmed"),
        "{}",
        said.out
    );
    let verdict =
        statewalk::Run::open(workspace.path("statewalk-out/1")).unwrap().check(formulas[1]).unwrap();
    assert!(verdict.is_unconfirmed() && !verdict.is_conclusive());
    let after = check(&workspace, &["--live", "--time", "20s"], &formulas, 1);
    assert_eq!((flags(&after, "holds"), flags(&after, "confirmed")), (vec![false, true], vec![true, false]));
    assert_eq!(pressed(&after[0]["path"]), ["To the shed", "Take the key", "Door"]);
}

#[test]
fn a_property_that_fails_is_a_finding_that_replays() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let properties = [PAY, "AG EF home", r#"EF screen("Annex")"#]
        .map(|formula| format!("[[property]]\nformula = '{formula}'\n"));
    workspace.write("statewalk.toml", properties.concat() + "name = 'The annex is there'");
    let result = workspace.run(&["explore", &site.url("kiosk.html"), "--steps", "200", "--json"]).json(1);
    let findings = result["findings"].as_array().unwrap();
    assert_eq!(texts(&result["findings"], "kind"), ["property"; 2]);
    assert_eq!(
        [pressed(&findings[0]["steps"]), pressed(&findings[1]["steps"])],
        [vec!["Add", "Remove"], vec!["Read the terms"]]
    );
    assert!(texts(&result["notes"], "message").contains(&r#"Holds: The annex is there: EF screen("Annex")"#));

    std::fs::remove_file(workspace.path("statewalk.toml")).unwrap();
    for id in texts(&result["findings"], "id") {
        for (target, status, outcome) in
            [("kiosk.html", 1, "reproduced"), ("kiosk.html?fixed", 0, "fixed"), ("vault.html", 1, "diverged")]
        {
            assert_eq!(
                workspace.run(&["replay", id, "--target", &site.url(target), "--json"]).json(status)["outcome"],
                outcome
            );
        }
    }
    assert_eq!(flags(&check(&workspace, &[], &[], 1)[6..], "holds"), [false, false, true]);

    // The run's own steps to a trap may hold a jump.
    let trace = workspace.read("statewalk-out/1/trace.jsonl");
    let steps = r#"AG EF home","steps":["#;
    assert!(trace.contains(steps));
    let jump = r#"{"gesture":"click","target":{"role":"button","name":"Add"}},{"gesture":"reload"},"#;
    workspace.write("statewalk-out/1/trace.jsonl", trace.replace(steps, &format!("{steps}{jump}")));
    for (target, status) in [("kiosk.html", 1), ("kiosk.html?fixed", 0)] {
        let id = findings[1]["id"].as_str().unwrap();
        let result = workspace.run(&["replay", id, "--target", &site.url(target), "--json"]).json(status);
        assert_ne!(result["outcome"], "diverged");
    }
}

#[test]
fn a_property_with_a_typo_is_an_error_and_no_finding() {
    let workspace = TestWorkspace::new();
    workspace.write(
        "statewalk.toml",
        "[[property]]\nformula = \"AG (screen(\\\"Terms\\\") | visible(\\\"Pya\\\"))\"",
    );
    let result =
        workspace.run(&["explore", &page("kiosk.html"), "--steps", "30", "--fail-fast", "--json"]).json(2);
    assert_eq!(
        [&result["findings"], &result["steps"], &result["line"], &result["column"]],
        [&json!([]), &json!(30), &json!(2), &json!(45)]
    );
    assert!(result["error"].as_str().unwrap().ends_with("did you mean \"Pay\"?"), "{result}");

    workspace.write("statewalk.toml", "\n[[property]]\nformula = 'AG (home &)'");
    let said = workspace.run(&["explore", &page("kiosk.html")]);
    assert!(said.status == 2 && said.err.contains("statewalk.toml:3:22: expected a formula"), "{}", said.err);
}

/// Explores a page that has this body.
fn with_body(body: &str) -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write("app.html", format!("<!doctype html><title>App</title>{body}"));
    workspace.run(&["explore", "app.html", "--steps", "80", "--json"]).json(0);
    workspace
}

#[test]
fn the_page_under_a_dialog_that_greets_is_home() {
    let workspace = with_body(
        "<h1>News</h1><dialog id=c><h2>Cookies</h2><button onclick='c.close()'>Accept</button></dialog><script>c.showModal()</script>",
    );
    assert_eq!(flags(&check(&workspace, &[], &[], 0), "holds"), [true; 6]);
}

#[test]
fn a_count_grows_to_its_limit_and_a_sentence_spans_its_markup() {
    let workspace = with_body(
        "<p>The list is <b>yours</b></p><button onclick=\"l.innerHTML += '<li>Tea <button>Pour</button>'\">Add</button><ul id=l></ul>",
    );
    let results =
        check(&workspace, &["--live"], &[r#"AG count("Pour") < 45"#, r#"text("list is yours")"#], 1);
    assert_eq!(
        (flags(&results, "holds"), pressed(&results[0]["path"])),
        (vec![false, true], vec!["Add"; 45])
    );
}

#[test]
fn a_step_that_leads_two_ways_leaves_its_state_open() {
    let workspace = with_body(
        "<main id=m></main><script>
        const inbox = () => m.innerHTML = '<h1>Inbox</h1><button onclick=report(0)>Daily</button><button onclick=report(1)>Weekly</button>';
        const report = (stuck) => m.innerHTML = `<h1>Report</h1><button onclick=${stuck}||inbox()>Back</button>`;
        inbox()</script>",
    );
    let results = check(&workspace, &[], &["AG EF home"], 0);
    assert_eq!(flags(&results, "conclusive"), [false]);
}

#[test]
fn no_verdict_rests_on_a_path_that_the_demo_cannot_take() {
    let workspace = TestWorkspace::new();
    workspace.run(&["demo", "--steps", "700", "--no-shrink"]);
    let true_ones = [
        r#"ABG 0..3 !enabled("Edit > Paste")"#,
        r#"!EBF 0..3 enabled("Edit > Paste")"#,
        r#"!E [ !enabled("Edit > Copy") U enabled("Edit > Paste") ]"#,
        r#"AG (enabled("Edit > Paste") -> AG (screen("Notepad") -> enabled("Edit > Paste")))"#,
    ];
    check(&workspace, &[], &true_ones, 0);
    let broken = check(&workspace, &[], &[r#"AG !checked("Word Wrap")"#], 1);
    assert!(pressed(&broken[0]["path"]).contains(&"Word Wrap"), "{broken:#?}");
}

#[test]
fn what_the_run_saw_after_a_reload_breaks_an_invariant() {
    let workspace = with_body(
        "<h1>Start</h1><button>Stay</button><p id=p></p><script>
        if (performance.getEntriesByType('navigation')[0].type == 'reload') p.textContent = 'Lost it'</script>",
    );
    let results = check(&workspace, &[], &[r#"AG !text("Lost it")"#], 1);
    assert_eq!(pressed(&results[0]["path"]).last(), Some(&"Reload the page"));
}

#[test]
fn a_file_that_only_back_leaves_is_no_trap_but_such_a_page_is() {
    for (last, status) in [("notes.json", 0), ("end.html", 1)] {
        let workspace = TestWorkspace::new();
        workspace.write("app/archive.zip", b"PK\x03\x04\0\0");
        let links = ["licences.txt", "logo.svg", "archive.zip", last]
            .map(|file| format!("<a href={file}>Open {file}</a> "));
        workspace.write(
            "app/index.html",
            format!("<!doctype html><title>App</title><h1>Start</h1>{}", links.concat()),
        );
        workspace.write("app/licences.txt", "Some rights reserved");
        workspace
            .write("app/logo.svg", "<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Logo</text></svg>");
        workspace.write("app/notes.json", "[]");
        workspace
            .write("app/end.html", "<!doctype html><title>End</title><h1>The end</h1><button>Stay</button>");
        let run = workspace.run(&["explore", "app", "--steps", "60", "--json"]).json(0);
        let notes = texts(&run["notes"], "message");
        assert_eq!(notes.iter().filter(|note| note.contains("No control led away")).count(), status as usize);
        let results = check(&workspace, &[], &[], status);
        assert_eq!(flags(&results, "holds")[..3], [status == 0; 3]);
        assert_eq!(workspace.read("statewalk-out/1/report.html").contains("checks failed"), status == 1);
        workspace.run(&["export", "--format", "smv", "--out", "app.smv"]);
        check(&workspace, &["app.smv"], &[], status);
    }
}

#[test]
fn a_screen_with_an_untried_control_is_not_said_to_have_no_way_out() {
    let workspace = TestWorkspace::new();
    let buttons: String =
        ["Ash", "Birch", "Cedar", "Elm", "Fir"].map(|name| format!("<button>{name}</button>")).concat();
    workspace.write(
        "app/index.html",
        "<!doctype html><title>App</title><h1>Start</h1><a href=trees.html>Trees</a>",
    );
    workspace.write("app/trees.html", format!("<!doctype html><title>Trees</title><h1>Trees</h1>{buttons}"));
    for (steps, notes) in [("3", 0), ("60", 1)] {
        let run = workspace.run(&["explore", "app", "--steps", steps, "--json"]).json(0);
        assert_eq!(texts(&run["notes"], "kind").iter().filter(|kind| **kind == "no-way-out").count(), notes);
    }
}

#[test]
fn a_control_that_waits_for_a_certain_word_fails_no_check() {
    let workspace = with_body(
        "<h1>Archive</h1><label>Word <input oninput=\"b.disabled = value != 'xyzzy'\"></label><button id=b disabled>Go</button>",
    );
    let results = check(&workspace, &["--live"], &[], 0);
    assert_eq!((&results[5]["holds"], &results[5]["conclusive"]), (&json!(false), &json!(false)));
}
