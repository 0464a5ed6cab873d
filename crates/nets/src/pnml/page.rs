//! Gathers the nodes and arcs of one net from all its pages.

use std::collections::HashMap;

use statewalk_diagnostic::Result;

use super::labels::{SupportedLabels, check, check_with_labels};
use super::xml::XmlElement;

#[derive(Clone, Copy)]
enum PnmlNode<'e> {
    Place(usize),
    Transition(usize),
    Reference(&'e str),
}

pub struct PnmlArc<'e> {
    pub element: &'e XmlElement,
    pub place: usize,
    pub transition: usize,
    /// Whether it runs from the place.
    pub is_input: bool,
}

#[derive(Default)]
pub struct PnmlNet<'e> {
    pub places: Vec<&'e XmlElement>,
    pub transitions: Vec<&'e XmlElement>,
    pub arcs: Vec<PnmlArc<'e>>,
}

/// TAPAAL has an element for each kind of arc.
const ARCS: [&str; 5] = ["arc", "inputArc", "outputArc", "inhibitorArc", "transportArc"];
const MEMBERS: [&str; 6] = ["@type", "page", "place", "transition", "referencePlace", "referenceTransition"];

impl PnmlArc<'_> {
    /// Where tokens have no age, TAPAAL's timed and transport arcs are ordinary ones.
    pub fn kind(&self) -> &str {
        let labelled = self.element.label("type").or(self.element.label("arctype"));
        match labelled.or(self.element.attribute("type")) {
            _ if self.element.name == "inhibitorArc" => "inhibitor",
            Some("tapnInhibitor") => "inhibitor",
            None | Some("normal" | "timed" | "transport") => "ordinary",
            Some(kind) => kind,
        }
    }
}

/// Returns a node's name, or else its id.
pub fn name(node: &XmlElement) -> &str {
    let named = node.label("name").or(node.attribute("name").filter(|name| !name.is_empty()));
    named.or(node.attribute("id")).unwrap_or_default()
}

/// Returns the nets of a document, and fails if it has none.
pub fn nets(document: &XmlElement) -> Result<Vec<&XmlElement>> {
    let root = document.children.first().unwrap_or(document);
    let nets: Vec<_> = root.all("net").collect();
    if nets.is_empty() {
        return Err(root.error("this is not PNML: it has no <net> in a <pnml>"));
    }
    check(root, &["net", "@version"]).map(|()| nets)
}

fn members<'e>(holder: &'e XmlElement, all: &mut Vec<&'e XmlElement>) -> Result<()> {
    check(holder, &[&MEMBERS[..], &ARCS].concat())?;
    for child in &holder.children {
        if child.name == "page" { members(child, all)? } else { all.push(child) }
    }
    Ok(())
}

fn check_member(element: &XmlElement, supported: &SupportedLabels) -> Result<()> {
    let ends = ["@source", "@target", "@type", "type", "arctype"];
    match element.name.as_str() {
        "place" => check_with_labels(element, supported.place),
        "transition" => check_with_labels(element, supported.transition),
        "referencePlace" | "referenceTransition" => check(element, &["@ref"]),
        "transportArc" => check_with_labels(element, &[&ends, supported.arc, &["@transition"]].concat()),
        arc if ARCS.contains(&arc) => check_with_labels(element, &[&ends, supported.arc].concat()),
        _ => Ok(()),
    }
}

impl<'e> PnmlNet<'e> {
    pub fn of(net: &'e XmlElement, supported: &SupportedLabels) -> Result<Self> {
        let (mut page, mut all, mut nodes) = (Self::default(), Vec::new(), HashMap::new());
        members(net, &mut all)?;
        all.iter().try_for_each(|element| check_member(element, supported))?;
        for &element in &all {
            let listed = |list: &mut Vec<&'e XmlElement>| {
                list.push(element);
                list.len() - 1
            };
            let node = match element.name.as_str() {
                "place" => PnmlNode::Place(listed(&mut page.places)),
                "transition" => PnmlNode::Transition(listed(&mut page.transitions)),
                "referencePlace" | "referenceTransition" => PnmlNode::Reference(element.required("ref")?),
                _ => continue,
            };
            if nodes.insert(element.required("id")?, node).is_some() {
                return Err(element.error(format!("the id \"{}\" is used twice", element.required("id")?)));
            }
        }
        for element in all.into_iter().filter(|element| ARCS.contains(&element.name.as_str())) {
            let end = |key: &str| {
                let id = element.required(key)?;
                let follow = |node: &PnmlNode<'e>| {
                    if let PnmlNode::Reference(id) = node { nodes.get(id).copied() } else { None }
                };
                let node = std::iter::successors(nodes.get(id).copied(), follow).take(100).last();
                let node = node.filter(|node| !matches!(node, PnmlNode::Reference(_)));
                node.ok_or_else(|| element.error(format!("its {key} \"{id}\" is no place or transition")))
            };
            let stops: &[&str] = match element.name.as_str() {
                "transportArc" => &["source", "transition", "target"],
                _ => &["source", "target"],
            };
            for pair in stops.windows(2) {
                let (place, transition, is_input) = match (end(pair[0])?, end(pair[1])?) {
                    (PnmlNode::Place(place), PnmlNode::Transition(transition)) => (place, transition, true),
                    (PnmlNode::Transition(transition), PnmlNode::Place(place)) => (place, transition, false),
                    _ => return Err(element.error("an arc joins a place and a transition")),
                };
                page.arcs.push(PnmlArc { element, place, transition, is_input });
            }
        }
        Ok(page)
    }
}
