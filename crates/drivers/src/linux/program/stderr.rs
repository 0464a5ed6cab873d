//! Reads a program's standard error: toolkit criticals, and the exceptions that Python and Java print.

use std::sync::LazyLock;

use regex::Regex;
use statewalk_ui::{Signal, StackFrame};

use crate::{regex, stack_frame};

static CRITICAL: LazyLock<Regex> =
    LazyLock::new(|| regex(r"([\w-]*CRITICAL) \*\*: (?:[\d:.]+: )?(.*)|^(Qt-critical): (.*)"));
/// What goes wrong only because a tool is listening. Nobody else would meet it. GTK 3's bridge asks for the label
/// of each tab that has just been removed.
static OF_ACCESSIBILITY: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)accessib|\batk|_atk_|at[-_]?spi|\bspi_|_at_context|dbind|\bimpl_|\bjaw_|gtk_notebook_get_tab_label",
    )
});
static PYTHON_FRAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^\s+File "(?<file>.*)", line (?<line>\d+), in (?<function>.*)"#));
static JAVA_THROW: LazyLock<Regex> = LazyLock::new(|| regex(r#"^Exception in thread ".*?" (.*)"#));
static JAVA_FRAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s+at (?<function>.*)\((?<file>[^:]*)(?::(?<line>\d+))?\)"));

/// What Python says after an exception that only led to the next.
const CHAINED: [&str; 2] = ["During handling of the above", "The above exception was"];
const MOST_FRAMES: usize = 10;

fn frames(pattern: &Regex, lines: &[&str]) -> impl DoubleEndedIterator<Item = StackFrame> {
    let frames = lines.iter().filter_map(|line| pattern.captures(line)).map(stack_frame);
    frames.map(|frame| StackFrame {
        file: frame.file.rsplit('/').next().unwrap_or_default().to_owned(),
        ..frame
    })
}

/// Finds the failures in a piece of standard error. `starting` says that no input has been given yet.
pub fn failures_in(errors: &str, starting: bool) -> Vec<Signal> {
    let lines: Vec<&str> = errors.lines().collect();
    let failure_at = |index: usize| {
        let rest = &lines[index + 1..];
        let indented = &rest[..rest.iter().take_while(|line| line.starts_with([' ', '\t'])).count()];
        let (message, mut stack) = if let Some(found) = CRITICAL.captures(lines[index]) {
            let parts: Vec<&str> = found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
            let message = parts.join(": ");
            // Swing uses GLib for the accessibility bridge, whose criticals do not name that bridge.
            let is_bridge = lines[index].starts_with("(java:") && message.starts_with("GLib");
            let is_ours = is_bridge || OF_ACCESSIBILITY.is_match(&message);
            return (!is_ours).then(|| Signal::ConsoleError { message, stack: vec![], loading: starting });
        } else if lines[index].starts_with("Traceback (most recent call last)") {
            let mut after = rest.iter().skip(indented.len() + 1).filter(|line| !line.is_empty());
            if after.next().is_some_and(|line| CHAINED.iter().any(|start| line.starts_with(start))) {
                return None;
            }
            (*rest.get(indented.len())?, frames(&PYTHON_FRAME, indented).rev().collect::<Vec<_>>())
        } else {
            (JAVA_THROW.captures(lines[index])?.get(1)?.as_str(), frames(&JAVA_FRAME, indented).collect())
        };
        let is_ours = stack.iter().any(|frame| frame.function.contains("GNOME.Accessibility"));
        stack.truncate(MOST_FRAMES);
        (!is_ours).then(|| Signal::Exception { message: message.to_owned(), stack })
    };
    (0..lines.len()).filter_map(failure_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(errors: &str) -> Vec<String> {
        let words = |signal| match signal {
            Signal::Exception { message, stack } => format!("{message} {}", stack[0]),
            Signal::ConsoleError { message, .. } => message,
            other => panic!("{other:?}"),
        };
        failures_in(errors, false).into_iter().map(words).collect()
    }

    #[test]
    fn a_critical_is_told_without_its_process_and_time() {
        let errors = "\n(pad:2): Gtk-CRITICAL **: 10:00:01.123: gtk_x: assertion 'y' failed\n\
            (pad:2): Gtk-WARNING **: 10:00:01.123: no theme\nQt-critical: no disk\nQt-warning: slow\n";
        assert_eq!(messages(errors), ["Gtk-CRITICAL: gtk_x: assertion 'y' failed", "Qt-critical: no disk"]);
    }

    #[test]
    fn an_exception_has_its_innermost_frame_first() {
        let python = "Traceback (most recent call last):\n  File \"/a/b.py\", line 3, in outer\n    inner()\n  \
            File \"/a/b.py\", line 9, in inner\n    1 / 0\nZeroDivisionError: by zero\n";
        assert_eq!(messages(python), ["ZeroDivisionError: by zero at inner (b.py:9:1)"]);
        let first = python.replace("Zero", "Other");
        let chained = format!("{first}\nDuring handling of the above exception, another:\n\n{python}");
        assert_eq!(messages(&chained), messages(python));
        let java =
            "Exception in thread \"AWT-EventQueue-0\" java.lang.Error: no\n\tat Pad.save(Pad.java:7)\n";
        assert_eq!(messages(java), ["java.lang.Error: no at Pad.save (Pad.java:7:1)"]);
    }

    #[test]
    fn what_only_accessibility_brings_about_is_left_out() {
        let errors = "(pad:2): Gtk-CRITICAL **: 10:00:01.123: gtk_cell_accessible_x: assertion 'y' failed\n\
            (java:2): GLib-GObject-CRITICAL **: 10:00:01.123: g_object_unref: assertion 'y' failed\n\
            Exception in thread \"AWT\" java.lang.Error\n\tat org.GNOME.Accessibility.AtkText.get(AtkText.java:1)\n";
        assert_eq!(messages(errors), [""; 0]);
    }
}
