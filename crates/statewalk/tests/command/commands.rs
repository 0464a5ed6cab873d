//! The commands that serve and restore an app: their secrets stay out of what is written, and they run only for their own target.
#![cfg(unix)]

use statewalk_testkit::App;

use crate::program::{ProgramOutput, TestWorkspace};

const PAGE: &str = "<h1>Note</h1><button onclick='throw new Error(location.href)'>Save</button>";

#[track_caller]
fn assert_kept(workspace: &TestWorkspace, secret: &str, said: &[ProgramOutput]) {
    let printed = said.iter().map(|said| format!("{}{}", said.out, said.err));
    for text in workspace.files("").iter().map(|file| workspace.read(file)).chain(printed) {
        assert!(!text.contains(secret), "{text}");
    }
}

#[test]
fn a_secret_in_a_command_or_an_address_reaches_no_file_and_no_output() {
    let (workspace, app) = (TestWorkspace::new(), App::of(PAGE));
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
    let said = commands.map(|command| workspace.run(&[command, &given[..]].concat()));
    assert_eq!(said.each_ref().map(|said| said.status), [1, 0, 0, 0, 0]);
    assert_kept(&workspace, "sesame", &said);

    workspace.run(&["test", "suite.json"]).refuses(2, &["was not stored", "give the target"]);
    workspace.run(&["test", "suite.json", "--target", &url]).refuses(2, &["was not stored", "--reset"]);
    workspace.write("statewalk.toml", format!("target = '{url}'\nreset = '{}'", given[3]));
    workspace.run(&["test", "suite.json", "--json"]).json(0);
}

#[test]
fn an_error_repeats_no_secret() {
    let (workspace, app) = (TestWorkspace::new(), App::of(PAGE));
    let closed = format!("http://127.0.0.1:{}/?token=sesame", statewalk_testkit::free_port());
    let said = [
        workspace.run(&["explore", &closed]),
        workspace.run(&["explore", &app.url(), "--reset", "echo --password sesame; false"]),
    ];
    assert_eq!(said.each_ref().map(|said| said.status), [3, 3]);
    assert_kept(&workspace, "sesame", &said);
}

#[test]
fn the_reset_of_the_settings_file_runs_only_for_its_own_target() {
    let (workspace, own, other) =
        (TestWorkspace::new(), App::of("<button>Save</button>"), App::of("<button>Save</button>"));
    workspace.write_suite(&own.url(), &[("button", "Save")]);
    let resets = |settings: &str, arguments: &[&str]| {
        workspace.write("statewalk.toml", format!("{settings}\nreset = 'echo done > reset.txt'"));
        workspace.write("reset.txt", "");
        let said = workspace.run(arguments);
        let has_run = !workspace.read("reset.txt").is_empty();
        assert!(said.status == 0 && has_run != said.err.contains("another target"), "{}", said.err);
        has_run
    };
    let named = format!("target = '{}'", own.url());
    assert!(resets(&named, &["explore", &format!("{}deep", own.url()), "--steps", "1"]));
    assert!(!resets(&named, &["explore", &other.url(), "--steps", "1"]));
    assert!(resets("", &["test", "suite.json"]));
    assert!(!resets("", &["test", "suite.json", "--target", &other.url()]));
}
