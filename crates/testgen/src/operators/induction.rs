//! What each move does, and under which conditions.

use std::collections::BTreeSet;

use statewalk_model::chronicle::{Chronicle, Move};

use super::facts::{Facts, Kind};
use super::timeline::{Row, Timeline};
use super::tree::{Sample, branches};

/// A step on the app is seen with every probe that it needs, and so counts for more than one of the run.
const LIVE_WEIGHT: usize = 2;
/// An effect that was seen fewer times may have been another move's.
const TRUSTED: usize = 3;

pub type Conjunction = Vec<(usize, bool)>;

/// The new page and the new modal dialogs, as far as they change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrival {
    pub page: Option<usize>,
    pub dialogs: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Result {
    Goes(Arrival),
    Sets(usize, bool),
    /// Only as a hope: it leaves the fact as it is.
    Spares(usize),
}

#[derive(Default)]
pub struct Behaviour {
    pub tries: usize,
    has_effects: bool,
    /// The fields that must be filled: those that its form requires, or else the one in which it is Enter.
    pub needs: Vec<usize>,
    pub rules: Vec<(Conjunction, Result)>,
    /// What it has done, and does not always do by the rules; and of the goals' facts, what it may not do after all.
    pub hopes: Vec<Result>,
}

impl Behaviour {
    pub fn invokes(&self) -> bool {
        let opens = |arrival: &Arrival| arrival.dialogs.as_ref().is_some_and(|dialogs| !dialogs.is_empty());
        self.rules.iter().any(|(when, result)| {
            when.is_empty() && matches!(result, Result::Goes(arrival) if opens(arrival))
        })
    }

    pub fn stays(&self) -> bool {
        !self.rules.iter().any(|(_, result)| matches!(result, Result::Goes(_)))
    }

    pub fn does_anything(&self) -> bool {
        self.has_effects || !self.hopes.is_empty()
    }
}

struct Study<'c> {
    chronicle: &'c Chronicle,
    facts: &'c Facts,
    made: &'c Move,
    /// The row before each time that it was made, and that one.
    times: Vec<(&'c Row, &'c Row)>,
    behaviour: Behaviour,
}

pub fn induce(chronicle: &Chronicle, facts: &Facts, timeline: &Timeline) -> Vec<Option<Behaviour>> {
    let mut times = vec![Vec::new(); chronicle.moves.len()];
    for pair in timeline.rows.windows(2) {
        pair[1].made.into_iter().for_each(|made| times[made].push((&pair[0], &pair[1])));
    }
    let study = |(made, mut times): (&Move, Vec<(&Row, &Row)>)| {
        let own = made.action.target.map(|part| &chronicle.parts[part]);
        if !made.is_sound || own.is_some_and(|part| part.opens_menu) {
            return None;
        }
        let form = own.and_then(|part| part.form).filter(|_| made.sends);
        let needed = chronicle.parts.iter().enumerate().filter(|(_, part)| {
            form.is_some()
                && part.form == form
                && part.is_required
                && part.takes_text
                && !part.places.is_disjoint(&made.places)
        });
        let entered = made
            .action
            .target
            .filter(|_| made.sends && own.is_some_and(|part| part.takes_text && part.form.is_none()));
        let needs: Vec<_> = needed.map(|(number, _)| number).chain(entered).collect();
        let is_lacking = |row: &Row, part: &usize| {
            chronicle.sights[row.sight].parts.get(part).is_some_and(|field| !field.is_filled)
        };
        times.retain(|(before, _)| !needs.iter().any(|part| is_lacking(before, part)));
        let behaviour = Behaviour { tries: times.len(), needs, ..Behaviour::default() };
        Some(Study { chronicle, facts, made, times, behaviour }.finish())
    };
    chronicle.moves.iter().zip(times).map(study).collect()
}

impl<'c> Study<'c> {
    fn finish(mut self) -> Behaviour {
        self.learn_arrivals();
        let presumed = self.facts.presumed(self.chronicle, self.made);
        let mut changes: BTreeSet<_> = presumed.iter().copied().collect();
        for (before, after) in &self.times {
            let changed =
                before.values.symmetric_difference(&after.values).filter(|&fact| after.is_sure[fact]);
            changes.extend(changed.map(|fact| (fact, after.values[fact])));
        }
        for &(fact, value) in &changes {
            self.learn_change(fact, value, presumed.contains(&(fact, value)));
        }
        (0..self.chronicle.asked.len()).for_each(|asked| self.learn_count(asked));
        let is_seen = |result: &Result| !matches!(result, Result::Sets(fact, _) if matches!(self.facts.kinds[*fact], Kind::Done(_)));
        self.behaviour.has_effects = self.behaviour.rules.iter().any(|(_, result)| is_seen(result));
        self.behaviour
    }

    /// What stands near the move is a likelier condition than what stands elsewhere.
    fn price(&self, fact: usize, is_for_goal: bool) -> Option<f64> {
        let kind = self.facts.kinds[fact];
        let part = kind.part().map(|part| &self.chronicle.parts[part]);
        let is_near = part.is_some_and(|part| !part.places.is_disjoint(&self.made.places));
        Some(match kind {
            _ if kind.is_of_goal() => return is_for_goal.then_some(3.5),
            Kind::Done(_) => 4.0,
            Kind::Page(_) if self.made.places.len() == 1 => 3.0,
            _ if kind.is_location() || (is_near && kind.is_content() && part?.opener.is_none()) => 1.5,
            _ if is_near || kind.is_content() => 3.0,
            _ => 4.5,
        })
    }

    fn sample((before, after): (&'c Row, &'c Row), outcome: usize) -> Sample<'c> {
        Sample { before: &before.values, outcome, weight: if after.is_live { LIVE_WEIGHT } else { 1 } }
    }

    fn learn_arrivals(&mut self) {
        let sights = &self.chronicle.sights;
        let steps = self.times.iter().map(|(before, after)| (&sights[before.sight], &sights[after.sight]));
        // A link to the page on which it stands leads there as well.
        let targets: BTreeSet<_> =
            steps.clone().filter(|(from, to)| from.page != to.page).map(|(_, to)| to.page).collect();
        let (mut arrivals, mut samples) = (vec![Arrival::default()], Vec::new());
        for ((from, to), &time) in steps.zip(&self.times) {
            let arrival = Arrival {
                page: targets.get(&to.page).copied(),
                dialogs: (from.dialogs != to.dialogs).then(|| to.dialogs.clone()),
            };
            let known = arrivals.iter().position(|known| *known == arrival);
            samples.push(Self::sample(time, known.unwrap_or(arrivals.len())));
            arrivals.extend(known.is_none().then_some(arrival));
        }
        let found = branches(&samples, &|fact| self.price(fact, false));
        let unsure = (1..arrivals.len()).filter(|&outcome| found != [(Vec::new(), outcome)]);
        self.behaviour.hopes.extend(unsure.map(|outcome| Result::Goes(arrivals[outcome].clone())));
        let moving = found.into_iter().filter(|(_, outcome)| *outcome > 0);
        self.behaviour
            .rules
            .extend(moving.map(|(when, outcome)| (when, Result::Goes(arrivals[outcome].clone()))));
    }

    fn learn_change(&mut self, fact: usize, value: bool, is_presumed: bool) {
        let chances =
            self.times.iter().filter(|(before, after)| after.is_sure[fact] && before.values[fact] != value);
        let samples: Vec<_> =
            chances.map(|&time| Self::sample(time, usize::from(time.1.values[fact] == value))).collect();
        let is_for_goal = self.facts.kinds[fact].is_of_goal();
        let mut found = branches(&samples, &|other| self.price(other, is_for_goal));
        found.extend((samples.is_empty() && is_presumed).then_some((Vec::new(), 1)));
        if found != [(Vec::new(), 1)] && samples.iter().any(|sample| sample.outcome == 1) {
            self.behaviour.hopes.push(Result::Sets(fact, value));
        }
        let kind = self.facts.kinds[fact];
        let is_asked = kind.is_of_goal()
            || self
                .chronicle
                .asked
                .iter()
                .any(|asked| kind.part().is_some_and(|part| asked.parts.contains(&part)));
        let is_shaky =
            !is_presumed && (samples.len() < TRUSTED || samples.iter().any(|sample| sample.outcome == 0));
        if is_asked && is_shaky && found.iter().any(|(_, outcome)| *outcome == 1) {
            self.behaviour.hopes.push(Result::Spares(fact));
        }
        let acting = found.into_iter().filter(|(_, outcome)| *outcome == 1);
        self.behaviour.rules.extend(acting.map(|(when, _)| (when, Result::Sets(fact, value))));
    }

    /// A move that only ever adds one, or only takes one away, does so from any count. One that has set the count to
    /// many things, as a filter does, is not relied on to raise it.
    fn learn_count(&mut self, asked: usize) {
        let levels: Vec<_> = (1..).map_while(|level| self.facts.number(Kind::Holds(asked, level))).collect();
        let count = |row: &Row| levels.iter().filter(|&&level| row.values[level]).count();
        let sure = self.times.iter().filter(|(_, after)| levels.iter().all(|&level| after.is_sure[level]));
        let steps: Vec<_> = sure.map(|&time| (time, count(time.0), count(time.1))).collect();
        let changes: Vec<_> =
            steps.iter().filter(|(_, from, to)| from != to).map(|&(_, from, to)| (from, to)).collect();
        // What comes back into sight may do so at any count.
        let onward =
            changes.iter().filter(|(from, _)| *from > 0 || changes.iter().all(|(from, _)| *from == 0));
        let Some(&(from, to)) = onward.clone().next().filter(|_| levels.len() > 1) else { return };
        let (rises, is_to_one) = (to > from, changes.iter().all(|&(_, other)| other == to));
        let is_by_one =
            onward.into_iter().all(|&(from, to)| if rises { to == from + 1 } else { to + 1 == from });
        let is_replaced = |result: &Result| match *result {
            Result::Sets(fact, value) => {
                levels.contains(&fact) && (is_by_one || if is_to_one { !rises } else { value })
            }
            _ => false,
        };
        let replaced: Vec<_> =
            self.behaviour.rules.extract_if(.., |(_, result)| is_replaced(result)).collect();
        if !is_by_one && (rises || !is_to_one) {
            return self.behaviour.hopes.extend(replaced.into_iter().map(|(_, result)| result));
        }
        // At the highest level, the count may be any that is higher still.
        let chances = steps
            .iter()
            .filter(|&&(_, from, now)| from != now || (from < levels.len() && (rises || from > 0)));
        let samples: Vec<_> =
            chances.map(|&(time, from, to)| Self::sample(time, usize::from(from != to))).collect();
        let acting = branches(&samples, &|fact| self.price(fact, false))
            .into_iter()
            .filter(|(_, outcome)| *outcome == 1);
        let mut conditions: Vec<_> = acting.map(|(when, _)| when).collect();
        conditions.extend(conditions.is_empty().then(Vec::new));
        for (place, &level) in levels.iter().enumerate().filter(|(place, _)| is_by_one || *place >= to) {
            let neighbour = if rises {
                place.checked_sub(1).map(|below| levels[below])
            } else {
                levels.get(place + 1).copied()
            };
            let guard = neighbour.filter(|_| is_by_one).map(|neighbour| (neighbour, rises));
            let rule = |when: &Conjunction| {
                (when.iter().copied().chain(guard).collect(), Result::Sets(level, rises))
            };
            self.behaviour.rules.extend(conditions.iter().map(rule));
        }
        // Unguarded, they would leap to any count.
        self.behaviour.hopes.retain(|hope| !matches!(hope, Result::Sets(fact, _) if levels.contains(fact)));
    }
}
