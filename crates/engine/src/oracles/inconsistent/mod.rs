//! The app contradicts itself, or a control does other than it says.

mod counts;
mod forms;
mod rows;

use statewalk_ui::FailureKind;

use super::{CompletedStep, Oracle, Suspicion};
use crate::HistoryStep;
use crate::forms::SentForm;

const KIND: FailureKind = FailureKind("inconsistent");

#[derive(Clone, Default)]
pub struct InconsistencyOracle;

impl Oracle for InconsistencyOracle {
    fn kind(&self) -> FailureKind {
        KIND
    }

    fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        let relations = [
            rows::wrong_row_removed,
            rows::stuck_toggle,
            counts::wrong_range,
            counts::stale_total,
            counts::wrong_link,
        ];
        if step.taken.is_none() {
            return Vec::new();
        }
        let mut suspicions: Vec<Suspicion> =
            relations.into_iter().filter_map(|relation| relation(step)).collect();
        if !step.taken.is_some_and(HistoryStep::edits)
            && let Some(form) = SentForm::last(step.history, step.after)
        {
            suspicions.extend(
                forms::saved_by_cancel(step, &form).into_iter().chain(forms::made_twice(step, &form)),
            );
        }
        suspicions
    }

    fn is_silent(&self) -> bool {
        true
    }
}
