//! Finds the paths that a command reads and writes, so that no output replaces an input.
//!
//! It reads the arguments by their names and types, so a new command or a new path is covered with no change here.

use std::path::PathBuf;

use clap::ArgMatches;
use statewalk::operations::export::{ExportFormat, problem_beside};
use statewalk::operations::overwriting::PathsInUse;

/// Any other argument that is a path is an input.
const OUTPUTS: [&str; 4] = ["out", "junit", "markdown", "report"];
/// These are text, which may name a file.
const TEXT_INPUTS: [&str; 5] = ["place", "target", "program", "active", "capabilities"];
/// Their `--out` is a run's folder, and their `--markdown` is that run's summary.
const RUN_WRITERS: [&str; 6] = ["explore", "record", "demo", "merge", "report", "triage"];

pub fn paths_in_use(matches: &ArgMatches) -> PathsInUse {
    let Some((command, arguments)) = matches.subcommand() else { return PathsInUse::default() };
    let paths =
        |id: &str| arguments.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten().cloned();
    let is_pddl = matches!(arguments.try_get_one("format"), Ok(Some(ExportFormat::Pddl)));
    let mut outputs = Vec::new();
    for flag in OUTPUTS {
        for path in paths(flag) {
            outputs.push((flag, path.clone()));
            if is_pddl {
                outputs.push((flag, problem_beside(&path)));
            }
        }
    }
    let ids = arguments.ids().map(clap::Id::as_str).filter(|id| !OUTPUTS.contains(id));
    let texts = TEXT_INPUTS.iter().filter_map(|id| arguments.try_get_raw(id).ok().flatten()).flatten();
    PathsInUse {
        outputs,
        inputs: ids.flat_map(paths).chain(texts.map(PathBuf::from)).collect(),
        suites: paths("suite").collect(),
        writes_run: RUN_WRITERS.contains(&command),
        run: paths("out").chain(paths("run")).next(),
    }
}
