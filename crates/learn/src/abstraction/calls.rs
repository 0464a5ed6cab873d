//! Abstracts events by signatures, filters, standardisation (Ammons, Bodík and Larus) and the origins of arguments
//! (Yuan and Xie).

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::dependencies::DefineUseRelation;
use super::{Abstraction, AbstractionSettings, missing_column};
use crate::automata::diagram::hide_slashes;
use crate::traces::CallArguments;
use crate::traces::symbols::SymbolTable;
use crate::{ColumnRole, EventLog, InputError, Result};

#[derive(Clone)]
pub struct LoggedCall<'l> {
    pub row: usize,
    pub name: Cow<'l, str>,
    /// Each argument is a name and a value.
    pub arguments: Vec<(Cow<'l, str>, Cow<'l, str>)>,
    pub output: Cow<'l, str>,
}

impl LoggedCall<'_> {
    /// Those of its arguments.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|(_, value)| value.as_ref())
    }

    pub fn argument_symbols(&self, texts: &mut SymbolTable) -> CallArguments {
        self.arguments.iter().map(|(name, value)| (texts.of(name), texts.of(value))).collect()
    }
}

pub struct CallAbstraction<'l> {
    settings: &'l AbstractionSettings,
    log: &'l EventLog,
    events: Vec<usize>,
    pub outputs: Vec<usize>,
    /// The columns of the arguments, or `None` if no abstraction reads them.
    arguments: Option<Vec<usize>>,
    shows_arguments: bool,
    shows_output: bool,
    relation: DefineUseRelation<'l>,
}

impl<'l> CallAbstraction<'l> {
    pub fn new(settings: &'l AbstractionSettings, log: &'l EventLog) -> Result<Self> {
        use Abstraction::{Calls, Depends, Origins, Outputs, Signature, Standardise};
        let (events, outputs) = (log.columns(ColumnRole::Event), log.columns(ColumnRole::Output));
        for (abstraction, name) in [(Outputs, "outputs"), (Origins, "origins")] {
            if outputs.is_empty() && settings.has(&abstraction) {
                return Err(missing_column(name, ColumnRole::Output));
            }
        }
        let shows_arguments = [Calls, Standardise, Origins].iter().any(|kind| settings.has(kind));
        let reads_arguments = shows_arguments
            || settings.keeps_arguments
            || settings.abstractions.iter().any(|kind| matches!(kind, Signature | Depends(..)));
        let arguments = reads_arguments
            .then(|| [log.columns(ColumnRole::Object), log.columns(ColumnRole::Argument)].concat());
        let (shows_arguments, shows_output) =
            (shows_arguments && !settings.has(&Signature), settings.has(&Outputs));
        let relation =
            DefineUseRelation::new(&settings.abstractions, outputs.first().map(|&column| log.name(column)));
        let this =
            Self { settings, log, events, outputs, arguments, shows_arguments, shows_output, relation };
        this.check_relation().map(|()| this)
    }

    fn check_relation(&self) -> Result<()> {
        if !self.relation.is_given() {
            return Ok(());
        } else if !self.settings.abstractions.iter().any(|kind| matches!(kind, Abstraction::Depends(..))) {
            return Err(InputError::new("defines: and uses: go with --abstract depends:REGEX"));
        }
        let rows = self.log.cases.iter().flat_map(|case| &case.rows);
        self.relation.check(&rows.map(|&row| self.call(row)).collect_vec())
    }

    /// Turns the rows of one case into traces.
    pub fn of(&self, rows: &[usize]) -> Vec<Vec<LoggedCall<'l>>> {
        let calls = rows.iter().map(|&row| self.call(row)).filter(|call| self.is_kept(call));
        let mut traces = vec![calls.collect::<Vec<_>>()];
        for abstraction in &self.settings.abstractions {
            if let Abstraction::Depends(seed, reach) = abstraction {
                traces =
                    traces.iter().flat_map(|calls| self.relation.scenarios(calls, seed, *reach)).collect();
            }
        }
        if self.settings.has(&Abstraction::Origins) {
            traces.iter_mut().for_each(|calls| name_origins(calls));
        } else if self.settings.has(&Abstraction::Standardise) {
            traces.iter_mut().for_each(|calls| standardise(calls));
        }
        traces
    }

    pub fn name<'c>(&self, call: &'c LoggedCall<'_>) -> Cow<'c, str> {
        let mut name = Cow::Borrowed(call.name.as_ref());
        if self.shows_arguments && !call.arguments.is_empty() {
            name = format!("{name}({})", call.values().format(", ")).into();
        }
        if self.shows_output {
            let event = hide_slashes(&name);
            name = if call.output.is_empty() { event } else { format!("{event} / {}", call.output) }.into();
        }
        name
    }

    fn text(&self, columns: &[usize], row: usize) -> Cow<'l, str> {
        match columns {
            [] => "".into(),
            &[column] => self.log.table.text(column, row).into(),
            _ => self.log.joined(columns, row).into(),
        }
    }

    fn call(&self, row: usize) -> LoggedCall<'l> {
        let (name, output) = (self.text(&self.events, row), self.text(&self.outputs, row));
        let mut call = LoggedCall { row, name, arguments: Vec::new(), output };
        let Some(columns) = &self.arguments else { return call };
        let written = call.name.strip_suffix(')').and_then(|open| open.split_once('('));
        if let Some((name, values)) = written.filter(|(name, _)| !name.trim().is_empty()) {
            let values = (1..).zip(values.split(',').map(str::trim).filter(|value| !value.is_empty()));
            let named = values.map(|(index, value)| match value.split_once('=') {
                Some((name, value)) => (name.trim().to_owned().into(), value.trim().to_owned().into()),
                None => (format!("arg{index}").into(), value.to_owned().into()),
            });
            call.arguments = named.collect();
            call.name = name.trim().to_owned().into();
        }
        let cells = columns.iter().map(|&column| (self.log.name(column), self.log.table.text(column, row)));
        let cells = cells.filter(|(_, value)| !value.is_empty());
        call.arguments.extend(cells.map(|(name, value)| (name.into(), value.into())));
        call
    }

    fn is_kept(&self, call: &LoggedCall<'_>) -> bool {
        self.settings.abstractions.iter().all(|abstraction| match abstraction {
            Abstraction::Filter(pattern) => pattern.is_match(&call.name),
            Abstraction::Drop(pattern) => !pattern.is_match(&call.name),
            _ => true,
        })
    }
}

fn standardise(calls: &mut [LoggedCall<'_>]) {
    let mut numbers = FxHashMap::default();
    for call in calls {
        let values = call.arguments.iter_mut().map(|(_, value)| value).chain([&mut call.output]);
        for value in values.filter(|value| !value.is_empty()) {
            let next = numbers.len() + 1;
            *value = format!("x{}", numbers.entry(value.clone()).or_insert(next)).into();
        }
    }
}

/// An argument that is no earlier result becomes `_`.
fn name_origins(calls: &mut [LoggedCall<'_>]) {
    let mut makers: FxHashMap<Cow<'_, str>, String> = FxHashMap::default();
    for call in calls {
        for (_, value) in &mut call.arguments {
            *value = makers.get(value).map_or("_".into(), |maker| format!("from {maker}").into());
        }
        makers.insert(call.output.clone(), call.name.to_string());
    }
}
