//! Learns a planner's operators from a [`MoveHistory`].
//!
//! A fact about a control keeps its last value while the control is not visible. The timeline credits each change to
//! one move. A small decision tree then finds the conditions under which a move makes that change, and the result is
//! written as PDDL. All of it is a guess until a plan has worked on the app.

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
pub(crate) use goals::clauses;
use induction::MoveRules;
use names::PddlNames;
use timeline::FactTimeline;

pub struct LearnedOperators {
    facts: FactTable,
    names: PddlNames,
    start: FixedBitSet,
    /// The rules of each move. A move that no plan may make has none.
    move_rules: Vec<Option<MoveRules>>,
}

/// The number of operators before and after they are grouped into a hierarchy.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct OperatorCounts {
    /// This counts every event, including those that open menus.
    pub before: usize,
    /// This counts the operators of pages and of dialogs. Each includes the menus that lead to its event.
    pub after: usize,
    /// Each modal dialog has one operator.
    #[serde(rename = "abstract")]
    pub dialogs: usize,
}

impl LearnedOperators {
    /// Where the server `keeps_data`, a reset need not bring back what was seen after another.
    pub fn learn(history: &MoveHistory, keeps_data: bool) -> Self {
        let facts = FactTable::of(history);
        let timeline = FactTimeline::of(history, &facts, keeps_data);
        let move_rules = induction::induce(history, &facts, &timeline);
        Self { names: PddlNames::of(history), facts, start: timeline.start, move_rules }
    }

    pub fn census(&self, history: &MoveHistory) -> OperatorCounts {
        let of_pages = self.known().filter(|(made, learned)| {
            history.moves[*made].places.iter().any(|&place| !history.places[place].is_dialog)
                && !learned.invokes()
        });
        let menus = history.controls.iter().filter(|control| control.opens_menu).count();
        let dialogs = history.places.iter().filter(|place| place.is_dialog).count();
        OperatorCounts { before: self.known().count() + menus, after: of_pages.count() + dialogs, dialogs }
    }

    fn known(&self) -> impl Iterator<Item = (usize, &MoveRules)> {
        self.move_rules.iter().enumerate().filter_map(|(made, learned)| Some((made, learned.as_ref()?)))
    }

    /// Returns how often the move was made where it could work, and whether it then did anything.
    pub(crate) fn experience(&self, made: usize) -> Option<(usize, bool)> {
        self.move_rules.get(made)?.as_ref().map(|learned| (learned.tries, learned.does_anything))
    }

    /// Whether the move leaves the page and its dialogs as they are.
    pub(crate) fn stays(&self, made: usize) -> bool {
        self.move_rules[made].as_ref().is_some_and(MoveRules::stays)
    }

    /// Whether the control had been seen when the operators were learned.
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
