//! What one widget says of itself, by its label, its clues and the addresses that it leads or sends to.

use statewalk_ui::text::without_origin;
use statewalk_ui::{Handle, Role, Widget};

use super::address::{Address, ENDING, OTHER_THINGS, Subject};
use super::credentials::GroupView;
use super::groups::is_button;
use super::identity::Identity;
use super::questions::{changes_credential, ends_account};
use crate::words::{Ideas, word_count};

pub struct Control<'a> {
    pub handle: Handle,
    pub widget: &'a Widget,
    pub says: Ideas,
    /// Its clues that are no addresses, and those of the form that it sends.
    clues: Vec<&'a str>,
    /// The ideas of all those clues.
    pub marks: Ideas,
    pub addresses: Vec<Address>,
}

impl<'a> Control<'a> {
    pub fn new(view: GroupView<'a>, handle: Handle) -> Self {
        let snapshot = view.screen.snapshot;
        let widget = &snapshot[handle];
        let form = view.group.form.filter(|_| widget.submits).map(|form| &snapshot[form]);
        let all = widget.clues.iter().chain(form.iter().flat_map(|form| &form.clues)).map(String::as_str);
        let (mut addresses, mut clues): (Vec<&str>, Vec<&str>) = all.partition(|clue| clue.starts_with('/'));
        if !widget.link.is_empty() && !is_button(widget) {
            addresses.push(&widget.link);
        }
        // Other drivers have no clues, and their hint is an id.
        if !snapshot.has_browser() {
            clues.push(&widget.hint);
        }
        let marks = clues.iter().map(|clue| Ideas::of(clue)).collect();
        let addresses = addresses.into_iter().map(Address::parse).collect();
        Self { handle, widget, says: view.screen.says(handle), clues, marks, addresses }
    }

    /// Whether it only shows something: a plain link, a tab, or what unfolds a section or a menu.
    pub fn only_leads(&self) -> bool {
        let widget = self.widget;
        let is_link = !widget.link.is_empty() && !is_button(widget) && word_count(&widget.name) > 0;
        (is_link || widget.role == Role::Tab || widget.expanded.is_some())
            && !(self.says | self.marks).intersects(Ideas::DELETE | Ideas::LEAVE)
            && !self.marks.contains(Ideas::DANGER)
    }

    /// Whether it is a link of which neither the label nor the address says anything.
    pub fn leads_anywhere(&self) -> bool {
        let link = without_origin(&self.widget.link);
        link.len() > 1
            && self.says.is_empty()
            && self.addresses.iter().all(|address| address.ideas().is_empty())
    }

    pub fn is_harmless(&self) -> bool {
        let is_harmless = |ideas: Ideas| ideas.intersects(OTHER_THINGS);
        is_harmless(self.says)
            || is_harmless(self.marks)
            || self.addresses.iter().any(|address| is_harmless(address.ideas()))
    }

    /// Whether its label, a clue or its address says that it ends an account or changes what signs one in.
    pub fn is_harmful_itself(&self, identity: &Identity) -> bool {
        let widget = self.widget;
        let mut texts = self.clues.iter().copied().chain([widget.name.as_str()]);
        let is_pressed = widget.is_control() && !widget.role.is_field() && !self.only_leads();
        let switches =
            self.says.contains(Ideas::SECOND_FACTOR) && self.says.intersects(Ideas::CHANGE | ENDING);
        let harms_own = |address: &Address| {
            let sends = is_pressed
                && !self.is_harmless()
                && (widget.link.is_empty() || self.marks.contains(Ideas::DELETE));
            let deletes = self.marks.contains(Ideas::DELETE)
                || (self.says.contains(Ideas::DELETE) && word_count(&widget.name) <= 1);
            address.subject(identity) == Subject::Own
                && (address.changes_account() || (sends && (deletes || address.has_credential())))
        };
        let is_label = widget.is_control() || word_count(&widget.name) <= 4;
        is_label && texts.any(|text| ends_account(text) || (is_pressed && changes_credential(text)))
            || switches
            || self.addresses.iter().any(harms_own)
    }
}
