//! `explore` and `demo`, and what `report` shares with them.

use std::fs;
use std::path::Path;
use std::time::Duration;

use statewalk_ui::Stop;

use super::arguments::{App, Exploring, Outputs};
use super::progress::ProgressLine;
use super::{Answer, ask_if_risky, cancel_on_interrupt, reach, reports, run_folder, summary};
use crate::config::Config;
use crate::options::{About, AppOptions};
use crate::target::Target;
use crate::{Error, Explorer, Run};

/// The demo stops at its bug, so this is only for a very slow machine.
const DEMO_TIME: Duration = Duration::from_secs(180);
/// Enough to give its map the dialogs too.
const DEMO_STEPS: usize = 600;

pub fn explore(
    target: Target,
    mut explorer: Explorer,
    config: Config,
    outputs: &Outputs,
) -> Result<Answer, Error> {
    ask_if_risky(&target, &mut explorer.app);
    let (mut line, cancel) = (ProgressLine::new(), cancel_on_interrupt());
    let mut explored = explorer.explore(target, config, &cancel, &mut |progress| line.show(progress))?;
    drop(line);
    // A trace that could not be written to its end reads like that of a run which was killed.
    let stopped = &mut explored.run.account.stopped;
    if *stopped == Stop::Interrupted && explored.error.is_some() && !cancel.is_set() {
        *stopped = Stop::Error;
    }
    Ok(present(&explored.run, outputs, explored.error))
}

/// The run says which app it is and how states are told apart. The rest is as for a new run.
pub fn resume(
    place: Option<String>,
    exploring: &Exploring,
    mut flags: App,
    config: Config,
) -> Result<Answer, Error> {
    let mut explorer = exploring.explorer(None, AppOptions::default());
    let folder = run_folder(explorer.out.as_deref())?.resumed()?;
    let about: About = folder.about()?;
    flags.target = place.or(flags.target);
    let (target, app) = reach(flags, about.target, about.app, &config)?;
    (explorer.app, explorer.resumed, explorer.seed) =
        (app, Some((folder, about.abstraction)), explorer.seed.or(Some(about.seed)));
    explore(target, explorer, config, &exploring.outputs)
}

pub fn demo(mut explorer: Explorer, outputs: &Outputs) -> Result<Answer, Error> {
    if explorer.time.is_none() && explorer.steps.is_none() {
        explorer.least_steps = if explorer.fail_fast { 0 } else { DEMO_STEPS };
        (explorer.time, explorer.fail_fast) = (Some(DEMO_TIME), true);
    }
    explore(Target::Demo, explorer, Config::default(), outputs)
}

pub fn present(run: &Run, outputs: &Outputs, error: Option<Error>) -> Answer {
    let junit = outputs.junit.iter().map(|file| write(file, statewalk_report::junit(&run.account)));
    let markdown =
        outputs.markdown.iter().map(|file| write(file, statewalk_report::run_markdown(&run.account)));
    let written = junit.chain(markdown).fold(Ok(()), Result::and);
    // The error may or may not have kept the report from being written, and an older one may be there.
    let has_report = error.is_none() || run.write_report().is_ok();
    if outputs.open && has_report {
        reports::open(&run.report());
    }
    Answer {
        text: summary::text(run, has_report),
        json: summary::json(run),
        found_fault: run.account.new_findings() > 0,
        error: error.or(written.err()).or(run.account.error().map(Error::environment)),
    }
}

fn write(file: &Path, text: String) -> Result<(), Error> {
    let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(file, text));
    written.map_err(|error| Error::environment(format!("cannot write {}: {error}", file.display())))
}
