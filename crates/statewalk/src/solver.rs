//! Z3 or cvc5 as a process.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use statewalk_nets::smt::{Solver, Trouble};
use statewalk_ui::Cancel;

use crate::Error;
use crate::dialogue::Dialogue;

/// What the solver is told to say after each answer.
const MARK: &str = "statewalk-has-an-answer";
const GLANCE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SolverName {
    Z3,
    Cvc5,
}

#[derive(Clone)]
pub struct Installed {
    pub name: SolverName,
    pub path: PathBuf,
}

pub struct Running {
    name: SolverName,
    dialogue: Dialogue,
    deadline: Instant,
    cancel: Cancel,
}

impl Installed {
    /// With no name, the first that is there.
    pub fn find(wanted: Option<SolverName>) -> Result<Self, Error> {
        let mut names =
            SolverName::value_variants().iter().filter(|&&name| wanted.is_none_or(|wanted| wanted == name));
        names.find_map(|&name| Some(Self { name, path: which::which(name.to_string()).ok()? })).ok_or_else(
            || {
                let (what, package) = (
                    wanted.map_or("z3 or cvc5".to_owned(), |name| name.to_string()),
                    wanted.unwrap_or(SolverName::Z3),
                );
                Error::environment(format!(
                    "`verify` needs the solver {what} on the PATH; on Debian, `apt-get install {package}`"
                ))
            },
        )
    }

    /// It gives up on any one question after `patience`, and is not waited for past the deadline.
    pub fn start(&self, patience: Duration, deadline: Instant, cancel: &Cancel) -> Result<Running, Error> {
        let (mut command, ms) = (Command::new(&self.path), patience.as_millis().clamp(1, i32::MAX as u128));
        match self.name {
            SolverName::Z3 => command.args(["-in", "-smt2", &format!("-t:{ms}")]),
            SolverName::Cvc5 => command.args(["--lang=smt2", "--incremental", &format!("--tlimit-per={ms}")]),
        };
        let dialogue = Dialogue::start(command.stderr(Stdio::null()))
            .map_err(|error| Error::environment(format!("cannot start {}: {error}", self.path.display())))?;
        Ok(Running { name: self.name, dialogue, deadline, cancel: cancel.clone() })
    }
}

impl Solver for Running {
    /// With this option cvc5 leaves any narrower logic.
    fn options(&self, logic: &str) -> &str {
        if self.name == SolverName::Cvc5 && logic == "ALL" { "(set-option :strings-exp true)\n" } else { "" }
    }

    fn ask(&mut self, commands: &str) -> Result<String, Trouble> {
        self.dialogue.say(&format!("{commands}(echo \"{MARK}\")"));
        let mut answer = String::new();
        while Instant::now() < self.deadline && !self.cancel.is_set() {
            match self.dialogue.hear(GLANCE) {
                Ok(line) if line.trim().trim_matches('"') == MARK => return Ok(answer),
                Ok(line) if line.starts_with("(error") => {
                    return Err(Trouble::Failed(format!("said {}", line.trim())));
                }
                Ok(line) => answer += &line,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Trouble::Failed(format!(
                        "ended before it answered{}",
                        self.dialogue.ending()
                    )));
                }
            }
        }
        Err(Trouble::Time)
    }
}
