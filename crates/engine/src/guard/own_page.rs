//! Judges the controls that say nothing harmful themselves, but stand on the account's own page or under a question.

use statewalk_ui::{Abilities, Handle, Role, Widget, WindowKind};

use super::account::GroupJudge;
use super::control::ControlFacts;
use super::credentials::GroupView;
use super::identity::has_email_address;
use crate::forms::is_text_line;
use crate::words::{
    ACCOUNT_PAGE, CHANGE, CREATE, CREDENTIALS, DANGER, ENDING, PRIMARY, SETTINGS, SIGN_OUT, USERS, word_count,
};

impl GroupJudge<'_> {
    /// A link on the own page may make an address primary. In an unknown language, one below the password form may do anything.
    pub fn link_may_act(&self, control: &ControlFacts<'_>) -> bool {
        let is_below_form = self.own_form.is_some_and(|form| form < control.handle);
        (self.is_own_page && control.says.contains(PRIMARY) && self.is_beside_address(control))
            || (is_below_form && !self.view.page.is_readable && control.leads_anywhere())
    }

    pub fn is_beside_address(&self, control: &ControlFacts<'_>) -> bool {
        let GroupView { screen, group, .. } = self.view;
        let row = screen.snapshot.enclosing(control.handle, Role::Row);
        let is_address = |(_, text): (Handle, &Widget)| has_email_address(&text.name);
        row.map_or_else(
            || screen.members(group).any(is_address),
            |row| screen.snapshot.subtree(row).any(is_address),
        )
    }

    /// For a control that says nothing harmful itself, under a question or on the account's own page.
    pub fn harms_by_its_place(&self, control: &ControlFacts<'_>) -> bool {
        let GroupView { screen, group, page, .. } = self.view;
        let widget = control.widget;
        if control.says.contains(SIGN_OUT) || control.is_harmless() {
            return false;
        }
        if self.asks {
            return true;
        }
        let is_notice = group.dialog.is_some_and(|dialog| {
            screen
                .snapshot
                .subtree(dialog)
                .filter(|(_, each)| each.is_control() && each.role != Role::Backdrop)
                .count()
                == 1
        });
        if self.is_about_other_thing
            || is_notice
            || (control.handle < self.content_start && group.dialog.is_none() && group.form.is_none())
        {
            return false;
        }
        let is_icon = word_count(&widget.name) == 0 || widget.name.contains('_');
        let says_more = word_count(&widget.name) > if widget.name.is_ascii() { 1 } else { 2 };
        let all = control.says | control.marks;
        let is_dangerous = all.intersects(DANGER) || screen.heading_says(group).contains(DANGER);
        // Typing into a native dialog answers it.
        if widget.role.is_field() && screen.snapshot.window != WindowKind::Native {
            // A switch with no form acts at once, and may be that of the second factor.
            return widget.role == Role::Checkbox
                && (all.intersects(ENDING)
                    || (self.own_form.is_some() && !page.is_readable && group.form.is_none()));
        }
        if is_dangerous
            || (all.intersects(ENDING)
                && (is_icon
                    || !says_more
                    || self.own_form.is_some()
                    || page.is_titled_account
                    || control.says.contains(USERS)))
        {
            return true;
        }
        if !widget.is_control() {
            return self.own_form.is_some()
                && widget.might.contains(Abilities::CLICK)
                && widget.role == Role::Image;
        }
        let is_understood = control.says.intersects(CHANGE | CREATE | USERS | SETTINGS | ACCOUNT_PAGE);
        let mut settings =
            screen.fields(group).filter(|(_, field)| field.role != Role::Checkbox).map(|(_, field)| field);
        let is_first_button = screen.buttons(group).next().is_some_and(|(first, _)| first == control.handle);
        let is_sender =
            (group.form.is_some() || is_first_button) && screen.snapshot.window != WindowKind::Native;
        if is_sender && let Some(first) = settings.next() {
            // One empty line before a button of which nothing is known may ask for a new name, or a word that confirms.
            let is_lone_line = is_text_line(first)
                && settings.next().is_none()
                && screen.fields(group).all(|(field, _)| screen.says(field).is_empty());
            return self.own_form.is_some() && is_lone_line && !page.is_readable && !is_understood;
        }
        let is_about_credential = screen
            .texts(group)
            .any(|(text, label)| screen.says(text).intersects(CREDENTIALS) && word_count(&label.name) <= 3);
        let sends = widget.submits || !control.addresses.is_empty();
        let is_unknown = !is_understood && (self.own_form.is_some() || (sends && !page.is_readable));
        is_icon || is_unknown || self.is_beside_address(control) || (is_about_credential && widget.submits)
    }
}
