use proptest::prelude::*;
use statewalk_ctl::*;

use crate::models::*;

/// Runs of a model, in which each successor has an action of its own.
#[derive(Default)]
struct RecordedRuns(Vec<(VisitOrigin, StateIndex)>);

impl RecordedRuns {
    fn of(runs: &[&[StateIndex]]) -> Self {
        let mut all = Self::default();
        for run in runs {
            all.0.push((VisitOrigin::Reset, run[0]));
            all.go_on(all.0.len() - 1, &run[1..]);
        }
        all
    }

    fn go_on(&mut self, mut from: usize, states: &[StateIndex]) {
        for &state in states {
            self.0.push((VisitOrigin::Step { from, action: state.into() }, state));
            from = self.0.len() - 1;
        }
    }

    fn confirm(&self, model: &TestGraph, formula: &Formula<u8>) -> VerdictConfirmation {
        let fairness: Vec<_> =
            model.fairness.iter().map(|&atom| model.labelled(&Formula::Atom(atom))).collect();
        let history = RunTree::new(self.0.iter().copied());
        model.structure(&[]).confirm(&model.labelled(formula), &fairness, &history, &|_, _| true)
    }

    fn verdict(&self, model: &TestGraph, text: &str) -> Option<bool> {
        match self.confirm(model, &formula(text)) {
            VerdictConfirmation::Confirmed { holds, .. } => Some(holds),
            _ => None,
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn taking_the_paths_that_are_asked_for_confirms_the_verdict(model in models(), formula in formulas()) {
        let mut runs = RecordedRuns(model.initial.iter().map(|&state| (VisitOrigin::Reset, state as StateIndex)).collect());
        let verdict = model.check(&formula);
        for _ in 0..5000 {
            match runs.confirm(&model, &formula) {
                VerdictConfirmation::NeedsRun { visit, states } => runs.go_on(visit, &states[1..]),
                VerdictConfirmation::Confirmed { holds, path } => {
                    prop_assert_eq!((holds, path.is_some()), (verdict.holds, verdict.path.is_some()));
                    return Ok(());
                }
                VerdictConfirmation::Undecided => break,
            }
        }
        prop_assert!(false, "{formula} was never confirmed");
    }
}

#[test]
fn a_path_that_joins_two_runs_confirms_nothing() {
    let model = TestGraph::plain(&[&[1, 2], &[0, 3], &[1], &[0]], &[2, 0, 4, 1]);
    let runs = RecordedRuns::of(&[&[0, 1], &[0, 2, 1, 3]]);
    for text in ["EBF 0..2 p0", "AX AX !p0", "E [!p2 U p0]", "AG EF p1", "EF (p2 & EF p1)"] {
        assert_eq!(runs.verdict(&model, text), None, "{text}");
    }
    assert_eq!(
        [runs.verdict(&model, "AG !p0"), runs.verdict(&model, "EX p2 & EX !p2")],
        [Some(false), Some(true)]
    );
}

#[test]
fn a_loop_whose_step_has_led_out_of_it_confirms_nothing() {
    let model = TestGraph::plain(&[&[0, 1], &[0]], &[0, 1]);
    let mut runs = RecordedRuns::of(&[&[0, 0]]);
    assert_eq!(runs.verdict(&model, "AF p0"), Some(false));
    runs.0.push((VisitOrigin::Step { from: 1, action: 0 }, 1));
    assert_eq!(runs.verdict(&model, "AF p0"), None);
}

#[test]
fn a_jump_breaks_an_invariant_but_is_no_way_on() {
    let model = TestGraph::plain(&[&[], &[]], &[0, 1]);
    let runs = RecordedRuns(vec![(VisitOrigin::Reset, 0), (VisitOrigin::Jump { from: 0, action: 9 }, 1)]);
    assert_eq!([runs.verdict(&model, "AG !p0"), runs.verdict(&model, "EX p0")], [Some(false), Some(false)]);
}
