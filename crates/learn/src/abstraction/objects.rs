//! Gives each object of a case its own trace, since one object's state says nothing of another's.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::roles;
use crate::EventLog;
use crate::logs::LogCase;
use crate::traces::symbols::Symbol;

/// The rows that make one trace, before any abstraction of events.
#[derive(Default)]
pub struct TraceRows<'l> {
    /// There is none if the trace has all the objects of its case.
    pub object: Option<Symbol>,
    pub start: Option<usize>,
    /// With roles, these include the events of other objects that have changed this one's role.
    pub rows: Cow<'l, [usize]>,
    /// The role after each row, if roles are asked for.
    pub roles: FxHashMap<usize, String>,
}

impl TraceRows<'_> {
    pub fn is_own(&self, row: usize, log: &EventLog) -> bool {
        self.object.is_none_or(|object| object == log.object(row))
    }
}

pub fn whole<'l>(case: &'l LogCase, log: &EventLog, has_roles: bool) -> TraceRows<'l> {
    let changes = if has_roles { roles::changes(case, log) } else { Vec::new() };
    let own = changes.into_iter().filter(|change| change.object == log.object(change.row));
    let start = case.starts.first().copied();
    TraceRows {
        object: None,
        start,
        rows: Cow::Borrowed(&case.rows),
        roles: own.map(|change| (change.row, change.role)).collect(),
    }
}

pub fn by_object<'l>(case: &LogCase, log: &EventLog, has_roles: bool) -> Vec<TraceRows<'l>> {
    let mut traces = IndexMap::<Symbol, TraceRows<'l>>::new();
    for &row in &case.starts {
        traces.entry(log.object(row)).or_default().start = Some(row);
    }
    if has_roles {
        for change in roles::changes(case, log) {
            let trace = traces.entry(change.object).or_default();
            trace.roles.insert(change.row, change.role.clone());
            if !case.starts.contains(&change.row) {
                trace.rows.to_mut().push(change.row);
            } else if let Some(start) = trace.start {
                trace.roles.insert(start, change.role);
            }
        }
    } else {
        case.rows.iter().for_each(|&row| traces.entry(log.object(row)).or_default().rows.to_mut().push(row));
    }
    // A format that lists its traces opens each with a row of no object.
    let is_kept = |(object, trace): &(Symbol, TraceRows<'_>)| {
        !object.is_blank() || !trace.rows.is_empty() || case.rows.is_empty()
    };
    traces
        .into_iter()
        .filter(is_kept)
        .map(|(object, trace)| TraceRows { object: Some(object), ..trace })
        .collect()
}
