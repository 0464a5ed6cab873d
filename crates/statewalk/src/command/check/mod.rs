//! `check`: formulas on a run or a file.

mod file;
mod net;
mod results;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use statewalk_jobs::Zeal;
use statewalk_model::asking::{Question, StateGraph, usability};

use super::arguments::App;
use super::progress::ProgressLine;
use super::{Answer, cancel_on_interrupt, reach, run_folder};
use crate::Error;
use crate::asking::Questioned;
use crate::config::{Config, parse_duration};
use crate::options::About;
use crate::property::{Property, questions};
use crate::source::Source;
use crate::tester::play;
use results::Checked;

#[derive(Args)]
pub struct Check {
    /// A run's folder, or an .smv, .dot or .pnml file [default: the latest run]
    model: Option<PathBuf>,
    #[command(flatten)]
    formulas: Formulas,
    /// Replay each path on the app, and try the actions that a verdict hangs on
    #[arg(long)]
    live: bool,
    /// How long --live may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    time: Duration,
    #[command(flatten)]
    app: App,
}

#[derive(Args)]
pub struct Formulas {
    /// A formula in CTL, such as 'AG EF screen("Cart")'; it may be given several times
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    formula: Vec<String>,
    /// Count only the paths on which this holds again and again
    #[arg(long, value_name = "F")]
    fairness: Vec<String>,
}

impl Formulas {
    pub fn is_empty(&self) -> bool {
        self.formula.is_empty() && self.fairness.is_empty()
    }

    fn sources(&self) -> [Vec<Source>; 2] {
        [("formula", &self.formula), ("fairness", &self.fairness)].map(|(flag, texts)| {
            let origin = |index: usize| {
                if texts.len() > 1 { format!("{flag} {}", index + 1) } else { flag.to_owned() }
            };
            texts.iter().enumerate().map(|(index, text)| Source::new(origin(index), text)).collect()
        })
    }

    /// Those of the flags, else of the settings file, else of the run.
    pub fn properties(&self, config: &Config, about: &About) -> Result<Vec<Property>, Error> {
        let [formulas, fairness] = self.sources();
        let properties = match (formulas.is_empty(), config.properties.is_empty()) {
            (false, _) => formulas
                .into_iter()
                .map(|source| Property::new(source, Vec::new()))
                .collect::<Result<_, _>>()?,
            (true, false) => config.properties.clone(),
            (true, true) => about.properties()?,
        };
        if properties.is_empty() && !fairness.is_empty() {
            return Err(Error::usage("--fairness needs a formula; the built-in checks take none"));
        }
        properties
            .into_iter()
            .map(|property| fairness.iter().cloned().try_fold(property, Property::assuming))
            .collect()
    }
}

pub fn check(flags: Check, config: &Config) -> Result<Answer, Error> {
    match flags.model.as_deref().filter(|model| !model.is_dir() && (model.exists() || file::is_known(model)))
    {
        Some(_) if flags.live => Err(Error::usage("--live needs a run, and a file has no app to replay on")),
        Some(model) => file::check(model, &flags.formulas, config.checks.unwrap_or_default()),
        None => check_run(flags, config),
    }
}

fn check_run(flags: Check, config: &Config) -> Result<Answer, Error> {
    let folder = run_folder(flags.model.as_deref())?;
    let properties = flags.formulas.properties(config, &folder.about()?)?;
    let Questioned { about, model, mut walks, findings } = Questioned::read(&folder, &properties)?;
    let mut asked = Vec::new();
    if flags.formulas.formula.is_empty() {
        asked = usability(&mut walks, config.checks.unwrap_or(about.checks));
    }
    asked.extend(questions(&properties));
    let mut error = None;
    if flags.live {
        let (target, mut app) = reach(flags.app, about.target, about.app, config)?;
        app.bounds = about.abstraction.equivalence.needs_bounds();
        let mut line = ProgressLine::new();
        error = play(&target, &app, config, &cancel_on_interrupt(), |player| {
            player.read_with(model);
            let limits = (Zeal::Settle, flags.time);
            let done =
                statewalk_jobs::inquire(player, &mut walks, &asked, limits, &mut |job| line.show_job(job));
            Ok(done.err().filter(|error| !error.is_cancelled()).map(Error::from))
        })?;
    }
    let states = StateGraph::new(&walks, asked.iter().flat_map(|question| question.queries())).size();
    let result = |question: &Question| {
        let answer = question.examine(&walks).answer;
        Checked::on_run(question, if flags.live { answer } else { answer.given(question, &findings) })
    };
    let results: Vec<_> = asked.iter().map(result).collect();
    Ok(Answer { error, ..results::answer(states, &results, flags.live) })
}
