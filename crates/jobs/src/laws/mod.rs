//! Tries algebraic laws on an app. A run proposes them, and says how to reach the states in which to try them.
//!
//! What is compared is content: texts, values and ticks. Whether a control is enabled is not, or Redo would break
//! every law of Undo; nor are messages, which tell of a step and not of a state.

mod conjectures;

use std::time::Instant;

use statewalk_engine::Session;
use statewalk_learn::active::laws::Conjecture;
use statewalk_learn::active::{Answer, Input, Stop, System};
use statewalk_testgen::{Chart, Wish, Words};
use statewalk_ui::{Action, Gesture, Role, Step, ValueClass};

use crate::shown::{UNAVAILABLE, describe, failed, restart};

/// What a person would call one thing to do, such as choosing an item of a menu.
#[derive(Clone)]
struct Operation {
    wishes: Vec<Wish>,
    /// Whether it is to close a dialog. It is then Escape if it has no wishes.
    leaves: bool,
}

pub struct LawExperiments<'e, 'a> {
    session: &'e mut Session<'a>,
    chart: &'e Chart<'e>,
    deadline: Option<Instant>,
    operations: Vec<Operation>,
    names: Vec<String>,
}

impl<'e, 'a> LawExperiments<'e, 'a> {
    /// The session must read with the chart's model.
    pub fn new(
        session: &'e mut Session<'a>,
        chart: &'e Chart<'e>,
        deadline: Option<Instant>,
    ) -> (Self, Vec<Conjecture>) {
        let (operations, conjectures) = conjectures::propose(chart);
        let names = operations.iter().map(|operation| operation.name(chart)).collect();
        (Self { session, chart, deadline, operations, names }, conjectures)
    }

    /// An input's steps, in plain words.
    pub fn steps(&self, input: Input) -> Vec<String> {
        match &self.operations[input].wishes[..] {
            [] => vec![Step::global(Gesture::key("Escape")).to_string()],
            wishes => wishes.iter().map(|wish| wish.step.to_string()).collect(),
        }
    }

    fn shown(&self) -> Vec<String> {
        let Some(scene) = self.session.scene() else { return vec!["the app has stopped".to_owned()] };
        let is_message = |handle| {
            scene.snapshot[handle].role == Role::Alert
                || scene.snapshot.enclosing(handle, Role::Alert).is_some()
        };
        let content = scene.snapshot.top().filter(|&(handle, _)| !is_message(handle));
        content.filter_map(|(handle, _)| describe(&scene, handle, str::to_owned)).collect()
    }

    fn dialogs(&self) -> usize {
        self.session.scene().map_or(0, |scene| {
            scene.snapshot.iter().filter(|(_, widget)| widget.role == Role::Dialog).count()
        })
    }

    fn take(&mut self, action: Option<Action>, class: ValueClass) -> Result<bool, Stop> {
        action.map_or(Ok(false), |action| Ok(!self.session.act(&action, class).map_err(failed)?.refused))
    }

    fn perform(&mut self, operation: &Operation) -> Result<bool, Stop> {
        let dialogs = self.dialogs();
        if operation.wishes.is_empty()
            && !self.take(Some(Action::global(Gesture::key("Escape"))), ValueClass::Valid)?
        {
            return Ok(false);
        }
        for wish in &operation.wishes {
            let (event, words) =
                (&self.chart.journal.events[&wish.event], Words { own: Vec::new(), keeps_data: false });
            let action = self.session.scene().and_then(|scene| wish.action(event, &scene, &words));
            if !self.take(action, event.class)? {
                return Ok(false);
            }
        }
        // A dialog that stays, or asks whether to discard, has not been left, and the law says nothing of that.
        Ok(!operation.leaves || self.dialogs() < dialogs)
    }
}

impl Operation {
    fn name(&self, chart: &Chart<'_>) -> String {
        let Some(last) = self.wishes.last() else { return "Escape".to_owned() };
        let event = &chart.journal.events[&last.event];
        match event.step.gesture {
            Gesture::Click if event.path.last().is_some_and(|name| !name.is_empty()) => {
                event.path.join(" > ")
            }
            _ => event.to_string(),
        }
    }
}

impl System for LawExperiments<'_, '_> {
    fn inputs(&self) -> &[String] {
        &self.names
    }

    fn reset(&mut self) -> Result<Vec<String>, Stop> {
        restart(self.session, self.deadline).map(|()| self.shown())
    }

    fn step(&mut self, input: Input) -> Result<Answer, Stop> {
        let is_refused = !self.perform(&self.operations[input].clone())?;
        let output = if is_refused { UNAVAILABLE.to_owned() } else { String::new() };
        Ok(Answer { output, state: self.shown(), is_refused })
    }
}
