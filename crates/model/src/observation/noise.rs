//! Learns which words on a screen say nothing about where the app is. No pattern of any site is built in.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::izip;
use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture, Handle, ObservationCause, Role, Signal, Snapshot, TraceEntry, Widget};

use crate::Route;
use crate::abstraction::signature::{is_anchored, titles};

/// A control that has led to this many titles is taken to page through data.
const PAGER_TITLES: usize = 3;

#[derive(Clone, Default)]
pub struct NoiseFilter {
    /// The positions whose text changed with no action, or between two loads.
    slots: HashSet<Digest>,
    /// Whether ids, classes or test ids change between loads.
    pub hints_vary: bool,
    /// Masked titles that name a thing and not a screen.
    pub data_titles: HashSet<String>,
    /// Masked titles that a menu has named. They remain screen titles even where that menu is hidden.
    pub anchored_titles: HashSet<String>,
    /// The titles that each address has led to, with a layout.
    titles_by_link: HashMap<(String, Digest), BTreeSet<String>>,
    /// The layouts that one address has shown under many titles, as that of a random article does.
    data_layouts: HashSet<Digest>,
    titles_by_control: HashMap<Digest, BTreeSet<String>>,
    /// The first start page of each shape.
    starts: HashMap<Digest, Vec<MaskedText>>,
    /// The workers whose last step loaded a page.
    just_loaded: HashSet<u16>,
}

/// The masked name and hint of a widget.
type MaskedText = (Digest, Digest);

impl NoiseFilter {
    pub fn learn(&mut self, before: Option<&Snapshot>, line: &TraceEntry, after: &Snapshot) {
        if after.widgets().iter().any(|widget| widget.volatile) {
            let slots = slots(after).into_iter().zip(after.widgets());
            self.slots.extend(slots.filter(|(_, widget)| widget.volatile).map(|(slot, _)| slot));
        }
        let title = titles(after, |_| false).last().map(|title| mask(title));
        self.anchored_titles
            .extend(title.filter(|title| !self.anchored_titles.contains(title) && is_anchored(after, title)));
        let was_fresh = self.just_loaded.remove(&line.worker);
        if line.signals.contains(&Signal::Loaded) {
            self.just_loaded.insert(line.worker);
        }
        match (&line.cause, before) {
            (ObservationCause::Reset(_), _) => {
                let first = self.starts.entry(shape(after)).or_insert_with(|| wording(after)).clone();
                self.compare_loads(&first, after);
            }
            (ObservationCause::Act { action, .. }, Some(before)) => match action.target {
                Some(target) => self.learn_titles(before, target, after),
                None if action.gesture == Gesture::Reload && was_fresh && shape(before) == shape(after) => {
                    self.compare_loads(&wording(before), after);
                }
                None => {}
            },
            _ => {}
        }
    }

    fn compare_loads(&mut self, first: &[MaskedText], again: &Snapshot) {
        for (old, new, slot, (handle, _)) in izip!(first, wording(again), slots(again), again.iter()) {
            if old.0 != new.0 {
                self.slots.insert(slot);
            } else if old.1 != new.1 && again.enclosing(handle, Role::Row).is_none() {
                self.hints_vary = true;
            }
        }
    }

    /// A title is data if it repeats the row that was opened, or if one control keeps bringing new ones.
    fn learn_titles(&mut self, before: &Snapshot, target: Handle, after: &Snapshot) {
        let old = titles(before, |_| false);
        let Some(title) = titles(after, |_| false).into_iter().rfind(|title| !old.contains(title)) else {
            return;
        };
        let (title, pressed) = (mask(title), &before[target]);
        if pressed.link.starts_with("http")
            && !pressed.link.ends_with('#')
            && !Route::of(&pressed.link).has_id()
        {
            let seen = self.titles_by_link.entry((pressed.link.clone(), layout(after))).or_default();
            if seen.insert(title.clone()) && seen.len() >= PAGER_TITLES {
                self.data_layouts.insert(layout(after));
            }
        }
        let row = if before.in_furniture(target) { None } else { before.enclosing(target, Role::Row) };
        let is_echoed = |name: &str| name.len() > 2 && title.contains(&mask(name));
        let echoes = |handle| before.subtree(handle).any(|(_, widget)| is_echoed(&widget.name));
        let stays =
            after.usable().any(|(_, widget)| widget.role == pressed.role && widget.name == pressed.name);
        // A list that stays, and whose rows hold nothing but the control, is a menu.
        let is_menu = |row| stays && before.span(row).len() <= 2;
        let is_loose_row = !stays && has_look_alikes(before, target) && echoes(target);
        if row.map_or(is_loose_row, |row| echoes(row) && !is_menu(row)) {
            self.data_titles.insert(title.clone());
        }
        let control = Digest::of(pressed.role.noun()).text(&mask(&pressed.name));
        let seen = self.titles_by_control.entry(control).or_default();
        if stays && seen.insert(title.clone()) && seen.len() >= PAGER_TITLES {
            self.data_titles.extend(if seen.len() == PAGER_TITLES { seen.clone() } else { [title].into() });
        }
    }

    pub fn has_data_layout(&self, snapshot: &Snapshot) -> bool {
        !self.data_layouts.is_empty() && self.data_layouts.contains(&layout(snapshot))
    }

    /// Adds what another run has learned. The runs are never compared, or their differences would pass for noise.
    pub fn join(&mut self, other: Self) {
        self.slots.extend(other.slots);
        self.hints_vary |= other.hints_vary;
        self.data_titles.extend(other.data_titles);
        self.data_layouts.extend(other.data_layouts);
        self.anchored_titles.extend(other.anchored_titles);
    }

    /// Says for each widget whether its name is noise.
    pub fn marks(&self, snapshot: &Snapshot) -> Vec<bool> {
        let learned = if self.slots.is_empty() { Vec::new() } else { slots(snapshot) };
        let is_learned = |handle: Handle| learned.get(handle.0).is_some_and(|slot| self.slots.contains(slot));
        snapshot.iter().map(|(handle, widget)| widget.volatile || is_learned(handle)).collect()
    }
}

/// Whether the widget has at least four siblings of its role in the content, as in a list with no list markup.
fn has_look_alikes(snapshot: &Snapshot, handle: Handle) -> bool {
    let siblings = snapshot.parent(handle).into_iter().flat_map(|parent| snapshot.children(parent));
    !snapshot.in_furniture(handle)
        && siblings.filter(|&other| snapshot[other].role == snapshot[handle].role).count() >= 5
}

/// Returns each widget's position: the route, and the role and rank of the widget and of each of its ancestors.
fn slots(snapshot: &Snapshot) -> Vec<Digest> {
    let mut slots = vec![Route::of(&snapshot.url).digest()];
    let mut ranks: HashMap<(Handle, Role), u64> = HashMap::new();
    for (handle, widget) in snapshot.iter().skip(1) {
        let parent = snapshot.parent(handle).unwrap_or(Handle::ROOT);
        let rank = ranks.entry((parent, widget.role)).or_default();
        *rank += 1;
        slots.push(slots[parent.0].text(widget.role.noun()).number(*rank));
    }
    slots
}

/// The tree of roles, whatever the address.
fn layout(snapshot: &Snapshot) -> Digest {
    let add = |layout: Digest, widget: &Widget| layout.text(widget.role.noun()).number(widget.depth.into());
    snapshot.widgets().iter().fold(Digest::default(), add)
}

fn shape(snapshot: &Snapshot) -> Digest {
    Route::of(&snapshot.url).digest().and(layout(snapshot))
}

fn wording(snapshot: &Snapshot) -> Vec<MaskedText> {
    let masked = |text: &str| Digest::of(&mask(text));
    snapshot.widgets().iter().map(|widget| (masked(&widget.name), masked(&widget.hint))).collect()
}
