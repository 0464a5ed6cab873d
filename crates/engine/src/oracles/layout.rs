//! A form can be filled in, but the button that sends it is covered or lies where no scrolling leads.

use std::collections::HashSet;

use statewalk_model::words::Labels;
use statewalk_model::{ControlId, ObservedScreen};
use statewalk_ui::text::mask;
use statewalk_ui::{Abilities, Action, FailureKind, Gesture, Handle, Role, Snapshot, Widget};

use super::suspicion::{quoted, shows_after_wait};
use super::{CompletedStep, Oracle, ProbedApp, Suspicion, failure};
use crate::forms::{kept_fields, leaves_form, says_send};
use crate::moves::{has_address, intent_of_press};
use crate::{MoveIntent, Result};

const KIND: FailureKind = FailureKind("layout");
/// With more controls than this that might close what is in the way, nothing is claimed.
const MOST_TRIES: usize = 6;
/// What covers more controls than this is a backdrop, which is meant to. The button is then no part of the form.
const MOST_COVERED: usize = 5;

#[derive(Clone, Default)]
pub struct LayoutOracle {
    /// The buttons that have been in reach. What covers one of them later is a passing thing.
    reached: HashSet<ControlId>,
}

impl Oracle for LayoutOracle {
    fn kind(&self) -> FailureKind {
        KIND
    }

    fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        let in_reach = step.after.snapshot.usable().filter(|(_, widget)| widget.role == Role::Button);
        self.reached.extend(in_reach.map(|(button, _)| step.after.identity(button).control));
        let Some(blocked) = step.has_arrived().then(|| BlockedForm::on(&step.after.snapshot)).flatten()
        else {
            return Vec::new();
        };
        let how = if blocked.covered.is_some() { "is covered" } else { "lies below the window's edge" };
        let message = format!(
            "The {} button {how}, and no scrolling frees it, so its form cannot be sent",
            quoted(blocked.name)
        );
        // What is in the way is mostly a part of the frame, and so of every form.
        let suspicion =
            Suspicion::new(failure(KIND, message, &format!("{how} {}", mask(blocked.name))), stays_blocked);
        let was_in_reach =
            blocked.covered.is_some_and(|button| self.reached.contains(&step.after.identity(button).control));
        vec![suspicion.at(blocked.covered.unwrap_or(blocked.scope)).doubtful_if(was_in_reach)]
    }

    fn is_silent(&self) -> bool {
        true
    }

    fn repeats_others(&self) -> bool {
        true
    }
}

struct BlockedForm<'s> {
    scope: Handle,
    /// That of its button.
    name: &'s str,
    /// The button, unless it is cut off.
    covered: Option<Handle>,
}

impl<'s> BlockedForm<'s> {
    fn on(snapshot: &'s Snapshot) -> Option<Self> {
        let mut scopes =
            snapshot.top().filter(|(_, widget)| matches!(widget.role, Role::Form | Role::Dialog));
        scopes.find_map(|(scope, _)| {
            Self::at(snapshot, scope).filter(|_| !kept_fields(snapshot, scope).is_empty())
        })
    }

    fn at(snapshot: &'s Snapshot, scope: Handle) -> Option<Self> {
        // A dialog's buttons often stand outside its form.
        let around = snapshot.enclosing(scope, Role::Dialog).unwrap_or(scope);
        let goes_on = |widget: &Widget| {
            matches!(widget.role, Role::Button | Role::Element | Role::Tab)
                && widget.is_control()
                && !leaves_form(&widget.name)
        };
        let buttons = snapshot.subtree(around).filter(|(_, widget)| goes_on(widget));
        let mut senders = buttons.clone().filter(|(_, widget)| widget.submits || says_send(&widget.name));
        let covered = snapshot.subtree(around).filter(|(_, widget)| widget.is_control() && widget.covered);
        if senders.clone().any(|(_, sender)| !sender.covered || sender.disabled)
            || covered.count() > MOST_COVERED
        {
            return None;
        }
        let cut_off = &snapshot[scope].cut_off;
        match senders.find(|(_, sender)| !Labels::SEARCH.are_in(&sender.name)) {
            Some((button, widget)) => Some(Self { scope, name: &widget.name, covered: Some(button) }),
            None => (says_send(cut_off) && buttons.count() == 0).then_some(Self {
                scope,
                name: cut_off,
                covered: None,
            }),
        }
    }
}

/// Scrolls all that scrolls to both ends, and presses Escape and whatever might close a banner.
fn stays_blocked(app: &mut dyn ProbedApp) -> Result<bool> {
    let is_blocked = |now: &ObservedScreen| BlockedForm::on(&now.snapshot).is_some();
    app.wait()?;
    let Some(start) = app.observed() else { return Ok(false) };
    let Some(tries) = BlockedForm::on(&start.snapshot).and_then(|form| ways_to_free(&start, form.scope))
    else {
        return Ok(false);
    };
    for step in tries.iter().map(|action| action.located(&start.snapshot)) {
        if let Some(action) = app.observed().and_then(|now| step.resolve(&now.snapshot)) {
            app.act(&action)?;
        }
        if !shows_after_wait(app, is_blocked)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// There are none if too many controls might do it, or one that is not to be pressed on a mere suspicion.
fn ways_to_free(observed: &ObservedScreen, scope: Handle) -> Option<Vec<Action>> {
    let snapshot = &observed.snapshot;
    let scrolls = |&outer: &Handle| {
        outer == Handle::ROOT || snapshot[outer].can.intersects(Abilities::SCROLL | Abilities::SCROLL_UP)
    };
    let scrollers = snapshot.ancestors(scope).chain(snapshot.span(scope).map(Handle)).filter(scrolls);
    let scrolling = scrollers.flat_map(|scroller| {
        let target = Some(scroller).filter(|&scroller| scroller != Handle::ROOT);
        [Gesture::Scroll, Gesture::ScrollUp].map(|gesture| Action { gesture, target, onto: None })
    });
    let own = snapshot.span(snapshot.enclosing(scope, Role::Dialog).unwrap_or(scope));
    let may_close = |&(handle, widget): &(Handle, &Widget)| {
        let is_in_menu = snapshot
            .ancestors(handle)
            .any(|outer| matches!(snapshot[outer].role, Role::Navigation | Role::Menu | Role::Toolbar));
        widget.can.contains(Abilities::CLICK)
            && !widget.role.is_field()
            && !has_address(widget)
            && !own.contains(&handle.0)
            && !is_in_menu
    };
    let closers: Vec<Handle> = snapshot.usable().filter(may_close).map(|(handle, _)| handle).collect();
    if closers.len() > MOST_TRIES
        || closers.iter().any(|&closer| intent_of_press(observed, closer) == MoveIntent::Remove)
    {
        return None;
    }
    // Escape would close the form's own dialog.
    let escape = snapshot.modal().is_none().then(|| Action::global(snapshot.way_out()));
    Some(
        scrolling
            .chain(escape)
            .chain(closers.into_iter().map(|closer| Action::on(closer, Gesture::Click)))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use statewalk_ui::WindowKind;

    use super::*;

    #[test]
    fn a_button_among_many_under_a_backdrop_does_not_block_the_form_beside_it() {
        let is_blocked = |covered: &[&str]| {
            let field = Widget {
                field: Some(Box::default()),
                ..Widget::new(2, Role::Textbox, "Name", Abilities::TYPE)
            };
            let under = |name: &&str| Widget {
                covered: true,
                ..Widget::new(2, Role::Button, name, Abilities::CLICK)
            };
            let frame = [(0, Role::Window), (1, Role::Dialog)]
                .map(|(depth, role)| Widget::new(depth, role, "Shop", Abilities::empty()));
            let widgets = frame.into_iter().chain([field]).chain(covered.iter().map(under));
            BlockedForm::on(&Snapshot::new(String::new(), WindowKind::Main, widgets.collect())).is_some()
        };
        assert!(is_blocked(&["Save", "Cancel"]));
        assert!(!is_blocked(&["Split", "Join", "Sort", "Batch", "Merge", "Count"]));
    }
}
