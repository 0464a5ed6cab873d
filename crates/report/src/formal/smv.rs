//! Writes SMV: the navigation machine in ReGUI's three modules, or the state graph with its queries.
//!
//! An app's text appears only in comments, each on one line, and in identifiers that are made of its letters and digits.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;
use itertools::Itertools;
use statewalk_model::queries::{CtlQuestion, Query, StateGraph, StateVisits};
use statewalk_model::{GraphView, NodeKind};
use statewalk_ui::text::one_line;

const LONGEST_COMMENT: usize = 200;
const LONGEST_IDENTIFIER: usize = 60;

/// The first line of each export. Such a file defines [`UNEXPLORED`].
pub const SMV_HEADER: &str = "-- What one run of statewalk has seen of an app.";
/// The name for the states that may have more edges than the file shows.
pub const UNEXPLORED: &str = "unexplored";

/// The third property asks for the main window within this many steps.
const NEAR_HOME: usize = 3;

/// These follow the paper's prose, as its formulas say less. A window that may have an untried exit is excused only if
/// the known edges do not bear a property out, since the excuse would else make that vacuous.
fn usability(next: &[BTreeSet<usize>], has_unexplored: bool) -> [(&'static str, String); 4] {
    let all_reach_home = |steps: usize| {
        let mut near = BTreeSet::from([0]);
        for _ in 0..steps {
            near.extend(next.iter().positions(|next| !next.is_disjoint(&near)).collect_vec());
        }
        near.len() == next.len()
    };
    let home = |is_borne_out: bool| {
        if is_borne_out || !has_unexplored {
            "state = 1".to_owned()
        } else {
            format!("(state = 1 | {UNEXPLORED})")
        }
    };
    let has_trap = next.iter().enumerate().any(|(state, next)| next.iter().eq([&state]));
    let no_trap = if has_trap { format!("({} | !trapped)", home(false)) } else { "!trapped".to_owned() };
    [
        ("The main window can always be reached", format!("AG EF {}", home(all_reach_home(next.len())))),
        ("No state leads only to itself", format!("AG {no_trap}")),
        (
            "The main window is always within three steps",
            format!("AG EBF 0..{NEAR_HOME} {}", home(all_reach_home(NEAR_HOME))),
        ),
        (
            "From the main window, a window is within three steps",
            "AG (state = 1 -> ABF 1..3 moreInfo.tipo = 1)".to_owned(),
        ),
    ]
}

/// Declares and assigns the variable `name`, by which a counterexample says what each state is.
fn state_names<'n>(names: impl Iterator<Item = (&'n str, String)>) -> String {
    let mut symbols = IndexMap::<(&str, String), String>::new();
    let mut symbol = |(kind, name): (&'n str, String)| {
        let new =
            || identifier(&format!("{kind} {name} "), |wanted| symbols.values().any(|taken| taken == wanted));
        let symbol = symbols.get(&(kind, name.clone())).cloned().unwrap_or_else(new);
        format!("{};", symbols.entry((kind, name)).or_insert(symbol))
    };
    let value = case("state", names.map(&mut symbol));
    // NuSMV takes a variable with one value for a constant.
    let spare = (symbols.len() == 1).then_some("unnamed");
    format!(
        "VAR\n  name: {{{}}};\nASSIGN\n  name := {value}",
        symbols.values().map(String::as_str).chain(spare).join(", ")
    )
}

fn definition(name: &str, states: Vec<usize>, meaning: &str) -> String {
    let value = if states.is_empty() { "FALSE".to_owned() } else { format!("state in {}", set(states)) };
    format!("  {name} := {value}; {}", comment(meaning))
}

/// Writes each state's set of successors with a comment, and then defines which states may have more.
fn transitions(states: impl Iterator<Item = (String, String)>, open: Vec<usize>) -> String {
    let next = case("state", states.map(|(set, comment)| format!("{set}; {comment}")));
    let meaning = "an action was never tried here, or the browser shows a file";
    format!("  next(state) := {next}\nDEFINE\n{}", definition(UNEXPLORED, open, meaning))
}

fn comment(text: &str) -> String {
    format!("-- {}", one_line(text, LONGEST_COMMENT))
}

/// States count from 1.
fn set(states: impl IntoIterator<Item = usize>) -> String {
    format!("{{{}}}", states.into_iter().map(|state| state + 1).format(", "))
}

/// Writes an expression with one value for each state.
fn case(name: &str, branches: impl Iterator<Item = String>) -> String {
    let mut values: Vec<_> = branches.collect();
    values.resize(range(values.len()), values[0].clone());
    let branches = (1..).zip(values).map(|(state, value)| format!("    {name} = {state}: {value}\n"));
    format!("case\n{}  esac;", branches.format(""))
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
    for edge in &view.edges {
        next[numbers[edge.from.as_str()]].insert(numbers[edge.to.as_str()]);
    }
    for (state, next) in next.iter_mut().enumerate().filter(|(_, next)| next.is_empty()) {
        next.insert(state);
    }
    let kind = |kind| match kind {
        NodeKind::Window => 1,
        NodeKind::MenuItem => 2,
        _ => 3,
    };
    let sets = next.iter().map(|next| set(next.iter().copied()));
    let names = view.nodes.iter().map(|node| comment(&format!("{} {}", node.kind, node.path.join(" > "))));
    let open = view.nodes.iter().positions(|node| node.is_unexplored).collect_vec();
    let specifications = usability(&next, open.iter().any(|&state| state > 0));
    let parts = [
        format!("{SMV_HEADER}\n-- tipo is 1 for a window, 2 for a menu item and 3 for another control"),
        "MODULE getInfo(id)\nDEFINE".to_owned(),
        format!("  tipo := {}", case("id", view.nodes.iter().map(|node| format!("{};", kind(node.kind))))),
        "\nMODULE getNextState(id)\nDEFINE".to_owned(),
        format!("  state := {}", case("id", sets.clone().map(|set| set + ";"))),
        format!("  num := {}", case("id", next.iter().map(|next| format!("{};", next.len())))),
        format!("\nMODULE main\nVAR\n  state: 1..{};", range(next.len())),
        "  follow: getNextState(state);\n  moreInfo: getInfo(state);\nASSIGN\n  init(state) := 1;".to_owned(),
        transitions(sets.zip(names), open),
        "  trapped := follow.num = 1 & state in follow.state;".to_owned(),
        state_names(
            view.nodes
                .iter()
                .map(|node| (if node.kind == NodeKind::Window { "in" } else { "use" }, node.path.join(" "))),
        ),
    ];
    let specifications =
        specifications.map(|(meaning, formula)| format!("\n{}\nSPEC {formula}", comment(meaning)));
    parts.iter().chain(&specifications).join("\n") + "\n"
}

/// Each query is a definition, and each question a specification. All have the fairness of the first.
pub fn states_smv(visits: &StateVisits, questions: &[CtlQuestion], also: &[&Query]) -> String {
    let queries: Vec<&Query> =
        also.iter().copied().chain(questions.iter().flat_map(CtlQuestion::queries)).collect();
    let graph = StateGraph::new(visits, queries.iter().copied());
    let states = (0..graph.size() as u32).map(|state| {
        let next = graph.structure.graph().successors(state).iter().map(|&next| next as usize);
        (set(next), comment(graph.name(visits, state)))
    });
    let mut lines = vec![
        format!("{SMV_HEADER}\nMODULE main\nVAR\n  state: 1..{};\nASSIGN", range(graph.size())),
        format!("  init(state) := {};", set(graph.structure.initial().ones())),
        transitions(states, graph.unexplored(visits).ones().collect()),
    ];
    let mut identifiers = BTreeMap::<String, String>::new();
    for query in queries.into_iter().unique_by(ToString::to_string) {
        let text = query.to_string();
        let name = identifier(&text, |name| identifiers.values().any(|taken| taken == name));
        lines.push(definition(&name, graph.label(visits, query).yes.ones().collect(), &text));
        identifiers.insert(text, name);
    }
    lines.push(state_names(
        (0..graph.size() as u32).map(|state| ("in", graph.name(visits, state).to_owned())),
    ));
    let mut named = |query: &Query| identifiers[&query.to_string()].clone();
    let fairness = questions.first().into_iter().flat_map(|question| &question.fairness);
    lines.extend(fairness.map(|constraint| format!("FAIRNESS {}", constraint.map(&mut named))));
    for question in questions {
        let on_run = comment(&format!("On the run: {}", question.examine(visits).answer.verdict()));
        let formula = question.formula.map(&mut named);
        lines.push(format!("\n{}\n{on_run}\nSPEC {formula}", comment(&question.title())));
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
