//! A GTK program on a private desktop.

use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use statewalk_drivers::linux::Desktop;

use crate::program::{ProgramOutput, TestWorkspace, eventually, texts};
use crate::views::{dependencies, links, paths, view};

const LEDGER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/ledger.py");

fn explore(workspace: &TestWorkspace, flags: &[&str], fault: &str) -> ProgramOutput {
    workspace.run(&[&["explore", "--json"], flags, &["--", LEDGER, fault]].concat())
}

#[test]
fn a_crash_is_shrunk_to_its_fewest_steps_and_replayed() {
    let workspace = TestWorkspace::new();
    // What has no part in the crash would only make the search longer.
    let avoided = ["About", "Currency", "Quit"].map(|name| format!("[[avoid]]\ncontrol = '{name}'\n"));
    workspace.write("statewalk.toml", avoided.concat());
    let finding = &explore(&workspace, &["--fail-fast", "--steps", "1600"], "crash").json(1)["findings"][0];
    let message = finding["message"].as_str().unwrap();
    assert!(message.contains("died of SIGABRT") && message.ends_with("cannot post strictly"), "{message}");
    // Type; Tools, Options, Rules, Strict, and two ways out; File, Post.
    assert_eq!(
        (&finding["kind"], texts(&finding["steps"], "description").len()),
        (&json!("crash"), 9),
        "{finding:#}"
    );

    let aimed =
        finding["steps"].as_array().unwrap().iter().filter(|step| step.get("target").is_some()).count();
    assert_eq!(
        workspace.read("statewalk-out/1/report.html").matches("<i></i>").count(),
        aimed,
        "each has its outline"
    );

    let id = finding["id"].as_str().unwrap();
    assert_eq!(workspace.run(&["replay", id, "--json"]).json(1)["outcome"], "reproduced");
    assert_eq!(
        workspace.run(&["replay", "statewalk-out/1", id, "--json", "--", LEDGER]).json(0)["outcome"],
        "fixed"
    );
}

#[test]
fn each_way_to_fail_fails_a_test_and_quitting_does_not() {
    let workspace = TestWorkspace::new();
    let click = |role: &str, name: &str| json!({ "do": { "gesture": "click", "target": { "role": role, "name": name } } });
    let (item, close) = (|name| click("menuitem", name), json!({ "do": { "gesture": "close-window" } }));
    let text = "Zoë Ω Привет 你好 مرحبا नमस्ते ΑΒΓΔΕΖΗΘ";
    let typing = json!({ "do": { "gesture": "type", "text": text, "target": { "role": "textbox" } } });
    let mut choice =
        json!({ "do": { "gesture": "select", "option": "Peso", "target": { "role": "select" } } });
    choice["expect"] = json!([{ "value": { "of": { "role": "select" }, "is": "Peso" } }]);
    let mut post = item("Post");
    post["expect"] = json!([{ "shows": { "role": "text", "name": format!("Posted {text}") } }]);
    let strictly =
        [item("Tools"), item("Options…"), choice, click("button", "Rules…"), click("checkbox", "Strict")];
    let steps =
        [&strictly[..], &[close.clone(), close, typing, item("File"), post, item("File"), item("Quit")]]
            .concat();
    let target = json!({ "program": { "command": [LEDGER] } });
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": target, "tests": [{ "name": "Post", "steps": steps }] }).to_string(),
    );

    assert_eq!(workspace.run(&["test", "s.json", "--json"]).json(0)["passed"], 1);
    for (fault, sign) in [
        ("exit", "exited with status 7"),
        ("hang", "stopped responding"),
        ("critical", "Gtk-CRITICAL: gtk_"),
        ("throw", "ZeroDivisionError"),
    ] {
        let failure =
            &workspace.run(&["test", "s.json", "--json", "--", LEDGER, fault]).json(1)["failures"][0];
        assert!(
            failure["step"] == 10 && failure["mismatches"].to_string().contains(sign),
            "{fault}: {failure:#}"
        );
    }
}

#[test]
fn a_run_gives_views_and_a_suite_that_sees_a_change() {
    let workspace = TestWorkspace::new();
    explore(&workspace, &["--steps", "160"], "").json(0);
    let opened = links(&view(&workspace, "windows"), "gives-access");
    assert_eq!(opened, ["Ledger -> About", "Ledger -> Options (modal)", "Options (modal) -> Rules (modal)"]);
    assert_eq!(paths(&view(&workspace, "disabled"), |node| node["enabled"] == false), ["File > Post"]);
    let found = dependencies(&workspace);
    for wanted in ["Entry enables File > Post", "File > Post disables File > Post"] {
        assert!(found.contains_key(wanted), "{found:#?}");
    }

    let made = workspace.run(&["generate", "--out", "tests/s.json", "--json"]).json(0);
    assert_eq!(workspace.run(&["test", "tests/s.json", "--json"]).json(0)["passed"], made["tests"]);
    let changed = workspace.run(&["test", "tests/s.json", "--json", "--", LEDGER, "changed"]).json(1);
    assert!(changed["failures"][0]["expected"].as_str().unwrap().contains("Posted"), "{changed:#}");
    workspace
        .run(&["generate", "tests/s.json", "--format", "playwright", "--out", "e2e"])
        .refuses(2, &["desktop program"]);
}

#[test]
fn the_sandbox_keeps_files_and_the_network_from_the_program() {
    let (workspace, server) = (TestWorkspace::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = server.local_addr().unwrap().port().to_string();
    workspace.write("mine.txt", "mine");
    workspace.write("data/seed.txt", "seed");
    let may_use = |flags: &[&str]| {
        let program = ["--", LEDGER, "surroundings", "mine.txt", &port];
        workspace.run(&[&["explore", "--steps", "1", "--json"], flags, &program].concat()).json(0);
        paths(&view(&workspace, "tree"), |node| node["name"].as_str().unwrap().starts_with("May use"))
            .concat()
    };
    assert_eq!(may_use(&[]), "May use: home");
    workspace.write("statewalk.toml", "[desktop]\nfixtures = ['data/seed.txt']\nnetwork = true");
    assert_eq!(may_use(&[]), "May use: network home fixture");
    assert_eq!([workspace.read("mine.txt"), workspace.read("data/seed.txt")], ["mine", "seed"]);
    assert_eq!(may_use(&["--no-sandbox"]), "May use: file network home fixture");
}

#[test]
fn what_cannot_be_explored_is_named() {
    let workspace = TestWorkspace::new();
    workspace.run(&["explore", "--", "no-such-program"]).refuses(2, &["no-such-program"]);
    workspace
        .run(&["explore", "--", "sh", "-c", "echo no licence >&2; exit 4"])
        .refuses(3, &["status 4", "no licence"]);
    workspace.run(&["explore", "--attach", "ledger"]).refuses(2, &["no sandbox", "--yes"]);
    let without_tools =
        workspace.command(&["explore", "--", LEDGER]).env("PATH", workspace.path("none")).output().unwrap();
    ProgramOutput::from(without_tools).refuses(3, &["bubblewrap", "--no-sandbox"]);
    workspace.write("statewalk.toml", "target = ['true']\n[desktop]\nfixtures = ['gone.txt']");
    workspace.run(&["explore"]).refuses(2, &["gone.txt"]);
}

/// The processes of a desktop have its folder in their environment.
fn processes_of(workspace: &TestWorkspace) -> usize {
    let environments = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|process| fs::read(process.ok()?.path().join("environ")).ok());
    environments
        .filter(|all| String::from_utf8_lossy(all).contains(workspace.path("temp").to_str().unwrap()))
        .count()
}

#[test]
fn nothing_is_left_after_ctrl_c_or_a_kill() {
    for (signal, flag) in [("-INT", "--json"), ("-KILL", "--json"), ("-KILL", "--no-sandbox")] {
        let workspace = TestWorkspace::new();
        workspace.write("temp/keep", "");
        let mut command =
            workspace.command(&["explore", "--out", "run", "--time", "10m", flag, "--", LEDGER]);
        let mut run = command.env("TMPDIR", workspace.path("temp")).stdout(Stdio::null()).spawn().unwrap();
        eventually("some steps", || workspace.read("run/trace.jsonl").matches("\"record\"").count() > 5);
        assert!(processes_of(&workspace) > 5);
        assert!(Command::new("kill").args([signal, &run.id().to_string()]).status().unwrap().success());
        run.wait().unwrap();
        eventually("the end of every process", || processes_of(&workspace) == 0);
        assert_eq!(fs::read_dir(workspace.path("temp")).unwrap().count(), 1);
        assert!(workspace.files("").iter().all(|file| file.starts_with("run/") || file == "temp/keep"));
        assert!(workspace.run(&["report", "run", "--json"]).json(0)["steps"].as_u64().unwrap() >= 4);
    }
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_running_program_is_attached_to_by_name_or_by_a_click() {
    let (workspace, desktop) = (TestWorkspace::new(), Desktop::start(None).unwrap());
    let on_desktop = |mut command: Command| {
        command.envs(desktop.variables()).env("HOME", workspace.path(""));
        command
    };
    let mut ledger = KilledOnDrop(on_desktop(Command::new(LEDGER)).spawn().unwrap());
    let xdotool = |line: &str| {
        let done =
            on_desktop(Command::new("xdotool")).args(line.split(' ')).output().expect("xdotool is installed");
        assert!(done.status.success());
    };
    xdotool("search --sync --onlyvisible --name Ledger mousemove --window %1 20 68");
    let attach = |name: &[&str]| {
        on_desktop(workspace.command(&[&["explore", "--yes", "--steps", "60", "--attach"], name].concat()))
    };

    let mut picking = attach(&["--json"]).stdout(Stdio::piped()).spawn().unwrap();
    eventually("a click that picks", || {
        let has_begun = workspace.path("statewalk-out").exists() || picking.try_wait().unwrap().is_some();
        if !has_begun {
            xdotool("click 1 sleep 1");
        }
        has_begun
    });
    let picked: Value = ProgramOutput::from(picking.wait_with_output().unwrap()).json(0);
    assert!(picked["screens"].as_u64().unwrap() >= 3, "{picked:#}");
    assert_eq!(ProgramOutput::from(attach(&["Ledger.py", "--json"]).output().unwrap()).json(0)["steps"], 60);
    assert!(ledger.0.try_wait().unwrap().is_none());
    ProgramOutput::from(attach(&["other"]).output().unwrap()).refuses(3, &["\"other\"", "ledger.py"]);
}
