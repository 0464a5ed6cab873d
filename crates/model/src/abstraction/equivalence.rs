//! Defines the rules by which two snapshots of one screen count as one state.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use statewalk_ui::text::mask;
use statewalk_ui::{Abilities, Digest, Role, Snapshot, Widget};

use crate::{ScreenId, StateId, WidgetIdentity};

/// This is the threshold that PUMA uses.
const LEAST_COSINE: f64 = 0.95;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StateEquivalence {
    /// Equal kinds of control in equal condition, and split further where that mispredicts.
    #[default]
    Adaptive,
    /// MobiGUITAR: equal ids and types of widget.
    Ids,
    /// AutoBlackTest: equal types, ids, labels and conditions of widget, whatever has been typed.
    Properties,
    /// PUMA: nearly parallel vectors that count each type of widget at each depth.
    Cosine,
    /// SwiftHand: equal boxes of enabled controls, and split by history where that mispredicts.
    Bounds,
}

/// Counts the widgets of each role at each depth.
type RoleCounts = BTreeMap<(Role, u16), u32>;

/// What an equivalence looks at in one snapshot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum StateSignature {
    Exact(Digest),
    Vector(RoleCounts),
}

impl StateEquivalence {
    /// Whether the driver must tell where each control is.
    pub fn needs_bounds(self) -> bool {
        self == Self::Bounds
    }

    pub(crate) fn state_signature(
        self,
        snapshot: &Snapshot,
        identities: &[WidgetIdentity],
    ) -> StateSignature {
        let shown = || snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered);
        let typed = |widget: &Widget| Digest::of(widget.role.noun()).text(&widget.hint);
        match self {
            Self::Adaptive => {
                // Covered controls count under a dialog, since closing the dialog returns to them.
                let is_dialog = snapshot.modal().is_some();
                let controls = snapshot
                    .iter()
                    .filter(|(_, widget)| widget.is_control() && (is_dialog || !widget.covered));
                let kinds = controls.map(|(handle, widget)| {
                    identities[handle.0].pattern.and(condition(widget)).number(widget.covered.into())
                });
                StateSignature::Exact(multiset_digest(kinds, 2))
            }
            Self::Ids => StateSignature::Exact(multiset_digest(shown().map(|(_, widget)| typed(widget)), 1)),
            Self::Properties => {
                let properties = |(handle, widget): (statewalk_ui::Handle, &Widget)| {
                    let flags = [
                        widget.disabled,
                        widget.can.contains(Abilities::TYPE),
                        widget.checked == Some(true),
                        widget.selected,
                    ];
                    // In a list, only the kinds of widget count, and not their data.
                    let label = if identities[handle.0].repeats { "" } else { &widget.name };
                    typed(widget).text(label).bytes(&flags.map(u8::from))
                };
                StateSignature::Exact(multiset_digest(shown().map(properties), 1))
            }
            Self::Cosine => {
                StateSignature::Vector(shown().fold(BTreeMap::new(), |mut vector, (_, widget)| {
                    *vector.entry((widget.role, widget.depth)).or_default() += 1;
                    vector
                }))
            }
            Self::Bounds => {
                let boxes = snapshot.usable().map(|(_, widget)| widget.bounds.unwrap_or_default());
                StateSignature::Exact(multiset_digest(
                    boxes.map(|sides| Digest::default().bytes(sides.map(i32::to_le_bytes).as_flattened())),
                    1,
                ))
            }
        }
    }
}

/// Hashes each distinct item with how often it occurs, counting no higher than `most`.
pub(crate) fn multiset_digest(items: impl Iterator<Item = Digest>, most: u64) -> Digest {
    let mut items: Vec<Digest> = items.collect();
    items.sort_unstable();
    items
        .chunk_by(Digest::eq)
        .fold(Digest::default(), |all, equal| all.and(equal[0]).number(most.min(equal.len() as u64)))
}

pub(crate) fn condition(widget: &Widget) -> Digest {
    let flags = [
        widget.disabled,
        widget.checked == Some(true),
        widget.expanded == Some(true),
        widget.selected,
        !widget.value.is_empty(),
        !widget.value.is_empty() && widget.field.as_ref().is_some_and(|field| field.invalid),
    ];
    let value =
        if widget.role == Role::Select { Digest::of(&mask(&widget.value)) } else { shape(&widget.value) };
    value.bytes(&flags.map(u8::from))
}

/// Hashes the kinds of character in a value, since a form accepts or refuses it by those. The exact text is made up
/// anew each time, and so predicts nothing.
fn shape(value: &str) -> Digest {
    let kinds: [fn(char) -> bool; 4] = [char::is_alphabetic, |c| c == '@', |c| c == '<', |c| !c.is_ascii()];
    Digest::default().bytes(&kinds.map(|kind| u8::from(value.contains(kind))))
}

/// Gives each signature its state. A vector joins the first class that it is near, so the order matters.
#[derive(Default)]
pub(crate) struct StateClasses {
    founders: HashMap<ScreenId, Vec<RoleCounts>>,
}

impl StateClasses {
    /// Builds the classes from sorted signatures, so that the order of the trace does not matter.
    pub fn of(all: BTreeSet<(ScreenId, &StateSignature)>) -> Self {
        let mut classes = Self::default();
        for (screen, state_signature) in all {
            classes.state(screen, state_signature);
        }
        classes
    }

    pub fn state(&mut self, screen: ScreenId, state_signature: &StateSignature) -> StateId {
        StateId(match state_signature {
            StateSignature::Exact(digest) => screen.0.and(*digest),
            StateSignature::Vector(vector) => {
                let founders = self.founders.entry(screen).or_default();
                let near = founders
                    .iter()
                    .position(|founder| founder == vector || cosine(founder, vector) >= LEAST_COSINE);
                let number = near.unwrap_or_else(|| {
                    founders.push(vector.clone());
                    founders.len() - 1
                });
                screen.0.number(number as u64)
            }
        })
    }
}

fn cosine(a: &RoleCounts, b: &RoleCounts) -> f64 {
    let dot = |a: &RoleCounts, b: &RoleCounts| -> f64 {
        a.iter().filter_map(|(key, &count)| Some(f64::from(count) * f64::from(*b.get(key)?))).sum()
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}
