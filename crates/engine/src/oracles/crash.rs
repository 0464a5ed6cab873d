//! The page's process or the program has died.

use statewalk_ui::{Failure, FailureKind, Signal};

use super::failures::{is_same_thrown, stopped, thrown};
use super::{Oracle, SignalContext, SignalVerdict};

#[derive(Clone, Default)]
pub struct CrashOracle;

impl Oracle for CrashOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::CRASH
    }

    fn judge_signal(&self, signal: &Signal, context: &SignalContext<'_>) -> Option<SignalVerdict> {
        if *signal != Signal::Crash {
            return None;
        }
        let death = context.signals.iter().find(|signal| matches!(signal, Signal::Died { .. }));
        Some(SignalVerdict::Failure(match death {
            Some(Signal::Died { how, stack, .. }) if !stack.is_empty() => {
                thrown(self.kind(), &format!("The app {how}"), stack)
            }
            Some(Signal::Died { how, last_lines, .. }) => {
                let mut failure = stopped(self.kind(), &format!("The app {how}"), &context.step());
                if !last_lines.is_empty() {
                    failure.message += &format!(". Its standard error ends: {}", last_lines.join(" | "));
                }
                failure
            }
            _ => stopped(self.kind(), "The app crashed", &context.step()),
        }))
    }

    fn is_same(&self, one: &Failure, other: &Failure) -> bool {
        is_same_thrown(one, other)
    }
}
