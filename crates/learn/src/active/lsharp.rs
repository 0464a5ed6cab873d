//! Learns by L# (Vaandrager, Garhewal, Rot and Wißmann, 2022), which needs only the tree of observations. The basis
//! holds nodes that are all apart, and the frontier holds their other children. A frontier node is queried by an
//! adaptive distinguishing sequence until one basis node is left that it may be. If none is left, it joins the basis.
//!
//! One rule is added to the paper's. A new basis node is a candidate for many frontier nodes only because nothing is
//! known below it. A word that they share is asked once from there, in place of a query for each of them.

use super::membership::MembershipOracle;
use super::observation_tree::{NodeId, ObservationTree, ROOT};
use super::{ActiveLearner, InputId, InputWord, MealyMachine, Result, StopReason};

/// How many inputs ahead the choice of the next input looks.
const LOOKAHEAD: usize = 3;
/// So many frontier nodes must wait for the same word to make it worth a query from the basis.
const MIN_SHARING: usize = 4;

pub struct LSharp<'s> {
    oracle: MembershipOracle<'s>,
    max_states: usize,
    tree: ObservationTree,
    basis: Vec<NodeId>,
    /// For each basis node and input, the child and the indices of the basis nodes that it may still be.
    frontier: Vec<(NodeId, Vec<usize>)>,
}

impl<'s> LSharp<'s> {
    pub fn new(oracle: MembershipOracle<'s>, max_states: usize) -> Self {
        Self { oracle, max_states, tree: ObservationTree::new(), basis: vec![ROOT], frontier: Vec::new() }
    }

    fn extend(&mut self, node: NodeId, input: InputId) -> Result<NodeId> {
        if let Some(child) = self.tree.child(node, input) {
            return Ok(child);
        }
        let mut word = self.tree.word(node);
        word.push(input);
        Ok(self.tree.add(node, input, self.oracle.output(&word)?))
    }

    fn follow(&mut self, node: NodeId, word: &[InputId]) -> Result<NodeId> {
        word.iter().try_fold(node, |node, &input| self.extend(node, input))
    }

    /// Picks the input that is expected to tell a node from most of these nodes, and says from how many.
    fn best_input(&self, nodes: &[NodeId], lookahead: usize) -> Option<(f64, InputId)> {
        let tree = &self.tree;
        let mut children: Vec<_> = nodes.iter().flat_map(|&node| tree.children(node)).collect();
        children.sort_unstable_by_key(|&child| (tree.input(child), tree.output(child)));
        let scored = children.chunk_by(|&one, &other| tree.input(one) == tree.input(other)).map(|known| {
            let gains = known.chunk_by(|&one, &other| tree.output(one) == tree.output(other)).map(|alike| {
                let looks_on = alike.len() > 1 && lookahead > 0;
                let later = if looks_on { self.best_input(alike, lookahead - 1) } else { None };
                // A gain that comes a step later is worth a little less.
                let later = 0.8 * later.map_or(0.0, |(gain, _)| gain);
                alike.len() as f64 * ((known.len() - alike.len()) as f64 + later)
            });
            (gains.sum::<f64>() / known.len() as f64, tree.input(known[0]))
        });
        scored.filter(|&(gain, _)| gain > 0.0).min_by(|one, other| other.0.total_cmp(&one.0))
    }

    /// Makes one query that tells a node from at least one of several basis nodes.
    fn separate(&mut self, mut node: NodeId, mut others: Vec<NodeId>) -> Result<()> {
        while let [one, other, ..] = others[..] {
            let best = self.best_input(&others, LOOKAHEAD).map(|(_, input)| vec![input]);
            let Some(word) = best.or_else(|| self.tree.witness(one, other)) else { break };
            for input in word {
                node = self.extend(node, input)?;
                let next = others.iter().filter_map(|&other| self.tree.child(other, input));
                others = next.filter(|&other| self.tree.output(other) == self.tree.output(node)).collect();
                if others.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Queries a frontier node until it has one candidate, which may be itself. Returns whether anything changed.
    fn identify(&mut self, index: usize) -> Result<bool> {
        let (node, mut has_acted) = (self.frontier[index].0, false);
        loop {
            let candidates = &mut self.frontier[index].1;
            candidates
                .retain(|&state| self.basis[state] == node || !self.tree.are_apart(node, self.basis[state]));
            match candidates.len() {
                0 => self.promote(index)?,
                1 => return Ok(has_acted),
                _ => {
                    let others = candidates.iter().map(|&state| self.basis[state]).collect();
                    match self.shared_word(index) {
                        Some((other, word)) => drop(self.follow(other, &word)?),
                        None => self.separate(node, others)?,
                    }
                }
            }
            has_acted = true;
        }
    }

    /// Looks at the words below a frontier node that one of its candidates lacks, and picks the word that most other
    /// nodes with that candidate have too.
    fn shared_word(&self, index: usize) -> Option<(NodeId, InputWord)> {
        let (tree, (node, candidates)) = (&self.tree, &self.frontier[index]);
        let words = tree.leaves(*node).into_iter().map(|leaf| tree.word_between(*node, leaf));
        let pairs = words.flat_map(|word| candidates.iter().map(move |&state| (state, word.clone())));
        let lacking = pairs.filter(|(state, word)| !tree.has(self.basis[*state], word));
        let scored = lacking.map(|(state, word)| {
            let basis = self.basis[state];
            let open = self.frontier.iter().filter(|(_, states)| states.len() > 1 && states.contains(&state));
            let waiting = open.filter(|(other, _)| tree.has(*other, &word) && !tree.are_apart(*other, basis));
            (waiting.count(), basis, word)
        });
        scored.max().filter(|&(count, ..)| count >= MIN_SHARING).map(|(_, other, word)| (other, word))
    }

    fn promote(&mut self, index: usize) -> Result<()> {
        let state = self.basis.len();
        self.basis.push(self.frontier[index].0);
        self.frontier.iter_mut().for_each(|(_, candidates)| candidates.push(state));
        if state < self.max_states { Ok(()) } else { Err(StopReason::TooLarge(self.max_states)) }
    }

    /// How many inputs of a word lead to the frontier, if it gets that far.
    fn within_reach(&self, word: &[InputId]) -> usize {
        let advance = |node: &mut _, &input| self.tree.child(*node, input).inspect(|&child| *node = child);
        1 + word.iter().scan(ROOT, advance).take_while(|node| self.basis.contains(node)).count()
    }
}

impl<'s> ActiveLearner<'s> for LSharp<'s> {
    fn oracle(&mut self) -> &mut MembershipOracle<'s> {
        &mut self.oracle
    }

    fn hypothesis(&mut self) -> Result<MealyMachine> {
        let inputs = self.oracle.width();
        loop {
            let (mut index, mut has_acted) = (0, false);
            while index < self.basis.len() * inputs {
                if index == self.frontier.len() {
                    let child = self.extend(self.basis[index / inputs], index % inputs)?;
                    self.frontier.push((child, (0..self.basis.len()).collect()));
                }
                has_acted |= self.identify(index)?;
                index += 1;
            }
            if has_acted {
                continue;
            }
            let edge = |(node, candidates): &(NodeId, Vec<usize>)| (candidates[0], self.tree.output(*node));
            let moves = self.frontier.chunks(inputs).map(|row| row.iter().map(edge).collect());
            let hypothesis = MealyMachine::of(moves.collect());
            match self.tree.counterexample(&hypothesis) {
                Some(word) => self.refine(&hypothesis, &word)?,
                None => return Ok(hypothesis),
            }
        }
    }

    /// A word is in conflict if its node is apart from its state. Each query halves the part beyond the frontier.
    fn refine(&mut self, hypothesis: &MealyMachine, word: &[InputId]) -> Result<()> {
        self.follow(ROOT, word)?;
        let mut word = word.to_vec();
        loop {
            let mut node = ROOT;
            let conflict = (1..=word.len()).find_map(|length| {
                node = self.tree.child(node, word[length - 1])?;
                Some((length, self.tree.witness(node, self.basis[hypothesis.state_after(&word[..length])])?))
            });
            let reach = self.within_reach(&word);
            let Some((length, witness)) = conflict.filter(|&(length, _)| length > reach) else {
                return Ok(());
            };
            let middle = reach.midpoint(length);
            let stand_in = self.basis[hypothesis.state_after(&word[..middle])];
            self.follow(stand_in, &[&word[middle..length], &witness].concat())?;
            let reached = self.follow(ROOT, &word[..middle])?;
            word = match self.tree.are_apart(reached, stand_in) {
                true => word[..middle].to_vec(),
                false => [&self.tree.word(stand_in), &word[middle..length]].concat(),
            };
        }
    }
}
