//! A program that is learned over its standard input and output: a line in, a line out.
//!
//! The line out is the output, and after a tab what can be seen of the state. One that starts with `!` refuses the
//! input. A program that has ended answers `ended` from then on.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use statewalk_drivers::process::shell;
use statewalk_learn::active::{Answer, Input, Stop, System};
use statewalk_ui::{Cancel, DriverError};

use crate::Error;
use crate::dialogue::Dialogue;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Program {
    pub command: String,
    pub inputs: Vec<String>,
    /// A line that resets it, and to which it answers one. Without that it is started again.
    pub reset: Option<String>,
    pub deadline: Option<Instant>,
    pub cancel: Cancel,
}

pub struct Conversation {
    program: Program,
    running: Option<Dialogue>,
    has_answered: bool,
}

fn failed(error: impl Into<Error>) -> Stop {
    Stop::Failed(Box::new(error.into()))
}

impl Conversation {
    pub fn new(program: Program) -> Self {
        Self { program, running: None, has_answered: false }
    }

    fn start(&mut self) -> Result<(), Stop> {
        self.running = None;
        let command = &self.program.command;
        let cannot = |cause| failed(Error::environment(format!("cannot start {command:?}: {cause}")));
        self.running = Some(Dialogue::start(&mut shell(command)).map_err(cannot)?);
        Ok(())
    }

    /// `None` once the program has ended.
    fn say(&mut self, line: &str) -> Result<Option<String>, Stop> {
        let (Some(running), command) = (&mut self.running, &self.program.command) else { return Ok(None) };
        running.say(line);
        match running.hear(PATIENCE) {
            Ok(answer) => {
                self.has_answered = true;
                Ok(Some(answer))
            }
            Err(RecvTimeoutError::Timeout) => Err(failed(Error::environment(format!(
                "{command:?} did not answer {line:?} within {} s; it must write and flush one line for each that it reads",
                PATIENCE.as_secs()
            )))),
            Err(RecvTimeoutError::Disconnected) if self.has_answered => {
                self.running = None;
                Ok(None)
            }
            Err(RecvTimeoutError::Disconnected) => {
                let status = running.ending();
                Err(failed(Error::environment(format!(
                    "{command:?} ended before it answered {line:?}{status}"
                ))))
            }
        }
    }
}

fn answer(line: &str) -> Answer {
    let mut fields = line.split('\t').map(|field| field.trim().to_owned());
    let output = fields.next().filter(|output| !output.is_empty()).unwrap_or_else(|| "nothing".to_owned());
    Answer { is_refused: output.starts_with('!'), output, state: fields.collect() }
}

impl System for Conversation {
    fn inputs(&self) -> &[String] {
        &self.program.inputs
    }

    fn reset(&mut self) -> Result<Vec<String>, Stop> {
        if self.program.cancel.is_set() {
            return Err(failed(DriverError::Cancelled));
        }
        if self.program.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Stop::Time);
        }
        let Some(line) = self.program.reset.clone() else { return self.start().map(|()| Vec::new()) };
        let mut said = self.say(&line)?;
        if said.is_none() {
            self.start()?;
            said = self.say(&line)?;
        }
        Ok(answer(&said.unwrap_or_default()).state)
    }

    fn step(&mut self, input: Input) -> Result<Answer, Stop> {
        Ok(answer(self.say(&self.program.inputs[input].clone())?.as_deref().unwrap_or("ended")))
    }
}
