use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::passive::PassiveAlgorithm::*;
use statewalk_learn::passive::fitness::held_out;
use statewalk_learn::passive::{MinedFacts, PassiveSettings};

use crate::examples::*;

fn possible_calls() -> impl Iterator<Item = Vec<&'static str>> {
    all_calls(7).into_iter().skip(1).filter(|calls| size_after(calls).is_some())
}

#[test]
fn the_stack_is_recovered_from_its_calls_alone() {
    let corpus =
        corpus(&possible_calls().map(|calls| calls.join(" ") + "\n").collect::<String>(), &recipe(&[]));
    for method in [KTails, CookWolf, SkStrings, GkTails] {
        assert_is_the_stack(&learn(method, &corpus), &corpus, method);
    }
}

#[test]
fn the_stack_is_recovered_from_possible_and_impossible_calls() {
    let line = |calls: Vec<&str>| {
        format!("{} {}\n", if size_after(&calls).is_some() { "+" } else { "-" }, calls.join(" "))
    };
    let corpus = corpus(&all_calls(6).into_iter().map(line).collect::<String>(), &recipe(&[]));
    for method in [Rpni, Edsm] {
        assert_is_the_stack(&learn(method, &corpus), &corpus, method);
    }
}

#[test]
fn the_stack_is_recovered_from_its_size_and_by_splitting_what_observers_cannot_tell_apart() {
    let mut text = "case,event,state,observer.empty,observer.full\n".to_owned();
    for (case, calls) in possible_calls().enumerate() {
        for last in 0..calls.len() {
            let size = size_after(&calls[..=last]).unwrap();
            text += &format!(
                "{case},{},{},{},{}\n",
                calls[last],
                ["Empty", "One", "Two", "Full"][size],
                size == 0,
                size == 3
            );
        }
    }
    let [whole, observed] = [&[][..], &["observers"]]
        .map(|own| corpus(&text, &AbstractionSettings { has_prefixes: true, ..recipe(own) }));
    assert_is_the_stack(&learn(Equivalence, &whole), &whole, Equivalence);
    assert!(edges(&learn(Equivalence, &whole), &whole).contains(&"Empty -Push-> One".to_owned()));
    assert_eq!(learn(Equivalence, &observed).automaton.states(), 3);
    assert_is_the_stack(&learn(Biermann, &observed), &observed, Biermann);
}

#[test]
fn biermann_keeps_both_outcomes_where_the_same_events_had_two() {
    let corpus =
        corpus("case,event,state\n1,,up\n1,toss,heads\n2,,up\n2,toss,tails\n2,take,home\n", &recipe(&[]));
    assert_eq!(
        edges(&learn(Biermann, &corpus), &corpus),
        ["tails -take-> home", "up -toss-> heads", "up -toss-> tails"]
    );
}

#[test]
fn methods_as_states_has_an_edge_for_each_pair() {
    let corpus = corpus("open read read close", &recipe(&[]));
    let all = ["open -read-> read", "read -close-> close", "read -read-> read", "start -open-> open"];
    assert_eq!(edges(&learn(MethodsAsStates, &corpus), &corpus), all);
}

#[test]
fn k_tails_finds_a_loop_and_cook_and_wolf_do_not_unroll_its_end() {
    let corpus = corpus("a b b b b b c", &recipe(&[]));
    let accepts = |method, events| learn(method, &corpus).automaton.accepts(&word(&corpus, events));
    assert!(accepts(KTails, "a b b b b b b b c") && !accepts(KTails, "a b c") && !accepts(KTails, "a b b b"));
    assert!(accepts(CookWolf, "a b b b b b b b c") && accepts(CookWolf, "a b c"));
}

#[test]
fn sk_strings_drops_a_rare_edge_and_calls_its_trace_unusual() {
    let corpus = corpus(&("open read close\n".repeat(300) + "open close\n"), &recipe(&[]));
    let learned = learn(SkStrings, &corpus);
    assert_eq!(edges(&learned, &corpus), [" -close [1.000]-> ", " -open [1.000]-> ", " -read [1.000]-> "]);
    let (fitness, unusual) = learned.judge(&corpus.all());
    assert_eq!((fitness.fitting, unusual.len(), unusual[0].name.as_str()), (300, 1, "301"));
    assert_eq!(unusual[0].reason, r#"the model lacks "close" after "open" (event 2)"#);
}

#[test]
fn gk_tails_finds_the_guard_that_decides_what_follows() {
    let paid = [(10, 50), (60, 60), (99, 400)].map(|(sum, has)| format!("take(sum={sum},has={has}) pay\n"));
    let denied =
        [(20, 5), (70, 61), (500, 300)].map(|(sum, has)| format!("take(sum={sum},has={has}) deny\n"));
    let text = paid.concat() + &denied.concat() + "- take(sum=90,has=70) pay";
    let corpus =
        corpus(&text, &AbstractionSettings { keeps_arguments: true, ..AbstractionSettings::default() });
    let learned = learn(GkTails, &corpus);
    assert_eq!(
        edges(&learned, &corpus)[2..],
        [
            " -take [10 <= sum <= 99, 50 <= has <= 400, sum <= has]-> ",
            " -take [20 <= sum <= 500, 5 <= has <= 300, sum > has]-> "
        ]
    );
    assert_eq!(learned.judge(&corpus.all()).0.fitting, 7);
}

#[test]
fn rpni_learns_a_mealy_machine_from_outputs_and_names_traces_that_clash() {
    let rows = (0..6).map(|press| format!("1,press,{}\n", if press % 3 == 2 { "ding" } else { "click" }));
    let text = "case,event,output\n".to_owned() + &rows.collect::<String>();
    assert_eq!(learn(Rpni, &corpus(&text, &recipe(&[]))).automaton.states(), 3);
    let clashing = corpus("+ a b\n- a b", &recipe(&[]));
    let error = Rpni.learner(PassiveSettings::default()).learn(&clashing.all()).err().unwrap();
    assert!(error.message.starts_with("traces 1 and 2 have the same first 2 events"), "{error}");
}

#[test]
fn a_chain_of_second_order_remembers_what_one_of_first_order_forgets() {
    let corpus = corpus(&("a x b\n".repeat(3) + "c x d"), &recipe(&[]));
    let [first, second] = [1, 2].map(|order| {
        Markov.learner(PassiveSettings { order, ..PassiveSettings::default() }).learn(&corpus.all()).unwrap()
    });
    assert!(edges(&first, &corpus).contains(&"x -b [0.750]-> b".to_owned()));
    assert_eq!([first, second].map(|own| own.automaton.accepts(&word(&corpus, "a x d"))), [true, false]);
}

#[test]
fn a_rare_step_makes_a_trace_unusual() {
    let corpus = corpus(&("a b\n".repeat(99) + "a c"), &recipe(&[]));
    let (_, unusual) = learn(Markov, &corpus).judge(&corpus.all());
    assert_eq!(
        unusual.iter().map(|each| (each.name.as_str(), each.probability)).collect::<Vec<_>>(),
        [("100", 0.01)]
    );
}

#[test]
fn clusters_keep_two_ways_to_pass_apart_and_know_no_stranger() {
    let traces = [
        ("pass", "a b b c"),
        ("pass", "a b c"),
        ("pass", "x y z"),
        ("fail", "a b e"),
        ("", "a b b b c"),
        ("", "a z"),
    ];
    let line = |(label, events): (&str, &str)| {
        format!("{{\"label\":{label:?},\"events\":{:?}}}\n", Vec::from_iter(events.split(' ')))
    };
    let corpus = corpus(&traces.map(line).concat(), &recipe(&[]));
    let MinedFacts::Classifier(classifier) = learn(MarkovClusters, &corpus).facts else { panic!() };
    let sizes: Vec<_> =
        classifier.clusters.iter().map(|each| (each.label.as_str(), each.traces.len())).collect();
    assert_eq!(sizes, [("fail", 1), ("pass", 2), ("pass", 1)]);
    let class =
        |trace: usize| classifier.classify(&corpus, &corpus.traces[trace]).map(|each| each.label.as_str());
    assert_eq!([class(3), class(4), class(5)], [Some("fail"), Some("pass"), None]);
}

#[test]
fn each_cluster_of_scenarios_is_one_expression() {
    let text = "open seek read seek read close\nopen seek read close\nopen lock seek read close\nping pong\nping ping pong";
    let MinedFacts::Scenarios(all) = learn(Scenarios, &corpus(text, &recipe(&[]))).facts else { panic!() };
    let said: Vec<_> = all.iter().map(|each| (each.expression.as_str(), each.traces)).collect();
    assert_eq!(said, [("open lock? (seek read)+ close", 3), ("ping+ pong", 2)]);
}

fn invariants(text: &str) -> Vec<String> {
    let corpus = corpus(text, &recipe(&[]));
    let MinedFacts::Invariants(all) = learn(Temporal, &corpus).facts else { panic!() };
    all.iter().map(|each| each.describe(&corpus).replace("(t)", "")).collect()
}

#[test]
fn temporal_gives_what_holds_in_every_trace() {
    assert_eq!(
        invariants("try try in\ntry"),
        [
            "INITIAL AlwaysFollowedBy try",
            "in NeverFollowedBy in",
            "in NeverFollowedBy try",
            "try AlwaysPrecedes in"
        ]
    );
}

#[test]
fn temporal_gives_the_strictest_pattern_of_each_response() {
    for (text, pattern) in [
        ("P S P S", "Alternating"),
        ("P S S P S", "MultiEffect"),
        ("P P S", "MultiCause"),
        ("S S P S", "EffectFirst"),
        ("P P S S", "CauseFirst"),
        ("S P S S", "OneCause"),
        ("S P P S", "OneEffect"),
    ] {
        assert_eq!(invariants(text).pop().unwrap(), format!("P {pattern} S"), "{text}");
    }
}

#[test]
fn held_out_traces_show_a_model_that_does_not_generalise() {
    let fitting = |text: String| {
        let fitness =
            held_out(&KTails.learner(PassiveSettings::default()), &corpus(&text, &recipe(&[])).all(), 0.2, 1);
        fitness.unwrap().map(|own| (own.fitting, own.traces))
    };
    assert_eq!(fitting("a b\n".repeat(20)), Some((4, 4)));
    assert_eq!(fitting((0..20).map(|own| format!("a b{own}\n")).collect()), Some((0, 4)));
}
