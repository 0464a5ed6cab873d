//! Gives PDDL names to places, controls and moves. A name depends only on earlier ones, so learning changes none.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use statewalk_model::moves::{MoveHistory, PlannerControl, PlannerMove, option_key};
use statewalk_ui::{Gesture, Role, ValueClass};

const LONGEST: usize = 60;
/// Two hyphens separate an action's name from that of its variant.
pub const VARIANT: &str = "--";
/// These are PDDL's own words, and our types and predicates.
const TAKEN: &str = "and or not imply exists forall when either object number at over start end all increase decrease \
    assign define domain problem always sometime within preference total-time minimize maximize page dialog control \
    option query modal beneath edited shown enabled checked filled empty chosen done meets holds used";

pub struct PddlNames {
    pub places: Vec<String>,
    pub controls: Vec<String>,
    /// These are indexed by control, and then by value.
    pub values: Vec<Vec<String>>,
    pub queries: Vec<String>,
    pub moves: Vec<String>,
}

/// Letters outside ASCII are written as their code points.
fn slug(text: &str) -> String {
    let spelled = |c: char| match c {
        '-' | '−' if !text.contains(char::is_alphanumeric) => "minus".to_owned(),
        _ if c.is_ascii_alphanumeric() => c.to_ascii_lowercase().to_string(),
        _ if c.is_alphanumeric() => format!("u{:x}", u32::from(c)),
        '+' => " plus ".to_owned(),
        _ => " ".to_owned(),
    };
    let mut slug = text.chars().map(spelled).collect::<String>().split_whitespace().join("-");
    slug.truncate(LONGEST);
    slug.trim_end_matches('-').to_owned()
}

struct UniqueNames(HashSet<String>);

impl UniqueNames {
    fn new() -> Self {
        Self(TAKEN.split_whitespace().map(str::to_owned).collect())
    }

    fn give(&mut self, text: &str) -> String {
        let name = Some(slug(text))
            .filter(|name| name.starts_with(char::is_alphabetic))
            .unwrap_or_else(|| slug(&format!("the {text}")));
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
        names.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

impl PddlNames {
    pub fn of(history: &MoveHistory) -> Self {
        // Each kind has an ending of its own, so that the order of kinds does not count.
        let (mut constants, mut actions) = (UniqueNames::new(), UniqueNames::new());
        let of_control = |number: usize| {
            let control = &history.controls[number];
            let place = control.places.first().map(|&place| &history.places[place]);
            let place = place.filter(|place| place.is_dialog || control.role == Role::Window);
            let row = Some(control.row.as_str()).filter(|row| *row != control.name);
            let path = history.path_to(number).join(" ");
            format!("{} {path} {}", place.map_or("", |place| &place.name), row.unwrap_or_default())
        };
        let controls: Vec<_> =
            (0..history.controls.len()).map(|control| constants.give(&of_control(control))).collect();
        let places = history.places.iter().map(|place| {
            let kind = if place.is_dialog { "dialog" } else { "page" };
            format!("{}_{kind}", UniqueNames::new().give(&place.name))
        });
        let mut counted = HashMap::<String, usize>::new();
        let mut numbered =
            |name: String| match *counted.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1) {
                1 => name,
                times => format!("{name}_{times}"),
            };
        let places: Vec<_> = places.map(&mut numbered).collect();
        let of_values = |(control, name): (&PlannerControl, &String)| {
            control.values.iter().map(|value| numbered(format!("{name}_is_{}", slug(value)))).collect()
        };
        let values = history.controls.iter().zip(&controls).map(of_values).collect();
        let queries = history.queries.iter().map(|asked| format!("{}_query", slug(&asked.query.to_string())));
        let queries = queries.map(numbered).collect();
        let mut moves = Vec::<String>::new();
        for (number, made) in history.moves.iter().enumerate() {
            let is_first_text = |other: &PlannerMove| {
                let is_alike = other.action.target == made.action.target && other.class == made.class;
                is_alike && other.text == 0 && matches!(other.action.gesture, Gesture::Type { .. })
            };
            let first =
                if made.text > 0 { history.moves[..number].iter().position(is_first_text) } else { None };
            moves.push(match first {
                _ if !made.is_sound => String::new(),
                Some(first) => format!("{}{VARIANT}text-{}", moves[first], made.text + 1),
                None => actions.give(&of_move(made, &controls, &places)),
            });
        }
        Self { places, controls, values, queries, moves }
    }
}

fn of_move(made: &PlannerMove, controls: &[String], places: &[String]) -> String {
    let place = made.places.first().map_or("", |&place| &places[place]);
    let target = made.action.target.map_or(place, |control| &controls[control]);
    let onto = made.action.onto.map_or(String::new(), |control| format!("onto {}", controls[control]));
    match &made.action.gesture {
        Gesture::Click => format!("click {target}"),
        Gesture::DoubleClick => format!("double-click {target}"),
        Gesture::RightClick => format!("right-click {target}"),
        Gesture::ControlClick => format!("control-click {target}"),
        Gesture::ShiftClick => format!("shift-click {target}"),
        Gesture::SelectText => format!("select {target}"),
        Gesture::ScrollUp => format!("scroll up {target}"),
        Gesture::DropFile => format!("drop a file onto {target}"),
        Gesture::LongPress => format!("long-press {target}"),
        Gesture::Hover => format!("hover {target}"),
        Gesture::Type { .. } if made.class == ValueClass::Empty => format!("clear {target}"),
        Gesture::Type { .. } => format!("fill {target}"),
        Gesture::Key { key } => format!("press {key} in {target}"),
        Gesture::Select { option } => format!("choose {} in {target}", option_key(option)),
        Gesture::Slide { percent } => format!("slide {target} to {percent}"),
        Gesture::Drag => format!("drag {target} {onto}"),
        Gesture::Scroll => format!("scroll {target}"),
        Gesture::Upload => format!("upload {target}"),
        _ => format!("close {target}"),
    }
}
