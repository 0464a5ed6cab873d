//! What time costs, counted in ordinary steps.

use std::collections::HashMap;
use std::time::Duration;

use statewalk_model::ScreenId;

use crate::ExploreSettings;

/// No step counts as cheaper than this, so the jitter of a quick app decides nothing.
const SHORTEST_STEP: Duration = Duration::from_millis(50);
/// In steps. Signing in again costs as much once more.
const LEAST_RESET_COST: u32 = 10;
/// A screen has swollen once it has this many times the widgets that it had, and a step is slow at this many
/// times the usual.
const SWOLLEN: usize = 2;
const SLOW: f32 = 1.5;

/// How long a step takes on this app.
pub struct StepTiming {
    /// Where the budget is in steps, time costs nothing.
    counts: bool,
    /// The time and the steps that all workers have together.
    budget: (Option<Duration>, Option<usize>),
    time: Duration,
    steps: u32,
    time_of_resets: Duration,
    /// The time of an ordinary step.
    usual: Duration,
    /// Its time, and the least that it costs.
    last_reset: (Duration, u32),
}

impl StepTiming {
    pub fn new(settings: &ExploreSettings) -> Self {
        let budget = (settings.time.map(|time| time * settings.session.jobs.into()), settings.steps);
        Self {
            counts: settings.time.is_some(),
            budget,
            time: Duration::ZERO,
            steps: 0,
            time_of_resets: Duration::ZERO,
            usual: SHORTEST_STEP,
            last_reset: Default::default(),
        }
    }

    /// The share of the budget that has been used.
    pub fn progress(&self) -> f32 {
        let of_time =
            self.budget.0.map_or(0.0, |time| (self.time + self.time_of_resets).div_duration_f32(time));
        of_time.max(self.budget.1.map_or(0.0, |steps| self.steps as f32 / steps as f32))
    }

    /// Takes in a move, and returns its time as a number of ordinary steps.
    pub fn add(&mut self, time: Duration, steps: u32) -> f32 {
        (self.time, self.steps) = (self.time + time, self.steps + steps);
        self.usual = (self.time / self.steps.max(1)).max(SHORTEST_STEP);
        self.in_steps(time)
    }

    pub fn add_reset(&mut self, time: Duration, signed_in: bool) {
        self.time_of_resets += time;
        self.last_reset = (time, LEAST_RESET_COST * (1 + u32::from(signed_in)));
    }

    /// What is ordinary is known only as the run goes on, so a time is kept as it is, and turned into steps when it is used.
    pub fn in_steps(&self, time: Duration) -> f32 {
        if self.counts { time.div_duration_f32(self.usual) } else { 0.0 }
    }

    pub fn reset_cost(&self) -> u32 {
        let (time, least) = self.last_reset;
        least.max(self.in_steps(time) as u32)
    }
}

/// The time that an episode has lost on screens which it made longer. A reset would win that back, as it would
/// not the time of a page that is always slow.
#[derive(Default)]
pub struct SlowdownCost {
    least_widgets: HashMap<ScreenId, usize>,
    lost: f32,
}

impl SlowdownCost {
    /// Takes in a move of `steps` that began on such a screen, and took as long as `relative_cost` ordinary ones.
    pub fn add(&mut self, screen: ScreenId, widgets: usize, steps: u32, relative_cost: f32) {
        let least = self.least_widgets.entry(screen).or_insert(widgets);
        *least = widgets.min(*least);
        let delay = relative_cost - SLOW * steps as f32;
        self.lost = (self.lost + if widgets > SWOLLEN * *least { delay } else { delay.min(0.0) }).max(0.0);
    }

    pub fn outweighs(&self, reset_cost: u32) -> bool {
        self.lost > reset_cost as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of the move after which the episode should end.
    fn end(moves: impl Fn(usize) -> (usize, f32)) -> Option<usize> {
        let mut slowdown = SlowdownCost::default();
        (0..150).find(|&number| {
            let (widgets, relative_cost) = moves(number);
            slowdown.add(ScreenId(statewalk_ui::Digest(1)), widgets, 1, relative_cost);
            slowdown.outweighs(10)
        })
    }

    #[test]
    fn an_episode_ends_once_its_swollen_screen_has_cost_a_reset() {
        assert_eq!(end(|number| if number < 20 { (100, 1.0) } else { (900, 4.0) }), Some(24));
    }

    #[test]
    fn a_time_is_weighed_against_the_steps_that_came_after_it_too() {
        let mut timing =
            StepTiming::new(&ExploreSettings { time: Some(Duration::from_secs(60)), ..Default::default() });
        let second = Duration::from_secs(1);
        timing.add_reset(12 * second, false);
        assert_eq!(timing.add(2 * second, 1), 1.0);
        timing.add(2 * second, 3);
        assert_eq!((timing.in_steps(2 * second), timing.reset_cost()), (2.0, 12));
        assert_eq!((timing.progress() * 60.0).round(), 16.0);
    }

    #[test]
    fn neither_slowness_nor_growth_alone_ends_an_episode() {
        assert_eq!(end(|_| (900, 4.0)), None);
        assert_eq!(end(|number| (100 + 50 * number, if number % 20 == 19 { 8.0 } else { 1.0 })), None);
    }
}
