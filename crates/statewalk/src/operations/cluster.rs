//! `cluster`: groups the apps of several runs by the shapes of their models.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;
use statewalk_model::clusters::{ModelShape, cluster_by_distance};
use statewalk_ui::text::{count, one_line};

use crate::Result;
use crate::files::run::{RebuiltRun, open_run};
use crate::settings::parse_share;

#[derive(Clone, Debug, clap::Args)]
pub struct ClusterSettings {
    /// The runs' folders, one for each app
    #[arg(value_name = "RUN", required = true, num_args = 2..)]
    pub runs: Vec<PathBuf>,
    /// How much the models of a cluster may differ on average
    #[arg(long, value_name = "SHARE", default_value = "0.3", value_parser = parse_share)]
    pub distance: f64,
}

#[derive(Serialize)]
pub struct AppClusters {
    pub runs: Vec<String>,
    /// Each has the folders of its runs.
    pub clusters: Vec<Vec<String>>,
    /// From each run to each run, in the order of `runs`. They lie between 0 and 1.
    pub distances: Vec<Vec<f64>>,
}

pub fn cluster(settings: &ClusterSettings) -> Result<AppClusters> {
    let shape = |folder: &PathBuf| Ok(ModelShape::of(&RebuiltRun::read(&open_run(Some(folder))?)?.model));
    let shapes = settings.runs.iter().map(shape).collect::<Result<Vec<_>>>()?;
    let distances =
        shapes.iter().map(|one| shapes.iter().map(|other| one.distance(other)).collect()).collect_vec();
    let runs = settings.runs.iter().map(|folder| folder.display().to_string()).collect_vec();
    let named = |members: Vec<usize>| members.into_iter().map(|member| runs[member].clone()).collect();
    let clusters = cluster_by_distance(&distances, settings.distance).into_iter().map(named).collect();
    Ok(AppClusters { runs, clusters, distances })
}

impl Display for AppClusters {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} in {}.", count(self.runs.len(), "run"), count(self.clusters.len(), "cluster"))?;
        for (number, members) in (1..).zip(&self.clusters) {
            writeln!(f, "  {number}. {}", members.iter().map(|run| one_line(run, 200)).join(", "))?;
        }
        Ok(())
    }
}
