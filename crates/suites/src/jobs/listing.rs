//! The jobs on a list of records: searching, sorting, filtering and counting it, and pressing a record's own controls.

use itertools::Itertools;
use statewalk_engine::{MoveIntent, intent_of_press};
use statewalk_model::words::{DELETE, Labels, Meanings};
use statewalk_model::{Effect, Event, ObservedScreen};
use statewalk_ui::text::{mask, one_line, tells_time};
use statewalk_ui::{
    Action, Expectation, Gesture, Handle, Locator, Pattern, Role, Snapshot, ValueClass, Widget, number_in,
};

use super::catalogue::TestJob;
use super::draft::{JobDraft, JobError, JobResult, ensure, need};
use super::finding::{Record, Sought, search_field};
use super::ways::ListView;

const MOST_PRESSES: usize = 3;
const MOST_COUNTS: usize = 2;
const ODD_SEARCH: &str = "O'B \"A\"";

statewalk_engine::wording!(SORTING = r"\b(toggle sorting|sort(ed|ing)?( by)?|(a|de)scending)\b");

/// The first header that can be pressed, and that names its column.
fn sorting_header(snapshot: &Snapshot) -> Option<Handle> {
    let names_column = |header: &Widget| {
        header.heads_column
            && matches!(header.role, Role::Link | Role::Button | Role::Element)
            && SORTING.replace_all(&header.name, "").contains(char::is_alphabetic)
            && !Meanings::of(&header.name).contains(DELETE)
    };
    snapshot.usable().find(|(_, widget)| names_column(widget)).map(|(handle, _)| handle)
}

/// A button or a switch of a record's row or page.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RecordControl {
    role: Role,
    /// Its name, with a star for any data.
    name: String,
    is_switch: bool,
}

impl RecordControl {
    fn of(now: &ObservedScreen, control: Handle, record: &Record) -> Self {
        let widget = &now.snapshot[control];
        Self {
            role: widget.role,
            name: mask(&widget.name.replace(&record.key, "*")),
            is_switch: widget.checked.is_some(),
        }
    }

    /// `one` is the record, as in "an issue".
    pub fn job_name(&self, one: &str) -> String {
        let wording = self.name.split('*').next().unwrap_or_default().trim();
        let is_named = !wording.is_empty() && (self.role != Role::Checkbox || wording == self.name);
        match (self.is_switch, one_line(wording, 40)) {
            (true, name) if is_named => format!("turn {name:?} on and off for {one}"),
            (true, _) => format!("tick and untick {one}"),
            (false, name) => format!("{name:?} takes effect on {one}"),
        }
    }
}

/// The texts outside the rows that may count them, each with its number.
fn counts(list: &ObservedScreen) -> Vec<(Locator, i64)> {
    let worded = list.snapshot.top().filter(|&(handle, widget)| {
        !list.identity(handle).repeats
            && !widget.role.is_field()
            && !tells_time(&widget.name)
            && statewalk_model::records::own_words(&widget.name).next().is_none()
    });
    let locators = worded.map(|(_, widget)| Locator::new(widget.role, Some(Pattern::like(&widget.name))));
    let has_wording =
        |of: &Locator| of.name.as_ref().is_some_and(|name| name.text().contains(char::is_alphabetic));
    locators
        .filter(has_wording)
        .filter_map(|of| number_in(&of, &list.snapshot).map(|number| (of, number)))
        .collect()
}

impl JobDraft<'_, '_, '_> {
    pub fn views_of(&self, kind: usize) -> Vec<ListView> {
        let kind = self.kind(kind);
        let taken = kind.lists.first().map(|&list| self.known.ways.views_of(list)).unwrap_or_default();
        let others = taken.into_iter().filter(|view| !view.reorders || kind.column.is_none());
        kind.column.iter().cloned().chain(others).collect()
    }

    /// The screen must be the list, with the record's row in it.
    pub fn propose_list_jobs(&mut self, record: &Record) {
        if self.kind(record.kind).has_search && search_field(&self.now().snapshot).is_some() {
            self.proposed.extend([TestJob::Search, TestJob::SearchOddText]);
        }
        self.proposed.extend(self.row_box(record).map(|_| TestJob::DeleteTicked));
        let snapshot = &self.now().snapshot;
        let column = sorting_header(snapshot).map(|header| SORTING.replace_all(&snapshot[header].name, ""));
        self.kind_mut(record.kind).column = column.map(|label| ListView::of_column(label.trim()));
        self.proposed.extend(self.views_of(record.kind).into_iter().map(TestJob::Arrange));
        self.propose_presses(record);
    }

    /// Proposes a job for each switch of the record, and for each button that has sent data in the run.
    pub fn propose_presses(&mut self, record: &Record) {
        let (now, log, is_in_row) = (self.now(), self.known.app.log, self.row_of(record).is_some());
        let controls = self.controls_of(record);
        if controls.iter().any(|&control| Labels::DUPLICATE.are_in(&now.snapshot[control].name)) {
            self.proposed.push(TestJob::Copy);
        }
        let has_written = |control: Handle| {
            let event = Event::id(&now, &Action::on(control, Gesture::Click), ValueClass::Valid);
            log.transitions().any(|(_, logged)| logged.event == event && logged.has(Effect::Writes))
        };
        let is_job = |&control: &Handle| {
            let widget = &now.snapshot[control];
            let is_plain = !matches!(
                intent_of_press(&now, control),
                MoveIntent::Remove | MoveIntent::Edit | MoveIntent::Make
            );
            let is_switch = widget.checked.is_some()
                && (is_in_row || (widget.role == Role::Button && !widget.name.is_empty()))
                && self.row_box(record) != Some(control);
            let is_action = widget.role == Role::Button
                && !widget.name.is_empty()
                && !Labels::of(&widget.name).intersects(Labels::SEND | Labels::DUPLICATE);
            is_plain && self.form_of(record).is_none() && (is_switch || (is_action && has_written(control)))
        };
        let presses =
            controls.into_iter().filter(is_job).map(|control| RecordControl::of(&now, control, record));
        for control in presses.unique().take(MOST_PRESSES).collect_vec() {
            if is_in_row {
                let order = self.views_of(record.kind).into_iter().find(|view| view.reorders);
                self.proposed.extend(order.map(|view| TestJob::Press(control.clone(), Some(view))));
                if control.is_switch {
                    self.kind_mut(record.kind).switch.get_or_insert(control.clone());
                }
            }
            self.proposed.push(TestJob::Press(control, None));
        }
    }

    /// Brings both records into sight in their list, and then takes the view.
    pub fn show_pair(&mut self, pair: &[Record; 2], word: &str, view: Option<&ListView>) -> JobResult {
        let has_both = |draft: &Self| pair.iter().all(|record| draft.row_of(record).is_some()).then_some(());
        self.open_list(pair[0].kind)?;
        let unsearched = self.step_count();
        if has_both(self).is_none() {
            self.search(pair[0].kind, word)?;
        }
        need(self.wait_for(has_both)?, "the list lacks a record")?;
        let Some(view) = view else {
            pair.iter().for_each(|record| _ = self.expect_texts_of(record, 1));
            return Ok(());
        };
        self.take_view(view, unsearched)?;
        need(self.wait_for(has_both)?, "the view lacks a record")
    }

    /// A search since the step `unsearched` is left out if the view ends it.
    fn take_view(&mut self, view: &ListView, unsearched: usize) -> JobResult {
        let searched = self.step_count();
        if let Some(by) = &view.by {
            let is_taken = self.use_menu_step(by, |draft, planned| Some(draft.steps.action(planned)?.1))?;
            ensure(is_taken, "the list lacks the control")?;
            // A link that is opened by its address must still be offered.
            if let (Gesture::Open { .. }, Some(link)) =
                (&self.steps.step(self.step_count() - 1).gesture, &by.step.step.target)
            {
                self.expect_after(
                    self.step_count() - 1,
                    Expectation::Shows(Locator::new(link.role, link.name.clone())),
                );
            }
        } else {
            self.click(need(sorting_header(&self.now().snapshot), "no header sorts the list")?)?;
        }
        let snapshot = &self.now().snapshot;
        if search_field(snapshot).is_some_and(|field| snapshot[field].value.is_empty())
            && searched > unsearched
        {
            self.cut(unsearched..searched);
            self.is_unsearched = true;
        }
        Ok(())
    }

    pub fn search_for_one(&mut self, kind: usize) -> JobResult {
        let ([first, second], word) = self.make_pair(kind)?;
        self.open_list(kind)?;
        self.search(kind, &word)?;
        need(
            self.wait_for(|draft| draft.row_of(&first).and(draft.row_of(&second)))?,
            "the search lacks a record",
        )?;
        let (other, both) = (need(self.listing_of(&second), "the list lacks the record")?, self.now());
        self.expect_texts_of(&first, 1);
        self.expect_texts_of(&second, 1);
        self.search(kind, &first.key)?;
        self.expect_gone(&other)?;
        ensure(self.expect_texts_of(&first, 1) > 0, "the search lacks the record")?;
        // A text that has gone from 2 to 1 counts what was found.
        let now = self.now();
        let was_two = counts(&both).iter().any(|&(_, number)| number == 2);
        let ones = counts(&now)
            .into_iter()
            .filter(|(of, number)| was_two && *number == 1 && number_in(of, &both.snapshot) != Some(1));
        for (of, _) in ones.take(1) {
            let name = of.one(&now.snapshot).map(|count| now.snapshot[count].name.clone());
            let has_no_other_number =
                |name: &String| name.chars().filter(char::is_ascii_digit).all(|digit| digit == '1');
            if let Some(name) = name.filter(has_no_other_number) {
                let name = name
                    .split(" (")
                    .next()
                    .filter(|start| *start != name)
                    .map_or_else(|| Pattern::Exact(name.clone()), Pattern::containing);
                self.expect(Expectation::Shows(Locator::new(of.role, Some(name))));
            }
        }
        Ok(())
    }

    pub fn search_odd_text(&mut self, kind: usize) -> JobResult {
        let record = self.make(kind)?;
        self.find_row(&record)?;
        let (listing, word) = (need(self.listing_of(&record), "the list lacks the record")?, self.new_word());
        self.expect(Expectation::Shows(listing.clone()));
        self.search(kind, &format!("{ODD_SEARCH} {word}"))?;
        self.expect_gone(&listing)?;
        let field = need(search_field(&self.now().snapshot), "the search has gone")?;
        ensure(self.expect_value(field), "the search is not kept")
    }

    pub fn arrange(&mut self, kind: usize, view: &ListView) -> JobResult {
        let (pair, word) = self.make_pair(kind)?;
        self.open_list(kind)?;
        let unsearched = self.step_count();
        self.show_pair(&pair, &word, None)?;
        if view.reorders { self.reorder(&pair, view, unsearched) } else { self.filter(&pair, view) }
    }

    /// The names of the records, in the order of their rows.
    fn order_of(&self, pair: &[Record; 2]) -> Option<Vec<String>> {
        let names: Option<Vec<_>> = pair
            .iter()
            .map(|record| self.row_of(record).and(self.listed_names(record).first().copied()))
            .collect();
        let names =
            names?.into_iter().sorted().map(|name| self.now().snapshot[name].name.clone()).collect_vec();
        names.iter().all(|name| self.words().is_exact(name)).then_some(names)
    }

    /// Presses twice, since a list that is not sorted at all may happen to be in one of the two orders.
    fn reorder(&mut self, pair: &[Record; 2], view: &ListView, unsearched: usize) -> JobResult {
        let mut orders = vec![need(self.order_of(pair), "the rows have no steady names")?];
        for press in 0..2 {
            match self.take_view(view, if press == 0 { unsearched } else { self.step_count() }) {
                Err(JobError::Impossible(_)) if press > 0 => break,
                taken => taken?,
            }
            let Some(order) = self.wait_for(|draft| draft.order_of(pair))? else { break };
            self.expect(Expectation::Order(order.clone()));
            orders.push(order);
        }
        ensure(!orders.iter().all_equal(), "the order stays")
    }

    fn filter(&mut self, pair: &[Record; 2], view: &ListView) -> JobResult {
        if let Some(switch) = self.kind(pair[0].kind).switch.clone() {
            self.turn(&pair[0], &switch)?;
        }
        let listings = pair.iter().filter_map(|record| self.listing_of(record)).collect_vec();
        self.take_view(view, self.step_count())?;
        let expect_rows = |draft: &mut Self| {
            let lacking = pair.iter().zip(&listings).filter(|(record, listing)| {
                draft.expect_texts_of(record, 1) == 0 && draft.expect(Expectation::Gone((*listing).clone()))
            });
            ensure(lacking.count() > 0, "the filter keeps both records")
        };
        expect_rows(self)?;
        if view.removal().is_some() && self.reload(pair[0].kind)? {
            expect_rows(self)?;
        }
        Ok(())
    }

    /// Two records are there first, so that no count has the wording for one or for none.
    pub fn follow_count(&mut self, kind: usize) -> JobResult {
        let ([first, _], _) = self.make_pair(kind)?;
        self.open_whole_list(kind)?;
        let (start, at_start) = (self.step_count(), counts(&self.now()));
        ensure(!at_start.is_empty(), "the list has no count")?;
        let third = Record { key: self.new_word(), ..first };
        self.make_as(&third, &self.least_recipe(kind)?)?;
        self.open_whole_list(kind)?;
        let grown = |draft: &Self| {
            let has_grown =
                |(of, number): &&(Locator, i64)| number_in(of, &draft.now().snapshot) == Some(number + 1);
            // "0 of 100 selected" counts only one page.
            let numbers =
                |(of, _): &&(Locator, i64)| of.name.as_ref().map(|name| name.text().matches('*').count());
            let plainest = at_start.iter().filter(has_grown).min_set_by_key(numbers);
            Some(plainest.into_iter().take(MOST_COUNTS).cloned().collect_vec()).filter(|all| !all.is_empty())
        };
        let counts = need(self.wait_for(grown)?, "no count follows the list")?;
        for (of, _) in &counts {
            self.expect_after(start, Expectation::Number { of: of.clone(), plus: 0 });
            self.expect(Expectation::Number { of: of.clone(), plus: 1 });
        }
        self.remove(&third)?;
        self.open_whole_list(kind)?;
        let is_back = |draft: &Self| {
            counts
                .iter()
                .all(|(of, number)| number_in(of, &draft.now().snapshot) == Some(*number))
                .then_some(())
        };
        need(self.wait_for(is_back)?, "the count does not go back")?;
        counts.into_iter().for_each(|(of, _)| _ = self.expect(Expectation::Number { of, plus: 0 }));
        Ok(())
    }

    fn open_whole_list(&mut self, kind: usize) -> JobResult {
        self.open_list(kind)?;
        let snapshot = &self.now().snapshot;
        if search_field(snapshot).is_some_and(|field| !snapshot[field].value.is_empty()) {
            self.search(kind, "")?;
        }
        Ok(())
    }

    fn seek_control(&mut self, record: &Record, control: &RecordControl) -> JobResult<Handle> {
        self.seek(record, Sought::Control, |draft, controls| {
            let is_it = |&each: &Handle| {
                RecordControl::of(&draft.now(), each, record) == *control
                    && draft.row_box(record) != Some(each)
            };
            controls.iter().copied().find(is_it)
        })
    }

    /// Presses a switch, and expects its other state. Returns that state.
    fn turn(&mut self, record: &Record, switch: &RecordControl) -> JobResult<Option<bool>> {
        let control = self.seek_control(record, switch)?;
        let was = self.now().snapshot[control].checked;
        self.click(control)?;
        self.expect_switch(record, switch, was.map(|was| !was))
    }

    fn expect_switch(
        &mut self,
        record: &Record,
        switch: &RecordControl,
        state: Option<bool>,
    ) -> JobResult<Option<bool>> {
        let control = self.seek_control(record, switch)?;
        ensure(
            self.now().snapshot[control].checked == state && self.expect_value(control),
            "the switch has not turned",
        )?;
        Ok(state)
    }

    pub fn press(&mut self, kind: usize, control: &RecordControl, view: Option<&ListView>) -> JobResult {
        let record = if view.is_some() {
            let (pair, word) = self.make_pair(kind)?;
            self.show_pair(&pair, &word, view)?;
            pair[0].clone()
        } else {
            self.make(kind)?
        };
        if control.is_switch {
            let state = self.turn(&record, control)?;
            if view.is_none() && self.reload(kind)? {
                self.expect_switch(&record, control, state)?;
            }
            return self.turn(&record, control).map(drop);
        }
        let button = self.seek_control(&record, control)?;
        let earlier = self.now();
        self.click(button)?;
        self.confirm()?;
        ensure(
            self.expect_messages() + self.expect_changes(&record, &earlier) > 0,
            "the button changes nothing",
        )?;
        if self.reload(kind)? {
            self.expect_changes(&record, &earlier);
        }
        Ok(())
    }
}
