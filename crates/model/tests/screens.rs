//! Which snapshots are one screen, and one state.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use statewalk_model::{AbstractionSettings, Model};
use statewalk_ui::{
    Abilities, ObservationCause, ResetKind, Role, Snapshot, StepPurpose, TraceEntry, Widget, WindowKind,
};

fn page(address: &str, title: &str, content: Vec<Widget>) -> Snapshot {
    let heading = Widget { level: 1, ..text(1, title) };
    let top =
        [Widget::new(0, Role::Window, "", Abilities::empty()), Widget { role: Role::Heading, ..heading }];
    Snapshot::new(format!("http://app{address}"), WindowKind::Main, [&top[..], &content].concat())
}

fn text(depth: u16, words: &str) -> Widget {
    Widget::new(depth, Role::Text, words, Abilities::empty())
}

fn button(depth: u16, name: &str) -> Widget {
    Widget::new(depth, Role::Button, name, Abilities::CLICK)
}

fn link(name: &str, address: &str) -> Widget {
    Widget { link: format!("http://app{address}"), ..Widget::new(1, Role::Link, name, Abilities::CLICK) }
}

fn row(content: [Widget; 2]) -> Vec<Widget> {
    [&[Widget::new(1, Role::Row, "", Abilities::empty())][..], &content].concat()
}

fn list(rows: usize) -> Snapshot {
    page(
        "/",
        "Tasks",
        (0..rows).flat_map(|number| row([text(2, &format!("Task {number}")), button(2, "Done")])).collect(),
    )
}

fn model(snapshots: &[Snapshot]) -> Model {
    let cause = ObservationCause::Reset(ResetKind::Client);
    let entry = TraceEntry {
        worker: 0,
        episode: 1,
        ms: 0,
        purpose: StepPurpose::Explore,
        cause,
        signals: Vec::new(),
        shot: None,
    };
    let waited = TraceEntry { cause: ObservationCause::Wait, ..entry.clone() };
    let entries = snapshots
        .iter()
        .enumerate()
        .map(|(index, each)| (if index == 0 { &entry } else { &waited }, Some(each.clone())));
    Model::rebuild(entries, AbstractionSettings::default())
}

fn screens_and_states(snapshots: &[Snapshot]) -> (usize, usize) {
    let model = model(snapshots);
    (model.screens.len(), model.states.len())
}

#[test]
fn clock_text_does_not_create_states() {
    let at = |words| page("/", "Home", vec![Widget { volatile: true, ..button(1, words) }]);
    assert_eq!(screens_and_states(&[at("noon"), at("dusk"), at("night")]), (1, 1));
}

#[test]
fn a_list_has_no_rows_one_or_many() {
    assert_eq!(screens_and_states(&[0, 1, 2, 3, 40].map(list)), (1, 3));
}

#[test]
fn buttons_that_quote_their_rows_are_one_control() {
    let titles = ["Team sync", "Review", "Lunch", "Plan for 2 days"];
    let quoting = |rows: usize, name: fn(&str) -> String| {
        let rows = titles[..rows].iter().flat_map(|title| row([text(2, title), button(2, &name(title))]));
        page("/", "Bookings", rows.collect())
    };
    let states = |name| screens_and_states(&[2, 3, 4].map(|rows| quoting(rows, name))).1;
    assert_eq!(states(|title| format!("Cancel {title} now")), 1);
    assert_eq!(states(|title| format!("Re{title}")), 3);
}

#[test]
fn equal_content_under_two_addresses_is_one_screen() {
    let under = |address| page(address, "Cart", vec![button(1, "Pay")]);
    assert_eq!(screens_and_states(&[under("/cart"), under("/basket")]), (1, 1));
}

#[test]
fn pages_of_things_are_one_screen_whatever_their_links_are_called() {
    let story = |slug: &str, title, author: &str| {
        page(&format!("/news/{slug}"), title, vec![link(author, &format!("/by/{author}"))])
    };
    let stories =
        [story("ferry-is-late-3", "Ferry is late", "ada"), story("storm-passes-9", "Storm passes", "tom")];
    assert_eq!(screens_and_states(&stories).0, 1);
}

#[test]
fn sections_with_the_same_controls_are_screens_of_their_own() {
    let section = |address, title| page(address, title, vec![button(1, "Print")]);
    assert_eq!(screens_and_states(&[section("/about", "About"), section("/terms", "Terms")]).0, 2);
}

#[test]
fn lists_that_a_menu_has_named_stay_apart_when_it_is_put_away() {
    let menu = vec![
        Widget::new(1, Role::Navigation, "", Abilities::empty()),
        Widget { depth: 2, ..link("Users", "/admin/users") },
        Widget { depth: 2, ..link("Groups", "/admin/groups") },
    ];
    let both = |address, title| {
        [menu.clone(), Vec::new()]
            .map(|menu| page(address, title, [menu, vec![button(1, "Search")]].concat()))
    };
    assert_eq!(
        screens_and_states(
            &[both("/admin/users", "Select a user"), both("/admin/groups", "Select a group")].concat()
        )
        .0,
        2
    );
}

#[test]
fn an_accordion_is_one_screen_with_its_panels_open_or_closed() {
    let names = ["Fees", "Hours", "Parking"];
    let closed = names.map(|name| button(1, name)).to_vec();
    let open = names.into_iter().flat_map(|name| row([button(2, name), text(2, "Ask us")])).collect();
    assert_eq!(screens_and_states(&[page("/", "Questions", closed), page("/", "Questions", open)]).0, 1);
}

#[test]
fn a_view_that_replaces_another_under_one_title_is_a_screen() {
    let view = |names: [&str; 2]| page("/", "Studio", names.map(|name| button(1, name)).to_vec());
    assert_eq!(screens_and_states(&[view(["Draw", "Erase"]), view(["Export", "Share"])]).0, 2);
}

fn varied() -> Vec<Snapshot> {
    let item = |number: u8| {
        page(&format!("/item/{number}"), ["Lamp", "Desk"][usize::from(number)], vec![button(1, "Buy")])
    };
    vec![list(0), list(1), list(5), item(0), item(1), page("/about", "About", Vec::new())]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

    #[test]
    fn the_order_of_seeing_changes_no_id(shuffled in Just(varied()).prop_shuffle()) {
        let (ours, theirs) = (model(&varied()), model(&shuffled));
        prop_assert!(ours.screens.keys().eq(theirs.screens.keys()) && ours.states.keys().eq(theirs.states.keys()));
    }
}

fn titled(address: &str, page_title: &str, heading: &str) -> Snapshot {
    let mut widgets = page(address, heading, vec![button(1, "Search")]).widgets().to_vec();
    widgets[0].name = page_title.to_owned();
    Snapshot::new(format!("http://app{address}"), WindowKind::Main, widgets)
}

#[test]
fn lists_with_no_heading_of_their_own_are_named_by_their_pages() {
    let model = model(&[
        titled("/issues", "Issues - Tracker", "No results"),
        titled("/pulls", "Pull requests - Tracker", "No results"),
        titled("/tags", "Tags | Tracker", "0 tags"),
        titled("/help", "Tracker", "Help"),
    ]);
    let mut names: Vec<_> = model.screens.values().map(|screen| screen.name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["Help", "Issues", "Pull requests", "Tags"]);
}
