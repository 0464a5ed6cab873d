//! Which fields belong to a button. `filling` says what is still to be done to them before it is pressed, `values` what
//! is typed, and `sending` takes the steps until the app accepts the form. `sent` reads from the history what a form held
//! when it was sent.

mod filling;
mod pickers;
mod repairs;
mod sending;
mod sent;
pub mod values;

use statewalk_model::records::own_words;
pub use statewalk_model::records::searches;
use statewalk_model::words::{
    ACCOUNT, BACK_OUT, CREATE, DELETE, EMAIL, GO_ON, Labels, Meanings, SIGN_IN, USERNAME,
};
use statewalk_ui::{Abilities, Field, Handle, Role, Snapshot, Widget, WindowKind};

use crate::wording;
pub use filling::{Filling, TickedRows, is_invalid, is_required};
pub(crate) use sending::FormSending;
pub use sending::tells_of_success;
pub use sent::{FieldValue, SentField, SentForm, field_key, kept_fields, only_looks, saves};
pub use values::{FormValues, without_tokens};

wording!(
    SENDS = r"^\W*(save|submit|send|ok|add|create|apply|search|find|go|continue|next|finish|done|confirm|import|upload",
    r"|update|sign|log|register|join|book|pay|order|post|calculate|get|show|start|subscribe|replace|rename)\b"
);
wording!(LEAVES_FORM = r"^\W*(cancel|close|back|previous|reset|clear|discard|delete|remove|start over)\b");
wording!(FILTER = r"^filter\b");

/// Among more buttons than this, only one that says so is taken to send the fields.
const FEW_BUTTONS: usize = 4;
const MANY_TOOLS: usize = 8;
/// In characters. A snapshot holds little more of any value.
const SHORTEST_DOCUMENT: usize = 90;

/// All that a field is called, by its page and by its developer.
pub fn label_of(widget: &Widget) -> String {
    let (key, autocomplete) =
        widget.field.as_ref().map_or(("", ""), |field| (&field.key, &field.autocomplete));
    format!("{} {key} {autocomplete} {}", widget.name, widget.hint)
}

/// Whether its name says that it sends fields.
pub fn says_send(name: &str) -> bool {
    // English is told by its first word, since "Last post" sends nothing.
    let is_terse = || name.split(' ').count() <= 2 && !name.is_ascii() || !name.contains(' ');
    let in_other_words = || {
        Labels::of(name).intersects(Labels::SEND | Labels::SEARCH | Labels::CONFIRM)
            || Meanings::of(name).intersects(CREATE | GO_ON | SIGN_IN)
    };
    SENDS.is_match(name) || (is_terse() && in_other_words())
}

pub fn leaves_form(name: &str) -> bool {
    LEAVES_FORM.is_match(name) || (!name.contains(' ') && Meanings::of(name).intersects(BACK_OUT | DELETE))
}

/// A box that filters a list in a form is no part of what the form sends.
pub fn only_filters(widget: &Widget) -> bool {
    FILTER.is_match(&widget.name) && widget.field.as_ref().is_some_and(|field| field.key.is_empty())
}

/// Whether it is a box of several lines with a long text, of which this run has written nothing.
pub fn holds_document(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| field.kind == "multiline")
        && widget.value.chars().count() >= SHORTEST_DOCUMENT
        && own_words(&widget.value).next().is_none()
}

/// What a field's label, key, `autocomplete` and type speak of.
pub fn meanings_of_field(widget: &Widget) -> Meanings {
    let Some(field) = &widget.field else { return Meanings::of(&widget.name) };
    // The key `user[town]` asks for a town.
    let key = field.key.rsplit(['[', '.']).next().unwrap_or_default();
    [&widget.name, key, &field.autocomplete, &field.kind].into_iter().map(Meanings::of).collect()
}

/// Whether it takes one line of text that is no password.
pub fn is_text_line(widget: &Widget) -> bool {
    let is_text = |field: &Field| matches!(field.kind.as_str(), "" | "text" | "email" | "tel");
    matches!(widget.role, Role::Textbox | Role::Combobox) && widget.field.as_deref().is_some_and(is_text)
}

/// Whether it may take the name or the address that somebody signs in with.
pub fn is_username(widget: &Widget) -> bool {
    is_text_line(widget)
        && (meanings_of_field(widget) | Meanings::of(&widget.hint)).intersects(USERNAME | EMAIL | ACCOUNT)
}

/// Whether it stands in a long row of buttons, as "Add a link" does above an editor. A bare "Save" there still sends.
fn is_one_of_many_tools(snapshot: &Snapshot, handle: Handle) -> bool {
    let (before, after) = snapshot.widgets().split_at(handle.0);
    let is_tool = |other: &&Widget| other.role == Role::Button && other.depth == snapshot[handle].depth;
    let row = before.iter().rev().take_while(is_tool).chain(after.iter().take_while(is_tool));
    snapshot[handle].name.contains(' ') && row.take(MANY_TOOLS).count() == MANY_TOOLS
}

/// The widget that holds the fields which this button, or Enter in this field, would send.
pub fn scope_of(snapshot: &Snapshot, handle: Handle) -> Option<Handle> {
    let widget = &snapshot[handle];
    if snapshot.window == WindowKind::Native || (!widget.role.is_field() && leaves_form(&widget.name)) {
        return None;
    }
    if widget.role.is_field() {
        return Some(snapshot.enclosing(handle, Role::Form).unwrap_or(handle));
    }
    // What can be dragged is a thing, such as an entry of a palette, whatever it is called.
    let is_thing = || widget.role == Role::Element && widget.can.contains(Abilities::DRAG);
    let says_so =
        widget.submits || (says_send(&widget.name) && !is_thing() && !is_one_of_many_tools(snapshot, handle));
    // A button that says whether it is open only shows more.
    if !says_so && (widget.role != Role::Button || widget.expanded.is_some()) {
        return None;
    }
    for scope in snapshot.ancestors(handle) {
        let role = snapshot[scope].role;
        let inside = snapshot.subtree(scope).filter(|(_, other)| !other.covered);
        if inside.clone().any(|(_, other)| other.role.is_field()) && (role == Role::Form || !widget.submits) {
            let buttons = inside.filter(|(_, other)| other.role == Role::Button);
            return (says_so || (role != Role::Form && buttons.count() <= FEW_BUTTONS)).then_some(scope);
        }
        if matches!(role, Role::Form | Role::Dialog | Role::Frame) || (role.is_furniture() && !says_so) {
            break;
        }
    }
    None
}

/// The fields of a scope that a person could work, without those of another form or of the page's frame.
pub fn fields(snapshot: &Snapshot, scope: Handle) -> impl Iterator<Item = (Handle, &Widget)> + Clone {
    // A dialog's buttons often stand outside its form.
    let is_own_form = move |outer: Handle| {
        snapshot[outer].role == Role::Form
            && (snapshot[scope].role != Role::Dialog
                || snapshot.subtree(outer).any(|(_, inner)| inner.submits))
    };
    let is_apart = move |handle| {
        let mut between = snapshot.ancestors(handle).take_while(|&outer| outer > scope);
        between.any(|outer| is_own_form(outer) || snapshot[outer].role.is_furniture())
    };
    let usable = snapshot.subtree(scope).filter(|(_, widget)| widget.role.is_field() && widget.is_usable());
    usable.filter(move |&(handle, _)| !is_apart(handle))
}

/// Those of its fields that take text.
pub fn typed_fields(snapshot: &Snapshot, scope: Handle) -> impl Iterator<Item = (Handle, &Widget)> + Clone {
    fields(snapshot, scope).filter(|(_, widget)| widget.can.contains(Abilities::TYPE))
}

/// Whether it has a field for the password that is in use, and two for a new one.
pub fn asks_for_old_password(snapshot: &Snapshot, scope: Handle) -> bool {
    typed_fields(snapshot, scope).filter(|(_, widget)| widget.is_password()).count() > 2
}

/// Whether a list or a picker shows that nothing is chosen, or an option stands for that.
pub fn is_no_choice(text: &str) -> bool {
    !text.contains(char::is_alphanumeric) || Labels::CHOOSE.are_in(text)
}

/// The options of a drop-down list that choose something.
pub fn choices(list: &Widget) -> impl Iterator<Item = &String> {
    list.field.iter().flat_map(|field| &field.options).filter(|option| !is_no_choice(option))
}

/// The boxes within a scope that tick the rows of a list of things.
pub fn row_boxes(snapshot: &Snapshot, scope: Handle) -> impl Iterator<Item = (Handle, &Widget)> + Clone {
    let ticks_row = |&(handle, widget): &(Handle, &Widget)| {
        widget.role == Role::Checkbox
            && !widget.heads_column
            && snapshot.enclosing(handle, Role::Row).is_some_and(|row| {
                let mut cells = snapshot.subtree(row).map(|(_, cell)| cell);
                handle.0 - row.0 <= 2
                    && cells.clone().any(|cell| cell.role == Role::Link)
                    && !cells.any(|cell| cell.submits)
            })
    };
    snapshot.subtree(scope).filter(ticks_row)
}
