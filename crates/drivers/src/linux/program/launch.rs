//! Starts the program under test in a throw-away home folder, and reads its standard error and its exit status.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::desktop::Desktop;
use super::sandbox::{Sandbox, is_private};
use crate::process::{Ending, Supervised};
use crate::{Result, failed};

/// The same in every run, since programs show it.
const SANDBOXED_HOME: &str = "/home/tester";
/// Nothing that moves by itself, and no button that hides the window.
const GTK: &str = "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-decoration-layout=:close\n";
/// A link to a page, an address or a folder would else start a browser, which is not the program under test.
const OPENED_ELSEWHERE: &str = "x-scheme-handler/http;x-scheme-handler/https;x-scheme-handler/mailto;x-scheme-handler/help;text/html;inode/directory";
const KEPT_VARIABLES: [&str; 3] = ["LD_LIBRARY_PATH", "JAVA_HOME", "XDG_DATA_DIRS"];
const TOOLKIT_VARIABLES: [(&str, &str); 10] = [
    ("BROWSER", "true"),
    ("GSETTINGS_BACKEND", "memory"),
    ("GIO_USE_VFS", "local"),
    ("GSK_RENDERER", "cairo"),
    ("GTK_OVERLAY_SCROLLING", "0"),
    ("GDK_BACKEND", "x11"),
    ("QT_QPA_PLATFORM", "xcb"),
    ("QT_ACCESSIBILITY", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    ("QT_MESSAGE_PATTERN", "Qt-%{type}: %{message}"),
];
const JAVA_BRIDGE: &str = "/usr/share/java/java-atk-wrapper.jar";
const SIGNALS: [(i32, &str); 8] = [
    (4, "SIGILL"),
    (5, "SIGTRAP"),
    (6, "SIGABRT"),
    (7, "SIGBUS"),
    (8, "SIGFPE"),
    (9, "SIGKILL"),
    (11, "SIGSEGV"),
    (15, "SIGTERM"),
];

/// How a program is started.
#[derive(Clone, Debug, Default)]
pub struct LaunchOptions {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Where the paths among them count from.
    pub folder: PathBuf,
    pub has_sandbox: bool,
    pub has_network: bool,
    /// What is copied into its home.
    pub fixtures: Vec<PathBuf>,
    /// What else it may read in the folders that the sandbox hides.
    pub readable: Vec<PathBuf>,
    pub variables: BTreeMap<String, String>,
}

impl LaunchOptions {
    pub fn name(&self) -> &str {
        self.command.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default()
    }

    pub fn executable(&self) -> Option<PathBuf> {
        let found = which::which_in(self.command.first()?, std::env::var_os("PATH"), &self.folder).ok()?;
        std::path::absolute(found).ok()
    }

    /// The program works in its home, so a word that names something else must name it in full. A bare word that fits
    /// a folder is more likely a subcommand.
    fn path_of(&self, word: &str) -> Option<PathBuf> {
        let mut fixtures = self.fixtures.iter().filter_map(|path| path.file_name());
        let is_fixture = fixtures.any(|name| Path::new(word.trim_start_matches("./")).starts_with(name));
        let path = self.folder.join(word).canonicalize().ok()?;
        (!is_fixture && (path.is_file() || word.contains('/') || word == ".")).then_some(path)
    }

    fn open_paths(&self, sandbox: Sandbox, executable: &Path) -> Sandbox {
        let words = self.command.iter().skip(1).filter_map(|word| self.path_of(word));
        let named: Vec<PathBuf> = words.chain(executable.canonicalize()).collect();
        let holders =
            named.iter().map(PathBuf::as_path).chain([executable]).map(|path| match path.parent() {
                Some(folder) if path.is_file() && !is_private(folder) => folder,
                _ => path,
            });
        let is_own = |path: &&Path| {
            !is_private(path) && !["/dev", "/proc", "/run"].iter().any(|system| path.starts_with(system))
        };
        let project =
            Some(self.folder.as_path()).filter(|folder| named.iter().any(|path| path.starts_with(folder)));
        let shown = project.into_iter().chain(holders).filter(is_own);
        let sandbox = shown.chain(self.readable.iter().map(PathBuf::as_path)).fold(sandbox, Sandbox::reading);
        // Its name servers are often named in a file under `/run`.
        let servers = Path::new("/etc/resolv.conf").canonicalize().unwrap_or_default();
        if self.has_network { sandbox.reading(&servers) } else { sandbox.offline() }
    }
}

pub struct ProgramProcess {
    pub process: Supervised,
    errors: File,
    /// The start of a line that has no end yet.
    unfinished: Vec<u8>,
    is_sandboxed: bool,
}

impl ProgramProcess {
    pub fn start(launch: &LaunchOptions, desktop: &Desktop) -> Result<Self> {
        let executable =
            launch.executable().ok_or_else(|| failed(format!("there is no program {:?}", launch.name())))?;
        // A new one each time, so that nothing is written through a link that an earlier start has left.
        let scratch = tempfile::tempdir_in(desktop.scratch()).map_err(failed)?.keep();
        let (home, log) = (scratch.join("home"), scratch.join("errors"));
        prepare_home(&home, &launch.fixtures).map_err(failed)?;
        let (mut command, seen_home) = match desktop.sandbox.clone() {
            Some(sandbox) => {
                let inside = Path::new(SANDBOXED_HOME);
                let sandbox = launch.open_paths(sandbox.writing(&home, inside), &executable);
                (sandbox.command(inside, &executable), inside)
            }
            None => (Command::new(&executable), home.as_path()),
        };
        let arguments = launch.command.iter().skip(1);
        command.args(arguments.map(|word| launch.path_of(word).unwrap_or_else(|| word.into())));
        command.current_dir(&home).env_clear();
        command.envs(desktop.variables()).envs(TOOLKIT_VARIABLES).env("HOME", seen_home);
        command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("JAVA_TOOL_OPTIONS", java_options(seen_home)).envs(&launch.variables);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log).map_err(failed)?);
        Ok(Self {
            errors: File::open(log).map_err(failed)?,
            process: Supervised::spawn(&mut command, Ending::Kill { scratch: &scratch }).map_err(failed)?,
            unfinished: Vec::new(),
            is_sandboxed: desktop.sandbox.is_some(),
        })
    }

    /// Returns `Some` once the process has ended, with a description if that was a failure.
    pub fn ending(&mut self) -> Option<Option<String>> {
        let status = self.process.status()?;
        // Bubblewrap passes a signal on as a shell does.
        let passed_on = status.code().filter(|code| self.is_sandboxed && (129..160).contains(code));
        Some(match status.signal().or(passed_on.map(|code| code - 128)) {
            Some(number) => Some(match SIGNALS.iter().find(|(known, _)| *known == number) {
                Some((_, name)) => format!("died of {name}"),
                None => format!("died of signal {number}"),
            }),
            None => status.code().filter(|&code| code != 0).map(|code| format!("exited with status {code}")),
        })
    }

    /// The whole lines that it has written to standard error since the last call, and the rest once it has ended.
    pub fn errors(&mut self) -> String {
        let has_ended = self.process.status().is_some();
        let _ = self.errors.read_to_end(&mut self.unfinished);
        let whole = self.unfinished.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let end = if has_ended { self.unfinished.len() } else { whole };
        String::from_utf8_lossy(self.unfinished.drain(..end).as_slice()).into_owned()
    }
}

/// Java takes its home from the account, and not from `HOME`.
fn java_options(home: &Path) -> String {
    let bridge = format!(
        "-Xbootclasspath/a:{JAVA_BRIDGE} -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper"
    );
    let bridge = if Path::new(JAVA_BRIDGE).exists() { &bridge } else { "" };
    format!("\"-Duser.home={}\" -XX:-UsePerfData {bridge}", home.display())
}

/// Each fixture, a file or a folder, is copied in under its own name.
fn prepare_home(home: &Path, fixtures: &[PathBuf]) -> io::Result<()> {
    let handlers = OPENED_ELSEWHERE.split(';').map(|kind| format!("{kind}=nothing.desktop\n"));
    let handler = format!(
        "[Desktop Entry]\nType=Application\nName=Nothing\nExec=true %u\nMimeType={OPENED_ELSEWHERE};\n"
    );
    for (name, text) in [
        (".config/gtk-3.0/settings.ini", GTK),
        (".config/gtk-4.0/settings.ini", GTK),
        (".config/mimeapps.list", &format!("[Default Applications]\n{}", handlers.collect::<String>())),
        (".local/share/applications/nothing.desktop", &handler),
    ] {
        let file = home.join(name);
        fs::create_dir_all(file.parent().unwrap_or(home))?;
        fs::write(file, text)?;
    }
    fixtures.iter().try_for_each(|fixture| {
        copy(fixture, &home.join(fixture.file_name().unwrap_or_default()))
            .map_err(|error| io::Error::other(format!("{}: {error}", fixture.display())))
    })
}

/// A link is followed, or the program would write through it to the original.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?
        .try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))))
}
