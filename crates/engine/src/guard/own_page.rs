//! Judges the controls that say nothing harmful themselves, but stand on the account's own page or under a question.

use statewalk_model::words::{
    ACCOUNT_PAGE, CHANGE, CREATE, CREDENTIALS, DANGER, ENDING, PRIMARY, SETTINGS, SIGN_OUT, USERS, is_terse,
    word_count,
};
use statewalk_ui::{Abilities, Role, WindowKind};

use super::account::GroupJudge;
use super::control::ControlFacts;
use super::credentials::GroupView;
use super::identity::has_email_address;
use crate::forms::is_text_line;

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
        let mut around = row.map_or(group.members.iter(), |row| screen.subtree(row));
        around.any(|text| has_email_address(&text.name))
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
            screen.subtree(dialog).filter(|each| each.is_control() && each.role != Role::Backdrop).count()
                == 1
        });
        let leads_through_app =
            control.handle < self.content_start && group.dialog.is_none() && group.form.is_none();
        if self.is_about_other_thing || is_notice || leads_through_app {
            return false;
        }
        let (has_own_form, is_native) =
            (self.own_form.is_some(), screen.snapshot.window == WindowKind::Native);
        let is_icon = word_count(&widget.name) == 0 || widget.name.contains('_');
        let ends_something = (control.says | control.marks).intersects(ENDING);
        // Typing into a native dialog answers it.
        if widget.role.is_field() && !is_native {
            // A switch with no form acts at once, and may be that of the second factor.
            return widget.role == Role::Checkbox
                && (ends_something || (has_own_form && !page.is_readable && group.form.is_none()));
        }
        let is_dangerous = (control.says | control.marks | group.heading_says()).contains(DANGER);
        let may_mean_account = is_icon
            || is_terse(&widget.name)
            || has_own_form
            || page.is_titled_account
            || control.says.contains(USERS);
        if is_dangerous || (ends_something && may_mean_account) {
            return true;
        }
        if !widget.is_control() {
            return has_own_form && widget.might.contains(Abilities::CLICK) && widget.role == Role::Image;
        }
        let is_understood = control.says.intersects(CHANGE | CREATE | USERS | SETTINGS | ACCOUNT_PAGE);
        let mut settings = group.fields().filter(|field| field.role != Role::Checkbox);
        let is_first_button = group.buttons().next().is_some_and(|first| first.handle == control.handle);
        let is_sender = (group.form.is_some() || is_first_button) && !is_native;
        if is_sender && let Some(first) = settings.next() {
            // One empty line before a button of which nothing is known may ask for a new name, or a word that confirms.
            let is_lone_line = is_text_line(first) && settings.next().is_none();
            let is_unlabelled = group.fields().all(|field| field.says.is_empty());
            return has_own_form && is_lone_line && is_unlabelled && !page.is_readable && !is_understood;
        }
        let is_about_credential =
            group.texts().any(|text| text.says.intersects(CREDENTIALS) && word_count(&text.name) <= 3);
        let sends = widget.submits || !control.addresses.is_empty();
        let is_unknown = !is_understood && (has_own_form || (sends && !page.is_readable));
        is_icon || is_unknown || self.is_beside_address(control) || (is_about_credential && widget.submits)
    }
}
