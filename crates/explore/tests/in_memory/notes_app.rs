//! An app with an account, whose server keeps what is done to it.

use statewalk_engine::{Account, EngineError, ReplayVerdict, Settings};
use statewalk_explore::ExploreSettings;
use statewalk_ui::{Role, Signal, Widget};

use crate::runs::*;

const PASSWORD: &str = "correct-horse";

#[derive(Default)]
struct Notes {
    /// A session lasts this many presses.
    expiry: Option<u32>,
    notes: Vec<String>,
    sign_ins: u32,
    account_harmed: bool,
    client: Client,
}

#[derive(Default)]
struct Client {
    /// The presses since signing in.
    session: Option<u32>,
    on_profile: bool,
    typed: [String; 2],
}

impl InMemoryApp for Notes {
    fn restart(&mut self) {
        self.client = Client::default();
    }

    fn show(&mut self) -> Vec<Widget> {
        let [first, second] = &self.client.typed;
        let page = |title, fields: Vec<Widget>, send| {
            let top = vec![plain(1, Role::Heading, title), plain(1, Role::Form, "")];
            [top, fields, vec![Widget { submits: true, ..button(2, send) }]].concat()
        };
        if self.client.session.is_none() {
            return page(
                "Welcome",
                vec![field(2, "Username", "text", first), field(2, "Password", "password", second)],
                "Log in",
            );
        }
        let menu = vec![
            plain(1, Role::Navigation, ""),
            button(2, "Notes"),
            button(2, "Profile"),
            button(2, "Log out"),
        ];
        if self.client.on_profile {
            let form =
                page("Your profile", vec![field(2, "New password", "password", second)], "Change password");
            let rest =
                vec![plain(1, Role::Text, &format!("You chose {PASSWORD}")), button(1, "Delete my account")];
            return [menu, form, rest].concat();
        }
        let rows = self
            .notes
            .iter()
            .flat_map(|note| [plain(2, Role::Row, ""), plain(3, Role::Text, note), button(3, "Share")]);
        [
            menu,
            page("Notes", vec![field(2, "Title", "text", first)], "Add"),
            vec![plain(1, Role::List, "")],
            rows.collect(),
        ]
        .concat()
    }

    fn click(&mut self, name: &str) -> StepReply {
        let [first, second] = std::mem::take(&mut self.client.typed);
        let goes_on = |presses: &u32| self.expiry.is_none_or(|expiry| *presses < expiry);
        self.client.session = self.client.session.map(|presses| presses + 1).filter(goes_on);
        match name {
            "Log in" if first == "ada" && second == PASSWORD => {
                self.client.session = Some(0);
                self.sign_ins += 1;
            }
            _ if self.client.session.is_none() => {}
            "Log out" => self.restart(),
            "Notes" | "Profile" => self.client.on_profile = name == "Profile",
            "Add" if !first.is_empty() => {
                self.notes.push(first);
                return Ok(vec![Signal::Wrote { method: "POST".into(), url: "/notes".into() }]);
            }
            "Share" => return throws("cannot share"),
            "Change password" | "Delete my account" => self.account_harmed = true,
            _ => {}
        }
        Ok(Vec::new())
    }

    fn enter(&mut self, field: &str, text: &str) {
        text.clone_into(&mut self.client.typed[usize::from(field.contains("assword"))]);
    }
}

fn as_ada(password: &str, seed: u64) -> ExploreSettings {
    let account = Account { username: "ada".into(), password: password.into(), steps: Vec::new() };
    ExploreSettings {
        session: Settings { account: Some(account), seed, ..Settings::default() },
        ..steps(300, seed)
    }
}

#[test]
fn a_path_keeps_the_steps_that_made_its_data() {
    for seed in 1..=12 {
        let explored = run(Notes::default(), &as_ada(PASSWORD, seed));
        let finding = explored.only_finding();
        assert_eq!(finding.steps.len(), 3, "{:#?}", said(finding));
        let replayed = replayed_with(Notes::default(), &as_ada(PASSWORD, 99).session, finding);
        assert_eq!(
            (replayed, finding.needs_data),
            (ReplayVerdict::Reproduced, false),
            "{:#?}",
            finding.steps
        );
    }
}

#[test]
fn it_signs_in_again_whenever_the_session_ends() {
    let explored = run(Notes { expiry: Some(8), ..Notes::default() }, &as_ada(PASSWORD, 1));
    assert!(explored.result.is_ok() && explored.program.sign_ins > 15, "{}", explored.program.sign_ins);
    assert_eq!(explored.model.steps, 300);
}

#[test]
fn the_account_is_left_alone_and_its_password_is_not_stored() {
    let explored = run(Notes::default(), &as_ada(PASSWORD, 1));
    assert!(explored.model.screens.values().any(|screen| screen.name == "Your profile"));
    assert!(!explored.program.account_harmed);
    assert!(explored.text().contains("You chose") && !explored.text().contains(PASSWORD));
}

#[test]
fn a_wrong_password_ends_the_run_at_once() {
    let explored = run(Notes::default(), &as_ada("wrong-horse", 1));
    assert!(matches!(explored.result, Err(EngineError::SignIn(_))) && explored.model.steps == 0);
}
