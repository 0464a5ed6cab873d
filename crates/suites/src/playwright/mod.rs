//! Writes tests as a file for `@playwright/test`, which needs nothing else of statewalk.
//!
//! Each [`PlaywrightTest`] has just been taken on the app, where the page said how Playwright would find each widget.
//! Whatever Playwright could not see there is left out rather than guessed at.

mod body;
mod failures;
mod literals;
mod statements;
mod transcribing;

use itertools::Itertools;
use statewalk_ui::{Expectation, Failure, Locator, Selector, TranscribedStep, WindowKind};

pub use failures::can_judge;
use literals::string;
pub use transcribing::{transcribe, transcribe_finding};

/// A file that begins like this may be written again by statewalk.
pub const HEADER: &str = "// Written by statewalk.";

/// The app is told the same position as it was when the tests were made.
const POSITION: &str =
    "permissions: [\"geolocation\"], geolocation: { latitude: 38.7223, longitude: -9.1393 }";

/// Each is copied into the files that call it.
const HELPERS: [(&str, &str); 13] = [
    ("addHeaders(", include_str!("helpers/addHeaders.js")),
    ("blockWrites(", include_str!("helpers/blockWrites.js")),
    ("closeDialog(", include_str!("helpers/closeDialog.js")),
    ("fromEnvironment(", include_str!("helpers/fromEnvironment.js")),
    ("ownHosts(", include_str!("helpers/ownHosts.js")),
    ("answerDialogs(", include_str!("helpers/answerDialogs.js")),
    ("dragAway(", include_str!("helpers/dragAway.js")),
    ("dropFile(", include_str!("helpers/dropFile.js")),
    ("freshWord(", include_str!("helpers/freshWord.js")),
    ("loadPage(", include_str!("helpers/loadPage.js")),
    ("serveFolder(", include_str!("helpers/serveFolder.js")),
    ("slideTo(", include_str!("helpers/slideTo.js")),
    ("watchFailures(", include_str!("helpers/watchFailures.js")),
];

#[derive(Clone, Debug, Default)]
pub struct PlaywrightTest {
    pub name: String,
    /// The made-up words that are to be new in each run.
    pub words: Vec<String>,
    /// The start, and then each step.
    pub stops: Vec<PlaywrightStep>,
    /// For a finding, the failure that must not show.
    pub failure: Option<Failure>,
    /// Why the test lacks its last steps, if it does. It then fails at that point.
    pub cut: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct PlaywrightStep {
    pub step: Option<TranscribedStep>,
    /// The kind of window that is then on top.
    pub window: WindowKind,
    pub popups: usize,
    /// Whether that window is the browser's question before a page is left, which has no message from the app.
    pub leaves_page: bool,
    pub checks: Vec<LocatedExpectation>,
}

#[derive(Clone, Debug)]
pub struct LocatedExpectation {
    pub expectation: Expectation,
    /// The widget that it is about.
    pub found: Option<LocatedWidget>,
}

type LocatedWidget = (Selector, Locator);

/// How the app is reached. Secrets are given by the names of their environment variables.
#[derive(Clone, Debug, Default)]
pub struct PlaywrightSetup {
    /// If the address has a secret in it, this is empty and it comes from `BASE_URL`.
    pub start: Option<String>,
    /// A folder to serve at the start's origin, relative to the test file.
    pub folder: Option<String>,
    pub start_command: Option<ShellCommand>,
    pub reset_command: Option<ShellCommand>,
    pub username: Option<String>,
    pub sign_in: Vec<TranscribedStep>,
    /// What stands for the password in those steps, and the variable that holds it.
    pub password: Option<(String, String)>,
    pub header_variables: Vec<(String, String)>,
    /// This path is relative to the test file.
    pub storage_state: Option<String>,
    /// The origins that are allowed besides the start's.
    pub allowed: Vec<String>,
    /// Whether all requests to others are stopped, and not only writes.
    pub blocks_third_parties: bool,
    /// The pattern of the addresses whose failures are not the app's.
    pub tracking: String,
    /// The patterns of the exceptions that are not the app's.
    pub harmless: Vec<String>,
    /// The failures that fail no test of a suite.
    pub known: Vec<Failure>,
    pub insecure: bool,
    pub viewport: (u32, u32),
}

#[derive(Clone, Debug)]
pub enum ShellCommand {
    Line(String),
    /// The command has a secret in it, and so comes from this variable.
    Variable(&'static str),
}

impl ShellCommand {
    /// The command as an expression. `read` gives that for a variable.
    fn expression(&self, read: fn(&str) -> String) -> String {
        match self {
            Self::Line(line) => string(line),
            Self::Variable(name) => read(name),
        }
    }
}

fn from_environment(variable: &str) -> String {
    format!("fromEnvironment({})", string(variable))
}

fn block(head: &str, lines: &[String], end: &str) -> String {
    let indented: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("{head} {{\n{indented}{end}\n")
}

pub fn spec(setup: &PlaywrightSetup, scripts: &[PlaywrightTest]) -> String {
    let test = |script: &PlaywrightTest| {
        block(&format!("test({}, async ({{ page }}) =>", string(&script.name)), &body::body(script), "});")
    };
    let mut parts = preamble(setup);
    if scripts.iter().all(|script| script.failure.is_none()) {
        parts.push(verdict(setup));
    }
    parts.extend(scripts.iter().map(test));
    let code = parts.join("\n");
    let mut imports = vec!["import { expect, test } from \"@playwright/test\";"];
    if setup.reset_command.is_some() {
        imports.push("import { execSync } from \"node:child_process\";");
    }
    if setup.folder.is_some() || setup.storage_state.is_some() {
        imports.push("import path from \"node:path\";");
    }
    let mut helpers = String::new();
    for (_, source) in HELPERS.iter().filter(|(call, _)| code.contains(call)) {
        let (own, lines): (Vec<_>, Vec<_>) = source.lines().partition(|line| line.starts_with("import "));
        imports.extend(own);
        helpers += &format!("\n{}\n", lines.join("\n").trim().replace("export ", ""));
    }
    let imports = imports.iter().unique().join("\n");
    format!("{HEADER} Set BASE_URL to test another server.\n{imports}\n\n{code}{helpers}")
}

fn preamble(setup: &PlaywrightSetup) -> Vec<String> {
    let (width, height) = setup.viewport;
    let mut options = vec!["viewport: VIEWPORT".to_owned(), POSITION.to_owned()];
    if setup.insecure {
        options.push("ignoreHTTPSErrors: true".to_owned());
    }
    let password = setup.password.as_ref().map(|(_, name)| format!("process.env[{}] ?? \"\"", string(name)));
    if let (Some(username), Some(password)) = (setup.username.as_deref().map(string), &password) {
        let credentials = format!("username: {username}, password: {password}, origin: ORIGIN");
        options.push(format!("httpCredentials: {{ {credentials} }}"));
    }
    let beside = |name: &String| format!("path.resolve(path.dirname(test.info().file), {})", string(name));
    if let Some(file) = setup.storage_state.as_ref().map(beside) {
        options.push(format!("storageState: ({{}}, use) => use({file})"));
    }
    let tracking = string(&setup.tracking);
    let mut hook = vec![format!("failures = watchFailures(context, isOwn, new RegExp({tracking}, \"i\"));")];
    if let Some(command) = &setup.reset_command {
        hook.push(format!("execSync({}, {{ stdio: \"ignore\" }});", command.expression(from_environment)));
    }
    let others: String = setup.allowed.iter().map(|origin| format!(", {}", string(origin))).collect();
    hook.push("await blockWrites(context, isOwn);".to_owned());
    if setup.blocks_third_parties {
        hook.push(format!(
            "await context.route((url) => ![ORIGIN{others}].includes(url.origin), (route) => route.abort(\"blockedbyclient\"));"
        ));
    }
    if !setup.header_variables.is_empty() {
        let headers = setup.header_variables.iter();
        let mut headers =
            headers.map(|(name, variable)| format!("{}: {}", string(name), from_environment(variable)));
        hook.push(format!("await addHeaders(context, ORIGIN, {{ {} }});", headers.join(", ")));
    }
    if let Some(folder) = setup.folder.as_ref().map(beside) {
        hook.push(format!("if (!process.env.BASE_URL) await serveFolder(context, ORIGIN, {folder});"));
    }
    hook.push("await page.goto(START);".to_owned());
    if !setup.sign_in.is_empty() {
        hook.push("await signIn(page);".to_owned());
    }
    let start = match &setup.start {
        Some(start) => format!("process.env.BASE_URL ?? {}", string(start)),
        None => from_environment("BASE_URL"),
    };
    let constants = [
        format!("const START = {start};"),
        "const ORIGIN = new URL(START).origin;".to_owned(),
        format!("const VIEWPORT = {{ width: {width}, height: {height} }};"),
        format!("const isOwn = ownHosts([ORIGIN{others}]);"),
        "/** @type {ReturnType<typeof watchFailures>} */\nlet failures;\n".to_owned(),
    ];
    let mut parts = vec![
        constants.join("\n"),
        format!("test.use({{ {} }});\n", options.join(", ")),
        block("test.beforeEach(async ({ context, page }) =>", &hook, "});"),
    ];
    if !setup.sign_in.is_empty() {
        let mut lines = body::plain_steps(&setup.sign_in);
        if let (Some((hidden, _)), Some(password)) = (&setup.password, &password) {
            let (literal, spliced) = (string(hidden), format!("\" + ({password}) + \""));
            lines =
                lines.iter().map(|line| line.replace(&literal, password).replace(hidden, &spliced)).collect();
        }
        let head = "/** @param {import(\"@playwright/test\").Page} page */\nasync function signIn(page)";
        parts.push(block(head, &lines, "}"));
    }
    parts
}

/// Returns the hook that fails a test at an uncaught exception or a 5xx.
fn verdict(setup: &PlaywrightSetup) -> String {
    let known = setup.known.iter().filter_map(failures::of_known).map(|pattern| format!("/{pattern}/,"));
    let harmless = setup.harmless.iter().map(|pattern| string(&format!("^exception.*({pattern})")));
    let harmless = harmless.map(|source| format!("new RegExp({source}, \"i\"),"));
    let patterns: String = known.chain(harmless).map(|line| format!("  {line}\n")).collect();
    let check = [
        r"const isNew = (each) => /^exception |^http .* 5\d\d$/.test(each) && !KNOWN.some((known) => known.test(each));".to_owned(),
        "expect(await failures(100, isNew)).toEqual([]);".to_owned(),
    ];
    let hook = block("test.afterEach(async () =>", &check, "});");
    format!(
        "/** The failures that the app had before, and the browser's own errors. */\nconst KNOWN = [\n{patterns}];\n\n{hook}"
    )
}

/// Writes `playwright.config.js`. Tests that share a server run one at a time.
pub fn config(setup: &PlaywrightSetup) -> String {
    let mut lines = vec![
        "outputDir: \"test-results\",".to_owned(),
        "workers: 1,".to_owned(),
        "timeout: 60_000,".to_owned(),
        "use: { launchOptions: { executablePath: process.env.CHROME }, actionTimeout: 10_000 },".to_owned(),
    ];
    if let Some(command) = &setup.start_command {
        let command = command.expression(|name| format!("process.env.{name}"));
        let url = setup.start.as_deref().map_or("process.env.BASE_URL".to_owned(), string);
        let options =
            format!("command: {command}, cwd: process.cwd(), url: {url}, reuseExistingServer: true");
        lines.push(format!("webServer: {{ {options} }},"));
    }
    let head = "import { defineConfig } from \"@playwright/test\";\n\n// Set CHROME to the path of a browser other than Playwright's own.\nexport default defineConfig(";
    block(head, &lines, "});").replace("( {", "({")
}
