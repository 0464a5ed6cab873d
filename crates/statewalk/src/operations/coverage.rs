//! `coverage`: measures how much of each criterion a run or a suite covers, and counts event sequences.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use itertools::{Itertools, chain};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use statewalk_model::criteria::{
    AppModel, BigUint, CoverageMeasure, CoverageRequirements, SequenceCounts, TransitionPath, sequence_counts,
};
pub use statewalk_model::criteria::{Criterion, LONGEST};
use statewalk_ui::text::one_line;

use super::result::write_lines;
use crate::Result;
use crate::files::run::{RebuiltRun, open_run};
use crate::files::suite;

#[derive(Clone, Debug, clap::Args)]
pub struct CoverageSettings {
    /// The run's folder [default: the latest]
    pub run: Option<PathBuf>,
    /// The suite to measure [default: the run's own steps]
    pub suite: Option<PathBuf>,
    /// Measure this criterion, in place of the usual ten
    #[arg(long = "criterion", value_name = "C")]
    pub criteria: Vec<Criterion>,
    /// How many of a criterion's uncovered requirements to list
    #[arg(long = "list", value_name = "N", default_value = "5")]
    pub most_listed: usize,
    /// Count the event sequences of each component, for each length up to this
    #[arg(long = "count", value_name = "N", value_parser = clap::value_parser!(u8).range(1..=LONGEST as i64))]
    pub count_up_to: Option<u8>,
}

pub struct CoverageResult {
    pub criteria: Vec<(Criterion, CoverageMeasure)>,
    /// The number of event sequences through some components, for each length.
    pub sequences: Option<Vec<SequenceCounts>>,
    settings: CoverageSettings,
}

/// How many requirements, or lines of code, are covered out of all.
pub struct CoveredCount {
    pub covered: usize,
    pub total: BigUint,
}

pub fn coverage(settings: CoverageSettings) -> Result<CoverageResult> {
    let suite = settings.suite.as_deref().map(suite::read).transpose()?;
    let RebuiltRun { model, step_log, .. } = RebuiltRun::read(&open_run(settings.run.as_deref())?)?;
    let app_model = AppModel::new(&model, &step_log);
    let walks: Vec<_> = match suite {
        Some((_, suite)) => {
            suite.tests.iter().map(|test| TransitionPath::of_test(test, &app_model)).collect()
        }
        None => step_log.episodes.iter().map(TransitionPath::of).collect(),
    };
    let measure =
        |criterion| CoverageRequirements::new(criterion, &app_model).measure(&walks, settings.most_listed);
    let criteria = if settings.criteria.is_empty() { &Criterion::USUAL[..] } else { &settings.criteria };
    let criteria = criteria.iter().map(|&criterion| (criterion, measure(criterion))).collect();
    let sequences = settings.count_up_to.map(|longest| sequence_counts(&app_model.flow, longest.into()));
    Ok(CoverageResult { criteria, sequences, settings })
}

impl CoveredCount {
    pub(super) fn new(covered: usize, total: usize) -> Self {
        Self { covered, total: total.into() }
    }

    pub(super) fn of(measure: &CoverageMeasure) -> Self {
        Self { covered: measure.covered, total: measure.total.clone() }
    }

    pub(super) fn of_code(coverage: &statewalk_ui::CodeCoverage) -> Self {
        Self::new(coverage.lines_run(), coverage.lines())
    }
}

/// A count that does not fit in 64 bits is a string of digits.
fn count_json(count: &BigUint) -> Value {
    u64::try_from(count).map_or_else(|_| count.to_string().into(), Value::from)
}

impl Serialize for CoveredCount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "covered": self.covered, "total": count_json(&self.total) }).serialize(serializer)
    }
}

impl Serialize for CoverageResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut all = json!({});
        for (criterion, CoverageMeasure { covered, total, uncovered }) in &self.criteria {
            all[criterion.to_string()] =
                json!({ "covered": covered, "total": count_json(total), "uncovered": uncovered });
        }
        if let Some(rows) = &self.sequences {
            let counts = |row: &SequenceCounts| row.counts.iter().map(count_json).collect_vec();
            all["sequences"] = rows
                .iter()
                .map(|row| json!({ "components": row.components, "counts": counts(row) }))
                .collect();
        }
        all.serialize(serializer)
    }
}

impl Display for CoveredCount {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { covered, total } = self;
        if *total == BigUint::ZERO {
            return write!(f, "{covered} of 0");
        }
        write!(f, "{covered} of {total} ({}%)", BigUint::from(100 * covered) / total)
    }
}

impl Display for CoverageResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.sequences.is_none() || !self.settings.criteria.is_empty() {
            for (criterion, measure @ CoverageMeasure { covered, total, uncovered }) in &self.criteria {
                writeln!(f, "{criterion}: {}", CoveredCount::of(measure))?;
                write_lines(f, uncovered.iter().map(|requirement| format!("  not covered: {requirement}")))?;
                let more = total - covered - uncovered.len();
                if more != BigUint::ZERO && self.settings.most_listed > 0 {
                    writeln!(f, "  and {more} more")?;
                }
            }
        }
        write_lines(f, self.sequences.iter().flat_map(|rows| table(rows)))
    }
}

fn table(rows: &[SequenceCounts]) -> Vec<String> {
    let lengths = rows.first().map_or(0, |row| row.counts.len());
    let head = chain(["Sequences of length".to_owned()], (1..=lengths).map(|length| length.to_string()));
    let cells = |row: &SequenceCounts| {
        let name = row.components.iter().map(|name| one_line(name, 30)).join(" + ");
        chain([name], row.counts.iter().map(BigUint::to_string)).collect()
    };
    let lines: Vec<Vec<String>> = chain([head.collect()], rows.iter().map(cells)).collect();
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=lengths).map(width).collect();
    let aligned = |line: &Vec<String>| {
        let counts: String =
            line.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{counts}", line[0], widths[0])
    };
    lines.iter().map(aligned).collect()
}
