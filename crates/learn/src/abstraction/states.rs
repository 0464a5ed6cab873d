//! Abstracts states (Xie and Notkin; Henkel and Diwan for the hash). Several abstractions give their cross product.

use itertools::Itertools;

use super::calls::LoggedCall;
use super::objects::TraceRows;
use super::{Abstraction, AbstractionSettings, missing_column};
use crate::logs::columns::is_heading;
use crate::traces::symbols::{Symbol, SymbolTable};
use crate::{ColumnRole, EventLog, InputError, Result};

enum StatePart {
    Cells(Vec<usize>),
    Digest(Vec<usize>),
    Roles,
}

pub struct StateAbstraction<'l> {
    log: &'l EventLog,
    parts: Vec<StatePart>,
    /// The columns of the state before an event, which stand in where the one after is missing.
    before: Vec<usize>,
}

impl<'l> StateAbstraction<'l> {
    /// If no abstraction of states is asked for, this takes the first that the log has columns for.
    pub fn new(settings: &AbstractionSettings, log: &'l EventLog) -> Result<Self> {
        let part = |abstraction| StatePart::of(abstraction, log).transpose();
        let mut parts = settings.abstractions.iter().filter_map(part).collect::<Result<Vec<_>, _>>()?;
        let mut before = Vec::new();
        if parts.is_empty() {
            before = log.columns(ColumnRole::Before);
            let usual =
                [Abstraction::Whole, Abstraction::Observers, Abstraction::Branches, Abstraction::Roles];
            parts.extend(usual.iter().find_map(|abstraction| StatePart::of(abstraction, log).ok().flatten()));
        }
        Ok(Self { log, parts, before })
    }

    pub fn has_roles(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, StatePart::Roles))
    }

    /// The state at the start and after each call. There are none if the log has no states. An unknown one is blank.
    pub fn along(
        &self,
        trace: &TraceRows<'_>,
        calls: &[LoggedCall<'_>],
        texts: &mut SymbolTable,
    ) -> Vec<Symbol> {
        if self.parts.is_empty() && self.before.is_empty() {
            return Vec::new();
        }
        let (rows, mut last_own) = (|| calls.iter().map(|call| Some(call.row)), None);
        let between = |(last, next): (Option<usize>, Option<usize>)| {
            last_own = last.filter(|&row| trace.is_own(row, self.log)).or(last_own);
            let after = self.after(last_own, last.and_then(|row| trace.roles.get(&row)));
            texts.of(&next.filter(|_| after.is_empty()).map_or(after, |row| self.cells(&self.before, row)))
        };
        [trace.start].into_iter().chain(rows()).zip(rows().chain([None])).map(between).collect()
    }

    /// `row` is the object's last own one.
    fn after(&self, row: Option<usize>, role: Option<&String>) -> String {
        let cells = |columns| row.map(|row| self.cells(columns, row)).filter(|cells| !cells.is_empty());
        let mut parts = self.parts.iter().filter_map(|part| match part {
            StatePart::Cells(columns) => cells(columns),
            StatePart::Digest(columns) => cells(columns).map(|cells| format!("{:016x}", fnv(&cells))),
            StatePart::Roles => role.cloned(),
        });
        parts.join(", ")
    }

    /// A column that is named for its role, as `state` is, needs no name before its value.
    fn cells(&self, columns: &[usize], row: usize) -> String {
        let text = columns.iter().map(|&column| (self.log.name(column), self.log.table.text(column, row)));
        let mut text = text.filter(|(_, value)| !value.is_empty()).map(|(name, value)| {
            if columns.len() == 1 && is_heading(name) { value.to_owned() } else { format!("{name}={value}") }
        });
        text.join(", ")
    }
}

impl StatePart {
    fn of(abstraction: &Abstraction, log: &EventLog) -> Result<Option<Self>> {
        let columns = |name, role| {
            Some(log.columns(role)).filter(|found| !found.is_empty()).ok_or(missing_column(name, role))
        };
        let named = |name: &String| {
            let fits = |(column, (whole, _)): (usize, (&str, _))| {
                [whole, log.name(column)].iter().any(|known| known.eq_ignore_ascii_case(name))
            };
            log.roles().enumerate().position(fits).ok_or_else(|| {
                let names = log.roles().map(|(name, _)| name).join(", ");
                InputError::new(format!("no column is named {name:?}; the columns are {names}"))
            })
        };
        Ok(Some(match abstraction {
            Abstraction::Whole => Self::Cells(columns("whole", ColumnRole::State)?),
            Abstraction::Hash => Self::Digest(columns("hash", ColumnRole::State)?),
            Abstraction::Slice(names) => Self::Cells(names.iter().map(named).collect::<Result<_, _>>()?),
            Abstraction::Observers => Self::Cells(columns("observers", ColumnRole::Observer)?),
            Abstraction::Branches => Self::Cells(columns("branches", ColumnRole::Branch)?),
            Abstraction::Roles => columns("roles", ColumnRole::Reference).map(|_| Self::Roles)?,
            _ => return Ok(None),
        }))
    }
}

/// This is FNV-1a, which gives the same hash in every build.
fn fnv(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
