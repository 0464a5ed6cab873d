//! The tools that make and run a regression suite. None rewrites a test, since that would hide a regression.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use statewalk::operations::generate::{GenerateSettings, SuiteFormat, generate};
use statewalk::operations::guarded_app::Remembered;
use statewalk::operations::test::{TestSettings, test};
use statewalk::{Context, Result};

use super::{Seconds, Tool};
use crate::mcp::answer::Answer;
use crate::mcp::workspace::Workspace;

const USUAL_TIME: Duration = Duration::from_secs(45);
const USUAL_NAME: &str = "app";
const SUITE_ENDING: &str = ".suite.json";

/// Make a regression suite of what the app does now, from a run. Each test is tried on the app. The suite is written
/// into the output folder; move it into the project to keep it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MakeSuite {
    /// Default: the latest
    run: Option<String>,
    /// A plain name for it; default app
    name: Option<String>,
    /// How long it may take; default 45. More time gives more tests
    seconds: Option<Seconds>,
    /// Write Playwright tests, in place of a file for run_suite
    #[serde(default)]
    playwright: bool,
    /// As for explore. Default: the run's
    target: Option<String>,
}

impl Tool for MakeSuite {
    const NAME: &str = "make_suite";

    fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer> {
        let run = workspace.run(self.run.as_deref())?;
        let (format, ending) = if self.playwright {
            (SuiteFormat::Playwright, "-playwright")
        } else {
            (SuiteFormat::Json, SUITE_ENDING)
        };
        let settings = GenerateSettings {
            out: workspace.new_suite(self.name.as_deref().unwrap_or(USUAL_NAME), ending)?,
            app: workspace.app(self.target.as_deref(), Remembered::Run(&run), context)?,
            model: Some(run),
            format,
            time: Some(self.seconds.map_or(USUAL_TIME, |seconds| seconds.0)),
            criterion: None,
            findings: false,
            run: None,
            max_tests: None,
        };
        let made = generate(&settings, context)?;
        let headline = match made.found_fault {
            true => "Making the suite met a problem.".to_owned(),
            false => format!("The suite is {}.", settings.out.display()),
        };
        Ok(Answer::new(headline).data([made.value]).error(made.error))
    }
}

/// Run a suite on the app. A test that fails comes with what it expected, what it saw, and its steps.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunSuite {
    /// Its file in the project. Default: the one that make_suite writes by default
    suite: Option<PathBuf>,
    /// Run only the tests whose names contain this
    filter: Option<String>,
    /// As for explore. Default: the suite's
    target: Option<String>,
}

impl Tool for RunSuite {
    const NAME: &str = "run_suite";

    fn run(self, workspace: &Workspace, context: &Context) -> Result<Answer> {
        let file = self.suite.map_or_else(|| workspace.new_suite(USUAL_NAME, SUITE_ENDING), Ok)?;
        let suite = workspace.suite(&file)?;
        let settings = TestSettings {
            app: workspace.app(self.target.as_deref(), Remembered::Suite(&suite), context)?,
            suite,
            filter: self.filter.into_iter().collect(),
            screenshots: Some(workspace.out.join("failures")),
            reports: workspace.report("test.html"),
            ..TestSettings::default()
        };
        let tested = test(&settings, context)?;
        let (all, failed) = (tested.value.results.outcomes.len(), tested.value.failed());
        let headline = format!("{} passed, {failed} failed.", all - failed);
        Ok(Answer::new(headline).data([tested.value]).error(tested.error))
    }
}
