//! Decides which screens are home. An episode's first screen is, and so is the page under a dialog that greets.

use statewalk_ui::Digest;

use crate::ObservedScreen;

#[derive(Clone, Copy, Debug, Default)]
pub enum HomeTracker {
    #[default]
    Starting,
    /// Only modal dialogs have been shown, at this address.
    Greeted(Digest),
    Over,
}

impl HomeTracker {
    /// Takes the episode's next screen, and returns whether it is home.
    pub fn is_home(&mut self, observed: &ObservedScreen) -> bool {
        self.advance(Digest::of(&observed.snapshot.url), observed.snapshot.modal().is_some())
    }

    pub(super) fn advance(&mut self, address: Digest, is_modal: bool) -> bool {
        let (is_home, goes_on) = match *self {
            Self::Starting => (true, is_modal),
            Self::Greeted(first) => (first == address && !is_modal, first == address && is_modal),
            Self::Over => (false, false),
        };
        *self = if goes_on { Self::Greeted(address) } else { Self::Over };
        is_home
    }
}
