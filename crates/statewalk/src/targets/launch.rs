//! Starts an app's servers and its driver, and works out the session's settings that follow from its options.

use std::env;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use statewalk_drivers::chromium::{BrowserSource, open_page};
use statewalk_drivers::status_of;
use statewalk_drivers::web::{self, StorageState};
use statewalk_engine::{Account, Avoid, Launcher, Server, Settings};
use statewalk_ui::{Cancel, Wildcard};
use url::Url;

use super::browser::BrowserChoice;
use super::file_server::FileServer;
use super::hooks::{HookProcess, start_server};
use super::{AppUnderTest, Target, desktop, mobile};
use crate::files::text;
use crate::settings::AppOptions;
use crate::{Error, Result};

/// A stored value shorter than this is a preference, and hiding it would garble the app's text.
const SHORTEST_TOKEN: usize = 12;

/// The servers that statewalk started for an app. Dropping this ends them.
#[derive(Default)]
pub struct StartedServers {
    _files: Option<FileServer>,
    dev: Option<HookProcess>,
}

impl StartedServers {
    /// Whether the `start` command was run, which it is not for a server that already listens.
    pub fn has_start_command(&self) -> bool {
        self.dev.is_some()
    }
}

/// Checks all input before it starts anything, as [`web_app`] does.
pub fn native_app(app: &AppUnderTest, cancel: &Cancel) -> Result<(Launcher, Settings, StartedServers)> {
    let AppUnderTest { target, options, needs } = app;
    let is_attached = matches!(target, Target::Attached(_));
    let conflicts = [
        (options.start.is_some(), "--start is for web apps, and the target is a program"),
        (
            target.is_desktop() && options.browser.webdriver.is_some(),
            "a program on this machine takes no --webdriver; for Appium, name it in --capabilities",
        ),
        (needs.coverage, "--coverage counts JavaScript, and the target is a program"),
        (
            options.browser.headed && cfg!(target_os = "linux") && matches!(target, Target::Program(_)),
            "a private desktop has no screen; to watch, start the program yourself and use --attach",
        ),
        (is_attached && options.job_count() > 1, "an attached program takes only one job"),
    ];
    if let Some((_, conflict)) = conflicts.iter().find(|(holds, _)| *holds) {
        return Err(Error::usage(*conflict));
    }
    // statewalk could not start an attached program again.
    let exits: &[&str] = if is_attached { &["quit", "exit"] } else { &[] };
    let exits = exits.iter().map(|&name| Avoid { control: Some(Wildcard(name.to_owned())), url: None });
    let avoid = exits.chain(options.avoid.clone()).collect();
    let settings = Settings { account: account(options)?, avoid, ..Settings::default() };
    let launcher = if target.is_desktop() { desktop::launcher } else { mobile::launcher };
    Ok((launcher(app, cancel)?, settings, StartedServers::default()))
}

pub fn web_app(app: &AppUnderTest, cancel: &Cancel) -> Result<(Launcher, Settings, StartedServers)> {
    let AppUnderTest { target, options, needs } = app;
    let (account, mut headers) = (account(options)?, headers(options)?);
    let mut storage = options.storage_state.as_deref().map(storage_state).transpose()?.unwrap_or_default();
    let allowed = options.allow_origin.iter().map(|text| origin(text)).collect::<Result<Vec<_>, _>>()?;
    let choice = BrowserChoice::new(app)?;
    let (start, files) = match &choice {
        BrowserChoice::Chromium(BrowserSource::OpenPage(address)) => (open_page(address)?, None),
        _ => target.open()?,
    };
    let dev = options.start.as_ref().map(|line| start_server(line, &start, cancel)).transpose()?.flatten();

    let is_credential = |name: &str| {
        let words = ["auth", "token", "key", "cookie", "secret", "session"];
        words.iter().any(|word| name.to_lowercase().contains(word))
            || options.header_variables.contains_key(name)
    };
    let credentials: Vec<&str> =
        headers.iter().filter(|(name, _)| is_credential(name)).map(|(_, value)| value.as_str()).collect();
    let basic = account.as_ref().map(|account| (account.username.clone(), account.password.clone()));
    let basic = basic.filter(|(_, password)| !password.is_empty());
    let is_insecure = options.insecure;
    let status = move |url: &_, limit| status_of(url, is_insecure, limit);
    let is_open_page = matches!(choice, BrowserChoice::Chromium(BrowserSource::OpenPage(_)));
    let has_given_session =
        !credentials.is_empty() || options.storage_state.is_some() || (is_open_page && account.is_none());
    let settings = Settings {
        account,
        has_given_session,
        secrets: session_secrets(&credentials, &storage, basic.as_ref()),
        server: if files.is_some() { None } else { Server::at(&start, Arc::new(status)) },
        origins: allowed.iter().chain([&start]).map(Url::origin).collect(),
        avoid: options.avoid.clone(),
        ..Settings::default()
    };
    // Chromium replaces this header as soon as the app has set any cookie. A page that is open gets no storage state.
    for (_, cookies) in
        headers.extract_if(.., |(name, _)| name.eq_ignore_ascii_case("cookie") && !is_open_page)
    {
        storage.add_cookies(&cookies, &start);
    }
    let defaults = web::Settings::new(start);
    let browser = web::Settings {
        arguments: options.browser.arguments.clone(),
        allowed,
        avoided: options.avoid.iter().filter_map(|rule| rule.address().cloned()).collect(),
        block_third_party: options.block_third_party,
        headed: options.browser.headed,
        insecure: options.insecure,
        headers,
        credentials: basic,
        storage,
        hang_after: options.hang_after.unwrap_or(defaults.hang_after),
        coverage: needs.coverage,
        bounds: needs.bounds,
        ids: needs.ids,
        patient: needs.patient,
        ..defaults
    };
    if let Some(pattern) = browser.avoided.iter().find(|pattern| pattern.matches(browser.start.as_str())) {
        return Err(usage!("the avoid rule for {:?} forbids the target itself", pattern.0));
    }
    Ok((choice.launcher(browser, cancel.clone()), settings, StartedServers { _files: files, dev }))
}

/// The texts that would give the session away if the app showed them.
fn session_secrets(
    headers: &[&str],
    storage: &StorageState,
    basic: Option<&(String, String)>,
) -> Vec<String> {
    let values = headers.iter().copied().chain(storage.values());
    let words = values.flat_map(|value| value.split([' ', ';', '=', '"']));
    let tokens = words.filter(|token| token.len() >= SHORTEST_TOKEN);
    let whole = headers.iter().copied().filter(|value| value.len() > 3);
    let basic = basic.map(|(username, password)| BASE64_STANDARD.encode(format!("{username}:{password}")));
    tokens.chain(whole).map(str::to_owned).chain(basic).collect()
}

fn account(options: &AppOptions) -> Result<Option<Account>> {
    let password = options.password_env.as_ref().map(|name| variable(name, "--password-env")).transpose()?;
    let steps = options.sign_in.clone();
    if password.is_none() && steps.is_empty() {
        let lack = "--username needs --password-env, the name of a variable that holds the password";
        return if options.username.is_some() { Err(Error::usage(lack)) } else { Ok(None) };
    }
    let username = options.username.clone().unwrap_or_default();
    Ok(Some(Account { username, password: password.unwrap_or_default(), steps }))
}

/// What was given in place of a name may be the secret itself, so only a likely name is repeated.
fn variable(name: &str, source: &str) -> Result<String> {
    env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
        let is_name = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let named =
            if is_name { format!("${name}, which {source} names,") } else { format!("that {source} names") };
        usage!("the environment variable {named} is not set")
    })
}

fn headers(options: &AppOptions) -> Result<Vec<(String, String)>> {
    let mut headers = options.headers.clone();
    for (name, holder) in &options.header_variables {
        headers.insert(name.clone(), variable(holder, &format!("the header {name}"))?.trim().to_owned());
    }
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match headers.iter().find(|(name, value)| !is_name(name) || value.contains(char::is_control)) {
        Some((name, _)) => Err(usage!("the header {name:?} has a character that HTTP does not allow")),
        None => Ok(headers.into_iter().collect()),
    }
}

/// The parser's own message is left out, since it could quote a cookie.
fn storage_state(path: &Path) -> Result<StorageState> {
    serde_json::from_str(&text::read(path)?).map_err(|error| {
        usage!("{}:{}:{}: this is not a Playwright storage state, which is JSON with `cookies` (each with name, value and domain) and `origins`",
            path.display(),
            error.line(),
            error.column())
    })
}

fn origin(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        usage!("{text:?} is not an origin; --allow-origin takes one such as https://login.example.com")
    })
}
