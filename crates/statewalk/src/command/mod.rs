//! The `statewalk` program. It is no part of the library's interface.

mod arguments;
mod check;
mod coverage;
mod diff;
mod doctor;
mod explore;
mod export;
mod failures;
mod generate;
mod help;
mod learn;
mod merge;
mod overwriting;
mod plan;
mod playwright;
mod progress;
mod replay;
mod reports;
mod setup;
mod suite_arguments;
mod summary;
mod test;
mod verify;
mod walks;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::FromArgMatches;
use serde_json::{Value, json};
use statewalk_explore::Person;
use statewalk_store::RunFolder;
use statewalk_ui::Cancel;
use statewalk_ui::text::one_line;

use crate::config::Config;
use crate::explorer::RUNS;
use crate::launch::risk;
use crate::options::{AppOptions, remembered};
use crate::target::{Named, Target};
use crate::{Error, Explorer, Run, text_file};
use arguments::{App, Command, Line};

/// What a command has to say, in both of its forms.
struct Answer {
    text: String,
    json: Value,
    /// Whether the app is at fault: status 1.
    found_fault: bool,
    /// What cut the command short, after it had something to say.
    error: Option<Error>,
}

impl Answer {
    fn fine(text: String, json: Value) -> Self {
        Self { text, json, found_fault: false, error: None }
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self { text: String::new(), json: json!({}), found_fault: false, error: Some(error) }
    }
}

pub fn main() -> ExitCode {
    let parsed = help::command().try_get_matches();
    let (line, matches) = match parsed.and_then(|matches| Ok((Line::from_arg_matches(&matches)?, matches))) {
        Ok(both) => both,
        Err(said) => return usage(&said),
    };
    if let Some(level) = std::env::var("STATEWALK_LOG")
        .ok()
        .and_then(|level| level.parse::<tracing_subscriber::filter::LevelFilter>().ok())
    {
        tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr).init();
    }
    if let Some(encoding) = line.encoding {
        text_file::set_encoding(encoding);
    }
    let config = line.config.as_deref();
    let answer = overwriting::check(&matches, config).and_then(|()| run(line.command, config));
    let mut answer = answer.unwrap_or_else(Answer::from);
    if let Some(error) = &answer.error {
        answer.json["error"] = error.to_string().into();
        if let Some(excerpt) = &error.excerpt {
            (answer.json["line"], answer.json["column"]) = (excerpt.line.into(), excerpt.column.into());
        }
    }
    let printed = print(&if line.json { format!("{:#}\n", answer.json) } else { answer.text });
    let mut status = ExitCode::from(u8::from(answer.found_fault));
    for error in answer.error.iter().chain(&printed.err()) {
        status = fail(error);
    }
    status
}

/// Prints the help, the version, or what is wrong with the command line.
fn usage(said: &clap::Error) -> ExitCode {
    if !said.use_stderr() {
        return delivered(said.print()).map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS);
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = said.to_string();
        let error = text.lines().next().map(|line| line.trim_start_matches("error: "));
        let _ = print(&format!("{:#}\n", json!({ "error": error })));
    }
    said.exit()
}

fn fail(error: &Error) -> ExitCode {
    match &error.excerpt {
        Some(excerpt) => drop(writeln!(io::stderr(), "{}", excerpt.drawn)),
        None => tell(&format!("error: {error}")),
    }
    ExitCode::from(if error.is_usage() { 2 } else { 3 })
}

fn run(command: Command, config: Option<&Path>) -> Result<Answer, Error> {
    match command {
        Command::Explore { target, resume: true, exploring, app } => {
            explore::resume(target, &exploring, app, Config::load(config)?)
        }
        Command::Explore { target, exploring, app, .. } => {
            let explorer = exploring.explorer(target.map(Named::Place).or(app.named()?), app.options());
            let config = Config::load(config)?;
            explore::explore(explorer.target(&config)?, explorer, config, &exploring.outputs)
        }
        Command::Record { target, out, time, outputs, app } => {
            let target = target.map(Named::Place).or(app.named()?);
            // statewalk itself presses nothing, so no target is too risky.
            let app = AppOptions { yes: true, ..app.options() };
            let explorer =
                Explorer { target, out, time, app, person: Person::Records, ..Explorer::default() };
            let config = Config::load(config)?;
            explore::explore(explorer.target(&config)?, explorer, config, &outputs)
        }
        Command::Demo { exploring, browser } => {
            let options = browser.options().over(Config::load(config)?.app().for_any_app());
            explore::demo(exploring.explorer(None, options), &exploring.outputs)
        }
        Command::Report { run, outputs } => {
            let run = Run::read(run_folder(run.as_deref())?)?;
            Ok(explore::present(&run, &outputs, run.write_report().err()))
        }
        Command::Merge(flags) => merge::merge(&flags),
        Command::Replay { first, second, app } => {
            let (run, finding) = match second {
                Some(finding) => (Some(first), finding),
                None => (None, first.to_string_lossy().into_owned()),
            };
            replay::replay(&run_folder(run.as_deref())?, &finding, app, &Config::load(config)?)
        }
        Command::Generate(flags) => generate::generate(flags, &Config::load(config)?),
        Command::Test(flags) => test::test(flags, &Config::load(config)?),
        Command::Coverage(flags) => coverage::coverage(&flags),
        Command::Diff { before, after, reports } => diff::diff(&before, &after, &reports),
        Command::Check(flags) => check::check(flags, &Config::load(config)?),
        Command::Plan(flags) => plan::plan(flags, config),
        Command::Learn(flags) => learn::learn(*flags, config),
        Command::Verify(flags) => verify::verify(&flags, config),
        Command::Export(flags) => export::export(&flags, config),
        Command::Init { target } => setup::init(target.as_deref(), config),
        Command::Schema { of } => Ok(setup::schema(of)),
        Command::Completions { shell } => Ok(setup::completions(shell)),
        Command::Man { out } => setup::man(out.as_deref()),
        Command::Doctor { browser } => Ok(doctor::doctor(browser.options(), config)),
    }
}

fn run_folder(named: Option<&Path>) -> Result<RunFolder, Error> {
    Ok(named.map_or_else(|| RunFolder::latest(Path::new(RUNS)), RunFolder::open)?)
}

/// How to reach the app of a run or a suite. The commands that it remembers are named before they are run.
fn reach(
    flags: App,
    target: Target,
    stored: AppOptions,
    config: &Config,
) -> Result<(Target, AppOptions), Error> {
    let (target, mut options) = remembered(flags.named()?.as_ref(), flags.options(), target, stored, config)?;
    ask_if_risky(&target, &mut options);
    for line in options.start.iter().chain(&options.reset) {
        tell(&format!("using the command: {}", crate::credentials::hidden(line)));
    }
    Ok((target, options))
}

/// A control character that is left, as JSON leaves those above ASCII, is written as JSON's escape for it.
fn print(text: &str) -> Result<(), Error> {
    let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    let spelled = |piece: &str| match piece.chars().next_back().filter(|&last| is_unsafe(last)) {
        Some(last) => format!("{}\\u{:04x}", piece.trim_end_matches(last), u32::from(last)),
        None => piece.to_owned(),
    };
    let text: String = text.split_inclusive(is_unsafe).map(spelled).collect();
    delivered(io::stdout().write_all(text.as_bytes()))
}

/// Finishes a write to standard output. A reader that has gone, as `head` does, is no error.
fn delivered(written: io::Result<()>) -> Result<(), Error> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::environment(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// One line on standard error.
fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{}", one_line(text, 2000));
}

/// The flag that Ctrl-C and SIGTERM set from now on.
fn cancel_on_interrupt() -> Cancel {
    let cancel = Cancel::default();
    let flag = cancel.clone();
    // Without a handler the process just ends, and its trace still opens.
    let _ = ctrlc::set_handler(move || flag.set());
    cancel
}

/// Asks, where there is someone to ask, before an app is used whose data may matter.
fn ask_if_risky(target: &Target, options: &mut AppOptions) {
    let can_ask = !options.yes && io::stdin().is_terminal() && io::stderr().is_terminal();
    if let Some(risk) = can_ask.then(|| risk(target, options)).flatten() {
        tell(&format!("{risk}. statewalk presses every button, Delete too. Go on? [y/N]"));
        let reply = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        options.yes = matches!(reply.trim().to_lowercase().as_str(), "y" | "yes");
    }
}
