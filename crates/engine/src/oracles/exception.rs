//! An uncaught exception, or a rejected promise that nothing handled.

use statewalk_ui::{Failure, FailureKind, Signal};

use super::failures::{is_same_thrown, thrown};
use super::{Oracle, SignalContext, SignalVerdict};

#[derive(Clone, Default)]
pub struct ExceptionOracle;

impl Oracle for ExceptionOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::EXCEPTION
    }

    fn judge_signal(&self, signal: &Signal, context: &SignalContext<'_>) -> Option<SignalVerdict> {
        let Signal::Exception { message, stack } = signal else { return None };
        let failure = || SignalVerdict::Failure(thrown(self.kind(), message, stack));
        Some(context.requests.harmless_exception(message).map_or_else(failure, SignalVerdict::Note))
    }

    fn is_same(&self, one: &Failure, other: &Failure) -> bool {
        is_same_thrown(one, other)
    }
}
