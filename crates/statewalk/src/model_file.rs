//! A learned model in a DOT file. Any graph with labelled edges reads as one.

use std::path::{Path, PathBuf};

use statewalk_ctl::dot::Labelled;
use statewalk_learn::diagram::{Diagram, Link, Outputs, Place};
use statewalk_model::{Edge, EdgeKind, Node, NodeKind, View};

use crate::source::Source;
use crate::{Error, text_file};

/// The first line of a file that statewalk wrote.
const HEADER: &str = "// Learned by statewalk.";
/// Starts the line that names the run which it was learned from, in JSON and from the file's own folder.
const RUN: &str = "// Run: ";

pub struct ModelFile {
    pub diagram: Diagram,
    pub run: Option<PathBuf>,
}

pub fn is_one(file: &Path) -> bool {
    ["dot", "gv"].iter().any(|ending| text_file::has_ending(file, ending))
}

pub fn read(file: &Path) -> Result<ModelFile, Error> {
    let source = Source::read(file)?;
    let graph = Labelled::read(source.text()).map_err(|fault| source.error(fault))?;
    let places = graph.nodes.iter().enumerate().map(|(number, node)| Place {
        name: node.label.clone(),
        is_initial: graph.structure.initial().contains(number),
        is_final: node.is_final,
    });
    // Unless our own file says otherwise, a slash with no spaces is part of a name there, as in an address.
    let is_tight = (!source.text().starts_with(HEADER) || source.text().contains(Diagram::TIGHT))
        && graph.edges.iter().all(|(.., label)| label.contains('/'));
    let outputs = match (graph.has_outputs, is_tight) {
        (false, _) => Outputs::None,
        (true, false) => Outputs::Spaced,
        (true, true) => Outputs::Tight,
    };
    let links = graph
        .edges
        .iter()
        .map(|(from, to, label)| Link::labelled(*from as usize, *to as usize, label, outputs));
    let run = source
        .text()
        .lines()
        .take(2)
        .find_map(|line| serde_json::from_str::<PathBuf>(line.strip_prefix(RUN)?).ok());
    Ok(ModelFile {
        diagram: Diagram { places: places.collect(), links: links.collect() },
        run: run.map(|run| file.with_file_name(run)),
    })
}

/// What is to be written to `file`.
pub fn text(diagram: &Diagram, file: &Path, run: Option<&Path>) -> String {
    let whole = |path: &Path| std::path::absolute(path).ok();
    let run = run.and_then(|run| pathdiff::diff_paths(whole(run)?, whole(file)?.parent()?));
    let run = run.and_then(|run| serde_json::to_string(&run).ok()).map(|run| format!("{RUN}{run}\n"));
    format!("{HEADER}\n{}{}", run.unwrap_or_default(), diagram.dot())
}

pub fn view(diagram: &Diagram) -> View {
    let nodes = diagram.places.iter().enumerate().map(|(number, place)| {
        let id = format!("s{number}");
        let marks = [(place.is_initial && place.name != "start", "start"), (place.is_final, "end")];
        let marks: Vec<_> = marks.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect();
        Node {
            name: if place.name.is_empty() { id.clone() } else { place.name.clone() },
            class: (!marks.is_empty()).then(|| marks.join(", ")),
            id,
            kind: NodeKind::State,
            enabled: true,
            ..Node::default()
        }
    });
    let edges = diagram.links.iter().map(|link| Edge {
        name: link.label().replace('\n', " "),
        ..Edge::new(format!("s{}", link.from), EdgeKind::Follows, format!("s{}", link.to))
    });
    View { nodes: nodes.collect(), edges: edges.collect(), ..View::default() }
}
