//! The strategies, which choose the next move. A strategy never acts itself. All workers ask the same one, each by its
//! number. To add one, implement [`Strategy`], and give it a [`StrategyName`] and a line in [`make`].

pub mod addresses;
mod guided;
mod menus;
mod regui;
mod survey;
pub mod system_events;

use std::sync::Arc;

use rand::SeedableRng;
use serde::Deserialize;
use statewalk_engine::{Move, MoveResult, Random};
use statewalk_model::ObservedScreen;
use statewalk_ui::Gesture;

use crate::ExploreSettings;
use guided::GuidedStrategy;
use regui::ReguiStrategy;
use survey::PolicyStrategy;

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

pub fn make(settings: &ExploreSettings) -> Box<dyn Strategy> {
    let random = Random::seed_from_u64(!settings.session.seed);
    let policy: Box<dyn survey::MovePolicy> = match settings.strategy {
        StrategyName::Guided => return Box::new(GuidedStrategy::new(random, settings)),
        StrategyName::Regui => return Box::<ReguiStrategy>::default(),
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
    Box::new(PolicyStrategy::new(policy, random, settings.session.jobs.into()))
}

/// `now` has the moves of the screen that is shown. There is none after a hang or a crash.
pub trait Strategy: Send {
    /// Takes in a reset, whoever asked for it.
    fn begin_episode(&mut self, worker: usize, result: &MoveResult, now: Option<AvailableMoves>);

    fn choose(&mut self, worker: usize, episode_steps: usize) -> StrategyChoice;

    /// Takes in what came of the worker's last choice.
    fn learn(&mut self, worker: usize, result: &MoveResult, now: Option<AvailableMoves>);

    /// Takes in a screen that came with no move.
    fn look_again(&mut self, worker: usize, now: Option<AvailableMoves>);

    /// Whether the last few moves were all repeats.
    fn is_stalled(&self) -> bool;

    fn is_exhausted(&self) -> bool;
}

pub enum StrategyChoice {
    Move(Move),
    Open(String),
    Reset,
}

/// What is shown, and what could be done.
pub struct AvailableMoves {
    pub observed: Arc<ObservedScreen>,
    pub moves: Vec<Move>,
    /// Whether an address can be opened from here.
    pub may_open: bool,
    /// Whether its own address may be opened.
    pub may_return: bool,
    /// The pages that the app names, for a strategy that reads them.
    pub addresses: Vec<String>,
}

impl AvailableMoves {
    /// The end of a system event, once nothing else is offered.
    pub fn forced(&self) -> Option<&Move> {
        self.moves
            .first()
            .filter(|only| self.moves.len() == 1 && matches!(only.action.gesture, Gesture::System { .. }))
    }
}
