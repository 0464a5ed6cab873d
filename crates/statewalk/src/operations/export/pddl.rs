//! Writes the operators that are learned from a run as a domain in PDDL, with a problem beside it.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use serde::Serialize;
use statewalk_ui::text::count;

use super::ExportSettings;
use crate::Result;
use crate::files::run::{RunWithOperators, open_run};
use crate::files::source::SourceText;
use crate::operations::WrittenFile;

#[derive(Serialize)]
#[serde(untagged)]
pub enum PddlExport {
    Text { actions: usize, text: String },
    Files { actions: usize, domain: WrittenFile, problem: WrittenFile },
}

impl Display for PddlExport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { text, .. } => f.write_str(text),
            Self::Files { actions, domain, problem } => {
                writeln!(f, "A domain with {}: {domain}\nIts problem: {problem}", count(*actions, "action"))
            }
        }
    }
}

pub fn problem_beside(domain: &Path) -> PathBuf {
    domain.with_extension("problem.pddl")
}

pub(super) fn export(settings: &ExportSettings) -> Result<PddlExport> {
    let goal: Vec<_> = settings.goal.iter().map(|text| SourceText::new("goal", text)).collect();
    let RunWithOperators { history, operators, goals, .. } =
        RunWithOperators::read(&open_run(settings.model.as_deref())?, &goal)?;
    let written = operators.write(&history, false);
    let (text, actions) = (written.domain.to_string(), written.domain.actions.len());
    let Some(file) = &settings.out else { return Ok(PddlExport::Text { actions, text }) };
    let goal = match goals.first() {
        Some(goal) => operators.goal(&history, &goal.formula),
        None => operators.at(&history, [history.places.len() - 1]),
    };
    let domain = WrittenFile::write(file, text)?;
    let problem = WrittenFile::write(&problem_beside(file), written.problem(goal).to_string())?;
    Ok(PddlExport::Files { actions, domain, problem })
}
