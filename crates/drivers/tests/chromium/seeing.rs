//! Which controls are found, and when.

use std::time::{Duration, Instant};

use statewalk_ui::{Action, ActionResult, Driver, Gesture, Signal, WindowKind};

use crate::tab::{TestTab, site};

#[test]
fn every_kind_of_control_is_found_and_pressed_by_real_input() {
    let mut tab = TestTab::open("controls.html");
    let names = ["Native", "Aria", "Listener", "Pointer", "Shadow", "Scrolled", "Below"];
    assert_eq!(tab.usable()[tab.usable().len() - names.len()..], names);
    for name in names.into_iter().rev() {
        assert_eq!(tab.click(name), name.to_lowercase());
    }
}

#[test]
fn what_is_disabled_covered_or_inert_is_not_offered() {
    let mut tab = TestTab::open("unusable.html");
    assert_eq!(tab.usable(), ["Free", "Declared", "Drawn"]);
    for name in ["Disabled", "Grouped", "Inert", "Covered"] {
        assert_eq!(
            tab.driver.perform(&Action::on(tab.find(name), Gesture::Click)),
            Ok(ActionResult::Refused),
            "{name}"
        );
    }
}

#[test]
fn a_part_of_a_panel_that_calls_itself_modal_hides_nothing() {
    let mut tab = TestTab::open("panel.html");
    assert_eq!(tab.usable(), ["Ask", "Thin", "Thick", "Red", "Raise", "Lower", "Square"]);
    tab.click("Ask");
    assert_eq!(tab.usable(), ["Yes"]);
}

#[test]
fn what_is_scrolled_out_of_a_covered_panel_is_covered_too() {
    let mut tab = TestTab::open("shaded.html");
    assert_eq!(tab.usable(), ["First", "Last", "Shade"]);
    tab.click("Shade");
    assert_eq!(tab.usable(), ["Shade"]);
}

#[test]
fn a_modal_hides_the_page_whether_it_is_declared_or_drawn() {
    let mut tab = TestTab::open("unusable.html");
    for (opener, title, answer) in [("Declared", "Question", "Yes"), ("Drawn", "Notice", "Fine")] {
        tab.click(opener);
        assert_eq!(tab.shown[tab.shown.modal().unwrap()].name, title);
        assert_eq!(tab.usable(), [answer]);
        tab.click(answer);
    }
}

#[test]
fn a_frame_of_another_site_inside_another_is_worked() {
    let other = site();
    let inner = other.url("inner.html").replace("127.0.0.1", "localhost");
    let mut tab = TestTab::open(&format!("frames.html?inner=frames.html%3Finner={inner}"));
    tab.click("Inside");
    tab.act("Word", Gesture::typing("far"));
    assert_eq!(tab.usable(), ["Pressed", "Word"]);
    assert_eq!(tab.shown[tab.find("Word")].value, "far");
}

#[test]
fn a_popup_is_on_top_until_it_is_closed() {
    let mut tab = TestTab::open("popup.html");
    for opener in ["Open", "Tab"] {
        assert_eq!(tab.click(opener), "inner");
        assert_eq!(tab.shown.window, WindowKind::Popup);
        tab.click("Inside");
        assert_eq!(tab.usable(), ["Pressed", "Word"]);
        assert_eq!(tab.global(Gesture::CloseWindow), "popup");
    }
}

#[test]
fn a_page_that_never_goes_quiet_is_waited_on_for_what_the_step_caused() {
    let mut tab = TestTab::open("waiting.html");
    for (pressed, brought) in [("Quick", "At once"), ("Slow", "Replied"), ("Chained", "Last")] {
        tab.click(pressed);
        assert_eq!(tab.usable().last(), Some(&brought));
    }
    let clock =
        tab.shown.widgets().iter().find(|widget| widget.name.starts_with("At ") && !widget.is_control());
    assert!(clock.unwrap().volatile);
}

#[test]
fn a_timer_that_only_leads_to_a_useful_one_is_waited_for_every_time() {
    let mut tab = TestTab::open("waiting.html");
    for presses in 1..=5 {
        tab.click("Staged");
        assert_eq!(tab.usable().iter().filter(|name| **name == "Done").count(), presses);
    }
}

#[test]
fn a_patient_step_waits_for_the_images_that_are_coming() {
    let mut tab = TestTab::with("images.html", |settings| settings.patient = true);
    tab.click("Preview");
    assert_eq!(tab.usable(), ["Preview", "Mended", "No picture"]);
    assert!(!tab.site.was_asked_for("far"));
}

#[test]
fn an_app_that_shows_nothing_until_long_after_its_load_is_waited_for() {
    assert_eq!(TestTab::open("late.html").usable(), ["Ready"]);
}

#[test]
fn a_document_that_may_run_no_script_is_read_and_left() {
    let mut tab = TestTab::open("popup.html?sandbox");
    assert_eq!(tab.click("Onward"), "inner");
}

#[test]
fn an_empty_start_page_that_may_run_no_script_is_not_waited_for() {
    let began = Instant::now();
    TestTab::open("missing.html?sandbox");
    assert!(began.elapsed() < Duration::from_secs(15));
}

#[test]
fn a_page_that_replaces_built_ins_is_still_worked() {
    assert_eq!(TestTab::open("rewritten.html").click("Press"), "still here");
}

#[test]
fn a_form_whose_fields_are_named_like_dom_properties_is_read_and_used() {
    let [mut plain, mut clobbered] = ["clobbered.html", "clobbered.html?clobber"]
        .map(|page| TestTab::with(page, |settings| (settings.bounds, settings.ids) = (true, true)));
    assert_eq!(clobbered.shown.widgets(), plain.shown.widgets());
    assert_eq!(clobbered.driver.visible_text(), plain.driver.visible_text());
    let selector =
        |tab: &mut TestTab| tab.driver.selector(tab.find("Send"), &Default::default()).unwrap().unwrap();
    assert_eq!(selector(&mut clobbered), selector(&mut plain));
    assert_eq!(clobbered.click("Tall"), "pressed");
    clobbered.act("Word", Gesture::typing("far"));
    assert_eq!(clobbered.click("Send"), "sent");
    assert!(!clobbered.driver.signals().iter().any(|signal| matches!(signal, Signal::Limit { .. })));
}

#[test]
fn a_page_whose_forms_and_images_are_named_like_properties_of_the_document_is_read_and_used() {
    let [mut plain, mut clobbered] = ["named.html", "named.html?clobber"].map(TestTab::open);
    assert_eq!(clobbered.shown.widgets(), plain.shown.widgets());
    assert_eq!(clobbered.driver.visible_text(), plain.driver.visible_text());
    clobbered.act("Word", Gesture::typing("far"));
    assert_eq!(clobbered.shown[clobbered.find("Word")].value, "far");
    clobbered.click("Send");
    clobbered.find("Pressed");
    assert!(!clobbered.driver.signals().iter().any(|signal| matches!(signal, Signal::Limit { .. })));
}

#[test]
fn tags_and_classes_are_new_once_in_a_browser() {
    let mut tab = TestTab::open("timed.html");
    let mut drawn = || {
        tab.reset();
        tab.driver.signals();
        tab.click("Styled");
        tab.driver.signals()
    };
    assert_eq!([drawn(), drawn()], [vec![Signal::Drew { kinds: 3 }], vec![]]);
}

#[test]
fn a_screenshot_is_a_jpeg() {
    assert!(TestTab::open("inner.html").driver.screenshot().unwrap().unwrap().starts_with(b"\xff\xd8\xff"));
}

#[test]
fn a_control_in_a_frame_is_outlined_where_it_is_drawn() {
    let mut tab = TestTab::open("framed.html");
    let [left, top, width, _] = tab.driver.outline(tab.find("Inside")).unwrap().unwrap();
    let across = statewalk_drivers::web::VIEWPORT.0 as f32;
    assert_eq!([left, width].map(|share| (share * across).round()), [70.0, 40.0]);
    assert!((0.0..1.0).contains(&top), "it is scrolled into sight");
}

#[test]
fn among_many_controls_a_small_layer_and_a_drawn_veil_both_cover() {
    let mut tab = TestTab::open("many.html?30");
    tab.click("Note");
    assert_eq!((tab.usable().len(), tab.usable().contains(&"Row 3")), (30, false));
    tab.click("Note");
    assert_eq!(tab.usable(), ["Note"]);
}

#[test]
fn of_a_long_list_the_ends_and_what_is_in_view_are_read() {
    let tab = TestTab::open("many.html?10000");
    let read = tab.usable();
    for row in [0, 59, 5000, 5020, 5030, 9999] {
        assert!(read.contains(&format!("Row {row}").as_str()), "{row}");
    }
    assert!(read.len() < 150, "{}", read.len());
}
