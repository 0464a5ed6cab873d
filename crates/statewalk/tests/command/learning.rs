//! `learn`: from logs, from runs, and by experiment on files, commands and apps.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use statewalk_testkit::StaticSite;

use crate::program::{PAGES, ProgramOutput, TestWorkspace, page, texts};

const STACK: &str = concat!("python3 ", env!("CARGO_MANIFEST_DIR"), "/tests/programs/stack.py");
const SIZED_STACK: &str = concat!("python3 ", env!("CARGO_MANIFEST_DIR"), "/tests/programs/stack.py sized");
const ORDERS: &str = "order,activity,time\n\
    1,place,2031-03-01 09:00\n2,place,2031-03-01 09:05\n1,ship,2031-03-14 10:00\n2,cancel,2031-03-02 08:00\n\
    1,pay,2031-03-02 09:00\n3,place,2031-03-03 11:00\n3,pay,2031-03-03 11:30\n3,ship,2031-03-15 07:00\n";
const TURNSTILE: &str = r#"digraph { __start0 -> locked
    locked -> open [label="coin/click"]  locked -> locked [label="push/stuck"]
    open -> open [label="coin/refund"]  open -> locked [label="push/turn"] }"#;

fn learn(workspace: &TestWorkspace, arguments: &[&str]) -> ProgramOutput {
    workspace.run(&[&["learn", "--json"], arguments].concat())
}

fn size(answer: &Value) -> (u64, u64) {
    (answer["states"].as_u64().unwrap(), answer["transitions"].as_u64().unwrap())
}

fn on_stack(workspace: &TestWorkspace, stack: &str, pushes: &[&str], flags: &[&str]) -> Value {
    let inputs: Vec<_> = pushes.iter().chain(&["Pop", "Top"]).flat_map(|input| ["--input", input]).collect();
    learn(workspace, &[&["--active", stack, "--stdio", "--reset-line", "reset"], &inputs[..], flags].concat())
        .json(0)
}

#[test]
fn a_log_becomes_a_model_that_check_export_and_generate_accept() {
    let workspace = TestWorkspace::new();
    workspace.write("orders.csv", ORDERS);
    let said = learn(&workspace, &["orders.csv", "--out", "orders.dot"]);
    assert_eq!(size(&said.json(0)), (4, 4));
    assert!(said.err.contains(r#"case="order", event="activity", time="time""#), "{}", said.err);

    let formulas = ["--formula=AG (enabled(cancel) -> !enabled(ship))", "--formula=AF enabled(ship)"];
    let checked = workspace.run(&[&["check", "orders.dot", "--json"], &formulas[..]].concat()).json(1);
    assert_eq!(
        (&checked["results"][0]["holds"], &checked["results"][1]["holds"]),
        (&json!(true), &json!(false))
    );
    let exported = workspace.run(&["export", "orders.dot", "--format", "json", "--json"]).json(0);
    assert_eq!(exported["edges"].as_array().unwrap().len(), 4);
    let generated = workspace.run(&["generate", "orders.dot", "--out", "walks.jsonl", "--json"]).json(0);
    assert_eq!(generated["coverage"]["transition"], json!({ "covered": 4, "total": 4 }));
    assert_eq!(
        learn(&workspace, &["walks.jsonl"]).json(0)["alphabet"],
        json!(["cancel", "pay", "place", "ship"])
    );
}

#[test]
fn a_log_as_a_spreadsheet_saves_it_gives_the_clean_ones_model() {
    let workspace = TestWorkspace::new();
    workspace.write("clean.csv", ORDERS);
    let dates = regex::Regex::new(r"(\d{4})-(\d\d)-(\d\d)").unwrap();
    let rows = dates.replace_all(ORDERS, "$3.$2.$1").replace(',', ";").replace('\n', "\r\n;;\r\n");
    let saved = format!("\u{feff}Orders in March;;\r\n{rows}");
    workspace.write("saved.csv", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for name in ["clean", "saved"] {
        learn(&workspace, &[&format!("{name}.csv"), "--out", &format!("{name}.mmd")]).json(0);
    }
    assert!(workspace.read("clean.mmd").contains("ship"));
    assert_eq!(workspace.read("saved.mmd"), workspace.read("clean.mmd"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let workspace = TestWorkspace::new();
    workspace.write("orders.csv", ORDERS);
    workspace.write("broken.jsonl", "{\"event\": \"a\"}\n{\"event\": \n");
    workspace.write(
        "half.dot",
        r#"digraph { a -> b [label="x/1"] a -> a [label="y/1"] b -> a [label="x/2"] a -> b [label="y/3"] }"#,
    );
    workspace.run(&["learn", "orders.csv", "--column", "event=verb"]).refuses(2, &["orders.csv", "verb"]);
    workspace.run(&["learn", "broken.jsonl"]).refuses(2, &["broken.jsonl:"]);
    workspace.run(&["learn", "missing.csv"]).refuses(2, &["missing.csv"]);
    workspace.run(&["learn", "--active", "half.dot"]).refuses(2, &["half.dot", "\"y\""]);
    workspace.run(&["learn", "--active", STACK, "--stdio"]).refuses(2, &["--input"]);
}

#[test]
fn a_classifier_asks_once_about_each_kind_of_trace_that_it_does_not_know() {
    let workspace = TestWorkspace::new();
    let traces = [("fine", "open read close"), ("", "open read close"), ("", "open fail"), ("", "open fail")];
    let line = |(label, events): (&str, &str)| {
        format!("{}\n", json!({ "label": label, "events": events.split(' ').collect::<Vec<_>>() }))
    };
    workspace.write("calls.jsonl", traces.map(line).concat());
    let mut command =
        workspace.command(&["learn", "calls.jsonl", "--algorithm", "markov-clusters", "--ask", "--json"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"broken\n").unwrap();
    let said = ProgramOutput::from(child.wait_with_output().unwrap());
    assert_eq!(texts(&said.json(0)["classified"], "label"), ["fine", "broken"]);
    assert_eq!(said.err.matches("What class").count(), 1, "{}", said.err);
}

#[test]
fn a_machine_in_a_file_is_learned_by_each_learner_with_each_oracle() {
    let workspace = TestWorkspace::new();
    workspace.write("turnstile.dot", TURNSTILE);
    for algorithm in ["lstar", "lsharp"] {
        for oracle in ["perfect", "wp", "random-wp"] {
            let flags = [
                "--active",
                "turnstile.dot",
                "--algorithm",
                algorithm,
                "--oracle",
                oracle,
                "--out",
                "own.dot",
            ];
            assert_eq!(size(&learn(&workspace, &flags).json(0)), (2, 4));
            assert_eq!(size(&learn(&workspace, &["--active", "own.dot"]).json(0)), (2, 4));
        }
    }
}

#[test]
fn a_command_is_learned_over_its_standard_input_and_output() {
    let workspace = TestWorkspace::new();
    assert_eq!(size(&on_stack(&workspace, SIZED_STACK, &["Push"], &[])), (4, 12));
    assert_eq!(size(&on_stack(&workspace, SIZED_STACK, &["Push"], &["--algorithm", "equivalence"])), (4, 9));
    let laws = on_stack(&workspace, SIZED_STACK, &["Push"], &["--algorithm", "laws"]);
    assert!(texts(&laws["laws"], "law").contains(&"Push; Pop = nothing"), "{laws:#}");
}

#[test]
fn feedback_finds_the_full_stack_though_it_shows_no_state() {
    let workspace = TestWorkspace::new();
    for algorithm in ["rpni", "edsm", "k-tails"] {
        for feedback in ["model-tests", "frontier"] {
            let answer = on_stack(
                &workspace,
                STACK,
                &["Push(5)"],
                &["--algorithm", algorithm, "--feedback", feedback],
            );
            assert_eq!(
                (size(&answer), &answer["complete"]),
                ((4, 9), &json!(true)),
                "{algorithm}, {feedback}"
            );
            assert_eq!(answer["refuted"] == json!([]), feedback == "frontier", "{algorithm}, {feedback}");
        }
    }
}

#[test]
fn a_model_that_more_traces_cannot_correct_gives_status_1() {
    let flags = ["--input=Push", "--input=Pop", "--algorithm=methods-as-states", "--feedback=model-tests"];
    let answer =
        learn(&TestWorkspace::new(), &[&["--active", STACK, "--stdio"], &flags[..]].concat()).json(1);
    assert_eq!((&answer["complete"], &answer["still_refuted"]["seen"]), (&json!(false), &json!("!refused")));
}

#[test]
fn every_input_is_tried_from_each_state_of_a_given_trace() {
    let workspace = TestWorkspace::new();
    workspace.write("seed.csv", "case,event\n1,Push\n1,Push\n1,Push\n");
    let flags = ["seed.csv", "--algorithm=equivalence", "--feedback=orig-states"];
    let answer = on_stack(&workspace, SIZED_STACK, &[], &flags);
    assert_eq!((size(&answer), &answer["unusual"]), ((4, 9), &json!([])));
}

#[test]
fn laws_say_what_an_observer_returns_for_any_argument() {
    let answer = on_stack(&TestWorkspace::new(), STACK, &["Push(5)", "Push(6)"], &["--algorithm=laws"]);
    let laws = texts(&answer["laws"], "law");
    for law in ["Push(6).Top() = 6", "Push(x).Top() = x", "Push(x); Pop = nothing"] {
        assert!(laws.contains(&law), "{law} is not in {laws:#?}");
    }
}

#[test]
fn a_moore_machine_and_a_dfa_are_learned_and_written_as_such() {
    let workspace = TestWorkspace::new();
    let edges = "__start0 -> a  a -> b [label=tick]  b -> c [label=tick]  c -> b [label=tick]";
    for (states, mark) in [
        (r#"a [label="a|even"] b [label="b|odd"] c [label="c|even"]"#, "odd"),
        ("a [shape=doublecircle] b c [shape=doublecircle]", "doublecircle"),
    ] {
        workspace.write("given.dot", format!("digraph {{ {states} {edges} }}"));
        assert_eq!(size(&learn(&workspace, &["--active", "given.dot", "--out", "own.dot"]).json(0)), (2, 2));
        assert!(workspace.read("own.dot").contains(mark), "{}", workspace.read("own.dot"));
        assert_eq!(size(&learn(&workspace, &["--active", "own.dot"]).json(0)), (2, 2));
    }
}

#[test]
fn a_command_that_answers_differently_is_reported_with_both_traces() {
    let command = "sh -c 'while read line; do echo $$; done'";
    let answer =
        learn(&TestWorkspace::new(), &["--active", command, "--stdio", "--input=a", "--input=b"]).json(1);
    let [first, second] = ["first", "second"].map(|which| &answer["nondeterministic"][which]);
    assert_eq!(texts(first, "input"), texts(second, "input"));
    assert_ne!(texts(first, "output"), texts(second, "output"));
}

#[test]
fn a_third_click_that_differs_is_found_in_a_browser() {
    let workspace = TestWorkspace::new();
    let answer = learn(&workspace, &["--active", &page("lamp.html"), "--out", "lamp.dot"]).json(0);
    assert_eq!((size(&answer), &answer["complete"]), ((3, 6), &json!(true)));
    assert_eq!(
        workspace.read("lamp.dot").matches("It flickers").count(),
        1,
        "{}",
        workspace.read("lamp.dot")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_desktop_program_is_learned_like_a_page() {
    let ledger = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/ledger.py");
    let flags = ["--active", "--input=File", "--input=Escape", "--oracle=wp", "--lookahead=1", "--", ledger];
    assert_eq!(size(&learn(&TestWorkspace::new(), &flags).json(0)), (2, 4));
}

#[test]
fn laws_expose_a_cancel_that_saves_and_are_not_misled_by_a_token_or_a_clock() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("letter.html"), "run", "1");
    let sound = learn(&workspace, &["run", "--algorithm", "laws"]).json(0);
    let laws = texts(&sound["laws"], "law");
    for law in ["Bold; Bold = nothing", "Address; Cancel = nothing", "Address; Escape = nothing"] {
        assert!(laws.contains(&law), "{laws:#?}");
    }
    assert!(laws.contains(&"Bold; Italic = Italic; Bold") || laws.contains(&"Italic; Bold = Bold; Italic"));

    let faulty =
        learn(&workspace, &["run", "--algorithm", "laws", "--target", &site.url("letter.html?saves")])
            .json(1);
    let broken: Vec<_> = faulty["laws"].as_array().unwrap().iter().filter(|law| law["broken"] != 0).collect();
    let [law] = broken[..] else { panic!("{broken:#?}") };
    assert!(law["law"].as_str().unwrap().ends_with("; Cancel = nothing"), "{law:#}");
    let breach = &law["breach"];
    assert_eq!((breach["steps"].as_array().unwrap().len(), &breach["expected"]), (3, &json!(["Ada"])));
}
