//! `learn`: a model from traces, from experiments, or from both.

mod active;
mod arguments;
mod facts;
mod laws;
mod passive;
mod system;

use std::path::Path;

use statewalk_learn::active::Algorithm::Lsharp;
use statewalk_learn::diagram::Diagram;
use statewalk_learn::passive::Algorithm::{Equivalence, KTails};
use statewalk_store::write_whole;
use statewalk_ui::text::count;

use super::suite_arguments::GraphFormat;
use super::{Answer, export};
use crate::{Error, model_file};
pub use arguments::Learn;
use arguments::Method;

pub fn learn(flags: Learn, config: Option<&Path>) -> Result<Answer, Error> {
    if let Some(out) = flags.out.as_ref().filter(|out| out.is_dir()) {
        return Err(Error::usage(format!("{} is a folder; --out names a file", out.display())));
    }
    if let Some(trace) = &flags.sequence {
        return passive::draw(&flags, trace);
    }
    let (is_active, has_traces) = (flags.asking.active.is_some(), !flags.traces.is_empty());
    let usual = match (is_active, has_traces) {
        (true, false) if flags.asking.feedback.is_empty() => Method::Active(Lsharp),
        (true, false) => Method::Passive(Equivalence),
        _ => Method::Passive(KTails),
    };
    match flags.algorithm.unwrap_or(usual) {
        Method::Passive(algorithm) if is_active => passive::with_feedback(&flags, algorithm, config),
        Method::Passive(algorithm) => passive::learn(&flags, algorithm),
        Method::Active(algorithm) if !is_active || has_traces || !flags.asking.feedback.is_empty() => {
            Err(Error::usage(format!(
                "{algorithm} experiments on --active TARGET, and takes no traces or --feedback"
            )))
        }
        Method::Active(algorithm) => active::learn(&flags, algorithm, config),
        Method::Laws => laws::learn(&flags, config),
    }
}

fn size(diagram: &Diagram) -> String {
    format!("{} and {}", count(diagram.places.len(), "state"), count(diagram.links.len(), "transition"))
}

/// Writes the model if it is asked for, and says so.
fn deliver(answer: &mut Answer, diagram: &Diagram, flags: &Learn) -> Result<(), Error> {
    let Some(file) = &flags.out else { return Ok(()) };
    let drawn = |format| export::drawn(&model_file::view(diagram), format);
    let text = match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "svg" => drawn(GraphFormat::Svg)?,
        "mmd" | "mermaid" => drawn(GraphFormat::Mermaid)?,
        "graphml" => drawn(GraphFormat::Graphml)?,
        "json" => drawn(GraphFormat::Json)?,
        _ => {
            model_file::text(diagram, file, flags.traces.iter().find(|path| path.is_dir()).map(AsRef::as_ref))
        }
    };
    write_whole(file, text)?;
    answer.text += &format!("The model: {}\n", file.display());
    answer.json["out"] = file.display().to_string().into();
    Ok(())
}

/// Lines of text, in which nothing of a log's or an app's can act on the terminal.
fn text(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
}

/// The first of many lines, indented.
fn listed(lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let rest =
        lines.len().checked_sub(most + 1).map(|rest| format!("  and {} more, which --json lists", rest + 1));
    lines.take(most).map(|line| format!("  {line}")).chain(rest).collect()
}
