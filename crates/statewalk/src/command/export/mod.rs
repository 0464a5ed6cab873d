//! `export`: one view of a run or a learned model as a graph, or its operators.

mod formal;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;
use statewalk_model::asking::{Query, Question};
use statewalk_model::{Model, View, ViewName};
use statewalk_store::{RunFolder, Trace, write_whole};
use statewalk_ui::text::count;

use super::suite_arguments::{Export, GraphFormat};
use super::{Answer, run_folder};
use crate::asking::Questioned;
use crate::config::Config;
use crate::options::About;
use crate::property::{Property, questions};
use crate::source::Source;
use crate::studied::Studied;
use crate::{Error, model_file};

pub fn export(flags: &Export, config: Option<&Path>) -> Result<Answer, Error> {
    if let Some(file) = flags.model.as_deref().filter(|file| model_file::is_one(file)) {
        return learned(file, flags);
    }
    let is_formal =
        |file: &&Path| ["fill", "pnml"].iter().any(|ending| crate::text_file::has_ending(file, ending));
    if let Some(file) = flags.model.as_deref().filter(is_formal) {
        return formal::of_file(file, flags);
    }
    if matches!(flags.format, GraphFormat::Fill | GraphFormat::Pnml | GraphFormat::Renew) {
        return formal::of_run(flags);
    }
    let name = match (flags.view, flags.format) {
        (Some(ViewName::States), GraphFormat::Smv) if flags.goal.is_none() => ViewName::States,
        _ if !flags.formulas.is_empty() => {
            return Err(Error::usage("formulas are written only with --view states --format smv"));
        }
        (None, GraphFormat::Pddl) => return pddl(flags),
        (_, GraphFormat::Pddl) => {
            return Err(Error::usage("PDDL is written of the whole run, with no --view"));
        }
        _ if flags.goal.is_some() => return Err(Error::usage("a goal is written only with --format pddl")),
        (None | Some(ViewName::Navigation), GraphFormat::Specsharp | GraphFormat::Smv) => {
            ViewName::Navigation
        }
        (_, GraphFormat::Smv) => {
            return Err(Error::usage("SMV is written of the navigation and states views alone"));
        }
        (_, GraphFormat::Specsharp) => {
            return Err(Error::usage("Spec# is written of the navigation view alone"));
        }
        (name, _) => name.unwrap_or(ViewName::Screens),
    };
    let folder = run_folder(flags.model.as_deref())?;
    let (trace, about) = (Trace::read(&folder)?, folder.about::<About>()?);
    let view = match (name, flags.format) {
        (ViewName::Navigation, GraphFormat::Smv) => {
            Model::inventory(trace.records(), about.abstraction).machine()
        }
        _ => View::of(name, trace.records(), about.abstraction),
    };
    let text = match flags.format {
        GraphFormat::Specsharp => statewalk_report::specsharp(&view),
        GraphFormat::Smv if view.nodes.is_empty() => {
            return Err(Error::usage("the run has no states, and SMV needs one"));
        }
        GraphFormat::Smv if name == ViewName::Navigation => statewalk_report::navigation_smv(&view),
        GraphFormat::Smv => {
            states_smv(&folder, &view, flags.formulas.properties(&Config::load(config)?, &about)?)?
        }
        format => drawn(&view, format)?,
    };
    deliver(&view, text, flags)
}

fn learned(file: &Path, flags: &Export) -> Result<Answer, Error> {
    if !matches!(flags.view, None | Some(ViewName::States))
        || flags.goal.is_some()
        || !flags.formulas.is_empty()
    {
        return Err(Error::usage("a learned model has only the states view, and takes no goal or formula"));
    }
    let diagram = model_file::read(file)?.diagram;
    let view = model_file::view(&diagram);
    deliver(
        &view,
        if flags.format == GraphFormat::Dot { diagram.dot() } else { drawn(&view, flags.format)? },
        flags,
    )
}

/// In one of the formats that any graph has.
pub fn drawn(view: &View, format: GraphFormat) -> Result<String, Error> {
    Ok(match format {
        GraphFormat::Json => format!("{:#}\n", json!(view)),
        GraphFormat::Dot => statewalk_report::dot(view),
        GraphFormat::Mermaid => statewalk_report::mermaid(view),
        GraphFormat::Graphml => statewalk_report::graphml(view),
        GraphFormat::Svg => statewalk_report::svg(view).ok_or_else(|| {
            let edges = view.edges.len();
            Error::usage(format!("the view has {edges} edges, too many to draw; write it as dot or graphml"))
        })?,
        _ => {
            return Err(Error::usage(
                "this model cannot have that format; json, dot, mermaid, graphml and svg fit any",
            ));
        }
    })
}

fn deliver(view: &View, mut text: String, flags: &Export) -> Result<Answer, Error> {
    let mut json = json!(view);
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

pub fn problem_beside(domain: &Path) -> PathBuf {
    domain.with_extension("problem.pddl")
}

/// With `--out`, a problem is written beside the domain.
fn pddl(flags: &Export) -> Result<Answer, Error> {
    let goal: Vec<_> = flags.goal.iter().map(|text| Source::new("goal", text)).collect();
    let Studied { chronicle, operators, goals, .. } =
        Studied::read(&run_folder(flags.model.as_deref())?, &goal)?;
    let written = operators.write(&chronicle, false);
    let (domain, actions) = (written.domain.to_string(), written.domain.actions.len());
    let Some(file) = &flags.out else {
        return Ok(Answer::fine(domain.clone(), json!({ "actions": actions, "text": domain })));
    };
    let goal = goals.first().map_or_else(
        || operators.at(&chronicle, [chronicle.places.len() - 1]),
        |goal| operators.goal(&chronicle, &goal.formula),
    );
    let beside = problem_beside(file);
    write_whole(file, domain)?;
    write_whole(&beside, written.problem(goal).to_string())?;
    let text = format!(
        "A domain with {}: {}\nIts problem: {}\n",
        count(actions, "action"),
        file.display(),
        beside.display()
    );

    Ok(Answer::fine(text, json!({ "actions": actions, "domain": file, "problem": beside })))
}

/// It defines each screen's query too, so that more can be asked of the file.
fn states_smv(folder: &RunFolder, view: &View, properties: Vec<Property>) -> Result<String, Error> {
    let own = |text: &str| Question::new(text).expect("the formula is our own");
    let screens: BTreeSet<_> = view
        .nodes
        .iter()
        .filter(|node| !node.name.trim().is_empty())
        .map(|node| Query::spell("screen", &node.name))
        .collect();
    let usual = ["home", "modal", "deadlock"].map(str::to_owned).into_iter().chain(screens);
    let (mut asked, usual) = (questions(&properties), own(&usual.collect::<Vec<_>>().join(" | ")));
    let fairness =
        |question: &Question| question.fairness.iter().map(ToString::to_string).collect::<Vec<_>>();
    if asked.windows(2).any(|pair| fairness(&pair[0]) != fairness(&pair[1])) {
        return Err(Error::usage(
            "the properties differ in their fairness, and an SMV file has one for all; give --formula",
        ));
    }
    let run =
        Questioned::new(folder, &Trace::read(folder)?, &[&asked[..], std::slice::from_ref(&usual)].concat())?;
    properties.iter().try_for_each(|property| property.check_names(&run.walks))?;
    asked.extend(properties.is_empty().then(|| own("AG EF home")));
    Ok(statewalk_report::states_smv(&run.walks, &asked, &usual.queries().collect::<Vec<_>>()))
}
