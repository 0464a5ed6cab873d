//! Builds Memon's representation of a GUI: its components, an event-flow graph for each, and the integration tree.
//!
//! A component is a modal dialog with its modeless windows. All pages that no dialog covers form the main component.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use statewalk_ui::text::mask;
use statewalk_ui::{Gesture, Role};

use crate::{Effect, Episode, EventId, LoggedStep, Model, ScreenId, ScreenSummary, StateId, StepLog};

/// If an event has done several of these things, the first one is its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum EventClass {
    /// Opens a modal window.
    RestrictedFocus,
    /// Closes its modal window.
    Termination,
    /// Opens a modeless window.
    UnrestrictedFocus,
    MenuOpen,
    SystemInteraction,
}

/// An event, which is a member of Memon's set V.
#[derive(Clone, Debug)]
pub struct FlowVertex {
    pub event: EventId,
    pub component: usize,
    /// An event that was never tried has no class.
    pub class: Option<EventClass>,
    /// The events of its component that can come right after it. These are Memon's edges E.
    pub follows: BTreeSet<usize>,
    /// If it was never tried, the events that were on offer with it.
    pub may_follow: BTreeSet<usize>,
    /// The components that it opens. If there are any, it is in Memon's set I.
    pub invokes: BTreeSet<usize>,
}

impl FlowVertex {
    /// Returns the events that count as coming after it. Leaving an event untried must not shrink a total.
    pub fn next(&self) -> impl Iterator<Item = usize> + Clone {
        self.follows.union(&self.may_follow).copied()
    }
}

#[derive(Clone, Debug, Default)]
pub struct FlowComponent {
    pub name: String,
    /// The events that are available when it opens, which are Memon's set B.
    pub first: BTreeSet<usize>,
    /// Its children in the integration tree.
    pub invokes: BTreeSet<usize>,
}

/// Events and components are referred to by their indices in these lists. The first component is the main one.
#[derive(Clone, Debug, Default)]
pub struct EventFlowGraph {
    pub components: Vec<FlowComponent>,
    pub vertices: Vec<FlowVertex>,
}

impl EventFlowGraph {
    pub const MAIN: usize = 0;

    pub fn of(model: &Model, log: &StepLog) -> Self {
        let mut builder = FlowBuilder::default();
        builder.add_offers(model, log);
        log.episodes.iter().for_each(|episode| builder.add_episode(log, episode));
        builder.finish()
    }

    /// Returns the events that can come right after this one in the components that it opens.
    pub fn entered_by(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone {
        self.vertices[vertex].invokes.iter().flat_map(|&child| self.components[child].first.iter().copied())
    }
}

#[derive(Default)]
struct FlowBuilder {
    flow: EventFlowGraph,
    components: HashMap<ScreenId, usize>,
    vertices: HashMap<EventId, usize>,
    /// The vertices that each state offers.
    offers: HashMap<StateId, Vec<usize>>,
    /// The states in which each event has left its own component.
    ends: BTreeSet<(usize, StateId)>,
}

impl FlowBuilder {
    /// Adds the components, and a vertex for each event that was on offer.
    fn add_offers(&mut self, model: &Model, log: &StepLog) {
        let events = log.events.iter().filter(|(_, event)| event.is_of_the_app());
        let by_control = events.into_group_map_by(|(_, event)| event.control);
        self.flow.components.push(FlowComponent { name: "Main".to_owned(), ..FlowComponent::default() });
        let mut dialogs = HashMap::new();
        for summary in log.summaries() {
            let (screen, components) = (&model.screens[&summary.screen], &mut self.flow.components);
            // The tabs of one dialog are screens of their own.
            let name = screen.titles.first().unwrap_or(&screen.name);
            let component = match summary.is_modal {
                true => *dialogs.entry(mask(name)).or_insert_with(|| {
                    components.push(FlowComponent { name: name.clone(), ..FlowComponent::default() });
                    components.len() - 1
                }),
                false => EventFlowGraph::MAIN,
            };
            self.components.insert(summary.screen, component);
            if !self.offers.contains_key(&summary.state) {
                let events = log.offered[&summary.state].iter().filter_map(|control| by_control.get(control));
                let offered = events.flatten().filter(|(_, event)| log.is_offered(summary.state, event));
                let offers = offered.filter_map(|&(&id, _)| self.vertex(id, component)).collect();
                self.offers.insert(summary.state, offers);
            }
        }
    }

    /// An event belongs to the component in which it is first met.
    fn vertex(&mut self, event: EventId, component: usize) -> Option<usize> {
        let vertices = &mut self.flow.vertices;
        let index = *self.vertices.entry(event).or_insert_with(|| {
            let (follows, may_follow, invokes) = Default::default();
            vertices.push(FlowVertex { event, component, class: None, follows, may_follow, invokes });
            vertices.len() - 1
        });
        (vertices[index].component == component).then_some(index)
    }

    fn open(&mut self, parent: usize, summary: &ScreenSummary) {
        let child = self.components[&summary.screen];
        self.flow.components[child].first.extend(&self.offers[&summary.state]);
        if child != parent {
            self.flow.components[parent].invokes.insert(child);
        }
    }

    fn add_episode(&mut self, log: &StepLog, episode: &Episode) {
        let mut open = vec![EventFlowGraph::MAIN, self.components[&episode.start.screen]];
        open.dedup();
        if episode.is_from_reset {
            self.open(EventFlowGraph::MAIN, &episode.start);
        }
        for (from, logged) in episode.transitions() {
            let (source, target) = (self.components[&from.screen], self.components[&logged.to.screen]);
            let class = match open.iter().position(|&component| component == target) {
                _ if source == target => Self::class_within(log, from, logged),
                Some(depth) => {
                    open.truncate(depth + 1);
                    EventClass::Termination
                }
                None => {
                    open.push(target);
                    EventClass::RestrictedFocus
                }
            };
            let Some(&index) = self.vertices.get(&logged.event) else { continue };
            // A dialog that greets every visitor hides the main window's first events.
            if class == EventClass::Termination && self.flow.components[target].first.is_empty() {
                self.open(target, &logged.to);
            }
            let vertex = &mut self.flow.vertices[index];
            vertex.class = Some(vertex.class.map_or(class, |known| known.min(class)));
            if class == EventClass::RestrictedFocus {
                vertex.invokes.insert(target);
                self.open(source, &logged.to);
            } else if vertex.component == target {
                self.ends.insert((index, logged.to.state));
            }
        }
    }

    fn class_within(log: &StepLog, from: &ScreenSummary, logged: &LoggedStep) -> EventClass {
        let event = &log.events[&logged.event];
        let mut brought = logged.effects.iter().filter_map(|effect| match effect {
            Effect::Shows(fact) => log.facts.get(fact),
            _ => None,
        });
        let may_be_menu = event.expands
            || matches!(event.step.gesture, Gesture::Hover | Gesture::RightClick | Gesture::LongPress);
        let shows_menu = brought.any(|fact| {
            fact.flag.is_none() && fact.is_control && (may_be_menu || fact.role == Role::MenuItem)
        });
        if logged.to.modeless > from.modeless {
            EventClass::UnrestrictedFocus
        } else if shows_menu && from.screen == logged.to.screen && !logged.has(Effect::Writes) {
            EventClass::MenuOpen
        } else {
            EventClass::SystemInteraction
        }
    }

    fn finish(mut self) -> EventFlowGraph {
        for (index, state) in self.ends {
            self.flow.vertices[index].follows.extend(&self.offers[&state]);
        }
        for offered in self.offers.values() {
            for &index in offered {
                if self.flow.vertices[index].class.is_none() {
                    self.flow.vertices[index].may_follow.extend(offered);
                }
            }
        }
        self.flow
    }
}
