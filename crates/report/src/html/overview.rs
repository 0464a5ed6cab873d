//! How a run's knowledge grew, and what it left alone.

use statewalk_model::{Moment, Usage};
use statewalk_ui::Stop;

use super::name;
use crate::Account;

/// A curve is drawn in a box of this size, with at most a point for each unit of its width.
const BOX: (f64, f64) = (300.0, 80.0);
const MOST_LISTED: usize = 60;

pub struct Curve {
    pub title: &'static str,
    pub value: String,
    /// For an SVG polyline. What was not measured has none.
    pub points: String,
}

pub struct Omission {
    pub title: &'static str,
    pub reason: &'static str,
    pub count: usize,
    /// Each control's kind and name, and the number and name of its screen.
    pub controls: Vec<(&'static str, String, usize, String)>,
}

pub struct Overview {
    pub curves: [Curve; 3],
    pub omissions: Vec<Omission>,
}

fn points(account: &Account, measure: fn(&Moment) -> usize) -> String {
    let moments = &account.survey.tally.moments;
    let last = moments.last().copied().unwrap_or_default();
    let (time, most) =
        (last.ms.max(account.time.as_millis() as u64).max(1) as f64, measure(&last).max(1) as f64);
    let mut points = vec![(0, BOX.1 as u32)];
    for moment in moments.iter().chain([&Moment { ms: time as u64, ..last }]) {
        let point = (
            (moment.ms as f64 / time * BOX.0) as u32,
            (BOX.1 * (1.0 - measure(moment) as f64 / most)) as u32,
        );
        let before = points[points.len() - 1];
        if before.0 == point.0 && points.len() > 1 {
            points.pop();
        } else {
            points.push((point.0, before.1));
        }
        points.push(point);
    }
    points.dedup();
    points.iter().map(|(x, y)| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
}

impl Overview {
    pub fn of(account: &Account) -> Self {
        let (model, tally) = (&account.survey.model, &account.survey.tally);
        let last = tally.moments.last().copied().unwrap_or_default();
        let code = account
            .coverage
            .as_ref()
            .map(|coverage| format!("{}%", 100 * coverage.lines_run() / coverage.lines().max(1)));
        let curves = [
            Curve {
                title: "Screens",
                value: last.screens.to_string(),
                points: points(account, |moment| moment.screens),
            },
            Curve {
                title: "Events tried",
                value: last.events.to_string(),
                points: points(account, |moment| moment.events),
            },
            Curve {
                title: "Code run",
                points: code.iter().map(|_| points(account, |moment| moment.code)).collect(),
                value: code.unwrap_or("–".to_owned()),
            },
        ];
        let untried = match account.stopped {
            Stop::Time => ("Out of time", "The time was up before these were tried."),
            Stop::Exhausted => {
                ("Passed over", "These were like others that were tried, or could not be reached again.")
            }
            _ => ("Not reached", "Exploring stopped before these were tried."),
        };
        let kinds = [
            (Usage::Untried, untried),
            (Usage::Avoided, ("Avoided", "An avoid rule, or the guard of the account, forbids these.")),
            (Usage::OutOfScope, ("Out of scope", "These lead out of the app.")),
            (Usage::NeverEnabled, ("Never enabled", "These were disabled whenever they were seen.")),
        ];
        let omissions = kinds.into_iter().map(|(usage, (title, reason))| {
            let controls = tally.controls.values().filter(|control| control.usage == usage);
            let screen = |control: &statewalk_model::Control| &model.screens[&control.screen];
            let mut controls: Vec<_> = controls
                .map(|each| {
                    (each.role.noun(), name(&each.name), screen(each).number, name(&screen(each).name))
                })
                .collect();
            controls.sort_by(|a, b| (a.1.is_empty(), a.2, &a.1).cmp(&(b.1.is_empty(), b.2, &b.1)));
            Omission {
                title,
                reason,
                count: controls.len(),
                controls: controls.into_iter().take(MOST_LISTED).collect(),
            }
        });
        Self { curves, omissions: omissions.filter(|omission| omission.count > 0).collect() }
    }
}
