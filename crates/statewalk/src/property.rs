//! Formulas as people give them: in `statewalk.toml`, on the command line, or stored with a run.

use serde::{Deserialize, Serialize};
use statewalk_model::asking::{Question, Walks};
use statewalk_ui::is_default;

use crate::Error;
use crate::source::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Written<T = String> {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub formula: T,
    #[serde(default = "Vec::<T>::new", skip_serializing_if = "Vec::is_empty")]
    pub fairness: Vec<T>,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub question: Question,
    /// Its formula's, and then those of its constraints.
    sources: Vec<Source>,
}

impl<T> Written<T> {
    pub fn read(&self, source: impl Fn(&T) -> Source) -> Result<Property, Error> {
        let mut property = Property::new(source(&self.formula), self.fairness.iter().map(source).collect())?;
        property.question.name.clone_from(&self.name);
        Ok(property)
    }
}

impl Property {
    pub fn new(formula: Source, fairness: Vec<Source>) -> Result<Self, Error> {
        let question = Question::new(formula.text()).map_err(|fault| formula.error(fault))?;
        fairness.into_iter().try_fold(Self { question, sources: vec![formula] }, Self::assuming)
    }

    pub fn assuming(mut self, constraint: Source) -> Result<Self, Error> {
        self.question.assume(constraint.text()).map_err(|fault| constraint.error(fault))?;
        self.sources.push(constraint);
        Ok(self)
    }

    pub fn written(&self) -> Written {
        let fairness = self.sources[1..].iter().map(|source| source.text().to_owned()).collect();
        Written { name: self.question.name.clone(), formula: self.question.text.clone(), fairness }
    }

    /// Fails at the first name that the run has never shown.
    pub fn check_names(&self, walks: &Walks) -> Result<(), Error> {
        let formulas = [&self.question.formula].into_iter().chain(&self.question.fairness);
        for (formula, source) in formulas.zip(&self.sources) {
            formula
                .atoms()
                .into_iter()
                .find_map(|query| walks.fault(query))
                .map_or(Ok(()), |fault| Err(source.error(fault)))?;
        }
        Ok(())
    }
}

pub fn questions(properties: &[Property]) -> Vec<Question> {
    properties.iter().map(|property| property.question.clone()).collect()
}
