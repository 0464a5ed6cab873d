//! The screens and the ways between them, as a tree: each screen hangs on the one through which the shortest way leads.
//!
//! Screens go by their numbers. A link that leads to one screen from many, as a menu bar's does, is *folded*: it is drawn
//! once, if the tree needs it, and else only for the screen that is selected.

mod layout;
mod paths;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use statewalk_model::{Model, Screen, ScreenId, Transition, label};
use statewalk_ui::text::mask;
use statewalk_ui::{Purpose, Step, WAYS_OUT};

pub use layout::{Layout, Place};
pub use paths::shortest_paths;

const LEAST_TO_FOLD: usize = 3;

pub struct Way<'m> {
    pub from: usize,
    pub to: usize,
    /// The one that was taken most often.
    pub step: &'m Step,
    pub is_sign_in: bool,
    /// Each step that has gone this way, with how often; the commonest first.
    pub steps: Vec<(&'m Step, u32)>,
    pub is_folded: bool,
}

impl Way<'_> {
    /// A way out leads to whatever lay beneath, so no screen hangs on one while it has another.
    fn cost(&self) -> usize {
        let name =
            self.step.target.as_ref().map(|target| target.name.as_ref().map_or("", |name| name.text()));
        if name.is_none_or(|name| WAYS_OUT.contains(&name.to_lowercase().as_str())) { 100 } else { 1 }
    }
}

pub struct Map<'m> {
    pub screens: Vec<(ScreenId, &'m Screen)>,
    pub ways: Vec<Way<'m>>,
    /// For each screen, the place of the way on which it hangs. The start has none, nor has one that only a jump reached.
    pub stems: Vec<Option<usize>>,
}

impl<'m> Map<'m> {
    pub fn of(model: &'m Model) -> Self {
        let mut screens: Vec<_> = model.screens.iter().map(|(&id, screen)| (id, screen)).collect();
        screens.sort_by_key(|(_, screen)| screen.number);
        let ways = ways(model);
        let (mut stems, mut is_placed) = (vec![None; screens.len()], vec![false; screens.len()]);
        for root in 0..screens.len() {
            let mut open = BinaryHeap::from([Reverse((0, root, None))]);
            while let Some(Reverse((cost, screen, stem))) = open.pop() {
                if !std::mem::replace(&mut is_placed[screen], true) {
                    stems[screen] = stem;
                    let own = ways.iter().enumerate().skip(ways.partition_point(|way| way.from < screen));
                    let own = own.take_while(|(_, way)| way.from == screen);
                    open.extend(own.map(|(place, way)| Reverse((cost + way.cost(), way.to, Some(place)))));
                }
            }
        }
        Self { screens, ways, stems }
    }

    pub fn parent(&self, screen: usize) -> Option<usize> {
        self.stems[screen].map(|way| self.ways[way].from)
    }
}

/// In the order of their ends.
fn ways<'m>(model: &'m Model) -> Vec<Way<'m>> {
    let mut taken = BTreeMap::<_, BTreeMap<_, (&Transition, u32)>>::new();
    for (from, transition, to) in
        model.transitions().filter(|(_, transition, _)| !transition.step.gesture.is_jump())
    {
        let ends = [from, to].map(|state| model.screens[&model.states[&state].screen].number);
        let steps = taken.entry(ends).or_default();
        steps.entry(mask(&transition.step.to_string())).or_insert((transition, 0)).1 += transition.count;
    }
    let way = |([from, to], steps): ([usize; 2], BTreeMap<String, (&'m Transition, u32)>)| {
        let mut steps: Vec<_> = steps.into_values().collect();
        steps.sort_by_key(|&(_, count)| Reverse(count));
        let (step, is_sign_in) = (&steps[0].0.step, steps[0].0.purpose == Purpose::SignIn);
        let steps = steps.into_iter().map(|(transition, count)| (&transition.step, count)).collect();
        Way { from, to, step, is_sign_in, steps, is_folded: false }
    };
    let mut ways: Vec<_> = taken.into_iter().filter(|([from, to], _)| from != to).map(way).collect();
    let mut sources = HashMap::<_, usize>::new();
    ways.iter().for_each(|way| *sources.entry((way.to, label(way.step))).or_default() += 1);
    ways.iter_mut().for_each(|way| way.is_folded = sources[&(way.to, label(way.step))] >= LEAST_TO_FOLD);
    ways
}
