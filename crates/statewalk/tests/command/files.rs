//! Every kind of file reads the same however it was saved, is refused past its limits, and opens in later versions.

use std::io::Write;

use crate::program::{TestWorkspace, page};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

/// A name, the command that reads it as `FILE`, and a text.
const KINDS: [(&str, &str, &str); 10] = [
    ("a.toml", "check m.smv --config FILE", "[values]\n\"Prénom\" = \"Zoë\"\n"),
    ("a.csv", "learn FILE", "case,event\n1,Öffnen\n1,pay\n"),
    ("a.json", "learn FILE", "[{\"case\": 1, \"event\": \"Öffnen\"},\n{\"case\": 1, \"event\": \"pay\"}]\n"),
    (
        "a.xes",
        "learn FILE",
        "<log>\n<trace><event><string key=\"concept:name\" value=\"Öffnen\"/></event></trace></log>\n",
    ),
    (
        "a.pnml",
        "check FILE --formula EF(tokens(\"Tür\")=1)",
        "<pnml><net id=\"n\">\n<place id=\"p\"><name><text>Tür</text></name><initialMarking><text>1</text></initialMarking></place></net></pnml>\n",
    ),
    ("a.dot", "export FILE --format json", "digraph {\n\"Tür\" -> b [label=\"öffnen\"] // é\n}\n"),
    ("a.smv", "check FILE", "-- é\nMODULE main\nVAR x : boolean;\nSPEC EF x\n"),
    (
        "a.pddl",
        "plan --domain FILE --problem p.pddl",
        "; é\n(define (domain d) (:predicates (on))\n(:action go :parameters () :effect (on)))\n",
    ),
    ("a.fill", "verify FILE --simulate a", "# é\nwidgets { a: button }\nsystem { s: string = \"Zoë\" }\n"),
    ("a.suite.json", "coverage run FILE", ""),
];

pub fn workspace() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write("m.smv", "MODULE main VAR x : boolean; SPEC EF x");
    workspace.write("p.pddl", "(define (problem p) (:domain d) (:init) (:goal (on)))");
    for file in ["run.json", "trace.jsonl"] {
        workspace.write(&format!("run/{file}"), std::fs::read(format!("{STORED}/run-1/{file}")).unwrap());
    }
    workspace
}

pub fn stored_suite() -> String {
    std::fs::read_to_string(format!("{STORED}/suite-1.json")).unwrap()
}

#[test]
fn every_kind_of_file_reads_the_same_however_and_wherever_it_was_saved() {
    let workspace = workspace();
    for (name, command, text) in KINDS {
        let text = if text.is_empty() { stored_suite() } else { text.to_owned() };
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let saved =
            [text.into_bytes(), windows.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)];
        let results = saved.map(|bytes| {
            let path = format!("Mes données (1)/{name}");
            workspace.write(&path, bytes);
            let words = command.split(' ').map(|word| if word == "FILE" { &path } else { word });
            workspace.run(&words.chain(["--json"]).collect::<Vec<_>>()).json(0)
        });
        assert!(results.iter().all(|result| *result == results[0]), "{name}: {results:#?}");
    }
}

#[test]
fn a_stray_byte_is_refused_with_its_line_in_every_kind_of_file() {
    let workspace = workspace();
    for (name, command, _) in KINDS {
        workspace.write(name, b"\xc3\xa9\r\n\rCaf\xe9\n");
        let words: Vec<_> = command.split(' ').map(|word| if word == "FILE" { name } else { word }).collect();
        workspace.run(&words).refuses(2, &[&format!("{name}:3:"), "UTF-8", "--encoding"]);
    }
    workspace.write("a.xlsx", b"PK\x03\x04\xff");
    workspace.run(&["learn", "a.xlsx"]).refuses(2, &["save the sheet as CSV"]);
}

#[test]
fn utf_16_with_no_mark_is_read_only_when_it_is_named() {
    let workspace = workspace();
    workspace
        .write("a.csv", "case,event\n1,pay\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    workspace.run(&["learn", "a.csv"]).refuses(2, &["a.csv:1:", "UTF-8", "--encoding utf-16le"]);
    assert_eq!(
        workspace.run(&["learn", "a.csv", "--encoding", "utf-16le", "--json"]).json(0)["alphabet"][0],
        "pay"
    );
}

#[test]
fn a_named_encoding_is_for_logs_and_models_with_no_mark() {
    let workspace = workspace();
    workspace.write("old.csv", b"case,event\n1,Pr\xfcfen\n");
    workspace.write("marked.csv", "\u{feff}case,event\n1,Prüfen\n");
    let learned =
        workspace.run(&["learn", "old.csv", "marked.csv", "--encoding", "latin1", "--json"]).json(0);
    assert_eq!(learned["alphabet"], serde_json::json!(["Prüfen"]));
    workspace.write("old.dot", b"digraph { T\xfcr }");
    workspace
        .run(&["check", "old.dot", "--formula", "\"Tür\"", "--encoding", "windows-1252", "--json"])
        .json(0);
    workspace.write("statewalk.toml", "\"größe\" = 1\n");
    workspace.run(&["check", "old.dot", "--encoding", "windows-1252"]).refuses(2, &["größe"]);
}

#[test]
fn an_event_with_a_slash_in_its_name_stays_whole() {
    let workspace = workspace();
    workspace.write("plain.csv", "case,event\n1,Approve / Reject\n1,Approve\n");
    workspace.write("mixed.csv", "case,event,output\n1,Approve / Reject,\n1,Approve,yes / no\n");
    for (log, more) in [("plain.csv", "signature"), ("mixed.csv", "outputs")] {
        workspace.run(&["learn", log, "--abstract", more, "--out", "m.dot", "--json"]).json(0);
        workspace.run(&["export", "m.dot", "--format", "dot", "--out", "again.dot", "--json"]).json(0);
        workspace.run(&["generate", "again.dot", "--out", "walks.jsonl", "--json"]).json(0);
        assert_eq!(
            workspace.json("walks.jsonl")["events"][0],
            serde_json::json!({ "event": "Approve / Reject" })
        );
        assert_eq!(workspace.json("walks.jsonl")["events"][1]["event"], "Approve");
        let formula = "enabled(\"Approve / Reject\") & !enabled(Approve)";
        workspace.run(&["check", "m.dot", "--formula", formula, "--json"]).json(0);
    }
}

#[test]
fn a_gzipped_model_is_known_by_the_ending_before_that() {
    let (workspace, mut packed) =
        (workspace(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    packed.write_all(workspace.read("m.smv").as_bytes()).unwrap();
    workspace.write("M.SMV.gz", packed.finish().unwrap());
    assert_eq!(
        workspace.run(&["check", "M.SMV.gz", "--json"]).json(0),
        workspace.run(&["check", "m.smv", "--json"]).json(0)
    );
}

#[test]
fn endless_nesting_is_refused_in_every_kind_of_file() {
    let workspace = workspace();
    let starts = ["a = ", "", "", "<log>", "<pnml>", "digraph ", "MODULE main SPEC ", "", "invariant ", ""];
    let marks = ["[", "", "[", "<a>", "<a>", "{", "(", "(", "(", "["];
    for (((name, command, _), start), mark) in
        KINDS.into_iter().zip(starts).zip(marks).filter(|(_, mark)| !mark.is_empty())
    {
        workspace.write(name, format!("{start}{}", mark.repeat(200_000)));
        let said = workspace.run(
            &command.split(' ').map(|word| if word == "FILE" { name } else { word }).collect::<Vec<_>>(),
        );
        assert!(
            said.status == 2 && said.err.contains(name) && said.err.len() < 2000,
            "{name}: {}",
            &said.err[..said.err.len().min(500)]
        );
    }
}

#[test]
fn entities_and_gzip_do_not_unfold_without_end() {
    let workspace = workspace();
    let entities: String =
        (1..12).map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10))).collect();
    let head = format!("<!DOCTYPE x [<!ENTITY e0 \"ha\">{entities}]>");
    workspace.write(
        "a.xes",
        format!(
            "{head}<log><trace><event><string key=\"concept:name\" value=\"&e11;\"/></event></trace></log>"
        ),
    );
    workspace.write(
        "a.pnml",
        format!(
            "{head}<pnml><net id=\"n\"><place id=\"p\"><name><text>&e11;</text></name></place></net></pnml>"
        ),
    );
    for command in [["learn", "a.xes"], ["check", "a.pnml"]] {
        let said = workspace.run(&command);
        assert!(said.status == 2 && said.err.contains("e11"), "{}", said.err);
    }
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    member.write_all(&[b' '; 1 << 20]).unwrap();
    workspace.write("a.pnml.gz", member.finish().unwrap().repeat(1000));
    workspace.run(&["check", "a.pnml.gz"]).refuses(2, &["larger than 64 MB"]);
}

/// These files are never made again. A new format adds its own beside them.
#[test]
fn a_run_and_a_suite_of_format_1_open_whole() {
    let (workspace, target) = (workspace(), page("broken.html"));
    let run = workspace.run(&["report", "run", "--json"]).json(1);
    assert_eq!([&run["steps"], &run["screens"], &run["findings"][0]["reproduced"]], [20, 2, 3]);
    let id = run["findings"][0]["id"].as_str().unwrap();
    assert_eq!(
        workspace.run(&["replay", "run", id, "--target", &target, "--json"]).json(1)["outcome"],
        "reproduced"
    );
    workspace.write("suite.json", stored_suite());
    let tested = workspace.run(&["test", "suite.json", "--target", &target, "--json"]).json(0);
    assert_eq!(tested["passed"], workspace.json("suite.json")["tests"].as_array().unwrap().len());
}

#[test]
fn a_newer_format_is_named_as_such() {
    let workspace = workspace();
    workspace
        .write("run/run.json", workspace.read("run/run.json").replace("\"format\": 1", "\"format\": 99"));
    workspace.write("suite.json", stored_suite().replace("\"format\": 1", "\"format\": 99"));
    for command in [
        &["report", "run"][..],
        &["test", "suite.json"],
        &["explore", "--resume", "--out", "run"],
        &["merge", "run"],
    ] {
        workspace.run(command).refuses(2, &["format 99", "update statewalk"]);
    }
}
