//! `verify`: the invariants and goals of a model of interaction logic, by an SMT solver.

mod results;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use statewalk_jobs::Replayed;
use statewalk_nets::fill::{Event, Model};
use statewalk_nets::smt::{self, Subject, Verified};
use statewalk_ui::Cancel;

use super::arguments::App;
use super::{Answer, ask_if_risky, cancel_on_interrupt};
use crate::config::{Config, parse_duration};
use crate::solver::{Installed, SolverName};
use crate::source::Source;
use crate::tester::play;
use crate::{Error, formal_file};

/// Of the time, one question of the induction may take this part, so that a hard one does not hold up the search.
const INDUCTION_SHARE: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Method {
    /// Bounded model checking and k-induction
    Induction,
    /// The paper's algorithm, which proves no invariant
    Sequences,
}

#[derive(Args)]
pub struct Verify {
    /// A .fill file, or reference nets in a .pnml file
    model: PathBuf,
    #[arg(long, value_name = "M", default_value = "induction")]
    method: Method,
    /// [default: z3, else cvc5]
    #[arg(long, value_name = "S")]
    solver: Option<SolverName>,
    /// The most user events on a path
    #[arg(long, value_name = "N", default_value = "30", value_parser = clap::value_parser!(u16).range(..=10_000))]
    depth: u16,
    /// How long the solver may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    time: Duration,
    /// Show each stage, with the text that the solver gets
    #[arg(long)]
    emit: bool,
    /// Look for events on which the model and this older one differ, in place of its properties
    #[arg(long, value_name = "OLD", conflicts_with = "method")]
    against: Option<PathBuf>,
    /// Step through these events with no solver, as in 'up, up, amount = 12'
    #[arg(long, value_name = "EVENTS", conflicts_with_all = ["method", "solver", "depth", "time", "against"])]
    simulate: Option<String>,
    #[command(flatten)]
    app: App,
}

pub fn verify(flags: &Verify, config: Option<&Path>) -> Result<Answer, Error> {
    let (model, cancel) = (formal_file::model(&flags.model)?, cancel_on_interrupt());
    if let Some(events) = &flags.simulate {
        let source = Source::new("events", events);
        let events = model.events(source.text()).map_err(|fault| source.error(fault))?;
        let replayed = replay(flags, config, &model, &[Some(&events)], &cancel)?;
        return Ok(results::simulation(&model, &events, replayed[0].as_ref(), flags.emit));
    }
    let old = flags.against.as_deref().map(formal_file::model).transpose()?;
    if old.is_none() && model.declarations.properties.is_empty() {
        return Err(Error::usage(format!("{} has no invariant and no goal", flags.model.display())));
    }
    let subject = old.as_ref().map(|old| Subject::against(&model, old).map_err(Error::usage)).transpose()?;
    let solver = Installed::find(flags.solver)?;
    let mut verified = solve(flags, &model, subject, &solver, &cancel)?;
    verified.stages.retain(|_| flags.emit);
    let paths: Vec<_> = verified.judgements.iter().map(|judgement| judgement.path.as_deref()).collect();
    let (replayed, error) = match replay(flags, config, &model, &paths, &cancel) {
        Ok(replayed) => (replayed, None),
        Err(error) => (vec![None; paths.len()], Some(error)),
    };
    let mut answer = results::verdicts(&model, old.as_ref(), &verified, &replayed);
    answer.json["solver"] = solver.name.to_string().into();
    answer.error =
        verified.failure.map(|cause| Error::environment(format!("{} {cause}", solver.name))).or(error);
    Ok(answer)
}

fn solve(
    flags: &Verify,
    model: &Model,
    subject: Option<Subject<'_>>,
    solver: &Installed,
    cancel: &Cancel,
) -> Result<Verified, Error> {
    let deadline = Instant::now() + flags.time;
    // The deadline comes before the first solver's own limit, so that it is told as such.
    let mut search = solver.start(flags.time * 2, deadline, cancel)?;
    Ok(match flags.method {
        Method::Sequences => smt::by_sequences(model, &mut search, flags.depth.into()),
        Method::Induction => {
            let mut induction = solver.start(flags.time / INDUCTION_SHARE, deadline, cancel)?;
            smt::prove(
                &subject.unwrap_or_else(|| Subject::of(model)),
                [&mut search, &mut induction],
                flags.depth.into(),
            )
        }
    })
}

/// Each path on the app, if the flags name one.
fn replay(
    flags: &Verify,
    config: Option<&Path>,
    model: &Model,
    paths: &[Option<&[Event]>],
    cancel: &Cancel,
) -> Result<Vec<Option<Replayed>>, Error> {
    let Some(named) = flags.app.named()?.filter(|_| paths.iter().any(Option::is_some)) else {
        return Ok(vec![None; paths.len()]);
    };
    let (target, config) = (named.target(Path::new(""))?, Config::load(config)?);
    let mut options = flags.app.clone().options().over(config.app());
    options.ids = true;
    ask_if_risky(&target, &mut options);
    play(&target, &options, &config, cancel, |player| {
        let replayed = paths
            .iter()
            .map(|path| path.map(|events| statewalk_jobs::conform(player, model, events)).transpose());
        Ok(replayed.collect::<Result<_, _>>()?)
    })
}
