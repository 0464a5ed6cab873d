//! Questions about a stored run: from the library, and the properties that follow exploring.

use std::time::Duration;

use statewalk_explore::Settings;
use statewalk_jobs::Zeal;
use statewalk_model::Model;
use statewalk_model::asking::{Answer, Distances, Question, Walks};
use statewalk_store::{RunFolder, Trace, TraceWriter};
use statewalk_ui::{Cancel, Finding, Note, Reset, Stop};

use crate::Error;
use crate::config::Config;
use crate::options::About;
use crate::property::{Property, questions};
use crate::tester::play;

/// The most of the time for confirming that goes to the properties which no single step can break.
pub const LIVE_TIME: Duration = Duration::from_secs(30);

/// A run, with the values of some questions' queries.
pub struct Questioned {
    pub about: About,
    pub model: Model,
    pub walks: Walks,
    pub findings: Vec<Finding>,
}

impl Questioned {
    /// It can be asked the built-in checks too.
    pub fn new(folder: &RunFolder, trace: &Trace, questions: &[Question]) -> Result<Self, Error> {
        let about: About = folder.about()?;
        let walks = Distances::default().walks(questions);
        let (model, walks) = Model::with_walks(trace.records(), about.abstraction, walks);
        Ok(Self { about, model, walks, findings: trace.findings.clone() })
    }

    /// Fails if there is nothing to ask about, or a property names what was never shown.
    pub fn read(folder: &RunFolder, properties: &[Property]) -> Result<Self, Error> {
        let trace = Trace::read(folder)?;
        let run = Self::new(folder, &trace, &questions(properties))?;
        if run.walks.is_empty() || (trace.end().stopped == Stop::Error && run.model.steps == 0) {
            return Err(Error::usage(format!(
                "{} has no states: the app never showed anything",
                folder.path().display()
            )));
        }
        properties.iter().try_for_each(|property| property.check_names(&run.walks)).map(|()| run)
    }
}

/// Checks the properties that have no finding yet, and writes a finding or a note for each. A false or unconfirmed one is taken to the
/// app, and is a finding if that or the run has shown it.
pub fn follow_up(
    folder: &RunFolder,
    writer: &mut TraceWriter,
    (config, settings): (&Config, &Settings),
    About { target, app, .. }: &About,
    cancel: &Cancel,
) -> Result<(), Error> {
    let trace = Trace::read(folder)?;
    let Questioned { model, mut walks, .. } =
        Questioned::new(folder, &trace, &questions(&config.properties))?;
    let has_finding = |question: &Question| {
        trace.findings.iter().any(|finding| finding.failure.id == question.failure().id)
    };
    let (mut open, mut misnamed) = (Vec::new(), None);
    for property in
        config.properties.iter().filter(|property| !walks.is_empty() && !has_finding(&property.question))
    {
        match property.check_names(&walks) {
            Ok(()) => open.push(property.question.clone()),
            Err(error) => {
                writer.note(&Note::new("property", format!("Not checked: {error}")))?;
                misnamed.get_or_insert(error);
            }
        }
    }
    let stopped = trace.end().stopped;
    let is_whole = !matches!(stopped, Stop::FailFast | Stop::Interrupted | Stop::Error);
    let is_doubtful = |question: &&Question| {
        let answer = question.examine(&walks).answer;
        !answer.holds || answer.is_unconfirmed
    };
    let doubtful: Vec<_> = open.iter().filter(is_doubtful).cloned().collect();
    let mut inquired = Ok(());
    if is_whole && !doubtful.is_empty() {
        inquired = play(target, app, config, cancel, |player| {
            player.read_with(model);
            let limits = (Zeal::Refute, settings.confirm_time.min(LIVE_TIME));
            let done = statewalk_jobs::inquire(player, &mut walks, &doubtful, limits, &mut |_| {});
            done.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error.into()) })
        });
    }
    let reset = if app.reset.is_some() { Reset::Server } else { Reset::Client };
    for question in &open {
        conclude(question, question.examine(&walks).answer, reset, settings, writer)?;
    }
    // A run that stopped early may only not have come to a name.
    misnamed.filter(|_| is_whole).map_or(inquired, Err)
}

fn conclude(
    question: &Question,
    answer: Answer,
    reset: Reset,
    settings: &Settings,
    writer: &mut TraceWriter,
) -> Result<(), Error> {
    let failure = question.failure();
    if answer.holds || !answer.conclusive {
        let vacuity = answer.vacuity.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        return Ok(writer
            .note(&Note::new("property", format!("{}: {}{vacuity}", answer.verdict(), question.title())))?);
    } else if settings.ignores(&failure) {
        return Ok(writer.note(&Note::new("ignored", format!("Ignored by a rule: {}", failure.message)))?);
    }
    let replays = u32::from(answer.evidence.as_ref().is_some_and(|evidence| evidence.is_replayed));
    Ok(writer.finding(&Finding {
        known: settings.is_known(&failure),
        failure,
        steps: answer.evidence.map(|evidence| evidence.steps).unwrap_or_default(),
        reproduced: replays,
        attempts: replays,
        reset,
        needs_data: false,
    })?)
}

/// The answer to a question about a run.
#[derive(Clone, Debug)]
pub struct Verdict(pub(crate) Answer);

impl Verdict {
    /// On what the run has seen.
    pub fn holds(&self) -> bool {
        self.0.holds
    }

    /// Whether it stays the same whatever the untried actions do, and is not [unconfirmed](Self::is_unconfirmed).
    pub fn is_conclusive(&self) -> bool {
        self.0.conclusive
    }

    /// Whether it rests on a path that the app was not seen to take in one piece from a reset.
    pub fn is_unconfirmed(&self) -> bool {
        self.0.is_unconfirmed
    }

    /// Whether it holds only because a part of it never matters.
    pub fn is_vacuous(&self) -> bool {
        self.0.vacuity.is_some()
    }

    /// Those of its counterexample or witness, in plain words.
    pub fn steps(&self) -> Vec<String> {
        self.0.evidence.iter().flat_map(|evidence| &evidence.steps).map(ToString::to_string).collect()
    }
}
