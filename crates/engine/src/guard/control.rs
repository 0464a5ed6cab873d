//! What one widget says of itself, by its label, its clues and the addresses that it leads or sends to.

use statewalk_model::words::{
    CHANGE, DANGER, DELETE, ENDING, LEAVE, Meanings, OTHER_THINGS, SECOND_FACTOR, word_count,
};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Handle, Role, Snapshot, Widget};

use super::address::{AddressSubject, ParsedAddress};
use super::groups::{FieldGroup, Labelled, is_button};
use super::identity::SignedInUser;
use super::questions::{changes_credential, ends_account};

pub struct ControlFacts<'a> {
    pub handle: Handle,
    pub widget: &'a Widget,
    pub says: Meanings,
    /// Its clues that are no addresses, and those of the form that it sends.
    clues: Vec<&'a str>,
    /// The meanings of all those clues.
    pub marks: Meanings,
    pub addresses: Vec<ParsedAddress>,
}

impl<'a> ControlFacts<'a> {
    pub fn new(snapshot: &'a Snapshot, group: &FieldGroup, member: &Labelled<'a>) -> Self {
        let Labelled { handle, widget, says, .. } = *member;
        let form = if widget.submits { group.form.map(|form| &snapshot[form]) } else { None };
        let all = widget.clues.iter().chain(form.iter().flat_map(|form| &form.clues)).map(String::as_str);
        let (mut addresses, mut clues): (Vec<&str>, Vec<&str>) = all.partition(|clue| clue.starts_with('/'));
        if !widget.link.is_empty() && !is_button(widget) {
            addresses.push(&widget.link);
        }
        // Other drivers have no clues, and their hint is an id.
        if !snapshot.has_browser() {
            clues.push(&widget.hint);
        }
        let marks = clues.iter().map(|clue| Meanings::of(clue)).collect();
        let addresses = addresses.into_iter().map(ParsedAddress::parse).collect();
        Self { handle, widget, says, clues, marks, addresses }
    }

    /// Whether it only shows something: a plain link, a tab, or what unfolds a section or a menu.
    pub fn only_leads(&self) -> bool {
        let widget = self.widget;
        let is_link = !widget.link.is_empty() && !is_button(widget) && word_count(&widget.name) > 0;
        (is_link || widget.role == Role::Tab || widget.expanded.is_some())
            && !(self.says | self.marks).intersects(DELETE | LEAVE)
            && !self.marks.contains(DANGER)
    }

    /// Whether it is a link of which neither the label nor the address says anything.
    pub fn leads_anywhere(&self) -> bool {
        let is_silent =
            self.says.is_empty() && self.addresses.iter().all(|address| address.meanings.is_empty());
        is_silent && without_origin(&self.widget.link).len() > 1
    }

    pub fn is_harmless(&self) -> bool {
        (self.says | self.marks).intersects(OTHER_THINGS)
            || self.addresses.iter().any(|address| address.meanings.intersects(OTHER_THINGS))
    }

    /// Whether its label, a clue or its address says that it ends an account or changes what signs one in.
    pub fn is_harmful_itself(&self, identity: &SignedInUser) -> bool {
        let widget = self.widget;
        let mut texts = self.clues.iter().copied().chain([widget.name.as_str()]);
        let is_pressed = widget.is_control() && !widget.role.is_field() && !self.only_leads();
        let switches = self.says.contains(SECOND_FACTOR) && self.says.intersects(CHANGE | ENDING);
        let harms_own = |address: &ParsedAddress| {
            let sends =
                is_pressed && !self.is_harmless() && (widget.link.is_empty() || self.marks.contains(DELETE));
            let deletes =
                self.marks.contains(DELETE) || (self.says.contains(DELETE) && word_count(&widget.name) <= 1);
            address.subject(identity) == AddressSubject::Own
                && (address.changes_account() || (sends && (deletes || address.has_credential())))
        };
        let is_label = widget.is_control() || word_count(&widget.name) <= 4;
        is_label && texts.any(|text| ends_account(text) || (is_pressed && changes_credential(text)))
            || switches
            || self.addresses.iter().any(harms_own)
    }
}
