use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::active::feedback::{ExperimentRunner, FeedbackMethod};
use statewalk_learn::active::laws::discover;
use statewalk_learn::active::{MealyMachine, SimulatedSystem};
use statewalk_learn::passive::PassiveAlgorithm::{Equivalence, MethodsAsStates, Rpni};
use statewalk_learn::{EventLog, TraceCorpus};

use crate::active::{machine, stack};
use crate::examples::{assert_is_the_stack, learn, log};

fn corpus(logs: &[EventLog]) -> TraceCorpus {
    AbstractionSettings { has_prefixes: true, ..AbstractionSettings::default() }.apply(logs).unwrap()
}

#[test]
fn the_frontier_moves_as_often_as_it_is_told_and_orig_states_only_once() {
    let target = stack();
    let explored = |seeds: &[Vec<usize>], feedback, moves| {
        let mut system = SimulatedSystem::new(&target, true);
        let mut laboratory = ExperimentRunner::new(&mut system);
        laboratory.explore(seeds, feedback, moves).unwrap();
        corpus(&[laboratory.log().unwrap()])
    };
    let whole = explored(&[], FeedbackMethod::Frontier, 4);
    assert_is_the_stack(&learn(Equivalence, &whole), &whole, Equivalence);
    assert_eq!(learn(Equivalence, &explored(&[], FeedbackMethod::Frontier, 2)).automaton.states(), 3);
    let narrow = explored(&[vec![1, 0]], FeedbackMethod::OrigStates, 9);
    assert_eq!(
        (learn(Equivalence, &narrow).automaton.states(), narrow.alphabet),
        (3, vec!["Pop".to_owned(), "Push".to_owned()])
    );
}

#[test]
fn tests_from_a_model_refute_it_and_the_next_model_passes_them() {
    let (target, mut refuted) = (stack(), Vec::new());
    let mut system = SimulatedSystem::new(&target, false);
    let (mut laboratory, given) =
        (ExperimentRunner::new(&mut system), || log("", "Push Push Top Pop Pop", &[]).unwrap());
    let first = corpus(&[given()]);
    laboratory.test(&learn(Rpni, &first).automaton.diagram(&first), &mut refuted).unwrap();
    assert_eq!((refuted[0].inputs.join(" "), refuted[0].seen.as_str()), ("Pop".to_owned(), "refused"));
    let second = corpus(&[given(), laboratory.log().unwrap()]);
    assert!(!learn(Rpni, &second).automaton.accepts(&crate::examples::word(&second, "Pop")));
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
