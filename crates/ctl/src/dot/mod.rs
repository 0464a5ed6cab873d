//! Reads a labelled graph in Graphviz's language as a structure to check.
//!
//! The initial nodes are those with an arrow from a marker (a point, or an invisible or blank node). Without a marker
//! they are the nodes with `initial=true`, and without those the first node is initial. A node with `unexplored=true`
//! may have more edges than the file shows.

mod statements;

use itertools::{Itertools, chain};
use statewalk_diagnostic::{Diagnostic, Result, did_you_mean};

use crate::BinaryOperator::{Equal, Unequal};
use crate::{Expr, ExprKind, Formula, KripkeStructure, Proposition, StateIndex, StateSet, set_of};
use statements::DotAttributes;

const QUERIES: &str = "a graph has these queries, each of one name: state, screen, window, enabled, visible";

pub struct DotNode {
    pub id: String,
    pub label: String,
    is_modal: bool,
    is_unexplored: bool,
    /// Whether a trace may end here, which a double outline shows.
    pub is_final: bool,
}

pub struct DotGraph {
    pub nodes: Vec<DotNode>,
    /// The edges with their labels, sorted by source and target.
    pub edges: Vec<(StateIndex, StateIndex, String)>,
    /// Whether a slash in a label separates an input from an output. It does unless the graph says `outputs=none`.
    pub has_outputs: bool,
    pub structure: KripkeStructure,
}

fn is_marker(id: &str, attributes: &DotAttributes) -> bool {
    let says =
        |key: &str, values: &[&str]| attributes.get(key).is_some_and(|value| values.contains(&value.trim()));
    let is_blank = id.trim().is_empty() || says("label", &[""]) || id.to_lowercase().contains("start");
    id.starts_with("__start")
        || says("shape", &["point"])
        || says("style", &["invis", "invisible"])
        || (is_blank && says("shape", &["none", "plain", "plaintext"]))
}

impl DotNode {
    /// A node is named by its id, by its label, and by each line and word of the label.
    fn names(&self) -> impl Iterator<Item = &str> {
        let words = self.label.split(|c: char| c.is_whitespace() || ",;:|{}[]()".contains(c));
        chain!([self.id.as_str(), &self.label], self.label.lines(), words).filter(|name| !name.is_empty())
    }
}

/// An edge is named by its label, by the label's first line, and by each half of `input / output`.
fn names_of(label: &str, has_outputs: bool) -> impl Iterator<Item = &str> {
    let first = label.lines().next().unwrap_or_default();
    let halves =
        first.splitn(if has_outputs { 2 } else { 1 }, if first.contains(" / ") { " / " } else { "/" });
    [label, first].into_iter().chain(halves).map(str::trim).filter(|name| !name.is_empty())
}

impl DotGraph {
    pub fn read(source: &str) -> Result<Self> {
        let parsed = statements::read(source)?;
        let has_outputs = parsed.settings.get("outputs").is_none_or(|value| value != "none");
        let mut markers = parsed.nodes.iter().map(|(id, attributes)| is_marker(id, attributes)).collect_vec();
        parsed.edges.iter().for_each(|(_, to, _)| markers[*to as usize] = false);
        let (mut nodes, mut numbers, mut declared) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (id, mut attributes)) in parsed.nodes.into_iter().enumerate() {
            numbers.push(nodes.len() as StateIndex);
            if !markers[index] {
                if attributes.get("initial").is_some_and(|value| value == "true") {
                    declared.push(nodes.len());
                }
                let label =
                    attributes.remove("label").filter(|label| label != "\\N").unwrap_or_else(|| id.clone());
                let is_modal = attributes.get("peripheries").is_some_and(|count| count == "2");
                let is_final = attributes.get("shape").is_some_and(|shape| shape.starts_with("double"));
                let is_unexplored = attributes.get("unexplored").is_some_and(|value| value == "true");
                nodes.push(DotNode { id, label: label.trim().to_owned(), is_modal, is_unexplored, is_final });
            }
        }
        if nodes.is_empty() {
            return Err(Diagnostic::new(0..0, "the graph has no nodes"));
        }
        let (mut initial, mut edges) = (StateSet::with_capacity(nodes.len()), Vec::new());
        for (from, to, label) in parsed.edges {
            if markers[from as usize] {
                initial.insert(numbers[to as usize] as usize);
            } else {
                edges.push((numbers[from as usize], numbers[to as usize], label));
            }
        }
        if initial.is_clear() {
            initial.extend(if declared.is_empty() { vec![0] } else { declared });
        }
        edges.sort_by_key(|&(from, to, _)| (from, to));
        let plain: Vec<_> = edges.iter().map(|&(from, to, _)| (from, to)).collect();
        let open = set_of(nodes.len(), |node| nodes[node].is_unexplored);
        Ok(Self {
            structure: KripkeStructure::partial(nodes.len(), &plain, initial, open),
            nodes,
            edges,
            has_outputs,
        })
    }

    /// The label of the first edge between two nodes.
    pub fn label(&self, from: StateIndex, to: StateIndex) -> Option<&str> {
        let first = self.edges.partition_point(|edge| (edge.0, edge.1) < (from, to));
        self.edges.get(first).filter(|edge| (edge.0, edge.1) == (from, to)).map(|edge| edge.2.as_str())
    }

    /// Turns a leaf of a formula into an atom. `source` is the text of the formula.
    pub fn leaf(&self, leaf: &Expr, source: &str) -> Result<Formula<Proposition>> {
        let is_state = |side: &Expr| matches!(&side.kind, ExprKind::Name(name) if name == "state");
        let states = match &leaf.kind {
            ExprKind::Name(name) => {
                self.nodes_named(name, leaf).or_else(|error| self.built_in(name).ok_or(error))?
            }
            ExprKind::Text(name) => self.nodes_named(name, leaf)?,
            ExprKind::Call(function, arguments) => match (function.as_str(), &arguments[..]) {
                ("state" | "screen" | "window", [name]) => self.nodes_named(&name_text(name)?, name)?,
                ("enabled" | "visible", [name]) => self.sources_of(&name_text(name)?, name)?,
                _ => return Err(leaf.error(QUERIES)),
            },
            ExprKind::Binary(operator @ (Equal | Unequal), sides) if is_state(&sides[0]) => {
                let named = self.nodes_named(&name_text(&sides[1])?, &sides[1])?;
                set_of(named.len(), |node| named.contains(node) == (*operator == Equal))
            }
            _ => return Err(leaf.error("expected a node's name, or a word of its label")),
        };
        Ok(Formula::Atom(Proposition::new(&source[leaf.span.clone()], states)))
    }

    /// The states of `home`, `deadlock`, `modal` or `final`.
    pub fn built_in(&self, name: &str) -> Option<StateSet> {
        let stays = |node: usize| {
            self.structure.graph().successors(node as StateIndex).iter().all(|&next| next as usize == node)
        };
        match name {
            "home" => Some(self.structure.initial().clone()),
            "deadlock" => {
                Some(set_of(self.nodes.len(), |node| stays(node) && !self.nodes[node].is_unexplored))
            }
            "modal" => Some(set_of(self.nodes.len(), |node| self.nodes[node].is_modal)),
            "final" => Some(set_of(self.nodes.len(), |node| self.nodes[node].is_final)),
            _ => None,
        }
    }

    fn nodes_named(&self, name: &str, at: &Expr) -> Result<StateSet> {
        let named = set_of(self.nodes.len(), |node| self.nodes[node].names().any(|known| known == name));
        if !named.is_clear() {
            return Ok(named);
        }
        let suggestion = match self.sources_of(name, at) {
            Ok(_) => format!("; an edge is, and enabled({name:?}) holds where it leaves"),
            Err(_) => did_you_mean(name, self.nodes.iter().flat_map(DotNode::names), '"'),
        };
        Err(at.error(format!("no node is named {name:?}{suggestion}")))
    }

    fn sources_of(&self, name: &str, at: &Expr) -> Result<StateSet> {
        // A learned model writes `input / output` without spaces, and has a look-alike for a slash within an input.
        let plain = |text: &str| text.replace('∕', "/").replace(" / ", "/");
        let wanted = plain(name);
        let is_named = |known: &str| known == name || (known.contains(['/', '∕']) && plain(known) == wanted);
        let mut sources = StateSet::with_capacity(self.nodes.len());
        let named = self.edges.iter().filter(|edge| names_of(&edge.2, self.has_outputs).any(is_named));
        sources.extend(named.map(|edge| edge.0 as usize));
        if !sources.is_clear() {
            return Ok(sources);
        }
        let known = self.edges.iter().flat_map(|edge| names_of(&edge.2, self.has_outputs));
        Err(at.error(format!("no edge is named {name:?}{}", did_you_mean(name, known, '"'))))
    }
}

fn name_text(name: &Expr) -> Result<String> {
    match &name.kind {
        ExprKind::Text(text) | ExprKind::Name(text) => Ok(text.clone()),
        ExprKind::Number(number) => Ok(number.to_string()),
        _ => Err(name.error("expected a name")),
    }
}
