//! What `--format playwright` writes, under Playwright's own runner. `npm ci` installs that.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::process::Command;

use serde_json::{Value, json};
use statewalk_testkit::{App, Reply, StaticSite};

use crate::program::{COOKIE, PAGES, PASSWORD, ProgramOutput, TestWorkspace, page};

const MODULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules");

/// The path of the one that statewalk uses.
pub fn browser(workspace: &TestWorkspace) -> String {
    let detail = workspace.run(&["doctor", "--json"]).json(0)["checks"][1]["detail"].take();
    detail.as_str().unwrap().split_once(" at ").unwrap().1.to_owned()
}

/// How many tests passed and how many failed, and the runner's report.
#[track_caller]
fn playwright(workspace: &TestWorkspace, base_url: Option<String>) -> ([u64; 2], String) {
    // Node.js takes the nearest `node_modules` above a file, and one above the workspace would be another Playwright.
    if !workspace.path("node_modules").exists() {
        symlink(MODULES, workspace.path("node_modules")).unwrap();
    }
    let mut runner = Command::new("node");
    runner.arg(format!("{MODULES}/@playwright/test/cli.js")).args(["test", "--reporter=json"]);
    runner.env("CHROME", browser(workspace)).env("APP_PASSWORD", PASSWORD).env("APP_COOKIE", COOKIE);
    let said = ProgramOutput::from(
        runner
            .envs(base_url.map(|url| ("BASE_URL", url)))
            .current_dir(workspace.path("e2e"))
            .output()
            .unwrap(),
    );
    let report: Value = serde_json::from_str(&said.out).unwrap_or_else(|_| panic!("{}", said.err));
    (["expected", "unexpected"].map(|key| report["stats"][key].as_u64().unwrap()), said.out)
}

/// Returns how many tests it wrote.
#[track_caller]
pub fn export(workspace: &TestWorkspace, flags: &[&str]) -> u64 {
    let said =
        workspace.run(&[&["generate", "--format", "playwright", "--out", "e2e", "--json"], flags].concat());
    assert!(!said.err.contains("warning"), "{}", said.err);
    said.json(0)["tests"].as_u64().unwrap()
}

pub fn exported_code(workspace: &TestWorkspace) -> String {
    workspace
        .files("e2e")
        .iter()
        .filter(|file| file.ends_with(".js"))
        .map(|file| workspace.read(file))
        .collect()
}

#[track_caller]
pub fn assert_outcome(workspace: &TestWorkspace, base_url: Option<String>, wanted: [u64; 2]) {
    let (outcome, report) = playwright(workspace, base_url);
    assert_eq!(outcome, wanted, "{report}\n{}", exported_code(workspace));
}

#[test]
fn an_exported_suite_passes_and_fails_where_the_suite_does() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    assert_eq!(export(&workspace, &[&page("club.suite.json")]), 3);
    let spec = exported_code(&workspace);
    assert!(spec.contains("getByRole(\"button\", { name: \"Options\"") && !spec.contains("waitForTimeout"));
    assert_outcome(&workspace, None, [3, 0]);
    assert_outcome(&workspace, Some(site.url("club.html?cancel-saves")), [2, 1]);
}

#[test]
fn planned_tests_are_exported_like_any_others() {
    let workspace = TestWorkspace::new();
    workspace.explore(&page("oven.html"), "run", "1");
    let goal = ["--goal", "enabled(\"Bake\")", "--alternatives", "2"];
    workspace
        .run(&[&["plan", "run", "--format", "playwright", "--out", "e2e", "--json"], &goal[..]].concat())
        .json(0);
    assert_outcome(&workspace, None, [2, 0]);
}

#[test]
fn a_list_with_nothing_chosen_is_expected_to_be_so() {
    let workspace = TestWorkspace::new();
    let list = |index: i8| {
        format!("<select id=days><option>One</select><script>days.selectedIndex = {index}</script>")
    };
    workspace.write("days.html", list(-1));
    let expect = json!([{ "value": { "of": { "role": "select" }, "is": "" } }]);
    let test = json!({ "name": "None", "expect": expect, "steps": [] });
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": { "files": "days.html" }, "tests": [test] }).to_string(),
    );
    export(&workspace, &["s.json"]);
    assert_outcome(&workspace, None, [1, 0]);
    workspace.write("days.html", list(0));
    assert_outcome(&workspace, None, [0, 1]);
}

#[test]
fn a_long_option_is_chosen_and_a_count_may_gain_a_pager() {
    let (workspace, long) = (TestWorkspace::new(), "Long".repeat(30));
    let list = |pager: &str| {
        format!(
            "<select onchange='said.hidden = false'><option>A<option>{long}</select><p id=said hidden>{pager} 7 users"
        )
    };
    workspace.write("users.html", list(""));
    let choose = json!({ "gesture": "select", "option": long[..100], "target": { "role": "select" } });
    let expect = json!([{ "shows": { "role": "text", "name": { "like": "* users" } } }]);
    let test = json!({ "name": "Long", "steps": [{ "do": choose, "expect": expect }] });
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": { "files": "users.html" }, "tests": [test] }).to_string(),
    );
    export(&workspace, &["s.json"]);
    workspace.write("users.html", list("<a href=#next>Next</a>"));
    assert_outcome(&workspace, None, [1, 0]);
}

#[test]
fn a_second_choice_in_a_list_of_several_keeps_the_first() {
    let workspace = TestWorkspace::new();
    let tell = "said.textContent = [...selectedOptions].map((each) => each.text).join(' and ')";
    workspace.write(
        "days.html",
        format!("<select multiple onchange=\"{tell}\"><option>One<option>Two</select><p id=said>"),
    );
    let choose = |option: &str| json!({ "do": { "gesture": "select", "option": option, "target": { "role": "select" } } });
    let mut second = choose("Two");
    second["expect"] = json!([{ "shows": { "role": "text", "name": "One and Two" } }]);
    let test = json!({ "name": "Both", "steps": [choose("One"), second] });
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": { "files": "days.html" }, "tests": [test] }).to_string(),
    );
    export(&workspace, &["s.json"]);
    assert!(exported_code(&workspace).contains("One and Two"));
    assert_outcome(&workspace, None, [1, 0]);
}

#[test]
fn a_test_presses_keys_where_they_enable_a_button_once_the_pages_late_scripts_have_run() {
    let app = App::serve(|request| match request.address.as_str() {
        "/late.js" => {
            std::thread::sleep(std::time::Duration::from_millis(700));
            Reply::new(200, "field.onkeyup = () => (save.disabled = false)")
                .with("Content-Type", "text/javascript")
        }
        "/form" => Reply::new(
            200,
            "<input id=field aria-label=Name><button id=save disabled>Save</button><script>import('/late.js')</script>",
        ),
        _ => Reply::new(200, "<a href=/form>New</a>"),
    });
    let on = |role: &str, name: &str| json!({ "role": role, "name": name });
    let steps = json!([
        { "do": { "gesture": "click", "target": on("link", "New") } },
        { "do": { "gesture": "type", "text": "Ada", "target": on("textbox", "Name") } },
        { "do": { "gesture": "click", "target": on("button", "Save") } },
    ]);
    let (workspace, tests) = (TestWorkspace::new(), json!([{ "name": "Saves", "steps": steps }]));
    workspace
        .write("s.json", json!({ "format": 2, "target": { "url": app.url() }, "tests": tests }).to_string());
    export(&workspace, &["s.json"]);
    assert_outcome(&workspace, None, [1, 0]);
}

#[test]
fn a_hidden_copy_of_a_label_is_no_part_of_a_name_and_an_opened_list_needs_no_force() {
    let (workspace, app) = (
        TestWorkspace::new(),
        App::of(
            "<style>b::before { content: attr(title); display: block; height: 0; visibility: hidden }</style>\
             <button onclick='list.hidden = false'><b title=Colour>Colour</b></button>\
             <div id=list role=listbox hidden style='position: fixed; top: 0; background: white; padding: 40px'>\
             <div role=option onclick='list.hidden = true'>Red</div></div>",
        ),
    );
    workspace.write_suite(&app.url(), &[("button", "Colour"), ("option", "Red")]);
    export(&workspace, &["suite.json"]);
    assert!(!exported_code(&workspace).contains("force"));
    assert_outcome(&workspace, None, [1, 0]);
}

#[test]
fn a_control_that_its_own_tooltip_covers_is_still_reached() {
    let workspace = TestWorkspace::new();
    let step = |name: &str| {
        let shown = json!([{ "shows": { "role": "text", "name": format!("About {name}") } }]);
        json!({ "do": { "gesture": "hover", "target": { "role": "button", "name": name } }, "expect": shown })
    };
    let test = json!({ "name": "Tips", "steps": [step("Half"), step("Whole")] });
    workspace.write(
        "s.json",
        json!({ "format": 1, "target": { "files": page("tips.html") }, "tests": [test] }).to_string(),
    );
    export(&workspace, &["s.json"]);
    assert_outcome(&workspace, None, [1, 0]);
}

#[test]
fn dialogs_popups_frames_and_odd_names_are_exported() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.explore(&site.url("counter.html"), "run", "1");
    let tests = export(&workspace, &["run"]);
    let spec = exported_code(&workspace);
    for part in ["Lend it", "For whom", "waitForEvent(\"popup\")", "Rung", "${odd}", "selectOption"] {
        assert!(spec.contains(part), "{part}: {spec}");
    }
    assert_outcome(&workspace, None, [tests, 0]);
}

#[test]
fn a_popup_that_a_popup_opens_is_exported() {
    let workspace = TestWorkspace::new();
    let button = |name: &str, code: &str| format!("<button onclick=\"{code}\">{name}</button>");
    workspace.write("app/index.html", button("Album", "window.open('album.html')"));
    let like = button("Like", "this.remove()");
    workspace.write("app/album.html", button("Photo", "window.open('photo.html')") + &like);
    workspace.write("app/photo.html", button("Done", "window.close()"));
    let site = StaticSite::serve(workspace.path("app"));
    workspace.write_suite(&site.url(""), &["Album", "Photo", "Done", "Like"].map(|name| ("button", name)));
    assert_eq!(export(&workspace, &["suite.json"]), 1);
    assert_outcome(&workspace, None, [1, 0]);
}

#[test]
fn whatever_is_thrown_fails_its_test() {
    let workspace = TestWorkspace::new();
    let throws = [
        "throw `plain`",
        "Promise.reject(`refused`)",
        "throw { code: 7 }",
        &format!("throw new Error(`lost {PASSWORD}`)"),
    ];
    let buttons = throws
        .iter()
        .zip(["A", "B", "C", "D"])
        .map(|(code, name)| format!("<button onclick='{code}'>{name}</button>"));
    workspace.write("app.html", buttons.collect::<String>());
    workspace.run(&[
        "explore",
        "app.html",
        "--steps",
        "20",
        "--username",
        "ada",
        "--password-env",
        "APP_PASSWORD",
    ]);
    assert_eq!(export(&workspace, &["--findings"]), 4);
    assert_outcome(&workspace, None, [0, 4]);
}

#[test]
fn a_findings_test_fails_until_it_is_fixed() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.run(&["explore", &site.url("broken.html"), "--fail-fast"]);
    assert_eq!(export(&workspace, &["--findings"]), 1);
    let (outcome, report) = playwright(&workspace, None);
    assert!(outcome == [0, 1] && report.contains("Cannot read properties of null"), "{report}");
    assert_outcome(&workspace, Some(site.url("mended.html")), [1, 0]);
}

#[cfg(unix)]
#[test]
fn hooks_reset_and_sign_in_with_no_secret_in_the_file() {
    let (workspace, site) = (TestWorkspace::new(), StaticSite::serve(PAGES));
    workspace.write("state.json", "{\"cookies\": []}");
    workspace.write("statewalk.toml", std::fs::read(page("gate.toml")).unwrap());
    workspace.run(&["explore", &site.url("gate.html"), "--steps", "5", "--reset", "echo done >> resets.txt"]);
    let tests = export(&workspace, &[]);
    let spec = exported_code(&workspace);
    assert!(spec.contains("Inside") && !spec.contains(PASSWORD), "{spec}");
    assert_outcome(&workspace, None, [tests, 0]);
    assert_eq!(workspace.read("e2e/resets.txt"), "done\n".repeat(tests as usize));
}

#[test]
fn a_test_that_cannot_be_exported_whole_is_named_and_fails() {
    let (workspace, app) = (
        TestWorkspace::new(),
        App::of(
            "<form onsubmit='return false'><input name=labels><input name=matches><input name=nodeType><input name=localName><button>Save</button></form>",
        ),
    );
    workspace.write_suite(&app.url(), &[("button", "Save"), ("button", "Print")]);
    let made = workspace
        .run(&["generate", "suite.json", "--format", "playwright", "--out", "e2e", "--json"])
        .json(1);
    assert!(made["incomplete"][0]["reason"].as_str().unwrap().contains("at step 2"), "{made:#}");
    assert_outcome(&workspace, None, [0, 1]);
}

#[test]
fn an_exported_test_fails_at_an_exception_or_a_5xx_that_is_not_known() {
    let app = App::serve(|request| {
        let new = ["", "throw new Error(`empty`)", "fetch(`/print`)"][request.mode];
        let page = format!(
            "<button onclick='fetch(`/orders/7`); throw new Error(`full at 7`)'>Save</button><button onclick='{new}'>Print</button>"
        );
        Reply::new(if request.address == "/" || request.address.ends_with(".ico") { 200 } else { 500 }, page)
    });
    let workspace = TestWorkspace::new();
    workspace.explored(&app.url(), "6", &["--no-shrink"], 1);
    assert_eq!(export(&workspace, &["run"]), 2);
    for (mode, outcome) in [[2, 0], [1, 1], [1, 1]].into_iter().enumerate() {
        app.set_mode(mode);
        assert_outcome(&workspace, None, outcome);
    }
}

#[test]
fn a_findings_test_fails_whatever_its_message_holds() {
    let faults = [
        "throw new Error(`Cannot load ${location.origin}/a/b now`)",
        "throw new Error(`Заказ №12абв lost`)",
        "throw new Error(`*v* is 7`)",
        "console.error(`Warning: %s has no key`, `Row`, { at: [1] })",
    ];
    let buttons = faults
        .iter()
        .zip(["A", "B", "C", "D"])
        .map(|(code, name)| format!("<button onclick='{code}'>{name}</button>"));
    let trap = "<button onclick='trap.hidden = false'>E</button>
        <div id=trap hidden style='position: fixed; inset: 0; background: #0008'><div style='margin: 200px auto; width: 300px; background: white'><h2>Offer</h2><button>Close</button></div></div>";
    let (workspace, app) = (TestWorkspace::new(), App::of(buttons.collect::<String>() + trap));
    workspace.explored(&app.url(), "40", &[], 1);
    assert_eq!(export(&workspace, &["run", "--findings"]), 5);
    assert_outcome(&workspace, None, [0, 5]);
}
