//! Formulas and DOT as text.

use statewalk_ctl::dot::DotGraph;
use statewalk_ctl::*;
use statewalk_diagnostic::Diagnostic;

use crate::models::formula;
use crate::smv::verdicts;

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

#[test]
fn an_unexplored_node_is_no_deadlock_and_may_lead_home() {
    let graph = DotGraph::read("digraph { a -> b; b [unexplored=true] }").unwrap();
    for (text, holds) in [("AG !deadlock", true), ("AG EF home", false)] {
        let formula = Formula::of(&parse(text).unwrap(), &mut |leaf| graph.leaf(leaf, text)).unwrap();
        let verdict = graph.structure.check(&formula, &[]);
        assert_eq!((verdict.holds, verdict.conclusive), (holds, false), "{text}");
    }
}
