//! The jobs that remove a record.

use statewalk_engine::forms::{choices, row_boxes, searches};
use statewalk_engine::{MoveIntent, intent_of_press};
use statewalk_model::words::{BACK_OUT, DELETE, Labels, Meanings, word_count};
use statewalk_ui::{Abilities, Action, Expectation, Gesture, Handle, Role, Widget};

use super::catalogue::TestJob;
use super::creating::labelled;
use super::draft::{JobDraft, JobResult, ensure, need};
use super::fields::editable_fields;
use super::finding::{Record, Sought, search_field};
use super::ways::ListView;
use crate::step_locator;

impl JobDraft<'_, '_, '_> {
    /// On a page, other things may be removed too, such as a picture. Their controls say so.
    fn removal_among(&self, record: &Record, controls: &[Handle]) -> Option<Handle> {
        let (now, noun) = (self.now(), &self.kind(record.kind).noun);
        let is_in_row = self.row_of(record).is_some();
        controls.iter().copied().find(|&control| {
            let Widget { name, role, .. } = &now.snapshot[control];
            let is_of_record = is_in_row || word_count(name) == 1 || name.to_lowercase().ends_with(noun);
            let says_so = intent_of_press(&now, control) == MoveIntent::Remove
                || (is_in_row
                    && (name == "×" || (name.contains(&record.key) && Meanings::of(name).contains(DELETE))));
            !role.is_field() && says_so && is_of_record
        })
    }

    /// The control by which a person says yes, if the last step has brought up a question.
    fn answer(&self) -> Option<Handle> {
        let (before, now) = (self.before(), self.now());
        let is_dialog = now.snapshot.modal().is_some() || now.snapshot.page_behind.is_some();
        // A page that asks may be the answer to a form, and then has the address of that form.
        let has_removed = self.loaded_and_wrote().1 && now.snapshot.url != before.snapshot.url;
        let is_new_page = now.screen != before.screen && !has_removed;
        let mut answers = now.snapshot.top().filter(|&(handle, widget)| {
            let says_yes =
                Labels::CONFIRM.are_in(&widget.name) || Meanings::of(&widget.name).contains(DELETE);
            widget.role == Role::Button
                && !widget.covered
                && says_yes
                && !Meanings::of(&widget.name).contains(BACK_OUT)
                && (is_dialog || (is_new_page && widget.submits && !now.identity(handle).repeats))
        });
        answers.next_back().map(|(handle, _)| handle)
    }

    /// Says yes if the app asks. Returns whether it has asked.
    pub fn confirm(&mut self) -> JobResult<bool> {
        self.answer().map_or(Ok(false), |answer| self.click(answer).map(|()| true))
    }

    /// A dialog may ask for the record's name before it removes the record. The app may have changed the typed one.
    fn confirm_removal(&mut self, record: &Record) -> JobResult<bool> {
        let now = self.now();
        let takes_name = |(_, field): &(Handle, &Widget)| {
            field.can.contains(Abilities::TYPE) && field.is_usable() && !searches(field)
        };
        let field = now.snapshot.top().find(takes_name).filter(|_| now.snapshot.modal().is_some());
        let Some(((field, _), answer)) = field.zip(self.answer()) else { return self.confirm() };
        let answering = Action::on(step_locator(&now, answer, self.words()), Gesture::Click);
        let said =
            || now.snapshot.top().map(|(_, widget)| &widget.name).filter(|text| text.contains(&record.key));
        let typed = self.entered.iter().map(String::as_str).filter(|typed| typed.contains(&record.key));
        let as_typed = typed.clone().find(|typed| said().any(|text| text.contains(typed)));
        let mut as_said = said()
            .flat_map(|text| text.split([' ', '"', '“', '”']))
            .filter(|word| word.contains(&record.key));
        let name =
            as_typed.or(as_said.next_back()).or(typed.min_by_key(|typed| typed.len())).map(str::to_owned);
        self.type_text(field, &need(name, "the record has no name")?)?;
        self.follow(&answering).map(|()| true)
    }

    fn press_removal(&mut self, record: &Record) -> JobResult {
        let control =
            self.seek(record, Sought::Removal, |draft, controls| draft.removal_among(record, controls))?;
        self.click(control)
    }

    /// Returns whether the app has asked first.
    pub fn remove(&mut self, record: &Record) -> JobResult<bool> {
        self.task(format!("delete {}", self.kind(record.kind).noun), |draft| {
            draft.press_removal(record)?;
            draft.confirm_removal(record)
        })
    }

    pub fn delete(&mut self, kind: usize) -> JobResult {
        let record = self.make(kind)?;
        self.find_row(&record)?;
        let listing = need(self.listing_of(&record), "the list lacks the record")?;
        let (list, first) = (self.now(), self.step_count());
        self.expect(Expectation::Shows(listing.clone()));
        let has_asked = self.remove(&record)?;
        let stays = |steps| self.steps.screen_after(steps).snapshot.url == list.snapshot.url;
        let is_in_row = (first..self.step_count()).all(stays);
        let can_undo = labelled(&self.now().snapshot, Labels::UNDO).is_some();
        self.expect_messages();
        self.check_removed(&record, &listing)?;
        self.proposed.extend(has_asked.then_some(TestJob::CancelDelete));
        self.proposed.extend(can_undo.then_some(TestJob::Undo));
        self.proposed.push(TestJob::Count);
        let views = self.views_of(kind).into_iter().filter(|view| is_in_row && view.reorders);
        self.proposed.extend(views.take(1).map(Some).chain([None]).map(TestJob::DeleteAmongOthers));
        Ok(())
    }

    /// The record must not show where the app has led, nor after a reload in the list that showed it.
    fn check_removed(&mut self, record: &Record, listing: &statewalk_ui::Locator) -> JobResult {
        let kind = record.kind;
        self.expect(Expectation::Gone(listing.clone()));
        self.close_undo(kind)?;
        self.reload(kind)?;
        self.open_list(kind)?;
        let (now, kind_has_search) = (self.now(), self.kind(kind).has_search && !self.kind(kind).is_nested());
        if search_field(&now.snapshot)
            .is_some_and(|field| kind_has_search && !self.words().has_own(&now.snapshot[field].value))
        {
            self.search(kind, &record.key)?;
        }
        self.expect_gone(listing)
    }

    pub fn cancel_delete(&mut self, kind: usize) -> JobResult {
        let record = self.make(kind)?;
        self.press_removal(&record)?;
        let question = self.now();
        self.expect_texts_of(&record, 1);
        self.expect_new_items();
        let backs_out = |(_, widget): &(Handle, &Widget)| {
            widget.is_usable() && widget.is_control() && Meanings::of(&widget.name).contains(BACK_OUT)
        };
        let (no, _) = need(question.snapshot.top().rfind(backs_out), "the question has no way out")?;
        self.click(no)?;
        self.reload(kind)?;
        self.find_row(&record)?;
        ensure(self.expect_texts_of(&record, 1) > 0, "the record does not show")
    }

    pub fn undo_delete(&mut self, kind: usize) -> JobResult {
        let record = self.make_whole(kind)?;
        self.find_row(&record)?;
        let listing = need(self.listing_of(&record), "the list lacks the record")?;
        self.remove(&record)?;
        self.expect(Expectation::Gone(listing));
        self.click(need(labelled(&self.now().snapshot, Labels::UNDO), "nothing undoes it")?)?;
        self.find_row(&record)?;
        self.expect_texts_of(&record, 1);
        if self.kind(kind).has_edit_form {
            let form = self.open_form(&record)?;
            self.expect_values(&editable_fields(&self.now().snapshot, form.scope));
        }
        Ok(())
    }

    /// An app that names a row by its place removes the wrong one only if that place has changed.
    pub fn delete_among_others(&mut self, kind: usize, view: Option<&ListView>) -> JobResult {
        let (pair, word) = self.make_pair(kind)?;
        self.show_pair(&pair, &word, view)?;
        self.remove_one_of(&pair, &word, |draft, record| draft.remove(record).map(drop))
    }

    pub fn delete_ticked(&mut self, kind: usize) -> JobResult {
        let (pair, word) = self.make_pair(kind)?;
        self.show_pair(&pair, &word, None)?;
        self.remove_one_of(&pair, &word, |draft, record| {
            draft.click(need(draft.row_box(record), "the row has no box")?)?;
            draft.remove_ticked()?;
            draft.confirm_removal(record).map(drop)
        })
    }

    /// Removes the first of the two, and expects that the list has only the second.
    fn remove_one_of(
        &mut self,
        [first, second]: &[Record; 2],
        word: &str,
        remove: impl FnOnce(&mut Self, &Record) -> JobResult,
    ) -> JobResult {
        let listing = need(self.listing_of(first), "the list lacks the record")?;
        remove(self, first)?;
        self.expect_messages();
        self.close_undo(first.kind)?;
        self.open_list(first.kind)?;
        if self.row_of(second).is_none() {
            self.search(first.kind, word)?;
        }
        self.expect_gone(&listing)?;
        self.wait_for(|draft| draft.row_of(second))?;
        ensure(self.expect_texts_of(second, 1) > 0, "the other record does not show")
    }

    /// The box by which the record's row is selected.
    pub fn row_box(&self, record: &Record) -> Option<Handle> {
        let (snapshot, row) = (&self.now().snapshot, self.row_of(record)?);
        let has_box_for_all =
            snapshot.usable().any(|(_, widget)| widget.role == Role::Checkbox && widget.heads_column);
        let first =
            snapshot.subtree(row).find(|(_, widget)| widget.role == Role::Checkbox && has_box_for_all);
        first.or_else(|| row_boxes(snapshot, row).next()).map(|(handle, _)| handle)
    }

    /// The action is a button that ticking has brought up, or an option of a list beside a button.
    fn remove_ticked(&mut self) -> JobResult {
        let now = self.now();
        let removes = |name: &str| Meanings::of(name).contains(DELETE);
        let mut outside_rows = now.snapshot.usable().filter(|&(handle, _)| !now.identity(handle).repeats);
        let list = outside_rows
            .clone()
            .find_map(|(list, widget)| Some((list, choices(widget).find(|option| removes(option))?)));
        let Some((list, option)) = list else {
            let (button, _) =
                need(outside_rows.find(|(_, widget)| removes(&widget.name)), "nothing removes ticked rows")?;
            return self.click(button);
        };
        self.act(Action::on(list, Gesture::Select { option: option.clone() }))?;
        let chosen = self.now();
        let button = chosen.snapshot.usable().find(|&(handle, widget)| handle > list && widget.submits);
        self.click(need(button, "nothing sends the action")?.0)
    }
}
