//! Prepares the map's page, with a card for each screen and the links between them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use statewalk_model::{ControlUsage, RunAnalysis, Screen, ScreenId};
use statewalk_ui::{Gesture, Path, Pattern};

use super::pictures::{Picture, PictureTable};
use super::{Shots, name, said};
use crate::map::{CardPosition, MapLayout, ScreenEdge, ScreenMap};

/// This limit is for all screens together, so that the file stays small.
const MOST_CONTROLS: usize = 12_000;
const MOST_STEPS: usize = 12;
const MOST_STATES: usize = 12;
const MOST_TRAITS: usize = 5;

pub struct ScreenCard {
    pub name: String,
    pub route: String,
    pub kind: Option<&'static str>,
    pub place: CardPosition,
    pub is_framed: bool,
    pub thumbnail: Option<Picture>,
    pub picture: Option<Picture>,
    /// These are indices of links: the link from its parent in the tree, all links to it, and all links from it.
    pub tree_edge: Option<usize>,
    pub links_in: Vec<usize>,
    pub links_out: Vec<usize>,
    /// From how many screens a folded link leads to it.
    pub folded: usize,
    pub path: Option<Path>,
    pub is_path_assumed: bool,
    /// Each control's name and kind, and why it was not tried.
    pub controls: Vec<(String, &'static str, Option<&'static str>)>,
    pub control_count: usize,
    /// What sets each of its states apart.
    pub states: Vec<String>,
    pub state_count: usize,
}

pub struct MapLink {
    pub from: usize,
    pub to: usize,
    pub words: String,
    /// The control's name alone.
    pub brief: String,
    /// Each step in words, with how often it was taken.
    pub steps: Vec<(String, u32)>,
    pub is_folded: bool,
}

pub struct MapPage {
    pub cards: Vec<ScreenCard>,
    pub links: Vec<MapLink>,
    pub layout: MapLayout,
}

fn link(edge: &ScreenEdge<'_>) -> MapLink {
    let words = if edge.is_sign_in { "Sign in".to_owned() } else { said(edge.step) };
    let target = edge.step.target.as_ref().and_then(|target| target.name.as_ref()).map(Pattern::text);
    let brief =
        target.filter(|name| !name.is_empty() && edge.step.gesture == Gesture::Click && !edge.is_sign_in);
    let brief = name(brief.unwrap_or(&words));
    let steps = edge.steps.iter().take(MOST_STEPS).map(|(step, count)| (said(step), *count)).collect();
    MapLink { from: edge.from, to: edge.to, words, brief, steps, is_folded: edge.is_folded }
}

fn remark(usage: ControlUsage) -> Option<&'static str> {
    match usage {
        ControlUsage::Tried => None,
        ControlUsage::Untried => Some("not tried"),
        ControlUsage::Avoided => Some("avoided"),
        ControlUsage::OutOfScope => Some("out of scope"),
        ControlUsage::NeverEnabled => Some("never enabled"),
    }
}

/// Describes each state of each screen by the controls that the screen does not always show.
fn states(analysis: &RunAnalysis) -> BTreeMap<ScreenId, BTreeSet<(usize, String)>> {
    let (log, mut all) = (&analysis.log, BTreeMap::<_, BTreeSet<_>>::new());
    let fixed = log.fixed_facts();
    for summary in log.summaries().unique_by(|summary| summary.state) {
        let varying = summary.facts.iter().filter(|fact| !fixed[&summary.screen].contains(fact));
        let own =
            varying.filter_map(|fact| log.facts.get(fact)).filter(|fact| fact.is_control && !fact.is_data);
        let traits = own.map(|fact| (fact.flag.is_none(), name(&fact.to_string()))).sorted().collect_vec();
        let listed = traits.iter().take(MOST_TRAITS).map(|(_, said)| said).join(", ");
        let words = match traits.len() {
            0 => "With only what it always has".to_owned(),
            1..=MOST_TRAITS => format!("With {listed}"),
            count => format!("With {listed}, and {} more", count - MOST_TRAITS),
        };
        all.entry(summary.screen).or_default().insert((traits.len(), words));
    }
    all
}

impl MapPage {
    pub fn of(analysis: &RunAnalysis, pictures: &PictureTable, shot: Shots<'_>) -> Self {
        let RunAnalysis { model, log, .. } = analysis;
        let (map, states) = (ScreenMap::of(model), states(analysis));
        let (layout, links) = (MapLayout::of(&map), map.edges.iter().map(link).collect_vec());
        let card = |(number, &(id, screen)): (usize, &(ScreenId, &Screen))| {
            let jpeg = screen.shot.as_deref().and_then(shot).unwrap_or_default();
            let controls = log.controls_by_screen.get(&id).into_iter().flatten().map(|id| &log.controls[id]);
            let listed = controls.clone().take(MOST_CONTROLS / map.screens.len());
            let states = states.get(&id).into_iter().flatten().take(MOST_STATES);
            ScreenCard {
                name: if screen.name.is_empty() { "Untitled".to_owned() } else { name(&screen.name) },
                route: if screen.is_dialog { String::new() } else { name(&screen.route.to_string()) },
                kind: screen.is_dialog.then_some("dialog").or(screen.is_popup.then_some("popup")),
                place: layout.places[number].0,
                is_framed: layout.places[number].1,
                thumbnail: pictures.thumbnail(&jpeg),
                picture: pictures.large(&jpeg),
                tree_edge: map.tree_edges[number],
                links_in: links.iter().positions(|link| link.to == number).collect(),
                links_out: links.iter().positions(|link| link.from == number).collect(),
                folded: links.iter().filter(|link| link.to == number && link.is_folded).count(),
                path: map.paths.get(&id).map(|path| path.steps.clone()),
                is_path_assumed: map.paths.get(&id).is_some_and(|path| path.is_assumed),
                controls: listed.map(|own| (name(&own.name), own.role.noun(), remark(own.usage))).collect(),
                control_count: controls.count(),
                states: states.map(|(_, words)| words.clone()).collect(),
                state_count: model.states.values().filter(|state| state.screen == id).count(),
            }
        };
        Self { cards: map.screens.iter().enumerate().map(card).collect(), links, layout }
    }
}
