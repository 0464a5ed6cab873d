//! What the driver does only on request: system events, coverage, bounds, and reading sources.

use statewalk_ui::{Driver, Gesture, Signal, SystemEvent};

use crate::tab::TestTab;

#[test]
fn the_page_hears_of_each_system_event_and_a_reset_undoes_them() {
    use SystemEvent::*;
    let mut tab = TestTab::open("surroundings.html");
    for event in [Offline, Online, Narrow, Wide, Hide, Narrow, Offline] {
        tab.global(Gesture::System { event });
    }
    assert_eq!(tab.shown.title(), "offline online 390 1280 hidden visible 390 offline");
    assert_eq!(tab.click("Ask"), "failed");
    tab.reset();
    assert_eq!(tab.shown.title(), "1280 true");
    assert_eq!(tab.click("Ask"), "answered");
}

#[test]
fn coverage_grows_branch_by_branch_and_outlasts_a_reset() {
    let mut tab = TestTab::with("branches.html", |settings| settings.coverage = true);
    let toss = |tab: &mut TestTab| {
        tab.driver.signals();
        tab.click("Toss");
        let is_new = tab.driver.signals().iter().any(|signal| matches!(signal, Signal::Ran { .. }));
        let lines = tab.driver.coverage().unwrap().0.remove("branches.js").unwrap();
        (is_new, lines.into_iter().filter(|(_, has_run)| !has_run).map(|(line, _)| line).collect::<Vec<_>>())
    };
    assert_eq!(toss(&mut tab), (true, vec![5]));
    tab.reset();
    assert_eq!(toss(&mut tab), (false, vec![5]));
    assert_eq!(toss(&mut tab), (true, vec![]));
    let files = tab.driver.coverage().unwrap().0;
    assert!(files["src/editor.ts"][&42] && !files.contains_key("bundle.js"), "{files:?}");
}

#[test]
fn bounds_come_only_when_they_are_asked_for() {
    let bounds = |asked| {
        let tab = TestTab::with("branches.html", |settings| settings.bounds = asked);
        tab.shown[tab.find("Toss")].bounds.map(|[left, top, ..]| (left, top))
    };
    assert_eq!([bounds(false), bounds(true)], [None, Some((8, 8))]);
}

#[test]
fn each_script_is_given_once_as_a_source() {
    let mut tab = TestTab::open("surroundings.html");
    let sources = tab.driver.sources().unwrap().concat();
    assert!(sources.contains("window.say =") && sources.contains("const heard"));
    assert_eq!(tab.driver.sources().unwrap(), [""; 0]);
}

#[test]
fn an_address_is_opened_only_inside_the_app() {
    let mut tab = TestTab::open("branches.html");
    let open = |address: &str| statewalk_ui::Action::global(Gesture::Open { address: address.to_owned() });
    assert_eq!(tab.attempt(&open("/inner.html")), Ok("inner"));
    let elsewhere = crate::tab::site();
    let refused = tab.driver.perform(&open(elsewhere.url("inner.html").trim_start_matches("http:")));
    assert!(refused == Ok(statewalk_ui::ActionResult::Refused) && elsewhere.asked().is_empty());
}

#[test]
fn a_person_s_click_is_reported_on_the_screen_before_it() {
    use statewalk_ui::{Action, PersonActivity};
    let mut tab = TestTab::open("inner.html");
    let click = Action::on(tab.find("Inside"), Gesture::Click);
    tab.driver.hand_over(true).unwrap();
    // The page cannot tell the driver's input from a person's.
    tab.driver.perform(&click).unwrap();
    assert_eq!(tab.driver.watch_person(), Ok(PersonActivity::Did(click)));
}

#[test]
fn coverage_stays_exact_past_a_debugger_statement_an_await_and_a_popup() {
    let mut tab = TestTab::with("uncalled.html", |settings| settings.coverage = true);
    tab.click("Next");
    assert_eq!(tab.click("Next"), "inner");
    tab.global(Gesture::CloseWindow);
    tab.click("Next");
    let lines = tab.driver.coverage().unwrap().0.remove("uncalled.js").unwrap();
    assert_eq!(
        lines.into_iter().filter(|(_, has_run)| !has_run).map(|(line, _)| line).collect::<Vec<_>>(),
        [7, 12]
    );
}

#[test]
fn a_rejection_is_told_though_an_equal_one_is_handled_later() {
    let mut tab = TestTab::with("twins.html", |settings| settings.patient = true);
    assert_eq!(tab.click("Both"), "handled");
    assert_eq!(
        tab.driver.signals().iter().filter(|signal| matches!(signal, Signal::Exception { .. })).count(),
        1
    );
}

#[test]
fn a_person_s_steps_are_what_they_did_and_not_what_the_page_did_then() {
    use statewalk_ui::{Action, PersonActivity};
    let mut tab = TestTab::open("person.html");
    tab.driver.hand_over(true).unwrap();
    let mut done = Vec::new();
    let mut take = |tab: &mut TestTab, actions: &[Action]| {
        for action in actions {
            tab.driver.perform(action).unwrap();
        }
        for _ in 0..6 {
            match tab.driver.watch_person().unwrap() {
                PersonActivity::Did(action) => done.push(action.gesture),
                _ => tab.shown = tab.driver.observe().unwrap(),
            }
        }
    };
    let on = |name, gesture| Action::on(tab.find(name), gesture);
    let (typed, enter) = (Gesture::typing("hello"), Gesture::Key { key: "Enter".to_owned() });
    let steps = [
        vec![on("Edit", Gesture::Click)],
        vec![on("Cancel", Gesture::Click)],
        vec![on("Message", typed.clone()), on("Message", enter.clone())],
        vec![on("Size", Gesture::Key { key: "ArrowDown".to_owned() })],
    ];
    steps.iter().for_each(|actions| take(&mut tab, actions));
    assert_eq!(
        done,
        [Gesture::Click, Gesture::Click, typed, enter, Gesture::Select { option: "Large".to_owned() }]
    );
}
