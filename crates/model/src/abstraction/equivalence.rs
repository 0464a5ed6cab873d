//! Defines the rules by which two snapshots of one screen count as one state.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statewalk_ui::text::mask;
use statewalk_ui::{Abilities, Digest, Role, Snapshot, Widget};

use crate::{ScreenId, StateId, WidgetIdentity};

/// This is the threshold that PUMA uses.
const LEAST_COSINE: f64 = 0.95;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[derive(strum::EnumString, strum::VariantNames)]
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
type RoleCounts = BTreeMap<(Role, u16), usize>;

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

    pub(crate) fn signature(self, snapshot: &Snapshot, identities: &[WidgetIdentity]) -> StateSignature {
        let shown = snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered);
        let typed = |widget: &Widget| Digest::of(widget.role.noun()).text(&widget.hint);
        StateSignature::Exact(match self {
            Self::Adaptive => {
                // Covered controls count under a dialog, since closing the dialog returns to them.
                let is_dialog = snapshot.modal().is_some();
                let counts = |widget: &Widget| widget.is_control() && (is_dialog || !widget.covered);
                let kinds = snapshot.iter().filter(|(_, widget)| counts(widget)).map(|(handle, widget)| {
                    identities[handle.0].pattern.and(condition(widget)).number(widget.covered.into())
                });
                multiset_digest(kinds, 2)
            }
            Self::Ids => multiset_digest(shown.map(|(_, widget)| typed(widget)), 1),
            Self::Properties => {
                let properties = shown.map(|(handle, widget)| {
                    let takes_text = widget.can.contains(Abilities::TYPE);
                    let flags = [widget.disabled, takes_text, widget.checked == Some(true), widget.selected];
                    // In a list, only the kinds of widget count, and not their data.
                    let label = if identities[handle.0].repeats { "" } else { &widget.name };
                    typed(widget).text(label).bytes(&flags.map(u8::from))
                });
                multiset_digest(properties, 1)
            }
            Self::Cosine => {
                let counts = shown.counts_by(|(_, widget)| (widget.role, widget.depth));
                return StateSignature::Vector(counts.into_iter().collect());
            }
            Self::Bounds => {
                let boxes = snapshot.usable().map(|(_, widget)| widget.bounds.unwrap_or_default());
                let digest =
                    |sides: [i32; 4]| Digest::default().bytes(sides.map(i32::to_le_bytes).as_flattened());
                multiset_digest(boxes.map(digest), 1)
            }
        })
    }
}

/// Hashes each distinct item with how often it occurs, counting no higher than `most`.
pub(crate) fn multiset_digest(items: impl Iterator<Item = Digest>, most: u64) -> Digest {
    let counted = items.sorted_unstable().dedup_with_count();
    counted.fold(Digest::default(), |all, (count, item)| all.and(item).number(most.min(count as u64)))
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
    pub fn state(&mut self, screen: ScreenId, state_signature: &StateSignature) -> StateId {
        StateId(match state_signature {
            StateSignature::Exact(digest) => screen.0.and(*digest),
            StateSignature::Vector(vector) => {
                let founders = self.founders.entry(screen).or_default();
                let is_near = |founder| founder == vector || cosine(founder, vector) >= LEAST_COSINE;
                let number = founders.iter().position(is_near).unwrap_or_else(|| {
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
        a.iter().filter_map(|(key, &count)| Some((count * b.get(key)?) as f64)).sum()
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}
