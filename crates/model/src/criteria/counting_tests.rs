//! Checks the counts against the WordPad table of Memon, Soffa and Pollack, and against listing every sequence.

use std::collections::BTreeSet;

use itertools::Itertools;
use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use statewalk_ui::Digest;

use crate::criteria::requirements::{across, within};
use crate::criteria::sequence_counts;
use crate::{EventClass, EventFlowGraph, EventId, FlowComponent, FlowVertex};

/// Any event may follow each one that does not close the dialog. Returns the component, and its first event.
fn add_dialog(flow: &mut EventFlowGraph, name: &str, events: usize, closing: usize) -> (usize, usize) {
    let (component, start) = (flow.components.len(), flow.vertices.len());
    let all: BTreeSet<_> = (start..start + events).collect();
    flow.vertices.extend((0..events).map(|place| match place < events - closing {
        true => FlowVertex { follows: all.clone(), ..vertex(start + place, component) },
        false => FlowVertex { class: Some(EventClass::Termination), ..vertex(start + place, component) },
    }));
    flow.components.push(FlowComponent { name: name.to_owned(), first: all, invokes: BTreeSet::new() });
    (component, start)
}

fn vertex(number: usize, component: usize) -> FlowVertex {
    let (event, (follows, may_follow, invokes)) =
        (EventId(Digest::of(&number.to_string())), Default::default());
    FlowVertex { event, component, class: Some(EventClass::SystemInteraction), follows, may_follow, invokes }
}

fn invoke(flow: &mut EventFlowGraph, vertex: usize, child: usize) {
    let vertex = &mut flow.vertices[vertex];
    vertex.class = Some(EventClass::RestrictedFocus);
    vertex.invokes.insert(child);
    flow.components[vertex.component].invokes.insert(child);
}

fn row(flow: &EventFlowGraph, name: &str, longest: usize) -> Vec<String> {
    let row =
        sequence_counts(flow, longest).into_iter().find(|row| row.components.join("+") == name).unwrap();
    row.counts.iter().map(BigUint::to_string).collect()
}

#[test]
fn the_wordpad_table_is_reproduced() {
    let mut flow = EventFlowGraph::default();
    for (name, events, closing) in
        [("FileOpen", 10, 2), ("FileSave", 10, 2), ("PageSetup", 11, 3), ("FormatFont", 9, 2)]
    {
        add_dialog(&mut flow, name, events, closing);
    }
    // Nothing in Print follows OK, Cancel or the button that opens Properties.
    let (_, first) = add_dialog(&mut flow, "Print", 12, 3);
    let (properties, _) = add_dialog(&mut flow, "Properties", 13, 2);
    invoke(&mut flow, first + 11, properties);
    for (name, counts) in [
        ("FileOpen", [10, 80, 640, 5120, 40960, 327_680]),
        ("FileSave", [10, 80, 640, 5120, 40960, 327_680]),
        ("Print", [12, 108, 972, 8748, 78732, 708_588]),
        ("Properties", [13, 143, 1573, 17303, 190_333, 2_093_663]),
        ("PageSetup", [11, 88, 704, 5632, 45056, 360_448]),
        ("FormatFont", [9, 63, 441, 3087, 21609, 151_263]),
        ("Print+Properties", [0, 13, 260, 3913, 52520, 663_013]),
    ] {
        assert_eq!(row(&flow, name, 6), counts.map(|count| count.to_string()), "{name}");
    }
    assert_eq!(across(&flow, 6).count(), 663_013_u32.into());
}

#[test]
fn a_count_is_exact_where_no_integer_holds_it() {
    let mut flow = EventFlowGraph::default();
    add_dialog(&mut flow, "Wide", 12, 2);
    assert_eq!(row(&flow, "Wide", 100)[99], format!("12{}", "0".repeat(99)));
}

/// Up to three components, which may open each other in any order.
fn flows() -> impl Strategy<Value = EventFlowGraph> {
    let event = (0..3_usize, any::<u8>(), any::<bool>(), prop::option::weighted(0.4, 0..3_usize));
    prop::collection::vec(event, 1..8).prop_map(|events| {
        let component =
            |number: usize| FlowComponent { name: number.to_string(), ..FlowComponent::default() };
        let mut flow = EventFlowGraph { components: (0..3).map(component).collect(), vertices: Vec::new() };
        for (number, &(component, followers, is_first, child)) in events.iter().enumerate() {
            let follows = |&other: &usize| events[other].0 == component && followers >> other & 1 == 1;
            let follows = (0..events.len()).filter(follows).collect();
            flow.vertices.push(FlowVertex { follows, ..vertex(number, component) });
            if is_first {
                flow.components[component].first.insert(number);
            }
            if let Some(child) = child.filter(|&child| child != component) {
                invoke(&mut flow, number, child);
            }
        }
        flow
    })
}

/// Tries every tuple of events. Gives each possible one with the components that it passes.
fn brute_force(flow: &EventFlowGraph, length: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
    let size = flow.vertices.len();
    let tuple = |code: usize| (0..length as u32).rev().map(|digit| code / size.pow(digit) % size).collect();
    let may_follow = |pair: &[usize]| {
        let (first, second) = (&flow.vertices[pair[0]], &flow.vertices[pair[1]]);
        first.follows.contains(&pair[1])
            || (first.invokes.contains(&second.component)
                && flow.components[second.component].first.contains(&pair[1]))
    };
    let passed = |events: Vec<usize>| {
        let components = events.iter().map(|&event| flow.vertices[event].component).dedup().collect();
        (events, components)
    };
    let tuples = (0..size.pow(length as u32)).map(tuple);
    tuples.filter(|events: &Vec<usize>| events.windows(2).all(may_follow)).map(passed).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_table_counts_what_brute_force_lists(flow in flows(), length in 1..5_usize) {
        let all = brute_force(&flow, length);
        for row in sequence_counts(&flow, length) {
            let chain: Vec<usize> = row.components.iter().map(|name| name.parse().unwrap()).collect();
            let fits = |passed: &[usize]| chain.starts_with(passed) && (passed.len() > 1) == (chain.len() > 1);
            let listed = all.iter().filter(|(_, passed)| fits(passed)).count();
            prop_assert_eq!(&row.counts[length - 1], &listed.into(), "{:?}", chain);
        }
    }

    #[test]
    fn a_criterion_counts_lists_and_holds_the_same_sequences(flow in flows(), length in 1..5_usize) {
        let all = brute_force(&flow, length);
        for (paths, crosses) in [(within(&flow, length).1, false), (across(&flow, length), true)] {
            let is_wanted = |passed: &[usize]| if crosses { passed.first() != passed.last() } else { passed.len() == 1 };
            let wanted = all.iter().filter(|(_, passed)| is_wanted(passed));
            let wanted: BTreeSet<_> = wanted.map(|(events, _)| events.clone()).collect();
            prop_assert_eq!(paths.count(), wanted.len().into());
            prop_assert_eq!(paths.iter().count(), wanted.len());
            prop_assert!(all.iter().all(|(events, _)| paths.contains(events) == wanted.contains(events)));
            prop_assert_eq!(paths.iter().collect::<BTreeSet<_>>(), wanted);
        }
    }
}
