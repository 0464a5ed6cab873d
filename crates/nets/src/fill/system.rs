//! Builds the system's net, with a place for each variable, output and process, and the transitions that use them.

use statewalk_diagnostic::{Diagnostic, Result};

use super::syntax::{SourceFile, StatementKind};
use super::wiring::ATTACH;
use super::{Declarations, ModelVariable, ValueType};
use crate::reference::ArcKind::{Put, Take, Test};
use crate::reference::{
    Arc, Downlink, Place, ReferenceNet, SYSTEM, THIS, Transition, Uplink, find_call_cycle,
};

/// Returns the system's net, and then the nets of the processes.
pub fn assemble(
    file: &SourceFile,
    declarations: &Declarations,
    processes: Vec<ReferenceNet>,
) -> Result<Vec<ReferenceNet>> {
    let variables = &declarations.variables;
    let mut places: Vec<_> = variables
        .iter()
        .map(|var| Place { initial: Some(var.initial.clone()), ..Place::new(&var.name, var.kind.clone()) })
        .collect();
    places
        .extend(processes.iter().map(|net| Place::new(&net.name, ValueType::Net(net.name.as_str().into()))));
    places.push(Place { initial: Some(Vec::new()), ..Place::new("not started", ValueType::Signal) });

    let mut start = Transition::new("start", vec![Arc::plain(Take, places.len() - 1)]);
    for (index, net) in processes.iter().enumerate() {
        start.creates.push((net.name.clone(), index + 1));
        start.downlinks.push(link(net, ATTACH.to_owned(), Some(THIS.to_owned())));
        start.arcs.push(Arc::new(Put, variables.len() + index, &net.name));
    }
    let forwarding = |name: &str, uplink: String, kind: &ValueType| {
        let (channel, variable) =
            (format!("on_{name}"), (*kind != ValueType::Signal).then(|| name.to_owned()));
        let listeners = processes.iter().enumerate().filter(|(_, net)| net.listener(&channel).is_some());
        let mut transition = Transition::new(name, Vec::new());
        for (index, net) in listeners {
            transition.arcs.push(Arc::new(Test, variables.len() + index, &net.name));
            transition.downlinks.push(link(net, channel.clone(), variable.clone()));
        }
        Transition { uplink: Some(Uplink { channel: uplink, variable }), ..transition }
    };

    let mut transitions = vec![start];
    for widget in &declarations.inputs {
        let mut event = forwarding(&widget.name, ReferenceNet::event_channel(&widget.name), &widget.kind);
        let named = widget.when.iter().flat_map(|when| when.term.variables());
        let tested =
            named.filter_map(|name| Some((variables.iter().position(|var| var.name == name)?, name)));
        event.arcs.extend(tested.map(|(place, name)| Arc::new(Test, place, name)));
        transitions.push(Transition { guard: widget.when.clone(), ..event });
    }
    transitions.extend(
        declarations.channels.iter().map(|(name, kind)| forwarding(name, format!("send_{name}"), kind)),
    );
    for (place, ModelVariable { name, binding, .. }) in variables.iter().enumerate() {
        let mut access = |word: &str, arcs: Vec<Arc>| {
            let channel = format!("{word}_{name}");
            let uplink = Some(Uplink { channel, variable: Some("value".to_owned()) });
            transitions.push(Transition { uplink, ..Transition::new(&format!("{word} {name}"), arcs) });
        };
        let replace = vec![Arc::new(Take, place, "old"), Arc::new(Put, place, "value")];
        if binding.is_some() {
            access("show", replace);
        } else {
            access("read", vec![Arc::new(Test, place, "value")]);
            access("write", replace);
        }
    }
    let mut nets = vec![ReferenceNet { name: SYSTEM.to_owned(), places, transitions }];
    nets.extend(processes);
    match find_call_cycle(&nets) {
        Some((net, message)) => Err(Diagnostic::new(blamed_span(file, net), message)),
        None => Ok(nets),
    }
}

fn link(net: &ReferenceNet, channel: String, variable: Option<String>) -> Downlink {
    Downlink { target: net.name.clone(), channel, variable }
}

/// An error about a net points at its process's `receive`, or else at the process's name.
fn blamed_span(file: &SourceFile, net: usize) -> std::ops::Range<usize> {
    let Some(process) = file.processes.get(net.saturating_sub(1)) else { return 0..0 };
    let receiving =
        process.statements.iter().find(|statement| matches!(statement.action, StatementKind::Receive(_)));
    receiving.map_or(process.name.span.clone(), |statement| statement.span.clone())
}
