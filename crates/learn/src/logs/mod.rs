//! Reads event logs. An [`EventLog`] is a table whose columns have roles, and whose rows are grouped and ordered.

pub(crate) mod columns;
pub(crate) mod dates;
pub mod formats;
mod ordering;
mod table;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::traces::symbols::Symbol;
use crate::{InputError, Result};
use columns::{assign, short_name};
use dates::to_half_width;

pub use columns::{ColumnChoice, ColumnRole};
pub use dates::DateOrder;
pub use table::LogTable;

pub(crate) struct LogCase {
    pub name: String,
    /// The rows without an event that are the first of the case or of an object. Each holds the state at the start.
    pub starts: Vec<usize>,
    pub rows: Vec<usize>,
}

pub struct EventLog {
    pub(crate) table: LogTable,
    roles: Vec<ColumnRole>,
    pub(crate) object_column: Option<usize>,
    pub(crate) cases: Vec<LogCase>,
    /// How many rows were left out because they name no event.
    pub skipped: usize,
    /// How many cases have their events in another order than the file.
    pub reordered: usize,
}

impl EventLog {
    pub fn new(table: LogTable, choices: &[ColumnChoice], dates: Option<DateOrder>) -> Result<Self> {
        if table.len() == 0 {
            return Err(InputError::new("it holds no events"));
        }
        let roles = assign(&table, choices)?;
        let object_column = roles.iter().position(|&role| role == ColumnRole::Object);
        let mut log = Self { roles, object_column, table, cases: Vec::new(), skipped: 0, reordered: 0 };
        let mut cases = log.gather()?;
        if !log.columns(ColumnRole::Time).is_empty() {
            cases = ordering::by_time(&log, &cases, dates)?;
            log.reordered = cases.iter().filter(|rows| !rows.is_sorted()).count();
        }
        let (names, events) = (log.columns(ColumnRole::Case), log.columns(ColumnRole::Event));
        for mut rows in cases {
            let (name, count) = (log.joined(&names, rows[0]), rows.len());
            let firsts = rows.iter().copied().unique_by(|&row| log.object(row));
            let firsts = firsts.take(if log.object_column.is_some() { count } else { 1 });
            let starts = firsts.filter(|&row| log.is_blank(&events, row)).collect_vec();
            rows.retain(|&row| !log.is_blank(&events, row));
            log.skipped += count - rows.len() - starts.len();
            let name = if name.is_empty() { "1".to_owned() } else { name };
            log.cases.push(LogCase { name, starts, rows });
        }
        Ok(log)
    }

    /// The name of each column, with what it is taken for.
    pub fn roles(&self) -> impl Iterator<Item = (&str, ColumnRole)> {
        self.table.columns.iter().map(|column| column.name.as_str()).zip(self.roles.iter().copied())
    }

    /// Whether any role came from a column's name or cells, and not from the format.
    pub fn is_guessed(&self) -> bool {
        self.table.columns.iter().any(|column| column.role.is_none())
    }

    pub(crate) fn columns(&self, role: ColumnRole) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == role).collect()
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        short_name(&self.table.columns[column].name)
    }

    /// What the row's event was called on. It is blank if the log does not say.
    pub(crate) fn object(&self, row: usize) -> Symbol {
        self.object_column.map_or(Symbol::BLANK, |column| self.table.columns[column].cell(row))
    }

    pub(crate) fn is_blank(&self, columns: &[usize], row: usize) -> bool {
        columns.iter().all(|&column| self.table.columns[column].cell(row).is_blank())
    }

    pub(crate) fn joined(&self, columns: &[usize], row: usize) -> String {
        let cells = columns.iter().map(|&column| self.table.text(column, row));
        cells.filter(|cell| !cell.is_empty()).join(" ")
    }

    /// Groups the rows by their case.
    fn gather(&mut self) -> Result<Vec<Vec<usize>>> {
        let (names, events) = (self.columns(ColumnRole::Case), self.columns(ColumnRole::Event));
        let states = [self.columns(ColumnRole::State), self.columns(ColumnRole::Observer)].concat();
        let (mut cases, mut key) = (IndexMap::<_, Vec<usize>, FxBuildHasher>::default(), Vec::new());
        for row in 0..self.table.len() {
            let lacks_case = !names.is_empty() && self.is_blank(&names, row);
            let may_start = self.table.is_ordered || !self.is_blank(&states, row);
            if self.is_blank(&events, row) && (lacks_case || !may_start) {
                self.skipped += 1;
                continue;
            }
            if lacks_case {
                let column = &self.table.columns[names[0]].name;
                let cause = format!("this event has no {column:?}, so it belongs to no trace");
                return Err(InputError::at(self.table.line(row), cause));
            }
            key.clear();
            key.extend(names.iter().map(|&column| to_half_width(self.table.text(column, row))));
            let index =
                cases.get_index_of(&key).unwrap_or_else(|| cases.insert_full(key.clone(), Vec::new()).0);
            cases[index].push(row);
        }
        if cases.is_empty() {
            return Err(InputError::new("it holds no events"));
        }
        Ok(cases.into_values().collect())
    }
}
