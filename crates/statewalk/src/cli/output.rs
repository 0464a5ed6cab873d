//! Prints a command's result or its error, and gives the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use statewalk::operations::{OperationResult, WrittenFile, to_json};
use statewalk::{Error, Result};
use statewalk_ui::text::one_line;

/// The result of any command, ready to be printed as text or as JSON.
#[derive(Default)]
pub struct CommandOutput {
    text: String,
    json: String,
    found_fault: bool,
    error: Option<Error>,
    report: Option<WrittenFile>,
}

impl<T: Display + Serialize> From<OperationResult<T>> for CommandOutput {
    fn from(result: OperationResult<T>) -> Self {
        let (text, json) = (result.value.to_string(), to_json(&result));
        Self { text, json, found_fault: result.found_fault, error: result.error, report: None }
    }
}

/// Takes a result that names an HTML report, which `--open` shows.
pub fn with_report<T: Display + Serialize>(
    result: OperationResult<T>,
    report: fn(&T) -> Option<WrittenFile>,
) -> CommandOutput {
    CommandOutput { report: report(&result.value), ..result.into() }
}

impl CommandOutput {
    /// Takes the result of an operation that finds no faults.
    pub fn of(value: impl Display + Serialize) -> Self {
        OperationResult::from(value).into()
    }

    pub fn of_json(json: &impl Serialize) -> Self {
        Self { text: to_json(json), json: to_json(json), ..Self::default() }
    }

    pub fn of_error(error: Error) -> Self {
        Self { json: to_json(&error), error: Some(error), ..Self::default() }
    }

    pub fn print(self, as_json: bool, opens_report: bool) -> ExitCode {
        if opens_report && let Some(Err(error)) = self.report.map(|report| open::that_detached(report.0)) {
            print_message(&format!("warning: cannot open the report: {error}"));
        }
        let printed = print(if as_json { &self.json } else { &self.text });
        let mut status = ExitCode::from(u8::from(self.found_fault));
        for error in self.error.iter().chain(&printed.err()) {
            status = print_error(error);
        }
        status
    }
}

/// Prints the help, the version, or what is wrong with the command line.
pub fn print_usage(usage: &clap::Error) -> ExitCode {
    if !usage.use_stderr() {
        return flush(usage.print()).map_or_else(|error| print_error(&error), |()| ExitCode::SUCCESS);
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = usage.to_string();
        let error = text.lines().next().map(|line| line.trim_start_matches("error: "));
        let _ = print(&to_json(&serde_json::json!({ "error": error })));
    }
    usage.exit()
}

fn print_error(error: &Error) -> ExitCode {
    match error.with_source_line() {
        Some(lines) => drop(writeln!(io::stderr(), "{lines}")),
        None => print_message(&format!("error: {error}")),
    }
    ExitCode::from(if error.is_usage() { 2 } else { 3 })
}

/// Escapes any control character that is left in the text. JSON, for one, leaves those above ASCII.
fn print(text: &str) -> Result<()> {
    let is_unsafe = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    let escaped = |piece: &str| match piece.chars().next_back().filter(|&last| is_unsafe(last)) {
        Some(last) => format!("{}\\u{:04x}", piece.trim_end_matches(last), u32::from(last)),
        None => piece.to_owned(),
    };
    let text: String = text.split_inclusive(is_unsafe).map(escaped).collect();
    flush(io::stdout().write_all(text.as_bytes()))
}

/// Finishes a write to standard output. A reader that has gone, as `head` does, is no error.
fn flush(written: io::Result<()>) -> Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::environment(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints one line on standard error.
pub fn print_message(text: &str) {
    let _ = writeln!(io::stderr(), "{}", one_line(text, 2000));
}
