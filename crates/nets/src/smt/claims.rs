//! States what is to be proved of one model, or of two side by side: that something holds whenever they are at rest.

use indexmap::IndexMap;
use itertools::Itertools;

use super::encoding::{self, SymbolicMarking, same};
use super::script::{SmtScript, all, not};
use super::session::SymbolicEvent;
use super::terms::ExprEncoder;
use super::{PropertyResult, PropertyVerdict};
use crate::fill::{FillModel, ModelProperty, ModelVariable, ValueType, WidgetEvent};
use crate::reference::{FlatNet, FlatPlace, NetSimulator};

pub enum ProofObligation<'m> {
    /// For a goal, the claim is that it is never reached.
    Property(&'m ModelProperty),
    /// The two models agree on these variables and outputs.
    Agreement(Vec<&'m ModelVariable>),
    /// The two models agree on a token that waits. The user does not ask for this, but it may help another proof.
    Lemma([usize; 2]),
}

pub struct VerificationProblem<'m> {
    pub(super) sides: Vec<FlatNet<'m>>,
    /// The widgets of any side.
    pub(super) widgets: Vec<(&'m str, &'m ValueType)>,
    pub(super) claims: Vec<ProofObligation<'m>>,
}

fn widgets(model: &FillModel) -> impl Iterator<Item = (&str, &ValueType)> {
    model.declarations.inputs.iter().map(|widget| (widget.name.as_str(), &widget.kind))
}

impl<'m> VerificationProblem<'m> {
    pub fn of(model: &'m FillModel) -> Self {
        let claims = model.declarations.properties.iter().map(ProofObligation::Property).collect();
        Self { sides: vec![FlatNet::new(model)], widgets: widgets(model).collect(), claims }
    }

    /// Gives both models the same events, and compares the variables and outputs that they have in common.
    pub fn against(model: &'m FillModel, old: &'m FillModel) -> Result<Self, String> {
        let mut all: IndexMap<_, _> = widgets(model).collect();
        if let Some((name, _)) = widgets(old).find(|&(name, kind)| *all.entry(name).or_insert(kind) != kind) {
            return Err(format!("the widget `{name}` has another type in each model"));
        }
        let shared: Vec<_> = model.declarations.shared_with(&old.declarations).collect();
        if shared.is_empty() {
            return Err("no variable or output has the same name and type in both models".to_owned());
        }
        let (sides, mut claims) =
            (vec![FlatNet::new(model), FlatNet::new(old)], vec![ProofObligation::Agreement(shared)]);
        for (ours, place) in sides[0].places.iter().enumerate().skip(model.nets[0].places.len()) {
            let is_same = |other: &FlatPlace<'_>| (&other.name, other.kind) == (&place.name, place.kind);
            if sides[0].is_state(ours)
                && let Some(other) = sides[1].places.iter().position(is_same)
            {
                claims.push(ProofObligation::Lemma([ours, other]));
            }
        }
        Ok(Self { sides, widgets: all.into_iter().collect(), claims })
    }

    /// Picks the logic of SMT-LIB that one step needs. cvc5 is many times faster when it is told the narrow one.
    pub(super) fn logic(&self) -> &'static str {
        let mut script = SmtScript::default();
        let inputs = self.inputs(&mut script, "");
        let after = |side| {
            let before = encoding::unknown(side, &mut script, "");
            encoding::after(side, &mut script, "", &before, "event", &inputs)
        };
        let state: Vec<_> = self.sides.iter().map(after).collect();
        for claim in &self.claims {
            self.formula(claim, &mut script, "", &state);
        }
        if script.needs_full_logic { "ALL" } else { "QF_LIA" }
    }

    /// Declares a value for each widget.
    pub(super) fn inputs(&self, script: &mut SmtScript, scope: &str) -> Vec<SymbolicEvent> {
        let input = |&(name, kind): &(&str, &ValueType)| SymbolicEvent {
            widget: name.to_owned(),
            kind: kind.clone(),
            symbols: script.declare_value(name, scope, kind),
        };
        self.widgets.iter().map(input).collect()
    }

    pub(super) fn formula(
        &self,
        claim: &ProofObligation<'_>,
        script: &mut SmtScript,
        scope: &str,
        state: &[SymbolicMarking],
    ) -> String {
        let token = |side: usize, name: &str| &state[side][self.sides[side].place_of(name)];
        match claim {
            ProofObligation::Property(property) => {
                let variable = |name: &str| token(0, name).value.clone();
                let holds = ExprEncoder { script, scope, variable: &variable }.formula(&property.condition);
                if property.is_goal { not(&holds) } else { holds }
            }
            ProofObligation::Agreement(shared) => {
                all(shared.iter().map(|var| same(token(0, &var.name), token(1, &var.name))))
            }
            ProofObligation::Lemma([ours, other]) => same(&state[0][*ours], &state[1][*other]),
        }
    }

    /// Whether the simulator takes these events, and the claim then fails.
    pub(super) fn is_violated_by(&self, claim: &ProofObligation<'_>, events: &[WidgetEvent]) -> bool {
        let mut simulators: Vec<_> = self.sides.iter().map(|side| NetSimulator::new(side.model)).collect();
        let is_taken = |event| {
            simulators.iter_mut().map(|side| side.perform(event)).filter(|is_taken| *is_taken).count() > 0
        };
        events.iter().all(is_taken)
            && match claim {
                ProofObligation::Property(property) => {
                    simulators[0].holds(&property.condition) == property.is_goal
                }
                ProofObligation::Agreement(shared) => {
                    shared.iter().any(|var| simulators[0].value(&var.name) != simulators[1].value(&var.name))
                }
                ProofObligation::Lemma(_) => true,
            }
    }
}

/// What is known of a claim.
pub enum ProofStatus {
    Holds,
    Violated(Vec<WidgetEvent>),
    HoldsUpTo(usize),
    Unknown,
}

impl ProofObligation<'_> {
    pub fn result_of(&self, status: ProofStatus, reason: String) -> Option<PropertyResult> {
        let (property, is_goal) = match self {
            Self::Property(property) => (property.name.clone(), property.is_goal),
            Self::Agreement(shared) => {
                let mut names = shared.iter().map(|variable| &variable.name);
                (format!("the same as before: {}", names.join(", ")), false)
            }
            Self::Lemma(_) => return None,
        };
        let verdict = match (&status, is_goal) {
            (ProofStatus::Holds, false) | (ProofStatus::Violated(_), true) => PropertyVerdict::Proved,
            (ProofStatus::Holds, true) | (ProofStatus::Violated(_), false) => PropertyVerdict::Violated,
            (ProofStatus::HoldsUpTo(depth), false) => PropertyVerdict::NoViolationUpTo(*depth),
            (ProofStatus::HoldsUpTo(_), true) | (ProofStatus::Unknown, _) => PropertyVerdict::Unknown,
        };
        let path = if let ProofStatus::Violated(events) = status { Some(events) } else { None };
        Some(PropertyResult { property, is_goal, verdict, reason, path })
    }
}
