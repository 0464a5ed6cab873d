//! `verify`: proves the invariants and goals of a model of interaction logic with an SMT solver, or simulates events.

mod path;
mod result;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use statewalk_inquiry::Conformance;
use statewalk_nets::fill::{FillModel, WidgetEvent};
use statewalk_nets::smt::{self, VerificationProblem, VerificationReport};

use super::OperationResult;
use crate::files::nets::read_logic;
use crate::files::source::SourceText;
use crate::processes::solver::InstalledSolver;

pub use crate::processes::solver::SolverName;
use crate::settings::AppOptions;
use crate::targets::{AppUnderTest, Target};
use crate::{Context, Error, Result};
pub use path::{AppConformance, SimulatedEvent};
pub use result::{SimulationResult, SolverStage, VerifiedProperty, VerifyResult, ViolatedInvariant};

/// One query of the induction may take this fraction of the time, so that a hard one does not hold up the search.
const INDUCTION_SHARE: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofMethod {
    Induction,
    Sequences,
}

/// The fields are the flags of `statewalk verify`.
#[derive(Clone, Debug)]
pub struct VerifySettings {
    pub model: PathBuf,
    pub method: ProofMethod,
    pub solver: Option<SolverName>,
    pub depth: usize,
    pub time: Duration,
    pub emit: bool,
    pub against: Option<PathBuf>,
    /// If these name a target, each path that is found is replayed on it.
    pub app: AppOptions,
}

pub fn verify(settings: &VerifySettings, context: &Context) -> Result<OperationResult<VerifyResult>> {
    let model = read_logic(&settings.model, context)?;
    let old = settings.against.as_deref().map(|file| read_logic(file, context)).transpose()?;
    if old.is_none() && model.declarations.properties.is_empty() {
        return Err(Error::usage(format!("{} has no invariant and no goal", settings.model.display())));
    }
    let subject = old
        .as_ref()
        .map(|old| VerificationProblem::against(&model, old).map_err(Error::usage))
        .transpose()?;
    let solver = InstalledSolver::find(settings.solver)?;
    let mut verified = solve(settings, &model, subject, &solver, context)?;
    if !settings.emit {
        verified.stages.clear();
    }
    let paths: Vec<_> = verified.results.iter().map(|proof| proof.path.as_deref()).collect();
    let (on_app, error) = match replay(&model, &paths, &settings.app, context) {
        Ok(on_app) => (on_app, None),
        Err(error) => (vec![None; paths.len()], Some(error)),
    };
    let solver_error =
        verified.failure.take().map(|cause| Error::environment(format!("{} {cause}", solver.name)));
    let value = VerifyResult::new(&model, old.as_ref(), verified, on_app, solver.name);
    Ok(OperationResult { found_fault: value.has_fault(), value, error: solver_error.or(error) })
}

/// Steps through events such as `up, up, amount = 12` with no solver, and on the app too if `app` names one.
pub fn simulate(
    model: &Path,
    events: &str,
    shows_firings: bool,
    app: &AppOptions,
    context: &Context,
) -> Result<OperationResult<SimulationResult>> {
    let model = read_logic(model, context)?;
    let events = SourceText::new("events", events).parse(|text| model.events(text))?;
    let on_app = replay(&model, &[Some(&events)], app, context)?.remove(0);
    let value = SimulationResult::new(&model, &events, on_app, shows_firings);
    Ok(OperationResult { found_fault: value.has_fault(), value, error: None })
}

fn solve(
    settings: &VerifySettings,
    model: &FillModel,
    subject: Option<VerificationProblem<'_>>,
    solver: &InstalledSolver,
    context: &Context,
) -> Result<VerificationReport> {
    let (deadline, cancel) = (Instant::now() + settings.time, context.graceful_cancel());
    // The deadline comes before the first solver's own limit, so that it is reported as the deadline.
    let mut search = solver.start(settings.time * 2, deadline, cancel)?;
    Ok(match settings.method {
        ProofMethod::Sequences => smt::by_sequences(model, &mut search, settings.depth),
        ProofMethod::Induction => {
            let mut induction = solver.start(settings.time / INDUCTION_SHARE, deadline, cancel)?;
            smt::prove(
                &subject.unwrap_or_else(|| VerificationProblem::of(model)),
                [&mut search, &mut induction],
                settings.depth,
            )
        }
    })
}

/// Takes each path on the app, if the options name one.
fn replay(
    model: &FillModel,
    paths: &[Option<&[WidgetEvent]>],
    options: &AppOptions,
    context: &Context,
) -> Result<Vec<Option<Conformance>>> {
    let has_path = paths.iter().any(Option::is_some);
    let Some(target) = (if has_path { Target::given(options, context)? } else { None }) else {
        return Ok(vec![None; paths.len()]);
    };
    let file = context.read_settings()?;
    let mut app = AppUnderTest::with_file_options(target, options, &file, context);
    app.needs.ids = true;
    app.with_session(&[], &file, context, |session| {
        let replayed = paths
            .iter()
            .map(|path| path.map(|events| statewalk_inquiry::conform(session, model, events)).transpose());
        Ok(replayed.collect::<Result<_, _>>()?)
    })
}
