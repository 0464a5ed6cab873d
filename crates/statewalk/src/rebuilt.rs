//! A run's model with the order of its steps, for the commands that need no report.

use statewalk_model::{Journal, Model};
use statewalk_store::{RunFolder, Trace};

use crate::Error;
use crate::options::About;

pub struct Rebuilt {
    pub about: About,
    pub model: Model,
    pub journal: Journal,
    pub findings: Vec<statewalk_ui::Finding>,
}

impl Rebuilt {
    pub fn read(folder: &RunFolder) -> Result<Self, Error> {
        let (about, trace) = (folder.about::<About>()?, Trace::read(folder)?);
        let (model, journal) = Model::with_journal(trace.records(), about.abstraction);
        Ok(Self { about, model, journal, findings: trace.findings })
    }
}
