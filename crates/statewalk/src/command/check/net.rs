//! Formulas on the reachability graph of a place/transition net.

use std::path::Path;

use serde_json::{Map, json};
use statewalk_nets::petri::{Net, Reachability, Refusal};
use statewalk_ui::text::count;

use super::Formulas;
use super::file::lower;
use super::results::{self, Checked};
use crate::command::Answer;
use crate::source::Source;
use crate::{Error, formal_file};

pub fn check(file: &Path, given: &Formulas) -> Result<Answer, Error> {
    let net = formal_file::net(file)?;
    let graph = match Reachability::of(&net) {
        Ok(graph) => graph,
        Err(refusal) => return Ok(refused(file, &net, refusal)),
    };
    let [mut formulas, fairness] = given.sources();
    formulas.extend(formulas.is_empty().then(|| Source::new("formula", "AG !deadlock")));
    let (formulas, fairness) = lower([formulas, fairness], |leaf, text| graph.leaf(leaf, text))?;
    let describe = |before: Option<_>, state| {
        let (marking, fired) =
            (graph.marking(state), before.and_then(|before| graph.transition(before, state)));
        let tokens = net.places.iter().zip(&marking).filter(|(_, tokens)| **tokens > 0);
        let tokens: Map<_, _> = tokens.map(|(place, tokens)| (place.id.clone(), json!(tokens))).collect();
        let said =
            fired.map(|fired| format!("{} -> ", fired.name)).unwrap_or_default() + &net.describe(&marking);
        json!({ "marking": tokens, "edge": fired.map(|fired| &fired.id), "description": said })
    };
    let check = |(text, formula): (String, _)| {
        Checked::on_file(text, graph.structure.check(&formula, &fairness), describe)
    };
    let mut answer =
        results::answer(graph.size(), &formulas.into_iter().map(check).collect::<Vec<_>>(), false);
    let (dead, most) = (graph.dead.count_ones(..), graph.most_tokens);
    answer.text += &format!(
        "The graph has {} and {}, and a place holds {} at most.\n",
        count(graph.edges, "edge"),
        count(dead, "dead marking"),
        count(most as usize, "token")
    );
    (answer.json["edges"], answer.json["deadlocks"]) = (graph.edges.into(), dead.into());
    answer.json["most_tokens"] = most.into();
    Ok(answer)
}

fn refused(file: &Path, net: &Net, refusal: Refusal) -> Answer {
    let fired = |all: &[usize]| all.iter().map(|&own| net.transitions[own].name.as_str()).collect::<Vec<_>>();
    let error = |cause: String| Answer::from(Error::usage(format!("{}: {cause}", file.display())));
    match refusal {
        Refusal::Unbounded { places, start, pump } => {
            let places: Vec<_> = places.iter().map(|&place| net.places[place].name.as_str()).collect();
            let after = if start.is_empty() {
                String::new()
            } else {
                format!(", after {}", fired(&start).join(", "))
            };
            Answer {
                json: json!({ "unbounded": { "places": places, "start": fired(&start), "pump": fired(&pump) } }),
                ..error(format!(
                    "the net is unbounded: the tokens in \"{}\" grow with each firing of {}{after}",
                    places.join("\", \""),
                    fired(&pump).join(", ")
                ))
            }
        }
        Refusal::Overflow { place } => {
            error(format!("\"{}\" gets over {} tokens", net.places[place].name, u32::MAX))
        }
        Refusal::TooLarge { markings } => {
            error(format!("the net has over {markings} markings, whose graph fills 3 GB"))
        }
    }
}
