//! Which control changed which. A change counts only where one step lies between the two sights that show it.

use std::collections::HashMap;

use statewalk_ui::text::mask;
use statewalk_ui::{Action, Digest, Gesture, Handle, Role};

use super::{Inventory, Place, Sighting};
use crate::Property;
use crate::menus::path_of;
use crate::outcome::Condition;

/// The control that was used, the element that it changed, and how.
pub type Dependency = (Place, Place, &'static str);

/// How far an episode had come.
#[derive(Clone, Copy, Default)]
struct Time {
    steps: usize,
    /// As `steps`, with all that was done in a modal dialog as part of the step that opened it.
    turns: usize,
}

struct Culprit {
    place: Place,
    family: Digest,
    root: Place,
    title: String,
}

/// What one episode has seen.
#[derive(Default)]
pub struct Witness {
    now: Time,
    /// Each control as it was last seen, when, and whether a modal dialog was open.
    known: HashMap<Place, (Condition, Time, bool)>,
    culprit: Option<Culprit>,
    /// The steps in words, without those that opened menus.
    path: Vec<String>,
}

impl Witness {
    /// After a reset, controls are as they were after any other.
    pub fn at_start(inventory: &Inventory) -> Self {
        let elements = inventory.elements.iter().enumerate();
        let known = elements
            .filter_map(|(place, element)| Some((place, (element.at_start?, Time::default(), false))));
        Self { known: known.collect(), ..Self::default() }
    }

    /// Goes on from steps that were not seen.
    pub fn after_gap(self) -> Self {
        Self { known: HashMap::new(), culprit: None, ..self }
    }

    pub fn step(&mut self, before: &Sighting, action: &Action) {
        let snapshot = &before.scene.snapshot;
        self.now.steps += 1;
        self.now.turns += usize::from(snapshot.modal().is_none());
        self.culprit = action.target.and_then(|target| {
            Some(Culprit {
                place: *before.places.get(&target)?,
                family: before.scene.identity(target).family,
                root: before.places[&Handle::ROOT],
                title: mask(snapshot.title()),
            })
        });
        self.path.push(match action.target.filter(|&target| snapshot[target].role == Role::MenuItem) {
            Some(item) if action.gesture == Gesture::Click => path_of(snapshot, item).join(" > "),
            _ => action.located(snapshot).to_string(),
        });
    }

    pub fn see(&mut self, inventory: &mut Inventory, now: &Sighting) {
        let (scene, root) = (&now.scene, now.places[&Handle::ROOT]);
        let culprit = self.culprit.as_ref().filter(|culprit| culprit.root == root);
        let (mut changes, mut widgets) = (Vec::new(), HashMap::<Place, usize>::new());
        now.places.values().for_each(|&place| *widgets.entry(place).or_default() += 1);
        for (&handle, &place) in now.places.iter().filter(|(handle, _)| scene.snapshot[**handle].is_control())
        {
            let (condition, identity) = (Condition::of(&scene.snapshot[handle]), scene.identity(handle));
            // Rows and look-alikes share their controls, and so do not tell which of them has changed.
            if identity.repeats || widgets[&place] > 1 {
                continue;
            }
            if self.now.steps == 0 {
                inventory.elements[place].at_start.get_or_insert(condition);
            }
            let old = self.known.insert(place, (condition, self.now, scene.snapshot.modal().is_some()));
            let Some(((old, then, was_in_dialog), culprit)) = old.zip(culprit) else { continue };
            if self.now.steps - then.steps > 1 && (was_in_dialog || self.now.turns - then.turns > 1) {
                continue;
            }
            changes.extend(old.changes_to(condition).filter_map(|property| {
                let effect = match property {
                    Property::Enabled(true) => "enables",
                    Property::Enabled(false) => "disables",
                    // What a control does to itself, or a choice to its alternatives, is what it is for.
                    Property::Value if culprit.place != place => "value",
                    Property::Checked if culprit.family != identity.family => "checked",
                    Property::Selected if culprit.family != identity.family => "selected",
                    _ => return None,
                };
                Some((culprit.place, place, effect))
            }));
        }
        let is_renamed = |culprit: &&Culprit| {
            !scene.is_noise(Handle::ROOT) && culprit.title != mask(scene.snapshot.title())
        };
        changes.extend(culprit.filter(is_renamed).map(|culprit| (culprit.place, root, "name")));
        for change in changes {
            let path = inventory.dependencies.entry(change).or_insert_with(|| self.path.clone());
            if self.path.len() < path.len() {
                path.clone_from(&self.path);
            }
        }
    }
}
