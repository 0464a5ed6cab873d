//! Converts Moore machines and DFAs, whose states have the outputs, to Mealy machines and back.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::{Itertools, iproduct};

use super::mealy::REFUSED;
use crate::automata::State;
use crate::automata::diagram::{DiagramEdge, StateDiagram};

const ACCEPTED: &str = "accepted";
const REJECTED: &str = "rejected";

/// What a Mealy machine leaves out of the machine that it was made from.
#[derive(Clone, Debug)]
pub struct MooreForm {
    start_output: String,
    is_dfa: bool,
    /// Whether a DFA leaves out the edges to its state of no return.
    is_partial: bool,
}

/// A label reads `name|output` or `{ name | output }`, as AALpy and LearnLib write it, or `name / output`.
fn output_of(state: &State) -> Option<String> {
    let label = state.name.strip_prefix('{').and_then(|open| open.strip_suffix('}')).unwrap_or(&state.name);
    label.split_once('|').or_else(|| label.split_once(" / ")).map(|(_, output)| output.trim().to_owned())
}

impl MooreForm {
    /// Gives each edge the output of its target. There is nothing if the edges have outputs, or the states have none.
    pub(super) fn to_mealy(diagram: &StateDiagram) -> Option<(Self, StateDiagram)> {
        let outputs: Option<Vec<_>> = diagram.states.iter().map(output_of).collect();
        let is_dfa = outputs.is_none();
        if diagram.edges.iter().any(|edge| edge.output.is_some())
            || (is_dfa && !diagram.states.iter().any(|state| state.is_final))
        {
            return None;
        }
        let verdict = |state: &State| if state.is_final { ACCEPTED } else { REJECTED }.to_owned();
        let mut outputs = outputs.unwrap_or_else(|| diagram.states.iter().map(verdict).collect());
        let mut mealy = diagram.clone();
        let known: BTreeSet<_> = diagram.edges.iter().map(|edge| (edge.from, &edge.event)).collect();
        let (inputs, sink) =
            (diagram.edges.iter().map(|edge| &edge.event).unique().collect_vec(), diagram.states.len());
        let is_partial = is_dfa && known.len() < inputs.len() * sink;
        if is_partial {
            mealy.states.push(State::default());
            outputs.push(REJECTED.to_owned());
            let missing = iproduct!(0..=sink, inputs).filter(|edge| !known.contains(edge));
            mealy.edges.extend(missing.map(|(from, event)| DiagramEdge {
                from,
                to: sink,
                event: event.clone(),
                ..DiagramEdge::default()
            }));
        }
        mealy.edges.iter_mut().for_each(|edge| edge.output = Some(outputs[edge.to].clone()));
        let start_output = outputs.swap_remove(diagram.states.iter().position(|state| state.is_initial)?);
        Some((Self { start_output, is_dfa, is_partial }, mealy))
    }

    /// Splits each state by the output with which it is entered. The Mealy machine starts in state 0.
    pub fn restore(&self, mealy: &StateDiagram) -> StateDiagram {
        let leaving = mealy.edges.iter().into_group_map_by(|edge| edge.from);
        let is_sink = |edge: &DiagramEdge| {
            let stays = |next: &&DiagramEdge| next.to == edge.to && next.output.as_deref() == Some(REJECTED);
            self.is_partial && stays(&edge) && leaving[&edge.to].iter().all(stays)
        };
        let (mut pairs, mut moore) =
            (IndexSet::from([(0, self.start_output.as_str())]), StateDiagram::default());
        while let Some(&(state, output)) = pairs.get_index(moore.states.len()) {
            let from = moore.states.len();
            let name = if self.is_dfa { String::new() } else { format!("s{from}|{output}") };
            moore.states.push(State {
                name,
                is_initial: from == 0,
                is_final: self.is_dfa && output == ACCEPTED,
            });
            for edge in leaving[&state]
                .iter()
                .filter(|edge| edge.output.as_deref() != Some(REFUSED) && !is_sink(edge))
            {
                let (to, _) = pairs.insert_full((edge.to, edge.output.as_deref().unwrap_or_default()));
                moore.edges.push(DiagramEdge {
                    from,
                    to,
                    event: edge.event.clone(),
                    ..DiagramEdge::default()
                });
            }
        }
        moore
    }
}
