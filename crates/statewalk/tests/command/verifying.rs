//! `verify`, with real solvers and a real browser; and `check` and `export` of nets.

use serde_json::{Value, json};
use statewalk_testkit::StaticSite;

use crate::program::{TestWorkspace, page, texts};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const COUNTER: &str = "widgets { up: button } system { n: int }
    process Up { on up  write n = n + 2 }\n";

fn example(name: &str) -> String {
    format!("{EXAMPLES}/{name}.fill")
}

fn verify(workspace: &TestWorkspace, arguments: &[&str], status: i32) -> Value {
    workspace.run(&[&["verify", "--json"], arguments].concat()).json(status)["results"].take()
}

#[test]
fn each_mended_example_is_proved_and_each_faulty_one_gives_a_shortest_counterexample() {
    let workspace = TestWorkspace::new();
    for solver in ["--solver=z3", "--solver=cvc5"] {
        for (name, length) in [("pump", 13), ("checkout", 3), ("panel", 4)] {
            let mended = verify(&workspace, &[&example(name), solver], 0);
            assert!(texts(&mended, "verdict").iter().all(|verdict| *verdict == "proved"), "{mended:#}");
            let faulty = verify(&workspace, &[&example(&format!("{name}-faulty")), solver], 1);
            assert_eq!(faulty[0]["verdict"], "violated");
            assert_eq!(faulty[0]["path"].as_array().unwrap().len(), length, "{faulty:#}");
        }
    }
}

#[test]
fn the_pumps_counterexample_replays_on_the_faulty_page_and_parts_from_the_mended_one() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(EXAMPLES));
    let on = |address| {
        verify(&workspace, &[&example("pump-faulty"), "--target", &site.url(address)], 1)[0]["app"].take()
    };
    assert_eq!(on("pump.html?faulty"), json!({ "outcome": "same", "outputs": 2 }));
    let parting = on("pump.html");
    assert_eq!(
        (&parting["outcome"], &parting["step"], &parting["widget"]),
        (&json!("differs"), &json!(13), &json!("display"))
    );
}

#[test]
fn the_papers_method_finds_what_needs_no_loop_and_proves_nothing() {
    let workspace = TestWorkspace::new();
    workspace.write("flat.fill", "widgets { n: input int  save: button } system { draft: int  kept: int }
        process P { on n  on save  xor n { fits if n < 100 }  write draft = fits  write kept = draft after save }
        invariant kept != 42  invariant kept < 100");
    let answer = workspace.run(&["verify", "flat.fill", "--method", "sequences", "--emit", "--json"]).json(1);
    assert_eq!(texts(&answer["results"], "verdict"), ["violated", "unknown"]);
    assert_eq!(texts(&answer["results"][0]["path"], "description"), ["n = 42", "save"]);
    let stages = texts(&answer["stages"], "text");
    assert!(stages.len() == 6 && stages[4].len() < stages[3].len());

    workspace.write("all.smt2", stages[5]);
    let solved = std::process::Command::new("z3").arg(workspace.path("all.smt2")).output().unwrap();
    assert!(solved.status.success() && String::from_utf8(solved.stdout).unwrap().contains("\nsat\n"));
    assert_eq!(
        verify(&workspace, &[&example("pump-faulty"), "--method", "sequences"], 0)[0]["verdict"],
        "unknown"
    );
}

#[test]
fn a_verdict_says_no_more_than_was_shown() {
    let workspace = TestWorkspace::new();
    workspace.write("open.fill", format!("{COUNTER} invariant n != 7  invariant n != 20  goal n = 9"));
    let open = verify(&workspace, &["open.fill", "--depth", "3"], 0);
    assert_eq!(
        texts(&open, "verdict"),
        ["no violation up to depth 3", "no violation up to depth 3", "unknown"]
    );
    workspace.write(
        "helped.fill",
        format!("{COUNTER} invariant n != 7  invariant n mod 2 = 0  goal n = 9  goal n = 4"),
    );
    assert_eq!(
        texts(&verify(&workspace, &["helped.fill"], 1), "verdict"),
        ["proved", "proved", "violated", "proved"]
    );
}

#[cfg(unix)]
#[test]
fn a_solver_that_is_missing_crashes_hangs_or_gives_up_proves_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let workspace = TestWorkspace::new();
    workspace.write("true.fill", format!("{COUNTER} invariant n >= 0"));
    let with = |script: &str| {
        workspace.write("bin/z3", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(workspace.path("bin/z3"), PermissionsExt::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", workspace.path("bin").display(), std::env::var("PATH").unwrap());
        crate::program::ProgramOutput::from(
            workspace
                .command(&["verify", "true.fill", "--time=2s", "--json"])
                .env("PATH", path)
                .output()
                .unwrap(),
        )
    };
    let always = |word| {
        format!(
            "while read -r line; do case $line in '(check'*) echo {word};; '(echo'*) echo \"$line\" | cut -d'\"' -f2;; esac; done"
        )
    };
    for (script, status, said) in [
        ("kill -SEGV $$", 3, "SIGSEGV"),
        ("sleep 600", 0, "the time was up"),
        (&always("unknown"), 0, "could not decide"),
        (&always("sat"), 0, "could not confirm"),
        (&always("nonsense"), 3, "nonsense"),
    ] {
        let answer = with(script).json(status);
        assert!(
            answer["results"][0]["verdict"] == "unknown" && answer.to_string().contains(said),
            "{answer:#}"
        );
    }
    let lacking = workspace.command(&["verify", "true.fill"]).env("PATH", "").output().unwrap();
    crate::program::ProgramOutput::from(lacking).refuses(3, &["z3 or cvc5"]);
}

#[test]
fn a_reconfigured_model_is_told_from_the_old_one_by_an_input() {
    let workspace = TestWorkspace::new();
    let changed =
        &verify(&workspace, &[&example("checkout"), "--against", &example("checkout-faulty")], 1)[0];
    assert_eq!(texts(&changed["path"], "widget"), ["quantity", "code", "quantity"]);
    assert_ne!(changed["before"]["total"], changed["path"][2]["values"]["total"]);
    assert_eq!(
        verify(&workspace, &[&example("panel"), "--against", &example("panel")], 0)[0]["verdict"],
        "proved"
    );
}

#[test]
fn the_simulator_steps_through_events_and_names_the_transitions() {
    let flags = [
        "verify",
        &example("panel-faulty"),
        "--simulate",
        "lever = shut, left_hand, right_hand, lever = open",
        "--emit",
        "--json",
    ];
    let answer = TestWorkspace::new().run(&flags).json(1);
    assert_eq!(answer["values"], json!({ "guard": "open", "motor": true, "warning": true }));
    assert_eq!(answer["violated"][0]["step"], 4);
    assert!(answer["path"][2]["fired"].as_array().unwrap().contains(&json!("Start: take allowed")));
}

#[test]
fn a_model_is_drawn_and_its_nets_are_verified_and_checked() {
    let workspace = TestWorkspace::new();
    let export = |format, file| {
        workspace
            .run(&["export", &example("panel-faulty"), "--format", format, "--out", file, "--json"])
            .json(0)
    };
    assert!(texts(&export("svg", "panel.svg")["nodes"], "name").contains(&"XOR"));
    export("renew", "nets.pnml");
    assert_eq!(texts(&verify(&workspace, &["nets.pnml"], 1), "verdict"), ["violated", "proved", "proved"]);
    export("pnml", "plain.pnml");
    let formula = r#"--formula=EF fireable("Start: and") & !fireable("Start: and") & AF fireable("all widgets are used")"#;
    workspace.run(&["check", "plain.pnml", "--json"]).json(0);
    assert_eq!(
        workspace.run(&["check", "plain.pnml", formula, "--json"]).json(0)["results"][0]["holds"],
        true
    );
}

#[test]
fn an_unbounded_net_is_named() {
    let workspace = TestWorkspace::new();
    workspace.write("leak.pnml", r#"<pnml><net id="n"><place id="heap"/><transition id="drip"/><arc id="a" source="drip" target="heap"/></net></pnml>"#);
    workspace.run(&["check", "leak.pnml"]).refuses(2, &["unbounded", "\"heap\"", "drip"]);
}

#[test]
fn a_model_that_is_drafted_from_a_run_replays_on_its_app() {
    let workspace = TestWorkspace::new();
    workspace.explore(&page("letter.html"), "run", "1");
    workspace.run(&["export", "run", "--format", "fill", "--out", "draft.fill", "--json"]).json(0);
    let results = verify(&workspace, &["draft.fill", "--target", &page("letter.html")], 0);
    assert_eq!(
        (&results[0]["verdict"], &results[0]["app"]["outcome"]),
        (&json!("proved"), &json!("same")),
        "{results:#}"
    );
    workspace.run(&["export", "run", "--format", "pnml", "--out", "run.pnml", "--json"]).json(0);
    // A state that the run's last steps reached may have no way on.
    assert!(
        workspace.run(&["check", "run.pnml", "--formula", "EX !deadlock", "--json"]).json(0)["states"]
            .as_u64()
            .unwrap()
            > 4
    );
}
