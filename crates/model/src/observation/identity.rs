//! Gives each widget of a snapshot an identity that lasts across snapshots, loads and data.

use std::collections::HashMap;

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Handle, Role, Snapshot, Widget};

use super::rows;
use crate::{ControlId, Route};

/// Widgets that nothing tells apart count as separate controls up to this many.
const MOST_TWINS: u64 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct WidgetIdentity {
    pub control: ControlId,
    /// This is like `control`, but equal in rows of every kind.
    pub in_any_row: ControlId,
    /// This is equal for the controls of one list, toolbar or form.
    pub family: Digest,
    /// Tells apart the widgets that share a control, by their data.
    pub instance: Digest,
    /// Whether it is in a row of the content. There may be any number of such rows.
    pub repeats: bool,
    /// Whether its name holds a text of that row.
    pub quotes_row: bool,
    /// What the widget adds to a state. It is like `control`, but equal for all widgets that name a row's data.
    pub(crate) pattern: Digest,
    /// The masked name, or nothing if that is noise.
    pub(crate) label: Digest,
    /// A hash of its ancestors.
    pub(crate) context: Digest,
}

/// What a widget takes over from its ancestors.
#[derive(Clone, Copy, Default)]
struct AncestorContext {
    context: Digest,
    /// This is like `context`, but includes lists and rows.
    structure: Digest,
    row: Option<Handle>,
    furniture: bool,
}

/// `noisy` says of each widget whether its name is noise.
pub fn identify(snapshot: &Snapshot, noisy: &[bool], use_hints: bool) -> Vec<WidgetIdentity> {
    let wordings: Vec<_> = snapshot.iter().map(|(handle, _)| rows::wording(snapshot, handle)).collect();
    let label = |(handle, widget): (Handle, &Widget)| match &wordings[handle.0] {
        _ if noisy[handle.0] => Digest::default(),
        Some(wording) => Digest::of(wording),
        None if widget.name.is_empty() && use_hints => Digest::of("hint").text(&mask(&widget.hint)),
        None => Digest::of(&mask(&widget.name)),
    };
    let labels: Vec<Digest> = snapshot.iter().map(label).collect();
    let kinds = rows::kinds(snapshot, &labels);
    let mut contexts: Vec<AncestorContext> = Vec::with_capacity(labels.len());
    let mut twins: HashMap<Digest, u64> = HashMap::new();
    let mut identities = Vec::with_capacity(labels.len());
    for (handle, widget) in snapshot.iter() {
        let around = snapshot.parent(handle).map(|parent| contexts[parent.0]).unwrap_or_default();
        contexts.push(around.within(snapshot, handle, &labels));
        let row = if around.furniture { None } else { around.row };
        let route = (!widget.link.is_empty() && widget.link != snapshot.url).then(|| Route::of(&widget.link));
        let label = if handle == Handle::ROOT { Digest::default() } else { labels[handle.0] };
        let place = around.context.text(widget.role.noun());
        let base = match route {
            // A link that leads to one of many things is named after its data.
            Some(route) if row.is_some() && route.has_id() => place.text(&route.to_string()),
            // Many rows have a link called "Add" or "Edit", each to another place.
            Some(route) if around.row.is_some() => {
                place.and(label).text(route.to_string().split('?').next().unwrap_or_default())
            }
            _ => place.and(label),
        };
        let kind = row.map_or_else(Digest::default, |row| kinds[&row]);
        let twin =
            twins.entry(base.text(&widget.name).number(row.map_or(0, |row| row.0 as u64))).or_default();
        *twin += 1;
        let control = base.and(kind).number((*twin).min(MOST_TWINS));
        let is_data = row.is_some() && widget.role != Role::Button && !widget.role.is_field();
        let row_name = row.map_or("", |row| first_text(snapshot, row));
        identities.push(WidgetIdentity {
            control: ControlId(control),
            in_any_row: ControlId(base),
            family: around.structure.text(widget.role.noun()),
            instance: Digest::of(&widget.name).text(row_name).number(*twin),
            repeats: row.is_some(),
            quotes_row: wordings[handle.0].is_some(),
            pattern: if is_data { around.structure.text(widget.role.noun()) } else { base },
            label,
            context: around.context,
        });
    }
    identities
}

impl AncestorContext {
    /// Returns the context inside a widget that has this context.
    fn within(self, snapshot: &Snapshot, handle: Handle, labels: &[Digest]) -> Self {
        let role = snapshot[handle].role;
        let own = Digest::of(role.noun());
        let named = own.and(labels[handle.0]);
        let step =
            |part| Self { context: self.context.and(part), structure: self.structure.and(part), ..self };
        match role {
            // A dialog is the same wherever in the page its markup stands.
            Role::Dialog => Self { context: named, structure: named, ..Self::default() },
            Role::Row => Self { row: Some(handle), structure: self.structure.and(own), ..self },
            Role::List => Self { structure: self.structure.and(own), ..self },
            // Every form has a "Save". Its first field tells it from the others.
            Role::Form => {
                let first = snapshot.subtree(handle).find(|(_, widget)| widget.role.is_field());
                step(first.map_or(named, |(field, _)| own.and(labels[field.0])))
            }
            Role::Frame => step(named),
            _ if role.is_furniture() => Self { furniture: true, ..step(named) },
            _ => self,
        }
    }
}

pub(crate) fn first_text(snapshot: &Snapshot, row: Handle) -> &str {
    let mut texts =
        snapshot.subtree(row).filter(|(_, widget)| widget.role != Role::Button && !widget.volatile);
    texts.find(|(_, widget)| !widget.name.is_empty()).map_or("", |(_, widget)| &widget.name)
}
