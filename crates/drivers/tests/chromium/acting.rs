//! Each gesture, and what a reset undoes.

use statewalk_ui::{Abilities, Action, Driver, Gesture, Signal, WindowKind};

use crate::tab::TestTab;

#[test]
fn each_gesture_is_offered_and_reaches_the_page() {
    let mut tab = TestTab::open("gestures.html");
    let cases = [
        ("Twice", Abilities::DOUBLE_CLICK, Gesture::DoubleClick, "double"),
        ("Context", Abilities::RIGHT_CLICK, Gesture::RightClick, "right"),
        ("Name", Abilities::TYPE, Gesture::typing("Zoë \"Ω\" <b>"), "Zoë \"Ω\" <b>"),
        ("Name", Abilities::ENTER, Gesture::key("Enter"), "entered"),
        ("Name", Abilities::TYPE, Gesture::typing(""), ""),
        ("Day", Abilities::TYPE, Gesture::typing("2031-02-03"), "2031-02-03"),
        ("Rich", Abilities::TYPE, Gesture::typing("new"), "new"),
        ("Size", Abilities::SELECT, Gesture::Select { option: "Large".into() }, "l"),
        ("Volume", Abilities::SLIDE, Gesture::Slide { percent: 100 }, "100"),
        ("Volume", Abilities::SLIDE, Gesture::Slide { percent: 0 }, "0"),
        ("Picture", Abilities::UPLOAD, Gesture::Upload, "image/png"),
    ];
    for (name, ability, gesture, title) in cases {
        assert!(tab.shown[tab.find(name)].can.contains(ability), "{name}");
        assert_eq!(tab.act(name, gesture), title);
    }
    assert_eq!(tab.shown.widgets()[0].keys, ["Control+K"]);
    assert_eq!(tab.global(Gesture::key("Control+K")), "palette");
    assert_eq!(tab.global(Gesture::key("Escape")), "escaped");
    assert_eq!(tab.global(Gesture::Scroll), "scrolled");
}

#[test]
fn things_are_dragged_by_html_and_by_the_pointer() {
    let mut tab = TestTab::open("gestures.html");
    for (name, title) in [("Card", "dropped card"), ("Handle", "moved to Tray")] {
        assert!(tab.shown[tab.find(name)].can.contains(Abilities::DRAG));
        let drag = Action { onto: Some(tab.find("Tray")), ..Action::on(tab.find(name), Gesture::Drag) };
        assert_eq!(tab.attempt(&drag), Ok(title));
    }
}

#[test]
fn a_drag_with_no_destination_stays_in_the_window() {
    let mut tab = TestTab::open("gestures.html");
    assert_eq!(tab.act("Corner", Gesture::Drag), "dropped inside");
}

#[test]
fn a_code_editor_is_a_field() {
    for page in ["editor.html", "editor.html?wrapping"] {
        let mut tab = TestTab::open(page);
        assert_eq!(tab.usable(), ["Script", "Name"]);
        assert_eq!(tab.shown[tab.find("Script")].value, "let old;");
        assert_eq!(tab.act("Script", Gesture::typing("let new;")), "let new;");
    }
}

#[test]
fn a_hover_shows_a_menu_that_stays_to_be_pressed() {
    let mut tab = TestTab::open("gestures.html");
    assert!(!tab.usable().contains(&"Archive"));
    tab.act("More", Gesture::Hover);
    assert_eq!(tab.click("Archive"), "hovered");
}

#[test]
fn native_dialogs_take_both_answers() {
    let mut tab = TestTab::open("dialogs.html");
    let cases = [
        ("Alert", "OK", "alerted"),
        ("Confirm", "OK", "true"),
        ("Confirm", "Cancel", "false"),
        ("Prompt", "Cancel", "null"),
        ("Leave", "Stay", "null"),
        ("Leave", "Leave", "inner"),
    ];
    for (opener, answer, title) in cases {
        tab.click(opener);
        assert_eq!(tab.shown.window, WindowKind::Native);
        let (button, _) = tab.shown.usable().find(|(_, widget)| widget.name == answer).unwrap();
        assert_eq!(tab.attempt(&Action::on(button, Gesture::Click)), Ok(title));
    }
    tab.reset();
    tab.click("Prompt");
    let (field, _) = tab.shown.usable().find(|(_, widget)| widget.role.is_field()).unwrap();
    assert_eq!(tab.attempt(&Action::on(field, Gesture::typing("Ada"))), Ok("Ada"));
}

#[test]
fn a_reset_gets_past_an_open_dialog() {
    let mut tab = TestTab::open("dialogs.html");
    for opener in ["Confirm", "Leave"] {
        tab.click(opener);
        tab.reset();
        assert_eq!(tab.shown.title(), "dialogs");
    }
}

#[test]
fn a_download_is_swallowed_and_back_stays_in_the_app() {
    let mut tab = TestTab::open("popup.html");
    assert_eq!(tab.click("Download"), "popup");
    assert!(!tab.shown.can_go_back);
    tab.click("Onward");
    assert!(tab.driver.signals().contains(&Signal::Download { name: "notes.txt".into() }));
    assert!(tab.shown.can_go_back);
    assert_eq!(tab.global(Gesture::Back), "popup");
    tab.click("Onward");
    tab.reset();
    assert!(!tab.shown.can_go_back);
}

#[test]
fn a_reload_keeps_what_is_stored_and_a_reset_forgets_it() {
    let mut tab = TestTab::open("storage.html");
    assert_eq!(tab.shown.title(), "has");
    tab.click("Keep");
    assert_eq!(tab.global(Gesture::Reload), "has local session a=cookie name database");
    tab.reset();
    assert_eq!(tab.shown.title(), "has");
}

#[test]
fn the_pointer_rests_on_nothing_in_a_new_page() {
    let mut tab = TestTab::open("resting.html");
    let shows = |tab: &TestTab, text: &str| tab.shown.iter().any(|(_, widget)| widget.name == text);
    for _ in 0..10 {
        tab.click("Again");
        tab.driver.screenshot().unwrap();
        tab.shown = tab.driver.observe().unwrap();
        assert!(!shows(&tab, "Under the pointer"));
    }
    tab.click("Stay");
    assert!(shows(&tab, "Still here"));
}

#[test]
fn each_rare_gesture_is_offered_and_reaches_the_page() {
    let mut tab = TestTab::open("rare.html");
    let cases = [
        ("Hold to erase", Abilities::LONG_PRESS, Gesture::LongPress, "held"),
        ("Oak", Abilities::MULTI_SELECT, Gesture::ControlClick, "added"),
        ("Oak", Abilities::MULTI_SELECT, Gesture::ShiftClick, "range"),
        ("Drop a CSV file here", Abilities::DROP_FILE, Gesture::DropFile, "sample.csv"),
        ("Log", Abilities::SCROLL_UP, Gesture::ScrollUp, "top"),
        ("Ridge", Abilities::CLICK, Gesture::Click, "ridge"),
    ];
    for (name, ability, gesture, title) in cases {
        let widget = &tab.shown[tab.find(name)];
        assert!((widget.can | widget.might).contains(ability), "{name}");
        assert_eq!(tab.act(name, gesture), title);
    }
    assert!(tab.shown.widgets()[0].might.contains(Abilities::SELECT_TEXT));
    assert_eq!(tab.act("Some words that a reader may mark.", Gesture::SelectText), "marked");
}

#[test]
fn a_button_that_times_its_press_may_be_held() {
    let mut tab = TestTab::open("rare.html");
    let may_be_held = |tab: &TestTab| tab.shown[tab.find("Erase")].might.contains(Abilities::LONG_PRESS);
    assert!(!may_be_held(&tab));
    tab.click("Erase");
    assert!(may_be_held(&tab));
}

#[test]
fn a_mask_that_takes_only_keys_gets_the_whole_text() {
    assert_eq!(TestTab::open("rare.html").act("Card", Gesture::typing("4242")), "4242");
}

#[test]
fn the_page_has_a_mouse_a_position_and_a_file_picker() {
    let mut tab = TestTab::open("rare.html");
    assert!(tab.usable().contains(&"Mouse"));
    assert_eq!(tab.click("Locate"), "at 39");
    assert_eq!(tab.click("Pick"), "sample.json");
}

#[test]
fn a_disabled_button_that_lets_the_pointer_through_is_not_covered() {
    let tab = TestTab::open("rare.html");
    let button = tab.shown.widgets().iter().find(|widget| widget.name == "Off").unwrap();
    assert!(button.disabled && !button.covered);
}

#[test]
fn a_dropped_file_that_nothing_takes_does_not_replace_the_page() {
    let mut tab = TestTab::open("rare.html");
    tab.act("No upload here", Gesture::DropFile);
    assert!(tab.shown.url.ends_with("rare.html") && tab.shown.popups == 0, "{}", tab.shown.url);
}
