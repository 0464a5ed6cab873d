//! Draws interaction logic and nets as views. Whatever holds data is a box, and whatever acts on it is an oval.

use std::collections::BTreeMap;

use statewalk_model::{EdgeKind, GraphView, NodeKind, ViewEdge, ViewNode};
use statewalk_nets::fill::{FillModel, ValueType};
use statewalk_nets::petri::PetriNet;

fn node(id: String, kind: NodeKind, name: &str, class: Option<String>) -> ViewNode {
    ViewNode { class, ..ViewNode::new(id, kind, name) }
}

fn join(view: &mut GraphView, from: String, to: String, name: &str) {
    view.edges.insert(ViewEdge { name: name.to_owned(), ..ViewEdge::new(from, EdgeKind::Follows, to) });
}

/// A widget has a double border.
pub fn logic_view(model: &FillModel) -> GraphView {
    let (declared, mut view, mut ids) = (&model.declarations, GraphView::default(), BTreeMap::new());
    let class = |word: &str, kind: &ValueType| {
        if *kind == ValueType::Signal { word.replace("input", "button") } else { format!("{word} {kind}") }
    };
    let inputs = declared.inputs.iter().map(|own| (&own.name, class("input", &own.kind), true));
    let variables = declared.variables.iter().map(|own| match own.binding {
        Some(_) => (&own.name, class("output", &own.kind), true),
        None => (&own.name, class("system", &own.kind), false),
    });
    let channels = declared.channels.iter().map(|(name, kind)| (name, class("channel", kind), false));
    for (number, (name, class, modal)) in inputs.chain(variables).chain(channels).enumerate() {
        ids.insert(name, format!("d{number}"));
        view.nodes.push(ViewNode { modal, ..node(format!("d{number}"), NodeKind::State, name, Some(class)) });
    }
    for (number, element) in model.drawing.elements.iter().enumerate() {
        let (id, path) = (format!("e{number}"), vec![element.process.clone(), element.label.clone()]);
        view.nodes.push(ViewNode { path, ..node(id.clone(), NodeKind::Control, &element.label, None) });
        element.source.iter().for_each(|source| join(&mut view, ids[source].clone(), id.clone(), ""));
        element.sink.iter().for_each(|sink| join(&mut view, id.clone(), ids[sink].clone(), ""));
    }
    for (from, to, port) in &model.drawing.edges {
        join(&mut view, format!("e{from}"), format!("e{to}"), port);
    }
    view
}

/// Nets follow their own custom: a place is an oval, and a transition is a box.
pub fn net_view(net: &PetriNet) -> GraphView {
    let mut view = GraphView::default();
    for (number, place) in net.places.iter().enumerate() {
        let tokens = (place.tokens > 0).then(|| statewalk_ui::text::count(place.tokens as usize, "token"));
        view.nodes.push(node(format!("p{number}"), NodeKind::Control, &place.name, tokens));
    }
    for (number, transition) in net.transitions.iter().enumerate() {
        let id = format!("t{number}");
        let label = |weight: u32| if weight == 1 { String::new() } else { weight.to_string() };
        view.nodes.push(node(id.clone(), NodeKind::State, &transition.name, None));
        for &(place, weight) in &transition.takes {
            join(&mut view, format!("p{place}"), id.clone(), &label(weight));
        }
        for &(place, weight) in &transition.puts {
            join(&mut view, id.clone(), format!("p{place}"), &label(weight));
        }
        for (place, weight) in &transition.inhibitors {
            join(&mut view, format!("p{place}"), id.clone(), &format!("fewer than {weight}"));
        }
    }
    view
}
