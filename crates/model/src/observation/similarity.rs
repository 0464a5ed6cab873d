//! Recognises a control that has changed its name or moved, by a weighted sum of what it has kept.

use serde::{Deserialize, Serialize};
use statewalk_ui::Handle;

use crate::ObservedScreen;

/// What each likeness counts for. Widgets of different roles are never alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(rename = "Weights")]
pub struct SimilarityWeights {
    pub name: f64,
    pub test_id: f64,
    pub ancestors: f64,
    /// Standing between the same neighbours.
    pub place: f64,
    /// The least sum at which two widgets are one control.
    pub threshold: f64,
}

impl Default for SimilarityWeights {
    fn default() -> Self {
        Self { name: 0.4, test_id: 0.4, ancestors: 0.2, place: 0.3, threshold: 0.5 }
    }
}

impl SimilarityWeights {
    /// Returns the candidate in `after` that is most like `old`, if any is alike enough.
    pub(crate) fn best_match(
        &self,
        before: &ObservedScreen,
        old: Handle,
        after: &ObservedScreen,
        candidates: &[Handle],
    ) -> Option<Handle> {
        let scored = candidates.iter().map(|&new| (self.score(before, old, after, new), new));
        let alike = scored.filter(|(score, _)| *score >= self.threshold);
        alike.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, new)| new)
    }

    fn score(&self, before: &ObservedScreen, old: Handle, after: &ObservedScreen, new: Handle) -> f64 {
        let (was, is) = (&before.snapshot[old], &after.snapshot[new]);
        if was.role != is.role {
            return 0.0;
        }
        let neighbours = |observed: &ObservedScreen, handle: Handle| {
            [handle.0.wrapping_sub(1), handle.0 + 1]
                .map(|index| observed.identities.get(index).map(|identity| identity.label))
        };
        let likenesses = [
            (self.name, before.identity(old).label == after.identity(new).label),
            (self.test_id, !was.hint.is_empty() && was.hint == is.hint),
            (self.ancestors, before.identity(old).context == after.identity(new).context),
            (self.place, neighbours(before, old) == neighbours(after, new)),
        ];
        likenesses.iter().filter(|(_, alike)| *alike).map(|(weight, _)| weight).sum()
    }
}
