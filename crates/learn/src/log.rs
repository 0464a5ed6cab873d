//! A sheet whose columns have their roles, and whose rows are gathered into cases and put in order.

use rustc_hash::FxHashMap;

use crate::columns::{assign, short_name};
use crate::dates::{Instant, instant};
use crate::{Choice, DateOrder, Fault, Role, Sheet};

pub(crate) struct Case {
    pub name: String,
    /// A row without an event, before the others: it holds the state at the start.
    pub start: Option<usize>,
    pub rows: Vec<usize>,
}

pub struct Log {
    pub(crate) sheet: Sheet,
    roles: Vec<Role>,
    pub(crate) cases: Vec<Case>,
    /// How many rows were left out because they name no event.
    pub skipped: usize,
}

impl Log {
    pub fn new(sheet: Sheet, choices: &[Choice], dates: Option<DateOrder>) -> Result<Self, Fault> {
        if sheet.len() == 0 {
            return Err(Fault::new("it holds no events"));
        }
        let mut log = Self { roles: assign(&sheet, choices)?, sheet, cases: Vec::new(), skipped: 0 };
        let mut cases = log.gather()?;
        if !log.columns(Role::Time).is_empty() {
            cases = log.sorted(cases, dates)?;
        }
        let (names, events) = (log.columns(Role::Case), log.columns(Role::Event));
        for mut rows in cases {
            let (name, count) = (log.joined(&names, rows[0]), rows.len());
            let start = Some(rows[0]).filter(|&row| log.is_blank(&events, row));
            rows.retain(|&row| !log.is_blank(&events, row));
            log.skipped += count - rows.len() - usize::from(start.is_some());
            log.cases.push(Case { name: if name.is_empty() { "1".to_owned() } else { name }, start, rows });
        }
        Ok(log)
    }

    /// The name of each column, with what it is taken for.
    pub fn roles(&self) -> impl Iterator<Item = (&str, Role)> {
        self.sheet.columns.iter().map(|column| column.name.as_str()).zip(self.roles.iter().copied())
    }

    /// Whether any role came from a column's name or cells, and not from the format.
    pub fn is_guessed(&self) -> bool {
        self.sheet.columns.iter().any(|column| column.role.is_none())
    }

    pub(crate) fn columns(&self, role: Role) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == role).collect()
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        short_name(&self.sheet.columns[column].name)
    }

    fn is_blank(&self, columns: &[usize], row: usize) -> bool {
        columns.iter().all(|&column| self.sheet.columns[column].cell(row).is_blank())
    }

    pub(crate) fn joined(&self, columns: &[usize], row: usize) -> String {
        let cells = columns.iter().map(|&column| self.sheet.text(column, row));
        cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// The rows of each case.
    fn gather(&mut self) -> Result<Vec<Vec<usize>>, Fault> {
        let (names, events) = (self.columns(Role::Case), self.columns(Role::Event));
        let states = [self.columns(Role::State), self.columns(Role::Observer)].concat();
        let (mut cases, mut places, mut key) = (Vec::<Vec<usize>>::new(), FxHashMap::default(), Vec::new());
        for row in 0..self.sheet.len() {
            let lacks_case = !names.is_empty() && self.is_blank(&names, row);
            let may_start = self.sheet.is_ordered || !self.is_blank(&states, row);
            if self.is_blank(&events, row) && (lacks_case || !may_start) {
                self.skipped += 1;
                continue;
            }
            if lacks_case {
                let column = &self.sheet.columns[names[0]].name;
                let cause = format!("this event has no {column:?}, so it belongs to no trace");
                return Err(Fault::at(self.sheet.line(row), cause));
            }
            key.clear();
            key.extend(names.iter().map(|&column| self.sheet.columns[column].cell(row)));
            let place = places.get(&key).copied().unwrap_or_else(|| {
                places.insert(key.clone(), cases.len());
                cases.push(Vec::new());
                cases.len() - 1
            });
            cases[place].push(row);
        }
        if cases.is_empty() { Err(Fault::new("it holds no events")) } else { Ok(cases) }
    }

    /// Where both orders of day and month read every date, it takes the one under which the file is in order.
    fn sorted(&self, cases: Vec<Vec<usize>>, dates: Option<DateOrder>) -> Result<Vec<Vec<usize>>, Fault> {
        let times = self.columns(Role::Time);
        let sample =
            cases.iter().flatten().map(|&row| self.joined(&times, row)).find(|text| !text.is_empty());
        let sample = sample.unwrap_or_default();
        let day_first = self.sorted_as(&cases, dates.unwrap_or(DateOrder::DayFirst));
        if dates.is_some() || day_first.as_ref().is_ok_and(|sorted| *sorted == cases) {
            return day_first;
        }
        match (day_first, self.sorted_as(&cases, DateOrder::MonthFirst)) {
            (Ok(one), Ok(other)) if one == other || other == cases => Ok(other),
            (Ok(one), Ok(_)) if sample.split(' ').any(|part| part.matches('.').count() == 2) => Ok(one),
            (Ok(_), Ok(_)) => Err(Fault::new(format!(
                "in {sample:?} the day or the month may come first, and the order of events depends on it; \
                 add --dates day-first or --dates month-first"
            ))),
            (Ok(sorted), Err(_)) | (Err(_), Ok(sorted)) => Ok(sorted),
            (Err(one), Err(other)) => Err(if one.line > other.line { one } else { other }),
        }
    }

    /// An event without a time stays after the one before it.
    fn sorted_as(&self, cases: &[Vec<usize>], order: DateOrder) -> Result<Vec<Vec<usize>>, Fault> {
        let times = self.columns(Role::Time);
        let sort = |rows: &Vec<usize>| {
            let (mut timed, mut last) = (Vec::with_capacity(rows.len()), Instant::MIN);
            for &row in rows {
                let text = self.joined(&times, row);
                if !text.is_empty() {
                    last = instant(&text, order).ok_or_else(|| {
                        let hint = "--column time= keeps the order of the file";
                        Fault::at(self.sheet.line(row), format!("{text:?} is not a date or a time; {hint}"))
                    })?;
                }
                timed.push((last, row));
            }
            timed.sort_unstable();
            Ok(timed.into_iter().map(|(_, row)| row).collect())
        };
        cases.iter().map(sort).collect()
    }
}
