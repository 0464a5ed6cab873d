//! `export`: one view of a run, as a graph.

use serde_json::json;
use statewalk_model::{View, ViewName};
use statewalk_store::{Trace, write_whole};
use statewalk_ui::text::count;

use super::suite_arguments::{Export, GraphFormat};
use super::{Answer, run_folder};
use crate::Error;
use crate::options::About;

pub fn export(flags: &Export) -> Result<Answer, Error> {
    let name = match (flags.view, flags.format) {
        (None | Some(ViewName::Navigation), GraphFormat::Specsharp) => ViewName::Navigation,
        (_, GraphFormat::Specsharp) => {
            return Err(Error::usage("Spec# is written of the navigation view alone"));
        }
        (name, _) => name.unwrap_or(ViewName::Screens),
    };
    let folder = run_folder(flags.model.as_deref())?;
    let view = View::of(name, Trace::read(&folder)?.records(), folder.about::<About>()?.abstraction);
    let mut json = json!(view);
    let mut text = match flags.format {
        GraphFormat::Json => format!("{json:#}\n"),
        GraphFormat::Dot => statewalk_report::dot(&view),
        GraphFormat::Mermaid => statewalk_report::mermaid(&view),
        GraphFormat::Graphml => statewalk_report::graphml(&view),
        GraphFormat::Svg => statewalk_report::svg(&view).ok_or_else(|| {
            let edges = view.edges.len();
            Error::usage(format!("the view has {edges} edges, too many to draw; write it as dot or graphml"))
        })?,
        GraphFormat::Specsharp => statewalk_report::specsharp(&view),
    };
    if let Some(file) = &flags.out {
        write_whole(file, &text)?;
        text = format!(
            "{} and {}: {}\n",
            count(view.nodes.len(), "node"),
            count(view.edges.len(), "edge"),
            file.display()
        );
    } else if flags.format != GraphFormat::Json {
        json["text"] = text.as_str().into();
    }
    Ok(Answer::fine(text, json))
}
