//! What must not get out: passwords, cookies, requests to third parties, and an app's escape sequences.

use statewalk_testkit::StaticSite;

use crate::program::{PAGES, PASSWORD, TestWorkspace, page};

const ACCOUNT: [&str; 4] = ["--username", "ada", "--password-env", "APP_PASSWORD"];

#[test]
fn a_password_and_a_cookie_that_the_app_shows_reach_no_text_and_no_picture() {
    let (workspace, cookie) = (TestWorkspace::new(), "c00k1e0123456789abcdef");
    let target = page("leaky.html");
    let commands: [&[&str]; 4] = [
        &[&["explore", &target, "--out", "run", "--steps", "12", "--junit", "junit.xml"], &ACCOUNT[..]]
            .concat(),
        &["generate", "run", "--max-tests", "1", "--out", "suite.json"],
        &["test", "suite.json", "--json"],
        &["export", "run", "--format", "json"],
    ];
    let said = commands.map(|command| workspace.run(command));
    assert!(
        said.iter().all(|said| said.status < 2) && said[0].out.contains("no •••• for ••••"),
        "{}",
        said[0].out
    );
    for text in workspace
        .files("")
        .iter()
        .map(|file| workspace.read(file))
        .chain(said.iter().map(|said| format!("{}{}", said.out, said.err)))
    {
        assert!(!text.contains(PASSWORD) && !text.contains(cookie), "{text}");
    }
    assert_eq!(workspace.files("run/shots").len(), 1, "only the form has a picture");
}

/// The pictures and the trace of a glance at a page that shows the password in this place.
fn glance(place: &str, flags: &[&str]) -> (usize, String) {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let target = site.url(&format!("telltale.html?{place}"));
    let command = ["explore", &target, "--out", "run", "--steps", "1", "--json"];
    workspace.run(&[&command[..], &ACCOUNT, flags].concat()).json(0);
    (
        workspace.files("run").iter().filter(|file| file.ends_with(".jpg")).count(),
        workspace.read("run/trace.jsonl"),
    )
}

#[test]
fn a_secret_reaches_no_picture_wherever_it_stands() {
    let places = [
        "long", "cut", "split", "boxes", "field", "textarea", "frame", "shadow", "label", "styled", "encoded",
    ];
    for place in places {
        let (pictures, trace) = glance(place, &[]);
        assert_eq!(pictures, 0, "{place}");
        assert!(!trace.contains("correct"), "{place}: {trace}");
    }
    assert_eq!(glance("unseen", &[]).0, 1, "a secret that is not drawn costs no picture");
}

#[test]
fn a_secret_in_a_frame_reaches_no_picture_from_firefox() {
    let pictures = ["frame", "unseen"].map(|place| glance(place, &["--browser", "firefox"]).0);
    assert_eq!(pictures, [0, 1]);
}

#[test]
fn a_film_has_no_picture_of_a_secret_far_into_a_text() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let target = site.url("telltale.html?failing");
    workspace
        .run(&[&["explore", &target, "--out", "run", "--steps", "3", "--json"][..], &ACCOUNT].concat())
        .json(1);
    assert!(workspace.read("run/trace.jsonl").contains("\"film\""));
    assert!(!workspace.files("run").iter().any(|file| file.ends_with(".jpg")));
}

fn keeps_to_itself(flags: &[&str]) {
    let (workspace, site, other) = (TestWorkspace::new(), StaticSite::serve(PAGES), StaticSite::serve(PAGES));
    let target = site.url(&format!("outward.html?other={}", other.url("")));
    workspace
        .run(&[&["explore", &target, "--block-third-party", "--steps", "30", "--json"], flags].concat())
        .json(0);
    for way in ["link", "redirect", "form", "popup", "frame", "image", "beacon", "worker", "socket"] {
        assert!(site.was_asked_for(&format!("tried?{way}")), "{way} was never tried");
    }
    assert!(other.asked().is_empty(), "{:#?}", other.asked());
}

#[test]
fn no_request_of_any_kind_reaches_a_third_party_from_chromium() {
    keeps_to_itself(&[]);
}

#[test]
fn no_request_of_any_kind_reaches_a_third_party_from_firefox() {
    keeps_to_itself(&["--browser", "firefox"]);
}

#[test]
fn no_command_passes_on_an_escape_sequence_of_an_app_or_a_log() {
    let (workspace, marks) = (TestWorkspace::new(), "\u{1b}[2J\u{1b}]0;x\u{7}\u{9b}31m");
    let page = |name: &str| {
        format!(
            "<meta charset=utf-8><title>T{marks}</title><h1>H{marks}</h1><button onclick='throw new Error(this.textContent)'>{name}{marks}</button>"
        )
    };
    workspace.write("a.html", page("Old"));
    workspace.write("b.html", page("New"));
    workspace.write("log.csv", format!("case,event\n1,a{marks}\n1,b\n"));
    let commands = [
        "explore a.html --out a --steps 5",
        "explore b.html --out b --steps 5",
        "diff a b",
        "check a",
        "coverage a",
        "generate a --out s.json",
        "test s.json --target b.html",
        "learn a",
        "learn log.csv --algorithm temporal",
        "learn log.csv --sequence 1",
    ];
    let exports = ["dot", "mermaid", "graphml", "smv", "specsharp", "fill", "pnml", "json"]
        .map(|format| format!("export a --format {format}"));
    for command in commands.into_iter().chain(exports.iter().map(String::as_str)) {
        let said = workspace.run(&command.split(' ').collect::<Vec<_>>());
        assert!(said.status < 2, "{command}: {}", said.err);
        assert!(
            !format!("{}{}", said.out, said.err).contains(['\u{1b}', '\u{7}', '\u{9b}']),
            "{command}: {:?}",
            said.out
        );
    }
}
