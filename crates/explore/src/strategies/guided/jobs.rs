//! Puts the app's jobs first: making a record of each kind, using it, changing it, and at the end removing it.
//!
//! A move's [`MoveIntent`] says which part it has in a job. This module says how urgent that is now, given what the run
//! has finished.

use std::collections::{HashMap, HashSet};

use statewalk_engine::{Filling, Move, MoveIntent, MoveKind, MoveResult};
use statewalk_model::records::Job;
use statewalk_ui::{Digest, Gesture, Handle, Role, Snapshot, Widget, WindowKind};

use super::CurrentScreen;
use super::addresses::FAMILIAR;
use super::graph::MoveStats;

// Each of these is a multiple of the score of an ordinary untried move.
/// Answering the question that the last move has brought up.
const CONFIRM: f32 = 8.0;
/// Sending a form that has never been accepted, and opening one.
const SEND_NEW: f32 = 6.0;
const MAKE: f32 = 4.0;
/// Pressing the usual keys of an editor.
const USE_EDITOR: f32 = 4.0;
/// Using what a record offers right after it has been made.
const USE_RECORD: f32 = 3.3;
/// Drawing on a canvas with a tool that has just been chosen for the first time.
const USE_TOOL: f32 = 2.5;
/// Sending a form again that was refused, now that another kind of record is there to choose from.
const SEND_AGAIN: f32 = 2.0;
/// Emptying a search that hides the app's data, before the page is left.
const CLEAR_SEARCH: f32 = 4.5;
/// Opening a main area of the app that has not been seen, and following another link.
const OPEN_AREA: f32 = 3.5;
const NAVIGATE: f32 = 2.4;
/// Searching, until that has been done once or twice.
const FIRST_SEARCHES: f32 = 2.5;
/// Exporting, for which each format has code of its own.
const EXPORT: f32 = 3.5;
/// Sorting a list for the first time. Every column sorts in the same way, so later ones are worth far less.
const FIRST_SORT: f32 = 5.0;
const CHANGE: f32 = 1.5;
/// Removing, before and in the last part of a run.
const REMOVE_EARLY: f32 = 0.15;
const REMOVE_LATE: f32 = 3.6;
/// Typing over a document of the app's own, before that part.
const OVERWRITE_EARLY: f32 = 0.05;
/// Keys in a row that have been pressed before. They cost a step each.
const KEYS_AGAIN: f32 = 0.3;
/// An odd value tells nothing in a form that is refused anyway.
const ODD_TOO_EARLY: f32 = 0.03;
const ODD_SEARCH: f32 = 0.6;
const ODD_IN_FIRST_PART: f32 = 0.25;
/// Any search, while searching has had more than its share of the steps.
const SEARCH_OVER_SHARE: f32 = 0.3;

/// Odd values wait for this share of a run, removing for the second, and signing out for the third.
const FIRST_PART: f32 = 0.4;
const LAST_PART: f32 = 0.7;
const ENDING: f32 = 0.85;
/// Removing ticked rows waits a little longer, since it may leave no record to be removed from its own page.
const LIST_REMOVALS: f32 = 0.75;
/// An app's search boxes mostly share their code, so after this many odd searches the next is worth half.
const HALVING_SEARCHES: f32 = 15.0;
/// So do the fields of one form, and an app's exports.
const HALVING_ODD_VALUES: f32 = 5.0;
const HALVING_EXPORTS: f32 = 4.0;
/// Searching may have this many steps, and one in so many of all.
const FREE_SEARCHING_STEPS: u32 = 4;
const STEPS_PER_SEARCHING_STEP: u32 = 12;
/// Many apps build the pages of every kind from one template. Using a record then loses up to this share of its score.
const MOST_SAMENESS: f32 = 0.7;
/// A page that draws fewer new tags and classes than this counts as built from a known one.
const MARKUP_OF_NEW_TEMPLATE: usize = 3;
/// Experiments may take this many steps for each other step, in the first part of a run and after it.
const EARLY_EXPERIMENTS: f32 = 0.03;
const LATE_EXPERIMENTS: f32 = 0.08;
const STEPS_OF_EXPERIMENT: f32 = 5.0;
const MOST_RETRIES: u32 = 2;
/// For this many moves after a record has been made, its own links come first. A later one of its kind is only opened.
const MOVES_ON_RECORD: u32 = 4;
const MOVES_ON_LATER_RECORD: u32 = 2;

#[derive(Default)]
struct FormStats {
    times_accepted: u32,
    odd_values: u32,
    /// How many kinds of record there were when it was last refused, and how often that has been.
    refused: Option<(u32, u32)>,
}

/// What one worker is in the middle of.
#[derive(Default)]
pub struct JobInProgress {
    /// The word of the record that it has just made, and how many more moves go to that.
    new_record: Option<(String, u32)>,
    /// The intent of the last move, if that was its first try and so has begun a job.
    begun: Option<MoveIntent>,
    /// Whether the last move was one that need not lead anywhere.
    may_stay: bool,
    /// Whether it followed a link that only leads to another page.
    follows_link: bool,
    /// Whether the last move was the first try of a choice, such as a tool of a palette.
    has_chosen_tool: bool,
    /// The same, for a file.
    has_chosen_file: bool,
    /// Whether a search has narrowed the page since that was loaded, and has not been cleared.
    pub has_searched: bool,
}

impl JobInProgress {
    pub fn is_using_new_record(&self) -> bool {
        self.new_record.is_some()
    }
}

#[derive(Default)]
pub struct JobPriorities {
    forms: HashMap<Digest, FormStats>,
    opened_forms: HashSet<Digest>,
    kinds_made: u32,
    odd_searches: u32,
    sortings: u32,
    exports: u32,
    steps: u32,
    searching_steps: u32,
    /// The words of the records that were the first of their kinds, oldest first.
    first_records: Vec<String>,
    /// Each move with each new record on which it has been made.
    used_on_records: HashSet<Digest>,
    /// From 0 to [`MOST_SAMENESS`]: how much the pages of new records have lately looked like pages that were known.
    sameness_of_records: f32,
    /// Whether a server keeps the data, so that a reset may not bring back what is removed.
    has_written: bool,
    /// The share of the run's time or steps that has gone.
    pub progress: f32,
}

impl JobPriorities {
    /// The factor on an untried move's score. `nearness` is that of an ordinary move at its depth, and `promise` is how
    /// likely it is to bring novelty. `is_one_of_many` says that it stands in a list of which another row has been tried.
    pub fn urgency(&self, stats: &MoveStats, nearness: f32, promise: f32, is_one_of_many: bool) -> f32 {
        let form = self.forms.get(&stats.form);
        let is_accepted = form.is_some_and(|form| form.times_accepted > 0);
        let odd_share = if self.progress < FIRST_PART { ODD_IN_FIRST_PART } else { 1.0 };
        let is_to_known_page = !stats.address_parts.is_empty() && promise <= FAMILIAR;
        match stats.intent {
            MoveIntent::SendNew if form.is_none() => SEND_NEW * promise.sqrt(),
            MoveIntent::SendNew if form.is_some_and(|form| form.times_accepted == 1) => {
                CHANGE * promise.sqrt()
            }
            MoveIntent::Make if !self.opened_forms.contains(&stats.form) && !is_to_known_page => {
                MAKE * promise.sqrt()
            }
            MoveIntent::OpenArea if promise > FAMILIAR => OPEN_AREA * (nearness * promise).sqrt(),
            // The rows of a list mostly lead to one kind of page, so they lose their lead as their promise falls.
            MoveIntent::Navigate if is_one_of_many => {
                (NAVIGATE * promise).max(1.0) * nearness.sqrt() * promise
            }
            MoveIntent::Navigate => NAVIGATE * nearness.sqrt() * promise,
            // A form at an address of its own is a page like any other.
            MoveIntent::Edit if !stats.address_parts.is_empty() => NAVIGATE * nearness.sqrt() * promise,
            MoveIntent::Edit | MoveIntent::SendChange | MoveIntent::ActOnRows => {
                CHANGE * nearness.sqrt() * promise
            }
            MoveIntent::Search
                if stats.kind == MoveKind::Send && self.searching_steps < FREE_SEARCHING_STEPS =>
            {
                FIRST_SEARCHES * promise
            }
            MoveIntent::Sort => (FIRST_SORT / (1 + self.sortings) as f32).max(1.0) * promise,
            MoveIntent::Export => (EXPORT * promise.sqrt() / (1.0 + self.exports as f32 / HALVING_EXPORTS))
                .max(nearness * promise),
            MoveIntent::UseEditor => USE_EDITOR * promise,
            MoveIntent::Remove if self.is_due_removal(stats) => REMOVE_LATE * promise,
            MoveIntent::SendOddValue if !is_accepted => ODD_TOO_EARLY,
            MoveIntent::SendOddValue => {
                let sent = form.map_or(0, |form| form.odd_values);
                odd_share * nearness * promise / (1.0 + sent as f32 / HALVING_ODD_VALUES)
            }
            MoveIntent::SearchOddValue => {
                ODD_SEARCH * odd_share * nearness * promise
                    / (1.0 + self.odd_searches as f32 / HALVING_SEARCHES)
            }
            _ => nearness * promise,
        }
    }

    /// Whether experiments, which have had this many steps, may have more.
    pub fn can_spare(&self, spent: usize) -> bool {
        let share = if self.progress < FIRST_PART { EARLY_EXPERIMENTS } else { LATE_EXPERIMENTS };
        spent as f32 <= share * self.steps as f32 - STEPS_OF_EXPERIMENT
    }

    /// Whether the time for removing has come.
    pub fn is_late(&self) -> bool {
        self.progress > LAST_PART
    }

    pub fn is_ending(&self) -> bool {
        self.progress > ENDING
    }

    fn is_due_removal(&self, stats: &MoveStats) -> bool {
        let due_from = if stats.kind == MoveKind::Send { LIST_REMOVALS } else { LAST_PART };
        stats.intent == MoveIntent::Remove && self.progress > due_from
    }

    /// Whether it is an untried part of a job that is due.
    pub fn is_worth_a_trip(&self, stats: &MoveStats) -> bool {
        stats.tries == 0 && (stats.intent.leads_to_work() || self.is_due_removal(stats))
    }

    /// The factor on any score of the move.
    pub fn restraint(&self, stats: &MoveStats) -> f32 {
        // In any other state, a valid value does as well.
        if stats.intent.is_odd() && stats.tries > 0 {
            return 0.0;
        }
        // A search box has many ways to be used, and every page has one.
        if stats.intent.searches()
            && self.searching_steps > FREE_SEARCHING_STEPS + self.steps / STEPS_PER_SEARCHING_STEP
        {
            return SEARCH_OVER_SHARE;
        }
        let is_early = !self.is_late();
        if stats.overwrites && is_early {
            OVERWRITE_EARLY
        } else if stats.intent == MoveIntent::Remove && self.has_written && is_early {
            REMOVE_EARLY
        } else if stats.is_key_sequence && stats.tries > 0 {
            KEYS_AGAIN
        } else {
            1.0
        }
    }

    /// What a move that has been tried is worth again, as a multiple of an untried one.
    pub fn retry(&self, stats: &MoveStats) -> f32 {
        // The same button may send another form on another screen, whose refusals are counted apart.
        if stats.intent != MoveIntent::SendNew || stats.tries > MOST_RETRIES {
            return 0.0;
        }
        let form = self.forms.get(&stats.form).filter(|form| form.times_accepted == 0);
        let is_due = |(kinds, times)| kinds < self.kinds_made && times <= MOST_RETRIES;
        if form.and_then(|form| form.refused).is_some_and(is_due) { SEND_AGAIN } else { 0.0 }
    }

    /// Whether [`Self::retry`] may yet give the move a worth.
    pub fn may_retry(&self, stats: &MoveStats) -> bool {
        stats.intent == MoveIntent::SendNew
            && self.forms.get(&stats.form).is_none_or(|form| form.times_accepted == 0)
    }

    /// What a move is worth as the next part of the worker's job, as a multiple of an untried one. `is_revealed` says
    /// that the last move brought it up. `of_address` is what a link's address promises, and nothing if it has been visited.
    pub fn continuation(
        &self,
        job: &JobInProgress,
        here: &CurrentScreen,
        index: usize,
        is_revealed: bool,
        of_address: Option<f32>,
    ) -> f32 {
        let (each, snapshot) = (&here.moves[index], &here.observed.snapshot);
        let Some(target) = each.action.target else { return 0.0 };
        if each.intent == MoveIntent::ClearSearch {
            return if job.has_searched { CLEAR_SEARCH } else { 0.0 };
        }
        // A file that has been chosen reaches the app only when its form is sent.
        if job.has_chosen_file && each.filling == Some(Filling::VALID) && sends_file(snapshot, target) {
            return SEND_NEW;
        }
        if each.filling.is_some() {
            // A new record's form may come with a suggested name.
            let changes = matches!(job.begun, Some(MoveIntent::Edit | MoveIntent::Make))
                && each.intent == MoveIntent::SendChange;
            return if changes && is_revealed && !each.overwrites { SEND_NEW } else { 0.0 };
        }
        if job.has_chosen_tool
            && each.action.gesture == Gesture::Drag
            && snapshot[target].role == Role::Canvas
        {
            return if job.begun == Some(MoveIntent::Make) { SEND_NEW } else { USE_TOOL };
        }
        // Some things are made by no more than choosing a file.
        if job.begun == Some(MoveIntent::Make) && each.action.gesture == Gesture::Upload && is_revealed {
            return MAKE;
        }
        if each.action.gesture != Gesture::Click {
            return 0.0;
        }
        let (widget, is_native) = (&snapshot[target], snapshot.window == WindowKind::Native);
        // The browser asks before a form with entries is left, and the move that led to that is not done yet.
        // An app that routes by itself asks in a dialog of its own.
        let leaves = (widget.name == "Leave" && !job.may_stay) || (widget.name == "OK" && job.follows_link);
        if is_native && leaves {
            return CONFIRM;
        }
        let (is_dialog, is_row) =
            (is_native || snapshot.modal().is_some(), here.observed.identity(target).repeats);
        let answers = match (job.begun, each.intent) {
            (Some(MoveIntent::Remove | MoveIntent::ActOnRows), MoveIntent::Confirm | MoveIntent::Remove) => {
                is_dialog || (widget.submits && !is_row)
            }
            (Some(MoveIntent::SendNew | MoveIntent::SendChange), MoveIntent::Confirm) => is_dialog,
            _ => false,
        };
        if answers && is_revealed && widget.role != Role::Element {
            return CONFIRM;
        }
        let Some((word, _)) = &job.new_record else { return 0.0 };
        let leads_on = match each.intent {
            MoveIntent::Navigate | MoveIntent::Edit => !snapshot.in_furniture(target),
            MoveIntent::Other => is_row && matches!(widget.role, Role::Link | Role::Element),
            _ => false,
        };
        let is_subject =
            |(other, widget): (Handle, &Widget)| widget.says(word) && !here.observed.identity(other).repeats;
        // The links of a record's page often stand in a list, each in a row of its own.
        let is_alone = snapshot.enclosing(target, Role::Row).is_none_or(|row| snapshot.span(row).len() == 2);
        let is_own = || {
            (is_row && here.observed.own_word_at(target) == Some(word))
                || ((!is_row || is_alone) && snapshot.iter().any(is_subject))
        };
        let is_due = leads_on && !self.used_on_records.contains(&each.id.text(word)) && is_own();
        let novelty = |promise: f32| (1.0 - self.sameness_of_records).max(promise.powi(2));
        of_address.filter(|_| is_due).map_or(0.0, |promise| USE_RECORD * each.prior * novelty(promise))
    }

    /// Of the rows that offer one move, the highest is taken. The first record of a kind has had most done to it, and
    /// so is the best way on. The app's own records are removed only if the run has none.
    pub fn row_rank(&self, here: &CurrentScreen, each: &Move) -> usize {
        let word = each.action.target.and_then(|target| here.observed.own_word_at(target));
        let place = word.map(|word| self.first_records.iter().rev().position(|first| first == word));
        match (place, each.intent == MoveIntent::Remove) {
            (None, _) | (Some(None), false) => 0,
            (Some(Some(_)), true) => 1,
            (Some(None), true) => 2,
            (Some(Some(place)), false) => 1 + place,
        }
    }

    pub fn learn(&mut self, job: &mut JobInProgress, made: &Move, is_first_try: bool, result: &MoveResult) {
        self.steps += result.steps;
        self.searching_steps += if made.intent.searches() { result.steps } else { 0 };
        self.has_written |= result.seen.wrote;
        if made.intent == MoveIntent::Make {
            self.opened_forms.insert(made.form);
        }
        if made.filling.is_some_and(|filling| filling.is_valid()) {
            let form = self.forms.entry(made.form).or_default();
            form.times_accepted += u32::from(result.is_accepted);
            if !result.is_accepted {
                form.refused = Some((self.kinds_made, form.refused.map_or(1, |(_, times)| times + 1)));
            }
        }
        if made.intent == MoveIntent::SendOddValue {
            self.forms.entry(made.form).or_default().odd_values += 1;
        }
        if let Some((word, left)) = &mut job.new_record {
            self.used_on_records.insert(made.id.text(word));
            if result.seen.loaded {
                let sameness =
                    if result.seen.new_markup < MARKUP_OF_NEW_TEMPLATE { MOST_SAMENESS } else { 0.0 };
                self.sameness_of_records = (2.0 * self.sameness_of_records + sameness) / 3.0;
            }
            // What stays on its page, such as a menu or a side panel, is cheap.
            *left -= u32::from(
                made.intent != MoveIntent::Other || result.seen.loaded || result.seen.is_new_screen,
            );
        }
        job.new_record.take_if(|(_, left)| *left == 0);
        if let Some(finished) = result.seen.finished_job.as_ref().filter(|finished| finished.job == Job::Make)
        {
            if finished.is_first {
                self.kinds_made += 1;
                self.first_records.push(finished.word.clone());
            }
            if is_first_try || job.begun.is_some() {
                let moves = if finished.is_first { MOVES_ON_RECORD } else { MOVES_ON_LATER_RECORD };
                job.new_record = Some((finished.word.clone(), moves));
            }
        }
        let may_choose = matches!(made.action.gesture, Gesture::Click | Gesture::Key { .. });
        job.has_chosen_tool = is_first_try && may_choose && !result.seen.altered.is_empty();
        job.has_chosen_file = is_first_try && made.action.gesture == Gesture::Upload && !result.seen.wrote;
        job.has_searched &= !result.seen.loaded && made.intent != MoveIntent::ClearSearch;
        job.may_stay = made.kind == MoveKind::Return;
        job.follows_link = matches!(made.intent, MoveIntent::OpenArea | MoveIntent::Navigate);
        job.begun = is_first_try.then_some(made.intent);
        self.exports += u32::from(made.intent == MoveIntent::Export);
        self.sortings += u32::from(made.intent == MoveIntent::Sort);
        self.odd_searches += u32::from(made.intent == MoveIntent::SearchOddValue);
    }
}

fn sends_file(snapshot: &Snapshot, button: Handle) -> bool {
    let has_file =
        |form| snapshot.subtree(form).any(|(_, field)| field.role == Role::File && !field.value.is_empty());
    snapshot[button].submits && snapshot.enclosing(button, Role::Form).is_some_and(has_file)
}
