//! Turns logs into abstract traces. Abstractions compose: those of states give their cross product, and those of
//! events apply in a fixed order (signature, filters, dependencies, values, calls, outputs).

mod calls;
mod dependencies;
mod objects;
mod roles;
mod states;

use std::str::FromStr;

use regex::Regex;

use crate::traces::is_denial;
use crate::traces::symbols::{Symbol, SymbolTable};
use crate::{AbstractTrace, ColumnRole, EventLog, InputError, Letter, Result, TraceCorpus};
use calls::CallAbstraction;
pub use dependencies::CallAttribute;
use states::StateAbstraction;

#[derive(Clone, Debug)]
pub enum Abstraction {
    /// Every state variable.
    Whole,
    /// A hash of every state variable.
    Hash,
    /// The named columns.
    Slice(Vec<String>),
    Observers,
    Branches,
    /// Which references an object holds, and which hold it.
    Roles,
    /// An event's name without its arguments.
    Signature,
    /// An event's name with its arguments.
    Calls,
    /// An event with its output.
    Outputs,
    /// Keeps the events that match.
    Filter(Regex),
    /// Leaves out the events that match.
    Drop(Regex),
    /// Makes a trace of each matching event, with up to this many events that it depends on and that depend on it.
    Depends(Regex, usize),
    /// The arguments and results that give a value a new meaning, for `Depends`.
    Defines(Vec<CallAttribute>),
    /// Those that rely on a value.
    Uses(Vec<CallAttribute>),
    /// Names values by the order in which a trace first has them.
    Standardise,
    /// Names an argument by the earlier event whose result it is.
    Origins,
}

const FORMS: &str = "whole, hash, slice:COLUMN,..., observers, branches, roles, signature, calls, outputs, \
                     filter:REGEX, drop:REGEX, depends:REGEX[:N], defines:EVENT.COLUMN,..., uses:EVENT.COLUMN,..., \
                     standardise, origins";

impl FromStr for Abstraction {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let regex = |pattern: &str| Regex::new(pattern).map_err(|error| error.to_string());
        Ok(match text.split_once(':').unwrap_or((text, "")) {
            ("whole", "") => Self::Whole,
            ("hash", "") => Self::Hash,
            ("observers", "") => Self::Observers,
            ("branches", "") => Self::Branches,
            ("roles", "") => Self::Roles,
            ("signature", "") => Self::Signature,
            ("calls", "") => Self::Calls,
            ("outputs", "") => Self::Outputs,
            ("standardise" | "standardize", "") => Self::Standardise,
            ("origins", "") => Self::Origins,
            (_, "") => return Err(format!("the abstractions are {FORMS}")),
            ("slice", names) => Self::Slice(names.split(',').map(|name| name.trim().to_owned()).collect()),
            ("filter", pattern) => Self::Filter(regex(pattern)?),
            ("drop", pattern) => Self::Drop(regex(pattern)?),
            ("defines", list) => Self::Defines(list.split(',').map(str::parse).collect::<Result<_, _>>()?),
            ("uses", list) => Self::Uses(list.split(',').map(str::parse).collect::<Result<_, _>>()?),
            ("depends", rest) => match rest.rsplit_once(':').map(|(seed, max)| (seed, max.parse())) {
                Some((seed, Ok(max))) => Self::Depends(regex(seed)?, max),
                _ => Self::Depends(regex(rest)?, dependencies::DEFAULT_REACH),
            },
            _ => return Err(format!("the abstractions are {FORMS}")),
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct AbstractionSettings {
    pub abstractions: Vec<Abstraction>,
    /// Whether traces carry their arguments, apart from the names of their events.
    pub keeps_arguments: bool,
    /// See [`TraceCorpus::has_prefixes`].
    pub has_prefixes: bool,
}

impl AbstractionSettings {
    fn has(&self, wanted: &Abstraction) -> bool {
        self.abstractions.iter().any(|used| std::mem::discriminant(used) == std::mem::discriminant(wanted))
    }

    /// These abstractions are about the values that pass between objects, and so need all objects in one trace.
    fn relates_objects(&self) -> bool {
        let relates = |each: &_| {
            matches!(each, Abstraction::Depends(..) | Abstraction::Standardise | Abstraction::Origins)
        };
        self.abstractions.iter().any(relates)
    }

    /// An error comes with the index of the log that it is about.
    pub fn apply(&self, logs: &[EventLog]) -> Result<TraceCorpus, (usize, InputError)> {
        let names_outputs = self.has(&Abstraction::Outputs);
        let mut corpus =
            TraceCorpus { has_prefixes: self.has_prefixes, names_outputs, ..TraceCorpus::default() };
        let mut names = SymbolTable::default();
        for (index, log) in logs.iter().enumerate() {
            self.add_log(log, index, &mut corpus, &mut names).map_err(|error| (index, error))?;
        }
        if corpus.traces.is_empty() || (names.len() == 1 && !self.abstractions.is_empty()) {
            return Err((0, InputError::new("no event is left after --abstract")));
        }
        let mut sorted: Vec<_> = (1..names.len() as u32).map(Symbol).collect();
        sorted.sort_by_key(|&name| names.text(name));
        let mut letters = vec![Letter(0); names.len()];
        (0..).zip(&sorted).for_each(|(index, name)| letters[name.0 as usize] = Letter(index));
        for event in corpus.traces.iter_mut().flat_map(|trace| &mut trace.events) {
            *event = letters[event.index()];
        }
        corpus.alphabet = sorted.into_iter().map(|name| names.text(name).to_owned()).collect();
        Ok(corpus)
    }

    /// Adds the traces of one log. Their letters are symbols of `names` until the alphabet is sorted.
    fn add_log(
        &self,
        log: &EventLog,
        index: usize,
        corpus: &mut TraceCorpus,
        names: &mut SymbolTable,
    ) -> Result<()> {
        let (events, states) = (CallAbstraction::new(self, log)?, StateAbstraction::new(self, log)?);
        let (labels, is_split) =
            (log.columns(ColumnRole::Label), log.object_column.is_some() && !self.relates_objects());
        for case in &log.cases {
            let rows = case.starts.iter().chain(if labels.is_empty() { &[] } else { &case.rows[..] });
            let label = rows
                .rev()
                .map(|&row| log.joined(&labels, row))
                .find(|label| !label.is_empty())
                .unwrap_or_default();
            let parts = match is_split {
                true => objects::by_object(case, log, states.has_roles()),
                false => vec![objects::whole(case, log, states.has_roles())],
            };
            for part in &parts {
                let object =
                    part.object.filter(|_| parts.len() > 1).map(|object| log.table.symbols.text(object));
                let own_name =
                    object.map_or_else(|| case.name.clone(), |object| format!("{} ({object})", case.name));
                // An impossible case says nothing of the objects that had no part in its last event.
                let is_unknown = is_denial(&label) && part.rows.last() != case.rows.last();
                let (label, scenarios) =
                    (corpus.texts.of(if is_unknown { "?" } else { &label }), events.of(&part.rows));
                for (number, calls) in (1..).zip(&scenarios) {
                    let name =
                        if scenarios.len() == 1 { own_name.clone() } else { format!("{own_name}.{number}") };
                    let texts = &mut corpus.texts;
                    let mut trace = AbstractTrace { name, log: index, label, ..AbstractTrace::default() };
                    trace.events = calls.iter().map(|call| Letter(names.of(&events.name(call)).0)).collect();
                    trace.states = states.along(part, calls, texts);
                    if !events.outputs.is_empty() && !corpus.names_outputs {
                        trace.outputs = calls.iter().map(|call| texts.of(&call.output)).collect();
                    }
                    if self.keeps_arguments {
                        trace.arguments = calls.iter().map(|call| call.argument_symbols(texts)).collect();
                    }
                    corpus.traces.push(trace);
                }
            }
        }
        Ok(())
    }
}

fn missing_column(abstraction: &str, role: ColumnRole) -> InputError {
    let hint = format!("name one with --column {role}=COLUMN");
    InputError::new(format!("--abstract {abstraction} needs a column for it; {hint}"))
}
