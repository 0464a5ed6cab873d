//! The settings that name a browser or a server, and the driver of a web app that follows from them.

use std::path::Path;

use serde_json::{Value, json};
use statewalk_drivers::chromium::{Chromium, Venue, find_browser};
use statewalk_drivers::web::{Settings, is_loopback};
use statewalk_drivers::webdriver::{Firefox, Provider, WebDriver};
use statewalk_explore::Launcher;
use statewalk_ui::Cancel;
use url::Url;

use crate::options::AppOptions;
use crate::target::Target;
use crate::{Error, text_file};

/// Which browser shows the app.
#[derive(Clone)]
pub enum Engine {
    Chromium(Venue),
    WebDriver(Provider, Value),
}

/// The text is not repeated: a service's address may hold its key.
pub fn server(text: &str, flag: &str) -> Result<Url, Error> {
    let whole = match text.parse::<u16>() {
        Ok(port) => format!("http://127.0.0.1:{port}"),
        Err(_) if text.contains("://") => text.to_owned(),
        Err(_) => format!("http://{text}"),
    };
    let schemes = if flag == "--cdp" { &["http", "https", "ws", "wss"][..] } else { &["http", "https"] };
    let url = Url::parse(&whole).ok().filter(|url| schemes.contains(&url.scheme()));
    url.ok_or_else(|| {
        Error::usage(format!("{flag} takes the address of a server, such as http://127.0.0.1:4444"))
    })
}

/// They are JSON, or the name of a file of it.
pub fn capabilities(options: &AppOptions) -> Result<Value, Error> {
    let Some(given) = &options.capabilities else { return Ok(json!({})) };
    let is_file = !given.trim_start().starts_with(['{', '[', '"']);
    let (text, source) = if is_file {
        (text_file::read(Path::new(given))?, given.as_str())
    } else {
        (given.clone(), "--capabilities")
    };
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err(Error::usage(format!(
            "{source}: capabilities are a JSON object, such as {{\"browserName\": \"firefox\"}}"
        ))),
        Err(error) => Err(Error::usage(format!("{source}: this is not JSON: {error}"))),
    }
}

/// The package or the bundle that the capabilities name, if they ask for an app and not a browser.
pub fn app_in(capabilities: &Value) -> Option<String> {
    let all = capabilities.get("capabilities").unwrap_or(capabilities);
    let places = [all, &all["alwaysMatch"], &all["firstMatch"][0]];
    let name = ["appPackage", "bundleId", "app"]
        .iter()
        .find_map(|key| places.iter().find_map(|place| place[format!("appium:{key}")].as_str()));
    name.and_then(|name| name.split('?').next()?.rsplit(['/', '\\']).next()).map(str::to_owned)
}

impl Engine {
    pub fn choose(target: &Target, options: &AppOptions) -> Result<Self, Error> {
        let (browser, mut given) =
            (options.browser.as_deref().or(options.in_firefox.then_some("firefox")), capabilities(options)?);
        let engine = match (target, &options.cdp, &options.webdriver) {
            (Target::OpenPage(address), cdp, _) => {
                Self::Chromium(Venue::OpenPage(server(cdp.as_ref().unwrap_or(address), "--cdp")?))
            }
            (_, Some(address), _) => Self::Chromium(Venue::Running(server(address, "--cdp")?)),
            (_, _, Some(address)) => {
                let is_plain = ["browserName", "capabilities", "alwaysMatch", "firstMatch"]
                    .iter()
                    .all(|key| given.get(key).is_none());
                if let Some(name) = browser.filter(|_| is_plain) {
                    given["browserName"] = if name == "chromium" { "chrome" } else { name }.into();
                }
                Self::WebDriver(Provider::Server(server(address, "--webdriver")?), given)
            }
            _ => match browser.filter(|name| Firefox::is_named(name)) {
                Some(name) => Self::WebDriver(Provider::Firefox(Firefox::find(name)?), given),
                None => Self::Chromium(Venue::Own(find_browser(browser, options.headed)?)),
            },
        };
        engine.misfit(target, options).map_or(Ok(engine), |misfit| Err(Error::usage(misfit)))
    }

    fn misfit(&self, target: &Target, options: &AppOptions) -> Option<&'static str> {
        Some(match self {
            Self::Chromium(_) if options.capabilities.is_some() => {
                "--capabilities needs --webdriver or --browser firefox"
            }
            Self::WebDriver(..) if options.coverage => {
                "--coverage needs Chromium's own protocol, and not WebDriver"
            }
            Self::WebDriver(..) if options.has_person => {
                "a person's steps can be followed only in Chromium, and not through WebDriver"
            }
            Self::WebDriver(Provider::Server(url), _)
                if !is_loopback(url) && matches!(target, Target::Files(_) | Target::Demo) =>
            {
                "local files are served to this machine alone, and the WebDriver server is on another; serve them, and give their address"
            }
            Self::Chromium(Venue::OpenPage(_)) if options.jobs.is_some_and(|jobs| jobs.get() > 1) => {
                "a page that is open takes only one job"
            }
            Self::Chromium(Venue::OpenPage(_))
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
