//! `coverage`: measures how much of each criterion a run or a suite covers, and counts event sequences.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use statewalk_model::criteria::{
    AppModel, BigUint, CoverageMeasure, CoverageRequirements, SequenceCounts, TransitionPath,
};

pub use statewalk_model::criteria::{Criterion, LONGEST};
use statewalk_ui::text::one_line;

use super::result::{as_object, write_lines};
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

#[derive(Serialize)]
pub struct CoverageResult {
    #[serde(flatten, serialize_with = "as_object")]
    pub criteria: Vec<(String, CriterionCoverage)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequences: Option<Vec<SequenceCountRow>>,
    #[serde(skip)]
    settings: CoverageSettings,
}

#[derive(Serialize)]
pub struct CriterionCoverage {
    #[serde(flatten)]
    pub count: CoveredCount,
    pub uncovered: Vec<String>,
}

/// How many requirements, or lines of code, are covered out of all.
#[derive(Serialize)]
pub struct CoveredCount {
    pub covered: usize,
    pub total: BigCount,
}

/// The number of event sequences through some components, for each length.
#[derive(Serialize)]
pub struct SequenceCountRow {
    pub components: Vec<String>,
    pub counts: Vec<BigCount>,
}

/// A count that does not fit in 64 bits is serialised as a string of digits.
pub struct BigCount(pub BigUint);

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
    let measure = |&criterion: &Criterion| {
        let measure = CoverageRequirements::new(criterion, &app_model).measure(&walks, settings.most_listed);
        (
            criterion.to_string(),
            CriterionCoverage { count: CoveredCount::of(&measure), uncovered: measure.uncovered },
        )
    };
    let criteria = if settings.criteria.is_empty() { &Criterion::USUAL[..] } else { &settings.criteria };
    let counts = |SequenceCounts { components, counts }| SequenceCountRow {
        components,
        counts: counts.into_iter().map(BigCount).collect(),
    };
    let sequences = |longest: u8| {
        statewalk_model::criteria::sequence_counts(&app_model.flow, longest.into())
            .into_iter()
            .map(counts)
            .collect()
    };
    let (criteria, sequences) = (criteria.iter().map(measure).collect(), settings.count_up_to.map(sequences));
    Ok(CoverageResult { criteria, sequences, settings })
}

impl CoveredCount {
    pub(super) fn new(covered: usize, total: usize) -> Self {
        Self { covered, total: BigCount(total.into()) }
    }

    pub(super) fn of(measure: &CoverageMeasure) -> Self {
        Self { covered: measure.covered, total: BigCount(measure.total.clone()) }
    }

    pub(super) fn of_code(coverage: &statewalk_ui::CodeCoverage) -> Self {
        Self::new(coverage.lines_run(), coverage.lines())
    }
}

impl Serialize for BigCount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(&self.0) {
            Ok(count) => serializer.serialize_u64(count),
            Err(_) => serializer.collect_str(&self.0),
        }
    }
}

impl Display for CoveredCount {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { covered, total: BigCount(total) } = self;
        if *total == BigUint::ZERO {
            return write!(f, "{covered} of 0");
        }
        write!(f, "{covered} of {total} ({}%)", BigUint::from(100 * covered) / total)
    }
}

impl Display for CoverageResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.sequences.is_none() || !self.settings.criteria.is_empty() {
            for (criterion, CriterionCoverage { count, uncovered }) in &self.criteria {
                writeln!(f, "{criterion}: {count}")?;
                write_lines(f, uncovered.iter().map(|requirement| format!("  not covered: {requirement}")))?;
                let more = &count.total.0 - count.covered - uncovered.len();
                if more != BigUint::ZERO && self.settings.most_listed > 0 {
                    writeln!(f, "  and {more} more")?;
                }
            }
        }
        write_lines(f, self.sequences.iter().flat_map(|rows| table(rows)))
    }
}

fn table(rows: &[SequenceCountRow]) -> Vec<String> {
    let lengths = rows.first().map_or(0, |row| row.counts.len());
    let head = std::iter::once("Sequences of length".to_owned())
        .chain((1..=lengths).map(|length| length.to_string()));
    let cells = |row: &SequenceCountRow| {
        let name = row.components.iter().map(|name| one_line(name, 30)).collect::<Vec<_>>().join(" + ");
        std::iter::once(name).chain(row.counts.iter().map(|count| count.0.to_string())).collect()
    };
    let lines: Vec<Vec<String>> = std::iter::once(head.collect()).chain(rows.iter().map(cells)).collect();
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=lengths).map(width).collect();
    let aligned = |line: &Vec<String>| {
        let counts: String =
            line.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}")).collect();
        format!("{:<1$}{counts}", line[0], widths[0])
    };
    lines.iter().map(aligned).collect()
}
