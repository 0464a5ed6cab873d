//! Writes tests as a file for `@playwright/test`, which needs nothing else of statewalk.
//!
//! Each [`PlaywrightTest`] has just been taken on the app, where the page said how Playwright would find each widget.
//! Whatever Playwright could not see there is left out rather than guessed at.

mod body;
mod failures;
mod literals;
mod statements;
mod transcribing;

use statewalk_ui::{Expectation, Failure, Locator, Selector, TranscribedStep, WindowKind};

pub use failures::can_judge;
use literals::string;
pub use transcribing::{transcribe, transcribe_finding};

/// A file that begins like this may be written again by statewalk.
pub const HEADER: &str = "// Written by statewalk.";

/// Each is copied into the files that call it.
const HELPERS: [(&str, &str); 12] = [
    ("addHeaders(", include_str!("helpers/addHeaders.js")),
    ("blockWrites(", include_str!("helpers/blockWrites.js")),
    ("closeDialog(", include_str!("helpers/closeDialog.js")),
    ("fromEnvironment(", include_str!("helpers/fromEnvironment.js")),
    ("ownHosts(", include_str!("helpers/ownHosts.js")),
    ("answerDialogs(", include_str!("helpers/answerDialogs.js")),
    ("dragAway(", include_str!("helpers/dragAway.js")),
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
    /// Whether that window is the browser's question before a page is left, which has no message from the app.
    pub leaves_page: bool,
    pub checks: Vec<LocatedExpectation>,
}

#[derive(Clone, Debug)]
pub struct LocatedExpectation {
    pub expectation: Expectation,
    /// The widget that it is about.
    pub found: Option<(Selector, Locator)>,
}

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
        imports.extend(own.into_iter().filter(|line| !imports.contains(line)).collect::<Vec<_>>());
        helpers += &format!("\n{}\n", lines.join("\n").trim().replace("export ", ""));
    }
    format!("{HEADER} Set BASE_URL to test another server.\n{}\n\n{code}{helpers}", imports.join("\n"))
}

fn preamble(setup: &PlaywrightSetup) -> Vec<String> {
    let (width, height) = setup.viewport;
    let mut options = vec!["viewport: VIEWPORT,".to_owned()];
    if setup.insecure {
        options.push("ignoreHTTPSErrors: true,".to_owned());
    }
    if let (Some(username), Some((_, variable))) = (&setup.username, &setup.password) {
        let (username, variable) = (string(username), string(variable));
        options.push(format!(
            "httpCredentials: {{ username: {username}, password: process.env[{variable}] ?? \"\", origin: ORIGIN }},"
        ));
    }
    let beside = |name: &String| format!("path.resolve(path.dirname(test.info().file), {})", string(name));
    options.extend(
        setup.storage_state.iter().map(|file| format!("storageState: ({{}}, use) => use({}),", beside(file))),
    );
    let mut hook = vec![format!(
        "failures = watchFailures(context, isOwn, new RegExp({}, \"i\"));",
        string(&setup.tracking)
    )];
    if let Some(command) = &setup.reset_command {
        let command = match command {
            ShellCommand::Line(line) => string(line),
            ShellCommand::Variable(name) => format!("fromEnvironment({})", string(name)),
        };
        hook.push(format!("execSync({command}, {{ stdio: \"ignore\" }});"));
    }
    let others: String = setup.allowed.iter().map(|origin| format!(", {}", string(origin))).collect();
    hook.push("await blockWrites(context, isOwn);".to_owned());
    if setup.blocks_third_parties {
        hook.push(format!(
            "await context.route((url) => ![ORIGIN{others}].includes(url.origin), (route) => route.abort(\"blockedbyclient\"));"
        ));
    }
    if !setup.header_variables.is_empty() {
        let header = |(name, variable): &(String, String)| {
            format!("{}: fromEnvironment({})", string(name), string(variable))
        };
        let headers: Vec<_> = setup.header_variables.iter().map(header).collect();
        hook.push(format!("await addHeaders(context, ORIGIN, {{ {} }});", headers.join(", ")));
    }
    hook.extend(setup.folder.iter().map(|folder| {
        format!("if (!process.env.BASE_URL) await serveFolder(context, ORIGIN, {});", beside(folder))
    }));
    hook.push("await page.goto(START);".to_owned());
    if !setup.sign_in.is_empty() {
        hook.push("await signIn(page);".to_owned());
    }
    let start = match &setup.start {
        Some(start) => format!("process.env.BASE_URL ?? {}", string(start)),
        None => "fromEnvironment(\"BASE_URL\")".to_owned(),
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
        format!("test.use({{ {} }});\n", options.join(" ").trim_end_matches(',')),
        block("test.beforeEach(async ({ context, page }) =>", &hook, "});"),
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

/// Returns the hook that fails a test at an uncaught exception or a 5xx.
fn verdict(setup: &PlaywrightSetup) -> String {
    let known = setup.known.iter().filter_map(failures::of_known).map(|pattern| format!("/{pattern}/,"));
    let harmless = setup
        .harmless
        .iter()
        .map(|pattern| format!("new RegExp({}, \"i\"),", string(&format!("^exception.*({pattern})"))));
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
    lines.extend(setup.start_command.iter().map(|command| {
        let command = match command {
            ShellCommand::Line(line) => string(line),
            ShellCommand::Variable(name) => format!("process.env.{name}"),
        };
        let url = setup.start.as_deref().map_or("process.env.BASE_URL".to_owned(), string);
        format!(
            "webServer: {{ command: {command}, cwd: process.cwd(), url: {url}, reuseExistingServer: true }},"
        )
    }));
    let head = "import { defineConfig } from \"@playwright/test\";\n\n// Set CHROME to the path of a browser other than Playwright's own.\nexport default defineConfig(";
    block(head, &lines, "});").replace("( {", "({")
}
