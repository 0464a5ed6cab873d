//! Finds the way back to the form of a record that has just been saved, by clicks that a replay can repeat.

use std::sync::Arc;

use statewalk_model::records::own_words;
use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::text::without_origin;
use statewalk_ui::{Abilities, Action, Digest, Gesture, Handle, Role, Step, WindowKind};

use crate::forms::{SentForm, field_key};
use crate::lists::{data_rows, row_says};
use crate::moves::intent_of_press;
use crate::{MoveIntent, StepHistory};

pub struct SavedRecord {
    /// The texts by which a screen may name it.
    names: Vec<String>,
    /// The keys of its form's fields.
    fields: Vec<Digest>,
    form: Arc<ObservedScreen>,
    pub is_edit: bool,
    wrote: bool,
    /// The address of the page from which the form was opened, and the step that did it. Each is used once.
    list: Option<String>,
    opener: Option<Step>,
    /// Whether Back would lead to the form. That holds only until the next step.
    is_one_step_back: bool,
}

impl SavedRecord {
    /// The history must end with the sending of its form.
    pub fn of(history: &StepHistory, now: &ObservedScreen) -> Option<Self> {
        let form = SentForm::last(&history.0, now).filter(|form| form.later.is_empty())?;
        let name = form.name_field().map(|name| &name.widget.value).filter(|name| !name.is_empty());
        let name = name.map(|name| own_words(name).next().unwrap_or(name));
        let sent = &form.sending.before;
        // An address with an id would not lead to the same thing on another server.
        let lists =
            history.0.iter().rev().map(|step| &step.before).filter(|earlier| earlier.screen != sent.screen);
        let list = lists
            .map(|earlier| &earlier.snapshot)
            .find(|page| !Route::of(&page.url).has_id() && data_rows(page).next().is_some());
        Some(Self {
            names: name.into_iter().chain(form.new_words()).map(str::to_owned).collect(),
            fields: form.fields.iter().map(|field| field_key(field.widget)).collect(),
            form: Arc::clone(sent),
            is_edit: form.is_edit(),
            wrote: form.sending.wrote,
            is_one_step_back: form.is_edit()
                && form.sending.wrote
                && now.snapshot.can_go_back
                && now.snapshot.url != sent.snapshot.url,
            list: list
                .filter(|page| page.has_browser() && form.sending.wrote)
                .map(|page| without_origin(&page.url).to_owned()),
            opener: form
                .opener
                .filter(|opener| form.is_edit() && opener.clicked().is_some())
                .map(|opener| opener.step()),
        })
    }

    /// Whether the screen has the form, and not a blank one.
    pub fn is_open_on(&self, now: &ObservedScreen) -> bool {
        let shown = now
            .snapshot
            .usable()
            .map(|(_, widget)| widget)
            .filter(|widget| self.fields.contains(&field_key(widget)));
        2 * shown.clone().count() > self.fields.len()
            && (self.names.is_empty()
                || shown.clone().any(|field| self.names.iter().any(|name| field.value.contains(name))))
    }

    /// Whether the screen may still show what was typed, and not what the server has kept.
    pub fn needs_reload(&self, now: &ObservedScreen) -> bool {
        let is_same_page = now.snapshot.url == self.form.snapshot.url && now.snapshot.modal().is_none();
        self.wrote
            && now.snapshot.has_browser()
            && (self.is_open_on(now) || (is_same_page && self.row_on(now).is_some()))
    }

    /// The last row that names it, since a copy comes after its original.
    fn row_on(&self, now: &ObservedScreen) -> Option<Handle> {
        let names_it = |&row: &Handle| self.names.iter().any(|name| row_says(&now.snapshot, row, name));
        data_rows(&now.snapshot)
            .filter(names_it)
            .filter(|&row| now.snapshot.subtree(row).any(|(_, cell)| cell.is_control()))
            .last()
    }

    /// The controls of its row, or else those of its own page.
    pub fn controls(&self, now: &ObservedScreen) -> Vec<Handle> {
        let (snapshot, row) = (&now.snapshot, self.row_on(now));
        let is_own_page = || {
            snapshot.widgets().iter().any(|widget| self.names.iter().any(|name| widget.name.contains(name)))
        };
        let is_its = |handle: Handle| match row {
            Some(row) => snapshot.span(row).contains(&handle.0),
            None => {
                let is_alone =
                    snapshot.enclosing(handle, Role::Row).is_none_or(|row| snapshot.span(row).len() == 2);
                is_alone && !snapshot.in_furniture(handle)
            }
        };
        let pressed = snapshot
            .usable()
            .filter(|(_, widget)| widget.can.contains(Abilities::CLICK) && !widget.role.is_field());
        let controls = pressed.map(|(handle, _)| handle).filter(|&handle| is_its(handle));
        if row.is_some() || is_own_page() { controls.collect() } else { Vec::new() }
    }

    pub fn way_to_list(&mut self, now: &ObservedScreen) -> Option<Action> {
        let address = self
            .list
            .take()
            .filter(|address| address != without_origin(&now.snapshot.url) && self.row_on(now).is_none())?;
        let link = now
            .snapshot
            .usable()
            .find(|(_, widget)| widget.role == Role::Link && without_origin(&widget.link) == address);
        Some(
            link.map_or(Action::global(Gesture::Open { address }), |(link, _)| {
                Action::on(link, Gesture::Click)
            }),
        )
    }

    /// The next step. There is none once the form is open, or if no way is in sight.
    pub fn way_to_form(&mut self, now: &ObservedScreen) -> Option<Action> {
        if self.is_open_on(now) || now.snapshot.window == WindowKind::Native {
            return None;
        }
        let (snapshot, controls) = (&now.snapshot, self.controls(now));
        let edits = |&&control: &&Handle| {
            let link = &snapshot[control].link;
            intent_of_press(now, control) == MoveIntent::Edit
                || (self.is_edit && *link == self.form.snapshot.url)
                || Route::of(link).last_words().last() == Some(&"edit")
        };
        let opens = |&&control: &&Handle| {
            let widget = &snapshot[control];
            matches!(widget.role, Role::Link | Role::Element)
                && intent_of_press(now, control) != MoveIntent::Remove
                && widget.link != snapshot.url
                && self.names.iter().any(|name| widget.name.contains(name))
        };
        let control = controls.iter().find(edits).or(controls.iter().find(opens));
        let click = control.map(|&control| Action::on(control, Gesture::Click));
        let back = std::mem::take(&mut self.is_one_step_back).then(|| Action::global(Gesture::Back));
        click.or(back).or_else(|| self.opener.take()?.resolve(snapshot)).or_else(|| self.way_to_list(now))
    }
}
