//! Holds a run as a planner learns from it: [`PlannerMove`]s, and what was visible after each.
//!
//! Opening or closing a menu is not a move. It only makes more visible, so a chain of menus and its last event are one
//! move. A text that a goal wants in a field stands in for what the run typed there: wherever the typed text showed up
//! later, the goal's text would have.

mod controls;
mod planner_move;
mod visible_state;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use indexmap::IndexSet;
use statewalk_diagnostic::Diagnostic;
use statewalk_ui::{Action, Digest, ObservationCause, TraceEntry, ValueClass};

use crate::ObservedScreen;
use crate::log::LogEntry;
use crate::queries::{NameLookup, Query, QueryTopic};

pub use controls::{ControlLayout, PageOrDialog, PlannerControl};
pub use planner_move::{PlannerMove, option_key};
pub use visible_state::{ControlReading, VisibleState};

/// Places, controls, moves and states are referred to by index. Their indices stay the same as the history grows.
#[derive(Default)]
pub struct MoveHistory {
    pub places: Vec<PageOrDialog>,
    pub controls: Vec<PlannerControl>,
    pub moves: Vec<PlannerMove>,
    pub states: IndexSet<Arc<VisibleState>>,
    pub episodes: Vec<MoveEpisode>,
    pub queries: Vec<GoalQuery>,
    place_numbers: HashMap<Digest, usize>,
    control_numbers: HashMap<Digest, usize>,
    move_numbers: HashMap<Digest, usize>,
    /// For each control of a row, this counts the rows that have a planner's control of their own.
    rows: HashMap<Digest, usize>,
    /// Maps each text of a goal to the first text that was typed in its place, masked. Both name the same row.
    aliases: BTreeMap<String, String>,
}

pub struct GoalQuery {
    pub query: Query,
    /// The controls that the query has matched.
    pub controls: BTreeSet<usize>,
    search: NameLookup,
}

pub struct MoveEpisode {
    pub is_from_reset: bool,
    /// Whether it was taken after the stored run.
    pub is_live: bool,
    /// The first result is the start, which has no move.
    pub results: Vec<MoveResult>,
}

#[derive(Default)]
pub struct MoveResult {
    pub made: Option<usize>,
    /// Whether the move left a dialog without keeping its edits.
    pub discards: bool,
    /// There is at least one state. Where two differ, the later one counts.
    pub states: Vec<usize>,
}

/// One worker's position in the history.
#[derive(Default)]
pub struct HistoryCursor {
    here: Option<(usize, Arc<ObservedScreen>)>,
    /// The page, and the address that it had.
    page: Option<(usize, String)>,
    dialogs: Vec<usize>,
    has_edits: bool,
    /// Each text of a goal, and what was last typed in its place.
    substitutes: Vec<(String, String)>,
    /// For each control, the last invalid value that was typed there.
    odd: HashMap<usize, String>,
}

impl MoveHistory {
    pub fn new<'q>(queries: impl IntoIterator<Item = &'q Query>) -> Self {
        let mut history = Self::default();
        for query in queries {
            if !history.queries.iter().any(|known| known.query.asks_as(query)) {
                let (controls, search) = Default::default();
                history.queries.push(GoalQuery { query: query.clone(), controls, search });
            }
        }
        history
    }

    pub fn number_of(&self, query: &Query) -> usize {
        self.queries.iter().position(|known| known.query.asks_as(query)).expect("it was told of every query")
    }

    /// Returns the error for a query that matches nothing. There is none if an untried control of that name may open
    /// the window, or if a text that a goal types may become the name. Nor is there for a control that an untried move
    /// may yet show, unless its name looks like a slip for one that is known.
    pub fn fault(&self, query: &Query) -> Option<Diagnostic> {
        let mut untried =
            self.moves.iter().filter(|made| !made.is_tried).filter_map(|made| made.action.target);
        let lookup = &self.queries[self.number_of(query)].search;
        let is_control = matches!(query.topic(), QueryTopic::Used | QueryTopic::Enabled);
        let may_show = is_control && untried.clone().next().is_some() && !lookup.is_misspelt(query);
        let may_open = untried.any(|control| query.names_window_after(&self.controls[control].name));
        let fields = self.controls.iter().filter(|control| control.takes_text);
        let is_typed =
            fields.flat_map(|field| &field.wanted).any(|text| !query.quoting(text, "").asks_as(query));
        if may_show || may_open || is_typed { None } else { lookup.fault(query) }
    }

    /// Whether the query is about controls wherever they are, rather than about what is visible.
    pub fn is_of_controls(&self, asked: usize) -> bool {
        let GoalQuery { query, controls, .. } = &self.queries[asked];
        let is_in_menu = |&control: &usize| self.controls[control].opener.is_some();
        match query.topic() {
            QueryTopic::Enabled | QueryTopic::Checked | QueryTopic::Value(_) | QueryTopic::Used => true,
            QueryTopic::Visible => !controls.is_empty() && controls.iter().all(is_in_menu),
            QueryTopic::Count(..) | QueryTopic::Place | QueryTopic::Window | QueryTopic::View => false,
        }
    }

    pub fn visible_state(&self, cursor: &HistoryCursor) -> Option<Arc<VisibleState>> {
        let result = self.episodes[cursor.here.as_ref()?.0].results.last()?;
        Some(Arc::clone(&self.states[*result.states.last()?]))
    }

    /// Starts a live episode after a reset.
    pub fn begin(&mut self, observed: Arc<ObservedScreen>) -> HistoryCursor {
        self.open(observed, true, true)
    }

    fn open(&mut self, observed: Arc<ObservedScreen>, is_from_reset: bool, is_live: bool) -> HistoryCursor {
        let (mut cursor, episode) = (HistoryCursor::default(), self.episodes.len());
        self.episodes.push(MoveEpisode { is_from_reset, is_live, results: vec![MoveResult::default()] });
        self.see(&mut cursor, episode, observed);
        cursor
    }

    /// Returns the move, unless the step only opened or closed a menu. No screen means that the app hung or crashed.
    pub fn step(
        &mut self,
        cursor: &mut HistoryCursor,
        action: &Action,
        class: ValueClass,
        after: Option<Arc<ObservedScreen>>,
    ) -> Option<usize> {
        let (episode, before) = cursor.here.take()?;
        let made = self.note_move(cursor, &before, action, class, after.as_deref());
        let Some(after) = after else {
            made.into_iter().for_each(|made| self.moves[made].fails = true);
            return made;
        };
        let dialog = cursor.dialogs.last().copied();
        self.episodes[episode].results.extend(made.map(|_| MoveResult { made, ..MoveResult::default() }));
        self.see(cursor, episode, after);
        let (made, has_left) = (made?, dialog.is_some_and(|dialog| !cursor.dialogs.contains(&dialog)));
        self.episodes[episode].results.last_mut()?.discards =
            has_left && cursor.has_edits && self.moves[made].cancels;
        cursor.has_edits =
            dialog.is_some() && !cursor.dialogs.is_empty() && (cursor.has_edits || self.moves[made].edits);
        Some(made)
    }

    /// Adds an entry while the log is being written. A goal's queries depend on what has been typed so far, and need
    /// the whole snapshot, which the log does not keep.
    pub(crate) fn add_entry(
        &mut self,
        cursor: &mut HistoryCursor,
        entry: &LogEntry,
        line: &TraceEntry,
        observed: Option<Arc<ObservedScreen>>,
    ) {
        let episode = cursor.here.as_ref().map(|(episode, _)| *episode);
        match (&line.cause, episode, observed) {
            (ObservationCause::Act { action, class }, Some(_), observed) if !entry.is_sign_in => {
                let Some(made) = self.step(cursor, action, *class, observed) else { return };
                self.moves[made].writes |= entry.wrote;
                self.moves[made].fails |= entry.threw;
            }
            (.., None) => *cursor = HistoryCursor::default(),
            (ObservationCause::Reset(_), _, Some(observed)) => *cursor = self.open(observed, true, false),
            (ObservationCause::Wait, Some(episode), Some(observed)) => self.see(cursor, episode, observed),
            (_, episode, Some(observed)) => {
                // The start is the screen that signing in has led to, and not the form before it.
                let last = episode.map(|episode| &mut self.episodes[episode]);
                let unused = last.filter(|episode| episode.results.len() == 1);
                let is_from_reset = unused.is_some_and(|episode| std::mem::take(&mut episode.is_from_reset));
                *cursor = self.open(observed, is_from_reset, false);
            }
        }
    }
}
