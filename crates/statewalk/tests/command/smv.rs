//! SMV and DOT files: checked, and written of a run.

use serde_json::json;

use crate::checking::{check, flags};
use crate::program::{TestWorkspace, page, texts};

const RING: &str = "MODULE main\nVAR state: 1..3;\nASSIGN init(state) := 1;
    next(state) := case state = 1: 2; state = 2: {1, 3}; TRUE: 3; esac;
    SPEC AG EF -- home\n state = 1\nSPEC EG state < 3";

#[test]
fn a_file_is_checked_by_its_own_formulas_or_by_those_given() {
    let workspace = TestWorkspace::new();
    workspace.write("ring.SMV", format!("\u{feff}{}", RING.replace('\n', "\r\n")));
    let results = check(&workspace, &["ring.SMV"], &[], 1);
    assert_eq!(texts(&results.clone().into(), "formula"), ["AG EF state = 1", "EG state < 3"]);
    assert_eq!(texts(&results[0]["path"], "description"), ["state = 1", "state = 2", "state = 3"]);
    assert_eq!(
        [&results[1]["evidence"], &results[1]["loop"], &results[1]["path"][1]["values"]],
        [&json!("witness"), &json!(0), &json!({ "state": 2 })]
    );
    check(&workspace, &["ring.SMV"], &["AF state = 3"], 1);
    check(&workspace, &["ring.SMV", "--fairness", "state = 3"], &["AF state = 3"], 0);

    workspace.write(
        "door.dot",
        "digraph { shut -> open [label=push]; open -> shut; open -> jammed; open [label=\"not home\"] }",
    );
    let results = check(&workspace, &["door.dot"], &[], 1);
    assert_eq!(texts(&results[0]["path"], "description"), ["shut", "push -> open (not home)", "jammed"]);
}

#[test]
fn bad_input_is_refused_at_its_column() {
    let workspace = TestWorkspace::new();
    workspace.write("ring.smv", RING);
    let said = workspace.run(&["check", "ring.smv", "--formula", "TRUE", "--formula", "AG (state = 1 &)"]);
    let lines: Vec<_> = said.err.lines().collect();
    assert_eq!((said.status, lines[0]), (2, "error: formula 2:1:16: expected a formula, but found `)`"));
    assert_eq!(lines[2].find(')'), lines[3].find('^'));

    workspace.write("deep.smv", format!("{RING}\nSPEC {}TRUE{}", "(".repeat(100_000), ")".repeat(100_000)));
    workspace.write("strong.smv", format!("{RING}\nCOMPASSION (TRUE, TRUE)"));
    for (file, parts) in [
        ("deep.smv", ["deep.smv:8:", "nested more than"]),
        ("strong.smv", ["strong.smv:8:1", "COMPASSION is not supported"]),
    ] {
        let said = workspace.run(&["check", file]);
        assert!(
            said.status == 2 && said.err.len() < 1000 && parts.iter().all(|part| said.err.contains(part)),
            "{}",
            said.err
        );
    }
    workspace.run(&["check", "none.smv"]).refuses(2, &["cannot read none.smv"]);
    workspace.run(&["check", "ring.smv", "--live"]).refuses(2, &["needs a run"]);
}

#[test]
fn the_demos_navigation_machine_has_what_the_paper_finds() {
    let workspace = TestWorkspace::new();
    workspace.run(&["demo", "--strategy", "regui", "--steps", "2000", "--no-shrink"]);
    workspace
        .run(&["export", "--view", "navigation", "--format", "smv", "--out", "demo.smv", "--json"])
        .json(0);
    let text = workspace.read("demo.smv");
    let modules: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("MODULE ")).collect();
    assert_eq!(modules, ["getInfo(id)", "getNextState(id)", "main"]);
    assert!(text.contains("-- menu-item File > Open"), "{text}");
    let verdicts = check(&workspace, &["demo.smv"], &[], 0);
    assert_eq!((flags(&verdicts, "holds"), flags(&verdicts, "vacuous")), (vec![true; 4], vec![false; 4]));
    assert!(!text.contains("| unexplored"), "{text}");
    let named = workspace.run(&["check", "demo.smv", "--formula", "AG name != in_Notepad_has_closed"]);
    assert!(named.out.contains("name = use_File_Exit"), "{}", named.out);
    for (view, file) in
        [("screens", "a.dot"), ("states", "b.dot"), ("screens", "a.pnml"), ("states", "b.pnml")]
    {
        let format = file.split('.').next_back().unwrap();
        workspace.run(&["export", "--view", view, "--format", format, "--out", file, "--json"]).json(0);
        assert_eq!(flags(&check(&workspace, &[file], &["AG !deadlock"], 0), "holds"), [true], "{file}");
    }
    workspace
        .run(&["export", "--view", "states", "--format", "smv", "--out", "states.smv", "--json"])
        .json(0);
    assert_eq!(flags(&check(&workspace, &["states.smv"], &[], 0), "conclusive"), [false]);
    check(
        &workspace,
        &["demo.smv"],
        &["EX (moreInfo.tipo = 2 & AX (moreInfo.tipo = 1 & follow.num = 1 & 1 in follow.state))"],
        0,
    );
}

#[test]
fn the_states_as_smv_give_the_verdicts_of_the_run() {
    let workspace = TestWorkspace::new();
    workspace.run(&["explore", &page("kiosk.html"), "--steps", "100"]);
    let formulas = [
        "AG EF home",
        r#"EF (enabled("Pay") & count("Remove") < 1)"#,
        r#"AG !visible("Gift \"card\"")"#,
        r#"A [home U screen("Terms")]"#,
    ];
    let given = formulas.iter().flat_map(|formula| ["--formula", formula]);
    let line: Vec<_> = ["export", "--view", "states", "--format", "smv", "--out", "run.smv", "--json"]
        .into_iter()
        .chain(given)
        .collect();
    workspace.run(&line).json(0);
    let verdicts = flags(&check(&workspace, &["run.smv"], &[], 1), "holds");
    assert_eq!(
        (&verdicts, &verdicts[..3]),
        (&flags(&check(&workspace, &[], &formulas, 1), "holds"), &[false, true, false][..])
    );
    check(&workspace, &["run.smv"], &["EX EX screen_Annex"], 0);
}

#[test]
fn a_counterexample_names_its_process_and_inputs_and_a_skipped_query_is_listed() {
    let workspace = TestWorkspace::new();
    let model =
        "MODULE lamp IVAR press: boolean; VAR on: boolean; ASSIGN init(on) := FALSE; next(on) := press;
        MODULE main VAR desk: process lamp; LTLSPEC G !desk.on SPEC AG !desk.on";
    workspace.write("lamp.smv", model);
    let answer = workspace.run(&["check", "lamp.smv", "--json"]).json(1);
    assert_eq!(
        answer["results"][0]["path"][1]["description"],
        "running = desk, desk.press = TRUE -> desk.on = TRUE"
    );
    assert_eq!(answer["skipped"][0], "LTLSPEC G !desk.on");
    workspace.write("only.smv", "MODULE main VAR x: boolean; LTLSPEC G x");
    workspace.run(&["check", "only.smv"]).refuses(2, &["no SPEC, only LTLSPEC"]);
}
