//! The oracles, which decide what is a failure. Each kind of failure has one, in a file of its own.
//!
//! To add a kind, write a type that implements [`Oracle`] and `Default`, and add one line to the list below. Exploring,
//! shrinking, `replay`, `test` and the reports then know it.

mod context;
mod failures;
mod harmless;
mod mangling;
mod notes;
mod suspicion;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::LazyLock;

use dyn_clone::DynClone;
use statewalk_ui::text::status_in;
use statewalk_ui::{Failure, FailureKind, Note, Signal};

pub use context::{CompletedMove, CompletedStep, Probe, ProbedApp, SignalContext, describe_step};
pub use failures::{KnownFailures, SameFailure, failure};
pub use harmless::HARMLESS;
use harmless::RecentRequests;
pub use suspicion::Suspicion;

/// Declares each oracle's module, and lists the oracles as they are before any step.
macro_rules! register {
    ($($module:ident :: $oracle:ident,)+) => {
        $(mod $module;)+

        fn registered() -> Vec<Box<dyn Oracle>> {
            vec![$(Box::<$module::$oracle>::default()),+]
        }
    };
}

register! {
    crash::CrashOracle,
    hang::HangOracle,
    exception::ExceptionOracle,
    http::HttpOracle,
    dead_end::DeadEndOracle,
    property::PropertyOracle,
    lost_data::LostDataOracle,
    mangled_text::MangledTextOracle,
    inconsistent::InconsistencyOracle,
    leaked_text::LeakedTextOracle,
    layout::LayoutOracle,
    dead_control::DeadControlOracle,
    console_error::ConsoleErrorOracle,
}

/// Knows one kind of failure. Each worker has its own copy. Only `kind` and one way of judging are needed.
pub trait Oracle: DynClone + Send + Sync {
    fn kind(&self) -> FailureKind;

    /// Is called before each reset.
    fn begin_episode(&mut self) {}

    /// Judges one thing that the driver has reported, such as an exception or a bad answer.
    fn judge_signal(&self, _signal: &Signal, _context: &SignalContext<'_>) -> Option<SignalVerdict> {
        None
    }

    /// Judges the screen at which a reset, a step or a wait has ended, after any signing in.
    fn judge_step(&mut self, _step: &CompletedStep<'_>) -> Vec<Failure> {
        Vec::new()
    }

    /// Looks at the same screen for failures that raise no error. Each counts only once its recheck has shown it too.
    fn suspect_step(&mut self, _step: &CompletedStep<'_>) -> Vec<Suspicion> {
        Vec::new()
    }

    /// Whether exploring should run the probe after this move. A replay and a test run it after their last step.
    fn suspects(&mut self, _made: &CompletedMove<'_>) -> bool {
        false
    }

    /// The further steps, such as a reload, that turn a suspicion into a failure or clear it.
    fn probe(&self) -> Option<Probe> {
        None
    }

    /// Whether two failures of this kind are the same although their ids differ. Equal ids always are.
    fn is_same(&self, _one: &Failure, _other: &Failure) -> bool {
        false
    }

    /// Whether the failure must not be reported yet, because its cause may lie in the user's settings.
    fn is_provisional(&self, _failure: &Failure) -> bool {
        false
    }

    /// Whether the failure raises no error, and is told only from what the app does with its data.
    fn is_silent(&self) -> bool {
        false
    }

    /// Whether the failure counts only if a replay shows it again. A busy machine or another user can look like it.
    fn needs_replay(&self) -> bool {
        self.is_silent()
    }

    /// Whether the failure is the server's. A moved clock cannot cause it, and it cannot show without a session.
    fn judges_server(&self) -> bool {
        false
    }

    /// Whether the failure is dropped when the same step has one of another kind, which it probably repeats.
    fn repeats_others(&self) -> bool {
        false
    }
}

dyn_clone::clone_trait_object!(Oracle);

pub enum SignalVerdict {
    Failure(Failure),
    /// It is worth knowing, and fails nothing.
    Note(Note),
}

static REGISTERED: LazyLock<Vec<Box<dyn Oracle>>> = LazyLock::new(registered);

/// The kinds of failure, the gravest first.
pub fn kinds() -> impl Iterator<Item = FailureKind> {
    REGISTERED.iter().map(|oracle| oracle.kind())
}

/// Reports list findings by this number, which is the kind's place in the list of oracles.
pub fn rank_of(kind: FailureKind) -> usize {
    kinds().take_while(|&other| other != kind).count()
}

/// The oracle of a kind, as it is before any step. A stored file may name a kind that has none.
pub fn oracle_of(kind: FailureKind) -> Option<&'static dyn Oracle> {
    REGISTERED.iter().map(Box::as_ref).find(|oracle| oracle.kind() == kind)
}

pub fn repeats_others(failure: &Failure) -> bool {
    oracle_of(failure.kind).is_some_and(Oracle::repeats_others)
}

/// What the oracles make of the signals of one step.
#[derive(Default)]
pub struct Judgement {
    pub failures: Vec<Failure>,
    pub notes: Vec<Note>,
}

/// All the oracles of one worker.
#[derive(Clone)]
pub struct Oracles {
    all: Vec<Box<dyn Oracle>>,
    requests: RecentRequests,
}

impl Default for Oracles {
    fn default() -> Self {
        Self { all: registered(), requests: RecentRequests::default() }
    }
}

impl Oracles {
    pub fn begin_episode(&mut self) {
        self.all.iter_mut().for_each(|oracle| oracle.begin_episode());
    }

    pub fn judge_signals(&mut self, context: SignalContext<'_>) -> Judgement {
        self.requests.begin_step(context.signals);
        let (context, mut judgement) =
            (SignalContext { requests: self.requests, ..context }, Judgement::default());
        for signal in context.signals {
            judgement.notes.extend(notes::note_of(signal));
            for verdict in self.all.iter().filter_map(|oracle| oracle.judge_signal(signal, &context)) {
                match verdict {
                    SignalVerdict::Failure(failure) => judgement.failures.push(failure),
                    SignalVerdict::Note(note) => judgement.notes.push(note),
                }
            }
        }
        // Each layer of an app may log the error that it passes on.
        let mut logged = HashSet::new();
        judgement
            .failures
            .retain(|each| each.kind != FailureKind::CONSOLE_ERROR || logged.insert(each.message.clone()));
        // An app that throws a bad answer on has one fault, and not two.
        let answers: Vec<String> = judgement
            .failures
            .iter()
            .filter(|failure| failure.kind == FailureKind::HTTP)
            .map(|failure| failure.message.clone())
            .collect();
        judgement.failures.retain(|failure| {
            let names_answer =
                |status| answers.iter().any(|answer| answer.contains(&format!(" answered {status}")));
            failure.kind == FailureKind::HTTP || !status_in(&failure.message).is_some_and(names_answer)
        });
        if !judgement.failures.iter().all(repeats_others) {
            judgement.failures.retain(|failure| !repeats_others(failure));
        }
        judgement
    }

    pub fn judge_step(&mut self, step: &CompletedStep<'_>) -> Vec<Failure> {
        self.all.iter_mut().flat_map(|oracle| oracle.judge_step(step)).collect()
    }

    pub fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        self.all.iter_mut().flat_map(|oracle| oracle.suspect_step(step)).collect()
    }

    pub fn suspected(&mut self, made: &CompletedMove<'_>) -> Vec<FailureKind> {
        self.all.iter_mut().filter_map(|oracle| oracle.suspects(made).then(|| oracle.kind())).collect()
    }

    pub fn probe(&self, kind: FailureKind) -> Option<Probe> {
        self.all.iter().find(|oracle| oracle.kind() == kind)?.probe()
    }

    pub fn is_provisional(&self, failure: &Failure) -> bool {
        self.all.iter().any(|oracle| oracle.is_provisional(failure))
    }
}
