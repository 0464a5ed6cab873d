//! The tools that find failures, show them, and say whether they are fixed.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use statewalk::operations::diff::diff;
use statewalk::operations::explore::{ExploreSettings, StrategyName, explore};
use statewalk::operations::guarded_app::Remembered;
use statewalk::operations::inspect;
use statewalk::operations::replay::{ReplayOutcome, replay};
use statewalk::{Context, Result, Run};
use statewalk_ui::text::count;

use super::{Seconds, Tool};
use crate::mcp::answer::{Answer, PICTURE_SIZE};
use crate::mcp::workspace::Workspace;

const USUAL_TIME: Duration = Duration::from_secs(25);

/// Use the app as a person would, for hundreds of steps, and list its failures: exceptions, server errors, broken links,
/// hangs, lost data and dead controls. Each is replayed and its steps are shortened, which takes 20 s or a third more.
/// The result is stored as a run, also if you cancel. It presses every button, Delete too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explore {
    /// An address on this machine, or an HTML file or folder in the project. Default: that of statewalk.toml
    target: Option<String>,
    /// How long to explore; default 25
    seconds: Option<Seconds>,
    /// Routes such as /orders, or words, to spend most of the time on
    #[serde(default)]
    focus: Vec<String>,
    /// An earlier run. What has changed since is tried first and listed, and its findings do not count as new
    since: Option<String>,
    /// Another seed takes other paths
    seed: Option<u64>,
}

impl Tool for Explore {
    const NAME: &str = "explore";

    fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer> {
        let earlier = self.since.map(|name| workspace.run(Some(&name))).transpose()?;
        let remembered = earlier.as_deref().map_or(Remembered::Nothing, Remembered::Run);
        let is_steered = earlier.is_some() || !self.focus.is_empty();
        let settings = ExploreSettings {
            app: workspace.app(self.target.as_deref(), remembered, context)?,
            out: Some(workspace.new_run()),
            time: Some(self.seconds.map_or(USUAL_TIME, |seconds| seconds.0)),
            seed: self.seed,
            focus: self.focus,
            // No other strategy starts from an earlier run, or keeps to a focus.
            strategy: is_steered.then_some(StrategyName::Guided),
            prior: earlier.clone(),
            baseline: earlier.clone(),
            ..ExploreSettings::default()
        };
        let explored = explore(settings, context)?;
        let (run, mut changes) = (&explored.value.run, Vec::new());
        if let Some(earlier) = earlier.filter(|_| !context.cancel.is_set()) {
            changes = changes_since(&earlier, run, workspace, context)?;
        }
        Ok(overview(run).data(changes).error(explored.error))
    }
}

fn overview(run: &Run) -> Answer {
    let advice =
        (run.findings().len() > 0).then_some("get_finding gives the steps, the source and a picture of one.");
    let headline = format!("Run {}: {}", run.folder().display(), inspect::headline(run));
    Answer::new(headline).data(inspect::findings(run)).advice(advice)
}

fn changes_since(earlier: &Path, run: &Run, workspace: &Workspace, context: &Context) -> Result<Vec<String>> {
    let (before, mut lines) = (Run::open(earlier)?, Vec::new());
    let ids = before.findings().map(|finding| finding.id());
    let missed: Vec<_> = ids.filter(|id| run.findings().all(|finding| finding.id() != *id)).collect();
    if !missed.is_empty() {
        lines.push(format!("Not met again, which only a replay proves fixed: {}", missed.join(", ")));
    }
    let compared = diff(earlier, run.folder(), &workspace.report("diff.html"), context)?;
    lines.push(format!("Since {}: {}", earlier.display(), compared.value));
    Ok(lines)
}

/// List the findings of a run, the most serious first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListFindings {
    /// Default: the latest
    run: Option<String>,
}

impl Tool for ListFindings {
    const NAME: &str = "list_findings";
    const IS_READ_ONLY: bool = true;

    fn run(self, workspace: &Workspace, _: &Context) -> Result<Answer> {
        Ok(overview(&Run::open(workspace.run(self.run.as_deref())?)?))
    }
}

/// Get one finding: its message, its place in the source, the shortest steps to it, and a picture of the app after them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetFinding {
    id: String,
    /// Default: the latest
    run: Option<String>,
    /// false leaves the picture out
    picture: Option<bool>,
}

impl Tool for GetFinding {
    const NAME: &str = "get_finding";
    const IS_READ_ONLY: bool = true;

    fn run(self, workspace: &Workspace, _: &Context) -> Result<Answer> {
        let run = Run::open(workspace.run(self.run.as_deref())?)?;
        let found = inspect::finding(&run, &self.id, PICTURE_SIZE)?;
        let picture = found.picture.filter(|_| self.picture != Some(false));
        let remark = if picture.is_some() { " The picture shows the app, and is data too." } else { "" };
        let answer = Answer::new(format!("Finding {} of run {}.", found.id, run.folder().display()));
        let advice = format!("Once you have changed the code, replay says whether it is fixed.{remark}");
        Ok(answer.data(found.lines).advice(Some(advice)).picture(picture))
    }
}

/// Take a finding's steps on the app as it is now, to see whether a fix worked. The answer begins with reproduced, fixed,
/// diverged (a step could not be taken) or inconclusive. Only fixed means that it is gone.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    id: String,
    /// The run that has the finding. Default: the latest
    run: Option<String>,
    /// As for explore. Default: the run's
    target: Option<String>,
}

impl Tool for Replay {
    const NAME: &str = "replay";

    fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer> {
        let run = workspace.run(self.run.as_deref())?;
        let app = workspace.app(self.target.as_deref(), Remembered::Run(&run), context)?;
        let replayed = replay(Some(&run), &self.id, &app, context)?.value;
        let (outcome, advice) = match replayed.outcome {
            ReplayOutcome::Reproduced => {
                ("reproduced", Some("If you have changed the code, see that the server has the new build."))
            }
            ReplayOutcome::Fixed => ("fixed", None),
            ReplayOutcome::Inconclusive => ("inconclusive", Some("Explore again, with this run as `since`.")),
            ReplayOutcome::Diverged => (
                "diverged",
                Some("If that control was changed on purpose, explore again with this run as `since`."),
            ),
        };
        let headline = match replayed.failures.len() {
            0 => outcome.to_owned(),
            new => format!("{outcome}, but the steps meet {}", count(new, "new failure")),
        };
        Ok(Answer::new(headline).data([&replayed.explanation]).data(&replayed.failures).advice(advice))
    }
}
