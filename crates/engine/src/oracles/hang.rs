//! The app has stopped responding, or its server sends nothing of a page.

use statewalk_ui::text::{one_line, without_origin};
use statewalk_ui::{FailureKind, Signal};

use super::failures::stopped;
use super::{Oracle, SignalContext, SignalVerdict};

#[derive(Clone, Default)]
pub struct HangOracle;

impl Oracle for HangOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::HANG
    }

    fn judge_signal(&self, signal: &Signal, context: &SignalContext<'_>) -> Option<SignalVerdict> {
        let detail = match signal {
            Signal::Hang => String::new(),
            Signal::Stalled { url } => {
                format!(". The server did not answer {}", one_line(without_origin(url), 300))
            }
            _ => return None,
        };
        let mut failure = stopped(self.kind(), "The app stopped responding", &context.step());
        failure.message += &detail;
        Some(SignalVerdict::Failure(failure))
    }

    fn needs_replay(&self) -> bool {
        true
    }
}
