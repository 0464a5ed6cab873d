//! Runs shell commands on a device, through Android's own `adb`. That chooses the device, as by `$ANDROID_SERIAL`.

use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use statewalk_ui::text::one_line;
use statewalk_ui::{Cancel, DriverError};

use crate::{Result, failed};

const LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Adb {
    pub program: PathBuf,
    /// Arguments before each command, such as `-s SERIAL`.
    pub flags: Vec<String>,
    pub(super) cancel: Cancel,
}

/// Quotes any text as one word for the shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

impl Adb {
    pub fn find(cancel: &Cancel) -> Result<Self> {
        let kits = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(std::env::var_os);
        let mut places = kits.map(|kit| PathBuf::from(kit).join("platform-tools/adb")).chain(["adb".into()]);
        let program = places.find_map(|place| which::which(place).ok());
        let program = program.ok_or_else(|| {
            failed("adb is missing; install Android's platform tools, or Debian's package adb")
        })?;
        Ok(Self { program, flags: Vec::new(), cancel: cancel.clone() })
    }

    pub fn serial(&self) -> Result<String> {
        let serial = self.run(&["get-serialno"], Stdio::null()).map_err(|error| match error {
            DriverError::Lost(reason) => {
                failed(format!("{reason}; connect one device, or choose one with $ANDROID_SERIAL"))
            }
            other => other,
        });
        Ok(String::from_utf8_lossy(&serial?).trim().to_owned())
    }

    /// Runs a command line, and returns its output and its errors, untouched by any terminal.
    pub fn bytes(&self, line: &str) -> Result<Vec<u8>> {
        self.run(&["exec-out", line], Stdio::null())
    }

    pub fn shell(&self, line: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(line)?).into_owned())
    }

    /// The line goes through standard input, since other users of the machine can read a program's arguments.
    pub fn shell_privately(&self, line: &str) -> Result<()> {
        let mut script = tempfile::tempfile().map_err(failed)?;
        writeln!(script, "{line}; exit").and_then(|()| script.rewind()).map_err(failed)?;
        self.run(&["shell", "sh"], script.into()).map(drop)
    }

    /// The output goes to files, since a server that adb starts would hold a pipe open.
    fn run(&self, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
        let cannot =
            |error: std::io::Error| failed(format!("cannot run {}: {error}", self.program.display()));
        let files = [tempfile::tempfile().map_err(cannot)?, tempfile::tempfile().map_err(cannot)?];
        let mut command = Command::new(&self.program);
        command.args(&self.flags).args(arguments).stdin(input);
        command.stdout(files[0].try_clone().map_err(cannot)?).stderr(files[1].try_clone().map_err(cannot)?);
        let (mut child, began) = (command.spawn().map_err(cannot)?, Instant::now());
        let status = loop {
            if let Some(status) = child.try_wait().map_err(cannot)? {
                break status;
            }
            if self.cancel.is_set() || began.elapsed() >= LIMIT {
                let _ = child.kill().and_then(|()| child.wait());
                let late = DriverError::Lost(format!("the device gave no answer in {} s", LIMIT.as_secs()));
                return Err(if self.cancel.is_set() { DriverError::Cancelled } else { late });
            }
            std::thread::sleep(Duration::from_millis(1));
        };
        let [output, errors] = files.map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes).map_err(cannot)
        });
        if status.success() {
            return output;
        }
        // Ctrl-C ends adb too.
        if self.cancel.is_set() {
            return Err(DriverError::Cancelled);
        }
        let errors = String::from_utf8_lossy(&errors?).into_owned();
        let output = errors.lines().find(|line| !line.starts_with('*')).unwrap_or_default();
        let reason = one_line(output.trim_start_matches("adb: ").trim_start_matches("error: "), 300);
        Err(DriverError::Lost(format!("adb says: {reason}")))
    }
}
