//! A call of `console.error` after a step. One that comes as a page loads is only a note.

use statewalk_ui::text::words;
use statewalk_ui::{Failure, FailureKind, Note, Signal};

use super::failures::{is_same_thrown, plain, thrown};
use super::{Oracle, SignalContext, SignalVerdict};

/// A shorter first sentence, such as "Request failed", may be logged for any cause.
const FEWEST_TELLING_WORDS: usize = 8;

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
        is_same_thrown(one, other) || is_same_logging_call(one, other)
    }

    fn repeats_others(&self) -> bool {
        true
    }
}

/// Whether one place in the code has logged the same sentence, whatever details follow it.
fn is_same_logging_call(one: &Failure, other: &Failure) -> bool {
    let Some((sentence, _)) = one.message.split_once(". ") else { return false };
    !one.stack.is_empty()
        && one.stack == other.stack
        && words(sentence).count() >= FEWEST_TELLING_WORDS
        && other.message.starts_with(sentence)
}

#[cfg(test)]
mod tests {
    use statewalk_ui::StackFrame;

    use super::*;

    #[test]
    fn one_call_that_logs_a_sentence_with_other_details_is_one_failure() {
        let logged = |line, message: String| {
            let top = StackFrame { function: String::new(), file: "app.js".to_owned(), line, column: 1 };
            Failure { trigger: Some(message.clone()), ..thrown(FailureKind::CONSOLE_ERROR, &message, &[top]) }
        };
        let is_same = |sentence: &str, other_line| {
            let [one, other] = [(1, "Timed out"), (other_line, "No document")]
                .map(|(line, details)| logged(line, format!("{sentence}. {details}")));
            ConsoleErrorOracle.is_same(&one, &other)
        };
        let telling = "The font could not be embedded, so a default is used";
        assert!(is_same(telling, 1) && !is_same(telling, 2) && !is_same("Request failed", 1));
    }
}
