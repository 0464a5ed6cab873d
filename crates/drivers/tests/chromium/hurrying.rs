//! A page whose clock is moved on behaves as one that is waited for.

use statewalk_ui::{Driver, Signal};

use crate::tab::TestTab;

/// The title that the press leads to, which is the same at either pace.
#[track_caller]
fn ending_of(button: &str) -> String {
    let [waited, hurried] = [false, true].map(|hurries| {
        let mut tab = TestTab::open("timed.html");
        tab.driver.hurry(hurries);
        let title = tab.click(button).to_owned();
        assert_eq!(tab.driver.signals().contains(&Signal::Hurried), hurries);
        title
    });
    assert_eq!(waited, hurried);
    hurried
}

#[test]
fn timers_fire_in_their_order_and_can_be_cancelled() {
    assert_eq!(ending_of("Ordered"), "first second");
    assert_eq!(ending_of("Counted"), "2 ticks");
}

#[test]
fn every_clock_moves_with_the_timers() {
    assert_eq!(ending_of("Measured"), "true true true true true");
}

#[test]
fn a_scripted_animation_reaches_its_end_whether_it_reads_the_clock_or_counts() {
    assert_eq!(ending_of("Slid"), "open");
    assert_eq!(ending_of("Stepped"), "full");
}

#[test]
fn a_deadline_does_not_overtake_the_script_that_it_guards() {
    assert_eq!(ending_of("Guarded"), "in time");
}
