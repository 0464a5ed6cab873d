//! Applies a person's corrections and additions to the learned domain.
//!
//! An unchanged action goes on learning. A changed one stays as it is written, and gains only the effects on what the
//! goal asks. An action that was taken out is not used.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use statewalk_diagnostic::{Diagnostic, did_you_mean};
use statewalk_pddl::{Action, Domain, Effect, Problem};

use super::domain::{ActionOrigin, LearnedDomain};
use super::names::VARIANT;

pub struct DomainEdits {
    /// The person's domain, without its unchanged actions.
    domain: Domain,
    problem: Option<Problem>,
    /// The learned actions that were changed or taken out.
    replaced: HashSet<String>,
}

fn stem(name: &str) -> &str {
    name.split(VARIANT).next().unwrap_or(name)
}

fn effects(action: &Action) -> &[Effect] {
    match &action.effect {
        Effect::And(effects) => effects,
        one => std::slice::from_ref(one),
    }
}

impl DomainEdits {
    /// `places` are the spans of the actions' names. A problem gives the start, and its goal is not used.
    pub fn new(
        mut domain: Domain,
        places: &[Range<usize>],
        problem: Option<Problem>,
        learned: &LearnedDomain,
    ) -> Result<Self, Diagnostic> {
        if !domain.functions.is_empty() || !domain.derivations.is_empty() {
            return Err(Diagnostic::new(
                0..0,
                "with --goal, a domain may have no `:functions` and no `:derived`",
            ));
        }
        let actions = learned.domain.actions.iter().zip(&learned.origins);
        let own: HashMap<_, _> = actions.map(|each| (each.0.name.as_str(), each)).collect();
        let mut stems = domain.actions.iter().map(|action| stem(&action.name)).zip(places);
        if let Some((name, place)) = stems.find(|(name, _)| !own.contains_key(name)) {
            let likely = did_you_mean(name, own.keys().copied(), '`');
            let cause = format!("the run has no event `{name}`, so the action cannot be taken on the app");
            return Err(Diagnostic::new(place.clone(), cause + &likely));
        }
        let is_as_learned = |action: &Action| {
            own.get(action.name.as_str()).is_some_and(|(learned, origin)| {
                let all = effects(learned);
                action.precondition == learned.precondition
                    && [all, &all[..all.len() - origin.of_goal]].contains(&effects(action))
            })
        };
        let kept: HashSet<_> =
            domain.actions.extract_if(.., |action| is_as_learned(action)).map(|action| action.name).collect();
        let replaced =
            own.keys().filter(|name| !kept.contains(stem(name))).map(|name| stem(name).to_owned()).collect();
        Ok(Self { domain, problem, replaced })
    }

    pub fn apply(&self, written: LearnedDomain) -> LearnedDomain {
        let LearnedDomain { mut domain, mut init, origins } = written;
        let learned: Vec<_> = std::mem::take(&mut domain.actions).into_iter().zip(origins).collect();
        let mut all = learned.clone();
        all.retain(|(action, _)| !self.replaced.contains(stem(&action.name)));
        for given in &self.domain.actions {
            let same = learned.iter().filter(|(action, _)| stem(&action.name) == stem(&given.name));
            for (action, origin) in same.filter(|(_, origin)| !origin.is_hope) {
                let of_goal = &effects(action)[effects(action).len() - origin.of_goal..];
                let effect = Effect::And([effects(given), of_goal].concat());
                all.push((Action { effect, ..given.clone() }, ActionOrigin { of_goal: 0, ..*origin }));
            }
        }
        domain.types.extend_from_slice(&self.domain.types);
        domain.constants.extend_from_slice(&self.domain.constants);
        if let Some(problem) = &self.problem {
            let known: HashSet<_> = self.domain.constants.iter().map(|each| &each.name).collect();
            init.retain(|atom| atom.terms.iter().any(|term| !known.contains(term)));
            init.extend_from_slice(&problem.init);
            domain.constants.extend_from_slice(&problem.objects);
        }
        let (actions, origins) = all.into_iter().unzip();
        LearnedDomain { domain: Domain { actions, ..domain }, init, origins }
    }
}
