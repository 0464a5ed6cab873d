//! Finds out what enables and disables the items of a menu bar.
//!
//! All menus are read before anything is used. From then on, those that have had a disabled item are read again after
//! a move, so that a change has one cause. A *trial* is a move that is made again because some item is now the other
//! way round than whenever it was made before. The rarer that is, the more the trial is worth.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_model::{ControlId, only_unfolds};
use statewalk_ui::{Digest, Gesture, Handle, Role};

use super::Here;
use super::encores::{Encores, History};
use crate::menus::{Menus, Tour, Way, way_of};
use crate::moves::{Kind, Move};

/// A move that has changed no item is followed by a reading this many times, and then only as a trial.
const VAIN_READINGS: u32 = 2;
/// Trials begin once they have had no more steps than other moves, and go on until they have had this many more.
const MOST_DEBT: i32 = 60;
const RAREST: f32 = 10.0;
const URGENT: f32 = 1000.0;
/// A context in which a move ended the program or opened a dialog is given this many tries.
const MOST_TRIES: u8 = 2;
/// A move is made this often only to bring about what other trials need.
const MOST_PREPARATIONS: u32 = 12;

/// An item, and whether it is disabled.
type Condition = (ControlId, bool);

#[derive(Default)]
struct Subject {
    id: Digest,
    control: ControlId,
    way: Way,
    /// What it has been seen to bring about.
    effects: BTreeSet<Condition>,
    vain_readings: u32,
    /// Whether its name ends with dots.
    announces_dialog: bool,
    /// Whether it has ended the program or opened a dialog.
    has_mishaps: bool,
    preparations: u32,
}

/// An item that has been seen disabled.
struct Gate {
    way: Way,
    /// In how many readings it was enabled, and in how many disabled.
    readings: [u32; 2],
}

#[derive(Default)]
pub struct Trials {
    menus: Menus,
    gates: BTreeMap<ControlId, Gate>,
    /// The menus that are read for them.
    watched: Vec<Way>,
    /// The items that are disabled after a reset, once that is known.
    at_start: Option<BTreeSet<ControlId>>,
    subjects: Vec<Subject>,
    /// The tries that each context has had.
    contexts: HashMap<Digest, u8>,
    encores: Encores,
}

/// One worker's part.
#[derive(Default)]
pub struct Bench {
    tour: Tour,
    disabled: BTreeSet<ControlId>,
    /// Whether `disabled` has been read since the last move.
    is_read: bool,
    /// The subject whose effects are being read, and what was disabled before it if that was known.
    reading: Option<(usize, Option<BTreeSet<ControlId>>)>,
    /// The last subject, if it changed something, and what it brought about.
    last: Option<(usize, Vec<Condition>)>,
    /// The subject to whose menu the tour leads.
    trial: Option<usize>,
    history: History,
    /// What is left of an encore, the next subject last.
    encore: Vec<usize>,
    is_trying: bool,
    debt: i32,
}

impl Bench {
    fn condition(&self, item: ControlId) -> Condition {
        (item, self.disabled.contains(&item))
    }
}

impl Subject {
    fn is_at_hand(&self, bench: &Bench, here: &Here) -> bool {
        let leads_there =
            |each: &Move| self.way.first().map_or(each.id == self.id, |first| each.control == *first);
        !bench.disabled.contains(&self.control) && here.moves.iter().any(leads_there)
    }

    fn with(&self, (item, is_disabled): Condition) -> Digest {
        self.id.and(item.0).number(is_disabled.into())
    }
}

impl Trials {
    pub fn begin_episode(&mut self, old: &Bench, here: Option<&Here>) -> Bench {
        let mut bench = Bench { debt: old.debt, ..Bench::default() };
        match &self.at_start {
            Some(disabled) => (bench.disabled, bench.is_read) = (disabled.clone(), true),
            None => bench.tour = Tour::of(self.menus.ways.clone()),
        }
        here.into_iter().for_each(|here| self.see(&mut bench, here));
        bench
    }

    fn see(&mut self, bench: &mut Bench, here: &Here) {
        let (scene, new) = (&here.scene, self.menus.note(&here.scene));
        if self.at_start.is_none() {
            bench.tour.put_first(new);
        }
        let items = scene.snapshot.iter().filter(|(_, item)| item.role == Role::MenuItem && !item.covered);
        for (handle, item) in items.filter(|_| !self.menus.ways.is_empty()) {
            let control = scene.identity(handle).control;
            let has_flipped =
                if item.disabled { bench.disabled.insert(control) } else { bench.disabled.remove(&control) };
            let way = if has_flipped { way_of(scene, handle) } else { Way::new() };
            // A submenu's disabled item mostly only says that the menu is empty.
            if way.len() == 1 && self.menus.ways.contains(&way) {
                self.watched.extend((!self.watched.contains(&way)).then(|| way.clone()));
                self.gates.entry(control).or_insert(Gate { way, readings: [0; 2] });
            }
        }
        for each in here.moves.iter().filter(|_| !self.watched.is_empty()).collect::<Vec<_>>() {
            let item = target_of(here, each).filter(|&target| scene.snapshot[target].role == Role::MenuItem);
            if let Some(way) = item.map(|item| way_of(scene, item)).filter(|way| self.watched.contains(way)) {
                self.subject(here, each, way);
            }
        }
    }

    /// The index of a move that reads a menu or, if `is_free`, makes a trial.
    pub fn next(&mut self, bench: &mut Bench, here: &Here, is_free: bool) -> Option<usize> {
        let next = self.next_on(bench, here, is_free);
        bench.is_trying &= next.is_some();
        bench.debt = (bench.debt + if bench.is_trying { 1 } else { -1 }).max(0);
        next
    }

    fn next_on(&mut self, bench: &mut Bench, here: &Here, is_free: bool) -> Option<usize> {
        loop {
            if let Some(index) = bench.tour.next(&here.scene, &here.moves) {
                return Some(index);
            }
            if self.at_start.is_none() {
                (self.at_start, bench.is_read) = (Some(bench.disabled.clone()), true);
            }
            self.conclude(bench);
            if let Some(subject) = bench.trial.take() {
                if let Some(index) = here.moves.iter().position(|each| each.id == self.subjects[subject].id) {
                    return Some(index);
                }
                self.spend(subject, bench, MOST_TRIES);
            }
            let is_under_way = bench.is_trying || bench.last.is_some();
            let may_try = is_free && bench.is_read && bench.debt <= if is_under_way { MOST_DEBT } else { 0 };
            let subject = self
                .encore(bench, here, may_try)
                .or_else(|| may_try.then(|| self.worthiest(bench, here))?)?;
            (bench.tour, bench.trial, bench.is_trying) =
                (Tour::of([self.subjects[subject].way.clone()]), Some(subject), true);
        }
    }

    fn worthiest(&mut self, bench: &Bench, here: &Here) -> Option<usize> {
        let worths = (0..self.subjects.len()).map(|subject| (subject, self.worth(subject, bench, here)));
        let (subject, _) = worths.filter(|&(_, worth)| worth > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.subjects[subject].preparations += u32::from(self.new_contexts(subject, bench).is_empty());
        Some(subject)
    }

    fn encore(&mut self, bench: &mut Bench, here: &Here, may_begin: bool) -> Option<usize> {
        if may_begin && bench.encore.is_empty() && (bench.last.is_some() || bench.history.is_empty()) {
            bench.encore =
                self.encores.take(&bench.disabled, |context| !self.contexts.contains_key(&context));
        }
        let next =
            bench.encore.pop().filter(|&next| bench.is_read && self.subjects[next].is_at_hand(bench, here));
        if next.is_none() {
            bench.encore.clear();
        }
        next
    }

    fn conclude(&mut self, bench: &mut Bench) {
        let Some((subject, before)) = bench.reading.take() else { return };
        let differing = before.iter().flat_map(|before| before.symmetric_difference(&bench.disabled));
        let effects: Vec<Condition> = differing
            .filter(|item| self.gates.contains_key(item))
            .map(|&item| bench.condition(item))
            .collect();
        self.gates
            .iter_mut()
            .for_each(|(item, gate)| gate.readings[usize::from(bench.disabled.contains(item))] += 1);
        self.subjects[subject].effects.extend(&effects);
        self.subjects[subject].vain_readings += u32::from(effects.is_empty());
        match before.filter(|_| !effects.is_empty()) {
            Some(before) => bench.history.push((subject, before)),
            None => bench.encore.clear(),
        }
        let enabled = |other: &usize| effects.contains(&(self.subjects[*other].control, false));
        let enabled: Vec<usize> = (0..self.subjects.len()).filter(enabled).collect();
        (bench.last, bench.is_read) = ((!effects.is_empty()).then_some((subject, effects)), true);
        for other in enabled {
            if let Some(context) = self.sequel(&self.subjects[other], bench) {
                self.encores.add(context, &bench.history, other);
            }
        }
    }

    /// The context of a gate that comes right after another. Redo takes back what Undo has just done, which varies.
    fn sequel(&self, subject: &Subject, bench: &Bench) -> Option<Digest> {
        let (last, effects) = bench.last.as_ref().map(|(last, effects)| (&self.subjects[*last], effects))?;
        let are_gates = [subject, last].iter().all(|each| self.gates.contains_key(&each.control));
        are_gates.then(|| effects.iter().fold(last.id, |all, &effect| all.and(subject.with(effect))))
    }

    /// Each with its worth. A subject goes with each item as that is now, and most of all with those of its own menu.
    /// One that is a gate itself also goes with what has just happened, as Undo does.
    fn new_contexts(&self, subject: usize, bench: &Bench) -> Vec<(Digest, f32)> {
        let subject = &self.subjects[subject];
        let with = |(&item, gate): (&ControlId, &Gate)| {
            let (condition, [enabled, disabled]) = (bench.condition(item), gate.readings);
            let rarity =
                (enabled + disabled + 1) as f32 / (gate.readings[usize::from(condition.1)] + 1) as f32;
            (subject.with(condition), rarity.min(RAREST) * if gate.way == subject.way { 2.0 } else { 1.0 })
        };
        let mut contexts: Vec<_> = self.gates.iter().map(with).collect();
        if let Some((_, effects)) = bench.last.as_ref().filter(|_| self.gates.contains_key(&subject.control))
        {
            let recent = effects.iter().map(|&effect| subject.with(effect).text("just now"));
            contexts.extend(recent.map(|context| (context, RAREST)));
            contexts.extend(self.sequel(subject, bench).map(|context| (context, URGENT)));
        }
        let effects = bench.last.iter().flat_map(|(_, effects)| effects);
        contexts.extend(
            effects
                .filter_map(|&effect| self.second_chance(subject, effect))
                .map(|context| (context, URGENT)),
        );
        contexts.retain(|(context, _)| self.is_open(*context));
        contexts
    }

    /// A move that has gone wrong may need what enables its neighbour: Close quits with one document open, and not with
    /// two. It is tried at once, before other moves leave work that it would ask about.
    fn second_chance(&self, subject: &Subject, effect: Condition) -> Option<Digest> {
        let is_neighbour = self.gates.get(&effect.0).is_some_and(|gate| gate.way == subject.way);
        let applies = subject.has_mishaps && !subject.announces_dialog && is_neighbour && !effect.1;
        applies.then(|| subject.with(effect).text("second chance"))
    }

    fn is_open(&self, context: Digest) -> bool {
        self.contexts.get(&context).is_none_or(|&tries| tries < MOST_TRIES)
    }

    fn spend(&mut self, subject: usize, bench: &Bench, tries: u8) {
        for (context, worth) in self.new_contexts(subject, bench) {
            *self.contexts.entry(context).or_default() += if worth < RAREST { MOST_TRIES } else { tries };
        }
    }

    fn weight(&self, subject: &Subject) -> f32 {
        match subject {
            _ if subject.announces_dialog => 0.0,
            _ if self.gates.contains_key(&subject.control) => 3.0,
            _ if !subject.effects.is_empty() => 1.5,
            _ => f32::from(self.watched.contains(&subject.way)),
        }
    }

    fn worth(&self, index: usize, bench: &Bench, here: &Here) -> f32 {
        let subject = &self.subjects[index];
        if !subject.is_at_hand(bench, here) {
            return 0.0;
        }
        let is_wanted = |&effect: &Condition| {
            let is_waiting = |other: &Subject| {
                self.weight(other) > 0.0
                    && (other.control, true) != effect
                    && self.is_open(other.with(effect))
            };
            bench.condition(effect.0) != effect && self.subjects.iter().any(is_waiting)
        };
        let is_urgent = |&effect: &Condition| {
            let mut chances = self.subjects.iter().filter_map(|other| self.second_chance(other, effect));
            bench.condition(effect.0) != effect && chances.any(|context| self.is_open(context))
        };
        let prepares = match &subject.effects {
            _ if subject.preparations >= MOST_PREPARATIONS => 0.0,
            effects if effects.iter().any(is_urgent) => URGENT / 4.0,
            effects => f32::from(effects.iter().any(is_wanted)),
        };
        let own: f32 = self.new_contexts(index, bench).iter().map(|(_, worth)| worth).sum();
        self.weight(subject) * (own + prepares / (1 + subject.preparations) as f32)
    }

    /// Takes in a move. The menus are read after it only if `may_read`.
    pub fn learn(
        &mut self,
        bench: &mut Bench,
        before: &Here,
        made: &Move,
        now: Option<&Here>,
        may_read: bool,
    ) {
        if !self.watched.is_empty() && !only_unfolds(&before.scene.snapshot, &made.action) {
            if let Some(target) = target_of(before, made) {
                let subject = self.subject(before, made, way_of(&before.scene, target));
                self.used(subject, bench, now, may_read);
            }
            (bench.is_read, bench.last) = (false, None);
        }
        now.into_iter().for_each(|now| self.see(bench, now));
    }

    fn used(&mut self, index: usize, bench: &mut Bench, now: Option<&Here>, may_read: bool) {
        let can_read = now.is_some_and(|now| now.moves.iter().any(|each| each.control == self.watched[0][0]));
        let subject = &mut self.subjects[index];
        subject.has_mishaps |= !can_read;
        let is_telling =
            !subject.effects.is_empty() || subject.vain_readings < VAIN_READINGS || bench.is_trying;
        let reads = can_read && may_read && is_telling;
        if bench.is_read && (reads || !can_read || bench.is_trying) {
            self.spend(index, bench, if can_read { MOST_TRIES } else { 1 });
        }
        if reads {
            let before = bench.is_read.then(|| bench.disabled.clone());
            (bench.tour, bench.reading) = (Tour::of(self.watched.clone()), Some((index, before)));
        }
    }

    fn subject(&mut self, here: &Here, made: &Move, way: Way) -> usize {
        self.subjects.iter().position(|subject| subject.id == made.id).unwrap_or_else(|| {
            let name = made.action.target.map_or("", |target| &here.scene.snapshot[target].name);
            let announces_dialog = name.ends_with("...") || name.ends_with('…');
            self.subjects.push(Subject {
                id: made.id,
                control: made.control,
                way,
                announces_dialog,
                ..Subject::default()
            });
            self.subjects.len() - 1
        })
    }
}

/// What the move works, if it can be a subject: a plain step outside any dialog.
fn target_of(here: &Here, each: &Move) -> Option<Handle> {
    let snapshot = &here.scene.snapshot;
    let is_plain = matches!(each.action.gesture, Gesture::Click | Gesture::Type { .. })
        && !matches!(each.kind, Kind::Sample | Kind::SignOut)
        && !only_unfolds(snapshot, &each.action);
    each.action.target.filter(|&target| is_plain && snapshot.enclosing(target, Role::Dialog).is_none())
}
