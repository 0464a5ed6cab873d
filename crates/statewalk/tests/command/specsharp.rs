//! Reads a Spec# model back and runs it. There is no compiler to do that.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// The value of each variable, by its namespace and name.
type SpecSharpState = BTreeMap<String, u8>;

#[derive(Default)]
struct SpecSharpAction {
    requires: (String, u8),
    sets: SpecSharpState,
}

#[derive(Default)]
struct SpecSharpModel {
    start: SpecSharpState,
    /// The node that each variable's comment names.
    nodes: BTreeMap<String, String>,
    actions: Vec<SpecSharpAction>,
}

fn read(text: &str) -> SpecSharpModel {
    let (mut model, mut space, mut declared) = (SpecSharpModel::default(), "", BTreeSet::new());
    let mut declare = |name: &str| {
        let is_valid = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        assert!(is_valid && declared.insert(name.to_owned()), "{name}");
    };
    for line in text.lines() {
        let full = |name: &str| if name.contains('.') { name.to_owned() } else { format!("{space}.{name}") };
        let number = |value: &str| value.strip_suffix(';').unwrap().parse::<u8>().unwrap();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["//", ..] | ["{" | "}"] => {}
            ["namespace", name] => {
                space = name.strip_suffix(';').unwrap();
                declare(space);
            }
            ["var", name, "=", value, "//", node, ..] => {
                declare(name);
                model.start.insert(full(name), number(value));
                model.nodes.insert(full(name), node.to_owned());
            }
            ["[Action]", "void", name] => {
                declare(name.strip_suffix("()").unwrap());
                model.actions.push(SpecSharpAction::default());
            }
            ["requires", name, "==", value] => {
                model.actions.last_mut().unwrap().requires = (full(name), number(value))
            }
            [name, "=", value] => {
                model.actions.last_mut().unwrap().sets.insert(full(name), number(value));
            }
            _ => panic!("this is no Spec#: {line}"),
        }
    }
    model
}

/// Every action can be reached and taken, and together they give access along the view's edges and no others.
pub fn assert_agrees(text: &str, navigation: &Value) {
    let model = read(text);
    let id = |value: &Value| value.as_str().unwrap().to_owned();
    let edges = |kind: &str| -> BTreeSet<(String, String)> {
        let edges = navigation["edges"].as_array().unwrap().iter().filter(|edge| edge["kind"] == kind);
        edges.map(|edge| (id(&edge["from"]), id(&edge["to"]))).collect()
    };
    let (nodes, holds) = (navigation["nodes"].as_array().unwrap(), edges("contains"));
    assert_eq!(
        model.nodes.values().cloned().collect::<BTreeSet<_>>(),
        nodes.iter().map(|node| id(&node["id"])).collect()
    );
    let is_modal = |variable: &String| {
        nodes.iter().any(|node| node["id"] == model.nodes[variable] && node["modal"] == true)
    };
    let main = model.nodes.iter().find(|(_, node)| nodes[0]["id"] == **node).unwrap().0;

    let (mut open, mut seen, mut taken) = (vec![model.start.clone()], BTreeSet::new(), BTreeSet::new());
    while let Some(state) = open.pop() {
        for (number, action) in model.actions.iter().enumerate() {
            let (source, needs) = &action.requires;
            if state[source] != *needs || !seen.insert(number) {
                continue;
            }
            let mut next = state.clone();
            action.sets.iter().for_each(|(variable, &value)| *next.get_mut(variable).unwrap() = value);
            let given: Vec<_> =
                action.sets.keys().filter(|variable| next[*variable] < 3 && *needs == 1).collect();
            assert!(
                !given.iter().copied().any(is_modal) || next[main] == 3,
                "{source} leaves the main window accessible"
            );
            let given: Vec<_> = given.into_iter().map(|variable| model.nodes[variable].clone()).collect();
            let comes_with_window =
                |node: &String| given.iter().any(|window| holds.contains(&(window.clone(), node.clone())));
            taken.extend(
                given
                    .iter()
                    .filter(|node| !comes_with_window(node))
                    .map(|node| (model.nodes[source].clone(), node.clone())),
            );
            open.push(next);
        }
    }
    assert_eq!((seen.len(), taken), (model.actions.len(), edges("gives-access")), "{text}");
}
