//! Refuses, before an operation runs, an output that would replace an input, another output, or a file of any run.

use std::path::{Component, Path, PathBuf};

use statewalk_store::RunFolder;

use crate::files::run::{OUTPUT_FOLDER, RunMetadata};
use crate::files::suite;
use crate::settings::{AppOptions, SettingsFile};
use crate::targets::Target;
use crate::{Context, Result};

/// The paths that an operation is about to read and write.
#[derive(Debug, Default)]
pub struct PathsInUse {
    /// Each output, after the name of its flag.
    pub outputs: Vec<(&'static str, PathBuf)>,
    /// Files, runs and targets. Texts that name no file do no harm here.
    pub inputs: Vec<PathBuf>,
    /// The inputs that are suites.
    pub suites: Vec<PathBuf>,
    /// Whether the operation writes a run's folder. Its `markdown` may then be that run's own summary.
    pub writes_run: bool,
    /// That folder, if it is named.
    pub run: Option<PathBuf>,
}

pub fn check(paths: &PathsInUse, context: &Context) -> Result<()> {
    let PathsInUse { outputs, writes_run, .. } = paths;
    if outputs.is_empty() {
        return Ok(());
    }
    let (inputs, named_run) = (all_inputs(paths, context), paths.run.as_deref().map(resolved));
    let is_written_run = |folder: &Path| match &named_run {
        Some(run) => *writes_run && folder == run,
        None => *writes_run && folder.parent() == Some(&resolved(Path::new(OUTPUT_FOLDER))),
    };
    for (index, (flag, output)) in outputs.iter().enumerate() {
        let file = resolved(output);
        let refuse =
            |path: &Path, cause: &str| Err(usage!("{} {cause}; choose another --{flag}", path.display()));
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

/// The inputs, and the files that they name in turn. One that cannot be read is left for the operation to refuse.
fn all_inputs(paths: &PathsInUse, context: &Context) -> Vec<PathBuf> {
    let mut inputs = paths.inputs.clone();
    inputs.extend(context.settings_file.clone());
    // A pipe can be read only once, and the operation has yet to read it.
    if let Some(file) = context.settings_file.as_deref().filter(|file| file.is_file())
        && let Ok(file) = SettingsFile::read(file)
    {
        inputs.extend(app_files(file.target().and_then(Result::ok), file.app()));
    }
    for file in paths.suites.iter().filter(|file| file.is_file()) {
        if let Ok((header, _)) = suite::read(file) {
            inputs.extend(app_files(Some(header.target), header.app));
        }
    }
    let named = inputs.iter().map(|path| RunFolder::open(path));
    let runs: Vec<_> = named.chain([RunFolder::latest(Path::new(OUTPUT_FOLDER))]).flatten().collect();
    for run in runs {
        inputs.extend(run.files());
        if let Ok(metadata) = run.about::<RunMetadata>() {
            inputs.extend(app_files(Some(metadata.target), metadata.app));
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
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    real
}
