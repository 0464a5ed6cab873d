//! What goes wrong around a run loses nothing, and no page holds one up.

use std::process::{Child, Command, Stdio};

use statewalk_testkit::{BackgroundService, StaticSite};

use crate::program::{PAGES, ProgramOutput, TestWorkspace, eventually, page, texts};

fn start(workspace: &TestWorkspace, arguments: &[&str]) -> Child {
    let mut command = workspace.command(&[&["explore", "--out", "run", "--json"], arguments].concat());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn steps(workspace: &TestWorkspace, status: i32) -> u64 {
    workspace.run(&["report", "run", "--json"]).json(status)["steps"].as_u64().unwrap()
}

#[test]
fn a_killed_run_goes_on_and_confirms_what_it_had_found_and_no_second_one_writes_meanwhile() {
    let workspace = TestWorkspace::new();
    let mut child = start(&workspace, &[&page("broken.html"), "--time", "10m"]);
    eventually("a finding", || workspace.read("run/trace.jsonl").contains("\"finding\""));
    let signal = |name: &str| {
        assert!(Command::new("kill").args([name, &child.id().to_string()]).status().unwrap().success())
    };
    signal("-STOP");
    workspace.run(&["explore", "--resume", "--out", "run"]).refuses(2, &["another statewalk is writing"]);
    child.kill().and_then(|()| child.wait()).unwrap();
    let (whole, before) = (workspace.read("run/trace.jsonl"), steps(&workspace, 1));
    workspace.write("run/trace.jsonl", format!("{whole}{{\"record\":[{{\"wor"));
    let resumed = workspace.run(&["explore", "--resume", "--out", "run", "--steps", "5", "--json"]).json(1);
    assert!(workspace.read("run/trace.jsonl").starts_with(&whole));
    assert_eq!((resumed["steps"].as_u64(), &resumed["stopped"]), (Some(before + 5), &"steps".into()));
    assert_eq!(resumed["findings"][0]["reproduced"], 3, "{resumed:#}");
}

/// A limit on the size of files fails a write half way, as a full disk does.
#[cfg(target_os = "linux")]
#[test]
fn a_trace_that_cannot_grow_ends_the_run_with_all_that_fitted() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let browser = BackgroundService::chromium(&[]);
    let mut shell = Command::new("bash");
    shell
        .args(["-c", "trap '' XFSZ; ulimit -f 40; exec \"$@\"", "bash", env!("CARGO_BIN_EXE_statewalk")])
        .current_dir(workspace.path(""));
    shell.args(["explore", &site.url("shelf.html"), "--cdp", &browser.url(), "--out", "run", "--json"]);
    let cut = ProgramOutput::from(shell.output().unwrap()).json(3);
    assert!(
        cut["error"].as_str().unwrap().contains("trace.jsonl") && cut["steps"].as_u64() > Some(10),
        "{cut:#}"
    );
    assert_eq!(cut["stopped"], "error");
    assert_eq!(cut["steps"], steps(&workspace, 0));
    let resumed = workspace.run(&["explore", "--resume", "--out", "run", "--steps", "5", "--json"]).json(0);
    assert!(resumed["steps"].as_u64() > cut["steps"].as_u64());
}

#[test]
fn a_server_that_goes_away_ends_the_run_with_a_report_and_no_findings() {
    let workspace = TestWorkspace::new();
    let buttons =
        (0..30).map(|n| format!("<button onclick=\"fetch('?{n}')\">{}</button>", "x".repeat(n + 1)));
    workspace.write("site/index.html", buttons.collect::<String>());
    let folder = workspace.path("site").display().to_string();
    let server = BackgroundService::start(
        Command::new("python3"),
        &["-m", "http.server", "--bind", "127.0.0.1", "--directory", &folder, "PORT"],
    );
    let child = start(&workspace, &[&server.url(), "--time", "10m"]);
    eventually("some steps", || workspace.read("run/trace.jsonl").matches("\"act\"").count() > 5);
    drop(server);
    let answer = ProgramOutput::from(child.wait_with_output().unwrap()).json(3);
    assert!(
        answer["error"].as_str().unwrap().contains("cannot reach")
            && texts(&answer["findings"], "id").is_empty(),
        "{answer:#}"
    );
    assert!(workspace.read("run/report.html").contains("could not go on"));
}

fn withstands(way: &str, steps: &str) {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let flags =
        ["explore", &site.url(&format!("crowded.html?{way}")), "--steps", steps, "--no-shrink", "--json"];
    let answer = workspace.run(&flags).json(1);
    assert_eq!(texts(&answer["findings"], "message"), ["Error: found"], "{answer:#}");
}

#[test]
fn a_page_of_fifty_thousand_elements_is_explored() {
    withstands("large", "10");
}

#[test]
fn a_page_that_opens_windows_without_end_is_explored() {
    withstands("popups", "25");
}

#[test]
fn a_page_that_opens_dialogs_without_end_is_explored() {
    withstands("dialogs", "200");
}

#[test]
fn a_page_that_overwrites_the_built_ins_is_explored() {
    withstands("overwritten", "25");
}
