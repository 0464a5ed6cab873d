//! Runs the program in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const PAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages");
pub const PASSWORD: &str = "correct-horse";
pub const COOKIE: &str = "plan=gold; session=given";

pub fn page(name: &str) -> String {
    format!("{PAGES}/{name}")
}

pub fn in_project(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{name}")).unwrap()
}

pub struct TestWorkspace(TempDir);

pub struct ProgramOutput {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for ProgramOutput {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl ProgramOutput {
    #[track_caller]
    pub fn json(&self, status: i32) -> Value {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        serde_json::from_str(&self.out).unwrap()
    }

    /// It ended with one line of error, which says all of `parts`.
    #[track_caller]
    pub fn refuses(&self, status: i32, parts: &[&str]) {
        assert_eq!(
            (self.status, self.out.as_str(), self.err.lines().count()),
            (status, "", 1),
            "{}",
            self.err
        );
        assert!(
            self.err.starts_with("error: ") && parts.iter().all(|part| self.err.contains(part)),
            "{}",
            self.err
        );
    }
}

impl TestWorkspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[cfg(unix)]
    pub fn write_script(&self, name: &str, lines: &str) {
        use std::os::unix::fs::PermissionsExt;
        self.write(name, format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    /// Every file under a folder, by its name on the workspace.
    pub fn files(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let name = |path: &Path| path.strip_prefix(self.0.path()).unwrap().display().to_string();
        let mut files: Vec<_> = entries
            .flat_map(|path| if path.is_dir() { self.files(path) } else { vec![name(&path)] })
            .collect();
        files.sort();
        files
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_statewalk"));
        command.args(arguments).current_dir(self.0.path()).env("APP_PASSWORD", PASSWORD).stdin(Stdio::null());
        command.env("APP_COOKIE", COOKIE);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> ProgramOutput {
        self.command(arguments).output().unwrap().into()
    }
}

impl TestWorkspace {
    /// Explores a page into a run of this name.
    #[track_caller]
    pub fn explore(&self, url: &str, run: &str, seed: &str) {
        let said = self.run(&["explore", url, "--out", run, "--steps", "150", "--seed", seed, "--no-shrink"]);
        assert!(said.status < 2, "{}", said.err);
    }

    /// Explores for so many steps into `run`, and gives the answer, which has this status.
    #[track_caller]
    pub fn explored(&self, url: &str, steps: &str, flags: &[&str], status: i32) -> Value {
        let _ = fs::remove_dir_all(self.path("run"));
        self.run(&[&["explore", url, "--out", "run", "--steps", steps, "--json"], flags].concat())
            .json(status)
    }

    /// Writes `suite.json`, with one test that clicks the controls of these roles and names.
    pub fn write_suite(&self, url: &str, clicks: &[(&str, &str)]) {
        let click = |(role, name): &(&str, &str)| json!({ "do": { "gesture": "click", "target": { "role": role, "name": name } } });
        let test = json!({ "name": "Clicks", "steps": clicks.iter().map(click).collect::<Value>() });
        self.write(
            "suite.json",
            json!({ "format": 1, "target": { "url": url }, "tests": [test] }).to_string(),
        );
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

/// The text under one key of each item of a list.
pub fn texts<'v>(list: &'v Value, key: &str) -> Vec<&'v str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "never saw: {what}");
        sleep(Duration::from_millis(20));
    }
}
