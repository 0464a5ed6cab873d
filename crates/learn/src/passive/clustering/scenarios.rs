//! Clusters traces by edit distance, and writes each cluster as one regular expression that matches all of its traces.
//! This is Scenariographer (Salah and others, 2005).

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::{groups, variants};
use crate::automata::{Edge, State};
use crate::passive::{LearnedModel, MinedFacts};
use crate::traces::loops::fold;
use crate::{Automaton, InputError, Letter, Result, TraceCorpus, TraceSample};

/// Aligning two traces takes the product of their lengths.
const LONGEST: usize = 1000;
/// Distances are measured on so many events, once loops are folded.
const COMPARED: usize = 60;

#[derive(serde::Serialize)]
pub struct Scenario {
    pub expression: String,
    pub traces: usize,
}

/// One position of a regular expression.
#[derive(Clone, Default)]
struct RegexTerm<'t> {
    choices: BTreeSet<&'t [Letter]>,
    is_optional: bool,
    repeats: bool,
}

pub fn learn(sample: &TraceSample<'_>, max_distance: f64) -> Result<LearnedModel> {
    let traces: Vec<_> = sample.possible().collect();
    let words = variants(traces.iter().map(|trace| &trace.events[..]));
    let mut outlines = Vec::new();
    for (word, indices) in &words {
        let repetitions = fold(word);
        if repetitions.len() > LONGEST {
            return Err(InputError::new(format!(
                "trace {} has over {LONGEST} events outside loops, too many for a scenario; cut it up with \
                     --column case=COLUMN or --abstract depends:EVENT",
                traces[indices[0]].name
            )));
        }
        outlines.push(repetitions.iter().flat_map(|part| part.body).take(COMPARED).copied().collect_vec());
    }
    let distance = |one: usize, other: usize| {
        let (one, other) = (&outlines[one], &outlines[other]);
        strsim::generic_levenshtein(one, other) as f64 / one.len().max(other.len()).max(1) as f64
    };
    let has_prefixes = sample.corpus.has_prefixes;
    let (mut states, mut edges) = (vec![State { is_initial: true, ..State::default() }], Vec::new());
    let mut scenarios = Vec::new();
    let joins = |heights: &[f64]| heights.partition_point(|&height| height <= max_distance);
    for group in groups(words.len(), distance, joins) {
        let slots = expression(&group.iter().map(|&variant| words[variant].0).collect::<Vec<_>>());
        add_alternative(&slots, &mut states, &mut edges);
        let traces = group.iter().map(|&variant| words[variant].1.len()).sum();
        scenarios.push(Scenario { expression: written(&slots, sample.corpus), traces });
    }
    scenarios.sort_by_key(|scenario| Reverse(scenario.traces));
    states.iter_mut().for_each(|state| state.is_final |= has_prefixes);
    let automaton = Automaton::new(states, edges).reduced(sample);
    Ok(LearnedModel { automaton, facts: MinedFacts::Scenarios(scenarios) })
}

fn expression<'t>(words: &[&'t [Letter]]) -> Vec<RegexTerm<'t>> {
    let loops = words.iter().take(50).flat_map(|word| fold(word)).map(|repetition| repetition.body);
    let bodies: BTreeSet<_> = loops.filter(|body| body.len() > 1).collect();
    let bodies = bodies.into_iter().sorted_by_key(|body| Reverse(body.len())).collect_vec();
    words.iter().map(|word| slots(word, &bodies)).reduce(aligned).unwrap_or_default()
}

/// Splits a trace into terms. A body that loops in another trace is one term here, even if it comes only once.
fn slots<'t>(word: &'t [Letter], bodies: &[&'t [Letter]]) -> Vec<RegexTerm<'t>> {
    let (mut slots, mut rest) = (Vec::new(), word);
    while !rest.is_empty() {
        let known = bodies.iter().copied().find(|body| rest.starts_with(body));
        let body = known.unwrap_or_else(|| crate::traces::loops::first(rest).body);
        let times = rest.chunks_exact(body.len()).take_while(|chunk| *chunk == body).count();
        slots.push(RegexTerm { choices: BTreeSet::from([body]), is_optional: false, repeats: times > 1 });
        rest = &rest[times * body.len()..];
    }
    slots
}

/// Makes the smallest change to an expression that lets it match one more trace.
fn aligned<'t>(mut old: Vec<RegexTerm<'t>>, mut new: Vec<RegexTerm<'t>>) -> Vec<RegexTerm<'t>> {
    let skip = |slot: &RegexTerm<'_>| if slot.is_optional { 0 } else { 2 };
    let pair = |slot: &RegexTerm<'_>, other: &RegexTerm<'_>| {
        if other.choices.is_subset(&slot.choices) { 0 } else { 3 }
    };
    let width = new.len() + 1;
    let mut costs = vec![0_u32; (old.len() + 1) * width];
    // The cost of reaching a cell by pairing two slots, by skipping an old one, and by adding a new one.
    let moves = |costs: &[u32], old: &[RegexTerm<'_>], new: &[RegexTerm<'_>]| {
        let at = old.len() * width + new.len();
        [
            old.last().zip(new.last()).map(|(slot, other)| costs[at - width - 1] + pair(slot, other)),
            old.last().map(|slot| costs[at - width] + skip(slot)),
            new.last().map(|_| costs[at - 1] + 3),
        ]
    };
    for at in 1..costs.len() {
        let ways = moves(&costs, &old[..at / width], &new[..at % width]);
        costs[at] = ways.into_iter().flatten().min().unwrap_or(0);
    }
    let mut joint = Vec::new();
    while !(old.is_empty() && new.is_empty()) {
        let least = costs[old.len() * width + new.len()];
        let step = moves(&costs, &old, &new).iter().position(|&cost| cost == Some(least));
        let (slot, other) = (old.pop_if(|_| step != Some(2)), new.pop_if(|_| step != Some(1)));
        let is_optional = slot.as_ref().is_none_or(|slot| slot.is_optional) || other.is_none();
        let (mut slot, other) = (slot.unwrap_or_default(), other.unwrap_or_default());
        slot.choices.extend(other.choices);
        joint.push(RegexTerm { choices: slot.choices, is_optional, repeats: slot.repeats || other.repeats });
    }
    joint.reverse();
    joint
}

fn written(slots: &[RegexTerm<'_>], corpus: &TraceCorpus) -> String {
    let name = |letter: &Letter| match corpus.name(*letter) {
        name if name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) => name.to_owned(),
        name => format!("{name:?}"),
    };
    let slot = |slot: &RegexTerm<'_>| {
        let mut choices = slot.choices.iter().map(|body| body.iter().map(name).join(" "));
        let text = choices.join(" | ");
        let is_single = slot.choices.iter().map(|body| body.len()).sum::<usize>() == 1;
        match ["", "?", "+", "*"][usize::from(slot.is_optional) + 2 * usize::from(slot.repeats)] {
            mark if is_single || (mark.is_empty() && slot.choices.len() == 1) => text + mark,
            mark => format!("({text}){mark}"),
        }
    };
    slots.iter().map(slot).join(" ")
}

/// Adds the paths of an expression to an automaton that starts in state 0.
fn add_alternative(slots: &[RegexTerm<'_>], states: &mut Vec<State>, edges: &mut Vec<Edge>) {
    let mut new_state = || {
        states.push(State::default());
        states.len() - 1
    };
    let mut open = vec![0];
    for slot in slots {
        let end = new_state();
        for body in &slot.choices {
            let mut sources = open.clone();
            if slot.repeats {
                sources.push(end);
            }
            for (index, &letter) in body.iter().enumerate() {
                let to = if index + 1 == body.len() { end } else { new_state() };
                edges.extend(sources.iter().map(|&from| Edge { from, letter, to, ..Edge::default() }));
                sources = vec![to];
            }
        }
        if !slot.is_optional {
            open.clear();
        }
        open.push(end);
    }
    open.into_iter().for_each(|state| states[state].is_final = true);
}
