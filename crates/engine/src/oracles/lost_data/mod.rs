//! What the app has accepted is gone, or back at its old value.

mod refused_form;
mod reloaded_list;
mod reopened_form;

use statewalk_ui::FailureKind;

use super::{CompletedStep, Oracle, Suspicion};
use crate::forms::SentForm;
use reopened_form::StoredFields;

const KIND: FailureKind = FailureKind("lost-data");

#[derive(Clone, Default)]
pub struct LostDataOracle {
    stored_fields: StoredFields,
}

impl Oracle for LostDataOracle {
    fn kind(&self) -> FailureKind {
        KIND
    }

    fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        let mut suspicions = Vec::from_iter(reloaded_list::lost_toggle(step));
        self.stored_fields.learn(step);
        let is_entering = step.taken.is_none_or(|taken| taken.edits());
        if !is_entering && let Some(form) = SentForm::last(step.history, step.after) {
            suspicions.extend(reopened_form::lost_values(step, &form, &self.stored_fields));
            suspicions.extend(refused_form::emptied(step, &form));
            suspicions.extend(reloaded_list::lost_row(step, &form));
        }
        suspicions
    }

    fn is_silent(&self) -> bool {
        true
    }
}
