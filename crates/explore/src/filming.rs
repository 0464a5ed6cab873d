//! Replays a finding once more for the report: with a picture of each step, and how Playwright would take it.
//!
//! Pictures slow a replay down, so this one counts for nothing.

use statewalk_ui::{Action, Film, Finding, Step, Still, WindowKind};

use crate::Result;
use crate::replay::{Manner, Verdict};
use crate::session::Session;
use crate::trail::Proposal;

/// Only the last steps of a longer path get pictures.
pub const MOST_PICTURES: usize = 16;

pub struct Camera {
    film: Film,
    /// How many steps go by with no picture.
    skipped: usize,
}

impl Session<'_> {
    /// Writes nothing unless the failure shows.
    pub fn film(&mut self, finding: &Finding) -> Result<()> {
        let path: Vec<Proposal> = finding.steps.iter().cloned().map(Proposal::from).collect();
        let film = Film { id: finding.failure.id.clone(), sign_in: Vec::new(), stills: Vec::new() };
        self.camera = Some(Camera { film, skipped: path.len().saturating_sub(MOST_PICTURES) });
        self.entrance.transcript = Some(Vec::new());
        let verdict = self
            .follow(&path, &finding.failure, Manner::Strict)
            .and_then(|verdict| self.shoot(None).map(|()| verdict));
        self.entrance.transcript = None;
        match (self.camera.take(), verdict?) {
            (Some(camera), Verdict::Reproduced) => self.ledger().write(|writer| writer.film(camera.film)),
            _ => Ok(()),
        }
    }

    /// Before a step of a replay, or after its last. It does nothing unless a finding is being filmed.
    pub fn shoot(&mut self, next: Option<(&Action, &Step)>) -> Result<()> {
        let Some(camera) = &mut self.camera else { return Ok(()) };
        let wants_picture = camera.film.stills.len() >= camera.skipped;
        // Signing in again on the way is no part of a test's set-up.
        camera.film.sign_in.extend(self.entrance.transcript.take().unwrap_or_default());
        let mut still = Still::default();
        if let Some(scene) = self.scene.clone() {
            still.window = scene.snapshot.window;
            still.title = if still.window == WindowKind::Native {
                scene.snapshot.title().to_owned()
            } else {
                String::new()
            };
            let target = next.and_then(|(action, _)| action.target).filter(|_| wants_picture);
            // Whatever keeps these from being had will show at the step itself.
            still.outline = target.and_then(|target| self.app.driver.outline(target).ok().flatten());
            let jpeg = wants_picture.then(|| self.screenshot()).flatten();
            self.ledger().write(|writer| {
                jpeg.map(|jpeg| writer.shot(&jpeg)).transpose().map(|shot| still.shot = shot)
            })?;
            still.step = next.and_then(|(action, step)| self.transcribe(action, step.clone()).ok());
        }
        self.camera.iter_mut().for_each(|camera| camera.film.stills.push(still.clone()));
        Ok(())
    }

    /// After a step of a replay.
    pub fn note_load(&mut self, loaded: bool) {
        let last = self.camera.as_mut().and_then(|camera| camera.film.stills.last_mut()?.step.as_mut());
        last.into_iter().for_each(|step| step.loads = loaded);
    }
}
