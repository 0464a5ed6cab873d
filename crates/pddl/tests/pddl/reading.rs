use proptest::prelude::*;
use proptest::sample::Index;
use statewalk_pddl::*;

use crate::seeded;
use crate::solving::texts;

const DOMAIN: &str = "(define (domain d) (:types box room) (:predicates (at ?b - box) (lit)) ";

/// A `^` stands before the place of the fault.
#[track_caller]
fn refused(marked: &str, said: &str) {
    let text = marked.replace('^', "");
    let domain = Domain::read(&format!("{DOMAIN})")).unwrap();
    let error = if said.starts_with("problem: ") {
        Problem::read(&text, &domain).err()
    } else {
        Domain::read(&text).err()
    };
    let error = error.unwrap_or_else(|| panic!("{marked} was read"));
    assert!(error.message.contains(said.trim_start_matches("problem: ")), "{marked}: {}", error.message);
    assert_eq!(Some(error.span.start), marked.find('^'), "{marked}: {}", error.message);
}

#[test]
fn a_fault_in_a_domain_is_named_at_its_place() {
    for (rest, said) in [
        ("(:action a :effect (^lti)))", "did you mean `lit`"),
        ("(:action a :effect ^(at)))", "takes 1 argument, and has 0"),
        ("(:action a :parameters (?b) :effect (at ^?c)))", "variable `?c` is not declared"),
        ("(:action a :effect (at ^crate)))", "object `crate` is not declared"),
        ("(:action a :parameters (?b - ^bx)))", "type `bx` is not declared"),
        ("(:action a :parameters (?r - room) :effect (at ^?r)))", "the type `room`, and `box` is wanted"),
        ("(:action a)) ^(:action b))", "a `)` too many"),
        ("(:action a :parameters (?b ^?b)))", "stands twice"),
        ("(:action a :parameters (^b)))", "expected a variable"),
        ("(:action a ^:pre (lit)))", "`:precondition`"),
        ("(:action a :effect (lit) ^(lit)))", "expected `:parameters`"),
        ("(:action a :effect (^or (lit) (lit))))", "`or` cannot stand here"),
        ("(:action a :precondition (not (lit) ^(lit))))", "`not` takes one condition"),
        ("(:action a :effect (increase (^total-cost) 1)))", "function `total-cost` is not declared"),
        ("(:functions (fuel)) (:action a :effect (^increase (fuel) 1)))", "numeric fluents"),
        ("(:functions (fuel)) (:action a :precondition (^> (fuel) 1)))", "numeric fluents"),
        ("(:functions (total-cost)) (:action a :effect (increase (total-cost) ^-1)))", "a whole number"),
        ("(:functions (total-cost)) (:action a :effect (increase (total-cost) (^* 2 3))))", "arithmetic"),
        (
            "(:functions (total-cost)) (:action a :effect (when (lit) ^(increase (total-cost) 1))))",
            "under `when`",
        ),
        ("(:derived (lit) (and)) (:action a :effect ^(lit)))", "derived predicate cannot be set"),
        ("(:derived ^(lit) (not (lit))))", "its own negation"),
        ("(:derived ^(at) (lit)))", "takes 1 argument"),
        ("(:action a) (:action ^a))", "action `a` stands twice"),
        ("(:functions (owner) - ^box))", "whose value is an object is not supported"),
        ("(^:durative-action a))", "not supported"),
        ("(:requirements :adl ^:fluents))", "`:fluents` is not supported"),
        ("(^:actoin a))", "did you mean `:action`"),
        ("^(:action a :effect (and (lit)) (:action b))", "never closed"),
        ("(:action a)) ^(:action b)", "a `)` too many"),
        ("(:action a))^)", "closes nothing"),
    ] {
        refused(&format!("{DOMAIN}{rest}"), said);
    }
    refused("^; nothing", "is empty");
    refused("(define (^problem p))", "this is a problem, and a domain is wanted");
    refused(&format!("{}^(", "(".repeat(200)), "nest more than 200 deep");
}

#[test]
fn a_fault_in_a_problem_is_named_at_its_place() {
    for (rest, said) in [
        ("p) (:domain ^e) (:goal (lit)))", "the domain that was given is `d`"),
        ("^p) (:domain d))", "no `:goal`"),
        ("p) (:domain d) (:goal (lit) ^(lit)))", "join several by `and`"),
        ("p) (:domain d) (:init (at ^b)) (:goal (lit)))", "object `b` is not declared"),
        ("p) (:domain d) (:init (= (^fuel) 3)) (:goal (lit)))", "function `fuel` is not declared"),
        ("p) (:domain d) (:goal (lit)) (^:metric minimize (total-time)))", "not supported"),
    ] {
        refused(&format!("(define (problem {rest}"), &format!("problem: {said}"));
    }
}

#[test]
fn a_remark_cannot_end_its_comment() {
    let mut domain = Domain::read(&format!("{DOMAIN} (:action a))")).unwrap();
    let plain = domain.clone();
    domain.actions[0].remarks.push("é\r\n) (:action b".to_owned());
    assert!(domain.to_string().is_ascii());
    assert_eq!(Domain::read(&domain.to_string()).unwrap(), plain);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_refused_or_grounded(mut texts in texts(), which in 0..2usize, at: Index, length in 0..6usize, new in "[-()?é ;a=]{0,3}") {
        let start = at.index(texts[which].len());
        let end = (start + length).min(texts[which].len());
        texts[which].replace_range(start..end, &new);
        match Domain::read(&texts[0]).and_then(|domain| Ok((Problem::read(&texts[1], &domain)?, domain))) {
            Ok((problem, domain)) => prop_assert!(Grounding::new(&domain, &problem, &|| false).is_ok()),
            Err(error) => prop_assert!(texts.iter().any(|text| text.get(error.span.clone()).is_some())),
        }
    }
}
