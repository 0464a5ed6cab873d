//! Clusters apps by the shapes of their models, as PUMA does. Names do not count, since two apps share none.
//!
//! The edit distance of two graphs takes exponential time. So the screens are paired at the least cost, each by its kind
//! and its numbers of edges alone (Riesen and Bunke), which gives a lower bound on it.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use pathfinding::prelude::{Matrix, kuhn_munkres_min};

use crate::Model;

/// Costs count half edges, since each edge has two ends. Adding a screen, or changing its kind, costs as much as an edge.
const SCREEN_COST: i64 = 2;

#[derive(Clone, Copy)]
struct ScreenShape {
    is_dialog: bool,
    entering: i64,
    leaving: i64,
}

/// The graph of an app's screens, without its names.
pub struct ModelShape(Vec<ScreenShape>);

/// The cost of turning one screen into another. A missing one is added or removed.
fn edit_cost(one: Option<&ScreenShape>, other: Option<&ScreenShape>) -> i64 {
    match (one, other) {
        (Some(one), Some(other)) => {
            let edges = (one.entering - other.entering).abs() + (one.leaving - other.leaving).abs();
            edges + SCREEN_COST * i64::from(one.is_dialog != other.is_dialog)
        }
        _ => one.or(other).map_or(0, |only| SCREEN_COST + only.entering + only.leaving),
    }
}

impl ModelShape {
    pub fn of(model: &Model) -> Self {
        let steps = model.states.values().flat_map(|state| {
            let own = state.transitions.iter().filter(|(_, transition)| !transition.step.gesture.is_jump());
            own.map(|((_, to), _)| (state.screen, model.states[to].screen))
        });
        let edges: BTreeSet<_> = steps.filter(|(from, to)| from != to).collect();
        let (leaving, entering) =
            (edges.iter().counts_by(|edge| edge.0), edges.iter().counts_by(|edge| edge.1));
        let shapes = model.screens.iter().map(|(id, screen)| {
            let [entering, leaving] =
                [&entering, &leaving].map(|counts| counts.get(id).map_or(0, |&count| count as i64));
            ScreenShape { is_dialog: screen.is_dialog, entering, leaving }
        });
        Self(shapes.collect())
    }

    /// The cost of the edits, as a share of the cost of building the larger graph, and at most 1.
    pub fn distance(&self, other: &Self) -> f64 {
        let size = self.0.len().max(other.0.len());
        let costs =
            Matrix::from_fn(size, size, |(row, column)| edit_cost(self.0.get(row), other.0.get(column)));
        let whole = |shape: &Self| shape.0.iter().map(|screen| edit_cost(Some(screen), None)).sum::<i64>();
        (kuhn_munkres_min(&costs).0 as f64 / whole(self).max(whole(other)).max(1) as f64).min(1.0)
    }
}

/// Joins the two nearest clusters until the mean distance between their members is over `most`.
pub fn cluster_by_distance(distances: &[Vec<f64>], most: f64) -> Vec<Vec<usize>> {
    let mut clusters = (0..distances.len()).map(|member| vec![member]).collect_vec();
    loop {
        let mean = |one: &[usize], other: &[usize]| {
            iproduct!(one, other).map(|(&a, &b)| distances[a][b]).sum::<f64>()
                / (one.len() * other.len()) as f64
        };
        let pairs = iproduct!(0..clusters.len(), 0..clusters.len()).filter(|(one, other)| one < other);
        let apart = pairs.map(|(one, other)| (mean(&clusters[one], &clusters[other]), one, other));
        let Some((_, one, other)) = apart.filter(|pair| pair.0 <= most).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return clusters;
        };
        let joined = clusters.remove(other);
        clusters[one].extend(joined);
        clusters[one].sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A window that opens this many dialogs.
    fn editor(dialogs: i64) -> ModelShape {
        let dialog = ScreenShape { is_dialog: true, entering: 1, leaving: 1 };
        let main = ScreenShape { is_dialog: false, entering: dialogs, leaving: dialogs };
        ModelShape([main].into_iter().chain((0..dialogs).map(|_| dialog)).collect())
    }

    /// Pages that all link to each other.
    fn site(pages: i64) -> ModelShape {
        ModelShape(vec![
            ScreenShape { is_dialog: false, entering: pages - 1, leaving: pages - 1 };
            pages as usize
        ])
    }

    #[test]
    fn apps_of_one_shape_cluster_though_their_sizes_differ_a_little() {
        let apps = [editor(8), site(7), editor(9), site(8), editor(40)];
        let distances =
            apps.iter().map(|one| apps.iter().map(|other| one.distance(other)).collect_vec()).collect_vec();
        assert_eq!((distances[0][0], distances[0][2], distances[2][0]), (0.0, 6.0 / 56.0, 6.0 / 56.0));
        assert_eq!(cluster_by_distance(&distances, 0.3), [vec![0, 2], vec![1, 3], vec![4]]);
    }
}
