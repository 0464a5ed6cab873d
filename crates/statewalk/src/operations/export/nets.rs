//! Exports interaction logic and Petri nets, from their files or from a run.

use std::path::Path;

use statewalk_model::{Model, ViewName};
use statewalk_nets::fill::FillModel;
use statewalk_nets::pnml;
use statewalk_nets::reference::FlatNet;
use statewalk_store::Trace;

use super::{ExportFormat, ExportResult, ExportSettings, as_graph};
use crate::files::nets::{read_logic, read_net};
use crate::files::run::{RunMetadata, open_run};
use crate::files::text::has_extension;
use crate::operations::TextOutput;
use crate::{Context, Result};

pub fn of_file(file: &Path, settings: &ExportSettings, context: &Context) -> Result<ExportResult> {
    if settings.view.is_some() || settings.has_goal_or_formula() {
        return Err(usage!("a model or a net has one view, and takes no goal or formula"));
    }
    let model = match has_extension(file, "pnml").then(|| read_net(file, context)) {
        Some(Ok(net)) if settings.format == ExportFormat::Pnml => {
            return as_text(pnml::write_net(&net), settings);
        }
        Some(Ok(net)) => return as_graph(statewalk_report::net_view(&net), settings),
        Some(Err(error)) => read_logic(file, context).map_err(|_| error)?,
        None => read_logic(file, context)?,
    };
    match settings.format {
        ExportFormat::Renew => as_text(pnml::write_model(&model), settings),
        ExportFormat::Pnml => as_text(pnml::write_net(&FlatNet::new(&model).to_petri_net()), settings),
        _ if model.drawing.elements.is_empty() => {
            as_graph(statewalk_report::net_view(&FlatNet::new(&model).to_petri_net()), settings)
        }
        _ => as_graph(statewalk_report::logic_view(&model), settings),
    }
}

pub fn of_run(settings: &ExportSettings) -> Result<ExportResult> {
    let folder = open_run(settings.model.as_deref())?;
    let (trace, metadata) = (Trace::read(&folder)?, folder.about::<RunMetadata>()?);
    let is_net = settings.format == ExportFormat::Pnml;
    let is_coarse = match settings.view {
        _ if settings.has_goal_or_formula() => return Err(usage!("this format takes no goal or formula")),
        Some(ViewName::Screens) if is_net => true,
        None | Some(ViewName::States) => false,
        Some(_) => {
            return Err(usage!("a model is drafted of the states view, and a net of that or of screens"));
        }
    };
    let (model, step_log) = Model::with_log(trace.entries(), metadata.abstraction);
    let Some(machine) = statewalk_report::StateMachine::of(&model, &step_log, is_coarse) else {
        return Err(usage!("the run has no states: the app never showed anything"));
    };
    match settings.format {
        ExportFormat::Pnml => as_text(pnml::write_net(&machine.net()), settings),
        ExportFormat::Fill => as_text(machine.fill(), settings),
        _ => {
            let model = FillModel::read(&machine.fill());
            let model = model.map_err(|fault| usage!("the run's draft is too large: {fault}"))?;
            as_text(pnml::write_model(&model), settings)
        }
    }
}

fn as_text(text: String, settings: &ExportSettings) -> Result<ExportResult> {
    TextOutput::new(text, settings.out.as_deref(), "Written").map(ExportResult::Net)
}
