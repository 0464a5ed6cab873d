//! What sets each strategy apart, on an app that is a tree of rooms.

use std::collections::BTreeSet;
use std::sync::Arc;

use statewalk_engine::Settings;
use statewalk_explore::{ExploreSettings, StrategyName};
use statewalk_model::{AbstractionSettings, StateEquivalence};
use statewalk_ui::{Abilities, ObservationCause, Role, RunStopReason, Signal, Snapshot, TraceEntry, Widget};
use strum::VariantNames;

use crate::runs::*;

/// Each room has two doors down, until the third level, and one up. A room is named after the way to it.
#[derive(Clone, Default)]
pub struct Rooms {
    way: Vec<&'static str>,
    /// One more button, and the room that has it. It throws.
    pub extra: Option<&'static str>,
    /// Each room with each button that was pressed there.
    pub presses: Vec<(String, String)>,
}

impl Rooms {
    fn name(&self) -> String {
        [&["Hall"], &self.way[..]].concat().join(" ")
    }

    pub fn with_extra(room: &'static str) -> Self {
        Self { extra: Some(room), ..Self::default() }
    }

    fn first_visits(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.presses.iter().map(|(room, _)| room.as_str()).filter(|room| seen.insert(*room)).collect()
    }
}

impl InMemoryApp for Rooms {
    fn restart(&mut self) {
        self.way.clear();
    }

    fn show(&mut self) -> Vec<Widget> {
        let name = self.name();
        let doors = ["east", "west", "lamp", "up"].into_iter().skip(if self.way.len() < 3 { 0 } else { 2 });
        let extra = (self.extra == Some(&name)).then_some("lever");
        let controls = doors.chain(extra).map(|door| button(1, &format!("{door} of {name}")));
        [plain(1, Role::Heading, &name)].into_iter().chain(controls).collect()
    }

    fn click(&mut self, name: &str) -> StepReply {
        let door = name.split(' ').next().unwrap();
        self.presses.push((self.name(), door.to_owned()));
        match door {
            "east" => self.way.push("east"),
            "west" => self.way.push("west"),
            "up" => drop(self.way.pop()),
            "lever" => return throws("the lever broke"),
            _ => {}
        }
        Ok(Vec::new())
    }
}

fn with(strategy: StrategyName, most: usize) -> ExploreSettings {
    ExploreSettings { strategy, ..steps(most, 1) }
}

fn resets<P>(explored: &Explored<P>) -> usize {
    explored.trace.entries().filter(|(entry, _)| matches!(entry.cause, ObservationCause::Reset(_))).count()
}

#[test]
fn every_strategy_under_every_equivalence_finds_a_failure_and_its_shortest_path() {
    // ReGUI uses menus only, and the rooms have none.
    for strategy in StrategyName::VARIANTS.iter().filter(|name| **name != "regui") {
        for equivalence in StateEquivalence::VARIANTS {
            let abstraction = AbstractionSettings {
                equivalence: equivalence.parse().unwrap(),
                ..AbstractionSettings::default()
            };
            let settings = ExploreSettings {
                session: Settings { abstraction, ..Settings::default() },
                fail_fast: true,
                ..with(strategy.parse().unwrap(), 3000)
            };
            let explored = run(Rooms::with_extra("Hall west east"), &settings);
            assert_eq!(explored.trace.findings.len(), 1, "{strategy}, {equivalence}");
            assert_eq!(explored.only_finding().steps.len(), 3, "{strategy}, {equivalence}");
        }
    }
}

#[test]
fn the_systematic_strategies_try_everything_and_then_stop() {
    use StrategyName::*;
    let strategies = [Bfs, Dfs, Targeted, Swifthand, Sequential, WidgetTypes];
    for (strategy, system_events) in strategies.into_iter().flat_map(|each| [(each, false), (each, true)]) {
        let explored = run(Rooms::default(), &ExploreSettings { system_events, ..with(strategy, 5000) });
        let pressed: BTreeSet<_> = explored.program.presses.iter().collect();
        assert_eq!(
            (pressed.len(), explored.trace.end().stopped),
            (7 * 4 + 8 * 2, RunStopReason::Exhausted),
            "{strategy:?}"
        );
    }
}

#[test]
fn bfs_goes_level_by_level_and_the_depth_first_ones_branch_by_branch() {
    let first_four =
        |strategy| run(Rooms::default(), &with(strategy, 200)).program.first_visits()[..4].join(", ");
    assert_eq!(first_four(StrategyName::Bfs), "Hall, Hall east, Hall west, Hall east east");
    for strategy in [StrategyName::Dfs, StrategyName::Sequential] {
        assert_eq!(first_four(strategy), "Hall, Hall east, Hall east east, Hall east east east");
    }
}

#[test]
fn swifthand_walks_where_bfs_restarts() {
    let [swift, broad] = [StrategyName::Swifthand, StrategyName::Bfs]
        .map(|each| resets(&run(Rooms::default(), &with(each, 3000))));
    assert!(swift * 3 < broad, "{swift} and {broad}");
}

/// One screen. "Shuffle" changes all of its text, and nothing else does anything.
#[derive(Default)]
struct Board {
    is_shuffled: bool,
    used: Vec<String>,
}

impl Board {
    fn uses(&self, name: &str) -> usize {
        self.used.iter().filter(|used| *used == name).count()
    }
}

impl InMemoryApp for Board {
    fn restart(&mut self) {}

    fn show(&mut self) -> Vec<Widget> {
        let link = Widget::new(1, Role::Link, "Link", Abilities::CLICK);
        let text = plain(1, Role::Text, if self.is_shuffled { "Heads" } else { "Tails" });
        let form = [plain(1, Role::Form, ""), field(2, "Field", "text", "")];
        [
            &["One", "Two", "Shuffle"].map(|name| Widget::new(1, Role::Tab, name, Abilities::CLICK))[..],
            &[link, text],
            &form,
        ]
        .concat()
    }

    fn click(&mut self, name: &str) -> StepReply {
        self.is_shuffled ^= name == "Shuffle";
        self.used.push(name.to_owned());
        Ok(Vec::new())
    }

    fn enter(&mut self, field: &str, _: &str) {
        self.used.push(field.to_owned());
    }
}

fn board(strategy: StrategyName, most: usize) -> Board {
    run(Board::default(), &with(strategy, most)).program
}

#[test]
fn frequency_spreads_its_moves_evenly_where_random_does_not() {
    let spread = |strategy| {
        let board = board(strategy, 600);
        let uses = ["One", "Two", "Shuffle", "Link"].map(|name| board.uses(name));
        uses.iter().max().unwrap() - uses.iter().min().unwrap()
    };
    assert!(spread(StrategyName::Frequency) <= 1 && spread(StrategyName::Random) > 5);
}

#[test]
fn biased_random_never_picks_a_text_field() {
    let board = board(StrategyName::BiasedRandom, 200);
    assert!(board.uses("One") > 10 && board.uses("Field") == 0);
}

#[test]
fn widget_types_tries_each_type_before_a_second_of_one() {
    assert_eq!(board(StrategyName::Sequential, 3).used, ["One", "Two", "Shuffle"]);
    assert_eq!(board(StrategyName::WidgetTypes, 3).used, ["One", "Link", "Field"]);
}

#[test]
fn q_learning_comes_to_prefer_what_changes_the_screen() {
    let board = board(StrategyName::QLearning, 900);
    assert!(
        board.uses("Shuffle") > 2 * board.uses("One"),
        "{} and {}",
        board.uses("Shuffle"),
        board.uses("One")
    );
}

#[test]
fn with_a_prior_run_a_new_control_is_used_as_soon_as_it_is_seen() {
    const ROOM: &str = "Hall west east west";
    let prior = Arc::new(run(Rooms::default(), &steps(400, 9)).model);
    let steps_to_it = |prior: Option<_>| {
        let each = (1..=8).map(|seed| {
            let settings = ExploreSettings {
                session: Settings { prior: prior.clone(), seed, ..Settings::default() },
                fail_fast: true,
                shrink: false,
                ..steps(400, seed)
            };
            let explored = run(Rooms::with_extra(ROOM), &settings);
            let first = explored.program.presses.iter().find(|(room, _)| room == ROOM).unwrap();
            assert!(prior.is_none() || first.1 == "lever", "seed {seed}");
            explored.model.steps
        });
        each.sum::<usize>()
    };
    let (informed, blind) = (steps_to_it(Some(prior)), steps_to_it(None));
    assert!(informed * 3 < blind * 2, "{informed} and {blind}");
}

#[test]
fn imitating_first_does_what_the_recorded_user_did() {
    let first_press = |explored: &Explored<Rooms>| explored.program.presses[0].1.clone();
    let mut imitated = BTreeSet::new();
    for seed in 1..=8 {
        let recorded =
            run(Rooms::default(), &ExploreSettings { strategy: StrategyName::Random, ..steps(1, seed) });
        let Some((_, wanted)) = recorded.program.presses.first().cloned() else { continue };
        let session = Settings { prior: Some(Arc::new(recorded.model)), ..Settings::default() };
        let settings = ExploreSettings { session, ..with(StrategyName::Imitate, 3) };
        assert_eq!(first_press(&run(Rooms::default(), &settings)), wanted);
        imitated.insert(wanted);
    }
    assert!(imitated.len() > 1, "{imitated:?}");
}

/// One key jams all of them until the next start, and no snapshot shows that.
#[derive(Default)]
struct JammingKeys {
    is_jammed: bool,
    pressed: BTreeSet<String>,
}

impl InMemoryApp for JammingKeys {
    fn restart(&mut self) {
        self.is_jammed = false;
    }

    fn show(&mut self) -> Vec<Widget> {
        ('a'..='z').map(|key| button(1, &format!("Key {key}"))).collect()
    }

    fn click(&mut self, key: &str) -> StepReply {
        self.is_jammed = self.pressed.insert(key.to_owned()) && self.pressed.len() == 2;
        Ok(Vec::new())
    }

    fn is_blocked(&self) -> bool {
        self.is_jammed
    }
}

#[test]
fn an_app_that_refuses_every_step_is_reset() {
    let explored = run(JammingKeys::default(), &steps(60, 1));
    assert!(explored.program.pressed.len() > 15, "{:?}", explored.program.pressed);
}

/// A wrong key starts the code again, and nothing shows how far it has come. Each right one asks the server.
struct Safe {
    keys: &'static str,
    code: String,
    right: usize,
}

impl InMemoryApp for Safe {
    fn restart(&mut self) {
        self.right = 0;
    }

    fn show(&mut self) -> Vec<Widget> {
        self.keys.chars().map(|key| button(1, &key.to_string())).collect()
    }

    fn click(&mut self, key: &str) -> StepReply {
        self.right = if self.code[self.right..].starts_with(key) { self.right + 1 } else { 0 };
        if self.right == self.code.len() {
            self.right = 0;
            return throws("the door fell off");
        }
        Ok(vec![Signal::Asked { method: "GET".into(), url: format!("/{}", &self.code[..self.right]) }])
    }
}

#[test]
fn a_stall_goes_back_to_the_path_that_last_reached_a_new_request() {
    for seed in 1..=5 {
        let safe = Safe { keys: "ABCD", code: "CABBDACD".to_owned(), right: 0 };
        let explored = run(safe, &ExploreSettings { fail_fast: true, ..steps(1500, seed) });
        assert_eq!(explored.only_finding().steps.len(), 8, "seed {seed}");
    }
}

#[test]
fn exploring_does_not_end_while_a_long_path_has_moves_left_to_try() {
    let safe = Safe { keys: "ABCDEFGH", code: "A".repeat(45) + "H", right: 0 };
    let explored = run(safe, &ExploreSettings { fail_fast: true, shrink: false, ..steps(5000, 1) });
    assert_eq!(explored.only_finding().failure.message, "the door fell off");
}

/// Its button asks the server, with the text of its field or without it.
#[derive(Default)]
struct Catalogue {
    text: String,
    sends_text: bool,
}

impl InMemoryApp for Catalogue {
    fn restart(&mut self) {
        self.text.clear();
    }

    fn show(&mut self) -> Vec<Widget> {
        vec![field(1, "Search", "search", &self.text), button(1, "Find"), button(1, "Help")]
    }

    fn enter(&mut self, _: &str, text: &str) {
        text.clone_into(&mut self.text);
    }

    fn click(&mut self, name: &str) -> StepReply {
        let sent = if self.sends_text { self.text.as_str() } else { "" };
        let text: String = sent.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let asked = Signal::Asked { method: "GET".into(), url: format!("/search?q={text}") };
        Ok(if name == "Find" { vec![asked] } else { Vec::new() })
    }
}

#[test]
fn a_search_for_another_text_is_no_new_request() {
    let steps_taken =
        |sends_text| run(Catalogue { sends_text, ..Catalogue::default() }, &steps(3000, 1)).model.steps;
    assert_eq!(steps_taken(true), steps_taken(false));
}

/// Each press of "Report" adds a row with a disabled field.
#[derive(Default)]
struct Reporter {
    rows: usize,
    presses: usize,
}

impl InMemoryApp for Reporter {
    fn restart(&mut self) {
        self.rows = 0;
    }

    fn show(&mut self) -> Vec<Widget> {
        let row = [plain(1, Role::Row, ""), Widget { disabled: true, ..field(2, "Result", "text", "ok") }];
        let others = ('a'..='t').map(|name| button(1, &name.to_string()));
        others.chain([button(1, "Report")]).chain(std::iter::repeat_n(row, self.rows).flatten()).collect()
    }

    fn click(&mut self, name: &str) -> StepReply {
        self.rows += usize::from(name == "Report");
        self.presses += usize::from(name == "Report");
        Ok(Vec::new())
    }
}

#[test]
fn a_button_that_keeps_adding_disabled_controls_is_no_trap() {
    let presses = run(Reporter::default(), &steps(200, 1)).program.presses;
    assert!((2..50).contains(&presses), "{presses}");
}

/// A palette with a piece to drag, a menu, a card and many buttons. A drag puts a block on the sheet.
#[derive(Default)]
struct Sheet {
    has_block: bool,
}

impl InMemoryApp for Sheet {
    fn restart(&mut self) {
        self.has_block = false;
    }

    fn show(&mut self) -> Vec<Widget> {
        let all = Abilities::CLICK | Abilities::DOUBLE_CLICK | Abilities::RIGHT_CLICK;
        let menu = [plain(1, Role::Menu, ""), Widget::new(2, Role::MenuItem, "Print", all)];
        let piece = Widget::new(1, Role::Element, "Piece", Abilities::DRAG);
        let block = self.has_block.then(|| Widget::new(1, Role::Element, "Block", Abilities::DRAG));
        let others = ('a'..='t').map(|name| button(1, &name.to_string()));
        menu.into_iter()
            .chain(others)
            .chain([Widget::new(1, Role::Element, "Card", all), piece])
            .chain(block)
            .collect()
    }

    fn click(&mut self, _: &str) -> StepReply {
        Ok(Vec::new())
    }

    fn drag(&mut self, _: &str) {
        self.has_block = true;
    }
}

/// The steps of a run, in words.
fn taken<P>(explored: &Explored<P>) -> Vec<String> {
    let entries: Vec<_> = explored.trace.entries().collect();
    let step = |pair: &[(&TraceEntry, Option<Snapshot>)]| match &pair[1].0.cause {
        ObservationCause::Act { action, .. } => Some(action.located(pair[0].1.as_ref()?).to_string()),
        _ => None,
    };
    entries.windows(2).filter_map(step).collect()
}

#[test]
fn what_a_drag_has_made_is_opened_next_and_a_menu_items_other_clicks_wait() {
    for seed in 1..=5 {
        let taken = taken(&run(Sheet::default(), &steps(60, seed)));
        let place = |start: &str, name: &str| {
            taken.iter().position(|step| step.starts_with(start) && step.contains(&format!("\"{name}\"")))
        };
        assert_eq!(place("Double-click", "Block"), Some(place("Drag", "Piece").unwrap() + 1), "{taken:#?}");
        for gesture in ["Double-click", "Right-click"] {
            let on_card = place(gesture, "Card").unwrap();
            assert!(place(gesture, "Print").is_none_or(|at| at > on_card + 5), "{taken:#?}");
        }
    }
}

/// The first "New" only shows a counter, which is gone for good after three changes. Each later one writes.
#[derive(Default)]
struct Offer {
    is_made: bool,
    written: usize,
    changes: usize,
}

impl InMemoryApp for Offer {
    fn restart(&mut self) {}

    fn show(&mut self) -> Vec<Widget> {
        let count = Widget { disabled: true, ..field(1, "Count", "text", &"x".repeat(self.changes)) };
        let counter = (self.is_made && self.changes < 3).then(|| [button(1, "Up"), button(1, "Down"), count]);
        ["New", "Help", "About"]
            .map(|name| button(1, name))
            .into_iter()
            .chain([plain(1, Role::Text, &"i".repeat(1 + self.written))])
            .chain(counter.into_iter().flatten())
            .collect()
    }

    fn click(&mut self, name: &str) -> StepReply {
        self.changes += usize::from(["Up", "Down"].contains(&name));
        let writes = name == "New" && std::mem::replace(&mut self.is_made, true);
        self.written += usize::from(writes);
        Ok(Vec::from_iter(writes.then(|| Signal::Wrote { method: "POST".into(), url: "/new".into() })))
    }
}

#[test]
fn a_move_that_no_longer_shows_what_a_pair_plan_wants_is_not_made_over_and_over() {
    for seed in 1..=5 {
        let taken = taken(&run(Offer::default(), &steps(80, seed)));
        let rows = taken.chunk_by(|a, b| a == b).filter(|row| row[0].contains("\"New\""));
        assert!(rows.map(<[_]>::len).max().unwrap() < 8, "{taken:#?}");
    }
}
