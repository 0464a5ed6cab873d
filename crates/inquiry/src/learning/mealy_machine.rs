//! An app as a Mealy machine, through any driver. An input is a step. Its output is what is then shown that the start
//! did not show, and any failure.

use std::collections::HashMap;

use itertools::Itertools;
use statewalk_engine::Session;
use statewalk_learn::active::{AND, InputId, StopReason, SystemResponse, SystemUnderLearning};
use statewalk_model::{Event, ObservedScreen, OfferedAction, offers};
use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Digest, Failure, Gesture, Handle, Wildcard};

use super::{MayBegin, UNAVAILABLE, describe, failed, restart};

/// The rest of an output is given as a digest.
const MOST_PARTS: usize = 4;

/// Each pattern is held against a step's or a widget's words, and against `#` and its id.
#[derive(Clone, Debug, Default)]
pub struct InputsAndOutputs {
    /// With none, the inputs are all that the start offers.
    pub inputs: Vec<String>,
    /// With none, all is observed, with numbers left out.
    pub observed: Vec<Wildcard>,
    pub left_out: Vec<Wildcard>,
}

pub struct AppAsMealyMachine<'s, 'a> {
    session: &'s mut Session<'a>,
    interface: InputsAndOutputs,
    may_begin: MayBegin<'s>,
    /// What the start shows.
    start: Vec<String>,
    start_name: String,
    /// An input always types the same.
    typed: HashMap<InputId, Gesture>,
    /// The patterns that have matched no widget so far.
    unmatched: Vec<Wildcard>,
    was_offered: Vec<bool>,
}

fn name(observed: &ObservedScreen, offer: &OfferedAction) -> String {
    Event::new(observed, &offer.action, offer.class).to_string()
}

impl<'s, 'a> AppAsMealyMachine<'s, 'a> {
    pub fn new(
        session: &'s mut Session<'a>,
        mut interface: InputsAndOutputs,
        may_begin: MayBegin<'s>,
    ) -> Result<Self, StopReason> {
        session.reset().map_err(failed)?;
        let observed = session.observed();
        if interface.inputs.is_empty()
            && let Some(observed) = &observed
        {
            let allowed = offers(observed).into_iter().filter(|offer| session.allows(&offer.action));
            let usable = allowed.filter(|offer| offer.action.gesture != Gesture::CloseWindow);
            interface.inputs = usable.map(|offer| name(observed, &offer)).unique().collect();
        }
        let mut subject = Self {
            start_name: observed.map(|observed| mask(observed.name())).unwrap_or_default(),
            unmatched: [&interface.observed[..], &interface.left_out].concat(),
            was_offered: vec![false; interface.inputs.len()],
            start: Vec::new(),
            typed: HashMap::new(),
            session,
            interface,
            may_begin,
        };
        subject.start = subject.shown();
        Ok(subject)
    }

    /// The inputs and patterns that never matched anything, which may be misspelt.
    pub fn idle_patterns(&self) -> impl Iterator<Item = &str> {
        let inputs = self.interface.inputs.iter().zip(&self.was_offered).filter(|(_, was)| !**was);
        inputs.map(|(name, _)| name.as_str()).chain(self.unmatched.iter().map(|pattern| pattern.0.as_str()))
    }

    fn shown(&mut self) -> Vec<String> {
        let Some(observed) = self.session.observed() else { return vec!["the app has stopped".to_owned()] };
        let InputsAndOutputs { observed: watched, left_out, .. } = &self.interface;
        let part = |handle: Handle| {
            let exact = describe(&observed, handle, str::to_owned)?;
            let around = || [handle].into_iter().chain(observed.snapshot.ancestors(handle));
            let ids = || around().flat_map(|own| observed.snapshot[own].given_ids());
            let fits = |pattern: &Wildcard| {
                pattern.matches(&exact)
                    || (pattern.0.starts_with('#') && ids().any(|id| pattern.matches(&format!("#{id}"))))
            };
            self.unmatched.retain(|pattern| !fits(pattern));
            let said = match watched.iter().any(fits) {
                _ if left_out.iter().any(fits) => return None,
                true => exact.clone(),
                false if watched.is_empty() => describe(&observed, handle, mask)?,
                false => return None,
            };
            Some(if observed.snapshot[handle].disabled { said + " disabled" } else { said })
        };
        observed.snapshot.top().map(|(handle, _)| handle).filter_map(part).collect()
    }

    fn output(&self, state: &[String], failures: &[Failure]) -> String {
        let mut parts: Vec<_> =
            failures.iter().map(|failure| format!("{}: {}", failure.kind, mask(&failure.message))).collect();
        let name = self.session.observed().map(|observed| mask(observed.name())).unwrap_or_default();
        let is_elsewhere = name != self.start_name && self.interface.observed.is_empty();
        if is_elsewhere {
            parts.push(format!("on \"{name}\""));
        }
        let new = state.iter().filter(|part| !self.start.contains(part));
        let gone = self.start.iter().filter(|part| !state.contains(part));
        let is_replaced =
            |part: &str| new.clone().any(|other| other.starts_with(part) || part.starts_with(other));
        let gone = gone.filter(|part| !is_elsewhere && !is_replaced(part)).map(|part| format!("no {part}"));
        for part in new.clone().cloned().chain(gone) {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        let rest = parts.split_off(MOST_PARTS.min(parts.len()));
        if !rest.is_empty() {
            parts.push(format!("{} more ({})", rest.len(), Digest::of(&rest.concat())));
        }
        if parts.is_empty() { "nothing".to_owned() } else { one_line(&parts.join(AND), 2000) }
    }

    /// Returns the failures, or nothing if the input is not on offer.
    fn take(&mut self, input: InputId) -> Result<Option<Vec<Failure>>, StopReason> {
        let Some(observed) = self.session.observed() else { return Ok(None) };
        let wanted = &self.interface.inputs[input];
        let pattern = Wildcard(wanted.clone());
        let rank = |offer: &OfferedAction| {
            let (name, target) = (name(&observed, offer), offer.action.target);
            let is_named = target.is_some_and(|target| {
                let widget = &observed.snapshot[target];
                widget.name == *wanted || widget.given_ids().any(|id| wanted.strip_prefix('#') == Some(id))
            });
            [name == *wanted, is_named, pattern.matches(&name)].iter().position(|&fits| fits)
        };
        let ranked = offers(&observed).into_iter().filter_map(|offer| Some((rank(&offer)?, offer)));
        let best = ranked.min_by_key(|(rank, _)| *rank);
        let Some((_, OfferedAction { mut action, class, .. })) = best else { return Ok(None) };
        if let (Gesture::Type { .. }, Some(field)) = (&action.gesture, action.target) {
            let typing = || self.session.typing(&observed, field, class);
            action.gesture = self.typed.entry(input).or_insert_with(typing).clone();
        }
        self.was_offered[input] = true;
        let seen = self.session.act(&action, class).map_err(failed)?;
        Ok((!seen.refused).then_some(seen.failures))
    }
}

impl SystemUnderLearning for AppAsMealyMachine<'_, '_> {
    fn inputs(&self) -> &[String] {
        &self.interface.inputs
    }

    fn reset(&mut self) -> Result<Vec<String>, StopReason> {
        restart(self.session, self.may_begin)?;
        let state = self.shown();
        Ok(vec![as_state(self.output(&state, &[]))])
    }

    fn step(&mut self, input: InputId) -> Result<SystemResponse, StopReason> {
        let (failures, shown) = (self.take(input)?, self.shown());
        let output =
            failures.as_ref().map_or(UNAVAILABLE.to_owned(), |failures| self.output(&shown, failures));
        let state = vec![as_state(self.output(&shown, &[]))];
        Ok(SystemResponse { output, state, is_refused: failures.is_none() })
    }
}

fn as_state(output: String) -> String {
    if output == "nothing" { "as at the start".to_owned() } else { output }
}
