use proptest::prelude::*;
use statewalk_ctl::*;

use crate::models::*;

const LAWS: [&str; 13] = [
    "AX f <-> !EX !f",
    "AG f <-> !EF !f",
    "AF f <-> !EG !f",
    "EF f <-> E [TRUE U f]",
    "A [f U g] <-> !(E [!g U !f & !g] | EG !g)",
    "E [f U g] <-> g | f & EX E [f U g]",
    "A [f U g] <-> g | f & AX A [f U g]",
    "EG f <-> f & EX EG f",
    "ABG 1..3 f <-> !EBF 1..3 !f",
    "ABF 1..3 f <-> !EBG 1..3 !f",
    "EBF 1..2 f <-> EX f | EX EX f",
    "A [f BU 1..2 g] <-> f & AX (g | f & AX g)",
    "EBF 0..1000000000000 f <-> EF f",
];

fn text(formula: &Formula<u8>) -> String {
    formula.map(&mut |atom| format!("p{atom}")).to_string()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn verdicts_are_those_of_the_textbook(model in models(), formula in formulas()) {
        let verdict = model.check(&formula);
        prop_assert_eq!((verdict.holds, verdict.conclusive), (model.holds(&formula), true));
    }

    #[test]
    fn the_dualities_and_expansions_hold_everywhere(model in models(), f in formulas(), g in formulas(), law in 0..LAWS.len()) {
        let law = LAWS[law].replace('f', &format!("({})", text(&f))).replace('g', &format!("({})", text(&g)));
        let model = TestGraph { initial: (0..model.size()).collect(), ..model };
        prop_assert!(model.check(&formula(&law)).holds, "{}", law);
    }

    #[test]
    fn a_formula_reads_back_as_it_is_written(written in formulas()) {
        prop_assert_eq!(formula(&text(&written)), written);
    }
}

#[test]
fn a_demand_that_never_matters_makes_a_property_vacuous() {
    let model = TestGraph::plain(&[&[1], &[0]], &[0b001, 0b010]);
    let vacuity = |text| model.check(&formula(text)).vacuity;
    assert_eq!(vacuity("AG (p2 -> AX p0)").unwrap(), "it holds even with FALSE in place of AX p0");
    assert_eq!(vacuity("AG !(p2 & p0)").unwrap(), "it holds even with TRUE in place of p0");
    for sound in ["AG (p1 -> AX p0)", "AG (p1 -> EF p0)", "AG !(p0 & p1)", "AG (p0 | p1)", "AG p2"] {
        assert_eq!(vacuity(sound), None, "{sound}");
    }
    let unfair = TestGraph { fairness: vec![2], ..model };
    assert!(unfair.check(&formula("FALSE")).vacuity.unwrap().contains("no fair path"));
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let size = 300_000;
    let edges: Vec<_> = (0..size).map(|state| (state, (state + 1) % size)).collect();
    let first = set_of(size as usize, |state| state == 0);
    let structure = KripkeStructure::new(size as usize, &edges, first.clone());
    let labelled = |text| formula(text).map(&mut |_| Proposition::new("p0", first.clone()));
    let path = structure.check(&labelled("EG TRUE"), &[labelled("p0")]).path.unwrap();
    assert_eq!((path.states.len(), path.loop_start), (size as usize + 1, Some(0)));
}
