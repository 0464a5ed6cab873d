//! Refuses, before a command runs, an output that would replace an input, another output, or a file of any run.
//!
//! It reads the arguments by their names and types, so a new command or a new path is covered with no change here.

use std::path::{Component, Path, PathBuf};

use clap::ArgMatches;
use statewalk_store::RunFolder;

use super::export::problem_beside;
use super::suite_arguments::GraphFormat;
use crate::config::{Config, FILE_NAME};
use crate::explorer::RUNS;
use crate::options::{About, AppOptions};
use crate::target::Target;
use crate::{Error, suite};

/// Any other argument that is a path is an input.
const OUTPUTS: [&str; 4] = ["out", "junit", "markdown", "report"];
/// These are text, which may name a file.
const TEXT_INPUTS: [&str; 5] = ["place", "target", "program", "active", "capabilities"];
/// Their `--out` is a run's folder, and their `--markdown` is that run's summary.
const RUN_WRITERS: [&str; 5] = ["explore", "record", "demo", "merge", "report"];

pub fn check(matches: &ArgMatches, config: Option<&Path>) -> Result<(), Error> {
    let Some((command, arguments)) = matches.subcommand() else { return Ok(()) };
    let outputs = outputs(arguments);
    if outputs.is_empty() {
        return Ok(());
    }
    let inputs = inputs(arguments, config.unwrap_or(Path::new(FILE_NAME)));
    let writes_run = RUN_WRITERS.contains(&command);
    let named_run = paths(arguments, "out").chain(paths(arguments, "run")).next().map(resolved);
    let is_written_run = |folder: &Path| match &named_run {
        Some(run) => writes_run && folder == run,
        None => writes_run && folder.parent() == Some(&resolved(Path::new(RUNS))),
    };
    for (index, (flag, output)) in outputs.iter().enumerate() {
        let file = resolved(output);
        let refuse = |path: &Path, cause: &str| {
            Err(Error::usage(format!("{} {cause}; choose another --{flag}", path.display())))
        };
        // A device or a pipe keeps nothing that could be lost.
        if file.exists() && !file.is_file() && !file.is_dir() {
            continue;
        }
        if let Some((other, _)) = outputs[..index].iter().find(|(_, other)| resolved(other) == file) {
            return refuse(output, &format!("is written by --{other} too"));
        }
        if let Some(run) = RunFolder::that_would_hold(&file) {
            if *flag == "markdown" && file == run.summary() && is_written_run(run.path()) {
                continue;
            } else if is_written_run(run.path()) || RunFolder::open(run.path()).is_ok() {
                return refuse(output, "is one of a run's own files");
            }
        }
        // A file is drafted under this name, and then moved.
        let draft = file.with_added_extension("part");
        if let Some(input) =
            inputs.iter().find(|input| is_same_file(input, &file) || is_same_file(input, &draft))
        {
            return refuse(input, "is an input");
        }
    }
    Ok(())
}

fn paths<'a>(arguments: &'a ArgMatches, id: &str) -> impl Iterator<Item = &'a Path> + use<'a> {
    arguments.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten().map(PathBuf::as_path)
}

/// Each with its flag.
fn outputs(arguments: &ArgMatches) -> Vec<(&'static str, PathBuf)> {
    let is_pddl = matches!(arguments.try_get_one("format"), Ok(Some(GraphFormat::Pddl)));
    let mut outputs = Vec::new();
    for flag in OUTPUTS {
        for path in paths(arguments, flag) {
            outputs.push((flag, path.to_owned()));
            if is_pddl {
                outputs.push((flag, problem_beside(path)));
            }
        }
    }
    outputs
}

/// What the arguments name, and what that names in turn. One that cannot be read is left for the command to refuse.
fn inputs(arguments: &ArgMatches, config: &Path) -> Vec<PathBuf> {
    let ids = arguments.ids().map(clap::Id::as_str).filter(|id| !OUTPUTS.contains(id));
    let mut inputs: Vec<_> = ids.flat_map(|id| paths(arguments, id)).map(Path::to_owned).collect();
    let texts = TEXT_INPUTS.iter().filter_map(|id| arguments.try_get_raw(id).ok().flatten());
    inputs.extend(texts.flatten().map(PathBuf::from));
    inputs.push(config.to_owned());

    // A pipe can be read only once, and the command has yet to read it.
    if config.is_file()
        && let Ok(config) = Config::load(Some(config))
    {
        let target = config.target.as_ref().and_then(|named| named.target(&config.folder).ok());
        inputs.extend(app_files(target, config.app()));
    }
    for file in paths(arguments, "suite").filter(|file| file.is_file()) {
        if let Ok((reach, _)) = suite::read(file) {
            inputs.extend(app_files(Some(reach.target), reach.app));
        }
    }
    let named = inputs.iter().map(|path| RunFolder::open(path));
    let runs: Vec<_> = named.chain([RunFolder::latest(Path::new(RUNS))]).flatten().collect();
    for run in runs {
        inputs.extend(run.files());
        if let Ok(about) = run.about::<About>() {
            inputs.extend(app_files(Some(about.target), about.app));
        }
    }
    // A folder that is a target stands for its start page.
    inputs.into_iter().map(|path| if path.is_dir() { path.join("index.html") } else { path }).collect()
}

fn app_files(target: Option<Target>, app: AppOptions) -> impl Iterator<Item = PathBuf> {
    let pages = if let Some(Target::Files(path)) = target { Some(path) } else { None };
    pages.into_iter().chain(app.storage_state)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

/// Where a path will lead once its missing folders have been made.
fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    real
}
