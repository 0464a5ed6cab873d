//! The jobs that make a record, or try to.

use itertools::Itertools;
use statewalk_engine::forms::values::takes_prose;
use statewalk_engine::forms::{is_required, saves, scope_of};
use statewalk_model::words::Labels;
use statewalk_ui::text::tells_time;
use statewalk_ui::{
    Action, Expectation, Gesture, Handle, Locator, Pattern, Role, Snapshot, Step, WidgetFlag,
};

use super::catalogue::TestJob;
use super::draft::{JobDraft, JobError, JobResult, ensure, need};
use super::fields::{editable_fields, fits};
use super::finding::{Record, search_field};
use super::kind::OptionalFields;
use super::recipe::{Entry, Recipe};

const MOST_OPTIONAL: usize = 6;
const MOST_TEXTS: usize = 5;
const MOST_OTHER_SENDERS: usize = 2;
/// It goes around the made-up word of a text.
const ODD_TEXT: [&str; 2] = ["Zoë \"A\" & O'B <var>", "</var>"];

pub fn labelled(snapshot: &Snapshot, label: Labels) -> Option<Handle> {
    snapshot
        .usable()
        .find(|(_, widget)| !widget.role.is_field() && label.are_in(&widget.name))
        .map(|(handle, _)| handle)
}

/// The names of the other buttons that save the form, such as "Save and add another".
fn other_senders(snapshot: &Snapshot, sending: &Step) -> Vec<String> {
    let Some(sender) = sending.target.as_ref().and_then(|sender| sender.one(snapshot)) else {
        return Vec::new();
    };
    let form = scope_of(snapshot, sender).into_iter().flat_map(|scope| snapshot.subtree(scope));
    let others = form.filter(|&(handle, button)| {
        button.submits
            && saves(snapshot, handle)
            && button.name != snapshot[sender].name
            && !button.name.is_empty()
    });
    others.map(|(_, button)| button.name.clone()).unique().take(MOST_OTHER_SENDERS).collect()
}

impl JobDraft<'_, '_, '_> {
    pub fn create(&mut self, kind: usize) -> JobResult {
        let record = self.new_record(kind)?;
        let recipe = self.open_blank_form(&record, &self.least_recipe(kind)?)?;
        let can_cancel = labelled(&self.now().snapshot, Labels::CANCEL).is_some();
        let (senders, opened) = (other_senders(&self.now().snapshot, &recipe.sending), self.step_count());
        if !self.send_recipe(&record, &recipe)? {
            self.kind_mut(kind).recipes.remove(0);
            return Err(JobError::Learned("the app refuses the recipe"));
        }
        self.name_making(kind, &recipe, opened);
        let (landing, (has_loaded, _)) = (self.now().screen, self.loaded_and_wrote());
        self.kind_mut(kind).pages.push(landing);
        self.kind_mut(kind).lists.sort_by_key(|&list| list != landing);
        let has_message = self.expect_messages() > 0;
        let is_shown = self.expect_texts_of(&record, MOST_TEXTS) > 0;
        // A form such as that for a message to the owners shows only that it was sent.
        let is_answered = has_message || ((!is_shown || self.words().keeps_data) && self.expect_answer());
        self.propose_presses(&record);
        self.check_stored(&record)?;
        if !is_answered {
            self.ensure_seen(&record)?;
        }
        self.propose_refusals(&recipe.entries);
        self.proposed.extend([TestJob::CreateWhole, TestJob::Delete, TestJob::CreateTwice]);
        self.proposed.extend(recipe.entries.iter().filter_map(Entry::label).map(TestJob::Require));
        if self.row_of(&record).is_some() {
            self.propose_list_jobs(&record);
            self.proposed.extend(senders.into_iter().map(TestJob::CreateBy));
            self.proposed.extend(can_cancel.then_some(TestJob::CancelNew));
            // Whether a browser sends a form twice before it leaves the page is a matter of chance.
            let can_double = !has_loaded && recipe.sending.gesture == Gesture::Click;
            self.proposed.extend(can_double.then_some(TestJob::DoubleClick));
        }
        Ok(())
    }

    fn propose_refusals(&mut self, entries: &[Entry]) {
        let has_wrong_value = entries.iter().filter(|entry| entry.wrong_value().is_some());
        self.proposed.extend(has_wrong_value.filter_map(Entry::label).map(TestJob::Refuse));
    }

    pub fn create_by(&mut self, kind: usize, button: &str) -> JobResult {
        let record = self.new_record(kind)?;
        let recipe = self.open_blank_form(&record, &self.least_recipe(kind)?)?;
        let sender = Locator::new(Role::Button, Some(Pattern::Exact(button.to_owned())));
        let recipe = Recipe { sending: Action::on(sender, Gesture::Click), ..recipe };
        ensure(self.send_recipe(&record, &recipe)?, "the app refuses the recipe")?;
        self.expect_messages();
        self.expect_place();
        self.find_row(&record)?;
        ensure(self.expect_texts_of(&record, 1) > 0, "the record does not show")
    }

    /// Finds the new record after a reload, and in its list.
    fn check_stored(&mut self, record: &Record) -> JobResult {
        let kind = record.kind;
        let is_shown =
            |draft: &Self| draft.now().snapshot.widgets().iter().any(|widget| widget.says(&record.key));
        let (was_shown, has_wrote) = (is_shown(self), self.loaded_and_wrote().1);
        let has_reloaded = self.reload(kind)?;
        if has_reloaded
            && !has_wrote
            && (!was_shown || self.wait_for(|draft| is_shown(draft).then_some(()))?.is_none())
        {
            self.kind_mut(kind).survives_reload = false;
            return Err(JobError::Learned("a reload loses the record"));
        }
        if has_reloaded {
            self.expect_texts_of(record, 1);
        }
        if self.kind(kind).lists.is_empty() {
            return Ok(());
        }
        match self.find_row(record) {
            Err(JobError::Impossible(_)) => {
                let snapshot = &self.now().snapshot;
                let has_searched =
                    search_field(snapshot).is_some_and(|field| snapshot[field].says(&record.key));
                let is_listed = !self.listed_names(record).is_empty();
                let kind = self.kind_mut(kind);
                kind.loses_rows |= is_listed;
                if !(has_searched && std::mem::replace(&mut kind.has_search, false)) {
                    kind.lists.remove(0);
                    kind.has_search = true;
                }
                Err(JobError::Learned("the list does not show the record"))
            }
            row => row.map(|_| _ = self.expect_texts_of(record, MOST_TEXTS)),
        }
    }

    pub fn create_whole(&mut self, kind: usize) -> JobResult {
        let record = self.new_record(kind)?;
        let least = self.open_blank_form(&record, &self.least_recipe(kind)?)?;
        let (blank, opened, mut entries) = (self.now(), self.step_count(), Vec::new());
        for entry in &least.entries {
            if entry.step.target.as_ref().is_some_and(|target| target.role == Role::Tab) {
                self.fill_optional(&record, &least, &mut entries)?;
            }
            self.follow(&entry.step)?;
            entries.push(entry.clone());
        }
        self.fill_optional(&record, &least, &mut entries)?;
        if !self.send(&least.sending, &blank, &record)? {
            let fewer = &mut self.kind_mut(kind).optional_fields;
            ensure(*fewer != OptionalFields::None, "the app refuses the recipe")?;
            *fewer = if *fewer == OptionalFields::All { OptionalFields::Prose } else { OptionalFields::None };
            return Err(JobError::Learned("the app refuses an optional field"));
        }
        self.propose_refusals(&entries);
        self.proposed.push(TestJob::CreateWithOddTexts);
        let whole = Recipe { entries, ..least };
        self.name_making(kind, &whole, opened);
        let has_more = whole.entries.len() > self.least_recipe(kind)?.entries.len();
        self.kind_mut(kind).whole = Some(whole);
        self.expect_texts_of(&record, MOST_TEXTS);
        match (self.kind(kind).has_edit_form, has_more) {
            (true, _) => {}
            (false, true) => return self.ensure_seen(&record),
            // This would only be the test that makes a record once more.
            (false, false) => {
                self.cut(0..self.step_count());
                return Ok(());
            }
        }
        match self.reopen_form(&record) {
            Err(JobError::Impossible(_)) => {
                self.kind_mut(kind).has_edit_form = false;
                Err(JobError::Learned("no form changes the record"))
            }
            form => self.read_form(&record, &form?),
        }
    }

    /// Fills in the empty fields that the screen shows, and makes another choice in its lists.
    fn fill_optional(&mut self, record: &Record, least: &Recipe, entries: &mut Vec<Entry>) -> JobResult {
        let (form, wanted) = (self.now(), self.kind(record.kind).optional_fields);
        let sender = least.sending.target.as_ref().and_then(|sender| sender.one(&form.snapshot));
        let Some(scope) = sender.and_then(|sender| scope_of(&form.snapshot, sender)) else { return Ok(()) };
        let is_entered =
            |name: &str| least.entries.iter().flat_map(|entry| &entry.field).any(|field| field.name == name);
        let optional = editable_fields(&form.snapshot, scope).into_iter().filter(|&handle| {
            let field = &form.snapshot[handle];
            let is_open = match field.role {
                // A list in which nothing is chosen is mostly one for several choices, with buttons of its own.
                Role::Select => !field.value.is_empty(),
                role => role == Role::Textbox && field.value.is_empty(),
            };
            let is_wanted =
                wanted == OptionalFields::All || (wanted == OptionalFields::Prose && takes_prose(field));
            is_open && is_wanted && !is_entered(&field.name) && !field.name.is_empty()
        });
        let clicks =
            optional.map(|field| Entry::of(&form, &Action::on(field, Gesture::Click), self.words()).step);
        for step in clicks.take(MOST_OPTIONAL).collect_vec() {
            let (now, count) = (self.now(), self.step_count());
            let Some(field) = step.resolve(&now.snapshot).and_then(|action| action.target) else { continue };
            let text =
                (now.snapshot[field].role == Role::Textbox).then(|| self.other_text(field, &record.key));
            let entered = match text {
                Some(Some(text)) if !tells_time(&text) => self.type_text(field, &text),
                Some(_) => continue,
                None => self.change(field, &record.key),
            };
            match (entered, self.steps.session.history().0.last()) {
                (Ok(()), Some(last)) => entries.push(Entry::of(&now, &last.action, self.words())),
                (Err(JobError::Impossible(_)), _) if self.step_count() == count => {}
                (other, _) => other?,
            }
        }
        Ok(())
    }

    pub fn create_with_odd_texts(&mut self, kind: usize) -> JobResult {
        let record = self.new_record(kind)?;
        let mut recipe = self.open_blank_form(&record, &self.whole_recipe(kind)?)?;
        let (mut odd_texts, [start, end]) = (0, ODD_TEXT);
        for entry in &mut recipe.entries {
            let Some(field) = entry.field.clone().filter(takes_prose) else { continue };
            let Some(text) = entry.text_mut().filter(|text| text.ends_with(&format!(" {}", record.key)))
            else {
                continue;
            };
            let odd = text.replace(&record.key, &format!("{start}{}{end}", record.key));
            if fits(&field, &odd) {
                (*text, odd_texts) = (odd, odd_texts + 1);
            }
        }
        ensure(odd_texts > 0, "no field takes prose")?;
        ensure(self.send_recipe(&record, &recipe)?, "the app refuses odd texts")?;
        self.expect_texts_of(&record, MOST_TEXTS);
        if self.kind(kind).has_edit_form {
            let form = self.reopen_form(&record)?;
            self.expect_values(&editable_fields(&self.now().snapshot, form.scope));
        }
        self.ensure_seen(&record)
    }

    pub fn create_without(&mut self, kind: usize, label: &str) -> JobResult {
        self.create_refused(kind, |entries| entries.retain(|entry| entry.label().as_deref() != Some(label)))
    }

    pub fn create_with_wrong(&mut self, kind: usize, label: &str) -> JobResult {
        self.create_refused(kind, |entries| {
            for entry in entries.iter_mut().filter(|entry| entry.label().as_deref() == Some(label)) {
                entry.step.gesture = Gesture::typing(entry.wrong_value().unwrap_or_default());
            }
        })
    }

    /// Sends the form with a fault, and expects the refusal and that the other entries are still there.
    fn create_refused(&mut self, kind: usize, spoil: impl FnOnce(&mut Vec<Entry>)) -> JobResult {
        let record = self.new_record(kind)?;
        let mut recipe = self.open_blank_form(&record, &self.whole_recipe(kind)?)?;
        let blank = self.now();
        spoil(&mut recipe.entries);
        recipe.entries.iter().try_for_each(|entry| self.follow(&entry.step))?;
        let sender = need(recipe.sending.target.clone(), "the form has no sender")?;
        if self.expect(Expectation::State { of: sender, is: WidgetFlag::Disabled }) {
            return Ok(());
        }
        self.follow(&recipe.sending)?;
        let is_unsent = self.words().keeps_data && self.loaded_and_wrote() == (false, false);
        ensure(is_unsent || self.is_refused(&blank, &record.key), "the app accepts the form")?;
        let says_why = self.expect_refusal(&blank) || (is_unsent && self.expect_answer());
        let fields = self.fields_of(&recipe.sending);
        self.expect_values(&fields);
        // The browser's own complaint is no part of the page.
        let snapshot = &self.now().snapshot;
        if let Some(&missing) = fields
            .iter()
            .find(|&&it| !says_why && is_required(&snapshot[it]) && snapshot[it].value.is_empty())
        {
            self.expect_value(missing);
        }
        ensure(!self.expected().is_empty(), "nothing shows the refusal")
    }

    /// The fields that the step would send.
    fn fields_of(&self, sending: &Step) -> Vec<Handle> {
        let snapshot = &self.now().snapshot;
        let scope = sending.target.as_ref().and_then(|sender| scope_of(snapshot, sender.one(snapshot)?));
        scope.map(|scope| editable_fields(snapshot, scope)).unwrap_or_default()
    }

    pub fn create_twice(&mut self, kind: usize) -> JobResult {
        let record = self.make(kind)?;
        let recipe = self.open_blank_form(&record, &self.least_recipe(kind)?)?;
        let blank = self.now();
        ensure(
            !self.send_recipe(&record, &recipe)? && self.expect_refusal(&blank),
            "the app takes the record twice",
        )
    }

    pub fn create_by_double_click(&mut self, kind: usize) -> JobResult {
        let record = self.new_record(kind)?;
        let mut recipe = self.open_blank_form(&record, &self.least_recipe(kind)?)?;
        recipe.sending.gesture = Gesture::DoubleClick;
        ensure(self.send_recipe(&record, &recipe)?, "the app refuses the recipe")?;
        self.find_row(&record)?;
        let of = need(self.listing_of(&record), "the list lacks the record")?;
        ensure(self.expect(Expectation::Count { of, is: 1 }), "the list shows the record more than once")
    }

    pub fn cancel_new(&mut self, kind: usize) -> JobResult {
        let record = self.new_record(kind)?;
        let recipe = self.open_blank_form(&record, &self.least_recipe(kind)?)?;
        recipe.entries.iter().try_for_each(|entry| self.follow(&entry.step))?;
        self.click(need(labelled(&self.now().snapshot, Labels::CANCEL), "the form has no Cancel")?)?;
        self.expect_place();
        self.reload(kind)?;
        self.open_list(kind)?;
        ensure(self.expect(Expectation::Nowhere(record.key)), "the record shows")
    }
}
