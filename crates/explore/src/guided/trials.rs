//! Finds out what enables and disables the items of a menu bar.
//!
//! All menus are read before anything is used. From then on, those that have had a disabled item are read again after
//! a move, so that a change has one cause. A *trial* is a move that is made again because some item is now the other
//! way round than whenever it was made before.

use std::collections::{BTreeSet, HashSet};

use statewalk_model::{ControlId, only_unfolds};
use statewalk_ui::{Digest, Gesture, Role};

use super::Here;
use crate::menus::{Menus, Tour, Way, way_of};
use crate::moves::{Kind, Move};

/// A move that has changed no item is followed by a reading this many times, and then only as a trial.
const VAIN_READINGS: u32 = 2;
/// Trials begin while they have had fewer steps than other moves, and go on until they have had this many more.
const MOST_DEBT: i32 = 60;

struct Subject {
    id: Digest,
    control: ControlId,
    way: Way,
    has_changed_items: bool,
    vain_readings: u32,
    /// The times that it ended the program or opened a dialog, so that nothing could be read.
    mishaps: u32,
}

#[derive(Default)]
pub struct Trials {
    menus: Menus,
    /// The items that have been seen disabled, and the menus that are read for them.
    gated: BTreeSet<ControlId>,
    watched: Vec<Way>,
    /// Those that are disabled after a reset, once that is known.
    at_start: Option<BTreeSet<ControlId>>,
    subjects: Vec<Subject>,
    contexts: HashSet<Digest>,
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
    /// The last subject, and the items that it changed.
    last: Option<(usize, Vec<ControlId>)>,
    /// The subject to whose menu the tour leads.
    trial: Option<usize>,
    is_trying: bool,
    debt: i32,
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
            // A submenu's lone disabled item mostly only says that the menu is empty.
            if self.menus.ways.contains(&way) && (way.len() == 1 || !item.disabled) {
                self.gated.insert(control);
                self.watched.extend((!self.watched.contains(&way)).then_some(way));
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
                self.contexts.extend(self.contexts_of(subject, bench));
                if let Some(index) = here.moves.iter().position(|each| each.id == self.subjects[subject].id) {
                    return Some(index);
                }
            }
            let has_news = bench.last.as_ref().is_some_and(|(_, changed)| !changed.is_empty());
            let may_try = is_free && bench.is_read && bench.debt <= if has_news { MOST_DEBT } else { 0 };
            let subject = may_try.then(|| self.best(bench, here)).flatten()?;
            (bench.tour, bench.trial, bench.is_trying) =
                (Tour::of([self.subjects[subject].way.clone()]), Some(subject), true);
        }
    }

    fn conclude(&mut self, bench: &mut Bench) {
        let Some((subject, before)) = bench.reading.take() else { return };
        let differing = before.iter().flat_map(|before| before.symmetric_difference(&bench.disabled));
        let changed: Vec<ControlId> = differing.copied().filter(|item| self.gated.contains(item)).collect();
        self.subjects[subject].has_changed_items |= !changed.is_empty();
        self.subjects[subject].vain_readings += u32::from(changed.is_empty());
        (bench.last, bench.is_read) = (Some((subject, changed)), true);
    }

    /// The subject with each item as that is now. One that is gated itself also goes with what has just happened.
    fn contexts_of(&self, subject: usize, bench: &Bench) -> Vec<Digest> {
        let Subject { id, control, .. } = self.subjects[subject];
        let with = |item: &ControlId| id.and(item.0).number(bench.disabled.contains(item).into());
        let mut contexts: Vec<Digest> = self.gated.iter().map(with).collect();
        if let Some((last, changed)) =
            bench.last.as_ref().filter(|(_, changed)| !changed.is_empty() && self.gated.contains(&control))
        {
            contexts.extend(changed.iter().map(|item| with(item).text("just now")));
            contexts.extend(
                self.gated.contains(&self.subjects[*last].control).then(|| id.and(self.subjects[*last].id)),
            );
        }
        contexts
    }

    fn best(&self, bench: &Bench, here: &Here) -> Option<usize> {
        let worth = |(index, subject): (usize, &Subject)| {
            let is_shown = here.moves.iter().any(|each| {
                subject.way.first().map_or(each.id == subject.id, |first| each.control == *first)
            });
            let weight = match subject {
                _ if !is_shown || bench.disabled.contains(&subject.control) => return None,
                _ if self.gated.contains(&subject.control) => 8.0,
                Subject { has_changed_items: true, .. } => 3.0,
                _ if self.watched.contains(&subject.way) => 1.0,
                _ => return None,
            };
            let new = self
                .contexts_of(index, bench)
                .iter()
                .filter(|context| !self.contexts.contains(context))
                .count();
            (new > 0).then(|| (index, weight * (new as f32).sqrt() / (1 + subject.mishaps / 2) as f32))
        };
        self.subjects
            .iter()
            .enumerate()
            .filter_map(worth)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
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
        let (snapshot, disabled) = (&before.scene.snapshot, bench.is_read.then(|| bench.disabled.clone()));
        if !self.watched.is_empty() && !only_unfolds(snapshot, &made.action) {
            let is_plain = matches!(made.action.gesture, Gesture::Click | Gesture::Type { .. })
                && made.kind != Kind::Sample;
            let target = made
                .action
                .target
                .filter(|&target| is_plain && snapshot.enclosing(target, Role::Dialog).is_none());
            let subject = target.map(|target| self.subject(made, way_of(&before.scene, target)));
            let contexts = subject.filter(|_| bench.is_read).map(|subject| self.contexts_of(subject, bench));
            self.contexts.extend(contexts.into_iter().flatten());
            (bench.is_read, bench.last) = (false, None);
            let can_read =
                now.is_some_and(|now| now.moves.iter().any(|each| each.control == self.watched[0][0]));
            if let Some((index, subject)) = subject.map(|index| (index, &mut self.subjects[index])) {
                subject.mishaps += u32::from(!can_read);
                let is_telling =
                    subject.has_changed_items || subject.vain_readings < VAIN_READINGS || bench.is_trying;
                if can_read && may_read && is_telling {
                    (bench.tour, bench.reading) = (Tour::of(self.watched.clone()), Some((index, disabled)));
                }
            }
        }
        now.into_iter().for_each(|now| self.see(bench, now));
    }

    fn subject(&mut self, made: &Move, way: Way) -> usize {
        self.subjects.iter().position(|subject| subject.id == made.id).unwrap_or_else(|| {
            let (id, control) = (made.id, made.control);
            self.subjects.push(Subject {
                id,
                control,
                way,
                has_changed_items: false,
                vain_readings: 0,
                mishaps: 0,
            });
            self.subjects.len() - 1
        })
    }
}
