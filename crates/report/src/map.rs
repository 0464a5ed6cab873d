//! The screens as a tree: each hangs under the screen through which the shortest way to it leads.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use statewalk_model::{Model, Screen, ScreenId};
use statewalk_ui::{Purpose, Step};

/// A way from one screen to another.
pub struct Way<'a> {
    pub to: ScreenId,
    step: &'a Step,
    is_sign_in: bool,
}

impl Way<'_> {
    pub fn words(&self) -> String {
        if self.is_sign_in { "Sign in".to_owned() } else { self.step.to_string() }
    }
}

pub struct Map<'a> {
    pub model: &'a Model,
    /// The start, and any screen to which no way is known.
    pub roots: Vec<ScreenId>,
    /// For each screen, one way to each screen that it leads to.
    ways: BTreeMap<ScreenId, Vec<Way<'a>>>,
    parents: BTreeMap<ScreenId, ScreenId>,
}

impl<'a> Map<'a> {
    pub fn of(model: &'a Model) -> Self {
        let mut map = Self { model, roots: Vec::new(), ways: ways(model), parents: BTreeMap::new() };
        let mut placed = BTreeSet::new();
        for (root, _) in map.screens() {
            let mut open = VecDeque::new();
            if placed.insert(root) {
                map.roots.push(root);
                open.push_back(root);
            }
            while let Some(screen) = open.pop_front() {
                for way in map.ways.get(&screen).into_iter().flatten().filter(|way| placed.insert(way.to)) {
                    map.parents.insert(way.to, screen);
                    open.push_back(way.to);
                }
            }
        }
        map
    }

    /// In the order in which they were first seen.
    pub fn screens(&self) -> Vec<(ScreenId, &'a Screen)> {
        let mut screens: Vec<_> = self.model.screens.iter().map(|(&id, screen)| (id, screen)).collect();
        screens.sort_by_key(|(_, screen)| screen.number);
        screens
    }

    pub fn ways_from(&self, screen: ScreenId) -> &[Way<'a>] {
        self.ways.get(&screen).map_or(&[], Vec::as_slice)
    }

    pub fn children(&self, screen: ScreenId) -> impl Iterator<Item = &Way<'a>> {
        self.ways_from(screen).iter().filter(move |way| self.parents.get(&way.to) == Some(&screen))
    }
}

fn ways(model: &Model) -> BTreeMap<ScreenId, Vec<Way<'_>>> {
    let mut best: BTreeMap<(ScreenId, usize), (u32, Way<'_>)> = BTreeMap::new();
    for (from, transition, to) in
        model.transitions().filter(|(_, transition, _)| !transition.step.gesture.is_jump())
    {
        let (from, to) = (model.states[&from].screen, model.states[&to].screen);
        let key = (from, model.screens[&to].number);
        if from != to && best.get(&key).is_none_or(|(count, _)| transition.count > *count) {
            let way = Way { to, step: &transition.step, is_sign_in: transition.purpose == Purpose::SignIn };
            best.insert(key, (transition.count, way));
        }
    }
    let mut ways: BTreeMap<ScreenId, Vec<Way<'_>>> = BTreeMap::new();
    for ((from, _), (_, way)) in best {
        ways.entry(from).or_default().push(way);
    }
    ways
}
