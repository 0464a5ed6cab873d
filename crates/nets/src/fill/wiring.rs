//! Builds the net of one process. A port is a place, and an edge is a transition that moves the port's token.

use std::collections::{BTreeMap, BTreeSet};

use super::{DiagramElement, ProcessDiagram, ValueType};
use crate::reference::{Arc, ArcKind, Downlink, Place, ReferenceNet, SYSTEM, Transition, Uplink};

/// The channel by which the system hands a new instance a reference to itself.
pub const ATTACH: &str = "attach";

#[derive(Clone)]
pub struct OutputPort {
    pub name: String,
    pub kind: ValueType,
    /// The input proxies and channels from which a token may come to this port.
    pub starts: BTreeSet<usize>,
    element: usize,
    /// The transition that takes its token on.
    edge: usize,
}

pub struct ProcessNetBuilder<'d> {
    net: ReferenceNet,
    drawing: &'d mut ProcessDiagram,
    edges: Vec<usize>,
    /// The places whose tokens outlast the event.
    lasting: BTreeSet<usize>,
    uses: BTreeMap<String, usize>,
}

impl<'d> ProcessNetBuilder<'d> {
    pub fn new(name: &str, drawing: &'d mut ProcessDiagram) -> Self {
        let uplink = Some(Uplink { channel: ATTACH.to_owned(), variable: Some(SYSTEM.to_owned()) });
        let attach =
            Transition { uplink, ..Transition::new(ATTACH, vec![Arc::new(ArcKind::Put, 0, SYSTEM)]) };
        let places = vec![Place::new(SYSTEM, ValueType::Net(SYSTEM.into()))];
        let net = ReferenceNet { name: name.to_owned(), places, transitions: vec![attach] };
        Self { net, drawing, edges: Vec::new(), lasting: BTreeSet::from([0]), uses: BTreeMap::new() }
    }

    /// Starts a new element of the diagram. The ports that follow belong to it.
    pub fn element(&mut self, label: String, source: Option<&str>, sink: Option<&str>) {
        let (source, sink) = (source.map(str::to_owned), sink.map(str::to_owned));
        self.drawing.elements.push(DiagramElement { process: self.net.name.clone(), label, source, sink });
    }

    pub fn place(&mut self, name: &str, kind: &ValueType) -> usize {
        let uses = self.uses.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if *uses == 1 { name.to_owned() } else { format!("{name} {uses}") };
        self.net.places.push(Place::new(&name, kind.clone()));
        self.net.places.len() - 1
    }

    /// Adds a place, and returns the arc that puts the value of `variable` there.
    pub fn put(&mut self, name: &str, kind: &ValueType, variable: &str) -> Arc {
        Arc::carrying(ArcKind::Put, self.place(name, kind), kind, variable)
    }

    /// Adds an input port, and returns the arc that takes from it. If it `waits`, a token stays until a newer one
    /// comes.
    pub fn input(&mut self, from: &OutputPort, waits: bool) -> Arc {
        let place = self.place(&format!("{} in", from.name), &from.kind);
        let arcs = &mut self.net.transitions[from.edge].arcs;
        if waits {
            arcs.push(Arc::plain(ArcKind::Clear, place));
            self.lasting.insert(place);
        }
        arcs.push(Arc::carrying(ArcKind::Put, place, &from.kind, &from.name));
        self.drawing.edges.push((from.element, self.drawing.elements.len() - 1, from.name.clone()));
        Arc::carrying(ArcKind::Take, place, &from.kind, &from.name)
    }

    pub fn add(&mut self, transition: Transition) {
        self.net.transitions.push(transition);
    }

    /// Makes an output port of a place that the transitions so far fill.
    pub fn output(&mut self, place: usize, name: &str, starts: BTreeSet<usize>) -> OutputPort {
        let (kind, edge) = (self.net.places[place].kind.clone(), self.net.transitions.len());
        self.edges.push(edge);
        self.add(Transition::new(name, vec![Arc::carrying(ArcKind::Take, place, &kind, name)]));
        OutputPort { name: name.to_owned(), kind, starts, element: self.drawing.elements.len() - 1, edge }
    }

    /// Adds an operation's call, which binds `result`, and its return.
    pub fn operation(&mut self, mut call: Transition, result: &str, kind: &ValueType, name: &str) -> usize {
        let (busy, output) = (self.place(&format!("{name} due"), kind), self.place(name, kind));
        let arc = |effect, place| Arc::carrying(effect, place, kind, result);
        let arcs = vec![arc(ArcKind::Take, busy), arc(ArcKind::Put, output)];
        let back = Transition::new(&format!("{} (return)", call.name), arcs);
        call.arcs.push(arc(ArcKind::Put, busy));
        call.name += " (call)";
        self.net.transitions.extend([call, back]);
        output
    }

    /// A port with several edges is an AND fork, and one with none has a terminator.
    pub fn finish(mut self) -> ReferenceNet {
        for edge in self.edges {
            let edge = &mut self.net.transitions[edge];
            let word = ["drop", "edge", "fork"][edge.arcs_of(ArcKind::Put).count().min(2)];
            edge.name = format!("{word} {}", edge.name);
        }
        let left = (0..self.net.places.len()).filter(|place| !self.lasting.contains(place));
        let arcs = left.map(|place| Arc::plain(ArcKind::Clear, place)).collect();
        self.net.transitions.push(Transition::new("rest", arcs));
        self.net
    }
}

/// Makes a transition that fires together with one of the system's net.
pub fn system_call(name: &str, mut arcs: Vec<Arc>, channel: String, variable: Option<&str>) -> Transition {
    arcs.push(Arc::new(ArcKind::Test, 0, SYSTEM));
    let downlink = Downlink { target: SYSTEM.to_owned(), channel, variable: variable.map(str::to_owned) };
    Transition { downlinks: vec![downlink], ..Transition::new(name, arcs) }
}
