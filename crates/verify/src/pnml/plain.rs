//! Reads a place/transition net. One of Renew's is such a net if its tokens are black and it has no other inscriptions.

use super::page::{Page, name, nets};
use super::xml::Element;
use crate::Fault;
use crate::petri::{Net, Place, Transition};

const COLOURED: [&str; 9] = [
    "hlinitialMarking",
    "hlinscription",
    "condition",
    "guard",
    "uplink",
    "downlink",
    "action",
    "create",
    "expression",
];

fn refuse_colour(node: &Element) -> Result<(), Fault> {
    node.children.iter().find(|label| COLOURED.contains(&label.name.as_str())).map_or(Ok(()), |label| {
        Err(label.fault(format!(
            "<{}> belongs to a high-level net, and this needs a place/transition net",
            label.name
        )))
    })
}

/// A number; PIPE's `Default,3`; or Renew's `[];[]`.
fn count(node: &Element, label: &str) -> Result<Option<u32>, Fault> {
    let mut sum = None;
    for own in node.all(label).filter(|own| !own.said().is_empty()) {
        let (said, black) = (own.said(), own.said().split(';').map(str::trim));
        let black = black.clone().all(|token| token == "[]").then(|| black.count() as u32);
        let number = black.or(said.trim_start_matches("Default,").parse().ok());
        let wrong = || own.fault(format!("\"{said}\" is no count of tokens from 0 to {}", u32::MAX));
        sum = Some(number.and_then(|number: u32| number.checked_add(sum.unwrap_or(0))).ok_or_else(wrong)?);
    }
    Ok(sum)
}

pub fn read_net(text: &str) -> Result<Net, Fault> {
    let document = Element::read(text)?;
    let nets = nets(&document)?;
    if let Some(second) = nets.get(1) {
        return Err(second.fault("the file has several nets; for reference nets, use `verify`"));
    }
    let (page, mut net) = (Page::of(nets[0])?, Net::default());
    let arcs = page.arcs.iter().map(|arc| &arc.element);
    page.places.iter().chain(&page.transitions).chain(arcs).try_for_each(|node| refuse_colour(node))?;
    for place in &page.places {
        if let Some(most) = count(place, "capacity")?.filter(|&most| most > 0) {
            return Err(place.fault(format!(
                "a capacity is not supported; give it a complement place with {most} tokens"
            )));
        }
        let tokens = count(place, "initialMarking")?.unwrap_or(0);
        net.places.push(Place { id: place.needed("id")?.to_owned(), name: name(place).to_owned(), tokens });
    }
    for transition in &page.transitions {
        let (id, name) = (transition.needed("id")?.to_owned(), name(transition).to_owned());
        net.transitions.push(Transition { id, name, ..Transition::default() });
    }
    for arc in &page.arcs {
        let own = &mut net.transitions[arc.transition];
        let weight = (arc.place, count(arc.element, "inscription")?.unwrap_or(1));
        match arc.kind() {
            "ordinary" if arc.is_input => own.takes.push(weight),
            "ordinary" => own.puts.push(weight),
            "test" | "read" | "both" => {
                [&mut own.takes, &mut own.puts].into_iter().for_each(|side| side.push(weight))
            }
            "inhibitor" => own.inhibitors.push(weight),
            other => {
                return Err(arc.element.fault(format!("a place/transition net has no \"{other}\" arcs")));
            }
        }
    }
    net.transitions.iter_mut().for_each(Transition::add_up);
    Ok(net)
}
