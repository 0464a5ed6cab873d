//! Lists every control of a run with whether it was tried, and if not, why.

use statewalk_ui::{Handle, Role, Snapshot};

use super::{Event, StepLog};
use crate::observation::menus::full_name;
use crate::{ObservedScreen, ScreenId};

/// Where two of these applied at different times, the first one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlUsage {
    Tried,
    Untried,
    Avoided,
    /// The control is a link that leads out of the app.
    OutOfScope,
    NeverEnabled,
}

#[derive(Clone, Debug)]
pub struct SeenControl {
    pub role: Role,
    /// The name starts with the menus that lead to the control. A control with no name has its hint.
    pub name: String,
    pub usage: ControlUsage,
    /// The screen on which it was first seen.
    pub screen: ScreenId,
}

/// Returns those of the given controls that the run's rules forbid.
pub type ForbiddenControls<'f> = &'f dyn Fn(&Snapshot, &[Handle]) -> Vec<Handle>;

impl StepLog {
    pub(super) fn note_controls(&mut self, observed: &ObservedScreen, forbidden: ForbiddenControls<'_>) {
        let (snapshot, screen, mut newly_usable) = (&observed.snapshot, observed.screen, Vec::new());
        let on_screen = self.controls_by_screen.entry(screen).or_default();
        for (handle, widget) in snapshot.iter().skip(1) {
            if !widget.is_control() || widget.covered || widget.role == Role::Backdrop {
                continue;
            }
            let id = observed.identity(handle).control;
            on_screen.insert(id);
            let control = self.controls.entry(id).or_insert_with(|| {
                let name =
                    if widget.name.is_empty() { widget.hint.clone() } else { full_name(snapshot, handle) };
                SeenControl { role: widget.role, name, usage: ControlUsage::NeverEnabled, screen }
            });
            if control.usage != ControlUsage::NeverEnabled || widget.disabled {
                continue;
            } else if Event::leads_out(widget, &snapshot.url) {
                control.usage = ControlUsage::OutOfScope;
            } else {
                control.usage = ControlUsage::Untried;
                newly_usable.push(handle);
            }
        }
        if !newly_usable.is_empty() {
            for handle in forbidden(snapshot, &newly_usable) {
                let control = self.controls.entry(observed.identity(handle).control);
                control.and_modify(|control| control.usage = ControlUsage::Avoided);
            }
        }
    }
}
