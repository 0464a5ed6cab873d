//! Finds out what enables and disables the items of a menu bar.
//!
//! All menus are read before anything is used. From then on, those that have had a disabled item are read again after
//! a move, so that a change has one cause. An *experiment* is a move that is made again because some item is now the other
//! way round than whenever it was made before. The rarer that is, the more the experiment is worth.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexSet;
use itertools::Itertools;
use statewalk_engine::{Move, MoveKind};
use statewalk_model::{ControlId, only_unfolds};
use statewalk_ui::{Digest, Gesture, Handle, Role};

use super::CurrentScreen;
use super::repeated_setups::{EffectiveMoves, RepeatedSetups};
use crate::strategies::menus::{KnownMenus, MenuPath, MenuTour, menu_path_of};

/// A move that has changed no item is followed by a reading this many times, and then only as an experiment.
const FRUITLESS_READINGS: u32 = 2;
/// Experiments begin once they have had no more steps than other moves, and go on until they have had this many more.
const MOST_DEBT: i32 = 60;
const RAREST: f32 = 10.0;
const URGENT: f32 = 1000.0;
/// A context in which a move ended the program or opened a dialog is given this many tries.
const MOST_TRIES: u8 = 2;
/// A move is made this often only to bring about what other experiments need.
const MOST_PREPARATIONS: u32 = 12;

/// An item, and whether it is disabled.
type ItemCondition = (ControlId, bool);

/// A move whose effect on the items is studied.
#[derive(Default)]
struct StudiedMove {
    id: Digest,
    control: ControlId,
    way: MenuPath,
    /// What it has been seen to bring about.
    effects: BTreeSet<ItemCondition>,
    fruitless_readings: u32,
    /// Whether its name ends with dots.
    announces_dialog: bool,
    /// Whether it has ended the program or opened a dialog.
    has_left_menus: bool,
    preparations: u32,
}

/// An item that has been seen disabled.
struct ToggledItem {
    way: MenuPath,
    /// In how many readings it was enabled, and in how many disabled.
    readings: [u32; 2],
}

#[derive(Default)]
pub struct MenuExperiments {
    menus: KnownMenus,
    toggled_items: BTreeMap<ControlId, ToggledItem>,
    /// The menus that are read for them.
    watched: IndexSet<MenuPath>,
    /// The items that are disabled after a reset, once that is known.
    at_start: Option<BTreeSet<ControlId>>,
    studied_moves: Vec<StudiedMove>,
    /// The tries that each context has had.
    contexts: HashMap<Digest, u8>,
    setups: RepeatedSetups,
}

/// One worker's part.
#[derive(Default)]
pub struct WorkerExperiments {
    tour: MenuTour,
    disabled: BTreeSet<ControlId>,
    /// Whether `disabled` has been read since the last move.
    is_read: bool,
    /// The studied move whose effects are being read, and what was disabled before it if that was known.
    reading: Option<(usize, Option<BTreeSet<ControlId>>)>,
    /// The last studied move, if it changed something, and what it brought about.
    last: Option<(usize, Vec<ItemCondition>)>,
    /// The studied move to whose menu the tour leads.
    experiment: Option<usize>,
    history: EffectiveMoves,
    /// What is left of a repeated setup, the next studied move last.
    setup: Vec<usize>,
    is_trying: bool,
    debt: i32,
}

impl WorkerExperiments {
    /// Whether any other step would now be taken for the cause of a change in the menus.
    pub fn is_under_way(&self) -> bool {
        self.reading.is_some() || self.experiment.is_some() || !self.setup.is_empty() || self.is_trying
    }

    fn condition(&self, item: ControlId) -> ItemCondition {
        (item, self.disabled.contains(&item))
    }
}

impl StudiedMove {
    fn is_at_hand(&self, own: &WorkerExperiments, here: &CurrentScreen) -> bool {
        let leads_there =
            |each: &Move| self.way.first().map_or(each.id == self.id, |first| each.control == *first);
        !own.disabled.contains(&self.control) && here.moves.iter().any(leads_there)
    }

    fn with(&self, (item, is_disabled): ItemCondition) -> Digest {
        self.id.and(item.0).number(is_disabled.into())
    }
}

impl MenuExperiments {
    pub fn begin_episode(&mut self, own: &mut WorkerExperiments, now: Option<&CurrentScreen>) {
        *own = WorkerExperiments { debt: own.debt, ..WorkerExperiments::default() };
        match &self.at_start {
            Some(disabled) => (own.disabled, own.is_read) = (disabled.clone(), true),
            None => own.tour = MenuTour::of(self.menus.ways.clone()),
        }
        now.into_iter().for_each(|now| self.see(own, now));
    }

    fn see(&mut self, own: &mut WorkerExperiments, here: &CurrentScreen) {
        let (observed, new) = (&here.observed, self.menus.note(&here.observed));
        if self.at_start.is_none() {
            own.tour.put_first(new);
        }
        if self.menus.ways.is_empty() {
            return;
        }
        let items = observed.snapshot.iter().filter(|(_, item)| item.role == Role::MenuItem && !item.covered);
        for (handle, item) in items {
            let control = observed.identity(handle).control;
            let has_flipped =
                if item.disabled { own.disabled.insert(control) } else { own.disabled.remove(&control) };
            let way = if has_flipped { menu_path_of(observed, handle) } else { MenuPath::new() };
            // A submenu's disabled item mostly only says that the menu is empty.
            if way.len() == 1 && self.menus.ways.contains(&way) {
                self.watched.insert(way.clone());
                self.toggled_items.entry(control).or_insert(ToggledItem { way, readings: [0; 2] });
            }
        }
        if self.watched.is_empty() {
            return;
        }
        for each in &here.moves {
            let item =
                target_of(here, each).filter(|&target| observed.snapshot[target].role == Role::MenuItem);
            let way = item.map(|item| menu_path_of(observed, item));
            if let Some(way) = way.filter(|way| self.watched.contains(way)) {
                self.studied(here, each, way);
            }
        }
    }

    /// The index of a move that reads a menu or, if `is_free`, makes an experiment.
    pub fn next(&mut self, own: &mut WorkerExperiments, now: &CurrentScreen, is_free: bool) -> Option<usize> {
        let next = self.next_on(own, now, is_free);
        own.is_trying &= next.is_some();
        own.debt = (own.debt + if own.is_trying { 1 } else { -1 }).max(0);
        next
    }

    fn next_on(&mut self, own: &mut WorkerExperiments, here: &CurrentScreen, is_free: bool) -> Option<usize> {
        loop {
            if let Some(index) = own.tour.next(&here.observed, &here.moves) {
                return Some(index);
            }
            if self.at_start.is_none() {
                (self.at_start, own.is_read) = (Some(own.disabled.clone()), true);
            }
            self.conclude(own);
            if let Some(studied) = own.experiment.take() {
                let id = self.studied_moves[studied].id;
                if let Some(index) = here.moves.iter().position(|each| each.id == id) {
                    return Some(index);
                }
                self.spend(studied, own, MOST_TRIES);
            }
            let is_under_way = own.is_trying || own.last.is_some();
            let may_try = is_free && own.is_read && own.debt <= if is_under_way { MOST_DEBT } else { 0 };
            let repeated = self.setup(own, here, may_try);
            let studied =
                repeated.or_else(|| if may_try { self.best_experiment(own, here) } else { None })?;
            (own.tour, own.experiment, own.is_trying) =
                (MenuTour::of([self.studied_moves[studied].way.clone()]), Some(studied), true);
        }
    }

    fn best_experiment(&mut self, own: &WorkerExperiments, here: &CurrentScreen) -> Option<usize> {
        let scores = (0..self.studied_moves.len()).map(|studied| (studied, self.score(studied, own, here)));
        let (studied, _) = scores.filter(|&(_, score)| score > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.studied_moves[studied].preparations += u32::from(self.new_contexts(studied, own).is_empty());
        Some(studied)
    }

    fn setup(&mut self, own: &mut WorkerExperiments, here: &CurrentScreen, may_begin: bool) -> Option<usize> {
        if may_begin && own.setup.is_empty() && (own.last.is_some() || own.history.is_empty()) {
            own.setup = self.setups.take(&own.disabled, |context| !self.contexts.contains_key(&context));
        }
        let next =
            own.setup.pop().filter(|&next| own.is_read && self.studied_moves[next].is_at_hand(own, here));
        if next.is_none() {
            own.setup.clear();
        }
        next
    }

    fn conclude(&mut self, own: &mut WorkerExperiments) {
        let Some((studied, before)) = own.reading.take() else { return };
        let differing = before.iter().flat_map(|before| before.symmetric_difference(&own.disabled));
        let toggled = differing.filter(|item| self.toggled_items.contains_key(item));
        let effects: Vec<ItemCondition> = toggled.map(|&item| own.condition(item)).collect();
        for (item, toggled) in &mut self.toggled_items {
            toggled.readings[usize::from(own.disabled.contains(item))] += 1;
        }
        self.studied_moves[studied].effects.extend(&effects);
        self.studied_moves[studied].fruitless_readings += u32::from(effects.is_empty());
        match before {
            Some(before) if !effects.is_empty() => own.history.push((studied, before)),
            _ => own.setup.clear(),
        }
        let enabled = self.studied_moves.iter().positions(|other| effects.contains(&(other.control, false)));
        let enabled = enabled.collect_vec();
        (own.last, own.is_read) = ((!effects.is_empty()).then_some((studied, effects)), true);
        for other in enabled {
            if let Some(context) = self.sequel(&self.studied_moves[other], own) {
                self.setups.add(context, &own.history, other);
            }
        }
    }

    /// The context of a toggled item that comes right after another. Redo takes back what Undo has just done, which varies.
    fn sequel(&self, studied: &StudiedMove, own: &WorkerExperiments) -> Option<Digest> {
        let (last, effects) = own.last.as_ref()?;
        let last = &self.studied_moves[*last];
        let are_gates = [studied, last].iter().all(|each| self.toggled_items.contains_key(&each.control));
        are_gates.then(|| effects.iter().fold(last.id, |all, &result| all.and(studied.with(result))))
    }

    /// Each with its score. A studied move goes with each item as that is now, and most of all with those of its own menu.
    /// One that is a toggled item itself also goes with what has just happened, as Undo does.
    fn new_contexts(&self, studied: usize, own: &WorkerExperiments) -> Vec<(Digest, f32)> {
        let studied = &self.studied_moves[studied];
        let with = |(&item, toggled): (&ControlId, &ToggledItem)| {
            let (condition, [enabled, disabled]) = (own.condition(item), toggled.readings);
            let rarity =
                (enabled + disabled + 1) as f32 / (toggled.readings[usize::from(condition.1)] + 1) as f32;
            (studied.with(condition), rarity.min(RAREST) * if toggled.way == studied.way { 2.0 } else { 1.0 })
        };
        let mut contexts: Vec<_> = self.toggled_items.iter().map(with).collect();
        if self.toggled_items.contains_key(&studied.control)
            && let Some((_, effects)) = &own.last
        {
            let recent = effects.iter().map(|&result| studied.with(result).text("just now"));
            contexts.extend(recent.map(|context| (context, RAREST)));
            contexts.extend(self.sequel(studied, own).map(|context| (context, URGENT)));
        }
        let effects = own.last.iter().flat_map(|(_, effects)| effects);
        let second_chances = effects.filter_map(|&result| self.second_chance(studied, result));
        contexts.extend(second_chances.map(|context| (context, URGENT)));
        contexts.retain(|(context, _)| self.is_open(*context));
        contexts
    }

    /// A move that has gone wrong may need what enables its neighbour: Close quits with one document open, and not with
    /// two. It is tried at once, before other moves leave work that it would ask about.
    fn second_chance(&self, studied: &StudiedMove, result: ItemCondition) -> Option<Digest> {
        let is_neighbour =
            self.toggled_items.get(&result.0).is_some_and(|toggled| toggled.way == studied.way);
        let applies = studied.has_left_menus && !studied.announces_dialog && is_neighbour && !result.1;
        applies.then(|| studied.with(result).text("second chance"))
    }

    fn is_open(&self, context: Digest) -> bool {
        self.contexts.get(&context).is_none_or(|&tries| tries < MOST_TRIES)
    }

    fn spend(&mut self, studied: usize, own: &WorkerExperiments, tries: u8) {
        for (context, score) in self.new_contexts(studied, own) {
            *self.contexts.entry(context).or_default() += if score < RAREST { MOST_TRIES } else { tries };
        }
    }

    fn weight(&self, studied: &StudiedMove) -> f32 {
        match studied {
            _ if studied.announces_dialog => 0.0,
            _ if self.toggled_items.contains_key(&studied.control) => 3.0,
            _ if !studied.effects.is_empty() => 1.5,
            _ => f32::from(self.watched.contains(&studied.way)),
        }
    }

    fn score(&self, index: usize, own: &WorkerExperiments, here: &CurrentScreen) -> f32 {
        let studied = &self.studied_moves[index];
        if !studied.is_at_hand(own, here) {
            return 0.0;
        }
        let is_wanted = |&result: &ItemCondition| {
            let mut others = self.studied_moves.iter().filter(|other| (other.control, true) != result);
            others.any(|other| self.weight(other) > 0.0 && self.is_open(other.with(result)))
        };
        let is_urgent = |&result: &ItemCondition| {
            let mut chances = self.studied_moves.iter().filter_map(|other| self.second_chance(other, result));
            chances.any(|context| self.is_open(context))
        };
        let changes = || studied.effects.iter().filter(|&&result| own.condition(result.0) != result);
        let prepares = match studied.preparations {
            MOST_PREPARATIONS.. => 0.0,
            _ if changes().any(is_urgent) => URGENT / 4.0,
            _ => f32::from(changes().any(is_wanted)),
        };
        let own: f32 = self.new_contexts(index, own).iter().map(|(_, score)| score).sum();
        self.weight(studied) * (own + prepares / (1 + studied.preparations) as f32)
    }

    /// Takes in a move. The menus are read after it only if `may_read`.
    pub fn learn(
        &mut self,
        own: &mut WorkerExperiments,
        before: &CurrentScreen,
        made: &Move,
        now: Option<&CurrentScreen>,
        may_read: bool,
    ) {
        if !self.watched.is_empty() && !only_unfolds(&before.observed.snapshot, &made.action) {
            if let Some(target) = target_of(before, made) {
                let index = self.studied(before, made, menu_path_of(&before.observed, target));
                let first_menu = self.watched[0][0];
                let can_read = now.is_some_and(|now| now.moves.iter().any(|each| each.control == first_menu));
                self.used(index, own, can_read, may_read);
            }
            (own.is_read, own.last) = (false, None);
        }
        now.into_iter().for_each(|now| self.see(own, now));
    }

    fn used(&mut self, index: usize, own: &mut WorkerExperiments, can_read: bool, may_read: bool) {
        let studied = &mut self.studied_moves[index];
        studied.has_left_menus |= !can_read;
        let is_telling =
            !studied.effects.is_empty() || studied.fruitless_readings < FRUITLESS_READINGS || own.is_trying;
        let reads = can_read && may_read && is_telling;
        if own.is_read && (reads || !can_read || own.is_trying) {
            self.spend(index, own, if can_read { MOST_TRIES } else { 1 });
        }
        if reads {
            let before = own.is_read.then(|| own.disabled.clone());
            (own.tour, own.reading) = (MenuTour::of(self.watched.clone()), Some((index, before)));
        }
    }

    fn studied(&mut self, here: &CurrentScreen, made: &Move, way: MenuPath) -> usize {
        self.studied_moves.iter().position(|studied| studied.id == made.id).unwrap_or_else(|| {
            let name = made.action.target.map_or("", |target| &here.observed.snapshot[target].name);
            let announces_dialog = name.ends_with("...") || name.ends_with('…');
            let (id, control) = (made.id, made.control);
            self.studied_moves.push(StudiedMove { id, control, way, announces_dialog, ..Default::default() });
            self.studied_moves.len() - 1
        })
    }
}

/// What the move works, if it can be a studied move: a plain step outside any dialog.
fn target_of(here: &CurrentScreen, each: &Move) -> Option<Handle> {
    let snapshot = &here.observed.snapshot;
    let is_plain = matches!(each.action.gesture, Gesture::Click | Gesture::Type { .. })
        && !matches!(each.kind, MoveKind::Sample | MoveKind::SignOut)
        && !only_unfolds(snapshot, &each.action);
    each.action.target.filter(|&target| is_plain && snapshot.enclosing(target, Role::Dialog).is_none())
}
