//! What is written can be read, and what is there is never overwritten.

use std::fs;

use serde_json::json;
use statewalk_store::{RunFolder, StoreError, Trace, TraceWriter};
use statewalk_ui::{
    Abilities, ObservationCause, Role, RunStopReason, Snapshot, StepPurpose, TraceEntry, Widget, WindowKind,
};

fn page(clock: &str) -> Snapshot {
    let mut widgets = vec![Widget::new(0, Role::Window, "Shop", Abilities::empty())];
    widgets.push(Widget::new(1, Role::List, "", Abilities::empty()));
    widgets.extend((0..50).map(|n| Widget::new(2, Role::Link, &format!("Item {n}"), Abilities::CLICK)));
    widgets.push(Widget::new(1, Role::Text, clock, Abilities::empty()));
    Snapshot::new("http://localhost/".into(), WindowKind::Main, widgets)
}

fn run_of(pages: &[Snapshot]) -> (tempfile::TempDir, RunFolder) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = RunFolder::create(scratch.path(), &json!({})).unwrap();
    let mut writer = TraceWriter::create(&folder).unwrap();
    let (purpose, cause) = (StepPurpose::Explore, ObservationCause::Wait);
    let entry = TraceEntry { worker: 0, episode: 0, ms: 5, purpose, cause, signals: vec![], shot: None };
    for page in pages {
        writer.record(&entry, Some(page)).unwrap();
    }
    (scratch, folder)
}

fn snapshots(folder: &RunFolder) -> Vec<Snapshot> {
    Trace::read(folder).unwrap().entries().filter_map(|(_, snapshot)| snapshot).collect()
}

#[test]
fn snapshots_come_back_whole_and_equal_subtrees_are_stored_once() {
    let pages = [page("10:00"), page("10:01"), page("10:02")];
    let (scratch, folder) = run_of(&pages);
    assert_eq!(snapshots(&folder), pages);
    let text = fs::read_to_string(scratch.path().join("trace.jsonl")).unwrap();
    assert_eq!(text.matches("Item 49").count(), 1);
}

#[test]
fn a_trace_cut_anywhere_keeps_its_complete_records() {
    let pages = [page("10:00"), page("10:01")];
    let (scratch, folder) = run_of(&pages);
    let file = scratch.path().join("trace.jsonl");
    let whole = fs::read(&file).unwrap();
    for lost in 2..150 {
        fs::write(&file, &whole[..whole.len() - lost]).unwrap();
        assert_eq!(snapshots(&folder), pages[..1]);
    }
    assert_eq!(Trace::read(&folder).unwrap().end().stopped, RunStopReason::Interrupted);
}

#[test]
fn damage_in_the_middle_names_its_line() {
    let (scratch, folder) = run_of(&[page("10:00")]);
    let file = scratch.path().join("trace.jsonl");
    fs::write(&file, fs::read_to_string(&file).unwrap().replacen('\n', "\n{\"node\":[{},[99]]}\n", 1))
        .unwrap();
    assert!(matches!(Trace::read(&folder), Err(StoreError::Damaged { line: 2, .. })));
}

#[test]
fn a_folder_with_files_is_left_alone() {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("notes.txt"), "mine").unwrap();
    assert!(matches!(RunFolder::create(scratch.path(), &json!({})), Err(StoreError::Occupied(_))));
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
}

#[test]
fn the_latest_run_is_the_one_with_the_highest_number() {
    let scratch = tempfile::tempdir().unwrap();
    for _ in 0..10 {
        RunFolder::create_next(scratch.path(), &json!({})).unwrap();
    }
    assert_eq!(RunFolder::latest(scratch.path()).unwrap().path(), scratch.path().join("10"));
}

#[test]
fn a_newer_format_is_refused() {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("run.json"), r#"{"format": 999}"#).unwrap();
    assert!(matches!(RunFolder::open(scratch.path()), Err(StoreError::Newer { found: 999, .. })));
}

#[test]
fn a_run_that_was_killed_before_its_first_record_tells_nothing_but_can_go_on() {
    let (scratch, _) = run_of(&[]);
    let folder = RunFolder::open(scratch.path()).unwrap();
    assert!(matches!(Trace::read(&folder), Err(StoreError::EmptyTrace(_))));
    assert!(TraceWriter::resume(&folder.resumed().unwrap()).is_ok());
}
