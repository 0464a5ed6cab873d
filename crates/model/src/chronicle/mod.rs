//! A run as a planner learns from it: [`Move`]s, and what was in sight after each.
//!
//! Opening and closing a menu is no move. It only brings more into sight, so a chain of menus and its last event is one
//! move. A text that a goal wants in a field takes the place of what the run typed there: wherever that showed up
//! later, the goal's text would have.

mod moves;
mod parts;
mod sights;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use statewalk_diagnostic::Fault;
use statewalk_ui::{Action, Cause, Digest, Purpose, Record, Signal, ValueClass};

use crate::Scene;
use crate::asking::{Query, Search, Topic};

pub use moves::{Move, option_key};
pub use parts::{Layout, Part, Place};
pub use sights::{Sight, Sighting};

/// Places, parts, moves and sights go by their numbers, which stay as more is told.
#[derive(Default)]
pub struct Chronicle {
    pub places: Vec<Place>,
    pub parts: Vec<Part>,
    pub moves: Vec<Move>,
    pub sights: Vec<Arc<Sight>>,
    pub chapters: Vec<Chapter>,
    pub asked: Vec<Asked>,
    place_numbers: HashMap<Digest, usize>,
    part_numbers: HashMap<Digest, usize>,
    move_numbers: HashMap<Digest, usize>,
    sight_numbers: HashMap<Arc<Sight>, usize>,
    /// For each control of a row, how many rows have a part of their own.
    rows: HashMap<Digest, usize>,
    /// Each text of a goal, and the first that the run typed in its place, masked. A row that holds one is the other's.
    aliases: BTreeMap<String, String>,
}

/// A query of the goals.
pub struct Asked {
    pub query: Query,
    /// Those that it has named.
    pub parts: BTreeSet<usize>,
    search: Search,
}

pub struct Chapter {
    pub is_from_reset: bool,
    /// Whether it was no part of the stored run.
    pub is_live: bool,
    /// The first has no move.
    pub moments: Vec<Moment>,
}

#[derive(Default)]
pub struct Moment {
    pub made: Option<usize>,
    /// Whether that left a dialog without keeping its edits.
    pub discards: bool,
    /// Never empty. Of two that differ, the later counts.
    pub sights: Vec<usize>,
}

/// Where one worker stands.
#[derive(Default)]
pub struct Pen {
    here: Option<(usize, Arc<Scene>)>,
    /// With the address that it had.
    page: Option<(usize, String)>,
    dialogs: Vec<usize>,
    has_edits: bool,
    /// Each text of a goal, and what was last typed in its place.
    stand_ins: Vec<(String, String)>,
    /// By part, what was last typed there as a value that is not valid.
    odd: HashMap<usize, String>,
}

impl Chronicle {
    pub fn new<'q>(queries: impl IntoIterator<Item = &'q Query>) -> Self {
        let mut chronicle = Self::default();
        for query in queries {
            if !chronicle.asked.iter().any(|known| known.query.asks_as(query)) {
                chronicle.asked.push(Asked {
                    query: query.clone(),
                    parts: BTreeSet::new(),
                    search: Search::default(),
                });
            }
        }
        chronicle
    }

    pub fn number_of(&self, query: &Query) -> usize {
        self.asked.iter().position(|known| known.query.asks_as(query)).expect("it was told of every query")
    }

    /// What is wrong with a query that names nothing. A window may lie behind a control of its name that was never tried,
    /// and a text that a goal types may come to be a name.
    pub fn fault(&self, query: &Query) -> Option<Fault> {
        let mut untried =
            self.moves.iter().filter(|made| !made.is_tried).filter_map(|made| made.action.target);
        let may_open = untried.any(|part| query.names_window_after(&self.parts[part].name));
        let is_typed = self
            .parts
            .iter()
            .filter(|part| part.takes_text)
            .flat_map(|part| &part.wanted)
            .any(|text| !query.quoting(text, "").asks_as(query));
        self.asked[self.number_of(query)].search.fault(query).filter(|_| !may_open && !is_typed)
    }

    /// Whether the query speaks of controls wherever they are, and not of what is in sight.
    pub fn is_of_parts(&self, asked: usize) -> bool {
        let Asked { query, parts, .. } = &self.asked[asked];
        match query.topic() {
            Topic::Enabled | Topic::Checked | Topic::Value(_) | Topic::Used => true,
            Topic::Visible => {
                !parts.is_empty() && parts.iter().all(|&part| self.parts[part].opener.is_some())
            }
            Topic::Count(..) | Topic::Place | Topic::Window | Topic::View => false,
        }
    }

    /// What the pen's worker has in sight.
    pub fn sight(&self, pen: &Pen) -> Option<Arc<Sight>> {
        let moment = self.chapters[pen.here.as_ref()?.0].moments.last()?;
        Some(Arc::clone(&self.sights[*moment.sights.last()?]))
    }

    /// After a reset, on the app.
    pub fn begin(&mut self, scene: Arc<Scene>) -> Pen {
        self.open(scene, true, true)
    }

    fn open(&mut self, scene: Arc<Scene>, is_from_reset: bool, is_live: bool) -> Pen {
        let (mut pen, chapter) = (Pen::default(), self.chapters.len());
        self.chapters.push(Chapter { is_from_reset, is_live, moments: vec![Moment::default()] });
        self.see(&mut pen, chapter, scene);
        pen
    }

    /// Returns the move, unless the step only opened or closed a menu. With no scene, the app has hung or crashed.
    pub fn step(
        &mut self,
        pen: &mut Pen,
        action: &Action,
        class: ValueClass,
        after: Option<Arc<Scene>>,
    ) -> Option<usize> {
        let (chapter, before) = pen.here.take()?;
        let made = self.note_move(pen, &before, action, class, after.as_deref());
        let Some(after) = after else {
            made.into_iter().for_each(|made| self.moves[made].fails = true);
            return made;
        };
        let dialog = pen.dialogs.last().copied();
        self.chapters[chapter].moments.extend(made.map(|_| Moment { made, ..Moment::default() }));
        self.see(pen, chapter, after);
        let (made, has_left) = (made?, dialog.is_some_and(|dialog| !pen.dialogs.contains(&dialog)));
        self.chapters[chapter].moments.last_mut()?.discards =
            has_left && pen.has_edits && self.moves[made].cancels;
        pen.has_edits =
            dialog.is_some() && !pen.dialogs.is_empty() && (pen.has_edits || self.moves[made].edits);
        Some(made)
    }

    pub(crate) fn record(&mut self, pen: &mut Pen, record: &Record, scene: Option<Arc<Scene>>) {
        let chapter = pen.here.as_ref().map(|(chapter, _)| *chapter);
        match (&record.cause, chapter, scene) {
            (Cause::Act { action, class }, Some(_), scene) if record.purpose != Purpose::SignIn => {
                let Some(made) = self.step(pen, action, *class, scene) else { return };
                self.moves[made].writes |=
                    record.signals.iter().any(|signal| matches!(signal, Signal::Wrote { .. }));
                self.moves[made].fails |=
                    record.signals.iter().any(|signal| matches!(signal, Signal::Exception { .. }));
            }
            (.., None) => *pen = Pen::default(),
            (Cause::Reset(_), _, Some(scene)) => *pen = self.open(scene, true, false),
            (Cause::Wait, Some(chapter), Some(scene)) => self.see(pen, chapter, scene),
            (_, chapter, Some(scene)) => {
                // What signing in has led to is the start, and not the form before it.
                let unused = chapter
                    .map(|chapter| &mut self.chapters[chapter])
                    .filter(|chapter| chapter.moments.len() == 1);
                let is_from_reset = unused.is_some_and(|chapter| std::mem::take(&mut chapter.is_from_reset));
                *pen = self.open(scene, is_from_reset, false);
            }
        }
    }
}
