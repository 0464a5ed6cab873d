//! Stores input words as a tree, with the output of each input. Two nodes are apart if some word gives different
//! outputs from them.
//!
//! Its searches are the inner loop of L#. No node of a tree is met twice, so they need none of the hashing that
//! `pathfinding` does.

use super::{InputId, InputWord, MealyMachine};
use crate::traces::symbols::Symbol;

pub type NodeId = u32;
pub const ROOT: NodeId = 0;

#[derive(Clone, Copy, Default)]
struct TreeNode {
    parent: NodeId,
    input: u32,
    output: Symbol,
    /// `ROOT` stands for no node. Siblings are in the order of their inputs.
    first_child: NodeId,
    sibling: NodeId,
}

pub struct ObservationTree(Vec<TreeNode>);

impl ObservationTree {
    pub fn new() -> Self {
        Self(vec![TreeNode::default()])
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let known = |node: NodeId| (node != ROOT).then_some(node);
        std::iter::successors(known(self.0[node as usize].first_child), move |&child| {
            known(self.0[child as usize].sibling)
        })
    }

    /// The input that leads to a node.
    pub fn input(&self, node: NodeId) -> InputId {
        self.0[node as usize].input as InputId
    }

    /// The output of the input that leads to a node.
    pub fn output(&self, node: NodeId) -> Symbol {
        self.0[node as usize].output
    }

    pub fn child(&self, node: NodeId, input: InputId) -> Option<NodeId> {
        let first = self.children(node).find(|&child| self.input(child) >= input)?;
        (self.input(first) == input).then_some(first)
    }

    pub fn has(&self, node: NodeId, word: &[InputId]) -> bool {
        word.iter().try_fold(node, |node, &input| self.child(node, input)).is_some()
    }

    pub fn leaves(&self, node: NodeId) -> Vec<NodeId> {
        let (mut leaves, mut open) = (Vec::new(), vec![node]);
        while let Some(node) = open.pop() {
            open.extend(self.children(node));
            if self.children(node).next().is_none() {
                leaves.push(node);
            }
        }
        leaves
    }

    pub fn add(&mut self, parent: NodeId, input: InputId, output: Symbol) -> NodeId {
        let node = self.0.len() as NodeId;
        let before = self.children(parent).take_while(|&child| self.input(child) < input).last();
        let link = match before {
            Some(before) => &mut self.0[before as usize].sibling,
            None => &mut self.0[parent as usize].first_child,
        };
        let sibling = std::mem::replace(link, node);
        self.0.push(TreeNode { parent, input: input as u32, output, first_child: ROOT, sibling });
        node
    }

    /// Lists a node and its ancestors, up to but not including `above`.
    pub fn ancestry(&self, node: NodeId, above: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| Some(self.0[node as usize].parent))
            .take_while(move |&node| node != above)
    }

    pub fn word_between(&self, above: NodeId, node: NodeId) -> InputWord {
        let mut word: InputWord = self.ancestry(node, above).map(|node| self.input(node)).collect();
        word.reverse();
        word
    }

    pub fn word(&self, node: NodeId) -> InputWord {
        self.word_between(ROOT, node)
    }

    /// A shortest word that shows two nodes to be apart.
    pub fn witness(&self, one: NodeId, other: NodeId) -> Option<InputWord> {
        let (mut pairs, mut done) = (vec![(one, other)], 0);
        while let Some(&(ours, theirs)) = pairs.get(done) {
            done += 1;
            let mut others = self.children(theirs).peekable();
            for child in self.children(ours) {
                while others.next_if(|&twin| self.input(twin) < self.input(child)).is_some() {}
                match others.next_if(|&twin| self.input(twin) == self.input(child)) {
                    Some(twin) if self.output(twin) != self.output(child) => {
                        return Some(self.word_between(one, child));
                    }
                    Some(twin) => pairs.push((child, twin)),
                    None => {}
                }
            }
        }
        None
    }

    pub fn are_apart(&self, one: NodeId, other: NodeId) -> bool {
        self.witness(one, other).is_some()
    }

    /// A shortest word whose last output the machine gets wrong.
    pub fn counterexample(&self, machine: &MealyMachine) -> Option<InputWord> {
        let mut open = std::collections::VecDeque::from([(ROOT, 0)]);
        while let Some((node, state)) = open.pop_front() {
            for child in self.children(node) {
                let (to, output) = machine.moves[state][self.input(child)];
                if output != self.output(child) {
                    return Some(self.word(child));
                }
                open.push_back((child, to));
            }
        }
        None
    }
}
