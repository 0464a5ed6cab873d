//! Lays out the tree from left to right. The screens that lead to no new ones share a framed grid, since a layered
//! drawing would put the forty pages of an admin menu in one column.

use super::ScreenMap;

const WIDTH: u32 = 216;
/// This is the height of a card with the step above it.
const HEIGHT: u32 = 204;
const GAP: u32 = 16;
/// This is the gap between a screen and its children.
const REACH: u32 = 72;
const MARGIN: u32 = 24;

#[derive(Clone, Copy, Default)]
pub struct CardPosition {
    pub left: u32,
    pub top: u32,
}

/// A frame around several screens that have the same parent, or none.
pub struct CardGroup {
    pub parent: Option<usize>,
    pub place: CardPosition,
    pub width: u32,
    pub height: u32,
}

#[derive(Default)]
pub struct MapLayout {
    /// Each screen's position, and whether it is in a frame.
    pub places: Vec<(CardPosition, bool)>,
    pub frames: Vec<CardGroup>,
    pub width: u32,
    pub height: u32,
}

enum LayoutTask {
    Branch(usize),
    Leaves(Option<usize>, Vec<usize>),
}

impl MapLayout {
    pub fn of(map: &ScreenMap<'_>) -> Self {
        let count = map.screens.len();
        let mut children = vec![Vec::new(); count + 1];
        (0..count).for_each(|screen| children[map.parent(screen).unwrap_or(count)].push(screen));
        let jobs = |parent: Option<usize>, left: u32| {
            let own = children[parent.unwrap_or(count)].iter().copied();
            let (leaves, branches): (Vec<_>, Vec<_>) =
                own.partition(|&child| child > 0 && children[child].is_empty());
            let leaves = (!leaves.is_empty()).then_some(LayoutTask::Leaves(parent, leaves));
            branches.into_iter().map(LayoutTask::Branch).chain(leaves).rev().map(move |job| (job, left))
        };
        let mut layout = Self { places: vec![Default::default(); count], height: MARGIN, ..Self::default() };
        let mut open: Vec<_> = jobs(None, MARGIN).collect();
        while let Some((job, left)) = open.pop() {
            match job {
                LayoutTask::Branch(screen) if !children[screen].is_empty() => {
                    layout.places[screen].0 = CardPosition { left, top: layout.height + GAP };
                    open.extend(jobs(Some(screen), left + WIDTH + REACH));
                }
                LayoutTask::Branch(screen) => layout.add_grid(None, &[screen], left),
                LayoutTask::Leaves(parent, leaves) => layout.add_grid(parent, &leaves, left),
            }
        }
        (layout.width, layout.height) = (layout.width + MARGIN, layout.height + MARGIN);
        layout
    }

    fn add_grid(&mut self, parent: Option<usize>, screens: &[usize], left: u32) {
        let (count, is_framed) = (screens.len() as u32, screens.len() > 1);
        let columns = (count * 2).isqrt().max(3).min(count);
        let (top, inset) = (self.height, if is_framed { GAP } else { 0 });
        for (index, &screen) in (0..).zip(screens) {
            let place = CardPosition {
                left: left + inset + index % columns * (WIDTH + GAP),
                top: top + GAP + index / columns * (HEIGHT + GAP),
            };
            self.places[screen] = (place, is_framed);
        }
        let (width, height) = (columns * (WIDTH + GAP) + GAP, count.div_ceil(columns) * (HEIGHT + GAP) + GAP);
        if is_framed {
            self.frames.push(CardGroup { parent, place: CardPosition { left, top }, width, height });
        }
        (self.width, self.height) = (self.width.max(left + width), top + height + inset);
    }
}
