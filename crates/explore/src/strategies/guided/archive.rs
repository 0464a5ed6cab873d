//! The paths that reached something new which no screen shows, kept to go back to on a stall (after Go-Explore).
//!
//! The graph knows a node by its moves. A new request or new code on a known node tells of state that the
//! graph cannot see, and so cannot find the way to again.

use std::collections::VecDeque;

use super::graph::{RouteStep, ScreenMoveId};

/// A longer path is not worth its replay.
pub const LONGEST_PATH: usize = 60;
const MOST_PATHS: usize = 50;
/// Each return tries one move at its path's end. A path gets this many.
const MOST_RETURNS: usize = 8;

#[derive(Default)]
pub struct PathArchive(VecDeque<(Vec<RouteStep>, VecDeque<ScreenMoveId>)>);

impl PathArchive {
    /// `next` has the moves at the path's end, the most promising first.
    pub fn keep(&mut self, path: &[RouteStep], next: impl Iterator<Item = ScreenMoveId>) {
        self.0.push_front((path.to_vec(), next.take(MOST_RETURNS).collect()));
        self.0.truncate(MOST_PATHS);
    }

    /// What follows a reset: the newest path that has a move left to try, and that move.
    pub fn next_return(&mut self) -> Option<VecDeque<RouteStep>> {
        self.0.iter_mut().find_map(|(path, next)| {
            Some(path.iter().copied().chain([RouteStep::Move(next.pop_front()?)]).collect())
        })
    }
}
