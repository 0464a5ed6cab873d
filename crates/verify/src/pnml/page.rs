//! The nodes and arcs of one net, gathered from all its pages.

use std::collections::HashMap;

use super::xml::Element;
use crate::Fault;

#[derive(Clone, Copy)]
enum Node<'e> {
    Place(usize),
    Transition(usize),
    Reference(&'e str),
}

pub struct Arc<'e> {
    pub element: &'e Element,
    pub place: usize,
    pub transition: usize,
    /// Whether it runs from the place.
    pub is_input: bool,
}

#[derive(Default)]
pub struct Page<'e> {
    pub places: Vec<&'e Element>,
    pub transitions: Vec<&'e Element>,
    pub arcs: Vec<Arc<'e>>,
}

impl Arc<'_> {
    pub fn kind(&self) -> &str {
        let labelled = self.element.label("type").or(self.element.label("arctype"));
        labelled.or(self.element.attribute("type")).filter(|kind| *kind != "normal").unwrap_or("ordinary")
    }
}

/// Its name, or else its id.
pub fn name(node: &Element) -> &str {
    node.label("name").or(node.attribute("id")).unwrap_or_default()
}

/// There is one at least.
pub fn nets(document: &Element) -> Result<Vec<&Element>, Fault> {
    let root = document.children.first().unwrap_or(document);
    Some(root.all("net").collect::<Vec<_>>())
        .filter(|nets| !nets.is_empty())
        .ok_or_else(|| root.fault("this is not PNML: it has no <net> in a <pnml>"))
}

fn members<'e>(holder: &'e Element, all: &mut Vec<&'e Element>) {
    for child in &holder.children {
        if child.name == "page" { members(child, all) } else { all.push(child) }
    }
}

impl<'e> Page<'e> {
    pub fn of(net: &'e Element) -> Result<Self, Fault> {
        let (mut page, mut all, mut nodes) = (Self::default(), Vec::new(), HashMap::new());
        members(net, &mut all);
        for &element in &all {
            let listed = |list: &mut Vec<&'e Element>| {
                list.push(element);
                list.len() - 1
            };
            let node = match element.name.as_str() {
                "place" => Node::Place(listed(&mut page.places)),
                "transition" => Node::Transition(listed(&mut page.transitions)),
                "referencePlace" | "referenceTransition" => Node::Reference(element.needed("ref")?),
                _ => continue,
            };
            if nodes.insert(element.needed("id")?, node).is_some() {
                return Err(element.fault(format!("the id \"{}\" is used twice", element.needed("id")?)));
            }
        }
        for element in all.into_iter().filter(|element| element.name == "arc") {
            let end = |key: &str| {
                let id = element.needed(key)?;
                let follow = |node: &Node<'e>| {
                    if let Node::Reference(id) = node { nodes.get(id).copied() } else { None }
                };
                let node = std::iter::successors(nodes.get(id).copied(), follow).take(100).last();
                let node = node.filter(|node| !matches!(node, Node::Reference(_)));
                node.ok_or_else(|| element.fault(format!("its {key} \"{id}\" is no place or transition")))
            };
            page.arcs.push(match (end("source")?, end("target")?) {
                (Node::Place(place), Node::Transition(transition)) => {
                    Arc { element, place, transition, is_input: true }
                }
                (Node::Transition(transition), Node::Place(place)) => {
                    Arc { element, place, transition, is_input: false }
                }
                _ => return Err(element.fault("an arc joins a place and a transition")),
            });
        }
        Ok(page)
    }
}
