//! Evaluates a query on one screen.

use itertools::Itertools;
use statewalk_ui::{Handle, Role, Snapshot, Widget, Wildcard};

use super::query::{Query, QueryKind};
use crate::ObservedScreen;

impl Query {
    /// There is no value while a closed menu hides the item, or if the query is not [local](Self::is_local).
    pub fn read(&self, observed: &ObservedScreen, is_home: bool) -> Option<bool> {
        let snapshot = &observed.snapshot;
        let mut named = self.named(snapshot).map(|handle| &snapshot[handle]);
        Some(match &self.kind {
            QueryKind::Screen | QueryKind::Window => self.finds(observed),
            QueryKind::Visible => named.any(|widget| !widget.covered),
            QueryKind::Enabled | QueryKind::Checked if named.clone().next().is_none() => {
                self.unseen(snapshot)?
            }
            QueryKind::Enabled => named.any(Widget::is_usable),
            QueryKind::Checked | QueryKind::Says(..) | QueryKind::Amount(..) => {
                on_top(named).any(|widget| self.holds_of(widget))
            }
            QueryKind::Count(operator, number) => {
                operator.accepts((self.count(snapshot) as i64).cmp(number))?
            }
            QueryKind::Text(pattern) => says(snapshot, pattern),
            QueryKind::Url(pattern) => pattern.matches(&snapshot.url),
            QueryKind::Home => is_home,
            QueryKind::Modal => snapshot.modal().is_some(),
            QueryKind::Ended => snapshot.has_ended(),
            QueryKind::File => observed.is_file(),
            QueryKind::Deadlock | QueryKind::Leaves | QueryKind::Used => return None,
        })
    }

    /// Evaluates the query on one widget that it names.
    pub fn holds_of(&self, widget: &Widget) -> bool {
        match &self.kind {
            QueryKind::Enabled => widget.is_usable(),
            QueryKind::Checked => widget.checked.unwrap_or(widget.selected),
            QueryKind::Says(text) => widget.value.trim() == text.trim(),
            QueryKind::Amount(operator, number) => {
                let value = widget.value.trim().parse::<f64>().ok();
                let order = value.and_then(|value| value.partial_cmp(&(*number as f64)));
                order.and_then(|order| operator.accepts(order)) == Some(true)
            }
            _ => !widget.covered,
        }
    }

    /// Returns the number that the query compares, clamped to its limit. A step towards the limit changes the state.
    pub(super) fn measure(&self, observed: &ObservedScreen) -> i64 {
        let snapshot = &observed.snapshot;
        let amount = |field: Handle| snapshot[field].value.trim().parse().ok();
        let (measured, limit) = match self.kind {
            QueryKind::Count(.., limit) => (self.count(snapshot) as i64, limit),
            QueryKind::Amount(.., limit) => (self.named(snapshot).find_map(amount).unwrap_or(0), limit),
            _ => return 0,
        };
        measured.clamp(limit.min(0).saturating_sub(1), limit.max(0).saturating_add(1))
    }

    /// Whether the screen has what the query names. A query with no name always finds it.
    pub fn finds(&self, observed: &ObservedScreen) -> bool {
        match (&self.kind, &self.name) {
            (QueryKind::Screen, Some(name)) => name.is_among(&titles(observed)),
            (QueryKind::Text(_) | QueryKind::Url(_), _) => self.read(observed, false) == Some(true),
            (_, name) => name.is_none() || self.named(&observed.snapshot).next().is_some(),
        }
    }

    /// Whether it is an error if the query never [finds](Self::finds) anything. A text may be meant never to show.
    pub fn needs_finding(&self) -> bool {
        self.name.is_some()
    }

    /// Whether the widget is of the kind that the query speaks of.
    pub(super) fn concerns(&self, handle: Handle, widget: &Widget) -> bool {
        match self.kind {
            QueryKind::Window => handle == Handle::ROOT || widget.role == Role::Dialog,
            QueryKind::Enabled | QueryKind::Used => widget.is_control(),
            QueryKind::Checked => {
                widget.checked.is_some() || matches!(widget.role, Role::Tab | Role::Option | Role::MenuItem)
            }
            QueryKind::Says(..) | QueryKind::Amount(..) => widget.role.is_field(),
            _ => handle != Handle::ROOT,
        }
    }

    pub fn named<'s>(&'s self, snapshot: &'s Snapshot) -> impl Iterator<Item = Handle> + Clone + 's {
        self.name.iter().flat_map(move |name| {
            let concerned = snapshot.iter().filter(|&(handle, widget)| self.concerns(handle, widget));
            concerned.map(|(handle, _)| handle).filter(|&handle| name.names(snapshot, handle))
        })
    }

    fn unseen(&self, snapshot: &Snapshot) -> Option<bool> {
        let opener = self.name.as_ref()?.opener(snapshot);
        let Some(opener) = opener.map(|opener| &snapshot[opener]) else { return Some(false) };
        let is_barred = opener.disabled || (opener.covered && snapshot.modal().is_some());
        (opener.expanded == Some(true) || (is_barred && self.kind == QueryKind::Enabled)).then_some(false)
    }

    /// Counts the rows of the list with that name, or else the controls with it, or else all widgets with it.
    pub(super) fn count(&self, snapshot: &Snapshot) -> usize {
        let named: Vec<Handle> = self.named(snapshot).collect();
        let lists: Vec<_> = named.iter().filter(|&&handle| snapshot[handle].role == Role::List).collect();
        let is_item = |&item: &Handle| matches!(snapshot[item].role, Role::Row | Role::Option);
        match named.iter().filter(|&&handle| snapshot[handle].is_control()).count() {
            _ if !lists.is_empty() => {
                lists.into_iter().flat_map(|&list| snapshot.children(list)).filter(is_item).count()
            }
            0 => named.len(),
            controls => controls,
        }
    }
}

/// Markup breaks a sentence into several widgets, so texts are joined. A pattern with `*` must fit one widget.
fn says(snapshot: &Snapshot, pattern: &Wildcard) -> bool {
    let shown: Vec<_> = snapshot.widgets().iter().filter(|widget| !widget.covered).collect();
    let is_prose = |widget: &Widget| {
        matches!(widget.role, Role::Text | Role::Link | Role::Heading) && !pattern.0.contains('*')
    };
    let mut runs = shown.chunk_by(|one, next| is_prose(one) && is_prose(next));
    runs.any(|run| pattern.matches(&run.iter().map(|widget| &widget.name).join(" ")))
}

/// Returns the widgets that nothing covers, or all if each is covered.
fn on_top<'w>(widgets: impl Iterator<Item = &'w Widget> + Clone) -> impl Iterator<Item = &'w Widget> {
    let is_any_free = widgets.clone().any(|widget| !widget.covered);
    widgets.filter(move |widget| !widget.covered || !is_any_free)
}

pub(super) fn titles(observed: &ObservedScreen) -> Vec<&str> {
    let titles = observed.titles();
    if titles.is_empty() { vec![observed.name()] } else { titles }
}
