//! Starts the driver of a desktop program, on Linux or on Windows.

#[cfg(target_os = "linux")]
pub use linux::{launcher, pick, readiness};

#[cfg(target_os = "linux")]
mod linux {
    use std::time::Duration;

    pub use statewalk_drivers::linux::pick;
    use statewalk_drivers::linux::{Desktop, LaunchOptions, Linux, Sandbox, Settings};
    use statewalk_engine::Launcher;
    use statewalk_ui::Cancel;

    use crate::Result;
    use crate::targets::{AppUnderTest, DesktopProgram, Target};

    const HANG_AFTER: Duration = Duration::from_secs(5);

    pub fn launcher(app: &AppUnderTest, cancel: &Cancel) -> Result<Launcher> {
        let AppUnderTest { target, options, .. } = app;
        let hang_after = options.hang_after.unwrap_or(HANG_AFTER);
        let settings = Settings { hang_after, bounds: app.needs.bounds, cancel: cancel.clone() };
        let Target::Program(DesktopProgram { command, folder }) = target.clone() else {
            let name = target.to_string();
            return Ok(Box::new(move || Ok(Box::new(Linux::attach(&name, settings.clone())?))));
        };
        let desktop = options.desktop.clone();
        if let Some(path) = desktop.fixtures.iter().chain(&desktop.readable).find(|path| !path.exists()) {
            return Err(usage!("the desktop settings name {}, which is not there", path.display()));
        }
        let launch = LaunchOptions {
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
            return Err(usage!("{name:?} is neither a program on the PATH nor a file that can be run"));
        }
        Ok(Box::new(move || Ok(Box::new(Linux::launch(launch.clone(), settings.clone())?))))
    }

    /// Whether programs can be explored here, in words.
    pub fn readiness() -> Result<String> {
        let sandbox = Sandbox::find();
        Desktop::start(sandbox.clone().ok())?;
        Ok(sandbox.map(|_| "a private desktop started in a sandbox".to_owned())?)
    }
}

#[cfg(not(target_os = "linux"))]
pub use elsewhere::{launcher, pick, readiness};

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use statewalk_engine::Launcher;
    use statewalk_ui::Cancel;

    use crate::targets::{AppUnderTest, DesktopProgram, Target};
    use crate::{Error, Result};

    pub fn launcher(app: &AppUnderTest, cancel: &Cancel) -> Result<Launcher> {
        let AppUnderTest { target, options, .. } = app;
        let Target::Program(program) = target else { return Err(no_attaching()) };
        readiness()?;
        if !options.no_sandbox {
            return Err(usage!(
                "there is no sandbox here, and the program could change or delete your files; add --no-sandbox"
            ));
        } else if options.job_count() > 1 {
            return Err(usage!("a desktop has one keyboard, and so takes only one job"));
        }
        on_windows(program.clone(), app, cancel)
    }

    fn no_attaching() -> Error {
        environment!("--attach works only on Linux")
    }

    pub fn pick() -> Result<String> {
        Err(no_attaching())
    }

    #[cfg(windows)]
    fn on_windows(program: DesktopProgram, app: &AppUnderTest, cancel: &Cancel) -> Result<Launcher> {
        use statewalk_drivers::native::{NativeDriver, Settings};
        use statewalk_drivers::windows::{Uia, Windows};
        let (settings, variables) = (
            Settings { bounds: app.needs.bounds, cancel: cancel.clone() },
            app.options.desktop.variables.clone(),
        );
        let name = program.command.first().ok_or_else(|| usage!("the target names no program"))?.clone();
        Ok(Box::new(move || {
            let (DesktopProgram { command, folder }, variables) = (program.clone(), variables.clone());
            let launch = move || {
                let mut launch = std::process::Command::new(&command[0]);
                launch.args(&command[1..]).current_dir(&folder).envs(&variables);
                launch
            };
            Ok(Box::new(NativeDriver::new(Windows::new(Uia::connect()?, &name, launch), settings.clone())))
        }))
    }

    #[cfg(windows)]
    pub fn readiness() -> Result<String> {
        Ok(statewalk_drivers::windows::Uia::connect().map(|_| "UI Automation answers".to_owned())?)
    }

    #[cfg(not(windows))]
    fn on_windows(_: DesktopProgram, _: &AppUnderTest, _: &Cancel) -> Result<Launcher> {
        Err(unsupported())
    }

    #[cfg(not(windows))]
    pub fn readiness() -> Result<String> {
        Err(unsupported())
    }

    #[cfg(not(windows))]
    fn unsupported() -> Error {
        environment!("desktop programs can be explored on Linux and Windows, or through Appium")
    }
}
