//! A program that is learned over its standard input and output: a line in, a line out.
//!
//! The line out is the output, and after a tab what can be seen of the state. One that starts with `!` refuses the
//! input. A program that has ended answers `ended` from then on.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use statewalk_drivers::process::shell;
use statewalk_learn::active::{InputId, StopReason, SystemResponse, SystemUnderLearning};
use statewalk_ui::{Cancel, DriverError};

use super::LineProcess;
use crate::Error;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

pub struct StdioSystem {
    command: String,
    inputs: Vec<String>,
    /// A line that resets the program, and to which it answers one line. Without that, it is started again.
    reset: Option<String>,
    deadline: Option<Instant>,
    cancel: Cancel,
    running: Option<LineProcess>,
    has_answered: bool,
}

fn failed(error: impl Into<Error>) -> StopReason {
    StopReason::Failed(Box::new(error.into()))
}

impl StdioSystem {
    pub fn new(
        command: String,
        inputs: Vec<String>,
        reset: Option<String>,
        time: Option<Duration>,
        cancel: Cancel,
    ) -> Self {
        let deadline = time.map(|time| Instant::now() + time);
        Self { command, inputs, reset, deadline, cancel, running: None, has_answered: false }
    }

    fn start(&mut self) -> Result<(), StopReason> {
        self.running = None;
        let command = &self.command;
        let cannot = |cause| failed(environment!("cannot start {command:?}: {cause}"));
        self.running = Some(LineProcess::start(&mut shell(command)).map_err(cannot)?);
        Ok(())
    }

    /// Sends a line and returns the reply, or `None` once the program has ended.
    fn exchange(&mut self, line: &str) -> Result<Option<String>, StopReason> {
        let (Some(running), command) = (&mut self.running, &self.command) else { return Ok(None) };
        running.send(line);
        match running.receive(ANSWER_TIMEOUT) {
            Ok(answer) => {
                self.has_answered = true;
                Ok(Some(answer))
            }
            Err(RecvTimeoutError::Timeout) => Err(failed(environment!(
                "{command:?} did not answer {line:?} within {} s; it must write and flush one line for each that it reads",
                ANSWER_TIMEOUT.as_secs()
            ))),
            Err(RecvTimeoutError::Disconnected) if self.has_answered => {
                self.running = None;
                Ok(None)
            }
            Err(RecvTimeoutError::Disconnected) => {
                let status = running.exit_status();
                Err(failed(environment!("{command:?} ended before it answered {line:?}{status}")))
            }
        }
    }
}

fn answer(line: &str) -> SystemResponse {
    let mut fields = line.split('\t').map(|field| field.trim().to_owned());
    let output = fields.next().filter(|output| !output.is_empty()).unwrap_or_else(|| "nothing".to_owned());
    SystemResponse { is_refused: output.starts_with('!'), output, state: fields.collect() }
}

impl SystemUnderLearning for StdioSystem {
    fn inputs(&self) -> &[String] {
        &self.inputs
    }

    fn reset(&mut self) -> Result<Vec<String>, StopReason> {
        if self.cancel.is_set() {
            return Err(failed(DriverError::Cancelled));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(StopReason::Timeout);
        }
        let Some(line) = self.reset.clone() else { return self.start().map(|()| Vec::new()) };
        let mut reply = self.exchange(&line)?;
        if reply.is_none() {
            self.start()?;
            reply = self.exchange(&line)?;
        }
        Ok(answer(&reply.unwrap_or_default()).state)
    }

    fn step(&mut self, input: InputId) -> Result<SystemResponse, StopReason> {
        Ok(answer(self.exchange(&self.inputs[input].clone())?.as_deref().unwrap_or("ended")))
    }
}
