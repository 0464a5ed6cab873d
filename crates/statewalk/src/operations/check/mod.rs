//! `check`: answers formulas in CTL about a run, an SMV model, a labelled graph or a Petri net.

mod file;
mod net;
mod result;

use std::path::{Path, PathBuf};
use std::time::Duration;

use statewalk_inquiry::CheckDepth;
use statewalk_model::queries::{CtlQuestion, StateGraph, usability};

use super::OperationResult;
use crate::files::run::{QueriedRun, open_run};
use crate::settings::property::questions;
use crate::settings::{AppOptions, Formulas, flag_defaults, parse_duration};
use crate::targets::AppUnderTest;
use crate::{Context, Error, Progress, Result};

pub use net::{NetStatistics, UnboundedNet};
pub use result::{CheckVerdicts, FormulaVerdict, PathEntry, PathEntryKind};

/// With no formula, the built-in checks and the model's own properties are checked.
#[derive(Clone, Debug, clap::Args)]
pub struct CheckSettings {
    /// A run's folder, or an .smv, .dot or .pnml file [default: the latest run]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub formulas: Formulas,
    /// Replay each path on the app, and try the actions that a verdict hangs on
    #[arg(long)]
    pub live: bool,
    /// How long --live may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    pub time: Duration,
    #[command(flatten)]
    pub app: AppOptions,
}

impl Default for CheckSettings {
    fn default() -> Self {
        flag_defaults()
    }
}

one_of_results! {
    pub enum CheckResult {
        Verdicts(CheckVerdicts),
        Unbounded(UnboundedNet),
    }
}

pub fn check(settings: &CheckSettings, context: &Context) -> Result<OperationResult<CheckResult>> {
    let file = context.read_settings()?;
    let is_file = |model: &&Path| !model.is_dir() && (model.exists() || file::is_known(model));
    if let Some(model) = settings.model.as_deref().filter(is_file) {
        if settings.live {
            return Err(usage!("--live needs a run, and a file has no app to replay on"));
        }
        return file::check(model, &settings.formulas, file.checks.unwrap_or_default(), context);
    }

    let folder = open_run(settings.model.as_deref())?;
    let properties = settings.formulas.properties(&file, &folder.about()?)?;
    let QueriedRun { metadata, model, mut visits, findings } = QueriedRun::read(&folder, &properties)?;
    let mut asked = Vec::new();
    if settings.formulas.formulas.is_empty() {
        asked = usability(&mut visits, file.checks.unwrap_or(metadata.checks));
    }
    asked.extend(questions(&properties));
    let mut error = None;
    if settings.live {
        let app = AppUnderTest::of_run(&metadata, &settings.app, &file, context)?;
        context.progress(Progress::Starting);
        error = app.with_session(&[], &file, context, |session| {
            session.use_model(model);
            let (limits, progress) = ((CheckDepth::Settle, settings.time), &mut context.inquiry_progress());
            let done = statewalk_inquiry::check_live(session, &mut visits, &asked, limits, progress);
            Ok(done.err().filter(|error| !error.is_cancelled()).map(Error::from))
        })?;
    }
    let was_live = settings.live;
    let states = StateGraph::new(&visits, asked.iter().flat_map(|question| question.queries())).size();
    let verdict = |question: &CtlQuestion| {
        let answer = question.examine(&visits).answer;
        FormulaVerdict::on_run(question, if was_live { answer } else { answer.given(question, &findings) })
    };
    let verdicts = CheckVerdicts {
        states,
        results: asked.iter().map(verdict).collect(),
        was_live,
        ..CheckVerdicts::default()
    };
    Ok(OperationResult { error, ..verdicts.into_result() })
}
