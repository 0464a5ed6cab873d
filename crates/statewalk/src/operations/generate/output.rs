//! Writes the tests that `generate` or `plan` made, as a suite's file or as a Playwright project.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use serde::Serialize;
use statewalk_engine::Session;
use statewalk_ui::Suite;
use statewalk_ui::text::one_line;

use super::playwright::PlaywrightProject;
use crate::files::suite::{self, SuiteHeader};
use crate::operations::NewFailure;
use crate::operations::result::write_lines;
use crate::settings::property::PropertyText;
use crate::targets::AppUnderTest;
use crate::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum SuiteFormat {
    Json,
    Playwright,
}

/// `schema` is the `$schema` of the suite that is being replaced.
pub(in crate::operations) enum SuiteWriter {
    Json { file: PathBuf, schema: Option<String> },
    Playwright(PlaywrightProject),
}

impl SuiteWriter {
    /// Fails if writing would replace something that statewalk did not write.
    pub fn new(out: &Path, format: SuiteFormat) -> Result<Self> {
        Ok(match format {
            SuiteFormat::Json => Self::Json { file: out.to_owned(), schema: suite::check_free(out)? },
            SuiteFormat::Playwright => Self::Playwright(PlaywrightProject::new(out)?),
        })
    }

    pub fn header(&self, app: &AppUnderTest, properties: Vec<PropertyText>) -> SuiteHeader {
        let schema = if let Self::Json { schema, .. } = self { schema.clone() } else { None };
        SuiteHeader { schema, target: app.target.clone(), app: app.options.clone(), properties }
    }

    pub fn write(
        &self,
        session: &mut Session<'_>,
        header: SuiteHeader,
        suite: &Suite,
        context: &Context,
    ) -> Result<Vec<IncompleteTest>> {
        match self {
            Self::Json { file, .. } => suite::write(file, header, suite.clone()).map(|()| Vec::new()),
            Self::Playwright(project) => {
                let app = AppUnderTest::new(header.target, header.app);
                Ok(project.write_suite(session, &app, suite, context)?.1)
            }
        }
    }
}

/// What went wrong while tests were made or exported.
#[derive(Default, Serialize)]
pub struct SuiteProblems {
    pub failures: Vec<NewFailure>,
    pub incomplete: Vec<IncompleteTest>,
}

/// A test that could not be written whole for Playwright.
#[derive(Serialize)]
pub struct IncompleteTest {
    pub test: String,
    pub reason: String,
}

impl SuiteProblems {
    pub(in crate::operations) fn has_fault(&self) -> bool {
        !self.incomplete.is_empty() || self.failures.iter().any(|failure| !failure.is_on_detour)
    }
}

impl Display for SuiteProblems {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_lines(f, &self.failures)?;
        for IncompleteTest { test, reason } in &self.incomplete {
            writeln!(f, "INCOMPLETE {}\n  {}", one_line(test, 200), one_line(reason, 600))?;
        }
        Ok(())
    }
}
