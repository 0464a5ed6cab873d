//! The commands that serve and restore an app: their secrets stay out of what is written, and they run only for their own target.
#![cfg(unix)]

use statewalk_testkit::App;

use crate::program::{Desk, Said};

const PAGE: &str = "<h1>Note</h1><button onclick='throw new Error(location.href)'>Save</button>";

#[track_caller]
fn assert_kept(desk: &Desk, secret: &str, said: &[Said]) {
    let printed = said.iter().map(|said| format!("{}{}", said.out, said.err));
    for text in desk.files("").iter().map(|file| desk.read(file)).chain(printed) {
        assert!(!text.contains(secret), "{text}");
    }
}

#[test]
fn a_secret_in_a_command_or_an_address_reaches_no_file_and_no_output() {
    let (desk, app) = (Desk::new(), App::of(PAGE));
    let url = format!("{}?token=sesame", app.url());
    let given = [
        "--target",
        &url,
        "--reset",
        "true postgres://app:sesame@localhost/app",
        "--start",
        "PASSWORD=sesame true",
    ];
    let commands: [&[&str]; 5] = [
        &["explore", "--out", "run", "--steps", "3", "--junit", "junit.xml"],
        &["generate", "run", "--out", "suite.json"],
        &["generate", "run", "--findings", "--format", "playwright", "--out", "e2e"],
        &["generate", "suite.json", "--format", "playwright", "--out", "e2e"],
        &["test", "suite.json", "--markdown", "test.md"],
    ];
    let said = commands.map(|command| desk.run(&[command, &given[..]].concat()));
    assert_eq!(said.each_ref().map(|said| said.status), [1, 0, 0, 0, 0]);
    assert_kept(&desk, "sesame", &said);

    desk.run(&["test", "suite.json"]).refuses(2, &["was not stored", "give the target"]);
    desk.run(&["test", "suite.json", "--target", &url]).refuses(2, &["was not stored", "--reset"]);
    desk.write("statewalk.toml", format!("target = '{url}'\nreset = '{}'", given[3]));
    desk.run(&["test", "suite.json", "--json"]).json(0);
}

#[test]
fn an_error_repeats_no_secret() {
    let (desk, app) = (Desk::new(), App::of(PAGE));
    let closed = format!("http://127.0.0.1:{}/?token=sesame", statewalk_testkit::free_port());
    let said = [
        desk.run(&["explore", &closed]),
        desk.run(&["explore", &app.url(), "--reset", "echo --password sesame; false"]),
    ];
    assert_eq!(said.each_ref().map(|said| said.status), [3, 3]);
    assert_kept(&desk, "sesame", &said);
}

#[test]
fn the_reset_of_the_settings_file_runs_only_for_its_own_target() {
    let (desk, own, other) =
        (Desk::new(), App::of("<button>Save</button>"), App::of("<button>Save</button>"));
    desk.write_suite(&own.url(), &[("button", "Save")]);
    let resets = |settings: &str, arguments: &[&str]| {
        desk.write("statewalk.toml", format!("{settings}\nreset = 'echo done > reset.txt'"));
        desk.write("reset.txt", "");
        let said = desk.run(arguments);
        let has_run = !desk.read("reset.txt").is_empty();
        assert!(said.status == 0 && has_run != said.err.contains("another target"), "{}", said.err);
        has_run
    };
    let named = format!("target = '{}'", own.url());
    assert!(resets(&named, &["explore", &format!("{}deep", own.url()), "--steps", "1"]));
    assert!(!resets(&named, &["explore", &other.url(), "--steps", "1"]));
    assert!(resets("", &["test", "suite.json"]));
    assert!(!resets("", &["test", "suite.json", "--target", &other.url()]));
}
