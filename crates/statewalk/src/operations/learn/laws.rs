//! Finds out by experiment which sequences of events have the same effect.

use std::fmt::{self, Display, Formatter};
use std::time::{Duration, Instant};

use serde::Serialize;
use statewalk_inquiry::LawExperiments;
use statewalk_learn::active::laws::{GeneralLaw, LawViolation, TestedLaw, discover, generalise, try_all};
use statewalk_learn::active::{InputId, StopReason, SystemUnderLearning};
use statewalk_model::criteria::AppModel;
use statewalk_store::RunFolder;
use statewalk_ui::text::{count, one_line};

use super::system::{experiment_counter, is_app, named_app, stop_error, with_system};
use super::{LearnSettings, write_text};
use crate::files::run::RebuiltRun;
use crate::files::text::has_extension;
use crate::operations::explore::{Exploration, ExploreSettings};
use crate::operations::result::{first_lines, numbered};
use crate::operations::{OperationResult, WrittenFile, to_json};
use crate::targets::AppUnderTest;
use crate::{Context, Progress, Result};

const TIME: Duration = Duration::from_secs(60);
/// How long an app is explored for laws to try, if no run is given.
const EXPLORING_TIME: Duration = Duration::from_secs(20);
const MOST_LISTED: usize = 40;
const MOST_DIFFERENCES: usize = 4;

#[derive(Serialize)]
pub struct LawsResult {
    /// It is always `laws`.
    pub algorithm: &'static str,
    pub laws: Vec<LawSummary>,
    /// Whether every trial was made.
    pub complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<WrittenFile>,
    #[serde(skip)]
    is_out_of_time: bool,
}

#[derive(Serialize)]
pub struct LawSummary {
    pub law: String,
    /// In how many trials it held, and in how many it was broken.
    pub held: usize,
    pub broken: usize,
    /// Whether every dialog should keep it.
    pub expected: bool,
    pub breach: Option<LawCounterexample>,
}

/// Two paths that should have ended alike, and what only each of them showed.
#[derive(Serialize)]
pub struct LawCounterexample {
    pub steps: Vec<String>,
    pub seen: Vec<String>,
    pub other_steps: Vec<String>,
    pub expected: Vec<String>,
    /// Whether the other path is the start of the first.
    #[serde(skip)]
    is_prefix: bool,
}

pub fn learn(settings: &LearnSettings, context: &Context) -> Result<OperationResult<LawsResult>> {
    let mut result = match (&settings.traces[..], is_app(settings)) {
        ([], false) => with_system(settings, Vec::new(), context, |system, _| {
            let (laws, stop) = discover(system);
            let general = generalise(&laws, system.inputs());
            Ok(describe(laws, general, stop, system.inputs(), &|input| vec![system.inputs()[input].clone()]))
        }),
        ([] | [_], true) if settings.traces.iter().all(|run| run.is_dir()) => of_app(settings, context),
        _ => Err(usage!("laws are found by experiment: give one run's folder, or --active TARGET")),
    }?;
    if let Some(file) = &settings.out {
        let text =
            if has_extension(file, "json") { to_json(&result.value) } else { result.value.to_string() };
        result.value.out = Some(WrittenFile::write(file, text)?);
    }
    Ok(result)
}

/// Guesses laws from a run, which is made first if none is given, and tries them on the app.
fn of_app(settings: &LearnSettings, context: &Context) -> Result<OperationResult<LawsResult>> {
    let (file, time) = (context.read_settings()?, settings.experiments.time);
    let scratch =
        tempfile::tempdir().map_err(|error| environment!("cannot make a scratch folder: {error}"))?;
    let run = settings.traces.first().cloned().unwrap_or_else(|| scratch.path().join("run"));
    let is_named = settings.traces.is_empty() || settings.experiments.active.is_some();
    let named = if is_named { Some(named_app(settings, &file, context)?) } else { None };
    if let (Some(app), []) = (named.clone(), &settings.traces[..]) {
        let exploring = ExploreSettings {
            app: app.options,
            out: Some(run.clone()),
            time: Some(time.map_or(EXPLORING_TIME, |time| time / 3)),
            seed: Some(settings.seed),
            no_shrink: true,
            ..ExploreSettings::default()
        };
        if let (_, Some(error)) = Exploration::of(app.target, exploring, &file, context).run(context)? {
            return Err(error);
        }
    }
    let RebuiltRun { metadata, model, step_log, .. } = RebuiltRun::read(&RunFolder::open(&run)?)?;
    let app_model = AppModel::new(&model, &step_log);
    let mut app = match named {
        Some(app) => AppUnderTest::new(app.target, app.options.over(metadata.app)),
        None => AppUnderTest::of_run(&metadata, &settings.app, &file, context)?,
    };
    app.needs.bounds = metadata.abstraction.equivalence.needs_bounds();
    app.with_session(&[], &file, context, |session| {
        session.use_model(model);
        let may_begin = &mut experiment_counter(Instant::now() + time.unwrap_or(TIME), context);
        let (mut experiments, conjectures) = LawExperiments::new(session, &app_model, may_begin);
        context.progress(Progress::Starting);
        let (laws, stop) = try_all(&mut experiments, conjectures);
        Ok(describe(laws, Vec::new(), stop, experiments.inputs(), &|input| experiments.steps(input)))
    })
}

/// `names` has the name of each input, and `steps` gives the steps that it stands for.
fn describe(
    laws: Vec<TestedLaw>,
    general: Vec<GeneralLaw>,
    stop: Option<StopReason>,
    names: &[String],
    steps: &dyn Fn(InputId) -> Vec<String>,
) -> OperationResult<LawsResult> {
    let path = |word: &[InputId]| word.iter().flat_map(|&input| steps(input)).collect();
    let counterexample = |breach: LawViolation| LawCounterexample {
        is_prefix: breach.path.starts_with(&breach.other_path),
        steps: path(&breach.path),
        seen: breach.seen,
        other_steps: path(&breach.other_path),
        expected: breach.expected,
    };
    let summary = |law: String, instances: &[usize]| {
        let instances = || instances.iter().map(|&index| &laws[index]);
        let (held, broken) =
            (instances().map(|each| each.held).sum(), instances().map(|each| each.broken).sum());
        let breach = instances().find_map(|each| each.violation.clone()).map(counterexample);
        LawSummary {
            law,
            held,
            broken,
            expected: instances().any(|each| each.conjecture.is_expected),
            breach,
        }
    };
    let general = general.into_iter().map(|law| summary(law.text, &law.instances));
    let tested = laws.iter().enumerate().map(|(index, law)| summary(law.conjecture.text(names), &[index]));
    let laws: Vec<_> = general.chain(tested).collect();
    let is_out_of_time = matches!(stop, Some(StopReason::Timeout));
    OperationResult {
        found_fault: laws.iter().any(|law| law.broken > 0 && law.expected),
        value: LawsResult { algorithm: "laws", laws, complete: stop.is_none(), out: None, is_out_of_time },
        error: if is_out_of_time { None } else { stop.map(stop_error) },
    }
}

impl Display for LawsResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (holding, mut broken): (Vec<_>, Vec<_>) = self.laws.iter().partition(|law| law.broken == 0);
        broken.sort_by_key(|law| !law.expected);
        let end = if holding.is_empty() { "." } else { ":" };
        writeln!(f, "{} held in every trial{end}", count(holding.len(), "law"))?;
        let holding = holding.iter().map(|law| format!("{} ({})", law.law, count(law.held, "trial")));
        let mut lines = first_lines(holding, MOST_LISTED);
        for LawSummary { law, held, broken, expected, breach } in broken.into_iter().take(MOST_LISTED) {
            let Some(breach) = breach else { continue };
            let verdict =
                if *expected { "Broken, though every dialog should keep it" } else { "Nearly always" };
            lines.push(format!("{verdict}: {law} (held in {held} of {})", count(held + broken, "trial")));
            lines.extend(numbered(&breach.steps));
            let other = match breach.other_steps.len() {
                _ if !breach.is_prefix => format!("after {}", breach.other_steps.join("; ")),
                0 => "at the start".to_owned(),
                steps => format!("after step {steps}"),
            };
            lines.push(format!("  Only then: {}", differences(&breach.seen)));
            lines.push(format!("  Only {other}: {}", differences(&breach.expected)));
        }
        if self.is_out_of_time {
            lines.push("The --time was up before every trial was made.".to_owned());
        }
        write_text(f, &lines, None)
    }
}

fn differences(parts: &[String]) -> String {
    let mut shown: Vec<_> = parts.iter().take(MOST_DIFFERENCES).map(|part| one_line(part, 100)).collect();
    if parts.len() > MOST_DIFFERENCES {
        shown.push(format!("{} more", parts.len() - MOST_DIFFERENCES));
    }
    if shown.is_empty() { "nothing".to_owned() } else { shown.join(", ") }
}
