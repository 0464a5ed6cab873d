//! On random small models, Z3, cvc5 and a search of all that the simulator can do give the same verdicts.

use std::collections::{HashSet, VecDeque};

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use statewalk_nets::fill::FillModel;
use statewalk_nets::reference::NetSimulator;

use crate::program::TestWorkspace;

const HEAD: &str = "enum Mode { low, mid, high }  record Pair { n: int, on_: bool }
    widgets { a: button  b: button when mode != high  n: input int when n in -1..2  m: input Mode  lamp: output bool }
    system { x: int  pair: Pair  mode: Mode  part: real  word: string }
    channel c: int\n";
/// Every other model has a whole number for each of these, and so is linear.
const RICH: [(&str, &str); 8] = [
    ("part: real  word: string", "part: int  word: int"),
    ("floor(part)", "part"),
    ("len(word)", "word"),
    ("part > 0.4", "part > 0"),
    ("ends_with(word, \"b\")", "word = 2"),
    ("/ 2.0", "/ 2"),
    ("\"ab\"", "2"),
    ("\"a\"", "1"),
];
const EVENTS: &str = "a, b, n = -1, n = 0, n = 1, n = 2, m = low, m = mid, m = high";
const DEPTH: usize = 4;

struct RandomModelWriter {
    chance: Xoshiro256PlusPlus,
    /// The ports that carry an int.
    ports: Vec<String>,
}

impl RandomModelWriter {
    /// One of the forms, with a number for each `#` and a truth for each `?`.
    fn fill(&mut self, forms: &[&str], depth: usize) -> String {
        let form = forms.choose(&mut self.chance).unwrap();
        let piece = |c: char| match c {
            '#' => self.number(depth),
            '?' => self.truth(depth),
            _ => c.to_string(),
        };
        form.chars().map(piece).collect()
    }

    fn number(&mut self, depth: usize) -> String {
        let port = self.ports.choose(&mut self.chance).cloned().unwrap_or("1".to_owned());
        match depth > 0 && self.chance.random_bool(0.6) {
            true => self.fill(
                &[
                    "(# + #)",
                    "(# - #)",
                    "(-2 * #)",
                    "(# / 2)",
                    "(# mod -3)",
                    "(# / 0)",
                    "min(#, #)",
                    "abs(#)",
                    "(if ? then # else #)",
                ],
                depth - 1,
            ),
            false => self.fill(&["x", "x", "pair.n", "1", "2", "floor(part)", "len(word)", &port, &port], 0),
        }
    }

    fn truth(&mut self, depth: usize) -> String {
        match depth {
            0 => self.fill(
                &["pair.on_", "mode = mid", "# < #", "# = #", "part > 0.4", "ends_with(word, \"b\")"],
                0,
            ),
            _ => {
                self.fill(&["(? and ?)", "(? or ?)", "(not ?)", "(? -> ?)", "# != #", "# in 0..#"], depth - 1)
            }
        }
    }

    /// Every variable keeps to a few values.
    fn effect(&mut self, after: &str, may_send: bool) -> String {
        let forms = [
            "write x = (# + 1) mod 4",
            "write x = (x + 1) mod 4",
            "write pair = Pair(n: # mod 3, on_: ?)",
            "write mode = if ? then mid else high",
            "write part = (# mod 3) / 2.0",
            "write word = if ? then \"ab\" else \"a\"",
            "show lamp = ?",
            "send c = #",
        ];
        format!("{} after {after}\n", self.fill(&forms[..forms.len() - usize::from(!may_send)], 1))
    }

    fn process(&mut self, number: usize) -> String {
        let starts =
            ["s = on a", "s = on b", "s = on n", "on n  on a  s = and n, a", "on a  on b  s = xor a, b"];
        let start = if number == 0 { "s = receive c" } else { starts.choose(&mut self.chance).unwrap() };
        self.ports = Vec::from_iter((number == 0 || start.contains("on n")).then(|| "s".to_owned()));
        let node = self.fill(
            &["xor s { p if ?, q }", "xor s { p if ?, q if ? }", "or s { p if ?, q if ? }", "p, q = and s"],
            1,
        );
        let effects: String = ["p", "q", "p, q", "r"].map(|after| self.effect(after, number > 0)).concat();
        format!("process P{number} {{ {start}\n{node}\nr = or q, p\n{effects}}}\n")
    }

    fn model(seed: u64) -> String {
        let mut own = Self { chance: Xoshiro256PlusPlus::seed_from_u64(seed), ports: Vec::new() };
        let processes: String = (0..3).map(|number| own.process(number)).collect();
        own.ports.clear();
        let forms = [
            "invariant ? or ? or x < 3\n",
            "invariant x < 2 or not lamp\n",
            "goal ? and ?\n",
            "invariant # < 3\n",
        ];
        let properties: String = (0..4).map(|_| own.fill(&forms, 1)).collect();
        let text = format!("{HEAD}{processes}process M {{ on m  write mode = m }}\n{properties}");
        if seed.is_multiple_of(2) {
            return text;
        }
        RICH.iter().fold(text, |text, (rich, plain)| text.replace(rich, plain))
    }
}

/// For each property, the fewest events that break it, or reach it if it is a goal.
fn distances(model: &FillModel) -> Vec<Option<usize>> {
    let (events, properties) = (model.events(EVENTS).unwrap(), &model.declarations.properties);
    let (mut found, mut seen, mut open) =
        (vec![None; properties.len()], HashSet::new(), VecDeque::from([(NetSimulator::new(model), 0)]));
    while let Some((simulator, distance)) = open.pop_front() {
        for (found, property) in found.iter_mut().zip(properties) {
            *found = found.or((simulator.holds(&property.condition) == property.is_goal).then_some(distance));
        }
        for event in &events {
            let mut next = simulator.clone();
            if next.perform(event) && seen.insert(next.marking().to_vec()) {
                open.push_back((next, distance + 1));
            }
        }
    }
    found
}

/// `STATEWALK_MODELS` asks for more.
#[test]
fn both_solvers_agree_with_exhaustive_simulation() {
    let (workspace, mut paths, mut proofs, mut open) = (TestWorkspace::new(), 0, 0, 0);
    for seed in 0..std::env::var("STATEWALK_MODELS").map_or(4, |count| count.parse().unwrap()) {
        let text = RandomModelWriter::model(seed);
        let expected = distances(&FillModel::read(&text).unwrap_or_else(|fault| panic!("{fault:?}\n{text}")));
        workspace.write("random.fill", &text);
        for solver in ["--solver=z3", "--solver=cvc5"] {
            let said =
                workspace.run(&["verify", "random.fill", solver, &format!("--depth={DEPTH}"), "--json"]);
            for (result, distance) in
                said.json(said.status.min(1))["results"].as_array().unwrap().iter().zip(&expected)
            {
                let [with_path, without] =
                    if result["kind"] == "goal" { ["proved", "violated"] } else { ["violated", "proved"] };
                let found =
                    (result["verdict"] == with_path).then(|| result["path"].as_array().unwrap().len());
                assert_eq!(
                    found,
                    distance.filter(|&distance| distance <= DEPTH),
                    "{solver}: {result:#}\n{text}"
                );
                assert!(result["verdict"] != without || distance.is_none(), "{solver}: {result:#}\n{text}");
                *if found.is_some() {
                    &mut paths
                } else if result["verdict"] == without {
                    &mut proofs
                } else {
                    &mut open
                } += 1;
            }
        }
    }
    println!("{paths} shortest paths, {proofs} proofs, {open} not settled");
    assert!(paths > open / 2 && proofs > open, "{paths} paths, {proofs} proofs, {open} open");
}
