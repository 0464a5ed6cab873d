//! Writes SMV: the navigation machine in ReGUI's three modules, or the state graph with its queries.
//!
//! An app's text appears only in comments, each on one line.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_model::queries::{CtlQuestion, Query, StateGraph, StateVisits};
use statewalk_model::{GraphView, NodeKind};
use statewalk_ui::text::one_line;

const LONGEST_COMMENT: usize = 200;
const LONGEST_IDENTIFIER: usize = 60;

/// The first line of each export. Such a file defines [`UNEXPLORED`].
pub const SMV_HEADER: &str = "-- What one run of statewalk has seen of an app.";
/// The name for the states that may have more edges than the file shows.
pub const UNEXPLORED: &str = "unexplored";

/// These follow the paper's prose, as its formulas say less. A window that may have an untried exit is excused.
fn usability(has_unexplored: bool) -> [(&'static str, String); 4] {
    let (home, away) = match has_unexplored {
        true => (format!("(state = 1 | {UNEXPLORED})"), format!("state != 1 & !{UNEXPLORED}")),
        false => ("state = 1".to_owned(), "state != 1".to_owned()),
    };
    [
        ("The main window can always be reached", format!("AG EF {home}")),
        (
            "No state leads only to itself",
            format!("AG ({away} -> !(follow.num = 1 & state in follow.state))"),
        ),
        ("The main window is always within three steps", format!("AG EBF 0..3 {home}")),
        (
            "From the main window, a window is within three steps",
            "AG (state = 1 -> ABF 1..3 moreInfo.tipo = 1)".to_owned(),
        ),
    ]
}

fn definition(name: &str, states: Vec<usize>, meaning: &str) -> String {
    let value = if states.is_empty() { "FALSE".to_owned() } else { format!("state in {}", set(states)) };
    format!("  {name} := {value}; {}", comment(meaning))
}

fn unexplored(states: Vec<usize>) -> String {
    definition(UNEXPLORED, states, "an action was never tried here, or the browser shows a file")
}

fn comment(text: &str) -> String {
    format!("-- {}", one_line(text, LONGEST_COMMENT))
}

/// States count from 1.
fn set(states: impl IntoIterator<Item = usize>) -> String {
    format!("{{{}}}", states.into_iter().map(|state| (state + 1).to_string()).collect::<Vec<_>>().join(", "))
}

fn case(name: &str, branches: impl Iterator<Item = String>) -> Vec<String> {
    let mut values: Vec<_> = branches.collect();
    values.resize(range(values.len()), values[0].clone());
    let branches =
        values.iter().enumerate().map(|(state, value)| format!("    {name} = {}: {value}", state + 1));
    branches.chain(["  esac;".to_owned()]).collect()
}

/// NuSMV takes a variable with one value for a constant, so a lone state gets a twin that nothing reaches.
fn range(states: usize) -> usize {
    states.max(2)
}

/// The view must come from [`GraphView::navigation_machine`], so that its first node is the main window.
pub fn navigation_smv(view: &GraphView) -> String {
    let numbers: HashMap<&str, usize> =
        view.nodes.iter().enumerate().map(|(index, node)| (node.id.as_str(), index)).collect();
    let mut next = vec![BTreeSet::new(); view.nodes.len()];
    view.edges
        .iter()
        .for_each(|edge| _ = next[numbers[edge.from.as_str()]].insert(numbers[edge.to.as_str()]));
    next.iter_mut()
        .enumerate()
        .filter(|(_, next)| next.is_empty())
        .for_each(|(state, next)| _ = next.insert(state));
    let kind = |kind| match kind {
        NodeKind::Window => 1,
        NodeKind::MenuItem => 2,
        _ => 3,
    };
    let described = view.nodes.iter().zip(&next).map(|(node, next)| {
        format!(
            "{}; {}",
            set(next.iter().copied()),
            comment(&format!("{} {}", node.kind, node.path.join(" > ")))
        )
    });
    let text = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
    let open: Vec<_> = (0..view.nodes.len()).filter(|&state| view.nodes[state].is_unexplored).collect();
    let specifications = usability(open.iter().any(|&state| state > 0));
    let parts = [
        text(SMV_HEADER),
        text(
            "-- tipo is 1 for a window, 2 for a menu item and 3 for another control\nMODULE getInfo(id)\nDEFINE\n  tipo := case",
        ),
        case("id", view.nodes.iter().map(|node| format!("{};", kind(node.kind)))),
        text("\nMODULE getNextState(id)\nDEFINE\n  state := case"),
        case("id", next.iter().map(|next| format!("{};", set(next.iter().copied())))),
        text("  num := case"),
        case("id", next.iter().map(|next| format!("{};", next.len()))),
        text(&format!("\nMODULE main\nVAR\n  state: 1..{};", range(next.len()))),
        text(
            "  follow: getNextState(state);\n  moreInfo: getInfo(state);\nASSIGN\n  init(state) := 1;\n  next(state) := case",
        ),
        case("state", described),
        vec!["DEFINE".to_owned(), unexplored(open)],
        specifications
            .iter()
            .map(|(meaning, formula)| format!("\n{}\nSPEC {formula}", comment(meaning)))
            .collect(),
    ];
    parts.concat().join("\n") + "\n"
}

/// Each query is a definition, and each question a specification. All have the fairness of the first.
pub fn states_smv(visits: &StateVisits, questions: &[CtlQuestion], also: &[&Query]) -> String {
    let queries: Vec<&Query> =
        also.iter().copied().chain(questions.iter().flat_map(CtlQuestion::queries)).collect();
    let graph = StateGraph::new(visits, queries.iter().copied());
    let mut lines =
        vec![format!("{SMV_HEADER}\nMODULE main\nVAR\n  state: 1..{};\nASSIGN", range(graph.size()))];
    lines.push(format!("  init(state) := {};\n  next(state) := case", set(graph.structure.initial().ones())));
    lines.extend(case(
        "state",
        (0..graph.size() as u32).map(|state| {
            let next = graph.structure.graph().successors(state).iter().map(|&next| next as usize);
            format!("{}; {}", set(next), comment(graph.name(visits, state)))
        }),
    ));
    lines.extend(["DEFINE".to_owned(), unexplored(graph.unexplored(visits).ones().collect())]);
    let mut identifiers = BTreeMap::<String, String>::new();
    for query in queries {
        if !identifiers.contains_key(&query.to_string()) {
            let name = identifier(&query.to_string(), |name| identifiers.values().any(|taken| taken == name));
            lines.push(definition(
                &name,
                graph.label(visits, query).yes.ones().collect(),
                &query.to_string(),
            ));
            identifiers.insert(query.to_string(), name);
        }
    }
    let mut named = |query: &Query| identifiers[&query.to_string()].clone();
    let fairness = questions.first().into_iter().flat_map(|question| &question.fairness);
    lines.extend(fairness.map(|constraint| format!("FAIRNESS {}", constraint.map(&mut named))));
    for question in questions {
        let on_run = comment(&format!("On the run: {}", question.examine(visits).answer.verdict()));
        lines.push(format!(
            "\n{}\n{on_run}\nSPEC {}",
            comment(&question.title()),
            question.formula.map(&mut named)
        ));
    }
    lines.join("\n") + "\n"
}

/// A query starts with one of our words. Any such word that NuSMV reserves has more after it.
fn identifier(query: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let spelled = [(">=", " min "), ("<=", " max "), (") >", " over "), (") <", " under ")];
    let query = spelled.iter().fold(query.to_owned(), |query, (sign, word)| query.replace(sign, word));
    let words: Vec<_> =
        query.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut name = words.join("_");
    name.truncate(LONGEST_IDENTIFIER);
    let is_keyword = |candidate: &str| candidate == name && words.len() <= 1 && name != query;
    super::unique_name(&name, |candidate| !is_keyword(candidate) && !is_taken(candidate))
}
