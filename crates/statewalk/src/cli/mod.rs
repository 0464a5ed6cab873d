//! The command line. It parses the arguments, calls one operation of the library, and prints the result.

mod arguments;
mod explore;
mod help;
mod learn;
mod models;
mod output;
mod paths;
mod suites;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::FromArgMatches;
use statewalk::operations::explore::{ExploreSettings, PersonRole, demo, explore};
use statewalk::operations::report::{RunSummary, report};
use statewalk::operations::{OperationResult, diff, doctor, merge, overwriting, replay, setup};
use statewalk::settings::FILE_NAME;
use statewalk::{Context, Result};
use tracing_subscriber::filter::LevelFilter;

use arguments::{Command, CommandLine};
use explore::RunOutputFlags;
use output::CommandOutput;
use terminal::Terminal;

pub fn main() -> ExitCode {
    let parsed = help::command().try_get_matches();
    let (line, matches) =
        match parsed.and_then(|matches| Ok((CommandLine::from_arg_matches(&matches)?, matches))) {
            Ok(both) => both,
            Err(usage) => return output::print_usage(&usage),
        };
    if let Some(level) =
        std::env::var("STATEWALK_LOG").ok().and_then(|level| level.parse::<LevelFilter>().ok())
    {
        tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).init();
    }
    let terminal = Arc::new(Terminal::default());
    let context = Context {
        settings_file: line.config.or(Some(PathBuf::from(FILE_NAME)).filter(|file| file.exists())),
        encoding: line.encoding.unwrap_or(encoding_rs::UTF_8),
        frontend: terminal.clone(),
        ..Context::default()
    };
    let output = overwriting::check(&paths::paths_in_use(&matches), &context)
        .and_then(|()| run(line.command, &context));
    terminal.clear_progress();
    output.unwrap_or_else(CommandOutput::of_error).print(line.json)
}

fn run(command: Command, context: &Context) -> Result<CommandOutput> {
    Ok(match command {
        Command::Explore { target, resume, exploring, app } => run_output(
            explore(exploring.settings(app.options_for(target), resume), context)?,
            &exploring.outputs,
        ),
        Command::Record { target, out, time, outputs: flags, app } => {
            let (app, person, outputs) = (app.options_for(target), PersonRole::Records, flags.files());
            let settings = ExploreSettings { app, out, time, person, outputs, ..ExploreSettings::default() };
            run_output(explore(settings, context)?, &flags)
        }
        Command::Demo { exploring, browser } => {
            run_output(demo(exploring.settings(browser.options(), false), context)?, &exploring.outputs)
        }
        Command::Report { run, outputs } => run_output(report(run.as_deref(), &outputs.files())?, &outputs),
        Command::Merge { runs, out, outputs } => {
            run_output(merge::merge(&runs, out.as_deref(), &outputs.files(), context)?, &outputs)
        }
        Command::Replay { first, second, app } => {
            let (run, id) = match second {
                Some(id) => (Some(first), id),
                None => (None, first.to_string_lossy().into_owned()),
            };
            replay::replay(run.as_deref(), &id, &app.options(), context)?.into()
        }
        Command::Generate(flags) => flags.run(context)?,
        Command::Test(flags) => flags.run(context)?,
        Command::Coverage(flags) => flags.run()?,
        Command::Diff { before, after, reports } => {
            let result = diff::diff(&before, &after, &reports.files(), context)?;
            let report = result.value.report.as_ref().map(|report| report.0.clone());
            CommandOutput::from(result).opening(report, reports.open)
        }
        Command::Check(flags) => flags.run(context)?,
        Command::Plan(flags) => flags.run(context)?,
        Command::Learn(flags) => flags.run(context)?,
        Command::Verify(flags) => flags.run(context)?,
        Command::Export(flags) => flags.run(context)?,
        Command::Init { target } => {
            let file = context.settings_file.as_deref().unwrap_or(Path::new(FILE_NAME));
            CommandOutput::of(setup::init(file, target.as_deref())?)
        }
        Command::Schema { of } => CommandOutput::of_json(&setup::schema(of)),
        Command::Completions { shell } => CommandOutput::of(help::completions(shell)),
        Command::Man { out } => CommandOutput::of(help::man(out.as_deref())?),
        Command::Doctor { browser } => doctor::doctor(browser.options(), context).into(),
    })
}

fn run_output(result: OperationResult<RunSummary>, flags: &RunOutputFlags) -> CommandOutput {
    let report = result.value.report.clone();
    CommandOutput::from(result).opening(report, flags.open)
}
