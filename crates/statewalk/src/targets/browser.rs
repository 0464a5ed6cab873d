//! Chooses the browser that shows a web app, and reads the options that name a WebDriver or DevTools server.

use std::path::Path;

use serde_json::{Value, json};
use statewalk_drivers::chromium::{BrowserSource, Chromium, find_browser};
use statewalk_drivers::web::{Settings, is_loopback};
use statewalk_drivers::webdriver::{Firefox, SessionProvider, WebDriver};
use statewalk_engine::Launcher;
use statewalk_ui::Cancel;
use url::Url;

use super::{AppUnderTest, Target};
use crate::files::text;
use crate::settings::AppOptions;
use crate::{Error, Result};

/// Which browser shows the app.
#[derive(Clone)]
pub enum BrowserChoice {
    Chromium(BrowserSource),
    WebDriver(SessionProvider, Value),
}

/// An error does not repeat the text, since a service's address may hold its key.
pub fn server_address(text: &str, flag: &str) -> Result<Url> {
    let whole = match text.parse::<u16>() {
        Ok(port) => format!("http://127.0.0.1:{port}"),
        Err(_) if text.contains("://") => text.to_owned(),
        Err(_) => format!("http://{text}"),
    };
    let schemes = if flag == "--cdp" { &["http", "https", "ws", "wss"][..] } else { &["http", "https"] };
    let url = Url::parse(&whole).ok().filter(|url| schemes.contains(&url.scheme()));
    url.ok_or_else(|| usage!("{flag} takes the address of a server, such as http://127.0.0.1:4444"))
}

/// The option holds JSON, or the name of a file of JSON.
pub fn capabilities(options: &AppOptions) -> Result<Value> {
    let Some(given) = &options.browser.capabilities else { return Ok(json!({})) };
    let is_file = !given.trim_start().starts_with(['{', '[', '"']);
    let text = if is_file { text::read(Path::new(given))? } else { given.clone() };
    let source = if is_file { given } else { "--capabilities" };
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => {
            Err(usage!("{source}: capabilities are a JSON object, such as {{\"browserName\": \"firefox\"}}"))
        }
        Err(error) => Err(usage!("{source}: this is not JSON: {error}")),
    }
}

/// The package or the bundle that the capabilities name, if they ask for an app and not a browser.
pub fn app_in(capabilities: &Value) -> Option<String> {
    let all = capabilities.get("capabilities").unwrap_or(capabilities);
    let places = [all, &all["alwaysMatch"], &all["firstMatch"][0]];
    let value = |key| places.iter().find_map(|place| place[format!("appium:{key}")].as_str());
    let name = ["appPackage", "bundleId", "app"].into_iter().find_map(value);
    name.and_then(|name| name.split('?').next()?.rsplit(['/', '\\']).next()).map(str::to_owned)
}

impl BrowserChoice {
    pub fn new(app: &AppUnderTest) -> Result<Self> {
        let AppUnderTest { target, options, .. } = app;
        let (browser, mut given) = (
            options.browser.name.as_deref().or(options.in_firefox.then_some("firefox")),
            capabilities(options)?,
        );
        let choice = match (target, &options.browser.cdp, &options.browser.webdriver) {
            (Target::OpenPage(address), cdp, _) => {
                let url = server_address(cdp.as_ref().unwrap_or(address), "--cdp")?;
                Self::Chromium(BrowserSource::OpenPage(url))
            }
            (_, Some(address), _) => {
                Self::Chromium(BrowserSource::Running(server_address(address, "--cdp")?))
            }
            (_, _, Some(address)) => {
                let choosing_keys = ["browserName", "capabilities", "alwaysMatch", "firstMatch"];
                let is_plain = choosing_keys.iter().all(|key| given.get(key).is_none());
                if is_plain && let Some(name) = browser {
                    given["browserName"] = if name == "chromium" { "chrome" } else { name }.into();
                }
                Self::WebDriver(SessionProvider::Server(server_address(address, "--webdriver")?), given)
            }
            _ => match browser.filter(|name| Firefox::is_named(name)) {
                Some(name) => Self::WebDriver(SessionProvider::Firefox(Firefox::find(name)?), given),
                None => Self::Chromium(BrowserSource::Own(find_browser(browser, options.browser.headed)?)),
            },
        };
        choice.conflict(app).map_or(Ok(choice), |conflict| Err(Error::usage(conflict)))
    }

    /// Names an option that this browser cannot honour.
    fn conflict(&self, AppUnderTest { target, options, needs }: &AppUnderTest) -> Option<&'static str> {
        Some(match self {
            Self::Chromium(_) if options.browser.capabilities.is_some() => {
                "--capabilities needs --webdriver or --browser firefox"
            }
            Self::WebDriver(..) if needs.coverage => {
                "--coverage needs Chromium's own protocol, and not WebDriver"
            }
            Self::WebDriver(..) if needs.has_person => {
                "a person's steps can be followed only in Chromium, and not through WebDriver"
            }
            Self::WebDriver(SessionProvider::Server(url), _)
                if !is_loopback(url) && matches!(target, Target::Files(_) | Target::Demo) =>
            {
                "local files are served to this machine alone, and the WebDriver server is on another; serve them, and give their address"
            }
            Self::Chromium(BrowserSource::OpenPage(_)) if options.job_count() > 1 => {
                "a page that is open takes only one job"
            }
            Self::Chromium(BrowserSource::OpenPage(_))
                if options.block_third_party || options.storage_state.is_some() =>
            {
                "--block-third-party and a storage state need a window of statewalk's own; give a target beside --cdp"
            }
            _ => return None,
        })
    }

    pub fn launcher(self, settings: Settings, cancel: Cancel) -> Launcher {
        Box::new(move || {
            Ok(match self.clone() {
                Self::Chromium(venue) => Box::new(Chromium::launch(venue, settings.clone(), cancel.clone())?),
                Self::WebDriver(provider, given) => {
                    Box::new(WebDriver::launch(provider, &given, settings.clone(), cancel.clone())?)
                }
            })
        })
    }
}
