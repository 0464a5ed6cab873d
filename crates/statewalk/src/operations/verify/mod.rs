//! `verify`: proves the invariants and goals of a model of interaction logic with an SMT solver, or simulates events.

mod path;
mod result;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use statewalk_inquiry::Conformance;
use statewalk_nets::fill::{FillModel, WidgetEvent};
use statewalk_nets::smt::{self, VerificationProblem, VerificationReport};

use super::OperationResult;
use crate::files::nets::read_logic;
use crate::files::source::SourceText;
use crate::processes::solver::InstalledSolver;
pub use crate::processes::solver::SolverName;
use crate::settings::{AppOptions, parse_duration};
use crate::targets::{AppUnderTest, Target};
use crate::{Context, Error, Result};
pub use path::SimulatedEvent;
pub use result::{ProofResults, SimulationResult, SolverStage, VerifiedProperty, ViolatedInvariant};

/// One query of the induction may take this fraction of the time, so that a hard one does not hold up the search.
const INDUCTION_SHARE: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ProofMethod {
    /// Bounded model checking and k-induction
    Induction,
    /// The paper's algorithm, which proves no invariant
    Sequences,
}

/// If the app options name a target, each path is replayed on it.
#[derive(Clone, Debug, clap::Args)]
pub struct VerifySettings {
    /// A .fill file, or reference nets in a .pnml file
    pub model: PathBuf,
    #[arg(long, value_name = "M", default_value = "induction")]
    pub method: ProofMethod,
    /// [default: z3, else cvc5]
    #[arg(long, value_name = "S")]
    pub solver: Option<SolverName>,
    /// The most user events on a path
    #[arg(long, value_name = "N", default_value = "30", value_parser = clap::value_parser!(u16).range(..=10_000))]
    pub depth: u16,
    /// How long the solver may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    pub time: Duration,
    /// Show each stage, with the text that the solver gets
    #[arg(long)]
    pub emit: bool,
    /// Look for events on which the model and this older one differ, in place of its properties
    #[arg(long, value_name = "OLD", conflicts_with = "method")]
    pub against: Option<PathBuf>,
    /// Step through these events with no solver, as in 'up, up, amount = 12'
    #[arg(long, value_name = "EVENTS", conflicts_with_all = ["method", "solver", "depth", "time", "against"])]
    pub simulate: Option<String>,
    #[command(flatten)]
    pub app: AppOptions,
}

one_of_results! {
    pub enum VerifyResult {
        Proofs(ProofResults),
        Simulation(SimulationResult),
    }
}

pub fn verify(settings: &VerifySettings, context: &Context) -> Result<OperationResult<VerifyResult>> {
    let model = read_logic(&settings.model, context)?;
    if let Some(events) = &settings.simulate {
        let events = SourceText::new("events", events).parse(|text| model.events(text))?;
        let on_app = replay(&model, &[Some(&events)], &settings.app, context)?.remove(0);
        let simulated = SimulationResult::new(&model, &events, on_app, settings.emit);
        return Ok(OperationResult::new(simulated.has_fault(), VerifyResult::Simulation(simulated)));
    }
    let old = settings.against.as_deref().map(|file| read_logic(file, context)).transpose()?;
    if old.is_none() && model.declarations.properties.is_empty() {
        return Err(usage!("{} has no invariant and no goal", settings.model.display()));
    }
    let subject = old.as_ref().map(|old| VerificationProblem::against(&model, old));
    let subject = subject.transpose().map_err(Error::usage)?;
    let solver = InstalledSolver::find(settings.solver)?;
    let VerificationReport { results, stages, failure, .. } =
        solve(settings, &model, subject, &solver, context)?;
    let paths: Vec<_> = results.iter().map(|proof| proof.path.as_deref()).collect();
    let (on_app, error) = match replay(&model, &paths, &settings.app, context) {
        Ok(on_app) => (on_app, None),
        Err(error) => (vec![None; paths.len()], Some(error)),
    };
    let solver_error = failure.map(|cause| environment!("{} {cause}", solver.name));
    let describe = |proof| VerifiedProperty::new(&model, old.as_ref(), proof);
    let mut results: Vec<_> = results.into_iter().map(describe).collect();
    results.iter_mut().zip(on_app).for_each(|(result, app)| result.app = app);
    let stages = if settings.emit { stages } else { Vec::new() };
    let stages = stages.into_iter().map(|(title, text)| SolverStage { title, text }).collect();
    let proofs = ProofResults { results, stages, solver: solver.name };
    let found_fault = proofs.has_fault();
    Ok(OperationResult { value: VerifyResult::Proofs(proofs), found_fault, error: solver_error.or(error) })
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
    if settings.method == ProofMethod::Sequences {
        return Ok(smt::by_sequences(model, &mut search, settings.depth.into()));
    }
    let mut induction = solver.start(settings.time / INDUCTION_SHARE, deadline, cancel)?;
    let subject = subject.unwrap_or_else(|| VerificationProblem::of(model));
    Ok(smt::prove(&subject, [&mut search, &mut induction], settings.depth.into()))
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
        let mut conform = |events| statewalk_inquiry::conform(session, model, events);
        paths.iter().map(|path| Ok(path.map(&mut conform).transpose()?)).collect()
    })
}
