//! `merge`: joins several runs of one app into one run.

use std::path::{Path, PathBuf};

use statewalk_store::{RunFolder, Trace};

use super::OperationResult;
use super::report::{RunOutputs, RunSummary, report};
use crate::files::run::{RunMetadata, create_run};
use crate::targets::Target;
use crate::{Context, Result};

/// The order of the runs does not matter. With no `out`, the joined run gets the next numbered folder.
pub fn merge(
    folders: &[PathBuf],
    out: Option<&Path>,
    outputs: &RunOutputs,
    context: &Context,
) -> Result<OperationResult<RunSummary>> {
    out.map(RunFolder::check_free).transpose()?;
    let (mut runs, mut metadata) = (Vec::new(), Vec::new());
    for path in folders {
        let folder = RunFolder::open(path)?;
        metadata.push((folder.about::<RunMetadata>()?, path.display()));
        runs.push((folder.clone(), Trace::read(&folder)?));
    }
    metadata.sort_by_cached_key(|(run, _)| (run.seed, serde_json::to_string(run).unwrap_or_default()));
    let (first, one) = metadata.first().ok_or_else(|| usage!("name a run to merge"))?;
    for (other, another) in &metadata {
        if !may_be_one_app(&first.target, &other.target) {
            return Err(usage!("{one} is a run of {}, and {another} one of {}", first.target, other.target));
        } else if first.abstraction.equivalence != other.abstraction.equivalence {
            return Err(usage!("{one} and {another} were made with different values of --equivalence"));
        }
    }
    if metadata.iter().any(|(other, _)| other.target != first.target) {
        context.warn(format!("the runs name different targets; the joined run remembers {}", first.target));
    }
    let folder = create_run(out, first)?;
    statewalk_store::merge(&runs, &folder)?;
    report(Some(folder.path()), outputs)
}

/// Each machine may have its own address or path for an app.
fn may_be_one_app(one: &Target, other: &Target) -> bool {
    let is_on_device = |target: &Target| matches!(target, Target::Android(_) | Target::Appium(_));
    if is_on_device(one) || is_on_device(other) {
        one == other
    } else {
        one.is_desktop() == other.is_desktop()
    }
}
