use std::collections::HashSet;

use proptest::prelude::*;
use statewalk_learn::active::{
    ActiveAlgorithm, ActiveSettings, EquivalenceOracle, InputId, LearningOutcome, MealyMachine, QueryFilters,
    SimulatedSystem, StopReason, SystemResponse, SystemUnderLearning, learn,
};
use statewalk_learn::automata::State;
use statewalk_learn::automata::diagram::{DiagramEdge, StateDiagram};

use crate::properties::seeded;

const BOTH: [ActiveAlgorithm; 2] = [ActiveAlgorithm::Lstar, ActiveAlgorithm::Lsharp];

/// `step` gives the next state and the output.
pub fn machine(
    states: usize,
    inputs: &[&str],
    step: impl Fn(usize, usize) -> (usize, String),
) -> MealyMachine {
    let all = (0..states).map(|state| State { is_initial: state == 0, ..State::default() }).collect();
    let link = |from, input: usize| {
        let (to, output) = step(from, input);
        DiagramEdge { from, to, event: inputs[input].to_owned(), output: Some(output), note: String::new() }
    };
    let edges = (0..states).flat_map(|from| (0..inputs.len()).map(move |input| link(from, input))).collect();
    MealyMachine::read(&StateDiagram { states: all, edges }).unwrap()
}

pub fn stack() -> MealyMachine {
    machine(4, &["Push", "Pop", "Top"], |size, call| match (size, call) {
        (3, 0) | (0, 1 | 2) => (size, "refused".to_owned()),
        _ => (size + usize::from(call == 0) - usize::from(call == 1), "ok".to_owned()),
    })
}

/// Walks both machines together, with none of the code that the perfect oracle uses for that.
fn behave_alike(one: &MealyMachine, other: &MealyMachine) -> bool {
    let (ours, theirs, inputs) = (one.diagram().edges, other.diagram().edges, one.inputs.len());
    let (mut seen, mut open) = (HashSet::from([(0, 0)]), vec![(0, 0)]);
    while let Some((left, right)) = open.pop() {
        for (our, their) in ours[left * inputs..][..inputs].iter().zip(&theirs[right * inputs..]) {
            if our.output != their.output {
                return false;
            }
            if seen.insert((our.to, their.to)) {
                open.push((our.to, their.to));
            }
        }
    }
    one.inputs == other.inputs
}

fn run(
    target: &MealyMachine,
    algorithm: ActiveAlgorithm,
    oracle: EquivalenceOracle<'_>,
    filters: QueryFilters,
) -> LearningOutcome {
    learn(
        &mut SimulatedSystem::new(target, false),
        ActiveSettings { algorithm, oracle, filters, max_states: 100 },
    )
}

#[test]
fn each_learner_recovers_the_stack_with_each_oracle() {
    let target = stack();
    for algorithm in BOTH {
        for oracle in [
            EquivalenceOracle::Wp { depth: 2 },
            EquivalenceOracle::RandomWp { tests: 20, seed: 1 },
            EquivalenceOracle::Perfect(&target),
        ] {
            let learned = run(&target, algorithm, oracle, QueryFilters::default()).machine.unwrap();
            assert!(learned.states() == 4 && behave_alike(&learned, &target), "{algorithm}");
        }
    }
}

#[test]
fn wp_finds_a_third_click_that_differs_only_at_a_depth_that_reaches_it() {
    let target = machine(3, &["click"], |state, _| ((state + 1) % 3, (state == 2).to_string()));
    let states = |depth| {
        run(&target, ActiveAlgorithm::Lsharp, EquivalenceOracle::Wp { depth }, QueryFilters::default())
            .machine
            .unwrap()
            .states()
    };
    assert_eq!([states(1), states(2)], [1, 3]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_learners_give_the_same_exact_machine(moves in prop::collection::vec([(0..12_usize, 0..8), (0..12, 0..8), (0..12, 0..8)], 1..12)) {
        let target = machine(moves.len(), &["a", "b", "c"], |state, input| (moves[state][input].0 % moves.len(), (moves[state][input].1 == 0).to_string()));
        let [one, other] = BOTH.map(|algorithm| run(&target, algorithm, EquivalenceOracle::Perfect(&target), QueryFilters::default()).machine.unwrap());
        prop_assert!(behave_alike(&one, &target) && behave_alike(&other, &target));
        prop_assert_eq!(one.states(), other.states());
    }
}

/// Each of two phones rings at its third lift, until it is hung up.
fn phones() -> MealyMachine {
    machine(9, &["hang A", "hang B", "lift A", "lift B"], |state, input| {
        let (mut lifts, phone) = ([state % 3, state / 3], input % 2);
        let rings = input > 1 && lifts[phone] == 2;
        lifts[phone] = if input > 1 { (lifts[phone] + 1).min(2) } else { 0 };
        (
            lifts[0] + 3 * lifts[1],
            if rings { format!("click & ring {}", ["A", "B"][phone]) } else { "click".to_owned() },
        )
    })
}

#[test]
fn independence_and_symmetry_each_save_queries_and_change_nothing_else() {
    let (target, apart, alike) =
        (phones(), [vec![vec![0, 2], vec![1, 3]]], [vec!["A".to_owned(), "B".to_owned()]]);
    for algorithm in BOTH {
        let queries = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(independent, symmetric)| {
            let filters =
                QueryFilters::new(&target.inputs, &apart[..independent], &alike[..symmetric]).unwrap();
            let outcome = run(&target, algorithm, EquivalenceOracle::Wp { depth: 2 }, filters);
            assert!(outcome.stop.is_none() && behave_alike(&outcome.machine.unwrap(), &target));
            outcome.queries
        });
        assert!(queries.is_sorted_by(|more, fewer| more > fewer), "{queries:?}");
    }
}

#[test]
fn a_wrong_declaration_is_noticed() {
    let target = phones();
    for oracle in [EquivalenceOracle::Wp { depth: 2 }, EquivalenceOracle::Perfect(&target)] {
        let filters = QueryFilters::new(&target.inputs, &[vec![vec![0], vec![2]]], &[]).unwrap();
        assert!(matches!(
            run(&target, ActiveAlgorithm::Lsharp, oracle, filters).stop,
            Some(StopReason::WrongFilter(..))
        ));
    }
}

#[test]
fn an_input_with_two_outputs_is_three_messages() {
    let target = machine(1, &["lift"], |_, _| (0, "click & ring".to_owned()));
    let edges = target.diagram().with_single_messages(" & ").edges;
    let said: Vec<_> = edges.iter().map(|link| (link.from, link.event.as_str(), link.to)).collect();
    assert_eq!(said, [(0, "?lift", 1), (1, "!click", 2), (2, "!ring", 0)]);
}

/// It counts its inputs, and may forget to reset.
struct Counter(Vec<String>, usize, bool);

impl SystemUnderLearning for Counter {
    fn inputs(&self) -> &[String] {
        &self.0
    }

    fn reset(&mut self) -> Result<Vec<String>, StopReason> {
        self.1 *= usize::from(!self.2);
        Ok(Vec::new())
    }

    fn step(&mut self, _: InputId) -> Result<SystemResponse, StopReason> {
        self.1 += 1;
        Ok(SystemResponse { output: self.1.to_string(), ..SystemResponse::default() })
    }
}

#[test]
fn a_changed_answer_is_given_with_both_traces_and_a_counter_is_given_up_on() {
    let stop = |resets| {
        let settings = ActiveSettings {
            algorithm: ActiveAlgorithm::Lsharp,
            oracle: EquivalenceOracle::Wp { depth: 1 },
            filters: QueryFilters::default(),
            max_states: 20,
        };
        learn(&mut Counter(vec!["a".to_owned(), "b".to_owned()], 0, resets), settings).stop
    };
    let Some(StopReason::Nondeterministic(first, second)) = stop(false) else { panic!() };
    assert!(
        first.len() == second.len() && first.last().unwrap().0 == second.last().unwrap().0 && first != second
    );
    assert!(matches!(stop(true), Some(StopReason::TooLarge(20))));
}
