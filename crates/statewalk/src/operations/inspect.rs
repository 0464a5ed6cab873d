//! Reads one thing out of a stored run, in few words: its list of findings, one finding, or the way to a screen.

use itertools::Itertools;
use statewalk_model::Screen;
use statewalk_report::{no_steps, scaled_to_fit};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{Finding, Wildcard};

use super::replay::find;
use super::result::numbered;
use crate::{Result, Run};

const MOST_FRAMES: usize = 8;

/// The verdict, and how much was explored. It has none of the app's text.
pub fn headline(run: &Run) -> String {
    format!("{}. {}", run.report_data.verdict(), run.report_data.extent())
}

/// What limited the run, the checks that failed, and a line for each finding with the most serious first.
pub fn findings(run: &Run) -> Vec<String> {
    let data = &run.report_data;
    let line = |finding: &Finding| {
        let Finding { failure, steps, known, .. } = finding;
        let place = failure.stack.first().map(|frame| format!(" {}", one_line(&frame.to_string(), 120)));
        format!(
            "{} [{}{}] {}{}; {}, {}",
            failure.id,
            if *known { "known " } else { "" },
            failure.kind,
            one_line(&failure.message, 200),
            place.unwrap_or_default(),
            count(steps.len(), "step"),
            if finding.reproduced > 0 { "reproduced" } else { "not reproduced" },
        )
    };
    data.warnings().chain(data.complaints()).chain(data.findings.iter().map(line)).collect()
}

pub struct FindingDetails {
    pub id: String,
    /// Its message, its stack, its steps and how reliable they are.
    pub lines: Vec<String>,
    /// A JPEG of the app after the last step.
    pub picture: Option<Vec<u8>>,
}

/// Takes the finding whose id starts with `id`. Its picture is at most `picture_size` pixels wide and high.
pub fn finding(run: &Run, id: &str, picture_size: [u32; 2]) -> Result<FindingDetails> {
    let data = &run.report_data;
    let finding = find(&data.findings, run.folder(), id)?;
    let failure = &finding.failure;
    let mut lines = vec![format!("[{}] {}", failure.kind, one_line(&failure.message, 600))];
    let frames = failure.stack.iter().take(MOST_FRAMES);
    lines.extend(frames.map(|frame| format!("    {}", one_line(&frame.to_string(), 200))));
    if finding.steps.is_empty() {
        lines.push(no_steps(&finding).to_owned());
    }
    lines.extend(numbered(&finding.steps));
    lines.push(finding.reliability());
    let film = data.films.iter().rfind(|film| film.id == failure.id);
    let shot = film.and_then(|film| film.stills.iter().rev().find_map(|still| still.shot.as_deref()));
    let picture = shot.and_then(|name| scaled_to_fit(&run.shot(name)?, picture_size[0], picture_size[1]));
    Ok(FindingDetails { id: failure.id.clone(), lines, picture })
}

/// The name and the address of each screen, in the order in which they were seen.
pub fn screens(run: &Run) -> Vec<String> {
    let screens = run.report_data.analysis.model.screens.values();
    screens.sorted_by_key(|screen| screen.number).map(title).collect()
}

/// For each screen with this in its name or its address, the fewest steps to it. A screen of just that name comes alone.
pub fn paths_to_screens(run: &Run, wanted: &str) -> Vec<Vec<String>> {
    let (model, pattern) = (&run.report_data.analysis.model, Wildcard(wanted.to_owned()));
    let all = model.screens.iter().sorted_by_key(|(_, screen)| screen.number);
    let (exact, others): (Vec<_>, Vec<_>) = all
        .filter(|(_, screen)| pattern.matches(&screen.name) || pattern.matches(&screen.address))
        .partition(|(_, screen)| screen.name.eq_ignore_ascii_case(wanted) || screen.address == wanted);
    let paths = model.screen_paths();
    let describe = |(id, screen)| {
        let mut lines = vec![title(screen)];
        match paths.get(id) {
            None => lines.push("  No path from the start is known.".to_owned()),
            Some(path) if path.steps.is_empty() => lines.push("  The app opens on it.".to_owned()),
            Some(path) => lines.extend(numbered(&path.steps)),
        }
        lines
    };
    if exact.is_empty() { others } else { exact }.into_iter().map(describe).collect()
}

fn title(screen: &Screen) -> String {
    let kind = if screen.is_dialog { ", a dialog" } else { "" };
    format!("\"{}\"{kind} at {}", one_line(&screen.name, 80), one_line(&screen.address, 100))
}
