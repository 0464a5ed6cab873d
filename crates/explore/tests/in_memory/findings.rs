//! What becomes of each kind of failure.

use std::time::Duration;

use statewalk_engine::{Avoid, EngineError, Ignore, ReplayVerdict, Settings};
use statewalk_explore::ExploreSettings;
use statewalk_ui::{DriverError, FailureKind, Role, RunStopReason, Signal, Widget, Wildcard};

use crate::runs::*;

type Apply = fn(u32) -> StepReply;

/// Two pages. On the second, "Apply" does whatever `apply` says, given how often it has been pressed.
struct Panel {
    apply: Apply,
    label: &'static str,
    /// Whether "Help" opens a dialog that nothing closes.
    traps: bool,
    presses: u32,
    is_inside: bool,
    shows_help: bool,
}

fn panel(apply: Apply) -> Panel {
    Panel { apply, label: "Apply", traps: false, presses: 0, is_inside: false, shows_help: false }
}

impl InMemoryApp for Panel {
    fn restart(&mut self) {
        (self.is_inside, self.shows_help) = (false, false);
    }

    fn show(&mut self) -> Vec<Widget> {
        let page = match self.is_inside {
            true => vec![plain(1, Role::Heading, "Settings"), button(1, self.label), button(1, "Home")],
            false => vec![plain(1, Role::Heading, "Welcome"), button(1, "Settings"), button(1, "Help")],
        };
        if self.shows_help {
            under_dialog(page, "Tips", vec![button(2, "More"), button(2, "Close")])
        } else {
            page
        }
    }

    fn click(&mut self, name: &str) -> StepReply {
        match name {
            "Settings" | "Home" => self.is_inside = name == "Settings",
            "Help" | "Close" => self.shows_help = name == "Help" || self.traps,
            "More" => {}
            _ => {
                self.presses += 1;
                return (self.apply)(self.presses);
            }
        }
        Ok(Vec::new())
    }
}

const PATH: [&str; 2] = ["Click the \"Settings\" button", "Click the \"Apply\" button"];

#[test]
fn a_sound_app_is_explored_until_nothing_is_left() {
    let explored = run(panel(|_| Ok(Vec::new())), &steps(100_000, 1));
    assert_eq!(explored.trace.findings, []);
    assert_eq!((explored.model.screens.len(), explored.trace.end().stopped), (3, RunStopReason::Exhausted));
}

#[test]
fn equal_failures_are_one_finding_with_one_id_in_every_run() {
    let runs =
        [1, 2].map(|seed| run(panel(|presses| throws(&format!("no row {presses}"))), &steps(100, seed)));
    let [first, second] = [runs[0].only_finding(), runs[1].only_finding()];
    assert_eq!(first.failure.id, second.failure.id);
    assert_eq!(said(first), PATH);
    assert_eq!((first.reproduced, first.attempts), (3, 3));
}

#[test]
fn exploring_goes_on_after_a_hang_or_a_crash() {
    let cases: [(Apply, _); 2] = [
        (|_| Err(DriverError::Hung), FailureKind::HANG),
        (|_| Err(DriverError::Crashed), FailureKind::CRASH),
    ];
    for (apply, kind) in cases {
        let explored = run(panel(apply), &steps(60, 1));
        assert_eq!((explored.only_finding().failure.kind, explored.model.steps), (kind, 60));
        assert_eq!(said(explored.only_finding()), PATH);
    }
}

#[test]
fn a_run_whose_steps_were_stuck_for_most_of_its_time_gives_no_verdict() {
    let stuck = |_| {
        std::thread::sleep(Duration::from_secs(9));
        Err(DriverError::Lost("it does not answer".into()))
    };
    let settings = ExploreSettings { steps: None, time: Some(Duration::from_secs(10)), ..steps(0, 1) };
    let result = run(panel(stuck), &settings).result;
    assert!(matches!(&result, Err(EngineError::Unusable(why)) if why.contains("stuck")), "{result:?}");
}

#[test]
fn a_hang_that_never_comes_again_is_only_a_note() {
    let explored = run(
        panel(|presses| if presses == 1 { Err(DriverError::Hung) } else { Ok(Vec::new()) }),
        &steps(60, 1),
    );
    assert_eq!(explored.trace.findings, []);
    assert_eq!(explored.trace.notes[0].kind, "unconfirmed");
}

#[test]
fn a_flaky_failure_says_so_and_is_replayed_until_it_shows() {
    let every_third = |presses| if presses % 3 == 0 { throws("race") } else { Ok(Vec::new()) };
    let explored = run(panel(every_third), &steps(200, 1));
    let finding = explored.only_finding();
    assert!(0 < finding.reproduced && finding.reproduced < finding.attempts, "{finding:#?}");
    assert_eq!(verdict(panel(every_third), finding), ReplayVerdict::Reproduced);
}

#[test]
fn a_dialog_that_nothing_closes_is_a_dead_end() {
    let explored = run(Panel { traps: true, ..panel(|_| Ok(Vec::new())) }, &steps(100, 1));
    let finding = explored.only_finding();
    assert_eq!(
        (finding.failure.kind, said(finding)),
        (FailureKind::DEAD_END, vec!["Click the \"Help\" button".into()])
    );
    assert_eq!(verdict(panel(|_| Ok(Vec::new())), finding), ReplayVerdict::Fixed);
}

#[test]
fn replay_diverges_when_the_button_is_gone() {
    let explored = run(panel(|_| throws("no")), &steps(50, 1));
    let renamed = Panel { label: "Apply all", ..panel(|_| throws("no")) };
    assert_eq!(verdict(renamed, explored.only_finding()), ReplayVerdict::Diverged(1));
}

#[test]
fn known_failures_do_not_stop_a_run_that_fails_fast() {
    let fast = || ExploreSettings { fail_fast: true, ..steps(50, 1) };
    let first = run(panel(|_| throws("old bug")), &fast());
    assert_eq!(first.trace.end().stopped, RunStopReason::FailFast);

    let baseline = vec![first.only_finding().failure.clone()];
    let again = run(
        panel(|_| throws("old bug")),
        &ExploreSettings { session: Settings { baseline, ..Settings::default() }, ..fast() },
    );
    assert!(again.only_finding().known && again.trace.end().stopped == RunStopReason::Steps);

    let ignore = vec![Ignore { message: Some(Wildcard("old*".into())), ..Ignore::default() }];
    let ignored = run(
        panel(|_| throws("old bug")),
        &ExploreSettings { session: Settings { ignore, ..Settings::default() }, ..fast() },
    );
    assert!(ignored.trace.findings.is_empty() && ignored.trace.notes[0].kind == "ignored");
}

#[test]
fn an_avoided_control_is_never_pressed() {
    let avoid = vec![Avoid { control: Some(Wildcard("app*".into())), url: None }];
    let explored = run(
        panel(|_| Ok(Vec::new())),
        &ExploreSettings { session: Settings { avoid, ..Settings::default() }, ..steps(200, 1) },
    );
    assert_eq!((explored.program.presses, explored.model.screens.len()), (0, 3));
}

/// Drawers that each hold a "Pull" button. The second pull fails.
#[derive(Default)]
struct Drawers {
    open: [bool; 3],
    is_pulled: bool,
}

impl InMemoryApp for Drawers {
    fn restart(&mut self) {
        *self = Self::default();
    }

    fn show(&mut self) -> Vec<Widget> {
        let drawer = |(name, is_open)| [Some(button(1, name)), bool::then(is_open, || button(1, "Pull"))];
        ["Top", "Middle", "Bottom"].into_iter().zip(self.open).flat_map(drawer).flatten().collect()
    }

    fn click(&mut self, name: &str) -> StepReply {
        match ["Top", "Middle", "Bottom"].iter().position(|drawer| *drawer == name) {
            Some(drawer) => self.open[drawer] = true,
            None if self.is_pulled => return throws("it came off"),
            None => self.is_pulled = true,
        }
        Ok(Vec::new())
    }
}

#[test]
fn steps_that_only_add_look_alikes_are_shrunk_away() {
    for seed in 1..=6 {
        let explored = run(Drawers::default(), &ExploreSettings { fail_fast: true, ..steps(100, seed) });
        assert_eq!(said(explored.only_finding())[1..], ["Click the \"Pull\" button"; 2], "seed {seed}");
    }
}

/// It fails if its timer fires before some work that no driver sees.
struct Racing;

impl InMemoryApp for Racing {
    fn restart(&mut self) {}

    fn show(&mut self) -> Vec<Widget> {
        vec![button(1, "Load")]
    }

    fn click(&mut self, _: &str) -> StepReply {
        Ok(Vec::new())
    }

    fn hurry(&mut self) -> Vec<Signal> {
        [vec![Signal::Hurried], throws("not ready").unwrap()].concat()
    }
}

#[test]
fn a_failure_that_only_a_hurried_clock_brings_is_only_a_note() {
    let hurried = run(Racing, &steps(10, 1)).trace;
    assert!(hurried.findings.is_empty() && hurried.notes[0].kind == "unconfirmed", "{:?}", hurried.findings);
    let waited = run(
        Racing,
        &ExploreSettings { session: Settings { real_time: true, ..Settings::default() }, ..steps(10, 1) },
    )
    .trace;
    assert!(waited.findings.is_empty() && waited.notes.is_empty());
}

/// Its first two searches have nothing in common, and each later one has the filters of both.
#[derive(Default)]
struct FailingLists {
    presses: usize,
}

impl InMemoryApp for FailingLists {
    fn restart(&mut self) {}

    fn show(&mut self) -> Vec<Widget> {
        vec![button(1, "Load")]
    }

    fn click(&mut self, _: &str) -> StepReply {
        let list = ["books?q=a&year=1", "authors?q=a&city=1", "all?q=a&year=1&city=1"][self.presses.min(2)];
        self.presses += 1;
        let (method, url) = ("GET".to_owned(), format!("http://app/admin/{list}"));
        let resource = statewalk_ui::ResourceKind::Script;
        Ok(vec![statewalk_ui::Signal::Http { method, url, status: 500, resource, third_party: false }])
    }
}

#[test]
fn findings_whose_shrunk_steps_show_one_request_are_one_and_name_it() {
    let explored = run(FailingLists::default(), &steps(12, 1));
    let message = &explored.only_finding().failure.message;
    assert_eq!(message, "GET /admin/all?q=a&year=1&city=1 answered 500");
}
