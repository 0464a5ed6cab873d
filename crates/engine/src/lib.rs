//! All use of the app goes through this crate.
//!
//! A [`Session`] resets the app, takes one step on it, or waits for it. It signs in, refuses what the [`Guard`]
//! forbids, hides secrets, has the oracles judge each step, and records the step in the trace and the model.
//!
//! Three functions build on a session. [`follow`] takes the steps of a path, for replays, shrinking, tests and live
//! checks alike. [`make_move`] fills a form and sends it. [`probe`] and [`recheck`] take the further steps that an
//! oracle asks for. [`Experiments`] bring about the situations in which the oracles can tell whether data is kept.

mod app;
mod experiments;
mod follow;
pub mod forms;
mod guard;
mod history;
pub mod lists;
mod make_move;
mod moves;
mod observation;
mod oracles;
mod probe;
mod replay;
mod secrets;
mod server;
mod session;
mod settings;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use app::{App, EngineError, Launcher, ServerReset};
pub use experiments::{Experiment, Experiments, SpareScreen};
pub use follow::{
    FollowPolicy, FollowResult, FoundStep, ObservedAfter, PathEnd, PathObserver, STOPPED, follow, hindrance,
};
pub use forms::{Filling, without_tokens};
pub use guard::{Guard, forbidden, signs_out};
pub use history::{EditScope, HistoryStep, PathStep, StepHistory};
pub use make_move::make_move;
pub use moves::{
    Move, MoveIntent, MoveKind, MoveResult, drop_zones, has_address, intent_of_press, language_in_use, moves,
};
pub use observation::Observation;
pub use oracles::{CompletedMove, HARMLESS, KnownFailures, Oracle, SameFailure, oracle_of, rank_of};
pub use probe::{probe, probe_all, recheck};
pub use replay::{
    MOST_PICTURES, ReplayResult, ReplayVerdict, film, needs_moved_clock, new_failures, replay, reproduce,
};
pub use secrets::HIDDEN;
pub use server::{Server, is_bare};
pub use session::{PersonTurn, SeenFailure, Session, SessionMode, SessionStatus};
pub use settings::{Account, Avoid, Ignore, Settings, SignInStep};

pub type Result<T, E = EngineError> = std::result::Result<T, E>;

/// The random number generator. Every one is seeded from the run's seed.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// Ignores poisoning, since a worker's panic already reaches the caller when its thread is joined.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Declares regular expressions that ignore letter case and are compiled once. Commas join the parts of a long one.
#[macro_export]
macro_rules! wording {
    ($($(#[$doc:meta])* $name:ident = $($pattern:expr),+);+ $(;)?) => {$(
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(&["(?i)", $($pattern),+].concat()).expect("the pattern is fixed")
        });
    )+};
}
