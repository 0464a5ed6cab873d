//! Verdicts in a few lines for a person, and as JSON for a program.

use serde::Serialize;
use serde_json::{Value, json};
use statewalk_ctl::{State, Verdict};
use statewalk_model::asking::{self, Question};
use statewalk_ui::text::{count, one_line};

use crate::command::Answer;
use crate::command::summary::step_json;

/// Of a longer path, the terminal shows only the start and the end.
const MOST_STEPS: usize = 40;

#[derive(Default, Serialize)]
pub struct Checked {
    name: Option<String>,
    formula: String,
    holds: bool,
    conclusive: bool,
    /// Whether it rests on a path that the app was not seen to take in one piece from a reset.
    unconfirmed: bool,
    vacuous: bool,
    /// The reason.
    vacuity: Option<String>,
    /// `counterexample` or `witness`. One of no steps has an empty path too.
    evidence: Option<&'static str>,
    /// A run's steps, or a file's states. Each has a `description`.
    path: Vec<Value>,
    /// How many entries of the path come before its loop.
    #[serde(rename = "loop")]
    loop_start: Option<usize>,
    /// Where it ends.
    screen: Option<String>,
    /// How many actions have not been tried there.
    untried: usize,
    /// Whether the app has taken the path, in the run or since.
    confirmed: bool,
    /// Whether it has since.
    replayed: bool,
}

impl Checked {
    fn new(formula: String, holds: bool, conclusive: bool, vacuity: Option<String>) -> Self {
        Self { formula, holds, conclusive, vacuous: vacuity.is_some(), vacuity, ..Self::default() }
    }

    fn with_path(self, path: Vec<Value>, loop_start: Option<usize>) -> Self {
        Self {
            evidence: Some(if self.holds { "witness" } else { "counterexample" }),
            path,
            loop_start,
            ..self
        }
    }

    pub fn on_run(question: &Question, answer: asking::Answer) -> Self {
        let plain = Self::new(question.text.clone(), answer.holds, answer.conclusive, answer.vacuity);
        let plain = Self { name: question.name.clone(), unconfirmed: answer.is_unconfirmed, ..plain };
        let Some(evidence) = answer.evidence else { return plain };
        Self {
            screen: evidence.screen,
            untried: evidence.untried,
            confirmed: evidence.is_confirmed,
            replayed: evidence.is_replayed,
            ..plain.with_path(evidence.steps.iter().map(step_json).collect(), evidence.loop_start)
        }
    }

    /// `describe` gets a state, after the one before it.
    pub fn on_file(
        formula: String,
        verdict: Verdict,
        describe: impl Fn(Option<State>, State) -> Value,
    ) -> Self {
        let plain = Self::new(formula, verdict.holds, verdict.conclusive, verdict.vacuity);
        let Some(mut path) = verdict.path else { return plain };
        // A lasso's last state is its loop's first.
        path.states.truncate(path.states.len() - usize::from(path.loop_start.is_some()));
        let earlier = [None].into_iter().chain(path.states.iter().copied().map(Some));
        let states = earlier.zip(&path.states).map(|(before, &state)| describe(before, state));
        plain.with_path(states.collect(), path.loop_start)
    }

    fn lines(&self) -> Vec<String> {
        let mark = match (self.holds, self.conclusive) {
            (true, true) => "holds ",
            (true, false) => "holds?",
            (false, true) => "FAILS ",
            (false, false) => "fails?",
        };
        let titles = self
            .name
            .iter()
            .chain([&self.formula].into_iter().filter(|text| self.name.is_none() || *text != "TRUE"));
        let mut lines: Vec<_> = titles.map(|title| one_line(title, 400)).collect();
        lines.extend(
            self.vacuity.iter().map(|reason| format!("warning: this is vacuous: {}", one_line(reason, 400))),
        );
        lines.extend(self.path_lines());
        if self.unconfirmed {
            lines.push("unconfirmed: the app was not seen to do this in one piece from a reset".to_owned());
        }
        lines
            .iter()
            .enumerate()
            .map(|(index, line)| format!("{:6}  {line}", if index == 0 { mark } else { "" }))
            .collect()
    }

    fn path_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, entry) in self.path.iter().enumerate() {
            lines.extend((self.loop_start == Some(index)).then(|| "again and again:".to_owned()));
            if index.min(self.path.len() - 1 - index) < MOST_STEPS / 2 {
                lines.push(format!(
                    "{}. {}",
                    index + 1,
                    one_line(entry["description"].as_str().unwrap_or_default(), 300)
                ));
            } else if index == MOST_STEPS / 2 {
                lines.push(format!("and {} more, which --json lists", self.path.len() - MOST_STEPS));
            }
        }
        lines.extend(self.screen.iter().map(|screen| {
            let verb = if self.path.is_empty() { "at the start, on" } else { "ends on" };
            let stays = if self.loop_start == Some(self.path.len()) {
                ", and no step is known to lead on"
            } else {
                ""
            };
            let proof = match (self.replayed, self.confirmed) {
                (true, _) => "; confirmed on the app",
                (false, true) => "; the run took these steps",
                (false, false) => "",
            };
            let open = Some(self.untried).filter(|&untried| untried > 0 && !self.conclusive);
            let open = open
                .map(|untried| format!(", with {} never tried there", count(untried, "action")))
                .unwrap_or_default();
            format!("{verb} \"{}\"{open}{stays}{proof}", one_line(screen, 100))
        }));
        lines
    }
}

pub fn answer(states: usize, results: &[Checked], was_live: bool) -> Answer {
    let mut lines: Vec<String> = results.iter().flat_map(Checked::lines).collect();
    let holding = results.iter().filter(|result| result.holds).count();
    lines.push(format!("\n{holding} of {} hold, on {}.", results.len(), count(states, "state")));
    if results.iter().any(|result| !result.conclusive) {
        let cure =
            if was_live { "--live has tried those that it could in its --time" } else { "--live tries them" };
        lines.push(format!(
            "A verdict with ? is not conclusive: steps that were never tried could change it. {cure}."
        ));
    }
    Answer {
        found_fault: results.iter().any(|result| !result.holds && result.conclusive),
        ..Answer::fine(lines.join("\n") + "\n", json!({ "states": states, "results": results }))
    }
}
