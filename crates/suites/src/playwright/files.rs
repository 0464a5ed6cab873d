//! Lays the tests out as one file, or as a project with a file for each area.

use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use regex::Regex;
use statewalk_ui::Gesture;
use statewalk_ui::text::words;

use super::fixtures::{fixtures, given_state, signed_in_state};
use super::literals::{string, title};
use super::tasks::{SharedTask, share_tasks};
use super::{HEADER, PlaywrightSetup, PlaywrightTest, block, body};

pub const SIGN_IN_FILE: &str = "auth.setup.js";
/// The folder of all that is no test. It keeps these files apart from the user's own.
const SUPPORT: &str = "statewalk";

/// Each is copied into the files that call it.
const HELPERS: [&str; 16] = [
    include_str!("helpers/addHeaders.js"),
    include_str!("helpers/answerDialogs.js"),
    include_str!("helpers/blockWrites.js"),
    include_str!("helpers/closeDialog.js"),
    include_str!("helpers/dragAway.js"),
    include_str!("helpers/dropFile.js"),
    include_str!("helpers/fromEnvironment.js"),
    include_str!("helpers/numberIn.js"),
    include_str!("helpers/ownHosts.js"),
    include_str!("helpers/serveFolder.js"),
    include_str!("helpers/slideTo.js"),
    include_str!("helpers/uniqueKey.js"),
    include_str!("helpers/waitForPage.js"),
    include_str!("helpers/waitForSaving.js"),
    include_str!("helpers/waitForScripts.js"),
    include_str!("helpers/watchFailures.js"),
];

/// What code may use of Node.js, and the import that it then needs.
const BUILT_IN: [(&str, &str); 4] = [
    ("execSync(", "import { execSync } from \"node:child_process\";"),
    ("fs.", "import fs from \"node:fs\";"),
    ("path.", "import path from \"node:path\";"),
    ("process.env", "import process from \"node:process\";"),
];

static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^export (?:async )?(?:function|const) (\w+)").expect("the pattern is fixed")
});
/// A string, so that the app's text in it is not taken for code.
static STRING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\\n]|\\.)*"|(?m:^ *(?://|/?\*).*$)"#).expect("the pattern is fixed")
});

pub enum ProjectFile {
    /// The tests of one area. The name has no extension.
    Spec { name: String, code: String },
    /// A file with this path from the project's folder.
    Support { path: String, code: String },
}

fn uses(code: &str, name: &str) -> bool {
    let code = STRING.replace_all(code, "");
    let is_whole = |(start, _): (usize, &str)| {
        let ends_word = !name.ends_with(char::is_alphanumeric)
            || !code[start + name.len()..].starts_with(char::is_alphanumeric);
        ends_word
            && !code[..start]
                .ends_with(|c: char| c.is_alphanumeric() || (c == '.' && !code[..start].ends_with("...")))
    };
    code.match_indices(name).any(is_whole)
}

/// The import of those of a module's exports that the code uses.
fn import(code: &str, module: &str, from: &str) -> Option<String> {
    let names = EXPORT.captures_iter(module).map(|found| found.extract::<1>().1[0]);
    let names = names.filter(|name| uses(code, name)).sorted().join(", ");
    (!names.is_empty()).then(|| format!("import {{ {names} }} from {};", string(from)))
}

/// The code with its header and imports. `modules` has the code and the path of each that it may use.
fn file(code: &str, modules: &[(&str, String)]) -> String {
    let own = [("expect", "expect"), ("base.extend", "test as base")]
        .into_iter()
        .filter(|(name, _)| uses(code, name));
    let own = Some(own.map(|(_, import)| import).join(", ")).filter(|names| !names.is_empty());
    let own = own.map(|names| format!("import {{ {names} }} from \"@playwright/test\";"));
    let built_in =
        BUILT_IN.into_iter().filter(|(name, _)| uses(code, name)).map(|(_, import)| import.to_owned());
    let others = modules.iter().filter_map(|(module, path)| import(code, module, path));
    let imports: String = own.into_iter().chain(built_in).chain(others).map(|line| line + "\n").collect();
    format!("{HEADER}\n{imports}\n{code}")
}

/// The helpers that the code calls, without their imports.
fn helpers(code: &str) -> String {
    let called = HELPERS.into_iter().filter(|helper| import(code, helper, "").is_some());
    called
        .map(|helper| {
            helper.lines().filter(|line| !line.starts_with("import ")).join("\n").trim().to_owned() + "\n"
        })
        .join("\n")
}

fn tests(scripts: &[(&PlaywrightTest, Vec<String>)]) -> String {
    let test = |(script, lines): &(&PlaywrightTest, Vec<String>)| {
        let fixtures =
            if lines.iter().any(|line| uses(line, "failures")) { "page, failures" } else { "page" };
        block(&format!("test({}, async ({{ {fixtures} }}) => ", title(&script.name)), lines, "});")
    };
    let opening = block("test.beforeEach(async ({ page }) => ", &["await openApp(page);".to_owned()], "});");
    std::iter::once(opening).chain(scripts.iter().map(test)).join("\n")
}

/// One file that needs no other.
pub fn spec(setup: &PlaywrightSetup, scripts: &[PlaywrightTest]) -> String {
    let (bodies, tasks) = share_tasks(scripts);
    let setup = PlaywrightSetup { shares_sign_in: false, ..setup.clone() };
    let fixtures = fixtures(&setup, scripts.iter().all(|script| script.failure.is_none()));
    let tests = tests(&scripts.iter().zip(bodies).collect_vec());
    let code = [fixtures, tests].into_iter().chain(tasks.into_iter().map(|task| task.code)).join("\n");
    let code = format!("{code}\n{}", helpers(&code));
    file(code.replace("\nexport ", "\n").trim_start_matches("export "), &[])
}

pub fn project(setup: &PlaywrightSetup, scripts: &[PlaywrightTest]) -> Vec<ProjectFile> {
    let (bodies, tasks) = share_tasks(scripts);
    let mut areas = IndexMap::<String, Vec<_>>::new();
    for (script, body) in scripts.iter().zip(bodies) {
        let name = words(&script.area).take(6).join("-").to_lowercase();
        areas
            .entry(if name.is_empty() { SUPPORT.to_owned() } else { name })
            .or_default()
            .push((script, body));
    }
    let mut specs = areas.into_iter().map(|(name, scripts)| (name, tests(&scripts))).collect_vec();
    let mut steps = Vec::new();
    for SharedTask { name, code } in tasks {
        match specs.iter_mut().filter(|(_, spec)| uses(spec, &name)).exactly_one() {
            Ok((_, spec)) => *spec += &format!("\n{}", code.replace("\nexport ", "\n")),
            Err(_) => steps.push(code),
        }
    }
    let (fixtures, steps, signing_in) = (fixtures(setup, true), steps.join("\n"), signing_in(setup));
    let helpers = helpers(&specs.iter().map(|(_, code)| code).chain([&fixtures, &steps]).join("\n"));
    let support = [("helpers.js", &helpers), ("fixtures.js", &fixtures), ("steps.js", &steps)];
    let modules = |folder: &str, most| {
        support
            .iter()
            .take(most)
            .map(|(name, code)| (code.as_str(), format!("{folder}/{name}")))
            .collect_vec()
    };
    let from_tests = modules(&format!("./{SUPPORT}"), support.len());
    // Each of these uses only those before it.
    let written = support.iter().enumerate().filter(|(_, (_, code))| !code.is_empty());
    let written = written.map(|(place, (name, code))| ProjectFile::Support {
        path: format!("{SUPPORT}/{name}"),
        code: file(code, &modules(".", place)),
    });
    let signing_in = signing_in
        .map(|code| ProjectFile::Support { path: SIGN_IN_FILE.to_owned(), code: file(&code, &from_tests) });
    let specs =
        specs.into_iter().map(|(name, code)| ProjectFile::Spec { name, code: file(&code, &from_tests) });
    written.chain(signing_in).chain(specs).collect()
}

/// The set-up project's one test. The state holds a session, so its folder keeps itself out of version control.
fn signing_in(setup: &PlaywrightSetup) -> Option<String> {
    let mut typed = setup
        .sign_in
        .iter()
        .filter(|taken| setup.shares_sign_in && matches!(taken.step.gesture, Gesture::Type { .. }));
    let last_field = body::target_of(typed.next_back()?)?;
    let state = given_state(setup)
        .map_or("{ cookies: [], origins: [] }".to_owned(), |file| format!("({{}}, use) => use({file})"));
    let lines = [
        "await page.goto(START);".to_owned(),
        "await signIn(page);".to_owned(),
        format!("await expect({last_field}).toBeHidden();\n"),
        format!("const file = {};", signed_in_state()),
        "await page.context().storageState({ path: file });".to_owned(),
        "fs.writeFileSync(path.join(path.dirname(file), \".gitignore\"), \"*\\n\");".to_owned(),
    ];
    Some(format!(
        "test.use({{ storageState: {state} }});\n\n{}",
        block("test(\"Sign in\", async ({ page }) => ", &lines, "});")
    ))
}

/// What Playwright waits for once it has started the server. An address counts only if it answers below 404, which a start
/// page that fails does not, so a port on this machine is better.
fn readiness(setup: &PlaywrightSetup) -> String {
    let start = setup.start.as_deref();
    let hosts = ["http://localhost:", "http://127.0.0.1:"];
    let local =
        hosts.iter().find_map(|host| start?.strip_prefix(host)?.split('/').next()?.parse::<u16>().ok());
    let url = start.map_or("process.env.BASE_URL".to_owned(), string);
    match local {
        Some(port) => format!("port: {port}"),
        None if setup.insecure => format!("url: {url}, ignoreHTTPSErrors: true"),
        None => format!("url: {url}"),
    }
}

/// Writes `playwright.config.js`. Tests that share a server run one at a time.
pub fn config(setup: &PlaywrightSetup) -> String {
    let mut lines = vec![
        "outputDir: \"test-results\",".to_owned(),
        "// No test depends on another, but one that counts a list needs the server to itself.".to_owned(),
        "workers: 1,".to_owned(),
        "timeout: 60_000,".to_owned(),
        "expect: { timeout: 10_000 },".to_owned(),
        "use: { launchOptions: { executablePath: process.env.CHROME }, actionTimeout: 10_000 },".to_owned(),
    ];
    if setup.shares_sign_in {
        let setting_up = format!("{{ name: \"setup\", testMatch: {} }}", string(SIGN_IN_FILE));
        lines.push(format!(
            "projects: [\n  {setting_up},\n  {{ name: \"tests\", dependencies: [\"setup\"] }},\n],"
        ));
    }
    if let Some(command) = &setup.start_command {
        let command = command.expression(|name| format!("process.env.{name}"));
        let options = format!(
            "command: {command}, cwd: process.cwd(), {}, reuseExistingServer: true",
            readiness(setup)
        );
        lines.push(format!("webServer: {{ {options} }},"));
    }
    let mut about = "// Set BASE_URL to test another server, and CHROME to the path of a browser other than Playwright's own.".to_owned();
    if let Some((_, variable)) = &setup.password {
        about += &format!("\n// The variable {} must hold the password.", string(variable));
    }
    if setup.reset_command.is_none() && setup.folder.is_none() {
        about += "\n// The tests leave their records behind, so use a server whose data can be thrown away.";
    }
    block(
        &format!(
            "import {{ defineConfig }} from \"@playwright/test\";\n\n{about}\nexport default defineConfig("
        ),
        &lines,
        "});",
    )
}
