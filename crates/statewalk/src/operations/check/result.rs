//! The verdicts of `check`, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use serde_json::{Map, Value};
use statewalk_ctl::{CtlVerdict, StateIndex};
use statewalk_model::queries::{self, CtlQuestion};
use statewalk_ui::Step;
use statewalk_ui::text::{count, one_line};

use super::{CheckResult, NetStatistics};
use crate::operations::OperationResult;

/// Of a longer path, the text shows only the start and the end.
const MOST_STEPS: usize = 40;

#[derive(Default, Serialize)]
pub struct CheckVerdicts {
    pub states: usize,
    pub results: Vec<FormulaVerdict>,
    /// The queries of an SMV file that are not in CTL.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
    /// How many states of an SMV model have no successor.
    #[serde(skip_serializing_if = "is_zero")]
    pub dead_ends: usize,
    #[serde(flatten)]
    pub net: Option<NetStatistics>,
    #[serde(skip)]
    pub was_live: bool,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A step or a state of a counterexample or a witness.
#[derive(Serialize)]
pub struct PathEntry {
    #[serde(flatten)]
    pub kind: PathEntryKind,
    pub description: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum PathEntryKind {
    Step(Box<Step>),
    SmvState {
        values: Map<String, Value>,
        /// Those of the step to this state.
        #[serde(skip_serializing_if = "Map::is_empty")]
        inputs: Map<String, Value>,
    },
    GraphNode {
        state: String,
        label: String,
        edge: Option<String>,
    },
    NetMarking {
        marking: Map<String, Value>,
        edge: Option<String>,
    },
}

#[derive(Default, Serialize)]
pub struct FormulaVerdict {
    pub name: Option<String>,
    pub formula: String,
    pub holds: bool,
    pub conclusive: bool,
    /// Whether it rests on a path that the app was not seen to take in one piece from a reset.
    pub unconfirmed: bool,
    pub vacuous: bool,
    /// Why it is vacuous.
    pub vacuity: Option<String>,
    /// `counterexample` or `witness`, if there is one. Its path may be empty.
    pub evidence: Option<&'static str>,
    pub path: Vec<PathEntry>,
    /// How many entries of the path come before its loop.
    #[serde(rename = "loop")]
    pub loop_start: Option<usize>,
    /// The screen on which the path ends.
    pub screen: Option<String>,
    /// How many actions have not been tried there.
    pub untried: usize,
    /// Whether the app has taken the path, in the run or since.
    pub confirmed: bool,
    /// Whether the app has taken the path since the run.
    pub replayed: bool,
}

impl FormulaVerdict {
    fn new(formula: String, holds: bool, conclusive: bool, vacuity: Option<String>) -> Self {
        Self { formula, holds, conclusive, vacuous: vacuity.is_some(), vacuity, ..Self::default() }
    }

    fn with_path(self, path: Vec<PathEntry>, loop_start: Option<usize>) -> Self {
        let evidence = Some(if self.holds { "witness" } else { "counterexample" });
        Self { evidence, path, loop_start, ..self }
    }

    pub(super) fn on_run(question: &CtlQuestion, answer: queries::CtlAnswer) -> Self {
        let plain = Self::new(question.text.clone(), answer.holds, answer.conclusive, answer.vacuity);
        let plain = Self { name: question.name.clone(), unconfirmed: answer.is_unconfirmed, ..plain };
        let Some(evidence) = answer.evidence else { return plain };
        let entry =
            |step: Step| PathEntry { description: step.to_string(), kind: PathEntryKind::Step(step.into()) };
        Self {
            screen: evidence.screen,
            untried: evidence.untried,
            confirmed: evidence.is_confirmed,
            replayed: evidence.is_replayed,
            ..plain.with_path(evidence.steps.into_iter().map(entry).collect(), evidence.loop_start)
        }
    }

    pub(super) fn on_file(
        formula: String,
        verdict: CtlVerdict,
        describe: impl Fn(Option<StateIndex>, StateIndex) -> PathEntry,
    ) -> Self {
        let plain = Self::new(formula, verdict.holds, verdict.conclusive, verdict.vacuity);
        let Some(mut path) = verdict.path else { return plain };
        // A lasso's last state is its loop's first.
        path.states.truncate(path.states.len() - usize::from(path.loop_start.is_some()));
        let earlier = [None].into_iter().chain(path.states.iter().copied().map(Some));
        let states = earlier.zip(&path.states).map(|(before, &state)| describe(before, state));
        plain.with_path(states.collect(), path.loop_start)
    }

    /// The lines of text, of which the first is the title.
    fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.name.iter().map(|name| one_line(name, 400)).collect();
        if self.name.is_none() || self.formula != "TRUE" {
            lines.push(one_line(&self.formula, 400));
        }
        if let Some(reason) = &self.vacuity {
            lines.push(format!("warning: this is vacuous: {}", one_line(reason, 400)));
        }
        for (index, entry) in self.path.iter().enumerate() {
            if self.loop_start == Some(index) {
                lines.push("again and again:".to_owned());
            }
            if index.min(self.path.len() - 1 - index) < MOST_STEPS / 2 {
                lines.push(format!("{}. {}", index + 1, one_line(&entry.description, 300)));
            } else if index == MOST_STEPS / 2 {
                lines.push(format!("and {} more, which --json lists", self.path.len() - MOST_STEPS));
            }
        }
        lines.extend(self.screen.as_deref().map(|screen| self.end_of_path(screen)));
        if self.unconfirmed {
            lines.push("unconfirmed: the app was not seen to do this in one piece from a reset".to_owned());
        }
        lines
    }

    fn end_of_path(&self, screen: &str) -> String {
        let verb = if self.path.is_empty() { "at the start, on" } else { "ends on" };
        let mut line = format!("{verb} \"{}\"", one_line(screen, 100));
        if self.untried > 0 && !self.conclusive {
            line += &format!(", with {} never tried there", count(self.untried, "action"));
        }
        if self.loop_start == Some(self.path.len()) {
            line += ", and no step is known to lead on";
        }
        if self.replayed {
            line += "; confirmed on the app";
        } else if self.confirmed {
            line += "; the run took these steps";
        }
        line
    }
}

impl CheckVerdicts {
    pub(super) fn into_result(self) -> OperationResult<CheckResult> {
        let found_fault = self.results.iter().any(|result| !result.holds && result.conclusive);
        OperationResult::new(found_fault, CheckResult::Verdicts(self))
    }
}

impl Display for CheckVerdicts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for result in &self.results {
            let mark = match (result.holds, result.conclusive) {
                (true, true) => "holds ",
                (true, false) => "holds?",
                (false, true) => "FAILS ",
                (false, false) => "fails?",
            };
            writeln!(f, "{mark}  {}", result.lines().join("\n        "))?;
        }
        for query in &self.skipped {
            writeln!(f, "skipped {}", one_line(query, 400))?;
        }
        let holding = self.results.iter().filter(|result| result.holds).count();
        writeln!(f, "\n{holding} of {} hold, on {}.", self.results.len(), count(self.states, "state"))?;
        if !self.skipped.is_empty() {
            writeln!(f, "Only SPEC and CTLSPEC are checked. The other queries are skipped.")?;
        }
        if self.dead_ends > 0 {
            let dead_ends = count(self.dead_ends, "state");
            writeln!(
                f,
                "No step leads on from {dead_ends}. As in NuSMV, a path that ends there does not count."
            )?;
        }
        if self.results.iter().any(|result| !result.conclusive) {
            let advice =
                if self.was_live { "has tried those that it could in its --time" } else { "tries them" };
            writeln!(
                f,
                "A verdict with ? is not conclusive: steps that were never tried could change it. --live {advice}."
            )?;
        }
        if let Some(NetStatistics { edges, deadlocks, most_tokens }) = self.net {
            let (edges, dead) = (count(edges, "edge"), count(deadlocks, "dead marking"));
            let tokens = count(most_tokens as usize, "token");
            writeln!(f, "The graph has {edges} and {dead}, and a place holds {tokens} at most.")?;
        }
        Ok(())
    }
}
