//! What the simulated phone shows, and what input does to it. Around the guestbook it has a launcher, a permission
//! prompt, another app, and a keyboard that covers all but the field.

use std::collections::HashSet;

use quick_xml::escape::escape;

use super::PACKAGE;
use crate::{Guestbook, GuestbookPart, PartKind};

const ROW: usize = 150;
const DIALOG_TOP: usize = 600;

#[derive(Clone, Copy, Default, PartialEq)]
enum ForegroundApp {
    #[default]
    Launcher,
    App,
    Prompt,
    Browser,
}

#[derive(Default)]
pub struct PhoneSystem {
    pub history: HashSet<&'static str>,
    app: Guestbook,
    front: ForegroundApp,
    may_use_camera: bool,
    is_typing: bool,
    /// How many characters of the field come after the caret.
    after_caret: usize,
    log: String,
}

fn node(class: &str, package: &str, rest: &str, [top, bottom]: [usize; 2], inner: &str) -> String {
    format!(
        r#"<node class="android.{class}" package="{package}" {rest} bounds="[0,{top}][1080,{bottom}]">{inner}</node>"#
    )
}

impl PhoneSystem {
    /// With its package and its top.
    fn window(&self) -> (&'static str, usize, Vec<GuestbookPart>) {
        let buttons = |names: &[&str]| {
            names.iter().map(|name| GuestbookPart::new(PartKind::Button, name)).collect::<Vec<_>>()
        };
        match (self.front, self.app.dialog()) {
            (ForegroundApp::Launcher, _) => ("com.android.launcher3", 0, buttons(&["Settings"])),
            (ForegroundApp::Browser, _) => ("org.example.browser", 0, buttons(&["Buy"])),
            (ForegroundApp::Prompt, _) => {
                ("com.android.permissioncontroller", DIALOG_TOP, buttons(&["Allow", "Deny"]))
            }
            (ForegroundApp::App, Some(dialog)) => (PACKAGE, DIALOG_TOP, dialog),
            (ForegroundApp::App, None) => {
                let camera = if self.may_use_camera { "Shoot" } else { "Photo" };
                (PACKAGE, 0, [self.app.parts(), buttons(&[camera, "Website"])].concat())
            }
        }
    }

    /// A button is built as Compose builds it.
    fn dump(&self) -> String {
        let (package, top, parts) = self.window();
        let (typed, is_ticked) = (escape(&self.app.name), self.app.subscribes);
        let nodes = parts.iter().enumerate().map(|(row, GuestbookPart { kind, name, is_enabled })| {
            let (place, name) = ([top + row * ROW, top + (row + 1) * ROW], escape(name));
            let own = |class: &str, rest: &str, inner: &str| node(class, package, rest, place, inner);
            let text = |holds: bool| {
                let rest = format!(r#"text="{name}" clickable="false" long-clickable="{holds}""#);
                own("widget.TextView", &rest, "")
            };
            match kind {
                PartKind::Field => {
                    own("widget.EditText", &format!(r#"hint="{name}" text="{typed}" clickable="true""#), "")
                }
                PartKind::Box => {
                    let rest =
                        format!(r#"text="{name}" clickable="true" checkable="true" checked="{is_ticked}""#);
                    own("widget.CheckBox", &rest, "")
                }
                PartKind::Text => text(name.starts_with("Signed")),
                PartKind::Button => {
                    let id = if name == "Deny" { "android:id/permission_deny_button" } else { "" };
                    let rest = format!(r#"clickable="true" enabled="{is_enabled}" resource-id="{id}""#);
                    let inner = text(false) + &own("widget.Button", r#"clickable="false""#, "");
                    own("view.View", &rest, &inner)
                }
            }
        });
        let place = [top, if top == 0 { 1920 } else { top + parts.len() * ROW }];
        let window =
            node("widget.FrameLayout", package, r#"clickable="false""#, place, &nodes.collect::<String>());
        format!(
            "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation=\"0\">{window}</hierarchy>"
        )
    }

    pub fn files(&self) -> [(&'static str, Vec<u8>); 5] {
        let activity = format!("{}/.MainActivity", self.window().0);
        [
            ("dump", self.dump().into()),
            ("activity", format!("  mResumedActivity: ActivityRecord{{1a u0 {activity} t7}}\n").into()),
            ("input_method", format!("  mInputShown={}\n", self.is_typing).into()),
            ("log", self.log.clone().into()),
            ("screen", Guestbook::picture()),
        ]
    }

    pub fn obey(&mut self, call: &[&str]) {
        match *call {
            ["start"] => self.front = ForegroundApp::App,
            ["clear"] => {
                *self = Self { history: self.history.clone(), log: self.log.clone(), ..Self::default() }
            }
            ["forget"] => self.log.clear(),
            ["tap", _, y] => self.tap(y.parse().unwrap()),
            ["swipe", x, y, to_x, to_y, _] if (x, y) == (to_x, to_y) => _ = self.history.insert("held"),
            ["swipe", _, _, _, _, _] => {}
            ["text", text] if self.is_typing => self.app.name += &text.replace("%s", " "),
            ["keyevent", ref keys @ ..] => {
                keys.iter().for_each(|key| self.press(key.trim_start_matches("KEYCODE_")))
            }
            ["user_rotation", "1"] => drop(self.history.insert("rotated")),
            _ => {}
        }
    }

    fn press(&mut self, key: &str) {
        match (key, self.front) {
            // The caret is in the middle, as at the end of the first of two lines.
            ("MOVE_END", _) => self.after_caret = self.app.name.len() / 2,
            ("67", _) if self.is_typing && self.app.name.len() > self.after_caret => {
                self.app.name.remove(self.app.name.len() - self.after_caret - 1);
            }
            ("112", _) if self.is_typing && self.after_caret > 0 => {
                self.app.name.remove(self.app.name.len() - self.after_caret);
                self.after_caret -= 1;
            }
            ("BACK", _) if self.is_typing => self.is_typing = false,
            ("BACK", ForegroundApp::Prompt | ForegroundApp::Browser) => self.front = ForegroundApp::App,
            ("BACK", ForegroundApp::App) if self.app.is_asking => self.app.press("No"),
            ("BACK", _) => self.front = ForegroundApp::Launcher,
            ("HOME", _) => (self.front, _) = (ForegroundApp::Launcher, self.history.insert("paused")),
            _ => {}
        }
    }

    fn tap(&mut self, y: usize) {
        let (_, top, parts) = self.window();
        let part = if self.is_typing { None } else { y.checked_sub(top).and_then(|y| parts.get(y / ROW)) };
        match part.map_or("", |part| &part.name) {
            "Name" => self.is_typing = true,
            "Photo" => self.front = ForegroundApp::Prompt,
            "Website" => self.front = ForegroundApp::Browser,
            answer @ ("Allow" | "Deny") => {
                (self.front, self.may_use_camera) = (ForegroundApp::App, answer == "Allow")
            }
            "Shoot" => drop(self.history.insert("allowed")),
            "Buy" | "Settings" => drop(self.history.insert("used outside the app")),
            name => self.app.press(name),
        }
        if std::mem::take(&mut self.app.has_crashed) {
            let lines = [
                "FATAL EXCEPTION: main",
                &format!("Process: {PACKAGE}, PID: 4321"),
                "java.lang.IllegalStateException: a subscriber has no entry",
                "\tat org.example.guestbook.Book.removeAll(Book.kt:42)",
            ];
            let logged = |line| format!("03-04 10:00:00.123  4321  4321 E AndroidRuntime: {line}\n");
            self.log.extend(lines.map(logged));
            self.front = ForegroundApp::Launcher;
        }
    }
}
