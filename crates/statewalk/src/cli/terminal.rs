//! The frontend that a person at a terminal gets: a line of progress, messages, questions and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use statewalk::{Cancel, Frontend, Progress};
use statewalk_explore::ExplorePhase;

use super::output::print_message;

/// Where standard error is no terminal, progress is a plain line this often.
const PLAIN_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Terminal {
    line: Mutex<Option<ProgressLine>>,
}

impl Terminal {
    fn line(&self) -> MutexGuard<'_, Option<ProgressLine>> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear_progress(&self) {
        *self.line() = None;
    }
}

impl Frontend for Terminal {
    fn progress(&self, progress: Progress) {
        if let Progress::Starting = progress {
            self.clear_progress();
        }
        self.line().get_or_insert_with(ProgressLine::new).show(progress);
    }

    fn notify(&self, message: &str) {
        match &*self.line() {
            Some(line) => line.bar.suspend(|| print_message(message)),
            None => print_message(message),
        }
    }

    fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    fn ask(&self, question: &str) -> Option<String> {
        self.notify(question);
        io::stdin().lines().next()?.ok()
    }

    fn prefer_cancel(&self, cancel: &Cancel) {
        let cancel = cancel.clone();
        // Without a handler for Ctrl-C and SIGTERM the process just ends, and its trace still opens.
        let _ = ctrlc::set_handler(move || cancel.set());
    }
}

struct ProgressLine {
    bar: ProgressBar,
    next_plain: Duration,
    /// What the person was last asked to do.
    request: &'static str,
}

impl ProgressLine {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3}  {wide_msg}")
            .expect("the template is fixed");
        let bar = ProgressBar::new_spinner().with_style(style).with_message("starting");
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar, next_plain: PLAIN_INTERVAL, request: "" }
    }

    fn show(&mut self, progress: Progress) {
        match progress {
            Progress::Starting => return,
            Progress::Exploring(progress) => self.instruct_person(progress.phase),
            _ => {}
        }
        let elapsed = self.bar.elapsed();
        if !self.bar.is_hidden() {
            self.bar.set_message(progress.to_string());
        } else if elapsed >= self.next_plain {
            self.next_plain = elapsed + PLAIN_INTERVAL;
            print_message(&format!("{} s: {progress}", elapsed.as_secs()));
        }
    }

    fn instruct_person(&mut self, phase: ExplorePhase) {
        let request = match phase {
            ExplorePhase::Recording => {
                "Use the app in the browser. Close its window, or press Ctrl-C here, when you are done."
            }
            ExplorePhase::Assisted => {
                "Exploring is stuck. Show it a way on in the browser; it takes over when you pause."
            }
            _ => "",
        };
        if std::mem::replace(&mut self.request, request) != request && !request.is_empty() {
            self.bar.suspend(|| print_message(request));
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
