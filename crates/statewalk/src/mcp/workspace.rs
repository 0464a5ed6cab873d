//! What the user has given the server, and the only paths that a call can name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use statewalk::operations::ReportFiles;
use statewalk::operations::guarded_app::{self, Remembered, is_within};
use statewalk::settings::{AppOptions, settings_file};
use statewalk::{Context, Error, Frontend, Result};
use statewalk_store::RunFolder;

const LONGEST_NAME: usize = 60;

pub struct Workspace {
    pub out: PathBuf,
    pub app: AppOptions,
    pub settings_file: Option<PathBuf>,
}

impl Workspace {
    /// The settings are looked for anew, since the agent may have run `init` meanwhile.
    pub fn context(&self, frontend: Arc<dyn Frontend>) -> Context {
        Context { settings_file: settings_file(self.settings_file.clone()), frontend, ..Context::default() }
    }

    pub fn app(
        &self,
        target: Option<&str>,
        remembered: Remembered<'_>,
        context: &Context,
    ) -> Result<AppOptions> {
        guarded_app::options(&self.app, target, remembered, context)
    }

    /// The run of this number or path in the output folder, or else the latest there.
    pub fn run(&self, name: Option<&str>) -> Result<PathBuf> {
        let Some(name) = name else { return Ok(RunFolder::latest(&self.out)?.path().to_owned()) };
        let mut places = [self.out.join(name), PathBuf::from(name)].into_iter();
        places.find(|place| is_within(place, &self.out) && RunFolder::open(place).is_ok()).ok_or_else(|| {
            let out = self.out.display();
            Error::usage(format!(
                "{out} has no run {name:?}; give a run that `explore` has named, or none for the latest"
            ))
        })
    }

    pub fn new_run(&self) -> PathBuf {
        RunFolder::next_path(&self.out)
    }

    /// The place in the output folder for a suite of this name.
    pub fn new_suite(&self, name: &str, ending: &str) -> Result<PathBuf> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.len()) {
            return Err(Error::usage(format!(
                "a suite's name is no path: it has 1 to {LONGEST_NAME} letters, digits, - or _"
            )));
        }
        Ok(self.out.join(format!("{name}{ending}")))
    }

    /// A suite's file in the working folder or the output folder.
    pub fn suite(&self, file: &Path) -> Result<PathBuf> {
        if file.is_file() && (is_within(file, Path::new(".")) || is_within(file, &self.out)) {
            return Ok(file.to_owned());
        }
        Err(Error::usage(format!("{} is no file in the working folder or the output folder", file.display())))
    }

    pub fn report(&self, name: &str) -> ReportFiles {
        ReportFiles { report: Some(self.out.join(name)), ..ReportFiles::default() }
    }
}
