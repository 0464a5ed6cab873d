//! Bad input and a failing environment each get one clear message, and change nothing.

use std::net::TcpListener;

use crate::program::{ProgramOutput, TestWorkspace, page};

#[test]
fn an_unreachable_address_is_named() {
    let (workspace, address) =
        (TestWorkspace::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let url = format!("http://{address}/");
    workspace.run(&["explore", &url, "--out", "run"]).refuses(3, &["cannot reach", &url]);
    assert!(workspace.files("").is_empty() && !workspace.path("run").exists());
}

#[test]
fn a_missing_browser_is_named() {
    let workspace = TestWorkspace::new();
    workspace.run(&["demo", "--browser", "/no/browser"]).refuses(3, &["/no/browser", "missing"]);
    let by_variable = || workspace.command(&["doctor"]).env("CHROME", "/no/chrome").output().unwrap();
    let said = ProgramOutput::from(by_variable());
    assert!(said.status == 3 && said.out.contains("PROBLEM") && said.out.contains("$CHROME"), "{}", said.out);
    assert!(workspace.files("").is_empty());
}

#[test]
fn a_mistyped_key_is_named_however_the_file_was_saved() {
    let text = "seed = 1\r\nblock-third-partie = true\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [text.as_bytes(), format!("\u{feff}{text}").as_bytes(), &utf16] {
        let workspace = TestWorkspace::new();
        workspace.write("statewalk.toml", content);
        workspace
            .run(&["explore", &page("sound.html")])
            .refuses(2, &["statewalk.toml:2:1", "did you mean `block-third-party`"]);
        assert_eq!(workspace.files(""), ["statewalk.toml"]);
    }
}

#[test]
fn a_folder_that_holds_files_is_left_as_it_is() {
    let workspace = TestWorkspace::new();
    workspace.write("out/report.html", "mine");
    workspace.run(&["demo", "--out", "out"]).refuses(2, &["out already holds files"]);
    workspace.run(&["demo", "--out", "out/report.html"]).refuses(2, &["is a file"]);
    workspace.run(&["report", "out"]).refuses(2, &["not a run folder"]);
    assert_eq!(
        (workspace.files(""), workspace.read("out/report.html")),
        (vec!["out/report.html".into()], "mine".into())
    );
}

#[test]
fn a_target_on_another_machine_needs_a_yes() {
    // With no browser, nothing could be sent even if the guard failed.
    TestWorkspace::new()
        .run(&["explore", "http://app.invalid/", "--browser", "/no/browser"])
        .refuses(2, &["--yes"]);
}

#[test]
fn a_password_variable_that_is_not_set_is_named() {
    let arguments = ["explore", &page("gate.html"), "--username", "ada", "--password-env", "NOT_SET"];
    TestWorkspace::new().run(&arguments).refuses(2, &["$NOT_SET"]);
}

#[test]
fn with_json_an_error_is_one_object_too() {
    let workspace = TestWorkspace::new();
    for arguments in [
        &["explore", "no-such-page", "--json"][..],
        &["explore", "--time", "soon", "--json"],
        &["report", "--json"],
    ] {
        assert!(workspace.run(arguments).json(2)["error"].is_string());
    }
}
