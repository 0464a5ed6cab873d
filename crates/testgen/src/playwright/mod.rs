//! Writes tests as a file for `@playwright/test`, which needs nothing else of statewalk.
//!
//! It writes from a [`Script`]: a test that has just been taken on the app, where the page said how Playwright would
//! find each widget. What Playwright could not see there is left out, and not guessed at.

mod body;
mod literals;
mod statements;

use statewalk_ui::{Expectation, Failure, Locator, Selector, Transcribed, WindowKind};

use literals::string;

/// How a file begins that statewalk may write again.
pub const HEADER: &str = "// Written by statewalk.";

/// Each is copied into the files that call it.
const HELPERS: [(&str, &str); 7] = [
    ("answerDialogs(", include_str!("helpers/answerDialogs.js")),
    ("dragAway(", include_str!("helpers/dragAway.js")),
    ("freshWord(", include_str!("helpers/freshWord.js")),
    ("loadPage(", include_str!("helpers/loadPage.js")),
    ("serveFolder(", include_str!("helpers/serveFolder.js")),
    ("slideTo(", include_str!("helpers/slideTo.js")),
    ("watchFailures(", include_str!("helpers/watchFailures.js")),
];

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub name: String,
    /// The made-up words that are to be new in each run.
    pub words: Vec<String>,
    /// The start, and then each step.
    pub stops: Vec<Stop>,
    /// For a finding, the failure that must not show.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default)]
pub struct Stop {
    pub step: Option<Transcribed>,
    /// The kind of window that is then on top.
    pub window: WindowKind,
    /// Whether that is the browser's question before a page is left, which has no message of the app's.
    pub leaves_page: bool,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub expectation: Expectation,
    /// The widget that it is about.
    pub found: Option<(Selector, Locator)>,
}

/// How the app is reached. Secrets go by the names of their variables.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub start: String,
    /// A folder to serve at the start's origin, from that of the file.
    pub folder: Option<String>,
    pub start_command: Option<String>,
    pub reset_command: Option<String>,
    pub sign_in: Vec<Transcribed>,
    /// What stands for the password in those steps, and the variable that holds it.
    pub password: Option<(String, String)>,
    pub header_variables: Vec<(String, String)>,
    /// From the file's folder.
    pub storage_state: Option<String>,
    /// If requests to others are to be stopped, the origins that are allowed besides the start's.
    pub only_origins: Option<Vec<String>>,
    pub insecure: bool,
    pub viewport: (u32, u32),
}

fn block(head: &str, lines: &[String], end: &str) -> String {
    let indented: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("{head} {{\n{indented}{end}\n")
}

pub fn spec(setup: &Setup, scripts: &[Script]) -> String {
    let test = |script: &Script| {
        block(&format!("test({}, async ({{ page }}) =>", string(&script.name)), &body::body(script), "});")
    };
    let mut parts = preamble(setup);
    parts.extend(scripts.iter().map(test));
    let code = parts.join("\n");
    let mut imports = vec!["import { expect, test } from \"@playwright/test\";"];
    imports.extend(setup.reset_command.as_ref().map(|_| "import { execSync } from \"node:child_process\";"));
    imports.extend(
        (setup.folder.is_some() || setup.storage_state.is_some())
            .then_some("import path from \"node:path\";"),
    );
    let mut helpers = String::new();
    for (_, source) in HELPERS.iter().filter(|(call, _)| code.contains(call)) {
        let (own, lines): (Vec<_>, Vec<_>) = source.lines().partition(|line| line.starts_with("import "));
        imports.extend(own.into_iter().filter(|line| !imports.contains(line)).collect::<Vec<_>>());
        helpers += &format!("\n{}\n", lines.join("\n").trim().replace("export ", ""));
    }
    format!("{HEADER} Set BASE_URL to test another server.\n{}\n\n{code}{helpers}", imports.join("\n"))
}

fn preamble(setup: &Setup) -> Vec<String> {
    let (width, height) = setup.viewport;
    let mut options = vec!["viewport: VIEWPORT,".to_owned()];
    options.extend(setup.insecure.then(|| "ignoreHTTPSErrors: true,".to_owned()));
    let beside = |name: &String| format!("path.resolve(path.dirname(test.info().file), {})", string(name));
    options.extend(
        setup.storage_state.iter().map(|file| format!("storageState: ({{}}, use) => use({}),", beside(file))),
    );
    let mut hook: Vec<_> = setup
        .reset_command
        .iter()
        .map(|line| format!("execSync({}, {{ stdio: \"ignore\" }});", string(line)))
        .collect();
    if let Some(origins) = &setup.only_origins {
        let others: String = origins.iter().map(|origin| format!(", {}", string(origin))).collect();
        hook.push(format!(
            "await context.route((url) => ![ORIGIN{others}].includes(url.origin), (route) => route.abort());"
        ));
    }
    if !setup.header_variables.is_empty() {
        let header = |(name, variable): &(String, String)| {
            format!(", {}: process.env[{}] ?? \"\"", string(name), string(variable))
        };
        let headers: String = setup.header_variables.iter().map(header).collect();
        hook.push(format!("await context.route(`${{ORIGIN}}/**`, (route) => route.fallback({{ headers: {{ ...route.request().headers(){headers} }} }}));"));
    }
    hook.extend(setup.folder.iter().map(|folder| {
        format!("if (!process.env.BASE_URL) await serveFolder(context, ORIGIN, {});", beside(folder))
    }));
    let (fixtures, origin) = match hook.iter().any(|line| line.contains("ORIGIN")) {
        true => ("context, page", "const ORIGIN = new URL(START).origin;\n"),
        false => ("page", ""),
    };
    hook.push("await page.goto(START);".to_owned());
    hook.extend((!setup.sign_in.is_empty()).then(|| "await signIn(page);".to_owned()));
    let start = string(&setup.start);
    let mut parts = vec![
        format!(
            "const START = process.env.BASE_URL ?? {start};\n{origin}const VIEWPORT = {{ width: {width}, height: {height} }};\n"
        ),
        format!("test.use({{ {} }});\n", options.join(" ").trim_end_matches(',')),
        block(&format!("test.beforeEach(async ({{ {fixtures} }}) =>"), &hook, "});"),
    ];
    if !setup.sign_in.is_empty() {
        let mut lines = body::plain_steps(&setup.sign_in);
        if let Some((hidden, variable)) = &setup.password {
            let password = format!("process.env[{}] ?? \"\"", string(variable));
            let filled = |line: &String| {
                line.replace(&string(hidden), &password).replace(hidden, &format!("\" + ({password}) + \""))
            };
            lines = lines.iter().map(filled).collect();
        }
        parts.push(block(
            "/** @param {import(\"@playwright/test\").Page} page */\nasync function signIn(page)",
            &lines,
            "}",
        ));
    }
    parts
}

/// `playwright.config.js`. Tests that share a server run one at a time.
pub fn config(setup: &Setup) -> String {
    let mut lines = vec![
        "outputDir: \"test-results\",".to_owned(),
        "workers: 1,".to_owned(),
        "timeout: 60_000,".to_owned(),
        "use: { launchOptions: { executablePath: process.env.CHROME }, actionTimeout: 10_000 },".to_owned(),
    ];
    lines.extend(setup.start_command.iter().map(|line| {
        let (command, url) = (string(line), string(&setup.start));
        format!(
            "webServer: {{ command: {command}, cwd: process.cwd(), url: {url}, reuseExistingServer: true }},"
        )
    }));
    let head = "import { defineConfig } from \"@playwright/test\";\n\n// Set CHROME to the path of a browser other than Playwright's own.\nexport default defineConfig(";
    block(head, &lines, "});").replace("( {", "({")
}
