//! Every kind of file reads the same however it was saved, is refused past its limits, and opens in later versions.

use std::io::Write;

use crate::program::{Desk, page};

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

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("m.smv", "MODULE main VAR x : boolean; SPEC EF x");
    desk.write("p.pddl", "(define (problem p) (:domain d) (:init) (:goal (on)))");
    for file in ["run.json", "trace.jsonl"] {
        desk.write(&format!("run/{file}"), std::fs::read(format!("{STORED}/run-1/{file}")).unwrap());
    }
    desk
}

pub fn stored_suite() -> String {
    std::fs::read_to_string(format!("{STORED}/suite-1.json")).unwrap()
}

#[test]
fn every_kind_of_file_reads_the_same_however_and_wherever_it_was_saved() {
    let desk = desk();
    for (name, command, text) in KINDS {
        let text = if text.is_empty() { stored_suite() } else { text.to_owned() };
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<_>>();
        let saved =
            [text.into_bytes(), windows.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)];
        let results = saved.map(|bytes| {
            let path = format!("Mes données (1)/{name}");
            desk.write(&path, bytes);
            let words = command.split(' ').map(|word| if word == "FILE" { &path } else { word });
            desk.run(&words.chain(["--json"]).collect::<Vec<_>>()).json(0)
        });
        assert!(results.iter().all(|result| *result == results[0]), "{name}: {results:#?}");
    }
}

#[test]
fn a_stray_byte_is_refused_with_its_line_in_every_kind_of_file() {
    let desk = desk();
    for (name, command, _) in KINDS {
        desk.write(name, b"\xc3\xa9\r\n\rCaf\xe9\n");
        let words: Vec<_> = command.split(' ').map(|word| if word == "FILE" { name } else { word }).collect();
        desk.run(&words).refuses(2, &[&format!("{name}:3:"), "UTF-8", "--encoding"]);
    }
    desk.write("a.xlsx", b"PK\x03\x04\xff");
    desk.run(&["learn", "a.xlsx"]).refuses(2, &["save the sheet as CSV"]);
}

#[test]
fn utf_16_with_no_mark_is_read_only_when_it_is_named() {
    let desk = desk();
    desk.write("a.csv", "case,event\n1,pay\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    desk.run(&["learn", "a.csv"]).refuses(2, &["a.csv:1:", "UTF-8", "--encoding utf-16le"]);
    assert_eq!(
        desk.run(&["learn", "a.csv", "--encoding", "utf-16le", "--json"]).json(0)["alphabet"][0],
        "pay"
    );
}

#[test]
fn a_named_encoding_is_for_logs_and_models_with_no_mark() {
    let desk = desk();
    desk.write("old.csv", b"case,event\n1,Pr\xfcfen\n");
    desk.write("marked.csv", "\u{feff}case,event\n1,Prüfen\n");
    let learned = desk.run(&["learn", "old.csv", "marked.csv", "--encoding", "latin1", "--json"]).json(0);
    assert_eq!(learned["alphabet"], serde_json::json!(["Prüfen"]));
    desk.write("old.dot", b"digraph { T\xfcr }");
    desk.run(&["check", "old.dot", "--formula", "\"Tür\"", "--encoding", "windows-1252", "--json"]).json(0);
    desk.write("statewalk.toml", "\"größe\" = 1\n");
    desk.run(&["check", "old.dot", "--encoding", "windows-1252"]).refuses(2, &["größe"]);
}

#[test]
fn an_event_with_a_slash_in_its_name_stays_whole() {
    let desk = desk();
    desk.write("plain.csv", "case,event\n1,Approve / Reject\n1,Approve\n");
    desk.write("mixed.csv", "case,event,output\n1,Approve / Reject,\n1,Approve,yes / no\n");
    for (log, more) in [("plain.csv", "signature"), ("mixed.csv", "outputs")] {
        desk.run(&["learn", log, "--abstract", more, "--out", "m.dot", "--json"]).json(0);
        desk.run(&["export", "m.dot", "--format", "dot", "--out", "again.dot", "--json"]).json(0);
        desk.run(&["generate", "again.dot", "--out", "walks.jsonl", "--json"]).json(0);
        assert_eq!(desk.json("walks.jsonl")["events"][0], serde_json::json!({ "event": "Approve / Reject" }));
        assert_eq!(desk.json("walks.jsonl")["events"][1]["event"], "Approve");
        let formula = "enabled(\"Approve / Reject\") & !enabled(Approve)";
        desk.run(&["check", "m.dot", "--formula", formula, "--json"]).json(0);
    }
}

#[test]
fn a_gzipped_model_is_known_by_the_ending_before_that() {
    let (desk, mut packed) = (desk(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    packed.write_all(desk.read("m.smv").as_bytes()).unwrap();
    desk.write("M.SMV.gz", packed.finish().unwrap());
    assert_eq!(
        desk.run(&["check", "M.SMV.gz", "--json"]).json(0),
        desk.run(&["check", "m.smv", "--json"]).json(0)
    );
}

#[test]
fn endless_nesting_is_refused_in_every_kind_of_file() {
    let desk = desk();
    let starts = ["a = ", "", "", "<log>", "<pnml>", "digraph ", "MODULE main SPEC ", "", "invariant ", ""];
    let marks = ["[", "", "[", "<a>", "<a>", "{", "(", "(", "(", "["];
    for (((name, command, _), start), mark) in
        KINDS.into_iter().zip(starts).zip(marks).filter(|(_, mark)| !mark.is_empty())
    {
        desk.write(name, format!("{start}{}", mark.repeat(200_000)));
        let said = desk.run(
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
    let desk = desk();
    let entities: String =
        (1..12).map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10))).collect();
    let head = format!("<!DOCTYPE x [<!ENTITY e0 \"ha\">{entities}]>");
    desk.write(
        "a.xes",
        format!(
            "{head}<log><trace><event><string key=\"concept:name\" value=\"&e11;\"/></event></trace></log>"
        ),
    );
    desk.write(
        "a.pnml",
        format!(
            "{head}<pnml><net id=\"n\"><place id=\"p\"><name><text>&e11;</text></name></place></net></pnml>"
        ),
    );
    for command in [["learn", "a.xes"], ["check", "a.pnml"]] {
        let said = desk.run(&command);
        assert!(said.status == 2 && said.err.contains("e11"), "{}", said.err);
    }
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    member.write_all(&[b' '; 1 << 20]).unwrap();
    desk.write("a.pnml.gz", member.finish().unwrap().repeat(1000));
    desk.run(&["check", "a.pnml.gz"]).refuses(2, &["larger than 64 MB"]);
}

/// These files are never made again. A new format adds its own beside them.
#[test]
fn a_run_and_a_suite_of_format_1_open_whole() {
    let (desk, target) = (desk(), page("broken.html"));
    let run = desk.run(&["report", "run", "--json"]).json(1);
    assert_eq!([&run["steps"], &run["screens"], &run["findings"][0]["reproduced"]], [20, 2, 3]);
    let id = run["findings"][0]["id"].as_str().unwrap();
    assert_eq!(
        desk.run(&["replay", "run", id, "--target", &target, "--json"]).json(1)["outcome"],
        "reproduced"
    );
    desk.write("suite.json", stored_suite());
    let tested = desk.run(&["test", "suite.json", "--target", &target, "--json"]).json(0);
    assert_eq!(tested["passed"], desk.json("suite.json")["tests"].as_array().unwrap().len());
}

#[test]
fn a_newer_format_is_named_as_such() {
    let desk = desk();
    desk.write("run/run.json", desk.read("run/run.json").replace("\"format\": 1", "\"format\": 99"));
    desk.write("suite.json", stored_suite().replace("\"format\": 1", "\"format\": 99"));
    for command in [
        &["report", "run"][..],
        &["test", "suite.json"],
        &["explore", "--resume", "--out", "run"],
        &["merge", "run"],
    ] {
        desk.run(command).refuses(2, &["format 99", "update statewalk"]);
    }
}
