//! The command line. It parses the arguments, calls one operation of the library, and prints the result.

mod arguments;
mod help;
mod output;
mod paths;
mod terminal;

use std::process::ExitCode;
use std::sync::Arc;

use clap::FromArgMatches;
use statewalk::operations::explore::{ExploreSettings, PersonRole, demo, explore};
use statewalk::operations::{
    check, cluster, coverage, diff, doctor, export, generate, init, learn, merge, overwriting, plan, replay,
    report, schema, test, triage, verify,
};
use statewalk::settings::{AppOptions, settings_file};
use statewalk::{Context, Result};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use arguments::{Command, CommandLine};
use output::{CommandOutput, with_report};
use terminal::Terminal;

pub fn main() -> ExitCode {
    let parsed = help::command().try_get_matches();
    let parsed = parsed.and_then(|matches| Ok((CommandLine::from_arg_matches(&matches)?, matches)));
    let (line, matches) = match parsed {
        Ok(both) => both,
        Err(usage) => return output::print_usage(&usage),
    };
    if let Ok(Ok(level)) = std::env::var("STATEWALK_LOG").map(|level| level.parse::<LevelFilter>()) {
        let log = tracing_subscriber::fmt().with_max_level(level).with_span_events(FmtSpan::CLOSE);
        log.with_writer(std::io::stderr).init();
    }
    let terminal = Arc::new(Terminal::default());
    let context = Context {
        settings_file: settings_file(line.config),
        encoding: line.encoding.unwrap_or(encoding_rs::UTF_8),
        frontend: terminal.clone(),
        ..Context::default()
    };
    let output = overwriting::check(&paths::paths_in_use(&matches), &context)
        .and_then(|()| run(line.command, &context));
    terminal.clear_progress();
    let opens_report =
        matches.subcommand().is_some_and(|(_, flags)| matches!(flags.try_get_one("open"), Ok(Some(true))));
    output.unwrap_or_else(CommandOutput::of_error).print(line.json, opens_report)
}

fn run(command: Command, context: &Context) -> Result<CommandOutput> {
    let run_report = |summary: &report::RunSummary| summary.report.clone();
    Ok(match command {
        Command::Explore { target, resume, exploring, mut app } => {
            app.target = target.or(app.target);
            with_report(explore(ExploreSettings { app, resume, ..exploring }, context)?, run_report)
        }
        Command::Record { target, out, time, outputs, mut app } => {
            app.target = target.or(app.target);
            let person = PersonRole::Records;
            let settings = ExploreSettings { app, out, time, person, outputs, ..ExploreSettings::default() };
            with_report(explore(settings, context)?, run_report)
        }
        Command::Demo { exploring, browser } => {
            let app = AppOptions { browser, ..AppOptions::default() };
            with_report(demo(ExploreSettings { app, ..exploring }, context)?, run_report)
        }
        Command::Report { run, outputs } => {
            with_report(report::report(run.as_deref(), &outputs)?, run_report)
        }
        Command::Merge { runs, out, outputs } => {
            with_report(merge::merge(&runs, out.as_deref(), &outputs, context)?, run_report)
        }
        Command::Replay { first, second, app } => {
            let (run, id) = match second {
                Some(id) => (Some(first), id),
                None => (None, first.to_string_lossy().into_owned()),
            };
            replay::replay(run.as_deref(), &id, &app, context)?.into()
        }
        Command::Triage { run, outputs, app } => {
            with_report(triage::triage(run.as_deref(), &app, &outputs, context)?, run_report)
        }
        Command::Generate(settings) => generate::generate(&settings, context)?.into(),
        Command::Test(settings) => {
            with_report(test::test(&settings, context)?, |tested| tested.report.clone())
        }
        Command::Coverage(mut settings) => {
            // A file that is given alone is the suite.
            if settings.suite.is_none() {
                settings.suite = settings.run.take_if(|only| only.is_file());
            }
            CommandOutput::of(coverage::coverage(settings)?)
        }
        Command::Diff { before, after, reports } => {
            with_report(diff::diff(&before, &after, &reports, context)?, |diff| diff.report.clone())
        }
        Command::Cluster(settings) => CommandOutput::of(cluster::cluster(&settings)?),
        Command::Check(settings) => check::check(&settings, context)?.into(),
        Command::Plan(settings) => plan::plan(&settings, context)?.into(),
        Command::Learn(settings) => learn::learn(&settings, context)?.into(),
        Command::Verify(settings) => verify::verify(&settings, context)?.into(),
        Command::Export(settings) => CommandOutput::of(export::export(&settings, context)?),
        Command::Init(settings) => CommandOutput::of(init::init(&settings, context)?),
        Command::Mcp(settings) => {
            crate::mcp::serve(settings, context.settings_file.clone())?;
            CommandOutput::default()
        }
        Command::Schema { of } => CommandOutput::of_json(&schema::schema(of)),
        Command::Completions { shell } => CommandOutput::of(help::completions(shell)),
        Command::Man { out } => CommandOutput::of(help::man(out.as_deref())?),
        Command::Doctor(browser) => doctor::doctor(browser, context).into(),
    })
}
