use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use statewalk_ctl::{Formula, parse};
use statewalk_nets::petri::{PetriNet, Place, ReachabilityError, ReachabilityGraph, Transition};
use statewalk_nets::pnml::{read_net, write_net};

const BUFFER: &str = r#"<pnml><net id="n"><page id="a">
    <place id="free"><initialMarking><text> 300 </text></initialMarking></place>
    <transition id="t1"><name><text>put &amp; go</text></name></transition>
    <arc id="1" source="free" target="t1"><inscription><text>100</text></inscription></arc>
    <arc id="2" source="t1" target="there"/> <referencePlace id="there" ref="full"/>
    <page id="b"><place id="full"/></page></page></net></pnml>"#;

fn holds(net: &PetriNet, formula: &str) -> bool {
    let graph = ReachabilityGraph::of(net).unwrap();
    let formula = Formula::of(&parse(formula).unwrap(), &mut |leaf| graph.leaf(leaf, formula)).unwrap();
    graph.structure.check(&formula, &[]).holds
}

#[test]
fn formulas_speak_of_tokens_transitions_and_deadlocks() {
    let net = read_net(BUFFER).unwrap();
    assert!(holds(&net, "AG (tokens(free) + 100 * full = 300) & AF deadlock & AX full & !full"));
    assert!(holds(&net, r#"AG (fireable("put & go") <-> tokens(full) < 3) & fireable(t1)"#));
    assert!(!holds(&net, "AG EF home"));
}

#[test]
fn a_malformed_net_is_refused_at_its_place() {
    for (old, new, place, said) in [
        (r#"target="t1""#, r#"target="t2""#, "<arc id=\"1\"", "\"t2\" is no place"),
        (r#"target="t1""#, r#"target="full""#, "<arc id=\"1\"", "joins a place and a transition"),
        (r#"ref="full""#, r#"ref="there""#, "<arc id=\"2\"", "is no place"),
        (" 300 ", "-1", "<initialMarking", "no count"),
        (r#"<place id="full"/>"#, r#"<place id="free"/>"#, "<place", "used twice"),
        ("inscription>", "hlinscription>", "<hlinscription", "high-level"),
        ("&amp;", "&own;", "&own;", "entities"),
        ("</net></pnml>", "", "<net", "cut off"),
    ] {
        let text = BUFFER.replace(old, new);
        let error = read_net(&text).unwrap_err();
        assert!(
            text[error.span.clone()].starts_with(place) && error.message.contains(said),
            "{new}: {error:?}"
        );
    }
}

#[test]
fn a_net_as_renew_saves_it_has_black_tokens_and_typed_arcs() {
    let text = r#"<pnml xmlns="RefNet"><net id="n" type="RefNet">
        <place id="1"><initialMarking><text>[];[]</text></initialMarking><initialMarking><text>[]</text></initialMarking></place>
        <place id="2"/><transition id="3"/>
        <arc id="4" source="1" target="3"><type><text>test</text></type></arc>
        <arc id="5" source="3" target="2"><type><text>ordinary</text></type></arc>
        <arc id="6" source="2" target="3"><type><text>inhibitor</text></type></arc></net></pnml>"#;
    assert!(holds(&read_net(text).unwrap(), "AG tokens(1) = 3 & AX (deadlock & tokens(2) = 1)"));
}

fn any_net() -> impl Strategy<Value = PetriNet> {
    let weights = || prop::collection::vec((0..4_usize, 1..3_u32), 0..3);
    (prop::collection::vec(0..3_u32, 4), prop::collection::vec((weights(), weights()), 1..5)).prop_map(
        |(tokens, arcs)| {
            let places = tokens.into_iter().map(|tokens| Place {
                tokens,
                name: "<a> & \"b\"".to_owned(),
                ..Place::default()
            });
            let transitions = arcs.into_iter().map(|(takes, puts)| Transition {
                takes,
                puts,
                name: "t".to_owned(),
                ..Transition::default()
            });
            PetriNet { places: places.collect(), transitions: transitions.collect() }.numbered()
        },
    )
}

fn fired(transition: &Transition, marking: &[u32]) -> Option<Vec<u32>> {
    let mut next = marking.to_vec();
    for &(place, weight) in &transition.takes {
        next[place] = next[place].checked_sub(weight)?;
    }
    transition.puts.iter().for_each(|&(place, weight)| next[place] += weight);
    Some(next)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_written_net_reads_the_same(net in any_net()) {
        prop_assert_eq!(read_net(&write_net(&net)).unwrap(), net);
    }

    #[test]
    fn a_net_has_the_markings_of_a_naive_search_or_a_pump_that_works(net in any_net()) {
        let start: Vec<_> = net.places.iter().map(|place| place.tokens).collect();
        match ReachabilityGraph::of(&net) {
            Ok(graph) => {
                let (mut seen, mut open) = (HashSet::from([start.clone()]), vec![start]);
                while let Some(marking) = open.pop() {
                    open.extend(net.transitions.iter().filter_map(|own| fired(own, &marking)).filter(|next| seen.insert(next.clone())));
                }
                prop_assert_eq!((0..graph.size() as u32).map(|state| graph.marking(state)).collect::<HashSet<_>>(), seen);
            }
            Err(ReachabilityError::Unbounded { places, start: way, pump }) => {
                let run = |from: Vec<u32>, all: &[usize]| all.iter().try_fold(from, |marking, &own| fired(&net.transitions[own], &marking));
                let before = run(start, &way).unwrap();
                let after = run(before.clone(), &pump).unwrap();
                prop_assert!(!places.is_empty() && (0..4).all(|own| after[own] >= before[own] + u32::from(places.contains(&own))));
            }
            Err(other) => panic!("{other:?}"),
        }
    }
}
