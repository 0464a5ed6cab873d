//! No output replaces an input or a good result, and one that could not be written is never passed off as written.

use std::fs;

use crate::files::{stored_suite, workspace};
use crate::program::TestWorkspace;

/// Each file on the workspace, with its content.
fn contents(workspace: &TestWorkspace) -> Vec<(String, String)> {
    workspace.files("").into_iter().map(|name| (workspace.read(&name), name)).collect()
}

#[track_caller]
fn refuses_and_changes_nothing(workspace: &TestWorkspace, line: &str, said: &str) {
    let before = contents(workspace);
    workspace.run(&line.split(' ').collect::<Vec<_>>()).refuses(2, &[said]);
    assert!(contents(workspace) == before, "{line}");
}

#[test]
fn no_output_replaces_an_input() {
    let workspace = workspace();
    workspace.write("g.dot", "digraph { a -> b }");
    workspace.write("g.csv.part", "case,event\n1,a\n");
    workspace.write("s.json", stored_suite());
    workspace.write("site/index.html", "<h1>Mine</h1>");
    workspace.write("app.html", "<h1>Mine</h1>");
    workspace.write("statewalk.toml", "target = \"app.html\"");
    workspace.write("d.problem.pddl", "seed = 1");
    fs::hard_link(workspace.path("g.dot"), workspace.path("hard.svg")).unwrap();
    fs::hard_link(workspace.path("run/trace.jsonl"), workspace.path("hard.xml")).unwrap();
    for line in [
        "export g.dot --format svg --out g.dot",
        "export g.dot --format svg --out new/../g.dot",
        "export g.dot --format svg --out hard.svg",
        "export run --format pddl --out d.pddl --config d.problem.pddl",
        "report run --junit hard.xml",
        "report run --junit statewalk.toml",
        "learn g.csv.part --out g.csv",
        "learn --active g.dot --out g.dot",
        "generate g.dot --out g.dot",
        "plan run --goal home --domain p.pddl --out p.pddl",
        "test s.json --junit s.json",
        "test s.json --markdown ./s.json",
        "test s.json --report app.html",
        "explore site --junit site/index.html",
    ] {
        refuses_and_changes_nothing(&workspace, line, "is an input");
    }
    refuses_and_changes_nothing(&workspace, "report run --junit both --markdown ./both", "by --junit too");
}

#[test]
fn no_output_replaces_a_file_of_a_run() {
    let workspace = workspace();
    workspace.run(&["report", "run", "--json"]).json(1);
    for line in [
        "export run --format dot --out run/trace.jsonl",
        "export run --format json --out run/../run/run.json",
        "export run --format svg --out run/shots/a.jpg",
        "diff run run --report run/report.html",
        "diff run run --markdown run/summary.md",
        "merge run --out all --markdown run/summary.md",
        "merge run --out all --junit all/trace.jsonl",
        "merge run --junit statewalk-out/1/trace.jsonl",
    ] {
        refuses_and_changes_nothing(&workspace, line, "a run's own files");
    }
    workspace
        .run(&["report", "run", "--junit", "run/junit.xml", "--markdown", "run/summary.md", "--json"])
        .json(1);
    workspace.run(&["diff", "run", "run", "--report", "report.html", "--json"]).json(0);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_hides_no_input() {
    let workspace = workspace();
    workspace.write("g.dot", "digraph { a -> b }");
    std::os::unix::fs::symlink("g.dot", workspace.path("g.svg")).unwrap();
    std::os::unix::fs::symlink("run", workspace.path("last")).unwrap();
    refuses_and_changes_nothing(&workspace, "export g.dot --format svg --out g.svg", "g.dot is an input");
    refuses_and_changes_nothing(&workspace, "export run --format dot --out last/trace.jsonl", "own files");
}

#[test]
fn a_run_that_has_lost_its_trace_is_refused_and_keeps_its_report() {
    let workspace = workspace();
    workspace.run(&["report", "run", "--json"]).json(1);
    let all_refuse = |said| {
        for line in [
            "report run --junit junit.xml",
            "explore --resume --out run",
            "merge run",
            "diff run run",
            "check run",
            "generate run --out s.json",
            "export run --format dot",
        ] {
            refuses_and_changes_nothing(&workspace, line, said);
        }
    };
    for content in ["", "{\"node\":["] {
        workspace.write("run/trace.jsonl", content);
        all_refuse("trace.jsonl holds no record");
    }
    fs::remove_file(workspace.path("run/trace.jsonl")).unwrap();
    all_refuse("run has no trace.jsonl");
    fs::create_dir(workspace.path("run/trace.jsonl")).unwrap();
    all_refuse("cannot read");
}

#[test]
fn a_report_that_could_not_be_written_is_not_named() {
    let workspace = workspace();
    fs::create_dir(workspace.path("run/report.html")).unwrap();
    let said = workspace.run(&["report", "run"]);
    assert!(
        said.status == 3 && said.out.contains("1 finding") && !said.out.contains("report.html"),
        "{}",
        said.out
    );
}

#[cfg(target_os = "linux")]
#[test]
fn standard_output_that_is_full_is_an_error_and_one_that_is_closed_is_none() {
    let workspace = workspace();
    for arguments in [&["export", "run", "--format", "dot"][..], &["report", "run", "--json"], &["--help"]] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        crate::program::ProgramOutput::from(workspace.command(arguments).stdout(full).output().unwrap())
            .refuses(3, &["standard output"]);
    }
    let (_, closed) = std::io::pipe().unwrap();
    assert!(workspace.command(&["schema"]).stdout(closed).status().unwrap().success());
}
