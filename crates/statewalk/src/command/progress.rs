//! The live line on standard error. Where that is no terminal, it is a plain line now and then.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use statewalk_explore::{Phase, Progress};
use statewalk_jobs::Progress as Job;
use statewalk_ui::text::count;

use super::tell;

const PLAIN_INTERVAL: Duration = Duration::from_secs(10);

pub struct ProgressLine {
    bar: ProgressBar,
    next_plain: Duration,
    /// What a person is asked to do.
    request: &'static str,
}

impl ProgressLine {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3}  {wide_msg}")
            .expect("the template is fixed");
        let bar = ProgressBar::new_spinner().with_style(style).with_message("starting");
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar, next_plain: PLAIN_INTERVAL, request: "" }
    }

    pub fn show(&mut self, progress: Progress) {
        let Progress { phase, elapsed, steps, screens, findings } = progress;
        let request = match phase {
            Phase::Recording => {
                "Use the app in the browser. Close its window, or press Ctrl-C here, when you are done."
            }
            Phase::Assisted => {
                "Exploring is stuck. Show it a way on in the browser; it takes over when you pause."
            }
            _ => "",
        };
        if std::mem::replace(&mut self.request, request) != request && !request.is_empty() {
            self.bar.suspend(|| tell(request));
        }
        let words = match phase {
            Phase::Recording | Phase::Assisted => {
                format!("{}, {}", count(steps, "step"), count(screens, "screen"))
            }
            Phase::Exploring => format!(
                "{} ({:.0} a second), {}, {}",
                count(steps, "step"),
                steps as f64 / elapsed.as_secs_f64().max(0.1),
                count(screens, "screen"),
                count(findings, "finding")
            ),
            Phase::Confirming(index) => {
                format!("replaying and shortening finding {} of {findings}", index + 1)
            }
        };
        self.say(words);
    }

    pub fn show_job(&mut self, progress: Job) {
        self.say(match progress {
            Job::Drafting { tests, met, goals } => {
                format!("{} drafted, for {met} of {}", count(tests, "test"), count(goals, "requirement"))
            }
            Job::Inquiring { open } => {
                format!("asking the app, with {} left in this round", count(open, "formula"))
            }
            Job::Planning { tests, failed, experiments } => {
                format!(
                    "{} made, {} failed, {}",
                    count(tests, "test"),
                    count(failed, "plan"),
                    count(experiments, "experiment")
                )
            }
            Job::Evolving { generation, generations } => {
                format!("trying generation {generation} of {generations} of detours")
            }
            Job::Checking { done, tests } => format!("checking test {} of {tests}", done + 1),
            Job::Transcribing { done, tests } => {
                format!("writing test {} of {tests} for Playwright", done + 1)
            }
        });
    }

    pub fn say(&mut self, words: String) {
        let elapsed = self.bar.elapsed();
        if !self.bar.is_hidden() {
            self.bar.set_message(words);
        } else if elapsed >= self.next_plain {
            self.next_plain = elapsed + PLAIN_INTERVAL;
            tell(&format!("{} s: {words}", elapsed.as_secs()));
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
