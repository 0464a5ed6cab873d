//! Turns the steps that several tests share into functions, which are named after their task.

use std::collections::HashMap;

use itertools::Itertools;
use statewalk_ui::WindowKind;
use statewalk_ui::text::{capitalised, words};

use super::body::{StepGroup, TestBody, step_groups};
use super::fixtures::TAKES_PAGE;
use super::literals::JsLiterals;
use super::{PlaywrightTest, block};
use crate::TypedWords;

pub struct SharedTask {
    pub name: String,
    pub code: String,
}

/// Neighbouring steps of one test with one task.
struct TaskUse {
    /// Its steps and the checks between them, as the test has them.
    lines: Vec<String>,
    /// The checks after its last step.
    checks: Vec<String>,
    /// The same as a function would have it, if it may be one.
    function: Option<TaskFunction>,
}

struct TaskFunction {
    name: String,
    parameters: Vec<String>,
    arguments: Vec<String>,
    lines: Vec<String>,
    /// For each of the checks, its wording in the function, unless it must stay in the test.
    checks: Vec<Option<String>>,
}

/// As in `createContact`. A name may be in any script, and has no digit at its start.
fn identifier(text: &str) -> String {
    let parts = words(text).map(|word| {
        word.chars().filter(|c| c.is_alphabetic() || c.is_ascii_digit()).collect::<String>().to_lowercase()
    });
    let name: String =
        parts.enumerate().map(|(place, word)| if place == 0 { word } else { capitalised(&word) }).collect();
    name.trim_start_matches(|c: char| !c.is_alphabetic()).to_owned()
}

/// Names the variable of each made-up word after what it is the key of, as the task that first types it says.
fn variables(script: &PlaywrightTest) -> Vec<(String, String)> {
    let mut counts = HashMap::<String, usize>::new();
    let variable = |word: &String| {
        let typing = script
            .stops
            .iter()
            .find(|stop| stop.step.as_ref().is_some_and(|taken| taken.step.to_string().contains(word)));
        let noun = typing.and_then(|stop| stop.task.strip_prefix("create ")).unwrap_or_default();
        let name = identifier(&format!("{} key", noun.trim_end_matches(" with details")));
        let count = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        (word.clone(), if count == 1 { name } else { format!("{name}{count}") })
    };
    script.words.iter().map(variable).collect()
}

/// The steps as a function of the keys that they use. One with a popup or a count needs variables of the test's.
fn as_function(groups: &[StepGroup<'_>], keys: &[(String, String)]) -> Option<TaskFunction> {
    let name = Some(identifier(&groups[0].stops[0].task)).filter(|name| name.contains(char::is_uppercase))?;
    let stops = groups.iter().flat_map(|group| group.stops);
    if stops.clone().any(|stop| stop.popups > 0 || stop.window == WindowKind::Popup) || groups[0].popups > 0 {
        return None;
    }
    let said = stops
        .filter_map(|stop| Some(format!("{:?}", stop.step.as_ref()?.step)))
        .join(" ")
        .replace("fresh: Some(\"", "\0");
    let with_prefix = |word: &String| {
        let count = |text: &str| said.matches(text).count();
        let mut keys = TypedWords::PREFIXES.into_iter().map(|prefix| format!("{prefix}{word}"));
        keys.find(|key| count(key) + count(&format!("\0{word}")) == count(word)).unwrap_or(word.clone())
    };
    let used =
        keys.iter().map(|(word, _)| word).filter(|word| said.contains(*word)).map(with_prefix).collect_vec();
    let parameter = |place: usize| match used.len() - place {
        1 => "key".to_owned(),
        2 => "parentKey".to_owned(),
        _ => format!("parentKey{}", place + 1),
    };
    let own = used.iter().enumerate().map(|(place, key)| (key.clone(), parameter(place))).collect_vec();
    let (lines, checks) = TestBody::new(&own).write(groups);
    let has_other_key = |line: &String| keys.iter().any(|(word, _)| line.contains(word));
    let is_movable = |line: &String| !has_other_key(line) && !line.contains("numberIn(");
    let is_closed = lines.iter().all(is_movable);
    // What a field holds is what a test is about, so that check stays in the test.
    let only_waits = |check: &String| {
        ["toHaveValue(", "toBeChecked(", "toContainText("].iter().all(|it| !check.contains(it))
    };
    (is_closed && lines.len() + checks.len() > 1).then(|| TaskFunction {
        name,
        arguments: used.iter().map(|key| JsLiterals(keys).text(key)).collect(),
        parameters: own.into_iter().map(|(_, parameter)| parameter).collect(),
        lines,
        checks: checks.into_iter().map(|check| Some(check).filter(is_movable).filter(only_waits)).collect(),
    })
}

/// The lines before a test's steps, the steps by their tasks, and the lines after them.
fn task_uses(script: &PlaywrightTest) -> (Vec<String>, Vec<TaskUse>, Vec<String>) {
    let (keys, groups) = (variables(script), step_groups(script));
    let mut body = TestBody::new(&keys);
    let tasks = groups.chunk_by(|one, other| one.stops[0].task == other.stops[0].task);
    let task_use = |groups: &[StepGroup<'_>]| {
        let (lines, checks) = body.write(groups);
        TaskUse { lines, checks, function: as_function(groups, &keys) }
    };
    let uses = tasks.map(task_use).collect();
    (
        keys.iter().map(|(_, variable)| format!("const {variable} = uniqueKey();")).collect(),
        uses,
        body.ending(script),
    )
}

/// Returns the body of each test, and the functions that they call. A task gets one function, for its commonest steps.
pub fn share_tasks(scripts: &[PlaywrightTest]) -> (Vec<Vec<String>>, Vec<SharedTask>) {
    let tests = scripts.iter().map(task_uses).collect_vec();
    let functions = tests.iter().flat_map(|(_, uses, _)| uses).filter_map(|each| each.function.as_ref());
    let mut shared = HashMap::new();
    for (name, all) in functions.into_group_map_by(|function| &function.name) {
        let variants = all.into_iter().into_group_map_by(|function| &function.lines);
        if let Some((_, alike)) = variants
            .into_iter()
            .max_by_key(|(lines, alike)| (alike.len(), *lines))
            .filter(|(_, alike)| alike.len() > 1)
        {
            let is_common =
                |check: &&String| alike.iter().all(|other| other.checks.iter().flatten().contains(check));
            shared.insert(
                name,
                (alike[0], alike[0].checks.iter().flatten().filter(is_common).cloned().collect_vec()),
            );
        }
    }
    let written = |each: &TaskUse, is_last: bool| {
        let called = each
            .function
            .as_ref()
            .and_then(|own| Some((own, shared.get(&own.name).filter(|(it, _)| it.lines == own.lines)?)));
        let Some((own, (_, common))) = called else { return [&each.lines[..], &each.checks].concat() };
        let call =
            format!("await {}({});", own.name, ["page".to_owned()].iter().chain(&own.arguments).join(", "));
        let left = each
            .checks
            .iter()
            .zip(&own.checks)
            .filter(|(_, moved)| moved.as_ref().is_none_or(|it| !common.contains(it)));
        let left = left.map(|(check, _)| check.clone()).collect_vec();
        // A test ends with what it is to show, even if the function has checked that too.
        [vec![call], if is_last && left.is_empty() { each.checks.clone() } else { left }].concat()
    };
    let bodies = tests.iter().map(|(opening, uses, ending)| {
        let steps = uses.iter().enumerate().flat_map(|(place, each)| written(each, place + 1 == uses.len()));
        in_paragraphs(opening.iter().cloned().chain(steps).chain(ending.iter().cloned()))
    });
    let tasks = shared
        .iter()
        .sorted_by_key(|(name, _)| **name)
        .map(|(_, (function, checks))| declared(function, checks));
    (bodies.collect(), tasks.collect())
}

/// Puts a blank line between the checks of one step and the next step.
fn in_paragraphs(lines: impl Iterator<Item = String>) -> Vec<String> {
    let (mut all, is_check) =
        (Vec::<String>::new(), |line: &str| line.starts_with("await expect") || line.starts_with("// "));
    for line in lines {
        if all.last().is_some_and(|last| is_check(last)) && !is_check(&line) {
            all.push(String::new());
        }
        all.push(line);
    }
    all
}

fn declared(function: &TaskFunction, checks: &[String]) -> SharedTask {
    let TaskFunction { name, parameters, lines, .. } = function;
    let types: String =
        parameters.iter().map(|parameter| format!(" * @param {{string}} {parameter}\n")).collect();
    let comment = if types.is_empty() {
        format!("/** {TAKES_PAGE} */")
    } else {
        format!("/**\n * {TAKES_PAGE}\n{types} */")
    };
    let head = format!(
        "{comment}\nexport async function {name}({}) ",
        ["page".to_owned()].iter().chain(parameters).join(", ")
    );
    SharedTask { name: name.clone(), code: block(&head, &[lines, checks].concat(), "}") }
}
