//! An enabled control changes nothing and sends nothing, though it or its like has worked before.
//!
//! Many controls are idle for a good reason, such as "Undo" at the start or "Up" in the first row. So only those are
//! judged that always have something to do: a switch, "Edit" and "Delete" in a row, and a button that makes a record.

use std::collections::HashSet;

use statewalk_model::{ControlId, ObservedScreen};
use statewalk_ui::text::mask;
use statewalk_ui::{Action, FailureKind, Gesture, Handle, Role};

use super::suspicion::{called, shows_after_wait};
use super::{CompletedStep, Oracle, ProbedApp, Suspicion, failure};
use crate::forms::scope_of;
use crate::history::{find_widget, widget_key};
use crate::lists::{row_of, rows_beside};
use crate::{HistoryStep, MoveIntent, Observation};

const KIND: FailureKind = FailureKind("dead-control");

#[derive(Clone, Default)]
pub struct DeadControlOracle {
    /// The controls that have done what is expected of them. Those of all rows count as one.
    working: HashSet<ControlId>,
}

#[derive(Clone, Copy)]
enum ExpectedEffect {
    Switch,
    /// It writes, or brings up another page or a dialog.
    Act,
}

impl ExpectedEffect {
    fn of(press: &HistoryStep, target: Handle) -> Option<Self> {
        let (snapshot, widget) = (&press.before.snapshot, &press.before.snapshot[target]);
        let has_other_rows =
            || row_of(&press.before, target).is_some_and(|row| rows_beside(snapshot, row).len() > 1);
        match (widget.role, press.intent()) {
            // One of a group of buttons stays pressed, and the last ticked box of a group may have to stay so.
            (Role::Button | Role::Checkbox, _) if widget.checked.is_some() => {
                (widget.checked == Some(false)).then_some(Self::Switch)
            }
            (Role::Button | Role::Link, MoveIntent::Edit | MoveIntent::Remove) if has_other_rows() => {
                Some(Self::Act)
            }
            (Role::Button, MoveIntent::Make) if scope_of(snapshot, target).is_none() => Some(Self::Act),
            _ => None,
        }
    }

    fn is_seen(self, step: &CompletedStep<'_>, press: &HistoryStep, target: Handle) -> bool {
        let after = &step.after.snapshot;
        match self {
            Self::Switch => find_widget(step.after, widget_key(&press.before, target))
                .is_some_and(|now| after[now].checked == Some(true)),
            Self::Act => {
                press.wrote
                    || press.loaded
                    || (after.modal().is_some() && press.before.snapshot.modal().is_none())
            }
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Switch => "to switch on",
            Self::Act => "to open or send something",
        }
    }
}

fn is_idle(before: &ObservedScreen, seen: &Observation, after: &ObservedScreen) -> bool {
    let has_worked =
        seen.wrote || seen.loaded || seen.lacks_answer || !seen.requests.is_empty() || seen.new_markup > 0;
    !has_worked && !seen.refused && after.snapshot.url == before.snapshot.url && after.reads_as(before)
}

impl Oracle for DeadControlOracle {
    fn kind(&self) -> FailureKind {
        KIND
    }

    fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        Vec::from_iter(self.suspect(step))
    }

    fn is_silent(&self) -> bool {
        true
    }

    fn repeats_others(&self) -> bool {
        true
    }
}

impl DeadControlOracle {
    /// The recheck waits, and then presses the control once more, and by the keyboard too.
    fn suspect(&mut self, step: &CompletedStep<'_>) -> Option<Suspicion> {
        let (press, target) = (step.taken?, step.taken?.clicked()?);
        let (effect, control) =
            (ExpectedEffect::of(press, target)?, press.before.identity(target).in_any_row);
        if effect.is_seen(step, press, target) {
            self.working.insert(control);
        }
        let (widget, key) = (&press.before.snapshot[target], widget_key(&press.before, target));
        // What it opens may be open already.
        let is_repeat = matches!(step.history, [.., earlier, _] if earlier.action.target.is_some_and(|it| widget_key(&earlier.before, it) == key));
        if is_repeat || !is_idle(&press.before, step.seen, step.after) {
            return None;
        }
        let message = format!(
            "The {} does nothing: expected it {} as it does elsewhere, and nothing changed",
            called(widget),
            effect.in_words()
        );
        let (before, by_key) = (
            press.before.clone(),
            Gesture::key(if widget.role == Role::Checkbox { "Space" } else { "Enter" }),
        );
        let recheck = move |app: &mut dyn ProbedApp| {
            for gesture in [Gesture::Click, by_key] {
                app.wait()?;
                let Some(control) = app.observed().and_then(|now| find_widget(&now, key)) else {
                    return Ok(false);
                };
                let seen = app.act(&Action::on(control, gesture))?;
                if !shows_after_wait(app, |now| is_idle(&before, &seen, now))? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let failure = failure(KIND, message, &format!("{} {}", mask(&called(widget)), step.place()));
        Some(
            Suspicion::new(failure, recheck)
                .at(find_widget(step.after, key)?)
                .doubtful_if(!self.working.contains(&control)),
        )
    }
}
