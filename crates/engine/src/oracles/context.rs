//! What an oracle is told of the step that it judges, and what its probe may do.

use std::sync::Arc;

use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::text::mask;
use statewalk_ui::{Action, Failure, Gesture, Locator, Role, Signal, Snapshot};

use super::harmless::RecentRequests;
use crate::{HistoryStep, Move, Observation, Result, Settings};

/// The step that brought a signal.
#[derive(Default)]
pub struct SignalContext<'s> {
    /// All the signals of the step.
    pub signals: &'s [Signal],
    pub before: Option<&'s Snapshot>,
    /// A reset or a wait has none.
    pub action: Option<&'s Action>,
    /// There is nothing after a hang or a crash.
    pub after: Option<&'s Snapshot>,
    pub is_offline: bool,
    pub requests: RecentRequests,
}

impl SignalContext<'_> {
    /// The step in words and without its data, or else an empty text.
    pub fn step(&self) -> String {
        self.before.zip(self.action).map(|(before, action)| describe_step(before, action)).unwrap_or_default()
    }

    pub fn followed_link(&self) -> bool {
        let Some((before, action)) = self.before.zip(self.action) else { return false };
        let is_link = |target| before[target].role == Role::Link || !before[target].link.is_empty();
        action.gesture == Gesture::Click && action.target.is_some_and(is_link)
    }

    /// Whether the step brought a text that was not shown before.
    pub fn shows_new_text(&self) -> bool {
        let Some((before, after)) = self.before.zip(self.after) else { return false };
        let is_new = |text: &str| before.widgets().iter().all(|old| old.name != text);
        after.widgets().iter().any(|widget| !widget.is_control() && !widget.volatile && is_new(&widget.name))
    }
}

/// Says an action in words that are equal whatever it typed, and whichever row it was on.
pub fn describe_step(snapshot: &Snapshot, action: &Action) -> String {
    let mut step = action.map(|&handle| Locator { place: None, ..Locator::loose(snapshot, handle) });
    if let Gesture::Type { text, .. } = &mut step.gesture
        && !text.is_empty()
    {
        *text = "*".to_owned();
    }
    step.to_string()
}

/// A reset, a step or a wait, with the screen at which it has ended.
pub struct CompletedStep<'s> {
    /// A reset or a wait has none.
    pub taken: Option<&'s HistoryStep>,
    /// The steps since the reset, with that one.
    pub history: &'s [HistoryStep],
    pub seen: &'s Observation,
    pub after: &'s ObservedScreen,
    pub settings: &'s Settings,
}

impl CompletedStep<'_> {
    /// Whether it has brought up another page or screen.
    pub fn has_arrived(&self) -> bool {
        self.seen.loaded || self.taken.is_some_and(|taken| taken.before.screen != self.after.screen)
    }

    /// The last words of the screen's route, or the name of its dialog. Failures of one page share it, whatever its data.
    pub fn place(&self) -> String {
        let snapshot = &self.after.snapshot;
        let of_page = || Route::of(&snapshot.url).last_words().join("/");
        snapshot.modal().map_or_else(of_page, |dialog| mask(&snapshot[dialog].name))
    }
}

/// A move that exploring has made.
pub struct CompletedMove<'m> {
    pub before: &'m ObservedScreen,
    pub made: &'m Move,
    pub after: &'m ObservedScreen,
    /// The moves that could be made next.
    pub next_moves: &'m [Move],
}

/// Takes further steps on the app, and returns the failure if they show one.
pub type Probe = Box<dyn FnOnce(&mut dyn ProbedApp) -> Result<Option<Failure>>>;

/// The app as a probe uses it. A session asks the oracles, so they must not depend on the session in turn.
pub trait ProbedApp {
    /// What is shown. There is nothing after a hang or a crash.
    fn observed(&self) -> Option<Arc<ObservedScreen>>;

    fn settings(&self) -> &Settings;

    /// Makes one of the screen's moves. [`Move::on_screen`] gives a move that reloads, goes back or resizes.
    fn make(&mut self, chosen: &Move) -> Result<()>;

    /// Takes one step, unless the guard forbids it.
    fn act(&mut self, action: &Action) -> Result<Observation>;

    /// Waits for work that earlier steps left running.
    fn wait(&mut self) -> Result<()>;
}
