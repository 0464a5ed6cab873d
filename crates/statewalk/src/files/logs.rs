//! Reads the traces that `learn` is given: logs in files, and runs.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use statewalk_learn::abstraction::Abstraction;
use statewalk_learn::logs::formats::{self, LogFormat};
use statewalk_learn::{ColumnChoice, ColumnRole, DateOrder, EventLog, InputError, LogTable};
use statewalk_model::ScreenSummary;
use statewalk_store::RunFolder;
use statewalk_ui::Gesture;
use statewalk_ui::text::count;

use super::run::RebuiltRun;
use super::text;
use crate::settings::one_of;
use crate::{Context, Error, Result};

/// How to read a log. What is not given is guessed.
#[derive(Clone, Debug, Default, clap::Args)]
#[allow(rustdoc::invalid_html_tags, rustdoc::broken_intra_doc_links, reason = "these comments are the help")]
#[command(next_help_heading = "Reading traces")]
pub struct LogOptions {
    /// [default: by the file's name and content]
    #[arg(long, value_name = "F", value_parser = one_of::<LogFormat>(), conflicts_with = "pattern")]
    pub input_format: Option<LogFormat>,
    /// Read a text log: each group is a column, as in '(?<case>\S+) (?<event>\w+)'
    #[arg(long, value_name = "REGEX")]
    pub pattern: Option<Regex>,
    /// Say what columns are for, by name or number. Roles: case, event, time, label, output, object, argument,
    /// state, before, observer, branch, reference, ignore
    #[arg(long = "column", value_name = "ROLE=COLUMN,...")]
    pub columns: Vec<ColumnChoice>,
    /// How to read 03/04/2024, where the file does not show it
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>())]
    pub dates: Option<DateOrder>,
    /// Traces were cut off anywhere, so where one ends means nothing; so it is for runs
    #[arg(long)]
    pub prefixes: bool,
    /// Of states: whole, hash, slice:COLUMN,..., observers, branches, roles. Of events: signature, calls, outputs,
    /// filter:REGEX, drop:REGEX, depends:REGEX[:N], defines:EVENT.COLUMN,..., uses:EVENT.COLUMN,..., standardise, origins
    #[arg(long = "abstract", value_name = "HOW")]
    pub abstractions: Vec<Abstraction>,
}

/// How a log was read.
#[derive(Clone, serde::Serialize)]
pub struct LogSummary {
    pub file: String,
    pub format: String,
    /// The role of each column, by its name.
    pub columns: serde_json::Map<String, serde_json::Value>,
    pub skipped: usize,
}

pub fn error(path: &Path, fault: InputError) -> Error {
    let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
    usage!("{}{line}: {fault}", path.display())
}

pub fn read(path: &Path, options: &LogOptions, context: &Context) -> Result<(EventLog, LogSummary)> {
    let in_file = |fault| error(path, fault);
    let (sheet, kind, unmatched) = if path.is_dir() {
        (sheet_of_run(&RebuiltRun::read(&RunFolder::open(path)?)?), "run".to_owned(), 0)
    } else if let Some(pattern) = &options.pattern {
        let (sheet, unmatched) =
            formats::read_matching(&text::read_log(path, context.encoding)?, pattern).map_err(in_file)?;
        (sheet, "pattern".to_owned(), unmatched)
    } else {
        let (text, name) = (text::read_log(path, context.encoding)?, path.to_string_lossy().to_lowercase());
        let ending = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        let format = options.input_format.unwrap_or_else(|| LogFormat::of(ending, &text));
        (format.read(&text).map_err(in_file)?, format.to_string(), 0)
    };
    let log = EventLog::new(sheet, &options.columns, options.dates).map_err(in_file)?;
    let summary = summarize(path, &log, kind, unmatched, context);
    Ok((log, summary))
}

/// Also tells the user what was guessed and what was left out. `unmatched` counts lines that the pattern missed.
fn summarize(path: &Path, log: &EventLog, format: String, unmatched: usize, context: &Context) -> LogSummary {
    let mut remarks = vec![format!("{}: read as {format}", path.display())];
    if log.is_guessed() {
        let guessed =
            log.roles().filter(|(_, role)| !matches!(role, ColumnRole::Argument | ColumnRole::Ignore));
        remarks.extend(guessed.map(|(name, role)| format!("{role}={name:?}")));
    }
    if log.roles().all(|(_, role)| role != ColumnRole::Case) {
        remarks.push("no case column, so it is one trace".to_owned());
    }
    for (number, noun, remark) in [
        (log.skipped, "row", "with no event left out"),
        (unmatched, "line", "not matched"),
        (log.reordered, "trace", "put in the order of the times"),
    ] {
        if number > 0 {
            remarks.push(format!("{} {remark}", count(number, noun)));
        }
    }
    context.notify(remarks.join(", "));
    let columns = log.roles().map(|(name, role)| (name.to_owned(), role.to_string().into())).collect();
    let (file, skipped) = (path.display().to_string(), log.skipped + unmatched);
    LogSummary { file, format, columns, skipped }
}

/// Gives one trace for each episode. An episode begins at a reset, or after signing in.
fn sheet_of_run(RebuiltRun { model, step_log, .. }: &RebuiltRun) -> LogTable {
    let mut sheet = LogTable::with_columns(&[
        ("episode", ColumnRole::Case),
        ("screen", ColumnRole::State),
        ("view", ColumnRole::Ignore),
        ("event", ColumnRole::Event),
        ("text", ColumnRole::Argument),
        ("effects", ColumnRole::Ignore),
    ]);
    // Two screens may share a name.
    let mut counts = HashMap::<&str, usize>::new();
    let names = model.screens.iter().map(|(&id, screen)| {
        let name = if screen.name.trim().is_empty() { "Untitled" } else { &screen.name };
        match *counts.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            1 => (id, name.to_owned()),
            count => (id, format!("{name} ({count})")),
        }
    });
    let names: HashMap<_, _> = names.collect();
    let name = |screen| names.get(&screen).cloned().unwrap_or_default();
    for (number, episode) in (1..).zip(&step_log.episodes) {
        let place =
            |summary: &ScreenSummary| [number.to_string(), name(summary.screen), summary.state.0.to_string()];
        sheet.push(number, place(&episode.start).iter().map(String::as_str));
        for logged in &episode.steps {
            let text = if let Gesture::Type { text, .. } = &logged.step.gesture { text } else { "" };
            let mut effects = logged.effects.iter().take(3).map(|it| it.describe(&step_log.facts, name));
            let step = [step_log.events[&logged.event].to_string(), text.to_owned(), effects.join(", ")];
            sheet.push(number, place(&logged.to).iter().chain(&step).map(String::as_str));
        }
    }
    sheet
}
