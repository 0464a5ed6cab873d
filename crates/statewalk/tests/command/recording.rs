//! `record` and `explore --assist`, with real keys and a real pointer on a screen of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::program::{Desk, Said, eventually, page, texts};
use crate::screen::Screen;

const WORD: &str = "sesame-seed";

fn start(desk: &Desk, screen: &Screen, arguments: &[&str]) -> Child {
    let mut command =
        desk.command(&[arguments, &[&page("reception.html"), "--out", "run", "--json"]].concat());
    command.env("DISPLAY", &screen.display).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Until it asks the person to act.
fn await_turn(child: &mut Child) {
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("in the browser")), "it never handed over");
}

fn take_a_room(desk: &Desk, screen: &Screen) {
    screen.await_title("Reception");
    screen.xdotool(&["type", "Ada\tblue heron\n"]);
    screen.await_title("Lounge");
    screen.click(300, 600);
    eventually("the question", || desk.read("run/trace.jsonl").contains("Take a room?"));
    // The browser ignores keys in a dialog that has only just opened.
    eventually("the room", || {
        screen
            .xdotool(&["key", "Return", "sleep", "0.3", "getactivewindow", "getwindowname"])
            .starts_with("Room")
    });
}

#[test]
fn a_recording_has_each_step_once_and_no_password_and_gives_a_model_and_tests() {
    let (desk, screen) = (Desk::new(), Screen::start());
    let mut child = start(&desk, &screen, &["record"]);
    await_turn(&mut child);
    take_a_room(&desk, &screen);
    screen.xdotool(&["type", &format!("{WORD}\n")]);
    screen.await_title("Safe");
    screen.click(300, 600);
    screen.await_title("Lounge");
    eventually("the last step", || desk.read("run/trace.jsonl").matches("\"click\"").count() >= 3);
    screen.xdotool(&["key", "ctrl+w"]);
    assert_eq!(Said::from(child.wait_with_output().unwrap()).json(0)["stopped"], "closed");
    assert!(desk.files("run").iter().all(|file| !desk.read(file).contains(WORD)));

    // The password is taken for a sign-in, after which a second trace begins.
    let learned = desk.run(&["learn", "run", "--algorithm", "equivalence", "--json"]).json(0);
    assert_eq!((&learned["traces"], &learned["events"]), (&json!(2), &json!(6)), "{learned:#}");
    desk.run(&["generate", "run", "--criterion", "usage", "--out", "usage.json", "--json"]).json(0);
    assert_eq!(desk.json("usage.json")["tests"][0]["steps"].as_array().unwrap().len(), 5);
    assert_eq!(desk.run(&["test", "usage.json", "--json"]).json(0)["passed"], 1);

    let flags =
        ["generate", "run", "--criterion", "novice", "--max-tests", "3", "--out", "novice.json", "--json"];
    assert!(desk.run(&flags).status < 2);
    assert!(
        desk.read("novice.json").contains("blue heron")
            && desk.read("novice.json") != desk.read("usage.json")
    );
}

#[test]
fn exploring_that_is_stuck_goes_on_from_where_a_person_has_led_it() {
    let (desk, screen) = (Desk::new(), Screen::start());
    let mut child = start(&desk, &screen, &["explore", "--assist", "--fail-fast", "--steps", "900"]);
    await_turn(&mut child);
    screen.await_title("Reception");
    screen.xdotool(&["type", "Ada\tblue heron\n"]);
    let answer = Said::from(child.wait_with_output().unwrap()).json(1);
    assert_eq!(texts(&answer["findings"], "message"), ["Error: the bell is broken"]);
    assert!(texts(&answer["findings"][0]["steps"], "description").concat().contains("blue heron"));
}
