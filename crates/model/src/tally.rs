//! What a run has made of each control, and how its knowledge grew.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use statewalk_ui::{Cause, Handle, Record, Role, Signal, Snapshot};

use crate::menus::path_of;
use crate::{ControlId, Event, EventId, Scene, ScreenId};

/// Of two that apply at different times, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Tried,
    Untried,
    Avoided,
    /// It is a link that leads out of the app.
    OutOfScope,
    NeverEnabled,
}

#[derive(Clone, Debug)]
pub struct Control {
    pub role: Role,
    /// With the menus that lead to it. One with no name has its hint.
    pub name: String,
    pub usage: Usage,
    /// Where it was first seen.
    pub screen: ScreenId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub ms: u64,
    pub screens: usize,
    pub events: usize,
    /// The characters of code that have run, in the worker that has run the most.
    pub code: usize,
}

#[derive(Default)]
pub struct Tally {
    pub controls: BTreeMap<ControlId, Control>,
    /// In the order in which they were first seen there.
    pub on_screen: BTreeMap<ScreenId, Vec<ControlId>>,
    /// One for each record that brought something new.
    pub moments: Vec<Moment>,
    placed: HashSet<(ScreenId, ControlId)>,
    events: HashSet<EventId>,
    /// By worker: what it shows, and how much code it has run.
    workers: HashMap<u16, (Option<Arc<Scene>>, usize)>,
}

/// Gives those of these controls that the rules forbid.
pub type Forbidden<'f> = &'f dyn Fn(&Snapshot, &[Handle]) -> Vec<Handle>;

impl Tally {
    pub(crate) fn add(&mut self, record: &Record, scene: Option<Arc<Scene>>, forbidden: Forbidden<'_>) {
        scene.iter().for_each(|scene| self.see(scene, forbidden));
        let (shown, code) = self.workers.entry(record.worker).or_default();
        *code += record
            .signals
            .iter()
            .map(|signal| if let Signal::Ran { characters } = signal { *characters } else { 0 })
            .sum::<usize>();
        if let (Cause::Act { action, class }, Some(before)) = (&record.cause, std::mem::replace(shown, scene))
        {
            self.events.insert(Event::id(&before, action, *class));
            let control =
                action.target.and_then(|target| self.controls.get_mut(&before.identity(target).control));
            control.into_iter().for_each(|control| control.usage = Usage::Tried);
        }
        let last = self.moments.last().copied().unwrap_or_default();
        let now = Moment {
            ms: last.ms,
            screens: self.on_screen.len(),
            events: self.events.len(),
            code: last.code.max(*code),
        };
        self.moments.extend((now != last).then_some(Moment { ms: record.ms.max(last.ms), ..now }));
    }

    fn see(&mut self, scene: &Scene, forbidden: Forbidden<'_>) {
        let (snapshot, mut fresh) = (&scene.snapshot, Vec::new());
        let on_screen = self.on_screen.entry(scene.screen).or_default();
        let shown = snapshot
            .iter()
            .filter(|(_, widget)| widget.is_control() && !widget.covered && widget.role != Role::Backdrop);
        for (handle, widget) in shown.filter(|&(handle, _)| handle != Handle::ROOT) {
            let id = scene.identity(handle).control;
            on_screen.extend(self.placed.insert((scene.screen, id)).then_some(id));
            let control = self.controls.entry(id).or_insert_with(|| Control {
                role: widget.role,
                name: if widget.name.is_empty() {
                    widget.hint.clone()
                } else {
                    path_of(snapshot, handle).join(" > ")
                },
                usage: Usage::NeverEnabled,
                screen: scene.screen,
            });
            if control.usage == Usage::NeverEnabled && !widget.disabled {
                let leads_out = Event::leads_out(widget, &snapshot.url);
                control.usage = if leads_out { Usage::OutOfScope } else { Usage::Untried };
                fresh.extend((!leads_out).then_some(handle));
            }
        }
        for handle in if fresh.is_empty() { fresh } else { forbidden(snapshot, &fresh) } {
            self.controls
                .entry(scene.identity(handle).control)
                .and_modify(|control| control.usage = Usage::Avoided);
        }
    }
}
