//! Tries algebraic laws on an app. A run proposes them, and says how to reach the states in which to try them.
//!
//! What is compared is content: texts, values and ticks. Whether a control is enabled is not, or Redo would break
//! every law of Undo; nor are messages, which tell of a step and not of a state.

mod conjectures;

use statewalk_engine::Session;
use statewalk_learn::active::laws::CandidateLaw;
use statewalk_learn::active::{InputId, StopReason, SystemResponse, SystemUnderLearning};
use statewalk_model::criteria::AppModel;
use statewalk_suites::{PlannedStep, TypedWords};
use statewalk_ui::text::{mask, tells_time};
use statewalk_ui::{Action, Gesture, Role, Step, ValueClass, Widget};

use super::{MayBegin, UNAVAILABLE, describe, failed, restart};

/// What a person would call one thing to do, such as choosing an item of a menu.
#[derive(Clone)]
struct Operation {
    planned_steps: Vec<PlannedStep>,
    /// Whether it is to close a dialog. It is then Escape if it has no planned steps.
    leaves: bool,
}

pub struct LawExperiments<'e, 'a> {
    session: &'e mut Session<'a>,
    app: &'e AppModel<'e>,
    may_begin: MayBegin<'e>,
    operations: Vec<Operation>,
    names: Vec<String>,
}

impl<'e, 'a> LawExperiments<'e, 'a> {
    /// The session must already use the run's model.
    pub fn new(
        session: &'e mut Session<'a>,
        app: &'e AppModel<'e>,
        may_begin: MayBegin<'e>,
    ) -> (Self, Vec<CandidateLaw>) {
        let (operations, conjectures) = conjectures::propose(app);
        let names = operations.iter().map(|operation| operation.name(app)).collect();
        (Self { session, app, may_begin, operations, names }, conjectures)
    }

    /// An input's steps, in plain words.
    pub fn steps(&self, input: InputId) -> Vec<String> {
        match &self.operations[input].planned_steps[..] {
            [] => vec![Step::global(Gesture::key("Escape")).to_string()],
            planned_steps => planned_steps.iter().map(|planned| planned.step.to_string()).collect(),
        }
    }

    fn shown(&self) -> Vec<String> {
        let Some(observed) = self.session.observed() else { return vec!["the app has stopped".to_owned()] };
        let is_message = |handle| {
            observed.snapshot[handle].role == Role::Alert
                || observed.snapshot.enclosing(handle, Role::Alert).is_some()
        };
        let content = observed.snapshot.top().filter(|&(handle, _)| !is_message(handle));
        // A clock may show the same in several trials, so repeating them does not tell it from content.
        let timeless = |text: &str| if tells_time(text) { mask(text) } else { text.to_owned() };
        let spelling = |widget: &Widget| if widget.is_control() { str::to_owned } else { timeless };
        content.filter_map(|(handle, widget)| describe(&observed, handle, spelling(widget))).collect()
    }

    fn dialogs(&self) -> usize {
        self.session.observed().map_or(0, |observed| {
            observed.snapshot.iter().filter(|(_, widget)| widget.role == Role::Dialog).count()
        })
    }

    fn take(&mut self, action: Option<Action>, class: ValueClass) -> Result<bool, StopReason> {
        action.map_or(Ok(false), |action| Ok(!self.session.act(&action, class).map_err(failed)?.refused))
    }

    fn perform(&mut self, operation: &Operation) -> Result<bool, StopReason> {
        let dialogs = self.dialogs();
        let escape = Action::global(Gesture::key("Escape"));
        if operation.planned_steps.is_empty() && !self.take(Some(escape), ValueClass::Valid)? {
            return Ok(false);
        }
        for planned in &operation.planned_steps {
            let (event, words) =
                (&self.app.log.events[&planned.event], TypedWords { own: Vec::new(), keeps_data: false });
            let action =
                self.session.observed().and_then(|observed| planned.action(event, &observed, &words));
            if !self.take(action, event.class)? {
                return Ok(false);
            }
        }
        // A dialog that stays, or asks whether to discard, has not been left, and the law says nothing of that.
        Ok(!operation.leaves || self.dialogs() < dialogs)
    }
}

impl Operation {
    fn name(&self, app: &AppModel<'_>) -> String {
        let Some(last) = self.planned_steps.last() else { return "Escape".to_owned() };
        let event = &app.log.events[&last.event];
        let is_named = event.path.last().is_some_and(|name| !name.is_empty());
        match event.step.gesture {
            Gesture::Click if is_named => event.path.join(" > "),
            _ => event.to_string(),
        }
    }
}

impl SystemUnderLearning for LawExperiments<'_, '_> {
    fn inputs(&self) -> &[String] {
        &self.names
    }

    fn reset(&mut self) -> Result<Vec<String>, StopReason> {
        restart(self.session, self.may_begin).map(|()| self.shown())
    }

    fn step(&mut self, input: InputId) -> Result<SystemResponse, StopReason> {
        let is_refused = !self.perform(&self.operations[input].clone())?;
        let output = if is_refused { UNAVAILABLE.to_owned() } else { String::new() };
        Ok(SystemResponse { output, state: self.shown(), is_refused })
    }
}
