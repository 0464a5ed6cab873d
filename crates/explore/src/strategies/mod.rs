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
use schemars::JsonSchema;
use serde::Deserialize;
use statewalk_engine::{Move, MoveResult, Random, SpareScreen};
use statewalk_model::ObservedScreen;
use statewalk_ui::Gesture;
use strum::{EnumString, VariantNames};

use crate::ExploreSettings;
use guided::GuidedStrategy;
use regui::ReguiStrategy;
use survey::recorded_use::RecordedUse;
use survey::request_senders::RequestSenders;
use survey::{PolicyStrategy, a3e, auto_black_test, dynodroid, mobiguitar, puma, swifthand};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, EnumString, VariantNames)]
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
    Imitate,
    Request,
    Regui,
}

pub fn make(settings: &ExploreSettings) -> Box<dyn Strategy> {
    let random = Random::seed_from_u64(!settings.session.seed);
    let policy: Box<dyn survey::MovePolicy> = match settings.strategy {
        StrategyName::Guided => return Box::new(GuidedStrategy::new(random, settings)),
        StrategyName::Regui => return Box::<ReguiStrategy>::default(),
        StrategyName::Random => Box::new(dynodroid::uniform),
        StrategyName::Frequency => Box::<dynodroid::Frequency>::default(),
        StrategyName::BiasedRandom => Box::<dynodroid::BiasedRandom>::default(),
        StrategyName::Bfs => Box::new(mobiguitar::breadth_first),
        StrategyName::Dfs => Box::<a3e::DepthFirst>::default(),
        StrategyName::Targeted => Box::<a3e::Targeted>::default(),
        StrategyName::Swifthand => Box::new(swifthand::random_untried),
        StrategyName::QLearning => Box::<auto_black_test::QLearning>::default(),
        StrategyName::Sequential => Box::new(puma::sequential),
        StrategyName::WidgetTypes => Box::<puma::WidgetTypes>::default(),
        StrategyName::Imitate => {
            Box::new(puma::Ranked::by(RecordedUse::of(settings.session.prior.as_deref())))
        }
        StrategyName::Request => Box::new(puma::Ranked::by(RequestSenders::of(settings.request.clone()))),
    };
    Box::new(PolicyStrategy::new(policy, random, settings.session.jobs.into()))
}

/// `now` has the moves of the screen that is shown. There is none after a hang or a crash.
pub trait Strategy: Send {
    /// Takes in a reset, whoever asked for it.
    fn begin_episode(&mut self, worker: usize, result: &MoveResult, now: Option<AvailableMoves>);

    fn choose(&mut self, worker: usize, episode_steps: usize) -> StrategyChoice;

    /// Takes in what came of the worker's last choice.
    fn learn(&mut self, worker: usize, _result: &MoveResult, now: Option<AvailableMoves>) {
        self.look_again(worker, now);
    }

    /// Takes in a screen that came with no move.
    fn look_again(&mut self, worker: usize, now: Option<AvailableMoves>);

    /// The worker's screen, if the strategy can now spare it for an experiment. Those have had `spent` steps. The
    /// strategies from the literature never do, so that they stay as they were published.
    fn spare_screen(&self, _worker: usize, _spent: usize) -> Option<SpareScreen<'_>> {
        None
    }

    /// The worker makes an experiment, and so leaves whatever route it was on.
    fn interrupt(&mut self, _worker: usize) {}

    /// Whether the last few moves were all repeats.
    fn is_stalled(&self) -> bool {
        false
    }

    /// Whether the user has named a focus, and no screen has fitted it.
    fn has_missed_focus(&self) -> bool {
        false
    }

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
    /// The app's scripts that are new, for a strategy that reads them.
    pub sources: Vec<String>,
}

impl AvailableMoves {
    /// The end of a system event, once nothing else is offered.
    pub fn forced(&self) -> Option<&Move> {
        let [only] = &self.moves[..] else { return None };
        matches!(only.action.gesture, Gesture::System { .. }).then_some(only)
    }
}
