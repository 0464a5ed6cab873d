//! A call of `console.error` after a step. One that comes as a page loads is only a note.

use statewalk_ui::{Failure, FailureKind, Note, Signal};

use super::failures::{is_same_thrown, plain, thrown};
use super::{Oracle, SignalContext, SignalVerdict};

#[derive(Clone, Default)]
pub struct ConsoleErrorOracle;

impl Oracle for ConsoleErrorOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::CONSOLE_ERROR
    }

    fn judge_signal(&self, signal: &Signal, context: &SignalContext<'_>) -> Option<SignalVerdict> {
        let Signal::ConsoleError { message, stack, loading } = signal else { return None };
        let note = if *loading {
            Some(Note::new("console", format!("console.error as a page loaded: {}", plain(message))))
        } else {
            context.requests.harmless_log(message, context)
        };
        let failure = || SignalVerdict::Failure(thrown(self.kind(), message, stack));
        Some(note.map_or_else(failure, SignalVerdict::Note))
    }

    fn is_same(&self, one: &Failure, other: &Failure) -> bool {
        is_same_thrown(one, other)
    }

    fn repeats_others(&self) -> bool {
        true
    }
}
