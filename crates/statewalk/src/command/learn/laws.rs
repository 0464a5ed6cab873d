//! `learn --algorithm laws`: which sequences of events are equal, by experiment.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_jobs::Experiments;
use statewalk_learn::active::laws::{Breach, Law, discover, try_all};
use statewalk_learn::active::{Input, Stop, System};
use statewalk_store::{RunFolder, write_whole};
use statewalk_testgen::Chart;
use statewalk_ui::text::{count, one_line};

use super::system::{self, Shown};
use super::{Learn, listed, text};
use crate::command::progress::ProgressLine;
use crate::command::{Answer, cancel_on_interrupt, reach};
use crate::config::Config;
use crate::rebuilt::Rebuilt;
use crate::tester::play;
use crate::{Error, Explorer};

const TIME: Duration = Duration::from_secs(60);
/// How long an app is explored for laws to try, where no run is given.
const EXPLORING_TIME: Duration = Duration::from_secs(20);
const MOST_LISTED: usize = 40;
const MOST_DIFFERENCES: usize = 4;

pub fn learn(flags: &Learn, config: Option<&Path>) -> Result<Answer, Error> {
    let mut answer = match (&flags.traces[..], system::is_app(flags)) {
        ([], false) => system::with(flags, config, Vec::new(), |system, _| {
            let (laws, stop) = discover(system);
            Ok(answer(&laws, stop, system.inputs(), &|input| vec![system.inputs()[input].clone()]))
        }),
        ([] | [_], true) if flags.traces.iter().all(|run| run.is_dir()) => of_app(flags, config),
        _ => Err(Error::usage("laws are found by experiment: give one run's folder, or --active TARGET")),
    }?;
    if let Some(file) = &flags.out {
        let is_json = crate::text_file::has_ending(file, "json");
        write_whole(file, if is_json { format!("{:#}\n", answer.json) } else { answer.text.clone() })?;
        answer.json["out"] = file.display().to_string().into();
    }
    Ok(answer)
}

fn of_app(flags: &Learn, file: Option<&Path>) -> Result<Answer, Error> {
    let (config, cancel) = (Config::load(file)?, cancel_on_interrupt());
    let scratch = tempfile::tempdir()
        .map_err(|error| Error::environment(format!("cannot make a scratch folder: {error}")))?;
    let run = flags.traces.first().cloned().unwrap_or_else(|| scratch.path().join("run"));
    let named = (flags.traces.is_empty() || flags.asking.active.is_some())
        .then(|| system::app(flags, &config))
        .transpose()?;
    if let Some((target, app)) = named.clone().filter(|_| flags.traces.is_empty()) {
        let (out, time) =
            (Some(run.clone()), Some(flags.asking.time.map_or(EXPLORING_TIME, |time| time / 3)));
        let explorer =
            Explorer { out, time, seed: Some(flags.seed), no_shrink: true, app, ..Explorer::default() };
        let mut line = ProgressLine::new();
        explorer
            .explore(target, Config::load(file)?, &cancel, &mut |done| line.show(done))?
            .error
            .map_or(Ok(()), Err)?;
    }
    let Rebuilt { about, model, journal, .. } = Rebuilt::read(&RunFolder::open(&run)?)?;
    let chart = Chart::new(&model, &journal);
    let (target, mut options) = match named {
        Some((target, app)) => (target, app.over(about.app)),
        None => reach(flags.app.clone(), about.target, about.app, &config)?,
    };
    options.bounds = about.abstraction.equivalence.needs_bounds();
    play(&target, &options, &config, &cancel, |player| {
        player.read_with(model);
        let deadline = Instant::now() + flags.asking.time.unwrap_or(TIME);
        let (mut experiments, conjectures) = Experiments::new(player, &chart, Some(deadline));
        let (laws, stop) = try_all(&mut Shown::new(&mut experiments), conjectures);
        Ok(answer(&laws, stop, experiments.inputs(), &|input| experiments.steps(input)))
    })
}

fn answer(
    laws: &[Law],
    stop: Option<Stop>,
    names: &[String],
    steps: &dyn Fn(Input) -> Vec<String>,
) -> Answer {
    let side = |word: &[Input]| match word {
        [] => "nothing".to_owned(),
        _ => word.iter().map(|&input| names[input].as_str()).collect::<Vec<_>>().join("; "),
    };
    let said = |law: &Law| format!("{} = {}", side(&law.conjecture.left), side(&law.conjecture.right));
    let path = |word: &[Input]| word.iter().flat_map(|&input| steps(input)).collect::<Vec<_>>();
    let (holding, mut broken): (Vec<_>, Vec<_>) = laws.iter().partition(|law| law.broken == 0);
    broken.sort_by_key(|law| !law.conjecture.is_expected);
    let mut lines = vec![format!(
        "{} held in every trial{}",
        count(holding.len(), "law"),
        if holding.is_empty() { "." } else { ":" }
    )];
    lines.extend(listed(
        holding.iter().map(|law| format!("{} ({})", said(law), count(law.held, "trial"))),
        MOST_LISTED,
    ));
    for (law, breach) in broken.iter().take(MOST_LISTED).filter_map(|law| Some((law, law.breach.as_ref()?))) {
        let verdict = if law.conjecture.is_expected {
            "Broken, though every dialog should keep it"
        } else {
            "Nearly always"
        };
        lines.push(format!(
            "{verdict}: {} (held in {} of {})",
            said(law),
            law.held,
            count(law.held + law.broken, "trial")
        ));
        lines.extend((1..).zip(path(&breach.path)).map(|(number, step)| format!("  {number}. {step}")));
        let other = path(&breach.other_path);
        let other = match other.len() {
            _ if !breach.path.starts_with(&breach.other_path) => format!("after {}", other.join("; ")),
            0 => "at the start".to_owned(),
            steps => format!("after step {steps}"),
        };
        lines.push(format!("  Only then: {}", differences(&breach.seen)));
        lines.push(format!("  Only {other}: {}", differences(&breach.expected)));
    }
    lines.extend(
        matches!(stop, Some(Stop::Time)).then(|| "The --time was up before every trial was made.".to_owned()),
    );
    let entry = |law: &Law| {
        let breach = |Breach { path: own, seen, other_path, expected }: &Breach| json!({ "steps": path(own), "seen": seen, "other_steps": path(other_path), "expected": expected });
        let (held, broken, expected) = (law.held, law.broken, law.conjecture.is_expected);
        json!({ "law": said(law), "held": held, "broken": broken, "expected": expected, "breach": law.breach.as_ref().map(breach) })
    };
    Answer {
        text: text(lines),
        json: json!({ "algorithm": "laws", "laws": laws.iter().map(entry).collect::<Value>(), "complete": stop.is_none() }),
        found_fault: broken.iter().any(|law| law.conjecture.is_expected),
        error: stop.filter(|stop| !matches!(stop, Stop::Time)).map(system::error),
    }
}

fn differences(parts: &[String]) -> String {
    let mut said: Vec<_> = parts.iter().take(MOST_DIFFERENCES).map(|part| one_line(part, 100)).collect();
    said.extend((parts.len() > MOST_DIFFERENCES).then(|| format!("{} more", parts.len() - MOST_DIFFERENCES)));
    if said.is_empty() { "nothing".to_owned() } else { said.join(", ") }
}
