//! `export` of interaction logic and nets, from their files or from a run.

use std::path::Path;

use serde_json::json;
use statewalk_model::{Model, View, ViewName};
use statewalk_nets::pnml;
use statewalk_nets::reference::Flat;
use statewalk_store::{Trace, write_whole};

use super::{Export, GraphFormat, deliver, drawn};
use crate::command::{Answer, run_folder};
use crate::options::About;
use crate::{Error, formal_file};

pub fn of_file(file: &Path, flags: &Export) -> Result<Answer, Error> {
    if flags.view.is_some() || flags.goal.is_some() || !flags.formulas.is_empty() {
        return Err(Error::usage("a model or a net has one view, and takes no goal or formula"));
    }
    let model = match crate::text_file::has_ending(file, "pnml").then(|| formal_file::net(file)) {
        Some(Ok(net)) if flags.format == GraphFormat::Pnml => return written(pnml::write_net(&net), flags),
        Some(Ok(net)) => return picture(&statewalk_report::net_view(&net), flags),
        Some(Err(error)) => formal_file::model(file).map_err(|_| error)?,
        None => formal_file::model(file)?,
    };
    match flags.format {
        GraphFormat::Renew => written(pnml::write_model(&model), flags),
        GraphFormat::Pnml => written(pnml::write_net(&Flat::new(&model).stripped()), flags),
        _ if model.drawing.elements.is_empty() => {
            picture(&statewalk_report::net_view(&Flat::new(&model).stripped()), flags)
        }
        _ => picture(&statewalk_report::logic_view(&model), flags),
    }
}

fn picture(view: &View, flags: &Export) -> Result<Answer, Error> {
    deliver(view, drawn(view, flags.format)?, flags)
}

pub fn of_run(flags: &Export) -> Result<Answer, Error> {
    let folder = run_folder(flags.model.as_deref())?;
    let (trace, about) = (Trace::read(&folder)?, folder.about::<About>()?);
    let is_net = flags.format == GraphFormat::Pnml;
    let is_coarse = match flags.view {
        _ if flags.goal.is_some() || !flags.formulas.is_empty() => {
            return Err(Error::usage("this format takes no goal or formula"));
        }
        Some(ViewName::Screens) if is_net => true,
        None | Some(ViewName::States) => false,
        Some(_) => {
            return Err(Error::usage(
                "a model is drafted of the states view, and a net of that or of screens",
            ));
        }
    };
    let (model, journal) = Model::with_journal(trace.records(), about.abstraction);
    let Some(machine) = statewalk_report::Machine::of(&model, &journal, is_coarse) else {
        return Err(Error::usage("the run has no states: the app never showed anything"));
    };
    match flags.format {
        GraphFormat::Pnml => written(pnml::write_net(&machine.net()), flags),
        GraphFormat::Fill => written(machine.fill(), flags),
        _ => {
            let model = statewalk_nets::fill::Model::read(&machine.fill());
            written(
                pnml::write_model(
                    &model.map_err(|fault| Error::usage(format!("the run's draft is too large: {fault}")))?,
                ),
                flags,
            )
        }
    }
}

fn written(text: String, flags: &Export) -> Result<Answer, Error> {
    let Some(file) = &flags.out else { return Ok(Answer::fine(text.clone(), json!({ "text": text }))) };
    write_whole(file, text)?;
    Ok(Answer::fine(format!("Written: {}\n", file.display()), json!({ "out": file })))
}
