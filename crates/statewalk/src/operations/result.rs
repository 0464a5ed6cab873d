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
        Self { value, found_fault: false, error: None }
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
pub(super) fn as_object<S: Serializer>(
    pairs: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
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

pub(super) fn write_lines(
    f: &mut Formatter<'_>,
    lines: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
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
    steps
        .into_iter()
        .map(|step| DescribedStep { step: step.clone(), description: step.to_string() })
        .collect()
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
#[derive(Serialize)]
#[serde(untagged)]
pub enum TextOutput {
    Text {
        text: String,
    },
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
        Ok(Self::File {
            out: WrittenFile::write(file, text)?,
            message: format!("{label}: {}", file.display()),
        })
    }
}

impl Display for TextOutput {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { text } => f.write_str(text),
            Self::File { message, .. } => writeln!(f, "{message}"),
        }
    }
}

/// Where `test` and `diff` write their reports.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ReportFiles {
    /// Where the HTML report goes [default: statewalk-out/COMMAND.html]
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Also write a summary in Markdown, as for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    // The frontend does this.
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
        let file =
            self.report.clone().unwrap_or_else(|| Path::new(OUTPUT_FOLDER).join(format!("{command}.html")));
        let report = WrittenFile::write(&file, html);
        let markdown_error =
            self.markdown.as_deref().and_then(|file| WrittenFile::write(file, markdown).err());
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
