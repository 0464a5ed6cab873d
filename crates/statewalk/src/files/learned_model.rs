//! Reads and writes a learned model as a DOT file. Any graph with labelled edges can be read as one.

use std::path::{Path, PathBuf};

use statewalk_ctl::dot::DotGraph;
use statewalk_learn::automata::State;
use statewalk_learn::automata::diagram::{DiagramEdge, OutputSyntax, StateDiagram};
use statewalk_model::{EdgeKind, GraphView, NodeKind, ViewEdge, ViewNode};

use super::source::SourceText;
use super::text::has_extension;
use crate::{Context, Result};

/// The first line of a file that statewalk wrote.
const HEADER: &str = "// Learned by statewalk.";
/// Starts the line that names the run from which the model was learned. The path is JSON, and relative to the file.
const RUN: &str = "// Run: ";

pub struct LearnedModelFile {
    pub diagram: StateDiagram,
    pub run: Option<PathBuf>,
}

pub fn is_dot_file(file: &Path) -> bool {
    has_extension(file, "dot") || has_extension(file, "gv")
}

pub fn read(file: &Path, context: &Context) -> Result<LearnedModelFile> {
    let source = SourceText::read(file, context)?;
    let graph = source.parse(DotGraph::read)?;
    let places = graph.nodes.iter().enumerate().map(|(number, node)| State {
        name: node.label.clone(),
        is_initial: graph.structure.initial().contains(number),
        is_final: node.is_final,
    });
    // Unless our own file says otherwise, a slash with no spaces is part of a name there, as in an address.
    let is_tight = (!source.text().starts_with(HEADER) || source.text().contains(StateDiagram::TIGHT))
        && graph.edges.iter().all(|(.., label)| label.contains('/'));
    let outputs = match (graph.has_outputs, is_tight) {
        (false, _) => OutputSyntax::None,
        (true, false) => OutputSyntax::Spaced,
        (true, true) => OutputSyntax::Tight,
    };
    let edges = graph.edges.iter();
    let edges =
        edges.map(|(from, to, label)| DiagramEdge::labelled(*from as usize, *to as usize, label, outputs));
    let diagram = StateDiagram { states: places.collect(), edges: edges.collect() };
    let named_run = |line: &str| serde_json::from_str::<PathBuf>(line.strip_prefix(RUN)?).ok();
    let run = source.text().lines().take(2).find_map(named_run);
    Ok(LearnedModelFile { diagram, run: run.map(|run| file.with_file_name(run)) })
}

/// The text to write to `file`.
pub fn text(diagram: &StateDiagram, file: &Path, run: Option<&Path>) -> String {
    let whole = |path: &Path| std::path::absolute(path).ok();
    let run = run.and_then(|run| pathdiff::diff_paths(whole(run)?, whole(file)?.parent()?));
    let run = run.and_then(|run| serde_json::to_string(&run).ok()).map(|run| format!("{RUN}{run}\n"));
    format!("{HEADER}\n{}{}", run.unwrap_or_default(), diagram.dot())
}

pub fn view(diagram: &StateDiagram) -> GraphView {
    let nodes = diagram.states.iter().enumerate().map(|(number, place)| {
        let id = format!("s{number}");
        let marks = [(place.is_initial && place.name != "start", "start"), (place.is_final, "end")];
        let marks: Vec<_> = marks.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect();
        ViewNode {
            name: if place.name.is_empty() { id.clone() } else { place.name.clone() },
            class: (!marks.is_empty()).then(|| marks.join(", ")),
            id,
            kind: NodeKind::State,
            enabled: true,
            ..ViewNode::default()
        }
    });
    let edges = diagram.edges.iter().map(|link| ViewEdge {
        name: link.label().replace('\n', " "),
        ..ViewEdge::new(format!("s{}", link.from), EdgeKind::Follows, format!("s{}", link.to))
    });
    GraphView { nodes: nodes.collect(), edges: edges.collect(), ..GraphView::default() }
}
