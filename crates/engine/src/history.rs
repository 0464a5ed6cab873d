//! Steps as they were taken, each with the screen on which it was taken.

use std::cmp::Reverse;
use std::iter::successors;
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use statewalk_model::words::Labels;
use statewalk_model::{ControlId, ObservedScreen, only_unfolds};
use statewalk_ui::{Action, Digest, Gesture, Handle, Locator, Path, Step, ValueClass, Widget};

use crate::moves::{MoveIntent, intent_of_press};

#[derive(Clone)]
pub struct HistoryStep {
    pub before: Arc<ObservedScreen>,
    pub action: Action,
    pub class: ValueClass,
    /// Whether the server may have kept something of it.
    pub wrote: bool,
    /// Whether it loaded a new page.
    pub loaded: bool,
}

/// A step of a path that is to be followed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PathStep {
    pub exact: Step,
    /// The same step with looser locators. It stands in where `exact` finds nothing.
    pub loose: Option<Step>,
    pub class: ValueClass,
}

impl PathStep {
    pub fn all(steps: &[Step]) -> Vec<Self> {
        steps.iter().cloned().map(Self::from).collect()
    }
}

impl From<Step> for PathStep {
    fn from(exact: Step) -> Self {
        Self { exact, loose: None, class: ValueClass::Valid }
    }
}

impl HistoryStep {
    pub fn step(&self) -> Step {
        self.action.located(&self.before.snapshot)
    }

    pub fn path_step(&self) -> PathStep {
        let loose = self.action.map(|&handle| Locator::loose(&self.before.snapshot, handle));
        PathStep { loose: Some(loose), ..self.step().into() }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.control() == other.control()
            && discriminant(&self.action.gesture) == discriminant(&other.action.gesture)
    }

    pub fn control(&self) -> Option<ControlId> {
        self.action.target.map(|target| self.before.identity(target).control)
    }

    pub fn target(&self) -> Option<&Widget> {
        self.action.target.map(|target| &self.before.snapshot[target])
    }

    /// The widget that it clicked once.
    pub fn clicked(&self) -> Option<Handle> {
        self.action.target.filter(|_| self.action.gesture == Gesture::Click)
    }

    /// Whether it clicked a control with one of these labels.
    pub fn clicks(&self, labels: Labels) -> bool {
        self.clicked().is_some_and(|target| labels.are_in(&self.before.snapshot[target].name))
    }

    /// The made-up word that it typed.
    pub fn typed_word(&self) -> Option<&str> {
        match &self.action.gesture {
            Gesture::Type { fresh, .. } => fresh.as_deref(),
            _ => None,
        }
    }

    /// What a person would mean by it, if it is a click.
    pub fn intent(&self) -> MoveIntent {
        self.clicked().map_or(MoveIntent::Other, |target| intent_of_press(&self.before, target))
    }

    pub fn edits(&self) -> bool {
        let on_field = self.action.target.is_some_and(|target| self.before.snapshot[target].role.is_field());
        on_field && !matches!(self.action.gesture, Gesture::Key { .. })
    }

    /// Whether the step could be taken on another screen too.
    pub fn is_possible_on(&self, observed: &ObservedScreen) -> bool {
        match self.action.target {
            Some(target) => find_widget(observed, widget_key(&self.before, target))
                .is_some_and(|same| observed.snapshot[same].is_usable()),
            None => observed.screen == self.before.screen,
        }
    }
}

/// Tells one widget from all others, on any screen.
pub fn widget_key(observed: &ObservedScreen, handle: Handle) -> Digest {
    let identity = observed.identity(handle);
    // "Digit 1" and "Digit 2" are one control, since numbers are masked.
    let is_one_of_numbered_fields = || {
        let widget = &observed.snapshot[handle];
        let shares_control = |(other, _): (Handle, &Widget)| {
            other != handle && observed.identity(other).control == identity.control
        };
        widget.role.is_field()
            && widget.name.contains(char::is_numeric)
            && observed.snapshot.iter().any(shares_control)
    };
    if identity.repeats || is_one_of_numbered_fields() {
        identity.control.0.and(identity.instance)
    } else {
        identity.control.0
    }
}

/// The uncovered widget that has this key.
pub fn find_widget(observed: &ObservedScreen, wanted: Digest) -> Option<Handle> {
    let uncovered = observed.snapshot.iter().filter(|(_, widget)| !widget.covered);
    uncovered.map(|(handle, _)| handle).find(|&handle| widget_key(observed, handle) == wanted)
}

/// Which of the entries into fields count among a step's causes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditScope {
    None,
    /// Those made since its screen last came up.
    ThisVisit,
    /// The valid ones of any visit to its screen, which the app may have remembered.
    Ever,
}

/// The steps since a reset.
#[derive(Clone, Default)]
pub struct StepHistory(pub Vec<HistoryStep>);

impl StepHistory {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn path(&self) -> Path {
        self.0.iter().map(HistoryStep::step).collect()
    }

    /// The steps with these indices, as a path to follow.
    pub fn path_steps(&self, indices: impl IntoIterator<Item = usize>) -> Vec<PathStep> {
        indices.into_iter().map(|index| self.0[index].path_step()).collect()
    }

    /// The indices of step `last`, of the step that made it possible, and so on back to the start, in the
    /// order in which to take them.
    pub fn causes(&self, last: usize, edits: EditScope) -> Vec<usize> {
        let start = &self.0[0].before;
        let cause_of = |&index: &usize| {
            let step = &self.0[index];
            let lacks = |observed: &ObservedScreen| {
                !step.is_possible_on(observed)
                    || (edits != EditScope::None && observed.screen != step.before.screen)
            };
            let cause = self.0[..index].iter().rposition(|earlier| lacks(&earlier.before))?;
            lacks(start).then_some(cause)
        };
        let chain = successors(Some(last), cause_of).collect_vec().into_iter().rev();
        chain.flat_map(|index| self.edits_before(index, edits).into_iter().chain([index])).unique().collect()
    }

    /// The last edit of each field on the screen of step `index`.
    fn edits_before(&self, index: usize, edits: EditScope) -> Vec<usize> {
        let is_there = |&earlier: &usize| self.0[earlier].before.screen == self.0[index].before.screen;
        let within = (0..index).rev().take_while(|earlier| {
            edits == EditScope::Ever || (edits == EditScope::ThisVisit && is_there(earlier))
        });
        let is_kept = |&earlier: &usize| {
            self.0[earlier].edits()
                && (edits != EditScope::Ever || self.0[earlier].class == ValueClass::Valid)
        };
        let kept = within.filter(is_there).filter(is_kept);
        let mut last = kept.unique_by(|&earlier| self.0[earlier].control()).collect_vec();
        last.reverse();
        last
    }

    /// Whether the steps end on the screen where they began, and the next could have been taken at once.
    pub fn is_round_trip(&self, steps: &Range<usize>) -> bool {
        let (first, next) = (&self.0[steps.start].before, &self.0[steps.end]);
        next.before.screen == first.screen && next.is_possible_on(first)
    }

    /// From each step, the shortest and the longest round trip. The longest of all come first.
    pub fn round_trips(&self) -> Vec<Range<usize>> {
        let mut trips = Vec::new();
        for start in 0..self.len() {
            let mut ends = (start + 1..self.len()).filter(|&end| self.is_round_trip(&(start..end)));
            trips.extend(ends.next().into_iter().chain(ends.next_back()).map(|end| start..end));
        }
        trips.sort_by_key(|trip| Reverse(trip.len()));
        trips
    }

    /// The indices that are left without the menus that were opened only to be read.
    pub fn without_glances(&self) -> Vec<usize> {
        let mut kept: Vec<usize> = Vec::new();
        for (index, taken) in self.0.iter().enumerate().rev() {
            let is_needless = kept.last().is_some_and(|&next| self.0[next].is_possible_on(&taken.before));
            if !is_needless || !only_unfolds(&taken.before.snapshot, &taken.action) {
                kept.push(index);
            }
        }
        kept.reverse();
        kept
    }

    /// The indices that are left when every round trip is cut out. `sameness` says when a trip is round.
    pub fn without_loops(&self, sameness: impl Fn(&ObservedScreen) -> Digest) -> Vec<usize> {
        let marks: Vec<Digest> = self.0.iter().map(|taken| sameness(&taken.before)).collect();
        let last_like = |index: usize| marks.iter().rposition(|mark| Some(mark) == marks.get(index));
        successors(last_like(0), |&index| last_like(index + 1)).collect()
    }
}
