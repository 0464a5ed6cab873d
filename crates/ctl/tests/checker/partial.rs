use proptest::prelude::*;
use statewalk_ctl::*;

use crate::models::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nothing_that_open_states_lead_to_changes_a_conclusive_verdict(
        model in models(),
        formula in formulas(),
        open in prop::collection::vec(0..8_usize, 1..4),
        labels in prop::collection::vec(0..16_u8, 3),
        more in prop::collection::vec((0..11_usize, 0..11_usize), 0..24),
    ) {
        let verdict = model.check_with(&open, &formula);
        prop_assert_eq!(verdict.holds, model.holds(&formula));
        let mut whole = model.clone();
        whole.labels.extend(labels);
        whole.successors.resize(whole.size(), Vec::new());
        for (from, to) in more.into_iter().map(|(from, to)| (from % (model.size() + 3), to % (model.size() + 3))) {
            if from >= model.size() || open.contains(&from) {
                whole.successors[from].push(to as StateIndex);
            }
        }
        prop_assert!(!verdict.conclusive || whole.holds(&formula) == verdict.holds);
        prop_assert_eq!(verdict.conclusive, verdict.states_to_explore.is_clear());
        prop_assert!(verdict.states_to_explore.ones().all(|state| open.contains(&state)));
    }
}

#[test]
fn a_closed_trap_is_shown_though_an_unexplored_state_is_nearer() {
    let model = TestGraph::plain(&[&[1, 2], &[], &[0, 3], &[3]], &[1, 0, 0, 0]);
    let verdict = model.check_with(&[1], &formula("AG EF p0"));
    assert_eq!(
        (verdict.holds, verdict.conclusive, verdict.path.unwrap().states),
        (false, true, vec![0, 2, 3])
    );
}

#[test]
fn a_verdict_hangs_only_on_the_open_states_that_could_change_it() {
    let model = TestGraph::plain(&[&[1], &[2], &[]], &[0, 0, 0]);
    let states_to_explore =
        |text| model.check_with(&[0, 1, 2], &formula(text)).states_to_explore.ones().collect::<Vec<_>>();
    assert_eq!(
        (states_to_explore("EX p0"), states_to_explore("EBF 0..1 p0").len() < 3, states_to_explore("EF p0")),
        (vec![0], true, vec![0, 1, 2])
    );
    assert!(states_to_explore("EF !p0").is_empty());
}

#[test]
fn an_unknown_atom_shows_nothing_and_settles_nothing() {
    let structure = TestGraph::plain(&[&[1], &[0]], &[0, 0]).structure(&[]);
    let check = |text, known: bool| {
        let label = TruthSets::new(2, |state| (state == 0).then_some(known));
        let verdict =
            structure.check(&formula(text).map(&mut |_| Proposition::new("p0", label.clone())), &[]);
        (verdict.holds, verdict.conclusive)
    };
    assert_eq!(
        [check("AG p0", true), check("EF p0", false), check("EF p0", true)],
        [(true, false), (false, false), (true, true)]
    );
}
