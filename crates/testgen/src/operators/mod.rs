//! A planner's operators, learned from a [`Chronicle`].
//!
//! A fact about a control keeps its last value while that is out of sight. The timeline credits each change to one
//! move, a small decision tree finds the conditions under which a move makes it, and the result is written as PDDL.
//! All of it is a guess until a plan has worked on the app.

mod amending;
mod domain;
mod facts;
mod goals;
mod induction;
mod names;
mod timeline;
mod tree;

use fixedbitset::FixedBitSet;
use statewalk_model::chronicle::Chronicle;

pub use amending::Amendments;
pub use domain::Written;
use facts::Facts;
pub(crate) use facts::Kind;
use induction::Behaviour;
use names::Names;
use timeline::Timeline;

pub struct Operators {
    facts: Facts,
    names: Names,
    start: FixedBitSet,
    /// By move. One that no plan may make has none.
    behaviours: Vec<Option<Behaviour>>,
}

/// How many operators there are at each level of the hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Census {
    /// With one for each event, those that open menus too.
    pub events: usize,
    /// Those of the pages. Each holds the menus that lead to its event.
    pub system_interaction: usize,
    /// One for each modal dialog.
    pub dialogs: usize,
}

impl Operators {
    /// Where the server `keeps_data`, a reset need not bring back what was seen after another.
    pub fn learn(chronicle: &Chronicle, keeps_data: bool) -> Self {
        let facts = Facts::of(chronicle);
        let timeline = Timeline::of(chronicle, &facts, keeps_data);
        let behaviours = induction::induce(chronicle, &facts, &timeline);
        Self { names: Names::of(chronicle), facts, start: timeline.start, behaviours }
    }

    pub fn census(&self, chronicle: &Chronicle) -> Census {
        let of_pages = self.known().filter(|(made, behaviour)| {
            chronicle.moves[*made].places.iter().any(|&place| !chronicle.places[place].is_dialog)
                && !behaviour.invokes()
        });
        Census {
            events: self.known().count() + chronicle.parts.iter().filter(|part| part.opens_menu).count(),
            system_interaction: of_pages.count(),
            dialogs: chronicle.places.iter().filter(|place| place.is_dialog).count(),
        }
    }

    fn known(&self) -> impl Iterator<Item = (usize, &Behaviour)> {
        self.behaviours.iter().enumerate().filter_map(|(made, behaviour)| Some((made, behaviour.as_ref()?)))
    }

    /// How often the move was made where it could work, and whether it then did anything.
    pub(crate) fn experience(&self, made: usize) -> Option<(usize, bool)> {
        self.behaviours.get(made)?.as_ref().map(|behaviour| (behaviour.tries, behaviour.does_anything()))
    }

    /// Whether the move leaves the page and its dialogs as they are.
    pub(crate) fn stays(&self, made: usize) -> bool {
        self.behaviours[made].as_ref().is_some_and(Behaviour::stays)
    }

    /// Whether the part had been seen when they were learned.
    pub(crate) fn knows(&self, part: usize) -> bool {
        part < self.names.parts.len()
    }

    pub(crate) fn kinds(&self) -> &[Kind] {
        &self.facts.kinds
    }

    pub fn name(&self, made: usize) -> &str {
        &self.names.moves[made]
    }
}
