//! What a strategy is. It ranks moves and never acts; all workers ask the same one, each by its number.

use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;
use serde::Deserialize;
use statewalk_model::Scene;
use statewalk_ui::{Digest, Gesture};

use crate::guided::Guided;
use crate::moves::Move;
use crate::regui::Regui;
use crate::session::Seen;
use crate::survey::{self, Survey};
use crate::{Random, Settings};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    schemars::JsonSchema,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StrategyName {
    #[default]
    Guided,
    Random,
    Frequency,
    BiasedRandom,
    Bfs,
    Dfs,
    Targeted,
    Swifthand,
    QLearning,
    Sequential,
    WidgetTypes,
    Regui,
}

impl StrategyName {
    pub(crate) fn reads_addresses(self) -> bool {
        self == Self::Targeted
    }
}

pub fn make(settings: &Settings) -> Box<dyn Strategy> {
    let random = Random::seed_from_u64(!settings.seed);
    let policy: Box<dyn survey::Policy> = match settings.strategy {
        StrategyName::Guided => return Box::new(Guided::new(random, settings)),
        StrategyName::Regui => return Box::<Regui>::default(),
        StrategyName::Random => Box::new(survey::Uniform),
        StrategyName::Frequency => Box::<survey::Frequency>::default(),
        StrategyName::BiasedRandom => Box::<survey::BiasedRandom>::default(),
        StrategyName::Bfs => Box::new(survey::BreadthFirst),
        StrategyName::Dfs => Box::<survey::DepthFirst>::default(),
        StrategyName::Targeted => Box::<survey::Targeted>::default(),
        StrategyName::Swifthand => Box::new(survey::SwiftHand),
        StrategyName::QLearning => Box::<survey::QLearning>::default(),
        StrategyName::Sequential => Box::new(survey::Sequential),
        StrategyName::WidgetTypes => Box::<survey::WidgetTypes>::default(),
    };
    Box::new(Survey::new(policy, random, settings.jobs.into()))
}

/// There is no outlook after a hang or a crash.
pub trait Strategy: Send {
    /// Takes in a reset, whoever asked for it.
    fn begin_episode(&mut self, worker: usize, effect: &Effect, now: Option<Outlook>);

    fn choose(&mut self, worker: usize, episode_steps: usize) -> Choice;

    /// Takes in what came of the worker's last choice.
    fn learn(&mut self, worker: usize, effect: &Effect, now: Option<Outlook>);

    /// Takes in a scene that came with no move.
    fn look_again(&mut self, worker: usize, now: Option<Outlook>);

    /// Whether the last few moves were all repeats.
    fn is_stalled(&self) -> bool;

    fn is_exhausted(&self) -> bool;
}

pub enum Choice {
    Move(Move),
    Open(String),
    Reset,
}

/// What is shown, and what could be done.
pub struct Outlook {
    pub scene: Arc<Scene>,
    pub moves: Vec<Move>,
    /// Whether an address can be opened from here.
    pub may_open: bool,
    /// Whether its own address may be opened.
    pub may_return: bool,
    /// The pages that the app names, for a strategy that reads them.
    pub addresses: Vec<String>,
}

impl Outlook {
    /// The end of a system event, once nothing else is offered.
    pub fn forced(&self) -> Option<&Move> {
        self.moves
            .first()
            .filter(|only| self.moves.len() == 1 && matches!(only.action.gesture, Gesture::System { .. }))
    }
}

/// What came of a choice.
#[derive(Default)]
pub struct Effect {
    /// Of its last step, with the failures of all.
    pub seen: Seen,
    pub steps: u32,
    pub time: Duration,
    /// The events of the steps that filled a form.
    pub events: Vec<Digest>,
}
