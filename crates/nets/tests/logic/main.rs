//! The language, its nets, and place/transition nets, with no solver.

mod dialects;
mod language;
mod nets;
mod renew;

use statewalk_nets::fill::FillModel;
use statewalk_nets::reference::NetSimulator;

/// What the variables and outputs hold after the events.
fn after(model: &FillModel, events: &str) -> String {
    let mut simulator = NetSimulator::new(model);
    model.events(events).unwrap().iter().for_each(|event| _ = simulator.perform(event));
    let values = model.declarations.variables.iter().map(|own| own.kind.format(&simulator.value(&own.name)));
    values.collect::<Vec<_>>().join(" ")
}
