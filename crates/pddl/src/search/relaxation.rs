//! Relaxes a task so that a literal stays true once it is reached. That says what can be reached at all, and gives the
//! FF heuristic of Hoffmann and Nebel. The graph has AND and OR nodes, so disjunctions need no normal form.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{FactId, GroundCondition, GroundLiteral, PlanningTask, Subgoal};

const NEVER: u32 = u32::MAX;
/// Costs are capped, because additive costs can double with each step.
const MAX_COST: u32 = 1 << 30;

#[derive(Default)]
struct AndOrNode {
    is_and: bool,
    inputs: Vec<u32>,
    outputs: Vec<u32>,
    /// For an operator's node, the index and the cost of the operator.
    operator: Option<(usize, u32)>,
}

#[derive(Clone, Copy)]
struct NodeCost {
    /// For an AND node, this is the sum so far.
    cost: u32,
    /// How many more inputs it needs.
    waiting: u32,
    supporter: u32,
    is_chosen: bool,
}

#[derive(Default)]
pub struct DeleteRelaxation {
    facts: usize,
    /// The nodes of the literals come first.
    nodes: Vec<AndOrNode>,
    operators: Vec<u32>,
    goals: Vec<u32>,
    whole: u32,
    initial_marks: Vec<NodeCost>,
    /// The AND nodes with no input.
    sources: Vec<u32>,
    marks: Vec<NodeCost>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    ready: Vec<u32>,
}

impl DeleteRelaxation {
    pub fn new(task: &PlanningTask, goals: &[Subgoal]) -> Self {
        let nodes = std::iter::repeat_with(AndOrNode::default).take(2 * task.facts.len()).collect();
        let mut this = Self { facts: task.facts.len(), nodes, ..Self::default() };
        for (index, operator) in task.operators.iter().enumerate() {
            let applied = this.all_of(&operator.precondition, None);
            this.nodes[applied as usize].operator = Some((index, operator.cost));
            this.operators.push(applied);
            for change in &operator.changes {
                let is_plain = change.condition == GroundCondition::default();
                let node = if is_plain { applied } else { this.all_of(&change.condition, Some(applied)) };
                let literals = change.literals.iter().map(|lit| lit.index() as u32);
                this.nodes[node as usize].outputs.extend(literals);
            }
        }
        for axiom in task.axioms.iter().flatten() {
            let (node, derived) = (this.all_of(&axiom.condition, None), GroundLiteral::new(axiom.fact, true));
            this.nodes[node as usize].outputs.push(derived.index() as u32);
        }
        // Any step may take away what a fact is derived from, so it counts as free to make it false.
        let underived =
            task.axioms.iter().flatten().map(|axiom| GroundLiteral::new(axiom.fact, false).index() as u32);
        let free = this.add(true, Vec::new());
        this.nodes[free as usize].outputs.extend(underived);
        this.goals = goals.iter().map(|goal| this.all_of(&goal.test, None)).collect();
        this.whole = this.add(true, this.goals.clone());
        let initial_marks = |node: &AndOrNode| {
            let (cost, waiting) = if node.is_and { (0, node.inputs.len() as u32) } else { (NEVER, 1) };
            NodeCost { cost, waiting, supporter: NEVER, is_chosen: false }
        };
        this.initial_marks = this.nodes.iter().map(initial_marks).collect();
        let sources = (0..).zip(&this.initial_marks).filter(|(_, mark)| mark.waiting == 0);
        this.sources = sources.map(|(node, _)| node).collect();
        this
    }

    fn add(&mut self, is_and: bool, inputs: Vec<u32>) -> u32 {
        let node = self.nodes.len() as u32;
        inputs.iter().for_each(|&input| self.nodes[input as usize].outputs.push(node));
        self.nodes.push(AndOrNode { is_and, inputs, ..AndOrNode::default() });
        node
    }

    fn all_of(&mut self, test: &GroundCondition, also: Option<u32>) -> u32 {
        let mut inputs: Vec<_> = test.literals.iter().map(|lit| lit.index() as u32).chain(also).collect();
        for options in &test.choices {
            let options = options.iter().map(|option| match (&option.literals[..], &option.choices[..]) {
                ([lit], []) => lit.index() as u32,
                _ => self.all_of(option, None),
            });
            let options = options.collect();
            inputs.push(self.add(false, options));
        }
        self.add(true, inputs)
    }

    /// Finds the additive cost of each node from a state, or of only as many as the goal needs.
    pub fn spread(&mut self, state: &[u64], banned: &[bool], stops_at_goal: bool) {
        let Self { nodes, marks, queue, ready, .. } = self;
        marks.clone_from(&self.initial_marks);
        queue.clear();
        ready.clone_from(&self.sources);
        for fact in 0..self.facts as FactId {
            let node = GroundLiteral::new(fact, GroundLiteral::new(fact, true).holds(state)).index();
            (marks[node].cost, marks[node].waiting) = (0, 0);
            ready.push(node as u32);
        }
        while !stops_at_goal || marks[self.whole as usize].waiting > 0 {
            let from = if let Some(node) = ready.pop() {
                node
            } else {
                let Some(Reverse((_, node))) = queue.pop() else { break };
                if std::mem::take(&mut marks[node as usize].waiting) == 0 {
                    continue;
                }
                node
            };
            let cost = match nodes[from as usize].operator {
                Some((index, _)) if banned.get(index) == Some(&true) => continue,
                operator => marks[from as usize].cost + operator.map_or(0, |(_, cost)| cost),
            };
            for &to in &nodes[from as usize].outputs {
                let mark = &mut marks[to as usize];
                if nodes[to as usize].is_and {
                    (mark.cost, mark.waiting) = ((mark.cost + cost).min(MAX_COST), mark.waiting - 1);
                    if mark.waiting == 0 {
                        ready.push(to);
                    }
                } else if cost < mark.cost {
                    (mark.cost, mark.supporter) = (cost, from);
                    queue.push(Reverse((cost, to)));
                }
            }
        }
    }

    pub fn reaches(&self, lit: GroundLiteral) -> bool {
        self.marks[lit.index()].waiting == 0
    }

    pub fn reaches_operator(&self, operator: usize) -> bool {
        self.marks[self.operators[operator] as usize].waiting == 0
    }

    pub fn reaches_goal(&self, goal: usize) -> bool {
        self.marks[self.goals[goal] as usize].waiting == 0
    }

    /// Returns the cost of a relaxed plan, or `None` in a dead end.
    pub fn estimate(&mut self, state: &[u64], banned: &[bool]) -> Option<u32> {
        self.spread(state, banned, true);
        if self.marks[self.whole as usize].waiting > 0 {
            return None;
        }
        let (open, mut sum) = (&mut self.ready, 0);
        open.clear();
        open.push(self.whole);
        while let Some(index) = open.pop() {
            let (node, mark) = (&self.nodes[index as usize], &mut self.marks[index as usize]);
            if std::mem::replace(&mut mark.is_chosen, true) {
                continue;
            }
            sum += node.operator.map_or(0, |(_, cost)| cost);
            if node.is_and {
                open.extend(&node.inputs);
            } else if mark.supporter != NEVER {
                open.push(mark.supporter);
            }
        }
        Some(sum)
    }

    /// Whether the last relaxed plan uses the operator.
    pub fn is_helpful(&self, operator: usize) -> bool {
        self.marks[self.operators[operator] as usize].is_chosen
    }
}
