//! Finds Z3 or cvc5, and runs it as a child process.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use itertools::Itertools;
use statewalk_nets::smt::{Solver, SolverError};
use statewalk_ui::Cancel;

use super::LineProcess;
use crate::Result;

/// What the solver is told to say after each answer.
const MARK: &str = "statewalk-has-an-answer";
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, clap::ValueEnum)]
#[strum(serialize_all = "lowercase")]
pub enum SolverName {
    Z3,
    Cvc5,
}

#[derive(Clone)]
pub struct InstalledSolver {
    pub name: SolverName,
    pub path: PathBuf,
}

pub struct SolverProcess {
    name: SolverName,
    process: LineProcess,
    deadline: Instant,
    cancel: Cancel,
}

impl InstalledSolver {
    /// With no name, it takes the first solver that is on the PATH.
    pub fn find(wanted: Option<SolverName>) -> Result<Self> {
        let names = wanted.map_or(vec![SolverName::Z3, SolverName::Cvc5], |name| vec![name]);
        let installed = |&name: &SolverName| Some(Self { name, path: which::which(name.to_string()).ok()? });
        names.iter().find_map(installed).ok_or_else(|| {
            let (what, package) = (names.iter().join(" or "), names[0]);
            environment!(
                "`verify` needs the solver {what} on the PATH; on Debian, `apt-get install {package}`"
            )
        })
    }

    /// It gives up on any one question after `timeout`, and is not waited for past the deadline.
    pub fn start(&self, timeout: Duration, deadline: Instant, cancel: &Cancel) -> Result<SolverProcess> {
        let (mut command, ms) = (Command::new(&self.path), timeout.as_millis().clamp(1, i32::MAX as u128));
        match self.name {
            SolverName::Z3 => command.args(["-in", "-smt2", &format!("-t:{ms}")]),
            SolverName::Cvc5 => command.args(["--lang=smt2", "--incremental", &format!("--tlimit-per={ms}")]),
        };
        let process = LineProcess::start(command.stderr(Stdio::null()))
            .map_err(|error| environment!("cannot start {}: {error}", self.path.display()))?;
        Ok(SolverProcess { name: self.name, process, deadline, cancel: cancel.clone() })
    }
}

impl Solver for SolverProcess {
    /// With this option cvc5 leaves any narrower logic.
    fn options(&self, logic: &str) -> &str {
        if self.name == SolverName::Cvc5 && logic == "ALL" { "(set-option :strings-exp true)\n" } else { "" }
    }

    fn ask(&mut self, commands: &str) -> Result<String, SolverError> {
        self.process.send(&format!("{commands}(echo \"{MARK}\")"));
        let mut answer = String::new();
        while Instant::now() < self.deadline && !self.cancel.is_set() {
            match self.process.receive(POLL) {
                Ok(line) if line.trim().trim_matches('"') == MARK => return Ok(answer),
                Ok(line) if line.starts_with("(error") => {
                    return Err(SolverError::Failed(format!("said {}", line.trim())));
                }
                Ok(line) => answer += &line,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.process.exit_status();
                    return Err(SolverError::Failed(format!("ended before it answered{status}")));
                }
            }
        }
        Err(SolverError::Timeout)
    }
}
