//! Firefox, a browser that is running, a phone, and runs from several machines.

use std::process::Command;

use serde_json::Value;
use statewalk_testkit::{BackgroundService, PACKAGE, SimulatedPhone, StaticSite, free_port};

use crate::program::{PAGES, ProgramOutput, TestWorkspace, eventually, page, texts};

const FIREFOX: [&str; 4] = ["--browser", "firefox", "--block-third-party", "--json"];

fn on(phone: &SimulatedPhone, workspace: &TestWorkspace, arguments: &[&str]) -> ProgramOutput {
    let mut command = workspace.command(arguments);
    command
        .env("ANDROID_ADB_SERVER_PORT", phone.server.port.to_string())
        .env_remove("ANDROID_SERIAL")
        .output()
        .unwrap()
        .into()
}

#[test]
fn an_android_app_is_explored_to_its_crash_and_gives_a_suite() {
    let (workspace, phone, target) =
        (TestWorkspace::new(), SimulatedPhone::start(), format!("android:{PACKAGE}"));
    let answer =
        on(&phone, &workspace, &["explore", &target, "--steps", "250", "--out", "run", "--json"]).json(1);
    assert_eq!(
        texts(&answer["findings"], "message"),
        ["The app died of java.lang.IllegalStateException: a subscriber has no entry"]
    );
    let finding = &answer["findings"][0];
    assert_eq!(
        (finding["steps"].as_array().unwrap().len(), &finding["reproduced"]),
        (5, &finding["attempts"]),
        "{finding:#}"
    );
    assert!(!phone.has_been("told a text in arguments"));
    assert!(["rotated", "paused", "held", "allowed"].iter().all(|what| phone.has_been(what)));
    assert!(
        !phone.has_been("used outside the app")
            && answer["notes"].to_string().contains("org.example.browser")
    );
    assert_eq!(
        on(&phone, &workspace, &["replay", "run", finding["id"].as_str().unwrap(), "--json"]).json(1)["outcome"],
        "reproduced"
    );

    assert!(
        on(&phone, &workspace, &["generate", "run", "--max-tests", "2", "--out", "suite.json"]).status < 2
    );
    assert_eq!(on(&phone, &workspace, &["test", "suite.json", "--json"]).json(0)["failed"], 0);
    on(&phone, &workspace, &["explore", "android:org.example.other"])
        .refuses(3, &["org.example.other is not installed"]);
    on(&phone, &workspace, &["explore", "android:x; reboot"]).refuses(2, &["not the name of a package"]);
}

#[test]
fn a_failure_has_one_id_in_both_browsers_and_a_suite_of_one_passes_in_the_other() {
    let workspace = TestWorkspace::new();
    workspace.write(
        "throws.html",
        "<button>Save</button><script>document.querySelector('button').onclick = () => { throw new Error('full'); };</script>",
    );
    let ids = [&FIREFOX[..], &["--json"]].map(|flags| {
        let answer = workspace.run(&[&["explore", "throws.html", "--fail-fast"], flags].concat()).json(1);
        texts(&answer["findings"], "id").concat()
    });
    assert_eq!(ids[0], ids[1]);
    // It is not mended by moving.
    workspace.write(
        "throws.html",
        "<button onclick='save()'>Save</button><script>function save() { throw new Error('full'); }</script>",
    );
    assert_eq!(workspace.run(&["replay", &ids[0], "--json"]).json(1)["outcome"], "reproduced");
    workspace.explore(&page("shelf.html"), "run", "1");
    assert!(workspace.run(&["generate", "run", "--max-tests", "4", "--out", "suite.json"]).status < 2);
    let tested = workspace.run(&[&["test", "suite.json"], &FIREFOX[..]].concat()).json(0);
    assert!(tested["passed"].as_u64() > Some(0), "{tested:#}");
}

#[test]
fn a_page_that_is_open_is_explored_in_place_and_only_after_a_yes() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    let browser = BackgroundService::chromium(&[&site.url("broken.html")]);
    eventually("the page", || site.was_asked_for("broken.html"));
    let flags = ["explore", "--cdp", &browser.url(), "--fail-fast"];
    workspace.run(&flags).refuses(2, &["your own data", "--yes"]);
    assert_eq!(
        workspace.run(&[&flags[..], &["--yes", "--json"]].concat()).json(1)["findings"][0]["kind"],
        "exception"
    );
}

#[test]
fn a_server_that_cannot_be_used_is_named_without_its_key() {
    let (workspace, site, target) = (TestWorkspace::new(), StaticSite::serve(PAGES), page("lamp.html"));
    let said = workspace.run(&[
        "explore",
        &target,
        "--webdriver",
        &format!("http://me:sesame@127.0.0.1:{}/sesame?sesame", free_port()),
    ]);
    said.refuses(3, &["the WebDriver server http://127.0.0.1:", "no session"]);
    assert!(!said.err.contains("sesame"));
    workspace.run(&["explore", &target, "--webdriver", &site.url("")]).refuses(3, &["not WebDriver"]);
    workspace.run(&["explore", &target, "--cdp", &site.url("")]).refuses(3, &["no DevTools server"]);
    workspace
        .run(&["explore", &target, "--webdriver", &site.url(""), "--capabilities", "{browser"])
        .refuses(2, &["not JSON"]);
    workspace
        .run(&["explore", "android:org.example.notes", "--webdriver", &site.url("")])
        .refuses(2, &["Appium clears", "--yes"]);
    workspace.run(&["explore", &target, "--capabilities", "{}"]).refuses(2, &["needs --webdriver"]);
}

#[test]
fn a_browser_that_is_killed_costs_one_attempt() {
    let workspace = TestWorkspace::new();
    let mut command =
        workspace.command(&["explore", &page("shelf.html"), "--steps", "400", "--out", "run", "--json"]);
    let child =
        command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()).spawn().unwrap();
    eventually("steps", || workspace.read("run/trace.jsonl").matches("\"act\"").count() > 20);
    let found = Command::new("pgrep")
        .args(["-P", &child.id().to_string(), "-f", "remote-debugging-pipe"])
        .output()
        .unwrap();
    let group = format!("-{}", String::from_utf8(found.stdout).unwrap().trim());
    assert!(Command::new("kill").args(["-KILL", "--", &group]).status().unwrap().success());
    let answer = ProgramOutput::from(child.wait_with_output().unwrap()).json(0);
    assert!(answer["stopped"] != "error" && answer["notes"].to_string().contains("cut short"), "{answer:#}");
}

#[test]
fn runs_merge_to_the_same_in_any_order_and_grouping() {
    let (workspace, steps) = (TestWorkspace::new(), |answer: &Value| answer["steps"].as_u64().unwrap());
    let explore = |(run, seed)| {
        workspace
            .run(&["explore", &page("broken.html"), "--out", run, "--seed", seed, "--steps", "12", "--json"])
            .json(1)
    };
    let parts = [("a", "1"), ("b", "2"), ("c", "3")].map(explore);
    let merge = |runs: &[&str], out: &str| {
        workspace.run(&[&["merge", "--json", "--out", out], runs].concat()).json(1)
    };
    let whole = merge(&["a", "b", "c"], "abc");
    assert_eq!(steps(&whole), parts.iter().map(steps).sum::<u64>());
    assert_eq!(
        (texts(&whole["findings"], "id"), &whole["screens"]),
        (texts(&parts[0]["findings"], "id"), &parts[0]["screens"])
    );
    merge(&["c", "b"], "cb");
    merge(&["cb", "a", "c"], "again");
    for file in ["trace.jsonl", "run.json"] {
        assert_eq!(workspace.read(&format!("abc/{file}")), workspace.read(&format!("again/{file}")));
    }
    assert!(workspace.read("abc/report.html").contains("data:image/jpeg"));
    assert_eq!(
        workspace.run(&["replay", "abc", texts(&whole["findings"], "id")[0], "--json"]).json(1)["outcome"],
        "reproduced"
    );
    workspace.run(&["merge", "a", "b", "--out", "a"]).refuses(2, &["already holds files"]);
    workspace.run(&["merge", "a", "nothing"]).refuses(2, &["nothing is not a run folder"]);
}
