//! Puts the rows of each case in the order of their times. Where the times leave that order open, the file's own
//! order decides; where they could mean two orders, the log is refused.

use std::cmp::Reverse;

use crate::logs::dates::{Nanoseconds, TimeScale, Timestamp, time};
use crate::{ColumnRole, DateOrder, EventLog, InputError, Result};

const KEEP_ORDER_HINT: &str = "--column time= keeps the order of the file";

type RowsByCase = Vec<Vec<usize>>;
/// The rows of one case that have a time, in the order of the file.
type TimedRows = Vec<(usize, Timestamp)>;

/// If the dates can be read with either the day or the month first, the reading that keeps the file's order wins.
pub fn by_time(log: &EventLog, cases: &RowsByCase, dates: Option<DateOrder>) -> Result<RowsByCase> {
    let day_first = sorted(log, cases, dates.unwrap_or(DateOrder::DayFirst));
    let sample = cases.iter().flatten().map(|&row| written(log, row)).find(|text| !text.is_empty());
    let sample = sample.unwrap_or_default();
    let has_dots = sample.split(' ').any(|part| part.matches('.').count() == 2);
    if dates.is_some() || day_first.as_ref().is_ok_and(|sorted| has_dots || sorted == cases) {
        return day_first;
    }
    let unsure = |parts: &str, orders: &str| {
        let cause = format!("in {sample:?} {parts} may come first, and the order of events depends on it");
        InputError::new(format!("{cause}; add {orders}"))
    };
    let chosen = match (day_first, sorted(log, cases, DateOrder::MonthFirst)) {
        (Ok(one), Ok(other)) if one == other || other == *cases => other,
        (Ok(_), Ok(_)) => {
            return Err(unsure("the day or the month", "--dates day-first or --dates month-first"));
        }
        (Ok(sorted), Err(_)) | (Err(_), Ok(sorted)) => sorted,
        (Err(one), Err(other)) => return Err(if one.line > other.line { one } else { other }),
    };
    if chosen != *cases && sorted(log, cases, DateOrder::YearFirst).is_ok_and(|sorted| sorted == *cases) {
        return Err(unsure("the year", "--dates year-first, --dates day-first or --dates month-first"));
    }
    Ok(chosen)
}

fn written(log: &EventLog, row: usize) -> String {
    log.joined(&log.columns(ColumnRole::Time), row)
}

/// An event without a time stays after the one before it.
fn sorted(log: &EventLog, cases: &RowsByCase, order: DateOrder) -> Result<RowsByCase> {
    let mut timed = cases.iter().map(|rows| read_times(log, rows, order)).collect::<Result<Vec<_>, _>>()?;
    unwrap_periods(log, &mut timed)?;
    let (is_backwards, events) = (runs_backwards(log, &timed)?, log.columns(ColumnRole::Event));
    let mut sorted = Vec::with_capacity(cases.len());
    for (rows, timed) in cases.iter().zip(&timed) {
        let mut rows = rows.clone();
        if is_backwards {
            // A format that lists each trace opens it with a row of the trace's own.
            let opening = usize::from(log.table.is_ordered && log.is_blank(&events, rows[0]));
            rows[opening..].reverse();
        }
        let mut last = Nanoseconds::MIN;
        let with_time = |row: usize| {
            if let Ok(index) = timed.binary_search_by_key(&row, |&(timed_row, _)| timed_row) {
                last = timed[index].1.instant;
            }
            (last, row)
        };
        let mut rows: Vec<_> = rows.into_iter().map(with_time).collect();
        rows.sort_by_key(|&(instant, _)| instant);
        sorted.push(rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>());
    }
    if is_backwards && !log.table.is_ordered {
        sorted.sort_by_cached_key(|rows| Reverse(rows.iter().max().copied()));
    }
    Ok(sorted)
}

fn read_times(log: &EventLog, rows: &[usize], order: DateOrder) -> Result<TimedRows> {
    let (columns, mut timed) = (log.columns(ColumnRole::Time), TimedRows::with_capacity(rows.len()));
    for &row in rows {
        let text = log.joined(&columns, row);
        if text.is_empty() {
            continue;
        }
        let error =
            |cause: &str| InputError::at(log.table.line(row), format!("{text:?} {cause}; {KEEP_ORDER_HINT}"));
        let stamp = time(&text, order).ok_or_else(|| error("is not a date or a time"))?;
        if let Some(&(first, _)) = timed.first().filter(|(_, first)| first.scale != stamp.scale) {
            return Err(error(&format!("cannot be compared with {:?}", written(log, first))));
        }
        timed.push((row, stamp));
    }
    Ok(timed)
}

/// How far each time of a case is from the one before it.
fn steps(timed: &TimedRows) -> impl Iterator<Item = Nanoseconds> {
    timed.windows(2).map(|pair| pair[1].1.instant.saturating_sub(pair[0].1.instant))
}

/// Adds the days or years that have gone by, since a time with no date restarts at midnight, and one with no year at
/// New Year. A long step back is the next day, and a short one is a row out of order. One in between is refused.
fn unwrap_periods(log: &EventLog, cases: &mut [TimedRows]) -> Result<()> {
    let period = |timed: &TimedRows| timed.first().and_then(|(_, time)| time.scale.period());
    let is_in_order = cases.iter().all(|timed| {
        period(timed).is_none_or(|period| steps(timed).all(|step| step >= 0 || step < -period / 2))
    });
    for timed in cases {
        let Some(period) = period(timed) else { continue };
        let short = period / 24;
        for (index, step) in (1..).zip(steps(timed).collect::<Vec<_>>()) {
            let step = match step {
                _ if is_in_order => step.rem_euclid(period),
                _ if step.abs() >= period - short => step - step.signum() * period,
                _ if step >= -short => step,
                _ => return Err(next_or_earlier(log, timed[index - 1].0, timed[index])),
            };
            timed[index].1.instant = timed[index - 1].1.instant + step;
        }
    }
    Ok(())
}

fn next_or_earlier(log: &EventLog, before: usize, (row, time): (usize, Timestamp)) -> InputError {
    let (lacking, next) = if time.scale == TimeScale::Day { ("date", "day") } else { ("year", "year") };
    let (text, before) = (written(log, row), written(log, before));
    let cause = format!("{text:?} has no {lacking}, so it may be before {before:?} or in the next {next}");
    let hint = format!("add the {lacking} or sort the rows, or else {KEEP_ORDER_HINT}");
    InputError::at(log.table.line(row), format!("{cause}; {hint}"))
}

/// Whether the newest row comes first, so that rows with one time are in reverse too.
fn runs_backwards(log: &EventLog, cases: &[TimedRows]) -> Result<bool> {
    let count =
        |fits: fn(Nanoseconds) -> bool| cases.iter().flat_map(steps).filter(|&step| fits(step)).count();
    let (falls, rises) = (count(|step| step < 0), count(|step| step > 0));
    if rises > 0 {
        return Ok(falls > 4 * rises && 2 * falls >= cases.len());
    }
    let mut file = cases.concat();
    file.sort_unstable_by_key(|&(row, _)| row);
    let never_rises = steps(&file).all(|step| step <= 0);
    let has_open_ties = !log.table.is_ordered && count(|step| step == 0) > 0;
    if falls == 0 && has_open_ties && never_rises && steps(&file).filter(|&step| step < 0).count() > 1 {
        return Err(InputError::new(format!(
            "the newest trace comes first, and the times do not show whether its events run backwards too; \
             if they do, reverse the rows, and if not, {KEEP_ORDER_HINT}"
        )));
    }
    Ok(falls > 0 && (never_rises || 2 * falls >= cases.len()))
}
