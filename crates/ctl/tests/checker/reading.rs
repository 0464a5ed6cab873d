//! Formulas, SMV and DOT as text.

use statewalk_ctl::dot::DotGraph;
use statewalk_ctl::smv::SmvProgram;
use statewalk_ctl::*;
use statewalk_diagnostic::Diagnostic;

use crate::models::formula;

fn verdicts(source: &str) -> Result<Vec<bool>, Diagnostic> {
    let program = SmvProgram::read(source)?;
    let mut machine = program.model()?;
    let (fairness, all) = (machine.fairness()?, machine.specifications()?);
    Ok(all.iter().map(|(_, formula)| machine.structure.check(formula, &fairness).holds).collect())
}

#[test]
fn operators_bind_as_in_nusmv() {
    for (text, meant) in [
        ("AG p0 & p1", "(AG p0) & p1"),
        ("!EF p0 | p1", "(!(EF p0)) | p1"),
        ("p0 -> p1 -> p2", "p0 -> (p1 -> p2)"),
        ("p0->p1 <-> p2", "p0 -> (p1 <-> p2)"),
        ("p0 | p1 xor p2 & p3", "(p0 | p1) xor (p2 & p3)"),
        ("A [p0 -> p1 U p2 | p3]", "A [(p0 -> p1) U (p2 | p3)]"),
    ] {
        assert_eq!(formula(text), formula(meant), "{text}");
    }
}

#[test]
fn a_syntax_error_has_its_place() {
    for (text, at, said) in [
        ("AG (p0 &)", 8, "expected a formula"),
        ("AG (p0", 6, "expected `)`"),
        ("p0 U p1", 3, "in brackets"),
        ("G F p0", 0, "LTL"),
        ("EBF p0", 4, "range of steps"),
        ("EBF 3..1 p0", 4, "empty"),
        ("screen(\"Cart)", 7, "closing quote"),
        ("screen(“Cart”)", 7, "straight quotes"),
        ("é @", 3, "no meaning"),
        ("", 0, "the text ends"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.span.start == at && error.message.contains(said), "{text}: {error:?}");
    }
}

#[test]
fn deep_nesting_is_refused_and_all_that_is_taken_can_be_checked() {
    let shapes = [
        ("(", ")"),
        ("!", ""),
        ("AG ", ""),
        ("p -> ", ""),
        ("", " xor p"),
        ("E [p U ", "]"),
        ("case TRUE: ", "; esac"),
        ("p & (", ")"),
    ];
    for (before, after) in shapes {
        let nested = |depth: usize| {
            format!("MODULE main VAR p: boolean; SPEC {}p{}", before.repeat(depth), after.repeat(depth))
        };
        assert!(
            verdicts(&nested(100_000)).unwrap_err().message.contains("nested more than"),
            "{before}{after}"
        );
        assert_eq!(
            verdicts(&nested(if after == ")" { 490 } else { 990 })).unwrap().len(),
            1,
            "{before}{after}"
        );
    }
    let wide = format!("MODULE main VAR p: boolean; SPEC !p{}", " | p".repeat(20_000));
    assert_eq!(verdicts(&wide).unwrap(), [true]);
    let chain: String = (1..5000).map(|n| format!("d{n} := d{0} & d{0};", n - 1)).collect();
    let chained = |last| format!("MODULE main VAR d0: boolean; DEFINE {chain} SPEC EF d{last}");
    assert_eq!(verdicts(&chained(200)).unwrap(), [true]);
    assert!(verdicts(&chained(4999)).unwrap_err().message.contains("nested more than"));
}

#[test]
fn modules_variables_and_fairness_mean_what_they_do_in_smv() {
    let source = "MODULE cell(carry_in)
        VAR value: boolean;
        ASSIGN init(value) := FALSE; next(value) := value xor carry_in;
        DEFINE carry := value & carry_in;
        MODULE main
        VAR go: boolean; low: cell(go); high: cell(low.carry); mode: {idle, full}; copy: 0..3;
        DEFINE count := (low.value ? 1 : 0) + 2 * (high.value ? 1 : 0);
        ASSIGN mode := case count = 3: full; TRUE: idle; esac; init(copy) := count; next(copy) := next(count);
        FAIRNESS go
        SPEC AG AF mode = full -- only as `go` is fair
        CTLSPEC NAME same := AG copy = count;
        SPEC AG (count = 1 -> AX count in {1, 2})
        SPEC EBF 0..2 mode = full
        SPEC go";
    assert_eq!(verdicts(source).unwrap(), [true, true, true, false, false]);
}

#[test]
fn what_smv_cannot_mean_here_is_named() {
    for (rest, said) in [
        ("TRANS next(x) = x", "TRANS is not supported"),
        ("LTLSPEC G x = 1", "LTLSPEC is not supported"),
        ("VAR a: array 0..2 of boolean;", "`array` is not supported"),
        ("VAR p: process main;", "`process` is not supported"),
        ("DEFINE a.b := TRUE;", "a DEFINE with a dotted name, such as `a.b`, is not supported"),
        ("SPEC self.x = 1", "`self` is not supported"),
        ("VAR m: main;", "holds itself"),
        ("SPEC abs(x) = 1", "`abs` is not supported"),
        ("SPEC xx = 1", "did you mean `x`?"),
        ("SPEC x", "neither TRUE nor FALSE"),
        ("ASSIGN next(x) := x + 1;", "`x` cannot be 4 (where x = 3)"),
        ("ASSIGN next(x) := case x = 1: 2; esac;", "no condition of this case is true (where x = 2)"),
        ("ASSIGN x := 1; init(x) := 1;", "assigned twice"),
        ("ASSIGN next(x) := next(x);", "rests on itself"),
        ("DEFINE a := b; b := !a; SPEC a", "defined by itself"),
        ("FAIRNESS AG x = 1", "no temporal operator"),
    ] {
        let error = verdicts(&format!("MODULE main VAR x: 1..3; {rest}")).unwrap_err();
        assert!(error.message.contains(said), "{rest}: {error:?}");
    }
}

fn on_graph(source: &str, text: &str) -> Result<bool, Diagnostic> {
    let graph = DotGraph::read(source)?;
    let formula = Formula::of(&parse(text)?, &mut |leaf| graph.leaf(leaf, text))?;
    Ok(graph.structure.check(&formula, &[]).holds)
}

#[test]
fn a_graph_has_its_nodes_labels_and_edges_as_atoms() {
    let source = r#"/* a door */ strict DiGraph "door" { rankdir=LR; node [shape=box]
        zu [label="shut, safe"]; node1:n -> {zu; tür} [label="push / creak"] // both
        subgraph cluster_a { tür [label=<<b>open</b>>, peripheries=2]; tür -> node1 -> "the " + "end" }
        __start0 [label="" shape=none]; __start0 -> node1 }"#;
    for holds in [
        "home & state = node1 & enabled(push) & enabled(\"creak\")",
        "EX (shut & safe & deadlock & screen(\"shut, safe\"))",
        "AG (open <-> modal & tür)",
        "EX \"the end\" & !AG EF home",
    ] {
        assert_eq!(on_graph(source, holds), Ok(true), "{holds}");
    }
    assert_eq!(on_graph("digraph { a -> b; b [initial=true] }", "b"), Ok(true));
    assert_eq!(on_graph("graph { a -- b }", "a & AG EF a"), Ok(true));
    assert!(on_graph(source, "EF opem").unwrap_err().message.ends_with("did you mean \"open\"?"));
    assert_eq!(on_graph("digraph { a -> ; }", "a").unwrap_err().span.start, 15);
    assert!(
        on_graph(&format!("digraph {}", "{".repeat(100_000)), "a").unwrap_err().message.contains("nested")
    );
}

#[test]
fn an_edge_leads_where_its_arrow_is_drawn() {
    for (source, holds) in [
        ("digraph { a -> b [dir=back] }", "a & deadlock"),
        ("digraph { edge [dir=both]; a -> b }", "EX b & AG EF a"),
        ("digraph { a -> b; a -> c [style=invis] }", "AG !c"),
        ("graph { a -- b [dir=forward, xlabel=go] }", "enabled(go) & AX deadlock"),
    ] {
        assert_eq!(on_graph(source, holds), Ok(true), "{source}");
    }
}
