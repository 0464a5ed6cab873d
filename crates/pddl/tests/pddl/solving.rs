use itertools::Itertools;
use pathfinding::prelude::dijkstra;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use statewalk_pddl::search::{
    BestFirstSearch, GroundLiteral, NoPlan, SearchMode, solve, solve_in_several_ways,
};
use statewalk_pddl::*;

use crate::naive::World;
use crate::seeded;

const HEAD: &str =
    "(:types red blue) (:constants a b - red c - blue) (:predicates (p ?x) (q ?x) (r) (s) (fixed ?x ?y) (fed ?x) (dry))
    (:functions (total-cost) (toll ?x))
    (:derived (fed ?x) (or (p ?x) (exists (?y) (and (fixed ?y ?x) (fed ?y)))))
    (:derived (dry) (forall (?x - red) (imply (fed ?x) (q ?x))))";
/// What each action adds to the total cost, which counts only with a metric.
const COSTS: [&str; 5] = ["0", "3", "(toll ?w)", "1", "0"];
const VARIABLES: [&str; 3] = ["?v - red", "?v", "?v - (either blue red)"];

/// `?v` and `?w` are always bound: by the action, by the goal, or by a quantifier that hides those.
fn atom(predicates: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    let term = || select(&["a", "b", "c", "?v", "?v", "?w"][..]);
    (select(predicates), term(), term())
        .prop_map(|(form, one, other)| form.replace('1', one).replace('2', other))
}

fn condition() -> impl Strategy<Value = String> + Clone {
    atom(&["(p 1)", "(q 1)", "(r)", "(s)", "(fixed 1 2)", "(= 1 2)", "(fed 1)", "(dry)"]).prop_recursive(
        3,
        6,
        2,
        |inner| {
            let forms = [
                "(not #)",
                "(not #)",
                "(and # %)",
                "(or # %)",
                "(imply # %)",
                "(exists (@) #)",
                "(forall (@) #)",
            ];
            (select(forms.to_vec()), inner.clone(), inner, select(&VARIABLES[..])).prop_map(
                |(form, one, other, variable)| {
                    form.replace('@', variable).replace('#', &one).replace('%', &other)
                },
            )
        },
    )
}

fn effect() -> impl Strategy<Value = String> {
    atom(&["(p 1)", "(q 1)", "(r)", "(s)", "(not (p 1))", "(not (q 1))", "(not (r))"]).prop_recursive(
        3,
        8,
        2,
        |inner| {
            let forms = ["(and # %)", "(and # %)", "(when ! #)", "(forall (@) #)"];
            (select(forms.to_vec()), inner.clone(), inner, condition(), select(&VARIABLES[..])).prop_map(
                |(form, one, other, condition, variable)| {
                    form.replace('@', variable)
                        .replace('!', &condition)
                        .replace('#', &one)
                        .replace('%', &other)
                },
            )
        },
    )
}

pub fn texts() -> impl Strategy<Value = [String; 2]> {
    let facts = vec!["(p a)", "(q b)", "(q c)", "(r)", "(fixed a b)", "(fixed c a)", "(fixed b b)"];
    let actions = prop::collection::vec((condition(), effect()), 3..6);
    (actions, subsequence(facts, 0..6), prop::collection::vec(condition(), 1..4)).prop_map(|(actions, init, goals)| {
        let action = |(number, (precondition, effect)): (usize, &(String, String))| {
            format!("(:action do{number} :parameters (?v - red ?w) :precondition {precondition} :effect (and {effect} (increase (total-cost) {})))", COSTS[number])
        };
        let goals: String = goals.iter().map(|goal| format!("(forall (?w - blue ?v - red) {goal})")).collect();
        [
            format!("(define (domain d) {HEAD} {})", actions.iter().enumerate().map(action).collect::<String>()),
            format!("(define (problem p) (:domain d) (:init {} (= (toll a) 2) (= (toll b) 0) (= (toll c) 7)) (:goal (and {goals})))", init.concat()),
        ]
    })
}

fn read([domain, problem]: &[String; 2]) -> (Domain, Problem) {
    let domain = Domain::read(domain).unwrap();
    let problem = Problem::read(problem, &domain).unwrap();
    (domain, problem)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn plans_are_valid_and_exist_and_are_shortest_as_the_interpreter_has_it(texts in texts(), is_optimal: bool) {
        let (domain, problem) = read(&texts);
        let (world, task) = (World(&domain, &problem), Grounding::new(&domain, &problem, &|| false).unwrap().task);
        let (states, meets) = (world.states(), |goal: &Condition, state: &_| world.holds(goal, state, &Default::default()));
        let shortest = states.iter().find(|(_, state)| meets(&problem.goal, state)).map(|(distance, _)| *distance);
        match solve(&task, is_optimal, &|| false) {
            Ok(plan) => {
                let end = plan.iter().fold(states[0].1.clone(), |state, &step| world.steps(&state)[&task.operators[step].name].clone());
                prop_assert!(meets(&problem.goal, &end) && (!is_optimal || Some(plan.len()) == shortest));
            }
            Err(NoPlan::Unreachable { goal, with }) => {
                let named = format!("(define (problem p) (:domain d) (:goal (and {goal} {})))", with.concat());
                let named = Problem::read(&named, &domain).unwrap().goal;
                prop_assert!(shortest.is_none() && !states.iter().any(|(_, state)| meets(&named, state)));
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }

    #[test]
    fn with_a_metric_the_optimal_plan_is_the_cheapest_that_the_interpreter_finds(texts in texts()) {
        let (domain, mut problem) = read(&texts);
        problem.minimises_cost = true;
        let (world, task) = (World(&domain, &problem), Grounding::new(&domain, &problem, &|| false).unwrap().task);
        let cost_of = |step: &str| match COSTS[usize::from(step.as_bytes()[3] - b'0')].parse() {
            Ok(cost) => cost,
            Err(_) => [2, 0, 7][usize::from(step.as_bytes()[step.len() - 2] - b'a')],
        };
        let next = |state: &_| world.steps(state).into_iter().map(|(step, next)| (next, cost_of(&step))).collect::<Vec<_>>();
        let cheapest = dijkstra(&world.states()[0].1, next, |state| world.holds(&problem.goal, state, &Default::default()));
        let plan = solve(&task, true, &|| false).ok().filter(|plan| task.is_plan(plan));
        prop_assert_eq!(plan.map(|plan| task.cost_of(&plan)), cheapest.map(|(_, cost)| cost));
    }

    #[test]
    fn alternatives_differ_and_each_is_a_plan_with_no_needless_step(texts in texts()) {
        let (domain, problem) = read(&texts);
        let task = Grounding::new(&domain, &problem, &|| false).unwrap().task;
        let plans = solve_in_several_ways(&task, 4, false, &|| false).unwrap_or_default();
        prop_assert_eq!(plans.first().cloned(), solve(&task, false, &|| false).ok());
        prop_assert!(plans.iter().all_unique() && plans.iter().all(|plan| task.is_minimal_plan(plan)));
    }

    #[test]
    fn a_search_over_abstract_operators_loses_no_plan(texts in texts(), fact in 0..8u32) {
        let (domain, problem) = read(&texts);
        let mut task = Grounding::new(&domain, &problem, &|| false).unwrap().task;
        task.inside = ((fact as usize) < task.facts.len()).then_some(GroundLiteral::new(fact, true));
        let found = BestFirstSearch::new(&task).search(SearchMode::WeightedAStar, &[], &|| false).unwrap();
        prop_assert_eq!(found.map(|plan| task.is_plan(&plan)), solve(&task, true, &|| false).ok().map(|_| true));
    }

    #[test]
    fn what_is_written_reads_the_same_in_any_letter_case(texts in texts()) {
        let (domain, problem) = read(&texts);
        prop_assert_eq!(read(&[domain.to_string().to_uppercase(), problem.to_string().to_uppercase()]), (domain, problem));
    }
}

fn ground(domain: &str, problem: &str) -> Result<Grounding, GroundingError> {
    let (domain, problem) = read(&[domain, problem].map(|text| format!("(define {text})")));
    Grounding::new(&domain, &problem, &|| false)
}

#[test]
fn an_object_has_the_types_above_its_own() {
    let domain = "(domain d) (:types car - vehicle vehicle place) (:predicates (moved ?v)) (:action go :parameters (?v - vehicle) :effect (moved ?v))";
    let task = ground(domain, "(problem p) (:domain d) (:objects mini - car home - place) (:goal (and))")
        .unwrap()
        .task;
    assert_eq!(task.operators.iter().map(|operator| &operator.name).collect::<Vec<_>>(), ["(go mini)"]);
}

#[test]
fn a_grounding_is_refused_by_what_static_facts_leave_of_it() {
    let objects: String = (0..100).map(|number| format!("o{number} ")).collect();
    let problem = format!("(problem p) (:domain d) (:objects {objects}) (:init (next o1 o1)) (:goal (and))");
    let domain = |precondition: &str| {
        format!(
            "(domain d) (:predicates (next ?a ?b) (at ?a)) (:action hop :parameters (?a ?b ?c ?d ?e) :precondition {precondition} :effect (at ?e))"
        )
    };
    let refusal = ground(&domain("()"), &problem).err().unwrap().to_string();
    assert!(refusal.contains("`hop` it has 10000000000 actions"), "{refusal}");
    assert_eq!(
        ground(&domain("(and (next ?d ?e) (next ?a ?b))"), &problem).unwrap().task.operators.len(),
        100
    );
}

#[test]
fn what_is_both_added_and_deleted_is_added_in_a_state_of_any_width() {
    for size in [3, 400] {
        let objects: String = (0..size).map(|number| format!("o{number} ")).collect();
        let domain = "(domain d) (:predicates (at ?a)) (:action only :parameters (?a) :effect (and (at ?a) (forall (?b) (not (at ?b)))))";
        let problem = format!(
            "(problem p) (:domain d) (:objects {objects}) (:init (at o0)) (:goal (and (at o2) (not (at o0))))"
        );
        let task = ground(domain, &problem).unwrap().task;
        assert!(task.is_plan(&[2]) && !task.is_plan(&[2, 1]));
    }
}
