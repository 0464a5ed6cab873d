//! The parts that the results of several operations share.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};
use statewalk_engine::SeenFailure;
use statewalk_store::write_whole;
use statewalk_ui::text::one_line;
use statewalk_ui::{Failure, Step};

use crate::files::run::OUTPUT_FOLDER;
use crate::{Context, Error, Result};

/// What an operation gives when it got far enough to have something to say.
#[derive(Serialize)]
pub struct OperationResult<T> {
    #[serde(flatten)]
    pub value: T,
    /// Whether the app or the model is at fault, as with a finding, a failed test or a false property.
    #[serde(skip)]
    pub found_fault: bool,
    /// The error that cut the operation short, if one did.
    #[serde(flatten)]
    pub error: Option<Error>,
}

impl<T> From<T> for OperationResult<T> {
    fn from(value: T) -> Self {
        Self::new(false, value)
    }
}

impl<T> OperationResult<T> {
    pub(super) fn new(found_fault: bool, value: T) -> Self {
        Self { value, found_fault, error: None }
    }

    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> OperationResult<U> {
        OperationResult { value: change(self.value), found_fault: self.found_fault, error: self.error }
    }
}

/// Writes indented JSON that ends in a newline, as `--json` does.
pub fn to_json(value: &impl Serialize) -> String {
    format!("{:#}\n", serde_json::json!(value))
}

/// Serialises pairs as an object whose keys keep their order.
pub(super) fn as_object<S: Serializer>(pairs: &[(String, impl Serialize)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

/// Numbers the items from 1, and indents them.
pub(super) fn numbered(items: impl IntoIterator<Item = impl Display>) -> impl Iterator<Item = String> {
    (1..).zip(items).map(|(number, item)| format!("  {number}. {item}"))
}

/// Indents the first of many lines, and says how many are left out.
pub(super) fn first_lines(lines: impl ExactSizeIterator<Item = impl Display>, most: usize) -> Vec<String> {
    let left_out = lines.len().saturating_sub(most);
    let mut lines: Vec<_> = lines.take(most).map(|line| format!("  {line}")).collect();
    if left_out > 0 {
        lines.push(format!("  and {left_out} more, which --json lists"));
    }
    lines
}

pub(super) fn write_lines(f: &mut Formatter, lines: impl IntoIterator<Item: Display>) -> fmt::Result {
    lines.into_iter().try_for_each(|line| writeln!(f, "{line}"))
}

/// A step, with the same in plain words.
#[derive(Serialize)]
pub struct DescribedStep {
    #[serde(flatten)]
    pub step: Step,
    pub description: String,
}

pub(super) fn described<'s>(steps: impl IntoIterator<Item = &'s Step>) -> Vec<DescribedStep> {
    let describe = |step: &Step| DescribedStep { step: step.clone(), description: step.to_string() };
    steps.into_iter().map(describe).collect()
}

/// A failure that an operation met on its way, and that neither the run nor the suite knew of.
#[derive(Serialize)]
pub struct NewFailure {
    pub id: String,
    pub kind: String,
    pub message: String,
    pub steps: Vec<String>,
    /// Whether only a novice's detour met it, and no test. It then does not count as a fault.
    #[serde(skip)]
    pub is_on_detour: bool,
}

impl NewFailure {
    pub(super) fn new(failure: &Failure, steps: &[Step]) -> Self {
        let (id, kind, message) = (failure.id.clone(), failure.kind.to_string(), failure.message.clone());
        Self { id, kind, message, steps: steps.iter().map(Step::to_string).collect(), is_on_detour: false }
    }

    pub(super) fn all(met: &[SeenFailure]) -> Vec<Self> {
        met.iter().map(|met| Self::new(&met.failure, &met.steps)).collect()
    }
}

impl Display for NewFailure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lead = if self.is_on_detour { "A detour met a failure" } else { "The app has a new failure" };
        write!(f, "{lead} ({}): {}", self.kind, one_line(&self.message, 200))?;
        numbered(&self.steps).try_for_each(|line| write!(f, "\n{line}"))
    }
}

/// The path of a file or a folder that an operation wrote.
#[derive(Clone)]
pub struct WrittenFile(pub PathBuf);

impl WrittenFile {
    pub(super) fn write(file: &Path, content: impl AsRef<[u8]>) -> Result<Self> {
        write_whole(file, content)?;
        Ok(Self(file.to_owned()))
    }
}

impl Display for WrittenFile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

impl Serialize for WrittenFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A text that an operation made, or the file that it was written to.
#[derive(Serialize, strum::Display)]
#[serde(untagged)]
pub enum TextOutput {
    #[strum(to_string = "{text}")]
    Text { text: String },
    #[strum(to_string = "{message}\n")]
    File {
        out: WrittenFile,
        #[serde(skip)]
        message: String,
    },
}

impl TextOutput {
    /// Writes the text if there is a file for it. The label then comes before the file's name.
    pub(super) fn new(text: String, out: Option<&Path>, label: &str) -> Result<Self> {
        let Some(file) = out else { return Ok(Self::Text { text }) };
        let out = WrittenFile::write(file, text)?;
        Ok(Self::File { message: format!("{label}: {out}"), out })
    }
}

/// Where `test` and `diff` write their reports. To `open` one is left to the frontend.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ReportFiles {
    /// Where the HTML report goes [default: statewalk-out/COMMAND.html]
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Also write a summary in Markdown, as for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Open the report in the browser
    #[arg(long)]
    pub open: bool,
}

impl ReportFiles {
    /// Returns the HTML report, and the first error. A report that nobody asked for gives only a warning.
    pub(super) fn write(
        &self,
        command: &str,
        html: String,
        markdown: String,
        context: &Context,
    ) -> (Option<WrittenFile>, Option<Error>) {
        let usual = Path::new(OUTPUT_FOLDER).join(format!("{command}.html"));
        let report = WrittenFile::write(self.report.as_ref().unwrap_or(&usual), html);
        let markdown_error = self.markdown.as_ref().and_then(|file| WrittenFile::write(file, markdown).err());
        match report {
            Ok(report) => (Some(report), markdown_error),
            Err(error) if self.report.is_some() => (None, Some(error)),
            Err(error) => {
                context.warn(error);
                (None, markdown_error)
            }
        }
    }
}
