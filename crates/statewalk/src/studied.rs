//! A run, with the operators that a planner learns from it.

use statewalk_model::asking::Goal;
use statewalk_model::chronicle::Chronicle;
use statewalk_model::{Journal, Model};
use statewalk_store::{RunFolder, Trace};
use statewalk_testgen::operators::Operators;
use statewalk_ui::Finding;

use crate::Error;
use crate::options::About;
use crate::source::Source;

pub struct Studied {
    pub about: About,
    pub model: Model,
    pub journal: Journal,
    pub findings: Vec<Finding>,
    pub chronicle: Chronicle,
    pub operators: Operators,
    pub goals: Vec<Goal>,
}

impl Studied {
    /// Fails if there is nothing to plan with, or a goal names what was never shown.
    pub fn read(folder: &RunFolder, sources: &[Source]) -> Result<Self, Error> {
        let goals =
            sources.iter().map(|source| Goal::new(source.text()).map_err(|fault| source.error(fault)));
        let (goals, about, trace) =
            (goals.collect::<Result<Vec<_>, _>>()?, folder.about::<About>()?, Trace::read(folder)?);
        let mut chronicle = Chronicle::new(goals.iter().flat_map(|goal| goal.formula.atoms()));
        let (model, journal) = Model::with_chronicle(trace.records(), about.abstraction, &mut chronicle);
        if chronicle.sights.is_empty() {
            return Err(Error::usage(format!(
                "{} has no states: the app never showed anything",
                folder.path().display()
            )));
        }
        for (goal, source) in goals.iter().zip(sources) {
            if let Some(fault) = goal.formula.atoms().into_iter().find_map(|query| chronicle.fault(query)) {
                return Err(source.error(fault));
            }
        }
        let operators = Operators::learn(&chronicle, journal.keeps_data);
        Ok(Self { about, model, journal, findings: trace.findings, chronicle, operators, goals })
    }
}
