//! A private desktop with no screen: an X server, a bus, the accessibility registry and a window manager.

use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use statewalk_ui::text::one_line;
use tempfile::TempDir;

use super::sandbox::Sandbox;
use crate::linux::accessibility::bus::AccessibilityBus;
use crate::linux::x11::{SOCKETS, X11Display};
use crate::process::{Ending, Supervised};
use crate::{Result, failed};

/// A program with the network would find the user's own server under a usual number.
const SANDBOXED_DISPLAY: &str = ":4711";
const START_TIME: Duration = Duration::from_secs(20);

/// Each program that a desktop needs, and Debian's package for it.
const SERVICES: [(&str, &str); 4] = [
    ("Xvfb", "xvfb"),
    ("dbus-daemon", "dbus-daemon"),
    ("at-spi2-registryd", "at-spi2-core"),
    ("openbox", "openbox"),
];

fn find(program: &str) -> Option<PathBuf> {
    let folders = "/usr/libexec:/usr/lib:/usr/lib/at-spi2-core:/usr/libexec/at-spi2:/usr/lib/at-spi2";
    which::which(program).or_else(|_| which::which_in(program, Some(folders), "/")).ok()
}

/// The packages that are still to be installed.
pub fn missing_packages() -> Vec<&'static str> {
    SERVICES.iter().filter(|(program, _)| find(program).is_none()).map(|(_, package)| *package).collect()
}

pub struct Desktop {
    services: Vec<Supervised>,
    /// A sandbox from which the desktop can be reached.
    pub(in crate::linux) sandbox: Option<Sandbox>,
    display_name: String,
    scratch: TempDir,
}

impl Desktop {
    pub fn start(sandbox: Option<Sandbox>) -> Result<Self> {
        let missing = missing_packages().join(" ");
        if !missing.is_empty() {
            let advice = format!("on Debian or Ubuntu, run: apt-get install {missing}");
            return Err(failed(format!("a desktop needs more packages; {advice}")));
        }
        let scratch = tempfile::Builder::new().prefix("statewalk-").tempdir().map_err(failed)?;
        let (sockets, runtime) = (scratch.path().join("x"), scratch.path().join("run"));
        for folder in [&sockets, &runtime] {
            fs::DirBuilder::new().mode(0o700).create(folder).map_err(failed)?;
        }
        fs::write(runtime.join("bus.conf"), include_str!("bus.conf")).map_err(failed)?;
        fs::write(runtime.join("openbox.xml"), include_str!("openbox.xml")).map_err(failed)?;
        let sandbox =
            sandbox.map(|sandbox| sandbox.writing(&sockets, SOCKETS.as_ref()).writing(&runtime, &runtime));
        let mut desktop = Self { services: Vec::new(), sandbox, display_name: String::new(), scratch };
        desktop.start_services()?;
        Ok(desktop)
    }

    fn start_services(&mut self) -> Result<()> {
        // With no sandbox it listens on an abstract socket, which leaves no file however it ends.
        let place = if self.sandbox.is_some() { &[SANDBOXED_DISPLAY][..] } else { &["-nolisten", "unix"] };
        let flags = "-displayfd 1 -screen 0 1600x1200x24 -nolisten tcp -noreset -extension MIT-SHM";
        self.spawn("Xvfb", &[place, &flags.split(' ').collect::<Vec<_>>()].concat())?;
        let address = format!("--address={}", self.bus_address());
        self.spawn("dbus-daemon", &["--config-file=bus.conf", &address, "--nofork", "--print-address"])?;
        self.display_name = format!(":{}", self.until(|| self.output("Xvfb"))?.trim());
        self.until(|| self.output("dbus-daemon"))?;
        let display = self.display()?;
        // Qt looks for the bus only here.
        display.announce_bus(&self.bus_address())?;
        self.spawn("at-spi2-registryd", &[])?;
        self.spawn("openbox", &["--sm-disable", "--config-file", "openbox.xml"])?;
        let bus = AccessibilityBus::connect(&self.bus_address(), START_TIME)?;
        self.until(|| (display.has_manager() && bus.has_registry()).then_some(()))
    }

    fn spawn(&mut self, name: &str, arguments: &[&str]) -> Result<()> {
        let (program, runtime) = (find(name).unwrap_or_else(|| name.into()), self.runtime());
        let mut command = match self.sandbox.clone() {
            Some(sandbox) => sandbox.offline().reading(&program).command(&runtime, &program),
            None => Command::new(program),
        };
        let log = File::options().create(true).append(true).open(self.scratch().join("log"));
        command.args(arguments).current_dir(&runtime);
        // The window manager needs no compose keys, and reading their table is much of its work.
        command.env_clear().envs(self.variables()).env("HOME", &runtime).env("XCOMPOSEFILE", "/dev/null");
        command.stdin(Stdio::null()).stderr(log.map_err(failed)?);
        command.stdout(File::create(self.scratch().join(name)).map_err(failed)?);
        let service = Supervised::spawn(&mut command, Ending::Kill { scratch: self.scratch.path() });
        self.services.push(service.map_err(failed)?);
        Ok(())
    }

    /// The line by which a service says that it is ready.
    fn output(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.scratch().join(name)).ok().filter(|line| line.ends_with('\n'))
    }

    fn until<T>(&self, look: impl Fn() -> Option<T>) -> Result<T> {
        let began = Instant::now();
        while began.elapsed() < START_TIME {
            if let Some(found) = look() {
                return Ok(found);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let log = fs::read_to_string(self.scratch().join("log")).unwrap_or_default();
        Err(failed(format!("the private desktop did not start: {}", one_line(&log, 600))))
    }

    pub(in crate::linux) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    fn runtime(&self) -> PathBuf {
        self.scratch().join("run")
    }

    pub(in crate::linux) fn processes(&self) -> impl Iterator<Item = u32> {
        self.services.iter().map(Supervised::id)
    }

    pub(in crate::linux) fn bus_address(&self) -> String {
        let path = self.runtime().join("bus");
        let escaped = const { &NON_ALPHANUMERIC.remove(b'/') };
        format!("unix:path={}", percent_encode(path.as_os_str().as_encoded_bytes(), escaped))
    }

    pub(in crate::linux) fn display(&self) -> Result<X11Display> {
        let socket = self.scratch().join("x").join(self.display_name.replace(':', "X"));
        match self.sandbox {
            Some(_) => X11Display::on(UnixStream::connect(socket).map_err(failed)?),
            None => X11Display::on_abstract(&self.display_name),
        }
    }

    /// What a program needs to show itself here.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("PATH", std::env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".to_owned())),
            ("DISPLAY", self.display_name.clone()),
            ("DBUS_SESSION_BUS_ADDRESS", self.bus_address()),
            ("AT_SPI_BUS_ADDRESS", self.bus_address()),
            ("XDG_RUNTIME_DIR", self.runtime().display().to_string()),
            ("LANG", "C.UTF-8".to_owned()),
        ]
    }
}
