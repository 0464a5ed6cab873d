//! The program that a driver uses: one that it starts, or one that was already running.

use super::attach::Running;
use super::desktop::Desktop;
use super::program::{LaunchOptions, Program};

pub enum Subject {
    // The program is dropped before its desktop.
    Started { program: Option<Program>, desktop: Desktop, launch: Box<LaunchOptions> },
    Attached(Running),
}

impl Subject {
    pub fn name(&self) -> &str {
        match self {
            Self::Started { launch, .. } => launch.name(),
            Self::Attached(running) => &running.name,
        }
    }

    pub fn program(&mut self) -> Option<&mut Program> {
        if let Self::Started { program, .. } = self { program.as_mut() } else { None }
    }

    pub fn process(&self) -> Option<u32> {
        match self {
            Self::Started { program, .. } => program.as_ref().map(Program::id),
            Self::Attached(running) => Some(running.process),
        }
    }

    /// Its process, if other programs share its desktop.
    pub fn shared_process(&self) -> Option<u32> {
        self.process().filter(|_| matches!(self, Self::Attached(_)))
    }

    pub fn ending(&mut self) -> Option<Option<String>> {
        self.program()?.ending()
    }
}
