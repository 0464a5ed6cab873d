use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::active::feedback::{ExperimentRunner, ModelTests};
use statewalk_learn::active::laws::{discover, generalise};
use statewalk_learn::active::{MealyMachine, SimulatedSystem};
use statewalk_learn::passive::PassiveAlgorithm::{Equivalence, MethodsAsStates, Rpni};
use statewalk_learn::{EventLog, TraceCorpus};

use crate::active::{machine, stack};
use crate::examples::{assert_is_the_stack, learn, log};

fn corpus(logs: &[EventLog]) -> TraceCorpus {
    AbstractionSettings { has_prefixes: true, ..AbstractionSettings::default() }.apply(logs).unwrap()
}

fn explored(shows_state: bool, seeds: &[Vec<usize>], moves: usize) -> TraceCorpus {
    let target = stack();
    let mut system = SimulatedSystem::new(&target, shows_state);
    let mut runner = ExperimentRunner::new(&mut system);
    runner.explore(seeds, moves).unwrap();
    corpus(&[runner.log().unwrap()])
}

#[test]
fn the_frontier_moves_as_often_as_it_is_told_and_tries_every_input() {
    let whole = explored(true, &[], 4);
    assert_is_the_stack(&learn(Equivalence, &whole), &whole, Equivalence);
    assert_eq!(learn(Equivalence, &explored(true, &[], 2)).automaton.states(), 3);
    let around_seed = explored(true, &[vec![1, 1, 1]], 1);
    assert_is_the_stack(&learn(Equivalence, &around_seed), &around_seed, Equivalence);
}

#[test]
fn the_frontier_reaches_the_full_stack_though_no_state_can_be_seen() {
    let hidden = explored(false, &[], 8);
    assert_is_the_stack(&learn(Rpni, &hidden), &hidden, Rpni);
}

#[test]
fn a_test_refutes_a_model_that_allows_too_much_or_too_little_and_none_refutes_the_right_one() {
    let refutation = |corpus: &TraceCorpus, algorithm| {
        let target = stack();
        let mut system = SimulatedSystem::new(&target, false);
        let tests = ModelTests { repeats: 8, walks: 5, seed: 1, are_logged: true };
        let model = learn(algorithm, corpus).automaton.diagram(corpus);
        let found = tests.refute(&model, &[1], &[], &mut ExperimentRunner::new(&mut system)).unwrap();
        found.map(|test| (test.inputs.join(" "), test.seen))
    };
    let given = |events| corpus(&[log("", events, &[]).unwrap()]);
    assert_eq!(refutation(&given("Push Push"), Rpni), Some(("Push Push Push Push".into(), "refused".into())));
    assert_eq!(refutation(&given("Push Pop"), MethodsAsStates), Some(("Push Push".into(), "ok".into())));
    assert_eq!(refutation(&explored(true, &[], 4), Equivalence), None);
}

#[test]
fn a_tour_takes_every_edge_and_ends_where_traces_do() {
    let corpus = crate::examples::corpus("a b b c\na c\nd c", &AbstractionSettings::default());
    let diagram = learn(MethodsAsStates, &corpus).automaton.diagram(&corpus);
    let walks = diagram.tour(2);
    assert!((0..diagram.edges.len()).all(|link| walks.concat().contains(&link)));
    assert!(walks.iter().all(|walk| diagram.edges[*walk.last().unwrap()].event == "c"));
}

fn laws(target: &MealyMachine, shows_state: bool) -> Vec<String> {
    let side = |word: &[usize]| {
        word.iter().map(|&input| target.inputs[input].as_str()).collect::<Vec<_>>().join(" ")
    };
    let (laws, _) = discover(&mut SimulatedSystem::new(target, shows_state));
    let said = laws.iter().map(|law| {
        let but = law
            .violation
            .as_ref()
            .map(|violation| format!(" but {}", side(&violation.path)))
            .unwrap_or_default();
        format!("{} = {}{but}", side(&law.conjecture.left), side(&law.conjecture.right))
    });
    said.collect()
}

#[test]
fn the_stack_has_its_axioms_whether_or_not_its_state_can_be_seen() {
    for shows_state in [true, false] {
        let laws = laws(&stack(), shows_state);
        assert!(laws.contains(&"Top = ".to_owned()) && laws.contains(&"Push Pop = ".to_owned()), "{laws:?}");
        assert!(
            !laws.iter().any(|law| law.starts_with("Push Push") || law.starts_with("Push =")),
            "{laws:?}"
        );
    }
}

#[test]
fn a_law_that_nearly_always_holds_comes_with_the_path_that_breaks_it() {
    // Bold sticks at the largest of five sizes.
    let target = machine(10, &["bold", "grow"], |state, input| {
        let (size, is_bold) = (state / 2, state % 2 == 1);
        let next = if input == 0 {
            2 * size + usize::from(!is_bold || size == 4)
        } else {
            2 * (size + 1).min(4) + state % 2
        };
        (next, next.to_string())
    });
    let laws = laws(&target, true);
    assert!(
        laws.iter().any(|law| law.starts_with("bold bold =  but grow grow grow grow bold bold")),
        "{laws:?}"
    );
    assert!(laws.iter().any(|law| law.starts_with("bold grow = grow bold")), "{laws:?}");
}

/// Holds up to two values. With `is_faulty`, a 6 on top of a 5 reads as 5.
fn stack_of_values(is_faulty: bool) -> MealyMachine {
    let stacks = ["", "5", "6", "55", "56", "65", "66"];
    machine(stacks.len(), &["Push(5)", "Push(6)", "Pop", "Top"], |state, input| {
        let now = stacks[state];
        let (next, output) = match (input, now.len()) {
            (0 | 1, 2) | (2 | 3, 0) => (now.to_owned(), "refused"),
            (0 | 1, _) => (format!("{now}{}", input + 5), "ok"),
            (2, size) => (now[..size - 1].to_owned(), "ok"),
            (_, size) => (now.to_owned(), if is_faulty && now == "56" { "5" } else { &now[size - 1..] }),
        };
        (stacks.iter().position(|stack| *stack == next).unwrap(), output.to_owned())
    })
}

#[test]
fn a_law_says_what_an_observer_returns_and_has_a_variable_only_if_every_argument_keeps_it() {
    let general = |is_faulty| {
        let target = stack_of_values(is_faulty);
        let (laws, _) = discover(&mut SimulatedSystem::new(&target, true));
        let kept = generalise(&laws, &target.inputs)
            .into_iter()
            .filter(|law| law.instances.iter().all(|&index| laws[index].broken == 0));
        kept.map(|law| law.text).collect::<Vec<_>>()
    };
    assert_eq!(general(false), ["Push(x); Pop = nothing", "Push(x).Top() = x"]);
    assert_eq!(general(true), ["Push(x); Pop = nothing"]);
}
