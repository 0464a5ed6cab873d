//! Defines reference nets (Kummer, 2002), which have typed tokens, guards, synchronous channels and nets as tokens.
//!
//! They run to completion. When a channel reaches the instance of a process, each of its transitions that is enabled
//! fires, once and in order, before the caller goes on. A place holds one token at most.

mod flat;
mod simulator;

use itertools::Itertools;
use statewalk_diagnostic::Result;

use crate::fill::{TypedExpr, Value, ValueType};

pub use flat::FlatNet;
pub(crate) use flat::{FlatArc, FlatPlace, FlatTransition, PlaceOccupancy};
pub use simulator::NetSimulator;

/// The name of the first net.
pub const SYSTEM: &str = "system";
/// The variable by which a transition refers to its own instance.
pub const THIS: &str = "this";
/// This limits the transitions once each call is written out.
const MAX_STEPS: usize = 1_000_000;
const MAX_CALLS: usize = 200;

#[derive(Debug)]
pub struct ReferenceNet {
    pub name: String,
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
}

#[derive(Debug)]
pub struct Place {
    pub name: String,
    pub kind: ValueType,
    pub initial: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Inscription {
    pub text: String,
    pub term: TypedExpr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArcKind {
    Take,
    Test,
    /// Takes the token if there is one.
    Clear,
    Put,
}

#[derive(Clone, Copy, Debug)]
pub struct Arc<Variable = String> {
    pub effect: ArcKind,
    pub place: usize,
    pub variable: Option<Variable>,
}

/// A transition with an uplink fires only when it is called.
#[derive(Debug)]
pub struct Uplink {
    pub channel: String,
    pub variable: Option<String>,
}

#[derive(Debug)]
pub struct Downlink {
    /// The variable that refers to the instance which is called.
    pub target: String,
    pub channel: String,
    /// Whichever side has bound its variable gives the value to the other.
    pub variable: Option<String>,
}

#[derive(Debug, Default)]
pub struct Transition {
    pub name: String,
    pub uplink: Option<Uplink>,
    pub arcs: Vec<Arc>,
    pub guard: Option<Inscription>,
    pub lets: Vec<(String, Inscription)>,
    /// Variables, each with the net of which it gets a new instance. Only the system's first transition has them.
    pub creates: Vec<(String, usize)>,
    pub downlinks: Vec<Downlink>,
}

impl ReferenceNet {
    /// The channel by which a user's event reaches the system's net.
    pub fn event_channel(widget: &str) -> String {
        format!("user_{widget}")
    }

    pub fn listener(&self, channel: &str) -> Option<&Transition> {
        self.transitions.iter().find(|transition| transition.channel() == Some(channel))
    }

    /// The transitions that fire by themselves.
    pub fn spontaneous(&self) -> impl Iterator<Item = &Transition> {
        self.transitions.iter().filter(|transition| transition.uplink.is_none())
    }

    pub fn place_named(&self, name: &str) -> Option<usize> {
        self.places.iter().position(|place| place.name == name)
    }
}

impl Place {
    pub fn new(name: &str, kind: ValueType) -> Self {
        Self { name: name.to_owned(), kind, initial: None }
    }
}

impl ArcKind {
    /// Whether the transition needs a token there.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Take | Self::Test)
    }

    pub fn empties(self) -> bool {
        matches!(self, Self::Take | Self::Clear)
    }
}

impl Arc {
    pub fn new(effect: ArcKind, place: usize, variable: &str) -> Self {
        Self { effect, place, variable: Some(variable.to_owned()) }
    }

    pub fn plain(effect: ArcKind, place: usize) -> Self {
        Self { effect, place, variable: None }
    }

    /// A black token needs no variable.
    pub fn carrying(effect: ArcKind, place: usize, kind: &ValueType, variable: &str) -> Self {
        Self { effect, place, variable: (*kind != ValueType::Signal).then(|| variable.to_owned()) }
    }
}

impl Transition {
    pub fn new(name: &str, arcs: Vec<Arc>) -> Self {
        Self { name: name.to_owned(), arcs, ..Self::default() }
    }

    pub fn uplink_variable(&self) -> Option<&str> {
        self.uplink.as_ref()?.variable.as_deref()
    }

    fn channel(&self) -> Option<&str> {
        Some(&self.uplink.as_ref()?.channel)
    }

    pub fn is_user_event(&self) -> bool {
        self.channel().is_some_and(|channel| channel.starts_with(&ReferenceNet::event_channel("")))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Arc> {
        self.arcs.iter().filter(|arc| arc.effect.is_input())
    }

    pub fn arcs_of(&self, effect: ArcKind) -> impl Iterator<Item = &Arc> {
        self.arcs.iter().filter(move |arc| arc.effect == effect)
    }
}

/// Finds the net and the transition that a downlink calls. Each net has one instance, so the type of the reference says
/// which it is.
pub(crate) fn callee<'n>(
    nets: &'n [ReferenceNet],
    net: usize,
    transition: &Transition,
    link: &Downlink,
) -> Option<(usize, &'n Transition)> {
    let created =
        transition.creates.iter().find(|(variable, _)| *variable == link.target).map(|&(_, net)| net);
    let held = || {
        let arc = transition.inputs().find(|arc| arc.variable.as_ref() == Some(&link.target))?;
        let ValueType::Net(name) = &nets[net].places[arc.place].kind else { return None };
        nets.iter().position(|net| net.name == **name)
    };
    let target = created.or_else(held)?;
    Some((target, nets[target].listener(&link.channel)?))
}

/// Finds a net that an event would enter again before leaving it, or whose calls are too many, with a message.
pub(crate) fn find_call_cycle(nets: &[ReferenceNet]) -> Option<(usize, String)> {
    fn visit(
        nets: &[ReferenceNet],
        caller: &Transition,
        path: &mut Vec<usize>,
        steps: &mut usize,
    ) -> Result<(), (usize, String)> {
        let net = path[path.len() - 1];
        *steps += 1;
        if *steps > MAX_STEPS || path.len() > MAX_CALLS {
            let message =
                format!("the channels lead to over {MAX_STEPS} firings, or over {MAX_CALLS} calls deep");
            return Err((net, message));
        }
        for (target, called) in caller.downlinks.iter().filter_map(|link| callee(nets, net, caller, link)) {
            if let Some(first) = path.iter().position(|&earlier| earlier == target && target != 0) {
                let circle = path[first..].iter().chain([&target]).filter(|&&net| net != 0);
                let names = circle.map(|&net| &nets[net].name).join(" -> ");
                return Err((target, format!("the channels go in a circle: {names}")));
            }
            path.push(target);
            visit(nets, called, path, steps)?;
            if target != 0 {
                nets[target].spontaneous().try_for_each(|next| visit(nets, next, path, steps))?;
            }
            path.pop();
        }
        Ok(())
    }
    let mut steps = 0;
    nets[0].transitions.iter().find_map(|transition| visit(nets, transition, &mut vec![0], &mut steps).err())
}
