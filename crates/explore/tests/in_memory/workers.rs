//! Several workers on one server.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use statewalk_engine::{ReplayVerdict, Settings};
use statewalk_explore::ExploreSettings;
use statewalk_ui::{Gesture, ObservationCause, Role, Signal, StepPurpose, Widget};

use crate::runs::*;

const BUTTONS: usize = 60;

#[derive(Default)]
struct Server {
    presses: Vec<String>,
    requests_under_way: usize,
    /// Who has been told of the data since it was last restored.
    up_to_date: Vec<ThreadId>,
    /// How often it was restored during a request, or used by a page from before that.
    clashes: usize,
    restores: usize,

    is_published: bool,
}

#[derive(Clone, Default)]
struct Client(Arc<Mutex<Server>>);

impl InMemoryApp for Client {
    fn restart(&mut self) {
        self.0.lock().unwrap().up_to_date.push(thread::current().id());
    }

    fn show(&mut self) -> Vec<Widget> {
        let letters = |number: usize| [number / 26, number % 26].map(|index| char::from(b'a' + index as u8));
        let buttons = (0..BUTTONS).map(|number| button(1, &String::from_iter(letters(number))));
        let note = self.0.lock().unwrap().is_published.then(|| button(1, "Read"));
        [plain(1, Role::Heading, "Desk"), button(1, "Publish")]
            .into_iter()
            .chain(buttons)
            .chain(note)
            .collect()
    }

    fn click(&mut self, name: &str) -> StepReply {
        self.0.lock().unwrap().requests_under_way += 1;
        thread::sleep(Duration::from_millis(1));
        let mut server = self.0.lock().unwrap();
        server.requests_under_way -= 1;
        server.clashes += usize::from(!server.up_to_date.contains(&thread::current().id()));
        server.presses.push(name.to_owned());
        match name {
            "Publish" => {
                server.is_published = true;
                Ok(vec![Signal::Wrote { method: "POST".into(), url: "/note".into() }])
            }
            "Read" => throws("cannot read"),
            _ => Ok(Vec::new()),
        }
    }
}

fn restorer(client: &Client) -> statewalk_engine::ServerReset {
    let server = Arc::clone(&client.0);
    Box::new(move || {
        let mut server = server.lock().unwrap();
        server.clashes += server.requests_under_way;
        server.restores += 1;
        (server.up_to_date, server.is_published) = Default::default();
        Ok(())
    })
}

#[test]
fn workers_share_the_untried_moves_and_repeat_none() {
    let client = Client::default();
    let explored = run_together(
        client.clone(),
        None,
        &ExploreSettings {
            session: Settings { jobs: 3, ..Settings::default() },
            shrink: false,
            ..steps(50, 1)
        },
    );
    let entries = explored.trace.entries().map(|(entry, _)| entry);
    let is_click =
        |cause: &_| matches!(cause, ObservationCause::Act { action, .. } if action.gesture == Gesture::Click);
    let clicks: Vec<_> =
        entries.filter(|entry| entry.purpose == StepPurpose::Explore && is_click(&entry.cause)).collect();
    assert_eq!(clicks.iter().map(|entry| entry.worker).collect::<BTreeSet<_>>().len(), 3);
    // The later presses are those of confirming.
    let presses = &client.0.lock().unwrap().presses[..clicks.len()];
    assert!(presses.len() >= 45, "{presses:?}");
    assert_eq!(presses.iter().collect::<BTreeSet<_>>().len(), presses.len(), "{presses:?}");
}

#[test]
fn the_server_is_restored_under_no_ones_feet_and_findings_are_confirmed_alone() {
    for seed in 1..=4 {
        let client = Client::default();
        let settings = ExploreSettings {
            session: Settings { jobs: 3, seed, ..Settings::default() },
            ..steps(1500, seed)
        };
        let explored = run_together(client.clone(), Some(restorer(&client)), &settings);
        let records = explored.trace.entries().map(|(record, _)| record);
        let confirming = records.skip_while(|record| record.purpose == StepPurpose::Explore);
        assert!(confirming.clone().count() > 0 && confirming.clone().all(|record| record.worker == 0));
        let server = client.0.lock().unwrap();
        assert!(server.clashes == 0 && server.restores > 5, "{} in {}", server.clashes, server.restores);
        assert_eq!(
            said(explored.only_finding()),
            ["Click the \"Publish\" button", "Click the \"Read\" button"]
        );
        assert_eq!(verdict(Client::default(), explored.only_finding()), ReplayVerdict::Reproduced);
    }
}

/// "Total" fails for every client but the one that has pressed "Archive", until that one starts again.
#[derive(Clone, Default)]
struct Accounts {
    is_archived: Arc<Mutex<bool>>,
    has_archived: bool,
}

impl InMemoryApp for Accounts {
    fn restart(&mut self) {
        self.has_archived = false;
    }

    fn show(&mut self) -> Vec<Widget> {
        let total = Widget { disabled: self.has_archived, ..button(1, "Total") };
        vec![plain(1, Role::Heading, "Accounts"), button(1, "Archive"), total]
    }

    fn click(&mut self, name: &str) -> StepReply {
        thread::sleep(Duration::from_millis(1));
        let mut is_archived = self.is_archived.lock().unwrap();
        if name == "Total" {
            return if *is_archived { throws("no such account") } else { Ok(Vec::new()) };
        }
        (*is_archived, self.has_archived) = (true, true);
        Ok(vec![Signal::Wrote { method: "POST".into(), url: "/archive".into() }])
    }
}

#[test]
fn a_failure_that_another_workers_write_caused_gets_that_write_though_no_screen_shows_it() {
    for seed in 1..=8 {
        let accounts = Accounts::default();
        let is_archived = Arc::clone(&accounts.is_archived);
        let restore = Box::new(move || {
            *is_archived.lock().unwrap() = false;
            Ok(())
        });
        let settings = ExploreSettings {
            session: Settings { jobs: 3, seed, ..Settings::default() },
            fail_fast: true,
            ..steps(1500, seed)
        };
        let explored = run_together(accounts, Some(restore), &settings);
        let finding = explored.only_finding();
        assert_eq!(verdict(Accounts::default(), finding), ReplayVerdict::Reproduced, "{:?}", said(finding));
    }
}
