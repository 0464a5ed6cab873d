//! Where Firefox and chromedriver differ from Chromium's own protocol: workers, cookies, storage and the browser's own pages.

use std::process::Command;

use serde_json::json;
use statewalk_testkit::{App, BackgroundService, Reply, Request, as_root};

use crate::program::{TestWorkspace, texts};

const FIREFOX: [&str; 3] = ["--browser", "firefox", "--block-third-party"];
const CLAIMING: &str =
    "oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());";
const REGISTERING: &str = "<script>navigator.serviceWorker.register('/worker.js')</script>";
/// It fails only on a first visit, and saves its state as it goes.
const COUNTER: &str =
    "<button onclick='add()'>Add</button><script>let count = Number(localStorage.count ?? 0);
    onpagehide = () => (localStorage.count = count);
    async function add() {
      const folder = await navigator.storage.getDirectory();
      const isFirst = ++count === 1 && (await folder.keys().next()).done && document.cookie === '';
      document.cookie = 'seen=1; Secure; SameSite=None; Partitioned';
      await folder.getFileHandle('note', { create: true });
      setTimeout(() => { if (isFirst) throw new Error('first'); }, 200);
    }</script>";

/// Answers every other address with the page, as the server of a single-page app does.
fn with_worker(page: String, worker: &'static str) -> App {
    App::serve(move |request| match request.address.as_str() {
        "/worker.js" => {
            Reply::new(200, format!("{CLAIMING}{worker}")).with("Content-Type", "text/javascript")
        }
        _ => Reply::new(200, &page),
    })
}

fn has_header(request: &Request, start: &str) -> bool {
    request.headers.iter().any(|header| header.starts_with(start))
}

fn assert_each_replay_is_a_first_visit(app: &App, flags: &[&str]) {
    let answer = TestWorkspace::new().explored(&app.url(), "2", &[flags, &["--real-time"]].concat(), 1);
    assert_eq!(texts(&answer["findings"], "message"), ["Error: first"]);
    assert_eq!(answer["findings"][0]["reproduced"], answer["findings"][0]["attempts"]);
}

#[test]
fn a_reset_in_firefox_clears_an_app_that_its_service_worker_serves() {
    let shell = "onfetch = (event) => event.request.mode === 'navigate' && event.respondWith(fetch('/'));";
    assert_each_replay_is_a_first_visit(&with_worker(format!("{COUNTER}{REGISTERING}"), shell), &FIREFOX);
}

#[test]
fn a_reset_through_chromedriver_clears_an_app_that_has_every_address() {
    let server = BackgroundService::start(Command::new("chromedriver"), &["--port=PORT"]);
    let given =
        json!({ "firstMatch": [{ "browserName": "chrome", "goog:chromeOptions": { "args": as_root() } }] });
    let flags = ["--webdriver", &server.url(), "--capabilities", &given.to_string(), "--block-third-party"];
    assert_each_replay_is_a_first_visit(&App::of(COUNTER), &flags);
}

#[test]
fn in_firefox_a_service_worker_sends_the_headers_avoids_addresses_and_outlasts_a_reload() {
    let page = "<h1>Loading</h1><button onclick='fetch(`/api?` + has()); fetch(`/admin/purge`).catch(() => {})'>Go</button>
        <script>const has = () => Boolean(navigator.serviceWorker.controller), [{ type }] = performance.getEntriesByType('navigation');
        const show = () => has() && (document.querySelector('h1').textContent = 'Ready after ' + type);
        (async () => { while (!show()) await fetch('/wait'); })()</script>";
    let app = with_worker(
        format!("{page}{REGISTERING}"),
        "onfetch = (event) => event.respondWith(fetch(event.request));",
    );
    let workspace = TestWorkspace::new();
    workspace.write("statewalk.toml", "[headers]\nX-Api-Key = 'sesame'\n[[avoid]]\nurl = '/ADMIN/*ge'");
    let heading = |name| json!({ "gesture": "click", "target": { "role": "heading", "name": name } });
    let go = json!({ "gesture": "click", "target": { "role": "button", "name": "Go" } });
    let steps =
        [heading("Ready after navigate"), json!({ "gesture": "reload" }), heading("Ready after reload"), go];
    let test = json!({ "name": "Works", "steps": steps.map(|step| json!({ "do": step })) });
    workspace.write(
        "suite.json",
        json!({ "format": 1, "target": { "url": app.url() }, "tests": [test] }).to_string(),
    );
    workspace.run(&[&["test", "suite.json", "--json"], &FIREFOX[..]].concat()).json(0);
    let requests = app.requests();
    assert!(
        requests.iter().any(|request| request.address == "/api?true" && has_header(request, "x-api-key")),
        "{requests:#?}"
    );
    assert!(requests.iter().all(|request| !request.address.starts_with("/admin")));
}

#[test]
fn firefox_takes_a_cookie_for_localhost_hides_one_of_another_path_and_shows_no_page_of_its_own() {
    let (workspace, token) = (TestWorkspace::new(), "c00k1e0123456789abcdef");
    let app = App::serve(move |request| match request.address.as_str() {
        "/paper" => Reply::new(200, "%PDF-1.1").with("Content-Type", "application/pdf"),
        "/data" => Reply::new(200, "{\"a\": 1}").with("Content-Type", "application/json"),
        "/private" => Reply::new(401, "<h1>No</h1>").with("WWW-Authenticate", "Basic realm=x"),
        _ => {
            let links = "<a href=paper>Paper</a><a href=data>Data</a><button onclick='fetch(`private`)'>Load</button>";
            Reply::new(200, format!("<h1>Your token is {token}</h1>{links}"))
                .with("Set-Cookie", format!("session={token}; HttpOnly; Path=/api"))
        }
    });
    workspace
        .write("state.json", r#"{"cookies": [{"name": "plan", "value": "gold", "domain": "localhost"}]}"#);
    workspace.write("statewalk.toml", "storage-state = 'state.json'");
    workspace.explored(&format!("http://localhost:{}/", app.port()), "8", &FIREFOX, 0);
    let (requests, trace) = (app.requests(), workspace.read("run/trace.jsonl"));
    assert!(
        ["/paper", "/data", "/private"].iter().all(|path| requests
            .iter()
            .any(|own| own.address == *path && has_header(own, "cookie: plan=gold")))
    );
    for foreign in [token, "Raw Data", "Zoom", "asking you to sign in"] {
        assert!(!trace.contains(foreign), "{foreign}");
    }
}
