//! Turns a run into a state machine, and writes that as a place/transition net or as a draft of interaction logic.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use indexmap::IndexMap;
use itertools::Itertools;
use statewalk_model::{Event, EventId, Model, ScreenSummary, StepLog};
use statewalk_nets::fill::{name_for, quoted};
use statewalk_nets::petri::{PetriNet, Place, Transition};
use statewalk_ui::{Gesture, Step};

const HEADER: &str = "# Drafted by statewalk from a run. It has only the steps that were taken there, and where one\n\
    # had several outcomes, the commonest. Add invariants, and the data that the states stand for.\n";
/// These names already have a meaning in the language or in the draft.
const TAKEN: [&str; 9] = ["system", "state", "screen", "bool", "int", "real", "string", "result_", "_"];

/// For each state, how often an event led from there to each other state.
type Outcomes = BTreeMap<usize, BTreeMap<usize, usize>>;

pub struct StateMachine<'j> {
    /// The name of each state's screen. The first state is the start.
    screens: Vec<&'j str>,
    events: Vec<(&'j Event, Outcomes)>,
    /// The states that offer a control which was never used there.
    unexplored: Vec<usize>,
}

fn unique(text: &str, used: &mut HashSet<String>) -> String {
    super::unique_name(&name_for(text), |name| !TAKEN.contains(&name) && used.insert(name.to_owned()))
}

impl<'j> StateMachine<'j> {
    /// In a coarse machine, each screen is one state.
    pub fn of(model: &'j Model, log: &'j StepLog, is_coarse: bool) -> Option<Self> {
        let (mut screens, mut events) = (IndexMap::new(), IndexMap::<EventId, (_, Outcomes)>::new());
        let id = |summary: &ScreenSummary| if is_coarse { summary.screen.0 } else { summary.state.0 };
        let mut number = |summary: &ScreenSummary| {
            screens.insert_full(id(summary), model.screens[&summary.screen].name.as_str()).0
        };
        number(&log.episodes.iter().min_by_key(|episode| !episode.is_from_reset)?.start);
        for (from, logged) in log.transitions() {
            let event = &log.events[&logged.event];
            if event.is_of_the_app() {
                let (_, outcomes) = events.entry(logged.event).or_insert((event, Outcomes::new()));
                *outcomes.entry(number(from)).or_default().entry(number(&logged.to)).or_default() += 1;
            }
        }
        let unexplored =
            log.with_untried_controls(id).iter().filter_map(|id| screens.get_index_of(id)).sorted().collect();
        Some(Self {
            screens: screens.into_values().collect(),
            events: events.into_values().collect(),
            unexplored,
        })
    }

    fn state_names(&self, used: &mut HashSet<String>) -> Vec<String> {
        self.screens.iter().map(|screen| unique(screen, used)).collect()
    }

    /// The net has one token, which marks the state of the app. A state that the run has not left, though it could have, has a
    /// transition to itself, so that it is no deadlock.
    pub fn net(&self) -> PetriNet {
        let names = self.state_names(&mut HashSet::new()).into_iter().enumerate();
        let places =
            names.map(|(state, name)| Place { name, tokens: (state == 0).into(), ..Place::default() });
        let moving = |name: String, from: usize, to: usize| Transition {
            name,
            takes: vec![(from, 1)],
            puts: vec![(to, 1)],
            ..Transition::default()
        };
        let tried = self.events.iter().flat_map(|(event, outcomes)| {
            outcomes
                .iter()
                .flat_map(move |(&from, all)| all.keys().map(move |&to| moving(event.to_string(), from, to)))
        });
        let ends = self
            .unexplored
            .iter()
            .filter(|state| self.events.iter().all(|(_, outcomes)| !outcomes.contains_key(state)));
        let transitions = tried.chain(ends.map(|&state| moving("untried".to_owned(), state, state)));
        PetriNet { places: places.collect(), transitions: transitions.collect() }.numbered()
    }

    pub fn fill(&self) -> String {
        let mut used = HashSet::new();
        let states = self.state_names(&mut used);
        let (mut widgets, mut processes, mut goals) = (String::new(), String::new(), String::new());
        for (event, outcomes) in &self.events {
            let name = unique(&event.to_string().replace("Click the ", "").replace(" the ", " "), &mut used);
            let when = outcomes.keys().map(|&state| format!("state = {}", states[state])).join(" or ");
            let _ = writeln!(widgets, "  {name}: button{}\n    when {when}", binding(event));
            let likeliest = |(&from, all): (&usize, &BTreeMap<usize, usize>)| {
                Some((from, *all.iter().max_by_key(|(_, times)| **times)?.0))
            };
            let ends: Vec<_> = outcomes.iter().filter_map(likeliest).collect();
            // The widget takes an event in no other state, so the last case needs no condition.
            let cases = |said: &dyn Fn(usize) -> String| {
                let otherwise = said(ends[ends.len() - 1].1);
                let others = ends.iter().filter(|&&(_, to)| said(to) != otherwise);
                let cases = others
                    .map(|&(from, to)| format!("if state = {} then {}\n    else ", states[from], said(to)));
                cases.collect::<String>() + &otherwise
            };
            if ends.iter().any(|(from, to)| from != to) {
                let _ = writeln!(processes, "\nprocess On_{name} {{\n  on {name}");
                if ends.iter().any(|&(from, to)| self.screens[from] != self.screens[to]) {
                    let _ = writeln!(processes, "  show screen = {}", cases(&|to| quoted(self.screens[to])));
                }
                let _ = writeln!(processes, "  write state = {}\n}}", cases(&|to| states[to].clone()));
            }
        }
        for screen in self.screens.iter().unique().skip(1) {
            let _ = writeln!(goals, "goal {0}: screen = {0}", quoted(screen));
        }
        format!(
            "{HEADER}\nenum State {{\n  {}\n}}\n\nsystem {{\n  state: State = {}\n}}\n\nwidgets {{\n  screen: output string = {} by screen\n{widgets}}}\n{processes}\n{goals}",
            states.join("\n  "),
            states[0],
            quoted(self.screens[0]),
        )
    }
}

/// Returns an empty text for a gesture that the language has no word for.
fn binding(event: &Event) -> String {
    let Step { gesture, target, .. } = &event.step;
    let manner = match gesture {
        Gesture::Click => String::new(),
        Gesture::DoubleClick => " by double_click".to_owned(),
        Gesture::RightClick => " by right_click".to_owned(),
        Gesture::Hover => " by hover".to_owned(),
        Gesture::Type { text, .. } => format!(" by typing {}", quoted(text)),
        Gesture::Select { option } => format!(" by choosing {}", quoted(option)),
        Gesture::Key { key } => format!(" by key {}", quoted(key)),
        _ => return String::new(),
    };
    let Some(target) = target else {
        return if matches!(gesture, Gesture::Key { .. }) { manner } else { String::new() };
    };
    let name = target.name.as_ref().map(|name| name.text()).filter(|name| !name.is_empty());
    let name = name.map(|name| if event.path.len() > 1 { event.path.join(" > ") } else { name.to_owned() });
    let id = || target.hint.as_ref().map(|hint| format!("#{}", hint.text().trim_start_matches('#')));
    name.or_else(id).map(|control| format!(" at {}{manner}", quoted(&control))).unwrap_or_default()
}
