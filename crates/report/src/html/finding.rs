//! Prepares the page of a finding, which shows its steps as a filmstrip.

use statewalk_ui::text::one_line;
use statewalk_ui::{FailureKind, FilmstripFrame, Finding, WindowKind};

use super::pictures::{Picture, PictureTable};
use super::{Shots, said};
use crate::{RunReport, markdown};

const LONGEST_DETAIL: usize = 4000;

pub struct ShownFrame {
    /// Steps count from 1. The last frame shows the result, and has no number.
    pub number: Option<usize>,
    pub words: String,
    pub picture: Option<Picture>,
    /// The text that is shown in place of a missing picture.
    pub blank: &'static str,
}

pub struct FindingPage<'a> {
    pub finding: &'a Finding,
    pub message: String,
    /// The steps before the filmstrip begins, or all if there is none.
    pub listed: Vec<String>,
    pub frames: Vec<ShownFrame>,
    /// The title and text of its stack, its request or its whole message.
    pub detail: Option<(&'static str, String)>,
    /// What each button says, and what it copies.
    pub copies: Vec<(&'static str, String)>,
}

fn detail(finding: &Finding) -> Option<(&'static str, String)> {
    let failure = &finding.failure;
    let message = one_line(&failure.message, LONGEST_DETAIL);
    let frames = failure.stack.iter().map(|frame| format!("\n    {}", said(frame)));
    match failure.kind {
        _ if !failure.stack.is_empty() => Some(("Stack", [message].into_iter().chain(frames).collect())),
        FailureKind::HTTP => Some(("Request", message)),
        _ => (message != super::name(&message)).then_some(("Message", message)),
    }
}

impl<'a> FindingPage<'a> {
    pub fn of(report: &RunReport, finding: &'a Finding, pictures: &PictureTable, shot: Shots<'_>) -> Self {
        let film = report.films.iter().rfind(|film| film.id == finding.failure.id);
        let stills = film.map_or(&[][..], |film| &film.stills);
        // A failure that came early leaves the last steps with no picture.
        let stills = if stills.len() == finding.steps.len() + 1 { stills } else { &[] };
        let first = stills.iter().position(|still| still.shot.is_some()).unwrap_or(finding.steps.len() + 1);
        // The picture shows the word that its own replay made up.
        let step_at =
            |index: usize| stills[index].step.as_ref().map(|own| &own.step).or(finding.steps.get(index));
        let picture =
            |still: &FilmstripFrame| Some(pictures.large(&shot(still.shot.as_ref()?)?)?.with(still.outline));
        let frame = |(index, still): (usize, &FilmstripFrame)| ShownFrame {
            number: (index < finding.steps.len()).then_some(index + 1),
            words: step_at(index).map_or("What is then seen".to_owned(), said),
            picture: picture(still),
            blank: match (still.window, finding.failure.kind) {
                (WindowKind::Native, _) => "A dialog of the browser's own",
                (_, FailureKind::HANG) => "The app no longer answers",
                (_, FailureKind::CRASH) => "The app is gone",
                _ => "No picture",
            },
        };
        let mut copies = vec![("Copy the replay command", report.replay_command(finding))];
        if let Some(test) = report.tests.get(&finding.failure.id) {
            copies.push(("Copy a Playwright test", test.clone()));
        }
        copies.push(("Copy a bug report", markdown::bug_report(report, finding)));
        Self {
            finding,
            message: super::name(&finding.failure.message),
            listed: finding.steps.iter().take(first).map(said).collect(),
            frames: stills.iter().enumerate().skip(first).map(frame).collect(),
            detail: detail(finding),
            copies,
        }
    }
}
