//! Finds an app's crashes and ANRs in the system's log.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use statewalk_ui::text::one_line;
use statewalk_ui::{DriverError, Signal, StackFrame};

use crate::{Result, regex, stack_frame};

const MOST_FRAMES: usize = 12;

/// The format `threadtime`.
static LINE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^[\d-]+ [\d:.]+ +(?<process>\d+) +\d+ [A-Z] (?<tag>.*?) *: (?<text>.*)"));
static FRAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s*at (?<function>[^(]*)\((?<file>[^:)]*)(?::(?<line>\d+))?"));
static SIGNAL: LazyLock<Regex> = LazyLock::new(|| regex(r"^signal \d+ \((\w+)\)"));

/// Returns an error if the log shows that the app has crashed or hung. Other apps' failures are passed over.
pub fn check_for_crash(log: &str, package: &str, signals: &mut Vec<Signal>) -> Result<()> {
    let lines: Vec<_> = log.lines().filter_map(|line| LINE.captures(line)).collect();
    let is_named = |rest: &str| {
        rest.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with([',', ' ', ':']))
    };
    for (index, line) in lines.iter().enumerate() {
        let names = |before: &str| line["text"].split_once(before).is_some_and(|(_, rest)| is_named(rest));
        let is_own =
            |other: &&Captures<'_>| other["process"] == line["process"] && other["tag"] == line["tag"];
        let mut rest = lines[index + 1..].iter().filter(is_own).map(|other| other["text"].trim_end());
        let (how, stack) = match &line["tag"] {
            "ActivityManager" if names("ANR in ") => return Err(DriverError::Hung),
            "AndroidRuntime" if names("Process: ") => {
                thrown(&rest.take_while(|text| !text.starts_with("FATAL")).collect::<Vec<_>>())
            }
            "DEBUG" if names(">>> ") => {
                let signal = rest.find_map(|text| Some(SIGNAL.captures(text)?[1].to_owned()));
                (format!("died of {}", signal.as_deref().unwrap_or("a signal")), Vec::new())
            }
            _ => continue,
        };
        signals.push(Signal::Died { how, last_lines: Vec::new(), stack });
        return Err(DriverError::Crashed);
    }
    Ok(())
}

/// The last cause is the first exception, which the framework has wrapped.
fn thrown(lines: &[&str]) -> (String, Vec<StackFrame>) {
    let cause = lines.iter().rposition(|line| line.starts_with("Caused by: ")).unwrap_or(0);
    let message = lines.get(cause).map_or("an exception", |line| line.trim_start_matches("Caused by: "));
    let frames = lines.iter().skip(cause).filter_map(|line| FRAME.captures(line)).map(stack_frame);
    (format!("died of {}", one_line(message, 300)), frames.take(MOST_FRAMES).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(tag: &str, texts: &[&str]) -> (Result<()>, Vec<Signal>) {
        let lines = texts.iter().map(|text| format!("03-04 10:00:00.123  4321  4321 E {tag}   : {text}\r\n"));
        let mut signals = Vec::new();
        (check_for_crash(&lines.collect::<String>(), "org.notes", &mut signals), signals)
    }

    #[test]
    fn a_crash_is_told_by_its_first_cause() {
        let log = [
            "FATAL EXCEPTION: main",
            "Process: org.notes, PID: 4321",
            "java.lang.RuntimeException: Unable to start activity",
            "\tat android.app.ActivityThread.main(ActivityThread.java:7)",
            "Caused by: java.lang.NullPointerException: no note",
            "\tat org.notes.Editor.open(Editor.kt:42)",
        ];
        let (result, signals) = checked("AndroidRuntime", &log);
        assert_eq!(result, Err(DriverError::Crashed));
        let [Signal::Died { how, stack, .. }] = &signals[..] else { panic!("{signals:?}") };
        assert_eq!(how, "died of java.lang.NullPointerException: no note");
        let places: Vec<_> = stack.iter().map(|frame| (&*frame.file, frame.line)).collect();
        assert_eq!(places, [("Editor.kt", 42)]);
    }

    #[test]
    fn a_native_crash_names_its_signal_and_an_anr_is_a_hang() {
        let log = ["pid: 7, tid: 7, name: main  >>> org.notes <<<", "signal 11 (SIGSEGV), code 1"];
        let (_, signals) = checked("DEBUG", &log);
        assert!(matches!(&signals[..], [Signal::Died { how, .. }] if how == "died of SIGSEGV"));
        let (result, _) = checked("ActivityManager", &["ANR in org.notes (org.notes/.Main)"]);
        assert_eq!(result, Err(DriverError::Hung));
    }

    #[test]
    fn the_failures_of_other_apps_are_passed_over() {
        let log = ["Process: org.notes.pro, PID: 1", "java.lang.Error"];
        assert_eq!(checked("AndroidRuntime", &log).0, Ok(()));
        assert_eq!(checked("ActivityManager", &["ANR in org.notesync"]).0, Ok(()));
    }
}
