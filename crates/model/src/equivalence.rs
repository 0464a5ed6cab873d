//! The rules by which two snapshots of one screen are one state.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use statewalk_ui::text::mask;
use statewalk_ui::{Abilities, Digest, Role, Snapshot, Widget};

use crate::{Identity, ScreenId, StateId};

/// PUMA's threshold.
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
pub enum Equivalence {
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

/// How many widgets there are of each role at each depth.
type Vector = BTreeMap<(Role, u16), u32>;

/// What an equivalence looks at in one snapshot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Essence {
    Exact(Digest),
    Vector(Vector),
}

impl Equivalence {
    /// Whether the driver must tell where each control is.
    pub fn needs_bounds(self) -> bool {
        self == Self::Bounds
    }

    pub(crate) fn essence(self, snapshot: &Snapshot, identities: &[Identity]) -> Essence {
        let shown = || snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered);
        let typed = |widget: &Widget| Digest::of(widget.role.noun()).text(&widget.hint);
        match self {
            Self::Adaptive => {
                // Closing a dialog returns to what is under it.
                let is_dialog = snapshot.modal().is_some();
                let controls = snapshot
                    .iter()
                    .filter(|(_, widget)| widget.is_control() && (is_dialog || !widget.covered));
                let kinds = controls.map(|(handle, widget)| {
                    identities[handle.0].pattern.and(condition(widget)).number(widget.covered.into())
                });
                Essence::Exact(census(kinds, 2))
            }
            Self::Ids => Essence::Exact(census(shown().map(|(_, widget)| typed(widget)), 1)),
            Self::Properties => {
                let properties = |(handle, widget): (statewalk_ui::Handle, &Widget)| {
                    let flags = [
                        widget.disabled,
                        widget.can.contains(Abilities::TYPE),
                        widget.checked == Some(true),
                        widget.selected,
                    ];
                    // Of a list only its kinds of widget count, and not its data.
                    let label = if identities[handle.0].repeats { "" } else { &widget.name };
                    typed(widget).text(label).bytes(&flags.map(u8::from))
                };
                Essence::Exact(census(shown().map(properties), 1))
            }
            Self::Cosine => Essence::Vector(shown().fold(BTreeMap::new(), |mut vector, (_, widget)| {
                *vector.entry((widget.role, widget.depth)).or_default() += 1;
                vector
            })),
            Self::Bounds => {
                let boxes = snapshot.usable().map(|(_, widget)| widget.bounds.unwrap_or_default());
                Essence::Exact(census(
                    boxes.map(|sides| Digest::default().bytes(sides.map(i32::to_le_bytes).as_flattened())),
                    1,
                ))
            }
        }
    }
}

/// Each distinct item, with how many there are of it up to `most`.
pub(crate) fn census(items: impl Iterator<Item = Digest>, most: u64) -> Digest {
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

/// Which kinds of character a value has: a form is accepted or refused by them. Its exact text is made up anew
/// each time, and so predicts nothing.
fn shape(value: &str) -> Digest {
    let kinds: [fn(char) -> bool; 4] = [char::is_alphabetic, |c| c == '@', |c| c == '<', |c| !c.is_ascii()];
    Digest::default().bytes(&kinds.map(|kind| u8::from(value.contains(kind))))
}

/// Gives each essence its state. A vector joins the first that it is near, so their order counts.
#[derive(Default)]
pub(crate) struct Classes {
    founders: HashMap<ScreenId, Vec<Vector>>,
}

impl Classes {
    /// The classes that these give in a fixed order.
    pub fn of(all: BTreeSet<(ScreenId, &Essence)>) -> Self {
        let mut classes = Self::default();
        for (screen, essence) in all {
            classes.state(screen, essence);
        }
        classes
    }

    pub fn state(&mut self, screen: ScreenId, essence: &Essence) -> StateId {
        StateId(match essence {
            Essence::Exact(digest) => screen.0.and(*digest),
            Essence::Vector(vector) => {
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

fn cosine(a: &Vector, b: &Vector) -> f64 {
    let dot = |a: &Vector, b: &Vector| -> f64 {
        a.iter().filter_map(|(key, &count)| Some(f64::from(count) * f64::from(*b.get(key)?))).sum()
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}
