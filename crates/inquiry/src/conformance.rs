//! Takes a model's events on the app that it is bound to, and compares the outputs after each.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use statewalk_engine::{Result, Session};
use statewalk_model::ObservedScreen;
use statewalk_model::queries::NamePattern;
use statewalk_nets::fill::{
    BindingKind, ControlBinding, FillModel, ModelVariable, Scalar, ValueType, WidgetEvent, quoted,
};
use statewalk_nets::reference::NetSimulator;
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{Abilities, Action, Gesture, Handle, Role, Snapshot, ValueClass, Widget};

/// Whether the app did what the model does on a path.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Conformance {
    /// With how many outputs were compared.
    Same { outputs: usize },
    /// An event's widget names no control.
    Unbound { widget: String },
    /// At the event with this number, or at the start. Each side is told in words.
    Differs { step: usize, widget: String, model: String, app: String },
}

impl Display for Conformance {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same { outputs } => {
                let outputs = count(*outputs, "output");
                write!(f, "the app took every event, and showed what the model does in {outputs}")
            }
            Self::Unbound { widget } => {
                write!(f, "not replayed: `{widget}` names no control; give it `at \"Name\"`")
            }
            Self::Differs { step, widget, model, app } => {
                let place = if *step == 0 { "at the start".to_owned() } else { format!("at event {step}") };
                let (model, app) = (one_line(model, 300), one_line(app, 300));
                write!(f, "THE APP DIFFERS {place}: for `{widget}` the model has {model}, and the app {app}")
            }
        }
    }
}

fn is_bound(binding: &ControlBinding) -> bool {
    *binding != ControlBinding::default()
}

pub fn conform(session: &mut Session<'_>, model: &FillModel, events: &[WidgetEvent]) -> Result<Conformance> {
    let declared = &model.declarations;
    let binding = |event: &WidgetEvent| {
        declared.inputs.iter().find(|own| own.name == event.widget).map(|own| &own.binding)
    };
    let bound: Vec<_> =
        events.iter().map_while(|event| Some((event, binding(event).filter(|own| is_bound(own))?))).collect();
    if let Some(event) = events.get(bound.len()) {
        return Ok(Conformance::Unbound { widget: event.widget.clone() });
    }
    let outputs: Vec<_> =
        declared.variables.iter().filter(|own| own.binding.as_ref().is_some_and(is_bound)).collect();
    let mut simulator = NetSimulator::new(model);
    session.reset()?;
    for step in 0..=events.len() {
        let differs =
            |widget: &str, model, app| Conformance::Differs { step, widget: widget.to_owned(), model, app };
        if let Some(&(event, binding)) = step.checked_sub(1).map(|index| &bound[index])
            && simulator.perform(event)
            && let Some(app) = hindrance(session, event, binding)?
        {
            return Ok(differs(&event.widget, format!("the event {event}"), app));
        }
        let difference = |session: &Session<'_>| {
            outputs.iter().find_map(|output| {
                let value = simulator.value(&output.name);
                let app = match session.observed() {
                    Some(observed) => mismatch(&observed, output, &value)?,
                    None => "has stopped".to_owned(),
                };
                Some(differs(&output.name, output.kind.format(&value), app))
            })
        };
        if difference(session).is_some() {
            session.wait()?;
        }
        if let Some(difference) = difference(session) {
            return Ok(difference);
        }
    }
    Ok(Conformance::Same { outputs: outputs.len() })
}

fn has_id(widget: &Widget, control: &str) -> bool {
    control.strip_prefix('#').is_some_and(|wanted| widget.given_ids().any(|id| id == wanted))
}

/// Those that nothing covers come first.
fn named(snapshot: &Snapshot, control: &str, fits: impl Fn(&Widget) -> bool) -> Option<Handle> {
    let name = NamePattern::new(control);
    let is_named = |handle: Handle| has_id(&snapshot[handle], control) || name.names(snapshot, handle);
    let all = snapshot.iter().filter(|&(handle, widget)| handle != Handle::ROOT && fits(widget));
    let all = all.filter(|&(handle, _)| is_named(handle));
    all.min_by_key(|(_, widget)| (!widget.is_usable(), widget.role == Role::Text)).map(|(handle, _)| handle)
}

/// As a person would type it.
fn plainly(kind: &ValueType, value: &[Scalar]) -> String {
    match (kind, value) {
        (_, [Scalar::Text(text)]) => text.clone(),
        (ValueType::Enum(..), _) => kind.format(value).replace('_', " "),
        _ => kind.format(value),
    }
}

/// Takes the event. Returns what kept the app from it, or how the app failed.
fn hindrance(
    session: &mut Session<'_>,
    event: &WidgetEvent,
    binding: &ControlBinding,
) -> Result<Option<String>> {
    let Some(observed) = session.observed() else { return Ok(Some("has stopped".to_owned())) };
    let action = match action(&observed.snapshot, event, binding) {
        Ok(Some(action)) => action,
        other => return Ok(other.err()),
    };
    let seen = session.act(&action, ValueClass::Valid)?;
    if seen.refused {
        return Ok(Some("did not let its control be used".to_owned()));
    }
    Ok(seen.failures.first().map(|failure| format!("fails: {}", failure.message)))
}

/// There is none where a box is as wanted already.
fn action(
    snapshot: &Snapshot,
    event: &WidgetEvent,
    binding: &ControlBinding,
) -> std::result::Result<Option<Action>, String> {
    let text = plainly(&event.kind, &event.value);
    let control = binding.control.as_ref().map(|control| control.replace("{}", &text));
    let target = control.as_ref().map(|control| {
        match named(snapshot, control, Widget::is_control).or_else(|| named(snapshot, control, |_| true)) {
            Some(handle) if snapshot[handle].is_usable() => Ok(handle),
            Some(_) => Err(format!("has {} disabled or covered", quoted(control))),
            None => Err(format!("has no control {}", quoted(control))),
        }
    });
    let target = target.transpose()?;
    let takes_value = event.kind != ValueType::Signal && control == binding.control;
    let field = if takes_value { target.map(|handle| &snapshot[handle]) } else { None };
    let gesture = match (&binding.kind, field) {
        (BindingKind::DoubleClick, _) => Gesture::DoubleClick,
        (BindingKind::RightClick, _) => Gesture::RightClick,
        (BindingKind::Hover, _) => Gesture::Hover,
        (BindingKind::Type(text), _) => Gesture::typing(text),
        (BindingKind::Choose(option), _) => Gesture::Select { option: option.clone() },
        (BindingKind::Key(key), _) => Gesture::key(key),
        (_, None) => Gesture::Click,
        (_, Some(field)) if field.checked.is_some_and(|is| event.value == [Scalar::Bool(is)]) => {
            return Ok(None);
        }
        (_, Some(field)) if field.checked.is_some() && event.kind == ValueType::Bool => Gesture::Click,
        (_, Some(field)) if field.can.contains(Abilities::SELECT) => {
            let mut options = field.field.iter().flat_map(|own| &own.options);
            let option = options.find(|option| NamePattern::new(&text).is_among(&[option]));
            let option = option.ok_or_else(|| format!("has no option {}", quoted(&text)))?;
            Gesture::Select { option: option.clone() }
        }
        (_, Some(field)) if field.can.contains(Abilities::TYPE) => Gesture::typing(text),
        (_, Some(field)) => {
            return Err(format!("has a {} there, which takes no {}", field.role.noun(), event.kind));
        }
    };
    Ok(Some(Action { gesture, target, onto: None }))
}

/// The first in the text. A comma may part thousands.
fn number_in(text: &str) -> Option<Scalar> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let digits: String =
        text[start..].chars().take_while(|c| c.is_ascii_digit() || ".,".contains(*c)).collect();
    let number = Scalar::decimal(digits.trim_end_matches(['.', ',']).replace(',', "").as_str())?;
    let is_negative = text[..start].trim_end_matches(['$', '€', '£']).ends_with(['-', '−']);
    Some(Scalar::Number(if is_negative { -number } else { number }))
}

/// What the app has in place of the value, if it has anything else.
fn mismatch(observed: &ObservedScreen, output: &ModelVariable, value: &[Scalar]) -> Option<String> {
    let (snapshot, binding, wanted) =
        (&observed.snapshot, output.binding.as_ref()?, plainly(&output.kind, value));
    let Some(control) = &binding.control else {
        let is_there = observed.name() == wanted || NamePattern::new(&wanted).is_among(&observed.titles());
        return (!is_there).then(|| format!("shows {}", quoted(observed.name())));
    };
    let Some(handle) = named(snapshot, control, |_| true) else {
        // What is false or empty is often not drawn.
        return (value != [Scalar::Bool(false)] && !wanted.is_empty())
            .then(|| format!("has no {}", quoted(control)));
    };
    let (widget, words) = (&snapshot[handle], |text: &str| text.split_whitespace().join(" "));
    // An id may be that of a wrapper, around several widgets.
    let wrapped: Vec<_> = snapshot.widgets().iter().filter(|own| has_id(own, control)).collect();
    let inner = match wrapped.len() {
        0 | 1 => snapshot.subtree(handle).skip(1).map(|(_, inner)| inner).collect(),
        _ => wrapped,
    };
    let inner: Vec<_> = inner.iter().map(|inner| inner.name.as_str()).collect();
    let shown = match widget.role.is_field() {
        true => words(&widget.value),
        false if inner.is_empty() => words(&widget.name),
        false => words(&inner.join(" ")),
    };
    let is_same = match &output.kind {
        ValueType::Bool => {
            let shown = widget.checked.map_or("shown".to_owned(), |truth| truth.to_string());
            let is_same = value == [Scalar::Bool(widget.checked.unwrap_or(true))];
            return (!is_same).then(|| format!("has it {shown}"));
        }
        ValueType::Int | ValueType::Real => number_in(&shown).as_slice() == value,
        ValueType::Text => shown == words(&wanted),
        _ => NamePattern::new(&wanted).is_among(&[&shown]),
    };
    (!is_same).then(|| format!("shows {}", quoted(&shown)))
}
