//! Where `test` and `diff` put their reports.

use std::path::{Path, PathBuf};

use clap::Args;
use statewalk_store::write_whole;

use super::{Answer, tell};
use crate::Error;
use crate::explorer::RUNS;

#[derive(Args)]
pub struct Reports {
    /// Where the HTML report goes [default: statewalk-out/COMMAND.html]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also write a summary in Markdown, as for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Open the report in the browser
    #[arg(long)]
    open: bool,
}

pub fn open(report: &Path) {
    if let Err(error) = open::that_detached(report) {
        tell(&format!("warning: cannot open the report: {error}"));
    }
}

impl Reports {
    /// A report that nobody asked for is no reason to fail.
    pub fn write(&self, name: &str, html: String, markdown: String, mut answer: Answer) -> Answer {
        let file = self.report.clone().unwrap_or_else(|| Path::new(RUNS).join(format!("{name}.html")));
        match write_whole(&file, html) {
            Ok(()) => {
                answer.text += &format!("The report: {}\n", file.display());
                answer.json["report"] = file.display().to_string().into();
                self.open.then(|| open(&file));
            }
            Err(error) if self.report.is_none() => tell(&format!("warning: {error}")),
            Err(error) => answer.error = answer.error.or(Some(error.into())),
        }
        let written = self.markdown.as_deref().map(|file| write_whole(file, markdown));
        Answer { error: answer.error.or(written.and_then(Result::err).map(Error::from)), ..answer }
    }
}
