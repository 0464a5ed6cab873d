//! Holds a learned model as it is written to a file and read back, with named states and labelled edges.

use itertools::Itertools;

use super::State;
use crate::shortest_path::shortest_path;
use crate::{Automaton, TraceCorpus};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DiagramEdge {
    pub from: usize,
    pub to: usize,
    pub event: String,
    pub output: Option<String>,
    /// A guard or a probability.
    pub note: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateDiagram {
    /// No state is marked as final if a trace may end in all of them.
    pub states: Vec<State>,
    pub edges: Vec<DiagramEdge>,
}

/// How the labels of a file give outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutputSyntax {
    /// A slash is part of an event's name.
    None,
    /// Labels read `input / output`.
    Spaced,
    /// Labels may also read `input/output`, as other tools write them.
    Tight,
}

impl DiagramEdge {
    /// The note has a line of its own.
    pub fn label(&self) -> String {
        let one_line = |text: &str| text.replace(char::is_control, " ");
        let output = self.output.as_ref().map_or(String::new(), |output| format!(" / {}", one_line(output)));
        let note = if self.note.is_empty() { String::new() } else { format!("\n[{}]", one_line(&self.note)) };
        let event = if self.output.is_some() { hide_slashes(&self.event) } else { self.event.clone() };
        format!("{}{output}{note}", one_line(&event))
    }

    /// Reads what [`Self::label`] writes.
    pub fn labelled(from: usize, to: usize, label: &str, outputs: OutputSyntax) -> Self {
        let (label, note) =
            label.strip_suffix(']').and_then(|open| open.split_once("\n[")).unwrap_or((label, ""));
        let halves = match outputs {
            OutputSyntax::None => None,
            OutputSyntax::Spaced => label.split_once(" / "),
            OutputSyntax::Tight => label.split_once(" / ").or_else(|| label.split_once('/')),
        };
        let (event, output) =
            halves.map_or((label, None), |(event, output)| (event, Some(output.trim().to_owned())));
        Self { from, to, event: replace_word(event.trim(), "∕", "/"), output, note: note.to_owned() }
    }
}

/// A slash between spaces separates input from output, so one within the input is written as a look-alike.
pub(crate) fn hide_slashes(event: &str) -> String {
    replace_word(event, "/", "∕")
}

fn replace_word(text: &str, old: &str, new: &str) -> String {
    text.split(' ').map(|word| if word == old { new } else { word }).join(" ")
}

impl Automaton {
    pub fn diagram(&self, corpus: &TraceCorpus) -> StateDiagram {
        let marks_ends = self.states.iter().any(|state| !state.is_final);
        let states = self
            .states
            .iter()
            .cloned()
            .map(|state| State { is_final: state.is_final && marks_ends, ..state });
        let edges = self.edges.iter().zip(self.shares()).map(|(edge, share)| {
            let (from, to, name) = (edge.from, edge.to, corpus.name(edge.letter));
            let note =
                if self.is_stochastic { format!("{share:.3}") } else { edge.guard.describe(&corpus.texts) };
            if corpus.names_outputs {
                return DiagramEdge { note, ..DiagramEdge::labelled(from, to, name, OutputSyntax::Spaced) };
            }
            let output = (!edge.output.is_blank()).then(|| corpus.texts.text(edge.output).to_owned());
            DiagramEdge { from, to, event: name.to_owned(), output, note }
        });
        StateDiagram { states: states.collect(), edges: edges.collect() }
    }
}

fn quoted(text: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    // Graphviz reads entities, and other tools do not, so only what looks like one is escaped.
    let text = if text.contains(';') { text.replace('&', "&amp;") } else { text };
    format!("\"{}\"", text.replace(char::is_control, " "))
}

impl StateDiagram {
    /// This line marks a file whose edges read `input/output`, with no spaces.
    pub const TIGHT: &str = "  // A Mealy machine.\n";

    /// Writes Graphviz's language, with the start and the outputs as LearnLib and AALpy write them.
    pub fn dot(&self) -> String {
        let mut text = "digraph learned {\n  rankdir=LR;\n  __start0 [label=\"\", shape=none];\n".to_owned();
        let is_plain = |edge: &DiagramEdge| {
            !edge.event.contains('/') && edge.output.as_ref().is_some_and(|output| !output.contains(" / "))
        };
        let is_tight = self.edges.iter().all(is_plain);
        let has_outputs = self.edges.iter().any(|edge| edge.output.is_some());
        if is_tight {
            text += Self::TIGHT;
        } else if !has_outputs && self.edges.iter().any(|edge| edge.event.contains('/')) {
            text += "  outputs=none;\n";
        }
        for (number, index) in self.states.iter().enumerate() {
            let name = if index.name.is_empty() { format!("s{number}") } else { index.name.clone() };
            let shape = match (index.name.is_empty(), index.is_final) {
                (true, true) => "doublecircle",
                (true, false) => "circle",
                (false, true) => "doubleoctagon",
                (false, false) => "box",
            };
            text += &format!("  s{number} [label={}, shape={shape}];\n", quoted(&name));
        }
        for edge in &self.edges {
            let label = match edge.output {
                Some(_) if is_tight => edge.label().replacen(" / ", "/", 1),
                None if has_outputs => hide_slashes(&edge.label()),
                _ => edge.label(),
            };
            text += &format!("  s{} -> s{} [label={}];\n", edge.from, edge.to, quoted(&label));
        }
        for number in self.states.iter().positions(|state| state.is_initial) {
            text += &format!("  __start0 -> s{number} [label=\"\"];\n");
        }
        text + "}\n"
    }

    /// Converts it to an input/output transition system (Hungar, Margaria and Steffen), in which each edge is `?input`
    /// or `!output`. An output is split at each `separator`.
    pub fn with_single_messages(&self, separator: &str) -> Self {
        let mut system = Self { states: self.states.clone(), edges: Vec::new() };
        for edge in &self.edges {
            let outputs = edge.output.iter().flat_map(|output| output.split(separator)).map(str::trim);
            let outputs = outputs.filter(|output| !output.is_empty()).map(|output| format!("!{output}"));
            let messages: Vec<_> = [format!("?{}", edge.event)].into_iter().chain(outputs).collect();
            let (mut from, last) = (edge.from, messages.len() - 1);
            for (index, event) in messages.into_iter().enumerate() {
                let to = if index == last { edge.to } else { system.states.len() };
                if index < last {
                    system.states.push(State::default());
                }
                system.edges.push(DiagramEdge { from, to, event, ..DiagramEdge::default() });
                from = to;
            }
        }
        system
    }

    /// Finds walks from the start that together take every reachable edge. A walk is a list of indices into `edges`.
    /// Once it has `max_length` edges it seeks no new ones, and only goes on to a final state if there are any.
    pub fn tour(&self, max_length: usize) -> Vec<Vec<usize>> {
        let mut leaving = vec![Vec::new(); self.states.len()];
        self.edges.iter().enumerate().for_each(|(index, edge)| leaving[edge.from].push((index, edge.to)));
        let starts = self.states.iter().positions(|state| state.is_initial).collect_vec();
        let continuation = |walk: &[usize], is_wanted: &dyn Fn(usize) -> bool| {
            let from = walk.last().map_or(starts.clone(), |&edge| vec![self.edges[edge].to]);
            shortest_path(&from, |state| leaving[state].iter().copied(), |_, edge| is_wanted(edge))
        };
        let has_ends = self.states.iter().any(|state| state.is_final);
        let ends = |edge: usize| self.states[self.edges[edge].to].is_final;
        let (mut is_taken, mut walks) = (vec![false; self.edges.len()], Vec::new());
        loop {
            let mut walk: Vec<usize> = Vec::new();
            while walk.len() < max_length
                && let Some(path) = continuation(&walk, &|edge| !is_taken[edge])
            {
                path.iter().for_each(|&edge| is_taken[edge] = true);
                walk.extend(path);
            }
            let Some(&last) = walk.last() else { return walks };
            if has_ends && !ends(last) {
                walk.extend(continuation(&walk, &ends).unwrap_or_default());
                walk.iter().for_each(|&edge| is_taken[edge] = true);
            }
            walks.push(walk);
        }
    }
}
