//! An app behind an Appium server: on Android, iOS or Windows, as its capabilities say.

use std::time::Duration;

use serde_json::{Value, json};
use statewalk_ui::{Cancel, DriverError, Gesture, Signal, Snapshot, SystemEvent};
use url::Url;

use super::{LONG_PRESS_MS, SWIPE_MS, android_view, is_permission_prompt, logcat, swipe};
use crate::area::Point;
use crate::native::{AppWindow, Area, Device, Element, source};
use crate::webdriver::actions::{button, chord, move_to, pointer};
use crate::webdriver::capabilities::merge;
use crate::webdriver::client::{ELEMENT, RECOVERY_LIMIT, SESSION_LIMIT, WebDriverSession};
use crate::{Result, failed, items, text};

const LIMIT: Duration = Duration::from_secs(90);
/// The answers of `queryAppState`.
const NOT_RUNNING: u64 = 1;
const IN_FRONT: u64 = 4;

pub struct Appium {
    session: WebDriverSession,
    /// A package or a bundle id, if the capabilities give one.
    app: Option<String>,
    platform: String,
    screen: Area,
    is_used: bool,
    is_turned: bool,
    /// Whether a new session installs the app anew.
    reinstalls: bool,
    /// Whether the last restart has left the app's data, and that has not been told yet.
    keeps_data: bool,
}

impl Appium {
    pub fn connect(server: &Url, given: &Value, cancel: &Cancel) -> Result<Self> {
        let mut defaults = json!({ "appium:newCommandTimeout": 600 });
        let asked = merge(given, json!({}));
        let mut places = [&asked["alwaysMatch"], &asked["firstMatch"][0]].into_iter();
        if places.any(|place| text(place, "platformName").eq_ignore_ascii_case("ios")) {
            // A prompt for a permission would otherwise lie over the app, and be in no snapshot.
            defaults["appium:settings[respectSystemAlerts]"] = true.into();
        }
        let capabilities = merge(given, defaults);
        let session = WebDriverSession::open(server, &capabilities, SESSION_LIMIT, cancel)?;
        let granted = |key: &str| {
            let values = [&session.capabilities, &capabilities["alwaysMatch"]]
                .map(|all| all.get(key).or(all.get(format!("appium:{key}"))));
            values.into_iter().flatten().find_map(Value::as_str).map(str::to_owned)
        };
        let app = granted("appPackage").or(granted("bundleId"));
        let platform = granted("platformName").unwrap_or_default().to_lowercase();
        let reinstalls = granted("app").is_some() && capabilities["alwaysMatch"]["appium:noReset"] != true;
        let (screen, is_used, is_turned, keeps_data) = Default::default();
        let mut own = Self { session, app, platform, screen, is_used, is_turned, reinstalls, keeps_data };
        // Without its id, neither a crash nor another app in front could be told.
        if own.app.is_none() && own.platform == "ios" {
            let active = own.extension("activeAppInfo", json!({}))?.unwrap_or_default();
            let unnamed = || failed("Appium does not name the app; give appium:bundleId");
            own.app = Some(active["bundleId"].as_str().ok_or_else(unnamed)?.to_owned());
        }
        Ok(own)
    }

    /// Returns `None` if the command failed, as on an element that has gone stale.
    fn send(&mut self, method: &'static str, path: &str, body: Value) -> Result<Option<Value>> {
        Ok(self.session.send(method, path, body, LIMIT)?.ok())
    }

    fn extension(&mut self, name: &str, arguments: Value) -> Result<Option<Value>> {
        self.send("POST", "execute/sync", json!({ "script": format!("mobile: {name}"), "args": [arguments] }))
    }

    fn on_app(&mut self, name: &str) -> Result<Option<Value>> {
        let key = if self.platform == "android" { "appId" } else { "bundleId" };
        self.app.clone().map_or(Ok(None), |app| self.extension(name, json!({ key: app })))
    }

    fn on_element(&mut self, element: &Element, commands: &[(&str, Value)]) -> Result<bool> {
        let query = json!({ "using": "xpath", "value": element.key });
        let found = self.send("POST", "element", query)?.unwrap_or_default();
        let Some(id) = found[ELEMENT].as_str().or(found["ELEMENT"].as_str()) else { return Ok(false) };
        for (command, body) in commands {
            if self.send("POST", &format!("element/{id}/{command}"), body.clone())?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn perform(&mut self, source: Value) -> Result<bool> {
        Ok(self.send("POST", "actions", json!({ "actions": [source] }))?.is_some())
    }

    fn touch(&mut self, [from, to]: [Point; 2], time: u32) -> Result<bool> {
        let ([down, up], mut path) = (button(0), move_to(to.0.into(), to.1.into()));
        path["duration"] = time.into();
        self.perform(pointer("touch", [move_to(from.0.into(), from.1.into()), down, path, up]))
    }

    fn turn(&mut self, is_turned: bool) -> Result<bool> {
        (self.is_turned, self.screen) = (is_turned, Area::default());
        let orientation = if is_turned { "LANDSCAPE" } else { "PORTRAIT" };
        Ok(self.send("POST", "orientation", json!({ "orientation": orientation }))?.is_some())
    }

    /// Each call gives the lines since the last.
    fn log(&mut self) -> Result<String> {
        if self.platform != "android" {
            return Ok(String::new());
        }
        let entries = self.send("POST", "se/log", json!({ "type": "logcat" }))?.unwrap_or_default();
        Ok(items(&entries).iter().flat_map(|entry| [text(entry, "message"), "\n"]).collect())
    }

    fn is_on_desktop(&self) -> bool {
        matches!(self.platform.as_str(), "windows" | "mac")
    }
}

impl Device for Appium {
    /// Where the app's data cannot be cleared, a new session resets as much as the capabilities ask for.
    fn restart(&mut self) -> Result<()> {
        if self.is_turned {
            self.turn(false)?;
        }
        if self.on_app("terminateApp")?.is_some() && self.on_app("clearApp")?.is_some() {
            self.log()?;
            return self.on_app("activateApp").map(drop);
        }
        self.keeps_data = self.platform == "ios" && !self.reinstalls;
        if std::mem::replace(&mut self.is_used, true) || self.app.is_some() {
            self.session.renew()?;
        }
        Ok(())
    }

    fn read(&mut self, signals: &mut Vec<Signal>) -> Result<Option<AppWindow>> {
        let xml = self.send("GET", "source", Value::Null)?.unwrap_or_default();
        if std::mem::take(&mut self.keeps_data) {
            let what = "Appium cannot clear an app on a real iPhone or iPad, so its data outlasts each reset; name its file in appium:app to have it installed anew";
            signals.push(Signal::Limit { what: what.to_owned() });
        }
        let app = self.app.clone().unwrap_or("app".to_owned());
        logcat::check_for_crash(&self.log()?, &app, signals)?;
        let source = source::read(xml.as_str().unwrap_or_default()).ok();
        if let Some(source) = source.as_ref().filter(|source| !source.package.is_empty()) {
            if self.app.is_some() && source.package != app && !is_permission_prompt(source) {
                if !source.package.contains("launcher") {
                    signals.push(Signal::Left { to: source.package.clone() });
                }
                self.send("POST", "back", json!({}))?;
                return self.on_app("activateApp").map(|_| None);
            }
        } else if self.platform == "ios" {
            match self.on_app("queryAppState")?.and_then(|state| state.as_u64()) {
                Some(NOT_RUNNING) => return Err(DriverError::Crashed),
                Some(IN_FRONT) | None => {}
                Some(_) => return self.on_app("activateApp").map(|_| None),
            }
        }
        let Some(source) = source else { return Ok(None) };
        if !source.package.is_empty() {
            let activity = self.extension("getCurrentActivity", json!({}))?.unwrap_or_default();
            let activity = activity.as_str().unwrap_or_default();
            return Ok(Some(android_view(source, &app, activity, self.extent())));
        }
        let bars = source.root.all().filter(|element| element.class.ends_with("NavigationBar"));
        let named = bars.chain(source.root.all().take(2)).find(|element| !element.name.is_empty());
        let title = named.map(|element| element.name.clone()).unwrap_or_default();
        let url_of = if self.is_on_desktop() { Snapshot::desktop_url } else { Snapshot::mobile_url };
        Ok(Some(AppWindow::main(url_of(&app, ""), &title, source.root)))
    }

    fn may_have_changed(&mut self) -> bool {
        true
    }

    fn act(&mut self, gesture: &Gesture, target: Option<&Element>, _: &mut Vec<Signal>) -> Result<bool> {
        let area = target.map_or_else(|| self.extent(), |target| target.area);
        match (gesture, target) {
            (Gesture::Click, Some(target)) => self.on_element(target, &[("click", json!({}))]),
            (Gesture::Type { text, .. }, Some(target)) => {
                let is_done =
                    self.on_element(target, &[("clear", json!({})), ("value", json!({ "text": text }))])?;
                // On iOS this would tap the key "done", which may send the form.
                if self.platform == "android" {
                    self.extension("hideKeyboard", json!({}))?;
                }
                Ok(is_done)
            }
            (Gesture::Key { key }, Some(target)) if key == "Enter" => match self.platform.as_str() {
                "android" => Ok(self.on_element(target, &[("click", json!({}))])?
                    && self.extension("pressKey", json!({ "keycode": 66 }))?.is_some()),
                _ => self.on_element(target, &[("value", json!({ "text": "\n" }))]),
            },
            (Gesture::Key { key }, None) if self.is_on_desktop() => {
                chord(key).map_or(Ok(false), |keys| self.perform(keys))
            }
            (Gesture::Key { key }, None) if key == "Back" || key == "Escape" => {
                Ok(self.send("POST", "back", json!({}))?.is_some())
            }
            (Gesture::LongPress, _) => self.touch([area.centre(); 2], LONG_PRESS_MS),
            (Gesture::Slide { percent }, _) => {
                self.touch([area.centre(), area.at((*percent).min(100).into(), 50)], SWIPE_MS)
            }
            (Gesture::Scroll, _) => self.touch(swipe(area), SWIPE_MS),
            (Gesture::System { event: SystemEvent::Hide }, _) => {
                Ok(self.extension("backgroundApp", json!({ "seconds": 1 }))?.is_some())
            }
            (Gesture::System { event: SystemEvent::Landscape }, _) => self.turn(true),
            (Gesture::System { event: SystemEvent::Portrait }, _) => self.turn(false),
            _ => Ok(false),
        }
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        self.session.screenshot()
    }

    fn extent(&mut self) -> Area {
        if self.screen.is_empty() {
            let rect = self.send("GET", "window/rect", Value::Null).ok().flatten().unwrap_or_default();
            let length = |key: &str| rect[key].as_f64().unwrap_or(0.0) as i32;
            self.screen = Area::new((0, 0, length("width"), length("height")));
        }
        self.screen
    }

    fn recover(&mut self) -> Result<()> {
        if !matches!(self.session.send("GET", "window/rect", Value::Null, RECOVERY_LIMIT), Ok(Ok(_))) {
            self.session.renew()?;
            self.is_used = false;
        }
        Ok(())
    }
}
