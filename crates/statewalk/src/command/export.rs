//! `export`: one view of a run, as a graph.

use serde_json::json;
use statewalk_model::View;
use statewalk_store::write_whole;
use statewalk_ui::text::count;

use super::suite_arguments::{Export, GraphFormat};
use super::{Answer, run_folder};
use crate::Error;
use crate::run::Learned;

pub fn export(flags: &Export) -> Result<Answer, Error> {
    let Learned { model, journal, .. } = Learned::read(&run_folder(flags.model.as_deref())?)?;
    let view = View::of(flags.view, &model, &journal);
    let mut json = json!(view);
    let mut text = match flags.format {
        GraphFormat::Json => format!("{json:#}\n"),
        GraphFormat::Dot => statewalk_report::dot(&view),
        GraphFormat::Mermaid => statewalk_report::mermaid(&view),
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
