//! What other tools add to PNML is read, refused by name, or known to have no bearing.

use statewalk_nets::petri::{PetriNet, ReachabilityGraph};
use statewalk_nets::pnml::read_net;

/// Each capital word stands where a test puts something in.
const NET: &str = r#"<pnml>ROOT<net id="n">MEMBER
    <place id="a"><initialMarking><text>3</text></initialMarking></place><place id="b" PLACE></place>
    <transition id="t" FIRST></transition><transition id="u" SECOND></transition>
    <arc id="1" source="a" target="t" ARC></arc><arc id="2" source="a" target="u"/><arc id="3" source="u" target="b"/>
    </net></pnml>"#;

/// What begins with `<` is put in as children, and anything else as attributes.
fn net_with(changes: &[(&str, &str)]) -> Result<PetriNet, String> {
    let mut text = NET.to_owned();
    for (place, added) in changes {
        text = match text.contains(&format!("{place}>")) && added.starts_with('<') {
            true => text.replace(&format!("{place}>"), &format!(">{added}")),
            false => text.replace(place, added),
        };
    }
    let text = ["ROOT", "MEMBER", "PLACE", "FIRST", "SECOND", "ARC"]
        .iter()
        .fold(text, |text, place| text.replace(place, ""));
    read_net(&text).map_err(|error| error.message)
}

#[test]
fn both_of_tapaals_forms_read_as_the_net_that_they_mean() {
    let nodes = r#"<place id="a" name="Stock" initialMarking="5" invariant="&lt; inf" positionX="1"/>
        <place id="b" initialMarking="0"/><place id="c"/><transition id="t" urgent="false" priority="0"/>"#;
    for arcs in [
        r#"<inputArc source="a" target="t" inscription="[0,inf)"/><outputArc source="t" target="c" inscription="1"/>
           <transportArc source="a" transition="t" target="b"><inscription><value>2</value></inscription></transportArc>
           <inhibitorArc source="c" target="t" weight="4"/>"#,
        r#"<arc source="a" target="t" type="timed" inscription="[0,inf)"/><arc source="t" target="c" type="normal"/>
           <arc source="a" target="t" type="transport" inscription="[0,inf):1" weight="2"><arcpath/></arc>
           <arc source="t" target="b" type="transport" inscription="[0,inf):1" weight="2"/>
           <arc source="c" target="t" type="tapnInhibitor" inscription="[0,inf)" weight="4"/>"#,
    ] {
        let net =
            read_net(&format!(r#"<pnml><net id="n" type="P/T net">{nodes}{arcs}</net><query/></pnml>"#))
                .unwrap();
        let own = &net.transitions[0];
        assert_eq!((net.places[0].name.as_str(), net.places[0].tokens), ("Stock", 5));
        assert_eq!(
            [&own.takes[..], &own.puts, &own.inhibitors],
            [&[(0, 3)][..], &[(1, 2), (2, 1)], &[(2, 4)]]
        );
    }
}

#[test]
fn what_may_change_the_firing_is_refused_by_name() {
    for (place, added, said) in [
        ("SECOND", "<priority><value>1</value></priority>", "tools differ"),
        ("SECOND", r#"priority="high""#, "priority"),
        ("SECOND", "<timed><value>soon</value></timed>", "timed"),
        ("SECOND", "<rate><value>#(a)</value></rate>", "rate"),
        ("SECOND", r#"urgent="true""#, "urgent"),
        ("SECOND", r#"guard="x > 1""#, "guard"),
        ("SECOND", "<delay><interval/></delay>", "<delay>"),
        (
            "SECOND",
            r#"<toolspecific tool="S"><property key="priority">1</property></toolspecific>"#,
            "priority",
        ),
        ("PLACE", r#"invariant="&lt;= 3""#, "invariant"),
        ("PLACE", r#"capacity="1""#, "capacity"),
        ("PLACE", "<capacity><value>1</value></capacity>", "capacity"),
        ("PLACE", "<type><text>Colour</text></type>", "high-level"),
        ("PLACE", "<marking><value>1</value></marking>", "<marking>"),
        ("PLACE", "<initialMarking><token><value>1</value></token></initialMarking>", "<token>"),
        ("PLACE", r#"initialMarking="N""#, "no count"),
        ("ARC", r#"inscription="[2,4]""#, "[2,4]"),
        ("ARC", r#"type="reset""#, "reset"),
        ("ARC", "<inscription><structure/></inscription>", "<structure>"),
        ("ARC", r#"<toolspecific tool="S"><kind>inhibitor</kind></toolspecific>"#, "inhibitor"),
        ("MEMBER", r#"<resetArc source="a" target="t"/>"#, "<resetArc>"),
        ("MEMBER", r#"<page><arc source="a" target="t" type="read"/></page>"#, "test arc"),
        ("ROOT", "<module/>", "<module>"),
        ("</pnml>", "</pnml><pnml/>", "has ended"),
    ] {
        let refusal = net_with(&[(place, added)]).expect_err(added);
        assert!(refusal.contains(said), "{added}: {refusal}");
    }
}

#[test]
fn what_has_no_bearing_is_passed_over() {
    let pipe = "<timed><value>true</value></timed><priority><value>1</value></priority><orientation/>";
    let net = net_with(&[
        ("FIRST", &format!("{pipe}<rate><value>0.5</value></rate>")),
        ("SECOND", &format!(r#"{pipe}<toolspecific tool="ProM" activity="reset password"/>"#)),
        ("PLACE", "<capacity><value>0</value></capacity><graphics><position x='1'/></graphics>"),
        ("ARC", r#"<tagged><value>false</value></tagged><type value="normal"/>"#),
        (
            "MEMBER",
            r#"<token id="Default"/><finalmarkings><marking><place idref="b"/></marking></finalmarkings>"#,
        ),
    ]);
    assert_eq!(net, net_with(&[]));
    assert_eq!(ReachabilityGraph::of(&net.unwrap()).unwrap().size(), 10);
}

#[test]
fn a_transition_waits_while_one_with_priority_is_enabled() {
    let (two, timed) = ("<priority><value>2</value></priority>", "<timed><value>true</value></timed>");
    for (first, second, markings) in [
        ("", two, 4),
        (r#"priority="0""#, r#"priority="1""#, 4),
        (timed, "", 4),
        (two, two, 10),
        (timed, &format!("{timed}{two}"), 10),
    ] {
        let net = net_with(&[("FIRST", first), ("SECOND", second)]).unwrap();
        let graph = ReachabilityGraph::of(&net).unwrap();
        assert_eq!(graph.size(), markings, "{first} and {second}");
        let atom = graph.leaf(&statewalk_ctl::parse("fireable(t)").unwrap(), "fireable(t)").unwrap();
        assert_eq!(graph.structure.check(&atom, &[]).holds, markings == 10);
    }
}

#[test]
fn a_place_that_a_priority_keeps_small_is_not_unbounded() {
    let net = r#"<pnml><net id="n"><place id="heap"/><transition id="add" priority="1"/><transition id="clear" priority="2"/>
        <arc source="add" target="heap"/><arc source="heap" target="clear" weight="20"/></net></pnml>"#;
    assert_eq!(ReachabilityGraph::of(&read_net(net).unwrap()).unwrap().size(), 21);
}
