//! Where the operators give no plan: which moves to try on the app, so as to learn more.

use std::collections::{BTreeSet, HashSet};

use statewalk_model::chronicle::Sight;
use statewalk_pddl::search::Goal;
use statewalk_pddl::{Condition, Grounding};
use statewalk_ui::text::words;
use statewalk_ui::{Gesture, Role, ValueClass};

use super::alternatives::{MOST_STATES, within};
use super::detours::way;
use super::{IsLate, Knowledge, Planner};
use crate::operators::Kind;

const REPEATS: usize = 12;

impl Planner {
    /// The way to a move and that move, in three rounds: one that was never made; one that did nothing, now with the
    /// fields around it filled; a button again and again. Those that share words with the goal come first, and then
    /// those that send a form.
    pub fn experiment(&mut self, is_late: IsLate<'_>) -> Option<Vec<usize>> {
        let spoken = |text: &str| {
            words(&text.to_lowercase()).filter(|word| word.len() > 2).map(str::to_owned).collect::<Vec<_>>()
        };
        let wanted: HashSet<_> = self.goals.iter().flat_map(|goal| spoken(&goal.text)).collect();
        let rank = |number: usize| {
            let (made, (tries, acts)) = (&self.chronicle.moves[number], self.operators().experience(number)?);
            let is_button = made.action.gesture == Gesture::Click
                && made.action.target.is_some_and(|part| self.chronicle.parts[part].role == Role::Button);
            let first = self.experiments.get(&number).copied().unwrap_or(0);
            let round = (first..3).find(|&round| {
                [tries == 0, !acts, is_button && self.operators().stays(number)][round] && self.allows(number)
            })?;
            let shared =
                spoken(self.operators().name(number)).iter().filter(|word| wanted.contains(*word)).count();
            Some((
                shared == 0,
                round,
                made.class == ValueClass::Empty || made.cancels,
                !made.sends,
                usize::MAX - shared,
                number,
            ))
        };
        let due: BTreeSet<_> = (0..self.chronicle.moves.len()).filter_map(rank).collect();
        let mut due = due.into_iter().take_while(|_| !is_late());
        let (way, round, number) =
            due.find_map(|(_, round, .., number)| Some((self.way_to(number, is_late)?, round, number)))?;
        self.experiments.insert(number, round + 1);
        Some([way, vec![number; if round == 2 { REPEATS } else { 1 }]].concat())
    }

    /// With the fields that stand around the move filled, if that can be done.
    fn way_to(&mut self, number: usize, is_late: IsLate<'_>) -> Option<Vec<usize>> {
        let (chronicle, Knowledge { operators, grounding, moves, .. }) = (&self.chronicle, &mut self.known);
        let (made, start) = (&chronicle.moves[number], grounding.task.start.clone());
        let ready = operators.precondition(chronicle, number);
        let search = |grounding: &mut Grounding, condition: &Condition| {
            let goal = Goal { name: String::new(), test: grounding.condition(condition) };
            way(&grounding.task, &start, &[goal], &within(MOST_STATES, is_late))
        };
        let plain = search(grounding, &ready)?;
        let there = grounding.task.after(&start, &plain)?;
        let fields = chronicle.parts.iter().enumerate().filter(|(part, own)| {
            let is_near = !made.edits && own.takes_text && !own.places.is_disjoint(&made.places);
            is_near && grounding.condition(&operators.condition(Kind::Shown(*part))).holds(&there)
        });
        let filled =
            Condition::all(fields.map(|(part, _)| operators.condition(Kind::Filled(part))).chain([ready]));
        Some(search(grounding, &filled).unwrap_or(plain).iter().map(|&step| moves[step]).collect())
    }

    /// A move to go on with, where an experiment has led: a new one, and a form's fields before its buttons.
    pub fn sequel(&mut self, sight: &Sight) -> Option<usize> {
        let chronicle = &self.chronicle;
        let new = chronicle.moves.iter().enumerate().filter(|(number, made)| {
            let is_there = |part: usize| {
                !chronicle.parts[part].opens_menu && sight.parts.get(&part).is_some_and(|own| own.is_enabled)
            };
            let is_new = made.is_sound && !made.is_tried && !self.experiments.contains_key(number);
            is_new
                && self.allows(*number)
                && made.class == ValueClass::Valid
                && !made.cancels
                && made.action.target.is_some_and(is_there)
        });
        let (number, _) = new.min_by_key(|(_, made)| (!made.edits, !made.sends))?;
        self.experiments.insert(number, 1);
        Some(number)
    }

    /// The parts that open the menus of the goals' controls, or menus that were never open.
    pub fn menus_to_watch(&self) -> [BTreeSet<usize>; 2] {
        let parts = &self.chronicle.parts;
        let of_goals =
            self.chronicle.asked.iter().flat_map(|asked| &asked.parts).filter_map(|&part| parts[part].opener);
        let opened: HashSet<_> = parts.iter().filter_map(|part| part.opener).collect();
        [
            of_goals.collect(),
            (0..parts.len()).filter(|part| parts[*part].opens_menu && !opened.contains(part)).collect(),
        ]
    }
}
