//! Reads one snapshot: gives its widgets identities, marks its noise, and lists the actions that it offers.

pub mod identity;
pub mod menus;
pub mod noise;
mod offers;
mod route;
pub mod rows;
mod similarity;

use statewalk_ui::text::{mask, words};
use statewalk_ui::{Action, Digest, Handle, Role, Snapshot, ValueClass, Widget, WidgetFlag};

use crate::abstraction::equivalence::StateSignature;
use crate::abstraction::signature::{ScreenSignature, titles};
use crate::records::own_words;
use crate::{EventId, ScreenId, StateEquivalence, StateId};
use identity::identify;
use noise::NoiseFilter;

pub use identity::WidgetIdentity;
pub use offers::{OfferedAction, offers};
pub use route::Route;
pub use similarity::SimilarityWeights;

/// A snapshot, with the screen and state that it shows and the identity of each widget.
pub struct ObservedScreen {
    pub snapshot: Snapshot,
    pub screen: ScreenId,
    pub state: StateId,
    /// The state after the splits that have been made so far.
    pub part: StateId,
    /// The text that is not noise, with each number as 0, 1 or many. It may reveal state that no control shows.
    pub wording: Digest,
    /// The exact text that is not noise.
    pub text: Digest,
    pub(crate) identities: Vec<WidgetIdentity>,
    pub(crate) unsplit_state: StateId,
    /// Whether ids and classes last from one load to the next.
    pub has_steady_hints: bool,
    noisy: Vec<bool>,
}

impl ObservedScreen {
    pub(crate) fn new(
        snapshot: Snapshot,
        noise: &NoiseFilter,
        equivalence: StateEquivalence,
        place: impl FnOnce(ScreenSignature, StateSignature) -> (ScreenId, StateId),
    ) -> Self {
        let noisy = noise.marks(&snapshot);
        let identities = identify(&snapshot, &noisy, !noise.hints_vary);
        let (screen, state) = place(
            ScreenSignature::of(&snapshot, &identities, &noisy, noise),
            equivalence.signature(&snapshot, &identities),
        );
        let (mut wording, mut text) = (Digest::default(), Digest::default());
        let steady = snapshot.iter().filter(|(handle, widget)| !noisy[handle.0] && !widget.covered);
        for (handle, widget) in steady {
            text = text.text(&widget.name);
            if !identities[handle.0].repeats && !widget.name.is_empty() {
                wording = wording.and(coarse(&widget.name));
            }
        }
        Self {
            state,
            part: state,
            unsplit_state: state,
            has_steady_hints: !noise.hints_vary,
            snapshot,
            screen,
            wording,
            text,
            identities,
            noisy,
        }
    }

    pub fn identity(&self, handle: Handle) -> &WidgetIdentity {
        &self.identities[handle.0]
    }

    /// Whether the widget's name changes with no action, or between loads.
    pub fn is_noise(&self, handle: Handle) -> bool {
        self.noisy[handle.0]
    }

    /// Whether both are the same state, and a person would see no difference except for noise.
    pub fn reads_as(&self, other: &Self) -> bool {
        let (these, those) = (self.snapshot.widgets(), other.snapshot.widgets());
        let is_alike = |(place, (this, that)): (usize, (&Widget, &Widget))| {
            (this.name == that.name || self.noisy[place] || other.noisy[place])
                && (&this.value, this.covered, WidgetFlag::of(this))
                    == (&that.value, that.covered, WidgetFlag::of(that))
        };
        self.state == other.state
            && these.len() == those.len()
            && these.iter().zip(those).enumerate().all(is_alike)
    }

    /// The first made-up word in the widget's name, or in its row of the content.
    pub fn own_word_at(&self, handle: Handle) -> Option<&str> {
        let row = self.snapshot.enclosing(handle, Role::Row).filter(|_| self.identity(handle).repeats);
        self.snapshot.subtree(row.unwrap_or(handle)).find_map(|(_, widget)| own_words(&widget.name).next())
    }

    pub fn event(&self, action: &Action, class: ValueClass) -> EventId {
        EventId::of(&action.map(|&handle| self.identity(handle).control), class)
    }

    /// Whether the browser shows a text, a picture, another file or its own error page instead of a page of the app.
    pub fn is_file(&self) -> bool {
        self.snapshot.is_error_page() || !self.snapshot[Handle::ROOT].media_type.is_empty()
    }

    /// Returns the titles, from the most general to the most particular.
    pub fn titles(&self) -> Vec<&str> {
        titles(&self.snapshot, |handle| self.noisy[handle.0])
    }

    /// Returns what a person would call the screen.
    pub fn name(&self) -> &str {
        let titles = self.titles();
        let is_dialog = self.snapshot.modal().is_some();
        let title = if is_dialog { titles.first() } else { titles.last() };
        title.copied().unwrap_or(if is_dialog { "Dialog" } else { self.snapshot.title() })
    }
}

fn coarse(text: &str) -> Digest {
    let sizes = words(text).filter_map(|word| word.parse::<u64>().ok());
    sizes.fold(Digest::of(&mask(text)), |digest, size| digest.number(size.min(2)))
}
