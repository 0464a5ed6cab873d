//! Finds the windows and controls of a run, and what each step did to them, in the terms of ReGUI.
//!
//! On the web, each page counts as a modeless window.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;
use statewalk_ui::{Action, Digest, Handle, ObservationCause, Role, TraceEntry, WindowKind};

use super::LogEntry;
use super::dependencies::DependencyTracker;
use crate::graph::changes::ControlState;
use crate::observation::menus::{opener_of, path_of};
use crate::{EventId, NodeKind, ObservedScreen, offers};

/// An index into the catalog. Each element comes after the elements that lead to it.
pub(crate) type ElementIndex = usize;

/// A window or a control.
#[derive(Default)]
pub(crate) struct GuiElement {
    pub kind: NodeKind,
    pub name: String,
    pub path: Vec<String>,
    pub is_modal: bool,
    pub window: ElementIndex,
    /// The control that first showed this one, unless it came with its window.
    pub shown_by: Option<ElementIndex>,
    /// Whether that control opens this one's menu.
    pub is_in_menu: bool,
    /// Its state when it was first seen before any step of an episode.
    pub at_start: Option<ControlState>,
}

#[derive(Default)]
pub(crate) struct ElementCatalog {
    pub all: IndexMap<Digest, GuiElement>,
    /// The window of the first step after signing in.
    pub main: Option<ElementIndex>,
    /// The events that each window offers as a way out.
    pub exits: BTreeSet<(ElementIndex, EventId)>,
    /// The windows that show a file, which Back leaves.
    pub files: BTreeSet<ElementIndex>,
}

/// A control in the window `from` made the window `to` usable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WindowAccess {
    pub from: ElementIndex,
    pub control: ElementIndex,
    pub to: ElementIndex,
}

/// Using a control changed an element. The last field is the view's word for the change.
pub(crate) type ControlDependency = (ElementIndex, ElementIndex, &'static str);

pub(crate) enum WindowEffect {
    /// The step was taken in this window.
    TakenIn(ElementIndex),
    /// `opens` says that the window was new, and `leaves` that the control's own window could no longer be used.
    GivesAccess { access: WindowAccess, opens: bool, leaves: bool },
    /// The first window was left for the second without a control, as by Escape.
    Escapes(ElementIndex, ElementIndex),
    /// It comes with the number of steps since the app was at its start, not counting those that only opened menus.
    Updates(ControlDependency, usize),
}

/// A screen, with the element of each of its windows and controls.
pub(super) struct ScreenElements {
    pub observed: Arc<ObservedScreen>,
    pub elements: BTreeMap<Handle, ElementIndex>,
}

impl ScreenElements {
    pub fn root(&self) -> ElementIndex {
        self.elements[&Handle::ROOT]
    }

    fn element(&self, handle: Option<Handle>) -> Option<ElementIndex> {
        self.elements.get(&handle?).copied()
    }

    fn top_window(&self) -> ElementIndex {
        self.elements[&self.observed.snapshot.modal().unwrap_or(Handle::ROOT)]
    }

    fn window_of(&self, handle: Handle) -> ElementIndex {
        self.elements[&self.observed.snapshot.enclosing(handle, Role::Dialog).unwrap_or(Handle::ROOT)]
    }

    /// Returns the window in which an action is taken. A key with no target goes to the last dialog.
    fn window_for(&self, action: &Action) -> ElementIndex {
        let snapshot = &self.observed.snapshot;
        let dialog =
            || snapshot.iter().rfind(|(_, widget)| widget.role == Role::Dialog).map(|(handle, _)| handle);
        match action.target {
            Some(target) => self.window_of(target),
            None => self.elements[&snapshot.modal().or_else(dialog).unwrap_or(Handle::ROOT)],
        }
    }

    /// Returns each window, and whether it can be used.
    fn windows(&self) -> BTreeMap<ElementIndex, bool> {
        let (snapshot, modal) = (&self.observed.snapshot, self.observed.snapshot.modal());
        let is_window = |handle: Handle| handle == Handle::ROOT || snapshot[handle].role == Role::Dialog;
        let is_free = |handle: Handle| modal.is_none_or(|modal| snapshot.span(modal).contains(&handle.0));
        let windows = self.elements.iter().filter(|(handle, _)| is_window(**handle));
        windows.map(|(&handle, &window)| (window, !snapshot[handle].covered && is_free(handle))).collect()
    }

    /// Returns the windows that an action on this screen has opened or left.
    fn effects(&self, action: &Action, now: &Self) -> Vec<WindowEffect> {
        let (old, new) = (self.windows(), now.windows());
        let Some((target, control)) = action.target.zip(self.element(action.target)) else {
            if action.gesture.is_jump() {
                return Vec::new();
            }
            let gone = old.into_iter().filter(|(window, is_free)| *is_free && !new.contains_key(window));
            return gone.map(|(window, _)| WindowEffect::Escapes(window, now.top_window())).collect();
        };
        let from = self.window_of(target);
        let leaves = new.get(&from) != Some(&true);
        let is_back = self.observed.snapshot.window != WindowKind::Main
            && now.observed.snapshot.window == WindowKind::Main;
        let is_newly_usable = |window: &ElementIndex| new[window] && old.get(window) != Some(&true);
        let mut reached: Vec<_> = new.keys().copied().filter(is_newly_usable).collect();
        if reached.iter().any(|window| !old.contains_key(window)) {
            reached.retain(|window| !old.contains_key(window));
        } else if leaves {
            reached = vec![now.top_window()];
        }
        let effect = |to| {
            let opens = !old.contains_key(&to) && !is_back;
            WindowEffect::GivesAccess { access: WindowAccess { from, control, to }, opens, leaves }
        };
        reached.into_iter().filter(|&to| to != from).map(effect).collect()
    }
}

/// A step, and the screen on which it was taken.
type LastStep = (ScreenElements, Action);

/// The windows that one worker has open.
struct WorkerWindows {
    now: ScreenElements,
    /// The last step and its screen are kept, since a wait may show more of what the step did.
    last: Option<LastStep>,
    dependencies: DependencyTracker,
}

#[derive(Default)]
pub(super) struct WindowTracker {
    never_restarts: bool,
    workers: HashMap<u16, WorkerWindows>,
}

impl WindowTracker {
    pub fn new(never_restarts: bool) -> Self {
        Self { never_restarts, workers: HashMap::new() }
    }

    /// Gives the entry its window effects, and adds the elements of its screen to the catalog.
    pub fn add(
        &mut self,
        catalog: &mut ElementCatalog,
        entry: &mut LogEntry,
        line: &TraceEntry,
        after: Option<&Arc<ObservedScreen>>,
    ) {
        let worker = self.workers.remove(&entry.worker);
        if let (ObservationCause::Act { action, .. }, Some(worker)) = (&line.cause, &worker) {
            entry.window_effects = vec![WindowEffect::TakenIn(worker.now.window_for(action))];
        }
        let Some(observed) = after.filter(|observed| !observed.snapshot.has_ended()) else { return };
        let (last, mut dependencies) = match (&line.cause, worker) {
            _ if entry.is_sign_in => (None, DependencyTracker::at_start(catalog)),
            (ObservationCause::Reset(_), Some(worker)) if self.never_restarts => {
                (None, worker.dependencies.after_gap())
            }
            (ObservationCause::Reset(_), _) => (None, DependencyTracker::at_start(catalog)),
            (_, None) => return,
            (ObservationCause::Act { action, .. }, Some(WorkerWindows { now, mut dependencies, .. })) => {
                if entry.step.as_ref().is_some_and(|step| !step.only_unfolds) {
                    dependencies.step(&now, action);
                }
                (Some((now, action.clone())), dependencies)
            }
            (ObservationCause::Wait, Some(worker)) => (worker.last, worker.dependencies),
        };
        dependencies.has_written |= entry.wrote;
        let now = catalog.add_screen(observed, last.as_ref());
        if let Some((before, action)) = &last {
            catalog.main.get_or_insert(before.root());
            entry.window_effects.extend(before.effects(action, &now));
        }
        entry.window_effects.extend(dependencies.observe(catalog, &now));
        entry.window_effects.shrink_to_fit();
        self.workers.insert(entry.worker, WorkerWindows { now, last, dependencies });
    }
}

impl ElementCatalog {
    fn index(&mut self, id: Digest, make: impl FnOnce(ElementIndex) -> GuiElement) -> ElementIndex {
        self.all.get_index_of(&id).unwrap_or_else(|| self.all.insert_full(id, make(self.all.len())).0)
    }

    fn window(&mut self, id: Digest, name: &str, is_modal: bool) -> ElementIndex {
        self.index(id, |window| {
            let (name, path) = (name.to_owned(), vec![name.to_owned()]);
            GuiElement { kind: NodeKind::Window, name, path, is_modal, window, ..GuiElement::default() }
        })
    }

    /// A dialog makes another screen of a page, but the page under it is still the same window.
    fn root(&mut self, observed: &ObservedScreen, before: Option<&ScreenElements>) -> ElementIndex {
        let snapshot = &observed.snapshot;
        let has_dialog = snapshot.iter().any(|(_, widget)| widget.role == Role::Dialog);
        let stays = |before: &ScreenElements| {
            before.observed.snapshot.url == snapshot.url || snapshot.window == WindowKind::Native
        };
        match before {
            _ if snapshot.is_desktop() => self.window(Digest::of(&snapshot.url), snapshot.title(), false),
            Some(before) if has_dialog && stays(before) => before.root(),
            _ if has_dialog => self.window(observed.screen.0, snapshot.title(), false),
            _ => self.window(observed.screen.0, observed.name(), false),
        }
    }

    fn add_screen(&mut self, observed: &Arc<ObservedScreen>, last: Option<&LastStep>) -> ScreenElements {
        let (snapshot, root) = (&observed.snapshot, self.root(observed, last.map(|(before, _)| before)));
        let mut now =
            ScreenElements { observed: Arc::clone(observed), elements: [(Handle::ROOT, root)].into() };
        let old_windows = last.map(|(before, _)| before.windows()).unwrap_or_default();
        let used = last.and_then(|(before, action)| before.element(action.target));
        for (handle, widget) in snapshot.iter().skip(1) {
            // The model takes the keys of a number pad for one control, but the views show each.
            let is_key = !observed.identity(handle).repeats && !widget.name.contains(char::is_alphabetic);
            let id = observed.identity(handle).control.0.text(if is_key { &widget.name } else { "" });
            if widget.role == Role::Dialog {
                let name =
                    if widget.name.is_empty() && widget.modal { observed.name() } else { &widget.name };
                let id = id.number(widget.modal.into()).text(if widget.name.is_empty() { name } else { "" });
                now.elements.insert(handle, self.window(id, name, widget.modal));
            } else if widget.is_control() && !widget.covered && widget.role != Role::Backdrop {
                let control = self.index(id, |_| {
                    let window = now.window_of(handle);
                    let opener = now.element(opener_of(snapshot, handle));
                    let name = if widget.name.is_empty() { widget.role.noun() } else { &widget.name };
                    let path = path_of(snapshot, handle);
                    let was_usable = old_windows.get(&window) == Some(&true);
                    GuiElement {
                        kind: NodeKind::of_control(Some(widget.role)),
                        name: name.to_owned(),
                        path: if path.is_empty() { vec![name.to_owned()] } else { path },
                        window,
                        shown_by: if was_usable { opener.or(used) } else { opener },
                        is_in_menu: opener.is_some(),
                        ..GuiElement::default()
                    }
                });
                now.elements.insert(handle, control);
            }
        }
        let exits = offers(observed).into_iter().filter(|offer| offer.is_exit);
        self.exits.extend(exits.map(|offer| (now.window_for(&offer.action), offer.event)));
        if observed.is_file() {
            self.files.insert(root);
        }
        now
    }
}
