//! Reads reference nets in Renew's form, whose inscriptions are in the language of [`crate::fill`].
//!
//! Renew fires transitions in any order and searches for bindings. A net is refused here unless one pass in the order
//! of the file does the same, and each uplink is ready whenever it is called.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use statewalk_diagnostic::Result;

use super::labels::SupportedLabels;
use super::page::{PnmlNet, name, nets};
use super::xml::XmlElement;
use crate::fill::{Declarations, FillModel, FillParser, ModelVariable, ProcessDiagram, ValueType};
use crate::reference::{
    Arc, ArcKind, Downlink, Place, ReferenceNet, SYSTEM, THIS, Transition, Uplink, callee, find_call_cycle,
};

const SUPPORTED: SupportedLabels = SupportedLabels {
    place: &["initialMarking", "placeType"],
    transition: &["uplink", "downlink", "guard", "expression", "action", "create"],
    arc: &["inscription"],
};

type VariableTypes = BTreeMap<String, ValueType>;

struct RenewReader<'e> {
    declarations: Declarations,
    /// The names of the nets.
    names: Vec<&'e str>,
}

pub fn read_model(text: &str) -> Result<FillModel> {
    let document = XmlElement::read(text)?;
    let elements = nets(&document)?;
    let (Some(declaration), SYSTEM) = (elements[0].all("declaration").next(), name(elements[0])) else {
        let hint = "for a place/transition net, use `check`";
        return Err(elements[0]
            .error(format!("the first net must be named {SYSTEM}, and have a <declaration>; {hint}")));
    };
    if let Some(second) = elements.iter().flat_map(|net| net.all("declaration")).nth(1) {
        return Err(second.error("all that is declared stands in one <declaration>"));
    }
    let header = declaration.text();
    let declared =
        FillParser::new(header).and_then(FillParser::file).and_then(|file| Declarations::new(&file, header));
    let reader = RenewReader {
        declarations: within(declaration, declared)?,
        names: elements.iter().map(|net| name(net)).collect(),
    };
    let pages = elements.iter().map(|net| PnmlNet::of(net, &SUPPORTED)).collect::<Result<Vec<_>>>()?;
    let nets = pages.iter().zip(&reader.names).map(|(page, name)| reader.net(name, page));
    let (nets, types): (Vec<_>, Vec<_>) = nets.try_collect()?;
    reader.check_system(&nets).map_err(|message| elements[0].error(message))?;
    for (net, page) in pages.iter().enumerate() {
        for (index, element) in page.transitions.iter().enumerate() {
            let checked =
                check_arcs(&nets[net], net, index).and_then(|()| check_flow(&nets, &types, net, index));
            checked.map_err(|message| element.error(message))?;
        }
    }
    match find_call_cycle(&nets) {
        Some((net, message)) => Err(elements[net].error(message)),
        None => Ok(FillModel { declarations: reader.declarations, nets, drawing: ProcessDiagram::default() }),
    }
}

fn within<T>(label: &XmlElement, read: Result<T>) -> Result<T> {
    read.map_err(|error| label.error(format!("in this {}: {error}", label.name)))
}

/// Reads `target:channel(variable)`.
fn link(label: &XmlElement) -> Result<Downlink> {
    let parts = label.text().strip_suffix(')').and_then(|call| call.split_once(':'));
    let parts = parts.and_then(|(target, call)| Some((target, call.split_once('(')?)));
    let (target, (channel, variable)) =
        parts.ok_or_else(|| label.error("a link reads like `net:channel(variable)`"))?;
    let variable = Some(variable.trim().to_owned()).filter(|variable| !variable.is_empty());
    Ok(Downlink { target: target.trim().to_owned(), channel: channel.trim().to_owned(), variable })
}

impl RenewReader<'_> {
    fn place(&self, element: &XmlElement) -> Result<Place> {
        let kind = match element.label("placeType") {
            None | Some("signal") => Some(ValueType::Signal),
            Some(net) if self.names.contains(&net) => Some(ValueType::Net(net.into())),
            Some(other) => self.declarations.types.get(other).cloned(),
        };
        let mut place =
            Place::new(name(element), kind.ok_or_else(|| element.error("its placeType is not declared"))?);
        for label in element.all("initialMarking") {
            let value = match (&place.kind, label.text()) {
                _ if place.initial.is_some() => return Err(label.error("a place holds one token at most")),
                (ValueType::Signal, "[]") => Ok(Vec::new()),
                (kind, text) => FillParser::new(text)
                    .and_then(FillParser::lone_expression)
                    .and_then(|expr| Ok(self.declarations.constant(&expr, Some(kind))?.1)),
            };
            place.initial = Some(within(label, value)?);
        }
        Ok(place)
    }

    /// Reads a net, and the types of each transition's variables.
    fn net(&self, net_name: &str, page: &PnmlNet<'_>) -> Result<(ReferenceNet, Vec<VariableTypes>)> {
        let places = page.places.iter().map(|place| self.place(place)).collect::<Result<Vec<_>>>()?;
        let mut transitions: Vec<_> =
            page.transitions.iter().map(|node| Transition::new(name(node), Vec::new())).collect();
        let mut types = vec![VariableTypes::new(); transitions.len()];
        for arc in &page.arcs {
            if let Some(second) = arc.element.all("inscription").nth(1) {
                return Err(second.error("an arc has one inscription at most"));
            }
            let effect = match arc.kind() {
                "ordinary" if arc.is_input => ArcKind::Take,
                "ordinary" => ArcKind::Put,
                "test" | "both" => ArcKind::Test,
                "clear" => ArcKind::Clear,
                other => {
                    let message = format!("\"{other}\" arcs are not supported in a reference net");
                    return Err(arc.element.error(message));
                }
            };
            let (variable, kind) =
                (arc.element.label("inscription").filter(|text| *text != "[]"), &places[arc.place].kind);
            let variable = if effect == ArcKind::Clear { None } else { variable.map(str::to_owned) };
            let earlier = variable.clone().and_then(|text| types[arc.transition].insert(text, kind.clone()));
            if earlier.is_some_and(|earlier| earlier != *kind)
                || (effect == ArcKind::Put && variable.is_none() && *kind != ValueType::Signal)
            {
                return Err(arc.element.error(format!("this arc needs a variable of type {kind}")));
            }
            transitions[arc.transition].arcs.push(Arc { effect, place: arc.place, variable });
        }
        for ((transition, types), element) in transitions.iter_mut().zip(&mut types).zip(&page.transitions) {
            self.inscribe(transition, types, element)?;
        }
        Ok((ReferenceNet { name: net_name.to_owned(), places, transitions }, types))
    }

    /// The type of what a widget or a channel of the model hands on.
    fn carried(&self, channel: &str) -> Option<&ValueType> {
        let Declarations { inputs, channels, .. } = &self.declarations;
        let widget = inputs.iter().find(|widget| ReferenceNet::event_channel(&widget.name) == channel);
        widget.map(|widget| &widget.kind).or_else(|| channels.get(channel.strip_prefix("send_")?))
    }

    fn inscribe(
        &self,
        transition: &mut Transition,
        types: &mut VariableTypes,
        element: &XmlElement,
    ) -> Result<()> {
        for label in element.all("uplink") {
            if transition.uplink.is_some() {
                return Err(label.error("a transition has one uplink at most"));
            }
            let Downlink { channel, variable, .. } = link(label)?;
            if let Some((variable, kind)) = variable.clone().zip(self.carried(&channel))
                && types.insert(variable, kind.clone()).is_some_and(|earlier| earlier != *kind)
            {
                return Err(label.error(format!("its variable must be of type {kind}")));
            }
            transition.uplink = Some(Uplink { channel, variable });
        }
        for label in &element.children {
            let (written, wrong) =
                (label.text(), |form: &str| label.error(format!("this should read like `{form}`")));
            match label.name.as_str() {
                "guard" if transition.guard.is_some() => return Err(label.error("join the guards by `and`")),
                "guard" => {
                    let text = written.strip_prefix("guard").unwrap_or(written);
                    transition.guard =
                        Some(within(label, self.declarations.inscription(text, types, &ValueType::Bool))?);
                }
                "expression" | "action" => {
                    let assigned = written.trim_start_matches("action ").split_once('=');
                    let assigned =
                        assigned.and_then(|(name, text)| Some((name.trim(), types.get(name.trim())?, text)));
                    let (name, kind, text) =
                        assigned.ok_or_else(|| wrong("variable of an output arc = value"))?;
                    let value = within(label, self.declarations.inscription(text, types, kind))?;
                    transition.lets.push((name.to_owned(), value));
                }
                "create" => {
                    let made = self.creation(written, types);
                    transition.creates.push(made.ok_or_else(|| wrong("variable of an output arc: new Net"))?);
                }
                "downlink" => transition.downlinks.push(link(label)?),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads `variable: new Net`, and gives the net by its number.
    fn creation(&self, text: &str, types: &VariableTypes) -> Option<(String, usize)> {
        let (variable, rest) = text.split_once(':')?;
        let (variable, net) = (variable.trim(), rest.trim().strip_prefix("new ")?.trim());
        let number = self.names.iter().position(|name| *name == net)?;
        (*types.get(variable)? == ValueType::Net(net.into())).then(|| (variable.to_owned(), number))
    }

    fn check_system(&self, nets: &[ReferenceNet]) -> Result<(), String> {
        let system = &nets[0];
        let start =
            system.transitions.first().filter(|start| start.uplink.is_none() && start.guard.is_none());
        let is_due =
            |start: &&Transition| start.inputs().all(|arc| system.places[arc.place].initial.is_some());
        let created = start.filter(is_due).into_iter().flat_map(|start| &start.creates).map(|&(_, net)| net);
        if !created.eq(1..nets.len()) || system.spontaneous().count() > 1 {
            return Err("its first transition must create one instance of each other net, and all others need an uplink".to_owned());
        }
        for ModelVariable { name, kind, .. } in &self.declarations.variables {
            let is_kept = |place: usize| system.places[place].kind == *kind && is_lasting(system, place);
            if !system.place_named(name).is_some_and(is_kept) {
                return Err(format!("it needs a place \"{name}\" that always holds one {kind}"));
            }
        }
        Ok(())
    }
}

/// Whether the place has its token whenever a channel calls.
fn is_lasting(net: &ReferenceNet, place: usize) -> bool {
    let puts = |step: &Transition| step.arcs_of(ArcKind::Put).any(|arc| arc.place == place);
    let keeps = |step: &Transition| {
        !step.arcs.iter().any(|arc| arc.place == place && arc.effect.empties())
            || (puts(step) && step.downlinks.is_empty())
    };
    let is_filled = match net.places[place].kind {
        ValueType::Net(_) => net.transitions.first().is_some_and(puts),
        _ => net.places[place].initial.is_some(),
    };
    is_filled && net.transitions.iter().all(keeps)
}

fn check_arcs(net: &ReferenceNet, number: usize, index: usize) -> Result<(), &'static str> {
    let step = &net.transitions[index];
    let is_event = number == 0 && step.is_user_event();
    let mut references = step.arcs.iter().filter(|arc| net.places[arc.place].kind.is_net());
    let feeds_back = |put: &Arc| {
        let earlier = net.transitions[..index].iter().filter(|earlier| earlier.uplink.is_none());
        earlier.flat_map(Transition::inputs).any(|arc| arc.place == put.place) && !is_lasting(net, put.place)
    };
    if references.any(|arc| !is_lasting(net, arc.place) || (index > 0 && arc.effect != ArcKind::Test)) {
        Err("a reference is put by its net's first transition, and from then on only tested")
    } else if !step.creates.is_empty() && (number, index) != (0, 0) {
        Err("only the system's first transition creates instances")
    } else if step.uplink.is_some()
        && !is_event
        && (step.guard.is_some() || step.inputs().any(|arc| !is_lasting(net, arc.place)))
    {
        Err("a transition with an uplink must always be enabled, unless it is a user's event")
    } else if step.uplink.is_none() && step.arcs_of(ArcKind::Put).any(feeds_back) {
        Err("it feeds an earlier transition, but they fire in the order of the file")
    } else {
        Ok(())
    }
}

/// Checks that each variable is bound once and before it is used, and that both sides of a channel agree.
fn check_flow(
    nets: &[ReferenceNet],
    types: &[Vec<VariableTypes>],
    net: usize,
    index: usize,
) -> Result<(), &'static str> {
    const UNBOUND: &str = "each of its variables must be bound once, and before it is used";
    let takes =
        |step: &Transition, name: &str| step.inputs().any(|arc| arc.variable.as_deref() == Some(name));
    let (step, mut bound) = (&nets[net].transitions[index], BTreeSet::new());
    let is_start = (net, index) == (0, 0);
    let mut binds = |fresh: Option<&str>, used: BTreeSet<&str>| {
        let is_sound = used.iter().all(|name| bound.contains(*name))
            && fresh.is_none_or(|name| name != THIS && bound.insert(name.to_owned()));
        if is_sound { Ok(()) } else { Err(UNBOUND) }
    };
    let shared = step.uplink_variable();

    binds(shared.filter(|name| step.is_user_event() || !takes(step, name)), BTreeSet::new())?;
    step.inputs().try_for_each(|arc| binds(arc.variable.as_deref(), BTreeSet::new()))?;
    step.guard.iter().try_for_each(|guard| binds(None, guard.term.variables()))?;
    step.lets.iter().try_for_each(|(name, value)| binds(Some(name), value.term.variables()))?;
    step.creates.iter().try_for_each(|(name, _)| binds(Some(name), BTreeSet::new()))?;
    for link in &step.downlinks {
        let (target, called) =
            callee(nets, net, step, link).ok_or("a downlink of it names no uplink of a net that it holds")?;
        let place =
            nets[target].transitions.iter().position(|other| std::ptr::eq(other, called)).unwrap_or_default();
        if called.is_user_event() {
            return Err("only a user causes an event");
        }
        let theirs = called.uplink_variable();
        let system = ValueType::Net(SYSTEM.into());
        let is_this = |name| is_start && name == THIS;
        let type_of = |name| if is_this(name) { Some(&system) } else { types[net][index].get(name) };
        if link.variable.as_deref().map(type_of) != theirs.map(|name| types[target][place].get(name)) {
            return Err("the two sides of a channel must have one type");
        }
        match link.variable.as_deref().zip(theirs) {
            Some((name, theirs)) if takes(called, theirs) => binds(Some(name), BTreeSet::new())?,
            Some((name, _)) if !is_this(name) => binds(None, BTreeSet::from([name]))?,
            _ => {}
        }
    }
    binds(None, step.arcs_of(ArcKind::Put).filter_map(|arc| arc.variable.as_deref()).collect())
}
