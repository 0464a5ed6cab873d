use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::logs::formats::LogFormat;
use statewalk_learn::passive::{MinedFacts, PassiveAlgorithm, PassiveSettings};
use statewalk_learn::{EventLog, Letter};
use strum::IntoEnumIterator;

use crate::examples::{corpus, learn, recipe};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Each step is an event, an argument and a state.
fn traces() -> impl Strategy<Value = Vec<Vec<(u8, u8, u8)>>> {
    prop::collection::vec(prop::collection::vec((0..4_u8, 0..9_u8, 0..3_u8), 1..12), 1..15)
}

fn table<'t>(traces: impl Iterator<Item = (usize, &'t Vec<(u8, u8, u8)>)>) -> String {
    let rows = traces.flat_map(|(case, steps)| {
        steps.iter().map(move |(event, size, state)| format!("{case},e{event},{size},s{state}\n"))
    });
    "case,event,size,state\n".to_owned() + &rows.collect::<String>()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_model_accepts_every_trace_that_it_came_from(traces in traces(), k in 0..4_usize, has_prefixes: bool) {
        for method in PassiveAlgorithm::iter() {
            let recipe = AbstractionSettings { has_prefixes, keeps_arguments: method.reads_arguments(), ..AbstractionSettings::default() };
            let corpus = corpus(&table(traces.iter().enumerate()), &recipe);
            let settings = PassiveSettings { k, order: k + 1, rare: Some(0.0), ..PassiveSettings::default() };
            let learned = method.learner(settings).learn(&corpus.all()).unwrap();
            prop_assert!(corpus.traces.iter().all(|trace| learned.automaton.accepts(&trace.events)), "{method}");
            prop_assert_eq!(learned.judge(&corpus.all()).0.fitting, traces.len(), "{}", method);
        }
    }

    #[test]
    fn the_order_of_traces_does_not_change_a_models_size(traces in traces()) {
        let [one, other] = [table(traces.iter().enumerate()), table(traces.iter().enumerate().rev())].map(|text| corpus(&text, &recipe(&[])));
        for method in [PassiveAlgorithm::KTails, PassiveAlgorithm::CookWolf, PassiveAlgorithm::SkStrings, PassiveAlgorithm::Scenarios, PassiveAlgorithm::Temporal] {
            let size = |corpus| (learn(method, corpus).automaton.states(), learn(method, corpus).automaton.transitions());
            prop_assert_eq!(size(&one), size(&other), "{}", method);
        }
    }

    #[test]
    fn rpni_and_edsm_agree_with_every_example(examples in prop::collection::btree_map("( [ab]){0,7}", any::<bool>(), 1..40)) {
        let lines = examples.iter().map(|(events, &is_possible)| format!("{}{events}\n", if is_possible { "+" } else { "-" }));
        let corpus = corpus(&lines.collect::<String>(), &recipe(&[]));
        for method in [PassiveAlgorithm::Rpni, PassiveAlgorithm::Edsm] {
            prop_assert_eq!(learn(method, &corpus).judge(&corpus.all()).0.fitting, examples.len());
        }
    }

    #[test]
    fn each_trace_of_the_temporal_model_keeps_the_three_kinds_of_invariant(traces in traces(), others in traces()) {
        let corpus = corpus(&table(traces.iter().take(3).chain(&others).enumerate()), &recipe(&[]));
        let mut sample = corpus.all();
        let rest = sample.traces.split_off(traces.len().min(3));
        let mut learned = PassiveAlgorithm::Temporal.learner(PassiveSettings::default()).learn(&sample).unwrap();
        let MinedFacts::Invariants(all) = &mut learned.facts else { panic!() };
        all.retain(|each| !each.relation.is_stricter());
        sample.traces = rest.into_iter().filter(|trace| learned.automaton.accepts(&trace.events)).collect();
        prop_assert_eq!(learned.judge(&sample).0.fitting, sample.traces.len());
    }

    #[test]
    fn no_text_makes_a_reader_panic(text in "(case|event|time|<log>|<trace>|[,;\"\n\n {}\\[\\]:é()/-]|1|12|a){0,40}") {
        for format in [LogFormat::Csv, LogFormat::Json, LogFormat::Xes, LogFormat::Abbadingo, LogFormat::Traces, LogFormat::Events, LogFormat::of("", &text)] {
            if let Ok(log) = format.read(&text).and_then(|table| EventLog::new(table, &[], None)) {
                let corpus = recipe(&["calls"]).apply(&[log]);
                prop_assert!(corpus.iter().all(|corpus| corpus.alphabet.iter().all(|name| !name.is_empty())));
            }
        }
    }
}

#[test]
fn edsm_recovers_random_targets_from_fewer_traces_than_rpni() {
    let mut needed = [0, 0];
    for seed in 0..8 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let target: Vec<_> = (0..24)
            .map(|_| (random.random_bool(0.5), [0, 1].map(|_| random.random_range(..24_usize))))
            .collect();
        let mut words: Vec<Vec<usize>> = Vec::new();
        words.resize_with(9000, || {
            (0..random.random_range(4..16)).map(|_| random.random_range(..2_usize)).collect()
        });
        let accepts =
            |word: &[usize]| target[word.iter().fold(0, |state, &letter| target[state].1[letter])].0;
        let line = |word: &Vec<usize>| {
            format!(
                "{} {}\n",
                ["-", "+"][usize::from(accepts(word))],
                word.iter().map(|&own| ["a ", "b "][own]).collect::<String>()
            )
        };
        for (method, needed) in [PassiveAlgorithm::Rpni, PassiveAlgorithm::Edsm].into_iter().zip(&mut needed)
        {
            let recovers = |&count: &usize| {
                let automaton = learn(
                    method,
                    &corpus(&words[..count].iter().map(line).collect::<String>(), &recipe(&[])),
                )
                .automaton;
                words[8000..].iter().all(|word| {
                    automaton.accepts(&Vec::from_iter(word.iter().map(|&own| Letter(own as u32))))
                        == accepts(word)
                })
            };
            *needed += [125, 250, 500, 1000, 2000, 4000, 8000]
                .into_iter()
                .find(recovers)
                .expect("the target is recovered");
        }
    }
    assert!(needed[1] < needed[0], "{needed:?}");
}
