//! The jobs that change a record in its form, and read it back.

use itertools::Itertools;
use statewalk_engine::forms::values::takes_prose;
use statewalk_engine::forms::{FieldValue, is_required};
use statewalk_model::words::Labels;
use statewalk_ui::{Action, Expectation, Gesture, Handle, Locator, Pattern, Role, Snapshot, Widget};

use super::catalogue::TestJob;
use super::creating::labelled;
use super::draft::{JobDraft, JobResult, ensure, need};
use super::fields::{FormField, editable_fields, is_number, label_of};
use super::finding::{OpenForm, Record, Sought};
use super::recipe::Entry;
use crate::step_locator;

const MOST_TABS: usize = 3;
const MOST_TEXTS: usize = 3;
const MOST_HISTORY_TEXTS: usize = 4;

statewalk_engine::wording!(
    HISTORY =
        r"^(history|(old )?revisions|versions|change ?log|audit (log|trail)|verlauf|historique|historial)$"
);

fn history_link(snapshot: &Snapshot) -> Option<Handle> {
    let mut controls =
        snapshot.usable().filter(|&(handle, _)| snapshot.enclosing(handle, Role::Navigation).is_none());
    controls
        .find(|(_, widget)| !widget.role.is_field() && HISTORY.is_match(&widget.name))
        .map(|(handle, _)| handle)
}

fn may_be_cleared(field: &Widget, key: &str) -> bool {
    field.role == Role::Textbox && !is_required(field) && field.value.contains(key)
}

impl JobDraft<'_, '_, '_> {
    /// Opens the form so that it shows what the app has stored, and not what was last typed.
    pub fn reopen_form(&mut self, record: &Record) -> JobResult<OpenForm> {
        let is_settings = self.kind(record.kind).is_settings;
        self.close_undo(record.kind)?;
        if self.reload(record.kind)? {
            self.wait_for(|draft| draft.form_of(record))?;
        } else if self.form_of(record).is_some() && !self.loaded_and_wrote().0 && !is_settings {
            self.find_row(record)?;
        }
        self.open_form(record)
    }

    /// Expects what each tab of the form holds, and proposes a job for each of its fields.
    pub fn read_form(&mut self, record: &Record, form: &OpenForm) -> JobResult {
        let first = self.now();
        let fields = editable_fields(&first.snapshot, form.scope);
        self.expect_values(&fields);
        self.propose_edits(record, &fields, None);
        if fields
            .iter()
            .any(|&field| field != form.name && may_be_cleared(&first.snapshot[field], &record.key))
        {
            self.proposed.push(TestJob::Clear);
        }
        self.propose_abandoning(form);
        self.proposed.extend(history_link(&first.snapshot).map(|_| TestJob::History));
        let tabs = first
            .snapshot
            .subtree(form.scope)
            .filter(|(_, tab)| tab.role == Role::Tab && !tab.selected && tab.is_usable());
        let tabs =
            tabs.map(|(tab, _)| Entry::of(&first, &Action::on(tab, Gesture::Click), self.words()).step);
        for tab in tabs.take(MOST_TABS).collect_vec() {
            self.follow(&tab)?;
            let fields = self.fields_beside(form);
            self.expect_values(&fields);
            self.propose_edits(record, &fields, Some(&tab));
        }
        Ok(())
    }

    fn propose_abandoning(&mut self, form: &OpenForm) {
        let snapshot = &self.now().snapshot;
        self.proposed.extend(labelled(snapshot, Labels::CANCEL).map(|_| TestJob::CancelEdit));
        if snapshot.modal().is_some() || form.sending.gesture != Gesture::Click {
            self.proposed.push(TestJob::EscapeEdit);
        }
    }

    /// The fields that the screen now shows of a form that was open before.
    fn fields_beside(&self, form: &OpenForm) -> Vec<Handle> {
        let snapshot = &self.now().snapshot;
        let sender = form.sending.target.as_ref().and_then(|sender| sender.one(snapshot));
        let scope = sender.and_then(|sender| statewalk_engine::forms::scope_of(snapshot, sender));
        scope.map(|scope| editable_fields(snapshot, scope)).unwrap_or_default()
    }

    fn propose_edits(&mut self, record: &Record, fields: &[Handle], tab: Option<&statewalk_ui::Step>) {
        let (now, is_settings) = (self.now(), self.kind(record.kind).is_settings);
        for &handle in fields {
            let widget = &now.snapshot[handle];
            let only_name = (fields.len() == 1).then(|| "text".to_owned());
            let Some(label) = label_of(widget).filter(|_| !widget.name.is_empty()).or(only_name) else {
                continue;
            };
            let field =
                FormField { label, locator: step_locator(&now, handle, self.words()), tab: tab.cloned() };
            let allows_zero = widget
                .field
                .as_ref()
                .is_some_and(|it| it.min.parse().ok().is_none_or(|least: f64| least <= 0.0));
            match widget.role {
                Role::Checkbox if !is_required(widget) => self.proposed.push(TestJob::Switch(field)),
                Role::Checkbox => {}
                Role::Radio if widget.checked == Some(true) || record.parent_key.is_some() => {}
                // Other settings may be those by which the app is reached, or on which other tests rely.
                _ if is_settings && !takes_prose(widget) && !is_number(widget) => {}
                _ if is_number(widget) && allows_zero => {
                    self.proposed.extend([TestJob::Edit(field.clone()), TestJob::Zero(field)])
                }
                _ => self.proposed.push(TestJob::Edit(field)),
            }
        }
    }

    pub fn read_settings(&mut self, kind: usize) -> JobResult {
        let record = self.subject(kind)?;
        let form = self.open_form(&record)?;
        self.propose_edits(&record, &editable_fields(&self.now().snapshot, form.scope), None);
        self.propose_abandoning(&form);
        self.cut(0..self.step_count());
        Ok(())
    }

    /// A new record to work on, or the settings.
    fn subject(&mut self, kind: usize) -> JobResult<Record> {
        if self.kind(kind).is_settings { self.new_record(kind) } else { self.make_whole(kind) }
    }

    fn show_field(&mut self, field: &FormField) -> JobResult<Handle> {
        field.tab.iter().try_for_each(|tab| self.follow(tab))?;
        need(self.wait_for(|draft| field.locator.find(&draft.now().snapshot))?, "the field is missing")
    }

    fn save(&mut self, record: &Record, form: &OpenForm) -> JobResult {
        let filled = self.now();
        ensure(self.send(&form.sending, &filled, record)?, "the app refuses the change")?;
        self.expect_messages();
        self.expect_texts_of(record, MOST_TEXTS);
        Ok(())
    }

    /// Saves a change, opens the form again, and expects it there. Returns the form and the field.
    fn save_and_read(
        &mut self,
        record: &Record,
        form: &OpenForm,
        field: &FormField,
        old: &FieldValue,
    ) -> JobResult<(OpenForm, Handle)> {
        self.save(record, form)?;
        let form = self.reopen_form(record)?;
        let shown = self.show_field(field)?;
        ensure(
            FieldValue::of(&self.now().snapshot[shown]) != *old && self.expect_value(shown),
            "the change is not kept",
        )?;
        Ok((form, shown))
    }

    /// Gives the field this text, or else some other value.
    pub fn edit(&mut self, kind: usize, field: &FormField, text: Option<&str>) -> JobResult {
        let record = self.subject(kind)?;
        let form = self.open_form(&record)?;
        let shown = self.show_field(field)?;
        let old = self.now().snapshot[shown].clone();
        match text {
            Some(text) => self.type_text(shown, text)?,
            None => self.change(shown, &record.key)?,
        }
        let (form, shown) = self.save_and_read(&record, &form, field, &FieldValue::of(&old))?;
        if !self.kind(kind).is_settings {
            self.expect_values(&self.fields_beside(&form));
            return Ok(());
        }
        // The settings are everybody's, so they are put back.
        let changed = FieldValue::of(&self.now().snapshot[shown]);
        let is_lasting = !self.words().has_foreign(&old.value);
        self.type_text(shown, if is_lasting { &old.value } else { "" })?;
        self.save_and_read(&record, &form, field, &changed).map(drop)
    }

    /// Saves the box in the other state, and then in the first.
    pub fn switch(&mut self, kind: usize, field: &FormField) -> JobResult {
        let record = self.subject(kind)?;
        let mut form = self.open_form(&record)?;
        let mut shown = self.show_field(field)?;
        for _ in 0..2 {
            let old = FieldValue::of(&self.now().snapshot[shown]);
            self.click(shown)?;
            self.expect_enabling();
            (form, shown) = self.save_and_read(&record, &form, field, &old)?;
        }
        Ok(())
    }

    pub fn clear_optional(&mut self, kind: usize) -> JobResult {
        let record = self.make_whole(kind)?;
        let (form, now) = (self.open_form(&record)?, self.now());
        let least = self.least_recipe(kind)?;
        let is_optional = |&field: &Handle| {
            let widget = &now.snapshot[field];
            field != form.name
                && may_be_cleared(widget, &record.key)
                && least.entries.iter().all(|entry| entry.label() != label_of(widget))
        };
        let optional = editable_fields(&now.snapshot, form.scope).into_iter().filter(is_optional);
        let locators = optional.map(|field| step_locator(&now, field, self.words())).collect_vec();
        ensure(!locators.is_empty(), "no field is optional")?;
        for locator in &locators {
            self.follow(&Action::on(locator.clone(), Gesture::typing("")))?;
        }
        self.save(&record, &form)?;
        self.reopen_form(&record)?;
        let is_empty = |of| self.expect(Expectation::Value { of, is: Pattern::Exact(String::new()) });
        ensure(locators.into_iter().all(is_empty), "a field is not cleared")
    }

    /// Changes the record's name or the first setting, and leaves the form by Escape or else by Cancel.
    pub fn abandon_edit(&mut self, kind: usize, by_escape: bool) -> JobResult {
        let is_settings = self.kind(kind).is_settings;
        let record = if is_settings { self.new_record(kind)? } else { self.make(kind)? };
        let (form, opened) = (self.open_form(&record)?, self.now());
        let (old, name) = (&opened.snapshot[form.name], step_locator(&opened, form.name, self.words()));
        let changed = self.new_word();
        if is_settings {
            self.change(form.name, &changed)?;
        } else {
            self.type_text(form.name, &old.value.replace(&record.key, &changed))?;
        }
        if by_escape {
            self.follow(&Action::on(name, self.now().snapshot.way_out()))?;
        } else {
            self.click(need(labelled(&self.now().snapshot, Labels::CANCEL), "the form has no Cancel")?)?;
        }
        if !is_settings {
            let is_gone = self.form_of(&record).is_none() && self.expect(Expectation::Nowhere(changed));
            ensure(is_gone, "the change still shows")?;
            self.expect_texts_of(&record, 1);
        }
        let form = self.reopen_form(&record)?;
        let is_unchanged = FieldValue::of(&self.now().snapshot[form.name]) == FieldValue::of(old);
        ensure(is_unchanged && self.expect_value(form.name), "the change is kept")
    }

    /// Makes a record and changes it, so that its history has two entries.
    pub fn read_history(&mut self, kind: usize) -> JobResult {
        let record = self.make(kind)?;
        let form = self.open_form(&record)?;
        self.change(form.name, &record.key)?;
        ensure(self.send(&form.sending, &self.now(), &record)?, "the app refuses the change")?;
        self.open_form(&record)?;
        self.click(need(history_link(&self.now().snapshot), "the record has no history")?)?;
        let (before, now) = (self.before(), self.now());
        let is_entry = |&(handle, text): &(Handle, &Widget)| {
            let shown = Locator::new(text.role, Some(Pattern::Exact(text.name.clone())));
            text.role == Role::Text
                && now.snapshot.enclosing(handle, Role::Row).is_some()
                && self.words().is_exact(&text.name)
                && shown.candidates(&before.snapshot).is_empty()
        };
        let entries =
            now.snapshot.top().filter(is_entry).map(|(_, text)| text.name.clone()).unique().collect_vec();
        ensure(!entries.is_empty(), "the history is empty")?;
        // The table's headers come first.
        for entry in &entries[entries.len().saturating_sub(MOST_HISTORY_TEXTS)..] {
            self.expect(Expectation::Shows(Locator::new(Role::Text, Some(Pattern::Exact(entry.clone())))));
        }
        Ok(())
    }

    pub fn copy(&mut self, kind: usize) -> JobResult {
        let record = self.make_whole(kind)?;
        let copying = self.seek(&record, Sought::Control, |draft, controls| {
            controls
                .iter()
                .copied()
                .find(|&control| Labels::DUPLICATE.are_in(&draft.now().snapshot[control].name))
        })?;
        self.click(copying)?;
        ensure(!self.now().reads_as(&self.before()), "nothing shows the copy")?;
        self.expect_messages();
        if self.form_of(&record).is_none() && self.row_of(&record).is_some() {
            let of = need(self.listing_of(&record), "the list lacks the record")?;
            self.expect(Expectation::Count { is: of.candidates(&self.now().snapshot).len(), of });
        }
        self.expect_texts_of(&record, MOST_TEXTS);
        if self.kind(kind).has_edit_form {
            let form = self.open_form(&record)?;
            self.expect_values(&editable_fields(&self.now().snapshot, form.scope));
        }
        Ok(())
    }
}
