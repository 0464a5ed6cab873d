//! Turns a target and its options into a running app.

use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use statewalk_drivers::chromium::{Venue, open_page};
use statewalk_drivers::status_of;
use statewalk_drivers::web::{self, StorageState, is_loopback};
use statewalk_explore::{Account, App, Avoid, Launcher, Settings};
use statewalk_ui::{Cancel, Wildcard};
use url::Url;

use crate::credentials::telltales_in;
use crate::hooks::{Hook, server_reset, start_server};
use crate::options::AppOptions;
use crate::remote::Engine;
use crate::serve::Server;
use crate::target::Target;
use crate::{Error, desktop, mobile, text_file};

/// A stored value shorter than this is a preference, and hiding it would garble the app's text.
const SHORTEST_TOKEN: usize = 12;

/// The servers that statewalk started for an app. Dropping this ends them.
pub struct Servers {
    _files: Option<Server>,
    _dev: Option<Hook>,
}

/// Why using the target needs the user's word, if it does.
pub fn risk(target: &Target, options: &AppOptions) -> Option<String> {
    match target {
        Target::Url(url) if Url::parse(url).is_ok_and(|url| !is_loopback(&url)) => {
            Some(format!("{target} is not on this machine"))
        }
        Target::Attached(name) => Some(format!("{name} runs with your own files and no sandbox")),
        Target::OpenPage(_) => Some(format!("{target} has your own data")),
        Target::Android(package) if options.webdriver.is_none() => mobile::risk(package),
        Target::Android(_) | Target::Appium(_) => {
            Some(format!("Appium clears the data of {target} on whichever device it has"))
        }
        _ => None,
    }
}

/// Made-up names must differ from those of any earlier replay or test, which the server may have kept.
pub fn unused_seed() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// Checks all input before it starts anything. The settings hold what follows from the options.
pub fn launch(
    target: &Target,
    options: &AppOptions,
    cancel: &Cancel,
) -> Result<(App, Settings, Servers), Error> {
    if let Some(risk) = (!options.yes).then(|| risk(target, options)).flatten() {
        return Err(Error::usage(format!(
            "{risk}, and statewalk presses every button, Delete too; add --yes if its data can be lost"
        )));
    }
    let (launcher, mut settings, servers) = if target.is_desktop() || target.is_on_device() {
        with_no_browser(target, options, cancel)?
    } else {
        in_browser(target, options, cancel)?
    };
    settings.warn = options.warn;
    for text in options.start.iter().chain(&options.reset).chain([&target.text()]) {
        settings.secrets.extend(telltales_in(text));
    }
    let app = App {
        driver: launcher()?,
        launch_another: Some(launcher),
        reset_server: options.reset.clone().map(|line| server_reset(line, cancel.clone())),
        cancel: cancel.clone(),
    };
    Ok((app, settings, servers))
}

fn with_no_browser(
    target: &Target,
    options: &AppOptions,
    cancel: &Cancel,
) -> Result<(Launcher, Settings, Servers), Error> {
    let is_attached = matches!(target, Target::Attached(_));
    let misfits = [
        (options.start.is_some(), "--start is for web apps, and the target is a program"),
        (
            target.is_desktop() && options.webdriver.is_some(),
            "a program on this machine takes no --webdriver; for Appium, name it in --capabilities",
        ),
        (options.coverage, "--coverage counts JavaScript, and the target is a program"),
        (
            options.headed && cfg!(target_os = "linux") && matches!(target, Target::Program(_)),
            "a private desktop has no screen; to watch, start the program yourself and use --attach",
        ),
        (
            is_attached && options.jobs.is_some_and(|jobs| jobs.get() > 1),
            "an attached program takes only one job",
        ),
    ];
    if let Some((_, misfit)) = misfits.iter().find(|(holds, _)| *holds) {
        return Err(Error::usage(*misfit));
    }
    // Nobody could start it again.
    let endings = ["quit", "exit"].iter().filter(|_| is_attached);
    let endings = endings.map(|name| Avoid { control: Some(Wildcard((*name).to_owned())), url: None });
    let settings = Settings {
        account: account(options)?,
        avoid: endings.chain(options.avoid.clone()).collect(),
        ..Settings::default()
    };
    let launcher = if target.is_desktop() { desktop::launcher } else { mobile::launcher };
    Ok((launcher(target, options, cancel)?, settings, Servers { _files: None, _dev: None }))
}

fn in_browser(
    target: &Target,
    options: &AppOptions,
    cancel: &Cancel,
) -> Result<(Launcher, Settings, Servers), Error> {
    let (account, headers) = (account(options)?, headers(options)?);
    let storage = options.storage_state.as_deref().map(storage_state).transpose()?.unwrap_or_default();
    let allowed = options.allow_origin.iter().map(|text| origin(text)).collect::<Result<Vec<_>, _>>()?;
    let engine = Engine::choose(target, options)?;
    let (start, files) = match &engine {
        Engine::Chromium(Venue::OpenPage(address)) => (open_page(address)?, None),
        _ => target.open()?,
    };
    let dev = options.start.as_ref().map(|line| start_server(line, &start, cancel)).transpose()?.flatten();

    let is_credential = |name: &str| {
        let name_says = ["auth", "token", "key", "cookie", "secret", "session"]
            .iter()
            .any(|word| name.to_lowercase().contains(word));
        name_says || options.header_variables.contains_key(name)
    };
    let credentials: Vec<&str> =
        headers.iter().filter(|(name, _)| is_credential(name)).map(|(_, value)| value.as_str()).collect();
    let tokens = credentials
        .iter()
        .copied()
        .chain(storage.values())
        .flat_map(|value| value.split([' ', ';', '=', '"']));
    let basic = account.as_ref().map(|account| (account.username.clone(), account.password.clone()));
    let basic = basic.filter(|(_, password)| !password.is_empty());
    let is_insecure = options.insecure;
    let settings = Settings {
        account,
        has_given_session: !credentials.is_empty() || options.storage_state.is_some(),
        secrets: tokens
            .filter(|token| token.len() >= SHORTEST_TOKEN)
            .chain(credentials.iter().copied().filter(|value| value.len() > 3))
            .map(str::to_owned)
            .chain(
                basic
                    .iter()
                    .map(|(username, password)| BASE64_STANDARD.encode(format!("{username}:{password}"))),
            )
            .collect(),
        server: match files {
            Some(_) => None,
            None => statewalk_explore::Server::at(
                &start,
                Arc::new(move |url, limit| status_of(url, is_insecure, limit)),
            ),
        },
        origins: allowed.iter().chain([&start]).map(Url::origin).collect(),
        avoid: options.avoid.clone(),
        ..Settings::default()
    };
    let defaults = web::Settings::new(start);
    let browser = web::Settings {
        arguments: options.browser_args.clone(),
        allowed,
        avoided: options.avoid.iter().filter_map(|rule| rule.address().cloned()).collect(),
        block_third_party: options.block_third_party,
        headed: options.headed,
        insecure: options.insecure,
        headers,
        credentials: basic,
        storage,
        hang_after: options.hang_after.unwrap_or(defaults.hang_after),
        coverage: options.coverage,
        bounds: options.bounds,
        ids: options.ids,
        patient: options.patient,
        ..defaults
    };
    if let Some(pattern) = browser.avoided.iter().find(|pattern| pattern.matches(browser.start.as_str())) {
        return Err(Error::usage(format!("the avoid rule for {:?} forbids the target itself", pattern.0)));
    }
    Ok((engine.launcher(browser, cancel.clone()), settings, Servers { _files: files, _dev: dev }))
}

fn account(options: &AppOptions) -> Result<Option<Account>, Error> {
    let password = options.password_env.as_ref().map(|name| variable(name, "--password-env")).transpose()?;
    let steps = options.sign_in.clone();
    match (options.username.clone(), password) {
        (None, None) if steps.is_empty() => Ok(None),
        (Some(_), None) if steps.is_empty() => Err(Error::usage(
            "--username needs --password-env, the name of a variable that holds the password",
        )),
        (username, password) => Ok(Some(Account {
            username: username.unwrap_or_default(),
            password: password.unwrap_or_default(),
            steps,
        })),
    }
}

/// What was given in place of a name may be the secret itself, so only a likely name is repeated.
fn variable(name: &str, source: &str) -> Result<String, Error> {
    env::var(name).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
        let is_name = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let named =
            if is_name { format!("${name}, which {source} names,") } else { format!("that {source} names") };
        Error::usage(format!("the environment variable {named} is not set"))
    })
}

fn headers(options: &AppOptions) -> Result<Vec<(String, String)>, Error> {
    let mut headers = options.headers.clone();
    for (name, holder) in &options.header_variables {
        headers.insert(name.clone(), variable(holder, &format!("the header {name}"))?.trim().to_owned());
    }
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match headers.iter().find(|(name, value)| !is_name(name) || value.contains(char::is_control)) {
        Some((name, _)) => {
            Err(Error::usage(format!("the header {name:?} has a character that HTTP does not allow")))
        }
        None => Ok(headers.into_iter().collect()),
    }
}

/// The parser's own message could quote a cookie.
fn storage_state(path: &Path) -> Result<StorageState, Error> {
    serde_json::from_str(&text_file::read(path)?).map_err(|error| {
        Error::usage(format!(
            "{}:{}:{}: this is not a Playwright storage state, which is JSON with `cookies` (each with name, value and domain) and `origins`",
            path.display(),
            error.line(),
            error.column()
        ))
    })
}

fn origin(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        Error::usage(format!(
            "{text:?} is not an origin; --allow-origin takes one such as https://login.example.com"
        ))
    })
}
