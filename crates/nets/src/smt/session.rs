//! Sends commands to one solver, and reads its answers.

use super::script::{SmtScript, all};
use super::{Result, Solver, SolverError, answers};
use crate::fill::{SmtSort, Value, ValueType, WidgetEvent};

pub struct SolverSession<'s> {
    solver: &'s mut dyn Solver,
    pub script: SmtScript,
    /// All that has been sent.
    pub transcript: String,
}

/// The constants that stand for the value of an event.
#[derive(Clone)]
pub struct SymbolicEvent {
    pub widget: String,
    pub kind: ValueType,
    pub symbols: Vec<String>,
}

impl<'s> SolverSession<'s> {
    pub fn new(solver: &'s mut dyn Solver, logic: &str) -> Self {
        let mut script = SmtScript::default();
        let options = solver.options(logic);
        script.line(&format!("(set-option :produce-models true)\n{options}(set-logic {logic})"));
        Self { solver, script, transcript: String::new() }
    }

    fn ask(&mut self, command: &str) -> Result<String> {
        self.script.line(command);
        let commands = std::mem::take(&mut self.script.text);
        self.transcript += &commands;
        self.solver.ask(&commands)
    }

    /// Whether what is asserted can be true, if the solver can tell.
    pub fn check(&mut self) -> Result<Option<bool>> {
        match self.ask("(check-sat)")?.trim() {
            "sat" => Ok(Some(true)),
            "unsat" => Ok(Some(false)),
            "unknown" | "timeout" => Ok(None),
            other => Err(SolverError::Failed(format!("answered {other:?}"))),
        }
    }

    /// Asserts the formula only while `work` runs.
    pub fn assuming<T>(&mut self, formula: &str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.script.line("(push 1)");
        self.script.assert(formula);
        work(self).inspect(|_| self.script.line("(pop 1)"))
    }

    pub fn value(&mut self, symbols: &[String], sorts: &[SmtSort]) -> Result<Option<Value>> {
        let scalar =
            |(symbol, &sort)| Ok(answers::scalar(&self.ask(&format!("(get-value ({symbol}))"))?, sort));
        symbols.iter().zip(sorts).map(scalar).collect()
    }

    fn events(&mut self, inputs: &[SymbolicEvent]) -> Result<Option<Vec<WidgetEvent>>> {
        let event = |input: &SymbolicEvent| {
            let value = self.value(&input.symbols, &input.kind.sorts())?;
            let (widget, kind) = (input.widget.clone(), input.kind.clone());
            Ok(value.map(|value| WidgetEvent { widget, kind, value }))
        };
        inputs.iter().map(event).collect()
    }

    /// Reads the events after `sat`, and prefers values that a person could type. `pinned` keeps the rest of the
    /// solver's choice.
    pub fn typable_events(
        &mut self,
        inputs: &[SymbolicEvent],
        pinned: &str,
    ) -> Result<Option<Vec<WidgetEvent>>> {
        let found = self.events(inputs)?;
        let typable = |(symbol, sort): (&String, SmtSort)| match sort {
            SmtSort::Real => Some(format!("(is_int (* 100.0 {symbol}))")),
            SmtSort::Text => Some(format!("(str.in_re {symbol} (re.* (re.range \" \" \"~\")))")),
            _ => None,
        };
        let is_plain = |event: &WidgetEvent| {
            let spelled = event.kind.format(&event.value);
            spelled.is_ascii() && !spelled.contains(['\\', '/'])
        };
        if found.as_ref().is_some_and(|events| events.iter().all(is_plain)) {
            return Ok(found);
        }
        let constraints =
            inputs.iter().flat_map(|input| input.symbols.iter().zip(input.kind.sorts())).filter_map(typable);
        let plain =
            self.assuming(&all(constraints.chain([pinned.to_owned()])), |session| match session.check()? {
                Some(true) => session.events(inputs),
                _ => Ok(None),
            });
        Ok(plain?.or(found))
    }
}
