//! Which snapshots of one screen are one state: under each equivalence, and after splits.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use statewalk_model::{AbstractionSettings, Model, PredictionAccuracy, StateEquivalence};
use statewalk_ui::{
    Abilities, Action, Gesture, Handle, ObservationCause, ResetKind, Role, Snapshot, StepPurpose, TraceEntry,
    ValueClass, Widget, WindowKind,
};

/// The number of the button that is pressed, or nothing for a reset, and what is then shown.
type Episode = Vec<(Option<usize>, Snapshot)>;

fn button(name: &str) -> Widget {
    Widget::new(1, Role::Button, name, Abilities::CLICK)
}

/// Its first two buttons have the numbers 1 and 2.
fn view(text: &str, more: &[Widget]) -> Snapshot {
    let heading = Widget { level: 1, ..Widget::new(1, Role::Heading, "Gate", Abilities::empty()) };
    let fixed = [
        Widget::default(),
        button("Turn"),
        button("Push"),
        heading,
        Widget::new(1, Role::Text, text, Abilities::empty()),
    ];
    Snapshot::new("http://app/".to_owned(), WindowKind::Main, [&fixed[..], more].concat())
}

fn model(equivalence: StateEquivalence, episodes: &[Episode]) -> Model {
    let entry = |pressed: Option<usize>| TraceEntry {
        worker: 0,
        episode: 0,
        ms: 0,
        purpose: StepPurpose::Explore,
        cause: pressed.map_or(ObservationCause::Reset(ResetKind::Client), |number| ObservationCause::Act {
            action: Action::on(Handle(number), Gesture::Click),
            class: ValueClass::Valid,
        }),
        signals: Vec::new(),
        shot: None,
    };
    let entries: Vec<_> =
        episodes.iter().flatten().map(|(pressed, shown)| (entry(*pressed), shown)).collect();
    let entries = entries.iter().map(|(entry, shown)| (entry, Some((*shown).clone())));
    Model::rebuild(entries, AbstractionSettings { equivalence, ..AbstractionSettings::default() })
}

/// "Push" opens the gate only after "Turn", which leaves `turned` as the text.
fn gate(turned: &str) -> Vec<Episode> {
    let open = view("Locked", &[button("Enter")]);
    let vain = vec![(None, view("Locked", &[])), (Some(2), view("Locked", &[]))];
    let right = vec![(None, view("Locked", &[])), (Some(1), view(turned, &[])), (Some(2), open)];
    [vain, right].into_iter().cycle().take(10).collect()
}

fn is_deterministic(model: &Model) -> bool {
    model.states.values().all(|state| {
        let events: Vec<_> = state.transitions.keys().map(|(event, _)| event).collect();
        events.windows(2).all(|pair| pair[0] != pair[1])
    })
}

#[test]
fn a_state_is_split_by_what_shows_and_then_predicts() {
    let split = model(StateEquivalence::Adaptive, &gate("Unlocked"));
    assert!(split.states.len() == 3 && is_deterministic(&split));
    // Of 15 steps two are firsts, and the one that shows the need for a split is wrong.
    assert_eq!(split.accuracy(), PredictionAccuracy { repeated: 13, predicted: 12 });
    let unsplit = model(StateEquivalence::Properties, &gate("Locked"));
    assert!(!is_deterministic(&unsplit) && unsplit.accuracy().predicted < 10);
}

#[test]
fn a_state_is_split_by_history_where_nothing_shows() {
    let split = model(StateEquivalence::Adaptive, &gate("Locked"));
    assert!(is_deterministic(&split) && split.accuracy().share() > Some(0.8));
}

#[test]
fn a_text_that_predicts_nothing_splits_nothing() {
    let toss = |number: u8| {
        let text = String::from_iter([b'a' + number / 26, b'a' + number % 26].map(char::from));
        let more = if number.is_multiple_of(3) { vec![button("Enter")] } else { Vec::new() };
        vec![(None, view("Locked", &[])), (Some(1), view(&text, &[])), (Some(2), view("Locked", &more))]
    };
    let model = model(StateEquivalence::Adaptive, &Vec::from_iter((0..60).map(toss)));
    assert!(model.states.len() == 2 && model.accuracy().share() < Some(0.9));
}

/// How many states the two views make, with one step between them, which cannot call for a split.
fn states_of([first, second]: [&[Widget]; 2]) -> usize {
    model(StateEquivalence::Adaptive, &[vec![(None, view("", first)), (Some(1), view("", second))]])
        .states
        .len()
}

#[test]
fn the_kind_of_a_value_makes_a_state_and_its_text_does_not() {
    let field = |value: &str| {
        [Widget { value: value.into(), ..Widget::new(1, Role::Textbox, "Email", Abilities::TYPE) }]
    };
    assert_eq!(states_of([&field("ada@example.com"), &field("bo@example.org")]), 1);
    assert_eq!(states_of([&field("ada@example.com"), &field("ada")]), 2);
}

#[test]
fn a_dialog_has_a_state_for_each_thing_that_it_covers() {
    let over = |name: &str| {
        let dialog = Widget { modal: true, ..Widget::new(1, Role::Dialog, "Help", Abilities::empty()) };
        [Widget { covered: true, ..button(name) }, dialog, Widget { depth: 2, ..button("Close") }]
    };
    assert_eq!(states_of([&over("Enter"), &over("Leave")]), 2);
}

#[test]
fn each_equivalence_minds_its_own_differences() {
    let item = || Widget { hint: "item".into(), bounds: Some([0, 0, 9, 9]), ..button("Save") };
    let changes: [(&str, Vec<Widget>); 5] = [
        ("id", vec![Widget { hint: "other".into(), ..item() }]),
        ("label", vec![Widget { name: "Store".into(), ..item() }]),
        ("disabled", vec![Widget { disabled: true, ..item() }]),
        ("moved", vec![Widget { bounds: Some([5, 0, 9, 9]), ..item() }]),
        ("images", [vec![item()], vec![Widget::new(1, Role::Image, "", Abilities::empty()); 3]].concat()),
    ];
    for (equivalence, expected) in [
        (StateEquivalence::Adaptive, "label disabled"),
        (StateEquivalence::Ids, "id images"),
        (StateEquivalence::Properties, "id label disabled images"),
        (StateEquivalence::Cosine, "images"),
        (StateEquivalence::Bounds, "disabled moved"),
    ] {
        let tells_apart = |changed: &[Widget]| {
            let episode = vec![(None, view("", &[item()])), (Some(1), view("", changed))];
            model(equivalence, &[episode]).states.len() == 2
        };
        let minded: Vec<_> =
            changes.iter().filter(|(_, changed)| tells_apart(changed)).map(|(name, _)| *name).collect();
        assert_eq!(minded.join(" "), expected, "{equivalence:?}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 32, ..Config::default() })]

    #[test]
    fn the_order_of_episodes_changes_no_split(shuffled in Just([gate("Unlocked"), gate("Locked")].concat()).prop_shuffle()) {
        let ours = model(StateEquivalence::Adaptive, &[gate("Unlocked"), gate("Locked")].concat());
        prop_assert!(ours.states.keys().eq(model(StateEquivalence::Adaptive, &shuffled).states.keys()));
    }
}
