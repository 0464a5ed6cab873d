//! The pipeline from traces to a model, with or without feedback from a running system.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use statewalk_learn::abstraction::Recipe;
use statewalk_learn::active::Stop;
use statewalk_learn::active::feedback::{Feedback, Laboratory, Refutation};
use statewalk_learn::fitness::{Fitness, held_out};
use statewalk_learn::passive::{Algorithm, Learned, Learner, Settings};
use statewalk_learn::{Corpus, Fault, Log, Role, Sample, sequence_diagram};
use statewalk_store::write_whole;
use statewalk_ui::text::{count, one_line};

use super::{Learn, deliver, facts, listed, size, system, text};
use crate::Error;
use crate::command::{Answer, tell};
use crate::logs::{self, Manner, Read};

const MOST_LISTED: usize = 10;
/// How often a model is refuted and learned again.
const MOST_ROUNDS: usize = 10;
const FRONTIER_MOVES: u8 = 8;

struct Pipeline<'f> {
    flags: &'f Learn,
    algorithm: Algorithm,
    learner: Box<dyn Learner>,
    /// Those to learn from, those to test on, and last that of any experiments.
    logs: Vec<Log>,
    /// How each file was read.
    readings: Vec<Value>,
}

fn usage(fault: Fault) -> Error {
    Error::usage(fault.message)
}

/// Says what was guessed and what was left out.
fn account(path: &Path, Read { log, kind, unmatched }: &Read) -> Value {
    let told =
        log.roles().filter(|(_, role)| !matches!(role, Role::Argument | Role::Ignore) && log.is_guessed());
    let mut said = vec![format!("{}: read as {kind}", path.display())];
    said.extend(told.map(|(name, role)| format!("{role}={name:?}")));
    said.extend(
        log.roles()
            .all(|(_, role)| role != Role::Case)
            .then(|| "no case column, so it is one trace".to_owned()),
    );
    said.extend((log.skipped > 0).then(|| format!("{} with no event left out", count(log.skipped, "row"))));
    said.extend((*unmatched > 0).then(|| format!("{} not matched", count(*unmatched, "line"))));
    if log.reordered > 0 {
        said.push(format!("{} put in the order of the times", count(log.reordered, "trace")));
    }
    tell(&said.join(", "));
    let columns: serde_json::Map<_, _> =
        log.roles().map(|(name, role)| (name.to_owned(), role.to_string().into())).collect();
    json!({ "file": path, "format": kind, "columns": columns, "skipped": log.skipped + unmatched })
}

impl<'f> Pipeline<'f> {
    fn new(flags: &'f Learn, algorithm: Algorithm) -> Result<Self, Error> {
        let (reading, tuning) = (&flags.reading, &flags.tuning);
        let manner = Manner {
            format: reading.input_format,
            pattern: reading.pattern.clone(),
            columns: reading.column.clone(),
            dates: reading.dates,
        };
        let (k, order) = (tuning.k.into(), tuning.order.into());
        let learner = algorithm.learner(Settings {
            k,
            order,
            share: tuning.share,
            rare: tuning.rare,
            distance: tuning.distance,
        });
        let mut pipeline = Self { flags, algorithm, learner, logs: Vec::new(), readings: Vec::new() };
        for path in flags.traces.iter().chain(&tuning.test) {
            let read = logs::read(path, &manner)?;
            pipeline.readings.push(account(path, &read));
            pipeline.logs.push(read.log);
        }
        Ok(pipeline)
    }

    fn path(&self, log: usize) -> Option<&PathBuf> {
        self.flags.traces.iter().chain(&self.flags.tuning.test).nth(log)
    }

    fn corpus(&self) -> Result<Corpus, Error> {
        let Learn { traces, reading, asking, .. } = self.flags;
        let recipe = Recipe {
            abstractions: reading.abstractions.clone(),
            keeps_arguments: self.algorithm.reads_arguments(),
            has_prefixes: reading.prefixes
                || asking.active.is_some()
                || traces.iter().any(|path| path.is_dir()),
        };
        recipe.apply(&self.logs).map_err(|(log, fault)| {
            logs::error(self.path(log).map_or(Path::new("the experiments"), AsRef::as_ref), fault)
        })
    }

    /// The traces to learn from, and those to test on.
    fn split<'c>(&self, corpus: &'c Corpus) -> (Sample<'c>, Sample<'c>) {
        let tested = self.flags.traces.len()..self.flags.traces.len() + self.flags.tuning.test.len();
        let (tests, own) = corpus.traces.iter().partition(|trace| tested.contains(&trace.log));
        (Sample { corpus, traces: own }, Sample { corpus, traces: tests })
    }

    fn name(&self, log: usize, trace: &str) -> String {
        let file = self.path(log).filter(|_| self.readings.len() > 1);
        file.map_or(trace.to_owned(), |file| format!("{}:{trace}", file.display()))
    }

    fn learn(&self, corpus: &Corpus) -> Result<(Learned, Option<Fitness>), Error> {
        let ((own, tests), learner, seed) = (self.split(corpus), &*self.learner, self.flags.seed);
        let share = if tests.traces.is_empty() && self.flags.asking.active.is_none() {
            self.flags.tuning.hold_out
        } else {
            0.0
        };
        std::thread::scope(|scope| {
            let measuring = scope.spawn(|| held_out(learner, &own, share, seed));
            let (began, learned) = (std::time::Instant::now(), learner.learn(&own).map_err(usage)?);
            tracing::debug!(seconds = began.elapsed().as_secs_f64(), "learned");
            let measured = measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let tested = (!tests.traces.is_empty()).then(|| learned.judge(&tests).0);
            Ok((learned, tested.or(measured.map_err(usage)?)))
        })
    }

    fn answer(&self, corpus: &Corpus, more: impl FnOnce(&mut Answer)) -> Result<Answer, Error> {
        let ((learned, fitness), (own, _)) = (self.learn(corpus)?, self.split(corpus));
        self.algorithm.caveat(&own).iter().for_each(|caveat| tell(caveat));
        let (diagram, (_, unusual)) = (learned.automaton.diagram(corpus), learned.judge(&corpus.all()));
        let (traces, events) = (own.traces.len(), own.traces.iter().map(|trace| trace.events.len()).sum());
        let mut lines = vec![format!(
            "{}: {}, from {} with {}.",
            self.algorithm,
            size(&diagram),
            count(traces, "trace"),
            count(events, "event")
        )];
        let share = |fitness: Fitness| fitness.fitting as f64 / fitness.traces as f64;
        let fitness = fitness.filter(|fitness| fitness.traces > 0);
        lines.extend(fitness.map(|own| {
            format!(
                "Fitness on held-out traces: {} of {} ({:.1}%).",
                own.fitting,
                own.traces,
                100.0 * share(own)
            )
        }));
        let mut json = json!({
            "algorithm": self.algorithm.to_string(),
            "states": diagram.places.len(),
            "transitions": diagram.links.len(),
            "traces": traces,
            "events": events,
            "alphabet": corpus.alphabet,
            "read": self.readings,
            "fitness": fitness.map(share),
            "held_out": fitness.map_or(0, |fitness| fitness.traces),
            "unusual": unusual.iter().map(|each| {
                json!({ "trace": self.name(each.log, each.name), "reason": each.reason, "probability": each.probability })
            }).collect::<Value>(),
        });
        lines.extend(facts::tell(&learned.facts, corpus, &mut json, |trace| {
            self.name(trace.log, &trace.name)
        }));
        lines.extend((!unusual.is_empty()).then(|| format!("{}:", count(unusual.len(), "unusual trace"))));
        lines.extend(listed(
            unusual.iter().map(|each| format!("{}: {}", self.name(each.log, each.name), each.reason)),
            MOST_LISTED,
        ));
        let mut answer = Answer::fine(text(lines), json);
        more(&mut answer);
        deliver(&mut answer, &diagram, self.flags)?;
        Ok(answer)
    }
}

pub fn learn(flags: &Learn, algorithm: Algorithm) -> Result<Answer, Error> {
    if flags.tuning.ask && algorithm != Algorithm::MarkovClusters {
        return Err(Error::usage("--ask goes with --algorithm markov-clusters"));
    }
    let mut pipeline = Pipeline::new(flags, algorithm)?;
    let mut corpus = pipeline.corpus()?;
    if flags.tuning.ask {
        facts::ask(&mut corpus, &*pipeline.learner).map_err(usage)?;
    }
    // They are larger than all that follows.
    pipeline.logs.clear();
    pipeline.answer(&corpus, |_| {})
}

pub fn draw(flags: &Learn, name: &str) -> Result<Answer, Error> {
    let pipeline = Pipeline::new(flags, Algorithm::KTails)?;
    let corpus = pipeline.corpus()?;
    let named = corpus
        .traces
        .iter()
        .find(|trace| trace.name == name || pipeline.name(trace.log, &trace.name) == name);
    let trace = named.or_else(|| {
        corpus.traces.iter().find(|trace| trace.name.split([' ', '(', ')']).any(|part| part == name))
    });
    let trace = trace.ok_or_else(|| {
        let names: Vec<_> =
            corpus.traces.iter().take(5).map(|trace| format!("{:?}", one_line(&trace.name, 40))).collect();
        Error::usage(format!("no trace is named {name:?}; the first are {}", names.join(", ")))
    })?;
    let diagram = sequence_diagram::draw(&corpus, trace);
    let Some(file) = &flags.out else { return Ok(Answer::fine(diagram.clone(), json!({ "text": diagram }))) };
    write_whole(file, diagram)?;
    Ok(Answer::fine(format!("The diagram: {}\n", file.display()), json!({ "out": file })))
}

pub fn with_feedback(flags: &Learn, algorithm: Algorithm, config: Option<&Path>) -> Result<Answer, Error> {
    let mut pipeline = Pipeline::new(flags, algorithm)?;
    let given = pipeline.logs.len();
    let first = (given > 0)
        .then(|| Recipe::default().apply(&pipeline.logs))
        .transpose()
        .map_err(|(_, fault)| usage(fault))?;
    let inputs = first.as_ref().map(|corpus| corpus.alphabet.clone()).unwrap_or_default();
    system::with(flags, config, inputs, |system, _| {
        let (mut laboratory, mut refuted) = (Laboratory::new(system), Vec::new());
        let seeds = first
            .as_ref()
            .map(|corpus| laboratory.words(corpus))
            .transpose()
            .map_err(usage)?
            .unwrap_or_default();
        let mut gather = |pipeline: &mut Pipeline<'_>, feedback| -> Result<bool, Error> {
            let (moves, known) = (flags.asking.depth.unwrap_or(FRONTIER_MOVES).into(), refuted.len());
            let done = if feedback == Feedback::ModelTests && !pipeline.logs.is_empty() {
                let corpus = pipeline.corpus()?;
                laboratory.test(&pipeline.learn(&corpus)?.0.automaton.diagram(&corpus), &mut refuted)
            } else {
                laboratory.explore(&seeds, feedback, moves).map(drop)
            };
            match done {
                Err(Stop::Time) => tell("the time was up before the experiments were done"),
                other => other.map_err(system::error)?,
            }
            pipeline.logs.truncate(given);
            pipeline.logs.extend(laboratory.log().ok());
            Ok(refuted.len() > known)
        };
        let asked =
            if flags.asking.feedback.is_empty() { &[Feedback::Frontier][..] } else { &flags.asking.feedback };
        for &feedback in asked {
            for _ in 0..MOST_ROUNDS {
                if !gather(&mut pipeline, feedback)? {
                    break;
                }
            }
        }
        pipeline.answer(&pipeline.corpus()?, |answer| add_experiments(answer, &laboratory, &refuted))
    })
}

fn add_experiments(answer: &mut Answer, laboratory: &Laboratory<'_>, refuted: &[Refutation]) {
    let (queries, steps) = (laboratory.queries(), laboratory.steps);
    let mut lines = vec![format!("{} with {}.", count(queries, "experiment"), count(steps as usize, "step"))];
    lines.extend(
        (!refuted.is_empty())
            .then(|| format!("{} refuted a model on the way:", count(refuted.len(), "test"))),
    );
    let said = |each: &Refutation| {
        format!("{}: expected {}, and saw {}", each.inputs.join("; "), each.expected, each.seen)
    };
    lines.extend(listed(refuted.iter().map(said), MOST_LISTED));
    answer.text += &text(lines);
    (answer.json["queries"], answer.json["steps"]) = (queries.into(), steps.into());
    answer.json["refuted"] = refuted
        .iter()
        .map(|each| json!({ "inputs": each.inputs, "expected": each.expected, "seen": each.seen }))
        .collect();
}
