//! How much a generated suite covers, and which requirements it leaves.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use statewalk_model::criteria::{AppModel, CoverageRequirements, Criterion, SuiteKind, TransitionPath};
use statewalk_suites::{GenerateStop, GeneratedSuite, SuiteGoals};
use statewalk_ui::text::count;

use super::SuiteProblems;
use crate::operations::WrittenFile;
use crate::operations::coverage::CoveredCount;
use crate::operations::result::{as_object, first_lines, write_lines};

const MOST_LISTED: usize = 10;

#[derive(Serialize)]
pub struct SuiteSize {
    pub tests: usize,
    pub steps: usize,
    /// What the suite was made for comes first.
    #[serde(serialize_with = "as_object")]
    pub coverage: Vec<(String, CoveredCount)>,
}

#[derive(Serialize)]
pub struct SuiteSummary {
    #[serde(flatten)]
    pub size: SuiteSize,
    /// Why drafting ended: `exhausted`, `max-tests` or `time`.
    pub stopped: &'static str,
    /// The requirements that no test could meet, though every way was tried.
    pub infeasible: Vec<String>,
    /// The other requirements that are not met.
    pub left: Vec<String>,
    #[serde(flatten)]
    pub problems: SuiteProblems,
    /// No file is written if no test could be made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<WrittenFile>,
    #[serde(skip)]
    unmet: Vec<String>,
    #[serde(skip)]
    why_unmet: &'static str,
    #[serde(skip)]
    keeps_data: bool,
}

impl SuiteSummary {
    /// The tests of a learned model have no aim.
    pub(super) fn new(
        aim: Option<SuiteKind>,
        generated: &GeneratedSuite,
        goals: &dyn SuiteGoals,
        app_model: &AppModel<'_>,
        problems: SuiteProblems,
        out: Option<WrittenFile>,
    ) -> Self {
        let GeneratedSuite { suite, unmet, unsteady, jobs_left, ending } = generated;
        let walks: Vec<_> = suite.tests.iter().map(|test| TransitionPath::of_test(test, app_model)).collect();
        let measure = |criterion, most_listed| {
            CoverageRequirements::new(criterion, app_model).measure(&walks, most_listed)
        };
        let describe =
            |numbers: &[usize]| numbers.iter().map(|&goal| goals.describe(goal)).collect::<Vec<_>>();
        let (own, unmet) = if let Some(SuiteKind::Cover(criterion)) = aim {
            let own = measure(criterion, usize::MAX);
            (CoveredCount::of(&own), own.uncovered)
        } else {
            let own = CoveredCount::new(goals.count() - unmet.len(), goals.count() + jobs_left.len());
            (own, [jobs_left.clone(), describe(unmet)].concat())
        };
        let mut coverage = vec![(aim.map_or("walks".to_owned(), |aim| aim.to_string()), own)];
        let others = Criterion::USUAL.into_iter().filter(|&other| aim != Some(SuiteKind::Cover(other)));
        coverage.extend(others.map(|other| (other.to_string(), CoveredCount::of(&measure(other, 0)))));
        let (stopped, why_unmet) = match ending {
            GenerateStop::Exhausted => ("exhausted", "left, since no steady way was found"),
            GenerateStop::Tests => ("max-tests", "left at --max-tests"),
            GenerateStop::Time => ("time", "left when the --time was up"),
        };
        // The other aims ask only for what the run has done, and a draft has done what was unsteady.
        let has_tried_all = *ending == GenerateStop::Exhausted && matches!(aim, Some(SuiteKind::Cover(_)));
        let unsteady = describe(unsteady);
        let (infeasible, left) =
            unmet.iter().cloned().partition(|each| has_tried_all && !unsteady.contains(each));
        let size = SuiteSize { tests: suite.tests.len(), steps: suite.steps(), coverage };
        let keeps_data = suite.keeps_data;
        Self { size, stopped, infeasible, left, problems, out, unmet, why_unmet, keeps_data }
    }
}

impl Display for SuiteSize {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} with {}", count(self.tests, "test"), count(self.steps, "step"))
    }
}

impl Display for SuiteSummary {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}.", self.size)?;
        for (index, (name, covered)) in self.size.coverage.iter().enumerate() {
            if index == 0 || *name == Criterion::Event.to_string() {
                writeln!(f, "{name}: {covered}")?;
            }
        }
        if !self.unmet.is_empty() {
            writeln!(f, "{} {}:", count(self.unmet.len(), "requirement"), self.why_unmet)?;
            write_lines(f, first_lines(self.unmet.iter(), MOST_LISTED))?;
        }
        if self.keeps_data {
            writeln!(
                f,
                "The server keeps what tests do, so they expect less of its data. With --reset they would expect all of it."
            )?;
        }
        match &self.out {
            Some(out) => writeln!(f, "{}The suite: {out}", self.problems),
            None => writeln!(f, "{}No test could be made, so no suite was written.", self.problems),
        }
    }
}
