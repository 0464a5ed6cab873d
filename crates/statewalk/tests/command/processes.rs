//! The programs that statewalk starts, and how it ends.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::program::{PAGES, ProgramOutput, TestWorkspace, eventually, page};

/// A run that is under way on a server that it has started.
struct BackgroundRun {
    child: Child,
    address: String,
}

impl BackgroundRun {
    fn start(workspace: &TestWorkspace, page: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let start =
            format!("python3 -m http.server --bind 127.0.0.1 --directory '{PAGES}' {}", address.port());
        workspace.write("temp/keep", "");
        let mut command =
            workspace.command(&["explore", &format!("http://{address}/{page}"), "--out", "run", "--json"]);
        command.args(["--start", &start, "--time", "10m"]).env("TMPDIR", workspace.path("temp"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("some steps", || workspace.read("run/trace.jsonl").matches("\"record\"").count() > 15);
        assert!(has_browser(workspace));
        Self { child, address: address.to_string() }
    }

    fn expect_nothing_left(address: &str, workspace: &TestWorkspace) {
        eventually("the server's end", || TcpStream::connect(address).is_err());
        eventually("the browser's end", || !has_browser(workspace));
        eventually("the profile's removal", || {
            std::fs::read_dir(workspace.path("temp"))
                .unwrap()
                .all(|entry| !entry.unwrap().file_name().to_string_lossy().starts_with("statewalk-"))
        });
    }
}

fn has_browser(workspace: &TestWorkspace) -> bool {
    let all = Command::new("ps").args(["-A", "-ww", "-o", "args"]).output().unwrap().stdout;
    String::from_utf8_lossy(&all).contains(&format!("--user-data-dir={}", workspace.path("temp").display()))
}

#[test]
fn ctrl_c_ends_with_a_whole_report() {
    let workspace = TestWorkspace::new();
    let BackgroundRun { child, address } = BackgroundRun::start(&workspace, "broken.html");
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let result = ProgramOutput::from(child.wait_with_output().unwrap()).json(1);
    assert_eq!(result["stopped"], "interrupted");
    assert!(workspace.read("run/report.html").contains("Lend"));
    BackgroundRun::expect_nothing_left(&address, &workspace);
}

#[test]
fn no_child_outlives_a_kill_and_the_run_still_opens() {
    let workspace = TestWorkspace::new();
    let BackgroundRun { mut child, address } = BackgroundRun::start(&workspace, "sound.html");
    child.kill().unwrap();
    child.wait().unwrap();
    BackgroundRun::expect_nothing_left(&address, &workspace);
    assert!(workspace.run(&["report", "run", "--json"]).json(0)["steps"].as_u64().unwrap() >= 10);
}

#[test]
fn the_reset_command_runs_before_every_attempt() {
    let workspace = TestWorkspace::new();
    let arguments = [
        "explore",
        &page("broken.html"),
        "--fail-fast",
        "--out",
        "run",
        "--reset",
        "echo >> resets",
        "--json",
    ];
    assert_eq!(workspace.run(&arguments).json(1)["findings"][0]["reset"], "server");
    let attempts = workspace.read("run/trace.jsonl").matches(r#""cause":{"reset""#).count();
    assert!(attempts > 3 && workspace.read("resets").lines().count() == attempts);
}

#[test]
fn a_command_that_fails_is_quoted() {
    let (workspace, failing) = (TestWorkspace::new(), "echo no database; exit 7");
    workspace
        .run(&["explore", &page("sound.html"), "--reset", failing])
        .refuses(3, &["reset command", "no database"]);
    let url = format!("http://{}/", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    workspace.run(&["explore", &url, "--start", failing]).refuses(3, &["start command", "no database"]);
}

#[cfg(target_os = "linux")]
#[test]
fn headed_shows_the_browser_on_a_screen() {
    let workspace = TestWorkspace::new();
    let arguments = ["explore", &page("broken.html"), "--headed", "--fail-fast"];
    let blind =
        workspace.command(&arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    ProgramOutput::from(blind).refuses(3, &["X server"]);

    let screen = crate::screen::VirtualDisplay::start();
    let said =
        ProgramOutput::from(workspace.command(&arguments).env("DISPLAY", &screen.display).output().unwrap());
    assert!(said.status == 1 && said.out.contains("Lend"), "{}{}", said.out, said.err);
}

#[test]
fn a_failure_that_only_the_used_server_s_memory_gives_is_never_called_fixed() {
    let (workspace, port) = (TestWorkspace::new(), statewalk_testkit::free_port());
    let start = format!("python3 '{PAGES}/../programs/forgetful.py' {port}");
    let answer = workspace.explored(&format!("http://127.0.0.1:{port}/"), "12", &["--start", &start], 1);
    let outcomes = answer["findings"].as_array().unwrap().iter().map(|finding| {
        let replayed = workspace.run(&["replay", "run", finding["id"].as_str().unwrap(), "--json"]).json(1);
        format!("{} {}", finding["kind"].as_str().unwrap(), replayed["outcome"].as_str().unwrap())
    });
    assert_eq!(outcomes.collect::<Vec<_>>(), ["exception reproduced", "http inconclusive"]);
    workspace.run(&["triage", "run", "--json"]).json(0);
}

#[test]
fn a_server_that_starts_only_once_costs_the_run_nothing() {
    let (workspace, port) = (TestWorkspace::new(), statewalk_testkit::free_port());
    let start = format!("mkdir started && python3 '{PAGES}/../programs/forgetful.py' {port}");
    let said = workspace.run(&["explore", &format!("127.0.0.1:{port}"), "--steps", "12", "--start", &start]);
    assert!(said.status == 1 && said.err.contains("not tried on a restarted server"), "{}", said.err);
}
