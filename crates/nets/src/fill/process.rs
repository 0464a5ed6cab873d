//! Checks an interaction process, and translates it element by element into a net.
//!
//! Three things are shorthand. A variable of the system in an expression is an operation that reads it; an expression
//! after `write`, `show` or `send` is a logic operation; and a statement that names no port follows the process's start.

use std::collections::{BTreeMap, BTreeSet};

use itertools::{Itertools, chain};
use statewalk_diagnostic::{Result, did_you_mean};

use super::syntax::{Expr, Identifier, ProcessDeclaration, Statement, StatementKind};
use super::typing::{TypeChecker, variants_of};
use super::wiring::{OutputPort, ProcessNetBuilder, system_call};
use super::{Builtin, Declarations, ProcessDiagram, TypedExpr, TypedExprKind, ValueType};
use crate::reference::{Arc, ArcKind, Inscription, ReferenceNet, SYSTEM, Transition, Uplink};

/// The variable for the result of an operation, which no port may be named after.
const RESULT: &str = "result_";

struct ProcessTranslator<'t> {
    declarations: &'t Declarations,
    source: &'t str,
    wiring: ProcessNetBuilder<'t>,
    ports: BTreeMap<String, OutputPort>,
    /// The types of the ports, and of the system's variables.
    types: BTreeMap<String, ValueType>,
    /// The ports of its input proxies and channels, each with what it listens to.
    starts: Vec<(String, OutputPort)>,
}

pub fn translate(
    process: &ProcessDeclaration,
    declarations: &Declarations,
    source: &str,
    drawing: &mut ProcessDiagram,
) -> Result<ReferenceNet> {
    let system = declarations.variables.iter().filter(|variable| variable.binding.is_none());
    let mut translator = ProcessTranslator {
        types: system.map(|variable| (variable.name.clone(), variable.kind.clone())).collect(),
        wiring: ProcessNetBuilder::new(&process.name.text, drawing),
        ports: BTreeMap::new(),
        starts: Vec::new(),
        declarations,
        source,
    };
    process.statements.iter().try_for_each(|statement| translator.statement(statement))?;
    Ok(translator.wiring.finish())
}

fn check_form(statement: &Statement) -> Result<()> {
    let (outputs, may_wait) = match &statement.action {
        StatementKind::On(_) | StatementKind::Receive(_) => (0..=1, false),
        StatementKind::Read(_) | StatementKind::Compute(_) => (1..=1, true),
        StatementKind::Write(..) => (0..=1, true),
        StatementKind::Show(..) | StatementKind::Send(..) | StatementKind::Branch { .. } => (0..=0, true),
        StatementKind::And(inputs) if inputs.len() == 1 => (1..=usize::MAX, false),
        StatementKind::And(inputs) if statement.outputs.len() > 1 => (inputs.len()..=inputs.len(), false),
        StatementKind::And(_) | StatementKind::Merge(_) => (1..=1, false),
        StatementKind::Drop(_) => (0..=0, false),
    };
    match (statement.outputs.len(), statement.after.first()) {
        (_, Some(name)) if !may_wait => Err(name.error("this element has no `after`")),
        (given, _) if outputs.contains(&given) => Ok(()),
        (0, _) => Err(statement.error("name what this gives: `NAME = ...`")),
        _ if *outputs.end() == 0 => Err(statement.error("this gives nothing that could be named")),
        _ => Err(statement.error(format!("the number of names here must be {}", outputs.end()))),
    }
}

impl ProcessTranslator<'_> {
    fn statement(&mut self, statement: &Statement) -> Result<()> {
        check_form(statement)?;
        let (declared, output) = (self.declarations, statement.outputs.first());
        let port = match &statement.action {
            StatementKind::On(widget) => {
                return self.start("on", widget, &declared.input(widget)?.kind, output);
            }
            StatementKind::Receive(channel) => {
                return self.start("receive", channel, declared.channel(channel)?, output);
            }
            StatementKind::Read(variable) => {
                let (kind, triggers) =
                    (&declared.variable(variable, false)?.kind, self.triggers(statement, &[], None)?);
                self.read(&variable.text, kind, &statement.outputs[0].text, &triggers)
            }
            StatementKind::Compute(expr) => {
                let value = self.inscribed(expr, None)?;
                self.compute(statement, value, &statement.outputs[0].text)?
            }
            StatementKind::Write(variable, expr) => {
                let given = self.value(statement, expr, &declared.variable(variable, false)?.kind)?;
                self.write(&variable.text, &given, output.map_or("written", |name| &name.text))
            }
            StatementKind::Show(widget, expr) => {
                let given = self.value(statement, expr, &declared.variable(widget, true)?.kind)?;
                self.give("show", widget, &[given], true);
                return Ok(());
            }
            StatementKind::Send(channel, value) => return self.send(statement, channel, value.as_ref()),
            StatementKind::And(inputs) => return self.and(inputs, &statement.outputs),
            StatementKind::Merge(inputs) => self.merge(inputs, &statement.outputs[0].text)?,
            StatementKind::Branch { is_exclusive, input, branches } => {
                return self.branch(statement, *is_exclusive, input, branches);
            }
            StatementKind::Drop(inputs) => return inputs.iter().try_for_each(|input| self.terminate(input)),
        };
        output.map_or(Ok(()), |name| self.name(name, port))
    }

    fn name(&mut self, name: &Identifier, port: OutputPort) -> Result<()> {
        let declared = self.declarations;
        let is_variant = declared.types.values().any(|kind| variants_of(kind).contains(&name.text));
        let is_taken =
            declared.constants.contains_key(&name.text) || [SYSTEM, RESULT].contains(&name.text.as_str());
        if is_variant || is_taken || self.types.insert(name.text.clone(), port.kind.clone()).is_some() {
            let message = format!("`{name}` has a meaning here already; to change a variable, `write` it");
            return Err(name.error(message));
        }
        self.ports.insert(name.text.clone(), port);
        Ok(())
    }

    fn port(&self, name: &Identifier) -> Result<OutputPort> {
        self.ports.get(&name.text).cloned().ok_or_else(|| {
            let hint = did_you_mean(&name.text, self.ports.keys().map(String::as_str), '`');
            name.error(format!("no earlier port of this process is named `{name}`{hint}"))
        })
    }

    fn inscribed(&self, expr: &Expr, wanted: Option<&ValueType>) -> Result<Inscription> {
        let scope = TypeChecker { declarations: self.declarations, variables: &self.types };
        let term = wanted.map_or_else(|| scope.term(expr, None), |kind| scope.check_as(expr, kind))?;
        Ok(Inscription { text: self.source[expr.span.clone()].to_owned(), term })
    }

    /// Finds the ports that an element waits for, and narrows them to the starts that they share.
    fn triggers(
        &self,
        statement: &Statement,
        terms: &[&TypedExpr],
        input: Option<&Identifier>,
    ) -> Result<Vec<OutputPort>> {
        let named: Vec<_> = chain!(input, &statement.after).map(|name| self.port(name)).try_collect()?;
        let used =
            terms.iter().flat_map(|term| term.variables()).filter_map(|name| self.ports.get(name).cloned());
        let mut ports = chain!(named, used).unique_by(|port| port.name.clone()).collect_vec();
        if ports.is_empty() {
            ports.push(self.only_start().map_err(|message| statement.error(message))?);
        }
        let starts = ports.iter().fold(ports[0].starts.clone(), |shared, port| &shared & &port.starts);
        if starts.is_empty() {
            let message = "its inputs never come with one event; pass them through `and`, which waits";
            return Err(statement.error(message));
        }
        ports.iter_mut().for_each(|port| port.starts.clone_from(&starts));
        Ok(ports)
    }

    fn only_start(&self) -> Result<OutputPort, &'static str> {
        match &self.starts[..] {
            [(_, start)] => Ok(start.clone()),
            [] => Err("nothing starts this; begin the process with `on` or `receive`"),
            _ => Err("the process has several starts, so say `after` which this comes"),
        }
    }

    /// Returns the triggers, and adds a read of each variable of the system that the terms name.
    fn inputs(
        &mut self,
        statement: &Statement,
        terms: &[&TypedExpr],
        input: Option<&Identifier>,
    ) -> Result<Vec<OutputPort>> {
        let mut ports = self.triggers(statement, terms, input)?;
        let named: BTreeSet<_> = terms.iter().flat_map(|term| term.variables()).collect();
        for name in named {
            if !self.ports.contains_key(name) {
                ports.push(self.read(name, &self.types[name].clone(), name, &ports[..1]));
            }
        }
        Ok(ports)
    }

    fn takes(&mut self, ports: &[OutputPort]) -> Vec<Arc> {
        ports.iter().map(|port| self.wiring.input(port, false)).collect()
    }

    fn start(
        &mut self,
        word: &str,
        source: &Identifier,
        kind: &ValueType,
        output: Option<&Identifier>,
    ) -> Result<()> {
        if self.starts.iter().any(|(known, _)| *known == source.text) {
            return Err(source
                .error(format!("the process listens to `{source}` already; its port may be used again")));
        }
        let (name, label) = (output.unwrap_or(source), format!("{word} {source}"));
        self.wiring.element(label.clone(), Some(&source.text), None);
        let put = self.wiring.put(&name.text, kind, &name.text);
        let (place, uplink) =
            (put.place, Uplink { channel: format!("on_{source}"), variable: put.variable.clone() });
        self.wiring.add(Transition { uplink: Some(uplink), ..Transition::new(&label, vec![put]) });
        let port = self.wiring.output(place, &name.text, BTreeSet::from([self.starts.len()]));
        self.starts.push((source.text.clone(), port.clone()));
        self.name(name, port)
    }

    fn read(&mut self, variable: &str, kind: &ValueType, name: &str, triggers: &[OutputPort]) -> OutputPort {
        let label = format!("read {variable}");
        self.wiring.element(label.clone(), Some(variable), None);
        let call = system_call(&label, self.takes(triggers), format!("read_{variable}"), Some(variable));
        let place = self.wiring.operation(call, variable, kind, name);
        self.wiring.output(place, name, triggers[0].starts.clone())
    }

    fn compute(&mut self, statement: &Statement, value: Inscription, name: &str) -> Result<OutputPort> {
        let (inputs, kind) = (self.inputs(statement, &[&value.term], None)?, value.term.kind.clone());
        let label = value.text.split_whitespace().join(" ");
        self.wiring.element(label.clone(), None, None);
        let (arcs, lets) = (self.takes(&inputs), vec![(RESULT.to_owned(), value)]);
        let call = Transition { lets, ..Transition::new(&label, arcs) };
        let place = self.wiring.operation(call, RESULT, &kind, name);
        Ok(self.wiring.output(place, name, inputs[0].starts.clone()))
    }

    /// The port at which the expression's value comes.
    fn value(&mut self, statement: &Statement, expr: &Expr, kind: &ValueType) -> Result<OutputPort> {
        let value = self.inscribed(expr, Some(kind))?;
        match &value.term.form {
            TypedExprKind::Variable(name) if statement.after.is_empty() && self.ports.contains_key(name) => {
                Ok(self.ports[name].clone())
            }
            _ => self.compute(statement, value, "value"),
        }
    }

    fn write(&mut self, variable: &str, given: &OutputPort, name: &str) -> OutputPort {
        let label = format!("write {variable}");
        self.wiring.element(label.clone(), None, Some(variable));
        let arcs = vec![self.wiring.input(given, false)];
        let call = system_call(&label, arcs, format!("write_{variable}"), Some(&given.name));
        let place = self.wiring.operation(call, &given.name, &given.kind, name);
        self.wiring.output(place, name, given.starts.clone())
    }

    /// Adds an output proxy, or the sending end of a channel.
    fn give(&mut self, word: &str, sink: &Identifier, inputs: &[OutputPort], has_value: bool) {
        let label = format!("{word} {sink}");
        self.wiring.element(label.clone(), None, Some(&sink.text));
        let arcs = self.takes(inputs);
        let variable = if has_value { Some(inputs[0].name.as_str()) } else { None };
        self.wiring.add(system_call(&label, arcs, format!("{word}_{sink}"), variable));
    }

    fn send(&mut self, statement: &Statement, channel: &Identifier, value: Option<&Expr>) -> Result<()> {
        let inputs = match (self.declarations.channel(channel)?, value) {
            (ValueType::Signal, None) => self.triggers(statement, &[], None)?,
            (ValueType::Signal, Some(value)) => {
                return Err(value.error(format!("`{channel}` carries no value")));
            }
            (kind, None) => return Err(channel.error(format!("`{channel}` needs a value of type {kind}"))),
            (kind, Some(value)) => vec![self.value(statement, value, kind)?],
        };
        self.give("send", channel, &inputs, value.is_some());
        Ok(())
    }

    fn distinct_ports(&self, names: &[Identifier]) -> Result<(Vec<OutputPort>, BTreeSet<usize>)> {
        if let Some(name) = names.iter().duplicates_by(|name| &name.text).next() {
            return Err(name.error(format!("`{name}` is an input of this node already")));
        }
        let ports = names.iter().map(|name| self.port(name)).collect::<Result<Vec<_>>>()?;
        let starts = ports.iter().flat_map(|port| port.starts.clone()).collect();
        Ok((ports, starts))
    }

    /// Each output carries the value of the input in its position, or else of the first.
    fn and(&mut self, inputs: &[Identifier], outputs: &[Identifier]) -> Result<()> {
        let (ports, starts) = self.distinct_ports(inputs)?;
        self.wiring.element("AND".to_owned(), None, None);
        let mut arcs: Vec<_> = ports.iter().map(|port| self.wiring.input(port, ports.len() > 1)).collect();
        for (output, from) in outputs.iter().zip(ports.iter().cycle()) {
            arcs.push(self.wiring.put(&output.text, &from.kind, &from.name));
        }
        let places: Vec<_> = arcs[ports.len()..].iter().map(|arc| arc.place).collect();
        self.wiring.add(Transition::new("and", arcs));
        outputs.iter().zip(places).try_for_each(|(name, place)| {
            let port = self.wiring.output(place, &name.text, starts.clone());
            self.name(name, port)
        })
    }

    /// Passes on the token of the first input that has one. If the inputs differ in type, it gives a signal.
    fn merge(&mut self, inputs: &[Identifier], name: &str) -> Result<OutputPort> {
        let (ports, starts) = self.distinct_ports(inputs)?;
        let kind = Some(ports[0].kind.clone()).filter(|kind| ports.iter().all(|port| port.kind == *kind));
        let kind = kind.unwrap_or(ValueType::Signal);
        self.wiring.element("merge".to_owned(), None, None);
        let (takes, place) = (self.takes(&ports), self.wiring.place(name, &kind));
        for (index, port) in ports.iter().enumerate() {
            let mut arcs = vec![takes[index].clone(), Arc::carrying(ArcKind::Put, place, &kind, &port.name)];
            arcs.extend(takes[index + 1..].iter().map(|later| Arc::plain(ArcKind::Clear, later.place)));
            self.wiring.add(Transition::new(&format!("merge {}", port.name), arcs));
        }
        Ok(self.wiring.output(place, name, starts))
    }

    fn branch(
        &mut self,
        statement: &Statement,
        is_exclusive: bool,
        input: &Identifier,
        branches: &[(Identifier, Option<Expr>)],
    ) -> Result<()> {
        let guard = |guard| self.inscribed(guard, Some(&ValueType::Bool));
        let guards: Vec<_> =
            branches.iter().map(|(_, expr)| expr.as_ref().map(guard).transpose()).try_collect()?;
        let mut unreachable = branches.iter().skip_while(|(_, guard)| guard.is_some()).skip(1);
        if is_exclusive && let Some((name, _)) = unreachable.next() {
            return Err(name.error("this is never taken, as the branch before it has no `if`"));
        }
        let terms: Vec<_> = guards.iter().flatten().map(|guard| &guard.term).collect();
        let inputs = self.inputs(statement, &terms, Some(input))?;
        self.wiring.element(if is_exclusive { "XOR" } else { "OR" }.to_owned(), None, None);
        let (mut takes, mut earlier, mut places) = (Vec::<Arc>::new(), Vec::new(), Vec::new());
        for (index, ((name, _), guard)) in branches.iter().zip(&guards).enumerate() {
            if index == 0 || !is_exclusive {
                (takes, earlier) = (self.takes(&inputs), Vec::new());
            }
            let put = self.wiring.put(&name.text, &inputs[0].kind, &input.text);
            places.push(put.place);
            let taken = Transition::new(&format!("take {name}"), [&takes[..], &[put]].concat());
            self.wiring.add(Transition { guard: all_of(earlier.iter().chain(guard)), ..taken });
            earlier.extend(guard.as_ref().map(negated));
            if guard.is_some() && (!is_exclusive || index + 1 == branches.len()) {
                let skip = Transition::new(&format!("skip {name}"), takes.clone());
                self.wiring.add(Transition { guard: all_of(earlier.iter()), ..skip });
            }
        }
        branches.iter().zip(places).try_for_each(|((name, _), place)| {
            let port = self.wiring.output(place, &name.text, inputs[0].starts.clone());
            self.name(name, port)
        })
    }

    fn terminate(&mut self, input: &Identifier) -> Result<()> {
        let port = self.port(input)?;
        self.wiring.element("drop".to_owned(), None, None);
        let arcs = self.takes(&[port]);
        self.wiring.add(Transition::new(&format!("drop {input}"), arcs));
        Ok(())
    }
}

fn negated(guard: &Inscription) -> Inscription {
    let term = TypedExpr::apply(ValueType::Bool, Builtin::Not, vec![guard.term.clone()]);
    Inscription { text: format!("not ({})", guard.text), term }
}

fn all_of<'g>(guards: impl Iterator<Item = &'g Inscription>) -> Option<Inscription> {
    let (texts, terms): (Vec<_>, Vec<_>) =
        guards.map(|guard| (format!("({})", guard.text), guard.term.clone())).unzip();
    let term = TypedExpr::apply(ValueType::Bool, Builtin::And, terms);
    (!texts.is_empty()).then(|| Inscription { text: texts.join(" and "), term })
}
