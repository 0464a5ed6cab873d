//! `coverage`: how much of each criterion a run or a suite covers, and how many sequences there are.

use serde_json::{Value, json};
use statewalk_testgen::{BigUint, Chart, Criterion, Measure, Requirements, Row, Walk};
use statewalk_ui::text::one_line;

use super::suite_arguments::Coverage;
use super::{Answer, run_folder};
use crate::rebuilt::Rebuilt;
use crate::{Error, suite};

pub fn coverage(flags: &Coverage) -> Result<Answer, Error> {
    let (run, suite) = match (&flags.run, &flags.suite) {
        (Some(only), None) if only.is_file() => (None, Some(only)),
        (run, suite) => (run.as_deref(), suite.as_ref()),
    };
    let suite = suite.map(|file| suite::read(file)).transpose()?;
    let Rebuilt { model, journal, .. } = Rebuilt::read(&run_folder(run)?)?;
    let chart = Chart::new(&model, &journal);
    let walks: Vec<_> = match suite {
        Some((_, suite)) => suite.tests.iter().map(|test| Walk::of_test(test, &chart)).collect(),
        None => journal.episodes.iter().map(Walk::of).collect(),
    };
    let criteria = if flags.criterion.is_empty() { &Criterion::USUAL[..] } else { &flags.criterion };
    let (mut lines, mut json) = (Vec::new(), json!({}));
    for &criterion in criteria {
        let measure = Requirements::new(criterion, &chart).measure(&walks, flags.list);
        lines.push(format!("{criterion}: {}", share(&measure)));
        lines.extend(measure.uncovered.iter().map(|said| format!("  not covered: {said}")));
        let more = &measure.total - measure.covered - measure.uncovered.len();
        lines.extend((more != BigUint::ZERO && flags.list > 0).then(|| format!("  and {more} more")));
        json[criterion.to_string()] = json!({ "covered": measure.covered, "total": number(&measure.total), "uncovered": measure.uncovered });
    }
    if let Some(longest) = flags.count {
        let rows = statewalk_testgen::table(&chart.flow, longest.into());
        let row = |row: &Row| json!({ "components": row.components, "counts": row.counts.iter().map(number).collect::<Vec<_>>() });
        json["sequences"] = rows.iter().map(row).collect();
        lines = if flags.criterion.is_empty() { table(&rows) } else { [lines, table(&rows)].concat() };
    }
    Ok(Answer::fine(lines.join("\n") + "\n", json))
}

pub fn share(measure: &Measure) -> String {
    let percent =
        (measure.total != BigUint::ZERO).then(|| BigUint::from(100 * measure.covered) / &measure.total);
    format!(
        "{} of {}{}",
        measure.covered,
        measure.total,
        percent.map(|percent| format!(" ({percent}%)")).unwrap_or_default()
    )
}

/// One that a 64-bit integer cannot hold is given as a string of digits.
pub fn number(count: &BigUint) -> Value {
    u64::try_from(count).map_or_else(|_| count.to_string().into(), Value::from)
}

fn table(rows: &[Row]) -> Vec<String> {
    let lengths = rows.first().map_or(0, |row| row.counts.len());
    let head = std::iter::once("Sequences of length".to_owned())
        .chain((1..=lengths).map(|length| length.to_string()));
    let cells = |row: &Row| {
        let name = row.components.iter().map(|name| one_line(name, 30)).collect::<Vec<_>>().join(" + ");
        std::iter::once(name).chain(row.counts.iter().map(BigUint::to_string)).collect()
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
