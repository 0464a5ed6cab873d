//! The settings of a desktop program, and its driver.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_ui::is_default;

/// What a desktop program gets in its sandbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DesktopOptions {
    /// Files and folders that are copied into its home at each start.
    #[serde(skip_serializing_if = "is_default")]
    pub fixtures: Vec<PathBuf>,
    /// Files and folders that it may read, though they lie where the sandbox hides.
    #[serde(skip_serializing_if = "is_default")]
    pub readable: Vec<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub network: bool,
    /// They may be secret, so no run or suite remembers them.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub variables: BTreeMap<String, String>,
}

impl DesktopOptions {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.fixtures.iter_mut().chain(&mut self.readable)
    }
}

#[cfg(target_os = "linux")]
pub use linux::{launcher, pick, readiness};

#[cfg(target_os = "linux")]
mod linux {
    use std::time::Duration;

    use statewalk_drivers::linux::{Desktop, Launch, Linux, Sandbox, Settings};
    use statewalk_explore::Launcher;
    use statewalk_ui::Cancel;

    use crate::Error;
    use crate::options::AppOptions;
    use crate::target::{Program, Target};

    const HANG_AFTER: Duration = Duration::from_secs(5);

    pub fn launcher(target: &Target, options: &AppOptions, cancel: &Cancel) -> Result<Launcher, Error> {
        let hang_after = options.hang_after.unwrap_or(HANG_AFTER);
        let settings = Settings { hang_after, bounds: options.bounds, cancel: cancel.clone() };
        let Target::Program(Program { command, folder }) = target.clone() else {
            let name = target.to_string();
            return Ok(Box::new(move || Ok(Box::new(Linux::attach(&name, settings.clone())?))));
        };
        let desktop = options.desktop.clone();
        if let Some(path) = desktop.fixtures.iter().chain(&desktop.readable).find(|path| !path.exists()) {
            return Err(Error::usage(format!(
                "the desktop settings name {}, which is not there",
                path.display()
            )));
        }
        let launch = Launch {
            command,
            folder,
            has_sandbox: !options.no_sandbox,
            has_network: desktop.network,
            fixtures: desktop.fixtures,
            readable: desktop.readable,
            variables: desktop.variables,
        };
        if launch.executable().is_none() {
            let name = launch.command.first().map_or("", String::as_str);
            return Err(Error::usage(format!(
                "{name:?} is neither a program on the PATH nor a file that can be run"
            )));
        }
        Ok(Box::new(move || Ok(Box::new(Linux::launch(launch.clone(), settings.clone())?))))
    }

    pub fn pick() -> Result<String, Error> {
        Ok(statewalk_drivers::linux::pick()?)
    }

    /// Whether programs can be explored here, in words.
    pub fn readiness() -> Result<String, Error> {
        let sandbox = Sandbox::find();
        Desktop::start(sandbox.clone().ok())?;
        Ok(sandbox.map(|_| "a private desktop started in a sandbox".to_owned())?)
    }
}

#[cfg(not(target_os = "linux"))]
pub use elsewhere::{launcher, pick, readiness};

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use crate::Error;
    use crate::options::AppOptions;
    use crate::target::Target;

    fn lacking<T>() -> Result<T, Error> {
        Err(Error::environment("desktop programs can be explored only on Linux"))
    }

    pub fn launcher(
        _: &Target,
        _: &AppOptions,
        _: &statewalk_ui::Cancel,
    ) -> Result<statewalk_explore::Launcher, Error> {
        lacking()
    }

    pub fn pick() -> Result<String, Error> {
        lacking()
    }

    pub fn readiness() -> Result<String, Error> {
        lacking()
    }
}
