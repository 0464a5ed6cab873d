//! Reads a place/transition net. A net from Renew, PIPE or TAPAAL is one if its tokens are black, and if no clock
//! decides what fires.

use std::collections::HashMap;

use statewalk_diagnostic::Result;

use super::labels::SupportedLabels;
use super::page::{PnmlArc, PnmlNet, name, nets};
use super::priorities::priorities;
use super::xml::XmlElement;
use crate::petri::{PetriNet, Place, Transition};

const SUPPORTED: SupportedLabels = SupportedLabels {
    place: &["initialMarking", "@initialMarking", "placeType"],
    transition: &["priority", "@priority", "timed", "@timed", "rate", "@rate"],
    arc: &["inscription", "@inscription", "@weight"],
};

pub fn read_net(text: &str) -> Result<PetriNet> {
    let document = XmlElement::read(text)?;
    let nets = nets(&document)?;
    if let Some(second) = nets.get(1) {
        return Err(second.error("the file has several nets; for reference nets, use `verify`"));
    }
    let (page, mut net) = (PnmlNet::of(nets[0], &SUPPORTED)?, PetriNet::default());
    reject_tests_beside_inputs(&page.arcs)?;
    for place in &page.places {
        let tokens = count(place, "initialMarking", "initialMarking")?.unwrap_or(0);
        net.places.push(Place { id: place.required("id")?.to_owned(), name: name(place).to_owned(), tokens });
    }
    for (transition, priority) in page.transitions.iter().zip(priorities(&page.transitions)?) {
        let (id, name) = (transition.required("id")?.to_owned(), name(transition).to_owned());
        net.transitions.push(Transition { id, name, priority, ..Transition::default() });
    }
    for arc in &page.arcs {
        let target = &mut net.transitions[arc.transition];
        let (element, weight) = (arc.element, (arc.place, weight(arc.element)?));
        match arc.kind() {
            "ordinary" if arc.is_input => target.takes.push(weight),
            "ordinary" => target.puts.push(weight),
            "test" | "read" | "both" => {
                target.takes.push(weight);
                target.puts.push(weight);
            }
            "inhibitor" if weight.1 > 0 => target.inhibitors.push(weight),
            "inhibitor" => return Err(element.error("an inhibitor arc needs a weight of 1 or more")),
            other => return Err(element.error(format!("a place/transition net has no \"{other}\" arcs"))),
        }
    }
    net.transitions.iter_mut().for_each(Transition::merge_arcs);
    Ok(net)
}

/// Reads a number, PIPE's `Default,3` or Renew's `[];[]`. TAPAAL has an attribute in place of the label.
fn count(node: &XmlElement, label: &str, attribute: &str) -> Result<Option<u32>> {
    let wrong = |at: &XmlElement, text: &str| {
        at.error(format!("\"{text}\" is no count of tokens from 0 to {}", u32::MAX))
    };
    let mut sum = None;
    for child in node.all(label).filter(|child| !child.text().is_empty()) {
        let (text, black) = (child.text(), child.text().split(';').map(str::trim));
        let black = black.clone().all(|token| token == "[]").then(|| black.count() as u32);
        let number = black.or(text.trim_start_matches("Default,").parse().ok());
        let total = number.and_then(|number: u32| number.checked_add(sum.unwrap_or(0)));
        sum = Some(total.ok_or_else(|| wrong(child, text))?);
    }
    let Some(text) = node.attribute(attribute) else { return Ok(sum) };
    match text.trim().parse().map_err(|_| wrong(node, text))? {
        number if sum.is_none_or(|sum| sum == number) => Ok(Some(number)),
        _ => Err(node.error(format!("its {attribute}={text:?} and its <{label}> differ"))),
    }
}

/// TAPAAL's `inscription` attribute is no weight: it has the ages of the tokens that an arc takes, or else `1`.
fn weight(arc: &XmlElement) -> Result<u32> {
    let text = arc.attribute("inscription").unwrap_or_default();
    // A transport arc has the number of its pair after a colon.
    let ages = text.split(':').next().unwrap_or_default().replace(' ', "");
    if !["", "1", "[0,inf)"].contains(&ages.as_str()) {
        return Err(
            arc.error(format!("inscription={text:?} is not supported; an arc takes tokens of any age"))
        );
    }
    Ok(count(arc, "inscription", "weight")?.unwrap_or(1))
}

/// Tools differ on whether a token that is tested may serve another arc of the same transition too.
fn reject_tests_beside_inputs(arcs: &[PnmlArc<'_>]) -> Result<()> {
    let mut needs = HashMap::new();
    for arc in arcs {
        let is_test = matches!(arc.kind(), "test" | "read");
        if (is_test || arc.kind() == "both" || (arc.is_input && arc.kind() == "ordinary"))
            && needs.insert((arc.place, arc.transition), is_test).is_some_and(|was_test| was_test || is_test)
        {
            let message = "a test arc is not supported beside another input from the same place";
            return Err(arc.element.error(message));
        }
    }
    Ok(())
}
