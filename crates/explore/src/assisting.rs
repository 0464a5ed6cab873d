//! Hands the app to a person when exploring is stuck, as the ReGUI paper proposes, and keeps what they showed.
//!
//! The steps that they took from the start are a lesson. The strategy could not find them, so they are repeated after
//! every other reset and whenever nothing new has come for a while, and it explores on from where they lead.

use std::time::{Duration, Instant};

use statewalk_ui::{Step, Stop, ValueClass};

use crate::recording::Turn;
use crate::session::Session;
use crate::worker::Worker;
use crate::{Person, Result};

/// Exploring is stuck after so many steps with no new state.
const STUCK: usize = 150;
/// After so many, a lesson is repeated.
const ASTRAY: usize = 25;
/// How long the person has for their first step, and for each after it.
const PATIENCE: (Duration, Duration) = (Duration::from_secs(60), Duration::from_secs(8));

#[derive(Default)]
pub struct Help {
    /// What the person took, which does not count as the run's.
    pub time: Duration,
    lessons: Vec<Vec<(Step, ValueClass)>>,
    resets: usize,
    /// How many states the run had when one was last new, and how many steps then.
    last_news: (usize, usize),
    /// The run's steps when the last lesson ended.
    last_lesson: Option<usize>,
    /// Its steps when a lesson was last repeated.
    last_repeat: usize,
    /// Whether the person had nothing more to show.
    is_over: bool,
}

impl<'a> Worker<'_, 'a> {
    /// The strategy has yet to find out that there is more to try.
    pub fn is_freshly_helped(&self) -> bool {
        self.help.last_lesson.is_some_and(|steps| self.session.ledger().model.steps < steps + STUCK)
    }

    pub fn ask_for_help(&mut self, show: &mut dyn FnMut(&Session<'a>)) -> Result<()> {
        if self.session.settings.person != Person::Assists {
            return Ok(());
        }
        let (states, steps) = self.extent();
        if states > self.help.last_news.0 {
            self.help.last_news = (states, steps);
        }
        let is_stuck = match self.reason_to_stop() {
            None => steps > self.help.last_news.1 + STUCK,
            stop => stop == Some(Stop::Exhausted),
        };
        if !is_stuck || self.help.is_over {
            let is_astray = steps > self.help.last_news.1.max(self.help.last_repeat) + ASTRAY;
            if is_astray && !self.help.lessons.is_empty() && self.reason_to_stop().is_none() {
                self.reset()?;
                self.take_lesson()?;
            }
            return Ok(());
        }
        let began = Instant::now();
        self.reset()?;
        self.watch(show)?;
        self.help.time += began.elapsed();
        let taken = self.session.trail.0.iter();
        let lesson: Vec<_> =
            taken.map(|taken| (taken.action.located(&taken.before.snapshot), taken.class)).collect();
        self.help.last_news = self.extent();
        self.help.is_over = lesson.is_empty();
        if !self.help.is_over {
            self.help.lessons.push(lesson);
            self.help.last_lesson = Some(self.help.last_news.1);
        }
        self.look_again()
    }

    fn extent(&self) -> (usize, usize) {
        let model = &self.session.ledger().model;
        (model.states.len(), model.steps)
    }

    /// Until the person pauses. If they close the window, the run ends.
    fn watch(&mut self, show: &mut dyn FnMut(&Session<'a>)) -> Result<()> {
        let mut deadline = Instant::now() + PATIENCE.0;
        self.session.hand_over(true)?;
        while Instant::now() < deadline {
            show(&self.session);
            match self.follow()? {
                Turn::Idle => {}
                Turn::Stepped | Turn::Busy => deadline = Instant::now() + PATIENCE.1,
                Turn::Left => {
                    self.crew.stop.get_or_init(|| Stop::Closed);
                    self.session.is_handed_over = false;
                    return Ok(self.session.app.driver.recover()?);
                }
            }
        }
        self.session.hand_over(false).map(drop)
    }

    pub fn repeat_lesson(&mut self) -> Result<()> {
        self.help.resets += 1;
        if self.help.resets % 2 == 1 { self.take_lesson() } else { Ok(()) }
    }

    /// Each has its turn.
    fn take_lesson(&mut self) -> Result<()> {
        let Some(lesson) = self.help.lessons.last().cloned() else { return Ok(()) };
        self.help.lessons.rotate_right(1);
        self.help.last_repeat = self.extent().1;
        for (step, class) in lesson {
            let Some(action) = self.session.scene.as_ref().and_then(|scene| step.resolve(&scene.snapshot))
            else {
                break;
            };
            let seen = self.session.act(&action, class)?;
            self.sight(seen.failures)?;
        }
        self.look_again()
    }
}
