//! What every driver must do, on its platform's guestbook.

use statewalk_ui::{
    Action, ActionResult, Driver, DriverError, Gesture, Handle, Role, Signal, Snapshot, Widget,
};

/// It would run in a shell, a page or a format string that took it for more than text.
const HOSTILE: &str = r#"<b>a'; touch x & "$(id)" `b` 100%s \n {x}"#;

pub struct GuestbookUser<'d> {
    pub driver: &'d mut dyn Driver,
    pub shown: Snapshot,
}

impl<'d> GuestbookUser<'d> {
    pub fn start(driver: &'d mut dyn Driver) -> Self {
        driver.reset().unwrap();
        Self { shown: driver.observe().unwrap(), driver }
    }

    #[track_caller]
    fn find(&self, name: &str) -> Handle {
        let found = self.shown.iter().rfind(|(_, widget)| widget.name == name && widget.is_control());
        found.unwrap_or_else(|| panic!("no {name:?} among {:#?}", self.shown.widgets())).0
    }

    #[track_caller]
    fn widget(&self, name: &str) -> &Widget {
        &self.shown[self.find(name)]
    }

    fn says(&self, text: &str) -> bool {
        self.shown.iter().any(|(_, widget)| widget.name == text)
    }

    pub fn attempt(&mut self, name: &str, gesture: Gesture) -> Result<ActionResult, DriverError> {
        let performed = self.driver.perform(&Action::on(self.find(name), gesture))?;
        self.shown = self.driver.observe()?;
        Ok(performed)
    }

    #[track_caller]
    pub fn act(&mut self, name: &str, gesture: Gesture) {
        assert_eq!(self.attempt(name, gesture), Ok(ActionResult::Done), "{name}");
    }
}

pub fn run(driver: &mut dyn Driver) {
    for check in [
        controls_have_roles_and_states,
        text_stays_text,
        a_dialog_is_modal,
        a_reset_forgets,
        a_failure_is_told,
        a_reset_forgets,
    ] {
        check(GuestbookUser::start(driver));
    }
}

fn controls_have_roles_and_states(mut user: GuestbookUser<'_>) {
    let roles = ["Name", "Subscribe", "Sign"].map(|name| user.widget(name).role);
    assert_eq!(roles, [Role::Textbox, Role::Checkbox, Role::Button]);
    assert!(user.driver.screenshot().unwrap().unwrap().starts_with(&[0xff, 0xd8]));
    let outline = user.driver.outline(user.find("Sign")).unwrap().unwrap();
    assert!(outline.iter().all(|share| (0.0..=1.0).contains(share)), "{outline:?}");
    for was in [false, true] {
        assert_eq!(user.widget("Subscribe").checked, Some(was));
        user.act("Subscribe", Gesture::Click);
    }
    assert!(user.widget("Remove").disabled);
    assert_eq!(user.attempt("Remove", Gesture::Click), Ok(ActionResult::Refused));
    assert_eq!(user.driver.perform(&Action::on(Handle(9999), Gesture::Click)), Ok(ActionResult::Refused));
}

fn text_stays_text(mut user: GuestbookUser<'_>) {
    for text in ["first", "", "second", HOSTILE] {
        user.act("Name", Gesture::typing(text));
        assert_eq!(user.widget("Name").value, text);
    }
    user.act("Sign", Gesture::Click);
    assert!(user.says(&format!("Signed by {HOSTILE}")), "{:#?}", user.shown.widgets());
    // Either it is typed, or the driver says that it cannot be.
    match user.attempt("Name", Gesture::typing("Zoë 你好")).unwrap() {
        ActionResult::Done => assert_eq!(user.widget("Name").value, "Zoë 你好"),
        ActionResult::Refused => {
            assert!(user.driver.signals().iter().any(|signal| matches!(signal, Signal::Limit { .. })))
        }
    }
}

fn sign(user: &mut GuestbookUser<'_>) {
    user.act("Name", Gesture::typing("Ada"));
    user.act("Sign", Gesture::Click);
}

fn a_dialog_is_modal(mut user: GuestbookUser<'_>) {
    sign(&mut user);
    user.act("Remove", Gesture::Click);
    assert_eq!(user.shown.modal().map(|dialog| user.shown[dialog].name.as_str()), Some("Remove all?"));
    let usable = user.shown.usable().filter(|(_, widget)| widget.role != Role::Backdrop);
    assert_eq!(usable.map(|(_, widget)| widget.name.as_str()).collect::<Vec<_>>(), ["Yes", "No"]);
    user.act("No", Gesture::Click);
    assert!(user.shown.modal().is_none() && user.says("Signed by Ada"));
    user.act("Remove", Gesture::Click);
    assert_eq!(user.driver.perform(&Action::global(user.shown.way_out())), Ok(ActionResult::Done));
    assert!(user.driver.observe().unwrap().modal().is_none());
}

fn a_reset_forgets(mut user: GuestbookUser<'_>) {
    let first = user.shown.clone();
    sign(&mut user);
    user.act("Remove", Gesture::Click);
    assert_eq!(GuestbookUser::start(user.driver).shown, first);
}

fn a_failure_is_told(mut user: GuestbookUser<'_>) {
    sign(&mut user);
    user.act("Subscribe", Gesture::Click);
    user.act("Remove", Gesture::Click);
    let is_thrown = |signal: &Signal| matches!(signal, Signal::Exception { message, .. } if message.ends_with("a subscriber has no entry"));
    assert!(!user.driver.signals().iter().any(is_thrown));
    let outcome = user.attempt("Yes", Gesture::Click);
    assert!(
        outcome == Err(DriverError::Crashed) || user.driver.signals().iter().any(is_thrown),
        "{outcome:?}"
    );
    user.driver.recover().unwrap();
}
