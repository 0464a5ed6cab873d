//! Counts the event sequences of each component and each chain of components, as in Memon's table for WordPad.

use num_bigint::BigUint;

use super::path_set::{PathEndpoints, PathSet};
use crate::EventFlowGraph;

/// Dialogs that open each other in any order would make too many chains.
const MOST_CHAINS: usize = 1000;

#[derive(Debug, PartialEq, Eq)]
pub struct SequenceCounts {
    /// One component, or several of which each opens the next.
    pub components: Vec<String>,
    /// The counts for each length from 1. A chain's sequences start in its first component. As in the paper, they end
    /// in any later one.
    pub counts: Vec<BigUint>,
}

pub fn sequence_counts(flow: &EventFlowGraph, longest: usize) -> Vec<SequenceCounts> {
    let mut chains: Vec<Vec<usize>> = (0..flow.components.len()).map(|component| vec![component]).collect();
    let mut index = 0;
    while chains.len() < MOST_CHAINS
        && let Some(chain) = chains.get(index).cloned()
    {
        let children = flow.components[chain[chain.len() - 1]].invokes.iter();
        let unvisited = children.filter(|child| !chain.contains(child));
        chains.extend(unvisited.map(|&child| [&chain[..], &[child]].concat()));
        index += 1;
    }
    let name = |&component: &usize| flow.components[component].name.clone();
    let row = |chain: &Vec<usize>| SequenceCounts {
        components: chain.iter().map(name).collect(),
        counts: counts(flow, chain, longest),
    };
    chains.iter().map(row).collect()
}

fn counts(flow: &EventFlowGraph, chain: &[usize], longest: usize) -> Vec<BigUint> {
    let depth = |vertex: usize| chain.iter().position(|&each| each == flow.vertices[vertex].component);
    let following = |vertex: usize| -> Vec<usize> {
        let Some(own) = depth(vertex) else { return Vec::new() };
        let entered = flow.entered_by(vertex).filter(|&next| depth(next) == Some(own + 1));
        flow.vertices[vertex].next().chain(entered).collect()
    };
    let vertices = 0..flow.vertices.len();
    let is_end = |vertex| depth(vertex).is_some_and(|depth| depth > 0 || chain.len() == 1);
    let starts = vertices.clone().filter(|&vertex| depth(vertex) == Some(0)).collect();
    let endpoints = vec![PathEndpoints { starts, ends: vertices.clone().map(is_end).collect() }];
    let paths = PathSet { next: vertices.map(following).collect(), length: longest, endpoints };
    paths.totals(&paths.endpoints[0]).collect()
}
