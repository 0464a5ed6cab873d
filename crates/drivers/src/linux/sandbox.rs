//! Bubblewrap: a read-only view of the system with no home folders, no other processes and no network.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use statewalk_ui::DriverError;
use statewalk_ui::text::one_line;

/// Where people keep their own files, and where servers listen. A socket can be used even on a read-only mount.
const PRIVATE: [&str; 8] = ["/tmp", "/var/tmp", "/run", "/home", "/root", "/mnt", "/media", "/srv"];

#[derive(Clone)]
pub struct Sandbox {
    bwrap: PathBuf,
    arguments: Vec<OsString>,
}

fn hidden() -> impl Iterator<Item = PathBuf> {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    PRIVATE.iter().map(PathBuf::from).chain(home).filter_map(|folder| folder.canonicalize().ok())
}

/// Whether showing the folder would show all of one that is hidden.
pub fn is_private(folder: &Path) -> bool {
    hidden().any(|private| private.starts_with(folder))
}

impl Sandbox {
    /// One that has been seen to start.
    pub fn find() -> Result<Self, DriverError> {
        let lacking = |why: &str| {
            DriverError::Environment(format!(
                "there is no sandbox for the program: {why}. With --no-sandbox it runs without one, and may then change or delete any file of yours"
            ))
        };
        let bwrap = which::which("bwrap").map_err(|_| lacking("bubblewrap is not installed"))?;
        let flags = "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent --new-session";
        let mut sandbox = Self { bwrap, arguments: flags.split(' ').map(OsString::from).collect() };
        sandbox.arguments.extend(hidden().flat_map(|folder| ["--tmpfs".into(), folder.into()]));
        let mut trial = sandbox.clone().offline().command(Path::new("/"), "true".as_ref());
        let said = trial.stdin(Stdio::null()).output().map_err(|error| lacking(&error.to_string()))?;
        match said.status.success() {
            true => Ok(sandbox),
            false => Err(lacking(&one_line(&String::from_utf8_lossy(&said.stderr), 300))),
        }
    }

    pub fn offline(mut self) -> Self {
        self.arguments.push("--unshare-net".into());
        self
    }

    pub fn reading(mut self, path: &Path) -> Self {
        self.arguments.extend(["--ro-bind-try".into(), path.into(), path.into()]);
        self
    }

    pub fn writing(mut self, outside: &Path, inside: &Path) -> Self {
        self.arguments.extend(["--bind".into(), outside.into(), inside.into()]);
        self
    }

    pub fn command(&self, folder: &Path, program: &Path) -> Command {
        let mut command = Command::new(&self.bwrap);
        command.args(&self.arguments).arg("--chdir").arg(folder).arg("--").arg(program);
        command
    }
}
