//! What ReGUI extracts: every window and control, what gives access to what, and what updates what.
//!
//! On the web, each page counts as a modeless window.

mod dependencies;
mod views;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use statewalk_ui::{Action, Cause, Digest, Handle, Purpose, Record, Role, WindowKind};

use crate::asking::offers;
use crate::menus::{only_unfolds, opener_of, path_of};
use crate::outcome::Condition;
use crate::{EventId, NodeKind, Scene};
use dependencies::{Dependency, Witness};

/// Elements go by their place in the inventory, where each comes after those that lead to it.
type Place = usize;

struct Element {
    id: Digest,
    kind: NodeKind,
    name: String,
    path: Vec<String>,
    is_modal: bool,
    window: Place,
    /// The control that first brought it into sight, unless it came with its window.
    shown_by: Option<Place>,
    /// Whether that control opens its menu.
    is_in_menu: bool,
    /// As it was first seen before any step had changed anything.
    at_start: Option<Condition>,
}

/// What came of using a control, besides that a window could then be used.
#[derive(Clone, Copy)]
struct Access {
    /// Whether the window was new, and not one that was returned to.
    opens: bool,
    /// Whether the control's own window could then no longer be used.
    leaves: bool,
}

#[derive(Default)]
pub struct Inventory {
    elements: Vec<Element>,
    places: HashMap<Digest, Place>,
    /// By the control's window, the control, and the window that it gives access to.
    accesses: BTreeMap<(Place, Place, Place), Access>,
    /// The window of the first step that was not one of signing in.
    main: Option<Place>,
    /// The pairs of windows of which the first was left for the second with no control, as by Escape.
    escapes: BTreeSet<(Place, Place)>,
    dependencies: BTreeMap<Dependency, Vec<String>>,
    /// What each window offers as a way out, and whether it was tried there.
    exits: BTreeMap<(Place, EventId), bool>,
    /// The windows that show a file, which Back leaves.
    files: BTreeSet<Place>,
}

/// A scene, with the element of each of its windows and controls.
struct Sighting {
    scene: Arc<Scene>,
    places: BTreeMap<Handle, Place>,
}

impl Sighting {
    fn window_of(&self, handle: Handle) -> Place {
        self.places[&self.scene.snapshot.enclosing(handle, Role::Dialog).unwrap_or(Handle::ROOT)]
    }

    /// The window in which an action is taken. A key with no target goes to the last dialog.
    fn window_for(&self, action: &Action) -> Place {
        let snapshot = &self.scene.snapshot;
        let dialog = || {
            snapshot.iter().rev().find(|(_, widget)| widget.role == Role::Dialog).map(|(handle, _)| handle)
        };
        match action.target {
            Some(target) => self.window_of(target),
            None => self.places[&snapshot.modal().or_else(dialog).unwrap_or(Handle::ROOT)],
        }
    }

    /// Each window, and whether it can be used.
    fn windows(&self) -> BTreeMap<Place, bool> {
        let (snapshot, modal) = (&self.scene.snapshot, self.scene.snapshot.modal());
        let windows = self.places.iter().filter(|(handle, _)| is_window(&self.scene, **handle));
        let is_free = |handle: Handle| modal.is_none_or(|modal| snapshot.span(modal).contains(&handle.0));
        windows.map(|(&handle, &place)| (place, !snapshot[handle].covered && is_free(handle))).collect()
    }
}

fn is_window(scene: &Scene, handle: Handle) -> bool {
    handle == Handle::ROOT || scene.snapshot[handle].role == Role::Dialog
}

/// Where one worker stands.
struct Cursor {
    now: Sighting,
    /// The last step and where it was taken, in case a wait shows more of what it did.
    last: Option<(Sighting, Action)>,
    witness: Witness,
}

/// Takes an inventory from records.
pub(crate) struct Clerk {
    never_restarts: bool,
    pub inventory: Inventory,
    cursors: HashMap<u16, Cursor>,
}

impl Clerk {
    pub fn new(never_restarts: bool) -> Self {
        Self { never_restarts, inventory: Inventory::default(), cursors: HashMap::new() }
    }

    pub fn add(&mut self, record: &Record, scene: Option<Arc<Scene>>) {
        let cursor = self.cursors.remove(&record.worker);
        if let (Cause::Act { action, class }, Some(Cursor { now, .. })) = (&record.cause, &cursor) {
            self.inventory.exits.insert((now.window_for(action), now.scene.event(action, *class)), true);
        }
        let Some(scene) = scene.filter(|scene| !scene.snapshot.has_ended()) else { return };
        let inventory = &mut self.inventory;
        let (last, mut witness) = match (&record.cause, cursor.filter(|_| record.purpose != Purpose::SignIn))
        {
            (Cause::Reset(_), Some(cursor)) if self.never_restarts => (None, cursor.witness.after_gap()),
            (Cause::Reset(_), _) => (None, Witness::at_start(inventory)),
            (_, None) if record.purpose == Purpose::SignIn => (None, Witness::at_start(inventory)),
            (_, None) => return,
            (Cause::Act { action, .. }, Some(Cursor { now, mut witness, .. })) => {
                if !only_unfolds(&now.scene.snapshot, action) {
                    witness.step(&now, action);
                }
                (Some((now, action.clone())), witness)
            }
            (Cause::Wait, Some(cursor)) => (cursor.last, cursor.witness),
        };
        let now = inventory.sight(scene, last.as_ref());
        if let Some((before, action)) = &last {
            inventory.main.get_or_insert(before.places[&Handle::ROOT]);
            inventory.connect(before, action, &now);
        }
        inventory.note_exits(&now);
        witness.see(inventory, &now);
        self.cursors.insert(record.worker, Cursor { now, last, witness });
    }
}

impl Inventory {
    fn place(&mut self, id: Digest, make: impl FnOnce(Place) -> Element) -> Place {
        *self.places.entry(id).or_insert_with(|| {
            self.elements.push(make(self.elements.len()));
            self.elements.len() - 1
        })
    }

    fn window(&mut self, id: Digest, name: &str, is_modal: bool) -> Place {
        self.place(id, |window| Element {
            id,
            kind: NodeKind::Window,
            name: name.to_owned(),
            path: vec![name.to_owned()],
            is_modal,
            window,
            shown_by: None,
            is_in_menu: false,
            at_start: None,
        })
    }

    /// A dialog makes another screen of a page, which is still the same window.
    fn root(&mut self, scene: &Scene, before: Option<&Sighting>) -> Place {
        let snapshot = &scene.snapshot;
        let has_dialog = snapshot.iter().any(|(_, widget)| widget.role == Role::Dialog);
        let stays = |before: &&Sighting| {
            before.scene.snapshot.url == snapshot.url || snapshot.window == WindowKind::Native
        };
        match before.filter(stays).filter(|_| has_dialog) {
            _ if snapshot.is_desktop() => self.window(Digest::of(&snapshot.url), snapshot.title(), false),
            Some(before) => before.places[&Handle::ROOT],
            None => {
                self.window(scene.screen.0, if has_dialog { snapshot.title() } else { scene.name() }, false)
            }
        }
    }

    fn sight(&mut self, scene: Arc<Scene>, last: Option<&(Sighting, Action)>) -> Sighting {
        let root = self.root(&scene, last.map(|(before, _)| before));
        let mut now = Sighting { scene: Arc::clone(&scene), places: BTreeMap::from([(Handle::ROOT, root)]) };
        let known_windows = last.map(|(before, _)| before.windows()).unwrap_or_default();
        let used = last.and_then(|(before, action)| before.places.get(&action.target?).copied());
        let snapshot = &scene.snapshot;
        for (handle, widget) in snapshot.iter().skip(1) {
            // The model takes the keys of a number pad for one control.
            let is_key = !scene.identity(handle).repeats && !widget.name.contains(char::is_alphabetic);
            let id = scene.identity(handle).control.0.text(if is_key { &widget.name } else { "" });
            let place = if widget.role == Role::Dialog {
                let name = if widget.name.is_empty() && widget.modal { scene.name() } else { &widget.name };
                self.window(
                    id.number(widget.modal.into()).text(if widget.name.is_empty() { name } else { "" }),
                    name,
                    widget.modal,
                )
            } else if widget.is_control() && !widget.covered && widget.role != Role::Backdrop {
                let window = now.window_of(handle);
                self.place(id, |_| {
                    let opener =
                        opener_of(snapshot, handle).and_then(|opener| now.places.get(&opener).copied());
                    let name = if widget.name.is_empty() { widget.role.noun() } else { &widget.name };
                    Element {
                        id,
                        kind: if widget.role == Role::MenuItem {
                            NodeKind::MenuItem
                        } else {
                            NodeKind::Control
                        },
                        name: name.to_owned(),
                        path: Some(path_of(snapshot, handle))
                            .filter(|path| !path.is_empty())
                            .unwrap_or(vec![name.to_owned()]),
                        is_modal: false,
                        window,
                        shown_by: opener.or(used.filter(|_| known_windows.get(&window) == Some(&true))),
                        is_in_menu: opener.is_some(),
                        at_start: None,
                    }
                })
            } else {
                continue;
            };
            now.places.insert(handle, place);
        }
        now
    }

    fn note_exits(&mut self, now: &Sighting) {
        for offer in offers(&now.scene).iter().filter(|offer| offer.is_exit) {
            self.exits.entry((now.window_for(&offer.action), offer.event)).or_insert(false);
        }
        if now.scene.is_file() {
            self.files.insert(now.places[&Handle::ROOT]);
        }
    }

    fn connect(&mut self, before: &Sighting, action: &Action, now: &Sighting) {
        if !action.gesture.is_jump()
            && action.target.is_none_or(|target| !before.places.contains_key(&target))
        {
            let (left, top) =
                (now.windows(), now.places[&now.scene.snapshot.modal().unwrap_or(Handle::ROOT)]);
            let gone = before
                .windows()
                .into_iter()
                .filter(|(window, is_free)| *is_free && !left.contains_key(window));
            self.escapes.extend(gone.map(|(window, _)| (window, top)));
        }
        let Some((target, &control)) =
            action.target.and_then(|target| Some((target, before.places.get(&target)?)))
        else {
            return;
        };
        let (own, old, new) = (before.window_of(target), before.windows(), now.windows());
        let leaves = new.get(&own) != Some(&true);
        let is_back =
            before.scene.snapshot.window != WindowKind::Main && now.scene.snapshot.window == WindowKind::Main;
        let mut reached: Vec<Place> = new
            .iter()
            .filter(|&(window, &is_free)| is_free && old.get(window) != Some(&true))
            .map(|(&window, _)| window)
            .collect();
        if reached.iter().any(|window| !old.contains_key(window)) {
            reached.retain(|window| !old.contains_key(window));
        } else if leaves {
            reached = vec![now.places[&now.scene.snapshot.modal().unwrap_or(Handle::ROOT)]];
        }
        for window in reached.into_iter().filter(|&window| window != own) {
            let opens = !old.contains_key(&window) && !is_back;
            self.accesses.entry((own, control, window)).or_insert(Access { opens, leaves }).opens |= opens;
        }
    }
}
