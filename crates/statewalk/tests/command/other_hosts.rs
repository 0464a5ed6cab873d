//! An app on this machine whose API has the name of another. The browser is told that the name leads back here.

use serde_json::{Value, json};
use statewalk_testkit::{App, BackgroundService, Reply, StaticSite};

use crate::playwright::{assert_outcome, export};
use crate::program::{PAGES, TestWorkspace, texts};

const RULES: &str = "--host-resolver-rules=MAP *.example 127.0.0.1";
const WAYS: [&str; 10] =
    ["read", "fetch", "request", "beacon", "form", "socket", "worker", "shared", "service", "redirect"];

fn workspace() -> TestWorkspace {
    let workspace = TestWorkspace::new();
    workspace.write("statewalk.toml", format!("browser-args = ['{RULES}']"));
    workspace
}

/// Presses each of these buttons in a test. Returns the addresses that were written to, and standard error.
fn written(ways: &[&str], flags: impl Fn(&str) -> Vec<String>) -> (Vec<String>, String) {
    let (workspace, site, api) = (TestWorkspace::new(), StaticSite::serve(PAGES), App::of(""));
    let origin = format!("http://api.shop.example:{}", api.port());
    let clicks: Vec<_> = ways.iter().map(|way| ("button", *way)).collect();
    workspace.write_suite(&site.url(&format!("writer.html?api={origin}/")), &clicks);
    workspace.write("chromium.toml", format!("browser-args = ['{RULES}']"));
    let flags = flags(&origin);
    let flags: Vec<_> =
        ["test", "suite.json", "--json"].into_iter().chain(flags.iter().map(String::as_str)).collect();
    let said = workspace.run(&flags);
    assert_eq!(said.json(0)["passed"], 1);
    let requests = api.requests().into_iter().filter(|request| request.method != "OPTIONS");
    let mut addresses: Vec<_> = requests.map(|request| request.address[1..].to_owned()).collect();
    addresses.dedup();
    (addresses, said.err)
}

fn owned(flags: &[&str]) -> Vec<String> {
    flags.iter().map(|flag| (*flag).to_owned()).collect()
}

#[track_caller]
fn assert_only_read((addresses, said): (Vec<String>, String)) {
    assert_eq!(addresses, ["read"]);
    assert!(said.contains("--allow-origin http://api.shop.example:"), "{said}");
}

#[test]
fn no_write_leaves_this_machine_from_chromium_until_its_host_is_allowed() {
    assert_only_read(written(&WAYS, |_| owned(&["--config", "chromium.toml"])));
    let (addresses, said) =
        written(&WAYS, |origin| owned(&["--config", "chromium.toml", "--allow-origin", origin]));
    assert!(
        WAYS.iter().all(|way| addresses.contains(&(*way).to_owned())) && !said.contains("warning"),
        "{addresses:?} {said}"
    );
}

#[test]
fn no_write_leaves_this_machine_from_firefox() {
    let prefs = json!({ "network.dns.localDomains": "api.shop.example", "security.warn_submit_secure_to_insecure": false });
    let local = json!({ "moz:firefoxOptions": { "prefs": prefs } });
    assert_only_read(written(&WAYS, |_| {
        owned(&["--browser", "firefox", "--capabilities", &local.to_string()])
    }));
}

#[test]
fn no_write_leaves_this_machine_through_chromedriver() {
    let server = BackgroundService::start(std::process::Command::new("chromedriver"), &["--port=PORT"]);
    let wishes =
        json!({ "browserName": "chrome", "goog:chromeOptions": { "args": statewalk_testkit::as_root() } })
            .to_string();
    assert_only_read(written(&WAYS, |_| {
        owned(&["--config", "chromium.toml", "--webdriver", &server.url(), "--capabilities", &wishes])
    }));
}

#[test]
fn a_run_names_each_host_that_it_kept_from_and_blames_the_app_only_for_its_own_faults() {
    let post = |host| format!("fetch(`http://{host}.example:1/x`, {{ method: `POST` }})");
    let app = App::of(
        format!(
            "<button onclick='{}.catch(() => {{ throw new Error(`not saved`) }})'>Save</button>
         <button onclick='{}.catch(() => {{}}); throw new Error(`broken`)'>Print</button>",
            post("api1"),
            post("api2")
        )
        .replace(":1/", &format!(":{}/", statewalk_testkit::free_port())),
    );
    let workspace = workspace();
    assert_eq!(texts(&workspace.explored(&app.url(), "6", &[], 1)["findings"], "message"), ["Error: broken"]);
    for summary in [workspace.run(&["report", "run"]).out, workspace.read("run/summary.md").replace('\\', "")]
    {
        let names = |host: &str| summary.contains(&format!("--allow-origin http://{host}.example:"));
        assert!(names("api1") && names("api2"), "{summary}");
    }
}

#[test]
fn a_5xx_of_an_api_is_a_finding_on_any_host_and_that_of_analytics_is_a_note() {
    let api = App::serve(|request| match request.address.as_str() {
        "/closed" => Reply::new(500, "").with("Access-Control-Allow-Origin", "null"),
        _ => Reply::new(500, ""),
    });
    let button = |(name, address): (&str, &str)| {
        let address = address.replace("PORT", &api.port().to_string());
        format!("<button onclick='fetch(`http://{address}`).catch(() => {{}})'>{name}</button>")
    };
    let buttons = [
        ("Orders", "api.shop.example:PORT/orders"),
        ("Closed", "api.shop.example:PORT/closed"),
        ("Count", "analytics.example:PORT/hit"),
    ];
    let answer = workspace().explored(&App::of(buttons.map(button).concat()).url(), "8", &["--no-shrink"], 1);
    let mut messages = texts(&answer["findings"], "message");
    messages.sort_unstable();
    assert_eq!(messages, ["GET /closed answered 500", "GET /orders answered 500"]);
    assert!(answer["notes"].to_string().contains("analytics.example"), "{answer:#}");
}

#[test]
fn an_exported_test_writes_to_no_other_machine() {
    let (workspace, site, api) = (workspace(), StaticSite::serve(PAGES), App::of(""));
    let url = site.url(&format!("writer.html?api=http://api.shop.example:{}/", api.port()));
    workspace.write_suite(&url, &["read", "fetch", "beacon", "socket"].map(|way| ("button", way)));
    let options = format!("{{ executablePath: process.env.CHROME, args: [{}] }}", Value::from(RULES));
    workspace.write(
        "e2e/playwright.config.js",
        format!("export default {{ use: {{ launchOptions: {options} }} }};"),
    );
    assert_eq!(
        workspace.run(&["generate", "suite.json", "--format", "playwright", "--out", "e2e"]).status,
        0
    );
    assert_outcome(&workspace, None, [1, 0]);
    let requests = api.requests().into_iter().filter(|request| request.method != "OPTIONS");
    assert_eq!(requests.map(|request| request.address).collect::<Vec<_>>(), ["/read", "/read"]);
}

#[test]
fn the_secret_header_of_an_exported_test_follows_no_redirect_to_another_origin() {
    let (workspace, other) = (TestWorkspace::new(), App::of(""));
    let elsewhere = other.url();
    let app = App::serve(move |request| match request.address.as_str() {
        "/" => Reply::new(302, "").with("Location", "/home"),
        "/away" => Reply::new(302, "").with("Location", &elsewhere),
        _ => Reply::new(200, "<button onclick='fetch(`/away`)'>Load</button>"),
    });
    workspace.write("statewalk.toml", "[headers]\nX-Api-Key = { env = 'APP_PASSWORD' }");
    workspace.write_suite(&app.url(), &[("button", "Load")]);
    export(&workspace, &["suite.json"]);
    let (own, others) = (app.requests().len(), other.requests().len());
    assert_outcome(&workspace, None, [1, 0]);
    let has_key = |request: &statewalk_testkit::Request| {
        request.headers.iter().any(|each| each.starts_with("x-api-key"))
    };
    assert!(app.requests()[own..].iter().any(|request| request.address == "/home" && has_key(request)));
    assert!(other.requests().len() > others && !other.requests().iter().any(has_key));
}

#[test]
fn a_cookie_that_is_given_as_a_header_is_sent_after_the_app_has_set_its_own() {
    let workspace = TestWorkspace::new();
    let app = App::serve(|_| Reply::new(200, "<a href=/next>Next</a>").with("Set-Cookie", "theme=dark"));
    workspace.write("statewalk.toml", "[headers]\nCookie = { env = 'APP_COOKIE' }");
    workspace.write_suite(&app.url(), &[("link", "Next")]);
    export(&workspace, &["suite.json"]);
    let own = app.requests().len();
    assert_outcome(&workspace, None, [1, 0]);
    for requests in [&app.requests()[..own], &app.requests()[own..]] {
        let next = requests.iter().find(|request| request.address == "/next").unwrap();
        assert!(next.headers.iter().any(|each| each.contains("session=given")), "{next:?}");
    }
}
