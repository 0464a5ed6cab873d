//! `export`: writes one view of a run or a model as a graph, or in the language of another tool.

mod nets;
mod pddl;

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;
use statewalk_inquiry::DependencyShrinker;
pub use statewalk_model::ViewName;
use statewalk_model::queries::{CtlQuestion, Query};
use statewalk_model::{DependencyPath, GraphView};
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::text::count;

use super::{TextOutput, WrittenFile, to_json};
use crate::files::learned_model;
use crate::files::run::{QueriedRun, RunMetadata, open_run};
use crate::files::text::has_extension;
use crate::settings::property::{Property, questions};
use crate::settings::{AppOptions, Formulas, one_of, parse_duration};
use crate::targets::AppUnderTest;
use crate::{Context, Error, Result};
pub use pddl::{PddlExport, problem_beside};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
    Json,
    Dot,
    Mermaid,
    Graphml,
    Svg,
    Specsharp,
    Smv,
    Pddl,
    Fill,
    Pnml,
    Renew,
}

/// With no `out`, the result holds the text.
#[derive(Clone, Debug, clap::Args)]
pub struct ExportSettings {
    /// A run's folder, or a .dot, .fill or .pnml file [default: the latest run]
    pub model: Option<PathBuf>,
    /// [default: screens, or navigation for specsharp and smv]
    #[arg(long, value_name = "V", value_parser = one_of::<ViewName>())]
    pub view: Option<ViewName>,
    #[arg(long, value_name = "F")]
    pub format: ExportFormat,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// For PDDL, the goal of the problem that is written beside the domain [default: the last screen that was found]
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "out")]
    pub goal: Option<String>,
    /// For the dependencies view, shorten the steps of each on the app
    #[arg(long)]
    pub live: bool,
    /// How long --live may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    pub time: Duration,
    #[command(flatten, next_help_heading = "For the states as SMV")]
    pub formulas: Formulas,
    #[command(flatten)]
    pub app: AppOptions,
}

impl ExportSettings {
    fn has_goal_or_formula(&self) -> bool {
        self.goal.is_some() || !self.formulas.is_empty()
    }
}

one_of_results! {
    pub enum ExportResult {
        Graph(GraphExport),
        Net(TextOutput),
        Pddl(PddlExport),
    }
}

#[derive(Serialize)]
pub struct GraphExport {
    #[serde(flatten)]
    pub view: GraphView,
    /// The graph in its format, unless that is JSON or it was written to a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip)]
    pub out: Option<WrittenFile>,
}

impl Display for GraphExport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (nodes, edges) = (count(self.view.nodes.len(), "node"), count(self.view.edges.len(), "edge"));
        match (&self.out, &self.text) {
            (Some(out), _) => writeln!(f, "{nodes} and {edges}: {out}"),
            (None, Some(text)) => f.write_str(text),
            (None, None) => f.write_str(&to_json(&self.view)),
        }
    }
}

pub fn export(settings: &ExportSettings, context: &Context) -> Result<ExportResult> {
    if settings.live && settings.view != Some(ViewName::Dependencies) {
        return Err(usage!(
            "--live shortens the steps of dependencies, so it needs a run and --view dependencies"
        ));
    }
    match settings.model.as_deref() {
        Some(file) if learned_model::is_dot_file(file) => of_learned_model(file, settings, context),
        Some(file) if has_extension(file, "fill") || has_extension(file, "pnml") => {
            nets::of_file(file, settings, context)
        }
        _ if matches!(settings.format, ExportFormat::Fill | ExportFormat::Pnml | ExportFormat::Renew) => {
            nets::of_run(settings)
        }
        _ => of_run(settings, context),
    }
}

fn of_run(settings: &ExportSettings, context: &Context) -> Result<ExportResult> {
    let refuse = |reason| Err(Error::usage(reason));
    let name = match (settings.view, settings.format) {
        (Some(ViewName::States), ExportFormat::Smv) if settings.goal.is_none() => ViewName::States,
        _ if !settings.formulas.is_empty() => {
            return refuse("formulas are written only with --view states --format smv");
        }
        (None, ExportFormat::Pddl) => return pddl::export(settings).map(ExportResult::Pddl),
        (_, ExportFormat::Pddl) => return refuse("PDDL is written of the whole run, with no --view"),
        _ if settings.goal.is_some() => return refuse("a goal is written only with --format pddl"),
        (None | Some(ViewName::Navigation), ExportFormat::Specsharp | ExportFormat::Smv) => {
            ViewName::Navigation
        }
        (_, ExportFormat::Smv) => return refuse("SMV is written of the navigation and states views alone"),
        (_, ExportFormat::Specsharp) => return refuse("Spec# is written of the navigation view alone"),
        (name, _) => name.unwrap_or(ViewName::Screens),
    };
    let folder = open_run(settings.model.as_deref())?;
    let (trace, metadata) = (Trace::read(&folder)?, folder.about::<RunMetadata>()?);
    let mut view = if (name, settings.format) == (ViewName::Navigation, ExportFormat::Smv) {
        GraphView::navigation_machine(trace.entries(), metadata.abstraction)
    } else {
        GraphView::of(name, trace.entries(), metadata.abstraction)
    };
    if settings.live {
        let mut shrinker =
            DependencyShrinker::new(DependencyPath::all(trace.entries(), metadata.abstraction));
        let file = context.read_settings()?;
        let app = AppUnderTest::of_run(&metadata, &settings.app, &file, context)?;
        app.with_session(&[], &file, context, |session| {
            Ok(shrinker.shrink(session, Instant::now() + settings.time)?)
        })?;
        shrinker.apply_to(&mut view);
    }
    let text = match settings.format {
        ExportFormat::Specsharp => statewalk_report::specsharp(&view),
        ExportFormat::Smv if view.nodes.is_empty() => {
            return refuse("the run has no states, and SMV needs one");
        }
        ExportFormat::Smv if name == ViewName::Navigation => statewalk_report::navigation_smv(&view),
        ExportFormat::Smv => {
            states_smv(&folder, &view, settings.formulas.properties(&context.read_settings()?, &metadata)?)?
        }
        format => graph_text(&view, format)?,
    };
    graph_result(view, text, settings)
}

fn of_learned_model(file: &Path, settings: &ExportSettings, context: &Context) -> Result<ExportResult> {
    if !matches!(settings.view, None | Some(ViewName::States)) || settings.has_goal_or_formula() {
        return Err(usage!("a learned model has only the states view, and takes no goal or formula"));
    }
    let diagram = learned_model::read(file, context)?.diagram;
    let view = learned_model::view(&diagram);
    if settings.format == ExportFormat::Dot {
        return graph_result(view, diagram.dot(), settings);
    }
    as_graph(view, settings)
}

fn as_graph(view: GraphView, settings: &ExportSettings) -> Result<ExportResult> {
    let text = graph_text(&view, settings.format)?;
    graph_result(view, text, settings)
}

/// Writes the view in one of the formats that fit any graph.
pub(super) fn graph_text(view: &GraphView, format: ExportFormat) -> Result<String> {
    Ok(match format {
        ExportFormat::Json => to_json(view),
        ExportFormat::Dot => statewalk_report::dot(view),
        ExportFormat::Mermaid => statewalk_report::mermaid(view),
        ExportFormat::Graphml => statewalk_report::graphml(view),
        ExportFormat::Svg => statewalk_report::svg(view).ok_or_else(|| {
            let edges = view.edges.len();
            usage!("the view has {edges} edges, too many to draw; write it as dot or graphml")
        })?,
        _ => {
            return Err(usage!(
                "this model cannot have that format; json, dot, mermaid, graphml and svg fit any"
            ));
        }
    })
}

fn graph_result(view: GraphView, text: String, settings: &ExportSettings) -> Result<ExportResult> {
    let out = settings.out.as_ref().map(|file| WrittenFile::write(file, &text)).transpose()?;
    let text = (out.is_none() && settings.format != ExportFormat::Json).then_some(text);
    Ok(ExportResult::Graph(GraphExport { view, text, out }))
}

/// The file also defines a query for each screen, so that more can be asked of it.
fn states_smv(folder: &RunFolder, view: &GraphView, properties: Vec<Property>) -> Result<String> {
    let own = |text: &str| CtlQuestion::new(text).expect("the formula is our own");
    let named = view.nodes.iter().filter(|node| !node.name.trim().is_empty());
    let screens: BTreeSet<_> = named.map(|node| Query::spell("screen", &node.name)).collect();
    let mut usual = ["home", "modal", "deadlock"].map(str::to_owned).into_iter().chain(screens);
    let (mut asked, usual) = (questions(&properties), own(&usual.join(" | ")));
    let fairness = |question: &CtlQuestion| question.fairness.iter().map(ToString::to_string).collect_vec();
    if !asked.iter().map(fairness).all_equal() {
        return Err(usage!(
            "the properties differ in their fairness, and an SMV file has one for all; give --formula"
        ));
    }
    let run =
        QueriedRun::new(folder, &Trace::read(folder)?, &[&asked[..], std::slice::from_ref(&usual)].concat())?;
    properties.iter().try_for_each(|property| property.check_names(&run.visits))?;
    if asked.is_empty() {
        asked.push(own("AG EF home"));
    }
    Ok(statewalk_report::states_smv(&run.visits, &asked, &usual.queries().collect::<Vec<_>>()))
}
