//! The tools that answer questions from a run's model.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use statewalk::operations::check::{CheckResult, CheckSettings, check};
use statewalk::operations::guarded_app::Remembered;
use statewalk::operations::inspect;
use statewalk::settings::Formulas;
use statewalk::{Context, Result, Run};
use statewalk_ui::text::count;

use super::Tool;
use crate::mcp::answer::Answer;
use crate::mcp::workspace::Workspace;

const NOT_REPLAYED: &str = "These come from the model, and were not replayed. check_property with EF screen(...) gives steps that the app has taken.";
const LIVE_TIME: Duration = Duration::from_secs(40);

/// Say how a user reaches a screen, in the fewest steps that a run has found. With no screen, list them all.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathToScreen {
    /// Part of its heading or its address
    screen: Option<String>,
    /// Default: the latest
    run: Option<String>,
}

impl Tool for PathToScreen {
    const NAME: &str = "path_to_screen";
    const IS_READ_ONLY: bool = true;

    fn run(self, workspace: &Workspace, _: &Context) -> Result<Answer> {
        let run = Run::open(workspace.run(self.run.as_deref())?)?;
        let seen = format!("The run has seen {}.", count(run.screens(), "screen"));
        Ok(match self.screen.map(|wanted| inspect::paths_to_screens(&run, &wanted)) {
            None => Answer::new(seen).data(inspect::screens(&run)),
            Some(paths) if paths.is_empty() => Answer::new(format!("No screen fits. {seen}"))
                .data(inspect::screens(&run))
                .advice(Some("explore with a focus may find it.")),
            Some(paths) => Answer::new(format!(
                "The steps to {}, from the start page after signing in:",
                count(paths.len(), "screen")
            ))
            .data(paths.concat())
            .advice(Some(NOT_REPLAYED)),
        })
    }
}

/// Check a property of the app on a run's model, and get the steps that break it. It is a formula in CTL: AG p (always),
/// EF p (can happen), AG EF p (can always get back), AX, !, &, |, ->. Queries: screen("Cart"), visible("Total"),
/// enabled("Pay"), checked("Gift"), text("is empty"), value("Qty") > 1, count("Remove") > 1, url("/orders/*"), home, modal.
/// Example: AG !(enabled("Pay") & text("cart is empty"))
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckProperty {
    formula: String,
    /// Default: the latest
    run: Option<String>,
    /// Also try on the app what the verdict hangs on, for up to 40 s
    #[serde(default)]
    live: bool,
    /// With live; as for explore. Default: the run's
    target: Option<String>,
}

impl Tool for CheckProperty {
    const NAME: &str = "check_property";

    fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer> {
        let run = workspace.run(self.run.as_deref())?;
        let formulas = Formulas { formulas: vec![self.formula], ..Formulas::default() };
        let mut settings =
            CheckSettings { formulas, live: self.live, time: LIVE_TIME, ..CheckSettings::default() };
        if self.live {
            settings.app = workspace.app(self.target.as_deref(), Remembered::Run(&run), context)?;
        }
        let checked = check(&CheckSettings { model: Some(run), ..settings }, context)?;
        let verdict = match &checked.value {
            CheckResult::Verdicts(verdicts) => verdicts.results.first(),
            CheckResult::Unbounded(_) => None,
        };
        let headline = match verdict.map(|verdict| (verdict.holds, verdict.conclusive)) {
            Some((true, true)) => "holds",
            Some((false, true)) => "fails",
            Some((true, false)) => "holds on what was seen, but that is not conclusive",
            Some((false, false)) | None => "seems to fail, but that is not conclusive",
        };
        Ok(Answer::new(headline).data([checked.value]).error(checked.error))
    }
}
