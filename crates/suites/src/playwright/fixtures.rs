//! Writes what every test relies on: how the app is reached and guarded, and what fails a test besides its own checks.

use itertools::Itertools;

use super::literals::string;
use super::{PlaywrightSetup, ShellCommand, block, body, failures};

/// The app is told the same position as it was when the tests were made.
const POSITION: [&str; 3] = [
    "// An app that asks for the position gets this one, and no prompt.",
    "permissions: [\"geolocation\"],",
    "geolocation: { latitude: 38.7223, longitude: -9.1393 },",
];
pub const TAKES_PAGE: &str = "@param {import(\"@playwright/test\").Page} page";

impl ShellCommand {
    /// The command as an expression. `read` gives that for a variable.
    pub(super) fn expression(&self, read: fn(&str) -> String) -> String {
        match self {
            Self::Line(line) => string(line),
            Self::Variable(name) => read(name),
        }
    }
}

fn from_environment(variable: &str) -> String {
    format!("fromEnvironment({})", string(variable))
}

/// A file in the folder of the test that is running.
fn beside_test(name: &str) -> String {
    format!("path.resolve(path.dirname(test.info().file), {})", string(name))
}

pub fn signed_in_state() -> String {
    beside_test(".auth/user.json")
}

pub fn given_state(setup: &PlaywrightSetup) -> Option<String> {
    setup.storage_state.as_deref().map(beside_test)
}

fn password(setup: &PlaywrightSetup) -> Option<String> {
    setup.password.as_ref().map(|(_, name)| from_environment(name))
}

/// `has_verdict` says whether a test fails at any exception or 5xx that is not known.
pub fn fixtures(setup: &PlaywrightSetup, has_verdict: bool) -> String {
    let start = match &setup.start {
        Some(start) => format!("process.env.BASE_URL ?? {}", string(start)),
        None => from_environment("BASE_URL"),
    };
    let (width, height) = setup.viewport;
    let constants = [
        format!("export const START = {start};"),
        "const ORIGIN = new URL(START).origin;".to_owned(),
        format!("export const VIEWPORT = {{ width: {width}, height: {height} }};"),
        format!("const isOwn = ownHosts({});", origins(setup)),
        "/** Requests to these addresses, such as analytics and fonts, may fail. */".to_owned(),
        format!("const TRACKING = new RegExp({}, \"i\");\n", string(&setup.tracking)),
    ];
    let (watching, about) = (
        watching(setup, has_verdict),
        "// Guards each test, and listens for the app's exceptions and failed requests.",
    );
    let fixture = block("failures: [async ({ context }, use) => ", &watching, "}, { auto: true }],");
    let members = [options(setup), vec![about.to_owned(), fixture.trim_end().to_owned()]].concat();
    let test = block("export const test = base.extend(", &members, "});");
    let parts = [
        Some(constants.join("\n")),
        has_verdict.then(|| known(setup)),
        Some(test),
        Some(open_app(setup)),
        sign_in(setup),
    ];
    parts.into_iter().flatten().join("\n")
}

fn origins(setup: &PlaywrightSetup) -> String {
    format!("[ORIGIN{}]", setup.allowed.iter().map(|origin| format!(", {}", string(origin))).join(""))
}

fn options(setup: &PlaywrightSetup) -> Vec<String> {
    let mut options = ["baseURL: START,", "viewport: VIEWPORT,"]
        .into_iter()
        .chain(POSITION)
        .map(str::to_owned)
        .collect_vec();
    if setup.insecure {
        options.push("ignoreHTTPSErrors: true,".to_owned());
    }
    // An app that has no form to sign in may ask by HTTP.
    if let (Some(username), Some((_, variable))) = (&setup.username, &setup.password) {
        let credentials =
            format!("username: {}, password: process.env[{}] ?? \"\"", string(username), string(variable));
        options.push("// For a server that asks for HTTP authentication.".to_owned());
        options.push(format!("httpCredentials: {{ {credentials}, origin: ORIGIN }},"));
    }
    let state = if setup.shares_sign_in { Some(signed_in_state()) } else { given_state(setup) };
    options.extend(state.map(|file| format!("storageState: ({{}}, use) => use({file}),")));
    options
}

fn watching(setup: &PlaywrightSetup, has_verdict: bool) -> Vec<String> {
    let mut lines = vec!["const failures = watchFailures(context, isOwn, TRACKING);".to_owned()];
    if let Some(command) = &setup.reset_command {
        lines.push(format!("execSync({}, {{ stdio: \"ignore\" }});", command.expression(from_environment)));
    }
    lines.push("await blockWrites(context, isOwn);".to_owned());
    if setup.blocks_third_parties {
        let is_other = format!("(url) => !{}.includes(url.origin)", origins(setup));
        lines.push(format!("await context.route({is_other}, (route) => route.abort(\"blockedbyclient\"));"));
    }
    if !setup.header_variables.is_empty() {
        let header =
            |(name, variable): &(String, String)| format!("{}: {}", string(name), from_environment(variable));
        lines.push(format!(
            "await addHeaders(context, ORIGIN, {{ {} }});",
            setup.header_variables.iter().map(header).join(", ")
        ));
    }
    if let Some(folder) = setup.folder.as_deref().map(beside_test) {
        lines.push(format!("if (!process.env.BASE_URL) await serveFolder(context, ORIGIN, {folder});"));
    }
    lines.push("await use(failures);".to_owned());
    if has_verdict {
        lines.push(
            "expect(await failures(100, isNew), \"new exceptions and server errors\").toEqual([]);"
                .to_owned(),
        );
    }
    lines
}

fn known(setup: &PlaywrightSetup) -> String {
    let known = setup.known.iter().filter_map(failures::of_known).map(|pattern| format!("/{pattern}/,"));
    let harmless = setup.harmless.iter().map(|pattern| string(&format!("^exception.*({pattern})")));
    let harmless = harmless.map(|source| format!("new RegExp({source}, \"i\"),"));
    let patterns: String = known.chain(harmless).map(|line| format!("  {line}\n")).collect();
    let is_new = r"const isNew = (failure) => /^exception |^http .* 5\d\d$/.test(failure) && !KNOWN.some((known) => known.test(failure));";
    format!(
        "/** These fail no test: what the app was known to do, and what a browser throws when a page is left or a permission is missing. */\nconst KNOWN = [\n{patterns}];\n{is_new}\n"
    )
}

fn open_app(setup: &PlaywrightSetup) -> String {
    let mut lines = vec!["await page.goto(START);".to_owned()];
    match setup.sign_in.first().and_then(body::target_of) {
        Some(first) if setup.shares_sign_in => {
            lines.push("// The stored session may have ended.".to_owned());
            lines.push(format!("if (await {first}.isVisible()) await signIn(page);"));
        }
        _ if !setup.sign_in.is_empty() => lines.push("await signIn(page);".to_owned()),
        _ => {}
    }
    block(&format!("/** {TAKES_PAGE} */\nexport async function openApp(page) "), &lines, "}")
}

fn sign_in(setup: &PlaywrightSetup) -> Option<String> {
    let mut lines = body::plain_steps(Some(&setup.sign_in).filter(|steps| !steps.is_empty())?);
    if let (Some((hidden, _)), Some(password)) = (&setup.password, password(setup)) {
        let (literal, spliced) = (string(hidden), format!("\" + {password} + \""));
        lines =
            lines.iter().map(|line| line.replace(&literal, &password).replace(hidden, &spliced)).collect();
    }
    Some(block(&format!("/** {TAKES_PAGE} */\nexport async function signIn(page) "), &lines, "}"))
}
