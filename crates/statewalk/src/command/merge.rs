//! `merge`: one run out of several.

use std::path::PathBuf;

use clap::Args;
use statewalk_store::{RunFolder, Trace};

use super::arguments::Outputs;
use super::{Answer, explore, tell};
use crate::explorer::new_run;
use crate::options::About;
use crate::target::Target;
use crate::{Error, Run};

#[derive(Args)]
pub struct Merge {
    /// The runs' folders, in any order
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// A new or empty folder for the joined run [default: statewalk-out/N]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn merge(flags: &Merge) -> Result<Answer, Error> {
    flags.out.as_deref().map(RunFolder::check_free).transpose()?;
    let (mut runs, mut abouts) = (Vec::new(), Vec::new());
    for path in &flags.runs {
        let folder = RunFolder::open(path)?;
        let (about, trace) = (folder.about::<About>()?, Trace::read(&folder)?);
        abouts.push((about, path));
        runs.push((folder, trace));
    }
    abouts.sort_by_cached_key(|(about, _)| (about.seed, serde_json::to_string(about).unwrap_or_default()));
    let (about, first) = &abouts[0];
    for (other, path) in &abouts {
        let (one, another) = (first.display(), path.display());
        if !may_be_one_app(&about.target, &other.target) {
            return Err(Error::usage(format!(
                "{one} is a run of {}, and {another} one of {}",
                about.target, other.target
            )));
        } else if about.abstraction.equivalence != other.abstraction.equivalence {
            return Err(Error::usage(format!(
                "{one} and {another} were made with different values of --equivalence"
            )));
        }
    }
    if abouts.iter().any(|(other, _)| other.target != about.target) {
        tell(&format!("warning: the runs name different targets; the joined run remembers {}", about.target));
    }
    let folder = new_run(flags.out.as_deref(), about)?;
    statewalk_store::merge(&runs, &folder)?;
    let run = Run::read(folder)?;
    Ok(explore::present(&run, &flags.outputs, run.write_report().err()))
}

/// Each machine may have its own address or path for an app.
fn may_be_one_app(one: &Target, other: &Target) -> bool {
    match (one, other) {
        (Target::Android(_) | Target::Appium(_), _) | (_, Target::Android(_) | Target::Appium(_)) => {
            one == other
        }
        _ => one.is_desktop() == other.is_desktop(),
    }
}
