//! The app under test: what it is, how it is started, and which driver uses it.
//!
//! A [`Target`] is an address, local files, a desktop program, an app on a phone, or the demo. Only this folder names a
//! driver, so a new platform gets a module here and a branch in `launch.rs`.

mod app_under_test;
pub mod browser;
pub mod demo;
pub mod desktop;
mod file_server;
mod hooks;
mod launch;
mod mobile;

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_drivers::mobile::is_package;
use statewalk_drivers::web::is_loopback;
use statewalk_drivers::without_credentials;
use statewalk_engine::HIDDEN;
use url::Url;

use crate::settings::{AppOptions, SettingsFile, secrets};
use crate::{Context, Result};
pub use app_under_test::{AppUnderTest, confirm_risk, options_from_file, unused_seed};
use browser::{app_in, capabilities, server_address};
use file_server::{FileServer, StaticSite};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Url(String),
    /// An HTML file, or a folder with an `index.html`.
    Files(PathBuf),
    Program(DesktopProgram),
    /// The name or process id of a program that is running on the user's desktop.
    Attached(String),
    /// A package.
    Android(String),
    /// What the capabilities call an app that Appium reaches.
    Appium(String),
    /// The page that is open in the browser or the Electron app with this DevTools address.
    #[serde(rename = "open-page")]
    OpenPage(String),
    Demo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Program")]
pub struct DesktopProgram {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Where the paths among them count from.
    #[serde(default)]
    pub folder: PathBuf,
}

/// A target as a person names it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a target is an address or a path, or a list of a program and its arguments")]
#[schemars(rename = "Named")]
pub enum TargetName {
    Location(String),
    Command(Vec<String>),
}

impl From<String> for TargetName {
    fn from(location: String) -> Self {
        Self::Location(location)
    }
}

impl TargetName {
    /// A path is relative to `folder`.
    pub(crate) fn resolve(&self, folder: &Path) -> Result<Target> {
        match self {
            Self::Location(text) => Target::parse(text, folder),
            Self::Command(command) if command.is_empty() => Err(usage!("the target names no program")),
            Self::Command(command) => {
                let folder = dunce::canonicalize(folder.join("."));
                let folder =
                    folder.map_err(|error| environment!("cannot find the working folder: {error}"))?;
                Ok(Target::Program(DesktopProgram { command: command.clone(), folder }))
            }
        }
    }
}

impl Target {
    pub fn is_desktop(&self) -> bool {
        matches!(self, Self::Program(_) | Self::Attached(_))
    }

    /// Whether it is no web app.
    pub fn is_native(&self) -> bool {
        self.is_desktop() || matches!(self, Self::Android(_) | Self::Appium(_))
    }

    /// The target as it may be stored.
    pub fn without_secrets(&self) -> Self {
        match self {
            Self::Url(url) => Self::Url(secrets::hidden(url)),
            Self::Program(program) => {
                let (line, mut program) = (program.command.join(" "), program.clone());
                for secret in secrets::secrets_in(&line) {
                    program.command.iter_mut().for_each(|word| *word = word.replace(secret, HIDDEN));
                }
                Self::Program(program)
            }
            other => other.clone(),
        }
    }

    /// The address, or the program's command line, with its secrets.
    pub fn text(&self) -> String {
        match self {
            Self::Url(url) => url.clone(),
            Self::Program(program) => program.command.join(" "),
            other => other.to_string(),
        }
    }

    /// Whether a command that serves or restores the one does so for the other.
    pub fn has_server_of(&self, other: &Self) -> bool {
        let (Self::Url(one), Self::Url(another)) = (self, other) else {
            return self.without_secrets() == other.without_secrets();
        };
        Url::parse(one).ok().zip(Url::parse(another).ok()).is_some_and(|(one, other)| {
            let is_one_host = one.host() == other.host() || (is_loopback(&one) && is_loopback(&other));
            is_one_host && one.port_or_known_default() == other.port_or_known_default()
        })
    }

    /// The target that the caller names, if any. This may wait for the user to click a window.
    pub fn given(options: &AppOptions, context: &Context) -> Result<Option<Self>> {
        let program = (!options.program.is_empty()).then(|| TargetName::Command(options.program.clone()));
        match (options.target.clone().or(program), options.attach.as_deref()) {
            (Some(name), _) => name.resolve(Path::new("")).map(Some),
            (None, Some("")) => {
                context.notify("click a window of the program to use");
                Ok(Some(Self::Attached(desktop::pick()?)))
            }
            (None, running) => Ok(running.map(|name| Self::Attached(name.to_owned()))),
        }
    }

    /// As [`Self::configured`], for an operation that needs a target.
    pub fn choose(options: &AppOptions, file: &SettingsFile, context: &Context) -> Result<Self> {
        Self::configured(options, file, context)?.ok_or_else(|| usage!("give a target: an address such as http://127.0.0.1:3000/, an HTML file or folder, android:PACKAGE, or -- PROGRAM"))
    }

    /// The caller's target, or else the settings file's, or else the one that `--cdp` or Appium's capabilities imply.
    pub fn configured(options: &AppOptions, file: &SettingsFile, context: &Context) -> Result<Option<Self>> {
        if let Some(target) = Self::given(options, context).transpose().or_else(|| file.target()) {
            return target.map(Some);
        }
        let options = options.clone().over(file.app());
        Ok(match (&options.browser.cdp, &options.browser.webdriver) {
            (Some(address), _) => {
                Some(Self::OpenPage(without_credentials(&server_address(address, "--cdp")?)))
            }
            (_, Some(_)) => app_in(&capabilities(&options)?).map(Self::Appium),
            _ => None,
        })
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        if let Some(package) =
            text.strip_prefix("android:").filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        {
            let refusal = || usage!("{package:?} is not the name of a package, such as org.example.notes");
            return if is_package(package) { Ok(Self::Android(package.to_owned())) } else { Err(refusal()) };
        }
        let as_url = Url::parse(text).ok();
        let path =
            as_url.as_ref().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
        if let Ok(path) = dunce::canonicalize(path.unwrap_or_else(|| folder.join(text))) {
            if path.is_dir() && !path.join("index.html").is_file() {
                return Err(usage!("the folder {text} has no index.html; name the HTML file to start from"));
            }
            return Ok(Self::Files(path));
        }
        let host = text.split('/').next().unwrap_or_default();
        let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let url = if has_port { Url::parse(&format!("http://{text}")).ok() } else { as_url };
        match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
            Some(url) if url.password().is_some() => Err(usage!(
                "the address has a password in it, which a run would store; give --username and --password-env instead"
            )),
            Some(url) => Ok(Self::Url(url.into())),
            None => Err(usage!(
                "{text:?} is neither an http:// or https:// address nor a file or folder; a desktop program goes after --"
            )),
        }
    }

    /// The address to open, and the server behind it if that is ours.
    fn open(&self) -> Result<(Url, Option<FileServer>)> {
        let (site, page) = match self {
            Self::Url(url) => {
                return Ok((Url::parse(url).map_err(|error| usage!("{url}: {error}"))?, None));
            }
            Self::Files(path) if !path.exists() => {
                return Err(usage!("{} is gone; give --target", path.display()));
            }
            Self::Files(path) if path.is_dir() => (StaticSite::Folder(path.clone()), None),
            Self::Files(path) => {
                (StaticSite::Folder(path.parent().unwrap_or(path).to_owned()), path.file_name())
            }
            Self::Program(_) | Self::Attached(_) | Self::Android(_) | Self::Appium(_) | Self::OpenPage(_) => {
                return Err(usage!("{self} has no address"));
            }
            Self::Demo => (StaticSite::Embedded(demo::FILES), None),
        };
        let server = FileServer::start(site)?;
        let mut url = server.url();
        if let (Some(page), Ok(mut segments)) = (page, url.path_segments_mut()) {
            segments.pop_if_empty().push(&page.to_string_lossy());
        }
        Ok((url, Some(server)))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(_) | Self::Program(_) => f.write_str(&secrets::hidden(&self.text())),
            Self::Attached(text) | Self::Appium(text) => f.write_str(text),
            Self::Android(package) => write!(f, "android:{package}"),
            Self::OpenPage(address) => write!(f, "the page that is open at {address}"),
            Self::Files(path) => path.display().fmt(f),
            Self::Demo => f.write_str("the demo Notepad"),
        }
    }
}
