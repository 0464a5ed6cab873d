//! Learns the steps that make a record, and takes them.
//!
//! The engine fills a form in, and corrects it until the app accepts it. A recipe is what is left of those steps
//! without the refused ones.

use itertools::Itertools;
use statewalk_engine::forms::values::{takes_prose, wrong_value};
use statewalk_engine::forms::{choices, fields, is_no_choice, is_required, saves, scope_of};
use statewalk_engine::{Filling, Guard, HistoryStep, Move, MoveIntent, intent_of_press, make_move, moves};
use statewalk_model::ObservedScreen;
use statewalk_model::records::own_words;
use statewalk_ui::text::{capitalised, tells_time};
use statewalk_ui::{Action, Gesture, Handle, Locator, Role, Step, Widget};

use super::catalogue::TestJob;
use super::draft::{JobDraft, JobError, JobResult, ensure, need};
use super::fields::{label_of, prose};
use super::finding::Record;
use super::kind::Parent;
use crate::{TypedWords, step_locator};

/// A date that has to lie ahead is put off by this many years, so that it still does when the test is old.
const YEARS_AHEAD: u32 = 10;

/// A step that fills in a part of a form.
#[derive(Clone)]
pub struct Entry {
    pub step: Step,
    /// The field as it was before the step, if the step types into it or chooses in it.
    pub field: Option<Widget>,
}

impl Entry {
    pub fn of(observed: &ObservedScreen, action: &Action, words: &TypedWords) -> Self {
        let is_entry = matches!(action.gesture, Gesture::Type { .. } | Gesture::Select { .. });
        let field = action.target.filter(|_| is_entry).map(|field| observed.snapshot[field].clone());
        Self { step: action.map(|&handle| step_locator(observed, handle, words)), field }
    }

    pub fn label(&self) -> Option<String> {
        self.field.as_ref().and_then(label_of)
    }

    pub fn text_mut(&mut self) -> Option<&mut String> {
        if let Gesture::Type { text, .. } = &mut self.step.gesture { Some(text) } else { None }
    }

    pub fn wrong_value(&self) -> Option<String> {
        self.field.as_ref().filter(|field| field.role == Role::Textbox).and_then(wrong_value)
    }
}

#[derive(Clone)]
pub struct Recipe {
    /// The step that brings the form up on its screen, if it is not always there.
    pub opening: Option<Step>,
    pub entries: Vec<Entry>,
    pub sending: Step,
    /// The keys of the record and of its parent, as the steps have them.
    pub key: String,
    pub parent_key: Option<String>,
}

impl Recipe {
    fn steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        let entries = self.entries.iter_mut().map(|entry| &mut entry.step);
        self.opening.iter_mut().chain(entries).chain([&mut self.sending])
    }

    /// The same steps for another record.
    pub fn for_record(&self, record: &Record) -> Self {
        let mut recipe =
            Self { key: record.key.clone(), parent_key: record.parent_key.clone(), ..self.clone() };
        let parents = self.parent_key.as_ref().zip(record.parent_key.as_ref());
        for (old, new) in [(&self.key, &record.key)].into_iter().chain(parents) {
            recipe.steps_mut().for_each(|step| step.replace(old, new));
        }
        recipe
    }

    /// With texts that say what they are, and with dates that stay in the future.
    fn polished(&self, noun: &str) -> Self {
        let mut recipe = self.clone();
        for (place, entry) in recipe.entries.iter_mut().filter(|entry| entry.field.is_some()).enumerate() {
            let label = if place == 0 { Some(capitalised(noun)) } else { entry.label() };
            let field = entry.field.clone().unwrap_or_default();
            let Some(text) = entry.text_mut() else { continue };
            if takes_prose(&field) && text.ends_with(&format!(" {}", self.key)) {
                *text = label.and_then(|label| prose(&field, &label, &self.key)).unwrap_or(text.clone());
            } else if tells_time(text) && field.field.is_some_and(|limits| limits.max.is_empty()) {
                *text = put_off(text);
            }
        }
        recipe
    }
}

/// The year of a birth stays.
pub fn put_off(date: &str) -> String {
    let years = date.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
    let year = years.max().filter(|year| (2025..2100).contains(year));
    year.map_or(date.to_owned(), |year| date.replace(&year.to_string(), &(year + YEARS_AHEAD).to_string()))
}

/// Leaves out each sending but the last, each entry that a later one replaces, and a tab on which nothing follows.
fn without_corrections(taken: &[HistoryStep]) -> Vec<&HistoryStep> {
    let Some((sending, earlier)) = taken.split_last() else { return Vec::new() };
    let is_typing = |step: &HistoryStep| matches!(step.action.gesture, Gesture::Type { .. });
    let is_same = |one: &HistoryStep, other: &HistoryStep| {
        one.is_like(other) && one.target().map(|it| &it.name) == other.target().map(|it| &it.name)
    };
    let is_replaced = |place: usize| {
        is_typing(&earlier[place]) && earlier[place + 1..].iter().any(|later| is_same(later, &earlier[place]))
    };
    let is_cleared = |step: &HistoryStep| step.action.gesture == Gesture::typing("");
    let kept = earlier
        .iter()
        .enumerate()
        .filter(|&(place, step)| !is_same(step, sending) && !is_replaced(place) && !is_cleared(step));
    let mut kept = kept.map(|(_, step)| step).collect_vec();
    while kept.last().and_then(|last| last.target()).is_some_and(|target| target.role == Role::Tab) {
        kept.pop();
    }
    kept
}

impl JobDraft<'_, '_, '_> {
    pub fn learn_recipe(&mut self, kind: usize) -> JobResult {
        self.choose_parent_kind(kind)?;
        let parent = self.make_parent(kind)?;
        self.go_to(self.kind(kind).form)?;
        let opening = self.bring_up_form(kind)?;
        let first = self.steps.session.history().len();
        self.choose_parent(kind, parent.as_ref())?;
        let sending = need(self.sending_move(kind), "the form is not there")?;
        let sent = make_move(self.steps.session, &sending)?;
        ensure(sent.is_accepted || sent.seen.has_failed(), "the app refuses the form")?;
        let taken = self.steps.session.history().0[first..].to_vec();
        let recipe = self.recipe_from(kind, &taken, opening, parent.map(|parent| parent.key))?;
        self.kind_mut(kind).recipes = vec![recipe.polished(&self.kind(kind).noun), recipe];
        self.proposed.push(TestJob::Create);
        self.cut(0..self.step_count());
        Ok(())
    }

    /// A form that only the page of another record leads to needs such a record.
    fn choose_parent_kind(&mut self, kind: usize) -> JobResult {
        let (ways, own) = (&self.known.ways, self.kind(kind));
        if own.parent.is_some() || ways.is_open(own.form) {
            return Ok(());
        }
        let others = self.known.kinds.iter().enumerate().filter(|(_, other)| !other.recipes.is_empty());
        let named = ways
            .word_in_address(own.form)
            .and_then(|word| self.steps.session.recorder().model.records.kind_with(word));
        let distances = others.filter_map(|(index, other)| {
            if named.is_some() {
                return (named == Some(index)).then_some((0, index));
            }
            Some((ways.steps_between(&other.pages, own.form)?, index))
        });
        match distances.min() {
            Some((_, parent)) => self.kind_mut(kind).parent = Some(Parent { kind: parent, field: None }),
            None if !own.is_last => return Err(JobError::NeedsOtherKind),
            None => {}
        }
        Ok(())
    }

    pub fn make_parent(&mut self, kind: usize) -> JobResult<Option<Record>> {
        let Some(parent) = self.kind(kind).parent.as_ref().map(|parent| parent.kind) else { return Ok(None) };
        self.make(parent).map(Some)
    }

    fn bring_up_form(&mut self, kind: usize) -> JobResult<Option<Step>> {
        if self.wait_for(|draft| draft.sending_move(kind))?.is_some() {
            return Ok(None);
        }
        let now = self.now();
        let mut controls = now.snapshot.usable().map(|(handle, _)| handle);
        let makes = |&control: &Handle| {
            intent_of_press(&now, control) == MoveIntent::Make && !now.snapshot.in_furniture(control)
        };
        let opening = Action::on(need(controls.find(makes), "the form is not there")?, Gesture::Click);
        let step = Entry::of(&now, &opening, self.words()).step;
        self.act(opening).map(|()| Some(step))
    }

    /// The move that sends the form which has most of the kind's fields.
    fn sending_move(&self, kind: usize) -> Option<Move> {
        let (now, kind) = (self.now(), self.kind(kind));
        let (snapshot, guard) = (&now.snapshot, Guard::new(&now.snapshot, self.steps.session.settings()));
        let rank = |each: &Move| {
            let sender = each.action.target?;
            let own = fields(snapshot, scope_of(snapshot, sender)?).filter(|(_, field)| {
                let key = field.field.as_ref().map_or("", |field| &field.key);
                kind.labels.iter().any(|label| label == field.bare_name() || label == key)
            });
            let (known, saves) = (own.count(), saves(snapshot, sender));
            (known > 0 || (kind.labels.is_empty() && saves)).then(|| {
                (
                    each.intent == MoveIntent::SendNew,
                    snapshot[sender].submits,
                    saves,
                    known,
                    std::cmp::Reverse(sender),
                )
            })
        };
        let sendings = moves(&now, &guard).into_iter().filter(|each| each.filling == Some(Filling::VALID));
        let (_, best) =
            sendings.filter_map(|each| Some((rank(&each)?, each))).max_by_key(|(rank, _)| *rank)?;
        let filling = if kind.needs_all_fields { Filling::VALID } else { Filling::Required };
        Some(Move { filling: Some(filling), ..best })
    }

    /// Chooses the test's own record in the field that refers to one. Without such a record, it looks for that field.
    fn choose_parent(&mut self, kind: usize, parent: Option<&Record>) -> JobResult {
        let now = self.now();
        let field =
            self.kind(kind).parent.as_ref().and_then(|parent| parent.field.as_ref()?.find(&now.snapshot));
        let mut radios = now.snapshot.usable().filter(|(_, widget)| widget.role == Role::Radio);
        if let Some((own, _)) =
            parent.and_then(|parent| radios.find(|(_, radio)| radio.name.contains(&parent.key)))
        {
            return self.click(own);
        }
        if let Some((field, parent)) = field.zip(parent) {
            return self.choose(field, &|option| option.contains(&parent.key), Some(&parent.key));
        }
        let words = self.words().clone();
        let lists = now.snapshot.usable().filter(|(_, list)| {
            list.role == Role::Select
                && is_required(list)
                && (is_no_choice(&list.value) || words.has_foreign(&list.value))
        });
        for (handle, list) in lists {
            let locator = step_locator(&now, handle, self.words());
            self.refer_to(kind, locator.clone(), choices(list).flat_map(|option| own_words(option)))?;
            let field = need(locator.find(&self.now().snapshot), "a list has gone")?;
            self.choose(field, &|option| !words.has_foreign(option), None)?;
        }
        Ok(())
    }

    /// Takes the kind of record that a field's choices name for the parent, if it is another and can be made.
    fn refer_to<'w>(
        &mut self,
        kind: usize,
        field: Locator,
        mut words: impl Iterator<Item = &'w str>,
    ) -> JobResult {
        let named = words.find_map(|word| self.steps.session.recorder().model.records.kind_with(word));
        let is_free = self.kind(kind).parent.is_none();
        match named.filter(|&other| other != kind && other < self.known.kinds.len() && is_free) {
            Some(other) if !self.kind(other).recipes.is_empty() => {
                self.kind_mut(kind).parent = Some(Parent { kind: other, field: Some(field) });
                Err(JobError::Learned("a field refers to another record"))
            }
            Some(_) if !self.kind(kind).is_last => Err(JobError::NeedsOtherKind),
            _ => Ok(()),
        }
    }

    fn recipe_from(
        &mut self,
        kind: usize,
        taken: &[HistoryStep],
        opening: Option<Step>,
        parent_key: Option<String>,
    ) -> JobResult<Recipe> {
        let typed = taken.iter().filter_map(HistoryStep::typed_word).map(str::to_owned);
        let typed = typed.filter(|word| !self.words().own.contains(word)).unique().collect_vec();
        self.steps.words.own.extend(typed.iter().cloned());
        let entry = |step: &HistoryStep| Entry::of(&step.before, &step.action, self.words());
        let entries = without_corrections(taken).into_iter().map(entry).collect_vec();
        let sending = entry(need(taken.last(), "nothing was sent")?).step;
        // What is picked from a list is picked by chance.
        let picks = |step: &HistoryStep| step.target().is_some_and(|it| self.words().has_foreign(&it.name));
        if let Some(place) = taken.iter().position(picks) {
            let (opening, pick) = (&taken[place.saturating_sub(1)], &taken[place]);
            let field = need(entry(opening).step.target, "a list has no field")?;
            self.refer_to(kind, field, pick.target().into_iter().flat_map(|option| own_words(&option.name)))?;
            return Err(JobError::Learned("another test's record was picked"));
        }
        let is_kept = |word: &&String| entries.iter().any(|entry| entry.step.to_string().contains(*word));
        let Some(key) = typed.iter().find(is_kept).cloned() else {
            ensure(
                !std::mem::replace(&mut self.kind_mut(kind).needs_all_fields, true),
                "no field takes a name",
            )?;
            return Err(JobError::Learned("no required field takes a name"));
        };
        let mut recipe = Recipe { opening, entries, sending, key: key.clone(), parent_key };
        typed.iter().for_each(|word| recipe.steps_mut().for_each(|step| step.replace(word, &key)));
        Ok(recipe)
    }

    /// Goes to the blank form. Returns the recipe as it is for this record.
    pub fn open_blank_form(&mut self, record: &Record, recipe: &Recipe) -> JobResult<Recipe> {
        let (recipe, kind) = (recipe.for_record(record), self.kind(record.kind));
        let (task, form) = (format!("open new {} form", kind.noun), kind.form);
        self.task(task, |draft| {
            let first = recipe.entries.first().map_or(&recipe.sending, |entry| &entry.step);
            // A form that has just been sent may still be there, and hold its record.
            let is_blank = |draft: &Self| {
                let now = draft.now();
                let target = first.resolve(&now.snapshot).and_then(|action| action.target);
                draft.known.ways.is_at(&now, form)
                    && target.is_some_and(|it| !draft.words().has_own(&now.snapshot[it].value))
            };
            if !is_blank(draft) {
                let may_hold_record = draft.known.ways.is_at(&draft.now(), form)
                    || (draft.kind(record.kind).shares_form && !draft.entered.is_empty());
                if may_hold_record && recipe.opening.is_none() {
                    draft.open_list(record.kind)?;
                }
                draft.go_to(form)?;
                recipe.opening.iter().try_for_each(|opening| draft.follow(opening))?;
            }
            let now = draft.now();
            let field = first.resolve(&now.snapshot).and_then(|action| action.target);
            let holds_record = field.is_some_and(|it| {
                now.snapshot[it].role == Role::Textbox && draft.words().has_own(&now.snapshot[it].value)
            });
            if holds_record && !std::mem::replace(&mut draft.kind_mut(record.kind).shares_form, true) {
                return Err(JobError::Learned("the form holds a record"));
            }
            Ok(())
        })?;
        Ok(recipe)
    }

    /// Fills the blank form in, and sends it. Returns whether the app has accepted it.
    pub fn send_recipe(&mut self, record: &Record, recipe: &Recipe) -> JobResult<bool> {
        let blank = self.now();
        recipe.entries.iter().try_for_each(|entry| self.follow(&entry.step))?;
        self.send(&recipe.sending, &blank, record)
    }

    /// Sends a form, and says yes if the app asks before it saves. Returns whether the app has accepted it.
    pub fn send(&mut self, sending: &Step, opened: &ObservedScreen, record: &Record) -> JobResult<bool> {
        self.follow(sending)?;
        let asks = self.now().snapshot.modal().is_some() && self.before().snapshot.modal().is_none();
        if asks && !self.loaded_and_wrote().1 {
            self.confirm()?;
        }
        Ok(!self.is_refused(opened, &record.key))
    }

    /// A record that is yet to be made, with a new word. Its parent is made now.
    pub fn new_record(&mut self, kind: usize) -> JobResult<Record> {
        let parent_key = self.make_parent(kind)?.map(|parent| parent.key);
        Ok(Record { kind, key: self.new_word(), parent_key })
    }

    pub fn least_recipe(&self, kind: usize) -> JobResult<Recipe> {
        need(self.kind(kind).recipes.first().cloned(), "no such record can be made")
    }

    pub fn whole_recipe(&self, kind: usize) -> JobResult<Recipe> {
        self.kind(kind).whole.clone().map_or_else(|| self.least_recipe(kind), Ok)
    }

    /// Calls the steps since the form was opened what they are, so that an export can share them.
    pub fn name_making(&mut self, kind: usize, recipe: &Recipe, opened: usize) {
        let kind = self.kind(kind);
        let has_details =
            kind.recipes.first().is_some_and(|least| recipe.entries.len() > least.entries.len());
        self.name_task(
            opened,
            &format!("create {}{}", kind.noun, if has_details { " with details" } else { "" }),
        );
    }

    /// Makes a record that the test needs, and expects only enough to know that it is there.
    pub fn make_as(&mut self, record: &Record, recipe: &Recipe) -> JobResult {
        let (recipe, opened) = (self.open_blank_form(record, recipe)?, self.step_count());
        ensure(self.send_recipe(record, &recipe)?, "the app refuses the recipe")?;
        self.name_making(record.kind, &recipe, opened);
        if self.expect_texts_of(record, 1) == 0 {
            self.expect_messages();
        }
        Ok(())
    }

    pub fn make(&mut self, kind: usize) -> JobResult<Record> {
        let record = self.new_record(kind)?;
        self.make_as(&record, &self.least_recipe(kind)?).map(|()| record)
    }

    pub fn make_whole(&mut self, kind: usize) -> JobResult<Record> {
        let record = self.new_record(kind)?;
        self.make_as(&record, &self.whole_recipe(kind)?).map(|()| record)
    }

    /// Makes two that one search finds, and whose order by name is always the same. Also returns their word.
    pub fn make_pair(&mut self, kind: usize) -> JobResult<([Record; 2], String)> {
        let (base, recipe) = (self.new_record(kind)?, self.least_recipe(kind)?);
        let pair = TypedWords::PREFIXES
            .map(|prefix| Record { key: format!("{prefix}{}", base.key), ..base.clone() });
        pair.iter().try_for_each(|record| self.make_as(record, &recipe))?;
        Ok((pair, base.key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coming_date_is_put_off_and_a_birthday_stays() {
        assert_eq!(
            ["2031-01-15", "15/01/2031", "1994-02-03"].map(put_off),
            ["2041-01-15", "15/01/2041", "1994-02-03"]
        );
    }
}
