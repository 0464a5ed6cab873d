//! Chooses moves to try on the app, so as to learn more when the operators give no plan.

use std::collections::{BTreeSet, HashSet};

use statewalk_model::moves::VisibleState;
use statewalk_pddl::search::within;
use statewalk_pddl::{Condition, Grounding};
use statewalk_ui::text::words;
use statewalk_ui::{Gesture, Role, ValueClass};

use super::alternatives::{MOST_STATES, unnamed_goal};
use super::detours::cheap_plan;
use super::{DeadlineCheck, GroundedOperators, Planner};
use crate::operators::FactKind;

const REPEATS: usize = 12;

impl Planner {
    /// Returns the path to a move, and that move. There are three rounds: moves that were never made, moves that did
    /// nothing (now with the fields around them filled), and buttons pressed again and again. Moves that share words
    /// with the goal come first, and then those that send a form.
    pub fn experiment(&mut self, is_late: DeadlineCheck<'_>) -> Option<Vec<usize>> {
        let spoken = |text: &str| words(&text.to_lowercase()).map(str::to_owned).collect::<Vec<_>>();
        let wanted: HashSet<_> = self.goals.iter().flat_map(|goal| spoken(&goal.text)).collect();
        let rank = |number: usize| {
            let (made, (tries, acts)) = (&self.history.moves[number], self.operators().experience(number)?);
            let role = made.action.target.map(|control| self.history.controls[control].role);
            let is_button = made.action.gesture == Gesture::Click && role == Some(Role::Button);
            let first = self.record.experiments.get(&number).copied().unwrap_or(0);
            let round = (first..3).find(|&round| {
                [tries == 0, !acts, is_button && self.operators().stays(number)][round] && self.allows(number)
            })?;
            let shared =
                spoken(self.operators().name(number)).iter().filter(|word| wanted.contains(*word)).count();
            let is_destructive = made.class == ValueClass::Empty || made.cancels;
            Some((shared == 0, round, is_destructive, !made.sends, usize::MAX - shared, number))
        };
        let due: BTreeSet<_> = (0..self.history.moves.len()).filter_map(rank).collect();
        let mut due = due.into_iter().take_while(|_| !is_late());
        let (path, round, number) =
            due.find_map(|(_, round, .., number)| Some((self.path_to(number, is_late)?, round, number)))?;
        self.record.experiments.insert(number, round + 1);
        Some([path, vec![number; if round == 2 { REPEATS } else { 1 }]].concat())
    }

    /// Returns a path to the move that also fills the fields around it, if that can be done.
    fn path_to(&mut self, number: usize, is_late: DeadlineCheck<'_>) -> Option<Vec<usize>> {
        let (history, GroundedOperators { operators, grounding, moves, .. }) =
            (&self.history, &mut self.known);
        let (made, start) = (&history.moves[number], grounding.task.start.clone());
        let ready = operators.precondition(history, number);
        let search = |grounding: &mut Grounding, condition: &Condition| {
            let goal = unnamed_goal(grounding.condition(condition));
            cheap_plan(&grounding.task, &start, &[goal], &within(MOST_STATES, is_late))
        };
        let plain = search(grounding, &ready)?;
        let there = grounding.task.after(&start, &plain)?;
        let fields = history.controls.iter().enumerate().filter(|(control, own)| {
            let is_near = !made.edits && own.takes_text && !own.places.is_disjoint(&made.places);
            is_near && grounding.condition(&operators.condition(FactKind::Shown(*control))).holds(&there)
        });
        let filled = fields.map(|(control, _)| operators.condition(FactKind::Filled(control)));
        let filled = Condition::all(filled.chain([ready]));
        Some(search(grounding, &filled).unwrap_or(plain).iter().map(|&step| moves[step]).collect())
    }

    /// Returns an untried move with which to continue an experiment. A form's fields come before its buttons.
    pub fn sequel(&mut self, visible: &VisibleState) -> Option<usize> {
        let history = &self.history;
        let new = history.moves.iter().enumerate().filter(|(number, made)| {
            let is_there = |control: usize| {
                !history.controls[control].opens_menu
                    && visible.controls.get(&control).is_some_and(|own| own.is_enabled)
            };
            let is_new = made.is_sound && !made.is_tried && !self.record.experiments.contains_key(number);
            let is_constructive = made.class == ValueClass::Valid && !made.cancels;
            is_new && self.allows(*number) && is_constructive && made.action.target.is_some_and(is_there)
        });
        let (number, _) = new.min_by_key(|(_, made)| (!made.edits, !made.sends))?;
        self.record.experiments.insert(number, 1);
        Some(number)
    }

    /// Returns the controls that open the menus of the goals' controls, and those whose menus were never open.
    pub fn menus_to_watch(&self) -> [BTreeSet<usize>; 2] {
        let controls = &self.history.controls;
        let named = self.history.queries.iter().flat_map(|asked| &asked.controls);
        let of_goals = named.filter_map(|&control| controls[control].opener);
        let opened: HashSet<_> = controls.iter().filter_map(|control| control.opener).collect();
        let is_unopened = |control: &usize| controls[*control].opens_menu && !opened.contains(control);
        [of_goals.collect(), (0..controls.len()).filter(is_unopened).collect()]
    }
}
