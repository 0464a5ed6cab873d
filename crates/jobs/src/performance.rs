//! One test on the app, step by step. Running, checking, updating and transcribing all go through here.

use std::sync::Arc;

use statewalk_explore::{Happened, Player};
use statewalk_model::Scene;
use statewalk_ui::{Action, Expectation, Failure, Step, Test, ValueClass};

use crate::Result;

/// Work that is waited for may start more, this many times over.
const MOST_WAITS: usize = 3;

pub struct Performance<'p, 'a> {
    pub player: &'p mut Player<'a>,
    /// With the words of this performance.
    pub test: Test,
    /// Each stored word, and the one that stands in for it.
    renamed: Vec<(String, String)>,
    /// Those that nobody has taken yet.
    pub failures: Vec<Failure>,
    pub has_written: bool,
    /// Whether a request of the app's has gone without its answer.
    pub lacks_answer: bool,
    /// Whether one has been answered with 401.
    pub lacks_session: bool,
}

impl<'p, 'a> Performance<'p, 'a> {
    /// With `renews`, a test that writes types words that the server has not seen.
    pub fn begin(player: &'p mut Player<'a>, test: &Test, renews: bool) -> Result<Self> {
        let mut test = test.clone();
        let words = test.words().into_iter().filter(|_| renews && test.writes);
        let renamed: Vec<_> = words.map(|old| (old, player.new_word())).collect();
        renamed.iter().for_each(|(old, new)| test.replace(old, new));
        let Happened { failures, lacks_answer, lacks_session, .. } = player.start()?;
        Ok(Self { player, test, renamed, failures, has_written: false, lacks_answer, lacks_session })
    }

    /// After restoring the server, where that can be done.
    pub fn begin_afresh(player: &'p mut Player<'a>, test: &Test) -> Result<Self> {
        player.restore_server()?;
        let renews = !player.restores_server();
        Self::begin(player, test, renews)
    }

    /// The test as it is now, with its stored words.
    pub fn finish(mut self) -> Test {
        self.renamed.iter().for_each(|(old, new)| self.test.replace(new, old));
        self.test
    }

    fn note(&mut self, happened: &mut Happened) {
        self.failures.append(&mut happened.failures);
        self.has_written |= happened.wrote;
        self.lacks_answer |= happened.lacks_answer;
        self.lacks_session |= happened.lacks_session;
    }

    /// Ends the test by seeing whether a dialog that it has left open can be closed.
    pub fn look_for_dead_end(&mut self) -> Result<()> {
        let mut happened = self.player.look_for_dead_end()?;
        self.note(&mut happened);
        Ok(())
    }

    /// Looks for something, and waits for the app's late work while it is not there.
    fn await_for<T>(&mut self, look: impl Fn(&Test, &Scene) -> Option<T>) -> Result<Option<T>> {
        for waits in 0..=MOST_WAITS {
            let found = self.player.scene().and_then(|scene| look(&self.test, &scene));
            if found.is_some() || waits == MOST_WAITS {
                return Ok(found);
            }
            let Some(mut happened) = self.player.wait()? else { break };
            self.note(&mut happened);
        }
        Ok(None)
    }

    pub fn resolve(&mut self, step: &Step) -> Result<Option<Action>> {
        self.await_for(|_, scene| step.resolve(&scene.snapshot))
    }

    pub fn take(&mut self, action: &Action) -> Result<Option<Happened>> {
        let mut happened = self.player.take(action, ValueClass::Valid)?;
        happened.iter_mut().for_each(|happened| self.note(happened));
        Ok(happened)
    }

    /// Returns the action and the scene that it was taken on, unless it could not be.
    pub fn step(&mut self, index: usize) -> Result<Option<(Action, Arc<Scene>)>> {
        let step = self.test.steps[index].step.clone();
        // A widget that is drawn anew between the look and the press is gone, but its successor is not.
        for _ in 0..2 {
            let Some((action, scene)) = self.resolve(&step)?.zip(self.player.scene()) else { break };
            if self.take(&action)?.is_some() {
                return Ok(Some((action, scene)));
            }
        }
        Ok(None)
    }

    /// The expectations that do not hold after this many steps.
    pub fn broken(&mut self, steps: usize) -> Result<Vec<Expectation>> {
        let all_hold = |test: &Test, scene: &Scene| {
            test.expected(steps).iter().all(|each| each.holds(&scene.snapshot)).then_some(())
        };
        if self.await_for(all_hold)?.is_some() {
            return Ok(Vec::new());
        }
        let (scene, expected) = (self.player.scene(), self.test.expected(steps).iter());
        Ok(expected
            .filter(|each| !scene.as_ref().is_some_and(|scene| each.holds(&scene.snapshot)))
            .cloned()
            .collect())
    }
}
