//! A program that listens on a loopback port for as long as a test holds it.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use statewalk_drivers::chromium::find_browser;
use statewalk_drivers::process::{Ending, Supervised};
use tempfile::TempDir;

pub struct BackgroundService {
    pub port: u16,
    _process: Supervised,
    _home: TempDir,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).unwrap().port()
}

/// The flags without which Chromium does not start for this user.
pub fn as_root() -> &'static [&'static str] {
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|said| said.stdout == b"0\n");
    if is_root { &["--no-sandbox"] } else { &[] }
}

impl BackgroundService {
    /// In the arguments, `PORT` stands for its port and `HOME` for a folder of its own.
    pub fn start(mut command: Command, arguments: &[&str]) -> Self {
        let (port, home, began) = (free_port(), tempfile::tempdir().unwrap(), Instant::now());
        let filled = |word: &&str| {
            word.replace("PORT", &port.to_string()).replace("HOME", &home.path().to_string_lossy())
        };
        command.args(arguments.iter().map(filled)).env("HOME", home.path()).env("TMPDIR", home.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Supervised::spawn(&mut command, Ending::Kill { scratch: home.path() });
        let process = process.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(began.elapsed() < Duration::from_secs(60), "{command:?} never listened");
            std::thread::sleep(Duration::from_millis(20));
        }
        Self { port, _process: process, _home: home }
    }

    /// A browser with a DevTools port and these pages, which can reach nothing but this machine.
    pub fn chromium(pages: &[&str]) -> Self {
        let flags = [
            "--headless",
            "--disable-background-networking",
            "--remote-debugging-port=PORT",
            "--user-data-dir=HOME",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        Self::start(Command::new(find_browser(None, false).unwrap()), &[&flags, as_root(), pages].concat())
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}
