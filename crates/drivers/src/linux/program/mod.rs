//! The program under test, which the driver either starts on a private desktop or attaches to.

pub mod attach;
pub mod desktop;
pub mod launch;
pub mod sandbox;
pub mod stderr;

use attach::RunningProgram;
use desktop::Desktop;
use launch::{LaunchOptions, ProgramProcess};

pub enum TestedProgram {
    // The process is dropped before its desktop.
    Started { process: Option<ProgramProcess>, desktop: Desktop, launch: Box<LaunchOptions> },
    Attached(RunningProgram),
}

impl TestedProgram {
    pub fn name(&self) -> &str {
        match self {
            Self::Started { launch, .. } => launch.name(),
            Self::Attached(running) => &running.name,
        }
    }

    pub fn started(&mut self) -> Option<&mut ProgramProcess> {
        if let Self::Started { process, .. } = self { process.as_mut() } else { None }
    }

    pub fn process(&self) -> Option<u32> {
        match self {
            Self::Started { process, .. } => process.as_ref().map(|started| started.process.id()),
            Self::Attached(running) => Some(running.process),
        }
    }

    /// Returns `Some` once the program has ended, with a description if that was a failure.
    pub fn ending(&mut self) -> Option<Option<String>> {
        self.started()?.ending()
    }
}
