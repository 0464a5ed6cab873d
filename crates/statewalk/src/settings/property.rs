//! Formulas as people give them: in `statewalk.toml`, on the command line, or stored with a run.

use serde::{Deserialize, Serialize};
use statewalk_model::queries::{CtlQuestion, StateVisits};
use statewalk_ui::is_default;

use super::SettingsFile;
use crate::Result;
use crate::files::run::RunMetadata;
use crate::files::source::SourceText;

// A property as it is written in a file. A doc comment here would show in the JSON Schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Written")]
pub struct PropertyText<T = String> {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    pub formula: T,
    #[serde(default = "Vec::<T>::new", skip_serializing_if = "Vec::is_empty")]
    pub fairness: Vec<T>,
}

/// A parsed property, which remembers where it was written.
#[derive(Clone, Debug)]
pub struct Property {
    pub question: CtlQuestion,
    /// The source of its formula, and then those of its fairness constraints.
    sources: Vec<SourceText>,
}

impl<T> PropertyText<T> {
    pub fn read(&self, source: impl Fn(&T) -> SourceText) -> Result<Property> {
        let mut property = Property::new(source(&self.formula), self.fairness.iter().map(source).collect())?;
        property.question.name.clone_from(&self.name);
        Ok(property)
    }
}

impl Property {
    pub fn new(formula: SourceText, fairness: Vec<SourceText>) -> Result<Self> {
        let question = formula.parse(CtlQuestion::new)?;
        fairness.into_iter().try_fold(Self { question, sources: vec![formula] }, Self::assuming)
    }

    fn assuming(mut self, constraint: SourceText) -> Result<Self> {
        constraint.parse(|text| self.question.assume(text))?;
        self.sources.push(constraint);
        Ok(self)
    }

    pub fn to_text(&self) -> PropertyText {
        let fairness = self.sources[1..].iter().map(|source| source.text().to_owned()).collect();
        PropertyText { name: self.question.name.clone(), formula: self.question.text.clone(), fairness }
    }

    /// Fails at the first name that the run has never shown.
    pub fn check_names(&self, visits: &StateVisits) -> Result<()> {
        let formulas = [&self.question.formula].into_iter().chain(&self.question.fairness);
        for (formula, source) in formulas.zip(&self.sources) {
            if let Some(fault) = formula.atoms().into_iter().find_map(|query| visits.fault(query)) {
                return Err(source.error(fault));
            }
        }
        Ok(())
    }
}

pub fn questions(properties: &[Property]) -> Vec<CtlQuestion> {
    properties.iter().map(|property| property.question.clone()).collect()
}

pub fn invariants(properties: &[Property]) -> Vec<CtlQuestion> {
    questions(properties).into_iter().filter(CtlQuestion::is_invariant).collect()
}

/// Parses the properties of a run or a suite. An error names `origin` as their place.
pub fn read_stored(properties: &[PropertyText], origin: &str) -> Result<Vec<Property>> {
    properties.iter().map(|property| property.read(|text| SourceText::new(origin, text))).collect()
}

/// The formulas in CTL that a caller gives.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Formulas {
    /// A formula in CTL, such as 'AG EF screen("Cart")'; it may be given several times
    #[arg(long = "formula", value_name = "F", allow_hyphen_values = true)]
    pub formulas: Vec<String>,
    /// Count only the paths on which this holds again and again
    #[arg(long, value_name = "F")]
    pub fairness: Vec<String>,
}

impl Formulas {
    pub(crate) fn is_empty(&self) -> bool {
        self.formulas.is_empty() && self.fairness.is_empty()
    }

    /// The formulas, and the fairness constraints.
    pub(crate) fn sources(&self) -> [Vec<SourceText>; 2] {
        [("formula", &self.formulas), ("fairness", &self.fairness)].map(|(flag, texts)| {
            let origin = |number| if texts.len() > 1 { format!("{flag} {number}") } else { flag.to_owned() };
            (1..).zip(texts).map(|(number, text)| SourceText::new(origin(number), text)).collect()
        })
    }

    /// The properties to check: the caller's, or else the settings file's, or else the run's.
    pub(crate) fn properties(&self, file: &SettingsFile, run: &RunMetadata) -> Result<Vec<Property>> {
        let [formulas, fairness] = self.sources();
        let properties = if !formulas.is_empty() {
            formulas.into_iter().map(|source| Property::new(source, Vec::new())).collect::<Result<_, _>>()?
        } else if !file.properties.is_empty() {
            file.properties.clone()
        } else {
            run.properties()?
        };
        if properties.is_empty() && !fairness.is_empty() {
            return Err(usage!("--fairness needs a formula; the built-in checks take none"));
        }
        let with_fairness = |property| fairness.iter().cloned().try_fold(property, Property::assuming);
        properties.into_iter().map(with_fairness).collect()
    }
}
