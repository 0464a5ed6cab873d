//! `record` and `explore --assist`, with real keys and a real pointer on a screen of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::program::{ProgramOutput, TestWorkspace, eventually, page, texts};
use crate::screen::VirtualDisplay;

const WORD: &str = "sesame-seed";

fn start(workspace: &TestWorkspace, screen: &VirtualDisplay, arguments: &[&str]) -> Child {
    let mut command =
        workspace.command(&[arguments, &[&page("reception.html"), "--out", "run", "--json"]].concat());
    command.env("DISPLAY", &screen.display).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Until it asks the person to act.
fn await_turn(child: &mut Child) {
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("in the browser")), "it never handed over");
}

fn take_a_room(workspace: &TestWorkspace, screen: &VirtualDisplay) {
    screen.await_title("Reception");
    screen.xdotool(&["type", "Ada\tblue heron\n"]);
    screen.await_title("Lounge");
    screen.click(300, 600);
    eventually("the question", || workspace.read("run/trace.jsonl").contains("Take a room?"));
    // The browser ignores keys in a dialog that has only just opened.
    eventually("the room", || {
        screen
            .xdotool(&["key", "Return", "sleep", "0.3", "getactivewindow", "getwindowname"])
            .starts_with("Room")
    });
}

#[test]
fn a_recording_has_each_step_once_and_no_password_and_gives_a_model_and_tests() {
    let (workspace, screen) = (TestWorkspace::new(), VirtualDisplay::start());
    let mut child = start(&workspace, &screen, &["record"]);
    await_turn(&mut child);
    take_a_room(&workspace, &screen);
    screen.xdotool(&["type", &format!("{WORD}\n")]);
    screen.await_title("Safe");
    screen.click(300, 600);
    screen.await_title("Lounge");
    eventually("the last step", || workspace.read("run/trace.jsonl").matches("\"click\"").count() >= 3);
    screen.xdotool(&["key", "ctrl+w"]);
    assert_eq!(ProgramOutput::from(child.wait_with_output().unwrap()).json(0)["stopped"], "closed");
    assert!(workspace.files("run").iter().all(|file| !workspace.read(file).contains(WORD)));

    // The password is taken for a sign-in, after which a second trace begins.
    let learned = workspace.run(&["learn", "run", "--algorithm", "equivalence", "--json"]).json(0);
    assert_eq!((&learned["traces"], &learned["events"]), (&json!(2), &json!(6)), "{learned:#}");
    workspace.run(&["generate", "run", "--criterion", "usage", "--out", "usage.json", "--json"]).json(0);
    assert_eq!(workspace.json("usage.json")["tests"][0]["steps"].as_array().unwrap().len(), 5);
    assert_eq!(workspace.run(&["test", "usage.json", "--json"]).json(0)["passed"], 1);

    let flags =
        ["generate", "run", "--criterion", "novice", "--max-tests", "3", "--out", "novice.json", "--json"];
    assert!(workspace.run(&flags).status < 2);
    assert!(
        workspace.read("novice.json").contains("blue heron")
            && workspace.read("novice.json") != workspace.read("usage.json")
    );
}

#[test]
fn exploring_that_is_stuck_goes_on_from_where_a_person_has_led_it() {
    let (workspace, screen) = (TestWorkspace::new(), VirtualDisplay::start());
    let mut child = start(&workspace, &screen, &["explore", "--assist", "--fail-fast", "--steps", "900"]);
    await_turn(&mut child);
    screen.await_title("Reception");
    screen.xdotool(&["type", "Ada\tblue heron\n"]);
    let answer = ProgramOutput::from(child.wait_with_output().unwrap()).json(1);
    assert_eq!(texts(&answer["findings"], "message"), ["Error: the bell is broken"]);
    assert!(texts(&answer["findings"][0]["steps"], "description").concat().contains("blue heron"));
}
