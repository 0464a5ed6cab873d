//! Runs a program in Bubblewrap. It sees the system's own folders, read-only, and no other files, processes or network.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use statewalk_ui::DriverError;
use statewalk_ui::text::one_line;

/// All else is hidden: a file dialog would show it, and a socket can be used even on a read-only mount.
const SYSTEM: &str = "/usr /etc /opt /bin /sbin /lib /lib32 /lib64 /sys /nix/store /gnu/store /var/cache/fontconfig /var/lib/dbus";
/// Folders that hold many people's or many projects' files.
const SHARED: [&str; 7] = ["/tmp", "/var/tmp", "/run", "/home", "/mnt", "/media", "/srv"];

#[derive(Clone)]
pub struct Sandbox {
    bwrap: PathBuf,
    arguments: Vec<OsString>,
}

/// Whether showing the folder would show the user's whole home, or the like.
pub fn is_private(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    SHARED.iter().map(PathBuf::from).chain(home).any(|private| private.starts_with(folder))
}

impl Sandbox {
    /// Finds Bubblewrap, and checks that it can start a program.
    pub fn find() -> Result<Self, DriverError> {
        let lacking = |why: &str| {
            DriverError::Environment(format!(
                "there is no sandbox for the program: {why}. With --no-sandbox it runs without one, and may then change or delete any file of yours"
            ))
        };
        let bwrap = which::which("bwrap").map_err(|_| lacking("bubblewrap is not installed"))?;
        let flags = "--dev /dev --proc /proc --tmpfs /tmp --tmpfs /var/tmp --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent --new-session";
        let bare = Self { bwrap, arguments: flags.split(' ').map(OsString::from).collect() };
        let sandbox = SYSTEM.split(' ').map(Path::new).fold(bare, Self::reading);
        let mut trial = sandbox.clone().offline().command(Path::new("/"), "true".as_ref());
        let output = trial.stdin(Stdio::null()).output().map_err(|error| lacking(&error.to_string()))?;
        match output.status.success() {
            true => Ok(sandbox),
            false => Err(lacking(&one_line(&String::from_utf8_lossy(&output.stderr), 300))),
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
