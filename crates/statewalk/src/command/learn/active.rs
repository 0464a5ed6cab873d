//! `learn --active`: a Mealy machine by L* or L#.

use std::path::Path;

use serde_json::{Value, json};
use statewalk_learn::active::{Algorithm, Dialogue, Oracle, Outcome, Settings, Shortcuts, Stop};
use statewalk_ui::text::count;

use super::arguments::{Asking, OracleName};
use super::system::{self, Kind};
use super::{Learn, deliver, size, text};
use crate::Error;
use crate::command::Answer;

const WP_DEPTH: u8 = 2;

pub fn learn(flags: &Learn, algorithm: Algorithm, config: Option<&Path>) -> Result<Answer, Error> {
    let asking = &flags.asking;
    let outcome = system::with(flags, config, Vec::new(), |system, kind| {
        let most_states = asking.max_states.unwrap_or(if matches!(kind, Kind::App) { 50 } else { 1000 });
        let (oracle, shortcuts) = (oracle(asking, kind, flags.seed)?, shortcuts(asking, system.inputs())?);
        Ok(statewalk_learn::active::learn(system, Settings { algorithm, oracle, shortcuts, most_states }))
    })?;
    let Outcome { machine, stop, queries, steps, rounds } = outcome;
    let cost = format!(
        "{queries} {}, {}",
        if queries == 1 { "query" } else { "queries" },
        count(steps as usize, "step")
    );
    let json =
        json!({ "algorithm": algorithm.to_string(), "queries": queries, "steps": steps, "rounds": rounds });
    let mut answer = Answer::fine(String::new(), json);
    match &stop {
        Some(Stop::Nondeterministic(first, second)) => {
            let hint = "Leave what varies out of the output, or make the reset complete.";
            answer.text = text([format!("The same inputs gave two answers, after {cost}. {hint}")]);
            add_dialogues(&mut answer, "nondeterministic", [("first", first), ("second", second)]);
            answer.found_fault = true;
            return Ok(answer);
        }
        Some(Stop::WrongShortcut(seen, declared)) => {
            add_dialogues(&mut answer, "contradiction", [("seen", seen), ("declared", declared)]);
            return Ok(Answer { error: stop.map(system::error), ..answer });
        }
        _ => {}
    }
    answer.json["complete"] = stop.is_none().into();
    if let Some(machine) = &machine {
        let diagram = machine.diagram();
        let doubt = if stop.is_some() { " This hypothesis has not passed the oracle." } else { "" };
        answer.text = text([format!("{algorithm}: {}, after {cost}.{doubt}", size(&diagram))]);
        (answer.json["states"], answer.json["transitions"]) =
            (machine.states().into(), diagram.links.len().into());
        answer.json["inputs"] = json!(machine.inputs);
        let mark = asking.iots.as_deref().filter(|mark| !mark.is_empty());
        deliver(
            &mut answer,
            &mark.map_or(diagram.clone(), |mark| diagram.with_single_messages(mark)),
            flags,
        )?;
    }
    answer.error = match stop {
        Some(Stop::Time) if machine.is_some() => None,
        Some(Stop::Time) => Some(Error::usage(
            "the time was up before the first hypothesis; give more --time, or fewer inputs",
        )),
        Some(stop @ Stop::TooLarge(_)) => {
            Some(Error::usage(format!("{stop}; leave what counts out of its output, or raise --max-states")))
        }
        other => other.map(system::error),
    };
    Ok(answer)
}

fn add_dialogues(answer: &mut Answer, key: &str, dialogues: [(&str, &Dialogue); 2]) {
    for (name, dialogue) in dialogues {
        let steps =
            (1..).zip(dialogue).map(|(number, (input, output))| format!("  {number}. {input} -> {output}"));
        answer.text += &text([format!("{name}:")].into_iter().chain(steps));
        answer.json[key][name] = dialogue
            .iter()
            .map(|(input, output)| json!({ "input": input, "output": output }))
            .collect::<Value>();
    }
}

fn oracle<'m>(asking: &Asking, kind: Kind<'m>, seed: u64) -> Result<Oracle<'m>, Error> {
    // As many as take some seconds on a system of that speed.
    let tests = asking.tests.unwrap_or(match kind {
        Kind::File(machine) => (3 * machine.inputs.len().pow(2)).clamp(500, 2000) as u32,
        Kind::Command(true) => 100,
        Kind::Command(false) | Kind::App => 5,
    });
    Ok(match (asking.oracle, kind) {
        (None | Some(OracleName::Perfect), Kind::File(machine)) => Oracle::Perfect(machine),
        (Some(OracleName::Perfect), _) => {
            return Err(Error::usage(
                "only a machine in a .dot file has a perfect oracle; take wp or random-wp",
            ));
        }
        (Some(OracleName::Wp), _) => Oracle::Wp { depth: asking.depth.unwrap_or(WP_DEPTH).into() },
        (None | Some(OracleName::RandomWp), _) => Oracle::RandomWp { tests: tests as usize, seed },
    })
}

fn shortcuts(asking: &Asking, inputs: &[String]) -> Result<Shortcuts, Error> {
    let words = |list: &String| {
        let words: Vec<_> =
            list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        if words.len() < 2 {
            Err(Error::usage(format!("{list:?} needs two words or more, parted by commas")))
        } else {
            Ok(words)
        }
    };
    let group = |word: String| {
        let is_whole = inputs.contains(&word);
        let fits =
            |input: &usize| if is_whole { inputs[*input] == word } else { inputs[*input].contains(&word) };
        let group: Vec<_> = (0..inputs.len()).filter(fits).collect();
        if group.is_empty() {
            Err(Error::usage(format!("no input has {word:?} in its name")))
        } else {
            Ok(group)
        }
    };
    let independent = asking.independent.iter().map(|list| words(list)?.into_iter().map(group).collect());
    let independent = independent.collect::<Result<Vec<_>, Error>>()?;
    let symmetric = asking.symmetric.iter().map(words).collect::<Result<Vec<_>, _>>()?;
    Shortcuts::new(inputs, &independent, &symmetric).map_err(|fault| Error::usage(fault.message))
}
