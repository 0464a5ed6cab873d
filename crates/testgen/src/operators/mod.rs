//! A planner's operators, learned from a [`MoveHistory`].
//!
//! A fact about a control keeps its last value while that is out of sight. The timeline credits each change to one
//! move, a small decision tree finds the conditions under which a move makes it, and the result is written as PDDL.
//! All of it is a guess until a plan has worked on the app.

mod domain;
mod edits;
mod facts;
mod goals;
mod induction;
mod names;
mod timeline;
mod tree;

use fixedbitset::FixedBitSet;
use statewalk_model::moves::MoveHistory;

pub use domain::LearnedDomain;
pub use edits::DomainEdits;
pub(crate) use facts::FactKind;
use facts::FactTable;
use induction::MoveRules;
use names::PddlNames;
use timeline::FactTimeline;

pub struct LearnedOperators {
    facts: FactTable,
    names: PddlNames,
    start: FixedBitSet,
    /// By move. One that no plan may make has none.
    behaviours: Vec<Option<MoveRules>>,
}

/// How many operators there are at each level of the hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperatorCounts {
    /// With one for each event, those that open menus too.
    pub events: usize,
    /// Those of the pages. Each holds the menus that lead to its event.
    pub system_interaction: usize,
    /// One for each modal dialog.
    pub dialogs: usize,
}

impl LearnedOperators {
    /// Where the server `keeps_data`, a reset need not bring back what was seen after another.
    pub fn learn(history: &MoveHistory, keeps_data: bool) -> Self {
        let facts = FactTable::of(history);
        let timeline = FactTimeline::of(history, &facts, keeps_data);
        let behaviours = induction::induce(history, &facts, &timeline);
        Self { names: PddlNames::of(history), facts, start: timeline.start, behaviours }
    }

    pub fn census(&self, history: &MoveHistory) -> OperatorCounts {
        let of_pages = self.known().filter(|(made, behaviour)| {
            history.moves[*made].places.iter().any(|&place| !history.places[place].is_dialog)
                && !behaviour.invokes()
        });
        OperatorCounts {
            events: self.known().count()
                + history.controls.iter().filter(|control| control.opens_menu).count(),
            system_interaction: of_pages.count(),
            dialogs: history.places.iter().filter(|place| place.is_dialog).count(),
        }
    }

    fn known(&self) -> impl Iterator<Item = (usize, &MoveRules)> {
        self.behaviours.iter().enumerate().filter_map(|(made, behaviour)| Some((made, behaviour.as_ref()?)))
    }

    /// How often the move was made where it could work, and whether it then did anything.
    pub(crate) fn experience(&self, made: usize) -> Option<(usize, bool)> {
        self.behaviours.get(made)?.as_ref().map(|behaviour| (behaviour.tries, behaviour.does_anything()))
    }

    /// Whether the move leaves the page and its dialogs as they are.
    pub(crate) fn stays(&self, made: usize) -> bool {
        self.behaviours[made].as_ref().is_some_and(MoveRules::stays)
    }

    /// Whether the part had been seen when they were learned.
    pub(crate) fn knows(&self, control: usize) -> bool {
        control < self.names.controls.len()
    }

    pub(crate) fn kinds(&self) -> &[FactKind] {
        &self.facts.kinds
    }

    pub fn name(&self, made: usize) -> &str {
        &self.names.moves[made]
    }
}
