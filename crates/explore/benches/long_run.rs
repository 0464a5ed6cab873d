//! What a step costs early and late in a long run, on an app in memory, and the most memory that the run and
//! the rebuilding of its model take.

#[allow(dead_code)]
#[path = "../tests/in_memory/runs.rs"]
mod runs;

use std::collections::HashMap;
use std::process::ExitCode;
use std::time::Instant;

use statewalk_explore::ExploreSettings;
use statewalk_ui::{Abilities, Role, Signal, Widget};

use runs::{InMemoryApp, StepReply, button, field, plain, steps};

const PAGES: usize = 400;
/// A step is timed as the mean of this many around it.
const WINDOW: usize = 4000;
const MARKS: [usize; 2] = [10_000, 100_000];
const MOST_SLOWDOWN: f64 = 2.0;
const MOST_MEGABYTES: usize = 300;

/// Pages that link to each other, each with boxes to tick and notes that the server keeps.
#[derive(Default)]
struct Handbook {
    page: usize,
    ticked: [bool; 4],
    typed: String,
    notes: HashMap<usize, Vec<String>>,
}

fn title(page: usize) -> String {
    [page / 26, page % 26].map(|index| char::from(b'a' + index as u8)).iter().collect()
}

impl Handbook {
    fn links(&self) -> impl Iterator<Item = usize> {
        (1..=6).map(|nth| (self.page * 7 + nth * nth) % PAGES).chain([0])
    }
}

impl InMemoryApp for Handbook {
    fn restart(&mut self) {
        (self.page, self.ticked, self.typed) = Default::default();
    }

    fn show(&mut self) -> Vec<Widget> {
        let here = title(self.page);
        let links = self.links().map(|page| Widget::new(2, Role::Link, &title(page), Abilities::CLICK));
        let boxes =
            ["North", "East", "South", "West"].into_iter().zip(self.ticked).map(|(name, ticked)| Widget {
                checked: Some(ticked),
                ..Widget::new(1, Role::Checkbox, &format!("{name} of {here}"), Abilities::CLICK)
            });
        let send = Widget { submits: true, ..button(2, "Add") };
        let form =
            [plain(1, Role::Form, ""), field(2, &format!("Note on {here}"), "text", &self.typed), send];
        let notes = self.notes.get(&self.page).into_iter().flatten().rev().take(5);
        let rows =
            notes.flat_map(|note| [plain(1, Role::Row, ""), plain(2, Role::Text, note), button(2, "Delete")]);
        let top = [plain(1, Role::Heading, &here), plain(1, Role::Navigation, "")];
        top.into_iter().chain(links).chain(boxes).chain(form).chain(rows).collect()
    }

    fn click(&mut self, name: &str) -> StepReply {
        let notes = self.notes.entry(self.page).or_default();
        match name {
            "Add" => notes.push(std::mem::take(&mut self.typed)),
            "Delete" => drop(notes.pop()),
            _ => {
                let linked = self.links().find(|&page| title(page) == name);
                match linked {
                    Some(page) => (self.page, self.ticked) = (page, Default::default()),
                    None => self.ticked["NESW".find(&name[..1]).unwrap_or(0)] ^= true,
                }
                return Ok(Vec::new());
            }
        }
        Ok(vec![Signal::Wrote { method: "POST".into(), url: "/notes".into() }])
    }

    fn enter(&mut self, _: &str, text: &str) {
        text.clone_into(&mut self.typed);
    }
}

fn peak_megabytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<usize>().ok()? / 1024)
}

fn main() -> ExitCode {
    let last = MARKS[1] + WINDOW / 2;
    let mut times = Vec::new();
    let settings = ExploreSettings { shrink: false, ..steps(last, 1) };
    let explored = runs::run_watched(Handbook::default(), &settings, &mut |progress| {
        times.resize(progress.steps + 1, Instant::now())
    });
    assert_eq!(explored.model.steps, last, "the run ended early");
    let costs =
        MARKS.map(|mark| (times[mark + WINDOW / 2] - times[mark - WINDOW / 2]).as_secs_f64() / WINDOW as f64);
    let (slowdown, megabytes) = (costs[1] / costs[0], peak_megabytes());
    println!("{} screens, {} states", explored.model.screens.len(), explored.model.states.len());
    for (mark, cost) in MARKS.into_iter().zip(costs) {
        println!("a step at {mark}: {:.0} µs", cost * 1e6);
    }
    println!(
        "{slowdown:.2} times as much; at most {} MB",
        megabytes.map_or("?".to_owned(), |size| size.to_string())
    );
    ExitCode::from(u8::from(slowdown > MOST_SLOWDOWN || megabytes > Some(MOST_MEGABYTES)))
}
