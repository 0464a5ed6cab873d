//! Learns what each move does, and under which conditions.

use std::collections::BTreeSet;

use itertools::Itertools;
use statewalk_model::moves::{MoveHistory, PlannerMove};

use super::facts::{FactKind, FactTable};
use super::timeline::{FactTimeline, TimelineRow};
use super::tree::{TrainingSample, branches};

/// A live step is observed with every menu that matters, and so counts for more than a step of the stored run.
const LIVE_WEIGHT: usize = 2;
/// An effect that was seen fewer times may have been another move's.
const TRUSTED: usize = 3;

pub type Conjunction = Vec<(usize, bool)>;

/// The new page and the new modal dialogs of a move, as far as they change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Destination {
    pub page: Option<usize>,
    pub dialogs: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MoveEffect {
    Goes(Destination),
    Sets(usize, bool),
    /// The move leaves the fact as it is. This is only ever a hope.
    Spares(usize),
}

#[derive(Default)]
pub struct MoveRules {
    pub tries: usize,
    pub does_anything: bool,
    /// The fields that must be filled: those that its form requires, or else the field in which it presses Enter.
    pub needs: Vec<usize>,
    pub rules: Vec<(Conjunction, MoveEffect)>,
    /// Effects that a plan may gamble on: those that the move has only at times, and sparing a goal's fact.
    pub hopes: Vec<MoveEffect>,
}

impl MoveRules {
    pub fn invokes(&self) -> bool {
        self.rules.iter().any(|(when, result)| match result {
            MoveEffect::Goes(Destination { dialogs: Some(open), .. }) => when.is_empty() && !open.is_empty(),
            _ => false,
        })
    }

    pub fn stays(&self) -> bool {
        !self.rules.iter().any(|(_, result)| matches!(result, MoveEffect::Goes(_)))
    }
}

struct RuleLearner<'c> {
    history: &'c MoveHistory,
    facts: &'c FactTable,
    made: &'c PlannerMove,
    /// The rows before and after each time that the move was made.
    times: Vec<(&'c TimelineRow, &'c TimelineRow)>,
    learned: MoveRules,
}

pub fn induce(history: &MoveHistory, facts: &FactTable, timeline: &FactTimeline) -> Vec<Option<MoveRules>> {
    let mut times = vec![Vec::new(); history.moves.len()];
    for pair in timeline.rows.windows(2) {
        pair[1].made.into_iter().for_each(|made| times[made].push((&pair[0], &pair[1])));
    }
    let study = |(made, mut times): (&PlannerMove, Vec<(&TimelineRow, &TimelineRow)>)| {
        let own = made.action.target.map(|control| &history.controls[control]);
        if !made.is_sound || own.is_some_and(|control| control.opens_menu) {
            return None;
        }
        let form = if made.sends { own.and_then(|control| control.form) } else { None };
        let needed = history.controls.iter().positions(|control| {
            let is_near = form.is_some() && control.form == form && !control.places.is_disjoint(&made.places);
            is_near && control.is_required && control.takes_text
        });
        let is_lone_field = own.is_some_and(|control| control.takes_text && control.form.is_none());
        let entered = if made.sends && is_lone_field { made.action.target } else { None };
        let needs: Vec<_> = needed.chain(entered).collect();
        let is_lacking = |row: &TimelineRow, control: &usize| {
            history.states[row.visible].controls.get(control).is_some_and(|field| !field.is_filled)
        };
        times.retain(|(before, _)| !needs.iter().any(|control| is_lacking(before, control)));
        let learned = MoveRules { tries: times.len(), needs, ..MoveRules::default() };
        Some(RuleLearner { history, facts, made, times, learned }.finish())
    };
    history.moves.iter().zip(times).map(study).collect()
}

impl<'c> RuleLearner<'c> {
    fn finish(mut self) -> MoveRules {
        self.learn_destinations();
        let presumed = self.facts.presumed(self.history, self.made);
        let mut changes: BTreeSet<_> = presumed.iter().copied().collect();
        for (before, after) in &self.times {
            let changed =
                before.values.symmetric_difference(&after.values).filter(|&fact| after.is_sure[fact]);
            changes.extend(changed.map(|fact| (fact, after.values[fact])));
        }
        for &(fact, value) in &changes {
            self.learn_change(fact, value, presumed.contains(&(fact, value)));
        }
        (0..self.history.queries.len()).for_each(|asked| self.learn_count(asked));
        let is_seen = |result: &MoveEffect| !matches!(result, MoveEffect::Sets(fact, _) if matches!(self.facts.kinds[*fact], FactKind::Done(_)));
        let has_effects = self.learned.rules.iter().any(|(_, result)| is_seen(result));
        self.learned.does_anything = has_effects || !self.learned.hopes.is_empty();
        self.learned
    }

    /// Returns the cost of using a fact as a condition. A fact near the move is likelier than one elsewhere.
    fn price(&self, fact: usize, is_for_goal: bool) -> Option<f64> {
        let kind = self.facts.kinds[fact];
        let control = kind.control().map(|control| &self.history.controls[control]);
        let is_near = control.is_some_and(|control| !control.places.is_disjoint(&self.made.places));
        Some(match kind {
            _ if kind.is_of_goal() => return is_for_goal.then_some(3.5),
            FactKind::Done(_) => 4.0,
            FactKind::Page(_) if self.made.places.len() == 1 => 3.0,
            _ if kind.is_location() || (is_near && kind.is_content() && control?.opener.is_none()) => 1.5,
            _ if is_near || kind.is_content() => 3.0,
            _ => 4.5,
        })
    }

    fn sample((before, after): (&'c TimelineRow, &'c TimelineRow), outcome: usize) -> TrainingSample<'c> {
        let weight = if after.is_live { LIVE_WEIGHT } else { 1 };
        TrainingSample { before: &before.values, outcome, weight }
    }

    fn learn_destinations(&mut self) {
        let states = &self.history.states;
        // Until it has been tried, a move that cancels a dialog is taken to close it.
        if self.times.is_empty()
            && self.made.cancels
            && let Some(within) = states.iter().find(|state| self.made.places.contains(&state.place()))
            && let Some((_, beneath)) = within.dialogs.split_last()
        {
            let closed = Destination { page: None, dialogs: Some(beneath.to_vec()) };
            self.learned.rules.push((Vec::new(), MoveEffect::Goes(closed)));
        }
        let steps =
            self.times.iter().map(|(before, after)| (&states[before.visible], &states[after.visible]));
        // A link to the page on which it stands leads there as well.
        let targets: BTreeSet<_> =
            steps.clone().filter(|(from, to)| from.page != to.page).map(|(_, to)| to.page).collect();
        let (mut destinations, mut samples) = (vec![Destination::default()], Vec::new());
        for ((from, to), &time) in steps.zip(&self.times) {
            let destination = Destination {
                page: targets.get(&to.page).copied(),
                dialogs: (from.dialogs != to.dialogs).then(|| to.dialogs.clone()),
            };
            let known = destinations.iter().position(|known| *known == destination);
            samples.push(Self::sample(time, known.unwrap_or(destinations.len())));
            if known.is_none() {
                destinations.push(destination);
            }
        }
        let found = branches(&samples, &|fact| self.price(fact, false));
        let unsure = (1..destinations.len()).filter(|&outcome| found != [(Vec::new(), outcome)]);
        self.learned.hopes.extend(unsure.map(|outcome| MoveEffect::Goes(destinations[outcome].clone())));
        for (when, outcome) in found.into_iter().filter(|(_, outcome)| *outcome > 0) {
            self.learned.rules.push((when, MoveEffect::Goes(destinations[outcome].clone())));
        }
    }

    fn learn_change(&mut self, fact: usize, value: bool, is_presumed: bool) {
        let chances =
            self.times.iter().filter(|(before, after)| after.is_sure[fact] && before.values[fact] != value);
        let samples: Vec<_> =
            chances.map(|&time| Self::sample(time, usize::from(time.1.values[fact] == value))).collect();
        let is_for_goal = self.facts.kinds[fact].is_of_goal();
        let mut found = branches(&samples, &|other| self.price(other, is_for_goal));
        // The run may have had an effect by state that no screen shows, however often. Tries from a reset overrule it.
        let is_refuted = |when: &Conjunction| {
            let applies = |row: &TimelineRow| when.iter().all(|&(other, holds)| row.values[other] == holds);
            let tries = self.times.iter().filter(|(before, after)| after.is_live && applies(before));
            let states = tries.map(|(_, after)| &self.history.states[after.visible]);
            let seen =
                states.filter_map(|state| self.facts.read(self.history, self.facts.kinds[fact], state));
            seen.dedup().eq([!value])
        };
        found.retain(|(when, _)| !(is_for_goal && is_refuted(when)));
        if samples.is_empty() && is_presumed {
            found.push((Vec::new(), 1));
        }
        if found != [(Vec::new(), 1)] && samples.iter().any(|sample| sample.outcome == 1) {
            self.learned.hopes.push(MoveEffect::Sets(fact, value));
        }
        let is_named = |control| self.history.queries.iter().any(|asked| asked.controls.contains(&control));
        let is_asked = is_for_goal || self.facts.kinds[fact].control().is_some_and(is_named);
        let is_shaky =
            !is_presumed && (samples.len() < TRUSTED || samples.iter().any(|sample| sample.outcome == 0));
        if is_asked && is_shaky && found.iter().any(|(_, outcome)| *outcome == 1) {
            self.learned.hopes.push(MoveEffect::Spares(fact));
        }
        let acting = found.into_iter().filter(|(_, outcome)| *outcome == 1);
        self.learned.rules.extend(acting.map(|(when, _)| (when, MoveEffect::Sets(fact, value))));
    }

    /// A move that only ever adds one, or only takes one away, does so from any count. A move that has set the count to
    /// many values, as a filter does, is not relied on to raise it.
    fn learn_count(&mut self, asked: usize) {
        let levels: Vec<_> =
            (1..).map_while(|level| self.facts.number(FactKind::Holds(asked, level))).collect();
        let count = |row: &TimelineRow| levels.iter().filter(|&&level| row.values[level]).count();
        let sure = self.times.iter().filter(|(_, after)| levels.iter().all(|&level| after.is_sure[level]));
        let steps: Vec<_> = sure.map(|&time| (time, count(time.0), count(time.1))).collect();
        let changes: Vec<_> =
            steps.iter().filter(|(_, from, to)| from != to).map(|&(_, from, to)| (from, to)).collect();
        // A list that comes back into view may do so with any count.
        let onward =
            changes.iter().filter(|(from, _)| *from > 0 || changes.iter().all(|(from, _)| *from == 0));
        let (Some(&(from, to)), 2..) = (onward.clone().next(), levels.len()) else { return };
        let (rises, is_to_one) = (to > from, changes.iter().all(|&(_, other)| other == to));
        let is_by_one =
            onward.into_iter().all(|&(from, to)| if rises { to == from + 1 } else { to + 1 == from });
        let is_replaced = |result: &MoveEffect| match *result {
            MoveEffect::Sets(fact, value) => {
                levels.contains(&fact) && (is_by_one || if is_to_one { !rises } else { value })
            }
            _ => false,
        };
        let replaced: Vec<_> = self.learned.rules.extract_if(.., |(_, result)| is_replaced(result)).collect();
        if !is_by_one && (rises || !is_to_one) {
            return self.learned.hopes.extend(replaced.into_iter().map(|(_, result)| result));
        }
        // At the highest level, the count may be any that is higher still.
        let can_change = |from: usize| from < levels.len() && (rises || from > 0);
        let chances = steps.iter().filter(|&&(_, from, now)| from != now || can_change(from));
        let samples = chances.map(|&(time, from, to)| Self::sample(time, usize::from(from != to)));
        let found = branches(&samples.collect_vec(), &|fact| self.price(fact, false));
        let acting = found.into_iter().filter(|(_, outcome)| *outcome == 1);
        let mut conditions: Vec<_> = acting.map(|(when, _)| when).collect();
        if conditions.is_empty() {
            conditions.push(Vec::new());
        }
        for (place, &level) in levels.iter().enumerate().filter(|(place, _)| is_by_one || *place >= to) {
            let neighbour = if rises { levels[..place].last() } else { levels.get(place + 1) }.copied();
            let guard = if is_by_one { neighbour.map(|neighbour| (neighbour, rises)) } else { None };
            let rule = |when: &Conjunction| {
                (when.iter().copied().chain(guard).collect(), MoveEffect::Sets(level, rises))
            };
            self.learned.rules.extend(conditions.iter().map(rule));
        }
        // Without a guard, these hopes would leap to any count.
        self.learned.hopes.retain(|hope| !matches!(hope, MoveEffect::Sets(fact, _) if levels.contains(fact)));
    }
}
